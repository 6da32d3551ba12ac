//! Every mistake is told once, with its file, line, column, cause and a hint.

use super::*;

/// Each case is a text, and words that its one mistake must have, with `|` between them.
#[track_caller]
fn refuse_each(cases: &[(&str, &str)]) {
    let desk = Desk::new();
    for (text, words) in cases {
        desk.refuse(&format!("{text}\n{SMILE}{POUT}"), &words.split('|').collect::<Vec<_>>());
    }
}

#[test]
fn several_mistakes_are_told_at_once_and_in_order() {
    let desk = Desk::new();
    let error = desk.mistakes(
        r#"[shapes.grin]
steps = [{ move = { at = "mouth_coner", by = [0, nan, 0], reach = 0.5 } }]
spilt = "sides"
[shapes.snarl]
sculpt = "nowhere.obj"
[poses]
"é" = { jawOpen = 2 }
"#,
    );
    let found: Vec<_> = error.diagnostics().iter().map(|d| (d.location().unwrap(), d.message())).collect();
    let wanted = [
        (3, 26, "no landmark is named `mouth_coner`"),
        (3, 50, "`by` cannot be nan"),
        (4, 1, "unknown key `spilt` in `grin`"),
        (6, 10, "nowhere.obj"),
        (8, 19, "`jawOpen` cannot be 2"),
    ];
    assert_eq!(found.len(), wanted.len(), "{error}");
    for (((file, line, column), message), wanted) in found.into_iter().zip(wanted) {
        assert!(file.ends_with("rig.toml") && (line, column) == (wanted.0, wanted.1), "{error}");
        assert!(message.contains(wanted.2), "{error}");
    }
}

#[test]
fn the_program_prints_them_and_exits_with_2() {
    let desk = Desk::new();
    desk.input("[shapes.grin]\nsteps = [{ move = { at = \"chn\", by = [0, 0.1, 0], reach = 0.5 } }]");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rigsmith"));
    let run = command.current_dir(desk.path("")).args(["build", "rig.toml", "-o", "out.glb"]).output().unwrap();
    let told = String::from_utf8(run.stderr).unwrap();
    assert!(run.status.code() == Some(2) && run.stdout.is_empty() && !desk.path("out.glb").exists());
    assert!(["rig.toml:3:26", "^^^^^", "help: did you mean `chin`?"].iter().all(|word| told.contains(word)), "{told}");
}

#[test]
fn an_unknown_name_gets_the_nearest_known_one() {
    refuse_each(&[
        ("mesh.unit = 'cm'", "unknown key `unit`|did you mean `units`"),
        ("mesh.up = '+w'", "cannot be `+w`"),
        ("parts.tongue = { name = 'tonge' }", "no object named `tonge`|did you mean `tongue`"),
        ("landmarks.chn = { nudge = [0, 0.1, 0] }", "did you mean `chin`"),
        ("landmarks.a = { from = 'chek_left' }", "did you mean `cheek_left`"),
        ("bones.ear = { pivot = 'chin', parent = 'jwa' }", "no bone is named `jwa`|did you mean `jaw`"),
        ("shapes.a = { mix = { smiel = 1 } }", "no shape is named `smiel`|did you mean `smile`"),
        ("shapes.a = { steps = [{ puker = {} }] }", "did you mean `pucker`"),
        ("regions.cheeks = { side = 'left' }\nshapes.a = { mix = 'pout', mask = 'cheks' }", "did you mean `cheeks`"),
        ("controls.a = { slider = 'jaw.opne' }", "did you mean `jaw.open`"),
        ("limits.smile = { at_most = 'jawopen' }", "did you mean `jawOpen`"),
        ("poses.glad = { smile = 1 }\nposes.a = { like = 'glda' }", "did you mean `glad`"),
        ("poses.a = { gaze = 1 }", "is a box|`gaze.x`"),
        ("controls.joy = { slider = 'smile' }\nposes.a = { smile = 1 }", "is a shape|the control `joy` drives it"),
        ("check.allow = [{ rule = 'lip-cross', why = '' }]", "did you mean `lips-cross`"),
        ("preset = 'ossipa'", "did you mean `osipa@1`"),
        ("preset = 'nowhere.toml'", "cannot read|nowhere.toml"),
    ]);
}

#[test]
fn a_cycle_is_spelt_out() {
    refuse_each(&[
        ("shapes.a.mix = 'b'\nshapes.b.mirror = 'a'", "shapes form a cycle: a -> b -> a"),
        ("landmarks.a.from = 'b'\nlandmarks.b.from = 'a'", "landmarks form a cycle: a -> b -> a"),
        ("bones.a = { pivot = 'chin', parent = 'a' }", "bones form a cycle: a -> a"),
        ("limits.pout.at_most = 'jawOpen'\nlimits.jawOpen.faded_by = 'pout'", "limits form a cycle"),
        ("poses.a.like = 'b'\nposes.b.like = 'a'", "poses form a cycle: a -> b -> a"),
    ]);
    let desk = Desk::new();
    desk.write("other.toml", "preset = 'rig.toml'");
    desk.refuse("preset = 'other.toml'", &["presets form a cycle", "other.toml:1:10"]);
}

#[test]
fn a_wrong_value_is_named() {
    refuse_each(&[
        ("format = 2\nnew_section = 1", "format 2, which is newer|upgrade"),
        ("format = 'one'", "must be a number, not text"),
        ("shapes.a = { mix = 'pout', gain = -inf }", "`gain` cannot be -inf"),
        ("shapes.a = { mix = 'pout', gain = 1e300 }", "`gain` cannot be 1e300\n"),
        ("landmarks.a = [1, 2]", "must be a list of 3, not of 2"),
        ("landmarks.a.vertex = 1.5", "whole number"),
        ("landmarks.a.vertex = 9999999", "no face of the mesh uses a vertex 9999999"),
        ("parts.tongue.vertices = [9, 1]", "the range from 9 to 1 is empty"),
        ("correctives.a = { when.jaw_angle = [20, 10], mix = 'pout' }", "from 20 to 10 degrees is empty"),
        ("correctives.a = { when.jaw_angle = 40, mix = 'pout' }", "never turns 40 degrees"),
        ("correctives.a = { when.jaw_angle = [1, 2, 3], keys = [{ mix = 'pout' }] }", "`keys` has 1"),
        ("correctives.a = { when.jaw_angle = [1, 2, 3], sculpt = 'a.obj' }", "one sculpt cannot"),
        ("controls.a = { slider = 'pout', curve = [[0, 0], [0, 1], [1, 1]] }", "must increase"),
        ("controls.a = { slider = 'pout', split = 'sides' }", "`pout` has none"),
        ("controls.a = { slider = 'smile', split = true }", "write \"sides\""),
        ("controls.look = { slider = 'pout' }", "a key of poses"),
        ("shapes.a.steps = ['clear_teeth']", "each entry of `steps` must be a table, not text"),
        ("shapes.a.steps = [{ move = { at = 'chin', by = [0, 12, 0], reach = 1 } }]", "in eye spacings"),
        ("shapes.a.steps = [{ puff = { at = [0, 0, 0], by = 0.1, reach = 1 } }]", "not a position"),
        ("shapes.a.steps = [{ puff = { at = 'chin', by = 0.1, reach = 0 } }]", "greater than 0"),
        ("shapes.a = { mix = 'pout', in_betweens = [1] }", "from 0.01 to 0.99"),
        ("shapes.a = { mix = 'pout', mirror = 'pout' }", "both `mix` and `mirror`"),
        ("shapes.smileLeft.mix = 'pout'", "would mean two things"),
        ("shapes.''.mix = 'pout'", "a name cannot be empty"),
        ("mesh = { up = 'y', forward = '-y' }", "along one line"),
        ("a = \"open", "not valid TOML"),
    ]);
}

#[test]
fn what_would_do_nothing_is_a_mistake() {
    refuse_each(&[
        ("landmarks.a = { at = [0, 0, 0], offset = [0, 0.1, 0] }", "`offset` does nothing beside `at`"),
        ("landmarks.a = { from = 'chin', along = 0.2 }", "`along` does nothing beside `from`"),
        ("parts.tongue.name = []", "`name` is empty"),
        ("controls.a.slider = []", "`slider` is empty"),
        ("bones.a = { pivot = 'chin', motions.up = {} }", "needs `turn` or `shift`"),
        ("correctives.a = { when.jaw_angle = 9, keys = [{ mix = 'pout' }], then = [] }", "`then` does nothing"),
        ("poses.a = { look = [0, 0], look_at = [0, 0, 9] }", "both `look` and `look_at`"),
        ("sheets.a = { poses = 'all', steps = 3 }", "`steps` does nothing beside `poses`"),
        ("shapes.smlie = false", "cannot be taken away|did you mean `smile`"),
    ]);
    let text = "shapes.a.steps = [{ puff = { at = 'chin', offset = [0, 0, 5], by = 0.1, reach = 0.1 } }]";
    assert!(Desk::new().warnings(text).contains("the shape `a` moves nothing"));
}

#[test]
fn a_mistake_has_no_echoes() {
    refuse_each(&[
        ("shapes.a = { mix = 'pout', split = 'side' }\ncontrols.b = { slider = 'a', split = 'sides' }", "`side`"),
        ("shapes.a = { mix = 'pout', spilt = 'sides' }\nposes.b = { aLeft = 1 }", "`spilt`"),
        ("shape.a.mix = 'pout'\ncontrols.b.slider = 'a'", "did you mean `shapes`"),
        ("controls.a.bx = { up = 'smile', across = 'sides' }\nposes.b = { 'a.y' = -1 }", "did you mean `box`"),
        ("landmarks.a.from = 'mouth_coner'\nlandmarks.b.from = 'a_left'", "`mouth_coner`"),
        ("landmarks.cheek.from = 3", "must be text"),
        ("landmarks.lip_upper_left = [0.01, -0.05, 0.08]", "there is one `lip_upper`"),
        ("correctives.a = { when.all = [1], mix = 'pout' }\nsheets.b.shapes = 'a'", "must be text"),
        ("bones.a = { pivot = 'chin', motion.up.turn = [9, 0, 0] }\ncontrols.b.slider = 'a.up'", "`motions`"),
    ]);
}

#[test]
fn a_misspelt_basic_landmark_is_not_taken_for_a_new_one() {
    let desk = Desk::new();
    desk.refuse("landmarks.chin = false\nlandmarks.chinn = [0, 0, 0]", &["did you mean `chin`", "rig.toml:3:11"]);
    desk.refuse("landmarks.mouth_corner_left = false\nlandmarks.mouth_corner = [0, 0, 0]", &["`mouth_corner_left`"]);
}

#[test]
fn the_most_extreme_numbers_give_a_rig_or_a_mistake() {
    let steps = "{ move = { at = 'lip_lower', by = [10, -10, 10], reach = 1e7 } }, { pucker = { narrow = 0.7 } },
        { puff = { at = 'chin', by = -10, reach = 1e-6 } }, { roll = { degrees = 120 } }, { lids = { upper = 2 } },
        { relax = { at = 'chin', reach = 1, over = 10 } }, { close_lids = {} }, { seal = {} }, { part_lips = {} },
        { clear_teeth = {} }";
    let desk = Desk::new();
    for text in [
        "shapes.b = { mix = { a = 100 }, gain = 100, then = [{ seal = {} }, { part_lips = {} }, { clear_teeth = {} }] }",
        "mesh.units = 1e-6",
        "mesh.units = 1e3",
        "landmarks.chin = [1e7, -1e7, 1e7]",
        "landmarks.jaw_hinge = [0, -1e7, -1e7]",
        "landmarks.eye_centre_left = [1e7, 0, 0]",
        "landmarks.eye_inner.nudge = [-10, 10, 10]",
        "landmarks.lip_upper = [0, 0, 0]\nlandmarks.lip_lower = [0, 0, 0]\nlandmarks.chin = [0, 0, 0]",
        "parts.rigid.name = '*'\nparts.tongue.name = '*'",
    ] {
        match Rig::load(desk.input(&format!("{text}\nshapes.a.steps = [{steps}]"))) {
            Ok(rig) => assert!(posed(&rig, &[("jawOpen", 1.0)]).iter().all(|at| at.is_finite()), "{text}"),
            Err(error) => {
                assert!(error.diagnostics().iter().all(|d| d.to_string().contains("help:")), "{text}\n{error}")
            }
        }
    }
}

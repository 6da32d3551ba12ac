//! The rules that measure how a face moves. Each defect is planted on a rig that has none without it.

use glam::Vec3;

use super::plain::Plain;
use super::*;

fn desk(text: &str) -> Desk {
    Desk::new(&format!("{SMILE}{text}\n{NO_SEARCH}"))
}

fn planted(text: &str) -> Value {
    desk(text).json("rig.toml")
}

/// As [`desk`], with the sound rig in one pose as `posed.obj`.
fn with_sculpt(setting: &str, text: &str) -> Desk {
    let (sound, desk) = (desk(BLINK), desk(text));
    assert_eq!(sound.run(&format!("pose rig.toml --set {setting} -o posed.obj")).code, 0);
    fs::copy(sound.path("posed.obj"), desk.path("posed.obj")).unwrap();
    desk
}

/// The desk's rig as a file of another program's: with its joints, its targets and one of its clips, and no logic.
fn as_foreign(desk: &Desk, clip: &str) -> Value {
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    desk.edit_glb("built.glb", "foreign.glb", |json| {
        json["extras"] = Value::Null;
        let clips = json["animations"].as_array_mut().unwrap();
        clips.retain(|own| own["name"] == clip);
        clips[0]["extras"] = Value::Null;
    });
    audit(desk, "foreign.glb")
}

#[test]
fn the_rig_without_defects_passes_every_rule() {
    let report = planted(BLINK);
    assert_sound(&report);
    assert!(!list(&report["skipped"]).iter().any(|skip| is_ours(&skip)), "{report:#}");
}

#[test]
fn teeth_that_bend_are_told_and_a_row_that_moves_whole_is_not() {
    let report = planted(
        r#"
        [shapes.chew]
        steps = [{ move = { part = "teeth_lower", at = "lip_lower", by = [0, -0.06, 0], reach = 0.4 } }]
        [shapes.overbite]
        steps = [{ move = { part = "teeth_upper", by = [0, 0, 0.05] } }]
        "#,
    );
    // The lips are shut over them.
    assert_fault(only(&report, "teeth-deform", "`chew` distorts the lower teeth"), "warning", 1.0..3.8);
}

#[test]
fn an_eyeball_that_is_squashed_is_an_error() {
    let dent = r#"steps = [{ move = { part = "eye_left", at = "lid_upper_left", by = [0, -0.06, 0], reach = 0.25 } }]"#;
    let report = planted(&format!("[shapes.wince]\n{dent}\n[shapes.pupilSize]\n{dent}"));
    assert_fault(only(&report, "eyeball-deforms", "`wince` distorts the left eyeball"), "error", 0.75..3.8);
}

#[test]
fn a_morph_jaw_cuts_the_arc_which_is_only_a_warning_where_there_are_no_bones() {
    let flat = desk("").json("rig.toml --profile morphs");
    let found = only(&flat, "cuts-arc", "25.0 degree turn about X");
    assert_fault(found, "warning", 1.2..2.6);
    assert!(found["pose"]["jawOpen"] == 0.5 && ours(&flat).len() == 1, "{flat:#}");

    let hybrid = with_sculpt("jawOpen=1", "[shapes.gape]\nsculpt = \"posed.obj\"").json("rig.toml");
    assert_fault(only(&hybrid, "cuts-arc", "`gape`"), "error", 1.2..2.6);
}

#[test]
fn a_jaw_that_a_bone_and_a_morph_both_open_is_found_in_the_logic_and_in_a_clip() {
    let rig = "[shapes.baked]\nsculpt = \"posed.obj\"\n[controls]\nyawn = { slider = [\"jaw.open\", \"baked\"] }";
    let desk = with_sculpt("jawOpen=1", rig);
    assert_fault(only(&desk.json("rig.toml"), "jaw-twice", "`yawn`"), "error", 20.0..45.0);
    only(&as_foreign(&desk, "yawn"), "jaw-twice", "the clip `yawn`");
}

#[test]
fn a_jaw_shape_that_leaves_the_teeth_or_does_not_open_is_an_error() {
    let skin_only = "[shapes.aah]\nsculpt = \"posed.obj\"\nmask = { part = \"skin\" }";
    let report = with_sculpt("jawOpen=1", skin_only).json("rig.toml");
    assert_fault(only(&report, "jaw-still", "leaves the lower teeth"), "error", 12.0..45.0);

    let report = planted("[controls]\njawOpen = { slider = { \"jaw.open\" = 0.05 } }");
    assert_fault(only(&report, "jaw-still", "short of the least open jaw"), "error", 9.0..12.0);
}

#[test]
fn an_eye_that_a_bone_and_a_morph_both_turn_is_found_in_the_logic_and_in_a_clip() {
    let rig = "[shapes.baked]\nsculpt = \"posed.obj\"\n[controls]\nleer = { slider = [\"eyes.left\", \"baked\"] }";
    let desk = with_sculpt("gaze.x=1", rig);
    assert_fault(only(&desk.json("rig.toml"), "gaze-twice", "`leer`"), "error", 3.0..12.0);
    only(&as_foreign(&desk, "leer"), "gaze-twice", "the clip `leer`");
}

#[test]
fn gaze_shapes_that_move_only_the_lids_are_one_finding_and_a_warning_beside_eye_joints() {
    let lids = |name: &str, share: f32| {
        format!("[shapes.{name}]\nsplit = \"sides\"\nsteps = [{{ lids = {{ upper = {share} }} }}]\n")
    };
    let desk = desk(&(lids("eyeLookUp", -0.15) + &lids("eyeLookDown", 0.25)));
    let report = desk.json("rig.toml");
    assert_fault(only(&report, "gaze-still", "`eyeLookDownRight`"), "error", 14.9..15.1);

    let foreign = as_foreign(&desk, "jawOpen");
    assert_fault(only(&foreign, "gaze-still", "to the joint `eye_left`"), "warning", 14.9..15.1);
    assert_eq!(ours(&foreign).len(), 1, "{foreign:#}");
}

#[test]
fn lashes_that_a_blink_leaves_behind_are_an_error() {
    let report = with_sculpt("blinkLeft=1", "[shapes.wink]\nsculpt = \"posed.obj\"\nmask = { part = \"skin\" }");
    assert_fault(only(&report.json("rig.toml"), "follower-drifts", "`wink` parts the lashes"), "error", 4.0..18.0);
}

#[test]
fn a_seam_whose_copies_move_apart_is_an_error() {
    let desk = desk("");
    let mut model = Plain::baked(&desk, &["smileLeft"]);
    // A triangle of the cheek becomes a UV island of its own.
    let travel = |triangle: &[u32; 3]| triangle.map(|vertex| model.shapes[0].1[vertex as usize].length())[0];
    let place = |triangle: &[u32; 3]| model.positions[triangle[0] as usize].distance(Vec3::new(0.037, -0.04, 0.085));
    let moved = (0..model.triangles.len()).filter(|&index| travel(&model.triangles[index]) > 1e-4);
    let island = moved.min_by(|&a, &b| place(&model.triangles[a]).total_cmp(&place(&model.triangles[b]))).unwrap();
    model.triangles[island] = model.triangles[island].map(|vertex| model.add_vertex(&[vertex]));
    model.write(&desk, "split.glb");
    assert_sound(&audit(&desk, "split.glb"));

    model.shapes[0].1.last_mut().unwrap().z += 0.0005;
    model.write(&desk, "split.glb");
    assert_fault(only(&audit(&desk, "split.glb"), "seam-opens", "`smileLeft`"), "error", 0.45..0.55);
}

#[test]
fn an_in_between_that_is_wrong_only_from_three_to_six_tenths_pops() {
    let raise = |forward: f32| {
        let steps =
            |up: f32, out: f32| format!("[{{ move = {{ at = \"brow_mid\", by = [0, {up}, {out}], reach = 0.5 }} }}]");
        let key = format!("{{ at = 0.45, steps = {} }}", steps(0.045, forward));
        format!("[shapes.raise]\nsteps = {}\nin_betweens = [0.3, {key}, 0.6]", steps(0.1, 0.0))
    };
    let (sound, desk) = (desk(&raise(0.0)), desk(&raise(0.05)));
    assert_sound(&sound.json("rig.toml"));
    let report = desk.json("rig.toml");
    let found = only(&report, "pop", "swerve");
    assert_fault(found, "error", 2.0..3.2);
    assert_eq!(number(&found["pose"]["raise"]), 0.45);

    let rigs = [&sound, &desk].map(|desk| rigsmith::Rig::load(desk.path("rig.toml")).unwrap());
    for tenths in [0_u8, 1, 2, 3, 6, 7, 8, 9, 10] {
        let [sound, planted] = rigs.each_ref().map(|rig| {
            let mut face = rigsmith::Evaluator::new(rig);
            face.set("raise", f32::from(tenths) / 10.0).unwrap();
            face.evaluate().positions().to_vec()
        });
        assert!(sound.iter().zip(planted).all(|(a, b)| Vec3::from(*a).distance(b.into()) < 1e-6), "at {tenths} tenths");
    }
}

#[test]
fn a_narrow_ramp_and_a_steep_curve_jump_and_a_wide_ramp_and_an_ease_do_not() {
    let rig = |ramp: &str, curve: &str| {
        planted(&format!(
            "[correctives.jowl]\nwhen = {{ jaw_angle = {ramp}, all = [\"smile\"] }}\n\
             steps = [{{ puff = {{ at = \"cheek\", by = 0.05, reach = 0.5 }} }}]\n\
             [shapes.raise]\nsteps = [{{ move = {{ at = \"brow_mid\", by = [0, 0.1, 0], reach = 0.5 }} }}]\n\
             [controls]\nbrows = {{ slider = \"raise\", curve = {curve} }}"
        ))
    };
    assert_sound(&rig("[10, 25]", "\"ease\""));
    let report = rig("[10, 10.5]", "[[0, 0], [0.7, 0.1], [0.72, 0.9], [1, 1]]");
    assert_fault(finding(&report, "pop", &["brows"]), "error", 3.0..5.1);
    assert_fault(finding(&report, "pop", &["smileLeft", "smileRight", "jawOpen"]), "error", 1.5..3.2);
}

#[test]
fn shapes_that_undo_each_other_are_told_unless_their_names_are_opposites() {
    let backwards = |name: &str| format!("[shapes.{name}]\nmix = {{ smileLeft = -1 }}\n");
    let with_smile = "[controls]\nsmile = { slider = \"smile\", split = \"sides\" }\n";
    assert_sound(&planted(&(backwards("frown") + with_smile)));
    let report = planted(&(backwards("snort") + with_smile));
    assert_fault(only(&report, "shapes-cancel", "`snort`"), "error", 5.0..7.0);
    let report =
        planted(&format!("{}{with_smile}grin = {{ slider = [\"smileLeft\", \"frown\"] }}", backwards("frown")));
    only(&report, "shapes-cancel", "in `grin`");
}

#[test]
fn a_shape_on_the_wrong_side_a_jaw_and_a_gaze_that_go_the_wrong_way_are_errors() {
    let report = planted(
        r#"
        [shapes.shove]
        steps = [{ move = { at = "lip_upper", lip = "both", by = [-0.08, 0, 0], reach = 0.8 } }]
        [controls]
        grinLeft = { slider = "smileRight" }
        grinRight = { slider = "smileLeft" }
        mouthLeft = { slider = "shove" }
        eyeLookIn = { slider = "eyes.out", split = "sides" }
        "#,
    );
    for (control, words) in
        [("grinLeft", "the right side"), ("mouthLeft", "to the right"), ("eyeLookInLeft", "to the left")]
    {
        let found = finding(&report, "sides-swapped", &[control]);
        assert!(found["severity"] == "error" && found["message"].as_str().unwrap().contains(words), "{found:#}");
    }
    assert_eq!(ours(&report).len(), 3, "{report:#}");
}

#[test]
fn a_side_at_half_strength_is_told_and_a_little_asymmetry_is_not() {
    let rig = |gain: f32| {
        planted(&format!(
            "[controls]\ngrinLeft = {{ slider = \"smileLeft\" }}\ngrinRight = {{ slider = {{ smileRight = {gain} }} }}"
        ))
    };
    assert_sound(&rig(0.85));
    assert_fault(only(&rig(0.5), "sides-unequal", "`grinRight` moves the skin"), "error", 48.0..52.0);
}

#[test]
fn skin_that_is_pulled_into_a_spike_is_found_alone_and_in_a_pair() {
    let spike = |name: &str, at: &str, by: f32| {
        format!("[shapes.{name}]\nsteps = [{{ move = {{ at = \"{at}\", by = [0, 0, {by}], reach = 0.08 }} }}]\n")
    };
    let report = planted(&spike("horn", "cheek_left", 0.5));
    assert_fault(only(&report, "excess-stretch", "`horn` stretches"), "error", 3.0..12.0);
    let report = planted(&(spike("bump", "cheek_left", 0.2) + &spike("lump", "cheek_left", 0.19)));
    only(&report, "excess-stretch", "`bump` with `lump`");
}

#[test]
fn a_waiver_of_one_shape_hides_no_other_that_has_the_same_fault() {
    let shape = |name: &str| {
        format!(
            "[shapes.{name}]\nsteps = [{{ move = {{ part = \"teeth_lower\", at = \"lip_lower\", by = [0, -0.06, 0], reach = 0.4 }} }}]\n"
        )
    };
    let shapes = ["one", "two", "three", "four", "five"].map(shape).concat();
    let report =
        planted(&format!("{shapes}[check]\nallow = [{{ rule = \"teeth-deform\", with = \"one\", why = \"meant\" }}]"));
    only(&report, "teeth-deform", "likewise `three`, `four` and `five`");
    assert_eq!(list(&report["waived"]).len(), 1, "{report:#}");
}

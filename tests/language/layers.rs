//! Presets, and what a later layer does to an earlier one.

use super::*;

/// `base.toml` has the sample head, two shapes, a corrective and a pose.
fn desk() -> Desk {
    let desk = Desk::new();
    let rest = "[correctives.both]\nwhen.all = ['smile', 'pout']\nmix.pout = -0.5\n[poses]\nglad = { smile = 1, jawOpen = 0.5 }";
    desk.write("base.toml", &format!("preset = 'head.toml'\n{SMILE}{POUT}{rest}"));
    desk
}

fn over(desk: &Desk, text: &str) -> Rig {
    desk.build(&format!("preset = 'base.toml'\n{text}"))
}

fn named_pose(rig: &Rig, name: &str) -> Vec<Vec3> {
    let mut face = Evaluator::new(rig);
    face.set_pose(name).unwrap();
    points(&mut face)
}

#[test]
fn tables_merge_key_by_key() {
    let desk = desk();
    let (base, rig) = (over(&desk, ""), over(&desk, "shapes.smile.gain = 0.5\nposes.glad.pout = 0.2"));
    assert_eq!(targets(&rig), targets(&base));
    assert_within(&moves(&rig, &[("smile", 1.0)]), &moves(&base, &[("smile", 0.5)]), EXACT);
    assert_eq!(named_pose(&rig, "glad"), posed(&rig, &[("smile", 1.0), ("jawOpen", 0.5), ("pout", 0.2)]));
}

#[test]
fn false_takes_away_an_entry_or_a_key() {
    let desk = desk();
    let rig = over(
        &desk,
        "correctives.both = false\nshapes.pout = false\nposes.glad.jawOpen = false\nshapes.smile.split = false",
    );
    assert_eq!(targets(&rig), ["smile"]);
    assert_eq!(named_pose(&rig, "glad"), posed(&rig, &[("smile", 1.0)]));

    desk.write("masked.toml", "preset = 'base.toml'\nshapes.pout = { mask.side = 'left', in_betweens = [0.5] }");
    let rig = desk.build("preset = 'masked.toml'\nshapes.pout = { mask = false, in_betweens = false }");
    assert_eq!(posed(&rig, &[("pout", 0.7)]), posed(&over(&desk, ""), &[("pout", 0.7)]));
}

#[test]
fn what_still_uses_something_that_is_taken_away_is_pointed_at() {
    let text = "preset = 'base.toml'\nshapes.smile = false\ncorrectives.both = false";
    desk().refuse(text, &["`smile` is taken away", "base.toml:", "glad = "]);
}

#[test]
fn then_adds_steps_in_every_layer_and_new_steps_start_afresh() {
    let step = "[{ move = { at = 'chin', by = [0, -0.1, 0], reach = 0.2, core = 0.5 } }]";
    let desk = desk();
    desk.write("longer.toml", &format!("preset = 'base.toml'\nshapes.pout.then = {step}"));
    let drop = |text: &str| {
        let rig = desk.build(&format!("preset = 'longer.toml'\n{text}"));
        (-moves(&rig, &[("pout", 1.0)])[vertex("chin")].y / *SPACING * 100.0).round()
    };
    assert_eq!(drop(""), 10.0);
    assert_eq!(drop(&format!("shapes.pout.then = {step}")), 20.0);
    assert_eq!(drop(&format!("shapes.pout.steps = {step}")), 10.0);
    assert_eq!(drop("shapes.pout.then = false"), 0.0);
}

#[test]
fn a_sculpt_replaces_all_of_a_presets_recipe() {
    let desk = desk();
    let fancy = "gain = 0.5, mask.side = 'left', in_betweens = [0.5], then = [{ roll.degrees = 20 }]";
    desk.write("fancy.toml", &format!("preset = 'base.toml'\nshapes.pout = {{ {fancy} }}"));
    let sculpt = with_lump(&ADA.points, landmark("chin"), Vec3::Z * 5.0 * MM);
    desk.sculpt("pout.obj", &sculpt);
    let rig = desk.build("preset = 'fancy.toml'\nshapes.pout.sculpt = 'pout.obj'");
    assert_within(&posed(&rig, &[("pout", 1.0)]), &sculpt, EXACT);
    assert!(!targets(&rig).contains(&"pout_50"));
}

#[test]
fn a_dotted_name_is_the_same_with_and_without_quotes() {
    let desk = desk();
    desk.write("yawn.toml", "preset = 'base.toml'\ncontrols.jawOpen.slider = { 'jaw.open' = 1 }");
    let rig = desk.build("preset = 'yawn.toml'\ncontrols.jawOpen.slider = { jaw.open = 0.5 }");
    assert_within(&posed(&rig, &[("jawOpen", 1.0)]), &posed(&over(&desk, ""), &[("jawOpen", 0.5)]), EXACT);
}

#[test]
fn later_presets_win_and_a_shared_one_is_laid_once() {
    let desk = desk();
    desk.write("base2.toml", "preset = 'base.toml'\nshapes.pout.gain = 1");
    desk.write("half.toml", "preset = 'base2.toml'\nshapes.pout.gain = 0.5");
    desk.write("other.toml", "preset = './base2.toml'\nposes.glad.pout = 1");
    let double = desk.write("double.toml", "shapes.pout.gain = 2");
    let size = |input: Input| longest(&moves(&Rig::load(input).unwrap(), &[("pout", 1.0)]));
    let whole = size(desk.input("preset = 'base.toml'"));
    let gain = |input: Input| (size(input) / whole * 100.0).round() / 100.0;
    assert_eq!(gain(desk.input("preset = ['half.toml', 'other.toml']")), 0.5);
    assert_eq!(gain(desk.input("preset = ['half.toml', 'double.toml']")), 2.0);
    // `--preset` lies over the rig's presets, and under the rig.
    assert_eq!(gain(desk.input("preset = 'half.toml'").preset(double.to_str().unwrap())), 2.0);
    assert_eq!(gain(desk.input("preset = 'half.toml'\nshapes.pout.gain = 3").preset(double.to_str().unwrap())), 3.0);
}

#[test]
fn a_path_is_relative_to_the_file_that_names_it() {
    let desk = Desk::new();
    let sculpt = with_lump(&ADA.points, landmark("chin"), Vec3::Z * 5.0 * MM);
    desk.sculpt("studio/sculpts/jut.obj", &sculpt);
    desk.write("studio/shapes.toml", "preset = '../head.toml'\nshapes.jut.sculpt = 'sculpts\\jut.obj'");
    assert_within(&posed(&desk.build("preset = 'studio/shapes.toml'"), &[("jut", 1.0)]), &sculpt, EXACT);
}

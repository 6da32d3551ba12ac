//! `[controls]`, `[limits]` and `[poses]`.

use super::*;

fn rig(text: &str) -> Rig {
    build(&format!("{text}\n{SMILE}{POUT}{}", SMILE.replace("smile", "frown")))
}

/// The weights of some targets, to three places.
#[track_caller]
fn weights<const N: usize>(rig: &Rig, controls: &[(&str, f32)], targets: [&str; N]) -> [f32; N] {
    targets.map(|target| (weight(rig, controls, target) * 1000.0).round() / 1000.0)
}

#[test]
fn what_nothing_drives_gets_a_control() {
    let face = ["jawOpen", "jawSide", "jawForward", "gaze.x", "gaze.y"];
    assert_eq!(controls(&build(SMILE)), [&face[..], &["smileLeft", "smileRight"]].concat());
    assert_eq!(controls(&build("controls.yawn.slider = 'jaw.open'")), [&["yawn"], &face[1..]].concat());
}

#[test]
fn sliders_drive_with_gains_and_add_up() {
    let rig = rig("controls.a.slider = { pout = 0.5, smileLeft = 2 }\ncontrols.b.slider = ['pout', 'smile']");
    assert_eq!(weights(&rig, &[("a", 0.5), ("b", 0.1)], ["pout", "smileLeft", "smileRight"]), [0.35, 1.1, 0.1]);
    assert!(Evaluator::new(&rig).set("a", -0.1).is_err());
}

#[test]
fn a_two_way_control_has_a_shape_at_each_end_and_may_have_sides() {
    let rig = rig("controls.a = { two_way = { plus = 'smile', minus = 'frown' }, split = 'sides' }");
    let all = ["smileLeft", "smileRight", "frownLeft", "frownRight"];
    assert_eq!(weights(&rig, &[("aLeft", 0.4), ("aRight", -0.7)], all), [0.4, 0.0, 0.0, 0.7]);
    assert_eq!(weights(&rig, &[("a", -1.0)], all), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_box_drives_four_ways_or_fades_a_side() {
    let rig = rig("controls.mood.box = { up = 'smile', down = 'frown', across = 'sides' }
        controls.mouth.box = { left = 'pout', down = 'jaw.open', y = 'chin' }");
    let all = ["smileLeft", "smileRight", "frownLeft", "frownRight"];
    assert_eq!(weights(&rig, &[("mood.y", 0.8), ("mood.x", 1.0)], all), [0.8, 0.0, 0.0, 0.0]);
    assert_eq!(weights(&rig, &[("mood.y", -1.0), ("mood.x", -0.25)], all), [0.0, 0.0, 0.75, 1.0]);
    assert_eq!(rig.controls().skip(2).take(2).collect::<Vec<_>>(), [("mouth.x", 0.0..=1.0), ("chin", -1.0..=0.0)]);
    assert_eq!(posed(&rig, &[("chin", -1.0)]), posed(&build(""), &[("jawOpen", 1.0)]));
}

#[test]
fn a_curve_shapes_the_response_towards_either_end() {
    for (curve, wanted) in [
        ("'linear'", 0.25),
        ("'ease'", 0.156),
        ("'ease-in'", 0.063),
        ("'ease-out'", 0.438),
        ("[[0, 0], [0.5, 0.2], [1, 2]]", 0.1),
    ] {
        let rig = rig(&format!("controls.a = {{ two_way = {{ plus = 'smile', minus = 'pout' }}, curve = {curve} }}"));
        assert_eq!(
            [weights(&rig, &[("a", 0.25)], ["smileLeft"]), weights(&rig, &[("a", -0.25)], ["pout"])],
            [[wanted]; 2]
        );
    }
}

#[test]
fn limits_act_in_order_on_positive_travel() {
    let rig = rig("limits.smile.faded_by = { pout = 0.5, jawSide = 1 }\nlimits.pout.at_most = 'jawOpen'");
    let pose = |side| [("smile", 1.0), ("pout", 1.0), ("jawOpen", 0.4), ("jawSide", side)];
    assert_eq!(weights(&rig, &pose(-1.0), ["pout", "smileLeft"]), [0.4, 0.8]);
    assert_eq!(weights(&rig, &pose(0.5), ["pout", "smileLeft"]), [0.4, 0.4]);
}

#[test]
fn each_side_limits_its_own() {
    let pose = [("smile", 1.0), ("frownLeft", 0.25), ("frownRight", 0.5)];
    for (limit, wanted) in [
        ("smile.faded_by = 'frown'", [0.75, 0.5]),
        ("smileLeft.faded_by = 'frown'", [0.75, 1.0]),
        ("smileLeft.faded_by = 'frownRight'", [0.5, 1.0]),
    ] {
        assert_eq!(weights(&rig(&format!("limits.{limit}")), &pose, ["smileLeft", "smileRight"]), wanted, "{limit}");
    }
    let rig = rig("shapes.a = { mix = 'pout', split = 'lips' }\nlimits.smile.at_most = 'a'");
    assert_eq!(weights(&rig, &[("smile", 1.0), ("a", 0.3)], ["smileLeft"]), [0.3]);
}

#[test]
fn a_pose_starts_from_the_one_it_is_like() {
    let rig = rig(
        "poses.b = { like = 'a', smile = 0.2, smileRight = 0.9 }\nposes.a = { like = 'rest', smileLeft = 1, gaze.x = 0.5 }",
    );
    let mut face = evaluator(&rig, &[("pout", 1.0)]);
    face.set_pose("b").unwrap();
    assert_eq!(points(&mut face), posed(&rig, &[("smileLeft", 0.2), ("smileRight", 0.9), ("gaze.x", 0.5)]));
}

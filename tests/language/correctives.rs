//! `[correctives]`: when they come on, and what they give.

use glam::Quat;

use super::*;

const JUT: &str = "steps = [{ move = { at = 'chin', by = [0, 0, 0.1], reach = 0.3, core = 0.5 } }]";

fn with_shapes(text: &str) -> String {
    format!("{text}\n{SMILE}{POUT}")
}

/// A rig whose corrective `a` juts the chin.
fn rig(when: &str, more: &str) -> Rig {
    build(&with_shapes(&format!("correctives.a = {{ when = {{ {when} }}, {JUT} }}\n{more}")))
}

#[track_caller]
fn assert_weight(rig: &Rig, controls: &[(&str, f32)], target: &str, wanted: f32) {
    let found = weight(rig, controls, target);
    assert!((found - wanted).abs() < 1e-4, "{target} is {found} in {controls:?}");
}

/// Sculpts each corrective on what `rigsmith pose` writes of the rig without them. Each pose must give its sculpt.
#[track_caller]
fn assert_sculpts_are_met(text: &str, correctives: &str, poses: &[&[(&str, f32)]]) {
    let desk = Desk::new();
    let sculpt = |(index, pose): (usize, &&[(&str, f32)])| {
        let points = desk.posed(&with_shapes(text), pose).points;
        let by = Vec3::new(1.0, 2.0 - 2.0 * index as f32, 3.0) * MM;
        let points = with_lump(&points, points[vertex("mouth_corner_left")] - Vec3::X * 10.0 * MM, by);
        desk.sculpt(&format!("{index}.obj"), &points);
        points
    };
    let sculpts: Vec<Vec<Vec3>> = poses.iter().enumerate().map(sculpt).collect();
    let loaded = desk.input(&with_shapes(&format!("{correctives}\n{text}"))).load().unwrap();
    assert!(loaded.warnings.is_empty(), "{}", loaded.warnings[0]);
    assert_within(&posed(&loaded.value, &[]), &ADA.points, EXACT);
    poses
        .iter()
        .zip(sculpts)
        .for_each(|(pose, sculpt)| assert_within(&posed(&loaded.value, pose), &sculpt, 2.0 * EXACT));
}

#[test]
fn a_jaw_angle_fades_in_over_its_range_and_is_right_at_its_end() {
    let rig = rig("jaw_angle = [10, '80%']", "");
    for (open, wanted) in [(0.4, 0.0), (0.6, 0.5), (0.8, 1.0), (1.0, 1.0)] {
        assert_weight(&rig, &[("jawOpen", open), ("jawSide", 1.0)], "a_fix", wanted);
    }
    let moved = minus(&posed(&rig, &[("jawOpen", 0.8)]), &posed(&build(""), &[("jawOpen", 0.8)]));
    assert_near(moved[vertex("chin")], Vec3::Z * 0.1 * *SPACING, 0.02 * MM);
}

#[test]
fn each_key_gives_way_to_the_next_and_takes_its_share_of_the_steps() {
    let (rig, plain) = (rig("jaw_angle = [5, 10, 25]", ""), build(""));
    for (open, first, last) in [(0.3, 0.5, 0.0), (0.4, 1.0, 0.0), (0.7, 0.5, 0.5), (1.0, 0.0, 1.0)] {
        assert_weight(&rig, &[("jawOpen", open)], "a_10_fix", first);
        assert_weight(&rig, &[("jawOpen", open)], "a_25_fix", last);
    }
    let moved = minus(&posed(&rig, &[("jawOpen", 0.4)]), &posed(&plain, &[("jawOpen", 0.4)]));
    assert_near(moved[vertex("chin")], Vec3::Z * 0.025 * *SPACING, 0.02 * MM);
}

#[test]
fn it_fires_on_the_twist_of_a_jaw_that_is_set_directly() {
    let rig = rig("jaw_angle = [10, 20]", "");
    let mut face = Evaluator::new(&rig);
    let mut jaw = bone(&mut face, &rig, "jaw");
    jaw.rotation = (Quat::from_rotation_y(0.3) * Quat::from_rotation_x(15_f32.to_radians())).into();
    face.set_bone("jaw", jaw).unwrap();
    assert!((weight_in(&mut face, &rig, "a_fix") - 0.5).abs() < 1e-4);
}

#[test]
fn conditions_multiply_or_take_the_least_and_each_side_reads_its_own() {
    let pose = [("smileLeft", 0.8), ("smileRight", 0.2), ("pout", 0.5), ("jawOpen", 0.6)];
    for (when, left, right) in [
        ("all = ['smile', 'pout']", 0.4, 0.1),
        ("all = ['smile', 'pout'], combine = 'min'", 0.5, 0.2),
        ("all = 'smile', jaw_angle = '100%'", 0.48, 0.12),
        ("all = 'pout', unless = ['smile', 'jaw.open']", 0.04, 0.16),
    ] {
        let rig = rig(when, "");
        assert_weight(&rig, &pose, "aLeft_fix", left);
        assert_weight(&rig, &pose, "aRight_fix", right);
    }
    let whole =
        build(&with_shapes(&format!("correctives.a = {{ when.all = ['smile', 'pout'], split = false, {JUT} }}")));
    assert_weight(&whole, &pose, "a_fix", 0.25);
}

#[test]
fn a_controls_name_stands_for_what_it_drives_on_both_sides() {
    let rig = rig("all = 'mood.y'", "controls.mood.box = { up = { 'eyes.up' = 0.2, smile = 1 }, across = 'sides' }");
    assert_weight(&rig, &[("mood.y", 1.0), ("mood.x", -0.75)], "aLeft_fix", 0.25);
    assert_weight(&rig, &[("mood.y", 1.0), ("mood.x", -0.75)], "aRight_fix", 1.0);
}

#[test]
fn a_corrective_can_take_back_some_of_its_own_condition() {
    let rig = build(&with_shapes("correctives.a = { when.all = ['smile', 'pout'], mix.pout = -0.3 }"));
    let wanted = posed(&build(&with_shapes("")), &[("smile", 1.0), ("pout", 0.7)]);
    assert_within(&posed(&rig, &[("smile", 1.0), ("pout", 1.0)]), &wanted, 2.0 * EXACT);
}

#[test]
fn one_that_finds_nothing_to_mend_costs_no_target() {
    assert_eq!(targets(&build("correctives.a = { when.all = 'jaw.open', steps = [{ part_lips = {} }] }")), [""; 0]);
}

#[test]
fn one_that_can_never_come_on_is_refused() {
    let desk = Desk::new();
    for other in ["controls.b.two_way = { plus = 'smile', minus = 'pout' }", "limits.pout.faded_by = 'smile'"] {
        let text = format!("correctives.a = {{ when.all = ['smile', 'pout'], {JUT} }}\n{other}");
        desk.refuse(&with_shapes(&text), &["`a` can never come on"]);
    }
}

#[test]
fn a_sculpt_is_met_over_written_correctives() {
    let written = format!("correctives.z = {{ when.jaw_angle = [5, 20], {JUT} }}");
    let correctives = "correctives.a = { when.jaw_angle = '100%', sculpt = '0.obj' }";
    assert_sculpts_are_met(&written, correctives, &[&[("jawOpen", 1.0)]]);
}

#[test]
fn sculpts_that_overlap_are_each_met() {
    let poses: [&[_]; 2] = [&[("jawOpen", 0.6)], &[("jawOpen", 1.0)]];
    let apart = "correctives.a = { when.jaw_angle = 15, sculpt = '0.obj' }
        correctives.b = { when.jaw_angle = 25, sculpt = '1.obj' }";
    assert_sculpts_are_met("", apart, &poses);
    let keys = "correctives.a = { when.jaw_angle = [0, 15, 25], keys = [{ sculpt = '0.obj' }, { sculpt = '1.obj' }] }";
    assert_sculpts_are_met("", keys, &poses);
}

#[test]
fn a_sculpt_on_a_combination_is_met_over_those_of_its_parts() {
    let correctives = "correctives.a = { when = { jaw_angle = 25, all = ['smile', 'pout'] }, sculpt = '0.obj' }
        correctives.b = { when = { jaw_angle = 25, all = 'smile' }, sculpt = '1.obj' }
        correctives.c = { when.jaw_angle = 25, sculpt = '2.obj' }";
    let all = [("jawOpen", 1.0), ("smile", 1.0), ("pout", 1.0)];
    assert_sculpts_are_met("", correctives, &[&all, &all[..2], &all[..1]]);
}

#[test]
fn a_sculpt_is_made_on_the_plainest_control_that_reaches_it() {
    let controls = "controls.yawn.slider = { 'jaw.open' = 1, pout = 0.5 }
        controls.open = { slider = 'jaw.open', curve = 'ease-in' }";
    assert_sculpts_are_met(
        controls,
        "correctives.a = { when.jaw_angle = '25%', sculpt = '0.obj' }",
        &[&[("open", 0.5)]],
    );
}

#[test]
fn a_sculpt_can_mend_a_shape_that_is_made_on_a_pose_and_held_to_it() {
    let close = "shapes.close = { on.jawOpen = 1, steps = [{ seal = {} }] }\nlimits.close.at_most = 'jawOpen'";
    let correctives = "correctives.a = { when.all = 'close', sculpt = '0.obj' }";
    assert_sculpts_are_met(close, correctives, &[&[("jawOpen", 1.0), ("close", 1.0)]]);
}

#[test]
fn sculpts_that_cannot_both_be_met_are_told() {
    let desk = Desk::new();
    desk.sculpt("0.obj", &with_lump(&ADA.points, landmark("cheek_left"), Vec3::Z * 3.0 * MM));
    desk.sculpt("1.obj", &ADA.points);
    let both = |[a, b]: [&str; 2]| {
        let corrective =
            |name, all, file| format!("correctives.{name} = {{ when.all = '{all}', sculpt = '{file}.obj' }}\n");
        with_shapes(&(corrective("a", a, 0) + &corrective("b", b, 1)))
    };
    desk.refuse(&both(["pout", "pout"]), &["`b` is sculpted on the same pose"]);
    assert!(desk.warnings(&both(["smile", "smileLeft"])).contains("mm from its sculpt"));
}

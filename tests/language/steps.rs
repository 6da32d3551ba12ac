//! Each step, and each key of a region, does what its page says.

use super::*;

/// The moves of a shape with these steps, in eye spacings.
fn done(steps: &str) -> Vec<Vec3> {
    times(&moves(&build(&format!("shapes.a.steps = [{steps}]")), &[("a", 1.0)]), 1.0 / *SPACING)
}

/// The weight of a region at each vertex.
fn region(keys: &str) -> Vec<f32> {
    done(&format!("{{ move = {{ by = [0, 1, 0], {keys} }} }}")).iter().map(|by| by.y).collect()
}

/// The middle of the upper and of the lower lip, which the jaw tells apart.
pub static LIPS: LazyLock<[usize; 2]> = LazyLock::new(|| {
    let open = moves(&build(""), &[("jawOpen", 1.0)]);
    let distance = |&vertex: &usize| ADA.points[vertex].distance(landmark("lip_upper"));
    [false, true].map(|lower| {
        let lip = ADA.part("skin").into_iter().filter(|&vertex| (open[vertex].length() > 10.0 * MM) == lower);
        lip.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    })
});

/// The angle of a lid's edge above the left eye's centre, after some moves.
fn elevation(lid: &str, moves: &[Vec3]) -> f32 {
    let offset = ADA.points[vertex(lid)] + moves[vertex(lid)] * *SPACING - pivot(&build(""), "eye_left");
    offset.y.atan2(offset.z)
}

#[test]
fn a_region_falls_from_its_core_to_its_reach() {
    let (soft, cored) = (region("at = 'chin', reach = 0.3"), region("at = 'chin', reach = 0.3, core = 0.5"));
    let mut halves = 0;
    for vertex in ADA.part("skin") {
        let share = ADA.points[vertex].distance(landmark("chin")) / (0.3 * *SPACING);
        assert!(share < 1.0 || (soft[vertex], cored[vertex]) == (0.0, 0.0));
        assert!(share > 0.5 || cored[vertex] > 0.99);
        if (share - 0.45).abs() < 0.02 {
            assert!((soft[vertex] - 0.5).abs() < 0.05);
            halves += 1;
        }
    }
    assert!(halves > 0);
}

#[test]
fn a_region_keeps_to_its_lip_side_and_part() {
    let on_lips = |keys: &str| {
        let weights = region(&format!("at = 'lip_upper', reach = 0.5, {keys}"));
        LIPS.map(|lip| (weights[lip] * 20.0).round() / 20.0)
    };
    assert_eq!(
        ["", "lip = 'lower'", "lip = 'both'", "invert = true"].map(on_lips),
        [[1., 0.], [0., 1.], [1., 1.], [0., 1.]]
    );
    let (cheek, other) = (vertex("cheek_left"), ADA.nearest("skin", mirrored(landmark("cheek_left"))));
    for keys in ["at = 'cheek', side = 'right', reach = 0.3, core = 0.3", "side = 'right'"] {
        let weights = region(keys);
        assert!(weights[cheek] == 0.0 && weights[other] > 0.5, "{keys}");
    }
    let (tongue, weights) = (ADA.part("tongue"), region("part = 'tongue'"));
    assert!((0..weights.len()).all(|vertex| (weights[vertex] - f32::from(tongue.contains(&vertex))).abs() < 1e-4));
}

#[test]
fn a_line_of_landmarks_is_whole_all_along() {
    let weights = region("at = ['lip_lower', 'chin'], reach = [0.1, 0.1, 2]");
    assert!(weights[ADA.nearest("skin", landmark("chin").midpoint(landmark("lip_lower")))] > 0.9);
}

#[test]
fn a_move_on_a_pair_goes_outward_and_leaves_teeth_and_lids_alone() {
    let moved =
        done("{ move = { at = 'mouth_corner', lip = 'both', by = [0.1, 0.05, -0.02], reach = 0.35, core = 0.2 } }");
    assert_near(moved[vertex("mouth_corner_left")], Vec3::new(0.1, 0.05, -0.02), 1e-4);
    assert_mirrored(&moved, &moved, 1e-3);
    assert_eq!(longest(&pick(&moved, &ADA.part("teeth_upper"))), 0.0);
    let brow = done("{ move = { at = 'brow_mid', by = [0, 0.2, 0], reach = 1 } }");
    assert!(brow[vertex("lid_upper_left")].length() < 0.002 && brow[vertex("brow_mid_left")].y > 0.1);
    let lid = done("{ move = { at = 'lid_upper', by = [0, 0.05, 0], reach = 0.6 } }");
    assert!(lid[vertex("lid_upper_left")].y > 0.045 && lid[vertex("lid_lower_left")].length() < 0.002);
}

#[test]
fn a_measure_is_the_unit_of_a_shapes_lengths() {
    let width = |from: Vec3, to: &str| from.distance(landmark(to));
    let mouth = width(mirrored(landmark("mouth_corner_left")), "mouth_corner_left");
    for (measure, length) in
        [("mouth_width", mouth), ("eye_width", width(landmark("eye_inner_left"), "eye_outer_left"))]
    {
        let steps = "[{ move = { at = 'chin', by = [0, 0, 0.1], reach = 0.5, core = 0.5 } }]";
        let rig = build(&format!("shapes.a = {{ measure = '{measure}', steps = {steps} }}"));
        let moved = moves(&rig, &[("a", 1.0)])[vertex("chin")].z;
        assert!((moved / (0.1 * length) - 1.0).abs() < 0.1, "{measure}: {moved}");
    }
}

#[test]
fn a_puff_goes_out_of_the_head_and_a_glide_along_it() {
    let (cheek, place) = (
        ADA.nearest("skin", landmark("cheek_left") - Vec3::Y * 0.3 * *SPACING),
        "at = 'cheek', offset = [0, -0.3, 0], reach = 0.4, core = 0.5, lip = 'both'",
    );
    let puff = done(&format!("{{ puff = {{ by = 0.1, {place} }} }}"))[cheek];
    assert!((puff.length() - 0.1).abs() < 0.005 && puff.x > 0.02 && puff.z > 0.02, "{puff}");
    let glide = done(&format!("{{ move = {{ by = [0.1, 0, 0], glide = true, {place} }} }}"))[cheek];
    assert!(glide.dot(puff).abs() < 1e-5 && glide.x > 0.02, "{glide}");
}

#[test]
fn relax_evens_out_the_steps_before_it() {
    let spike = "{ move = { at = 'chin', by = [0, 0, 0.1], reach = 0.1 } }";
    let relaxed = done(&format!("{spike}, {{ relax = {{ at = 'chin', reach = 0.5, over = 0.1 }} }}"));
    assert!((0.005..0.5 * longest(&done(spike))).contains(&longest(&relaxed)), "{}", longest(&relaxed));
}

#[test]
fn lids_turn_by_a_share_of_the_opening_and_close_on_each_other() {
    let edges = |steps: &str| {
        let moved = done(steps);
        ["lid_upper_left", "lid_lower_left"].map(|lid| elevation(lid, &moved))
    };
    let [top, bottom] = edges("");
    let shares = |steps: &str| edges(steps).map(|edge| (edge - bottom) / (top - bottom));
    for (steps, wanted) in [
        ("{ lids = { upper = 0.5, lower = 0.2 } }", [0.5, 0.2]),
        ("{ lids = { upper = -0.2 } }", [1.2, 0.0]),
        ("{ close_lids = { lower = 0.3 } }", [0.3, 0.3]),
        ("{ lids = { upper = 0.5 } }, { close_lids = { lower = 0 } }", [0.0, 0.0]),
    ] {
        let found = shares(steps);
        assert!((0..2).all(|lid| (found[lid] - wanted[lid]).abs() < 0.04), "{steps}: {found:?}");
    }
}

#[test]
fn a_roll_takes_one_lip_in_or_out() {
    let [upper, lower] =
        [1.0, -1.0].map(|up| ADA.nearest("skin", landmark("lip_upper") + Vec3::new(0.0, 3.0 * up, 5.0) * MM));
    let (rolled_in, out) = (done("{ roll = { lip = 'lower', degrees = 40 } }"), done("{ roll = { degrees = -30 } }"));
    assert!(rolled_in[LIPS[1]].z < -0.02 && rolled_in[lower].z < 0.0 && rolled_in[upper].length() < 0.005);
    assert!(LIPS.iter().all(|&lip| out[lip].z > 0.02));
}

#[test]
fn a_pucker_narrows_pushes_and_parts() {
    let moved = done("{ pucker = { narrow = 0.3, forward = 0.1, open = 0.08 } }");
    let narrowed = -moved[vertex("mouth_corner_left")].x * *SPACING / landmark("mouth_corner_left").x;
    assert!((narrowed - 0.3).abs() < 0.02, "{narrowed}");
    assert!(LIPS.iter().all(|&lip| (moved[lip].z - 0.1).abs() < 0.01));
    assert!((moved[LIPS[0]].y - moved[LIPS[1]].y - 0.08).abs() < 0.005);
}

#[test]
fn seal_and_part_lips_share_the_way_as_told() {
    let lower_by = |up: f32| format!("{{ move = {{ at = 'lip_lower', by = [0, {up}, 0], reach = 0.6 }} }}");
    let sealed = done(&format!("{}, {{ seal = {{ upper = 0.25 }} }}", lower_by(-0.1)));
    assert!(LIPS.iter().all(|&lip| (sealed[lip].y + 0.025).abs() < 0.005), "{:?}", pick(&sealed, &*LIPS));
    let parted = done(&format!("{}, {{ part_lips = {{ upper = 1 }} }}", lower_by(0.05)));
    assert!(LIPS.iter().all(|&lip| (parted[lip].y - 0.05).abs() < 0.01), "{:?}", pick(&parted, &*LIPS));
}

#[test]
fn clear_teeth_lifts_only_skin_that_has_come_too_near() {
    let push = "{ move = { at = 'lip_upper', lip = 'both', by = [0, 0, -0.2], reach = 0.6 } }";
    let teeth_show = |steps: &str| {
        let desk = Desk::new();
        let text = format!("bones.jaw = {{ sideways = 0, forward = 0 }}\nshapes.a.steps = [{steps}]");
        rigsmith::check(&[desk.input(&text)], &Default::default())
            .unwrap()
            .value
            .to_string()
            .contains("[teeth-through-skin]")
    };
    assert!(teeth_show(push) && !teeth_show(&format!("{push}, {{ clear_teeth = {{}} }}")));
    assert_eq!(longest(&done("{ clear_teeth = {} }, { part_lips = {} }")), 0.0);
}

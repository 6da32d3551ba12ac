//! `[shapes]`: mixes, mirror images, masks, splits, in-betweens and followers.

use parry3d::query::PointQuery;
use parry3d::shape::TriMesh;

use super::*;

fn normals(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    evaluator(rig, controls).evaluate().normals().iter().map(|&normal| normal.into()).collect()
}

#[test]
fn a_mix_adds_shapes_and_pieces() {
    let parts = build(&format!("{SMILE}{POUT}"));
    let rig = build(&format!("shapes.smirk = {{ mix = {{ smileLeft = 1, pout = -0.5 }}, gain = 2 }}\n{SMILE}{POUT}"));
    let wanted = minus(&times(&moves(&parts, &[("smileLeft", 1.0)]), 2.0), &moves(&parts, &[("pout", 1.0)]));
    assert_within(&moves(&rig, &[("smirk", 1.0)]), &wanted, 2.0 * EXACT);
    // `pout` only goes into the mix, and `smile` does not go into it whole.
    assert_eq!(targets(&rig), ["smileLeft", "smileRight", "smirk"]);
}

#[test]
fn a_mirror_image_swaps_the_sides_and_its_source_keeps_its_slider() {
    let rig = build(
        "shapes.a.steps = [{ move = { at = 'lip_lower', offset = [0.2, 0, 0], by = [0.05, -0.1, 0.03], reach = 0.5 } }]
        shapes.b.mirror = 'a'",
    );
    assert_mirrored(&moves(&rig, &[("a", 1.0)]), &moves(&rig, &[("b", 1.0)]), 0.02 * MM);
}

#[test]
fn a_mask_is_the_product_of_its_regions() {
    let rig = build(&format!(
        "regions.left = {{ side = 'left' }}
        shapes.a = {{ mix = 'smile', mask = ['left', {{ lip = 'lower' }}] }}
        shapes.b = {{ mix = 'smile', mask = ['left', {{ lip = 'lower', invert = true }}] }}
        controls.smile = {{ slider = 'smile', split = 'sides' }}\n{SMILE}"
    ));
    let [a, b] = ["a", "b"].map(|name| moves(&rig, &[(name, 1.0)]));
    assert_within(&plus(&a, &b), &moves(&rig, &[("smileLeft", 1.0)]), 2.0 * EXACT);
    let below = ADA.nearest("skin", landmark("mouth_corner_left") - Vec3::new(8.0, 10.0, 0.0) * MM);
    assert!(a[below].length() > 4.0 * b[below].length());
}

#[test]
fn the_pieces_of_every_split_add_up_in_positions_and_normals() {
    let steps = "[{ puff = { at = 'nose_tip', lip = 'both', by = 0.08, reach = 2.5 } }, { lids.upper = 0.4 }]";
    let cases: [(&str, &[&str]); 5] = [
        ("'sides'", &["Left", "Right"]),
        ("'lips'", &["Upper", "Lower"]),
        ("'lids'", &["Upper", "Lower"]),
        ("'thirds'", &["Inner", "Mid", "Outer"]),
        ("['sides', 'lips']", &["UpperLeft", "UpperRight", "LowerLeft", "LowerRight"]),
    ];
    for (split, pieces) in cases {
        let rig = build(&format!("shapes.whole.steps = {steps}\nshapes.a = {{ steps = {steps}, split = {split} }}"));
        assert_eq!(targets(&rig)[1..], pieces.iter().map(|piece| format!("a{piece}")).collect::<Vec<_>>());
        assert_within(&posed(&rig, &[("a", 1.0)]), &posed(&rig, &[("whole", 1.0)]), 0.0001 * MM);
        assert!(apart(&normals(&rig, &[("a", 1.0)]), &normals(&rig, &[("whole", 1.0)])) < 1e-5, "{split}");
        assert!(apart(&normals(&rig, &[]), &normals(&rig, &[("whole", 1.0)])) > 0.1);
    }
}

#[test]
fn each_piece_has_its_own_part_of_the_face() {
    let steps = "[{ move = { part = 'skin', by = [0, 0, 0.1] } }, { lids = { upper = 0.3, lower = 0.3 } }]";
    let shapes =
        ["sides", "lips", "lids", "thirds"].map(|s| format!("shapes.{s} = {{ split = '{s}', steps = {steps} }}\n"));
    let rig = build(&shapes.concat());
    for (whole, piece, at) in [
        ("sides", "Left", "cheek_left"),
        ("lips", "Upper", "nose_tip"),
        ("lips", "Lower", "chin"),
        ("lids", "Upper", "lid_upper_left"),
        ("lids", "Lower", "lid_lower_left"),
        ("thirds", "Inner", "brow_inner_left"),
        ("thirds", "Mid", "brow_mid_left"),
        ("thirds", "Outer", "brow_outer_left"),
    ] {
        let [all, own] = [whole, &format!("{whole}{piece}")].map(|name| moves(&rig, &[(name, 1.0)])[vertex(at)]);
        assert!(all.length() > 0.5 * MM && own.distance(all) < 0.08 * all.length(), "{whole}{piece}: {own} of {all}");
    }
}

#[test]
fn an_in_between_is_met_on_the_way() {
    let rig = build(
        "shapes.a = { steps = [{ lids.upper = 0.8 }], in_betweens = [0.25, { at = 0.5, steps = [{ lids.lower = 0.3 }] }] }
        shapes.quarter.steps = [{ lids.upper = 0.2 }]
        shapes.half.steps = [{ lids.lower = 0.3 }]
        shapes.full.steps = [{ lids.upper = 0.8 }]
        shapes.copy.mix = 'a'
        controls.a.slider = 'a'",
    );
    assert_eq!(targets(&rig)[..3], ["a", "a_25", "a_50"]);
    for (at, shape) in [(0.25, "quarter"), (0.5, "half"), (1.0, "full")] {
        assert_within(&posed(&rig, &[("a", at)]), &posed(&rig, &[(shape, 1.0)]), EXACT);
    }
    assert_within(&posed(&rig, &[("a", 0.75)]), &posed(&rig, &[("half", 0.5), ("full", 0.5)]), EXACT);
    assert_within(&posed(&rig, &[("copy", 0.4)]), &posed(&rig, &[("a", 0.4)]), EXACT);
}

#[test]
fn a_shape_made_on_a_pose_is_right_in_that_pose() {
    let steps = "[{ move = { at = 'chin', by = [0, 0, 0.1], reach = 0.3, core = 0.5 } }]";
    let rig = build(&format!("poses.open.jawOpen = 1\nshapes.a = {{ on = 'open', steps = {steps} }}"));
    let moved = minus(&posed(&rig, &[("jawOpen", 1.0), ("a", 1.0)]), &posed(&rig, &[("jawOpen", 1.0)]));
    assert_near(moved[vertex("chin")], Vec3::Z * 0.1 * *SPACING, 0.02 * MM);
}

#[test]
fn a_shape_is_made_after_those_that_its_pose_brings_on() {
    let desk = Desk::new();
    let sculpt = with_lump(&ADA.points, landmark("nose_tip"), Vec3::Y * 3.0 * MM);
    desk.sculpt("a.obj", &sculpt);
    let rig = desk.build(
        "shapes.a = { on.b = 1, sculpt = 'a.obj' }
        shapes.b = { on.jawOpen = 1, steps = [{ seal = {} }] }",
    );
    assert_within(&posed(&rig, &[("a", 1.0), ("b", 1.0)]), &sculpt, EXACT);
}

#[test]
fn brows_and_lashes_stay_on_their_skin() {
    let rig = build(&format!(
        "shapes.up.steps = [{{ move = {{ at = 'brow_mid', by = [0, 0.12, 0], reach = 0.8 }} }}]\n{BLINK}"
    ));
    for (part, control, value) in [("brows", "up", 1.0), ("lashes", "blink", 0.5), ("lashes", "blink", 1.0)] {
        let moved = posed(&rig, &[(control, value)]);
        let skin = ADA.faces.iter().filter(|face| face.part == "skin");
        let skin: Vec<[u32; 3]> = skin.map(|face| [0, 1, 2].map(|corner| face.points[corner] as u32)).collect();
        // To the surface and not to its vertices, which spread apart as a lid stretches.
        let [before, after] = [&ADA.points, &moved].map(|points| TriMesh::new(points.clone(), skin.clone()).unwrap());
        let gap = |skin: &TriMesh, at: Vec3| skin.distance_to_local_point(at, true);
        let roots: Vec<usize> =
            ADA.part(part).into_iter().filter(|&v| gap(&before, ADA.points[v]) < 1.5 * MM).collect();
        assert!(apart(&pick(&moved, &roots), &pick(&ADA.points, &roots)) > 4.0 * MM, "{part}");
        let drift =
            roots.iter().map(|&root| gap(&after, moved[root]) - gap(&before, ADA.points[root])).fold(0.0, f32::max);
        assert!(drift < 0.5 * MM, "{part}: {drift}");
    }
}

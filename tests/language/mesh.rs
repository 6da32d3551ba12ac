//! `[mesh]`, `[parts]` and `[landmarks]`: one head gives one rig, however its file is written.

use glam::{Affine3A, Mat3, Quat};

use super::*;

const POSE: [(&str, f32); 4] = [("jawOpen", 0.7), ("smileLeft", 1.0), ("blink", 0.6), ("gaze.x", 0.5)];
/// Far from the origin, and in text, a file has fewer digits for the head.
pub const SAME_RIG: f32 = 0.05 * MM;

static REFERENCE: LazyLock<Vec<Vec3>> = LazyLock::new(|| moves(&build(&format!("{SMILE}{BLINK}")), &POSE));

/// Writes `obj` moved by `to_file`, and gives a rig for it.
pub fn rig_text(desk: &Desk, obj: &Obj, to_file: Affine3A, more: &str) -> String {
    let points = obj.points.iter().map(|&at| to_file.transform_point3(at)).collect();
    desk.write("moved.obj", &Obj { points, faces: obj.faces.clone() }.to_string());
    let line = |(name, at)| format!("landmarks.{name} = {:?}\n", to_file.transform_point3(vector(at)).to_array());
    let landmarks: String = HEAD["landmarks"].as_table().unwrap().iter().map(line).collect();
    format!("mesh.file = 'moved.obj'\n{more}\n{landmarks}")
}

/// `origins` has the sample's vertex for each point of `obj`.
#[track_caller]
fn assert_same_rig(obj: &Obj, origins: &[usize], to_file: Affine3A, more: &str) {
    let desk = Desk::new();
    let text = rig_text(&desk, obj, to_file, more) + SMILE + BLINK;
    let found = minus(&desk.posed(&text, &POSE).points, &desk.posed(&text, &[]).points);
    assert_within(&found, &pick(&REFERENCE, origins), SAME_RIG);
    // The copies of a vertex at a seam stay together.
    let mut first = HashMap::new();
    assert!(origins.iter().zip(found).all(|(origin, by)| *first.entry(origin).or_insert(by) == by));
}

#[track_caller]
fn assert_same_when_moved(to_file: Affine3A, more: &str) {
    assert_same_rig(&ADA, &Vec::from_iter(0..ADA.points.len()), to_file, more);
}

fn scaled(by: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::splat(by))
}

#[test]
fn units_are_found_or_stated() {
    for per_metre in [100.0, 1000.0, 1.0 / 0.0254] {
        assert_same_when_moved(scaled(per_metre), "");
    }
    assert_same_when_moved(scaled(1.0 / 0.3048), "mesh.units = 'ft'");
    assert_same_when_moved(scaled(7.0), &format!("mesh.units = {}", 1.0 / 7.0));
}

#[test]
fn axes_are_found_or_stated() {
    for axes in [[Vec3::X, Vec3::Z, Vec3::NEG_Y], [Vec3::NEG_X, Vec3::Y, Vec3::NEG_Z], [Vec3::Y, Vec3::Z, Vec3::X]] {
        assert_same_when_moved(Affine3A::from_mat3(Mat3::from_cols(axes[0], axes[1], axes[2])), "");
    }
    let turn = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(0.3);
    let [up, forward] = [Vec3::Y, Vec3::Z].map(|axis| (turn * axis).to_array());
    assert_same_when_moved(Affine3A::from_quat(turn), &format!("mesh.up = {up:?}\nmesh.forward = {forward:?}"));
}

#[test]
fn a_head_may_be_anywhere() {
    assert_same_when_moved(scaled(100.0) * Affine3A::from_translation(Vec3::new(-0.4, 1.6, 0.2)), "");
}

#[test]
fn the_order_of_the_vertices_does_not_matter() {
    let (obj, origins) = ADA.shuffled(&mut fastrand::Rng::with_seed(0));
    assert_same_rig(&obj, &origins, Affine3A::IDENTITY, "");
}

#[test]
fn seams_and_loose_triangles_are_welded() {
    for is_loose in [false, true] {
        let (mut obj, mut copies) = (ADA.clone(), indexmap::IndexSet::new());
        for (index, face) in obj.faces.iter_mut().enumerate() {
            let cell = (ADA.points[face.points[0]] / 0.02).floor().as_ivec3();
            let patch = if is_loose { index as i32 } else { cell.element_sum() };
            face.points.iter_mut().for_each(|point| *point = copies.insert_full((*point, patch)).0);
        }
        let origins: Vec<usize> = copies.iter().map(|&(origin, _)| origin).collect();
        obj.points = pick(&ADA.points, &origins);
        assert!(origins.len() > ADA.points.len() + 2000);
        assert_same_rig(&obj, &origins, Affine3A::IDENTITY, "");
    }
}

#[test]
fn the_hinge_may_be_given_at_the_ear() {
    let ear = landmark("jaw_hinge").with_x(0.09).to_array();
    let rig = build(&format!("landmarks.jaw_hinge = {ear:?}\nbones.jaw.pivot = 'jaw_hinge'\n{SMILE}{BLINK}"));
    assert_within(&moves(&rig, &POSE), &REFERENCE, EXACT);
    assert_near(pivot(&rig, "jaw"), landmark("jaw_hinge"), EXACT);
}

#[test]
fn every_way_to_pick_a_part_picks_the_same() {
    let (tongue, teeth) = (ADA.part("tongue"), ADA.part("teeth_lower"));
    let no_rows = "parts.teeth_upper = false\nparts.teeth_lower = false";
    for text in [
        "parts.tongue = { name = false, material = 't*gue' }".into(),
        format!("parts.tongue = {{ name = false, near = {:?} }}", ADA.points[tongue[0]].to_array()),
        format!("parts.teeth_lower = {{ name = '*', vertices = [{}, {}] }}", teeth[0], teeth[teeth.len() - 1]),
        "parts.follower = [{ name = 'brows' }, { material = 'lashes' }]".into(),
        "parts.eye_left = false\nparts.eye_right = false\nparts.eyes.name = 'eye_*'".into(),
        format!("{no_rows}\nparts.teeth.name = 'teeth_*'"),
        "parts.skin.name = '*'".to_owned(),
    ] {
        let desk = Desk::new();
        let loaded = desk.input(&format!("{text}\n{SMILE}{BLINK}")).load().unwrap();
        assert!(loaded.warnings.is_empty() && moves(&loaded.value, &POSE) == *REFERENCE, "{text}");
    }
}

#[test]
fn a_piece_with_no_role_is_given_one() {
    let loaded = Desk::new().input(&format!("parts.follower = false\n{SMILE}{BLINK}")).load().unwrap();
    assert!(loaded.warnings.is_empty());
    assert_eq!(moves(&loaded.value, &POSE), *REFERENCE);
    // With no `skin`, it is the piece that has the lips.
    let found = moves(&build(&format!("parts.skin = false\n{SMILE}{BLINK}")), &POSE);
    assert_near(found[vertex("mouth_corner_left")], REFERENCE[vertex("mouth_corner_left")], EXACT);
}

#[test]
fn parts_and_landmarks_on_the_wrong_side_are_refused() {
    let desk = Desk::new();
    desk.refuse("parts.eye_left.name = 'eye_right'\nparts.eye_right.name = 'eye_left'", &["left eyeball"]);
    let cheek = mirrored(landmark("cheek_left")).to_array();
    desk.refuse(&format!("landmarks.cheek_left = {cheek:?}"), &["not on that side"]);
    desk.refuse("parts.tongue.material = 'skin'", &["no vertex meets all"]);
}

/// Where the landmarks of these names are, as bones on them show.
fn places<const N: usize>(text: &str, names: [&str; N]) -> [Vec3; N] {
    let bones: String = names.iter().map(|name| format!("\nbones.on_{name}.pivot = '{name}'")).collect();
    let rig = build(&format!("{text}{bones}"));
    names.map(|name| pivot(&rig, &format!("on_{name}")))
}

#[test]
fn each_form_of_landmark_is_where_it_says() {
    let text = "landmarks.a.vertex = 700
        landmarks.b = { from = 'chin', offset = [0.1, 0.2, 0.3], snap = false }
        landmarks.c = { between = ['chin', 'mouth_corner'], along = 0.25, offset = [0.1, 0, 0], snap = false }
        landmarks.d = { from = 'nose_tip', offset = [0, 0, 0.3] }";
    let [a, b, left, right, d] = places(text, ["a", "b", "c_left", "c_right", "d"]);
    assert_near(a, ADA.points[700], EXACT);
    assert_near(b, landmark("chin") + Vec3::new(0.1, 0.2, 0.3) * *SPACING, EXACT);
    assert_near(left, landmark("chin").lerp(landmark("mouth_corner_left"), 0.25) + Vec3::X * 0.1 * *SPACING, EXACT);
    assert_near(right, mirrored(left), EXACT);
    assert_near(d, landmark("nose_tip"), 2.0 * MM);
}

#[test]
fn a_nudge_moves_both_sides_or_one() {
    let text = "landmarks.cheek.nudge = [0.1, 0, 0]\nlandmarks.cheek_left.nudge = [0, 0.1, 0]";
    let [left, right] = places(text, ["cheek_left", "cheek_right"]);
    let outward = landmark("cheek_left") + Vec3::X * 0.1 * *SPACING;
    assert_near(left, outward + Vec3::Y * 0.1 * *SPACING, EXACT);
    assert_near(right, mirrored(outward), EXACT);
}

#[test]
fn the_right_one_mirrors_the_left_unless_it_is_placed_too() {
    let text = "landmarks.a_left = { from = 'mouth_corner_left', offset = [0.1, 0.1, 0], snap = false }
        landmarks.cheek_right = { from = 'cheek_left', offset = [1, 0, 0], snap = false }";
    let [left, right, cheek_left, cheek_right] = places(text, ["a_left", "a_right", "cheek_left", "cheek_right"]);
    assert_near(right, mirrored(left), EXACT);
    assert_near(cheek_left, landmark("cheek_left"), EXACT);
    assert_near(cheek_right, cheek_left - Vec3::X * *SPACING, EXACT);
}

#[test]
fn a_later_layer_can_place_a_pair_anew() {
    let [cheek] = places("landmarks.cheek = { from = 'mouth_corner', snap = false }", ["cheek_left"]);
    assert_near(cheek, landmark("mouth_corner_left"), EXACT);
}

#[test]
fn a_rig_with_no_landmarks_has_one_bone_and_its_sculpts() {
    let desk = Desk::new();
    let sculpt = with_lump(&ADA.points, landmark("chin"), Vec3::Z * 5.0 * MM);
    desk.sculpt("jut.obj", &sculpt);
    let text = format!(
        "preset = []\nmesh.file = {}\nshapes.jut = {{ sculpt = 'jut.obj', split = 'sides' }}\n",
        HEAD["mesh"]["file"]
    );
    let rig = desk.build(&text);
    assert_eq!((rig.bones().collect::<Vec<_>>(), controls(&rig)), (vec!["head"], vec!["jutLeft", "jutRight"]));
    assert_within(&posed(&rig, &[("jut", 1.0)]), &sculpt, EXACT);
    // A step that needs a face has one found for it.
    assert!(desk.build(&format!("{text}{SMILE}")).bones().any(|bone| bone == "jaw"));
}

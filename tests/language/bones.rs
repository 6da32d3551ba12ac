//! `[bones]`: the jaw, the eyes, bones of a rig's own, and their weights.

use glam::Quat;

use super::*;

const PIN: &str = r#"
[bones.pin]
ride = true
pivot = "mouth_corner"
region = { at = "mouth_corner", reach = 0.7, core = 0.2 }
motions.up = { shift = [0.02, 0.05, 0] }
motions.twist = { turn = [0, 0, 30] }
"#;

/// More bones than a vertex has room for.
const CROWD: &str = r#"
[bones.lip]
ride = true
pivot = "lip_upper"
region = { at = "lip_upper", lip = "both", reach = 1.2 }
weights = [{ region = { at = "chin", reach = 0.5 }, set = 0.6 }]

[bones.cheek]
ride = true
pivot = "cheek"
region = { at = "cheek", reach = 1.2 }
"#;

/// A bone's weight at each vertex, as moving it shows.
fn weights(rig: &Rig, name: &str) -> Vec<f32> {
    let mut face = Evaluator::new(rig);
    let mut moved = bone(&mut face, rig, name);
    moved.translation[2] += 1.0;
    face.set_bone(name, moved).unwrap();
    minus(&points(&mut face), &ADA.points).iter().map(|by| by.z).collect()
}

fn direction(face: &mut Evaluator, rig: &Rig, eye: &str) -> Vec3 {
    Quat::from_array(bone(face, rig, eye).rotation) * Vec3::Z
}

#[test]
fn a_vertex_has_at_most_four_influences_which_sum_to_one() {
    let desk = Desk::new();
    rigsmith::build(&[desk.input(&format!("{PIN}{CROWD}"))], desk.path("built.glb")).unwrap();
    let built = gltf::Gltf::open(desk.path("built.glb")).unwrap();
    let mut most = 0;
    for primitive in built.meshes().flat_map(|mesh| mesh.primitives()) {
        let reader = primitive.reader(|_| built.blob.as_deref());
        assert!(reader.read_weights(1).is_none());
        for weights in reader.read_weights(0).unwrap().into_f32() {
            assert!((weights.iter().sum::<f32>() - 1.0).abs() < 2e-7 && weights.iter().all(|&weight| weight >= 0.0));
            most = most.max(weights.iter().filter(|&&weight| weight > 0.0).count());
        }
    }
    assert_eq!(most, 4);
}

#[test]
fn teeth_and_eyeballs_are_rigid_in_every_pose_of_the_preset() {
    let rig = Rig::load("rigs/ada.toml").unwrap();
    let ends = rig.controls().flat_map(|(name, travel)| [*travel.start(), *travel.end() * 0.6].map(|end| (name, end)));
    let mut faces: Vec<Evaluator> = ends.map(|end| evaluator(&rig, &[("jawOpen", 0.5), end])).collect();
    for pose in rig.poses() {
        faces.push(Evaluator::new(&rig));
        faces.last_mut().unwrap().set_pose(pose).unwrap();
    }
    let parts = ["teeth_upper", "teeth_lower", "eye_left", "eye_right"].map(|part| ADA.part(part));
    for points in faces.iter_mut().map(points) {
        assert!(parts.iter().all(|part| bend(&pick(&ADA.points, part), &pick(&points, part)) < EXACT));
    }
}

#[test]
fn the_jaw_turns_on_its_hinge_and_slides() {
    let rig = build("bones.jaw = { open = { degrees = 30, slide = 0.1 }, sideways = 0.2, forward = 0.15 }");
    let (hinge, teeth) = (landmark("jaw_hinge"), ADA.part("teeth_lower"));
    for open in [0.5_f32, 1.0] {
        let slide = Vec3::new(0.0, -0.5, 0.866) * 0.1 * *SPACING * open;
        let on_arc = |&at: &Vec3| hinge + Quat::from_rotation_x((30.0 * open).to_radians()) * (at - hinge) + slide;
        let wanted: Vec<Vec3> = pick(&ADA.points, &teeth).iter().map(on_arc).collect();
        assert_within(&pick(&posed(&rig, &[("jawOpen", open)]), &teeth), &wanted, EXACT);
    }
    let shifted = moves(&rig, &[("jawSide", -1.0), ("jawForward", 1.0)]);
    assert_near(shifted[teeth[0]], Vec3::new(-0.2, 0.0, 0.15) * *SPACING, EXACT);
    assert!(longest(&pick(&shifted, &ADA.part("teeth_upper"))) < EXACT);
}

#[test]
fn the_lips_part_cleanly() {
    let jaw = weights(&build("bones.jaw.corners = 0.3"), "jaw");
    let (parting, skin) = (landmark("lip_upper"), ADA.part("skin"));
    let middle = skin.iter().filter(|&&vertex| ADA.points[vertex].distance(parting) < 4.0 * MM);
    let (lower, upper): (Vec<f32>, Vec<f32>) = middle.map(|&vertex| jaw[vertex]).partition(|&weight| weight > 0.5);
    assert!(lower.len() > 5 && upper.len() > 5);
    assert!(
        lower.iter().all(|&weight| weight > 0.95) && upper.iter().all(|&weight| weight < 0.05),
        "{lower:?} {upper:?}"
    );
    assert!((jaw[vertex("mouth_corner_left")] - 0.3).abs() < 0.1);
    assert!(jaw[vertex("chin")] > 0.95 && jaw[vertex("brow_mid_left")] < 1e-4);
}

#[test]
fn the_eyes_take_controls_angles_or_a_point_and_the_lids_follow() {
    let rig = build(
        "bones.eyes = { left = 20, down = 10 }
        poses.near = { look_at = [0, 0, 4], 'gaze.x' = 1 }
        poses.far_down = { look = [0, -60] }
        correctives.lids = { when.look_down = '100%', steps = [{ lids.upper = 0.4 }] }",
    );
    let mut face = evaluator(&rig, &[("gaze.x", 1.0)]);
    assert_near(direction(&mut face, &rig, "eye_right"), Quat::from_rotation_y(20_f32.to_radians()) * Vec3::Z, 1e-5);
    face.set_pose("near").unwrap();
    assert_near(direction(&mut face, &rig, "eye_left"), Vec3::new(-0.5, 0.0, 4.0).normalize(), 1e-4);
    assert_near(direction(&mut face, &rig, "eye_right"), Vec3::new(0.5, 0.0, 4.0).normalize(), 1e-4);
    face.set_pose("far_down").unwrap();
    assert_within(&points(&mut face), &posed(&rig, &[("gaze.y", -1.0)]), EXACT);
    assert!(minus(&points(&mut face), &ADA.points)[vertex("lid_upper_left")].y < -3.0 * MM);
}

#[test]
fn a_bone_takes_its_weight_from_its_parent_and_turns_on_its_pivot() {
    let rig = build(
        "landmarks.root = { from = 'lip_lower', offset = [0, -0.1, -0.7], snap = false }
        bones.tip = { parent = 'tongue', pivot = 'lip_lower' }
        bones.tongue = { parent = 'jaw', pivot = 'root', region.part = 'tongue', motions.lift.turn = [-20, 0, 0] }",
    );
    assert_eq!(rig.bones().skip(4).collect::<Vec<_>>(), ["tongue", "tip"]);
    let (root, tongue) = (landmark("lip_lower") + Vec3::new(0.0, -0.1, -0.7) * *SPACING, ADA.part("tongue"));
    let mut wanted = ADA.points.clone();
    tongue.iter().for_each(|&v| wanted[v] = root + Quat::from_rotation_x(-20_f32.to_radians()) * (wanted[v] - root));
    assert_within(&posed(&rig, &[("tongue.lift", 1.0)]), &wanted, EXACT);
    assert_within(&posed(&rig, &[("jawOpen", 1.0)]), &posed(&build(""), &[("jawOpen", 1.0)]), EXACT);
    Desk::new()
        .refuse("bones.tongue = { pivot = 'chin', region.part = 'tongue' }", &["would move nothing", "`parent`"]);
}

#[test]
fn a_pair_of_bones_mirror_each_other_where_their_regions_meet_too() {
    for region in ["{ at = 'cheek', reach = 1.5 }", "{ at = 'nose_tip', reach = 1 }"] {
        let motion = "{ turn = [5, 10, 15], shift = [0.05, 0.03, 0.02] }";
        let rig = build(&format!("bones.flap = {{ pivot = 'cheek', region = {region}, motions.go = {motion} }}"));
        assert_mirrored(&moves(&rig, &[("flap.goLeft", 1.0)]), &moves(&rig, &[("flap.goRight", 1.0)]), 0.02 * MM);
    }
    let rig = build("bones.pupil = { parent = 'eye', pivot = 'eye_centre' }");
    assert!(bone(&mut Evaluator::new(&rig), &rig, "pupil_right").translation.iter().all(|n| n.abs() < EXACT));
}

#[test]
fn tweak_bones_change_nothing_until_they_are_moved() {
    let (plain, tweaked) = (build(SMILE), build(&format!("{SMILE}{PIN}{CROWD}")));
    for pose in [&[("smile", 1.0)][..], &[("jawOpen", 1.0), ("jawSide", 1.0), ("smileLeft", 0.7)]] {
        assert_within(&posed(&tweaked, pose), &posed(&plain, pose), 0.01 * MM);
    }
}

#[test]
fn a_tweak_bone_turns_about_where_the_shapes_have_taken_it() {
    let rig = build(&format!("{SMILE}{PIN}"));
    let corner = vertex("mouth_corner_left");
    assert!(["pin_left_ride", "pin_left", "pin_left_skin"].iter().all(|name| rig.bones().any(|bone| bone == *name)));
    assert_near(moves(&rig, &[("pin.upLeft", 1.0)])[corner], Vec3::new(0.02, 0.05, 0.0) * *SPACING, 0.01 * MM);
    for open in [0.0, 1.0] {
        let pose = [("smile", 1.0), ("jawOpen", open), ("pin.twistLeft", 1.0)];
        let twist = minus(&posed(&rig, &pose), &posed(&rig, &pose[..2]));
        // About the corner's place at rest, it would move by 4 mm.
        assert!(twist[corner].length() < 0.4 * MM && longest(&twist) > 3.0 * MM, "{}", twist[corner]);
    }
}

#[test]
fn followers_go_with_a_bone_whatever_other_bones_hold() {
    let rig = build(
        "bones.brow = { pivot = 'brow_mid', region = { at = 'brow_mid', reach = 0.5, core = 0.5 } }
        bones.lash = { pivot = 'lid_lower', region = { part = 'follower', at = 'lid_upper', reach = 0.2, core = 0.5 } }",
    );
    assert!(weights(&rig, "brow_left")[ADA.nearest("brows", landmark("brow_mid_left"))] > 0.99);
    let lash = weights(&rig, "lash_left");
    assert!(ADA.part("lashes").iter().any(|&v| lash[v] > 0.3) && lash[vertex("lid_upper_left")] < 1e-4);
}

#[test]
fn a_weight_can_be_set_within_a_region() {
    let before = weights(&build(""), "jaw");
    let after = weights(
        &build("bones.jaw.weights = [{ region = { at = 'chin', lip = 'both', reach = 0.6, core = 0.3 }, set = 0.2 }]"),
        "jaw",
    );
    assert!((after[vertex("chin")] - 0.2).abs() < 1e-4);
    let is_far = |&vertex: &usize| ADA.points[vertex].distance(landmark("chin")) > 0.6 * *SPACING;
    let kept = ADA.part("skin").into_iter().filter(is_far).chain(ADA.part("teeth_lower"));
    assert!(kept.into_iter().all(|vertex| before[vertex] == after[vertex]));
}

#[test]
fn two_joints_cannot_share_a_name() {
    Desk::new().refuse(&format!("bones.pin_left_skin.pivot = 'chin'\n{PIN}"), &["two joints", "`pin_left_skin`"]);
}

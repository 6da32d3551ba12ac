//! The body moves as it did, and the face as it was designed to.

use std::fs;

use glam::{DMat4, DQuat, DVec3, Quat, Vec3};
use rigsmith::{Evaluator, Frame, Rig};
use serde_json::json;

use super::character::{Kind, character, rig_text, to_scene};
use super::file::{File, Pose, index, list, local, name};
use super::{ALL, grafted};
use crate::Desk;

const SAME_MM: f64 = 0.01;
/// What is left of two things at once where the weights are not the face's own.
const AS_DESIGNED_MM: f64 = 0.5;

/// The scene is in centimetres.
fn worst_mm(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| 10.0 * a.distance(*b)).fold(0.0, f64::max)
}

/// How far apart two files come, with each joint of the first turned and its shapes set.
fn body_error_mm(source: &File, built: &File) -> f64 {
    let error = |seed: usize| {
        let mut pose = Pose::default();
        for (number, node) in source.list("nodes").iter().enumerate().filter(|(_, node)| node["mesh"].is_null()) {
            let turn = DVec3::from_array([1.3, 2.9, 4.7].map(|rate| (rate * (7 * seed + number) as f64).sin() * 0.6));
            pose.nodes.insert(name(node).into(), local(node) * DMat4::from_quat(DQuat::from_scaled_axis(turn)));
        }
        pose.weights.extend([("pout".into(), 0.2 * seed as f64), ("Blink_L".into(), 0.7)]);
        worst_mm(&source.posed(&pose), &built.posed(&pose))
    };
    (0..4).map(error).fold(0.0, f64::max)
}

#[test]
fn the_body_deforms_as_before_and_a_weight_taken_from_the_neck_is_found() {
    for kind in ALL {
        for profile in ["hybrid", "morphs"] {
            let (_, source, built) = grafted(kind, &format!("--profile {profile}"));
            let error = body_error_mm(&source, &built);
            assert!(error < SAME_MM, "{kind:?} {profile}: {error} mm");
        }
    }
    let (_, source, mut built) = grafted(Kind::Body, "");
    let jaw = built.list("nodes").iter().position(|node| name(node) == "jaw").unwrap();
    built.json["skins"][0]["joints"][2] = json!(jaw);
    assert!(body_error_mm(&source, &built) > 1.0);
}

/// Calls `measure` with the same poses of two rigs, and returns the worst.
fn over_poses(rigs: [&Rig; 2], measure: impl Fn([Frame; 2]) -> f64) -> f64 {
    let mut faces = rigs.map(Evaluator::new);
    let mut worst = 0.0_f64;
    for pose in ["rest", "talk", "sly", "stare", "glance"] {
        faces.iter_mut().for_each(|face| face.set_pose(pose).unwrap());
        worst = worst.max(measure(faces.each_mut().map(|face| face.evaluate())));
    }
    worst
}

fn points(frame: Frame) -> Vec<DVec3> {
    frame.positions().iter().map(|&at| Vec3::from(at).as_dvec3()).collect()
}

/// The face alone is in metres and faces +Z, and keeps the scene's origin.
fn design_error_mm(desk: &Desk, rig: &Rig) -> f64 {
    fs::write(desk.path("alone.toml"), format!("graft = false\n{}", rig_text())).unwrap();
    let alone = Rig::load(desk.path("alone.toml")).unwrap();
    assert_eq!(alone.bones().next(), Some("head"));
    over_poses([rig, &alone], |[ours, alone]| {
        worst_mm(&points(ours), &Vec::from_iter(points(alone).iter().map(|&at| to_scene().transform_vector3(at))))
    })
}

#[test]
fn the_face_poses_as_it_does_alone_and_not_without_its_fitting_targets() {
    for kind in ALL {
        let (desk, _, _) = grafted(kind, "");
        let error = design_error_mm(&desk, &Rig::load(desk.path("out.glb")).unwrap());
        assert!(error < AS_DESIGNED_MM, "{kind:?}: {error} mm");
    }
    let (desk, _, mut built) = grafted(Kind::FaceJoints, "");
    let stored = &mut built.json["extras"]["rigsmith"];
    let still = super::character::push(&mut stored["logic"], "signals", json!({ "sum": [] }));
    for (target, name) in list(&stored["graft"]["targets"]).to_vec().iter().enumerate() {
        if name.as_str().unwrap().contains("_fit") {
            stored["logic"]["weights"][target] = json!(still);
        }
    }
    fs::write(desk.path("unfitted.glb"), built.bytes()).unwrap();
    assert!(design_error_mm(&desk, &Rig::load(desk.path("unfitted.glb")).unwrap()) > 5.0);
}

#[test]
fn an_engine_poses_the_file_as_the_evaluator_does_and_the_text_gives_the_same_rig() {
    for (kind, flags) in ALL.map(|kind| (kind, "")).into_iter().chain([(Kind::FaceJoints, "--profile morphs")]) {
        let (desk, _, built) = grafted(kind, flags);
        let rig = Rig::load(desk.path("out.glb")).unwrap();
        let error = over_poses([&rig, &rig], |[frame, _]| {
            let mut pose = Pose::default();
            for (bone, at) in rig.bones().zip(frame.bone_transforms()) {
                let [scale, translation] = [at.scale, at.translation].map(|vector| Vec3::from(vector).as_dvec3());
                let rotation = Quat::from_array(at.rotation).as_dquat();
                pose.nodes.insert(bone.into(), DMat4::from_scale_rotation_translation(scale, rotation, translation));
            }
            pose.weights.extend(rig.targets().zip(frame.target_weights()).map(|(name, &w)| (name.into(), w.into())));
            // The evaluator counts vertices as the scene is drawn, and the file's reader mesh by mesh.
            let (ours, theirs) = (points(frame), built.posed(&pose));
            let nearest = |at: &DVec3| theirs.iter().map(|other| other.distance(*at)).fold(f64::MAX, f64::min);
            10.0 * ours.iter().map(nearest).fold(0.0, f64::max)
        });
        assert!(error < SAME_MM, "{kind:?} {flags}: {error} mm");
        if flags.is_empty() {
            let text = Rig::load(desk.path("rig.toml")).unwrap();
            assert_eq!(over_poses([&rig, &text], |[a, b]| worst_mm(&points(a), &points(b))), 0.0);
        }
    }
}

/// The names of the nodes that a clip turns.
fn turned(file: &File, clip: &str) -> Vec<String> {
    let targets = list(&file.named("animations", clip)["channels"]).iter().map(|channel| &channel["target"]);
    let nodes = targets.filter(|target| target["path"] == "rotation").map(|target| index(&target["node"]));
    nodes.map(|node| name(&file.json["nodes"][node]).into()).collect()
}

#[test]
fn joints_are_found_by_their_weights_and_can_be_stated_or_refused() {
    let source = character(Kind::FaceJoints);
    let (built, _) = Desk::with(&source, "").graft("rig.toml");
    assert_eq!(turned(&built, "jawOpen_rig"), ["Bone.004"]);
    assert_eq!(turned(&built, "gaze.x"), ["Bone.005", "Bone.006"]);

    let desk =
        Desk::with(&source, "[graft]\nhead = \"Bone.003\"\njaw = false\neye_left = \"Bone.005\"\neye_right = false");
    let (built, _) = desk.graft("rig.toml");
    assert_eq!(turned(&built, "jawOpen_rig"), ["jaw"]);
    assert_eq!(turned(&built, "gaze.x"), ["Bone.005", "eye_right_rig"]);
    assert!(body_error_mm(&source, &built) < SAME_MM);
    assert!(design_error_mm(&desk, &Rig::load(desk.path("out.glb")).unwrap()) < AS_DESIGNED_MM);

    let refuse = |line: &str, cause: &str| Desk::with(&source, line).refuse("build rig.toml -o out.glb", &[cause]);
    refuse("[graft]\nhead = \"Nek\"", "did you mean `Neck`");
    refuse("[graft]\njaw = \"Neck\"", "`Neck` cannot be the `jaw`");
}

#[test]
fn in_the_morphs_profile_only_targets_move_the_face() {
    let (desk, source, built) = grafted(Kind::FaceJoints, "--profile morphs");
    for key in ["nodes", "skins"] {
        assert_eq!(built.json[key], source.json[key]);
    }
    assert_eq!(built.list("animations").len(), source.list("animations").len());
    let open = Pose { weights: [("jawOpen".into(), 1.0)].into(), ..Pose::default() };
    assert!(worst_mm(&built.posed(&open), &built.posed(&Pose::default())) > 20.0);

    // A built file is flattened to the same.
    desk.succeed("build rig.toml -o hybrid.glb");
    let (again, _) = desk.graft("hybrid.glb --profile morphs");
    assert_eq!(again.list("nodes").len(), source.list("nodes").len());
    assert!(worst_mm(&again.posed(&open), &built.posed(&open)) < AS_DESIGNED_MM);
}

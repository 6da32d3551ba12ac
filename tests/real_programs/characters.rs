//! Real characters move in three.js as they did before a face rig went onto them.

use std::fs;

use glam::{Quat, Vec3};
use rigsmith::{Input, Profile, Rig};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::{Parts, Random, build, data, index, list, load, on_disk, seeded_pose};
use crate::three::{Trial, errors_mm, positions, worst};
use crate::validator::faults;

const MOST_ERROR_MM: f64 = 0.01;
/// The targets that make up for a character's own weights leave out what is under a quarter of a millimetre each.
const MOST_MISFIT_MM: f64 = 1.0;
const POSES: u64 = 12;
const VALID: &str = "heads/valid/avatar.glb";
const ROCKETBOX: &str = "heads/rocketbox/Female_Adult_05.fbx";

fn knight() -> Input {
    Input::new("rigs/knight.toml").mesh(data("heads/knight/Knight.glb"))
}

fn arkit(path: &str, profile: Profile) -> Input {
    Input::new(data(path)).preset("arkit").profile(profile)
}

/// The character as a GLB. three.js reads an FBX in another vertex order, so that one is as we convert it.
fn unrigged(path: &str) -> Vec<u8> {
    if path.ends_with(".fbx") { build(&Input::new(data(path))) } else { fs::read(data(path)).unwrap() }
}

/// How far the worst vertex of `built` is from where `source` has it, in any of the poses.
fn apart_mm(source: &[u8], built: &[u8], poses: &[Value]) -> f64 {
    let [before, after] = [source, built].map(|glb| on_disk(glb, |path| positions(path, poses)));
    assert_eq!(before.len(), after.len());
    let frames: Vec<&[f64]> = before.chunks(before.len() / poses.len()).collect();
    assert!(frames.windows(2).filter(|pair| pair[0] != pair[1]).count() > poses.len() / 2, "the poses move nothing");
    let distance = |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    1000.0 * worst(before.chunks(3).zip(after.chunks(3)).map(distance))
}

/// Every joint of a file turned by up to about 50 degrees, and a tenth of its shapes on.
fn seeded_turns(glb: &[u8]) -> Vec<Value> {
    let json = Parts::of(glb).json;
    let pose = |seed| {
        let mut random = Random(seed);
        let mut nodes = Map::new();
        for node in list(&json["skins"][0]["joints"]).iter().map(|joint| &json["nodes"][index(joint)]) {
            let rest: Quat = serde_json::from_value(node["rotation"].clone()).unwrap_or_default();
            let turn = Quat::from_scaled_axis(Vec3::from_array([(); 3].map(|()| random.share() - 0.5)));
            nodes.insert(node["name"].as_str().unwrap().into(), json!({ "rotation": rest * turn }));
        }
        let names = list(&json["meshes"]).iter().filter_map(|mesh| mesh["extras"]["targetNames"].as_array()).flatten();
        let shapes: Map<_, _> =
            names.filter(|_| random.below(10) == 0).map(|name| (name.as_str().unwrap().into(), json!(0.6))).collect();
        json!({ "nodes": nodes, "shapes": shapes })
    };
    (0..POSES).map(pose).collect()
}

/// Binds the new jaw a little off, `by` its own units.
fn misbound(source: &[u8], built: &[u8], by: f32) -> Vec<u8> {
    let (own, mut parts) = (list(&Parts::of(source).json["skins"][0]["joints"]).len(), Parts::of(built));
    assert_eq!(parts.json["nodes"][index(&parts.json["skins"][0]["joints"][own])]["name"], "jaw");
    parts.change_floats(
        "/skins/0/inverseBindMatrices",
        |at, number| if at == 16 * own + 12 { number + by } else { number },
    );
    parts.glb()
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_knight_plays_his_clips_as_before_and_a_planted_bind_error_is_found() {
    let (source, built) = (unrigged("heads/knight/Knight.glb"), build(&knight()));
    let rig = load(&built);
    assert!(rig.bones().any(|bone| bone == "jaw") && rig.targets().any(|target| target == "browUpLeft"));
    let json = Parts::of(&source).json;
    let clips = list(&json["animations"]);
    let at = |clip: &Value| [0.13, 0.5, 0.91].map(|share| json!({ "play": { "name": clip["name"], "share": share } }));
    let poses: Vec<Value> = clips.iter().flat_map(at).collect();
    let [error, planted] = [built.clone(), misbound(&source, &built, 2e-5)].map(|glb| apart_mm(&source, &glb, &poses));
    println!(
        "graft: the knight's {} clips: {error:.6} mm; with the jaw bound 0.02 mm off: {planted:.4} mm",
        clips.len()
    );
    assert!(clips.len() == 76 && error <= MOST_ERROR_MM && planted > MOST_ERROR_MM);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn rigged_bodies_deform_as_before_and_a_planted_defect_is_found() {
    for path in [VALID, ROCKETBOX] {
        let source = unrigged(path);
        let poses = seeded_turns(&source);
        for profile in [Profile::Hybrid, Profile::Morphs] {
            let built = build(&arkit(path, profile));
            let damaged = if (path, profile) == (VALID, Profile::Hybrid) {
                // Its joints are in centimetres.
                misbound(&source, &built, 2e-3)
            } else {
                let mut parts = Parts::of(&built);
                let count = list(&parts.json["meshes"][0]["extras"]["targetNames"]).len();
                parts.json["meshes"][0]["weights"] =
                    (0..count).map(|slot| if slot + 20 < count { 0.0 } else { 0.005 }).collect();
                parts.glb()
            };
            let [error, planted] = [built, damaged].map(|glb| apart_mm(&source, &glb, &poses));
            println!("graft: {path}, {profile:?}, {POSES} seeded turns: {error:.6} mm; with a defect: {planted:.4} mm");
            assert!(error <= MOST_ERROR_MM && planted > MOST_ERROR_MM);
        }
    }
}

fn characters() -> Vec<(&'static str, Input)> {
    let rigged = [VALID, ROCKETBOX, "heads/ict/scanned-shapes.glb"].into_iter();
    let rigged = rigged.flat_map(|path| [Profile::Hybrid, Profile::Morphs].map(|profile| (path, arkit(path, profile))));
    let vrm = "heads/vrm/cool_loops.vrm";
    rigged.chain([("heads/knight/Knight.glb", knight()), (vrm, Input::new(data(vrm)))]).collect()
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn grafted_files_have_no_new_fault_and_pose_in_three_js_as_in_the_evaluator() {
    for (path, input) in characters() {
        let (built, before) = (build(&input), faults(&unrigged(path)));
        let new: Vec<String> = faults(&built).into_iter().filter(|fault| !before.contains(fault)).collect();
        assert!(new.is_empty(), "{path}: {new:#?}");
        // The VRM names its targets where three.js does not look.
        if path.ends_with(".vrm") {
            continue;
        }

        let rig = load(&built);
        let trial = |seed| {
            let mut face = seeded_pose(&rig, seed);
            let frame = face.evaluate();
            let node = |b: rigsmith::BoneTransform| json!({ "translation": b.translation, "rotation": b.rotation });
            let mut nodes: Map<_, _> = rig.bones().map(String::from).zip(frame.bone_transforms().map(node)).collect();
            // A bone of this name only holds loose meshes, or else never moves.
            nodes.remove("root");
            let shapes: Map<_, _> =
                rig.targets().map(String::from).zip(frame.target_weights().iter().map(|w| json!(w))).collect();
            Trial { pose: json!({ "nodes": nodes, "shapes": shapes }), expected: frame.positions().to_vec() }
        };
        let error = worst(on_disk(&built, |file| errors_mm(file, &Vec::from_iter((0..POSES).map(trial)))));
        println!("graft: {path}, {} bytes, three.js against the evaluator: {error:.6} mm", built.len());
        assert!(error <= MOST_ERROR_MM);
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_grafted_face_poses_as_it_does_alone() {
    let folder = TempDir::new().unwrap();
    let text = folder.path().join("alone.toml");
    fs::write(&text, "format = 1\ngraft = false").unwrap();
    for path in [VALID, ROCKETBOX] {
        let alone = Input::new(&text).mesh(data(path)).preset("arkit").profile(Profile::Hybrid);
        let [alone, grafted] = [alone, arkit(path, Profile::Hybrid)].map(|input| Rig::load(input).unwrap());
        let error = |(name, _): (&str, _), jaw: f32| {
            let [a, b] = [&alone, &grafted].map(|rig| {
                let mut face = rigsmith::Evaluator::new(rig);
                face.set("jawOpen", jaw).and_then(|()| face.set(name, 1.0)).unwrap();
                face.evaluate().positions().to_vec()
            });
            worst(a.into_iter().zip(b).map(|(a, b)| f64::from(1000.0 * Vec3::from(a).distance(b.into()))))
        };
        let error = worst(alone.controls().flat_map(|control| [0.0, 0.3, 1.0].map(|jaw| error(control.clone(), jaw))));
        let fits = grafted.targets().filter(|name| name.contains("_fit")).count();
        println!(
            "graft: {path}, each control over three openings of the jaw: {error:.3} mm, with {fits} fitting targets"
        );
        assert!(error <= MOST_MISFIT_MM);
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_clip_of_a_control_plays_it_on_a_character() {
    /// Keys are placed to within a share of the model's diagonal, which on a body is 0.012 mm.
    const MOST_STRAY_MM: f64 = 0.025;
    for path in [VALID, ROCKETBOX] {
        let built = build(&arkit(path, Profile::Hybrid));
        let rig = load(&built);
        let trial = |(name, seconds): (&str, f32)| {
            let mut face = rigsmith::Evaluator::new(&rig);
            face.set(name, seconds).unwrap();
            let pose = json!({ "clips": [{ "name": name, "seconds": seconds }] });
            Trial { pose, expected: face.evaluate().positions().to_vec() }
        };
        let played = [("jawOpen", 0.63), ("jawLeft", 1.0), ("eyeLookInLeft", 0.41), ("mouthSmileRight", 0.8)];
        let error = worst(on_disk(&built, |file| errors_mm(file, &played.map(trial))));
        println!("graft: {path}, four clips against their controls: {error:.6} mm");
        assert!(error <= MOST_STRAY_MM);
    }
}

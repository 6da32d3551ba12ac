//! Other people's files, in every format that has a skeleton, pose in rigsmith as they do in three.js.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use glam::{DVec3, Quat, Vec3};
use rigsmith::{BoneTransform, Evaluator, Input, Rig};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::{Parts, Random, build, data, node, on_disk};
use crate::three::{find_models, worst};

/// Their units are their own, so the limit is a share of their reach: 0.01 mm in 1 m.
const MOST_ERROR_SHARE: f64 = 1e-5;
/// The rest pose, then this many with turned joints, and as many in clips. All but the first have seeded weights.
const POSES: usize = 4;
const MOST_TURN_RADIANS: f32 = 0.5;

/// For each vertex, where it is in each pose.
type Paths = Vec<Vec<DVec3>>;
/// For each pose, each bone's translation, rotation and scale.
type Bones = Vec<HashMap<String, ([f32; 3], [f32; 4], [f32; 3])>>;

fn in_three_js(model: &Path, request: &Value) -> (Paths, Bones) {
    let folder = TempDir::new().unwrap();
    let [asked, out] = ["request.json", "positions.bin"].map(|name| folder.path().join(name));
    fs::write(&asked, request.to_string()).unwrap();
    let bones: Bones = serde_json::from_str(&node("foreign.js", &[model, &asked, &out])).unwrap();
    let numbers: Vec<f64> = fs::read(out).unwrap().as_chunks().0.iter().map(|&n| f64::from_ne_bytes(n)).collect();
    let points: Vec<DVec3> = numbers.chunks(3).map(DVec3::from_slice).collect();
    let count = points.len() / bones.len();
    ((0..count).map(|vertex| points.iter().copied().skip(vertex).step_by(count).collect()).collect(), bones)
}

/// How far the worst vertex of either strays, in any pose, from the one of the other that it follows best, over their
/// reach. Two readers need not split or number vertices alike.
fn error_share(ours: &Paths, theirs: &Paths) -> f64 {
    /// An oblique direction, along which vertices are sorted to find those that start near one another.
    const ACROSS: DVec3 = DVec3::new(0.48, 0.6, 0.64);

    let reach = worst(theirs.iter().flatten().map(|point| point.abs().max_element()));
    let one_way = |from: &Paths, to: &Paths| {
        let mut to: Vec<(f64, &Vec<DVec3>)> = to.iter().map(|path| (path[0].dot(ACROSS), path)).collect();
        to.sort_by(|a, b| a.0.total_cmp(&b.0));
        worst(from.iter().map(|path| {
            let [first, end] = [-1e-3, 1e-3].map(|by| to.partition_point(|to| to.0 < path[0].dot(ACROSS) + by * reach));
            let apart = |(_, other): &(f64, &Vec<DVec3>)| worst(path.iter().zip(*other).map(|(a, b)| a.distance(*b)));
            to[first..end].iter().map(apart).fold(f64::INFINITY, f64::min)
        }))
    };
    one_way(ours, theirs).max(one_way(theirs, ours)) / reach
}

/// Compares `rig` with what three.js makes of `model`.
fn compare(rig: &Rig, model: &Path) -> f64 {
    // three.js keeps an FBX's bones in the file's unit, so their turns can be shared but not their clips.
    let is_fbx = model.extension().is_some_and(|extension| extension == "fbx");
    let mut random = Random(1);
    let (mut faces, mut poses) = (vec![Evaluator::new(rig)], vec![json!({})]);
    for pose in 0..if is_fbx { POSES } else { 2 * POSES } {
        let mut face = Evaluator::new(rig);
        rig.controls().for_each(|(name, _)| face.set(name, random.share()).unwrap());
        let frame = face.evaluate();
        let (weights, rests): (_, Vec<_>) = (frame.target_weights().to_vec(), frame.bone_transforms().collect());
        let mut turns = Map::new();
        for (name, rest) in rig.bones().zip(rests).filter(|_| pose < POSES) {
            let turn = Quat::from_scaled_axis(seeded_axis(&mut random));
            face.set_bone(name, BoneTransform { rotation: (Quat::from_array(rest.rotation) * turn).into(), ..rest })
                .unwrap();
            turns.insert(name.into(), json!(turn.to_array()));
        }
        let clip = (pose >= POSES).then(|| [random.share(), random.share()]);
        poses.push(json!({ "weights": weights, "turns": turns, "clip": clip }));
        faces.push(face);
    }
    let (theirs, bones) = in_three_js(model, &json!({ "bones": rig.bones().collect::<Vec<_>>(), "poses": poses }));

    let mut used = rig.triangles().as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let mut ours: Paths = vec![Vec::new(); used.len()];
    let rests: Vec<BoneTransform> = faces[0].evaluate().bone_transforms().collect();
    for (pose, (face, bones)) in faces.iter_mut().zip(bones).enumerate() {
        for (name, &rest) in rig.bones().zip(&rests) {
            match bones.get(name) {
                // A bone of our own making, which holds loose meshes, is in no file.
                None => face.set_bone(name, rest).unwrap(),
                Some(&(translation, rotation, scale)) if pose > POSES => {
                    face.set_bone(name, BoneTransform { translation, rotation, scale }).unwrap();
                }
                Some(_) => {}
            }
        }
        let positions = face.evaluate().positions();
        ours.iter_mut().zip(&used).for_each(|(path, &v)| path.push(Vec3::from(positions[v as usize]).as_dvec3()));
    }
    if rig.bones().len() > 1 || rig.controls().len() > 0 {
        assert!(theirs.iter().any(|path| path[0] != path[1]), "nothing moves in {}", model.display());
    }
    error_share(&ours, &theirs)
}

fn seeded_axis(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.share() - 1.0)) * MOST_TURN_RADIANS
}

fn fbx_files() -> [PathBuf; 2] {
    [data("heads/rocketbox/Female_Adult_05.fbx"), "tests/models/figure.fbx".into()]
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn models_rigged_elsewhere_pose_as_in_three_js() {
    let mut paths =
        ["valid/avatar.glb", "knight/Knight.glb", "vrm/cool_loops.vrm"].map(|p| data(&format!("heads/{p}"))).to_vec();
    paths.extend(fbx_files());
    find_models(&data("gltf"), &mut paths);
    assert!(paths.len() > 40);
    let share = worst(paths.iter().map(|path| {
        let share = compare(&Rig::load(path).unwrap(), path);
        println!("{share:.1e} {}", path.display());
        share
    }));
    println!("three.js: {} models rigged elsewhere, posed: {share:.1e} of their reach", paths.len());
    assert!(share <= MOST_ERROR_SHARE);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn a_planted_weight_that_shows_only_in_a_pose_is_found() {
    let path = data("gltf/khronos-samples/RiggedSimple/glTF-Binary/RiggedSimple.glb");
    let mut parts = Parts::of(&fs::read(&path).unwrap());
    let shift = |at: usize, weight: f32| if at.is_multiple_of(4) && weight < 1.0 { weight * 1.01 } else { weight };
    parts.change_floats("/meshes/0/primitives/0/attributes/WEIGHTS_0", shift);
    let share = on_disk(&parts.glb(), |changed| compare(&Rig::load(changed).unwrap(), &path));
    println!("three.js: one joint's weights 1% high: {share:.1e} of the reach");
    assert!(share > MOST_ERROR_SHARE);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn what_is_built_from_an_fbx_or_from_draco_is_valid() {
    let draco = data("gltf/khronos-samples/RiggedSimple/glTF-Draco/RiggedSimple.gltf");
    for path in fbx_files().into_iter().chain([draco]) {
        let report = on_disk(&build(&Input::new(&path)), |glb| node("validate.js", &[glb]));
        assert!(!report.lines().any(|line| line.starts_with("error")), "{}: {report}", path.display());
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_takes_of_an_fbx_play_in_its_glb_as_in_three_js() {
    let request = json!({ "poses": [{}, { "clip": [0, 0.25] }, { "clip": [0, 0.5] }, { "clip": [0, 0.9] }] });
    let [_, figure] = fbx_files();
    let (theirs, _) = in_three_js(&figure, &request);
    assert!(theirs.iter().any(|path| path[0].distance(path[3]) > 0.5), "the take moves nothing");
    let (ours, _) = on_disk(&build(&Input::new(&figure)), |glb| in_three_js(glb, &request));
    let share = error_share(&ours, &theirs);
    println!("three.js: an FBX's take against the clip in its GLB: {share:.1e} of the reach");
    assert!(share <= MOST_ERROR_SHARE);
}

//! three.js, given the same bone transforms and target weights, puts each vertex where our evaluator does.

use std::fs;
use std::path::{Path, PathBuf};

use rigsmith::{BoneTransform, Evaluator, Input, Rig};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::{Parts, build, data, heads, node, on_disk, seeded_pose};

pub const MOST_ERROR_MM: f64 = 0.001;
const POSES: u64 = 40;

/// A pose for `pose.js`, and the positions that we expect of it.
pub struct Trial {
    pub pose: Value,
    pub expected: Vec<[f32; 3]>,
}

/// Where three.js puts the vertices in each of the `wanted` poses, as x, y and z.
pub fn positions(model: &Path, wanted: &[Value]) -> Vec<f64> {
    let folder = TempDir::new().unwrap();
    let [poses, out] = ["poses.json", "positions.bin"].map(|name| folder.path().join(name));
    fs::write(&poses, json!(wanted).to_string()).unwrap();
    node("pose.js", &[model, &poses, &out]);
    let bytes = fs::read(out).unwrap();
    bytes.as_chunks().0.iter().map(|&number| f64::from_ne_bytes(number)).collect()
}

/// For each trial, how far the worst vertex is from where it is expected, in thousandths of the model's unit.
pub fn errors_mm(model: &Path, trials: &[Trial]) -> Vec<f64> {
    let numbers = positions(model, &Vec::from_iter(trials.iter().map(|trial| trial.pose.clone())));
    let count = trials[0].expected.len();
    assert_eq!(numbers.len(), 3 * count * trials.len(), "three.js has another number of vertices");
    assert!(numbers.iter().all(|number| number.is_finite()));
    let distance = |(ours, theirs): (&[f32; 3], &[f64])| {
        ours.iter().zip(theirs).map(|(&a, b)| (f64::from(a) - b).powi(2)).sum::<f64>().sqrt() * 1000.0
    };
    let error = |(trial, theirs): (&Trial, &[f64])| worst(trial.expected.iter().zip(theirs.chunks(3)).map(distance));
    trials.iter().zip(numbers.chunks(3 * count)).map(error).collect()
}

pub fn worst(errors: impl IntoIterator<Item = f64>) -> f64 {
    errors.into_iter().max_by(f64::total_cmp).expect("nothing was measured")
}

pub fn worst_error_mm(rig: &Rig, glb: &[u8]) -> f64 {
    let trial = |seed| {
        let mut face = seeded_pose(rig, seed);
        let frame = face.evaluate();
        let bone = |b: BoneTransform| json!({ "translation": b.translation, "rotation": b.rotation, "scale": b.scale });
        let bones: Vec<Value> = frame.bone_transforms().map(bone).collect();
        let weights = rig.targets().zip(frame.target_weights()).map(|(name, weight)| (name.into(), json!(weight)));
        let pose = json!({ "bones": bones, "weights": weights.collect::<Map<_, _>>() });
        Trial { pose, expected: frame.positions().to_vec() }
    };
    let trials: Vec<Trial> = (0..POSES).map(trial).collect();
    assert!(trials.windows(2).all(|pair| pair[0].expected != pair[1].expected), "the poses move nothing");
    worst(on_disk(glb, |path| errors_mm(path, &trials)))
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn three_js_agrees_with_the_evaluator() {
    for head in heads() {
        let error = worst_error_mm(&head.rig, &head.glb);
        println!("three.js: {}, {POSES} seeded poses: {error:.6} mm at worst", head.name);
        assert!(error <= MOST_ERROR_MM);
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn a_planted_bind_error_is_found() {
    /// The X of the second joint's translation, among column-major matrices.
    const PLACE: usize = 16 + 12;
    let head = &heads()[0];
    let mut parts = Parts::of(&head.glb);
    parts.change_floats("/skins/0/inverseBindMatrices", |at, number| if at == PLACE { number + 2e-6 } else { number });
    let error = worst_error_mm(&head.rig, &parts.glb());
    println!("three.js: one joint bound 0.002 mm off: {error:.6} mm at worst");
    assert!(error > MOST_ERROR_MM);
}

/// Other people's files, and what we write of them, stand at rest as three.js shows the originals.
#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn models_rigged_elsewhere_rest_as_three_js_shows_them() {
    /// Their units are their own, so the limit is a share of their reach: 0.001 mm in 0.5 m.
    const MOST_ERROR_SHARE: f64 = 2e-6;
    let mut paths = vec![data("heads/knight/Knight.glb"), data("heads/ict/scanned-shapes.glb")];
    find_models(&data("gltf/khronos-samples"), &mut paths);
    find_models(&data("gltf/asset-generator"), &mut paths);
    let share = |path: &PathBuf| {
        let expected = Evaluator::new(&Rig::load(path).unwrap()).evaluate().positions().to_vec();
        let reach_mm = 1000.0 * worst(expected.as_flattened().iter().map(|number| f64::from(number.abs())));
        let trials = [Trial { pose: json!({}), expected }];
        let rebuilt = on_disk(&build(&Input::new(path)), |rebuilt| errors_mm(rebuilt, &trials));
        let share = worst(errors_mm(path, &trials).into_iter().chain(rebuilt)) / reach_mm;
        assert!(share <= MOST_ERROR_SHARE, "{} is off by {share:e} of its reach", path.display());
        share
    };
    let share = worst(paths.iter().map(share));
    println!("three.js: {} models rigged elsewhere, read and rebuilt: {share:.1e} of their reach", paths.len());
    assert!(paths.len() > 30);
}

pub fn find_models(folder: &Path, models: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find_models(&path, models);
        } else if path
            .extension()
            .is_some_and(|extension| ["gltf", "glb", "vrm"].iter().any(|known| extension == *known))
        {
            models.push(path);
        }
    }
}

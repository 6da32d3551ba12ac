//! The benchmark's timing of the evaluator: `poses MODEL POSES.json OUT.json`.
//!
//! `POSES.json` is a list of control values by name. `OUT.json` gets the least time that a pose took, and the weights and
//! bone transforms of each, so that the peers can be given the same work.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rigsmith::{Evaluator, Rig};
use serde_json::json;

const LONGEST: Duration = Duration::from_secs(2);

type Pose = BTreeMap<String, f32>;

fn set(face: &mut Evaluator, pose: &Pose) -> Result<(), rigsmith::Error> {
    face.reset();
    pose.iter().try_for_each(|(control, &value)| face.set(control, value))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, poses, out] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: poses MODEL POSES.json OUT.json".into());
    };
    let rig = Rig::load(model)?;
    let poses: Vec<Pose> = serde_json::from_slice(&std::fs::read(poses)?)?;
    let mut face = Evaluator::new(&rig);
    set(&mut face, poses.first().ok_or("there is no pose")?)?;
    let first = face.positions().to_vec();

    let (start, mut least) = (Instant::now(), Duration::MAX);
    while start.elapsed() < LONGEST {
        let round = Instant::now();
        for pose in &poses {
            set(&mut face, pose)?;
            black_box(face.positions());
        }
        least = least.min(round.elapsed());
    }

    let mut driven = Vec::new();
    for pose in &poses {
        set(&mut face, pose)?;
        let frame = face.evaluate();
        let bones = frame.bone_transforms();
        let bones = bones.map(|b| json!({ "translation": b.translation, "rotation": b.rotation, "scale": b.scale }));
        driven.push(json!({ "weights": frame.target_weights(), "bones": Vec::from_iter(bones) }));
    }
    let report = json!({
        "seconds_per_pose": least.as_secs_f64() / poses.len() as f64,
        "targets": Vec::from_iter(rig.targets()),
        "bones": Vec::from_iter(rig.bones()),
        "poses": driven,
        "first_positions": first,
    });
    Ok(std::fs::write(out, report.to_string())?)
}

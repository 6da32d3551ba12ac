//! Poses a face through the evaluator, and prints what an engine would need to show it.
//!
//! Run it with `cargo run --example pose_face`, or add a rig and the name of one of its poses.

use rigsmith::{Error, Evaluator, Rig};

fn main() -> Result<(), Error> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/rigs/ada.toml").into());
    let pose = arguments.next().unwrap_or_else(|| "happy".into());

    let rig = Rig::load(path)?;
    let mut face = Evaluator::new(&rig);
    let rest = face.evaluate().positions().to_vec();

    face.set_pose(&pose)?;
    face.look(15.0, 5.0)?;
    let frame = face.evaluate();

    for (name, bone) in rig.bones().zip(frame.bone_transforms()) {
        println!("bone   {name:24} at {:.4?}, turned {:.3?}", bone.translation, bone.rotation);
    }
    for (name, weight) in rig.targets().zip(frame.target_weights()).filter(|(_, weight)| **weight != 0.0) {
        println!("target {name:24} {weight:.3}");
    }
    let distance = |(a, b): (&[f32; 3], &[f32; 3])| (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2]);
    let furthest = frame.positions().iter().zip(&rest).map(distance).fold(0.0, f32::max);
    println!("{} vertices, of which the furthest moved {:.1} mm", rest.len(), furthest * 1000.0);
    Ok(())
}

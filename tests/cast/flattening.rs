//! What the `morphs` profile loses against the `hybrid` one, on the ICT head.

use glam::Vec3;
use rigsmith::{Evaluator, Input, Profile, Rig};

use super::data::data;

/// The greatest distance between the two profiles at any vertex, in millimetres.
fn apart(rigs: &[Rig; 2], set: impl Fn(&mut Evaluator)) -> f32 {
    let [hybrid, flat] = rigs.each_ref().map(|rig| {
        let mut face = Evaluator::new(rig);
        set(&mut face);
        face.evaluate().positions().to_vec()
    });
    hybrid.into_iter().zip(flat).map(|(a, b)| Vec3::from(a).distance(b.into()) * 1000.0).fold(0.0, f32::max)
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_flat_rig_is_exact_at_each_end_and_near_between() {
    let input = Input::new(data("heads/ict/neutral.glb")).preset("arkit");
    let rigs = [Profile::Hybrid, Profile::Morphs].map(|profile| Rig::load(input.clone().profile(profile)).unwrap());
    assert_eq!(rigs[1].targets().len(), 52);
    assert!(rigs[1].targets().eq(rigs[1].controls().map(|(name, _)| name)));
    let with = |controls: &[(&str, f32)]| {
        apart(&rigs, |face| controls.iter().for_each(|&(name, value)| face.set(name, value).unwrap()))
    };
    let lower_face = rigs[1].targets().filter(|name| name.starts_with("jaw") || name.starts_with("mouth"));
    let poses = rigs[1].poses().map(|pose| apart(&rigs, |face| face.set_pose(pose).unwrap()));
    let figures = [
        ("each jaw or mouth control at 1", lower_face.map(|name| with(&[(name, 1.0)])).fold(0.0, f32::max), 0.01),
        ("jawOpen = mouthClose = 1", with(&[("jawOpen", 1.0), ("mouthClose", 1.0)]), 0.01),
        ("jawOpen = 0.5", with(&[("jawOpen", 0.5)]), 3.0),
        ("eyeBlink = 1", with(&[("eyeBlink", 1.0)]), 1.5),
        ("eyeBlink = 0.5", with(&[("eyeBlink", 0.5)]), 1.5),
        ("eyeLookOut = 0.5", with(&[("eyeLookOut", 0.5)]), 1.0),
        ("the worst named pose", poses.fold(0.0, f32::max), 3.0),
        ("jawOpen = mouthSmile = 1", with(&[("jawOpen", 1.0), ("mouthSmile", 1.0)]), 7.0),
    ];
    figures.iter().for_each(|(what, mm, _)| println!("morphs against hybrid, {what}: {mm:.3} mm"));
    assert!(figures.iter().all(|(_, mm, limit)| mm <= limit), "{figures:?}");
}

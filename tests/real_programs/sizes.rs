//! How large a GLB is, and what compressing it changes.

use glam::Vec3;
use rigsmith::{Evaluator, Input, Rig};

use crate::support::{build, data, load, seeded_pose};
use crate::{three, validator};

/// The furthest that a vertex moves, in millimetres, and that a normal turns, in degrees.
fn apart(mut faces: [Evaluator; 2]) -> [f32; 2] {
    let [a, b] = faces.each_mut().map(|face| face.evaluate());
    let most = |a: &[[f32; 3]], b: &[[f32; 3]]| {
        a.iter().zip(b).map(|(&a, &b)| Vec3::from(a).distance(b.into())).fold(0.0, f32::max)
    };
    [1000.0 * most(a.positions(), b.positions()), most(a.normals(), b.normals()).to_degrees()]
}

fn alone<'a>(rig: &'a Rig, control: &str) -> Evaluator<'a> {
    let mut face = Evaluator::new(rig);
    face.set(control, 1.0).unwrap();
    face
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_ict_head_is_small_and_compresses_within_rounding() {
    let input = Input::new(data("heads/ict/neutral.glb")).preset("arkit");
    let [plain, bare, small] =
        [input.clone(), input.clone().morph_normals(false), input.meshopt()].map(|own| build(&own));
    let megabytes = [&plain, &bare, &small].map(|glb| glb.len() as f32 / 1e6);
    println!("sizes: plain, without morph normals and compressed: {megabytes:?} MB");
    assert!(megabytes[0] <= 9.5 && megabytes[1] <= 6.0 && megabytes[2] < 0.5 * megabytes[0]);

    let rigs = [load(&plain), load(&small)];
    let worst = |all: Vec<[f32; 2]>| [0, 1].map(|i| all.iter().map(|own| own[i]).fold(0.0, f32::max));
    let single =
        worst(rigs[0].controls().map(|(name, _)| apart(rigs.each_ref().map(|rig| alone(rig, name)))).collect());
    let mixed = worst((0..100).map(|seed| apart(rigs.each_ref().map(|rig| seeded_pose(rig, seed)))).collect());
    println!("meshopt: millimetres and degrees: {single:?} in any one target, {mixed:?} in 100 seeded poses");
    assert!(single[0] > 0.0 && [single, mixed].iter().all(|&[mm, degrees]| mm <= 0.05 && degrees <= 0.5));
    assert_eq!(validator::faults(&small), [""; 0]);
    assert!(three::worst_error_mm(&rigs[1], &small) < 0.001);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn compressed_characters_stand_in_three_js_as_they_did() {
    let stress = "gltf/khronos-samples/MorphStressTest/glTF-Binary/MorphStressTest.glb";
    for path in ["heads/knight/Knight.glb", "heads/valid/avatar.glb", stress].map(data) {
        let [plain, small] = [Input::new(&path), Input::new(&path).meshopt()].map(|input| build(&input));
        let [before, after] = [&plain, &small]
            .map(|glb| crate::support::on_disk(glb, |model| three::positions(model, &[serde_json::json!({})])));
        println!("meshopt: {}: {} bytes, from {}", path.display(), small.len(), plain.len());
        assert!(small.len() < plain.len() && !before.is_empty() && before == after);
        let rigs = [load(&plain), load(&small)];
        for (control, _) in rigs[0].controls() {
            assert!(apart(rigs.each_ref().map(|rig| alone(rig, control)))[0] <= 0.05, "{control}");
        }
        assert!(validator::faults(&small).len() <= validator::faults(&plain).len());
    }
}

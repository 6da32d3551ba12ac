//! `build --meshopt`.

use std::fs;

use glam::Vec3;
use rigsmith::{Evaluator, Rig};

use crate::Desk;

#[test]
fn a_compressed_glb_is_smaller_and_the_same_rig_but_for_rounding() {
    let desk = Desk::new();
    for name in ["ada.toml", "ada.glb"] {
        fs::copy(format!("rigs/{name}"), desk.path(name)).unwrap();
    }
    desk.succeed("build ada.toml -o plain.glb");
    desk.succeed("build plain.glb --meshopt -o small.glb");
    assert!(2 * desk.read("small.glb").len() < desk.read("plain.glb").len());

    let [plain, small] = ["plain.glb", "small.glb"].map(|name| Rig::load(desk.path(name)).unwrap());
    assert!(plain.triangles() == small.triangles() && plain.controls().eq(small.controls()));
    let mut worst = [0.0_f32; 2];
    for pose in ["rest"].into_iter().chain(plain.poses()) {
        let mut faces = [&plain, &small].map(Evaluator::new);
        faces.iter_mut().for_each(|face| face.set_pose(pose).unwrap());
        let [a, b] = faces.each_mut().map(|face| face.evaluate());
        let apart = |a: &[[f32; 3]], b: &[[f32; 3]]| {
            a.iter().zip(b).map(|(&a, &b)| Vec3::from(a).distance(b.into())).fold(0.0, f32::max)
        };
        let now = [1000.0 * apart(a.positions(), b.positions()), apart(a.normals(), b.normals()).to_degrees()];
        assert!(pose != "rest" || now == [0.0; 2]);
        worst = [worst[0].max(now[0]), worst[1].max(now[1])];
    }
    assert!(worst[0] > 0.0 && worst[0] < 0.05 && worst[1] < 0.5, "{worst:?}");

    desk.succeed("blender plain.glb -o plain.py");
    desk.succeed("blender small.glb -o small.py");
    assert!(!desk.path("plain.blender.glb").exists() && desk.text("small.py").contains("small.blender.glb"));
    assert!(!String::from_utf8_lossy(&desk.read("small.blender.glb")).contains("meshopt"));
}

#[test]
fn a_model_too_small_to_gain_needs_no_decoder() {
    let desk = Desk::new();
    fs::copy("tests/models/figure.fbx", desk.path("figure.fbx")).unwrap();
    for model in ["triangle.gltf", "figure.fbx"] {
        desk.succeed(&format!("build {model} -o plain.glb"));
        desk.succeed(&format!("build {model} --meshopt -o small.glb"));
        assert_eq!(desk.read("small.glb"), desk.read("plain.glb"));
    }
}

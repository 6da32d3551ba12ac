//! The Khronos validator finds no error and gives no warning.

use std::fs;

use rigsmith::{Input, PoseOptions};
use tempfile::TempDir;

use crate::support::{Parts, build, data, heads, node, on_disk};

pub fn faults(glb: &[u8]) -> Vec<String> {
    on_disk(glb, |path| node("validate.js", &[path])).lines().map(String::from).collect()
}

fn assert_clean(name: &str, glb: &[u8]) {
    let faults = faults(glb);
    println!("validator: {name}, {} bytes: {} errors and warnings", glb.len(), faults.len());
    assert!(faults.is_empty(), "{name}: {faults:#?}");
}

fn posed(input: &Input, options: &PoseOptions) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    fs::read(&rigsmith::pose(input, folder.path().join("posed.glb"), options).unwrap().written[0]).unwrap()
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn built_and_posed_heads_are_valid() {
    let mut options = PoseOptions::default();
    options.pose = Some("happy".into());
    options.look = Some([20.0, -10.0]);
    for head in heads() {
        assert_clean(head.name, &head.glb);
        assert_clean(&format!("{} posed", head.name), &on_disk(&head.glb, |path| posed(&path.into(), &options)));
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn textured_models_are_valid_and_keep_their_images() {
    let suzanne = data("heads/suzanne/Suzanne.gltf");
    let folder = TempDir::new().unwrap();
    let as_obj = folder.path().join("Suzanne.obj");
    rigsmith::pose(&(&suzanne).into(), &as_obj, &PoseOptions::default()).unwrap();
    let morphing = data("gltf/khronos-samples/MorphStressTest/glTF-Binary/MorphStressTest.glb");
    for (path, images) in [(suzanne, 2), (as_obj, 1), (morphing, 3)] {
        let (name, input) = (path.file_name().unwrap().display(), Input::new(&path));
        for (how, glb) in [("built", build(&input)), ("posed", posed(&input, &PoseOptions::default()))] {
            assert_clean(&format!("{name} {how}"), &glb);
            assert_eq!(Parts::of(&glb).json["images"].as_array().map(Vec::len), Some(images), "{name}");
        }
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn a_rigged_head_keeps_its_texture() {
    let folder = TempDir::new().unwrap();
    let [mesh, library, texture] = ["head.obj", "ICTFaceModelMaterial.mtl", "skin.png"].map(|n| folder.path().join(n));
    fs::copy(data("heads/ict/generic_neutral_mesh.obj"), &mesh).unwrap();
    let materials = fs::read_to_string(data("heads/ict/ICTFaceModelMaterial.mtl")).unwrap();
    fs::write(library, materials.replace("newmtl M_Face", "newmtl M_Face\nmap_Kd skin.png")).unwrap();
    image::RgbImage::new(4, 4).save(&texture).unwrap();

    let glb = build(&Input::new("rigs/ict.toml").mesh(mesh));
    assert_clean("ict with a texture", &glb);
    let json = Parts::of(&glb).json;
    assert_eq!(json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"], 0);
    let texture = fs::read(texture).unwrap();
    assert!(glb.windows(texture.len()).any(|bytes| bytes == texture));
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn a_planted_error_and_a_planted_warning_are_found() {
    let mut parts = Parts::of(&heads()[0].glb);
    parts.change_floats("/meshes/0/primitives/0/attributes/WEIGHTS_0", |at, w| if at == 0 { w * 0.999 } else { w });
    parts.json["nodes"].as_array_mut().unwrap().last_mut().unwrap()["translation"] = [0, 1, 0].into();
    let faults = faults(&parts.glb());
    println!("validator: a weight 0.1% too low and a moved skinned node: {} errors and warnings", faults.len());
    for fault in ["error ACCESSOR_WEIGHTS_NON_NORMALIZED", "warning NODE_SKINNED_MESH_LOCAL_TRANSFORMS"] {
        assert!(faults.iter().any(|found| found.starts_with(fault)), "{faults:#?}");
    }
}

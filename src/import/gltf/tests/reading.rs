//! Sound documents give what a viewer shows.

use std::fs;

use approx::assert_abs_diff_eq;
use glam::{Mat4, Vec4, vec3};

use super::*;
use crate::export::hybrid_glb;
use crate::import::read;
use crate::mesh::Alpha;

#[test]
fn a_glb_a_data_uri_and_a_file_beside_it_give_the_same_model() {
    let tiny = Tiny::everything();
    let folder = tempfile::tempdir().unwrap();
    let [text, buffer] = ["tiny.gltf", "the buffer.bin"].map(|name| folder.path().join(name));
    fs::write(&text, tiny.gltf(Some("the%20buffer.bin"))).unwrap();
    fs::write(&buffer, &tiny.binary).unwrap();
    let beside = read(&text, &[]).unwrap();
    assert_eq!(beside.files, [text, buffer]);
    let embedded = parse(Path::new("tiny.gltf"), &tiny.gltf(None)).unwrap();
    for other in [beside, embedded] {
        assert_eq!(hybrid_glb(&other.rig).unwrap(), hybrid_glb(&tiny.rig()).unwrap());
    }
}

#[test]
fn node_transforms_move_positions_normals_and_deltas() {
    let mut tiny = Tiny::triangle();
    let normals = tiny.floats(&[0.6, 0.0, 0.8].repeat(3), "VEC3");
    let target = tiny.sparse(1, [1.0, 0.0, 0.0]);
    tiny.primitive()["attributes"]["NORMAL"] = json!(normals);
    tiny.primitive()["targets"] = json!([{ "POSITION": target }]);
    let matrix = Mat4::from_translation(Vec3::Z).to_cols_array();
    tiny.json["nodes"] = json!([{ "matrix": matrix, "children": [1] }, { "mesh": 0, "scale": [3, 1, 4] }]);
    let rig = tiny.rig();
    assert_eq!(rig.model.positions[1], vec3(3.0, 0.0, 1.0));
    assert_abs_diff_eq!(rig.model.normals[0], vec3(1.0, 0.0, 1.0).normalize(), epsilon = 1e-6);
    assert_eq!(posed(&rig, &[("morph_0", 1.0)])[1], vec3(6.0, 0.0, 1.0));
}

#[test]
fn a_mirrored_node_still_faces_outward() {
    let mut tiny = Tiny::triangle();
    tiny.primitive()["attributes"]["TANGENT"] = json!(tiny.floats(&[1.0, 0.0, 0.0, 1.0].repeat(3), "VEC4"));
    tiny.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    let model = tiny.rig().model;
    assert_eq!(model.triangles, [[0, 2, 1]]);
    assert_eq!(model.normals, [Vec3::Z; 3]);
    assert_eq!(model.pieces[0].tangents[0], Vec4::new(-1.0, 0.0, 0.0, -1.0));
}

#[test]
fn quantized_strided_and_normalised_accessors_decode() {
    let mut tiny = Tiny::triangle();
    let shorts: [i16; 12] = [-32768, 0, 0, 99, 32767, 0, 0, 99, 0, 32767, 0, 99];
    let positions = tiny.accessor(bytemuck::cast_slice(&shorts), 5122, 3, "VEC3");
    tiny.json["bufferViews"][1]["byteStride"] = json!(8);
    let colors = tiny.accessor(&[255, 51, 0, 255].repeat(3), 5121, 3, "VEC4");
    tiny.json["accessors"][colors]["normalized"] = json!(true);
    tiny.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    tiny.primitive()["attributes"] = json!({ "POSITION": positions, "COLOR_0": colors });
    assert_eq!(tiny.rig().model.positions[0], vec3(-32768.0, 0.0, 0.0));
    tiny.json["accessors"][positions]["normalized"] = json!(true);
    let model = tiny.rig().model;
    assert_eq!(model.positions, [Vec3::NEG_X, Vec3::X, Vec3::Y]);
    assert_eq!(model.colors[2], Vec4::new(1.0, 0.2, 0.0, 1.0));
}

#[test]
fn strips_and_fans_become_triangles_and_lines_are_left_out() {
    let mut tiny = Tiny::triangle();
    let square = tiny.floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0], "VEC3");
    let mut read = |mode: u32| {
        let lines = json!({ "attributes": { "POSITION": 0 }, "mode": 3 });
        tiny.json["meshes"][0]["primitives"] = json!([{ "attributes": { "POSITION": square }, "mode": mode }, lines]);
        tiny.read().unwrap()
    };
    assert_eq!(read(5).rig.model.triangles, [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(read(6).rig.model.triangles, [[1, 2, 0], [2, 3, 0]]);
    assert!(read(6).warnings[0].message().contains("lines"));
}

#[test]
fn primitives_that_share_vertices_take_their_own_and_keep_their_numbers() {
    let mut tiny = Tiny::triangle();
    let square = tiny.floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0], "VEC3");
    let halves = [[0, 1, 2], [1, 3, 2]].map(|corners| tiny.accessor(&corners, 5121, 3, "SCALAR"));
    let primitives = halves.map(|indices| json!({ "attributes": { "POSITION": square }, "indices": indices }));
    tiny.json["meshes"][0]["primitives"] = json!(primitives);
    let model = tiny.rig().model;
    assert_eq!((model.source_vertex, model.source_count), (vec![0, 1, 2, 1, 2, 3], 4));
    assert_eq!(model.triangles, [[0, 1, 2], [3, 5, 4]]);
}

#[test]
fn target_names_come_from_any_of_three_places_and_merge_across_meshes() {
    let mut tiny = Tiny::triangle();
    let target = tiny.sparse(0, [0.0, 0.0, 1.0]);
    tiny.json["accessors"][target]["name"] = json!("smile");
    tiny.primitive()["targets"] = json!([{ "POSITION": target }]);
    let plain = tiny.json["meshes"][0].clone();
    let (mut on_mesh, mut on_primitive) = (plain.clone(), plain.clone());
    on_mesh["extras"] = json!({ "targetNames": ["blink"] });
    on_primitive["primitives"][0]["extras"] = json!({ "targetNames": ["blink"] });
    tiny.json["meshes"] = json!([on_mesh, plain, on_primitive]);
    tiny.json["nodes"] = json!([{ "mesh": 0, "name": "lids" }, { "mesh": 1 }, { "mesh": 2 }]);
    tiny.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let rig = tiny.rig();
    assert_eq!(rig.controls().collect::<Vec<_>>(), [("blink", 0.0..=1.0), ("smile", 0.0..=1.0)]);
    assert_eq!(rig.targets[0].vertices, [0, 6]);
    assert_eq!(rig.logic.shapes[1].name, "smile");
    assert_eq!(rig.model.pieces[0].names, ["lids"]);
}

#[test]
fn rest_has_the_default_weights() {
    let mut tiny = Tiny::everything();
    let without = posed(&tiny.rig(), &[])[2];
    tiny.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(posed(&tiny.rig(), &[])[2], without + 0.5 * Vec3::Z);
    assert_eq!(posed(&tiny.rig(), &[("lift", 1.0)])[2], without + Vec3::Z);
}

#[test]
fn a_skin_stays_in_bind_space_and_ignores_its_node() {
    let mut tiny = Tiny::everything();
    tiny.json["nodes"][0]["translation"] = json!([9, 9, 9]);
    let rig = tiny.rig();
    assert_eq!(rig.bones().collect::<Vec<_>>(), ["neck", "head"]);
    assert_eq!(rig.model.positions[1], Vec3::X);
    assert_eq!(rig.influences[2].iter().collect::<Vec<_>>(), [(1, 0.75), (0, 0.25)]);
    assert_eq!(posed(&rig, &[]), [Vec3::ZERO, vec3(1.0, 0.0, 2.0), vec3(0.0, 1.0, 1.5)]);
}

#[test]
fn unskinned_meshes_follow_the_joint_above_them_or_a_root() {
    let mut tiny = Tiny::everything();
    let hat = tiny.push("nodes", json!({ "mesh": 0, "translation": [0, 5, 0] }));
    let prop = tiny.push("nodes", json!({ "mesh": 0, "translation": [7, 0, 0] }));
    tiny.json["nodes"][2]["children"] = json!([hat]);
    tiny.json["scenes"][0]["nodes"] = json!([0, 1, prop]);
    let rig = tiny.rig();
    let carrier = |vertex: usize| rig.bones[usize::from(rig.influences[vertex].bones[0])].name.as_str();
    assert_eq!([carrier(3), carrier(6)], ["head", "root"]);
    let rest = posed(&rig, &[]);
    assert_eq!([rest[3], rest[6]], [vec3(0.0, 5.0, 2.0), vec3(7.0, 0.0, 0.0)]);
    assert_eq!(posed(&parse(Path::new("again.glb"), &hybrid_glb(&rig).unwrap()).unwrap().rig, &[]), rest);
}

#[test]
fn two_skins_may_bind_one_joint_differently() {
    let mut tiny = Tiny::everything();
    let matrices = tiny.floats(&Mat4::from_translation(Vec3::X).to_cols_array().repeat(2), "MAT4");
    let skin = tiny.push("skins", json!({ "joints": [1, 2], "inverseBindMatrices": matrices }));
    let node = tiny.push("nodes", json!({ "mesh": 0, "skin": skin }));
    tiny.json["scenes"][0]["nodes"] = json!([0, 1, node]);
    let rest = posed(&tiny.rig(), &[]);
    assert_eq!([rest[1], rest[4]], [vec3(1.0, 0.0, 2.0), vec3(2.0, 0.0, 2.0)]);
}

#[test]
fn materials_and_their_attributes_come_out_as_they_went_in() {
    let mut tiny = Tiny::everything();
    let material = json!({
        "name": "skin", "alphaMode": "MASK", "alphaCutoff": 0.25,
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0.1 },
        "normalTexture": { "index": 0, "extensions": { "KHR_texture_transform": { "scale": [2, 2] } } },
        "occlusionTexture": { "index": 0, "texCoord": 1 },
        "extensions": { "ACME_materials_fuzz": { "fuzzTexture": { "index": 0 } } },
    });
    tiny.json["materials"] = json!([material]);
    tiny.json["extensionsUsed"] = json!(["KHR_texture_transform", "ACME_materials_fuzz", "ACME_physics"]);
    tiny.json["extensionsRequired"] = json!(["KHR_texture_transform"]);
    tiny.json["animations"] = json!([{}, {}]);
    tiny.push("nodes", json!({ "name": "socket", "extras": { "holds": "hat" } }));
    tiny.json["asset"]["copyright"] = json!("A. Sculptor");
    tiny.primitive()["attributes"]["TEXCOORD_1"] = json!(tiny.floats(&[0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "VEC2"));
    tiny.primitive()["attributes"]["TANGENT"] = json!(tiny.floats(&[1.0, 0.0, 0.0, -1.0].repeat(3), "VEC4"));
    let rig = tiny.rig();
    assert_eq!((rig.model.materials[0].alpha, rig.model.materials[0].color_image), (Alpha::Mask(0.25), Some(0)));
    let left_out = ["2 animations", "1 empty node", "custom properties in `extras`", "the extension ACME_physics"];
    assert_eq!(rig.model.carried.left_out, left_out);

    let glb = hybrid_glb(&rig).unwrap();
    let written: Value = serde_json::from_slice(&gltf::Glb::from_slice(&glb).unwrap().json).unwrap();
    for key in ["materials", "textures", "samplers", "extensionsRequired"] {
        assert_eq!(written[key], tiny.json[key], "{key}");
    }
    assert_eq!(written["extensionsUsed"], json!(["ACME_materials_fuzz", "KHR_texture_transform"]));
    assert_eq!(written["asset"]["copyright"], "A. Sculptor");
    let again = parse(Path::new("again.glb"), &glb).unwrap().rig.model;
    assert_eq!(*again.images[0].bytes, png());
    assert_eq!(again.pieces[0].attributes[0].values, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
    assert_eq!(again.pieces[0].tangents, [Vec4::new(1.0, 0.0, 0.0, -1.0); 3]);
}

#[test]
fn a_missing_image_is_a_warning_and_its_material_does_without() {
    let mut tiny = Tiny::everything();
    tiny.json["images"] = json!([{ "uri": "not-there.png" }]);
    let imported = tiny.read().unwrap();
    assert!(imported.warnings[0].message().contains("not-there.png"));
    assert_eq!(imported.rig.model.materials[0].definition, Some(json!({ "pbrMetallicRoughness": {} })));
}

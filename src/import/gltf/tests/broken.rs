//! Broken documents give an error that names the file and the cause, and never a panic.

use super::*;
use crate::export::fixture::{at_each_number, hostile_numbers};
use crate::export::hybrid_glb;

#[track_caller]
fn assert_refused(result: Result<Imported>, cause: &str) {
    let message = result.err().expect("it was read").to_string();
    assert!(message.contains("`tiny.gl") && message.contains(cause), "{message}");
}

#[test]
fn a_file_cut_short_at_any_byte_is_refused() {
    let tiny = Tiny::everything();
    for (name, bytes) in [("tiny.glb", tiny.glb()), ("tiny.gltf", tiny.gltf(None))] {
        assert!(parse(Path::new(name), &bytes).is_ok());
        for length in 4..bytes.len() {
            assert_refused(parse(Path::new(name), &bytes[..length]), "cut short");
        }
        assert!((0..4).all(|length| parse(Path::new(name), &bytes[..length]).is_err()));
    }
}

#[test]
fn a_glb_cut_short_is_refused_even_if_its_header_agrees() {
    let bytes = Tiny::everything().glb();
    for length in 12..bytes.len() {
        let mut cut = bytes[..length].to_vec();
        cut[8..12].copy_from_slice(&(length as u32).to_le_bytes());
        assert_refused(parse(Path::new("tiny.glb"), &cut), "");
    }
}

#[test]
fn any_number_in_the_json_may_be_wrong() {
    let tiny = Tiny::everything();
    let (mut read, mut refused) = (0, 0);
    at_each_number(&tiny.json, &hostile_numbers(), |json| match (Tiny { json, binary: tiny.binary.clone() }).read() {
        Ok(imported) => {
            assert!(parse(Path::new("again.glb"), &hybrid_glb(&imported.rig).unwrap()).unwrap().built);
            read += 1;
        }
        Err(_) => refused += 1,
    });
    assert!(read > 50 && refused > 200, "{read} read, {refused} refused");
}

#[test]
fn any_byte_of_the_buffer_may_be_wrong() {
    let tiny = Tiny::everything();
    for (at, byte) in (0..tiny.binary.len()).flat_map(|at| [0x7f, 0xff].map(|byte| (at, byte))) {
        let mut changed = tiny.clone();
        changed.binary[at] = byte;
        if let Ok(imported) = changed.read() {
            assert!(parse(Path::new("again.glb"), &hybrid_glb(&imported.rig).unwrap()).unwrap().built);
        }
    }
}

#[test]
fn each_fault_is_named() {
    let faults = [
        ("/nodes/2", json!({ "children": [1] }), "cycle"),
        ("/nodes/0", json!({ "mesh": 0, "children": [2] }), "two parents"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "node 1 has a broken transform"),
        ("/scenes/0/nodes", json!([1]), "no triangles"),
        ("/meshes/0/primitives/0/indices", json!(99), "accessor 99"),
        ("/meshes/0/primitives/0/material", json!(1), "material 1"),
        ("/accessors/0/count", json!(2), "uses vertex 2"),
        ("/accessors/0/count", json!(4), "past the end of buffer view 0"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "limit"),
        ("/accessors/0/type", json!("VEC2"), "VEC2"),
        ("/accessors/1/componentType", json!(5126), "unsigned"),
        ("/accessors/2/count", json!(2), "2 elements, for 3 vertices"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "past the end of buffer 0"),
        ("/skins/0/joints", json!([1]), "joint 1"),
        ("/textures/0/source", json!(3), "image 3"),
        ("/asset/version", json!("1.0"), "glTF 1.0 is not supported"),
    ];
    for (pointer, value, cause) in faults {
        let mut tiny = Tiny::everything();
        *tiny.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(tiny.read(), cause);
    }
    let mut tiny = Tiny::triangle();
    tiny.binary[12..16].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(tiny.read(), "element 1 holds NaN");
    let mut tiny = Tiny::triangle();
    tiny.primitive()["targets"] = json!([{ "POSITION": tiny.sparse(3, [1.0; 3]) }]);
    assert_refused(tiny.read(), "sparse index 3");
}

#[test]
fn what_is_not_supported_says_so() {
    for extension in ["KHR_gaussian_splatting", "ACME_voxels"] {
        let mut tiny = Tiny::triangle();
        tiny.json["extensionsRequired"] = json!([extension]);
        assert_refused(tiny.read(), "not supported");
    }
    for (name, cause) in [("a.fbx", "as an FBX does"), ("a.PLY", "as a PLY does")] {
        assert!(parse(Path::new(name), b"data").err().unwrap().to_string().contains(cause));
    }
}

#[test]
fn only_relative_paths_are_followed() {
    let tiny = Tiny::triangle();
    let folder = tempfile::tempdir().unwrap();
    let buffer = folder.path().join("tiny.bin");
    std::fs::write(&buffer, &tiny.binary).unwrap();
    for uri in [buffer.display().to_string(), format!("file://{}", buffer.display()), "C:\\tiny.bin".into()] {
        assert_refused(parse(Path::new("tiny.gltf"), &tiny.gltf(Some(&uri))), "not a relative path");
    }
}

#[test]
fn a_long_chain_of_nodes_does_not_overflow_the_stack() {
    const LENGTH: usize = 100_000;
    let mut tiny = Tiny::triangle();
    let chain = (1..LENGTH).map(|child| json!({ "children": [child] }));
    tiny.json["nodes"] = chain.chain([json!({ "mesh": 0 })]).collect();
    assert_eq!(tiny.rig().model.triangles.len(), 1);
}

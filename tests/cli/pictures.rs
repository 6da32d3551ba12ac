//! How a model that was rigged elsewhere is drawn: its texture's mapping, and the framing of its head.

use std::fs;

use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::Desk;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;

/// Squares that face +Z, each with its bottom left corner, its width and its joint.
fn squares(desk: &Desk, squares: &[([f32; 3], f32, u8)], change: impl FnOnce(&mut Value)) {
    const CORNERS: [[f32; 2]; 6] = [[0., 0.], [1., 0.], [1., 1.], [0., 0.], [1., 1.], [0., 1.]];

    let mut bytes = Vec::new();
    for (&([x, y, z], width, joint), [u, v]) in squares.iter().flat_map(|square| CORNERS.map(|corner| (square, corner)))
    {
        let color = [RED, GREEN, BLUE].map(|channel| f32::from(channel == usize::from(joint)));
        let numbers = [&[x + u * width, y + v * width, z, u, 1.0 - v, 1.0, 0.0, 0.0, 0.0][..], &color].concat();
        bytes.extend(numbers.into_iter().flat_map(f32::to_le_bytes).chain([joint, 0, 0, 0]));
    }
    let accessors = [(0, 5126, "VEC3"), (12, 5126, "VEC2"), (20, 5126, "VEC4"), (36, 5126, "VEC3"), (48, 5121, "VEC4")];
    let accessors = accessors.map(|(offset, component, kind)| {
        json!({ "bufferView": 0, "byteOffset": offset, "componentType": component, "type": kind, "count": 6 * squares.len() })
    });
    let mut document = json!({
        "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "accessors": accessors,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len(), "byteStride": 52 }],
        "buffers": [{ "uri": "a.bin", "byteLength": bytes.len() }],
    });
    change(&mut document);
    fs::write(desk.path("a.bin"), bytes).unwrap();
    fs::write(desk.path("a.gltf"), document.to_string()).unwrap();
}

/// The strongest channel left of the picture's middle, and right of it.
fn seen(desk: &Desk) -> [usize; 2] {
    desk.succeed("pose a.gltf --size 32 -o a.png");
    let picture = image::open(desk.path("a.png")).unwrap().into_rgb8();
    [9, 23].map(|x| (0..3).max_by_key(|&channel| picture[(x, 14)][channel]).unwrap())
}

#[test]
fn a_texture_lies_as_its_transform_its_sampler_and_its_uv_set_say() {
    let desk = Desk::new();
    let texel = |x: u32, y: u32| {
        Rgb(if y >= 4 {
            [0, 0, 255]
        } else if x < 4 {
            [255, 0, 0]
        } else {
            [0, 255, 0]
        })
    };
    RgbImage::from_fn(8, 8, texel).save(desk.path("texture.png")).unwrap();
    let cases = [
        (json!({}), 10497, [RED, GREEN]),
        (json!({ "offset": [0.5, 0] }), 10497, [GREEN, RED]),
        (json!({ "offset": [1, 0] }), 33071, [GREEN, GREEN]),
        (json!({ "offset": [1, 0] }), 33648, [GREEN, RED]),
        (json!({ "scale": [0.5, 1] }), 10497, [RED, RED]),
        // A quarter turn takes (u, v) to (v, -u).
        (json!({ "rotation": std::f32::consts::FRAC_PI_2 }), 10497, [BLUE, RED]),
    ];
    for (transform, wrap, expected) in cases {
        squares(&desk, &[([0.0; 3], 1.0, 0)], |document| {
            let texture = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": transform } });
            document["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": texture } }]);
            document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
            (document["samplers"], document["images"]) =
                (json!([{ "wrapS": wrap }]), json!([{ "uri": "texture.png" }]));
            let mut unused = document["accessors"][1].clone();
            unused["byteOffset"] = json!(24);
            document["accessors"][4] = unused;
            let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 4, "TEXCOORD_1": 1 });
            document["meshes"][0]["primitives"][0] = json!({ "attributes": attributes, "material": 0 });
        });
        assert_eq!(seen(&desk), expected, "{transform} {wrap}");
    }
}

#[test]
fn a_body_is_framed_on_its_head_bone_from_the_side_that_it_faces() {
    let desk = Desk::new();
    // A red body, and a head that is green towards +Z and blue towards -Z.
    let parts = [([-4.0, -8.0, 0.0], 8.0, 0), ([-0.5, 0.0, 0.1], 1.0, 1), ([-0.5, 0.0, -0.1], 1.0, 2)];
    for (left, expected) in [(1.0, GREEN), (-1.0, BLUE)] {
        squares(&desk, &parts, |document| {
            document["nodes"] = json!([
                { "mesh": 0, "skin": 0 },
                { "name": "rig:Hips", "children": [2, 4, 5] },
                { "name": "rig:Head", "children": [3] },
                { "name": "rig:Ponytail" },
                { "name": "rig:LeftArm", "translation": [left, 0, 0] },
                { "name": "arm.R", "translation": [-left, 0, 0] },
            ]);
            document["skins"] = json!([{ "joints": [1, 2, 3, 4, 5] }]);
            let attributes = json!({ "POSITION": 0, "WEIGHTS_0": 2, "COLOR_0": 3, "JOINTS_0": 4 });
            document["meshes"][0]["primitives"][0]["attributes"] = attributes;
        });
        assert_eq!(seen(&desk), [expected; 2]);
    }
}

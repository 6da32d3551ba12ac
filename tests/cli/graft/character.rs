//! The frozen mask as a character with all that a graft must keep, in awkward spaces.

use std::collections::BTreeSet;

use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use super::file::{File, Pose, index, list};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Skinned to a spine and a head, with its upper teeth a prop under the head.
    Body,
    /// The same with joints for its jaw and eyes, off their true pivots and with names that say nothing.
    FaceJoints,
    /// The same in a mirror.
    Mirrored,
    /// No skin: its meshes hang from a node that a clip turns.
    Loose,
    /// No skin, and no node that moves.
    Still,
    /// As `Loose`, with an extension that may need its meshes where they are.
    Stuck,
}

/// The nodes that come before those of the meshes, each with its parent and its place on the mask.
const JOINTS: [(&str, usize, [f64; 3]); 7] = [
    ("Hips", 0, [0.0, -0.7, 0.0]),
    ("Spine", 0, [0.0, -0.4, 0.0]),
    ("Neck", 1, [0.0, -0.13, 0.0]),
    ("Bone.003", 2, [0.0, -0.05, 0.0]),
    ("Bone.004", 3, [0.0, -0.045, 0.03]),
    ("Bone.005", 3, [0.033, 0.001, 0.061]),
    ("Bone.006", 3, [-0.033, 0.001, 0.061]),
];
const HEAD: usize = 3;

/// From the mask to the scene: centimetres, facing -Z, on top of a body.
pub fn to_scene() -> DMat4 {
    let turn = DQuat::from_rotation_y(std::f64::consts::PI);
    DMat4::from_scale_rotation_translation(DVec3::splat(100.0), turn, DVec3::new(0.0, 160.0, 0.0))
}

/// The frozen rig, for the character.
pub fn rig_text() -> String {
    let line = |line: &str| match line.split_once(" = ").map(|(key, at)| (key, serde_json::from_str::<DVec3>(at))) {
        Some((key, Ok(at))) => format!("{key} = {}\n", to_scene().transform_point3(at)),
        _ => line.replace("mask.obj", "character.glb") + "\n",
    };
    let text: String = include_str!("../../frozen/mask.toml").lines().map(line).collect();
    text.replace("[mesh]", "[mesh]\nunits = \"cm\"\nup = \"+y\"\nforward = \"-z\"")
}

pub fn character(kind: Kind) -> File {
    let mut file = File { json: json!({ "asset": { "version": "2.0" }, "accessors": [] }), binary: Vec::new() };
    let is_skinned = matches!(kind, Kind::Body | Kind::FaceJoints | Kind::Mirrored);
    let count = if matches!(kind, Kind::FaceJoints | Kind::Mirrored) { 7 } else { 4 };
    let world = |joint: usize| {
        let turn = DQuat::from_scaled_axis(DVec3::new(0.7, -0.4, 1.1) * (joint + 1) as f64);
        let scale = DVec3::splat(if kind == Kind::Mirrored && joint > 1 { -0.5 } else { 0.5 });
        to_scene() * DMat4::from_scale_rotation_translation(scale, turn, JOINTS[joint].2.into())
    };
    for (joint, &(name, parent, _)) in JOINTS[..count].iter().enumerate() {
        let local = if joint == 0 { world(0) } else { world(parent).inverse() * world(joint) };
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        let node = match joint {
            4 => json!({ "name": name, "matrix": local.to_cols_array() }),
            _ => json!({ "name": name, "translation": translation, "rotation": rotation, "scale": scale }),
        };
        push(&mut file.json, "nodes", node);
        if joint > 0 {
            push(&mut file.json["nodes"][parent], "children", json!(joint));
        }
    }
    file.json["scenes"] = json!([{ "nodes": [0] }, { "name": "other", "nodes": [] }]);
    for (number, (name, points, corners)) in parts().into_iter().enumerate() {
        // Each mesh has a space of its own, as quantization gives it.
        let own =
            to_scene() * DMat4::from_translation(DVec3::X * number as f64 * 0.1) * DMat4::from_scale(DVec3::splat(0.3));
        let to_own = own.inverse() * to_scene();
        let mut primitive = json!({ "attributes": {}, "indices": add(&mut file, &corners, "SCALAR", 5123) });
        let vectors = |of: &dyn Fn(DVec3) -> DVec3| Vec::from_iter(points.iter().flat_map(|&at| of(at).to_array()));
        primitive["attributes"]["POSITION"] = add(&mut file, &vectors(&|at| to_own.transform_point3(at)), "VEC3", 5126);
        primitive["attributes"]["NORMAL"] = add(&mut file, &vectors(&|at| at.normalize()), "VEC3", 5126);
        let mut node = json!({ "name": name, "mesh": number });
        if is_skinned && name != "teeth_upper" {
            let pairs = Vec::from_iter(points.iter().flat_map(|&at| weights(name, at, count > 4)));
            let (joints, weights): (Vec<f64>, Vec<f64>) = pairs.into_iter().map(|(j, w)| (j as f64, w)).unzip();
            primitive["attributes"]["JOINTS_0"] = add(&mut file, &joints, "VEC4", 5123);
            primitive["attributes"]["WEIGHTS_0"] = add(&mut file, &weights, "VEC4", 5126);
            let binds = Vec::from_iter((0..count).flat_map(|joint| (world(joint).inverse() * own).to_cols_array()));
            let binds = add(&mut file, &binds, "MAT4", 5126);
            let skin = json!({ "joints": Vec::from_iter(0..count), "inverseBindMatrices": binds });
            node["skin"] = json!(push(&mut file.json, "skins", skin));
            push(&mut file.json["scenes"][0], "nodes", json!(count + number));
        } else {
            node["matrix"] = json!((file.world(HEAD, &Pose::default()).inverse() * own).to_cols_array());
            push(&mut file.json["nodes"][HEAD], "children", json!(count + number));
        }
        let mut mesh = json!({});
        if name == "skin" {
            let bump = |height: f64| move |at: DVec3| DVec3::Z * (0.004 - (at.y - height).abs() / 8.0).max(0.0);
            let mut target = |height| json!({ "POSITION": add(&mut file, &vectors(&bump(height)), "VEC3", 5126) });
            primitive["targets"] = json!([target(-0.05), target(0.0), target(0.05)]);
            mesh = json!({ "weights": [0, 0, 0.25], "extras": { "targetNames": ["pout", "Blink_L", "brow"], "a": 1 } });
        }
        mesh["primitives"] = json!([primitive]);
        push(&mut file.json, "meshes", mesh);
        push(&mut file.json, "nodes", node);
    }
    dress(&mut file, kind, count);
    file
}

/// Clips, a camera, custom properties and an extension.
fn dress(file: &mut File, kind: Kind, skin_node: usize) {
    let times = add(file, &[0.0, 1.0], "SCALAR", 5126);
    let spline = add(file, &Vec::from_iter((1..=18).map(|n| f64::from(n) / 32.0)), "SCALAR", 5126);
    let clip = |name: &str, target: Value, sampler: Value| json!({ "name": name, "channels": [{ "sampler": 0, "target": target }], "samplers": [sampler] });
    let sampler = json!({ "input": times, "output": spline, "interpolation": "CUBICSPLINE" });
    file.json["animations"] = json!([clip("talk", json!({ "node": skin_node, "path": "weights" }), sampler)]);
    if kind != Kind::Still {
        let sampler = json!({ "input": times, "output": add(file, &[0., 0., 0., 1., 0., 0.6, 0., 0.8], "VEC4", 5126) });
        push(&mut file.json, "animations", clip("jawOpen", json!({ "node": HEAD, "path": "rotation" }), sampler));
    }
    file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    let camera = push(&mut file.json, "nodes", json!({ "name": "pin", "camera": 0, "extras": { "lens": 50 } }));
    file.json["scenes"][1]["nodes"] = json!([camera]);
    file.json["extras"] = json!({ "studio": "ours" });
    if !matches!(kind, Kind::Loose | Kind::Still) {
        file.json["extensionsUsed"] = json!(["ACME_binds"]);
        file.json["extensions"] = json!({ "ACME_binds": { "mesh": 0, "node": skin_node, "index": 2 } });
    }
    // All the data is in one view, so a graft must cut what it replaces out of the middle.
    file.json["bufferViews"] = json!([{ "buffer": 0, "byteLength": file.binary.len() }]);
    file.json["buffers"] = json!([{ "byteLength": file.binary.len() }]);
}

/// The neck reaches up over the chin, and its lower part has four joints already.
fn weights(part: &str, at: DVec3, has_face_joints: bool) -> [(usize, f64); 4] {
    let only = |joint| [(joint, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)];
    let below = |height: f64, over: f64| ((height - at.y) / over).clamp(0.0, 1.0);
    let (body, jaw) = (0.9 * below(-0.07, 0.05), if has_face_joints { 0.9 * below(-0.045, 0.02) } else { 0.0 });
    let spine = 0.2 * below(-0.09, 0.03);
    match part {
        "skin" if jaw > 0.0 => {
            [(HEAD, (1.0 - body) * (1.0 - jaw)), (4, (1.0 - body) * jaw), (2, body - spine), (1, spine)]
        }
        "skin" => [(HEAD, 1.0 - body), (2, body - spine), (1, spine / 2.0), (0, spine / 2.0)],
        _ if !has_face_joints => only(HEAD),
        "eye_left" => only(5),
        "eye_right" => only(6),
        _ => only(4),
    }
}

/// Each object of the mask: its name, its points and the corners of its triangles.
fn parts() -> Vec<(&'static str, Vec<DVec3>, Vec<f64>)> {
    let numbers = |line: &str| Vec::from_iter(line.split(' ').skip(1).map(|number| number.parse::<f64>().unwrap()));
    let mut sections = include_str!("../../frozen/mask.obj").split("\no ");
    let points = Vec::from_iter(sections.next().unwrap().lines().map(|line| DVec3::from_slice(&numbers(line))));
    let part = |section: &'static str| {
        let faces = Vec::from_iter(section.lines().skip(1).map(numbers));
        let used = Vec::from_iter(BTreeSet::from_iter(faces.iter().flatten().map(|&corner| corner as usize - 1)));
        let fans = faces.iter().flat_map(|face| face.windows(2).skip(1).flat_map(|pair| [face[0], pair[0], pair[1]]));
        let corners = fans.map(|corner| used.binary_search(&(corner as usize - 1)).unwrap() as f64).collect();
        (section.lines().next().unwrap(), used.iter().map(|&point| points[point]).collect(), corners)
    };
    sections.map(part).collect()
}

pub fn push(holder: &mut Value, key: &str, item: Value) -> usize {
    holder[key] = list(&holder[key]).iter().cloned().chain([item]).collect();
    list(&holder[key]).len() - 1
}

/// An accessor of 16-bit integers or of floats.
fn add(file: &mut File, numbers: &[f64], kind: &str, component: u32) -> Value {
    let width = index(&json!({ "SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16 })[kind]);
    let (offset, count) = (file.binary.len(), numbers.len() / width);
    for &number in numbers {
        match component {
            5123 => file.binary.extend((number as u16).to_le_bytes()),
            _ => file.binary.extend((number as f32).to_le_bytes()),
        }
    }
    file.binary.resize(file.binary.len().next_multiple_of(4), 0);
    let accessor =
        json!({ "bufferView": 0, "byteOffset": offset, "componentType": component, "count": count, "type": kind });
    json!(push(&mut file.json, "accessors", accessor))
}

//! The `hybrid` profile: bones for the jaw and eyes, morph targets for the rest, and the logic as data and as clips.

use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use super::channels::ClipNodes;
use super::clips;
use super::document::{Document, Usage, tidy_json};
use super::{materials, mesh};
use crate::diag::{Error, Result};
use crate::eval::{Inputs, State};
use crate::import::unique_name;
use crate::rig::{Rig, Stored};

pub(crate) fn hybrid_glb(rig: &Rig) -> Result<Vec<u8>> {
    // Never write what could not be read again.
    rig.validate().map_err(|cause| Error::new(format!("cannot export the rig: {cause}")))?;
    let mut document = Document::new(&rig.model);
    let materials = materials::write(&mut document, &rig.model);
    let pieces = rig.model.pieces.iter();
    let primitives: Vec<_> =
        pieces.map(|piece| mesh::rigged_primitive(&mut document, rig, piece, &materials)).collect();
    let mut mesh = json!({ "name": mesh::NAME, "primitives": primitives });
    if !rig.targets.is_empty() {
        mesh["weights"] = tidy_json(&State::new(rig, &Inputs::rest(&rig.logic)).weights);
        mesh["extras"] = json!({ "targetNames": rig.targets().collect::<Vec<_>>() });
    }
    let mesh = document.push("meshes", mesh);

    let (joints, skeleton) = write_bones(&mut document, rig);
    let matrices: Vec<f32> = rig.bones.iter().flat_map(|bone| Mat4::from(bone.inverse_bind).to_cols_array()).collect();
    let matrices = document.accessor(&matrices, 16, Usage::Other);
    let skin = json!({ "joints": joints, "skeleton": skeleton, "inverseBindMatrices": matrices });
    let skin = document.push("skins", skin);
    // Viewers ignore the transform of a skinned node, so it is a root with none.
    let node = document.push("nodes", json!({ "name": node_name(rig, mesh::NAME), "mesh": mesh, "skin": skin }));

    let meshes = vec![(node, State::new(rig, &Inputs::rest(&rig.logic)).weights.into_iter().enumerate().collect())];
    clips::write(&mut document, rig, &ClipNodes { meshes, joints: joints.into_iter().enumerate().collect() });
    document.root["extras"] = json!({ Stored::KEY: tidy_json(&Stored::of(rig, rig.profile().name())) });
    document.into_glb(&[skeleton, node])
}

/// Writes a node for each bone, and returns them with the one node that they are all under.
fn write_bones(document: &mut Document, rig: &Rig) -> (Vec<usize>, usize) {
    let first = document.len("nodes");
    let mut children = vec![Vec::new(); rig.bones.len()];
    let mut roots = Vec::new();
    for (index, bone) in rig.bones.iter().enumerate() {
        bone.parent.map_or(&mut roots, |parent| &mut children[parent]).push(first + index);
    }
    let mut joints = Vec::new();
    for (bone, children) in rig.bones.iter().zip(children) {
        let mut node = json!({ "name": bone.name, "translation": tidy_json(&bone.rest.translation) });
        if bone.rest.rotation != Quat::IDENTITY {
            node["rotation"] = tidy_json(&bone.rest.rotation);
        }
        if bone.rest.scale != Vec3::ONE {
            node["scale"] = tidy_json(&bone.rest.scale);
        }
        if !children.is_empty() {
            node["children"] = json!(children);
        }
        joints.push(document.push("nodes", node));
    }
    let root = match roots[..] {
        [only] => only,
        _ => document.push("nodes", json!({ "name": node_name(rig, "skeleton"), "children": roots })),
    };
    (joints, root)
}

/// Engines bind clips to nodes by name, so no other node may have a bone's.
fn node_name(rig: &Rig, wanted: &str) -> String {
    unique_name(wanted, |name| rig.bones().any(|bone| bone == name))
}

//! Adds a node for each bone of the face that the character lacks.

use glam::{Affine3A, DAffine3, Mat3, Quat, Vec3};
use serde_json::{Value, json};

use super::names::Names;
use super::seats::{Seat, Seats};
use crate::export::{Rewrite, take, tidy_json};
use crate::mesh::items;
use crate::rig::{Binding, Rig};

/// A bone of the face, as a node.
#[derive(Clone, Copy)]
pub(super) struct FaceJoint {
    pub node: usize,
    /// The node whose weight it takes, and that it moves with while the face is at rest. None if it is not new.
    pub giver: Option<usize>,
    /// From the giver's space to its own.
    pub from_giver: DAffine3,
    /// In the scene, at rest.
    pub world: Affine3A,
}

/// The node of each bone. A rig with one bone needs no joint, so on a character with no head joint it gets none.
pub(super) fn add(
    rewrite: &mut Rewrite,
    face: &Rig,
    seats: &Seats,
    names: &mut Names,
    binding: &mut Binding,
) -> Vec<FaceJoint> {
    let (kept, space) = (rewrite.kept, face.model.carried.from_file);
    let own = |node: usize, world| FaceJoint { node, giver: None, from_giver: DAffine3::IDENTITY, world };
    let mut joints: Vec<FaceJoint> = Vec::new();
    for (index, (bone, &seat)) in face.bones.iter().zip(&seats.seats).enumerate() {
        let parent = match seat {
            Seat::Reused(node) => {
                if index > 0 {
                    make_animatable(rewrite.node(node));
                }
                joints.push(own(node, kept.worlds[node]));
                continue;
            }
            Seat::Under(_) if face.bones.len() == 1 => break,
            Seat::Under(node) => node.map(|node| own(node, kept.worlds[node])),
            Seat::Child => Some(joints[bone.parent.unwrap_or(0)]),
        };
        let above = parent.map_or(Affine3A::IDENTITY, |parent| parent.world);
        let from_head = Some((space * above).inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        let translation = from_head.transform_point3(bone.inverse_bind.inverse().translation.into());
        // It stands square to the head, so that whoever turns it by hand finds the jaw's hinge along its X.
        let rotation = head_axes(from_head);
        let mut entry = json!({ "name": names.joint(rewrite, &bone.name), "translation": tidy_json(&translation) });
        if rotation != Quat::IDENTITY {
            entry["rotation"] = tidy_json(&rotation);
        }
        let node = rewrite.document.push("nodes", entry);
        binding.added.nodes.push(node);
        let local = DAffine3::from_rotation_translation(rotation.as_dquat(), translation.as_dvec3());
        let world = above * Affine3A::from_rotation_translation(rotation, translation);
        joints.push(match parent {
            Some(parent) => {
                append(rewrite.node(parent.node), "children", json!(node));
                let (giver, from_giver) = (parent.giver.or(Some(parent.node)), local.inverse() * parent.from_giver);
                // A new head takes no joint's weight: the meshes that it gets had no skin.
                if index == 0 { own(node, world) } else { FaceJoint { node, giver, from_giver, world } }
            }
            None => {
                show_with(rewrite, node, &binding.meshes);
                own(node, world)
            }
        });
    }
    binding.head = joints.first().map(|head| head.node);
    binding.bones = joints.iter().map(|joint| joint.node).collect();
    joints
}

/// The rotation that takes an axis of a turn through `matrix`. A mirror reverses such an axis, so that is one too.
pub(super) fn head_axes(matrix: Affine3A) -> Quat {
    let matrix = Mat3::from(matrix.matrix3) * matrix.matrix3.determinant().signum();
    let x = matrix.x_axis.normalize_or(Vec3::X);
    let y = matrix.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

/// glTF lets no clip move a node that has a matrix.
fn make_animatable(node: &mut Value) {
    let Some(columns) = take(node, "matrix").and_then(|matrix| serde_json::from_value(matrix).ok()) else { return };
    let (scale, rotation, translation) = glam::Mat4::from_cols_array(&columns).to_scale_rotation_translation();
    node["translation"] = tidy_json(&translation);
    node["rotation"] = tidy_json(&rotation.normalize());
    node["scale"] = tidy_json(&scale);
}

/// Makes a new node a root of each scene that shows one of the `others`.
pub(super) fn show_with(rewrite: &mut Rewrite, node: usize, others: &[usize]) {
    let kept = rewrite.kept;
    let above: Vec<usize> = others.iter().flat_map(|&other| kept.lineage(other)).collect();
    for (index, scene) in kept.list("scenes").iter().enumerate() {
        if items(&scene["nodes"]).iter().any(|root| above.iter().any(|node| root == node)) {
            append(&mut rewrite.document.root["scenes"][index], "nodes", json!(node));
        }
    }
}

/// Adds to the list under `key`, and returns the place.
pub(super) fn append(holder: &mut Value, key: &str, item: Value) -> usize {
    match &mut holder[key] {
        Value::Array(list) => list.push(item),
        other => *other = json!([item]),
    }
    items(&holder[key]).len() - 1
}

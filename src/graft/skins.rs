//! Binds meshes to the new joints: a skin that they have is extended, and a mesh with none gets one.

use std::collections::BTreeMap;

use glam::{Affine3A, DMat4, Mat4};
use serde_json::{Value, json};

use super::joints::{FaceJoint, show_with};
use super::seats::Seats;
use super::weights::{self, Weights};
use crate::diag::Diagnostic;
use crate::export::{Rewrite, Usage, take};
use crate::import::unique_name;
use crate::mesh::{Instance, Kept, index_in, items, items_mut};
use crate::rig::{Binding, Rig};

/// Primitives of one mesh that have the same attributes, and so one list of vertices.
pub(super) struct Group<'a> {
    pub attributes: &'a Value,
    pub count: usize,
    pub primitives: Vec<usize>,
}

/// The primitives of the mesh that `node` had, in groups.
pub(super) fn groups(kept: &Kept, node: usize) -> Vec<Group<'_>> {
    let mesh = index_in(&kept.json["nodes"][node]["mesh"]).unwrap_or_default();
    let mut groups: Vec<Group> = Vec::new();
    for (number, primitive) in items(&kept.json["meshes"][mesh]["primitives"]).iter().enumerate() {
        let attributes = &primitive["attributes"];
        // A primitive with no positions is never drawn, and can have no deltas or weights.
        let count = index_in(&attributes["POSITION"]).and_then(|a| index_in(&kept.json["accessors"][a]["count"]));
        match (groups.iter_mut().find(|group| group.attributes == attributes), count) {
            (Some(group), _) => group.primitives.push(number),
            (None, Some(count)) => groups.push(Group { attributes, count, primitives: vec![number] }),
            (None, None) => {}
        }
    }
    groups
}

/// A skin's joints, each with its inverse bind matrix.
pub(super) struct Skin(pub Vec<(usize, Mat4)>);

impl Skin {
    pub fn read(rewrite: &Rewrite, index: usize) -> Result<Self, String> {
        let skin = &rewrite.kept.json["skins"][index];
        let numbers = index_in(&skin["inverseBindMatrices"]).map(|a| rewrite.accessors.floats(a, 16..=16));
        let numbers = numbers.transpose()?.unwrap_or_default();
        let matrices = numbers.as_chunks().0.iter().map(Mat4::from_cols_array).chain(std::iter::repeat(Mat4::IDENTITY));
        Ok(Self(items(&skin["joints"]).iter().filter_map(index_in).zip(matrices).collect()))
    }

    pub fn write(&self, rewrite: &mut Rewrite, index: usize) {
        let numbers: Vec<f32> = self.0.iter().flat_map(|(_, matrix)| matrix.to_cols_array()).collect();
        let matrices = rewrite.document.accessor(&numbers, 16, Usage::Other);
        let skin = &mut rewrite.document.root["skins"][index];
        skin["joints"] = self.0.iter().map(|&(node, _)| node).collect();
        skin["inverseBindMatrices"] = json!(matrices);
    }

    pub fn place(&self, node: usize) -> Option<u16> {
        self.0.iter().position(|&(joint, _)| joint == node).map(|place| place as u16)
    }

    /// Adds each new joint whose giver it has, bound so that at rest it does just what the giver does.
    fn extend(&mut self, joints: &[FaceJoint]) {
        for joint in joints {
            if let Some(giver) = joint.giver.and_then(|giver| self.place(giver)) {
                let matrix = DMat4::from(joint.from_giver) * self.0[usize::from(giver)].1.as_dmat4();
                self.0.push((joint.node, matrix.as_mat4()));
            }
        }
    }
}

/// Gives the new joints their weights. Warns of meshes that need a skin and cannot have one.
pub(super) fn bind(
    rewrite: &mut Rewrite,
    face: &Rig,
    seats: &Seats,
    joints: &[FaceJoint],
    binding: &mut Binding,
) -> Result<Option<Diagnostic>, String> {
    let kept = rewrite.kept;
    let new_head = joints.first().filter(|head| head.node >= kept.parents.len());
    let (mut extended, mut stuck) = (BTreeMap::new(), Vec::new());
    for (order, instance) in kept.instances.iter().enumerate() {
        let own = index_in(&kept.json["nodes"][instance.node]["skin"]);
        let mover = seats.movers[instance.node];
        let holder = mover.map(|node| (node, kept.worlds[node])).or(new_head.map(|head| (head.node, head.world)));
        let mut skin = match (own, holder) {
            (Some(skin), _) => Skin::read(rewrite, skin)?,
            (None, Some((node, world))) => {
                let matrix = world.as_daffine3().inverse() * kept.worlds[instance.node].as_daffine3();
                Skin(vec![(node, DMat4::from(matrix).as_mat4())])
            }
            (None, None) => continue,
        };
        skin.extend(joints);
        let mut changed = Vec::new();
        // All that is loose goes with a new head, or turning that would leave the hair behind.
        let mut is_needed = own.is_none() && mover.is_none();
        for group in groups(kept, instance.node) {
            let mut weights = match own {
                Some(_) => Weights::read(&rewrite.accessors, group.attributes, group.count)?,
                None => Weights::rigid(group.count),
            };
            let is_changed = share_out(&mut weights, &group, instance, face, joints, &skin);
            is_needed |= is_changed;
            if is_changed || own.is_none() {
                changed.push((weights, group.primitives));
            }
        }
        if !is_needed {
            continue;
        }
        let Some(node) = own.map(|_| instance.node).or_else(|| skinnable(rewrite, instance.node, mover, binding))
        else {
            stuck.push(format!("`{}`", kept.name(instance.node)));
            continue;
        };
        binding.meshes[order] = node;
        let mesh = rewrite.own_mesh(node);
        let index = own.unwrap_or_else(|| {
            weights::clear(&mut rewrite.document.root["meshes"][mesh]);
            let index = rewrite.document.push("skins", json!({}));
            rewrite.node(node)["skin"] = json!(index);
            binding.added.skins.push(index);
            index
        });
        extended.insert(index, skin);
        changed.iter().for_each(|(weights, primitives)| weights.write(&mut rewrite.document, mesh, primitives));
    }
    extended.iter().for_each(|(&index, skin)| skin.write(rewrite, index));
    Ok((!stuck.is_empty()).then(|| {
        let message = format!("no skin can be given to {}, so targets do there what joints would", stuck.join(", "));
        Diagnostic::warning(message).help("apply each mesh's transform and make it a root, or skin it to the head")
    }))
}

/// Says whether any weight changed.
fn share_out(
    weights: &mut Weights,
    group: &Group,
    instance: &Instance,
    face: &Rig,
    joints: &[FaceJoint],
    skin: &Skin,
) -> bool {
    let places = |joint: &FaceJoint| Some((skin.place(joint.giver?)?, skin.place(joint.node)?));
    let places: Vec<Option<(u16, u16)>> = joints.iter().map(places).collect();
    let placements = instance.primitives.iter().filter(|placement| group.primitives.contains(&placement.number));
    let vertices: BTreeMap<usize, usize> = placements.flat_map(|placement| placement.pairs()).collect();
    let mut changed = false;
    for (own, vertex) in vertices {
        let mut wants: BTreeMap<u16, Vec<(u16, f32)>> = BTreeMap::new();
        for (bone, weight) in face.influences[vertex].iter() {
            if let Some(&Some((giver, joint))) = places.get(bone) {
                wants.entry(giver).or_default().push((joint, weight));
            }
        }
        wants.iter().for_each(|(&giver, wants)| changed |= weights.share(own, giver, wants));
    }
    changed
}

/// A node on which the mesh of `node` can be skinned. glTF wants a root with no transform, so the mesh goes to a new
/// one if it must, unless an extension may need it where it is.
fn skinnable(rewrite: &mut Rewrite, node: usize, mover: Option<usize>, binding: &mut Binding) -> Option<usize> {
    let kept = rewrite.kept;
    let entry = &kept.json["nodes"][node];
    let is_free = kept.parents[node].is_none() && kept.worlds[node] == Affine3A::IDENTITY && mover.is_none();
    if is_free && entry["extensions"].is_null() {
        return Some(node);
    }
    // A mirrored node turns its triangles over, and a skin does not.
    if kept.has_unknown_extensions() || kept.worlds[node].matrix3.determinant() <= 0.0 {
        return None;
    }
    let nodes = items(&rewrite.document.root["nodes"]);
    let name = unique_name(&format!("{}_skinned", kept.name(node)), |name| nodes.iter().any(|n| n["name"] == name));
    let root = rewrite.document.push("nodes", json!({ "name": name }));
    move_mesh(rewrite, node, root);
    show_with(rewrite, root, &[node]);
    binding.added.nodes.push(root);
    binding.added.moved.push([node, root]);
    Some(root)
}

/// Moves a mesh to another node, with its weights and the channels that animate them.
pub(super) fn move_mesh(rewrite: &mut Rewrite, from: usize, to: usize) {
    for key in ["mesh", "weights"] {
        if let Some(value) = take(rewrite.node(from), key) {
            rewrite.node(to)[key] = value;
        }
    }
    let clips = items_mut(&mut rewrite.document.root, "animations").iter_mut();
    for channel in clips.flat_map(|clip| items_mut(clip, "channels")) {
        if channel["target"]["node"] == from && channel["target"]["path"] == "weights" {
            channel["target"]["node"] = json!(to);
        }
    }
}

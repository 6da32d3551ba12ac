//! Writes morph targets into a mesh that may have some already, and keeps all that counts them in step.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Mat3A, Vec3};
use serde_json::{Map, Value, json};

use super::joints::append;
use super::skins::{Group, groups};
use super::write::Work;
use crate::export::{Rewrite, Usage, take};
use crate::mesh::{Instance, Placement, index_in, items, items_mut};
use crate::rig::{Rig, Target, are_alike};

/// Writes those of the rig's targets that are `written` and that the mesh has among its `slots`.
pub(super) fn write(
    rewrite: &mut Rewrite,
    rig: &Rig,
    instance: &Instance,
    slots: &[usize],
    written: &[usize],
    work: Work,
) -> Result<(), String> {
    let mesh = rewrite.own_mesh(instance.node);
    let usual: &[&str] = if rig.has_morph_normals() { &["POSITION", "NORMAL"] } else { &["POSITION"] };
    for group in groups(rewrite.kept, instance.node) {
        let normals = index_in(&group.attributes["NORMAL"]).map(|accessor| rewrite.accessors.floats(accessor, 3..=3));
        let normals = normals.transpose()?.unwrap_or_default();
        let placements = Vec::from_iter(instance.primitives.iter().filter(|p| group.primitives.contains(&p.number)));
        let mut new: BTreeMap<usize, Value> = BTreeMap::new();
        for (slot, &target) in slots.iter().enumerate().filter(|(_, target)| written.contains(target)) {
            let mut entry = Map::new();
            let deltas = deltas(&rig.targets[target], &placements, bytemuck::cast_slice(&normals));
            for (name, deltas) in ["POSITION", "NORMAL"].into_iter().zip(deltas).filter(|(_, d)| !d.is_empty()) {
                let (indices, values): (Vec<u32>, Vec<Vec3>) = deltas.into_iter().unzip();
                entry.insert(name.into(), json!(rewrite.document.deltas(group.count, &indices, &values)));
            }
            new.insert(slot, entry.into());
        }
        let mut zeros = BTreeMap::new();
        for &number in &group.primitives {
            let mut targets = items(&rewrite.document.root["meshes"][mesh]["primitives"][number]["targets"]).to_vec();
            targets.resize(slots.len(), json!({}));
            for (&slot, entry) in &new {
                let old = std::mem::replace(&mut targets[slot], entry.clone());
                // A target that is only mended keeps what it does to tangents, colours and the like.
                let others = old.as_object().filter(|_| work == Work::Amend).into_iter().flatten();
                for (name, accessor) in others.filter(|(name, _)| !["POSITION", "NORMAL"].contains(&name.as_str())) {
                    targets[slot][name] = accessor.clone();
                }
            }
            even_out(rewrite, &mut targets, &group, usual, &mut zeros);
            rewrite.document.root["meshes"][mesh]["primitives"][number]["targets"] = targets.into();
        }
    }
    let names: Vec<&str> = slots.iter().map(|&target| rig.targets[target].name.as_str()).collect();
    recount(rewrite, instance, mesh, &names)
}

/// A target's deltas of positions and of normals, in the primitives' own space and by their own numbers.
fn deltas(target: &Target, placements: &[&Placement], normals: &[Vec3]) -> [BTreeMap<u32, Vec3>; 2] {
    let mut deltas = [BTreeMap::new(), BTreeMap::new()];
    for &Placement { first, vertices, matrix, .. } in placements {
        let back = Some(matrix.matrix3.inverse()).filter(Mat3A::is_finite).unwrap_or(Mat3A::ZERO);
        let [start, end] =
            [*first, first + vertices.len()].map(|v| target.vertices.partition_point(|&t| (t as usize) < v));
        for entry in start..end {
            let own = vertices[target.vertices[entry] as usize - first];
            // Reading made the normal unit length in bind space, and its delta is scaled back by as much.
            let scale = normals.get(own as usize).map_or(0.0, |&normal| (back.transpose() * normal).length());
            let moved = [back * target.positions[entry], matrix.matrix3.transpose() * target.normals[entry] * scale];
            for (deltas, delta) in deltas.iter_mut().zip(moved).filter(|(_, delta)| *delta != Vec3::ZERO) {
                deltas.insert(own, delta + 0.0);
            }
        }
    }
    deltas
}

/// Gives every target of a primitive the same attributes. Where one lacked an attribute that another has, three.js
/// would take the base attribute for its delta.
fn even_out(
    rewrite: &mut Rewrite,
    targets: &mut [Value],
    group: &Group,
    usual: &[&str],
    zeros: &mut BTreeMap<usize, usize>,
) {
    let stated = targets.iter().filter_map(Value::as_object).flat_map(Map::keys).map(String::as_str);
    let usual = usual.iter().copied().filter(|&name| !group.attributes[name].is_null());
    let names: BTreeSet<String> = stated.chain(usual).map(String::from).collect();
    for name in names.into_iter().rev() {
        let base = index_in(&group.attributes[&name]).map(|base| &rewrite.kept.json["accessors"][base]["type"]);
        let width = match base.and_then(Value::as_str) {
            Some("SCALAR") => 1,
            Some("VEC2") => 2,
            Some("VEC4") if name != "TANGENT" => 4,
            _ => 3,
        };
        for target in targets.iter_mut().filter(|target| target[&name].is_null()) {
            let zero = zeros.entry(width).or_insert_with(|| match width {
                3 => rewrite.document.deltas(group.count, &[0], &[Vec3::ZERO]),
                _ => rewrite.document.accessor(&vec![0.0_f32; width * group.count], width, Usage::Vertices),
            });
            target[&name] = json!(zero);
        }
    }
}

/// Fits the names, the default weights and the clips of a mesh to its new list of targets, which starts as the old did.
pub(super) fn recount(rewrite: &mut Rewrite, instance: &Instance, mesh: usize, names: &[&str]) -> Result<(), String> {
    let resize = |holder: &mut Value| match holder.get_mut("weights") {
        Some(_) if names.is_empty() => drop(take(holder, "weights")),
        Some(Value::Array(weights)) => weights.resize(names.len(), json!(0)),
        _ => {}
    };
    resize(rewrite.node(instance.node));
    let entry = &mut rewrite.document.root["meshes"][mesh];
    resize(entry);
    name_targets(entry, names, instance.targets.len());
    // Some programs keep the names with each primitive.
    for primitive in items_mut(entry, "primitives").iter_mut().filter(|p| p["extras"]["targetNames"].is_array()) {
        name_targets(primitive, names, instance.targets.len());
    }
    if instance.targets.is_empty() || instance.targets.len() == names.len() {
        return Ok(());
    }
    (0..rewrite.document.len("animations"))
        .try_for_each(|clip| recount_clip(rewrite, clip, instance, mesh, names.len()))
}

fn name_targets(holder: &mut Value, names: &[&str], before: usize) {
    let extras = &mut holder["extras"];
    if !(extras.is_object() || extras.is_null()) {
        *extras = json!({ "value": extras.take() });
    }
    // Reading numbers a name that a mesh has twice, and the file's own spelling stands.
    let stated = |slot: usize| extras["targetNames"][slot].as_str().filter(|name| slot < before && !name.is_empty());
    // A target that has taken the place of one in another spelling brings its own.
    let spelt = |(slot, &name): (usize, &&str)| json!(stated(slot).filter(|own| !are_alike(own, name)).unwrap_or(name));
    extras["targetNames"] = names.iter().enumerate().map(spelt).collect();
    if names.is_empty() {
        take(extras, "targetNames");
    }
    if *extras == json!({}) {
        take(holder, "extras");
    }
}

/// One channel drives all the targets of a node, key by key. A cubic spline has three such rows to a key.
fn recount_clip(rewrite: &mut Rewrite, clip: usize, instance: &Instance, mesh: usize, to: usize) -> Result<(), String> {
    let (node, from) = (instance.node, instance.targets.len());
    let pointers = [format!("/nodes/{node}/weights"), format!("/meshes/{mesh}/weights")];
    let channels = items(&rewrite.document.root["animations"][clip]["channels"]).to_vec();
    for (number, channel) in channels.iter().enumerate() {
        let target = &channel["target"];
        let pointer = &target["extensions"]["KHR_animation_pointer"]["pointer"];
        if !(target["node"] == node && target["path"] == "weights" || pointers.iter().any(|own| pointer == own)) {
            continue;
        }
        let broken = || format!("channel {number} of animation {clip} does not fit the {from} targets of its mesh");
        let place = index_in(&channel["sampler"]).ok_or_else(broken)?;
        let mut sampler = rewrite.document.root["animations"][clip]["samplers"][place].clone();
        let weights = rewrite.accessors.floats(index_in(&sampler["output"]).ok_or_else(broken)?, 1..=1)?;
        if weights.len() % from != 0 {
            return Err(broken());
        }
        if to == 0 || weights.chunks(from).flat_map(|row| row.iter().skip(to)).any(|&weight| weight != 0.0) {
            return Err(format!("animation {clip} moves targets of the rig"));
        }
        let rows = weights.chunks(from).flat_map(|row| row.iter().copied().chain(std::iter::repeat(0.0)).take(to));
        sampler["output"] = json!(rewrite.document.accessor(&Vec::from_iter(rows), 1, Usage::Other));
        let entry = &mut rewrite.document.root["animations"][clip];
        if items(&entry["channels"]).iter().filter(|other| other["sampler"] == place).count() > 1 {
            entry["channels"][number]["sampler"] = json!(append(entry, "samplers", sampler));
        } else {
            entry["samplers"][place] = sampler;
        }
    }
    Ok(())
}

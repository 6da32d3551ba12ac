//! `shape-duplicate`: two shapes have one name, or the same deltas.
//!
//! A player finds only one of two namesakes. A copy was to be mirrored or sculpted further, and never was.

use glam::Vec3;

use super::cause::{FEW, merge};
use super::sets::{LEAST_MM, Sets, is_viseme, longest};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::items;
use crate::rig::{Meaning, Rig, Target};

pub(super) const RULE: Rule = Rule {
    name: "shape-duplicate",
    // Each shape counts as 1.
    limit: 0.0,
    unit: "",
    help: "give each shape a name and a sculpt of its own, or take the copy out",
    method: Method::Audit(audit),
};

/// Two shapes are the same if they differ nowhere by this share of their longest move, which allows for quantizing.
const SAME: f32 = 0.01;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let sets = Sets::new(audit)?;
    let shapes = sets.shapes();
    let names: Vec<Meaning> = shapes.iter().map(|(target, _)| Meaning::new(&target.name)).collect();
    let (keys, sizes): (Vec<String>, Vec<f32>) =
        names.iter().zip(&shapes).map(|(n, s)| (n.key(), longest(&s.1))).unzip();
    let fault = |earlier: usize, later: usize| {
        let [first, second] = [earlier, later].map(|shape| &shapes[shape].0.name);
        let members = [first, second].map(|name| sets.member_named(name));
        if is_renumbered(sets.rig, first, second) {
            return Some((
                true,
                format!("one mesh has two shapes named `{first}`, and the later is read as `{second}`"),
            ));
        }
        let pairs = || pairs(&shapes[earlier], &shapes[later]);
        // The parts of one shape on two meshes may be spelt apart.
        if keys[earlier] == keys[later] && pairs().any(|[a, b]| a != Vec3::ZERO && b != Vec3::ZERO) {
            return Some((false, format!("`{second}` and `{first}` are two spellings of one name")));
        }
        let most = SAME * sizes[earlier];
        if sizes[earlier] < LEAST_MM
            || (sizes[earlier] - sizes[later]).abs() > most
            || pairs().any(|[a, b]| a.distance(b) > most)
        {
            return None;
        }
        let is_one_set = matches!(members, [Some(a), Some(b)] if a.set == b.set);
        let are_sides = names[earlier].stem == names[later].stem;
        // Two presets may offer one shape under two names, and some sounds do look alike.
        let is_alias = !(is_one_set || are_sides) && sets.rig.logic.flat.is_some();
        let is_error = are_sides || is_one_set && !is_viseme(&names[later]);
        (!is_alias).then(|| (is_error, format!("`{second}` is a copy of `{first}`")))
    };
    let hits = (0..shapes.len()).filter(|_| 1.0 > audit.limit).filter_map(|later| {
        let (is_error, message) = (0..later).find_map(|earlier| fault(earlier, later))?;
        Some(sets.hit(&shapes[later].0.name, "shapes", is_error, message))
    });
    Ok(merge(sets.rig, RULE.name, hits.collect(), FEW))
}

/// Whether `second` is what the reader made of another `first` in one mesh.
fn is_renumbered(rig: &Rig, first: &str, second: &str) -> bool {
    let number = second.strip_prefix(first).and_then(|rest| rest.strip_prefix('_'));
    let meshes = rig.model.carried.kept.iter().flat_map(|kept| kept.list("meshes"));
    let mut lists = meshes.flat_map(|mesh| items(&mesh["primitives"]).iter().chain([mesh]));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
        && lists.any(|holder| items(&holder["extras"]["targetNames"]).iter().filter(|name| *name == first).count() > 1)
}

/// What each of two shapes does to each vertex that either moves.
fn pairs<'a>(one: &'a (&Target, Vec<Vec3>), other: &'a (&Target, Vec<Vec3>)) -> impl Iterator<Item = [Vec3; 2]> {
    let at = |(target, moves): &(&Target, Vec<Vec3>), vertex: &u32| {
        target.vertices.binary_search(vertex).map_or(Vec3::ZERO, |place| moves[place])
    };
    one.0.vertices.iter().chain(&other.0.vertices).map(move |vertex| [at(one, vertex), at(other, vertex)])
}

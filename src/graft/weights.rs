//! The joints and weights of a primitive as its file has them, and the sharing out of one joint's weight.
//!
//! A new joint takes weight only from the joint that it moves with at rest. So whatever the body does, it deforms as
//! it did.

use serde_json::{Value, json};

use crate::export::{Document, Usage, take};
use crate::import::Accessors;
use crate::mesh::index_in;

/// Less than this moves nothing that can be seen, and only takes up a slot.
const LEAST_WEIGHT: f32 = 1e-4;
/// A sum this near to one was meant to be one.
const ROUNDING: f32 = 1e-5;

/// For each vertex, `slots` pairs of a place in the skin and a weight.
pub(super) struct Weights {
    slots: usize,
    pairs: Vec<(u16, f32)>,
}

impl Weights {
    /// Every vertex on the skin's first joint.
    pub fn rigid(count: usize) -> Self {
        Self { slots: 4, pairs: [(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)].repeat(count) }
    }

    pub fn read(accessors: &Accessors, attributes: &Value, count: usize) -> Result<Self, String> {
        let accessor = |name: &str, set: usize| index_in(&attributes[format!("{name}_{set}")]);
        let mut sets = Vec::new();
        while let (Some(joints), Some(weights)) = (accessor("JOINTS", sets.len()), accessor("WEIGHTS", sets.len())) {
            sets.push((accessors.floats(joints, 4..=4)?, accessors.floats(weights, 4..=4)?));
        }
        if sets.is_empty() {
            return Ok(Self::rigid(count));
        }
        if sets.iter().any(|(joints, weights)| joints.len() != 4 * count || weights.len() != 4 * count) {
            return Err("a primitive has weights for another number of vertices than it has".into());
        }
        let of_vertex = |vertex: usize| {
            let slots = 4 * vertex..4 * vertex + 4;
            sets.iter().flat_map(move |(joints, weights)| slots.clone().map(|s| (joints[s] as u16, weights[s])))
        };
        Ok(Self { slots: 4 * sets.len(), pairs: (0..count).flat_map(of_vertex).collect() })
    }

    /// Gives joints the weights that they want at a vertex out of `giver`'s, as far as it has any and there are slots.
    /// Says whether any got some.
    pub fn share(&mut self, vertex: usize, giver: u16, wants: &[(u16, f32)]) -> bool {
        let own = &self.pairs[vertex * self.slots..][..self.slots];
        let (given, mut others): (Vec<_>, Vec<_>) = own.iter().filter(|p| p.1 > 0.0).partition(|p| p.0 == giver);
        let pool: f32 = given.iter().map(|pair: &(u16, f32)| pair.1).sum();
        let scale = (pool / wants.iter().map(|pair| pair.1).sum::<f32>()).min(1.0);
        let mut shares: Vec<(u16, f32)> = wants.iter().map(|&(joint, weight)| (joint, weight * scale)).collect();
        shares.push((giver, pool - shares.iter().map(|pair| pair.1).sum::<f32>()));
        shares.retain(|pair| pair.1 >= LEAST_WEIGHT);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.truncate(self.slots - others.len());
        if shares.iter().all(|pair| pair.0 == giver) {
            return false;
        }
        shares[0].1 = pool - shares[1..].iter().map(|pair| pair.1).sum::<f32>();
        others.extend(shares);
        self.set(vertex, others);
        true
    }

    /// Gives each joint's weight to the one that `heirs` has for it. Says whether any changed hands.
    pub fn hand_back(&mut self, heirs: &[u16]) -> bool {
        let heir = |joint: u16| heirs.get(usize::from(joint)).copied().unwrap_or(joint);
        let mut changed = false;
        for vertex in 0..self.pairs.len() / self.slots {
            let own = &self.pairs[vertex * self.slots..][..self.slots];
            if own.iter().all(|pair| heir(pair.0) == pair.0) {
                continue;
            }
            let mut merged: Vec<(u16, f32)> = Vec::new();
            for &(joint, weight) in own.iter().filter(|pair| pair.1 > 0.0) {
                match merged.iter_mut().find(|pair| pair.0 == heir(joint)) {
                    Some(pair) => pair.1 += weight,
                    None => merged.push((heir(joint), weight)),
                }
            }
            self.set(vertex, merged);
            changed = true;
        }
        changed
    }

    fn set(&mut self, vertex: usize, mut pairs: Vec<(u16, f32)>) {
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        if let [heaviest, others @ ..] = &mut pairs[..] {
            let rest = 1.0 - others.iter().map(|pair| pair.1).sum::<f32>();
            heaviest.1 = if (heaviest.1 - rest).abs() < ROUNDING { rest } else { heaviest.1 };
        }
        pairs.resize(self.slots, (0, 0.0));
        self.pairs[vertex * self.slots..][..self.slots].copy_from_slice(&pairs);
    }

    /// Gives some primitives of a mesh these weights.
    pub fn write(&self, document: &mut Document, mesh: usize, primitives: &[usize]) {
        for set in 0..self.slots / 4 {
            let pairs = || self.pairs.chunks(self.slots).flat_map(|own| &own[4 * set..][..4]);
            let joints = document.joints(&Vec::from_iter(pairs().map(|pair| pair.0)));
            let weights = document.accessor(&Vec::from_iter(pairs().map(|pair| pair.1)), 4, Usage::Vertices);
            for &primitive in primitives {
                let attributes = &mut document.root["meshes"][mesh]["primitives"][primitive]["attributes"];
                attributes[format!("JOINTS_{set}")] = json!(joints);
                attributes[format!("WEIGHTS_{set}")] = json!(weights);
            }
        }
    }
}

/// Takes all joints and weights off a mesh.
pub(super) fn clear(mesh: &mut Value) {
    for attributes in crate::mesh::items_mut(mesh, "primitives").iter_mut().filter_map(|p| p.get_mut("attributes")) {
        for set in 0.. {
            if ["JOINTS", "WEIGHTS"].map(|name| take(attributes, &format!("{name}_{set}"))) == [None, None] {
                break;
            }
        }
    }
}

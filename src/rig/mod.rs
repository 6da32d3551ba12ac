//! The immutable result of a build: a model, its skeleton, weights and targets, and the logic that drives them.

mod blocks;
mod caveat;
mod curve;
mod face;
mod joint;
mod logic;
mod meaning;
mod names;
mod profile;
mod sheet;
mod sides;
mod sizes;
mod stored;
mod validate;

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};

pub(crate) use blocks::{BLOCK, Block, Blocks, Joints, Morphs, STRETCH};
pub(crate) use caveat::Caveat;
pub(crate) use curve::Curve;
pub(crate) use face::*;
pub(crate) use joint::{Binding, Joint};
pub(crate) use logic::*;
pub(crate) use meaning::{Look, Meaning, side_sign};
pub(crate) use names::{are_alike, find_spelt, folded, key_of};
pub use profile::Profile;
pub(crate) use profile::{Budget, Flat, Glance};
pub(crate) use sheet::*;
pub use sheet::{Shading, View};
pub(crate) use sides::unsided;
pub(crate) use stored::{Stored, fnv1a};

use crate::mesh::Model;

/// A rigged face. It never changes, so any number of evaluators and threads can share one.
///
/// Lengths are in metres, with X to the character's left, Y up and Z forward. [`Frame::positions`](crate::Frame::positions) has the
/// exceptions.
#[derive(Clone)]
pub struct Rig {
    /// In bind space.
    pub(crate) model: Model,
    /// Parents come before their children. Never empty.
    pub(crate) bones: Vec<Bone>,
    /// One per vertex.
    pub(crate) influences: Vec<Influences>,
    pub(crate) targets: Vec<Target>,
    pub(crate) logic: Logic,
    /// Absent from a model that was rigged elsewhere, and from a rig that names no eyes.
    pub(crate) face: Option<Face>,
    /// For evaluators alone, which see a rig only once it is finished.
    pub(crate) blocks: Blocks,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent.
    pub rest: Transform,
    pub inverse_bind: Affine3A,
}

impl Rig {
    /// A millimetre of an average head, in this one's lengths. With no face, a millimetre.
    pub(crate) fn millimetre(&self) -> f32 {
        self.face.as_ref().map_or(0.001, |face| face.eye_spacing() / AVERAGE_EYE_SPACING_MM)
    }

    pub(crate) fn has_morph_normals(&self) -> bool {
        self.targets.iter().flat_map(|target| &target.normals).any(|&delta| delta != Vec3::ZERO)
    }

    /// Whether a gaze turns this bone.
    pub(crate) fn aims(&self, bone: usize) -> bool {
        self.logic.flat.is_none() && self.face.iter().flat_map(|face| &face.eyes).any(|eye| eye.bone == bone)
    }

    /// Keeps some of the targets, by their indices, with their weights.
    pub(crate) fn retain_targets(&mut self, is_kept: impl Fn(usize) -> bool) {
        let [mut targets, mut weights] = [0.., 0..];
        self.targets.retain(|_| targets.next().is_some_and(&is_kept));
        self.logic.weights.retain(|_| weights.next().is_some_and(&is_kept));
    }
}

impl Bone {
    /// In eye spacings: the skull nods on the spine, a little behind and below the jaw's hinge.
    pub const SKULL_FROM_HINGE: Vec3 = Vec3::new(0.0, -0.25, -0.3);

    /// A bone that is square to the head, as all of `earlier` are.
    pub fn at(name: &str, at: Vec3, parent: Option<usize>, earlier: &[Self]) -> Self {
        let origin = parent.map_or(Vec3::ZERO, |parent| earlier[parent].place());
        Self {
            name: name.into(),
            parent,
            rest: Transform::at(at - origin),
            inverse_bind: Affine3A::from_translation(-at),
        }
    }

    /// Where a bone that is square to the head is bound.
    pub fn place(&self) -> Vec3 {
        -Vec3::from(self.inverse_bind.translation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// The bones that move one vertex. The weights sum to one, heaviest first, and unused slots hold bone 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Influences {
    pub bones: [u16; 4],
    pub weights: [f32; 4],
}

impl Influences {
    pub fn rigid(bone: usize) -> Self {
        Self { bones: [bone as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// The heaviest four of some bones, each of which may be given more than once. One must have some weight.
    pub fn of(weights: impl IntoIterator<Item = (usize, f32)>) -> Self {
        let mut sums: Vec<(usize, f32)> = Vec::new();
        for (bone, weight) in weights.into_iter().filter(|pair| pair.1 > 0.0) {
            match sums.iter_mut().find(|sum| sum.0 == bone) {
                Some(sum) => sum.1 += weight,
                None => sums.push((bone, weight)),
            }
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        sums.truncate(4);
        let (total, mut made) = (sums.iter().map(|sum| sum.1).sum::<f32>(), Self::rigid(0));
        for (slot, (bone, weight)) in sums.into_iter().enumerate() {
            (made.bones[slot], made.weights[slot]) = (bone as u16, weight / total);
        }
        made.weights[0] = 1.0 - made.weights[1..].iter().sum::<f32>();
        made
    }

    /// The slots in use, as bone and weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> {
        self.bones.into_iter().map(usize::from).zip(self.weights).filter(|&(_, weight)| weight > 0.0)
    }

    pub fn weight_of(&self, bone: usize) -> f32 {
        self.iter().filter(|&(b, _)| b == bone).map(|(_, weight)| weight).sum()
    }
}

/// A morph target: bind-space deltas for the vertices that it changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Target {
    pub name: String,
    /// Strictly increasing. `positions` and `normals` have one entry for each.
    pub vertices: Vec<u32>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

impl Target {
    /// Keeps the deltas of some vertices, by their numbers and how they move.
    pub fn retain(&mut self, is_kept: impl Fn(u32, Vec3) -> bool) {
        let deltas = self.positions.iter().copied().zip(self.normals.iter().copied());
        let kept = self.vertices.iter().copied().zip(deltas).filter(|&(vertex, (by, _))| is_kept(vertex, by));
        let (vertices, (positions, normals)) = kept.unzip();
        (self.vertices, self.positions, self.normals) = (vertices, positions, normals);
    }

    pub fn drop_normals(&mut self) {
        self.retain(|_, by| by != Vec3::ZERO);
        self.normals.fill(Vec3::ZERO);
    }

    /// Adds another's deltas to its own.
    pub fn add(&mut self, more: &Self) {
        let mut sums: BTreeMap<u32, [Vec3; 2]> = BTreeMap::new();
        for Self { vertices, positions, normals, .. } in [&*self, more] {
            for (&vertex, (position, normal)) in vertices.iter().zip(positions.iter().zip(normals)) {
                let sum = sums.entry(vertex).or_default();
                *sum = [sum[0] + position, sum[1] + normal];
            }
        }
        self.vertices = sums.keys().copied().collect();
        (self.positions, self.normals) = sums.into_values().map(<(_, _)>::from).unzip();
    }
}

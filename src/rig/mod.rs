//! The immutable result of a build: a model, its skeleton, weights and targets, and the logic that drives them.

mod caveat;
mod curve;
mod face;
mod joint;
mod logic;
mod names;
mod profile;
mod sheet;
mod sides;
mod stored;
mod validate;

use glam::{Affine3A, Quat, Vec3};

pub(crate) use caveat::Caveat;
pub(crate) use curve::Curve;
pub(crate) use face::*;
pub(crate) use joint::{Binding, Joint};
pub(crate) use logic::*;
pub(crate) use names::folded;
pub use profile::Profile;
pub(crate) use profile::{Flat, Glance};
pub(crate) use sheet::*;
pub use sheet::{Shading, View};
pub(crate) use sides::unsided;
pub(crate) use stored::{Stored, fnv1a};

use crate::mesh::Model;

/// A rigged face. It never changes, so any number of evaluators and threads can share one.
///
/// Lengths are in metres, with X to the character's left, Y up and Z forward.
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
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// Relative to the parent.
    pub rest: Transform,
    pub inverse_bind: Affine3A,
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

//! How a face rig sits on a character's own skeleton.
//!
//! These types are stored in built GLBs as they serialise, so their keys are part of the file format.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Logic, Transform};
use crate::mesh::Added;

/// A bone whose axes are not the head's, or that is not where it must turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Joint {
    pub bone: usize,
    /// Takes an axis of the head to the same in the bone's space at rest.
    pub axes: Quat,
    /// The point that stays put as the logic turns the bone, in the bone's space before its scale.
    pub pivot: Vec3,
}

/// What a reader needs to number the parts of a kept document as the logic does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Binding {
    /// The node that the face is on.
    pub head: Option<usize>,
    /// The node of each bone.
    pub bones: Vec<usize>,
    /// The nodes that show meshes, in the order in which vertices count through them.
    pub meshes: Vec<usize>,
    /// The names of the targets.
    pub targets: Vec<String>,
    pub added: Added,
}

impl Joint {
    /// A turn about the head's axes, as the same turn about the bone's.
    pub fn to_own(self, turn: Quat) -> Quat {
        Quat::from_vec4((self.axes * turn.xyz()).extend(turn.w))
    }

    pub fn to_head(self, turn: Quat) -> Quat {
        Self { axes: self.axes.inverse(), ..self }.to_own(turn)
    }

    /// The shift that makes a turn from `rest` to `rotation` one about the pivot.
    pub fn swing(self, rest: &Transform, rotation: Quat) -> Vec3 {
        rest.rotation * self.pivot - rotation * self.pivot
    }
}

impl Logic {
    pub fn joint(&self, bone: usize) -> Option<Joint> {
        self.joints.iter().find(|joint| joint.bone == bone).copied()
    }

    /// From the head's space to the file's, where those differ.
    pub fn to_scene(&self) -> Option<Affine3A> {
        self.space.filter(|&space| space != Affine3A::IDENTITY).map(|space| space.inverse())
    }

    /// How many controls the rig has, before those of the character's own shapes.
    pub fn rigged_controls(&self) -> usize {
        self.controls.len().saturating_sub(self.inherited)
    }
}

//! How a rig shares the work between bones and morph targets.
//!
//! [`Flat`] is stored in built GLBs as it serialises, so its keys are part of the file format.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Rig;

/// How a built file shares the work between bones and morph targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Bones for the jaw and the eyes, and morph targets for the rest.
    Hybrid,
    /// One morph target for each control, with the jaw and the gaze baked in, for engines that run no rig logic.
    Morphs,
    /// Rigid joints in place of morph targets, for crowds, low levels of detail and engines that cap morphs.
    Bones,
}

/// What a rig in the `bones` profile may have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Budget {
    /// With the head, the jaw and the eyes.
    pub bones: Option<usize>,
    pub morphs: Option<usize>,
}

impl Budget {
    /// From the head, the jaw and the eyes alone, to what three.js, Bevy and Filament can all skin.
    pub const BONES: std::ops::RangeInclusive<usize> = 4..=256;
    pub const USUAL_BONES: usize = 40;

    /// With what it leaves open taken from another.
    pub fn or(self, other: Self) -> Self {
        Self { bones: self.bones.or(other.bones), morphs: self.morphs.or(other.morphs) }
    }
}

/// What a rig in the `morphs` profile has in place of eye bones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flat {
    /// For the left and the right eye, the controls that turn it: at most one for each of [`Flat::WAYS`].
    pub gaze: [Vec<Glance>; 2],
}

/// One end of a control that turns an eye.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Glance {
    pub control: usize,
    /// 1 or -1.
    pub value: f32,
    /// Degrees to the character's left, and up. One of the two is zero.
    pub turn: Vec2,
}

impl Flat {
    /// Left, right, up and down.
    pub const WAYS: [Vec2; 4] = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
}

impl Profile {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("hybrid", Self::Hybrid), ("morphs", Self::Morphs), ("bones", Self::Bones)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

impl Rig {
    pub(crate) fn profile(&self) -> Profile {
        match self.logic.flat {
            Some(_) => Profile::Morphs,
            None if self.logic.on_bones => Profile::Bones,
            None => Profile::Hybrid,
        }
    }
}

//! The anatomy that a built rig remembers, so that it can be checked and drawn without its rig text.
//!
//! These types are stored in built GLBs as they serialise, so their keys are part of the file format.

use glam::Vec3;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The pupil spacing of an average adult (Dodgson 2004), to which all millimetre figures are scaled.
pub(crate) const AVERAGE_EYE_SPACING_MM: f32 = 63.0;

/// A face that stands alone has these bones, at these indices.
pub(crate) const HEAD: usize = 0;
pub(crate) const JAW: usize = 1;
pub(crate) const EYES: [usize; 2] = [2, 3];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Face {
    pub parts: Parts,
    /// Paired ones end in `_left` and `_right`.
    pub landmarks: IndexMap<String, Vec3>,
    /// Left, then right.
    pub eyes: [Eye; 2],
    pub lips: Option<Rim>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Eye {
    pub bone: usize,
    pub centre: Vec3,
    pub radius: f32,
    /// How far the eye can turn, in degrees.
    pub range: EyeRange,
    pub lids: Option<Rim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EyeRange {
    pub up: f32,
    pub down: f32,
    pub left: f32,
    pub right: f32,
}

/// The edge of the mouth or of an eye: two chains of vertices between the same two corners, from -X to +X.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rim {
    pub upper: Vec<u32>,
    pub lower: Vec<u32>,
}

/// What a vertex is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Skin,
    EyeLeft,
    EyeRight,
    /// With the gums that move as they do.
    TeethUpper,
    TeethLower,
    /// Soft tissue that stretches between the upper and lower gums.
    Lining,
    Tongue,
    /// Lies on the skin and moves with it: lashes, brows, a beard.
    Follower,
    /// Moves with the skull alone: glasses, a hat.
    Rigid,
}

/// Every vertex's role, as runs of equal roles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Parts(pub Vec<(Role, u32)>);

impl EyeRange {
    /// That of an average adult in everyday use, well inside the anatomical limits.
    pub const USUAL: Self = Self { up: 25.0, down: 30.0, left: 35.0, right: 35.0 };
}

impl Parts {
    pub fn new(roles: &[Role]) -> Self {
        Self(roles.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect())
    }

    /// One role per vertex.
    pub fn roles(&self) -> Vec<Role> {
        self.0.iter().flat_map(|&(role, count)| std::iter::repeat_n(role, count as usize)).collect()
    }
}

impl Role {
    pub const ALL: [Self; 9] = [
        Self::Skin,
        Self::EyeLeft,
        Self::EyeRight,
        Self::TeethUpper,
        Self::TeethLower,
        Self::Lining,
        Self::Tongue,
        Self::Follower,
        Self::Rigid,
    ];
    /// Left, then right.
    pub const EYES: [Self; 2] = [Self::EyeLeft, Self::EyeRight];

    pub fn name(self) -> &'static str {
        match self {
            Self::Skin => "skin",
            Self::EyeLeft => "eye_left",
            Self::EyeRight => "eye_right",
            Self::TeethUpper => "teeth_upper",
            Self::TeethLower => "teeth_lower",
            Self::Lining => "lining",
            Self::Tongue => "tongue",
            Self::Follower => "follower",
            Self::Rigid => "rigid",
        }
    }
}

impl Face {
    /// The point between the eyes.
    pub fn origin(&self) -> Vec3 {
        self.eyes[0].centre.midpoint(self.eyes[1].centre)
    }

    pub fn eye_spacing(&self) -> f32 {
        self.eyes[0].centre.distance(self.eyes[1].centre)
    }
}

//! What a sheet shows.
//!
//! These types are stored in built GLBs as they serialise, so their keys are part of the file format.

use serde::{Deserialize, Serialize};

use super::Pose;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sheet {
    pub tiles: Tiles,
    /// Every tile is drawn once in each. Never empty.
    pub views: Vec<View>,
    pub shading: Shading,
}

/// Where a list of names is empty, it stands for all that the rig has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tiles {
    /// Named poses.
    Poses(Vec<String>),
    /// Shapes in full, each on the pose that it was made on.
    Shapes(Vec<String>),
    /// Each end of each control's travel.
    Controls(Vec<String>),
    /// One control against another, on top of a pose.
    Grid { rows: Sweep, columns: Sweep, on: Pose },
    /// The way from one named pose to another, in `steps` tiles with both ends. The name `rest` needs no pose.
    Between { from: String, to: String, steps: usize },
    /// Heat maps of bones' weights.
    Weights(Vec<String>),
    /// Heat maps of how far shapes move the surface.
    Travel(Vec<String>),
}

/// The values that a control, or a group of them, takes along one side of a grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sweep {
    pub control: String,
    pub values: Vec<f32>,
}

/// Where the camera stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum View {
    /// The face from straight ahead.
    Front,
    /// The face, turned to show its left cheek.
    ThreeQuarter,
    /// The left profile.
    Side,
    /// A close-up of both eyes and brows.
    Eyes,
    /// A close-up of the left eye.
    Eye,
    /// A close-up of the mouth and chin.
    Mouth,
}

/// How surfaces are coloured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shading {
    /// The model's own colours, textures and alpha.
    Material,
    /// One matt colour, which shows form best.
    Clay,
}

impl View {
    pub(crate) const NAMED: [(&str, Self); 6] = [
        ("front", Self::Front),
        ("three-quarter", Self::ThreeQuarter),
        ("side", Self::Side),
        ("eyes", Self::Eyes),
        ("eye", Self::Eye),
        ("mouth", Self::Mouth),
    ];
}

impl Shading {
    pub(crate) const NAMED: [(&str, Self); 2] = [("material", Self::Material), ("clay", Self::Clay)];
}

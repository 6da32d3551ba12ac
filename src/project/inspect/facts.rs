//! What `inspect` tells of a rig, with names in place of indices. These types serialise as its JSON.

use std::path::Path;

use glam::Vec3;
use indexmap::IndexMap;
use serde::Serialize;

use super::blending::{self, Blending};
use super::budget::Budget;
use crate::eval::{Inputs, Posed};
use crate::render;
use crate::rig::{self, Logic, Pose, Rig};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Facts {
    pub input: String,
    pub profile: &'static str,
    /// There is none for a model whose document is too broken to be written.
    pub budget: Option<Budget>,
    pub mesh: Mesh,
    /// How many vertices have each role.
    pub parts: IndexMap<&'static str, u32>,
    pub landmarks: IndexMap<String, Vec3>,
    pub bones: Vec<Bone>,
    pub targets: Vec<Target>,
    pub controls: Vec<rig::Control>,
    pub groups: IndexMap<String, Vec<String>>,
    pub boxes: Vec<ControlBox>,
    pub limits: Vec<Limit>,
    pub inputs: IndexMap<String, rig::Feed>,
    pub shapes: Vec<String>,
    /// Each with the pose that it was made on.
    pub correctives: IndexMap<String, Pose>,
    pub poses: IndexMap<String, Pose>,
    pub sheets: Vec<String>,
    pub blending: Vec<Blending>,
    pub verdict: Vec<rig::Caveat>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Mesh {
    pub vertices: usize,
    /// How many `v` lines a sculpt must have.
    pub source_vertices: usize,
    pub triangles: usize,
    pub images: usize,
    /// The corners of the box round the model at rest.
    pub min: Vec3,
    pub max: Vec3,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Piece {
    pub names: Vec<String>,
    pub material: Option<String>,
    pub vertices: usize,
    pub triangles: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Bone {
    pub name: String,
    pub parent: Option<String>,
    /// In the model's space, at rest.
    pub position: Vec3,
    /// How many it has any weight on.
    pub vertices: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Target {
    pub name: String,
    /// How many it moves, and the furthest that it moves one.
    pub vertices: usize,
    pub travel: f32,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct ControlBox {
    pub name: String,
    pub x: String,
    pub y: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Limit {
    AtMost { control: String, at_most: String },
    Fade { control: String, faded_by: String, amount: f32 },
}

impl Facts {
    pub fn of(path: &Path, rig: &Rig) -> Self {
        let logic = &rig.logic;
        let name = |control: usize| logic.controls[control].name.clone();
        let mut parts = IndexMap::new();
        for &(role, count) in rig.face.iter().flat_map(|face| &face.parts.0) {
            *parts.entry(role.name()).or_default() += count;
        }
        let target = |target: &rig::Target| Target {
            name: target.name.clone(),
            vertices: target.positions.iter().filter(|&&delta| delta != Vec3::ZERO).count(),
            travel: target.positions.iter().map(|delta| delta.length()).fold(0.0, f32::max),
        };
        let shapes = |corrective: bool| logic.shapes.iter().filter(move |shape| shape.corrective == corrective);
        Self {
            input: path.display().to_string(),
            profile: rig.profile().name(),
            budget: Budget::of(rig).ok(),
            inputs: logic.inputs.clone(),
            mesh: mesh(rig),
            parts,
            landmarks: rig.face.as_ref().map(|face| face.landmarks.clone()).unwrap_or_default(),
            bones: bones(rig),
            targets: rig.targets.iter().map(target).collect(),
            controls: logic.controls.clone(),
            groups: logic.groups.iter().map(|(g, all)| (g.clone(), all.iter().copied().map(name).collect())).collect(),
            boxes: logic
                .boxes
                .iter()
                .map(|b| ControlBox { name: b.name.clone(), x: name(b.x), y: name(b.y) })
                .collect(),
            limits: limits(logic),
            shapes: shapes(false).map(|shape| shape.name.clone()).collect(),
            correctives: shapes(true).map(|shape| (shape.name.clone(), shape.on.clone())).collect(),
            poses: logic.poses.clone(),
            sheets: render::sheet_names(rig),
            blending: blending::worst(rig),
            verdict: logic.caveats.clone(),
        }
    }
}

fn mesh(rig: &Rig) -> Mesh {
    let model = &rig.model;
    let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| rest.positions.iter().copied().reduce(pick).unwrap_or_default();
    let pieces = model.pieces.iter().map(|piece| Piece {
        names: piece.names.clone(),
        material: piece.material.map(|material| model.materials[material].name.clone()),
        vertices: piece.vertices.len(),
        triangles: piece.triangles.len(),
    });
    Mesh {
        vertices: model.positions.len(),
        source_vertices: model.source_count,
        triangles: model.triangles.len(),
        images: model.images.len(),
        min: corner(Vec3::min),
        max: corner(Vec3::max),
        pieces: pieces.collect(),
    }
}

fn bones(rig: &Rig) -> Vec<Bone> {
    let mut counts = vec![0; rig.bones.len()];
    rig.influences.iter().flat_map(|influences| influences.iter()).for_each(|(bone, _)| counts[bone] += 1);
    let mut worlds = Vec::new();
    let mut bones = Vec::new();
    for (bone, vertices) in rig.bones.iter().zip(counts) {
        let world: glam::Affine3A =
            bone.parent.map_or(rig.logic.space.unwrap_or_default(), |parent| worlds[parent]) * bone.rest.matrix();
        worlds.push(world);
        let parent = bone.parent.map(|parent| rig.bones[parent].name.clone());
        bones.push(Bone { name: bone.name.clone(), parent, position: world.translation.into(), vertices });
    }
    bones
}

fn limits(logic: &Logic) -> Vec<Limit> {
    let name = |control: usize| logic.controls[control].name.clone();
    let named = |limit: &rig::Limit| match *limit {
        rig::Limit::AtMost { control, by } => Limit::AtMost { control: name(control), at_most: name(by) },
        rig::Limit::Fade { control, by, amount } => Limit::Fade { control: name(control), faded_by: name(by), amount },
    };
    logic.limits.iter().map(named).collect()
}

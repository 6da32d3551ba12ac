//! Refuses numbers that are finite, but so large that a pose would overflow.

use glam::{Affine3A, Vec3};

use super::{Gaze, Rig, Signal, Term};

/// A thousand kilometres, in millimetres. A product of four such numbers is still finite.
const LARGEST: f32 = 1e9;

impl Rig {
    /// Its indices must be in range.
    pub(super) fn validate_sizes(&self) -> Result<(), String> {
        vectors("a vertex", self.model.positions.iter().chain(&self.model.normals))?;
        numbers("a skin weight", self.influences.iter().flat_map(|own| own.weights))?;
        for target in &self.targets {
            vectors(&format!("target `{}`", target.name), target.positions.iter().chain(&target.normals))?;
        }
        let mut worlds: Vec<Affine3A> = Vec::new();
        for bone in &self.bones {
            let world = bone.parent.map_or(Affine3A::IDENTITY, |parent| worlds[parent]) * bone.rest.matrix();
            let matrices = [world, world * bone.inverse_bind];
            numbers(&format!("bone `{}`", bone.name), matrices.iter().flat_map(Affine3A::to_cols_array))?;
            worlds.push(world);
        }
        self.validate_sizes_of_logic().map_err(|cause| format!("in its rig logic, {cause}"))
    }

    fn validate_sizes_of_logic(&self) -> Result<(), String> {
        let logic = &self.logic;
        // The furthest that each signal can be from 0.
        let mut reaches: Vec<f32> = Vec::new();
        for (index, signal) in logic.signals.iter().enumerate() {
            let reach = |Term { signal, curve }: &Term| {
                curve.0.iter().map(|[_, y]| y.abs()).reduce(f32::max).unwrap_or(reaches[*signal])
            };
            let own = match signal {
                Signal::Control(_) => 1.0,
                Signal::Sum(terms) => terms.iter().map(reach).sum(),
                Signal::Product(terms) => terms.iter().map(reach).product(),
                Signal::Min(terms) => terms.iter().map(reach).fold(0.0, f32::max),
                Signal::Twist { .. } | Signal::Yaw { .. } | Signal::Pitch { .. } => 360.0,
            };
            let keys = signal.terms().iter().flat_map(|term| term.curve.0.as_flattened()).copied();
            numbers(&format!("signal {index}"), keys.chain([own]))?;
            reaches.push(own);
        }
        vectors("a motion", logic.motions.iter().flat_map(|motion| [&motion.turn, &motion.shift]))?;
        vectors("a joint", logic.joints.iter().map(|joint| &joint.pivot))?;
        numbers("its space", logic.space.iter().flat_map(Affine3A::to_cols_array))?;
        let poses = logic.poses.values().chain(logic.shapes.iter().map(|shape| &shape.on));
        let aim = |gaze| match gaze {
            Gaze::Angles { yaw, pitch } => [yaw, pitch, 0.0],
            Gaze::At(point) => point.to_array(),
        };
        numbers("a gaze", poses.filter_map(|pose| pose.gaze).flat_map(aim))?;
        let eyes = self.face.iter().flat_map(|face| &face.eyes).map(|eye| &eye.centre);
        vectors("a landmark", self.face.iter().flat_map(|face| face.landmarks.values()).chain(eyes))
    }
}

fn vectors<'a>(holder: &str, all: impl Iterator<Item = &'a Vec3>) -> Result<(), String> {
    numbers(holder, all.flat_map(Vec3::to_array))
}

fn numbers(holder: &str, mut all: impl Iterator<Item = f32>) -> Result<(), String> {
    match all.find(|number| !(-LARGEST..=LARGEST).contains(number)) {
        Some(number) => Err(format!("{holder} reaches {number:e}, and the limit for any number is {LARGEST:e}")),
        None => Ok(()),
    }
}

//! Turns the difference between two poses into a morph target.

use glam::Vec3;

use super::ends::End;
use crate::eval::Posed;
use crate::mesh::Model;
use crate::rig::{Rig, Target};

/// Smaller changes are the rounding of skinning: a thousandth of a millimetre, and a hundredth of a degree.
const LEAST_MOVE: f32 = 1e-6;
const LEAST_TURN: f32 = 2e-4;

pub(super) fn target(rig: &Rig, end: &End, rest: &Posed) -> Target {
    let held = (!end.under.is_empty()).then(|| Posed::new(rig, &end.inputs(&rig.logic, 0.0)));
    let (from, to) = (held.as_ref().unwrap_or(rest), Posed::new(rig, &end.inputs(&rig.logic, 1.0)));
    let mut target = Target { name: end.name.clone(), ..Target::default() };
    for vertex in 0..to.positions.len() {
        let position = change(from.positions[vertex], to.positions[vertex], LEAST_MOVE);
        let normal = change(from.normals[vertex], to.normals[vertex], LEAST_TURN);
        push(&mut target, vertex as u32, position, normal);
    }
    target
}

/// Adds the deltas of a vertex that comes after all that the target has, unless both are zero.
pub(super) fn push(target: &mut Target, vertex: u32, position: Vec3, normal: Vec3) {
    if position != Vec3::ZERO || normal != Vec3::ZERO {
        target.vertices.push(vertex);
        // Adding zero turns -0.0 into 0.0.
        target.positions.push(position + 0.0);
        target.normals.push(normal + 0.0);
    }
}

/// Makes the rest pose the bind pose, where the two differ by more than rounding.
pub(super) fn settle(model: &mut Model, rest: &Posed) {
    let attributes =
        [(&mut model.positions, &rest.positions, LEAST_MOVE), (&mut model.normals, &rest.normals, LEAST_TURN)];
    for (bound, posed, least) in attributes {
        bound
            .iter_mut()
            .zip(posed)
            .filter(|(bound, posed)| bound.distance(**posed) >= least)
            .for_each(|(b, p)| *b = *p);
    }
}

fn change(from: Vec3, to: Vec3, least: f32) -> Vec3 {
    if from.distance(to) < least { Vec3::ZERO } else { to - from }
}

//! Gives a row of teeth or an eyeball its shape back, where a pose has taken it as a whole.
//!
//! The turn is found after Müller et al., "A Robust Method to Extract the Rotational Part of Deformations", 2016.

use glam::{Mat3, Quat, Vec3};

use super::Clay;
use crate::anatomy::Head;
use crate::numeric::bump;
use crate::rig::Role;

/// Scanned shapes bend their teeth by less, which nobody sees.
const TOLERANCE_MM: f32 = 0.3;
/// Gums follow the teeth that stand in them, less and less up to this distance.
const GUM_MM: f32 = 25.0;
const ROUNDS: usize = 64;

pub(super) fn mend(head: &Head, parts: [Role; 2], mm: f32, clay: &mut Clay) {
    let rest = head.points();
    let of_role = |role: Role| (0..rest.len()).filter(move |&point| head.roles[point] == role);
    let mut moves: Vec<(usize, Vec3)> = Vec::new();
    for points in parts.map(|role| of_role(role).collect::<Vec<_>>()) {
        let middle = |all: &[Vec3]| points.iter().map(|&point| all[point]).sum::<Vec3>() / points.len() as f32;
        let (from, to) = (middle(rest), middle(&clay.now));
        let turn =
            nearest_turn(points.iter().map(|&point| [rest[point] - from, clay.now[point] - to].map(|at| at / mm)));
        let own: Vec<Vec3> = points.iter().map(|&point| to + turn * (rest[point] - from) - clay.now[point]).collect();
        let bend = own.iter().map(|by| by.length()).fold(0.0, f32::max);
        let is_mended = clay.goes_on(bend, TOLERANCE_MM * mm);
        moves.extend(points.iter().zip(own).map(|(&point, by)| (point, if is_mended { by } else { Vec3::ZERO })));
    }
    for gum in of_role(Role::Lining).filter(|_| parts.contains(&Role::TeethLower)) {
        let (mut sum, mut total, mut nearest) = (Vec3::ZERO, f32::MIN_POSITIVE, f32::MAX);
        for &(tooth, by) in &moves {
            let distance = rest[gum].distance(rest[tooth]) / mm;
            let weight = (1.0 + distance * distance).powi(-3);
            (sum, total, nearest) = (sum + by * weight, total + weight, nearest.min(distance));
        }
        clay.now[gum] += sum / total * bump(nearest / GUM_MM);
    }
    moves.into_iter().for_each(|(point, by)| clay.now[point] += by);
}

/// The turn that best takes the first of each pair of offsets to the second.
fn nearest_turn(pairs: impl Iterator<Item = [Vec3; 2]>) -> Quat {
    let moments: Mat3 = pairs.map(|[from, to]| Mat3::from_cols(to * from.x, to * from.y, to * from.z)).sum();
    (0..ROUNDS).fold(Quat::IDENTITY, |turn, _| {
        let columns = || (0..3).map(|axis| (turn * Vec3::AXES[axis], moments.col(axis)));
        let torque: Vec3 = columns().map(|(own, wanted)| own.cross(wanted)).sum();
        let stiffness: f32 = columns().map(|(own, wanted)| own.dot(wanted)).sum();
        (Quat::from_scaled_axis(torque / stiffness.abs().max(f32::MIN_POSITIVE)) * turn).normalize()
    })
}

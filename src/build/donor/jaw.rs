//! Reads how a donor's shape moves its jawbone, so that the rig's own jaw can do that and the shape only the rest.

use glam::{Quat, Vec3};

use super::Sitter;
use super::transfer::Transfer;
use crate::numeric::{bump, fall};
use crate::rig::Role;

/// In eye spacings: a jaw that has gone less far than this is at rest.
const LEAST_TRAVEL: f32 = 0.015;

/// A rigid motion of the kind that a rig's jaw has.
#[derive(Clone, Copy)]
pub(super) struct JawMove {
    /// Radians that it opens.
    pub angle: f32,
    /// How far it carries the chin's landmark, in metres.
    pub chin: Vec3,
}

impl JawMove {
    /// From the lower teeth. `None` if they are still, or bend and so tell nothing of a bone.
    pub fn of_teeth(sitter: Sitter<'_>, moves: &[Vec3]) -> Option<Self> {
        /// The share of their travel by which teeth may swell or shrink.
        const BENT: f32 = 0.12;

        let head = sitter.head;
        let teeth = (0..moves.len()).filter(|&point| head.roles[point] == Role::TeethLower);
        let teeth: Vec<(Vec3, Vec3)> = teeth.map(|point| (head.points()[point], moves[point])).collect();
        let mean = |of: &dyn Fn(&(Vec3, Vec3)) -> Vec3| teeth.iter().map(of).sum::<Vec3>() / teeth.len() as f32;
        let (centre, shift) = (mean(&|tooth| tooth.0), mean(&|tooth| tooth.1));
        let moments = mean(&|&(at, by)| {
            let (before, after) = ((at - centre).with_x(0.0), (at - centre + by - shift).with_x(0.0));
            Vec3::new(before.cross(after).x, before.dot(after), 0.0)
        });
        let turn = Self { angle: moments.x.atan2(moments.y), chin: shift };
        let found = Self { chin: turn.at(sitter.chin() - centre), ..turn };
        let miss = mean(&|&(at, by)| Vec3::splat(((at + by).distance(centre + shift) - at.distance(centre)).abs())).x;
        (shift.length() > LEAST_TRAVEL * head.spacing && miss < BENT * shift.length()).then_some(found)
    }

    /// From the skin under the chin and along the jawline, which lips and chin muscles move least.
    pub fn of_chin(sitter: Sitter<'_>, moves: &[Vec3]) -> Option<Self> {
        /// Skin slides over the bone, so it must go further than teeth to show that the bone has moved.
        const LEAST: f32 = 3.0 * LEAST_TRAVEL;

        let head = sitter.head;
        let weights = (0..moves.len()).map(|point| (point, under_chin(sitter, point))).filter(|&(_, w)| w > 0.0);
        let (at, by, total) = weights.fold((Vec3::ZERO, Vec3::ZERO, f32::MIN_POSITIVE), |sum, (point, weight)| {
            (sum.0 + head.points()[point] * weight, sum.1 + moves[point] * weight, sum.2 + weight)
        });
        let (at, by) = (at / total, by / total);
        let arm = (at - sitter.hinge()).with_x(0.0);
        let angle = arm.cross(arm + by.with_x(0.0)).x.atan2(arm.dot(arm + by));
        // A chin that rises is pulled by its own muscle, and one that moves forward turns nothing.
        let is_opening = -by.y > by.z.abs().max(by.x.abs());
        let turn = Self { angle: if is_opening { angle } else { 0.0 }, chin: by };
        let travel = if is_opening { by.length() } else { by.x.abs().max(by.z) - by.y.max(0.0) };
        (travel > LEAST * head.spacing).then(|| Self { chin: turn.at(sitter.chin() - at), ..turn })
    }

    /// How far it carries what lies at an `offset` from the chin.
    pub fn at(self, offset: Vec3) -> Vec3 {
        Quat::from_rotation_x(self.angle) * offset - offset + self.chin
    }

    /// The motions of a rig's jaw that come nearest to it, given that jaw's degrees and travel aside and forward.
    pub fn as_motions(self, sitter: Sitter<'_>, [degrees, aside, forward]: [f32; 3]) -> Vec<(&'static str, f32)> {
        /// Less of a motion than this share is left to the shape.
        const LEAST: f32 = 0.05;

        let (open, chin) = (self.angle.to_degrees() / degrees, self.chin / sitter.head.spacing);
        let thrust = if open < LEAST { chin.z / forward } else { 0.0 };
        let motions =
            [("jaw.open", open), ("jaw.left", chin.x / aside), ("jaw.right", -chin.x / aside), ("jaw.forward", thrust)];
        motions.into_iter().filter(|(_, amount)| (LEAST..10.0).contains(amount)).collect()
    }

    /// How far it carries the hinge, in eye spacings.
    pub fn shift(self, sitter: Sitter<'_>) -> Vec3 {
        self.at(sitter.hinge() - sitter.chin()) / sitter.head.spacing
    }
}

/// The point's share of the skin that lies on the underside of the jaw's front.
fn under_chin(sitter: Sitter<'_>, point: usize) -> f32 {
    /// In eye spacings, from the chin.
    const CENTRE: Vec3 = Vec3::new(0.0, 0.0, -0.15);
    const REACH: Vec3 = Vec3::new(0.7, 0.3, 0.35);

    let head = sitter.head;
    let weight = bump((((head.points()[point] - sitter.chin()) / head.spacing - CENTRE) / REACH).length());
    if weight > 0.0 && head.is_outer_skin(point) { weight * head.skin.areas[point] } else { 0.0 }
}

impl Transfer<'_> {
    /// Takes out of `carried` what a jaw with these `weights` does by moving as the donor's does in `moves`.
    pub fn take_out_jaw(&self, carried: &mut [Vec3], moves: &[Vec3], jaw: JawMove, weights: &[f32]) {
        /// In half-widths of the mouth, along its lining: where the lip ends, and where only the jaw moves it.
        const LIP: [f32; 2] = [0.3, 1.3];

        let (own, donor) = (self.own, self.donor);
        let (ours, theirs) = (own.head.points(), donor.head.points());
        // This jaw is of another length, so its chin goes as far as leaves the skin sliding on it as the donor's does.
        let (mut sum, mut total) = (jaw.chin * self.fit.scale * 1e-12, 1e-12);
        for row in &self.rows {
            let (anchor, weight) = (row.place.anchor, under_chin(own, row.point));
            let slip = anchor.read(moves) - jaw.at(anchor.read(theirs) - donor.chin());
            let turn = JawMove { chin: Vec3::ZERO, ..jaw }.at(ours[row.point] - own.chin());
            sum += (carried[row.point] - slip * row.scale - turn) * weight;
            total += weight;
        }
        let jaw = JawMove { chin: sum / total, ..jaw };
        for (point, bond) in self.rows.iter().map(|row| (row.point, row.front.map_or(0.0, |front| front.bond))) {
            let depth = if own.mouth.inside[point] { own.mouth.distance[point] / own.mouth.half_width } else { 0.0 };
            let by_bone = jaw.at(ours[point] - own.chin()) * weights[point] * self.fit.free[point];
            carried[point] = (carried[point] - by_bone) * fall(LIP[0], LIP[1], depth).max(bond);
        }
    }
}

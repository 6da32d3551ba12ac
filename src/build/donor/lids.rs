//! Carries the motion of lids as turns about the eyeball, so that they slide on this head's eye and travel the same
//! share of its opening as the donor's do of theirs.

use glam::{Quat, Vec3};

use super::Sitter;
use crate::anatomy::{Eyeball, Opening};
use crate::numeric::fall;

/// One eye of one head.
#[derive(Clone, Copy)]
pub(super) struct Socket<'a> {
    pub lids: &'a Opening,
    pub eye: &'a Eyeball,
}

impl<'a> Sitter<'a> {
    pub fn socket(self, side: usize) -> Socket<'a> {
        Socket { lids: self.lids[side], eye: self.eyes[side] }
    }

    /// The eye that a point is nearer to, and how much of a lid the point is.
    pub fn lid_at(self, point: usize) -> (usize, f32) {
        /// In half-widths of the eye, along the skin: the lid itself, and where the brow or cheek has taken over.
        const OUTSIDE: [f32; 2] = [0.45, 1.5];
        /// Deep in the socket the skin comes near the axis, about which an angle means nothing.
        const INSIDE: [f32; 2] = [0.3, 1.0];

        let side = usize::from(self.lids[1].distance[point] < self.lids[0].distance[point]);
        let lids = self.lids[side];
        let [whole, end] = if lids.inside[point] { INSIDE } else { OUTSIDE };
        (side, if self.head.skin.has(point) { fall(whole, end, lids.distance[point] / lids.half_width) } else { 0.0 })
    }
}

impl Socket<'_> {
    /// A move as a length along the line through the corners, an angle up about it, and a length away from it.
    pub fn polar(self, from: Vec3, by: Vec3) -> Vec3 {
        let [along, up, forward] = self.lids.axes;
        let [before, after] =
            [from, from + by].map(|at| at - self.eye.centre).map(|o| glam::vec2(o.dot(forward), o.dot(up)));
        Vec3::new(by.dot(along), before.perp_dot(after).atan2(before.dot(after)), after.length() - before.length())
    }

    /// The reverse of [`Socket::polar`].
    pub fn straight(self, from: Vec3, polar: Vec3) -> Vec3 {
        let along = self.lids.axes[0];
        let arm = (from - self.eye.centre).reject_from_normalized(along);
        along * polar.x + Quat::from_axis_angle(along, -polar.y) * (arm + arm.normalize_or_zero() * polar.z) - arm
    }

    /// The mean angle between the middles of the lids' edges, in a pose. It is negative if they have crossed.
    pub fn opening(self, points: &[Vec3]) -> f32 {
        const PLACES: [f32; 5] = [-0.5, -0.25, 0.0, 0.25, 0.5];

        let edges = self.lids.edges(points);
        let elevation = |half: usize, across: f32| self.lids.elevation(edges.at(half, across) - self.eye.centre);
        PLACES.iter().map(|&across| elevation(0, across) - elevation(1, across)).sum::<f32>() / PLACES.len() as f32
    }
}

/// For each eye, what multiplies the donor's polar moves to give the head's.
pub(super) fn polar_scales(own: Sitter<'_>, donor: Sitter<'_>) -> [Vec3; 2] {
    /// Beyond these, one of the eyes is all but shut, and its opening says nothing of how far its lids travel.
    const RATIO: [f32; 2] = [0.4, 2.5];

    [0, 1].map(|side| {
        let [ours, theirs] = [own, donor].map(|sitter| sitter.socket(side).opening(sitter.head.points()).max(0.01));
        let size = own.lids[side].half_width / donor.lids[side].half_width;
        Vec3::new(size, (ours / theirs).clamp(RATIO[0], RATIO[1]), size)
    })
}

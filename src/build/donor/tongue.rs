//! Carries the motion of a tongue, which has no landmarks and is laid on the donor's by its bounds.

use glam::Vec3;

use super::Sitter;
use super::read::DonorShape;
use super::transfer::Transfer;
use crate::anatomy::Head;
use crate::numeric::smoothstep;
use crate::rig::Role;

impl DonorShape {
    /// Whether it is a shape of the tongue, and not one in which the tongue only rides along.
    pub fn is_tongue(&self, head: &Head) -> bool {
        let jaw = self.jaw.map_or(0.0, |jaw| jaw.chin.length() / head.spacing);
        self.travel(head, Role::Tongue) > 1.5 * self.travel(head, Role::Skin).max(jaw)
    }
}

impl Sitter<'_> {
    /// Each point of the tongue, and where it is in the tongue's bounds, from 0 to 1.
    fn tongue(self) -> Vec<(usize, Vec3)> {
        let points =
            self.head.points().iter().copied().enumerate().filter(|&(p, _)| self.head.roles[p] == Role::Tongue);
        let (low, high) =
            points.clone().fold((Vec3::MAX, Vec3::MIN), |(low, high), (_, at)| (low.min(at), high.max(at)));
        let size = (high - low).max(Vec3::splat(0.01 * self.head.spacing));
        points.map(|(point, at)| (point, (at - low) / size)).collect()
    }
}

impl Transfer<'_> {
    /// Each point of the head's tongue, and its move apart from the jaw's. Empty if the tongue only rides along.
    pub fn carry_tongue(&self, shape: &DonorShape) -> Vec<(usize, Vec3)> {
        /// As a share of the bounds: the reach of the mean that gives each point its move.
        const BLUR: f32 = 0.15;
        /// In eye spacings: over how long a stretch a tongue that is one surface with the gums comes free of them.
        const ROOT: f32 = 0.15;
        /// In eye spacings: a tongue that goes no further than this from the jaw, about 3 mm, was only bound to it loosely.
        const LEAST: f32 = 0.05;

        let (ours, theirs) = (self.own.tongue(), self.donor.tongue());
        let (head, donor) = (self.own.head, self.donor);
        let own_move = |p: usize| {
            shape.moves[p] - shape.jaw.map_or(Vec3::ZERO, |jaw| jaw.at(donor.head.points()[p] - donor.chin()))
        };
        let theirs: Vec<(Vec3, Vec3)> = theirs.into_iter().map(|(point, place)| (place, own_move(point))).collect();
        if !shape.is_tongue(donor.head) && theirs.iter().all(|(_, by)| by.length() < LEAST * donor.head.spacing) {
            return Vec::new();
        }
        let is_tongue = |point: &u32| head.roles[*point as usize] == Role::Tongue;
        let border = head.weld.triangles.iter().filter(|t| t.iter().any(is_tongue)).flatten().filter(|p| !is_tongue(p));
        let border: Vec<Vec3> = border.map(|&point| head.points()[point as usize]).collect();
        let carried = |(point, place): (usize, Vec3)| {
            let weighted =
                theirs.iter().map(|&(at, by)| by.extend(1.0) * (-at.distance_squared(place) / BLUR.powi(2)).exp());
            let sum: glam::Vec4 = weighted.sum();
            let free = border.iter().map(|at| at.distance(head.points()[point])).fold(f32::MAX, f32::min);
            (
                point,
                sum.truncate() / sum.w.max(f32::MIN_POSITIVE)
                    * self.fit.scale
                    * smoothstep(0.0, ROOT * head.spacing, free),
            )
        };
        ours.into_iter().map(carried).collect()
    }
}

//! The rigid motion that comes nearest to what some points do.
//!
//! After Horn, "Closed-form solution of absolute orientation using unit quaternions", 1987.

use glam::{Affine3A, DMat3, DQuat, DVec3, Quat, Vec3};
use nalgebra::Matrix4;

/// A turn about `centre`, and then a shift.
#[derive(Clone, Copy)]
pub(crate) struct Rigid {
    pub centre: Vec3,
    pub turn: Quat,
    pub shift: Vec3,
}

impl Rigid {
    /// `points` is not empty.
    pub fn fit(points: &[usize], from: &[Vec3], to: &[Vec3]) -> Self {
        Self::of_pairs(points.iter().map(|&point| ((from[point], to[point]), 1.0)))
    }

    /// Each pair is a place and where it goes, with a weight. The weights must not all be zero.
    pub fn of_pairs(pairs: impl Iterator<Item = ((Vec3, Vec3), f32)> + Clone) -> Self {
        const MOST_ROUNDS: usize = 100;

        let pairs = pairs.map(|((from, to), weight)| (from.as_dvec3(), to.as_dvec3(), f64::from(weight)));
        let sums = (DVec3::ZERO, DVec3::ZERO, 0.0);
        let (from, to, total) = pairs.clone().fold(sums, |sum, (a, b, w)| (sum.0 + a * w, sum.1 + b * w, sum.2 + w));
        let (before, after) = (from / total, to / total);
        let moments = pairs.fold(DMat3::ZERO, |sum, (from, to, weight)| {
            let (a, b) = (from - before, (to - after) * weight);
            sum + DMat3::from_cols(b * a.x, b * a.y, b * a.z)
        });
        let [x, y, z] = [moments.x_axis, moments.y_axis, moments.z_axis];
        let matrix = Matrix4::from([
            [x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x],
            [y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z],
            [z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y],
            [x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y],
        ]);
        let turn = matrix.try_symmetric_eigen(f64::EPSILON, MOST_ROUNDS).map_or(DQuat::IDENTITY, |eigen| {
            let best = eigen.eigenvectors.column(eigen.eigenvalues.imax());
            DQuat::from_xyzw(best[1], best[2], best[3], best[0]) * best[0].signum()
        });
        Self { centre: before.as_vec3(), turn: turn.normalize().as_quat(), shift: (after - before).as_vec3() }
    }

    pub fn apply(&self, at: Vec3) -> Vec3 {
        self.centre + self.turn * (at - self.centre) + self.shift
    }

    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.turn, self.apply(Vec3::ZERO))
    }

    pub fn degrees(&self) -> f32 {
        self.turn.to_axis_angle().1.to_degrees()
    }

    /// The line that it screws about, as its direction and its point nearest the centre. It must have some turn.
    pub fn axis(&self) -> (Vec3, Vec3) {
        let (axis, angle) = self.turn.to_axis_angle();
        let chord = self.shift.reject_from_normalized(axis);
        (axis, self.centre + 0.5 * (chord + axis.cross(chord) / (0.5 * angle).tan()))
    }

    /// The same screw, this share of the way.
    pub fn part_way(&self, share: f32) -> Self {
        let (axis, centre) = self.axis();
        let turn = Quat::from_scaled_axis(self.turn.to_scaled_axis() * share);
        Self { centre, turn, shift: self.shift.project_onto_normalized(axis) * share }
    }
}

//! The plane in which a surface is most nearly its own mirror image.

use glam::{Mat3, Vec3};

use crate::mesh::Nearest;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub point: Vec3,
    /// Of unit length.
    pub normal: Vec3,
}

impl Plane {
    pub fn mirrored(&self, at: Vec3) -> Vec3 {
        at - 2.0 * self.height(at) * self.normal
    }

    pub fn height(&self, at: Vec3) -> f32 {
        (at - self.point).dot(self.normal)
    }

    /// Moves the plane to where the images of `samples` lie best on the surface, which is about `size` across.
    /// Gives the median distance that is left, as a share of that.
    ///
    /// Iterated closest points, with the point-to-plane error of Chen and Medioni, 1991.
    pub fn settle(&mut self, surface: &Nearest, points: &[Vec3], samples: &[Vec3], size: f32) -> f32 {
        const ROUNDS: usize = 8;
        /// Holds the plane where a surface, such as a ball, would let it go anywhere.
        const DAMPING: f32 = 1e-4;

        let mut median = f32::INFINITY;
        for _ in (0..ROUNDS).filter(|_| !samples.is_empty()) {
            let matches: Vec<_> = samples.iter().map(|&at| (at, surface.to(self.mirrored(at)))).collect();
            let mut distances: Vec<f32> = matches.iter().map(|(_, (_, distance))| *distance).collect();
            median = *distances.select_nth_unstable_by(samples.len() / 2, f32::total_cmp).1;
            let (u, v) = self.normal.any_orthonormal_pair();
            let (mut system, mut right) = (Mat3::IDENTITY * DAMPING * samples.len() as f32, Vec3::ZERO);
            for (at, (anchor, _)) in matches.into_iter().filter(|(_, (_, distance))| *distance <= 3.0 * median) {
                let [a, b, c] = anchor.points.map(|point| points[point as usize]);
                let facing = ((b - a) / size).cross((c - a) / size).normalize_or_zero();
                let (offset, along) = ((at - self.point) / size, facing.dot(self.normal));
                let tilt = |to: Vec3| -2.0 * (offset.dot(to) * along + offset.dot(self.normal) * facing.dot(to));
                let row = Vec3::new(tilt(u), tilt(v), 2.0 * along);
                system += Mat3::from_cols(row * row.x, row * row.y, row * row.z);
                right -= row * facing.dot(self.mirrored(at) - anchor.read(points)) / size;
            }
            let step = system.inverse() * right;
            let Some(normal) = (self.normal + u * step.x + v * step.y).try_normalize() else { break };
            *self = Self { point: self.point + self.normal * step.z * size, normal };
        }
        median / size
    }
}

/// The file's axis that a direction is within some degrees of.
pub(super) fn axis_near(direction: Vec3, degrees: f32) -> Option<Vec3> {
    let axis = Vec3::AXES[direction.abs().max_position()];
    (axis.dot(direction).abs() > degrees.to_radians().cos()).then(|| axis * axis.dot(direction).signum())
}

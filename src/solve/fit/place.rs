//! Brings a target into the rig's space, by the parts of the head that no control moves.

use glam::{Affine3A, Quat, Vec3};
use nalgebra::{SMatrix, SVector};

use super::Fitter;
use super::surface::normal;
use crate::mesh::Nearest;
use crate::numeric::Rigid;

/// A target whose still parts are this near the rig's, at the median and beyond their noise, is in place.
const IN_PLACE_MM: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placing {
    /// From the target's space to the rig's.
    pub matrix: Affine3A,
    /// Whether it is none of the spaces that the rig has, and so had to be fitted.
    pub is_fitted: bool,
    /// How far the still parts then are from the rig's at the median, in millimetres of an average head.
    pub miss: f32,
}

impl Fitter<'_> {
    /// The spaces that a target may be in: the posed rig's or its mesh file's, in any common unit.
    fn spaces(&self) -> Vec<Affine3A> {
        let known = [self.rig.logic.space.unwrap_or_default(), self.rig.model.carried.from_file];
        let turned = Affine3A::from_mat3((known[1].matrix3 * known[1].matrix3.x_axis.length_recip()).into());
        let scales = [1.0, 0.01, 0.001].map(|unit| Affine3A::from_scale(Vec3::splat(unit)));
        known.into_iter().chain(scales).chain(scales.map(|unit| unit * turned)).collect()
    }

    fn best_space(&self, miss: impl Fn(Affine3A) -> f32) -> Placing {
        let placings = self.spaces().into_iter().map(|matrix| Placing { matrix, is_fitted: false, miss: miss(matrix) });
        let nowhere = Placing { matrix: Affine3A::IDENTITY, is_fitted: false, miss: f32::MAX };
        placings.fold(nowhere, |best, next| if next.miss < best.miss { next } else { best })
    }

    /// For a target that has a point for each vertex.
    pub fn place_vertices(&self, points: &[Vec3]) -> Placing {
        let pairs: Vec<(Vec3, Vec3)> =
            self.reach.stillest(|_| true).iter().map(|&v| (points[v], self.reach.rest[v])).collect();
        let miss = |matrix: Affine3A| {
            median(pairs.iter().map(|&(from, to)| matrix.transform_point3(from).distance(to))) / self.rig.millimetre()
        };
        let (known, matrix) = (self.best_space(miss), similarity(&pairs));
        let fitted = Placing { matrix, is_fitted: true, miss: miss(matrix) };
        if matrix.is_finite() && known.miss > 1.5 * fitted.miss + IN_PLACE_MM { fitted } else { known }
    }

    /// For a surface with these `points`. If it is in none of the rig's spaces, `rough` is asked for a start.
    pub fn place_surface(
        &self,
        surface: &Nearest,
        points: &[Vec3],
        rough: impl FnOnce() -> Option<Affine3A>,
    ) -> Placing {
        const ROUNDS: usize = 25;
        /// A mesh may have only the face, so only this share of the still points need be on it.
        const OVERLAP: usize = 2;

        let is_seen = self.seen();
        let (mm, rest) = (self.rig.millimetre(), &self.reach.rest);
        let is_near = |at: Vec3| self.rig.face.iter().all(|face| at.distance(face.origin()) < 1.5 * face.eye_spacing());
        let still: Vec<Vec3> =
            self.reach.stillest(|v| is_seen[v] && is_near(rest[v])).iter().map(|&v| rest[v]).collect();
        // Nearest first, in the rig's space.
        let matches = |matrix: Affine3A| {
            let back = matrix.inverse();
            let nearest = |&to: &Vec3| {
                let anchor = surface.to(back.transform_point3(to)).0;
                let normal = matrix.transform_vector3(normal(points, &anchor)).normalize_or_zero();
                Match { from: matrix.transform_point3(anchor.read(points)), normal, to }
            };
            let mut all: Vec<Match> = still.iter().map(nearest).collect();
            all.sort_by_key(|own| own.from.distance(own.to).to_bits());
            all
        };
        let miss = |matrix: Affine3A| {
            matches(matrix).get(still.len() / OVERLAP).map_or(0.0, |own| own.from.distance(own.to) / mm)
        };
        let known = self.best_space(miss);
        if known.miss <= 2.0 * IN_PLACE_MM {
            return known;
        }
        let mut matrix = rough().filter(|&rough| miss(rough) < known.miss).unwrap_or(known.matrix);
        for _ in 0..ROUNDS {
            matrix = slid(&matches(matrix)[..(4 * still.len()).div_ceil(5)]) * matrix;
        }
        let fitted = Placing { matrix, is_fitted: true, miss: miss(matrix) };
        if matrix.is_finite() && fitted.miss < 0.7 * known.miss { fitted } else { known }
    }
}

/// A place on the target, with its normal, and the rig's point that it is nearest to.
struct Match {
    from: Vec3,
    normal: Vec3,
    to: Vec3,
}

/// One Gauss-Newton step of a turn, a shift and a scale that bring the target's tangent planes to the rig's points.
/// Points alone would creep, since a skull is smooth.
fn slid(matches: &[Match]) -> Affine3A {
    /// Holds back what the planes leave open, as a turn about the axis of a cylinder.
    const DAMPING: f64 = 1e-4;

    let count = matches.len().max(1) as f32;
    let centre = matches.iter().map(|own| own.to).sum::<Vec3>() / count;
    let size = (matches.iter().map(|own| own.to.distance_squared(centre)).sum::<f32>() / count).sqrt();
    let (mut matrix, mut right) =
        (SMatrix::<f64, 7, 7>::identity() * DAMPING * f64::from(count), SVector::<f64, 7>::zeros());
    for &Match { from, normal, to } in matches {
        let arm = (from - centre) / size;
        let slopes = arm.cross(normal).to_array().into_iter().chain(normal.to_array()).chain([arm.dot(normal)]);
        let row = SVector::<f64, 7>::from_iterator(slopes.map(f64::from));
        matrix += row * row.transpose();
        right += row * f64::from((to - from).dot(normal) / size);
    }
    let Some(step) = matrix.cholesky().map(|factors| factors.solve(&right).map(|own| own as f32)) else {
        return Affine3A::IDENTITY;
    };
    let (turn, shift) =
        (Quat::from_scaled_axis(Vec3::new(step[0], step[1], step[2])), Vec3::new(step[3], step[4], step[5]));
    let about = Affine3A::from_scale_rotation_translation(
        Vec3::splat(step[6].clamp(-0.05, 0.05).exp()),
        turn,
        centre + shift * size,
    );
    Some(about * Affine3A::from_translation(-centre)).filter(Affine3A::is_finite).unwrap_or_default()
}

/// The turn, scale and shift that best take the first of each pair to the second.
fn similarity(pairs: &[(Vec3, Vec3)]) -> Affine3A {
    let spread = |of: fn(&(Vec3, Vec3)) -> Vec3| {
        let centre = pairs.iter().map(of).sum::<Vec3>() / pairs.len() as f32;
        pairs.iter().map(|pair| of(pair).distance_squared(centre)).sum::<f32>().sqrt()
    };
    let scale = spread(|pair| pair.1) / spread(|pair| pair.0);
    Rigid::of_pairs(pairs.iter().map(|&(from, to)| ((from * scale, to), 1.0))).matrix()
        * Affine3A::from_scale(Vec3::splat(scale))
}

fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

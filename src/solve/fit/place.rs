//! Brings a target into the rig's space, by the parts of the head that no control moves.

use glam::{Affine3A, Vec3};

use super::Fitter;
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
        const ROUNDS: usize = 40;
        /// A mesh may have only the face, so only this share of the still points need be on it.
        const OVERLAP: usize = 2;

        let is_seen = self.seen();
        let (mm, rest) = (self.rig.millimetre(), &self.reach.rest);
        let is_near = |at: Vec3| self.rig.face.iter().all(|face| at.distance(face.origin()) < 1.5 * face.eye_spacing());
        let still: Vec<Vec3> =
            self.reach.stillest(|v| is_seen[v] && is_near(rest[v])).iter().map(|&v| rest[v]).collect();
        let matches = |matrix: Affine3A| {
            let back = matrix.inverse();
            let mut pairs: Vec<(Vec3, Vec3)> =
                still.iter().map(|&at| (surface.to(back.transform_point3(at)).0.read(points), at)).collect();
            pairs.sort_by_cached_key(|&(from, to)| matrix.transform_point3(from).distance(to).to_bits());
            pairs
        };
        let miss = |matrix: Affine3A| {
            let pairs = matches(matrix);
            pairs.get(pairs.len() / OVERLAP).map_or(0.0, |&(from, to)| matrix.transform_point3(from).distance(to) / mm)
        };
        let known = self.best_space(miss);
        if known.miss <= 2.0 * IN_PLACE_MM {
            return known;
        }
        let mut matrix = rough().filter(|&rough| miss(rough) < known.miss).unwrap_or(known.matrix);
        for _ in 0..ROUNDS {
            let pairs = matches(matrix);
            let near = pairs[..(4 * pairs.len()).div_ceil(5)]
                .iter()
                .map(|&(from, to)| ((matrix.transform_point3(from), to), 1.0));
            matrix = Rigid::of_pairs(near).matrix() * matrix;
        }
        let fitted = Placing { matrix, is_fitted: true, miss: miss(matrix) };
        if matrix.is_finite() && fitted.miss < 0.7 * known.miss { fitted } else { known }
    }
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

//! Brings a target into the rig's space, by the parts of the head that no control moves.

use glam::{Affine3A, Quat, Vec3};
use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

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
        const ROUNDS: usize = 15;
        const FEW: usize = 300;
        /// A mesh may have only the face, so only this share of the still points need be on it.
        const OVERLAP: usize = 2;

        let is_seen = self.seen();
        let (mm, rest) = (self.rig.millimetre(), &self.reach.rest);
        let is_near = |at: Vec3| self.rig.face.iter().all(|face| at.distance(face.origin()) < 1.5 * face.eye_spacing());
        let still: Vec<Vec3> =
            self.reach.stillest(|v| is_seen[v] && is_near(rest[v])).iter().map(|&v| rest[v]).collect();
        // Nearest first, in the rig's space.
        let matches = |own: &[Vec3], matrix: Affine3A| {
            let back = matrix.inverse();
            let nearest = |&to: &Vec3| {
                let anchor = surface.to(back.transform_point3(to)).0;
                let normal = matrix.transform_vector3(normal(points, &anchor)).normalize_or_zero();
                Match { from: matrix.transform_point3(anchor.read(points)), normal, to }
            };
            let mut all: Vec<Match> = own.iter().map(nearest).collect();
            all.sort_by_key(|own| own.from.distance(own.to).to_bits());
            all
        };
        let miss = |matrix: Affine3A| {
            matches(&still, matrix).get(still.len() / OVERLAP).map_or(0.0, |own| own.from.distance(own.to) / mm)
        };
        let known = self.best_space(miss);
        if known.miss <= 2.0 * IN_PLACE_MM {
            return known;
        }
        // Hair can leave little of the skull in view. The face has more to go by, and most of it is at rest in any pose.
        let all: Vec<Vec3> =
            self.outer().vertices.iter().map(|&vertex| rest[vertex]).chain(still.iter().copied()).collect();
        let settled = |own: &[Vec3], start: Affine3A, tenths: usize| {
            (0..ROUNDS)
                .fold(start, |matrix, _| slid(&matches(own, matrix)[..(tenths * own.len()).div_ceil(10)]) * matrix)
        };
        // A skull fits itself nearly as well upside down, so the starts are judged on the face.
        let few: Vec<Vec3> = all.iter().copied().step_by(all.len() / FEW + 1).collect();
        let tried = |start: Affine3A| {
            let matrix = settled(&few, start, 9);
            (matches(&few, matrix).iter().map(|own| own.from.distance(own.to).min(5.0 * mm)).sum::<f32>(), matrix)
        };
        let starts: Vec<Affine3A> =
            [known.matrix].into_iter().chain(rough()).chain(self.nose_to_nose(points, &all)).collect();
        let tried: Vec<(f32, Affine3A)> = starts.into_par_iter().map(tried).collect();
        let best = tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(known.matrix, |best| best.1);
        let matrix = settled(&all, best, 6);
        let fitted = Placing { matrix, is_fitted: true, miss: miss(matrix) };
        if matrix.is_finite() && fitted.miss < 0.7 * known.miss { fitted } else { known }
    }

    /// Each of the rig's spaces that gives a target about the size of a head or a body, shifted so that the foremost point
    /// of its top part is on that of the `face`.
    fn nose_to_nose(&self, points: &[Vec3], face: &[Vec3]) -> Vec<Affine3A> {
        /// The heights that a target may have, and how far under its top the nose is at most.
        const HEIGHT_MM: std::ops::Range<f32> = 80.0..2500.0;
        const NOSE_MM: f32 = 200.0;

        let foremost = |points: &mut dyn Iterator<Item = Vec3>| points.max_by(|a, b| a.z.total_cmp(&b.z));
        let shifted = |space: Affine3A| {
            let (points, mm) = (|| points.iter().map(|&at| space.transform_point3(at)), self.rig.millimetre());
            let (low, top) = (points().map(|at| at.y).reduce(f32::min)?, points().map(|at| at.y).reduce(f32::max)?);
            HEIGHT_MM.contains(&((top - low) / mm)).then_some(())?;
            let nose = foremost(&mut points().filter(|at| at.y > top - NOSE_MM * mm))?;
            Some(Affine3A::from_translation(foremost(&mut face.iter().copied())? - nose) * space)
        };
        let mut starts: Vec<Affine3A> = self.spaces().into_iter().filter_map(shifted).collect();
        starts.dedup();
        starts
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

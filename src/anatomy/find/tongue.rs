//! Finds the tongue: a piece of its own, or a mound on the floor of the mouth.

use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};

use super::parts::Layout;
use super::relief::{Relief, highest, steps};
use super::scene::{Island, bounds};
use crate::mesh::{Surface, smooth_normals};

const STEP: f32 = 0.015;

impl Layout<'_> {
    /// Seen from above, teeth and gums are an arch or as wide as one. A tongue is narrower, and solid.
    pub(super) fn is_tongue(&self, piece: &Island) -> bool {
        const HALF_WIDTHS: std::ops::Range<f32> = 0.1..0.46;
        const SHORTEST: f32 = 0.25;
        const SOLID: f32 = 0.6;
        /// At its front, it reaches no further than this above or below the lips. Gums do.
        const LEVEL: f32 = 0.3;

        let [low, high] = bounds(piece.at(&self.points));
        if !HALF_WIDTHS.contains(&high.x) || !HALF_WIDTHS.contains(&-low.x) || high.z - low.z < SHORTEST {
            return false;
        }
        if self.scene.is_called(piece, &["tongue"]) && !self.scene.is_called(piece, &["teeth", "tooth", "gum"]) {
            return true;
        }
        let top = self.seen_from_above(&piece.triangles);
        let spots = steps(low.x, high.x, STEP).flat_map(|x| steps(low.z, high.z, STEP).map(move |z| Vec2::new(x, z)));
        let is_solid = spots.clone().filter(|&at| top.at(at).is_some()).count() as f32 > SOLID * spots.count() as f32;
        // It thins to its tip, where a row of teeth or a gum is tallest.
        let tip = bounds(piece.at(&self.points).filter(|at| at.z > high.z - 0.06));
        is_solid
            && tip[1].y - tip[0].y < 0.2
            && (tip[0].y.midpoint(tip[1].y) - self.lips.y).abs() < LEVEL
            && top.depth(Vec2::new(0.0, low.z.midpoint(high.z))) < self.lips.y + LEVEL
    }

    /// The points of a tongue that is one surface with the rest of some piece, given as its triangles, or none.
    pub(super) fn joined_tongue<'t>(&self, pieces: impl IntoIterator<Item = &'t [[u32; 3]]>) -> Vec<u32> {
        /// Its top is no higher than this over the lips. The palate is.
        const HIGHEST: f32 = 0.15;
        /// Where to look for it, behind the lips.
        const BEHIND: f32 = 0.6;
        /// Beyond its outline by this much is gum, and this far behind its tip is throat.
        const MARGIN: f32 = 0.04;
        const LENGTH: f32 = 0.9;

        let at = |point: u32| self.points[point as usize];
        let probe = Vec2::new(0.0, self.lips.z - BEHIND);
        let tops = pieces.into_iter().filter_map(|piece| {
            let is_low = |triangle: &[u32; 3]| triangle.iter().all(|&point| at(point).y < self.lips.y + HIGHEST);
            let low: Vec<[u32; 3]> = piece.iter().copied().filter(is_low).collect();
            self.seen_from_above(&low).hit(probe).map(|(seen, triangle)| (seen.z, low[triangle], piece))
        });
        let Some(((_, seed, piece), _)) = highest(tops, |top| top.0) else { return Vec::new() };
        let surface = Surface::new(self.points.clone(), piece.to_vec());
        let is_top = mound(&surface, seed);
        let cover: Vec<[u32; 3]> = piece.iter().copied().filter(|t| t.iter().any(|&p| is_top[p as usize])).collect();
        let cover = self.seen_from_above(&cover);
        // The floor under a tongue faces up too.
        let is_bare = |&point: &u32| is_top[point as usize] && cover.depth(at(point).xz()) < at(point).y + MARGIN;
        let top: Vec<u32> = surface.used().map(|point| point as u32).filter(is_bare).collect();
        let Some((tip, _)) = highest(top.iter().copied(), |&point| at(point).z - at(point).x.abs()) else {
            return Vec::new();
        };
        // The floor of the mouth rises at its front, where a tongue falls away.
        let beyond_tip = surface.neighbours(tip as usize).filter(|&point| !is_top[point]);
        let [low, high] = bounds(top.iter().map(|&point| at(point)));
        if high.x - low.x < 0.2 || beyond_tip.map(|point| self.points[point].y - at(tip).y).sum::<f32>() >= 0.0 {
            return Vec::new();
        }
        let is_beyond = |&point: &u32| {
            let inward = (probe - at(point).xz()).clamp_length_max(MARGIN);
            at(point).z < high.z - LENGTH || cover.depth(at(point).xz() + inward) + MARGIN < at(point).y
        };
        let beyond: Vec<u32> = surface.used().map(|point| point as u32).filter(is_beyond).collect();
        let [from_top, from_beyond] = [&top, &beyond].map(|sources| surface.distances(sources, |_| 1.0));
        surface.used().filter(|&point| from_top[point] < from_beyond[point]).map(|point| point as u32).collect()
    }

    /// X and Z across the relief, and heights as its depths.
    pub(super) fn seen_from_above(&self, triangles: &[[u32; 3]]) -> Relief {
        let place = |point: u32| self.points[point as usize].xzy();
        Relief::new(triangles, place, [Vec2::new(-1.0, self.lips.z - 2.5), Vec2::new(1.0, self.lips.z)], STEP)
    }
}

/// For each point, whether it faces up and is reached from `seed` without climbing out of a dip.
fn mound(surface: &Surface, seed: [u32; 3]) -> Vec<bool> {
    const STEEPEST: f32 = 0.2;
    const CLIMB: f32 = 0.04;
    /// Within this of the middle, a tongue may climb towards the throat.
    const SPINE: f32 = 0.2;

    let (points, normals) = (&surface.points, smooth_normals(&surface.points, &surface.triangles));
    let start = points[seed[0] as usize].z.min(points[seed[1] as usize].z).min(points[seed[2] as usize].z);
    // For each point, the lowest level on the way to it that dips least.
    let mut dips = vec![f32::NEG_INFINITY; points.len()];
    let mut waiting: VecDeque<(usize, f32)> = seed.map(|point| (point as usize, f32::INFINITY)).into();
    while let Some((point, dip)) = waiting.pop_front() {
        let at = points[point];
        let dip = if at.z < start && at.x.abs() < SPINE { at.y } else { dip.min(at.y) };
        if normals[point].y > STEEPEST && at.y < dip + CLIMB && dip > dips[point] {
            dips[point] = dip;
            waiting.extend(surface.neighbours(point).map(|next| (next, dip)));
        }
    }
    dips.into_iter().map(f32::is_finite).collect()
}

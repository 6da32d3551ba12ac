//! Roots the hair of the scalp, and beards and moustaches. What hangs from a root goes with that root, and not with
//! whatever skin it happens to hang beside.
//!
//! Lengths here are in eye spacings.

use glam::Vec3;

use super::{Piece, Root};
use crate::anatomy::{Features, Head, Opening};
use crate::mesh::{Anchor, Nearest, Pull};
use crate::numeric::{fall, smoothstep};

/// Hair that comes this near the skin may grow there.
const TOUCHING: f32 = 0.05;
/// A beard grows no further than this below the chin. Under that it rests on the neck or the chest.
const UNDER_CHIN: f32 = 0.35;

pub(super) struct Hair<'a> {
    head: &'a Head,
    mouth: &'a Opening,
    /// Between the eyes.
    origin: Vec3,
    chin: Vec3,
    /// The outer skin that a beard can grow on: all of it, then that above and that below the lips' parting.
    face: [Option<Nearest>; 3],
    skin: &'a Nearest,
}

impl<'a> Hair<'a> {
    pub fn new(head: &'a Head, features: &'a Features, skin: &'a Nearest) -> Self {
        let mouth = &features.mouth;
        let chin = head.landmarks.get("chin").copied().unwrap_or(mouth.centre - Vec3::Y * 0.7 * head.spacing);
        let face = [0.0, 1.0, -1.0].map(|up: f32| {
            let grows = |&point: &u32| {
                let point = point as usize;
                let is_high = head.points()[point].y > chin.y - UNDER_CHIN * head.spacing;
                is_high && head.is_outer_skin(point) && mouth.side[point] * up >= 0.0
            };
            Nearest::new(head.points(), head.skin.triangles.iter().filter(|t| t.iter().all(grows)).copied())
        });
        Self { head, mouth, origin: features.eyes[0].centre.midpoint(features.eyes[1].centre), chin, face, skin }
    }

    /// A root for each point of the piece, unless the nearest skin will do. `points` are its points in the head.
    pub fn roots(&self, piece: &Piece, points: &[usize]) -> Option<Vec<Root>> {
        if self.is_of_scalp(piece) { Some(self.scalp(piece)) } else { self.beard(piece, points) }
    }

    /// Whether a piece is long, comes from above the brows or from beside or behind the face, and is no beard.
    fn is_of_scalp(&self, piece: &Piece) -> bool {
        /// A brow or a tuft is less tall than this.
        const LONG: f32 = 0.6;

        let places = || piece.surface.points.iter().map(|&at| (at - self.origin) / self.head.spacing);
        let height =
            places().map(|at| at.y).fold(f32::MIN, f32::max) - places().map(|at| at.y).fold(f32::MAX, f32::min);
        let is_scalp = |at: Vec3| at.y > 0.8 || at.z < -1.2 || (at.y > -0.3 && (at.x.abs() > 1.05 || at.z < -0.6));
        let is_on_chin = |(at, &(_, distance)): (&Vec3, &(Anchor, f32))| {
            let from_chin = (*at - self.chin) / self.head.spacing;
            let is_touching = distance < 2.0 * TOUCHING * self.head.spacing;
            is_touching
                && from_chin.x.abs() < 0.3
                && from_chin.z > -0.4
                && at.y < self.mouth.centre.y
                && from_chin.y > -0.2
        };
        height > LONG && places().any(is_scalp) && !piece.surface.points.iter().zip(&piece.nearest).any(is_on_chin)
    }

    /// Only a hairline that lies on the forehead or the temples moves, so that the skin does not come through it.
    fn scalp(&self, piece: &Piece) -> Vec<Root> {
        let root = |(&at, &(place, distance)): (&Vec3, &(Anchor, f32))| {
            let height = (at.y - self.origin.y) / self.head.spacing;
            let hold =
                fall(0.5 * TOUCHING, 3.0 * TOUCHING, distance / self.head.spacing) * smoothstep(0.45, 0.85, height);
            Root { hold, ..Root::at(place) }
        };
        piece.surface.points.iter().zip(&piece.nearest).map(root).collect()
    }

    /// What lies on the face is rooted there, on its own side of the lips. The roots of the rest are filled in smoothly.
    fn beard(&self, piece: &Piece, points: &[usize]) -> Option<Vec<Root>> {
        /// A beard is this deep before it starts to hang. A piece further than `STRAY` from the face is none.
        const DEEP: f32 = 0.12;
        const STRAY: f32 = 0.6;

        let (at, spacing) = (&piece.surface.points, self.head.spacing);
        let is_at_lips = |point: usize| self.mouth.across[points[point]].abs() < 1.0;
        let half = |point: usize| usize::from(self.mouth.side[points[point]] < 0.0);
        let on_face = |point: usize| {
            let skin = &self.face[if is_at_lips(point) { 1 + half(point) } else { 0 }];
            skin.as_ref().unwrap_or(self.skin).to(at[point])
        };
        let near: Vec<(Anchor, f32)> = (0..at.len()).map(on_face).collect();
        let [least, least_of_all] = [&near, &piece.nearest].map(|all| all.iter().map(|n| n.1).fold(f32::MAX, f32::min));
        // What lies on the neck or the chest, and not on the face, stays there.
        if least > STRAY * spacing || (least_of_all < TOUCHING * spacing && least > 2.0 * TOUCHING * spacing) {
            return None;
        }
        let overhang = self.overhang(piece, points);
        let hangs = |point: usize| overhang.as_ref().is_some_and(|(own, over)| over[point] && half(point) != *own);
        let is_root = |point: usize| near[point].1 < least + DEEP * spacing && !hangs(point);
        if (0..at.len()).all(is_root) || !(0..at.len()).any(is_root) {
            return Some(near.into_iter().map(|(place, _)| Root::at(place)).collect());
        }
        let pull = |point: usize| if is_root(point) { Pull::Pinned } else { Pull::Free };
        let filled =
            piece.surface.smooth(|point| (pull(point), near[point].0.read(self.head.points()).to_array())).ok()?;
        let root = |(point, place): (usize, [f32; 3])| {
            let own = overhang.as_ref().filter(|(_, over)| over[point]).map_or(0, |(own, _)| 1 + own);
            let skin = self.face[own].as_ref().unwrap_or(self.skin);
            Root::at(if is_root(point) { near[point].0 } else { skin.to(place.into()).0 })
        };
        Some(filled.into_iter().enumerate().map(root).collect())
    }

    /// For a piece that crosses the lips' parting: the lip that it grows from, and whether each point is near the
    /// crossing along the piece. Hair hangs down, so that is the upper lip unless the piece barely reaches it.
    fn overhang(&self, piece: &Piece, points: &[usize]) -> Option<(usize, Vec<bool>)> {
        /// In half-widths of the mouth: how far across the lips part, how far a moustache hangs over, and how far
        /// above the parting it starts at least.
        const PARTING: f32 = 0.9;
        const HANGS: f32 = 1.0;
        const STARTS: f32 = 0.2;

        let (mouth, at) = (self.mouth, &piece.surface.points);
        let is_low = |point: usize| mouth.side[points[point]] < 0.0;
        let is_in_front = |point: usize| {
            mouth.across[points[point]].abs() < PARTING && at[point].z > mouth.centre.z - mouth.half_width
        };
        let crosses = |&point: &usize| {
            is_in_front(point) && piece.surface.neighbours(point).any(|next| is_low(next) != is_low(point))
        };
        let crossing: Vec<u32> = (0..at.len()).filter(crosses).map(|point| point as u32).collect();
        if crossing.is_empty() {
            return None;
        }
        let edges = mouth.edges(self.head.points());
        let height = |point: usize| at[point].y - edges.at(0, mouth.across[points[point]]).y;
        let near: Vec<bool> =
            piece.surface.distances(&crossing, |_| 1.0).into_iter().map(|far| far < HANGS * mouth.half_width).collect();
        let starts_above = (0..at.len()).any(|point| near[point] && height(point) > STARTS * mouth.half_width);
        Some((usize::from(!starts_above), near))
    }
}

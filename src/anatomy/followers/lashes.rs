//! Roots what grows from a lid's margin or lies against it: lashes, tear lines, and films that shade the eye.
//!
//! Lengths here are in half-widths of the eye.

use glam::Vec3;

use super::{Piece, Root};
use crate::anatomy::{Eyeball, Head, Opening};
use crate::mesh::{Anchor, Nearest};

/// How far along the skin a margin goes from its edge, and how near the margin a lash starts.
const MARGIN: f32 = 0.25;
const ROOT: f32 = 0.2;
/// The longest false lashes end this far from the margin. A brow, which may come as near, is no part of the lid.
const TIP: f32 = 1.8;

pub(super) struct Lids<'a> {
    lids: &'a Opening,
    eye: &'a Eyeball,
    points: &'a [Vec3],
    /// With the lining of the socket.
    skin: &'a Nearest,
    /// Upper, then lower.
    margins: [Nearest; 2],
}

impl<'a> Lids<'a> {
    pub fn new(head: &'a Head, lids: &'a Opening, eye: &'a Eyeball, skin: &'a Nearest) -> Option<Self> {
        let [upper, lower] = [1.0, -1.0].map(|up: f32| {
            let is_near = |&point: &u32| lids.distance[point as usize] < MARGIN * lids.half_width;
            let is_on_lid = |&point: &u32| !lids.inside[point as usize] && lids.side[point as usize] * up >= 0.0;
            let margin = head.skin.triangles.iter().filter(|t| t.iter().any(is_near) && t.iter().all(is_on_lid));
            Nearest::new(head.points(), margin.copied())
        });
        Some(Self { lids, eye, points: head.points(), skin, margins: [upper?, lower?] })
    }

    /// A root for each point of the piece, if it belongs to these lids.
    pub fn roots(&self, piece: &Piece) -> Option<Vec<Root>> {
        /// What lies this near the skin all over is painted on it, as eye shadow is, and stretches as the skin does.
        const PAINTED: f32 = 0.06;

        let (at, size) = (&piece.surface.points, self.lids.half_width);
        if at.iter().any(|at| at.distance(self.lids.centre) > (1.0 + TIP) * size) {
            return None;
        }
        let near: Vec<[(Anchor, f32); 2]> = at.iter().map(|&at| self.margins.each_ref().map(|m| m.to(at))).collect();
        let distance = |point: usize| near[point][0].1.min(near[point][1].1);
        let start =
            (0..at.len()).min_by(|&a, &b| self.depth(at[a], distance(a)).total_cmp(&self.depth(at[b], distance(b))))?;
        if distance(start) > ROOT * size || (0..at.len()).any(|point| distance(point) > TIP * size) {
            return None;
        }
        let on_skin: Vec<(Anchor, f32)> = at.iter().map(|&at| self.skin.to(at)).collect();
        if on_skin.iter().all(|&(_, distance)| distance < PAINTED * size) {
            return Some(on_skin.into_iter().map(|(place, _)| Root::at(place)).collect());
        }

        // A tip may lie nearer to the other lid or to the brow, so it goes with the root that it grows from.
        let half = |point: usize| usize::from(near[point][1].1 < near[point][0].1);
        let is_sure = |point: usize| distance(point) < (ROOT * size).min(0.5 * near[point][1 - half(point)].1);
        let is_card = self.width(at) < 0.5 * size;
        let is_root = |&point: &usize| point == start || (is_sure(point) && (!is_card || half(point) == half(start)));
        let roots: Vec<u32> = (0..at.len()).filter(is_root).map(|point| point as u32).collect();
        let joins_both = roots.iter().any(|&root| half(root as usize) != half(start));
        let grown_from = piece.surface.nearest_sources(&roots);
        let root = |point: usize| {
            let from = grown_from[point].unwrap_or(start);
            let film = joins_both.then(|| self.film(at[point], near[point])).flatten();
            film.unwrap_or(Root::at(near[from][half(from)].0))
        };
        Some((0..at.len()).map(root).collect())
    }

    /// Less for a likelier root: near a margin, and not far out from the eye.
    fn depth(&self, at: Vec3, from_margin: f32) -> f32 {
        from_margin + 0.25 * at.distance(self.eye.centre)
    }

    fn width(&self, points: &[Vec3]) -> f32 {
        let along = || points.iter().map(|point| point.dot(self.lids.axes[0]));
        along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
    }

    /// The root of a point that lies on the eyeball between the lids, and so is carried by both.
    fn film(&self, at: Vec3, near: [(Anchor, f32); 2]) -> Option<Root> {
        /// How far off the cornea a film lies at most, and how wide a tear line is, which is all its own lid's.
        const OFF_EYE: f32 = 0.08;
        const TEAR_LINE: f32 = 0.06;

        let size = self.lids.half_width;
        let [upper, lower] = near.map(|(_, distance)| (distance - TEAR_LINE * size).max(0.0));
        let height = |at: Vec3| self.lids.elevation(at - self.eye.centre);
        let [top, bottom] = near.map(|(place, _)| height(place.read(self.points)));
        let is_on_eye = at.distance(self.eye.centre) < self.eye.reach.max(self.eye.radius) + OFF_EYE * size;
        (is_on_eye && (bottom..top).contains(&height(at)) && upper > 0.0 && lower > 0.0).then(|| Root {
            places: near.map(|(place, _)| place),
            second: upper / (upper + lower),
            hold: 1.0,
        })
    }
}

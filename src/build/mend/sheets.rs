//! Tucks skin back in that has come out through other skin: the lining through a cheek, or the middle of a fold.
//!
//! The two sheets are in one place, so a push that is laid out in space would move both. This one goes along the skin.

use glam::Vec3;

use super::solid::{VIEWS, normal};
use super::{Clay, Press};
use crate::anatomy::{Features, Head};
use crate::mesh::{Anchor, Nearest};
use crate::numeric::bump;
use crate::rig::Role;

/// In half-widths of an opening, along the skin: as far as two sheets lie near each other.
const ZONE: f32 = 2.5;
/// Skin that is further out than this is more than a tuck can mend.
pub(super) const FURTHEST_MM: f32 = 4.0;
/// How far under the skin it is left, and how wide the least push is.
const COVER_MM: f32 = 0.25;
const REACH_MM: f32 = 4.0;
const REACH_PER_DEPTH: f32 = 2.5;
/// The push is evened out among neighbours so many times.
const PASSES: usize = 3;
const ROUNDS: usize = 8;

pub(super) struct Sheets<'a> {
    head: &'a Head,
    triangles: Vec<[u32; 3]>,
    /// The rest of the skin, and the teeth and eyeballs, which only hide things.
    others: Vec<[u32; 3]>,
    /// For each point, whether it is out at rest, and so is left alone.
    at_rest: Vec<bool>,
    mm: f32,
}

impl<'a> Sheets<'a> {
    pub fn new(head: &'a Head, features: &Features, mm: f32) -> Self {
        let is_near = |&point: &u32| {
            let point = point as usize;
            features.openings().iter().any(|own| own.inside[point] || own.distance[point] < ZONE * own.half_width)
        };
        let (triangles, mut others): (Vec<_>, Vec<_>) = head.skin.triangles.iter().partition(|t| t.iter().any(is_near));
        others.extend(head.triangles(|role| !matches!(role, Role::Skin | Role::Follower | Role::Rigid)));
        let mut sheets = Self { head, triangles, others, at_rest: vec![false; head.roles.len()], mm };
        let screen = Nearest::new(head.points(), sheets.others.clone());
        for press in sheets.emerged(head.points(), screen.as_ref(), |_| true) {
            press.pushed.points.iter().for_each(|&point| sheets.at_rest[point as usize] = true);
        }
        sheets
    }

    pub fn mend(&self, clay: &mut Clay) {
        let (skin, rest) = (&self.head.skin, self.head.points());
        let mut is_open: Vec<bool> = clay.now.iter().zip(rest).map(|(now, rest)| now != rest).collect();
        let screen = Nearest::new(&clay.now, self.others.clone());
        for round in 0..ROUNDS {
            let presses = self.emerged(&clay.now, screen.as_ref(), |point| is_open[point] && !self.at_rest[point]);
            let deepest = presses.iter().map(|press| press.depth).fold(0.0, f32::max);
            if !clay.goes_on(deepest, 1.5 * COVER_MM * self.mm) {
                return;
            }
            let mut pushes = vec![Vec3::ZERO; rest.len()];
            let seeds: Vec<u32> = presses.iter().map(|press| press.pushed.points[0]).collect();
            for (press, &seed) in presses.iter().zip(&seeds) {
                let push = &mut pushes[seed as usize];
                *push = if press.depth > push.length() { press.way * press.depth } else { *push };
            }
            let reach = REACH_MM * self.mm + REACH_PER_DEPTH * deepest;
            let (distances, sources) = (skin.distances(&seeds, |_| 1.0), skin.nearest_sources(&seeds));
            let near: Vec<usize> = (0..rest.len()).filter(|&point| distances[point] < reach).collect();
            let mut moves = vec![Vec3::ZERO; rest.len()];
            for &point in &near {
                moves[point] = sources[point].map_or(Vec3::ZERO, |seed| pushes[seed] * bump(distances[point] / reach));
            }
            for _ in 0..PASSES {
                let mean = |&point: &usize| {
                    let sum: Vec3 = skin.neighbours(point).map(|other| moves[other]).sum();
                    moves[point].midpoint(sum / skin.neighbours(point).count().max(1) as f32)
                };
                let evened: Vec<Vec3> = near.iter().map(mean).collect();
                near.iter().zip(evened).for_each(|(&point, by)| moves[point] = by);
            }
            near.iter().for_each(|&point| clay.now[point] += moves[point]);
            if round == 0 {
                is_open = distances.iter().map(|&distance| distance < 2.0 * reach).collect();
                clay.presses = presses;
            }
        }
    }

    /// Each `wanted` corner of a triangle whose back is seen, and which faces the outer skin. It is the first of the
    /// points that are pushed.
    fn emerged(&self, points: &[Vec3], screen: Option<&Nearest>, wanted: impl Fn(usize) -> bool) -> Vec<Press> {
        /// A corner is looked at a little way into its triangle, and from a little way off it.
        const SHARES: [f32; 3] = [0.86, 0.07, 0.07];
        const LIFT_MM: f32 = 0.01;
        /// A back counts if it faces a view within 75 degrees.
        const SQUARELY: f32 = 0.25;

        let Some(skin) = Nearest::new(points, self.triangles.clone()) else { return Vec::new() };
        let corners = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let emerged = |corners: [u32; 3]| {
            let pushed = Anchor { points: corners, shares: SHARES };
            let (at, way) = (pushed.read(points), normal(points, &pushed));
            let mut views = VIEWS.map(Vec3::from).into_iter().filter(|view| view.dot(way) < -SQUARELY).peekable();
            views.peek()?;
            let lift = way * LIFT_MM * self.mm;
            let depth = skin.cast(at + lift, way, FURTHEST_MM * self.mm)?;
            views.find(|&view| {
                screen.into_iter().chain([&skin]).all(|own| own.cast(at - lift, view, f32::MAX).is_none())
            })?;
            let against = skin.to(at + lift + way * depth).0;
            let squarely = -normal(points, &against).dot(way);
            let is_outer = against.points.iter().all(|&point| self.head.is_outer_skin(point as usize));
            let (slide, depth) = (Vec3::X.cross(way).normalize_or_zero(), depth * squarely + COVER_MM * self.mm);
            // It goes straight in, since a sheet that stands on edge faces nowhere near.
            (is_outer && squarely > 0.0).then(|| Press {
                pushed,
                against,
                way: -normal(points, &against),
                slide,
                depth,
            })
        };
        corners.filter(|corners| wanted(corners[0] as usize)).filter_map(emerged).collect()
    }
}

//! Roots lashes, brows, beards and hair on the skin that carries them.

mod hair;
mod lashes;
mod stitches;

use std::collections::{HashMap, HashSet};

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::Head;
use crate::mesh::{Anchor, Nearest, Surface, place_key};
use crate::rig::Role;
use hair::Hair;
use lashes::Lids;

/// In eye spacings: a point this near the skin is one with it, and a gap there would show as a crack.
const ONE_WITH_SKIN: f32 = 1e-4;

/// Where on the skin a point of a follower is carried.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    /// The same place twice, but for a film that spans an eye from the upper lid to the lower.
    places: [Anchor; 2],
    /// The second place's share.
    second: f32,
    /// How much of the skin's motion it takes. Hair that only hangs beside the skin takes none.
    pub hold: f32,
}

impl Root {
    fn at(place: Anchor) -> Self {
        Self { places: [place; 2], second: 0.0, hold: 1.0 }
    }

    /// Points of the skin, with shares that sum to one.
    pub fn parts(&self) -> impl Iterator<Item = (usize, f32)> {
        let places = self.places.iter().zip([1.0 - self.second, self.second]);
        places.flat_map(|(place, share)| place.parts().map(move |(point, part)| (point, part * share)))
    }

    /// What a per-point value is here.
    pub fn read(&self, values: &[Vec3]) -> Vec3 {
        self.parts().map(|(point, share)| values[point] * share).sum()
    }

    /// How far the follower at `at` goes as the skin goes `from` one pose `to` another, and turns by `turn` here.
    pub fn travel(&self, at: Vec3, [from, to]: [&[Vec3]; 2], turn: Vec3) -> Vec3 {
        let offset = at - self.read(from);
        let moved: Vec3 = self.parts().map(|(point, share)| (to[point] - from[point]) * share).sum();
        // The middle of a film does not turn with either lid: it flattens as they draw together.
        let slack = 4.0 * self.second * (1.0 - self.second);
        let span = |points| self.places[0].read(points).distance(self.places[1].read(points));
        let flattened = if slack > 0.0 { (span(to) / span(from).max(f32::MIN_POSITIVE)).min(1.0) - 1.0 } else { 0.0 };
        let swing = if turn == Vec3::ZERO { Vec3::ZERO } else { Quat::from_scaled_axis(turn) * offset - offset };
        (moved + swing * (1.0 - slack) + offset * flattened * slack.sqrt()) * self.hold
    }
}

/// One connected piece of a follower.
struct Piece {
    /// With points of its own, numbered from 0.
    surface: Surface,
    /// For each of them, the nearest place on the outer skin, and how far that is.
    nearest: Vec<(Anchor, f32)>,
}

/// Every point that is carried by others, and where. None comes before one that carries it.
pub(crate) fn bind_followers(head: &Head) -> Vec<(usize, Root)> {
    let mut bound = stitches::stitches(head);
    let stitched: HashSet<usize> = bound.iter().map(|&(point, _)| point).collect();
    bound.extend(on_skin(head).into_iter().filter(|(point, _)| !stitched.contains(point)));
    bound.extend(head.weld.strays.iter().filter_map(|stray| {
        let place = Anchor::on_chain(&stray.along?, head.points(), head.points()[stray.point as usize]).0;
        Some((stray.point as usize, Root::at(place)))
    }));
    bound
}

fn on_skin(head: &Head) -> Vec<(usize, Root)> {
    let pieces = pieces(head);
    let Some(skin) = (!pieces.is_empty()).then(|| head.outer_skin()).flatten() else { return Vec::new() };
    let Some(all_skin) = Nearest::new(head.points(), head.skin.triangles.iter().copied()) else { return Vec::new() };
    let features = head.features.as_ref();
    let eyes = features.into_iter().flat_map(|features| features.lids.iter().zip(&features.eyes));
    let lids: Vec<Lids<'_>> = eyes.filter_map(|(lids, eye)| Lids::new(head, lids, eye, &all_skin)).collect();
    let hair = features.map(|features| Hair::new(head, features, &skin));
    let bind = |(points, triangles): (Vec<usize>, Vec<[u32; 3]>)| {
        let surface = Surface::new(points.iter().map(|&point| head.points()[point]).collect(), triangles);
        let piece = Piece { nearest: surface.points.iter().map(|&at| skin.to(at)).collect(), surface };
        let mut roots = (lids.iter().find_map(|lids| lids.roots(&piece)))
            .or_else(|| hair.as_ref()?.roots(&piece, &points))
            .unwrap_or_else(|| piece.nearest.iter().map(|&(place, _)| Root::at(place)).collect());
        for (root, &at) in roots.iter_mut().zip(&piece.surface.points) {
            let (place, distance) = all_skin.to(at);
            // Shut lips and lids share positions, so a root that is as good stays on its own side.
            if distance < ONE_WITH_SKIN * head.spacing {
                let is_there = root.read(head.points()).distance(at) < ONE_WITH_SKIN * head.spacing;
                *root = if is_there { Root { hold: 1.0, ..*root } } else { Root::at(place) };
            }
        }
        points.into_iter().zip(roots).filter(|&(point, _)| head.roles[point] == Role::Follower)
    };
    let mut bound: Vec<(usize, Root)> = pieces.into_par_iter().flat_map_iter(bind).collect();
    // Cards that share a corner without being welded must not come apart there.
    let mut first = HashMap::new();
    for (point, root) in &mut bound {
        *root = *first.entry(place_key(head.points()[*point])).or_insert(*root);
    }
    bound
}

/// The points of each connected follower, and its triangles over their places in that list. One that is welded
/// to the skin comes with the points that join it there.
fn pieces(head: &Head) -> Vec<(Vec<usize>, Vec<[u32; 3]>)> {
    let is_follower = |&point: &u32| head.roles[point as usize] == Role::Follower;
    let triangles = head.weld.triangles.iter().filter(|triangle| triangle.iter().any(is_follower));
    let whole = Surface::new(head.points().to_vec(), triangles.copied().collect());
    let mut place = vec![None; head.roles.len()];
    let mut pieces: Vec<(Vec<usize>, Vec<[u32; 3]>)> = Vec::new();
    for seed in (0..place.len()).filter(|&point| head.roles[point] == Role::Follower && !head.weld.is_stray(point)) {
        let (mut points, mut waiting) = (Vec::new(), vec![seed]);
        while let Some(point) = waiting.pop() {
            if place[point].is_none() {
                place[point] = Some((pieces.len(), points.len() as u32));
                points.push(point);
                waiting.extend(whole.neighbours(point));
            }
        }
        pieces.extend((!points.is_empty()).then_some((points, Vec::new())));
    }
    for triangle in &whole.triangles {
        let corners = triangle.map(|point| place[point as usize].unwrap_or_default());
        pieces[corners[0].0].1.push(corners.map(|corner| corner.1));
    }
    pieces
}

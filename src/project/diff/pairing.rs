//! Finds what each vertex of one version is in the other, whatever their order and their number.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use crate::mesh::{Anchor, Model, Nearest, Piece, place_key};
use crate::rig::Rig;

/// A vertex further than this from the other surface is of a part that the other lacks, and has no motion to compare.
const FAR_MM: f32 = 5.0;
/// Lips and lids touch, so the place that is this far under a vertex is looked for too: that is in its own flesh.
const UNDER_MM: f32 = 0.5;
/// A vertex this near to another is that one, rounded.
const ROUNDING_MM: f32 = 0.05;

pub(super) struct Pairing {
    /// For each vertex of the old and of the new. None if the two have the same numbers.
    matches: Option<[Vec<Match>; 2]>,
    mm: f32,
}

/// The places on the other surface that a vertex may be. It is taken to be the one that moves most as it does.
struct Match {
    places: Vec<Anchor>,
    is_far: bool,
}

impl Pairing {
    pub fn new(rigs: [&Rig; 2], rests: &[Vec<Vec3>; 2], mm: f32) -> Self {
        let [old, new] = rigs.map(|rig| &rig.model);
        let is_in_order = rests[0].len() == rests[1].len() && (old.triangles == new.triangles || rests[0] == rests[1]);
        let of = |own: usize| matches(rigs[own], &rests[own], &rigs[1 - own].model, &rests[1 - own], mm);
        Self { matches: (!is_in_order).then(|| [0, 1].map(of)), mm }
    }

    pub fn is_by_place(&self) -> bool {
        self.matches.is_some()
    }

    /// For each new vertex, how many millimetres apart the two surfaces are there.
    pub fn at_rest(&self, [old, new]: &[Vec<Vec3>; 2]) -> Vec<f32> {
        self.gaps([old, new], true)
    }

    /// For each new vertex, by how many millimetres the old and the new `moves` differ there.
    pub fn in_motion(&self, moves: [&[Vec3]; 2]) -> Vec<f32> {
        self.gaps(moves, false)
    }

    fn gaps(&self, [old, new]: [&[Vec3]; 2], with_far: bool) -> Vec<f32> {
        let Some([of_old, of_new]) = &self.matches else {
            return old.iter().zip(new).map(|(old, new)| old.distance(*new) / self.mm).collect();
        };
        let best = |own: &Vec3, found: &Match, other: &[Vec3]| {
            let places = found.places.iter().filter(|_| with_far || !found.is_far);
            places.map(|place| (own.distance(place.read(other)) / self.mm, *place)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut gaps: Vec<f32> =
            new.iter().zip(of_new).map(|(own, m)| best(own, m, old).map_or(0.0, |b| b.0)).collect();
        // What only the old has shows at the new vertex that is nearest to it.
        for (gap, place) in old.iter().zip(of_old).filter_map(|(own, found)| best(own, found, new)) {
            let vertex = nearest_corner(&place);
            gaps[vertex] = gaps[vertex].max(gap);
        }
        gaps
    }
}

fn matches(own: &Rig, rest: &[Vec3], other: &Model, other_rest: &[Vec3], mm: f32) -> Vec<Match> {
    let mut vertices_at: HashMap<[u32; 3], Vec<Anchor>> = HashMap::new();
    for (vertex, &at) in (0..).zip(other_rest) {
        vertices_at.entry(place_key(at)).or_default().push(Anchor::between(vertex, vertex, 0.0));
    }
    let mut normals = vec![Vec3::ZERO; rest.len()];
    for triangle in &own.model.triangles {
        let [a, b, c] = triangle.map(|vertex| rest[vertex as usize]);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
    }
    let material = |model: &Model, piece: &Piece| piece.material.map(|index| model.materials[index].name.clone());
    let all = Nearest::new(other_rest, other.triangles.iter().copied());
    let mut alike: HashMap<Option<String>, Option<Nearest>> = HashMap::new();
    let mut found = Vec::with_capacity(rest.len());
    for piece in &own.model.pieces {
        // Teeth stand in gums and lashes in lids, and it is their materials that tell them apart.
        let alike = &*alike.entry(material(&own.model, piece)).or_insert_with_key(|name| {
            let pieces = other.pieces.iter().filter(|theirs| material(other, theirs) == *name);
            Nearest::new(other_rest, pieces.flat_map(|theirs| &other.triangles[theirs.triangles.clone()]).copied())
        });
        found.par_extend(piece.vertices.clone().into_par_iter().map(|vertex| {
            let at = rest[vertex];
            if let Some(same) = vertices_at.get(&place_key(at)) {
                let places = same.iter().copied().chain(alike.iter().map(|surface| surface.to(at).0)).collect();
                return Match { places, is_far: false };
            }
            let (mut places, mut least) = (Vec::new(), f32::MAX);
            for surface in all.iter().chain(alike) {
                let (place, distance) = surface.to(at);
                least = least.min(distance);
                places.extend([place, surface.to(at - normals[vertex].normalize_or_zero() * UNDER_MM * mm).0]);
                let corner = other_rest[nearest_corner(&place)];
                places
                    .extend(vertices_at[&place_key(corner)].iter().filter(|_| corner.distance(at) < ROUNDING_MM * mm));
            }
            Match { places, is_far: least > FAR_MM * mm }
        }));
    }
    found
}

fn nearest_corner(place: &Anchor) -> usize {
    place.points[Vec3::from(place.shares).max_position()] as usize
}

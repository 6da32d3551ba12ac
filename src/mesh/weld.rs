//! The surface that a model stands for, however its file has split, repeated or wound the triangles.
//!
//! The model itself is never changed: what is computed on the surface is scattered back to all of its vertices.

use std::collections::HashMap;

use super::facets::{Facet, drop_backs, drop_copies, places};
use super::{Model, Sets, fins, seams, winding};

/// The map between a model's vertices and the points of its welded surface.
#[derive(Clone, Debug)]
pub(crate) struct Weld {
    /// For each vertex, its point.
    pub point_of: Vec<u32>,
    /// For each point, the first of its vertices.
    pub vertex_of: Vec<u32>,
    /// The model's triangles, in order, over points: each once, wound as its neighbours are, and with no fins or lines.
    pub triangles: Vec<[u32; 3]>,
    /// For each of them, its piece of the model.
    pub piece_of: Vec<u32>,
    /// The points that none of them uses, in increasing order.
    pub strays: Vec<Stray>,
}

/// A loose vertex, the tip of a fin, or a corner of a triangle with no area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stray {
    pub point: u32,
    /// The ends of the edge of the surface that its triangle lies along or stands on. The triangle would show if it left them.
    pub along: Option<[u32; 2]>,
}

impl Weld {
    pub fn new(model: &Model) -> Self {
        let mut sets = Sets::new(model.positions.len());
        let mut first = HashMap::new();
        for (vertex, source) in (0..).zip(&model.source_vertex) {
            sets.join(*first.entry(source).or_insert(vertex), vertex);
        }
        let places = places(model);
        let (mut flat, mut facets): (Vec<Facet>, Vec<Facet>) =
            Facet::all(model).into_iter().partition(|facet| facet.is_collapsed(&places));
        let backs = drop_copies(model, &places, &mut facets, &mut sets);
        let fins = fins::take(model, &places, &mut facets, &mut sets);
        // A sliver that closes a T-junction has no area, but the seam runs through it.
        let is_miswound = seams::join(model, &places, &facets, &flat, &mut sets);
        drop_backs(&backs, &places, &mut facets, &mut sets);
        flat.extend(facets.extract_if(.., |facet| !facet.has_area(model)).chain(fins));

        let (point_of, vertex_of) = sets.numbered();
        let on_points = |facet: &Facet| facet.corners.map(|vertex| point_of[vertex as usize]);
        let mut triangles: Vec<[u32; 3]> = facets.iter().map(on_points).collect();
        if is_miswound {
            winding::agree(&Vec::from_iter(vertex_of.iter().map(|&v| model.positions[v as usize])), &mut triangles);
        }
        let strays = strays(vertex_of.len(), &triangles, flat.iter().map(on_points));
        Self { piece_of: facets.iter().map(|facet| facet.piece).collect(), point_of, vertex_of, triangles, strays }
    }

    pub fn is_stray(&self, point: usize) -> bool {
        self.strays.binary_search_by_key(&point, |stray| stray.point as usize).is_ok()
    }

    /// Per-vertex values as per-point values.
    pub fn gather<T: Copy>(&self, per_vertex: &[T]) -> Vec<T> {
        self.vertex_of.iter().map(|&v| per_vertex[v as usize]).collect()
    }

    /// Per-point values as per-vertex values.
    pub fn scatter<T: Copy>(&self, per_point: &[T]) -> Vec<T> {
        self.point_of.iter().map(|&p| per_point[p as usize]).collect()
    }

    /// The points of each connected piece of the surface.
    pub fn islands(&self) -> Vec<Vec<u32>> {
        self.islands_of(&self.triangles)
    }

    /// The same, where only some triangles join points.
    pub fn islands_of<'t>(&self, triangles: impl IntoIterator<Item = &'t [u32; 3]>) -> Vec<Vec<u32>> {
        let mut sets = Sets::new(self.vertex_of.len());
        for &[a, b, c] in triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        let (island_of, firsts) = sets.numbered();
        let mut islands = vec![Vec::new(); firsts.len()];
        for (point, island) in (0..).zip(island_of) {
            islands[island as usize].push(point);
        }
        islands
    }

    /// Each point's place among `islands`, and for each island those of `triangles` that are in it.
    pub fn sort_into<'t>(
        &self,
        islands: &[Vec<u32>],
        triangles: impl IntoIterator<Item = &'t [u32; 3]>,
    ) -> (Vec<usize>, Vec<Vec<[u32; 3]>>) {
        let mut island_of = vec![0; self.vertex_of.len()];
        for (island, members) in islands.iter().enumerate() {
            members.iter().for_each(|&point| island_of[point as usize] = island);
        }
        let mut own = vec![Vec::new(); islands.len()];
        triangles.into_iter().for_each(|triangle| own[island_of[triangle[0] as usize]].push(*triangle));
        (island_of, own)
    }
}

fn strays(count: usize, triangles: &[[u32; 3]], flat: impl Iterator<Item = [u32; 3]>) -> Vec<Stray> {
    let mut is_used = vec![false; count];
    triangles.as_flattened().iter().for_each(|&point| is_used[point as usize] = true);
    let mut along = HashMap::new();
    for corners in flat {
        let (used, unused): (Vec<u32>, Vec<u32>) = corners.iter().partition(|&&point| is_used[point as usize]);
        if let Some((&from, &to)) = used.first().zip(used.last()) {
            along.extend(unused.into_iter().map(|point| (point, [from, to])));
        }
    }
    let unused = (0..count as u32).filter(|&point| !is_used[point as usize]);
    unused.map(|point| Stray { point, along: along.get(&point).copied() }).collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::mesh::Piece;

    /// The points of two strips that lie face to face, and share only the ends of their common edge.
    fn points_of_fold(edges: u32) -> usize {
        let mut model = Model::default();
        let mut add = |at: Vec3, source: u32| {
            model.positions.push(at);
            model.source_vertex.push(source);
            model.positions.len() as u32 - 1
        };
        let mut triangles = Vec::new();
        for lip in 0..2 {
            let source = |i: u32| if i.is_multiple_of(edges) { i } else { i + 100 * lip };
            let edge: Vec<u32> = (0..=edges).map(|i| add(Vec3::X * i as f32, source(i))).collect();
            let tip = add(Vec3::new(0.0, 0.1 * lip as f32, 1.0), 1000 + lip);
            triangles.extend(edge.windows(2).map(|pair| [pair[lip as usize], pair[1 - lip as usize], tip]));
        }
        model.pieces.push(Piece { triangles: 0..triangles.len(), ..Piece::default() });
        Weld::new(&Model { triangles, ..model }).vertex_of.len()
    }

    #[test]
    fn a_short_fold_is_a_crease_and_a_long_one_is_a_mouth() {
        assert_eq!([2, 3].map(points_of_fold), [3 + 2, 4 + 2]);
        assert_eq!(points_of_fold(4), 5 + 3 + 2);
    }
}

//! Lone triangles that stand on an edge of a surface, as a slip of the extrude tool leaves them.

use std::collections::HashMap;

use super::facets::Facet;
use super::{Model, Sets};

/// Takes out each facet that has a corner to itself and shares the opposite edge, if it is a third face there or has no
/// area. On a seam, one would hide that the edge is open.
pub(super) fn take(model: &Model, places: &[u32], facets: &mut Vec<Facet>, sets: &mut Sets) -> Vec<Facet> {
    let place = |vertex: u32| places[vertex as usize];
    let mut uses = vec![0_u32; places.len()];
    facets.iter().flat_map(|facet| facet.corners).for_each(|vertex| uses[place(vertex) as usize] += 1);
    let edges = |facet: &Facet| [[1, 2], [2, 0], [0, 1]].map(|ends| ends.map(|corner| facet.corners[corner]));
    let foot = |facet: &Facet| {
        facet.corners.iter().position(|&vertex| uses[place(vertex) as usize] == 1).map(|tip| edges(facet)[tip])
    };
    let sorted = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    // The other faces' edges that lie along each foot.
    let mut beside: HashMap<[u32; 2], Vec<[u32; 2]>> =
        facets.iter().filter_map(foot).map(|edge| (sorted(edge.map(place)), Vec::new())).collect();
    if beside.is_empty() {
        return Vec::new();
    }
    for edge in facets.iter().filter(|facet| foot(facet).is_none()).flat_map(edges) {
        if let Some(edges) = beside.get_mut(&sorted(edge.map(place))) {
            edges.push(sorted(edge.map(|vertex| sets.find(vertex))));
        }
    }
    beside.values_mut().for_each(|edges| edges.sort_unstable());
    let is_fin = |facet: &mut Facet| {
        foot(facet).is_some_and(|edge| {
            let others = &beside[&sorted(edge.map(place))];
            let is_shared = others.binary_search(&sorted(edge.map(|vertex| sets.find(vertex)))).is_ok();
            is_shared && (others.len() >= 2 || !facet.has_area(model))
        })
    };
    facets.extract_if(.., is_fin).collect()
}

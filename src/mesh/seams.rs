//! Joins the vertices that an exporter split at seams.
//!
//! Position alone is not enough: shut lips and lids share positions and must stay apart. So two vertices are joined
//! only where two open edges run along each other and the surface carries on across them.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::facets::{Facet, sides};
use super::{Model, Sets};

/// Faces that meet with normals more opposed than this are two surfaces in contact, not one with a seam.
const FOLDED_BACK: f32 = -0.9;

struct OpenEdge {
    from: u32,
    to: u32,
    normal: Vec3,
    /// From the edge to the third corner.
    inward: Vec3,
    clear: bool,
    material: Option<usize>,
}

/// Two open edges that coincide.
struct Seam {
    /// The two vertices at each end.
    ends: [[u32; 2]; 2],
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Smooth,
    Folded,
    /// Smooth or a crease, once one of its faces is turned over.
    Miswound,
}

/// `collapsed` are the faces with two corners in one place, and `facets` the others. Gives whether any two neighbours
/// are wound against each other.
pub(super) fn join(model: &Model, places: &[u32], facets: &[Facet], collapsed: &[Facet], sets: &mut Sets) -> bool {
    let (edges, is_miswound) = open_edges(model, facets, sets);
    // Where the file has a face between two vertices they are no copies, and a shape may draw them apart.
    let corners = collapsed.iter().map(|facet| facet.corners.map(|vertex| sets.find(vertex)));
    let spanned: HashSet<[u32; 2]> = corners
        .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]])
        .filter(|[a, b]| a != b)
        .collect();
    let seams = seams(places, &edges).into_iter().filter(|seam| !seam.ends.iter().any(|end| spanned.contains(end)));
    let (folds, smooth): (Vec<_>, Vec<_>) = seams.partition(|seam| seam.kind == Kind::Folded);
    smooth.iter().flat_map(|seam| seam.ends).for_each(|[a, b]| sets.join(a, b));
    creases(&folds, sets).into_iter().for_each(|[a, b]| sets.join(a, b));
    is_miswound || smooth.iter().any(|seam| seam.kind == Kind::Miswound)
}

/// The edges that only one triangle has, and whether two run the same way along any other.
fn open_edges(model: &Model, facets: &[Facet], sets: &mut Sets) -> (Vec<OpenEdge>, bool) {
    let triangles: Vec<[u32; 3]> = facets.iter().map(|facet| facet.corners.map(|v| sets.find(v))).collect();
    let start = |side: u32| triangles.as_flattened()[side as usize];
    let (mut open, mut is_miswound) = (Vec::new(), false);
    for edge in sides(triangles.iter().copied()).chunk_by(|a, b| a.0 == b.0) {
        match *edge {
            [(_, only)] => open.push(only as usize),
            [(_, a), (_, b)] => is_miswound |= start(a) == start(b),
            _ => {}
        }
    }
    open.sort_unstable();
    let edge = |side: usize| {
        let (facet, triangle) = (&facets[side / 3], triangles[side / 3]);
        let [from, to, apex] = [0, 1, 2].map(|step| triangle[(side + step) % 3]);
        let [a, b, c] = facet.at(model);
        let normal = if facet.has_area(model) { (b - a).cross(c - a).normalize_or_zero() } else { Vec3::ZERO };
        let inward = model.positions[apex as usize] - model.positions[from as usize];
        let clear = model.is_clear(&model.pieces[facet.piece as usize]);
        OpenEdge { from, to, normal, inward, clear, material: facet.material(model) }
    };
    (open.into_iter().map(edge).collect(), is_miswound)
}

/// Pairs up open edges that coincide. Where more than two do, the smoothest and most alike pair wins.
fn seams(places: &[u32], edges: &[OpenEdge]) -> Vec<Seam> {
    /// Where many faces share an edge, it is no seam, and pairing them all would take quadratic time.
    const MOST_AT_ONE_EDGE: usize = 8;

    let place = |vertex: u32| places[vertex as usize];
    let key = |edge: &OpenEdge| [place(edge.from).min(place(edge.to)), place(edge.from).max(place(edge.to))];
    let mut order: Vec<([u32; 2], usize)> = edges.iter().map(key).zip(0..).collect();
    order.sort_unstable();
    let (mut seams, mut pairs) = (Vec::new(), Vec::new());
    for run in order.chunk_by(|a, b| a.0 == b.0) {
        let run = &run[..run.len().min(MOST_AT_ONE_EDGE)];
        let edge = |index: usize| &edges[run[index].1];
        // Two solids that touch along an edge, as shut lips do, may be smoother across the groove than round either.
        let is_contact = run.len() == 4 && (1..4).all(|index| edge(index).material == edge(0).material);
        for (a, b) in (0..run.len()).flat_map(|a| (a + 1..run.len()).map(move |b| (a, b))) {
            let (one, other) = (edge(a), edge(b));
            let smoothness = one.normal.dot(other.normal);
            let is_alike = one.material == other.material;
            // What two faces have in common counts first, and then how smooth they are.
            if place(one.from) == place(other.from) {
                let sharpest = if run.len() == 2 { FOLDED_BACK } else { 0.0 };
                let carries_on = -smoothness > sharpest && is_alike;
                pairs.extend(carries_on.then_some((3, -smoothness, Kind::Miswound, a, b)));
            } else if smoothness <= FOLDED_BACK {
                pairs.push((0, smoothness, Kind::Folded, a, b));
            } else {
                let merits = [one.clear == other.clear, is_alike, is_contact && one.normal.dot(other.inward) < 0.0];
                pairs.push((2 * merits.into_iter().filter(|&merit| merit).count(), smoothness, Kind::Smooth, a, b));
            }
        }
        pairs.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let mut taken = [false; MOST_AT_ONE_EDGE];
        for (.., kind, a, b) in pairs.drain(..) {
            if !taken[a] && !taken[b] {
                (taken[a], taken[b]) = (true, true);
                let (one, other) = (edge(a), edge(b));
                let [from, to] = if kind == Kind::Miswound { [other.from, other.to] } else { [other.to, other.from] };
                seams.push(Seam { ends: [[one.from, from], [one.to, to]], kind });
            }
        }
    }
    seams
}

/// The vertices to join along folds that are closed at both ends and too short to be lips or lids: sharp creases, such
/// as the corner of a mouth.
fn creases(folds: &[Seam], sets: &mut Sets) -> Vec<[u32; 2]> {
    /// In vertices. The simplest mouth has one in the middle of each lip and one to either side.
    const LONGEST: usize = 2;

    // Each place where the surface is still split, and the places next to it along its fold.
    let mut next: HashMap<[u32; 2], Vec<[u32; 2]>> = HashMap::new();
    for fold in folds {
        let [a, b] = fold.ends.map(|end| end.map(|vertex| sets.find(vertex))).map(|[a, b]| [a.min(b), a.max(b)]);
        next.entry(a).or_default().push(b);
        next.entry(b).or_default().push(a);
    }
    next.retain(|[a, b], _| a != b);
    let is_crease = |place: &[u32; 2]| {
        let mut run = vec![*place];
        for index in 0..=LONGEST {
            let Some(around) = run.get(index).map(|place| &next[place]) else { return true };
            if around.len() != 2 {
                return false;
            }
            run.extend(around.iter().filter(|end| next.contains_key(*end) && !run.contains(end)).collect::<Vec<_>>());
        }
        false
    };
    next.keys().copied().filter(is_crease).collect()
}

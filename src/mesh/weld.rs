//! Joins the vertices that an exporter split at seams.
//!
//! Position alone is not enough: shut lips and lids share positions and must stay apart. So two vertices are joined
//! only where two open edges run along each other in opposite directions and the surface carries on across them.

use std::collections::HashMap;

use glam::Vec3;

use super::{Model, Sets};

/// Faces that meet with normals more opposed than this are two surfaces in contact, not one with a seam.
const FOLDED_BACK: f32 = -0.9;

/// The map between a model's vertices and the points of its welded surface.
#[derive(Clone, Debug)]
pub(crate) struct Weld {
    /// For each vertex, its point.
    pub point_of: Vec<u32>,
    /// For each point, the first of its vertices.
    pub vertex_of: Vec<u32>,
    /// The model's triangles, in order, over points.
    pub triangles: Vec<[u32; 3]>,
}

struct OpenEdge {
    from: u32,
    to: u32,
    normal: Vec3,
    clear: bool,
}

/// Two open edges that coincide.
struct Seam {
    /// The two vertices at each end.
    ends: [[u32; 2]; 2],
    is_folded: bool,
}

impl Weld {
    pub fn new(model: &Model) -> Self {
        let mut sets = Sets::new(model.positions.len());
        let mut first = HashMap::new();
        for (vertex, source) in (0..).zip(&model.source_vertex) {
            sets.join(*first.entry(source).or_insert(vertex), vertex);
        }
        let edges = open_edges(model, &mut sets);
        let (folds, smooth): (Vec<_>, Vec<_>) = seams(model, &edges).into_iter().partition(|seam| seam.is_folded);
        smooth.iter().flat_map(|seam| seam.ends).for_each(|[a, b]| sets.join(a, b));
        creases(&folds, &mut sets).into_iter().for_each(|[a, b]| sets.join(a, b));
        let (point_of, vertex_of) = sets.numbered();
        let triangles = model.triangles.iter().map(|t| t.map(|v| point_of[v as usize])).collect();
        Self { point_of, vertex_of, triangles }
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
}

/// The edges that no other triangle runs back along.
fn open_edges(model: &Model, sets: &mut Sets) -> Vec<OpenEdge> {
    let triangles: Vec<[u32; 3]> = model.triangles.iter().map(|t| t.map(|v| sets.find(v))).collect();
    let sides = |&[a, b, c]: &[u32; 3]| [(a, b), (b, c), (c, a)];
    let mut all: Vec<(u32, u32)> = triangles.iter().flat_map(sides).collect();
    all.sort_unstable();
    let mut open = Vec::new();
    for piece in &model.pieces {
        for triangle in &triangles[piece.triangles.clone()] {
            let [a, b, c] = triangle.map(|v| model.positions[v as usize]);
            let (normal, clear) = ((b - a).cross(c - a).normalize_or_zero(), model.is_clear(piece));
            let unpaired = sides(triangle).into_iter().filter(|&(from, to)| all.binary_search(&(to, from)).is_err());
            open.extend(unpaired.map(|(from, to)| OpenEdge { from, to, normal, clear }));
        }
    }
    open
}

/// Pairs up open edges that coincide. Where more than two do, the smoothest and most alike pair wins.
fn seams(model: &Model, edges: &[OpenEdge]) -> Vec<Seam> {
    /// Where many faces share an edge, it is no seam, and pairing them all would take quadratic time.
    const MOST_AT_ONE_EDGE: usize = 8;

    // Adding zero turns -0.0 into 0.0.
    let key = |v: u32| (model.positions[v as usize] + 0.0).to_array().map(f32::to_bits);
    let mut at: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, edge) in edges.iter().enumerate() {
        at.entry((key(edge.from), key(edge.to))).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (a, edge) in edges.iter().enumerate() {
        let opposite = at.get(&(key(edge.to), key(edge.from))).into_iter().flatten();
        for &b in opposite.take(MOST_AT_ONE_EDGE).filter(|&&b| b > a) {
            let smoothness = edge.normal.dot(edges[b].normal);
            let is_folded = smoothness <= FOLDED_BACK;
            let is_alike = !is_folded && edge.clear == edges[b].clear;
            pairs.push((smoothness + if is_alike { 2.0 } else { 0.0 }, is_folded, a, b));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = vec![false; edges.len()];
    let mut seams = Vec::new();
    for (_, is_folded, a, b) in pairs {
        if !taken[a] && !taken[b] {
            (taken[a], taken[b]) = (true, true);
            seams.push(Seam { ends: [[edges[a].from, edges[b].to], [edges[a].to, edges[b].from]], is_folded });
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

#[cfg(test)]
mod tests {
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

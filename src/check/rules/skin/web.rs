//! Which vertices of a skin are joined to which, across seams too.

use std::borrow::Cow;

use super::body::Body;
use super::{cross_side_weight, stray_weight};
use crate::mesh::{Sets, Weld};
use crate::rig::Severity;

/// Weights that differ by less than this, as two roundings to 8 bits do, are the same.
const SAME_WEIGHTS: f32 = 0.01;

pub(super) struct Web<'a> {
    pub weld: Cow<'a, Weld>,
    /// Between weighted vertices: the sides of triangles, and the two sides of each seam.
    pub edges: Vec<[usize; 2]>,
    /// For each vertex, the connected piece of surface that it is in.
    pub shell_of: Vec<u32>,
    /// For each of those, how many vertices it has, and whether they all have the same weights.
    pub sizes: Vec<usize>,
    is_rigid: Vec<bool>,
}

impl<'a> Web<'a> {
    pub fn new(body: &Body<'a>) -> Self {
        let model = &body.rig.model;
        let weld = body.subject.map_or_else(|| Cow::Owned(Weld::new(model)), |own| Cow::Borrowed(&own.head.weld));
        let is_weighted = |edge: &[usize; 2]| edge.iter().all(|&vertex| body.skin_of(vertex).is_some());
        let sides = model.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<[usize; 2]> =
            sides.map(|[a, b]| [a.min(b) as usize, a.max(b) as usize]).filter(is_weighted).collect();
        edges.sort_unstable();
        edges.dedup();

        // Plates of armour that only abut are welded too. What tells them from a seam is that neither side bends.
        let count = body.points.len();
        let (plate_of, is_plate) = shells(body, &edges);
        let seams = (0..count).map(|vertex| [weld.vertex_of[weld.point_of[vertex] as usize] as usize, vertex]);
        let abut = |&[a, b]: &[usize; 2]| {
            is_plate[plate_of[a] as usize] && is_plate[plate_of[b] as usize] && jump(body, [a, b]) > SAME_WEIGHTS
        };
        edges.extend(seams.filter(|edge| edge[0] != edge[1] && is_weighted(edge) && !abut(edge)));
        let (shell_of, is_rigid) = shells(body, &edges);
        let mut sizes = vec![0; is_rigid.len()];
        shell_of.iter().for_each(|&shell| sizes[shell as usize] += 1);
        Self { weld, edges, shell_of, sizes, is_rigid }
    }

    /// Whether a vertex is in a loose part that moves as one: a tooth, an eyeball, a buckle.
    pub fn is_rigid(&self, vertex: usize) -> bool {
        self.is_rigid[self.shell_of[vertex] as usize]
    }

    /// How many places some vertices are, where those at a seam count once.
    pub fn count(&self, vertices: impl IntoIterator<Item = usize>) -> usize {
        let mut points: Vec<u32> = vertices.into_iter().map(|vertex| self.weld.point_of[vertex]).collect();
        points.sort_unstable();
        points.dedup();
        points.len()
    }

    /// For each vertex, the mean length of its edges.
    pub fn edge_lengths(&self, body: &Body<'_>) -> Vec<f32> {
        let mut sums = vec![(0.0, 0.0_f32); body.points.len()];
        for &[a, b] in &self.edges {
            let length = body.points[a].distance(body.points[b]);
            for end in [a, b].into_iter().filter(|_| length > 0.0) {
                sums[end] = (sums[end].0 + length, sums[end].1 + 1.0);
            }
        }
        sums.into_iter().map(|(sum, count)| sum / count.max(1.0)).collect()
    }

    /// The edges that have no stray or cross-side weight, which would tear them and is told by its own rule.
    pub fn sound_edges(&self, body: &Body<'_>) -> Vec<[usize; 2]> {
        let (logic, rule) = (&body.rig.logic, &stray_weight::RULE);
        let mut is_told = vec![false; body.points.len()];
        let mut told = cross_side_weight::told(body, self);
        if rule.severity_in(logic) != Some(Severity::Off) {
            let strays = stray_weight::strays(body, self, rule.limit_in(logic), &told);
            told.extend(strays.iter().flat_map(|stray| stray.vertices.iter().map(|&vertex| (stray.joint, vertex))));
        }
        told.iter().for_each(|&(_, vertex)| is_told[vertex] = true);
        self.edges.iter().copied().filter(|&[a, b]| !is_told[a] && !is_told[b]).collect()
    }
}

/// For each vertex its connected piece, and for each piece whether it is rigid.
fn shells(body: &Body<'_>, edges: &[[usize; 2]]) -> (Vec<u32>, Vec<bool>) {
    let mut sets = Sets::new(body.points.len());
    edges.iter().for_each(|&[a, b]| sets.join(a as u32, b as u32));
    let (shell_of, firsts) = sets.numbered();
    let mut is_rigid = vec![true; firsts.len()];
    for (vertex, &shell) in shell_of.iter().enumerate() {
        is_rigid[shell as usize] &= jump(body, [vertex, firsts[shell as usize] as usize]) <= SAME_WEIGHTS;
    }
    (shell_of, is_rigid)
}

/// The share of the weight that changes joints along an edge.
pub(super) fn jump(body: &Body<'_>, [a, b]: [usize; 2]) -> f32 {
    if body.rig.influences[a] == body.rig.influences[b] {
        return 0.0;
    }
    body.weights(a).map(|(joint, weight)| (weight - body.weight(b, joint)).max(0.0)).sum()
}

/// The joint that loses most along an edge and the one that gains most, the one nearer the root first. It is the
/// second that bends the edge.
pub(super) fn across(body: &Body<'_>, [a, b]: [usize; 2]) -> [usize; 2] {
    let mut joints = [[a, b], [b, a]].map(|[from, to]| {
        let lost = |(joint, weight): (usize, f32)| weight - body.weight(to, joint);
        super::body::worst(body.weights(from), lost).map_or(0, |(joint, _)| joint)
    });
    joints.sort_by_key(|&joint| (body.lineage(joint).count(), joint));
    joints
}

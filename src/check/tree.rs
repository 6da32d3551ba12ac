//! A bounding volume hierarchy that is built once and refitted to each pose.
//!
//! After van den Bergen, "Efficient Collision Detection of Complex Deformable Models using AABB Trees", 1997.

use std::cell::Cell;
use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::bounds::{Bounds, Four, Slabs};
use crate::mesh::{corner, corners};
use crate::numeric::simd::set_bits;

/// Testing this many triangles costs about as much as one more level of boxes.
const LEAF_SIZE: usize = 4;
/// The triangles of most leaves have no more corners between them.
const LEAF_POINTS: usize = 8;

pub(super) struct Tree {
    /// In the order of the leaves.
    pub triangles: Vec<[u32; 3]>,
    /// Depth first, so a node's first child is the next node.
    nodes: Vec<Node>,
    /// For each node that is such a leaf, its points, some more than once.
    points: Vec<Option<[u32; LEAF_POINTS]>>,
    /// The root's first.
    broods: Vec<Brood>,
}

struct Node {
    triangles: Range<usize>,
    /// The node after all of this one's descendants.
    after: usize,
}

/// The grandchildren of a node, which rays are tested against together.
#[derive(Clone, Copy)]
struct Brood {
    /// Where there are fewer than four, the rest are the empty node after all others.
    nodes: [u32; 4],
    /// For each, its own brood, or 0 if it is a leaf.
    broods: [u32; 4],
}

/// The boxes of a tree in one pose.
#[derive(Default)]
pub(super) struct Fit {
    /// For each node, and then an empty one. The first is the whole tree's.
    pub bounds: Vec<Bounds>,
    /// For each brood.
    fours: Vec<Four>,
}

/// A tree in one pose.
#[derive(Clone, Copy)]
pub(super) struct Fitted<'a> {
    pub tree: &'a Tree,
    pub points: &'a [Vec3],
    pub fit: &'a Fit,
}

/// Where a ray meets a triangle.
pub(super) struct Hit {
    pub triangle: [u32; 3],
    pub distance: f32,
    /// Whether it meets the triangle's back, and so leaves the solid.
    pub leaves: bool,
}

impl Tree {
    pub fn new(points: &[Vec3], triangles: Vec<[u32; 3]>) -> Self {
        Self::by_kind(points, triangles, |_| ())
    }

    /// Triangles of each `kind` are on a branch of their own, and the kinds are in order.
    pub fn by_kind<K: Ord>(points: &[Vec3], mut triangles: Vec<[u32; 3]>, kind: impl Fn(&[u32; 3]) -> K) -> Self {
        triangles.sort_by_cached_key(&kind);
        let cuts: Vec<usize> =
            (1..triangles.len()).filter(|&i| kind(&triangles[i - 1]) != kind(&triangles[i])).collect();
        let mut tree = Self { triangles, nodes: Vec::new(), points: Vec::new(), broods: Vec::new() };
        tree.split(points, 0..tree.triangles.len(), &cuts);
        tree.points = (0..tree.nodes.len()).map(|node| tree.points_of(node)).collect();
        tree.gather(0);
        tree
    }

    fn points_of(&self, node: usize) -> Option<[u32; LEAF_POINTS]> {
        let leaf = self.children(node).is_none().then(|| self.nodes[node].triangles.clone())?;
        let mut points = self.triangles[leaf].concat();
        points.sort_unstable();
        points.dedup();
        (1..=LEAF_POINTS).contains(&points.len()).then(|| std::array::from_fn(|index| points[index % points.len()]))
    }

    /// Adds the brood of a node and those under it, and gives its number.
    fn gather(&mut self, node: usize) -> u32 {
        let below = |node: usize| self.children(node).map_or(vec![node], Vec::from);
        let (nodes, own) = (Vec::from_iter(below(node).into_iter().flat_map(below)), self.broods.len());
        self.broods.push(Brood { nodes: [self.nodes.len() as u32; 4], broods: [0; 4] });
        for (slot, node) in nodes.into_iter().enumerate() {
            self.broods[own].nodes[slot] = node as u32;
            self.broods[own].broods[slot] = self.children(node).map_or(0, |_| self.gather(node));
        }
        own as u32
    }

    /// `cuts` are the places within the range at which another kind starts.
    fn split(&mut self, points: &[Vec3], range: Range<usize>, cuts: &[usize]) {
        let node = self.nodes.len();
        self.nodes.push(Node { triangles: range.clone(), after: 0 });
        if let (before, [cut, after @ ..]) = cuts.split_at(cuts.len() / 2) {
            self.split(points, range.start..*cut, before);
            self.split(points, *cut..range.end, after);
        } else if range.len() > LEAF_SIZE {
            let triangles = &mut self.triangles[range.clone()];
            let bounds = Bounds::of(points, triangles);
            let axis = (bounds.high - bounds.low).max_position();
            let along = |triangle: &[u32; 3]| triangle.iter().map(|&point| points[point as usize][axis]).sum::<f32>();
            let half = range.len().div_ceil(2 * LEAF_SIZE) * LEAF_SIZE;
            triangles.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            self.split(points, range.start..range.start + half, &[]);
            self.split(points, range.start + half..range.end, &[]);
        }
        self.nodes[node].after = self.nodes.len();
    }

    #[inline]
    fn children(&self, node: usize) -> Option<[usize; 2]> {
        (self.nodes[node].after > node + 1).then(|| [node + 1, self.nodes[node + 1].after])
    }

    pub fn fit(&self, points: &[Vec3], fit: &mut Fit) {
        self.fit_nodes(&mut fit.bounds, |node| match &self.points[node] {
            Some(own) => Bounds::around(own.iter().map(|&point| corner(points, point))),
            None => Bounds::of(points, &self.triangles[self.nodes[node].triangles.clone()]),
        });
        let four = |Brood { nodes, .. }: &Brood| {
            let of = |slot: usize| &fit.bounds[nodes[slot] as usize];
            Four::of([of(0), of(1), of(2), of(3)])
        };
        fit.fours.clear();
        fit.fours.extend(self.broods.iter().map(four));
    }

    /// The bounds of anything that each triangle has, from those `of` the triangles of each leaf.
    pub fn fit_by(&self, bounds: &mut Vec<Bounds>, of: impl Fn(Range<usize>) -> Bounds) {
        self.fit_nodes(bounds, |node| of(self.nodes[node].triangles.clone()));
    }

    #[inline]
    fn fit_nodes(&self, bounds: &mut Vec<Bounds>, of_leaf: impl Fn(usize) -> Bounds) {
        bounds.resize(self.nodes.len() + 1, Bounds::EMPTY);
        for node in (0..self.nodes.len()).rev() {
            bounds[node] = match self.children(node) {
                Some([first, second]) => bounds[first].with(bounds[second]),
                None => of_leaf(node),
            };
        }
    }

    /// Visits each two leaves all of whose pairs of nodes `meet` and are not ruled out by their triangles, and each
    /// such leaf with itself. The earlier comes first.
    pub fn pairs(
        &self,
        meet: impl Fn(usize, usize) -> bool,
        is_ruled_out: impl Fn([&Range<usize>; 2]) -> bool,
        mut visit: impl FnMut(Range<usize>, Range<usize>),
    ) {
        // A pair is written whether it meets or not, and then counted or not: no branch here could be predicted.
        let (mut stack, mut height) = (vec![[0, 0]; 64], usize::from(!self.triangles.is_empty() && meet(0, 0)));
        while height > 0 {
            height -= 1;
            let [a, b] = stack[height];
            let (ours, theirs) = (&self.nodes[a].triangles, &self.nodes[b].triangles);
            if is_ruled_out([ours, theirs]) {
                continue;
            }
            if height + 3 > stack.len() {
                stack.resize(2 * stack.len(), [0, 0]);
            }
            let mut push = |a: usize, b: usize| {
                stack[height] = [a, b];
                height += usize::from(meet(a, b));
            };
            let [first, second] = match (self.children(a), self.children(b)) {
                (None, None) => {
                    visit(ours.clone(), theirs.clone());
                    continue;
                }
                (Some([first, second]), _) if a == b => {
                    push(first, first);
                    [[first, second], [second, second]]
                }
                (Some([first, second]), other) if other.is_none() || ours.len() >= theirs.len() => {
                    [[first, b], [second, b]]
                }
                (_, other) => other.map_or([[a, b]; 2], |[first, second]| [[a, first], [a, second]]),
            };
            push(first[0], first[1]);
            push(second[0], second[1]);
        }
    }
}

impl Fitted<'_> {
    /// Visits each triangle that a ray meets, in no useful order, until one gives `true`.
    pub fn cast(&self, from: Vec3, direction: Vec3, mut visit: impl FnMut(Hit) -> bool) -> bool {
        let (from, direction) = (Vec3A::from(from), Vec3A::from(direction));
        let ray = Slabs::new(from, direction);
        self.walk(
            |four| four.entered_by(&ray, f32::INFINITY),
            |leaf| {
                self.tree.triangles[leaf]
                    .iter()
                    .any(|triangle| self.hit(triangle, from, direction).is_some_and(&mut visit))
            },
        )
    }

    /// The nearest triangle that a ray meets within some `distance`.
    pub fn first(&self, from: Vec3, direction: Vec3, distance: f32) -> Option<Hit> {
        /// The box of a flat triangle may be entered a rounding later than the triangle is met.
        const SLACK: f32 = 1.001;

        let (from, direction) = (Vec3A::from(from), Vec3A::from(direction));
        let (ray, least, mut first) = (Slabs::new(from, direction), Cell::new(distance), None);
        let nearer = |leaf: Range<usize>| {
            for triangle in &self.tree.triangles[leaf] {
                if let Some(hit) = self.hit(triangle, from, direction).filter(|hit| hit.distance < least.get()) {
                    least.set(hit.distance);
                    first = Some(hit);
                }
            }
            false
        };
        self.walk(|four| four.entered_by(&ray, SLACK * least.get()), nearer);
        first
    }

    /// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
    #[inline(always)]
    fn hit(&self, &triangle: &[u32; 3], from: Vec3A, direction: Vec3A) -> Option<Hit> {
        let [a, b, c] = corners(self.points, &triangle);
        let (p, q) = (direction.cross(c - a), (from - a).cross(b - a));
        let determinant = p.dot(b - a);
        let [u, v, distance] = (Vec3A::new(p.dot(from - a), q.dot(direction), q.dot(c - a)) / determinant).to_array();
        let within = (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0) & (distance > 0.0);
        within.then_some(Hit { triangle, distance, leaves: determinant < 0.0 })
    }

    /// Visits the triangles of each leaf that meets a leaf of `other`: all that can cross it.
    pub fn near(&self, other: &Fitted<'_>, visit: impl FnMut(Range<usize>)) {
        self.within(|bounds| other.walk(|theirs| theirs.meeting(bounds), |_| true), visit);
    }

    /// Visits the triangles of each leaf all of whose nodes it `enters`, in order.
    pub fn within(&self, enters: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(Range<usize>)) {
        let mut node = 0;
        while let Some(Node { triangles, after }) = self.tree.nodes.get(node) {
            let is_entered = enters(&self.fit.bounds[node]);
            if is_entered && node + 1 == *after {
                visit(triangles.clone());
            }
            node = if is_entered { node + 1 } else { *after };
        }
    }

    /// Goes down through the boxes that it `enters`, until the triangles of a leaf give `true`.
    #[inline(always)]
    fn walk(&self, enters: impl Fn(&Four) -> u32, mut leaf: impl FnMut(Range<usize>) -> bool) -> bool {
        /// Each brood leaves at most three behind, and halving goes no deeper than 32 levels within a kind or above.
        const DEEPEST: usize = 3 * 32 + 1;

        let (mut stack, mut height) = ([0; DEEPEST], 1);
        while height > 0 {
            height -= 1;
            let (brood, four) = (&self.tree.broods[stack[height] as usize], &self.fit.fours[stack[height] as usize]);
            for slot in set_bits(enters(four).into()) {
                if brood.broods[slot] != 0 {
                    stack[height] = brood.broods[slot];
                    height += 1;
                } else if self.tree.nodes.get(brood.nodes[slot] as usize).is_some_and(|own| leaf(own.triangles.clone()))
                {
                    return true;
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rays_and_pairs_find_what_trying_every_triangle_does() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3::new(dice.f32(), dice.f32(), dice.f32()) - 0.5;
        for count in [0, 1, 5, 9, 700] {
            let rest: Vec<Vec3> = (0..count).flat_map(|_| [vector(); 3].map(|at| at + 0.3 * vector())).collect();
            let triangles = (0..count).map(|t| [3 * t, 3 * t + 1, if t % 2 == 1 { 3 * t - 1 } else { 3 * t + 2 }]);
            let tree = Tree::by_kind(&rest, triangles.collect(), |triangle| triangle[0] % 5);
            let (points, mut fit) = (Vec::from_iter(rest.iter().map(|&at| at + 0.1 * vector())), Fit::default());
            tree.fit(&points, &mut fit);
            let (fitted, mut hits) = (Fitted { tree: &tree, points: &points, fit: &fit }, 0);
            for ray in 0..300 {
                let (from, way, mut found) = (vector(), if ray < 30 { -Vec3::Y } else { vector() }, Vec::new());
                fitted.cast(from, way, |hit| (found.push(hit.triangle), false).1);
                let all =
                    tree.triangles.iter().filter(|triangle| fitted.hit(triangle, from.into(), way.into()).is_some());
                assert!(all.clone().count() == found.len() && all.into_iter().all(|triangle| found.contains(triangle)));
                let distances = found.iter().filter_map(|own| Some(fitted.hit(own, from.into(), way.into())?.distance));
                let least = distances.filter(|&distance| distance < 0.5).reduce(f32::min);
                assert_eq!(fitted.first(from, way, 0.5).map(|hit| hit.distance), least);
                hits += found.len();
            }
            let boxes: Vec<Bounds> = tree.triangles.iter().map(|&triangle| Bounds::of(&points, &[triangle])).collect();
            let meeting = |ours: Range<usize>, theirs: Range<usize>| {
                ours.flat_map(|a| theirs.clone().map(move |b| (a, b)))
                    .filter(|&(a, b)| a < b && boxes[a].meets(&boxes[b]))
                    .count()
            };
            let mut pairs = 0;
            tree.pairs(|a, b| fit.bounds[a].meets(&fit.bounds[b]), |_| false, |a, b| pairs += meeting(a, b));
            assert_eq!(pairs, meeting(0..boxes.len(), 0..boxes.len()));
            assert!(count < 700 || (hits > 300 && pairs > 300));
        }
    }
}

//! A bounding volume hierarchy that is built once and refitted to each pose.
//!
//! After van den Bergen, "Efficient Collision Detection of Complex Deformable Models using AABB Trees", 1997.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use crate::mesh::corners;

/// Testing this many triangles costs about as much as one more level of boxes.
const LEAF_SIZE: usize = 4;

pub(super) struct Tree {
    /// In the order of the leaves.
    pub triangles: Vec<[u32; 3]>,
    /// Depth first, so a node's first child is the next node.
    nodes: Vec<Node>,
}

struct Node {
    triangles: Range<usize>,
    /// The node after all of this one's descendants.
    after: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

/// A tree in one pose.
#[derive(Clone, Copy)]
pub(super) struct Fitted<'a> {
    pub tree: &'a Tree,
    pub points: &'a [Vec3],
    /// What [`Tree::fit`] made of the points.
    pub bounds: &'a [Bounds],
}

/// Where a ray meets a triangle.
pub(super) struct Hit {
    pub triangle: [u32; 3],
    pub distance: f32,
    /// Whether it meets the triangle's back, and so leaves the solid.
    pub leaves: bool,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN };

    #[inline]
    pub fn of(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        triangles.iter().fold(Self::EMPTY, |bounds, triangle| bounds.with(Self::of_one(corners(points, triangle))))
    }

    #[inline]
    pub fn of_one([a, b, c]: [Vec3A; 3]) -> Self {
        Self { low: a.min(b).min(c), high: a.max(b).max(c) }
    }

    pub fn around(places: impl Iterator<Item = Vec3A>) -> Self {
        places.fold(Self::EMPTY, |bounds, at| bounds.with(Self { low: at, high: at }))
    }

    /// No vector in these bounds has a lower dot product with one in the others.
    #[inline]
    pub fn least_dot(&self, other: &Self) -> f32 {
        let least = |own: Vec3A| (own * other.low).min(own * other.high);
        least(self.low).min(least(self.high)).element_sum()
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }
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
        let mut tree = Self { triangles, nodes: Vec::new() };
        tree.split(points, 0..tree.triangles.len(), &cuts);
        tree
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

    /// The bounds of each node in a pose. The first is the whole tree's.
    pub fn fit(&self, points: &[Vec3], bounds: &mut Vec<Bounds>) {
        self.fit_by(bounds, |leaf| Bounds::of(points, &self.triangles[leaf]));
    }

    /// The bounds of anything that each triangle has, from those `of` the triangles of each leaf.
    pub fn fit_by(&self, bounds: &mut Vec<Bounds>, of: impl Fn(Range<usize>) -> Bounds) {
        bounds.resize(self.nodes.len(), Bounds::EMPTY);
        for node in (0..self.nodes.len()).rev() {
            bounds[node] = match self.children(node) {
                Some([first, second]) => bounds[first].with(bounds[second]),
                None => of(self.nodes[node].triangles.clone()),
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
                (Some([first, second]), other) if other.is_none() || ours.len() >= theirs.len() => [[first, b], [second, b]],
                (_, other) => other.unwrap_or_default().map(|child| [a, child]),
            };
            push(first[0], first[1]);
            push(second[0], second[1]);
        }
    }
}

impl Fitted<'_> {
    /// Visits each triangle that a ray meets, in no useful order, until one gives `true`.
    pub fn cast(&self, from: Vec3, direction: Vec3, mut visit: impl FnMut(Hit) -> bool) -> bool {
        // A zero in the direction would make the test of a box that the ray grazes NaN.
        let (origin, inverse) = (Vec3A::from(from), Vec3A::from(direction).recip().clamp(Vec3A::MIN, Vec3A::MAX));
        let enters = |bounds: &Bounds| {
            let (a, b) = ((bounds.low - origin) * inverse, (bounds.high - origin) * inverse);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element()
        };
        self.walk(enters, |leaf| {
            self.tree.triangles[leaf].iter().filter_map(|&t| self.hit(t, origin, direction.into())).any(&mut visit)
        })
    }

    /// The nearest triangle that a ray meets.
    pub fn first(&self, from: Vec3, direction: Vec3) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.cast(from, direction, |hit| {
            if first.as_ref().is_none_or(|first| hit.distance < first.distance) {
                first = Some(hit);
            }
            false
        });
        first
    }

    /// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
    #[inline]
    fn hit(&self, triangle: [u32; 3], from: Vec3A, direction: Vec3A) -> Option<Hit> {
        let [a, b, c] = corners(self.points, &triangle);
        let (p, q) = (direction.cross(c - a), (from - a).cross(b - a));
        let determinant = p.dot(b - a);
        let [u, v, distance] = (Vec3A::new(p.dot(from - a), q.dot(direction), q.dot(c - a)) / determinant).to_array();
        let within = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0;
        within.then_some(Hit { triangle, distance, leaves: determinant < 0.0 })
    }

    /// Visits the triangles of each leaf that meets a leaf of `other`: all that can cross it.
    pub fn near(&self, other: &Fitted<'_>, visit: impl FnMut(Range<usize>)) {
        self.within(|bounds| other.walk(|theirs| theirs.meets(bounds), |_| true), visit);
    }

    /// Visits the triangles of each leaf all of whose nodes it `enters`, in order.
    pub fn within(&self, enters: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(Range<usize>)) {
        self.walk(enters, |leaf| {
            visit(leaf);
            false
        });
    }

    /// Goes down through the nodes that it `enters`, until the triangles of a leaf give `true`.
    fn walk(&self, enters: impl Fn(&Bounds) -> bool, mut leaf: impl FnMut(Range<usize>) -> bool) -> bool {
        let mut node = 0;
        while let Some((Node { triangles, after }, bounds)) = self.tree.nodes.get(node).zip(self.bounds.get(node)) {
            if !enters(bounds) {
                node = *after;
            } else if node + 1 == *after && leaf(triangles.clone()) {
                return true;
            } else {
                node += 1;
            }
        }
        false
    }
}

//! A bounding volume hierarchy that is built once and refitted to each pose.
//!
//! After van den Bergen, "Efficient Collision Detection of Complex Deformable Models using AABB Trees", 1997.

use std::ops::Range;

use glam::{Vec3, Vec3A};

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
    const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN };

    pub fn of(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let corners = triangles.as_flattened().iter().map(|&point| Vec3A::from(points[point as usize]));
        corners.fold(Self::EMPTY, |bounds, at| bounds.with(Self { low: at, high: at }))
    }

    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn meets(&self, other: &Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }
}

impl Tree {
    pub fn new(points: &[Vec3], triangles: Vec<[u32; 3]>) -> Self {
        let mut tree = Self { triangles, nodes: Vec::new() };
        tree.split(points, 0..tree.triangles.len());
        tree
    }

    fn split(&mut self, points: &[Vec3], range: Range<usize>) {
        let node = self.nodes.len();
        self.nodes.push(Node { triangles: range.clone(), after: 0 });
        if range.len() > LEAF_SIZE {
            let triangles = &mut self.triangles[range.clone()];
            let bounds = Bounds::of(points, triangles);
            let axis = (bounds.high - bounds.low).max_position();
            let along = |triangle: &[u32; 3]| triangle.iter().map(|&point| points[point as usize][axis]).sum::<f32>();
            let half = range.len().div_ceil(2 * LEAF_SIZE) * LEAF_SIZE;
            triangles.select_nth_unstable_by(half, |a, b| along(a).total_cmp(&along(b)));
            self.split(points, range.start..range.start + half);
            self.split(points, range.start + half..range.end);
        }
        self.nodes[node].after = self.nodes.len();
    }

    fn children(&self, node: usize) -> Option<[usize; 2]> {
        (self.nodes[node].after > node + 1).then(|| [node + 1, self.nodes[node + 1].after])
    }

    /// The bounds of each node in a pose. The first is the whole tree's.
    pub fn fit(&self, points: &[Vec3], bounds: &mut Vec<Bounds>) {
        bounds.resize(self.nodes.len(), Bounds::EMPTY);
        for node in (0..self.nodes.len()).rev() {
            bounds[node] = match self.children(node) {
                Some([first, second]) => bounds[first].with(bounds[second]),
                None => Bounds::of(points, &self.triangles[self.nodes[node].triangles.clone()]),
            };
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

    /// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
    fn hit(&self, triangle: [u32; 3], from: Vec3A, direction: Vec3A) -> Option<Hit> {
        let [a, b, c] = triangle.map(|point| Vec3A::from(self.points[point as usize]));
        let (p, q) = (direction.cross(c - a), (from - a).cross(b - a));
        let determinant = p.dot(b - a);
        let [u, v, distance] = (Vec3A::new(p.dot(from - a), q.dot(direction), q.dot(c - a)) / determinant).to_array();
        let within = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0;
        within.then_some(Hit { triangle, distance, leaves: determinant < 0.0 })
    }

    /// Visits the triangles of each leaf that meets a leaf of `other`: all that can cross it.
    pub fn near(&self, other: &Fitted<'_>, mut visit: impl FnMut(Range<usize>)) {
        self.walk(
            |bounds| other.walk(|theirs| theirs.meets(bounds), |_| true),
            |leaf| {
                visit(leaf);
                false
            },
        );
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

//! The opaque surfaces of the ICT head, told apart by their materials, and the geometry of one pose.

use std::collections::HashMap;

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Triangle;
use rigsmith::{Evaluator, Rig};

/// A point that moves less is left at rest. Scanned shapes move the whole head by some hundredths of a millimetre, and
/// two triangles that are both at rest need not be tried again.
const STILL_MM: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Skin,
    /// With the gums and the tongue.
    Teeth,
    /// The left is 0.
    Eyeball(usize),
}

/// Welded by position. Lengths are in millimetres, with the eyes 63 apart.
pub struct Head {
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
    /// For each point, the points and the triangles round it.
    pub neighbours: Vec<Vec<u32>>,
    pub fans: Vec<Vec<u32>>,
    pub eyes: [Vec3; 2],
    pub rest: Vec<Vec3>,
    /// From the file's lengths.
    pub scale: f32,
    vertex_of: Vec<usize>,
}

/// An edge that goes through a triangle of skin.
#[derive(Clone, Copy)]
pub struct Cut {
    /// Its end in front of the triangle, then the one behind.
    pub ends: [u32; 2],
    pub through: u32,
    /// The triangle that the edge is a side of.
    of: u32,
}

pub struct Posed<'a> {
    head: &'a Head,
    pub points: Vec<Vec3>,
    /// For each triangle, whether it is anywhere but at rest.
    moved: Vec<bool>,
    /// The skin, and all the rest.
    trees: [Bvh; 2],
    workspace: BvhWorkspace,
    at_rest: Vec<Cut>,
}

impl Head {
    pub fn new(rig: &Rig, glb: &[u8]) -> Self {
        let mut of_vertex = Vec::new();
        for primitive in gltf::Gltf::from_slice(glb).unwrap().meshes().flat_map(|mesh| mesh.primitives()) {
            let part = match primitive.material().name().unwrap() {
                "M_Face" | "M_BackHead" => Some(Part::Skin),
                "M_Teeth" | "M_GumsTongue" => Some(Part::Teeth),
                "M_ScleraLeft" | "M_IrisLeft" => Some(Part::Eyeball(0)),
                "M_ScleraRight" | "M_IrisRight" => Some(Part::Eyeball(1)),
                _ => None,
            };
            of_vertex.extend(std::iter::repeat_n(part, primitive.get(&gltf::Semantic::Positions).unwrap().count()));
        }
        let positions = Evaluator::new(rig).evaluate().positions().to_vec();
        assert_eq!(positions.len(), of_vertex.len());
        let (mut points, mut vertex_of, mut parts, mut triangles) =
            (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        for triangle in rig.triangles() {
            let Some(part) = of_vertex[triangle[0] as usize] else { continue };
            triangles.push(triangle.map(|vertex| {
                *points.entry((part, positions[vertex as usize].map(f32::to_bits))).or_insert_with(|| {
                    vertex_of.push(vertex as usize);
                    parts.push(part);
                    parts.len() as u32 - 1
                })
            }));
        }
        let mut neighbours = vec![Vec::new(); parts.len()];
        for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]]) {
            if !neighbours[from as usize].contains(&to) {
                neighbours[from as usize].push(to);
            }
        }
        let mut fans = vec![Vec::new(); parts.len()];
        for (triangle, corners) in (0..).zip(&triangles) {
            corners.iter().for_each(|&corner| fans[corner as usize].push(triangle));
        }
        let rest: Vec<Vec3> = vertex_of.iter().map(|&vertex| positions[vertex].into()).collect();
        let eyes = [0, 1].map(|side| {
            let ball = rest.iter().zip(&parts).filter(|(_, part)| **part == Part::Eyeball(side)).map(|(&at, _)| at);
            let [low, high] = [Vec3::min, Vec3::max].map(|pick| ball.clone().reduce(pick).unwrap());
            low.midpoint(high).with_z(low.z + 0.5 * (high.x - low.x))
        });
        let scale = 63.0 / eyes[0].distance(eyes[1]);
        let (eyes, rest) = (eyes.map(|at| at * scale), rest.into_iter().map(|at| at * scale).collect());
        Self { triangles, parts, neighbours, fans, eyes, rest, scale, vertex_of }
    }

    pub fn is_skin(&self, triangle: u32) -> bool {
        self.parts[self.triangles[triangle as usize][0] as usize] == Part::Skin
    }

    pub fn at_rest(&self) -> Posed<'_> {
        let (points, moved) = (self.rest.clone(), vec![false; self.triangles.len()]);
        let (trees, workspace, at_rest) = Default::default();
        let mut posed = Posed { head: self, points, moved, trees, workspace, at_rest };
        posed.trees = [true, false].map(|is_skin| {
            let own = (0..self.triangles.len() as u32).filter(|&triangle| self.is_skin(triangle) == is_skin);
            Bvh::from_iter(BvhBuildStrategy::Binned, own.map(|own| (own as usize, posed.triangle(own).local_aabb())))
        });
        posed.at_rest = posed.find_cuts::<true>();
        posed
    }
}

impl Posed<'_> {
    pub fn update(&mut self, positions: &[[f32; 3]]) {
        let head = self.head;
        let mut moved = vec![false; head.rest.len()];
        for (point, (&vertex, &rest)) in head.vertex_of.iter().zip(&head.rest).enumerate() {
            let at = Vec3::from(positions[vertex]) * head.scale;
            moved[point] = at.distance_squared(rest) > STILL_MM * STILL_MM;
            self.points[point] = if moved[point] { at } else { rest };
        }
        for (triangle, &[a, b, c]) in (0..).zip(&head.triangles) {
            let moves = moved[a as usize] || moved[b as usize] || moved[c as usize];
            if std::mem::replace(&mut self.moved[triangle as usize], moves) || moves {
                let bounds = self.triangle(triangle).local_aabb();
                let tree = &mut self.trees[usize::from(!head.is_skin(triangle))];
                // The tree marks a leaf as changed only if it is given a margin, and leaves the box that it had.
                tree.update_partially_if_present(if moves { Aabb::new_invalid() } else { bounds }, triangle, 0.0);
                tree.update_partially_if_present(bounds, triangle, if moves { f32::EPSILON } else { 0.0 });
            }
        }
        self.trees.iter_mut().for_each(|tree| tree.refit(&mut self.workspace));
    }

    pub fn triangle(&self, triangle: u32) -> Triangle {
        at(&self.points, self.head.triangles[triangle as usize])
    }

    pub fn normal(&self, triangle: u32) -> Vec3 {
        self.triangle(triangle).scaled_normal().normalize_or_zero()
    }

    /// Every edge of any part that goes through the skin. An edge is told once for each triangle that it cuts.
    pub fn cuts(&mut self) -> Vec<Cut> {
        let mut cuts = self.find_cuts::<false>();
        cuts.extend(
            self.at_rest.iter().filter(|cut| !self.moved[cut.of as usize] && !self.moved[cut.through as usize]),
        );
        cuts
    }

    /// Those of all triangles, or of the pairs in which one has moved.
    fn find_cuts<const ALL: bool>(&mut self) -> Vec<Cut> {
        let moved = &self.moved;
        let is_wanted = |a: u32, b: u32| ALL || moved[a as usize] || moved[b as usize];
        let (triangles, points, mut cuts) = (&self.head.triangles, &self.points, Vec::new());
        let mut cut = |of: u32, through: u32| {
            let (own, corners) = (triangles[of as usize], triangles[through as usize]);
            if let Some(ends) = edge_through(points, own, corners) {
                cuts.push(Cut { ends, through, of });
            }
        };
        let [skin, others] = &self.trees;
        let mut both_ways = |a: u32, b: u32| {
            if is_wanted(a, b) {
                cut(a, b);
                cut(b, a);
            }
        };
        match ALL {
            true => skin.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut both_ways),
            false => skin.traverse_bvtt_single_tree::<true>(&mut self.workspace, &mut both_ways),
        }
        let pairs = others.leaf_pairs(skin, |a, b| (ALL || a.is_changed() || b.is_changed()) && a.intersects(b));
        pairs.filter(|&(part, skin)| is_wanted(part, skin)).for_each(|(part, skin)| cut(part, skin));
        cuts
    }

    /// The first `wanted` triangle along a ray, and how far it is.
    pub fn cast(&self, from: Vec3, direction: Vec3, wanted: impl Fn(u32) -> bool) -> Option<(u32, f32)> {
        /// A ray in the plane of symmetry runs along edges, and can slip between two triangles.
        const ASIDE_MM: Vec3 = Vec3::new(0.001, 0.0, 0.0);

        let ray = Ray::new(from + ASIDE_MM, direction);
        let hit = |triangle: u32, most: f32| {
            wanted(triangle).then(|| self.triangle(triangle).cast_local_ray(&ray, most, false)).flatten()
        };
        self.trees.iter().filter_map(|tree| tree.cast_ray(&ray, f32::MAX, hit)).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A direction from which a point is seen, of 15 that go to 70 degrees either side and 30 up and down.
    pub fn view_of(&self, at: Vec3) -> Option<Vec3> {
        /// Clears the point's own triangles.
        const START_MM: f32 = 0.02;

        let angles = [0.0_f32, -30.0, 30.0]
            .into_iter()
            .flat_map(|up| [0.0_f32, -35.0, 35.0, -70.0, 70.0].map(|round| [up, round]));
        let mut views = angles.map(|angles| {
            let [(y, level), (x, z)] = angles.map(|degrees| degrees.to_radians().sin_cos());
            Vec3::new(x * level, y, z * level)
        });
        views.find(|&view| self.cast(at + view * START_MM, view, |_| true).is_none())
    }
}

#[inline]
fn at(points: &[Vec3], [a, b, c]: [u32; 3]) -> Triangle {
    Triangle { a: points[a as usize], b: points[b as usize], c: points[c as usize] }
}

/// The edge of a triangle that goes through `other` from its front to its back. The edge that comes out again runs
/// that way round the next triangle.
#[inline]
fn edge_through(points: &[Vec3], [a, b, c]: [u32; 3], other: [u32; 3]) -> Option<[u32; 2]> {
    let plane = at(points, other);
    let normal = (plane.b - plane.a).cross(plane.c - plane.a);
    let is_before = |point: u32| (points[point as usize] - plane.a).dot(normal) > 0.0;
    let [from, to] = match (is_before(a), is_before(b), is_before(c)) {
        (true, false, _) => [a, b],
        (_, true, false) => [b, c],
        (false, _, true) => [c, a],
        _ => return None,
    };
    let is_shared = |point: u32| point == other[0] || point == other[1] || point == other[2];
    let (front, back) = (points[from as usize], points[to as usize]);
    let cuts = !is_shared(from) && !is_shared(to) && plane.intersects_local_ray(&Ray::new(front, back - front), 1.0);
    cuts.then_some([from, to])
}

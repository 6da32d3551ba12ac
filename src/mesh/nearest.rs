//! Nearest points and rays on a set of triangles.

use std::borrow::Cow;

use glam::{Vec3, Vec3A};
use parry3d::query::{PointQueryWithLocation, Ray, RayCast};
use parry3d::shape::TriMesh;

use super::corner;

#[derive(Clone)]
pub(crate) struct Nearest(TriMesh);

/// A place on a surface, as a blend of three of its points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub points: [u32; 3],
    pub shares: [f32; 3],
}

impl Anchor {
    /// `t` of the way from one point to another.
    pub fn between(from: u32, to: u32, t: f32) -> Self {
        Self { points: [from, to, to], shares: [1.0 - t, t, 0.0] }
    }

    /// The place on a chain of points that is nearest to `to`, and how far it is.
    pub fn on_chain(chain: &[u32], positions: &[Vec3], to: Vec3) -> (Self, f32) {
        let (to, mut from) = (Vec3A::from(to), corner(positions, chain[0]));
        let mut best = (Self::between(chain[0], chain[0], 0.0), f32::INFINITY);
        for pair in chain.windows(2) {
            let (a, b) = (std::mem::replace(&mut from, corner(positions, pair[1])), from);
            let t = ((to - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let square = to.distance_squared(a.lerp(b, t));
            if square < best.1 {
                best = (Self::between(pair[0], pair[1], t), square);
            }
        }
        (best.0, best.1.sqrt())
    }

    /// Places that cover a triangle evenly, about `spacing` apart.
    pub fn spread(points: &[Vec3], triangle: [u32; 3], spacing: f32) -> impl Iterator<Item = Self> + use<> {
        /// The most along one edge, which bounds the work on a triangle of any size.
        const MOST: f32 = 12.0;

        let [a, b, c] = triangle.map(|point| points[point as usize]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let rows = ((longest / spacing).round().min(MOST) as u8).max(1);
        (0..rows).flat_map(move |i| (0..rows - i).map(move |j| [i, j, rows - 1 - i - j])).map(move |place| Self {
            points: triangle,
            shares: place.map(|steps| (f32::from(steps) + 1.0 / 3.0) / f32::from(rows)),
        })
    }

    pub fn parts(&self) -> impl Iterator<Item = (usize, f32)> {
        self.points.into_iter().map(|point| point as usize).zip(self.shares)
    }

    /// What a per-point value is at this place.
    pub fn read(&self, values: &[Vec3]) -> Vec3 {
        let part = |corner: usize| values[self.points[corner] as usize] * self.shares[corner];
        part(0) + part(1) + part(2)
    }
}

impl Nearest {
    /// `None` if no triangle has any area.
    pub fn new(points: &[Vec3], triangles: impl IntoIterator<Item = [u32; 3]>) -> Option<Self> {
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            (b - a).cross(c - a).try_normalize().is_some()
        };
        TriMesh::new(points.to_vec(), triangles.into_iter().filter(has_area).collect()).ok().map(Self)
    }

    /// The same triangles at other `points`. The tree is refitted and not built again, if they have moved at all.
    pub fn at(&self, points: &[Vec3]) -> Cow<'_, Self> {
        if self.0.flat_indices().iter().all(|&point| self.0.vertices()[point as usize] == points[point as usize]) {
            return Cow::Borrowed(self);
        }
        let mut moved = self.clone();
        moved.0.set_vertices(points);
        Cow::Owned(moved)
    }

    /// The nearest place to `point`, and how far it is.
    pub fn to(&self, point: Vec3) -> (Anchor, f32) {
        let (projection, (triangle, location)) = self.0.project_local_point_and_get_location(point, true);
        let shares = location.barycentric_coordinates().filter(|shares| shares.iter().all(|share| share.is_finite()));
        let anchor = Anchor { points: self.0.indices()[triangle as usize], shares: shares.unwrap_or([1.0 / 3.0; 3]) };
        (anchor, projection.point.distance(point))
    }

    /// How far a ray with a unit `direction` goes before it meets a triangle, if that is within `limit`.
    pub fn cast(&self, from: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        self.0.cast_local_ray(&Ray::new(from, direction), limit, false)
    }
}

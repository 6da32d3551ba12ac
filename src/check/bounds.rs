//! Boxes that are square to the axes: one at a time, and four at a time.

use glam::{Mat4, Vec3, Vec3A, Vec4};

use crate::mesh::corners;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

/// Four boxes: their low and their high ends on each axis.
#[derive(Clone, Copy)]
pub(super) struct Four([[Vec4; 3]; 2]);

/// A ray, as [`Four::entered_by`] reads it.
pub(super) struct Slabs {
    origin: [Vec4; 3],
    inverse: [Vec4; 3],
    /// For each axis, the end of a box that it comes to first.
    first: [usize; 3],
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

    #[inline]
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

impl Four {
    #[inline]
    pub fn of([a, b, c, d]: [&Bounds; 4]) -> Self {
        let axes = |a: Vec3A, b: Vec3A, c: Vec3A, d: Vec3A| {
            let ends =
                Mat4::from_cols(bytemuck::cast(a), bytemuck::cast(b), bytemuck::cast(c), bytemuck::cast(d)).transpose();
            [ends.x_axis, ends.y_axis, ends.z_axis]
        };
        Self([axes(a.low, b.low, c.low, d.low), axes(a.high, b.high, c.high, d.high)])
    }

    /// A bit for each that meets some `bounds`.
    #[inline]
    pub fn meeting(&self, bounds: &Bounds) -> u32 {
        let on = |axis: usize| {
            self.0[0][axis].cmple(Vec4::splat(bounds.high[axis])) & self.0[1][axis].cmpge(Vec4::splat(bounds.low[axis]))
        };
        (on(0) & on(1) & on(2)).bitmask()
    }

    /// A bit for each that a ray enters within some `distance`.
    #[inline]
    pub fn entered_by(&self, ray: &Slabs, distance: f32) -> u32 {
        let to = |axis: usize, end: usize| {
            (self.0[(ray.first[axis] ^ end) & 1][axis] - ray.origin[axis]) * ray.inverse[axis]
        };
        let enters = to(0, 0).max(to(1, 0)).max(to(2, 0).max(Vec4::ZERO));
        enters.cmple(to(0, 1).min(to(1, 1)).min(to(2, 1).min(Vec4::splat(distance)))).bitmask()
    }
}

impl Slabs {
    #[inline]
    pub fn new(origin: Vec3A, direction: Vec3A) -> Self {
        // A zero in the direction would make the test of a box that the ray grazes NaN.
        let inverse = direction.recip().clamp(Vec3A::MIN, Vec3A::MAX);
        let spread = |own: Vec3A| [Vec4::splat(own.x), Vec4::splat(own.y), Vec4::splat(own.z)];
        let first = [usize::from(inverse.x < 0.0), usize::from(inverse.y < 0.0), usize::from(inverse.z < 0.0)];
        Self { origin: spread(origin), inverse: spread(inverse), first }
    }
}

//! The corners of a triangle, in vector registers.

use glam::{Vec3, Vec3A, Vec4};

#[inline(always)]
pub(crate) fn corners(points: &[Vec3], &[a, b, c]: &[u32; 3]) -> [Vec3A; 3] {
    [corner(points, a), corner(points, b), corner(points, c)]
}

/// In one load for all points but the last, since the number after it does no harm in the unused lane.
#[inline(always)]
pub(crate) fn corner(points: &[Vec3], point: u32) -> Vec3A {
    /// Out of line, or the compiler would merge it with the usual case and load each number by itself.
    #[cold]
    #[inline(never)]
    fn last(points: &[Vec3], point: usize) -> Vec3A {
        points[point].into()
    }

    let point = point as usize;
    if point + 1 < points.len() {
        Vec3A::from_vec4(Vec4::from_slice(bytemuck::cast_slice(&points[point..point + 2])))
    } else {
        last(points, point)
    }
}

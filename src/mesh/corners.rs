//! The corners of a triangle, in vector registers.

use glam::{Vec3, Vec3A, Vec4};

#[inline(always)]
pub(crate) fn corners(points: &[Vec3], &[a, b, c]: &[u32; 3]) -> [Vec3A; 3] {
    [corner(points, a as usize), corner(points, b as usize), corner(points, c as usize)]
}

/// In one load for all points but the last, since the number after it does no harm in the unused lane.
#[inline(always)]
fn corner(points: &[Vec3], point: usize) -> Vec3A {
    match points.get(point..point + 2) {
        Some(two) => Vec3A::from_vec4(Vec4::from_slice(bytemuck::cast_slice(two))),
        None => points[point].into(),
    }
}

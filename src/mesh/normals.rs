//! Smooth vertex normals, weighted by corner angle (Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal
//! Facets", 1998), so that they do not depend on how quads were cut into triangles.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec3A};

use super::corner;
use crate::numeric::simd::*;

/// One unit normal per point, or zero for a point that no triangle with any area uses.
pub(crate) fn smooth_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![Vec3A::ZERO; points.len()];
    vectorised!(simd => add_corners(simd, points, triangles, &mut sums));
    sums.into_iter().map(|sum| sum.normalize_or_zero().into()).collect()
}

/// The unit normal of each triangle, or zero if it has no area.
pub(crate) fn face_normals(points: &[Vec3], triangles: &[[u32; 3]], normals: &mut Vec<Vec3A>) {
    normals.resize(triangles.len(), Vec3A::ZERO);
    vectorised!(simd => set_faces(simd, points, triangles, normals));
}

#[inline(always)]
fn set_faces<S: Simd>(simd: S, points: &[Vec3], triangles: &[[u32; 3]], normals: &mut [Vec3A]) {
    for (triangles, normals) in triangles.chunks(Floats::<S>::LEN).zip(normals.chunks_mut(Floats::<S>::LEN)) {
        let [a, b, c] = Triples::corners(simd, |point| corner(points, point), triangles);
        let lanes = (b - a).cross(c - a).normalized_or(simd, Vec3A::ZERO);
        normals.iter_mut().enumerate().for_each(|(lane, normal)| *normal = lanes.lane(lane));
    }
}

#[inline(always)]
fn add_corners<S: Simd>(simd: S, points: &[Vec3], triangles: &[[u32; 3]], sums: &mut [Vec3A]) {
    for triangles in triangles.chunks(Floats::<S>::LEN) {
        let [a, b, c] = Triples::corners(simd, |point| corner(points, point), triangles);
        let (ab, bc, ca) = (b - a, c - b, a - c);
        let cross = ab.cross(bc);
        let (sine, normal) = (cross.dot(cross).sqrt(), cross.normalized_or(simd, Vec3A::ZERO));
        let mut angles = [-ab.dot(ca), -bc.dot(ab), -ca.dot(bc)];
        for cosine in &mut angles {
            *cosine = within(simd, angle(simd, sine, *cosine), 0.0, PI);
        }
        for (lane, triangle) in triangles.iter().enumerate() {
            let normal = normal.lane(lane);
            for (&point, angles) in triangle.iter().zip(&angles) {
                sums[point as usize] += normal * angles[lane];
            }
        }
    }
}

/// `atan2` of a positive sine.
#[inline(always)]
fn angle<S: Simd>(simd: S, sine: Floats<S>, cosine: Floats<S>) -> Floats<S> {
    /// Of `atan(x) / x` in powers of x², from the highest: Abramowitz and Stegun, 4.4.49.
    const SERIES: [f32; 8] = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
    ];

    let ratio = sine.min(cosine.abs()) / sine.max(cosine.abs());
    let mut sum = splat(simd, 0.0);
    for term in SERIES {
        sum = (sum + term) * (ratio * ratio);
    }
    let small = ratio + ratio * sum;
    let acute = sine.simd_gt(cosine.abs()).select(-small + FRAC_PI_2, small);
    cosine.simd_lt(splat(simd, 0.0)).select(-acute + PI, acute)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; points.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|v| points[v as usize]);
            let edges = [b - a, c - b, a - c];
            let cross = edges[0].cross(edges[1]);
            let Some(normal) = cross.try_normalize() else { continue };
            for (corner, &vertex) in triangle.iter().enumerate() {
                normals[vertex as usize] += normal * cross.length().atan2(-edges[corner].dot(edges[(corner + 2) % 3]));
            }
        }
        normals.iter().map(|n| n.normalize_or_zero()).collect()
    }

    #[test]
    fn every_level_gives_the_plain_normals() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut point = |i: u32| {
            Vec3::new((i % 20) as f32, (i / 20) as f32, 0.0)
                + 0.49 * Vec3::new(dice.f32(), dice.f32(), 4.0 * dice.f32())
        };
        let points: Vec<Vec3> = (0..402).map(&mut point).collect();
        let mut triangles: Vec<[u32; 3]> =
            (0..380).filter(|i| i % 20 < 19).flat_map(|i| [[i, i + 1, i + 21], [i, i + 21, i + 20]]).collect();
        triangles.extend([[400, 400, 400], [3, 3, 401]]);
        let tuned = at_each_level(|| smooth_normals(&points, &triangles));
        assert_eq!(tuned[400..], [Vec3::ZERO; 2]);
        for (tuned, plain) in tuned.into_iter().zip(plain(&points, &triangles)) {
            approx::assert_abs_diff_eq!(tuned, plain, epsilon = 1e-6);
        }
        let faces = at_each_level(|| {
            let mut normals = Vec::new();
            face_normals(&points, &triangles, &mut normals);
            normals
        });
        let plain = triangles
            .iter()
            .map(|t| crate::mesh::corners(&points, t))
            .map(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero());
        approx::assert_abs_diff_eq!(faces[..], Vec::from_iter(plain)[..], epsilon = 1e-6);
    }
}

//! Smooth vertex normals, weighted by corner angle (Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal
//! Facets", 1998), so that they do not depend on how quads were cut into triangles.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec3A};

/// One unit normal per point, or zero for a point that no triangle with any area uses.
pub(crate) fn smooth_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; points.len()];
    for &[a, b, c] in triangles {
        let (a, b, c) = (a as usize, b as usize, c as usize);
        let (ab, bc, ca) = (points[b] - points[a], points[c] - points[b], points[a] - points[c]);
        let cross = ab.cross(bc);
        let Some(normal) = cross.try_normalize() else { continue };
        let angles = angles(cross.length(), -Vec3A::new(ab.dot(ca), bc.dot(ab), ca.dot(bc)));
        normals[a] += normal * angles.x;
        normals[b] += normal * angles.y;
        normals[c] += normal * angles.z;
    }
    normals.iter().map(|n| n.normalize_or_zero()).collect()
}

/// `atan2` of one positive sine and three cosines at once. The library's took a fifth of a build.
#[inline]
fn angles(sine: f32, cosines: Vec3A) -> Vec3A {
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

    let (sines, sizes) = (Vec3A::splat(sine), cosines.abs());
    let ratios = sines.min(sizes) / sines.max(sizes);
    let (squares, mut sum) = (ratios * ratios, Vec3A::ZERO);
    for term in SERIES {
        sum = (sum + term) * squares;
    }
    let small = ratios + ratios * sum;
    let acute = Vec3A::select(sines.cmpgt(sizes), FRAC_PI_2 - small, small);
    Vec3A::select(cosines.cmplt(Vec3A::ZERO), PI - acute, acute)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_angles_are_the_librarys() {
        for step in 1..3141 {
            let (sine, cosine) = (step as f32 / 1000.0).sin_cos();
            let cosines = Vec3A::new(cosine, 1e-9 * cosine, 1e9 * cosine);
            assert!(angles(sine, cosines).abs_diff_eq(cosines.map(|cosine| sine.atan2(cosine)), 5e-7), "at {step}");
        }
    }
}

//! Cuts polygons into triangles by ear clipping (Meisters, "Polygons Have Ears", 1975).

use glam::{Vec2, Vec3};

/// Ear clipping is cubic at worst, and modelled polygons have a handful of corners.
pub(super) const MOST_CORNERS: usize = 1024;
/// A quad is cut along its second diagonal only if that is shorter by more than rounding, so that a square is cut
/// the same way in any unit.
const SHORTER: f32 = 0.999;

/// Triangles that cover a polygon of three or more `corners`, as indices into them, wound as it is.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    if corners.len() == 3 {
        return vec![[0, 1, 2]];
    }
    let origin = corners[0];
    let normal: Vec3 = corners.windows(2).map(|edge| (edge[0] - origin).cross(edge[1] - origin)).sum();
    let normal = normal.normalize_or(Vec3::Z);
    let across = normal.any_orthonormal_vector();
    let up = normal.cross(across);
    let flat: Vec<Vec2> = corners.iter().map(|&c| Vec2::new((c - origin).dot(across), (c - origin).dot(up))).collect();

    // The shorter diagonal folds a quad less, and is the same one on both sides of a symmetric face.
    let second_is_shorter =
        corners.len() == 4 && corners[1].distance(corners[3]) < SHORTER * corners[0].distance(corners[2]);
    let mut at = if second_is_shorter { 0 } else { 1 };
    let mut ring: Vec<usize> = (0..corners.len()).collect();
    let mut triangles = Vec::with_capacity(ring.len() - 2);
    while ring.len() > 3 {
        let count = ring.len();
        let ear = |at: usize| [ring[(at + count - 1) % count], ring[at], ring[(at + 1) % count]];
        // A polygon that crosses itself or has no area may have no ear, and then a fan is as good as anything.
        let Some(tip) = (0..count).map(|step| (at + step) % count).find(|&tip| is_ear(ear(tip), &ring, &flat)) else {
            break;
        };
        triangles.push(ear(tip));
        ring.remove(tip);
        at = tip % ring.len();
    }
    triangles.extend(ring[1..].windows(2).map(|edge| [ring[0], edge[0], edge[1]]));
    triangles
}

/// The triangles of a strip, all wound as its first is, without those that only join one run to the next.
pub(super) fn strip_triangles(strip: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = strip.windows(3).enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]);
    triangles.filter(|[a, b, c]| a != b && b != c && c != a)
}

fn is_ear(triangle: [usize; 3], ring: &[usize], flat: &[Vec2]) -> bool {
    let [a, b, c] = triangle.map(|corner| flat[corner]);
    let holds = |p: Vec2| [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).perp_dot(p - from) >= 0.0);
    (b - a).perp_dot(c - b) > 0.0 && !ring.iter().map(|&other| flat[other]).any(|p| ![a, b, c].contains(&p) && holds(p))
}

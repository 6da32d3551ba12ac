//! Smooth vertex normals, weighted by corner angle (Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal
//! Facets", 1998), so that they do not depend on how quads were cut into triangles.

use glam::Vec3;

/// One unit normal per point, or zero for a point that no triangle with any area uses.
pub(crate) fn smooth_normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; points.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|v| points[v as usize]);
        let edges = [b - a, c - b, a - c];
        let cross = edges[0].cross(edges[1]);
        let Some(normal) = cross.try_normalize() else { continue };
        let twice_area = cross.length();
        for (corner, &vertex) in triangle.iter().enumerate() {
            let angle = twice_area.atan2(-edges[corner].dot(edges[(corner + 2) % 3]));
            normals[vertex as usize] += normal * angle;
        }
    }
    normals.iter().map(|n| n.normalize_or_zero()).collect()
}

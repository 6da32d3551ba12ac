//! Cross-sections of a set of triangles by evenly spaced parallel planes.

use glam::{Vec2, Vec3};

/// The planes `(p - origin)·normal = i * spacing`, for `i` in `0..count`.
pub(crate) struct Planes {
    pub origin: Vec3,
    pub normal: Vec3,
    pub spacing: f32,
    pub count: usize,
    /// The directions of a section's X and Y.
    pub axes: [Vec3; 2],
}

/// Segments all run the same way round the solid that the triangles bound.
pub(crate) type Segment = [Vec2; 2];

impl Planes {
    /// The segments in which each plane cuts the triangles.
    pub fn cut(&self, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Segment>> {
        let mut sections = vec![Vec::new(); self.count];
        for triangle in triangles {
            let corners = triangle.map(|point| points[point as usize] - self.origin);
            let levels = corners.map(|corner| corner.dot(self.normal) / self.spacing);
            let (low, high) = (levels[0].min(levels[1]).min(levels[2]), levels[0].max(levels[1]).max(levels[2]));
            // A corner on a plane counts as above it, so each cut triangle has one rising and one falling edge.
            let [first, end] =
                [low, high].map(|level| if level < 0.0 { 0 } else { (level as usize).saturating_add(1) });
            for (plane, section) in sections.iter_mut().enumerate().take(end).skip(first) {
                let mut segment = [Vec2::ZERO; 2];
                for (a, b) in [(0, 1), (1, 2), (2, 0)] {
                    let (from, to) = (levels[a] - plane as f32, levels[b] - plane as f32);
                    if (from < 0.0) != (to < 0.0) {
                        let at = corners[a].lerp(corners[b], from / (from - to));
                        segment[usize::from(from < 0.0)] = Vec2::from(self.axes.map(|axis| at.dot(axis)));
                    }
                }
                section.push(segment);
            }
        }
        sections
    }
}

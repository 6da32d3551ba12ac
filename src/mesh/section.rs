//! Cross-sections of a set of triangles by evenly spaced parallel planes.

use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::corners;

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
        /// For each set of corners that are below a plane, the edge that falls through it and the one that rises. An
        /// edge has the number of its first corner.
        const EDGES: [[usize; 2]; 8] = [[0, 0], [2, 0], [0, 1], [2, 1], [1, 2], [1, 0], [0, 2], [0, 0]];

        let room = 2 * triangles.len() / self.count.max(1);
        let mut sections: Vec<Vec<Segment>> = (0..self.count).map(|_| Vec::with_capacity(room)).collect();
        let (origin, last) = (Vec3A::from(self.origin), self.count as f32 - 1.0);
        for triangle in triangles {
            let [a, b, c] = corners(points, triangle);
            // It gives each corner's distance along a direction.
            let along = Mat3A::from_cols(a - origin, b - origin, c - origin).transpose();
            let levels = along * Vec3A::from(self.normal) / self.spacing;
            // A corner on a plane counts as above it, so each cut triangle has one rising and one falling edge.
            let past = (Vec3A::select(levels.cmplt(Vec3A::ZERO), Vec3A::NEG_ONE, levels).min(Vec3A::splat(last))).as_ivec3() + 1;
            let (xs, ys) = (along * Vec3A::from(self.axes[0]), along * Vec3A::from(self.axes[1]));
            for plane in past.min_element()..past.max_element() {
                let from = levels - plane as f32;
                let share = from / (from - from.yzx());
                let (xs, ys) = (xs * (1.0 - share) + xs.yzx() * share, ys * (1.0 - share) + ys.yzx() * share);
                let at = |edge: usize| Vec2::new(xs.as_ref()[edge], ys.as_ref()[edge]);
                let [falling, rising] = EDGES[from.cmplt(Vec3A::ZERO).bitmask() as usize & 7];
                sections[plane as usize].push([at(falling), at(rising)]);
            }
        }
        sections
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Planes {
    fn plain_cut(&self, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Segment>> {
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

    #[test]
    fn the_sections_are_the_plain_ones() {
        let mut dice = fastrand::Rng::with_seed(1);
        // Half of them lie right on a plane.
        let points: Vec<Vec3> = (0..300).map(|_| Vec3::new(dice.i8(-6..26) as f32 / 4.0, dice.f32(), dice.f32())).collect();
        let triangles: Vec<[u32; 3]> = (0..500).map(|_| [(); 3].map(|()| dice.u32(..300))).collect();
        let planes = Planes { origin: Vec3::ZERO, normal: Vec3::X, spacing: 0.5, count: 9, axes: [Vec3::Z, Vec3::Y] };
        let sections = planes.cut(&points, &triangles);
        assert!(sections.iter().all(|section| section.len() > 50));
        assert_eq!(sections, planes.plain_cut(&points, &triangles));
    }
}

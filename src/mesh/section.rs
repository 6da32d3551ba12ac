//! Cross-sections of a set of triangles by evenly spaced parallel planes.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::corner;
use crate::numeric::simd::*;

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
    /// The segments in which each plane cuts the triangles. It is quickest if they are in order along the normal.
    pub fn cut(&self, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec<Segment>> {
        let room = 2 * triangles.len() / self.count.max(1);
        let mut sections: Vec<Vec<Segment>> = (0..self.count).map(|_| Vec::with_capacity(room)).collect();
        vectorised!(simd => self.cut_all(simd, points, triangles, &mut sections));
        sections
    }

    #[inline(always)]
    fn cut_all<S: Simd>(&self, simd: S, points: &[Vec3], triangles: &[[u32; 3]], sections: &mut [Vec<Segment>]) {
        let (zero, count) = (splat(simd, 0.0), self.count as f32);
        for triangles in triangles.chunks(Floats::<S>::LEN) {
            // Each corner's place in a section, and as Z its level among the planes.
            let mut corners = Triples::corners(simd, |point| corner(points, point), triangles);
            for corner in &mut corners {
                let at = *corner - Triples::splat(simd, self.origin.into());
                let (x, y) = (at.along(self.axes[0].into()), at.along(self.axes[1].into()));
                *corner = Triples { x, y, z: at.along(self.normal.into()) / self.spacing };
            }
            let [a, b, c] = corners;
            let first = within(simd, a.z.min(b.z).min(c.z), 0.0, count).reduce_min() as usize;
            let last = within(simd, a.z.max(b.z).max(c.z), 0.0, count).reduce_max() as usize;
            for (plane, section) in sections.iter_mut().enumerate().take(last + 1).skip(first) {
                // A corner on a plane counts as above it, so each cut triangle has one falling and one rising edge.
                let level = splat(simd, plane as f32);
                let below = [a.z.simd_lt(level), b.z.simd_lt(level), c.z.simd_lt(level)];
                let are_cut =
                    ((below[0] ^ below[1]) | (below[0] ^ below[2])).to_bitmask() & ((1 << triangles.len()) - 1);
                if are_cut == 0 {
                    continue;
                }
                let mut ends = [[zero; 2]; 2];
                for (end, [ab, bc]) in ends
                    .iter_mut()
                    .zip([[!below[0] & below[1], !below[1] & below[2]], [below[0] & !below[1], below[1] & !below[2]]])
                {
                    let (from, to) = (a.or(ab, b.or(bc, c)), b.or(ab, c.or(bc, a)));
                    let share = (from.z - level) / ((from.z - level) - (to.z - level));
                    *end = [from.x * (-share + 1.0) + to.x * share, from.y * (-share + 1.0) + to.y * share];
                }
                for lane in set_bits(are_cut) {
                    section.push([
                        Vec2::new(ends[0][0][lane], ends[0][1][lane]),
                        Vec2::new(ends[1][0][lane], ends[1][1][lane]),
                    ]);
                }
            }
        }
    }
}

/// The low and the high corner of the box round an outline.
pub(crate) fn bounds(outline: &[Segment]) -> [Vec2; 2] {
    let ends = outline.iter().map(|&segment| Vec4::from_array(bytemuck::cast(segment)));
    let (low, high) = ends.fold((Vec4::MAX, Vec4::MIN), |(low, high), ends| (low.min(ends), high.max(ends)));
    [low.xy().min(low.zw()), high.xy().max(high.zw())]
}

/// Triangles in order from -X to +X, for planes across that axis.
pub(crate) fn from_right_to_left(points: &[Vec3], mut triangles: Vec<[u32; 3]>) -> Vec<[u32; 3]> {
    let across = |triangle: &[u32; 3]| triangle.iter().map(|&point| points[point as usize].x).sum::<f32>();
    triangles.sort_by(|a, b| across(a).total_cmp(&across(b)));
    triangles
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
    fn every_level_cuts_the_plain_sections() {
        let mut dice = fastrand::Rng::with_seed(1);
        // Half of them lie right on a plane.
        let points: Vec<Vec3> =
            (0..300).map(|_| Vec3::new(dice.i8(-6..26) as f32 / 4.0, dice.f32(), dice.f32())).collect();
        let triangles: Vec<[u32; 3]> = (0..500).map(|_| [(); 3].map(|()| dice.u32(..300))).collect();
        let planes = Planes { origin: Vec3::ZERO, normal: Vec3::X, spacing: 0.5, count: 9, axes: [Vec3::Z, Vec3::Y] };
        let sections = at_each_level(|| planes.cut(&points, &triangles));
        assert!(sections.iter().all(|section| section.len() > 50));
        assert_eq!(sections, planes.plain_cut(&points, &triangles));
    }
}

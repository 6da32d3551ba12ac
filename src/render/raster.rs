//! Scan conversion of triangles.
//!
//! An edge is always walked from its upper end, so two triangles that share it compute the very same crossings, and
//! every sample belongs to exactly one of them.

use glam::{Vec3, Vec3A, Vec4};

/// A triangle, whichever way it winds, ready to be cut into rows.
pub(super) struct Edges {
    pub top: Vec3A,
    middle: Vec3A,
    bottom_y: f32,
    /// X per Y from top to bottom, from top to middle and from middle to bottom.
    slopes: Vec4,
    pub z_per_x: f32,
    z_per_y: f32,
}

/// Four rows of a triangle. Each holds the X from `left` up to but not including `right`, which may be none.
pub(super) struct Spans {
    pub left: Vec4,
    pub right: Vec4,
    /// Where the rows pass under the top corner.
    pub z: Vec4,
}

impl Edges {
    /// `None` if the triangle has no area.
    #[inline(always)]
    pub fn new([a, b, c]: [Vec3A; 3]) -> Option<Self> {
        let ranks = [(a.y > b.y, a.y > c.y), (b.y >= a.y, b.y > c.y), (c.y >= a.y, c.y >= b.y)];
        let mut sorted = [a; 3];
        for (corner, (one, other)) in [a, b, c].into_iter().zip(ranks) {
            sorted[usize::from(one) + usize::from(other)] = corner;
        }
        let [top, middle, bottom] = sorted;
        let (long, upper, lower) = (bottom - top, middle - top, bottom - middle);
        let normal = long.cross(upper);
        let slopes = Vec4::new(long.x, upper.x, lower.x, -1.0) / Vec4::new(long.y, upper.y, lower.y, normal.z);
        let (z_per_x, z_per_y) = (normal.x * slopes.w, normal.y * slopes.w);
        slopes.w.is_finite().then_some(Self { top, middle, bottom_y: bottom.y, slopes, z_per_x, z_per_y })
    }

    #[inline]
    pub fn spans(&self, y: Vec4) -> Spans {
        let Self { top, middle, slopes, .. } = *self;
        let (below_top, below_middle) = (y - top.y, y - middle.y);
        let long = top.x + below_top * slopes.x;
        let short = Vec4::select(
            below_middle.cmplt(Vec4::ZERO),
            top.x + below_top * slopes.y,
            middle.x + below_middle * slopes.z,
        );
        let within = below_top.cmpge(Vec4::ZERO) & y.cmplt(Vec4::splat(self.bottom_y));
        Spans {
            left: Vec4::select(within, long.min(short), Vec4::MAX),
            right: Vec4::select(within, long.max(short), Vec4::MIN),
            z: top.z + below_top * self.z_per_y,
        }
    }

    /// Calls `visit(column, row, z)` for each cell of a grid of unit squares whose centre is in the triangle.
    #[inline]
    pub fn fill(&self, columns: usize, rows: usize, mut visit: impl FnMut(usize, usize, f32)) {
        let rows = ceiling(self.top.y - 0.5, rows)..ceiling(self.bottom_y - 0.5, rows);
        for first in rows.clone().step_by(4) {
            let spans = self.spans(Vec4::new(0.5, 1.5, 2.5, 3.5) + first as i32 as f32);
            let [left, right, z] = [spans.left - 0.5, spans.right - 0.5, spans.z].map(|lanes| lanes.to_array());
            for (lane, row) in (0..4).zip(first..rows.end) {
                for column in ceiling(left[lane], columns)..ceiling(right[lane], columns) {
                    visit(column, row, z[lane] + (column as i32 as f32 + 0.5 - self.top.x) * self.z_per_x);
                }
            }
        }
    }
}

/// `value` rounded up, within 0 and `most`. Unlike `f32::ceil` this is no library call on baseline x86-64.
#[inline]
pub(super) fn ceiling(value: f32, most: usize) -> usize {
    /// Floats of this size are whole numbers, and their low bits count up from it.
    const WHOLE: f32 = (1 << 23) as f32;

    let most = most as i32 as f32;
    let value = if value > 0.0 { value } else { 0.0 };
    let value = if value < most { value } else { most };
    let nearest = value + WHOLE;
    (nearest.to_bits() - WHOLE.to_bits()) as usize + usize::from(nearest - WHOLE < value)
}

/// The part of a triangle with Z up to `most`, as up to two triangles.
pub(super) fn clip(corners: [Vec3; 3], most: f32) -> impl Iterator<Item = [Vec3; 3]> {
    let (mut kept, mut count) = ([Vec3::ZERO; 4], 0);
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
        if from.z <= most {
            kept[count] = from;
            count += 1;
        }
        if (from.z <= most) != (to.z <= most) {
            // Measured from the kept end, so that the neighbour across this edge finds the same point.
            let (inside, outside) = if from.z <= most { (from, to) } else { (to, from) };
            kept[count] = inside.lerp(outside, (most - inside.z) / (outside.z - inside.z)).with_z(most);
            count += 1;
        }
    }
    (2..count).map(move |last| [kept[0], kept[last - 1], kept[last]])
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn fill(corners: [Vec3; 3], visit: impl FnMut(usize, usize, f32)) {
        if let Some(edges) = Edges::new(corners.map(Vec3A::from)) {
            edges.fill(16, 16, visit);
        }
    }

    #[test]
    fn a_mesh_covers_each_sample_exactly_once() {
        // With no jitter, corners and edges fall right on samples.
        for jitter in [0.0, 0.37, 1.0] {
            let point = |x: i32, y: i32| {
                let shake = Vec3::new(((x * 7 + y * 13) as f32).sin(), ((x * 11 + y * 5) as f32).cos(), 0.0);
                Vec3::new(x as f32 * 5.0 + 0.5, y as f32 * 5.0 + 0.5, 0.0) + shake * jitter
            };
            let mut hits = [[0; 16]; 16];
            for (x, y) in (-1..5).flat_map(|x| (-1..5).map(move |y| (x, y))) {
                for third in [point(x + 1, y), point(x, y + 1)] {
                    fill([point(x, y), point(x + 1, y + 1), third], |column, row, _| hits[row][column] += 1);
                }
            }
            assert_eq!(hits, [[1; 16]; 16]);
        }
    }

    #[test]
    fn z_is_that_of_the_plane_at_each_sample() {
        let plane = |x: f32, y: f32| Vec3::new(x, y, 2.0 * x - 3.0 * y);
        fill([plane(-5.0, -5.0), plane(40.0, 0.0), plane(0.0, 40.0)], |column, row, z| {
            assert_abs_diff_eq!(z, plane(column as f32 + 0.5, row as f32 + 0.5).z, epsilon = 1e-4);
        });
    }

    #[test]
    fn wild_corners_stay_on_the_grid() {
        for wild in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN] {
            fill([Vec3::ZERO, Vec3::new(wild, 9.0, 0.0), Vec3::new(3.0, wild, 0.0)], |column, row, _| {
                assert!(column < 16 && row < 16);
            });
        }
    }

    #[test]
    fn clipping_keeps_the_far_part() {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Z];
        let area = |most| clip(corners, most).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>();
        assert_eq!([area(-1.0), area(0.5), area(2.0)], [0.0, 0.375, 0.5]);
    }
}

//! Scan conversion of triangles onto rows of samples.
//!
//! An edge is always walked from its upper end, so two triangles that share it compute the very same crossings, and
//! every sample belongs to exactly one of them.

use std::ops::Range;

use glam::Vec3;

/// Samples in rows one unit apart, at Y = 0.5, 1.5 and so on. Along a row they are one unit apart too.
pub(super) struct Grid<'a> {
    pub columns: usize,
    pub rows: Range<usize>,
    /// X of the first sample in each row. The pattern repeats, and its length is a power of two.
    pub offsets: &'a [f32],
}

impl Grid<'_> {
    /// Calls `visit(column, row, z)` for each sample in the triangle, whichever way it winds.
    #[inline]
    pub fn fill(&self, [a, b, c]: [Vec3; 3], mut visit: impl FnMut(usize, usize, f32)) {
        let ordered = |p: Vec3, q: Vec3| if p.y <= q.y { (p, q) } else { (q, p) };
        let (a, b) = ordered(a, b);
        let (b, bottom) = ordered(b, c);
        let (top, middle) = ordered(a, b);
        let row_at = |y: f32| ceiling(y - 0.5, self.rows.end).max(self.rows.start);
        let rows = row_at(top.y)..row_at(bottom.y);
        let (long, upper, lower) = (bottom - top, middle - top, bottom - middle);
        let normal = long.cross(upper);
        if rows.is_empty() || normal.z == 0.0 {
            return;
        }
        let (z_per_x, z_per_y) = (-normal.x / normal.z, -normal.y / normal.z);
        let [long_slope, upper_slope, lower_slope] = [long, upper, lower].map(|edge| edge.x / edge.y);
        for row in rows {
            let y = row as i32 as f32 + 0.5;
            let offset = self.offsets[row & (self.offsets.len() - 1)];
            let (from, slope) = if y < middle.y { (top, upper_slope) } else { (middle, lower_slope) };
            let crossings = [top.x + (y - top.y) * long_slope, from.x + (y - from.y) * slope];
            let [one, other] = crossings.map(|x| ceiling(x - offset, self.columns));
            let z = top.z + (y - top.y) * z_per_y;
            for column in one.min(other)..one.max(other) {
                visit(column, row, z + (column as i32 as f32 + offset - top.x) * z_per_x);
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

    const GRID: Grid = Grid { columns: 16, rows: 0..16, offsets: &[0.5, 0.25] };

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
                    GRID.fill([point(x, y), point(x + 1, y + 1), third], |column, row, _| hits[row][column] += 1);
                }
            }
            assert_eq!(hits, [[1; 16]; 16]);
        }
    }

    #[test]
    fn z_is_that_of_the_plane_at_each_sample() {
        let plane = |x: f32, y: f32| Vec3::new(x, y, 2.0 * x - 3.0 * y);
        GRID.fill([plane(-5.0, -5.0), plane(40.0, 0.0), plane(0.0, 40.0)], |column, row, z| {
            assert_abs_diff_eq!(z, plane(column as f32 + GRID.offsets[row % 2], row as f32 + 0.5).z, epsilon = 1e-4);
        });
    }

    #[test]
    fn wild_corners_stay_on_the_grid() {
        for wild in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN] {
            GRID.fill([Vec3::ZERO, Vec3::new(wild, 9.0, 0.0), Vec3::new(3.0, wild, 0.0)], |column, row, _| {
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

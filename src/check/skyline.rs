//! What is in front, row by row, in an upright cross-section of the face.

use std::ops::Range;

use glam::Vec2;

use crate::mesh::{Segment, bounds};
use crate::numeric::simd::*;

/// A depth buffer that is one pixel wide. It looks at sections whose X is forward and whose Y is up.
#[derive(Clone)]
pub(super) struct Front {
    /// For each row from the bottom up, how far forward its front is.
    rows: Vec<f32>,
}

/// The fronts of two outlines.
pub(super) struct Skyline([Front; 2]);

impl Front {
    const EMPTY: f32 = f32::MIN;

    /// With at least so many rows.
    pub fn new(rows: usize) -> Self {
        Self { rows: vec![Self::EMPTY; rows.next_multiple_of(WIDEST)] }
    }

    /// Looks at the `heights` of an outline, from `pitch` radians above the front.
    pub fn draw(&mut self, outline: &[Segment], heights: Range<f32>, pitch: f32) {
        vectorised!(simd => self.draw_all(simd, outline, heights, Vec2::from_angle(-pitch)));
    }

    #[inline(always)]
    fn draw_all<S: Simd>(&mut self, simd: S, outline: &[Segment], heights: Range<f32>, turn: Vec2) {
        self.rows.fill(Self::EMPTY);
        let (count, width) = (self.rows.len() as f32, Floats::<S>::LEN);
        let (rows_per_unit, lanes) = (count / (heights.end - heights.start), Floats::<S>::from_fn(simd, |i| i as f32));
        for segments in outline.chunks(width) {
            let [ax, ay, bx, by] =
                gathered(simd, |lane| bytemuck::cast(segments.get(lane).copied().unwrap_or_default()));
            let (ax, ay) = (ax * turn.x - ay * turn.y, (ax * turn.y + ay * turn.x - heights.start) * rows_per_unit);
            let (bx, by) = (bx * turn.x - by * turn.y, (bx * turn.y + by * turn.x - heights.start) * rows_per_unit);
            // The rows whose middles it spans.
            let first = whole::<S>(within(simd, ay.min(by) + 0.5, 0.0, count));
            let end = whole::<S>(within(simd, ay.max(by) + 0.5, 0.0, count));
            let slope = (bx - ax) / (by - ay);
            for lane in set_bits(first.simd_lt(end).to_bitmask()) {
                let (first, end) = (first[lane], end[lane]);
                let mut at = first as usize / width * width;
                while at < end as usize {
                    let (row, held) = (lanes + at as i32 as f32, load(simd, &self.rows, at));
                    let forward = (row + 0.5 - ay[lane]) * slope[lane] + ax[lane];
                    let is_spanned = row.simd_ge(splat(simd, first as f32)) & row.simd_lt(splat(simd, end as f32));
                    store::<S>((is_spanned & forward.simd_gt(held)).select(forward, held), &mut self.rows, at);
                    at += width;
                }
            }
        }
    }

    /// In how many rows it is seen, and not hidden by the `other`.
    pub fn rows_before(&self, other: &Self) -> usize {
        let is_seen = |(&own, &other): (&f32, &f32)| u32::from((own > Self::EMPTY) & (own >= other));
        self.rows.iter().zip(&other.rows).map(is_seen).sum::<u32>() as usize
    }
}

impl Skyline {
    pub fn new(rows: usize) -> Self {
        Self([Front::new(rows), Front::new(rows)])
    }

    /// The height over which an upper and a lower lip or lid are seen in the wrong order, from the front.
    ///
    /// One that covers the other leaves one line between them. One that has come out through the other leaves three.
    pub fn misordered(&mut self, [upper, lower]: [&[Segment]; 2]) -> f32 {
        let (bottom, top) = (bounds(upper)[0].y, bounds(lower)[1].y);
        if bottom >= top {
            return 0.0;
        }
        // Half as much again each way takes in some of each that is where it belongs.
        let margin = 0.5 * (top - bottom);
        for (front, outline) in self.0.iter_mut().zip([upper, lower]) {
            front.draw(outline, bottom - margin..top + margin, 0.0);
        }
        // The fewest rows that are on the wrong side of any one line: the lower's above it, and the upper's below.
        let (mut of_lower, mut gain, mut least_gain) = (0, 0, 0);
        for (&upper, &lower) in self.0[0].rows.iter().zip(&self.0[1].rows) {
            of_lower += i32::from(lower > upper);
            gain += i32::from((upper > Front::EMPTY) & (upper >= lower)) - i32::from(lower > upper);
            least_gain = least_gain.min(gain);
        }
        (of_lower + least_gain) as f32 * (top - bottom + 2.0 * margin) / self.0[0].rows.len() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(points: &[[f32; 2]]) -> Vec<Segment> {
        points.windows(2).map(|pair| [pair[0].into(), pair[1].into()]).collect()
    }

    #[test]
    fn every_level_draws_the_plain_front() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut point = || Vec2::new(dice.f32(), 3.0 * dice.f32() - 1.5);
        let outline: Vec<Segment> =
            (0..37).map(|i| [point(), point() * 0.01 * i as f32]).map(|[a, by]| [a, a + by]).collect();
        let tuned = at_each_level(|| {
            let mut front = Front::new(128);
            front.draw(&outline, -1.0..1.0, 0.3);
            front.rows
        });
        for (row, tuned) in tuned.into_iter().enumerate() {
            let height = (row as f32 + 0.5) / 64.0 - 1.0;
            let turned = outline.iter().map(|segment| segment.map(|end| Vec2::from_angle(-0.3).rotate(end)));
            let crossing = turned.filter(|[a, b]| (a.y < height) != (b.y < height));
            let plain = crossing.map(|[a, b]| a.lerp(b, (height - a.y) / (b.y - a.y)).x).fold(Front::EMPTY, f32::max);
            approx::assert_abs_diff_eq!(tuned, plain, epsilon = 1e-4);
        }
    }

    #[test]
    fn only_a_lip_that_comes_out_through_the_other_is_misordered() {
        let upper = outline(&[[0.0, 20.0], [0.0, 0.0]]);
        let covering = outline(&[[1.0, -20.0], [1.0, 6.0]]);
        let emerging = outline(&[[-1.0, -20.0], [-1.0, 3.0], [1.0, 5.0], [1.0, 6.0]]);
        let mut skyline = Skyline::new(240);
        assert_eq!(skyline.misordered([&upper, &covering]), 0.0);
        approx::assert_abs_diff_eq!(skyline.misordered([&upper, &emerging]), 2.0, epsilon = 0.1);
    }
}

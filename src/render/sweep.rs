//! Draws a cluster of triangles into a visibility buffer: set up a lane each, then eight samples at a time.
//!
//! The arithmetic is that of [`Buffer::draw`], to the bit, so the two can draw neighbours and leave no crack.

use fearless_simd::{f32x8, mask32x8, u32x8};
use glam::Vec3A;

use super::samples::{ACROSS, BACK, Buffer, DOWN, Pixel};
use crate::numeric::simd::*;

/// In a row of a triangle that is wider than this many pixels, it pays to find where the row starts and ends.
const NARROW: usize = 3;

/// What a blended layer lies between.
#[derive(Clone, Copy)]
pub(super) struct Between<'a> {
    pub solid: &'a [Pixel],
    /// The layer that was peeled last.
    pub peeled: Option<&'a [Pixel]>,
}

/// The fields of `raster::Edges`, and the pixels of the bounds.
struct Setup<S: Simd> {
    top: Triples<S>,
    middle: Triples<S>,
    bottom_y: Floats<S>,
    slopes: [Floats<S>; 3],
    z_per: [Floats<S>; 2],
    columns: [S::i32s; 2],
    rows: [S::i32s; 2],
}

impl Buffer {
    /// Draws those of a cluster's `triangles` that are `chosen` by a bit, and gives those that have a sample `between`
    /// the layers.
    pub fn sweep(
        &mut self,
        (triangles, chosen): (&[u32], u64),
        corners: &[[u32; 3]],
        projected: &[Vec3A],
        between: Option<Between>,
    ) -> u64 {
        vectorised!(simd => self.sweep_all(simd, (triangles, chosen), corners, projected, between))
    }

    #[inline(always)]
    fn sweep_all<S: Simd>(
        &mut self,
        simd: S,
        (triangles, chosen): (&[u32], u64),
        corners: &[[u32; 3]],
        projected: &[Vec3A],
        between: Option<Between>,
    ) -> u64 {
        let mut are_between = 0;
        for (first, triangles) in (0..).step_by(Floats::<S>::LEN).zip(triangles.chunks(Floats::<S>::LEN)) {
            let mut rows = [[[0.0; 4]; WIDEST]; 3];
            for (lane, &triangle) in triangles.iter().enumerate().take(WIDEST) {
                for (rows, vertex) in rows.iter_mut().zip(corners[triangle as usize]) {
                    rows[lane] = bytemuck::cast(projected[vertex as usize]);
                }
            }
            let mut abc = [Triples::splat(simd, Vec3A::ZERO); 3];
            for (corner, rows) in abc.iter_mut().zip(&rows) {
                *corner = Triples::of(transposed(simd, rows));
            }
            let backs = (abc[1] - abc[0]).cross(abc[2] - abc[0]).z.simd_gt(splat(simd, 0.0)).to_bitmask();
            let (setup, is_drawn) = self.set_up(simd, abc);
            for lane in set_bits(is_drawn.to_bitmask() & chosen >> first) {
                let rank = triangles[lane] | ((backs >> lane & 1) as u32 * BACK);
                are_between |= u64::from(self.fill(simd, rank, &setup, lane, between)) << (first + lane);
            }
        }
        are_between
    }

    /// With the lanes whose triangles have an area and touch the buffer.
    #[inline(always)]
    fn set_up<S: Simd>(&self, simd: S, mut abc: [Triples<S>; 3]) -> (Setup<S>, Flags<S>) {
        for first in [0, 1, 0] {
            let (upper, lower) = (abc[first], abc[first + 1]);
            let swaps = upper.y.simd_gt(lower.y);
            (abc[first], abc[first + 1]) = (lower.or(swaps, upper), upper.or(swaps, lower));
        }
        let [top, middle, bottom] = abc;
        let (long, upper, lower) = (bottom - top, middle - top, bottom - middle);
        let normal = long.cross(upper);
        let per_area = splat(simd, -1.0) / normal.z;
        let (width, first, end) = (self.width as f32, self.rows.start as f32, self.rows.end as f32);
        let left = ceiling(simd, top.x.min(middle.x).min(bottom.x) - 1.0, width);
        let right = ceiling(simd, top.x.max(middle.x).max(bottom.x), width);
        let (first, end) = (ceiling(simd, top.y - 1.0, end).max(splat(simd, first)), ceiling(simd, bottom.y, end));
        let setup = Setup {
            top,
            middle,
            bottom_y: bottom.y,
            slopes: [long.x / long.y, upper.x / upper.y, lower.x / lower.y],
            z_per: [normal.x * per_area, normal.y * per_area],
            columns: [whole::<S>(left), whole::<S>(right)],
            rows: [whole::<S>(first), whole::<S>(end)],
        };
        (setup, per_area.is_finite() & left.simd_lt(right) & first.simd_lt(end))
    }

    /// Draws one lane's triangle, and tells whether any of its samples is `between` the layers.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, rank: u32, setup: &Setup<S>, lane: usize, between: Option<Between>) -> bool {
        let (top, middle) = (setup.top.lane(lane), setup.middle.lane(lane));
        let (across, down) = (samples(simd, &ACROSS), samples(simd, &DOWN));
        let (zero, rank) = (f32x8::splat(simd, 0.0), u32x8::splat(simd, rank));
        let bounds = setup.columns[0][lane] as usize..setup.columns[1][lane] as usize;
        let mut is_between = mask32x8::splat(simd, false);
        for row in setup.rows[0][lane]..setup.rows[1][lane] {
            let y = down + row as f32;
            let (below_top, below_middle) = (y - top.y, y - middle.y);
            let long = below_top * setup.slopes[0][lane] + top.x;
            let [upper, lower] =
                [below_top * setup.slopes[1][lane] + top.x, below_middle * setup.slopes[2][lane] + middle.x];
            let short = below_middle.simd_lt(zero).select(upper, lower);
            let is_within = below_top.simd_ge(zero) & y.simd_lt(setup.bottom_y[lane]);
            let left = is_within.select(long.min(short), f32x8::splat(simd, f32::MAX));
            let right = is_within.select(long.max(short), f32x8::splat(simd, f32::MIN));
            let z = below_top * setup.z_per[1][lane] + top.z;

            let mut columns = bounds.clone();
            if bounds.len() > NARROW {
                columns = super::raster::ceiling(left.reduce_min() - 1.0, self.width)
                    ..super::raster::ceiling(right.reduce_max(), self.width);
            }
            let start = (row as usize - self.rows.start) * self.width;
            for column in columns {
                let (index, x) = (start + column, across + column as i32 as f32);
                let nearness = z + (x - top.x) * setup.z_per[0][lane];
                let mut wins = x.simd_ge(left) & x.simd_lt(right);
                if let Some(Between { solid, peeled }) = between {
                    wins &= nearness.simd_gt(samples(simd, &solid[index].nearness));
                    if let Some(peeled) = peeled {
                        wins &= nearness.simd_lt(samples(simd, &peeled[index].nearness));
                    }
                    is_between |= wins;
                }
                let pixel = &mut self.pixels[index];
                let (held, ranks) = (samples(simd, &pixel.nearness), u32x8::load_array_ref(simd, &pixel.ranks));
                wins &= nearness.simd_gt(held) | (nearness.simd_eq(held) & rank.simd_lt(ranks));
                wins.select(nearness, held).store_array(bytemuck::cast_mut(&mut pixel.nearness));
                wins.select(rank, ranks).store_array(&mut pixel.ranks);
            }
        }
        is_between.any_true()
    }
}

#[inline(always)]
pub(super) fn samples<S: Simd>(simd: S, values: &[glam::Vec4; 2]) -> f32x8<S> {
    f32x8::load_array_ref(simd, bytemuck::cast_ref(values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::samples::{Mask, nearer};

    #[test]
    fn every_level_draws_the_very_samples_that_the_plain_path_does() {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut projected = Vec::new();
        for size in [0.3, 2.0, 9.0, 300.0].repeat(61) {
            let at = Vec3A::new(40.0 * dice.f32() - 4.0, 30.0 * dice.f32(), 0.0);
            // Corners on a lattice fall right on samples, and make level edges.
            let mut corner = || (at + Vec3A::new(dice.f32() - 0.5, dice.f32() - 0.5, 0.0) * size) * 16.0;
            let corners = [corner(), corner(), corner()];
            projected.extend(corners.map(|at| (at.round() / 16.0).with_z(0.5 + 0.1 * dice.f32() + 0.3 / size)));
        }
        // Copies tie with their originals, and so do the copies that are turned over.
        projected.extend_from_within(..300);
        projected.extend(Vec::from_iter(projected[150..450].iter().rev().copied()));
        projected.extend([Vec3A::Z, Vec3A::new(f32::NAN, 9.0, 1.0), Vec3A::new(3.0, f32::INFINITY, 1.0)]);
        let corners: Vec<[u32; 3]> = (0..projected.len() as u32 / 3).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
        let all: Vec<u32> = (0..corners.len() as u32).collect();
        let plain = |admit: &dyn Fn(usize, Mask, [glam::Vec4; 2]) -> Mask| {
            let mut buffer = Buffer::new(32, 8..24);
            for (triangle, [a, b, c]) in (0..).zip(corners.iter().map(|own| own.map(|v| projected[v as usize]))) {
                buffer.draw(if (b - a).cross(c - a).z > 0.0 { triangle | BACK } else { triangle }, [a, b, c], admit);
            }
            buffer.pixels
        };
        let tuned = |between| {
            let mut buffer = Buffer::new(32, 8..24);
            for cluster in all.chunks(16).rev() {
                buffer.sweep((cluster, u64::MAX), &corners, &projected, between);
            }
            buffer.pixels
        };
        let first = plain(&|_, mask, _| mask);
        assert!(first.iter().all(|pixel| pixel.covered() != 0) && at_each_level(|| tuned(None)) == first);
        let solid = vec![Pixel { nearness: [glam::Vec4::splat(0.58); 2], ..Pixel::default() }; first.len()];
        let second = plain(&|at, mask, own| mask & nearer(first[at].nearness, own) & nearer(own, solid[at].nearness));
        assert!(
            second != first && at_each_level(|| tuned(Some(Between { solid: &solid, peeled: Some(&first) }))) == second
        );
    }
}

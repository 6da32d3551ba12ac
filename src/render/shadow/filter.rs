//! Reads a map for vectors of receivers.
//!
//! Each step is done for a group of vectors before the next, since within one vector each waits for the last.

use super::{Band, CLEARANCE, GLANCING_LIFT, LEAST_FACING, LIFT, Level, ShadowMap};
use crate::numeric::simd::*;

/// The filter's texels along each axis, from the one before the receiver.
const TAPS: [f32; 4] = [-1.0, 0.0, 1.0, 2.0];
const GROUP: usize = 4;

/// Four rows of four texels, for each lane.
type Windows = [[[f32; 4]; WIDEST]; 4];
/// The same, with a vector for each texel.
type Taps<S> = [[Floats<S>; 4]; 4];

/// Points and their normals, and the answer: the share of a light that reaches each.
#[derive(Clone, Copy)]
pub(in crate::render) struct Query<S: Simd> {
    pub point: Triples<S>,
    pub normal: Triples<S>,
    pub seen: Floats<S>,
}

/// Points on a surface, in the finest level's texels.
#[derive(Clone, Copy)]
struct Receiver<S: Simd> {
    query: usize,
    at: Triples<S>,
    /// How its tangent plane rises towards the light along each axis.
    slope: [Floats<S>; 2],
    facing: Floats<S>,
    /// The lanes whose results are used.
    wanted: Flags<S>,
    /// On the level being read: its first texel, and how far it is past the second along each axis.
    first: S::i32s,
    past: [Floats<S>; 2],
}

impl ShadowMap {
    /// Answers the queries, but only in the lanes whose cosine with the light is over the `least`.
    pub fn answer<S: Simd>(&self, simd: S, queries: &mut [Query<S>], least: f32) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (zero, mut windows) = (splat(simd, 0.0), [[[[0.0; 4]; WIDEST]; 4]; GROUP]);
                let (at, wanted, first) = (Triples::grey(zero), zero.simd_gt(zero), whole::<S>(zero));
                let blank = Receiver { query: 0, at, slope: [zero; 2], facing: zero, wanted, first, past: [zero; 2] };
                let (mut group, mut count) = ([blank; GROUP], 0);
                for query in 0..queries.len() {
                    let Query { point, normal, seen } = &mut queries[query];
                    let [x, y, z] =
                        [normal.along(self.axes[0]), normal.along(self.axes[1]), normal.along(self.axes[2])];
                    let (away, facing, wanted) =
                        (-z + 1.0, z.max(splat(simd, LEAST_FACING)), z.simd_gt(splat(simd, least)));
                    let at = self.place(*point) + Triples { x, y, z }.scaled(away * away * away * GLANCING_LIFT + LIFT);
                    group[count] = Receiver { query, at, slope: [x / -facing, y / -facing], facing, wanted, ..blank };
                    (*seen, count) = (splat(simd, 1.0), count + usize::from(wanted.any_true()));
                    if count == GROUP || query + 1 == queries.len() {
                        self.answer_group(simd, &mut group[..std::mem::take(&mut count)], &mut windows, queries);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn answer_group<S: Simd>(
        &self,
        simd: S,
        group: &mut [Receiver<S>],
        windows: &mut [Windows],
        queries: &mut [Query<S>],
    ) {
        for (level, band) in &self.levels {
            for receiver in &mut *group {
                let (x, y) = (receiver.at.x * band.scale.recip() - 0.5, receiver.at.y * band.scale.recip() - 0.5);
                let (column, row) = (ceiling(simd, x, level.columns as f32), ceiling(simd, y, level.rows as f32));
                receiver.past = [within(simd, x + 1.0 - column, 0.0, 1.0), within(simd, y + 1.0 - row, 0.0, 1.0)];
                receiver.first = whole::<S>((row + 1.0) * level.stride() as f32 + column + 1.0);
            }
            for (receiver, windows) in group.iter().zip(&mut *windows) {
                level.fetch(&level.heights, receiver.first.as_slice(), windows);
            }
            for (receiver, windows) in group.iter().zip(&mut *windows) {
                let seen = &mut queries[receiver.query].seen;
                *seen = (*seen - level.blocked(simd, receiver, band, windows)).max(splat(simd, 0.0));
            }
        }
    }
}

impl Level {
    #[inline(always)]
    fn fetch(&self, texels: &[f32], firsts: &[i32], windows: &mut Windows) {
        let stride = self.stride() as u32 as usize;
        for (lane, &first) in firsts.iter().enumerate() {
            let window = &texels[first as u32 as usize..first as u32 as usize + 3 * stride + 4];
            for (row, lanes) in windows.iter_mut().enumerate() {
                lanes[lane].copy_from_slice(&window[row * stride..row * stride + 4]);
            }
        }
    }

    /// The share of the filter round a receiver that is covered by occluders in `band`.
    #[inline(always)]
    fn blocked<S: Simd>(&self, simd: S, receiver: &Receiver<S>, band: &Band, windows: &mut Windows) -> Floats<S> {
        // To occlude, a texel must be above both the receiver and its tangent plane. Mostly, none is.
        let (zero, mut blocked) = (splat(simd, 0.0), receiver.above(simd, band, windows));
        let mut highest = blocked[0];
        for (highest, row) in highest.iter_mut().zip(&blocked) {
            *highest = row[0].max(row[1]).max(row[2].max(row[3]));
        }
        if !(highest[0].max(highest[1]).max(highest[2].max(highest[3])).simd_gt(zero) & receiver.wanted).any_true() {
            return zero;
        }

        let rise = (receiver.facing * (CLEARANCE * band.scale).recip()).min(splat(simd, band.rise));
        for tap in blocked.as_flattened_mut() {
            *tap = band.blocking(simd, *tap, rise);
        }
        if let Some([lower, shares]) = &self.lower {
            self.fetch(lower, receiver.first.as_slice(), windows);
            let lower = receiver.above(simd, band, windows);
            self.fetch(shares, receiver.first.as_slice(), windows);
            for ((taps, lower), shares) in blocked.iter_mut().zip(&lower).zip(&*windows) {
                for ((tap, &lower), share) in taps.iter_mut().zip(lower).zip(transposed(simd, shares)) {
                    *tap += (band.blocking(simd, lower, rise) - *tap) * share;
                }
            }
        }
        let (across, down, mut sum) = (spline::<S>(receiver.past[0]), spline::<S>(receiver.past[1]), zero);
        for (row, weight) in blocked.iter().zip(down) {
            sum += (row[0] * across[0] + row[1] * across[1] + (row[2] * across[2] + row[3] * across[3])) * weight;
        }
        sum
    }
}

impl<S: Simd> Receiver<S> {
    /// How far each texel is above the bottom of a band.
    #[inline(always)]
    fn above(&self, simd: S, band: &Band, windows: &Windows) -> Taps<S> {
        let (zero, height) = (splat(simd, 0.0), self.at.z + band.from);
        let mut above = [[zero; 4]; 4];
        for ((above, window), row) in above.iter_mut().zip(windows).zip(TAPS) {
            *above = transposed(simd, window);
            let down = (-self.past[1] + row) * (self.slope[1] * band.scale) + height;
            for (above, column) in above.iter_mut().zip(TAPS) {
                *above -= ((-self.past[0] + column) * (self.slope[0] * band.scale) + down).max(height);
            }
        }
        above
    }
}

impl Band {
    /// How much an occluder counts for, that is this far `above` the bottom of the band.
    #[inline(always)]
    fn blocking<S: Simd>(&self, simd: S, above: Floats<S>, rise: Floats<S>) -> Floats<S> {
        let counts = (above * rise).min((-above + (self.to - self.from)) * self.fall);
        counts.max(splat(simd, 0.0)).min(splat(simd, 1.0))
    }
}

/// The weights of a uniform cubic B-spline, `t` of the way from its second knot to its third.
#[inline(always)]
fn spline<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let (back, sixth) = (-t + 1.0, 1.0 / 6.0);
    [
        back * back * back * sixth,
        (t * 0.5 - 1.0) * t * t + 4.0 * sixth,
        (back * 0.5 - 1.0) * back * back + 4.0 * sixth,
        t * t * t * sixth,
    ]
}

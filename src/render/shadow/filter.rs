//! Reads a map for a vector of receivers.

use super::{Band, CLEARANCE, GLANCING_LIFT, LEAST_FACING, LIFT, Level, ShadowMap};
use crate::numeric::simd::*;

/// The filter's texels along each axis, from the one before the receiver.
const TAPS: [f32; 4] = [-1.0, 0.0, 1.0, 2.0];

/// A point on a surface, in the finest level's texels.
struct Receiver<S: Simd> {
    at: Triples<S>,
    /// How its tangent plane rises towards the light along each axis.
    slope: [Floats<S>; 2],
    facing: Floats<S>,
    /// The lanes whose results are used.
    wanted: Flags<S>,
}

impl ShadowMap {
    /// The share of the light that reaches each point. It means something only in the lanes that are `wanted`.
    pub fn visibility<S: Simd>(&self, simd: S, point: &Triples<S>, normal: &Triples<S>, wanted: Flags<S>) -> Floats<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let [x, y, z] = [normal.along(self.axes[0]), normal.along(self.axes[1]), normal.along(self.axes[2])];
                let away = -z + 1.0;
                let at = self.place(*point) + Triples { x, y, z }.scaled(away * away * away * GLANCING_LIFT + LIFT);
                let facing = z.max(splat(simd, LEAST_FACING));
                let receiver = Receiver { at, slope: [x / -facing, y / -facing], facing, wanted };
                let mut seen = splat(simd, 1.0);
                for (level, band) in &self.levels {
                    seen -= level.blocked(simd, &receiver, band);
                }
                seen.max(splat(simd, 0.0))
            },
        )
    }
}

impl Level {
    /// The share of the filter round a receiver that is covered by occluders in `band`.
    #[inline(always)]
    fn blocked<S: Simd>(&self, simd: S, receiver: &Receiver<S>, band: &Band) -> Floats<S> {
        let zero = splat(simd, 0.0);
        let (x, y) = (receiver.at.x * band.scale.recip() - 0.5, receiver.at.y * band.scale.recip() - 0.5);
        let (column, row) = (ceiling(simd, x, self.columns as f32), ceiling(simd, y, self.rows as f32));
        let past = [within(simd, x + 1.0 - column, 0.0, 1.0), within(simd, y + 1.0 - row, 0.0, 1.0)];
        let first = whole::<S>((row + 1.0) * self.stride() as f32 + column + 1.0);

        // To occlude, a texel must be above both the receiver and its tangent plane. Mostly, none is.
        let mut rises = [[zero; 4]; 2];
        for (axis, rises) in rises.iter_mut().enumerate() {
            for (rise, tap) in rises.iter_mut().zip(TAPS) {
                *rise = (-past[axis] + tap) * (receiver.slope[axis] * band.scale);
            }
        }
        let upper = self.above(simd, &self.heights, &first, Some((&rises, receiver.at.z + band.from)));
        let mut highest = zero;
        for above in upper.as_flattened() {
            highest = highest.max(*above);
        }
        if !(highest.simd_gt(zero) & receiver.wanted).any_true() {
            return zero;
        }

        let rise = (receiver.facing * (CLEARANCE * band.scale).recip()).min(splat(simd, band.rise));
        let mut blocked = upper;
        for tap in blocked.as_flattened_mut() {
            *tap = band.blocking(simd, *tap, rise);
        }
        if let Some([lower, shares]) = &self.lower {
            let lower = self.above(simd, lower, &first, Some((&rises, receiver.at.z + band.from)));
            let shares = self.above(simd, shares, &first, None);
            for (index, tap) in blocked.as_flattened_mut().iter_mut().enumerate() {
                *tap += (band.blocking(simd, lower[index / 4][index % 4], rise) - *tap) * shares[index / 4][index % 4];
            }
        }
        let (across, down, mut sum) = (spline::<S>(past[0]), spline::<S>(past[1]), zero);
        for (row, weight) in blocked.iter().zip(down) {
            sum += (row[0] * across[0] + row[1] * across[1] + row[2] * across[2] + row[3] * across[3]) * weight;
        }
        sum
    }

    /// The four rows of four `texels` from the `first`, less the height of a floor that `rises` only upward.
    #[inline(always)]
    fn above<S: Simd>(
        &self,
        simd: S,
        texels: &[f32],
        first: &S::i32s,
        floor: Option<(&[[Floats<S>; 4]; 2], Floats<S>)>,
    ) -> [[Floats<S>; 4]; 4] {
        let (mut rows, stride, zero) = ([[[0.0; 4]; WIDEST]; 4], self.stride(), splat(simd, 0.0));
        for (lane, &first) in first.as_slice().iter().enumerate() {
            let window = &texels[first as u32 as usize..][..3 * stride + 4];
            for (row, lanes) in rows.iter_mut().enumerate() {
                lanes[lane].copy_from_slice(&window[row * stride..][..4]);
            }
        }
        let mut above = [[zero; 4]; 4];
        for (row, above) in above.iter_mut().enumerate() {
            *above = transposed(simd, &rows[row]);
            if let Some(([across, down], height)) = floor {
                for (above, &across) in above.iter_mut().zip(across) {
                    *above -= (across + down[row]).max(zero) + height;
                }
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

//! Vector instructions, chosen at run time.
//!
//! A kernel is generic over [`Simd`], and is entered through [`vectorised!`]. It works lane by lane and never fuses a
//! multiplication with an addition, so it gives the same bits at every width. All that it calls on vectors must be
//! `#[inline(always)]`, or is compiled without the instructions: that is why kernels have loops in place of closures.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::Level;
pub(crate) use fearless_simd::prelude::*;
use glam::Vec3A;

/// As many numbers as the machine's vectors hold.
pub(crate) type Floats<S> = <S as Simd>::f32s;
pub(crate) type Flags<S> = <S as Simd>::mask32s;

/// Every width of vector divides this one.
pub(crate) const WIDEST: usize = 16;

/// Runs a kernel with the best instructions that the machine has.
macro_rules! vectorised {
    ($simd:ident => $kernel:expr) => {
        fearless_simd::dispatch!($crate::numeric::simd::level(), $simd => $kernel)
    };
}
pub(crate) use vectorised;

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = tests::FORCED.get() {
        return level;
    }
    Level::new()
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::<S>::splat(simd, value)
}

/// The vector that starts `at` an index.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> Floats<S> {
    Floats::<S>::from_slice(simd, &values[at..at + Floats::<S>::LEN])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: Floats<S>, values: &mut [f32], at: usize) {
    vector.store_slice(&mut values[at..at + Floats::<S>::LEN]);
}

/// `value` within two bounds, or the lower if it is NaN. Plain `min` and `max` treat NaN differently on each machine.
#[inline(always)]
pub(crate) fn within<S: Simd>(simd: S, value: Floats<S>, low: f32, high: f32) -> Floats<S> {
    value.simd_gt(splat(simd, low)).select(value, splat(simd, low)).min(splat(simd, high))
}

/// `value` rounded up, within 0 and `most`.
#[inline(always)]
pub(crate) fn ceiling<S: Simd>(simd: S, value: Floats<S>, most: f32) -> Floats<S> {
    /// Floats of this size are whole numbers.
    const WHOLE: f32 = (1 << 23) as f32;

    let value = within(simd, value, 0.0, most);
    let nearest = value + WHOLE - WHOLE;
    nearest.simd_lt(value).select(nearest + 1.0, nearest)
}

/// Whole numbers that are not negative, as integers.
#[inline(always)]
pub(crate) fn whole<S: Simd>(value: Floats<S>) -> S::i32s {
    value.to_int()
}

/// Four numbers for each lane, as four vectors.
#[inline(always)]
pub(crate) fn transposed<S: Simd>(simd: S, rows: &[[f32; 4]; WIDEST]) -> [Floats<S>; 4] {
    let (rows, width) = (rows.as_flattened(), Floats::<S>::LEN);
    let first = load(simd, rows, 0).deinterleave(load(simd, rows, width));
    let second = load(simd, rows, 2 * width).deinterleave(load(simd, rows, 3 * width));
    let ((x, z), (y, w)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
    [x, y, z, w]
}

/// As [`transposed`], of the numbers that `of` gives for each lane.
#[inline(always)]
pub(crate) fn gathered<S: Simd>(simd: S, of: impl Fn(usize) -> [f32; 4]) -> [Floats<S>; 4] {
    let mut rows = [[0.0; 4]; WIDEST];
    for (lane, row) in rows.iter_mut().enumerate().take(Floats::<S>::LEN) {
        *row = of(lane);
    }
    transposed(simd, &rows)
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A vector in space, or a colour, for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Triples<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Triples<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3A) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub fn grey(value: Floats<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    /// The first three of four vectors.
    #[inline(always)]
    pub fn of([x, y, z, _]: [Floats<S>; 4]) -> Self {
        Self { x, y, z }
    }

    /// What `of` gives for each lane.
    #[inline(always)]
    pub fn gathered(simd: S, of: impl Fn(usize) -> Vec3A) -> Self {
        Self::of(gathered(simd, |lane| bytemuck::cast(of(lane))))
    }

    /// The three corners of a triangle for each lane. The last triangle fills any lanes that are over.
    #[inline(always)]
    pub fn corners(simd: S, point_of: impl Fn(u32) -> Vec3A, triangles: &[[u32; 3]]) -> [Self; 3] {
        let mut rows = [[[0.0; 4]; WIDEST]; 3];
        for lane in 0..Floats::<S>::LEN {
            for (rows, point) in rows.iter_mut().zip(triangles[lane.min(triangles.len() - 1)]) {
                rows[lane] = bytemuck::cast(point_of(point));
            }
        }
        [
            Self::of(transposed(simd, &rows[0])),
            Self::of(transposed(simd, &rows[1])),
            Self::of(transposed(simd, &rows[2])),
        ]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3A) {
        (self.x[lane], self.y[lane], self.z[lane]) = value.into();
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The dot product of each lane with one vector.
    #[inline(always)]
    pub fn along(self, way: Vec3A) -> Floats<S> {
        self.x * way.x + self.y * way.y + self.z * way.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn scaled(self, by: Floats<S>) -> Self {
        self * Self::grey(by)
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, share: Floats<S>) -> Self {
        self + (to - self).scaled(share)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    /// Itself in the lanes that are flagged, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, flags: Flags<S>, other: Self) -> Self {
        Self { x: flags.select(self.x, other.x), y: flags.select(self.y, other.y), z: flags.select(self.z, other.z) }
    }

    /// Of unit length, or `fallback` in the lanes that have no direction.
    #[inline(always)]
    pub fn normalized_or(self, simd: S, fallback: Vec3A) -> Self {
        let scale = splat(simd, 1.0) / self.dot(self).sqrt();
        self.scaled(scale).or(scale.is_finite() & scale.simd_gt(splat(simd, 0.0)), Self::splat(simd, fallback))
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Triples<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}
lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

#[cfg(test)]
pub(crate) use tests::at_each_level;

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    thread_local!(pub(super) static FORCED: Cell<Option<Level>> = const { Cell::new(None) });

    /// What `work` gives at each level that the machine has, from the portable one up. They must all be the same.
    pub(crate) fn at_each_level<T: PartialEq + Send>(work: impl Fn() -> T + Sync) -> T {
        let best = Level::new();
        let mut levels = vec![Level::fallback()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(
            [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        levels.push(best);
        levels.dedup_by_key(|level| std::mem::discriminant(level));
        let at = |level: Level| {
            let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| FORCED.set(Some(level)));
            pool.build().unwrap().install(&work)
        };
        let portable = at(levels[0]);
        for &level in &levels[1..] {
            assert!(at(level) == portable, "{level:?} does not give what the portable path gives");
        }
        portable
    }

    #[test]
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    #[should_panic(expected = "does not give what the portable path gives")]
    fn a_kernel_that_depends_on_the_level_is_caught() {
        at_each_level(|| vectorised!(simd => simd.level().is_fallback()));
    }

    #[test]
    fn a_ceiling_is_whole_and_within_bounds_whatever_it_is_given() {
        for (value, wanted) in
            [(-3.0, 0.0), (0.0, 0.0), (0.2, 1.0), (2.0, 2.0), (2.5, 3.0), (1e30, 9.0), (f32::NAN, 0.0)]
        {
            assert_eq!(
                at_each_level(|| vectorised!(simd => ceiling(simd, splat(simd, value), 9.0).as_slice()[3])),
                wanted
            );
        }
    }
}

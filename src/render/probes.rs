//! Saves most of the work of asking every light of the dome about every pixel.
//!
//! How much of the dome a point sees changes slowly over a smooth surface. So it is measured at a lattice of pixels
//! and interpolated between them, as in an irradiance cache (Ward, Rubinstein and Clear, "A Ray Tracing Solution for
//! Diffuse Interreflection", 1988). Wherever the four probes round a point might mislead, it is measured afresh.

use glam::{Vec3A, Vec4};

use super::light::{DOME_TEXELS, Studio};
use crate::numeric::simd::*;

/// The most that four probes may differ by. Over a steeper change, the lattice would begin to show.
const MOST_SPREAD: f32 = 0.18;
/// How far a point may be from the surface through the probes, in probe spacings.
const MOST_OFFSET: f32 = 0.2;
/// How far its normal may be from theirs, in radians.
const MOST_BEND: f32 = 0.22;

#[derive(Clone, Copy)]
struct Probe {
    /// The point, and as W how much of the dome it sees.
    reading: Vec4,
    normal: Vec3A,
}

impl Probe {
    /// Where a pixel shows no one surface. It differs from every other probe, and faces no way.
    const MISSING: Self = Self { reading: Vec4::new(0.0, 0.0, 0.0, -1.0), normal: Vec3A::ZERO };
}

/// Where a pixel is among the probes: the one above and to its left, and how far it is across and down to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Among(u32, [f32; 2]);

/// The probes of one band of a picture.
pub(super) struct Probes {
    columns: Axis,
    rows: Axis,
    probes: Vec<Probe>,
    /// The distance between probes, in stage space.
    spacing: f32,
}

struct Axis {
    /// The pixels that have probes. The first and the last pixel always do.
    probed: Vec<usize>,
    /// For each pixel, the probe before it, and how far it is towards the next.
    places: Vec<(usize, f32)>,
}

impl Axis {
    fn new(length: usize, step: usize) -> Self {
        let spans = (length - 1).div_ceil(step).max(1);
        let probed: Vec<usize> = (0..=spans).map(|probe| probe * (length - 1) / spans).collect();
        let place = |pixel: usize| {
            let before = probed[1..spans].partition_point(|&at| at <= pixel);
            (before, (pixel - probed[before]) as f32 / (probed[before + 1] - probed[before]).max(1) as f32)
        };
        Self { places: (0..length).map(place).collect(), probed }
    }
}

impl Probes {
    /// `surface_at` gives the point and the normal that a column and a row of the band show, if they show any.
    pub fn new(
        studio: &Studio,
        width: usize,
        height: usize,
        surface_at: impl Fn(usize, usize) -> Option<[Vec3A; 2]>,
    ) -> Self {
        // Shadows hold no detail finer than a texel.
        let step = (width / DOME_TEXELS).max(2);
        let (columns, rows) = (Axis::new(width, step), Axis::new(height, step));
        let pixels = rows.probed.iter().flat_map(|&row| columns.probed.iter().map(move |&column| (column, row)));
        let places: Vec<Option<[Vec3A; 2]>> = pixels.map(|(column, row)| surface_at(column, row)).collect();
        let mut open = studio.openness(&Vec::from_iter(places.iter().flatten().copied())).into_iter();
        let mut probe = |[point, normal]: [Vec3A; 2]| Some(Probe { reading: point.extend(open.next()?), normal });
        let probes = places.into_iter().map(|place| place.and_then(&mut probe).unwrap_or(Probe::MISSING)).collect();
        Self { columns, rows, probes, spacing: step as f32 / width as f32 }
    }

    #[inline]
    pub fn among(&self, column: usize, row: usize) -> Among {
        let ((column, across), (row, down)) = (self.columns.places[column], self.rows.places[row]);
        Among((row * self.columns.probed.len() + column) as u32, [across, down])
    }

    /// [`Studio::openness`] for points that are seen in the band, and the lanes in which it can be trusted.
    #[inline(always)]
    pub fn openness<S: Simd>(
        &self,
        simd: S,
        among: impl Fn(usize) -> Among,
        point: Triples<S>,
        normal: Triples<S>,
    ) -> (Floats<S>, Flags<S>) {
        let (mut rows, stride) = ([[[0.0; 4]; WIDEST]; 8], self.columns.probed.len());
        let mut shares = [[0.0; 4]; WIDEST];
        for (lane, shares) in shares.iter_mut().enumerate().take(Floats::<S>::LEN) {
            let Among(first, [across, down]) = among(lane);
            for (corner, offset) in [0, 1, stride, stride + 1].into_iter().enumerate() {
                let probe = &self.probes[first as usize + offset];
                (rows[corner][lane], rows[4 + corner][lane]) = (probe.reading.to_array(), bytemuck::cast(probe.normal));
            }
            *shares = [across, down, 0.0, 0.0];
        }
        let ([across, down, ..], zero) = (transposed(simd, &shares), splat(simd, 0.0));
        let (mut open, mut most, mut least) = (zero, splat(simd, f32::MIN), splat(simd, f32::MAX));
        let (mut place, mut expected) = (Triples::grey(zero), Triples::grey(zero));
        for corner in 0..4 {
            let share = [-across + 1.0, across][corner % 2] * [-down + 1.0, down][corner / 2];
            let reading = transposed(simd, &rows[corner]);
            (open, most, least) = (open + reading[3] * share, most.max(reading[3]), least.min(reading[3]));
            place = place + Triples::of(reading).scaled(share);
            expected = expected + Triples::of(transposed(simd, &rows[4 + corner])).scaled(share);
        }
        let is_sound = (most - least).simd_lt(splat(simd, MOST_SPREAD))
            & (place - point).dot(normal).abs().simd_lt(splat(simd, MOST_OFFSET * self.spacing))
            & (expected - normal).dot(expected - normal).simd_lt(splat(simd, MOST_BEND * MOST_BEND));
        (open, is_sound)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_lies_between_two_probes() {
        for (length, step) in (1..40).flat_map(|length| (1..20).map(move |step| (length, step))) {
            let Axis { probed, places } = Axis::new(length, step);
            assert!(probed.windows(2).all(|pair| pair[1] - pair[0] <= step));
            for (pixel, &(before, share)) in places.iter().enumerate() {
                let at = probed[before] as f32 + share * (probed[before + 1] - probed[before]) as f32;
                assert!((0.0..=1.0).contains(&share) && (at - pixel as f32).abs() < 1e-4);
            }
        }
    }
}

//! Saves most of the work of asking every light of the dome about every pixel.
//!
//! How much of the dome a point sees changes slowly over a smooth surface. So it is measured at a lattice of pixels
//! and interpolated between them, as in an irradiance cache (Ward, Rubinstein and Clear, "A Ray Tracing Solution for
//! Diffuse Interreflection", 1988). Wherever the four probes round a point might mislead, it is measured afresh.

use glam::{Vec3A, Vec4};

use super::light::{DOME_TEXELS, Studio};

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

/// The probes of one band of a picture.
pub(super) struct Probes<'a> {
    studio: &'a Studio,
    columns: Axis,
    rows: Axis,
    probes: Vec<Option<Probe>>,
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

impl<'a> Probes<'a> {
    /// `surface_at` gives the point and the normal that a pixel of the band shows, if it shows any.
    pub fn new(
        studio: &'a Studio,
        width: usize,
        height: usize,
        surface_at: impl Fn(usize) -> Option<(Vec3A, Vec3A)>,
    ) -> Self {
        // Shadows hold no detail finer than a texel.
        let step = (width / DOME_TEXELS).max(2);
        let (columns, rows) = (Axis::new(width, step), Axis::new(height, step));
        let pixels = rows.probed.iter().flat_map(|row| columns.probed.iter().map(move |column| row * width + column));
        let probe =
            |(point, normal): (Vec3A, Vec3A)| Probe { reading: point.extend(studio.openness(point, normal)), normal };
        let probes = pixels.map(|pixel| surface_at(pixel).map(probe)).collect();
        Self { studio, columns, rows, probes, spacing: step as f32 / width as f32 }
    }

    /// [`Studio::openness`] for a point that is seen in one of the band's pixels.
    pub fn openness(&self, pixel: usize, point: Vec3A, normal: Vec3A) -> f32 {
        self.interpolated(pixel, point, normal).unwrap_or_else(|| self.studio.openness(point, normal))
    }

    fn interpolated(&self, pixel: usize, point: Vec3A, normal: Vec3A) -> Option<f32> {
        let (width, stride) = (self.columns.places.len(), self.columns.probed.len());
        let ((column, across), (row, down)) = (self.columns.places[pixel % width], self.rows.places[pixel / width]);
        let probe = |offset: usize| self.probes[row * stride + column + offset].as_ref();
        let [a, b, c, d] = [probe(0)?, probe(1)?, probe(stride)?, probe(stride + 1)?];

        let reading = a.reading.lerp(b.reading, across).lerp(c.reading.lerp(d.reading, across), down);
        let expected = a.normal.lerp(b.normal, across).lerp(c.normal.lerp(d.normal, across), down);
        let four = Vec4::new(a.reading.w, b.reading.w, c.reading.w, d.reading.w);
        let is_sound = four.max_element() - four.min_element() < MOST_SPREAD
            && (Vec3A::from_vec4(reading) - point).dot(normal).abs() < MOST_OFFSET * self.spacing
            && expected.distance_squared(normal) < MOST_BEND * MOST_BEND;
        is_sound.then_some(reading.w)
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

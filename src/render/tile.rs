//! Draws one picture, in bands of rows that are independent of each other.
//!
//! Only what is seen gets shaded, once for each surface in a pixel however many triangles it has there. Blended
//! surfaces are peeled from front to back (Everitt, "Interactive Order-Independent Transparency", 2001).

use std::ops::Range;

use fearless_simd::u32x8;
use glam::{Vec2, Vec3A, Vec4};
use image::RgbImage;
use rayon::prelude::*;

use super::camera::{Camera, EYE, Film};
use super::color::{Encoder, from_srgb};
use super::fragments::Fragment;
use super::layers::{Cluster, bin, nearest};
use super::probes::Probes;
use super::samples::{BACK, Buffer, Mask, Pixel, SAMPLES, middle_of, weights_of};
use super::scene::{Scene, Subject};
use super::sweep::{Between, samples};
use crate::numeric::simd::*;

/// Few enough that a band's samples stay in the cache.
const BAND_ROWS: usize = 16;
/// So many fragments are lit together.
const BATCH: usize = 256;
/// Little shows through more blended surfaces than this.
const MOST_LAYERS: usize = 12;
/// Samples of one pixel that differ in depth by more than this many pixels are on different surfaces.
const SURFACE_GAP: f32 = 3.0;
/// The sample nearest the middle of a pixel.
const MIDDLE_SAMPLE: usize = 2;

/// The backdrop at the top of a picture and at the bottom, in sRGB.
const BACKDROP: [[u8; 3]; 2] = [[66, 71, 81], [42, 45, 52]];

pub(super) fn draw(subject: Subject, camera: &Camera, film: Film) -> RgbImage {
    let scene = Scene::new(subject, camera, film);
    let (solid, blended) = (bin(&scene, &scene.look.solid, BAND_ROWS), bin(&scene, &scene.look.blended, BAND_ROWS));
    let mut image = RgbImage::new(film.width, film.height);
    let width = film.width as usize;
    image.par_chunks_mut(3 * width * BAND_ROWS).enumerate().for_each(|(index, bytes)| {
        let top = index * BAND_ROWS;
        let band = Band { scene: &scene, width, rows: top..top + bytes.len() / (3 * width) };
        band.develop(&band.draw(&solid[index], &blended[index]), bytes);
    });
    image
}

struct Band<'a> {
    scene: &'a Scene<'a>,
    width: usize,
    rows: Range<usize>,
}

/// The layers of one pixel so far.
#[derive(Clone, Copy)]
struct Stack {
    /// Summed over the samples.
    color: Vec3A,
    /// The share of each sample that they let through.
    through: [Vec4; 2],
}

/// Fragments that wait to be coloured.
struct Batch {
    fragments: Vec<Fragment>,
    /// For each, its pixel and its samples.
    samples: Vec<(u32, Mask)>,
}

impl Band<'_> {
    fn draw(&self, solid: &[Cluster], blended: &[Cluster]) -> Vec<Stack> {
        let (base, _) = nearest(self.scene, self.rows.clone(), solid, None);
        let probes = Probes::new(&self.scene.studio, self.width, self.rows.len(), |column, row| {
            let pixel = &base.pixels[row * self.width + column];
            let middle = self.corner(column, row) + 0.5;
            (pixel.covered() == Mask::MAX).then(|| self.scene.point_and_normal(pixel.triangle(MIDDLE_SAMPLE), middle))
        });
        let mut stacks = vec![Stack { color: Vec3A::ZERO, through: [Vec4::ONE; 2] }; base.pixels.len()];

        let mut left: Vec<Cluster> = blended.iter().filter(|cluster| !cluster.is_behind(&base)).copied().collect();
        let mut peeled: Option<Buffer> = None;
        for _ in 0..if left.is_empty() { 0 } else { MOST_LAYERS } {
            let between = Between { solid: &base.pixels, peeled: peeled.as_ref().map(|last| &last.pixels[..]) };
            let (layer, behind) = nearest(self.scene, self.rows.clone(), &left, Some(between));
            if !self.composite(&layer.pixels, &probes, &mut stacks) {
                break;
            }
            (peeled, left) = (Some(layer), behind);
        }
        self.composite(&base.pixels, &probes, &mut stacks);
        stacks
    }

    /// Lays the backdrop under the `stacks`, and writes them as sRGB.
    fn develop(&self, stacks: &[Stack], bytes: &mut [u8]) {
        let ([top, bottom], encoder) = (BACKDROP.map(|srgb| Vec3A::from(from_srgb(srgb))), Encoder::get());
        let rows = stacks.chunks(self.width).zip(bytes.as_chunks_mut().0.chunks_mut(self.width));
        for (row, (stacks, pixels)) in self.rows.clone().zip(rows) {
            let backdrop = top.lerp(bottom, row as f32 / self.scene.film.height as f32);
            pixels.fill(encoder.encode(backdrop));
            for (stack, pixel) in stacks.iter().zip(pixels).filter(|(stack, _)| stack.through != [Vec4::ONE; 2]) {
                let through = (stack.through[0] + stack.through[1]).element_sum();
                *pixel = encoder.encode((stack.color + backdrop * through) / SAMPLES as f32);
            }
        }
    }

    /// Lays `layer` under the `stacks`, and tells whether any of it could be seen.
    fn composite(&self, layer: &[Pixel], probes: &Probes, stacks: &mut [Stack]) -> bool {
        let mut batch = Batch { fragments: Vec::with_capacity(2 * BATCH), samples: Vec::with_capacity(2 * BATCH) };
        let mut is_seen = false;
        for (row, pixels) in layer.chunks(self.width).enumerate() {
            vectorised!(simd => self.gather(simd, row, pixels, probes, stacks, &mut batch));
            is_seen |= !batch.samples.is_empty();
            if batch.samples.len() >= BATCH {
                self.lay(&mut batch, probes, stacks);
            }
        }
        self.lay(&mut batch, probes, stacks);
        is_seen
    }

    /// Adds the fragments that can be seen in one row of a layer.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        row: usize,
        pixels: &[Pixel],
        probes: &Probes,
        stacks: &[Stack],
        batch: &mut Batch,
    ) {
        let gap = SURFACE_GAP / (self.width as f32 * EYE.z);
        for (column, (pixel, stack)) in pixels.iter().zip(&stacks[row * self.width..]).enumerate() {
            let nearness = samples(simd, &pixel.nearness);
            let mut left = (nearness.simd_gt(0.0) & samples(simd, &stack.through).simd_gt(0.0)).to_bitmask() as Mask;
            while left != 0 {
                let lead = if left >> MIDDLE_SAMPLE & 1 != 0 { MIDDLE_SAMPLE } else { left.trailing_zeros() as usize };
                let close = (nearness - pixel.nearness(lead)).abs().simd_lt(gap).to_bitmask() as Mask;
                let (triangle, mut surface) = (pixel.triangle(lead), left);
                if close != Mask::MAX || !self.scene.all_alike(simd, &pixel.ranks, triangle) {
                    surface = self.surface(simd, pixel, triangle, left, close);
                }
                left &= !surface;
                let (place, among) = (self.corner(column, row) + middle_of(surface), probes.among(column, row));
                batch.fragments.push(Fragment { triangle, place, among });
                batch.samples.push(((row * self.width + column) as u32, surface));
            }
        }
    }

    /// Empties a batch into the `stacks`.
    fn lay(&self, Batch { fragments, samples }: &mut Batch, probes: &Probes, stacks: &mut [Stack]) {
        for ((pixel, samples), color) in samples.drain(..).zip(self.scene.colors(probes, fragments)) {
            let (Stack { color: sum, through }, [first, second]) = (&mut stacks[pixel as usize], weights_of(samples));
            let taken = [through[0] * first * color.w, through[1] * second * color.w];
            *through = [through[0] - taken[0], through[1] - taken[1]];
            *sum += Vec3A::from_vec4(color) * (taken[0] + taken[1]).element_sum();
        }
        fragments.clear();
    }

    /// Those of the samples `among` that can be shaded as one with the `lead` triangle, from those `close` in depth.
    #[inline(always)]
    fn surface<S: Simd>(&self, simd: S, pixel: &Pixel, lead: u32, among: Mask, close: Mask) -> Mask {
        let triangles = u32x8::load_array_ref(simd, &pixel.ranks) & !BACK;
        let mut surface = triangles.simd_eq(lead).to_bitmask() as Mask & among;
        let mut untried = among & !surface;
        while untried & close != 0 {
            let other = untried.trailing_zeros() as usize;
            let of_other = triangles.simd_eq(pixel.triangle(other)).to_bitmask() as Mask & untried;
            untried &= !of_other;
            if close >> other & 1 != 0 && self.scene.alike(pixel.triangle(other), lead) {
                surface |= of_other;
            }
        }
        surface
    }

    /// The top left of one of the band's pixels, in the picture.
    fn corner(&self, column: usize, row: usize) -> Vec2 {
        Vec2::new(column as i32 as f32, (self.rows.start + row) as i32 as f32)
    }
}

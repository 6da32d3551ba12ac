//! Draws one picture, in bands of rows that are independent of each other.
//!
//! Each band is a visibility buffer (Burns and Hunt, "The Visibility Buffer", 2013) with eight samples a pixel. Only
//! what is seen gets shaded, once for each surface in a pixel however many triangles it has there. Blended surfaces
//! are peeled from front to back (Everitt, "Interactive Order-Independent Transparency", 2001).

use glam::{Vec2, Vec3, Vec3A};
use image::RgbImage;
use rayon::prelude::*;

use super::camera::{Camera, EYE, Film, NEAR_Z};
use super::color::{from_srgb, to_srgb};
use super::raster::{Grid, ceiling, clip};
use super::scene::{Scene, Subject};

const SAMPLES: usize = 8;
/// X of the one sample in each of a pixel's rows. No two share a column: this is the usual 8x pattern of GPUs.
const OFFSETS: [f32; SAMPLES] = [0.9375, 0.3125, 0.5625, 0.0625, 0.8125, 0.1875, 0.6875, 0.4375];
/// Few enough that a band's samples stay in the cache.
const BAND_ROWS: usize = 16;
/// Little shows through more blended surfaces than this.
const MOST_LAYERS: usize = 12;
/// Samples of one pixel that differ in depth by more than this many pixels are on different surfaces.
const SURFACE_GAP: f32 = 3.0;

/// The backdrop at the top of a picture and at the bottom, in sRGB.
const BACKDROP: [[u8; 3]; 2] = [[66, 71, 81], [42, 45, 52]];

#[derive(Clone, Copy)]
struct Sample {
    /// As [`Film::project`] gives it. Zero where there is nothing.
    nearness: f32,
    triangle: u32,
}

type Pixel = [Sample; SAMPLES];

const NOTHING: Pixel = [Sample { nearness: 0.0, triangle: u32::MAX }; SAMPLES];

pub(super) fn draw(subject: Subject, camera: &Camera, film: Film) -> RgbImage {
    let scene = Scene::new(subject, camera, film);
    let (solid, blended) = (bin(&scene, &scene.look.solid), bin(&scene, &scene.look.blended));
    let mut image = RgbImage::new(film.width, film.height);
    let row_bytes = 3 * film.width as usize;
    image.par_chunks_mut(BAND_ROWS * row_bytes).enumerate().for_each(|(index, bytes)| {
        let band =
            Band { scene: &scene, width: film.width as usize, top: index * BAND_ROWS, rows: bytes.len() / row_bytes };
        for (bytes, color) in bytes.chunks_exact_mut(3).zip(band.draw(&solid[index], &blended[index])) {
            bytes.copy_from_slice(&to_srgb(color.into()));
        }
    });
    image
}

/// For each band, those of `triangles` that may touch it, with those that face the camera first.
fn bin(scene: &Scene, triangles: &[u32]) -> Vec<Vec<u32>> {
    let count = (scene.film.height as usize).div_ceil(BAND_ROWS);
    let mut bands = vec![[Vec::new(), Vec::new()]; count];
    for &triangle in triangles {
        let corners = scene.corners(triangle);
        let [a, b, c] = corners.map(|v| scene.projected[v].truncate());
        let (mut low, mut high) = (a.min(b).min(c), a.max(b).max(c));
        if corners.iter().any(|&v| scene.points[v].z > NEAR_Z) {
            (low, high) = (Vec2::ZERO, scene.film.size());
        }
        if high.cmpge(Vec2::ZERO).all() && low.cmple(scene.film.size()).all() {
            let [first, end] = [low.y, high.y].map(|y| ceiling(y / BAND_ROWS as f32, count));
            let side = usize::from((b - a).perp_dot(c - a) > 0.0);
            (first.saturating_sub(1)..end).for_each(|band| bands[band][side].push(triangle));
        }
    }
    bands.iter().map(|sides| sides.concat()).collect()
}

struct Band<'a> {
    scene: &'a Scene<'a>,
    width: usize,
    top: usize,
    rows: usize,
}

impl Band<'_> {
    fn draw(&self, solid: &[u32], blended: &[u32]) -> Vec<Vec3A> {
        let base = self.nearest(solid, |_, _, _| true);
        let mut colors = vec![Vec3A::ZERO; base.len()];
        // The share of each sample that the layers so far let through.
        let mut through = vec![[1.0; SAMPLES]; base.len()];

        let mut peeled: Option<Vec<Pixel>> = None;
        for _ in 0..if blended.is_empty() { 0 } else { MOST_LAYERS } {
            let layer = self.nearest(blended, |pixel, sample, nearness| {
                nearness > base[pixel][sample].nearness
                    && through[pixel][sample] > 0.0
                    && peeled.as_ref().is_none_or(|last| nearness < last[pixel][sample].nearness)
            });
            if !self.composite(&layer, &mut through, &mut colors) {
                break;
            }
            peeled = Some(layer);
        }
        self.composite(&base, &mut through, &mut colors);

        let [top, bottom] = BACKDROP.map(|srgb| Vec3A::from(from_srgb(srgb)));
        for (row, (colors, through)) in colors.chunks_mut(self.width).zip(through.chunks(self.width)).enumerate() {
            let backdrop = top.lerp(bottom, (self.top + row) as f32 / self.scene.film.height as f32);
            for (color, through) in colors.iter_mut().zip(through) {
                *color = (*color + backdrop * through.iter().sum::<f32>()) / SAMPLES as f32;
            }
        }
        colors
    }

    /// The nearest of `triangles` at each sample, among the places that `admits(pixel, sample, nearness)`.
    fn nearest(&self, triangles: &[u32], admits: impl Fn(usize, usize, f32) -> bool) -> Vec<Pixel> {
        let scene = self.scene;
        let mut pixels = vec![NOTHING; self.width * self.rows];
        let rows = self.top * SAMPLES..(self.top + self.rows) * SAMPLES;
        let grid = Grid { columns: self.width, rows, offsets: &OFFSETS };
        for &triangle in triangles {
            let has_holes = scene.look.finish(triangle).alpha_varies;
            let mut fill = |corners: [Vec3; 3]| {
                grid.fill(corners.map(|p| p.with_y(p.y * SAMPLES as f32)), |column, row, nearness| {
                    let (pixel, sample) = ((row / SAMPLES - self.top) * self.width + column, row % SAMPLES);
                    let held = &mut pixels[pixel][sample];
                    if nearness > held.nearness
                        && admits(pixel, sample, nearness)
                        && (!has_holes || scene.is_present(triangle, self.corner(pixel) + place(sample)))
                    {
                        *held = Sample { nearness, triangle };
                    }
                });
            };
            let corners = scene.corners(triangle);
            if corners.iter().all(|&v| scene.points[v].z <= NEAR_Z) {
                fill(corners.map(|v| scene.projected[v]));
            } else {
                clip(corners.map(|v| scene.points[v]), NEAR_Z)
                    .for_each(|part| fill(part.map(|p| scene.film.project(p))));
            }
        }
        pixels
    }

    /// Lays `layer` under what is in `colors` so far, and tells whether there was anything in it.
    fn composite(&self, layer: &[Pixel], through: &mut [[f32; SAMPLES]], colors: &mut [Vec3A]) -> bool {
        let gap = SURFACE_GAP / (self.width as f32 * EYE.z);
        let mut any = false;
        for (pixel, samples) in layer.iter().enumerate() {
            let mut left = (0..SAMPLES).fold(0, |mask, s| mask | u8::from(samples[s].nearness > 0.0) << s);
            any |= left != 0;
            while left != 0 {
                // Rotated so that the samples nearest the middle of the pixel are the first to stand for a surface.
                let lead = samples[(left.rotate_right(2).trailing_zeros() as usize + 2) % SAMPLES];
                let (mut surface, mut sum) = (0u8, Vec2::ZERO);
                for s in members(left) {
                    let Sample { nearness, triangle } = samples[s];
                    if triangle == lead.triangle
                        || (nearness - lead.nearness).abs() < gap && self.scene.alike(triangle, lead.triangle)
                    {
                        surface |= 1 << s;
                        sum += place(s);
                    }
                }
                left &= !surface;
                let color = self.scene.shade(lead.triangle, self.corner(pixel) + sum / surface.count_ones() as f32);
                let mut share = 0.0;
                for s in members(surface) {
                    share += through[pixel][s] * color.w;
                    through[pixel][s] *= 1.0 - color.w;
                }
                colors[pixel] += Vec3A::from_vec4(color) * share;
            }
        }
        any
    }

    /// The top left of one of the band's pixels, in the picture.
    fn corner(&self, pixel: usize) -> Vec2 {
        Vec2::new((pixel % self.width) as f32, (self.top + pixel / self.width) as f32)
    }
}

/// Where a sample is in its pixel.
fn place(sample: usize) -> Vec2 {
    Vec2::new(OFFSETS[sample], (sample as f32 + 0.5) / SAMPLES as f32)
}

/// The samples in a mask.
fn members(mask: u8) -> impl Iterator<Item = usize> {
    (0..SAMPLES).filter(move |sample| mask >> sample & 1 != 0)
}

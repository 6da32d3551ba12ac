//! Draws one picture, in bands of rows that are independent of each other.
//!
//! Only what is seen gets shaded, once for each surface in a pixel however many triangles it has there. Blended
//! surfaces are peeled from front to back (Everitt, "Interactive Order-Independent Transparency", 2001).

use std::ops::Range;

use glam::{Vec2, Vec3A, Vec4};
use image::RgbImage;
use rayon::prelude::*;

use super::camera::{Camera, EYE, Film, NEAR_Z};
use super::color::{from_srgb, to_srgb};
use super::probes::Probes;
use super::raster::{ceiling, clip};
use super::samples::{Buffer, Mask, Pixel, SAMPLES, members, nearer, place};
use super::scene::{Scene, Subject};

/// Few enough that a band's samples stay in the cache.
const BAND_ROWS: usize = 16;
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
    let (solid, blended) = (bin(&scene, &scene.look.solid), bin(&scene, &scene.look.blended));
    let mut image = RgbImage::new(film.width, film.height);
    let width = film.width as usize;
    image.par_chunks_mut(3 * width * BAND_ROWS).enumerate().for_each(|(index, bytes)| {
        let top = index * BAND_ROWS;
        let band = Band { scene: &scene, width, rows: top..top + bytes.len() / (3 * width) };
        for (bytes, color) in bytes.chunks_exact_mut(3).zip(band.draw(&solid[index], &blended[index])) {
            bytes.copy_from_slice(&to_srgb(color.into()));
        }
    });
    image
}

/// For each band, those of `triangles` that may touch it. Those that face the camera come first, to hide the rest.
fn bin(scene: &Scene, triangles: &[u32]) -> Vec<Vec<u32>> {
    let count = (scene.film.height as usize).div_ceil(BAND_ROWS);
    let mut bands = vec![[Vec::new(), Vec::new()]; count];
    for &triangle in triangles {
        let corners = scene.corners(triangle);
        let [a, b, c] = corners.map(|v| scene.projected[v].truncate());
        let (mut low, mut high) = (a.min(b).min(c), a.max(b).max(c));
        if scene.needs_clipping(corners) {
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
    rows: Range<usize>,
}

/// The layers of one pixel so far.
#[derive(Clone, Copy)]
struct Stack {
    /// Summed over the samples.
    color: Vec3A,
    /// The share of each sample that they let through.
    through: [f32; SAMPLES],
}

impl Band<'_> {
    fn draw(&self, solid: &[u32], blended: &[u32]) -> Vec<Vec3A> {
        let base = self.nearest(solid, |_, mask, _| mask);
        let probes = Probes::new(&self.scene.studio, self.width, self.rows.len(), |pixel| {
            let Pixel { triangles, .. } = &base[pixel];
            let is_whole = base[pixel].covered() == Mask::MAX;
            is_whole.then(|| self.scene.point_and_normal(triangles[MIDDLE_SAMPLE], self.corner(pixel) + 0.5))
        });
        let mut stacks = vec![Stack { color: Vec3A::ZERO, through: [1.0; SAMPLES] }; base.len()];

        let mut peeled: Option<Vec<Pixel>> = None;
        for _ in 0..if blended.is_empty() { 0 } else { MOST_LAYERS } {
            let layer = self.nearest(blended, |pixel, mask, nearness| {
                let behind = peeled.as_ref().map_or(Mask::MAX, |last| nearer(last[pixel].nearness, nearness));
                mask & behind & nearer(nearness, base[pixel].nearness)
            });
            if !self.composite(&layer, &probes, &mut stacks) {
                break;
            }
            peeled = Some(layer);
        }
        self.composite(&base, &probes, &mut stacks);

        let [top, bottom] = BACKDROP.map(|srgb| Vec3A::from(from_srgb(srgb)));
        let mut colors = Vec::with_capacity(stacks.len());
        for (row, stacks) in self.rows.clone().zip(stacks.chunks(self.width)) {
            let backdrop = top.lerp(bottom, row as f32 / self.scene.film.height as f32);
            colors.extend(stacks.iter().map(|s| (s.color + backdrop * s.through.iter().sum::<f32>()) / SAMPLES as f32));
        }
        colors
    }

    /// The nearest of `triangles` at each sample. `admit` is as for [`Buffer::draw`].
    fn nearest(&self, triangles: &[u32], admit: impl Fn(usize, Mask, [Vec4; 2]) -> Mask) -> Vec<Pixel> {
        let scene = self.scene;
        let mut buffer = Buffer::new(self.width, self.rows.clone());
        for &triangle in triangles {
            let corners = scene.corners(triangle);
            let has_holes = scene.look.finish(triangle).alpha_varies;
            if !has_holes && !scene.needs_clipping(corners) {
                buffer.draw(triangle, corners.map(|v| scene.projected[v]), &admit);
                continue;
            }
            for part in clip(corners.map(|v| scene.points[v]), NEAR_Z) {
                buffer.draw(triangle, part.map(|point| scene.film.project(point)), |pixel, mask, nearness| {
                    let is_present =
                        |&s: &usize| !has_holes || scene.is_present(triangle, self.corner(pixel) + place(s));
                    members(admit(pixel, mask, nearness)).filter(is_present).fold(0, |mask, s| mask | 1 << s)
                });
            }
        }
        buffer.pixels
    }

    /// Lays `layer` under the `stacks`, and tells whether any of it could be seen.
    fn composite(&self, layer: &[Pixel], probes: &Probes, stacks: &mut [Stack]) -> bool {
        let mut is_seen = false;
        for (index, (pixel, stack)) in layer.iter().zip(stacks).enumerate() {
            let through = [&stack.through[..4], &stack.through[4..]].map(Vec4::from_slice);
            let mut left = pixel.covered() & nearer(through, [Vec4::ZERO; 2]);
            is_seen |= left != 0;
            while left != 0 {
                let lead = if left >> MIDDLE_SAMPLE & 1 != 0 { MIDDLE_SAMPLE } else { left.trailing_zeros() as usize };
                let surface = self.surface(pixel, lead, left);
                left &= !surface;
                let middle = members(surface).map(place).sum::<Vec2>() / surface.count_ones() as f32;
                let color = self.scene.shade(pixel.triangles[lead], self.corner(index) + middle, |point, normal| {
                    probes.openness(index, point, normal)
                });
                let mut share = 0.0;
                for sample in members(surface) {
                    share += stack.through[sample] * color.w;
                    stack.through[sample] *= 1.0 - color.w;
                }
                stack.color += Vec3A::from_vec4(color) * share;
            }
        }
        is_seen
    }

    /// Those of the samples `among` that can be shaded as one with the sample `lead`.
    fn surface(&self, pixel: &Pixel, lead: usize, among: Mask) -> Mask {
        let gap = SURFACE_GAP / (self.width as f32 * EYE.z);
        let same =
            |triangle: u32| (0..SAMPLES).fold(0, |mask, s| mask | Mask::from(pixel.triangles[s] == triangle) << s);
        let mut surface = same(pixel.triangles[lead]) & among;
        let mut untried = among & !surface;
        while untried != 0 {
            let other = untried.trailing_zeros() as usize;
            let of_other = same(pixel.triangles[other]) & untried;
            untried &= !of_other;
            if (pixel.nearness(other) - pixel.nearness(lead)).abs() < gap
                && self.scene.alike(pixel.triangles[other], pixel.triangles[lead])
            {
                surface |= of_other;
            }
        }
        surface
    }

    /// The top left of one of the band's pixels, in the picture.
    fn corner(&self, pixel: usize) -> Vec2 {
        let (pixel, width) = (pixel as u32, self.width as u32);
        Vec2::new((pixel % width) as f32, (self.rows.start as u32 + pixel / width) as f32)
    }
}

//! Colour textures: decoded within limits, then sampled trilinearly (Williams, "Pyramidal Parametrics", 1983).

use std::io::Cursor;

use glam::{Vec2, Vec4};
use image::{ImageReader, Rgba, RgbaImage};

use super::color::{from_srgb, to_srgb};
use crate::mesh::{Image, Wrap};

/// The most texels kept of one texture, and of all of a model's together. Larger levels are dropped once halved.
const MOST_TEXELS_EACH: usize = 4096 * 4096;
const MOST_TEXELS_IN_ALL: usize = 8 * MOST_TEXELS_EACH;

/// An sRGB image with straight alpha.
pub(super) struct Texture {
    /// Each half the size of the one before, down to one texel.
    levels: Vec<RgbaImage>,
}

impl Texture {
    /// One of `count` textures. `None` if the image is damaged, too large or in a format that we do not read.
    pub fn decode(image: &Image, count: usize) -> Option<Self> {
        let mut reader = ImageReader::new(Cursor::new(&image.bytes[..])).with_guessed_format().ok()?;
        reader.limits(Image::limits());
        let full = reader.decode().ok()?.into_rgba8();
        (!full.is_empty()).then(|| Self::new(full, MOST_TEXELS_EACH.min(MOST_TEXELS_IN_ALL / count.max(1))))
    }

    fn new(mut level: RgbaImage, most_texels: usize) -> Self {
        let mut levels = Vec::new();
        while level.dimensions() != (1, 1) {
            let half = halved(&level);
            if level.pixels().len() <= most_texels {
                levels.push(level);
            }
            level = half;
        }
        levels.push(level);
        Self { levels }
    }

    /// The mean linear colour over a patch of UV space with this `area`.
    pub fn sample(&self, uv: Vec2, area: f32, wrap: [Wrap; 2]) -> Vec4 {
        let texels = area * self.levels[0].pixels().len() as f32;
        let level = (0.5 * texels.max(1.0).log2()).min((self.levels.len() - 1) as f32);
        let finer = bilinear(&self.levels[level as usize], uv, wrap);
        match self.levels.get(level as usize + 1) {
            Some(coarser) if level > 0.0 => finer.lerp(bilinear(coarser, uv, wrap), level.fract()),
            _ => finer,
        }
    }
}

fn texel(image: &RgbaImage, x: u32, y: u32) -> Vec4 {
    let Rgba([red, green, blue, alpha]) = image[(x, y)];
    from_srgb([red, green, blue]).extend(f32::from(alpha) / 255.0)
}

fn bilinear(image: &RgbaImage, uv: Vec2, wrap: [Wrap; 2]) -> Vec4 {
    let neighbours = |coordinate: f32, size: u32, wrap: Wrap| {
        let edge = 0.5 / size as f32;
        let coordinate = match wrap {
            Wrap::Repeat => coordinate - coordinate.floor(),
            Wrap::Clamp => coordinate.clamp(edge, 1.0 - edge),
            Wrap::Mirror => (1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs()).clamp(edge, 1.0 - edge),
        };
        // One whole repeat is added so that truncation rounds down.
        let at = (coordinate + 1.0) * size as f32 - 0.5;
        let before = at as u32;
        (before % size, (before + 1) % size, at - before as f32)
    };
    let (left, right, across) = neighbours(uv.x, image.width(), wrap[0]);
    let (top, bottom, down) = neighbours(uv.y, image.height(), wrap[1]);
    let row = |y| texel(image, left, y).lerp(texel(image, right, y), across);
    row(top).lerp(row(bottom), down)
}

fn halved(image: &RgbaImage) -> RgbaImage {
    /// Clear texels count for little, so that their colour leaves no fringe, but an opaque material still sees it.
    const LEAST_WEIGHT: f32 = 1.0 / 64.0;

    let (width, height) = image.dimensions();
    RgbaImage::from_fn(width.div_ceil(2), height.div_ceil(2), |x, y| {
        let (mut sum, mut alpha) = (Vec4::ZERO, 0.0);
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let texel = texel(image, (2 * x + right).min(width - 1), (2 * y + down).min(height - 1));
            sum += texel.with_w(1.0) * texel.w.max(LEAST_WEIGHT);
            alpha += texel.w;
        }
        let [red, green, blue] = to_srgb(sum.truncate() / sum.w);
        Rgba([red, green, blue, (alpha / 4.0 * 255.0 + 0.5) as u8])
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::render::fixtures::png;

    const REPEAT: [Wrap; 2] = [Wrap::Repeat; 2];

    fn checks() -> RgbaImage {
        RgbaImage::from_fn(4, 4, |x, y| if (x + y) % 2 == 0 { Rgba([255; 4]) } else { Rgba([0, 0, 0, 255]) })
    }

    #[test]
    fn it_repeats() {
        let texture = Texture::new(checks(), 16);
        for uv in [Vec2::splat(0.125), Vec2::new(-0.875, 3.125)] {
            assert_abs_diff_eq!(texture.sample(uv, 0.0, REPEAT), Vec4::ONE, epsilon = 1e-5);
        }
        assert_abs_diff_eq!(texture.sample(Vec2::new(0.0, 0.125), 0.0, REPEAT).x, 0.5, epsilon = 1e-5);
    }

    #[test]
    fn a_wide_patch_averages_in_linear_light() {
        assert_abs_diff_eq!(Texture::new(checks(), 16).sample(Vec2::splat(0.125), 1.0, REPEAT).x, 0.5, epsilon = 0.01);
    }

    #[test]
    fn wild_coordinates_are_survived() {
        let texture = Texture::new(RgbaImage::new(3, 1), 16);
        for wild in [f32::MAX, f32::MIN, f32::NAN, f32::INFINITY, -1e-30] {
            for wrap in [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror] {
                texture.sample(Vec2::splat(wild), wild, [wrap; 2]);
            }
        }
    }

    #[test]
    fn a_file_cut_short_anywhere_is_survived() {
        let whole = png(&checks());
        assert!(Texture::decode(&whole, 1).is_some());
        for length in 0..whole.bytes.len() {
            Texture::decode(&Image { bytes: whole.bytes[..length].into(), ..whole.clone() }, 1);
        }
    }

    #[test]
    fn an_image_past_the_limit_is_refused() {
        assert!(Texture::decode(&png(&RgbaImage::new(Image::MOST_TEXELS_ACROSS + 1, 1)), 1).is_none());
    }
}

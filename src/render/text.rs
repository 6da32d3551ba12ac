//! One line of text, fitted into the room that it has.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont, point};
use glam::{Vec2, Vec3};
use image::{Rgb, RgbImage};

/// A line shrinks to this share of its size before it is cut short.
const LEAST_SHRINK: f32 = 0.72;
/// No label has room for more, and a name can be of any length.
const MOST_CHARACTERS: usize = 200;
/// The face is a light one. Drawn twice, this share of its size apart, it has about a regular weight.
const EMBOLDEN: f32 = 0.028;
/// The height of a capital, as a share of the size.
const CAP_HEIGHT: f32 = 0.62;

/// Ubuntu Light. Its licence is in `docs/font-licence.txt`.
static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the embedded font is sound"));

pub(super) struct Line {
    glyphs: Vec<Glyph>,
    size: f32,
    pub width: f32,
}

impl Line {
    /// `text` at `size` pixels, or smaller, or with its middle left out, so that it is no wider than `room`. It is the
    /// middle that goes because names differ at their ends, as `Left` and `Right` do.
    pub fn fit(text: &str, size: f32, room: f32) -> Self {
        let characters: Vec<char> = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        let shortened = |kept: usize| {
            let gap = (kept < characters.len()).then_some(&'\u{2026}');
            characters[..kept.div_ceil(2)].iter().chain(gap).chain(&characters[characters.len() - kept / 2..]).copied()
        };
        let most = characters.len().min(MOST_CHARACTERS);
        let shrink = 0.999 * room / Self::set(shortened(most), size).width;
        let size = size * shrink.clamp(LEAST_SHRINK, 1.0);
        let mut lines = (0..=most).rev().map(|kept| Self::set(shortened(kept), size));
        lines.find(|line| line.width <= room).unwrap_or(Self { glyphs: Vec::new(), size, width: 0.0 })
    }

    fn set(characters: impl Iterator<Item = char>, size: f32) -> Self {
        let font = FONT.as_scaled(size);
        let (mut glyphs, mut width) = (Vec::<Glyph>::new(), 0.0);
        for character in characters {
            let id = font.glyph_id(character);
            width += glyphs.last().map_or(0.0, |last| font.kern(last.id, id));
            glyphs.push(id.with_scale_and_position(size, point(width, 0.0)));
            width += font.h_advance(id) + EMBOLDEN * size;
        }
        Self { glyphs, size, width }
    }

    /// Draws the line from `start.x`, with its capitals centred on `start.y`.
    pub fn draw(&self, image: &mut RgbImage, start: Vec2, srgb: [u8; 3]) {
        let baseline = (start.y + CAP_HEIGHT * self.size / 2.0).round();
        for (glyph, shift) in self.glyphs.iter().flat_map(|glyph| [(glyph, 0.0), (glyph, EMBOLDEN * self.size)]) {
            let position = point(start.x + glyph.position.x + shift, baseline);
            let Some(outline) = FONT.outline_glyph(Glyph { position, ..glyph.clone() }) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                let [x, y] = [corner.x as i64 + i64::from(x), corner.y as i64 + i64::from(y)].map(u32::try_from);
                if let Some(pixel) = x.ok().zip(y.ok()).and_then(|(x, y)| image.get_pixel_mut_checked(x, y)) {
                    cover(pixel, srgb, coverage);
                }
            });
        }
    }
}

/// Lays a colour over part of a pixel. This is done in sRGB, as type is designed to be.
pub(super) fn cover(pixel: &mut Rgb<u8>, srgb: [u8; 3], coverage: f32) {
    let [under, over] = [pixel.0, srgb].map(|color| Vec3::from(color.map(f32::from)));
    pixel.0 = under.lerp(over, coverage.clamp(0.0, 1.0)).to_array().map(|value| (value + 0.5) as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_shrinks_and_then_loses_its_middle() {
        let name = "mouthUpperUpLeft";
        let natural = Line::fit(name, 20.0, 1000.0);
        assert_eq!((natural.size, natural.glyphs.len()), (20.0, name.len()));

        let shrunk = Line::fit(name, 20.0, natural.width * 0.85);
        assert!(shrunk.size < 20.0 && shrunk.glyphs.len() == name.len());

        let cut = Line::fit(name, 20.0, natural.width * 0.5);
        assert!(cut.width <= natural.width * 0.5 && cut.glyphs.len() < name.len());
        assert_eq!(cut.glyphs.last().unwrap().id, FONT.glyph_id('t'));
    }

    #[test]
    fn any_text_can_be_drawn_anywhere() {
        let mut image = RgbImage::new(20, 10);
        for text in ["", "\0\n\t", "まばたき", "🙂\u{200d}\u{fe0f}", "e\u{301}\u{202e}عين", &"long".repeat(10_000)]
        {
            for room in [-5.0, 0.0, 3.0, 100.0] {
                Line::fit(text, 14.0, room).draw(&mut image, Vec2::new(-6.0, 2.0), [255; 3]);
            }
        }
    }
}

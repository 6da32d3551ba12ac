//! A visibility buffer (Burns and Hunt, "The Visibility Buffer", 2013): for each of eight samples in a pixel, the
//! nearest triangle. The samples of a pixel are tested together, four to a vector.

use std::ops::Range;

use glam::{BVec4A, Vec2, Vec3A, Vec4};

use super::raster::{Edges, ceiling};

pub(super) const SAMPLES: usize = 8;
/// Where the samples are in a pixel. No two share a row or a column: this is the usual 8x pattern of GPUs.
pub(super) const ACROSS: [Vec4; 2] =
    [Vec4::new(0.9375, 0.3125, 0.5625, 0.0625), Vec4::new(0.8125, 0.1875, 0.6875, 0.4375)];
pub(super) const DOWN: [Vec4; 2] =
    [Vec4::new(0.0625, 0.1875, 0.3125, 0.4375), Vec4::new(0.5625, 0.6875, 0.8125, 0.9375)];

/// A set of one pixel's samples, a bit for each.
pub(super) type Mask = u8;

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
pub(super) struct Pixel {
    /// As `Film::project` gives it. Zero where there is nothing.
    pub nearness: [Vec4; 2],
    /// The number of each sample's triangle, with [`BACK`] if that is the side that is seen. Of two at one depth the
    /// lower wins, in whatever order they are drawn: a front over its own back, and the first of two copies.
    pub ranks: [u32; SAMPLES],
}

pub(super) const BACK: u32 = 1 << 31;

impl Pixel {
    pub fn nearness(&self, sample: usize) -> f32 {
        self.nearness[sample / 4].as_ref()[sample % 4]
    }

    pub fn triangle(&self, sample: usize) -> u32 {
        self.ranks[sample] & !BACK
    }

    pub fn covered(&self) -> Mask {
        nearer(self.nearness, [Vec4::ZERO; 2])
    }
}

/// Some whole rows of a picture.
pub(super) struct Buffer {
    pub pixels: Vec<Pixel>,
    pub width: usize,
    pub rows: Range<usize>,
}

impl Buffer {
    pub fn new(width: usize, rows: Range<usize>) -> Self {
        Self { pixels: vec![Pixel::default(); width * rows.len()], width, rows }
    }

    /// Draws a triangle at those of its samples that are the nearest so far and that `admit(pixel, mask, nearness)`
    /// leaves in the mask.
    #[inline]
    pub fn draw(&mut self, rank: u32, corners: [Vec3A; 3], admit: impl Fn(usize, Mask, [Vec4; 2]) -> Mask) {
        let [a, b, c] = corners;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        if self.hides(low, high) {
            return;
        }
        let Some(edges) = Edges::new(corners) else { return };
        for row in self.rows_of(low, high) {
            let spans = DOWN.map(|down| edges.spans(down + row as i32 as f32));
            let first = ceiling(spans[0].left.min(spans[1].left).min_element() - 1.0, self.width);
            let end = ceiling(spans[0].right.max(spans[1].right).max_element(), self.width);
            for column in first..end {
                let index = (row - self.rows.start) * self.width + column;
                let pixel = &mut self.pixels[index];
                let x = ACROSS.map(|across| across + column as i32 as f32);
                let nearness = [0, 1].map(|half| spans[half].z + (x[half] - edges.top.x) * edges.z_per_x);
                let inside =
                    mask([0, 1].map(|half| x[half].cmpge(spans[half].left) & x[half].cmplt(spans[half].right)));
                let level = mask([nearness[0].cmpeq(pixel.nearness[0]), nearness[1].cmpeq(pixel.nearness[1])]);
                let outranks = members(level).filter(|&s| rank < pixel.ranks[s]).fold(0, |mask, s| mask | 1 << s);
                let won = admit(index, inside & (nearer(nearness, pixel.nearness) | outranks), nearness);
                for (half, nearness) in nearness.into_iter().enumerate() {
                    let lanes = &LANES[usize::from(won >> (4 * half) & 15)];
                    let taken = Vec4::from(lanes.map(f32::from_bits)).cmpne(Vec4::ZERO);
                    pixel.nearness[half] = Vec4::select(taken, nearness, pixel.nearness[half]);
                    for (held, lane) in pixel.ranks[4 * half..][..4].iter_mut().zip(lanes) {
                        *held = *held & !lane | rank & lane;
                    }
                }
            }
        }
    }

    #[inline]
    fn rows_of(&self, low: Vec3A, high: Vec3A) -> Range<usize> {
        ceiling(low.y - 1.0, self.rows.end).max(self.rows.start)..ceiling(high.y, self.rows.end)
    }

    /// Whether every sample in a box has something nearer. Most of a head is hidden so.
    #[inline]
    pub fn hides(&self, low: Vec3A, high: Vec3A) -> bool {
        let columns = ceiling(low.x - 1.0, self.width)..ceiling(high.x, self.width);
        self.rows_of(low, high).all(|row| {
            let pixels = self.pixels[(row - self.rows.start) * self.width..].get(columns.clone()).unwrap_or_default();
            let furthest = pixels.iter().fold(Vec4::MAX, |least, own| least.min(own.nearness[0].min(own.nearness[1])));
            furthest.cmpgt(Vec4::splat(high.z)).all()
        })
    }
}

/// Each mask of four samples, with every bit widened to a word.
static LANES: [[u32; 4]; 16] = {
    let (mut lanes, mut bit) = ([[0; 4]; 16], 0);
    while bit < 16 * 4 {
        lanes[bit / 4][bit % 4] = if (bit / 4) >> (bit % 4) & 1 == 1 { u32::MAX } else { 0 };
        bit += 1;
    }
    lanes
};

#[inline]
fn mask(halves: [BVec4A; 2]) -> Mask {
    (halves[0].bitmask() | halves[1].bitmask() << 4) as Mask
}

/// The samples at which `one` is the greater.
#[inline]
pub(super) fn nearer(one: [Vec4; 2], other: [Vec4; 2]) -> Mask {
    mask([0, 1].map(|half| one[half].cmpgt(other[half])))
}

/// Where a sample is in its pixel.
pub(super) fn place(sample: usize) -> Vec2 {
    Vec2::new(ACROSS[sample / 4].as_ref()[sample % 4], (sample as f32 + 0.5) / SAMPLES as f32)
}

/// 1 for each sample in the mask, and 0 for the rest.
#[inline]
pub(super) fn weights_of(mask: Mask) -> [Vec4; 2] {
    let half = |bits: Mask| {
        Vec4::select(bytemuck::cast::<_, Vec4>(LANES[usize::from(bits)]).is_nan_mask(), Vec4::ONE, Vec4::ZERO)
    };
    [half(mask & 15), half(mask >> 4)]
}

/// The middle of some samples, in their pixel.
#[inline]
pub(super) fn middle_of(mask: Mask) -> Vec2 {
    if mask == Mask::MAX { Vec2::splat(0.5) } else { members(mask).map(place).sum::<Vec2>() / mask.count_ones() as f32 }
}

pub(super) fn members(mask: Mask) -> impl Iterator<Item = usize> {
    crate::numeric::simd::set_bits(mask.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mesh_covers_each_sample_exactly_once() {
        // With no jitter, corners and edges fall right on samples.
        for jitter in [0.0, 0.37, 1.0] {
            let point = |x: i32, y: i32| {
                let shake = Vec2::new(((x * 7 + y * 13) as f32).sin(), ((x * 11 + y * 5) as f32).cos());
                (Vec2::new(x as f32, y as f32) * 3.0 + place(2) + shake * jitter * 0.7).extend(1.0).to_vec3a()
            };
            let mut seen = [0; 64];
            for (x, y) in (-1..5).flat_map(|x| (-1..5).map(move |y| (x, y))) {
                for third in [point(x + 1, y), point(x, y + 1)] {
                    let mut buffer = Buffer::new(8, 2..10);
                    buffer.draw(7, [point(x, y), point(x + 1, y + 1), third], |_, mask, _| mask);
                    for (seen, pixel) in seen.iter_mut().zip(&buffer.pixels) {
                        assert!(members(pixel.covered()).all(|sample| pixel.triangle(sample) == 7));
                        assert_eq!(*seen & pixel.covered(), 0);
                        *seen |= pixel.covered();
                    }
                }
            }
            assert_eq!(seen, [Mask::MAX; 64]);
        }
    }

    #[test]
    fn wild_corners_are_survived() {
        for wild in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN] {
            let corners = [Vec3A::Z, Vec3A::new(wild, 9.0, 1.0), Vec3A::new(3.0, wild, wild)];
            Buffer::new(8, 2..10).draw(0, corners, |_, mask, _| mask);
        }
    }
}

//! The left half of the lips and of the mouth bag behind them.
//!
//! A place on a loop is `along`: 0 in the middle of the upper lip, 0.5 at the corner, 1 in the middle of the lower.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, vec2};

use crate::cast::Mouth;
use crate::curve::{bell, distance_to_polyline, ease, lerp, steps};
use crate::face::{Face, shaded};
use crate::mesh::{Colour, rgb};

/// Between the lips at rest.
const GAP: f32 = 0.16;
/// The slit between the lips climbs this much on its way in, so the teeth do not glint through it.
const SLIT_RISE: f32 = 0.5;
/// How far the corners turn up, which keeps the resting face friendly.
const CORNER_LIFT: f32 = 2.8;
/// How far behind the face the lips touch, and how far behind it their inner side lies.
const CONTACT_DEPTH: f32 = 2.0;
pub const LINING_DEPTH: f32 = 5.6;
const LINING: u32 = 0xa8454b;
const THROAT: u32 = 0x3a0d12;

/// A loop on the outside of the lips.
pub struct LipLoop {
    /// From 0 where the lips touch to 1 at the border of the red.
    height: f32,
    /// Millimetres beyond that.
    beyond: f32,
    /// How far the upper and the lower lip stand out, as shares of the pout.
    swell: [f32; 2],
    redness: f32,
}

/// The swell at the border of the red, from which the skin slopes back to the face.
const BORDER_SWELL: [f32; 2] = [0.85, 0.4];

/// From the outermost to the last before the lips touch.
pub const LOOPS: [LipLoop; 8] = [
    LipLoop { height: 1.0, beyond: 2.2, swell: [0.0, 0.0], redness: 0.0 },
    LipLoop { height: 1.0, beyond: 0.7, swell: [0.0, 0.0], redness: 0.08 },
    LipLoop { height: 0.97, beyond: 0.0, swell: [0.88, 0.46], redness: 0.8 },
    LipLoop { height: 0.8, beyond: 0.0, swell: [0.98, 0.76], redness: 1.0 },
    LipLoop { height: 0.58, beyond: 0.0, swell: [0.95, 0.92], redness: 1.0 },
    LipLoop { height: 0.36, beyond: 0.0, swell: [0.76, 0.82], redness: 1.0 },
    LipLoop { height: 0.17, beyond: 0.0, swell: [0.52, 0.56], redness: 1.0 },
    LipLoop { height: 0.04, beyond: 0.0, swell: [0.12, 0.14], redness: 1.0 },
];

/// From where the lips touch round to their inner side, as (distance from the lip line, depth under the face).
const LINING_LOOPS: [(f32, f32); 6] =
    [(0.0, CONTACT_DEPTH), (0.15, 3.5), (1.6, 5.0), (4.0, LINING_DEPTH), (9.0, LINING_DEPTH), (14.5, 6.0)];
/// The rest of the bag, as (depth behind the lips, share of its full size).
const BAG_LOOPS: [(f32, f32); 4] = [(0.25, 1.0), (0.55, 1.0), (0.85, 0.9), (1.0, 0.45)];
pub const INNER_LOOPS: usize = LINING_LOOPS.len() + BAG_LOOPS.len();

pub struct Lips {
    /// The height of the lip line in the middle.
    pub height: f32,
    pub half_width: f32,
    mouth: &'static Mouth,
    border: Vec<Vec2>,
}

/// 0 in the middle of either lip and 1 at the corner. Loops crowd towards the corner, where skin bends most.
fn across(along: f32) -> f32 {
    1.0 - (2.0 * along - 1.0).abs().powf(1.45)
}

/// The direction in which loops spread: up, then fanning round the corner, then down.
fn spread(along: f32) -> Vec2 {
    let (sin, cos) = (FRAC_PI_2 * (1.0 - (2.0 * along - 1.0).abs()).powf(3.0)).sin_cos();
    vec2(sin, if along < 0.5 { cos } else { -cos })
}

impl Lips {
    pub fn new(mouth: &'static Mouth, height: f32) -> Self {
        let mut lips = Self { height, half_width: mouth.width / 2.0, mouth, border: Vec::new() };
        lips.border = steps(64).map(|along| lips.between(along, 1.0)).collect();
        lips
    }

    pub fn corner(&self) -> Vec2 {
        self.line(0.5)
    }

    fn line(&self, along: f32) -> Vec2 {
        let s = across(along);
        let tubercle = 0.55 * bell(s, 0.2) + 0.25 * bell(s - 0.75, 0.2);
        vec2(s * self.half_width, self.height + CORNER_LIFT * s.powf(2.6) - tubercle + spread(along).y * GAP / 2.0)
    }

    /// From the lip line at 0 to the border of the red at 1.
    fn between(&self, along: f32, height: f32) -> Vec2 {
        const CORNER_WIDTH: f32 = 0.9;
        let s = across(along);
        let cupids_bow = 1.0 - 0.2 * bell(s, 0.13);
        let red = if along < 0.5 {
            self.mouth.upper_lip * (1.0 - s.powf(2.2)).powf(1.25) * cupids_bow
        } else {
            -self.mouth.lower_lip * (1.0 - s.powf(2.4)).powf(1.15)
        };
        self.line(along)
            + (Vec2::Y * (red - spread(along).y * CORNER_WIDTH * (1.0 - s * s)) + spread(along) * CORNER_WIDTH) * height
    }

    pub fn flat(&self, ring: &LipLoop, along: f32) -> Vec2 {
        self.between(along, ring.height) + spread(along) * ring.beyond
    }

    /// How far the fullest part of the lips stands out, `x` from the middle.
    fn pout(&self, x: f32) -> f32 {
        self.mouth.pout * (1.0 - (x / self.half_width).powi(2)).max(0.0).powf(1.2)
    }

    /// How far the lips pull the skin round them forward.
    pub fn slope(&self, at: Vec2) -> f32 {
        let (swell, reach) = if at.y > self.height { (BORDER_SWELL[0], 13.0) } else { (BORDER_SWELL[1], 6.0) };
        self.pout(at.x) * swell * (1.0 - distance_to_polyline(at, &self.border) / reach).max(0.0).powf(2.5)
    }

    /// Swells and colours a vertex of an outer loop, which has been given its [`Lips::slope`].
    pub fn finish(&self, ring: &LipLoop, along: f32, point: Vec3, skin: Colour, red: Colour) -> (Vec3, Colour) {
        let corner = ease(0.85, 1.0, across(along));
        let upper = if along < 0.5 { 0.15 * (1.0 - corner) } else { 0.0 };
        let shade = upper * ring.redness + ease(0.3, 0.0, ring.height) * 0.5 + corner * 0.5 * ring.redness;
        let colour = shaded(skin.lerp(red, ring.redness * (1.0 - 0.4 * corner)), shade);
        if ring.beyond > 0.0 {
            return (point, colour);
        }
        let swell = ring.swell[usize::from(along > 0.5)] * self.pout(point.x);
        let tuck = 0.5 * CONTACT_DEPTH * (1.0 - ring.height).powi(3) * across(along).powi(2);
        (point + Vec3::Z * (swell - tuck - self.slope(point.truncate())), colour)
    }

    /// How deep the mouth bag is.
    pub fn bag_depth(&self) -> f32 {
        self.half_width + 30.0
    }

    /// A vertex of one of the [`INNER_LOOPS`]. The first is the loop on which the lips touch.
    pub fn inner(&self, face: &Face, index: usize, along: f32) -> (Vec3, Colour) {
        let lining = |(offset, depth): (f32, f32)| {
            let rise = if offset > 0.0 { SLIT_RISE * spread(along).y.abs() } else { 0.0 };
            let at = self.line(along) + spread(along) * vec2(0.45, 1.0) * offset + Vec2::Y * rise;
            at.extend(face.depth(at) - depth)
        };
        if let Some(&ring) = LINING_LOOPS.get(index) {
            let wet = ease(0.0, 3.0, index as f32);
            return (lining(ring), shaded(rgb(face.who.palette.lips), 1.1).lerp(rgb(LINING) * 0.6, wet));
        }
        let (depth, size) = BAG_LOOPS[index - LINING_LOOPS.len()];
        let start = lining(LINING_LOOPS[LINING_LOOPS.len() - 1]);
        let (sin, cos) = (along * PI).sin_cos();
        let rounded_box = vec2(sin.max(0.0), cos) / (sin.abs().powi(3) + cos.abs().powi(3)).cbrt();
        let wall = vec2(0.0, self.height + 2.0) + rounded_box * vec2(self.half_width + 10.0, 19.0) * size;
        let back = face.depth(vec2(0.0, self.height)) - self.bag_depth();
        let at = start.truncate().lerp(wall, ease(0.0, 0.5, depth));
        (at.extend(lerp(start.z, back, depth)), (rgb(LINING) * 0.4).lerp(rgb(THROAT), ease(0.0, 0.6, depth)))
    }
}

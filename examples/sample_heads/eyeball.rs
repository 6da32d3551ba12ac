//! The left eyeball: a true sphere with its pole forward, painted by its loops.

use std::f32::consts::{PI, TAU};

use glam::vec3;

use crate::curve::lerp;
use crate::face::Face;
use crate::mesh::{Colour, Mesh, rgb};

const SIDES: usize = 28;
const PUPIL: u32 = 0x0a0706;
const WHITE: u32 = 0xf7f3ee;
const CORNER: u32 = 0xe6cfc8;
/// Loops across the iris, as (share of its radius, brightness). Close pairs make crisp edges.
const IRIS: [(f32, f32); 6] = [(0.5, 0.0), (0.54, 0.7), (0.7, 1.25), (0.84, 0.85), (0.93, 0.25), (0.99, 0.1)];
/// Loops across the white, as shares of the angle from the iris to the back pole. Few are needed out of sight.
const SCLERA: [f32; 8] = [0.01, 0.07, 0.14, 0.22, 0.31, 0.42, 0.58, 0.78];

pub fn eyeball(face: &Face) -> Mesh {
    let (lids, iris) = (&face.lids, face.who.eyes.iris);
    let point = |polar: f32, turn: f32| {
        let (sin, cos) = (turn * TAU).sin_cos();
        lids.centre + vec3(polar.sin() * cos, polar.sin() * sin, polar.cos()) * lids.radius
    };
    let ring = |polar: f32, colour: &dyn Fn(f32) -> Colour| {
        (0..SIDES).map(|i| i as f32 / SIDES as f32).map(|turn| (point(polar, turn), colour(turn))).collect()
    };
    let mut loops = vec![vec![(point(0.0, 0.0), rgb(PUPIL))]];
    for (share, brightness) in IRIS {
        // Light pools in the bottom of a real iris, opposite the highlight.
        let glow = |turn: f32| 1.0 - 0.5 * (turn * TAU).sin();
        let colour = |turn| (rgb(face.who.palette.iris) * brightness * glow(turn)).max(rgb(PUPIL));
        loops.push(ring((share * iris).asin(), &colour));
    }
    for share in SCLERA {
        loops.push(ring(lerp(iris.asin(), PI, share), &|_| rgb(WHITE).lerp(rgb(CORNER), (share * 3.0).min(1.0))));
    }
    loops.push(vec![(point(PI, 0.0), rgb(CORNER))]);
    Mesh::loft(loops)
}

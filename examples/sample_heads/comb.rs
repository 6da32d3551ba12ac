//! The pieces that hair is made of: combed caps, single locks, buns and puffs.
//!
//! A place on the scalp is `[bearing, elevation]` in degrees, seen from the middle of the skull. The bearing is 0 at
//! the front and 90 over the left ear.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use crate::curve::{ease, lerp, smooth_min, steps, through};
use crate::form::Form;
use crate::mesh::{Colour, Mesh};

pub type Place = [f32; 2];

pub fn direction([bearing, elevation]: Place) -> Vec3 {
    Quat::from_rotation_y(bearing.to_radians()) * Quat::from_rotation_x(-elevation.to_radians()) * Vec3::Z
}

/// A repeatable stand-in for a random number between -1 and 1.
fn scatter(index: usize) -> f32 {
    const GOLDEN_RATIO: f32 = 1.618_034;
    (index as f32 * GOLDEN_RATIO).fract() * 2.0 - 1.0
}

/// Hair combed in ridges from a closed hairline to one point.
pub struct Cap<'a> {
    pub hairline: &'a [Place],
    pub gather: Place,
    pub ridges: usize,
    pub thickness: f32,
    pub groove: f32,
    /// Extra thickness over the forehead.
    pub quiff: f32,
}

/// One lock that lies on the scalp and tapers to both ends.
pub struct Lock {
    pub path: &'static [Place],
    pub width: f32,
    pub thickness: f32,
}

pub struct Comb<'a> {
    pub form: &'a Form,
    pub colour: Colour,
}

impl Comb<'_> {
    pub fn above(&self, direction: Vec3, height: f32) -> Vec3 {
        let direction = direction.normalize();
        self.form.scalp(direction) + direction * height
    }

    /// Dark in the grooves and light on the crests, so the shapes read under flat light too.
    fn tint(&self, crest: f32) -> Colour {
        self.colour * lerp(0.5, 1.1, crest)
    }

    pub fn cap(&self, cap: &Cap) -> Mesh {
        /// Loops from the hairline in, as (share of the way, share of the thickness).
        const LOOPS: [(f32, f32); 12] = [
            (0.0, -0.15),
            (0.006, 0.2),
            (0.026, 0.44),
            (0.065, 0.68),
            (0.125, 0.88),
            (0.2, 1.0),
            (0.29, 1.0),
            (0.39, 1.0),
            (0.5, 1.0),
            (0.62, 1.0),
            (0.75, 0.95),
            (0.88, 0.85),
        ];
        const ACROSS_RIDGE: [(f32, f32); 4] = [(0.0, 0.0), (0.18, 0.7), (0.5, 1.0), (0.82, 0.7)];
        const QUIFF: Place = [-12.0, 55.0];
        let count = cap.hairline.len();
        let wrapped: Vec<Vec3> = (0..count + 3).map(|i| direction(cap.hairline[(i + count - 1) % count])).collect();
        let hairline =
            |turn: f32| through(&wrapped, (1.0 + turn.fract() * count as f32) / (count + 2) as f32).normalize();
        let parting = |ridge: usize| ridge as f32 + 0.22 * (1.0 + scatter(ridge % cap.ridges));
        let gather = direction(cap.gather);
        let ring = |(inward, fullness): (f32, f32)| {
            let strands = (0..cap.ridges).flat_map(|ridge| ACROSS_RIDGE.map(|(across, crest)| (ridge, across, crest)));
            let vertex = |(ridge, across, crest): (usize, f32, f32)| {
                let root = hairline(lerp(parting(ridge), parting(ridge + 1), across) / cap.ridges as f32);
                let strand = root.slerp(gather, inward);
                let body = cap.thickness + cap.quiff * ease(0.45, 1.0, strand.dot(direction(QUIFF)));
                let height = body + cap.groove * (crest * (1.0 + 0.4 * scatter(ridge)) - 1.0);
                let colour = self.tint(lerp(
                    0.5,
                    crest * (0.9 + 0.1 * scatter(ridge)),
                    ease(-0.05, 0.1, inward) * cap.groove.min(1.0),
                ));
                (self.above(strand, height * fullness), colour)
            };
            strands.map(vertex).collect()
        };
        let pole = vec![(self.above(gather, 0.7 * cap.thickness), self.tint(0.3))];
        Mesh::loft(LOOPS.map(ring).into_iter().chain([pole]))
    }

    pub fn lock(&self, lock: &Lock) -> Mesh {
        /// As (share of the half width, share of the thickness). The edges dip under the skin.
        const SECTION: [(f32, f32); 7] =
            [(-0.9, -0.1), (-1.0, 0.45), (-0.62, 0.86), (0.0, 1.0), (0.62, 0.86), (1.0, 0.45), (0.9, -0.1)];
        const SKULL_RADIUS: f32 = 85.0;
        let path: Vec<Vec3> = lock.path.iter().copied().map(direction).collect();
        Mesh::tube(steps(21).map(|step| {
            let t = lerp(step, step * step, 0.35);
            let centre = through(&path, t).normalize();
            let side = (through(&path, t + 0.01) - through(&path, t - 0.01)).cross(centre).normalize();
            let width = lock.width * lerp(0.4, 1.0, ease(0.0, 0.3, t)) * ease(1.03, 0.58, t).sqrt();
            let rise = (1.02 - (1.0 - t / 0.2).max(0.0).powi(2)).sqrt();
            let thickness = lock.thickness * rise * lerp(1.0, 0.6, ease(0.3, 1.0, t));
            let vertex = |(across, up): (f32, f32)| {
                let point = self.above(centre + side * across * width / 2.0 / SKULL_RADIUS, up * thickness);
                (point, self.tint(ease(0.2, 1.0, up) * ease(-0.1, 0.15, t)))
            };
            SECTION.map(vertex).to_vec()
        }))
    }

    /// A twisted knot of hair standing on `place`.
    pub fn bun(&self, place: Place, radius: f32) -> Mesh {
        const COILS: usize = 9;
        const SIDES: usize = 4 * COILS;
        const TWIST: f32 = 1.7;
        let turn = Quat::from_rotation_arc(Vec3::Z, direction(place));
        let centre = self.above(direction(place), 0.52 * radius);
        Mesh::tube(steps(10).map(|t| {
            let polar = lerp(0.12, 2.5, t);
            let vertex = |side: usize| {
                let around = side as f32 / SIDES as f32 * TAU;
                let crest = (around * COILS as f32 / 2.0).sin().abs();
                let (sin, cos) = (around + TWIST * t).sin_cos();
                let dimple = 1.0 - 0.22 * ease(0.7, 0.0, polar);
                let unit = vec3(polar.sin() * cos, polar.sin() * sin, polar.cos() * 0.8 * dimple);
                (centre + turn * unit * radius * (0.9 + 0.12 * crest), self.tint(crest))
            };
            (0..SIDES).map(vertex).collect()
        }))
    }

    /// A ball of curls standing on `place`.
    pub fn puff(&self, place: Place, radius: f32) -> Mesh {
        const CURLS: usize = 30;
        const SIDES: usize = 34;
        let on_sphere =
            |polar: f32, around: f32| vec3(polar.sin() * around.cos(), polar.sin() * around.sin(), polar.cos());
        let curl = |i: usize| on_sphere((1.0 - 2.0 * (i as f32 + 0.5) / CURLS as f32).acos(), scatter(i) * PI);
        let turn = Quat::from_rotation_arc(Vec3::Z, direction(place));
        let centre = self.above(direction(place), radius + 2.5);
        Mesh::tube(steps(19).map(|t| {
            let vertex = |side: usize| {
                let unit = on_sphere(lerp(0.12, 2.8, t), side as f32 / SIDES as f32 * TAU);
                let apart = (0..CURLS).map(|i| unit.distance_squared(curl(i))).fold(1.0, |a, b| smooth_min(a, b, 0.05));
                let crest = 1.0 - apart / 0.17;
                (centre + turn * unit * radius * (0.87 + 0.16 * crest), self.tint(crest))
            };
            (0..SIDES).map(vertex).collect()
        }))
    }

    /// A hair tie round `place`, `height` off the scalp.
    pub fn tie(&self, place: Place, radius: f32, height: f32) -> Mesh {
        const SIDES: usize = 16;
        const THICKNESS: f32 = 4.5;
        let turn = Quat::from_rotation_arc(Vec3::Z, direction(place));
        let centre = self.above(direction(place), height);
        Mesh::loft(steps(6).map(|t| {
            let (up, out) = lerp(-2.8, 2.8, t).sin_cos();
            let section = vec3(radius + out * THICKNESS, 0.0, up * THICKNESS);
            let around = (0..SIDES).map(|side| Quat::from_rotation_z(side as f32 / SIDES as f32 * TAU));
            around.map(|spin| (centre + turn * spin * section, self.colour)).collect()
        }))
    }
}

//! The left eye's opening, the loops of its lids, and the lash line.
//!
//! A place on a loop is a `turn`: 0 at the inner corner, 0.25 on top, 0.5 at the outer corner, 0.75 below.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use crate::cast::Eyes;
use crate::curve::{distance_to_polyline, ease, lerp, smooth_max, steps, through};
use crate::face::shaded;
use crate::form::Form;
use crate::mesh::{Colour, Mesh, rgb};

/// From the eyeball to the outside of a lid.
const THICKNESS: f32 = 2.2;
/// From the eyeball to the inside of a lid.
const CLEARANCE: f32 = 0.3;
/// How far the front of the eyeball lies behind the unsculpted face.
const INSET: f32 = 1.2;
/// How far each corner is from the pupil, in eye radii.
const INNER_REACH: f32 = 0.73;
const OUTER_REACH: f32 = 0.85;
const LASH: u32 = 0x231410;
const WATERLINE: u32 = 0xd4847a;

/// A loop on the outside of the lids.
pub struct LidLoop {
    /// The distance from the opening.
    offset: f32,
    /// How far it is pushed forward on the upper lid, to fold it.
    fold: f32,
    shade: f32,
}

/// From the outermost to the edge of the lid.
pub const LOOPS: [LidLoop; 7] = [
    LidLoop { offset: 7.6, fold: 0.2, shade: 0.0 },
    LidLoop { offset: 6.5, fold: 0.15, shade: 0.3 },
    LidLoop { offset: 5.5, fold: -0.25, shade: 0.55 },
    LidLoop { offset: 4.2, fold: -0.1, shade: 0.3 },
    LidLoop { offset: 2.8, fold: 0.0, shade: 0.15 },
    LidLoop { offset: 1.5, fold: 0.0, shade: 0.2 },
    LidLoop { offset: 0.7, fold: 0.0, shade: 0.5 },
];

/// The loops that roll in to the eyeball and on behind the lid, as (distance from the opening, height off the ball).
pub const ROLL: [(f32, f32); 4] = [(0.15, 1.55), (0.0, CLEARANCE), (1.6, CLEARANCE), (4.5, 0.1)];
/// The loop of [`ROLL`] that bounds the visible opening.
pub const MARGIN: usize = 1;

pub struct Lids {
    pub centre: Vec3,
    pub radius: f32,
    eyes: &'static Eyes,
    outline: Vec<Vec2>,
}

impl Lids {
    pub fn new(eyes: &'static Eyes, form: &Form) -> Self {
        let pupil = vec2(eyes.spacing / 2.0, 0.0);
        let centre = pupil.extend(form.depth(pupil) - INSET - eyes.radius);
        let mut lids = Self { centre, radius: eyes.radius, eyes, outline: Vec::new() };
        lids.outline = steps(96).map(|turn| lids.around(turn, 0.0)).collect();
        lids
    }

    /// The point `offset` outside the almond of the opening.
    fn around(&self, turn: f32, offset: f32) -> Vec2 {
        let (sin, cos) = (turn * TAU).sin_cos();
        let across = -cos;
        let corners = -0.1 * self.radius + self.eyes.tilt * across / 2.0;
        // The upper lid peaks towards the nose and the lower dips towards the temple.
        let (lid, skew) = if sin > 0.0 { (self.eyes.upper_lid, -0.14) } else { (-self.eyes.lower_lid, 0.18) };
        let arch = sin.abs().powf(if sin > 0.0 { 1.35 } else { 1.45 }) * (1.0 + skew * across);
        let x = across * lerp(INNER_REACH, OUTER_REACH, (1.0 + across) / 2.0) * self.radius;
        let y = corners + (lid * self.radius + 0.1 * self.radius) * arch;
        let spread = vec2(across * if across < 0.0 { 0.62 } else { 0.85 }, sin * if sin < 0.0 { 0.8 } else { 1.0 });
        self.centre.xy() + vec2(x, y) + spread * offset
    }

    pub fn flat(&self, ring: &LidLoop, turn: f32) -> Vec2 {
        self.around(turn, ring.offset)
    }

    /// The depth of a ball `height` larger than the eye, flaring near its rim so that it never turns edge-on.
    fn ball_depth(&self, at: Vec2, height: f32) -> f32 {
        let radius = self.radius + height;
        let out = at.distance(self.centre.xy());
        let on_ball = out.min(0.88 * radius);
        let rise = (radius * radius - on_ball * on_ball).sqrt();
        self.centre.z + rise - (out - on_ball) * on_ball / rise
    }

    /// Draws skin at `depth` onto the eyeball near the opening, and keeps it off the eyeball elsewhere.
    pub fn drape(&self, at: Vec2, depth: f32) -> f32 {
        let ball = self.ball_depth(at, THICKNESS);
        let away = distance_to_polyline(at, &self.outline);
        let free = 1.0 - (1.0 - ease(0.0, 14.0, away)).powi(2);
        lerp(ball, lerp(smooth_max(ball, depth, 5.0), depth, ease(9.0, 15.0, away)), free)
    }

    /// Folds and shades a vertex of an outer loop.
    pub fn finish(&self, ring: &LidLoop, turn: f32, point: Vec3, skin: Colour) -> (Vec3, Colour) {
        let upper = ease(0.1, 0.95, (turn * TAU).sin());
        let shade = ring.shade * if ring.offset < 2.0 { 1.0 } else { lerp(0.15, 1.0, upper) };
        (point + Vec3::Z * ring.fold * upper, shaded(skin, shade))
    }

    /// A vertex of one of the [`ROLL`] loops.
    pub fn roll(&self, index: usize, turn: f32, skin: Colour) -> (Vec3, Colour) {
        let (offset, height) = ROLL[index];
        let at = self.around(turn, offset.min(ROLL[0].0));
        let edge = (at.extend(self.ball_depth(at, height)) - self.centre).normalize();
        // The pocket is measured along the ball, since at the corners it passes the rim.
        let outward = (self.around(turn, 1.0) - self.around(turn, 0.0)).extend(0.0).reject_from(edge).normalize();
        let pocket = if index > MARGIN { offset } else { 0.0 };
        let direction = (edge * self.radius + outward * pocket).normalize();
        let wet = skin.lerp(rgb(WATERLINE), 0.5);
        let lined = if index < MARGIN { shaded(skin, lerp(1.0, 3.0, ease(0.95, 0.55, turn))) } else { wet };
        let upper = ease(0.0, 0.35, (turn * TAU).sin());
        (self.centre + direction * (self.radius + height), lined.lerp(rgb(LASH), upper))
    }

    /// A wedge along the edge of the upper lid that thickens outwards and ends in a small wing.
    pub fn lashes(&self) -> Mesh {
        const WIDTHS: [f32; 6] = [0.06, 0.55, 0.95, 1.1, 1.3, 1.3];
        let on_lid = |turn: f32, offset: f32, height: f32| {
            let at = self.around(turn, offset);
            at.extend(self.ball_depth(at, height))
        };
        let wing = on_lid(0.455, 2.3 * self.eyes.lashes, THICKNESS + self.eyes.lashes);
        Mesh::tube(steps(26).map(|t| {
            let turn = lerp(0.04, 0.5, t);
            let width = self.eyes.lashes * through(&WIDTHS, t);
            let flare = Vec3::Z * (0.3 + width * 0.7);
            let top = on_lid(turn.min(0.46), width, THICKNESS) + flare;
            let flick = ((t - 0.6).max(0.0) / 0.4).powi(2);
            let section = [
                on_lid(turn, 0.05, 1.1),
                on_lid(turn, -0.05, THICKNESS) + flare * 0.4 * (1.0 - flick),
                top.lerp(wing, flick),
                on_lid(turn.min(0.48), width * 0.8, THICKNESS - 0.3),
            ];
            section.map(|point| (point, rgb(LASH))).to_vec()
        }))
    }
}

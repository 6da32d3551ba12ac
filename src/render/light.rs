//! The studio: a soft key, a dome of fill lights and a rim, all of which stand still beside the camera.
//!
//! Every light casts a shadow in every pose, and that is all the ambient occlusion there is: the mouth is dark because
//! little of the dome can see into it. Highlights are GGX (Walter et al., "Microfacet Models for Refraction through
//! Rough Surfaces", 2007).

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::camera::EYE;
use super::shadow::{ShadowMap, Softness};
use crate::numeric::smoothstep;

/// Above and to the left, but near enough to the axis that both sides of a face can be compared.
const KEY_DIRECTION: Vec3 = Vec3::new(-0.52, 0.58, 0.76);
const KEY_COLOR: Vec3A = Vec3A::new(0.90, 0.89, 0.86);
/// How far past the terminator the key reaches on any surface, for being wide.
const KEY_WRAP: f32 = 0.08;
const KEY_SOFTNESS: Softness = Softness { texel: 1.0 / 168.0, levels: 3, reach: 4.0, smooth_edges: true };

/// From behind on the shaded side, to part the head from the backdrop.
const RIM_DIRECTION: Vec3 = Vec3::new(0.70, 0.28, -0.72);
const RIM_COLOR: Vec3A = Vec3A::new(0.62, 0.80, 1.05);

/// With fewer, their separate shadows begin to show on the neck. Most of a tile's time goes on these.
const DOME_LIGHTS: usize = 10;
/// The Z of the dome's edge. Lights further back would reach little that the camera sees.
const DOME_EDGE: f32 = 0.1;
/// How many texels of their shadow maps span the frame.
pub(super) const DOME_TEXELS: usize = 64;
const DOME_SOFTNESS: Softness =
    Softness { texel: 1.0 / DOME_TEXELS as f32, levels: 2, reach: 2.5, smooth_edges: false };
const SKY_COLOR: Vec3A = Vec3A::new(0.38, 0.39, 0.42);
const FLOOR_COLOR: Vec3A = Vec3A::new(0.20, 0.17, 0.155);

/// What is left of the light deep in a hollow. It is warm, since on a face it has bounced off flesh.
const HOLLOW_TONE: Vec3A = Vec3A::new(0.30, 0.22, 0.20);
/// Even a sealed hollow gets this much of the dome, so that what is in it can just be made out.
const LEAST_OPENNESS: f32 = 0.04;

/// The catchlight's radius, as a share of the eyeball's.
const CATCHLIGHT_RADIUS: f32 = 0.048;

/// How far past the terminator each colour is carried under the skin.
const SCATTER: Vec3A = Vec3A::new(0.36, 0.20, 0.15);
/// What is carried further still, and keeps the shaded side of a face from going grey.
const GLOW: Vec3A = Vec3A::new(0.05, 0.012, 0.004);
/// What a dielectric reflects head-on.
const REFLECTANCE: f32 = 0.04;
/// Sharper highlights than this sparkle at the size of a tile.
const LEAST_ROUGHNESS: f32 = 0.25;
/// Brighter values than this are eased towards white, not clipped.
const SHOULDER: f32 = 0.7;

/// A point to be lit, in stage space.
pub(super) struct Surface {
    pub point: Vec3A,
    pub normal: Vec3A,
    pub albedo: Vec3A,
    pub roughness: f32,
    /// From 0 to 1: how much light spreads under the surface, as it does in skin.
    pub flesh: f32,
    /// From 0 to 1: how much it is lit the same whichever way it faces. Hollows are dark all the same.
    pub flat: f32,
    pub ball: Option<Ball>,
}

/// Where a point is on an eyeball. Its catchlight is that of a true sphere, whatever the cornea's mesh is like.
pub(super) struct Ball {
    pub outward: Vec3A,
    /// The `outward` of the middle of the catchlight.
    pub glint: Vec3A,
    /// The width of a pixel, as a share of the radius.
    pub pixel: f32,
}

struct Light {
    direction: Vec3A,
    shadows: ShadowMap,
}

pub(super) struct Studio {
    /// The key, the rim, then the dome.
    lights: Vec<Light>,
}

impl Studio {
    /// Lights one pose. The arguments after `zoom` are those of [`ShadowMap::new`].
    pub fn new(zoom: f32, receivers: &[Vec3; 8], points: &[Vec3], casters: &[[u32; 3]]) -> Self {
        let mut lights = vec![(KEY_DIRECTION, KEY_SOFTNESS), (RIM_DIRECTION, DOME_SOFTNESS)];
        lights.extend((0..DOME_LIGHTS).map(|index| (dome_direction(index), DOME_SOFTNESS)));
        // A close-up has finer texels, and so needs more levels to reach the same widths.
        let extra_levels = zoom.clamp(1.0, 3.0).log(3.0).round() as usize;
        let lights = lights.into_par_iter().map(|(direction, mut softness)| {
            softness.levels += extra_levels;
            let direction = direction.normalize();
            Light {
                direction: direction.into(),
                shadows: ShadowMap::new(direction, softness, receivers, points, casters),
            }
        });
        Self { lights: lights.collect() }
    }

    /// The share of the dome's light on a point that nothing blocks.
    pub fn openness(&self, point: Vec3A, normal: Vec3A) -> f32 {
        let (mut seen, mut whole) = (0.0, f32::MIN_POSITIVE);
        for light in &self.lights[2..] {
            let facing = normal.dot(light.direction);
            if facing > 0.0 {
                // Squared, so that lights at a glancing angle, whose shadows are the coarsest, count for little.
                seen += facing * facing * light.shadows.visibility(point, normal);
                whole += facing * facing;
            }
        }
        seen / whole
    }

    /// The colour that the camera records, from 0 to 1. `open` is the surface's [`Self::openness`].
    pub fn shade(&self, surface: &Surface, open: f32) -> Vec3A {
        let &Surface { point, normal, albedo, .. } = surface;
        let (key, rim) = (&self.lights[0], &self.lights[1]);
        let view = (Vec3A::from(EYE) - point).normalize();

        // Light that gets into a hollow through a small opening shows more of it than a viewer expects to see.
        let depth = HOLLOW_TONE.lerp(Vec3A::ONE, smoothstep(0.0, 0.5, open));
        let fill = FLOOR_COLOR.lerp(SKY_COLOR, 0.5 + 0.5 * normal.y) * (0.6 + 0.4 * normal.z);
        let glow = GLOW * surface.flesh;
        let mut diffuse = (fill + glow) * bounced(open.max(LEAST_OPENNESS), albedo);

        let wrap = SCATTER * surface.flesh + KEY_WRAP;
        let facing = normal.dot(key.direction);
        let mut specular = Vec3A::ZERO;
        if facing > -wrap.x {
            let lit = key.shadows.visibility(point, normal);
            let spread = Vec3A::splat(lit) + SCATTER * (surface.flesh * lit * (1.0 - lit));
            diffuse += KEY_COLOR * wrapped(facing, wrap) * spread;
            // An eye has its catchlight, and a second highlight would read as a second light.
            if surface.ball.is_none() {
                specular = KEY_COLOR * (lit * highlight(normal, key.direction, view, surface.roughness));
            }
        }
        let facing = normal.dot(rim.direction);
        if facing > 0.0 {
            diffuse += RIM_COLOR * (rim.shadows.visibility(point, normal) * smoothstep(0.0, 0.8, facing) * open);
        }

        let mut color = (albedo * diffuse + specular) * depth;
        color = color.lerp(albedo * depth * bounced(open, albedo), surface.flat);
        if let Some(ball) = &surface.ball {
            color += catchlight(ball) * smoothstep(0.1, 0.4, open);
        }
        let over = (color - SHOULDER).max(Vec3A::ZERO);
        color - over + over / (over / (1.0 - SHOULDER) + 1.0)
    }
}

/// The lights stand on a Fibonacci spiral, so that each stands for an equal part of the dome.
fn dome_direction(index: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;

    let z = 1.0 - (1.0 - DOME_EDGE) * (index as f32 + 0.5) / DOME_LIGHTS as f32;
    let (sin, cos) = (index as f32 * GOLDEN_ANGLE).sin_cos();
    let across = (1.0 - z * z).sqrt();
    Vec3::new(cos * across, sin * across, z)
}

/// A cosine that eases into zero between `wrap` and `-wrap`, as that of a wide light does.
fn wrapped(cosine: f32, wrap: Vec3A) -> Vec3A {
    let eased = (wrap + cosine).clamp(Vec3A::ZERO, wrap * 2.0);
    eased * eased / (wrap * 4.0) + (cosine - wrap).max(Vec3A::ZERO)
}

/// The light in a hollow, with what bounces between its walls. This is why creases in skin are red and not grey.
fn bounced(open: f32, albedo: Vec3A) -> Vec3A {
    /// Round teeth and eyes the far wall is flesh, so no hollow is whiter than this.
    const PALEST_WALL: Vec3A = Vec3A::new(0.88, 0.76, 0.70);

    open / (1.0 - albedo.min(PALEST_WALL) * (1.0 - open))
}

fn highlight(normal: Vec3A, light: Vec3A, view: Vec3A, roughness: f32) -> f32 {
    let half = (light + view).normalize_or_zero();
    let alpha_squared = roughness.clamp(LEAST_ROUGHNESS, 1.0).powi(4);
    let spread = normal.dot(half).max(0.0).powi(2) * (alpha_squared - 1.0) + 1.0;
    let incidence = light.dot(half).max(0.3);
    let fresnel = REFLECTANCE + (1.0 - REFLECTANCE) * (1.0 - incidence).powi(5);
    alpha_squared / (spread * spread) * fresnel / (4.0 * incidence * incidence) * normal.dot(light).max(0.0)
}

fn catchlight(ball: &Ball) -> f32 {
    const BRIGHTNESS: f32 = 1.6;

    // Where it is smaller than a pixel it is spread out and dimmed, so that it never falls between two.
    let blur = (0.7 * ball.pixel).max(0.25 * CATCHLIGHT_RADIUS);
    let radius = CATCHLIGHT_RADIUS.max(blur);
    BRIGHTNESS * CATCHLIGHT_RADIUS / radius
        * smoothstep(radius + blur, radius - blur, ball.outward.distance(ball.glint))
}

//! The studio: a soft key, a dome of fill lights and a rim, all of which stand still beside the camera.
//!
//! Every light casts a shadow in every pose, and that is all the ambient occlusion there is: the mouth is dark because
//! little of the dome can see into it. Highlights are GGX (Walter et al., "Microfacet Models for Refraction through
//! Rough Surfaces", 2007).

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::camera::EYE;
use super::color::smoothstep;
use super::shadow::{ShadowMap, Softness};

/// Above and to the left, but near enough to the axis that both sides of a face can be compared.
const KEY_DIRECTION: Vec3 = Vec3::new(-0.52, 0.54, 0.78);
const KEY_COLOR: Vec3A = Vec3A::new(0.86, 0.82, 0.76);
const KEY_SOFTNESS: Softness = Softness { texel: 1.0 / 200.0, levels: 3, reach: 5.0 };

/// From behind on the shaded side, to part the head from the backdrop.
const RIM_DIRECTION: Vec3 = Vec3::new(0.80, 0.32, -0.55);
const RIM_COLOR: Vec3A = Vec3A::new(0.50, 0.60, 0.78);

/// With fewer, their separate shadows begin to show on the neck. Most of a tile's time goes on these.
const DOME_LIGHTS: usize = 12;
/// The Z of the dome's edge. Lights further back would reach little that the camera sees.
const DOME_EDGE: f32 = 0.0;
const DOME_SOFTNESS: Softness = Softness { texel: 1.0 / 72.0, levels: 2, reach: 2.5 };
const SKY_COLOR: Vec3A = Vec3A::new(0.50, 0.53, 0.59);
const FLOOR_COLOR: Vec3A = Vec3A::new(0.20, 0.18, 0.17);

/// Close to the axis, so that the catchlight falls on the iris and not under the lid.
const CATCHLIGHT_DIRECTION: Vec3 = Vec3::new(-0.30, 0.26, 1.0);
/// The catchlight's radius, as a share of the eyeball's.
const CATCHLIGHT_RADIUS: f32 = 0.06;

/// How far past the terminator each colour is carried under the skin.
const SCATTER: Vec3A = Vec3A::new(0.34, 0.17, 0.12);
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
    /// From 0 to 1: how much of the shading is left out, so that a colour can be read against a legend.
    pub flat: f32,
    pub ball: Option<Ball>,
}

/// Where a point is on an eyeball. Its catchlight is that of a true sphere, whatever the cornea's mesh is like.
pub(super) struct Ball {
    pub outward: Vec3A,
    /// The width of a pixel, as a share of the radius.
    pub pixel: f32,
}

struct Light {
    direction: Vec3A,
    color: Vec3A,
    shadows: ShadowMap,
}

pub(super) struct Studio {
    /// The key, the rim, then the dome.
    lights: Vec<Light>,
}

impl Studio {
    /// Lights one pose. The arguments after `zoom` are those of [`ShadowMap::new`].
    pub fn new(zoom: f32, receivers: &[Vec3; 8], points: &[Vec3], casters: &[[u32; 3]]) -> Self {
        let mut lights = vec![(KEY_DIRECTION, KEY_COLOR, KEY_SOFTNESS), (RIM_DIRECTION, RIM_COLOR, DOME_SOFTNESS)];
        lights.extend((0..DOME_LIGHTS).map(dome_direction).map(|direction| {
            let color = FLOOR_COLOR.lerp(SKY_COLOR, smoothstep(-0.9, 0.6, direction.y));
            (direction, color * 2.0 / DOME_LIGHTS as f32, DOME_SOFTNESS)
        }));
        // A close-up has finer texels, and so needs more levels to reach the same widths.
        let extra_levels = zoom.clamp(1.0, 9.0).log(3.0).round() as usize;
        let lights = lights.into_par_iter().map(|(direction, color, softness)| {
            let (direction, softness) =
                (direction.normalize(), Softness { levels: softness.levels + extra_levels, ..softness });
            let shadows = ShadowMap::new(direction, softness, receivers, points, casters);
            Light { direction: direction.into(), color, shadows }
        });
        Self { lights: lights.collect() }
    }

    /// The colour that the camera records, from 0 to 1.
    pub fn shade(&self, surface: &Surface) -> Vec3A {
        let &Surface { point, normal, albedo, .. } = surface;
        let (key, rim, dome) = (&self.lights[0], &self.lights[1], &self.lights[2..]);
        let view = (Vec3A::from(EYE) - point).normalize();

        let (mut fill, mut seen, mut whole) = (Vec3A::ZERO, 0.0, f32::MIN_POSITIVE);
        for light in dome {
            let facing = soft_cosine(normal.dot(light.direction));
            if facing > 0.0 {
                fill += light.color * facing;
                seen += facing * light.shadows.visibility(point, normal);
                whole += facing;
            }
        }
        let open = seen / whole;
        // Light that gets into a hollow through a small opening shows more of it than a viewer expects to see.
        let depth = 0.12 + 0.88 * smoothstep(0.0, 0.55, open);
        let mut diffuse = fill * bounced(open, albedo);

        let wrap = SCATTER * surface.flesh + 0.08;
        let facing = normal.dot(key.direction);
        let mut specular = Vec3A::ZERO;
        if facing > -wrap.x {
            let lit = key.shadows.visibility(point, normal);
            let spread = Vec3A::splat(lit) + SCATTER * (surface.flesh * lit * (1.0 - lit));
            diffuse += key.color * wrapped(facing, wrap) * spread;
            specular += key.color * (lit * highlight(normal, key.direction, view, surface.roughness));
        }
        let facing = normal.dot(rim.direction);
        if facing > 0.0 {
            let lit = rim.shadows.visibility(point, normal) * smoothstep(0.0, 0.6, facing) * open;
            diffuse += rim.color * (lit * facing);
            specular += rim.color * (lit * highlight(normal, rim.direction, view, surface.roughness.max(0.55)));
        }

        let mut color = (albedo * diffuse + specular) * depth;
        color = color.lerp(albedo * depth, surface.flat);
        if let Some(ball) = &surface.ball {
            color += catchlight(ball, view) * smoothstep(0.1, 0.4, open);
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

/// A cosine that eases into zero, so that no light's terminator leaves a line.
fn soft_cosine(cosine: f32) -> f32 {
    const EASE: f32 = 0.2;
    if cosine < 2.0 * EASE {
        cosine.max(0.0).powi(2) / (4.0 * EASE) / (1.0 - EASE)
    } else {
        (cosine - EASE) / (1.0 - EASE)
    }
}

/// A cosine that eases into zero between `wrap` and `-wrap`, as that of a wide light does.
fn wrapped(cosine: f32, wrap: Vec3A) -> Vec3A {
    let eased = (wrap + cosine).clamp(Vec3A::ZERO, wrap * 2.0);
    eased * eased / (wrap * 4.0) + (cosine - wrap).max(Vec3A::ZERO)
}

/// The light in a hollow, with what bounces between its walls. This is why creases in skin are red and not grey.
fn bounced(open: f32, albedo: Vec3A) -> Vec3A {
    open / (1.0 - albedo.min(Vec3A::splat(0.85)) * (1.0 - open))
}

fn highlight(normal: Vec3A, light: Vec3A, view: Vec3A, roughness: f32) -> f32 {
    let half = (light + view).normalize_or_zero();
    let alpha_squared = roughness.clamp(LEAST_ROUGHNESS, 1.0).powi(4);
    let spread = normal.dot(half).max(0.0).powi(2) * (alpha_squared - 1.0) + 1.0;
    let incidence = light.dot(half).max(0.3);
    let fresnel = REFLECTANCE + (1.0 - REFLECTANCE) * (1.0 - incidence).powi(5);
    alpha_squared / (spread * spread) * fresnel / (4.0 * incidence * incidence) * normal.dot(light).max(0.0)
}

fn catchlight(ball: &Ball, view: Vec3A) -> f32 {
    const BRIGHTNESS: f32 = 1.6;

    let centre = (Vec3A::from(CATCHLIGHT_DIRECTION).normalize() + view).normalize_or_zero();
    // Where it is smaller than a pixel it is spread out and dimmed, so that it never falls between two.
    let blur = (0.7 * ball.pixel).max(0.25 * CATCHLIGHT_RADIUS);
    let radius = CATCHLIGHT_RADIUS.max(blur);
    BRIGHTNESS * CATCHLIGHT_RADIUS / radius * smoothstep(radius + blur, radius - blur, ball.outward.distance(centre))
}

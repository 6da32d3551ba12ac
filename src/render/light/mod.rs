//! The studio: a soft key, a dome of fill lights and a rim, all of which stand still beside the camera.
//!
//! Every light casts a shadow in every pose, and that is all the ambient occlusion there is: the mouth is dark because
//! little of the dome can see into it. Highlights are GGX (Walter et al., "Microfacet Models for Refraction through
//! Rough Surfaces", 2007).

#[cfg(test)]
mod plain;
mod wide;

use glam::{Vec3, Vec3A};

pub(super) use wide::Surfaces;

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
/// Round teeth and eyes the far wall is flesh, so no hollow is whiter than this.
const PALEST_WALL: Vec3A = Vec3A::new(0.88, 0.76, 0.70);
/// The cosine of the flattest angle at which a highlight still brightens.
const LEAST_INCIDENCE: f32 = 0.3;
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
    pub alpha: f32,
    /// On an eyeball, how bright the catchlight is. That takes the place of a highlight, which would read as a second light.
    pub catchlight: Option<f32>,
}

/// Where a point is on an eyeball. Its catchlight is that of a true sphere, whatever the cornea's mesh is like.
pub(super) struct Ball {
    pub outward: Vec3A,
    /// The `outward` of the middle of the catchlight.
    pub glint: Vec3A,
    /// The width of a pixel, as a share of the radius.
    pub pixel: f32,
}

pub(super) struct Studio {
    /// The key, the rim, then the dome.
    lights: Vec<ShadowMap>,
}

impl Studio {
    /// Lights one pose. The arguments after `zoom` are those of [`ShadowMap::all`].
    pub fn new(zoom: f32, receivers: &[Vec3; 8], points: &[Vec3A], casters: &[[u32; 3]]) -> Self {
        let mut lights = vec![(KEY_DIRECTION, KEY_SOFTNESS), (RIM_DIRECTION, DOME_SOFTNESS)];
        lights.extend((0..DOME_LIGHTS).map(|index| (dome_direction(index), DOME_SOFTNESS)));
        // A close-up has finer texels, and so needs more levels to reach the same widths.
        let extra_levels = zoom.clamp(1.0, 3.0).log(3.0).round() as usize;
        for (direction, softness) in &mut lights {
            *direction = direction.normalize();
            softness.levels += extra_levels;
        }
        Self { lights: ShadowMap::all(&lights, receivers, points, casters) }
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

impl Ball {
    pub fn catchlight(&self) -> f32 {
        const BRIGHTNESS: f32 = 1.6;

        // Where it is smaller than a pixel it is spread out and dimmed, so that it never falls between two.
        let blur = (0.7 * self.pixel).max(0.25 * CATCHLIGHT_RADIUS);
        let radius = CATCHLIGHT_RADIUS.max(blur);
        BRIGHTNESS * CATCHLIGHT_RADIUS / radius
            * smoothstep(radius + blur, radius - blur, self.outward.distance(self.glint))
    }
}

//! An iris and a pupil for an eyeball that shows none, so that gaze can be read.

use glam::{Vec2, Vec3};

use super::color::luminance;
use super::look::{Look, Spot};
use crate::numeric::smoothstep;
use crate::rig::Eye;

/// As shares of the eyeball's radius. A human iris is about half as wide as the eyeball, and most models' eyeballs
/// are somewhat larger than life.
const IRIS_RADIUS: f32 = 0.42;
const PUPIL_RADIUS: f32 = 0.15;
const PUPIL_COLOR: Vec3 = Vec3::splat(0.004);

/// `white` with the iris on it. `on_ball` is the bind-space offset from the eye's centre, and `pixel` the width of a
/// pixel, both in eyeball radii.
pub(super) fn paint(white: Vec3, on_ball: Vec3, pixel: f32, color: Vec3) -> Vec3 {
    let radius = on_ball.truncate().length();
    let blur = (0.6 * pixel).max(0.012);
    if on_ball.z <= 0.0 || radius > IRIS_RADIUS + blur {
        return white;
    }
    let angle = on_ball.y.atan2(on_ball.x);
    let fibres = (angle * 23.0).sin() * (angle * 37.0 + 1.0).sin() * smoothstep(0.04, 0.015, pixel);
    let towards_limbus = smoothstep(0.68 * IRIS_RADIUS, IRIS_RADIUS, radius);
    // The cornea gathers light from above onto the lower half.
    let glow = 1.0 - 0.4 * on_ball.y / IRIS_RADIUS;
    let iris = color * (glow * (1.0 + 0.2 * fibres) * (1.0 - 0.8 * towards_limbus));
    let inside = PUPIL_COLOR.lerp(iris, smoothstep(PUPIL_RADIUS - blur, PUPIL_RADIUS + blur, radius));
    inside.lerp(white, smoothstep(IRIS_RADIUS - blur, IRIS_RADIUS + blur, radius))
}

/// Whether the middle of an eyeball, seen from the front at rest, differs in tone from the rest of it.
pub(super) fn shows_own(look: &Look, side: usize, eye: &Eye) -> bool {
    /// Two within any pupil or iris, then two on the white. They are off the axes, where edges tend to lie.
    const PROBES: [Vec2; 4] =
        [Vec2::new(0.03, 0.02), Vec2::new(0.23, -0.11), Vec2::new(0.8, 0.07), Vec2::new(-0.8, 0.07)];
    /// An iris that is closer than this in tone to its white does not read at the size of a tile.
    const LEAST_CONTRAST: f32 = 1.6;

    let model = &look.rig.model;
    let mut hits: [Vec<(f32, Spot)>; 4] = Default::default();
    for &triangle in look.solid.iter().chain(&look.blended) {
        let corners = model.triangles[triangle as usize].map(|v| v as usize);
        let spot = |weights| Spot { triangle, corners, weights, uv_area: 0.0 };
        if look.eye_at(&spot(Vec3::X)).is_none_or(|(found, _)| found != side) {
            continue;
        }
        let points = corners.map(|v| (model.positions[v] - eye.centre) / eye.radius);
        for (probe, hits) in PROBES.iter().zip(&mut hits) {
            let [a, b, c] = points.map(|point| point.truncate() - *probe);
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = areas / areas.element_sum();
            if weights.cmpge(Vec3::ZERO).all() && weights.is_finite() {
                hits.push((weights.dot(Vec3::from(points.map(|point| point.z))), spot(weights)));
            }
        }
    }
    let tones = hits.map(|mut hits| {
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits.iter().fold(0.0, |behind, (_, spot)| {
            let color = look.color_at(spot);
            behind + (luminance(color.truncate()) - behind) * look.finish(spot.triangle).opacity(color.w)
        })
    });
    let white = tones[2].max(tones[3]);
    tones[..2].iter().any(|&tone| tone.max(white) > LEAST_CONTRAST * tone.min(white))
}

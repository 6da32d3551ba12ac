//! Splines, falloffs and distance functions.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3};

pub fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Eases from 0 at `from` to 1 at `to`; `to` may be the smaller.
pub fn ease(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A Gaussian: 1 at zero and about a third at `radius`.
pub fn bell(x: f32, radius: f32) -> f32 {
    (-(x / radius).powi(2)).exp()
}

/// An elliptical Gaussian about `centre`.
pub fn spot(at: Vec2, centre: Vec2, radii: Vec2) -> f32 {
    (-((at - centre) / radii).length_squared()).exp()
}

/// `0, 1/segments, .. 1`.
pub fn steps(segments: usize) -> impl DoubleEndedIterator<Item = f32> + Clone {
    (0..=segments).map(move |i| i as f32 / segments as f32)
}

/// The four controls round `t`, which runs from 0 to `count - 1`, and their uniform cubic B-spline weights.
pub fn b_spline_weights(count: usize, t: f32) -> [(usize, f32); 4] {
    let f = t - t.floor();
    let edge = |f: f32| f * f * f / 6.0;
    let middle = |f: f32| 2.0 / 3.0 - f * f + f * f * f / 2.0;
    let index = |offset: f32| ((t.floor() + offset).max(0.0) as usize).min(count - 1);
    [(index(-1.0), edge(1.0 - f)), (index(0.0), middle(f)), (index(1.0), middle(1.0 - f)), (index(2.0), edge(f))]
}

/// The Catmull-Rom spline through `points`, for `t` from 0 to 1.
pub fn through<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(points: &[T], t: f32) -> T {
    let last = points.len() - 1;
    let along = t.clamp(0.0, 1.0) * last as f32;
    let i = (along as usize).min(last - 1);
    let f = along - i as f32;
    let slope = |i: usize| {
        let (before, after) = (i.saturating_sub(1), (i + 1).min(last));
        (points[after] + points[before] * -1.0) * (1.0 / (after - before) as f32)
    };
    let blend = ease(0.0, 1.0, f);
    points[i] * (1.0 - blend)
        + points[i + 1] * blend
        + slope(i) * (f * (1.0 - f) * (1.0 - f))
        + slope(i + 1) * (f * f * (f - 1.0))
}

/// Where `rising` crosses zero between `low` and `high`, by bisection.
pub fn root(mut low: f32, mut high: f32, rising: impl Fn(f32) -> f32) -> f32 {
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = (low + high) / 2.0;
        if rising(middle) < 0.0 { low = middle } else { high = middle }
    }
    (low + high) / 2.0
}

pub fn distance_to_polyline(at: Vec2, points: &[Vec2]) -> f32 {
    let to_segment = |pair: &[Vec2]| {
        let along = pair[1] - pair[0];
        at.distance(pair[0] + along * ((at - pair[0]).dot(along) / along.length_squared()).clamp(0.0, 1.0))
    };
    points.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
}

/// The union of two distance fields with a fillet about `blend` wide. Cubic, so highlights do not kink.
pub fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / blend).max(0.0);
    a.min(b) - overlap.powi(3) * blend / 6.0
}

pub fn smooth_max(a: f32, b: f32, blend: f32) -> f32 {
    -smooth_min(-a, -b, blend)
}

/// Roughly the signed distance to an ellipsoid at the origin.
pub fn ellipsoid(at: Vec3, radii: Vec3) -> f32 {
    let unit = at / radii;
    (unit.length() - 1.0) / (unit.normalize_or(Vec3::X) / radii).length()
}

//! Smooth falloffs.

/// 0 up to `from`, 1 from `to` on, and level at both. `from` may be the greater.
pub(crate) fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A bell: 1 at 0, and 0 from 1 on. Its curvature dies away too, so it leaves no ring in the shading where it ends.
pub(crate) fn bump(x: f32) -> f32 {
    (1.0 - x * x).max(0.0).powi(3)
}

/// 1 up to `core`, then a [`bump`] that ends at `reach`.
pub(crate) fn fall(core: f32, reach: f32, x: f32) -> f32 {
    bump((x - core).max(0.0) / (reach - core))
}

//! Smooth bumps that together reach given heights.

use glam::Vec3;

/// Places and heights of bumps whose sum comes within `tolerance` of each need or above it. `weight` is what a bump
/// of height 1 at one place gives at another.
pub(crate) fn cover_needs(
    mut needs: Vec<(Vec3, f32)>,
    weight: impl Fn(Vec3, Vec3) -> f32,
    tolerance: f32,
) -> Vec<(Vec3, f32)> {
    /// Many small bumps keep the two sides of a face alike, whichever gets one first.
    const ROUNDS: usize = 200;
    const STEP: f32 = 0.25;

    let mut bumps = Vec::new();
    for _ in 0..ROUNDS {
        let worst = needs.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > tolerance);
        let Some(&(place, need)) = worst else { break };
        needs.iter_mut().for_each(|other| other.1 -= STEP * need * weight(place, other.0));
        bumps.push((place, STEP * need));
    }
    bumps
}

//! Triangles in runs that lie close together, so that a whole run is culled, or set up in vectors, at once.

use glam::{Vec3, Vec3A};

use crate::numeric::simd::WIDEST;

/// The triangles in a run.
pub(super) const CLUSTER: usize = WIDEST;

/// The numbers of the triangles, in an order in which each [`CLUSTER`] of them is compact.
pub(super) fn clustered(points: &[Vec3], triangles: &[[u32; 3]], chosen: &[u32]) -> Vec<u32> {
    let middle = |triangle: u32| triangles[triangle as usize].iter().map(|&v| points[v as usize]).sum::<Vec3>();
    let mut middles: Vec<(Vec3, u32)> = chosen.iter().map(|&triangle| (middle(triangle), triangle)).collect();
    halve(&mut middles);
    middles.into_iter().map(|(_, triangle)| triangle).collect()
}

fn halve(middles: &mut [(Vec3, u32)]) {
    if middles.len() <= CLUSTER {
        return middles.sort_unstable_by_key(|&(_, triangle)| triangle);
    }
    let places = middles.iter().map(|&(middle, _)| Vec3A::from(middle));
    let (low, high) = places.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (axis, half) = ((high - low).max_position(), middles.len().div_ceil(2 * CLUSTER) * CLUSTER);
    middles.select_nth_unstable_by(half, |a, b| a.0.as_ref()[axis].total_cmp(&b.0.as_ref()[axis]));
    let (first, second) = middles.split_at_mut(half);
    halve(first);
    halve(second);
}

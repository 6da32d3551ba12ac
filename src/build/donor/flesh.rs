//! What keeps a carried shape within what the head's own mesh can show: cheeks of one thickness, and no crease that
//! is finer than its edges.

use glam::Vec3;

use super::Sitter;
use super::fit::sheet;
use crate::anatomy::Opening;
use crate::mesh::{Anchor, Surface};
use crate::numeric::{fall, smoothstep};

/// The outer skin that a point of the mouth's lining is the back of.
#[derive(Clone, Copy)]
pub(super) struct Front {
    pub anchor: Anchor,
    /// 1 where the flesh between them is thin, falling to 0 at the palate and the throat.
    pub bond: f32,
}

/// For each point. A lining that went by the donor's, which has another shape, would come out through a dimple.
pub(super) fn fronts(own: Sitter<'_>) -> Vec<Option<Front>> {
    /// In eye spacings: the thickness of a lip or a cheek, and of what is neither.
    const THICKNESS: [f32; 2] = [0.15, 0.4];

    let (head, mouth) = (own.head, own.mouth);
    let sheets = [1.0, -1.0].map(|up| sheet(head, mouth, up, |triangle| triangle.iter().all(|&p| !mouth.inside[p])));
    let front = |point: usize| {
        let (anchor, thickness) = sheets[usize::from(mouth.side[point] < 0.0)].as_ref()?.to(head.points()[point]);
        Some(Front { anchor, bond: fall(THICKNESS[0], THICKNESS[1], thickness / head.spacing) })
    };
    (0..head.points().len()).map(|point| mouth.inside[point].then(|| front(point)).flatten()).collect()
}

/// For each point, how much it is ironed: wholly on the open face, and not at all at the lids and lips.
pub(super) fn ironed_shares(own: Sitter<'_>) -> Vec<f32> {
    /// In half-widths of an opening, along the skin.
    const AWAY: [f32; 2] = [0.05, 0.35];

    let share = |opening: &Opening, point: usize| match opening.inside[point] {
        true => 0.0,
        false => smoothstep(AWAY[0], AWAY[1], opening.distance[point] / opening.half_width),
    };
    (0..own.head.points().len()).map(|p| own.openings().iter().map(|opening| share(opening, p)).product()).collect()
}

/// Takes out of `moves` what changes from one point to the next, which would show as a zigzag along a fold, and keeps
/// the rest at its full size (Taubin, "A Signal Processing Approach to Fair Surface Design", 1995).
pub(super) fn iron(face: &Surface, shares: &[f32], moves: &mut [Vec3]) {
    const ROUNDS: usize = 4;
    /// Each round smooths, and then gives back what that has shrunk.
    const STEPS: [f32; 2] = [0.55, -0.55];

    let region: Vec<usize> = face.used().filter(|&point| shares[point] > 0.0 && moves[point] != Vec3::ZERO).collect();
    for step in STEPS.repeat(ROUNDS) {
        let mean = |&point: &usize| {
            let sum: glam::Vec4 = face.links(point).map(|(other, weight)| moves[other].extend(1.0) * weight).sum();
            sum.truncate() / sum.w
        };
        let means: Vec<Vec3> = region.iter().map(mean).collect();
        region
            .iter()
            .zip(means)
            .for_each(|(&point, mean)| moves[point] = moves[point].lerp(mean, step * shares[point]));
    }
}

//! The jaw in some shapes: its motion in each, its hinge, and its weights.

use glam::{FloatExt, Quat, Vec3};

use super::{Jaw, Move, Sample, move_of, rigid_part};
use crate::anatomy::Head;
use crate::diag::Result;
use crate::mesh::{Pull, Surface};
use crate::numeric::{Rigid, bump};
use crate::rig::{AVERAGE_EYE_SPACING_MM, JAW, Role};

/// A turn of fewer degrees has no axis to speak of.
const LEAST_DEGREES: f32 = 4.0;
/// The share of a shape's motion that the jaw must explain to be given it. Teeth prove that it has moved, but skin
/// slides over it, so there it must explain most.
const LEAST_SHARE_BY_TEETH: f32 = 0.1;
const LEAST_SHARE_BY_CHIN: f32 = 0.5;
/// Shapes that are this much jaw show its weights. Others would lend it the motion of their lips.
const PURE: f32 = 0.9;

struct Clue<'a> {
    sample: &'a Sample,
    rigid: Rigid,
}

pub(super) fn find(head: &Head, samples: &[Sample]) -> Result<(Option<Jaw>, Vec<Move>)> {
    let mm = head.spacing / AVERAGE_EYE_SPACING_MM;
    let mut clues = by_teeth(head, samples, mm);
    let is_of_teeth = !clues.is_empty();
    if !is_of_teeth {
        clues = by_chin(head, samples, mm);
    }
    let chin = head.landmarks["chin"];
    let opens = |clue: &Clue| clue.rigid.turn.to_scaled_axis().x.to_degrees();
    let rank = |clue: &Clue| (opens(clue).max(LEAST_DEGREES), clue.rigid.apply(chin).distance(chin));
    let Some(widest) = clues.iter().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal))
    else {
        return Ok((None, Vec::new()));
    };
    // Of those that open it well, the one that does least besides: `jawOpen`, and not a scream.
    let surface = Surface::new(head.points().to_vec(), head.weld.triangles.clone());
    let rough = weights(head, &surface, &[widest], is_of_teeth, mm)?;
    let rivals = clues.iter().filter(|clue| opens(clue) >= LEAST_DEGREES.max(0.4 * opens(widest)));
    let lead = rivals
        .min_by(|a, b| (besides(head, a) / opens(a).powi(2)).total_cmp(&(besides(head, b) / opens(b).powi(2))))
        .unwrap_or(widest);
    let is_pure = |clue: &&Clue| std::ptr::eq(*clue, lead) || share(head, clue, &rough) >= PURE;
    let weights = weights(head, &surface, &Vec::from_iter(clues.iter().filter(is_pure)), is_of_teeth, mm)?;

    let opening = (opens(lead) >= LEAST_DEGREES).then_some(lead.sample.signal);
    let hinge = opening.filter(|_| is_of_teeth).and_then(|_| hinge(head, &widest.rigid));
    let hinge = hinge.unwrap_or(head.landmarks["jaw_hinge"]);
    let least = if is_of_teeth { LEAST_SHARE_BY_TEETH } else { LEAST_SHARE_BY_CHIN };
    let kept = clues.iter().filter(|clue| share(head, clue, &weights) >= least);
    let moves: Vec<Move> = kept.map(|clue| move_of(clue.sample, JAW, hinge, &clue.rigid)).collect();
    let opening = opening.filter(|&signal| moves.iter().any(|found| found.motion.signal == signal));
    Ok(((!moves.is_empty()).then_some(Jaw { hinge, weights, opening, is_of_teeth }), moves))
}

/// Where the axis of a turn crosses the middle of the head, if that is anywhere that a jaw could hinge.
fn hinge(head: &Head, rigid: &Rigid) -> Option<Vec3> {
    /// In eye spacings. A jaw that slides as it opens turns about a line well below its joints.
    const FURTHEST: f32 = 1.5;

    let (axis, through) = rigid.axis();
    let at = through + axis * (head.midline - through.x) / axis.x;
    (at.distance(head.landmarks["jaw_hinge"]) < FURTHEST * head.spacing).then_some(at)
}

/// The shapes in which the lower teeth move as one.
fn by_teeth<'a>(head: &Head, samples: &'a [Sample], mm: f32) -> Vec<Clue<'a>> {
    const LEAST_MM: f32 = 0.5;
    /// If no shape takes the teeth this far, they were left out of the jaw's shapes.
    const OPEN_MM: f32 = 3.0;
    /// The share of their travel by which teeth may bend.
    const BENT: f32 = 0.25;

    let teeth: Vec<usize> = (0..head.roles.len()).filter(|&point| head.roles[point] == Role::TeethLower).collect();
    let mut furthest = 0.0_f32;
    let clue = |sample: &'a Sample| {
        teeth.iter().find(|&&point| sample.moves[point].length() > LEAST_MM * mm)?;
        let (rigid, travel, miss) = rigid_part(head, &teeth, &sample.moves);
        (travel > LEAST_MM * mm && miss < BENT * travel).then(|| {
            furthest = furthest.max(travel);
            Clue { sample, rigid }
        })
    };
    let clues = samples.iter().filter_map(clue).collect();
    if furthest > OPEN_MM * mm { clues } else { Vec::new() }
}

/// The shapes that drop the skin under the chin, or take it aside or forward.
fn by_chin<'a>(head: &Head, samples: &'a [Sample], mm: f32) -> Vec<Clue<'a>> {
    const LEAST_MM: f32 = 3.0;
    /// In eye spacings, from the chin: the underside of the jaw's front, which lips and chin muscles move least.
    const CENTRE: Vec3 = Vec3::new(0.0, 0.0, -0.15);
    const REACH: Vec3 = Vec3::new(0.7, 0.3, 0.35);

    let (chin, hinge) = (head.landmarks["chin"], head.landmarks["jaw_hinge"]);
    let nearness = |point: usize| bump((((head.points()[point] - chin) / head.spacing - CENTRE) / REACH).length());
    let skin = (0..head.roles.len()).filter(|&point| head.is_outer_skin(point));
    let patch: Vec<(usize, f32)> = skin.map(|p| (p, nearness(p) * head.skin.areas[p])).filter(|p| p.1 > 0.0).collect();
    let total: f32 = patch.iter().map(|own| own.1).sum();
    let mean = |values: &[Vec3]| patch.iter().map(|&(point, share)| values[point] * share / total).sum::<Vec3>();
    let arm = (mean(head.points()) - hinge).with_x(0.0);
    let clue = |sample: &'a Sample| {
        let by = mean(&sample.moves);
        // A chin that rises is pulled by its own muscle.
        let is_opening = -by.y > by.z.max(by.x.abs());
        let travel = if is_opening { -by.y } else { by.x.abs().max(by.z) - by.y.max(0.0) };
        let angle = if is_opening { arm.cross(arm + by.with_x(0.0)).x.atan2(arm.dot(arm + by)) } else { 0.0 };
        let turn = Quat::from_rotation_x(angle);
        let rigid = Rigid { centre: hinge, turn, shift: arm + by - turn * arm };
        (travel > LEAST_MM * mm).then_some(Clue { sample, rigid })
    };
    samples.iter().filter_map(clue).collect()
}

/// How much a shape moves the face above the mouth.
fn besides(head: &Head, clue: &Clue<'_>) -> f32 {
    let lips = head.landmarks["lip_upper"].y;
    let above = head.points().iter().zip(&clue.sample.moves).filter(|(at, _)| at.y > lips);
    above.map(|(_, by)| by.length_squared()).sum()
}

/// The share of a shape's squared motion that a jaw with these weights gives.
fn share(head: &Head, clue: &Clue<'_>, weights: &[f32]) -> f32 {
    let (mut whole, mut left) = (f32::MIN_POSITIVE, 0.0);
    for ((&at, &by), &weight) in head.points().iter().zip(&clue.sample.moves).zip(weights) {
        whole += by.length_squared();
        left += (by - (clue.rigid.apply(at) - at) * weight).length_squared();
    }
    1.0 - left / whole
}

/// The smooth weights with which the jaw comes nearest to some shapes.
fn weights(head: &Head, surface: &Surface, clues: &[&Clue<'_>], is_of_teeth: bool, mm: f32) -> Result<Vec<f32>> {
    /// The weights keep no detail finer than the first where the jaw travels as far as the second. Nearer the hinge a
    /// weight shows less in the shape, and is smoothed more.
    const DETAIL_MM: [f32; 2] = [1.5, 30.0];
    const STILL_MM: f32 = 0.02;
    /// Scans drift as a whole, which must not put the forehead on the jaw.
    const DEAD_ZONE: f32 = 0.03;

    let eyes =
        head.features.iter().flat_map(|features| &features.eyes).map(|eye| eye.centre.y).fold(f32::MAX, f32::min);
    let field = surface.smooth(|point| {
        let at = head.points()[point];
        let (mut along, mut travel, mut moved) = (0.0, f32::MIN_POSITIVE, 0.0_f32);
        for Clue { sample, rigid } in clues {
            let (by, carried) = (sample.moves[point], rigid.apply(at) - at);
            along += by.dot(carried);
            travel += carried.length_squared();
            moved = moved.max(by.length());
        }
        match head.roles[point] {
            Role::TeethLower if is_of_teeth && along > 0.5 * travel => (Pull::Pinned, [1.0]),
            Role::EyeLeft | Role::EyeRight | Role::TeethUpper => (Pull::Pinned, [0.0]),
            _ if moved < STILL_MM * mm || at.y > eyes => (Pull::Pinned, [0.0]),
            _ => (
                Pull::Within(DETAIL_MM[0] * DETAIL_MM[1] * mm * mm / travel.sqrt()),
                [(along / travel).clamp(0.0, 1.0)],
            ),
        }
    })?;
    Ok(field
        .into_iter()
        .map(|[weight]| f32::inverse_lerp(DEAD_ZONE, 1.0 - DEAD_ZONE, weight).clamp(0.0, 1.0))
        .collect())
}

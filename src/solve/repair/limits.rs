//! Where a limit is the right cure, and no corrective.

use glam::Vec3;

use super::pool::inputs;
use crate::anatomy::Head;
use crate::eval::Posed;
use crate::rig::{AVERAGE_EYE_SPACING_MM, Limit, Rig, Role};
use crate::spec::Clash;

/// The limit that cures a clash in a mix, if there is one.
pub(super) fn find(head: &Head, rig: &Rig, clash: Clash, mix: &[(usize, f32)]) -> Option<Limit> {
    let limit = match (clash, mix) {
        (Clash::Lips, &[(control, value)]) if value > 0.0 => held_under(head, rig, control),
        (Clash::Blink, &[a, b]) => faded(head, rig, a, b.0).or_else(|| faded(head, rig, b, a.0)),
        _ => None,
    }?;
    // Limits act in order, and one that is added must not come between others.
    let is_free = |other: &Limit| !<[usize; 2]>::from(other.controls()).contains(&limit.controls().0);
    rig.logic.limits.iter().all(is_free).then_some(limit)
}

fn points(head: &Head, rig: &Rig, mix: &[(usize, f32)]) -> Vec<Vec3> {
    let mut posed = Posed::default();
    posed.update_positions(rig, &inputs(rig, mix));
    head.weld.gather(&posed.positions)
}

/// A shape that takes the lips far past each other, by about as much as another parts them, is meant to undo that one.
fn held_under(head: &Head, rig: &Rig, control: usize) -> Option<Limit> {
    /// No shape that stands by itself takes one lip past the whole red of the other.
    const PAST_MM: f32 = 12.0;
    /// Of that, the most that may be left with both on.
    const LEFT: f32 = 0.25;

    let mouth = &head.features.as_ref()?.mouth;
    let gap = |points: &[Vec3]| {
        let edges = mouth.edges(points);
        edges.at(0, 0.0) - edges.at(1, 0.0)
    };
    let parts = |mix: &[(usize, f32)]| gap(&points(head, rig, mix)) - gap(head.points());
    let own = Some(parts(&[(control, 1.0)])).filter(|own| own.y < -PAST_MM * head.spacing / AVERAGE_EYE_SPACING_MM)?;
    let others = (0..rig.logic.controls.len()).filter(|&other| rig.logic.controls[other].max > 0.0);
    let (left, by) = others
        .map(|other| (parts(&[(control, 1.0), (other, 1.0)]).length(), other))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    (left < LEFT * own.length()).then_some(Limit::AtMost { control, by })
}

/// A control that does nothing but widen an eye has nothing to show once that is shut.
fn faded(head: &Head, rig: &Rig, setting: (usize, f32), blink: usize) -> Option<Limit> {
    /// The lids end this many half-widths of the eye from their edges.
    const LID: f32 = 1.6;
    /// Of how far the edges move: the most that anything else may, and the most that the lower lid may rise.
    const ELSEWHERE: f32 = 0.3;
    const RISE: f32 = 0.1;

    let features = head.features.as_ref()?;
    let sides = (0..2).filter(|&side| rig.logic.check.blink[side] == Some(blink));
    let lids: Vec<_> = sides.map(|side| &features.lids[side]).collect();
    let (rest, now) = (head.points(), points(head, rig, &[setting]));
    let [before, after] = [rest, &now].map(|points| Some(lids.first()?.edges(points)));
    let (before, after) = (before?, after?);
    let [upper, lower] = [0, 1].map(|half| after.at(half, 0.0) - before.at(half, 0.0));
    let edge = upper.length().max(lower.length());
    let is_elsewhere = |&point: &usize| match head.roles[point] {
        Role::Follower => false,
        Role::Skin => lids.iter().all(|lids| lids.distance[point] > LID * lids.half_width),
        _ => true,
    };
    let is_local =
        (0..rest.len()).filter(is_elsewhere).all(|point| now[point].distance(rest[point]) < ELSEWHERE * edge);
    (is_local && lower.y < RISE * edge).then_some(Limit::Fade { control: setting.0, by: blink, amount: 1.0 })
}

//! Searches the named poses, and the way between every two of them.

use glam::Vec2;

use super::Search;
use super::moves::{Origin, Trial, rounded};
use super::probe::{Measured, PROMISING, Probe};
use crate::eval::{Inputs, heading_degrees};
use crate::rig::Gaze;

/// A way is read at this many even steps, and then halfway to each side of its worst. A coarse gauge takes half as many.
const WAY_STEPS: u8 = 8;

/// The faults, each cut down to its fewest controls.
pub(super) fn search(search: &Search<'_>) -> Vec<Measured> {
    let logic = &search.rig.logic;
    // The rig was validated, so each of its poses can be set.
    let mut poses: Vec<Inputs> =
        logic.poses.values().map(|pose| Inputs::of(logic, pose).unwrap_or_else(|_| Inputs::rest(logic))).collect();
    search.gauge.held().into_iter().for_each(|held| poses.iter_mut().for_each(|pose| pose.controls[held] = 0.0));
    let trial = |values: &[f32], gaze, origin| Trial { settings: search.domain.settings(values), gaze, origin };
    let named: Vec<Trial> =
        poses.iter().enumerate().map(|(index, pose)| trial(&pose.controls, pose.gaze, Origin::Named(index))).collect();
    let mut worst = search.each(&named, |probe, trial| probe.measure(trial.clone()));

    // The way from rest is one from a pose to itself.
    let rest = Inputs::rest(logic);
    let ways: Vec<[usize; 2]> = (0..poses.len()).flat_map(|a| (a..poses.len()).map(move |b| [a, b])).collect();
    worst.extend(search.each(&ways, |probe, &[a, b]| {
        let (from, origin) = if a == b { (&rest, Origin::Named(a)) } else { (&poses[a], Origin::Between([a, b])) };
        along(search, probe, |share| {
            let values = from.controls.iter().zip(&poses[b].controls).map(|(a, b)| rounded(a + (b - a) * share));
            let turn = angles(search, from.gaze).lerp(angles(search, poses[b].gaze), share);
            let gaze = from.gaze.or(poses[b].gaze).map(|_| Gaze::Angles { yaw: turn.x, pitch: turn.y });
            trial(&values.collect::<Vec<_>>(), gaze, origin)
        })
    }));
    worst.retain(|measured| search.fails(&measured.reading));
    search.each(&worst, |probe, fault| probe.shrink(fault.clone()))
}

/// The worst pose between the ends of a way.
fn along(search: &Search<'_>, probe: &mut Probe<'_>, at: impl Fn(f32) -> Trial) -> Measured {
    let mut worst_of = |shares: &[f32], start: (f32, Measured)| {
        let measured = shares.iter().map(|&share| (share, probe.measure(at(share))));
        measured.fold(start, |worst, next| if next.1.reading.is_worse_than(&worst.1.reading) { next } else { worst })
    };
    let steps = if search.gauge.is_coarse() { WAY_STEPS / 2 } else { WAY_STEPS };
    let step = 1.0 / f32::from(steps);
    let (share, worst) = worst_of(&Vec::from_iter((1..steps).map(|i| f32::from(i) * step)), Default::default());
    match worst.reading.value > PROMISING * search.limit {
        true => worst_of(&[share - 0.5 * step, share + 0.5 * step], (share, worst)).1,
        false => worst,
    }
}

/// Degrees to the left and up.
fn angles(search: &Search<'_>, gaze: Option<Gaze>) -> Vec2 {
    match (gaze, &search.rig.face) {
        (Some(Gaze::Angles { yaw, pitch }), _) => Vec2::new(yaw, pitch),
        (Some(Gaze::At(point)), Some(face)) => heading_degrees((point - face.origin()).normalize_or(glam::Vec3::Z)),
        _ => Vec2::ZERO,
    }
}

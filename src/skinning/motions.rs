//! Turns a fit into a rig: a joint for each bone, and a motion for each driver that moves it.

use glam::{Affine3A, Quat, Vec3};

use super::drivers::Drivers;
use super::fit::{Fit, GIVEN};
use super::names::paired;
use super::study::Study;
use crate::eval::{Inputs, State, first_end, skin_matrices};
use crate::import::unique_name;
use crate::rig::{Bone, Curve, HEAD, Influences, JAW, Limit, Motion, Rig, Signal, Term, Tiles};

/// A motion that takes nothing this far is left out, so that a clip has channels only for the joints near its shape.
const LEAST_MM: f32 = 0.02;

/// What a bone of the fit holds.
struct Holding {
    /// Its place in the fit.
    bone: usize,
    pivot: Vec3,
    /// How far from the pivot its points lie, by their weights.
    radius: f32,
    /// Their mean weight on the jaw, before.
    on_jaw: f32,
    /// The point that it holds most firmly near the pivot.
    point: usize,
}

/// `examples` has the driver of each pose of the fit.
pub(super) fn rig_of(study: &Study<'_>, drivers: &Drivers, examples: &[usize], fit: &Fit) -> Rig {
    let (source, fixed) = (&study.rig, study.fixed_bones());
    let mut rig = source.clone();
    rig.retain_targets(|_| false);
    rig.bones.truncate(fixed);
    rig.logic.motions.retain(|motion| motion.bone < fixed && study.head.is_some());
    rig.logic.on_bones = true;

    // A shape that is made to be added to an open jaw must not be turned by it, and no clip could turn it back.
    let is_limited = |[control, by]: [usize; 2]| source.logic.limits.contains(&Limit::AtMost { control, by });
    let is_flat = !source.logic.held_by_name().into_iter().all(is_limited);
    let mut holdings: Vec<Holding> = (GIVEN..fit.bones).filter_map(|bone| holding(study, fit, bone)).collect();
    holdings.sort_by(|a, b| b.pivot.y.total_cmp(&a.pivot.y));
    let mut numbers: Vec<usize> = (0..fit.bones).collect();
    let mut places: Vec<(usize, Vec3)> = holdings.iter().map(|holding| (holding.point, holding.pivot)).collect();
    let names = study.head.map_or(vec!["bone".into(); holdings.len()], |head| paired(head, &mut places));
    for ((holding, (_, pivot)), name) in holdings.iter_mut().zip(places).zip(names) {
        holding.pivot = pivot;
        let name = unique_name(&name, |name| rig.bones().any(|other| other == name));
        let parent = if holding.on_jaw > 0.5 && !is_flat { JAW } else { HEAD };
        numbers[holding.bone] = rig.bones.len();
        rig.bones.push(Bone::at(&name, holding.pivot, Some(parent), &rig.bones));
    }
    let mut weights = study.given.clone();
    for (&point, own) in study.members.iter().zip(&fit.weights) {
        weights[point] = Influences::of(own.iter().map(|(bone, weight)| (numbers[bone], weight)));
    }
    rig.influences = study.weld.scatter(&weights);

    let poses = fit.poses.iter().map(|pose| pose.iter().map(|own| study.to_cloud.inverse() * *own * study.to_cloud));
    let poses: Vec<Vec<Affine3A>> = poses.map(Iterator::collect).collect();
    let mm = study.to_cloud.matrix3.x_axis.x.recip();
    for (holding, bone) in holdings.iter().zip(fixed..) {
        let joint = Joint { holding, bone, parent: rig.bones[bone].parent.unwrap_or(HEAD), least: LEAST_MM * mm };
        rig.logic.motions.extend(joint.motions(drivers, examples, &poses));
    }
    follow_arc(&mut rig, drivers, &holdings, LEAST_MM * mm);
    // The joints that a sheet of weights listed are gone.
    for sheet in rig.logic.sheets.values_mut() {
        if let Tiles::Weights(names) = &mut sheet.tiles {
            names.clear();
        }
    }
    rig
}

/// `None` if it has lost all its points.
fn holding(study: &Study<'_>, fit: &Fit, bone: usize) -> Option<Holding> {
    let held = study.members.iter().zip(&fit.weights).map(|(&point, own)| (point, own.weight_of(bone)));
    let held: Vec<(usize, f32)> =
        held.filter(|own| own.1 > 0.0).map(|(point, weight)| (point, weight * weight)).collect();
    let total: f32 = held.iter().map(|own| own.1).sum();
    let pivot = held.iter().map(|&(point, share)| study.rest[point] * share).sum::<Vec3>() / total;
    let mean = |of: &dyn Fn(usize) -> f32| held.iter().map(|&(point, share)| of(point) * share).sum::<f32>() / total;
    let radius = mean(&|point| study.rest[point].distance_squared(pivot)).sqrt();
    let firmness = |&(point, share): &(usize, f32)| share / (radius + study.rest[point].distance(pivot));
    let point = held.iter().max_by(|a, b| firmness(a).total_cmp(&firmness(b)))?.0;
    Some(Holding { bone, pivot, radius, on_jaw: mean(&|point| study.given[point].weight_of(JAW)), point })
}

struct Joint<'a> {
    holding: &'a Holding,
    bone: usize,
    parent: usize,
    least: f32,
}

impl Joint<'_> {
    /// Each driver's motion is what its example needs beyond those of the earlier ones. They are listed in the order of
    /// their controls, which is the order in which clips add.
    fn motions(&self, drivers: &Drivers, examples: &[usize], poses: &[Vec<Affine3A>]) -> Vec<Motion> {
        let Holding { pivot, radius, .. } = *self.holding;
        let rank = |driver: usize| drivers.all[driver].control.unwrap_or(usize::MAX);
        let mut made: Vec<(usize, Motion)> = Vec::new();
        for (&driver, pose) in examples.iter().zip(poses) {
            let local = pose[self.parent].inverse() * pose[self.holding.bone];
            let place = made.partition_point(|(other, _)| rank(*other) <= rank(driver));
            let turned = |motions: &[(usize, Motion)]| -> Quat {
                let turns = motions.iter().map(|(other, own)| own.turn * drivers.value(*other, driver).to_radians());
                turns.map(Quat::from_scaled_axis).product()
            };
            let turn =
                turned(&made[..place]).inverse() * Quat::from_affine3a(&local) * turned(&made[place..]).inverse();
            let shifted: Vec3 = made.iter().map(|(other, own)| own.shift * drivers.value(*other, driver)).sum();
            let (turn, shift) = (
                if turn.w < 0.0 { -turn } else { turn }.normalize().to_scaled_axis(),
                local.transform_point3(pivot) - pivot - shifted,
            );
            if shift.length() + 2.0 * radius * turn.length() >= self.least {
                let [turn, shift] = [turn.map(f32::to_degrees), shift].map(|own| own / drivers.value(driver, driver));
                made.insert(
                    place,
                    (driver, Motion { bone: self.bone, signal: drivers.all[driver].signal, turn, shift }),
                );
            }
        }
        made.into_iter().map(|own| own.1).collect()
    }
}

/// A shift goes along a chord. So a joint that is not under the jaw, and yet goes with it, gets a second one that is at
/// its fullest halfway, and keeps it on the arc.
fn follow_arc(rig: &mut Rig, drivers: &Drivers, holdings: &[Holding], least: f32) {
    let Some(opening) = drivers.opening.map(|driver| drivers.all[driver].signal) else { return };
    let [half, full] = [0.5, 1.0].map(|share| {
        let mut matrices = Vec::new();
        skin_matrices(
            rig,
            &State::new(rig, &Inputs { forced: vec![(opening, share)], ..Inputs::rest(&rig.logic) }),
            &mut matrices,
        );
        matrices[JAW]
    });
    let amount = drivers.follower.map_or(opening, |driver| drivers.all[driver].signal);
    if first_end(rig, amount).is_none() {
        return;
    }
    let falling = Term { signal: amount, curve: Curve(vec![[0.0, 4.0], [2.0, -4.0]]) };
    let signal = rig.logic.push(Signal::Product(vec![Term { signal: amount, curve: Curve::default() }, falling]));
    for (holding, bone) in holdings.iter().zip(rig.bones.len() - holdings.len()..) {
        let off_chord =
            half.transform_point3(holding.pivot) - full.transform_point3(holding.pivot).midpoint(holding.pivot);
        let shift = off_chord * holding.on_jaw;
        if rig.bones[bone].parent == Some(HEAD) && shift.length() >= least {
            rig.logic.motions.push(Motion { bone, signal, turn: Vec3::ZERO, shift });
        }
    }
}

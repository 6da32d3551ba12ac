//! `pop`: the surface jumps, or turns sharply back, in mid-travel.
//!
//! An in-between that is off the way, a steep curve and a corrective with a narrow ramp all look right at both ends.

use glam::Vec3;

use super::cause::{FEW, Hit, merge};
use super::stage::Stage;
use super::trial::{self, Trial};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::eval::bends;
use crate::rig::Meaning;

pub(super) const RULE: Rule = Rule {
    name: "pop",
    // A twitch of this size catches the eye in a close-up, though no still frame shows it.
    limit: 1.0,
    unit: "mm",
    help: "move the in-between onto the way between its neighbours, or widen the ramp or the step of the curve",
    method: Method::Audit(audit),
};

/// A swerve is measured from the straight way between the poses this share of the travel before and after.
const SWERVE: f32 = 0.15;
/// As a share of that way, what a bend of 20 degrees gives, as on a lid's way round the eye.
const BEND: f32 = 0.09;
/// A jump is what a point does within this share of the travel, beyond `MOST_PACE` times its mean pace.
const JUMP: f32 = 0.05;
const MOST_PACE: f32 = 4.0;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    // A corrective of several controls comes on along each of them only once the others are set.
    let mut ways = stage.ends.clone();
    for pose in trial::corrective_poses(stage.rig).into_iter().filter(|pose| pose.moved.len() > 1) {
        // A jaw that shuts under `mouthClose` is no pose.
        let name = |control: usize| Meaning::new(&stage.rig.logic.controls[control].name);
        let is_sealed = pose.moved.iter().any(|&(control, _)| name(control).key() == "mouthclose");
        for &(control, value) in pose.moved.iter().filter(|moved| !(is_sealed && name(moved.0).opens_jaw())) {
            let label = format!("`{}` in {}", stage.rig.logic.controls[control].name, pose.label);
            let held = pose.moved.iter().copied().filter(|other| other.0 != control).collect();
            ways.push(Trial { label, held, moved: vec![(control, value.signum())], ..pose.clone() });
        }
    }
    Ok(merge(stage.rig, RULE.name, stage.each(&ways, |way| worst(&stage, way)), FEW))
}

fn worst(stage: &Stage<'_>, way: &Trial) -> Option<Hit> {
    let bends = bends(stage.rig, &way.start().inputs(stage.rig), &way.inputs(stage.rig));
    let at = |share: f32| stage.points(&way.at(share.clamp(0.0, 1.0)));
    let [start, end] = (!bends.is_empty()).then(|| [0.0, 1.0].map(at))?;
    let at_bend = |share: f32| {
        let [before, just_before, here, just_after, after] =
            [-SWERVE, -JUMP, 0.0, JUMP, SWERVE].map(|by| at(share + by));
        let moving = || (0..here.len()).filter(|&point| here[point] != before[point] || here[point] != after[point]);
        let swerves = moving().map(|p| (p, swerve(here[p], before[p], after[p]) / stage.mm));
        let jumps = moving().map(|p| {
            let furthest = [&end, &here, &just_before, &just_after].map(|pose| pose[p].distance(start[p]));
            let jump = here[p].distance(just_before[p]).max(here[p].distance(just_after[p]));
            (p, (jump - MOST_PACE * JUMP * furthest.into_iter().fold(0.0, f32::max)) / stage.mm)
        });
        let (trial, value) = (way.at(share), way.at(share).moved[0].1);
        let tell = |what: &str, mm: f32| format!("{} makes the surface {what} by {mm:.1} mm at {value}", way.label);
        [
            stage.over_limit(&trial, "travel", swerves, |mm| tell("swerve and come back", mm)),
            stage.over_limit(&trial, "travel", jumps, |mm| tell("jump", mm)),
        ]
    };
    bends.into_iter().flat_map(at_bend).flatten().reduce(|a, b| if b.fault.value > a.fault.value { b } else { a })
}

/// How far a place is from the straight line between two others, beyond a gentle bend.
fn swerve(at: Vec3, from: Vec3, to: Vec3) -> f32 {
    let share = (at - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    at.distance(from.lerp(to, share.clamp(0.0, 1.0))) - BEND * from.distance(to)
}

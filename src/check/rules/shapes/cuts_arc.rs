//! `cuts-arc`: teeth or an eyeball go along a chord in mid-travel.
//!
//! A morph is a straight line. Where its end is a turn, what it carries is too near the axis on the way, and too small.

use glam::Vec3;

use super::cause::{Hit, ONE_CAUSE, merge};
use super::part::Part;
use super::stage::Stage;
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::numeric::Rigid;
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "cuts-arc",
    // A jaw that opens 16 degrees by a morph is this far off. An eyeball of human size stays under it.
    limit: 1.0,
    unit: "mm",
    help: "turn it with a bone, as the `hybrid` profile does, or give the shape in-betweens",
    method: Method::Audit(audit),
};

/// A motion that turns less has no axis to speak of.
const LEAST_DEGREES: f32 = 3.0;
/// Where the way is read. The eighths find a chord between two in-betweens.
const SHARES: [f32; 7] = [0.5, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875];

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let roles = [(Role::TeethLower, "lower teeth"), (Role::EyeLeft, "eyeballs"), (Role::EyeRight, "eyeballs")];
    let parts: Vec<_> = roles.into_iter().filter_map(|(role, site)| Some((site, Part::of(&stage, role)?))).collect();
    if parts.is_empty() {
        return Err("the mesh has no lower teeth and no eyeballs".into());
    }
    let hits = stage.each(&stage.ends, |trial| {
        let end = stage.points(trial);
        let parts = parts.iter().filter(|_| trial.held.is_empty());
        parts.filter_map(|(site, part)| chord(&stage, trial, &end, site, part)).collect::<Vec<_>>()
    });
    Ok(merge(stage.rig, RULE.name, hits, ONE_CAUSE))
}

fn chord(stage: &Stage<'_>, trial: &Trial, end: &[Vec3], site: &str, part: &Part) -> Option<Hit> {
    let whole = part.motion(stage, end).filter(|whole| whole.degrees() > LEAST_DEGREES)?;
    // A bone has an arc of its own, which need not be a screw.
    if part.is_moved_by_bones(stage, trial) {
        return None;
    }
    let off_arc = |share: f32| {
        let (trial, rest) = (trial.at(share), stage.rest());
        let posed = stage.points(&trial);
        // A curve sets the pace, so how far round the part should be is read from how far it has turned.
        let share = part.motion(stage, &posed)?.degrees() / whole.degrees();
        let arc = whole.part_way(share);
        // What the end has of distortion is another rule's.
        let wanted = |point: usize| arc.apply(rest[point]) + (end[point] - whole.apply(rest[point])) * share;
        let spots = part.points.iter().map(|&point| (point, posed[point].distance(wanted(point)) / stage.mm));
        stage.over_limit(&trial, site, spots, |mm| {
            format!("{} takes the {} {mm:.1} mm off the arc of {}", trial.label, part.name, turn(&whole))
        })
    };
    let worst = SHARES.into_iter().filter_map(off_arc).reduce(|a, b| if b.fault.value > a.fault.value { b } else { a });
    // Targets alone can do no better, and a character's own shapes are no more than that.
    let is_rigged = trial.moved[0].0 < stage.rig.logic.rigged_controls();
    Some(worst?.error_if(is_rigged && !stage.is_foreign && stage.rig.logic.flat.is_none()))
}

/// Its angle and its axis, in the model's own millimetres.
fn turn(motion: &Rigid) -> String {
    /// The cosine of 8 degrees: an axis that near to one of the head's is told as that.
    const SQUARE: f32 = 0.99;

    let (axis, through) = motion.axis();
    let main = Some(axis.abs().max_position()).filter(|&main| axis[main].abs() > SQUARE);
    let place =
        (0..3).filter(|&i| Some(i) != main).map(|i| format!("{} = {:.1}", ["x", "y", "z"][i], through[i] * 1e3));
    let place = place.collect::<Vec<_>>().join(", ");
    let line = main.map_or(format!("{axis:.2}"), |main| ["X", "Y", "Z"][main].into());
    format!("a {:.1} degree turn about {line} through {place} mm", motion.degrees())
}

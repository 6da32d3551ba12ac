//! `jaw-twice`: a bone and a morph both move the jaw.
//!
//! A jaw shape that was baked with its bone's motion in it, and is still played beside that bone, opens twice as far.

use super::cause::{FEW, Hit, merge};
use super::clips::moments;
use super::part::{Part, doubling, jaw_joint};
use super::stage::Stage;
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "jaw-twice",
    // Shapes of the lips pull the skin under the chin up to two thirds of this over the bone.
    limit: 3.0,
    unit: "mm",
    help: "give the jaw one owner: take the bone's motion out of the shape, or stop driving the bone",
    method: Method::Audit(audit),
};

/// Incisors go about as far as the skin under the chin, and never this many times as far.
const MOST_LEAD: f32 = 1.5;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let (chin, teeth) = (Part::chin(&stage)?, Part::of(&stage, Role::TeethLower).map(|teeth| teeth.front(&stage)));
    let joints: Vec<usize> = jaw_joint(&stage).iter().map(|turn| turn.joints[0].0).collect();
    let hits = stage.each(&[stage.ends.clone(), moments(&stage, &joints)?].concat(), |trial| {
        let doubled = teeth.iter().chain([&chin]).filter(|_| trial.held.is_empty()).find_map(|part| {
            let (extra, both) = doubling(&stage, part, trial)?;
            let message = format!(
                "{} moves the {} by a bone and by a morph, {extra:.1} mm too far of {both:.1}",
                trial.label, part.name
            );
            Some(stage.hit(trial, "jaw", part.spots(&stage), extra, message))
        });
        doubled.or_else(|| outrun(&stage, trial, teeth.as_ref()?, &chin))
    });
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

/// Teeth that were given the jaw's motion twice before it was baked, and so leave the chin behind.
fn outrun(stage: &Stage<'_>, trial: &Trial, teeth: &Part, chin: &Part) -> Option<Hit> {
    let moves = (trial.name.opens_jaw() && trial.joints.is_empty()).then(|| stage.moves(trial))?;
    let [by_teeth, by_chin] = [teeth, chin].map(|part| part.mean(|point| moves[point]).length() / stage.mm);
    (by_chin > stage.limit && by_teeth > MOST_LEAD * by_chin && by_teeth - by_chin > stage.limit).then(|| {
        let message = format!("{} moves the lower teeth {by_teeth:.1} mm and the chin only {by_chin:.1}", trial.label);
        stage.hit(trial, "jaw", teeth.spots(stage), by_teeth - by_chin, message)
    })
}

//! `jaw-still`: a jaw that does not open, or that opens without its teeth or its tongue.
//!
//! Either the shape drove a bone and only its residual was exported, or it was keyed on the mesh of the skin alone.

use glam::Vec3;

use super::cause::{FEW, Hit, merge};
use super::part::{Part, jaw_joint};
use super::stage::{Stage, peak};
use super::trial::Trial;
use crate::anatomy::Aperture;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "jaw-still",
    // Shapes of the lips pull the skin under the chin up to half of this over a bone that stays put.
    limit: 4.0,
    unit: "mm",
    help: "give the teeth and the tongue the same shape, or bake the bone into it, as `--profile morphs` does",
    method: Method::Audit(audit),
};

/// No jaw that is fully open has dropped its chin less. A real one goes 30 to 50 mm.
const LEAST_DROP_MM: f32 = 12.0;
/// What goes less than this share of the chin's way is left behind. Incisors go about as far as the chin.
const LEAST_SHARE: f32 = 0.3;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::new(audit)?;
    stage.subject.opens(Aperture::Mouth)?;
    let (chin, joint) = (Part::chin(&stage)?, jaw_joint(&stage));
    let trials: Vec<Trial> = stage.ends.iter().filter(|end| end.held.is_empty()).chain(&joint).cloned().collect();
    if trials.is_empty() {
        return Err("the model has no shapes and no jaw joint".into());
    }
    // The tip of a tongue may stay up as the jaw drops, but not all of it.
    let inside = [Part::of(&stage, Role::TeethLower).map(|teeth| teeth.front(&stage)), Part::of(&stage, Role::Tongue)];
    let hits = stage.each(&trials, |trial| {
        let moves = stage.moves(trial);
        let by_chin = chin.mean(|point| moves[point]) / stage.mm;
        let shut = stays_shut(&stage, trial, &chin, by_chin, joint.is_some());
        // Other muscles take the skin of the chin up, forward and aside, but only the jaw takes all of it down.
        let mut drops: Vec<f32> = chin.points.iter().map(|&point| -moves[point].y / stage.mm).collect();
        drops.sort_by(f32::total_cmp);
        let gone = if trial.name.moves_jaw() { by_chin.length() } else { drops[drops.len() / 4] };
        let left_behind = |part: &Part| {
            let went = peak(&stage.travels(part.points.iter().copied(), &moves));
            (went < LEAST_SHARE * gone && gone - went > stage.limit).then(|| {
                let message = format!(
                    "{} moves the chin {gone:.1} mm, and leaves the {} {:.1} mm behind",
                    trial.label,
                    part.name,
                    gone - went
                );
                stage.hit(trial, part.name, part.spots(&stage), gone - went, message)
            })
        };
        shut.or_else(|| inside.iter().flatten().find_map(left_behind))
    });
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

fn stays_shut(stage: &Stage<'_>, trial: &Trial, chin: &Part, by: Vec3, has_joint: bool) -> Option<Hit> {
    let drop = (-by.y).max(0.0);
    let short = LEAST_DROP_MM - drop;
    (trial.name.opens_jaw() && trial.end() > 0.0 && trial.joints.is_empty() && short > stage.limit).then(|| {
        let note = if has_joint { ", and nothing ties it to the jaw joint" } else { "" };
        let message = format!(
            "{} drops the chin {drop:.1} mm, which is {short:.1} mm short of the least open jaw{note}",
            trial.label
        );
        stage.hit(trial, "jaw", chin.spots(stage), short, message)
    })
}

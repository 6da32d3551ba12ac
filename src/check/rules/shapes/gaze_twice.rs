//! `gaze-twice`: a bone and a morph both turn an eyeball.
//!
//! Gaze shapes that have the eyeball's turn baked in, played beside the eye's bone, roll the iris out of sight.

use super::cause::{ONE_CAUSE, merge};
use super::clips::moments;
use super::part::{Part, doubling, eye_joint};
use super::stage::Stage;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "gaze-twice",
    // At the pupil this is 5 degrees, by which a look that should meet the camera misses it.
    limit: 1.0,
    unit: "mm",
    help: "give the gaze one owner: take the eyeballs out of the shapes, or stop driving the eye bones",
    method: Method::Audit(audit),
};

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let balls = Part::eyeballs(&stage)?;
    let joints: Vec<usize> = (0..2).filter_map(|side| eye_joint(&stage, side, balls[side].as_ref()?)).collect();
    let pupils: Vec<Part> = balls.into_iter().flatten().map(|ball| ball.front(&stage)).collect();
    let hits = stage.each(&[stage.ends.clone(), moments(&stage, &joints)?].concat(), |trial| {
        pupils.iter().find_map(|pupil| {
            let (extra, both) = doubling(&stage, pupil, trial)?;
            let message = format!(
                "{} turns the {} by a bone and by a morph, which takes the iris {extra:.1} mm too far of {both:.1}",
                trial.label, pupil.name
            );
            Some(stage.hit(trial, "eyeballs", pupil.spots(&stage), extra, message))
        })
    });
    Ok(merge(stage.rig, RULE.name, hits, ONE_CAUSE))
}

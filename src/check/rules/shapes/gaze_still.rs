//! `gaze-still`: a shape for gaze leaves the eyeball still.
//!
//! In the program that it was made in, the shape moved the lids and drove the eye's bone. glTF has no drivers.

use super::cause::{ONE_CAUSE, merge};
use super::part::{Part, eye_joint};
use super::stage::Stage;
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "gaze-still",
    // So a turn of under 5 degrees fails, which reads as none.
    limit: 10.0,
    unit: "degrees",
    help: "turn the eyeballs in these shapes, as `--preset arkit` does, or drive the eye joints from the same channels",
    method: Method::Audit(audit),
};

/// The least that a control for gaze should give. Eyes turn 25 to 45 degrees.
const GLANCE_DEGREES: f32 = 15.0;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let balls = Part::eyeballs(&stage)?;
    let looks: Vec<Trial> = stage.ends.iter().filter(|end| end.look().is_some()).cloned().collect();
    if looks.is_empty() {
        return Err("no control is named for gaze, as `eyeLookUpLeft` or `gaze.x` is".into());
    }
    let hits = stage.each(&looks, |trial| {
        let (look, posed) = (trial.look()?, stage.points(trial));
        let turns = balls.each_ref().map(|ball| ball.as_ref().map_or(0.0, |b| b.heading(&stage, &posed).length()));
        let is_still = |side: usize| GLANCE_DEGREES - turns[side] > stage.limit;
        // One that turns the other eye has its sides swapped.
        let sides = look.eyes().filter(|&side| is_still(side) && (look.eye.is_none() || is_still(1 - side)));
        let (side, ball) = sides.filter_map(|side| Some((side, balls[side].as_ref()?))).next()?;
        let joint = eye_joint(&stage, side, ball).map(|joint| &stage.rig.bones[joint].name);
        let message = match joint {
            Some(joint) => {
                format!(
                    "{} leaves the {} to the joint `{joint}`, which nothing in the file ties to it",
                    trial.label, ball.name
                )
            }
            None => format!("{} turns the {} by only {:.1} degrees", trial.label, ball.name, turns[side]),
        };
        let short = GLANCE_DEGREES - turns[side];
        let message = format!("{message}: {short:.1} short of a glance");
        // An engine that aims the joints itself wants just this.
        Some(stage.hit(trial, "eyeballs", ball.spots(&stage), short, message).error_if(joint.is_none()))
    });
    Ok(merge(stage.rig, RULE.name, hits, ONE_CAUSE))
}

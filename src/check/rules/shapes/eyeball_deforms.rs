//! `eyeball-deforms`: an eyeball is squashed or dragged out of shape.
//!
//! A blink that is transferred or sculpted with the eyeball unmasked takes the front of the ball down with the lid.

use super::cause::{FEW, merge};
use super::part::{Part, deformations};
use super::stage::Stage;
use crate::anatomy::Aperture;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "eyeball-deforms",
    // The rim of an iris that is out of round by this much is plain in a close-up.
    limit: 0.75,
    unit: "mm",
    help: "turn each eyeball as one piece, and keep it out of the shapes of the lids",
    method: Method::Audit(audit),
};

/// Shapes that are there to change an eyeball.
const MEANT: [&str; 5] = ["pupil", "iris", "dilat", "constrict", "highlight"];

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::new(audit)?;
    let mut balls = Part::eyeballs(&stage)?;
    // An eye that has no lids blinks by being squashed.
    let lids = [0, 1].map(|side| stage.subject.opens(Aperture::Eye(side)));
    lids[0].clone().or(lids[1].clone())?;
    let with_lids = (0..2).filter(|&side| lids[side].is_ok()).filter_map(|side| balls[side].take());
    let balls: Vec<(&str, Part)> = with_lids.map(|ball| ("eyeballs", ball)).collect();
    let hits = deformations(&stage, &balls, &MEANT, |trial, ball, mm| {
        format!("{} distorts the {} by {mm:.1} mm", trial.label, ball.name)
    })?;
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

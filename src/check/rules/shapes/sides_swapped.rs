//! `sides-swapped`: a shape acts on the other side from the one in its name, or goes the other way.
//!
//! Left is the character's own left. Mirrored cameras, and artists who name what they see, have it the other way.

use glam::Vec3;

use super::cause::{FEW, Hit, merge};
use super::part::Part;
use super::stage::{Stage, core, peak};
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::check::subject::SIDES;
use crate::rig::{Look, side_sign};

pub(super) const RULE: Rule = Rule {
    name: "sides-swapped",
    // A shape that moves less has no side that anyone could see.
    limit: 0.5,
    unit: "mm",
    help: "swap the two names: left is the character's own left, which is on the right of a picture from the front",
    method: Method::Audit(audit),
};

/// A shape has a side, or a way, if its lean to that is over this. That is 70% of its motion on one side.
pub(super) const LEAST_LEAN: f32 = 0.4;
/// An eyeball that turns less is still.
pub(super) const LEAST_DEGREES: f32 = 5.0;

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let is_sided = |end: &&Trial| end.name.side.is_some() || end.look().is_some();
    let sided: Vec<Trial> = stage.ends.iter().filter(is_sided).cloned().collect();
    if sided.is_empty() {
        return Err("no control has a side in its name".into());
    }
    let (skin, balls) = (stage.outer_skin(), Part::eyeballs(&stage).unwrap_or_default());
    let hits = stage.each(&sided, |trial| {
        let moves = stage.moves(trial);
        let on_skin = |what: String| {
            let spots = stage.travels(skin.iter().map(|&(point, _)| point), &moves);
            let mm = peak(&spots);
            let message = format!("{} {what}, by {mm:.1} mm", trial.label);
            (mm > stage.limit).then(|| stage.hit(trial, "sides", core(spots), mm, message))
        };
        let (lies, goes) = leans(&stage, &skin, &moves);
        let on_wrong_side = |side: Option<usize>| {
            let side = side.filter(|&side| lies * side_sign(side) < -LEAST_LEAN)?;
            on_skin(format!("moves the {} side of the face", SIDES[1 - side]))
        };
        match trial.look() {
            Some(look) => wrong_gaze(&stage, trial, look, &balls).or_else(|| on_wrong_side(look.eye)).or_else(|| {
                // Lids follow the eyes up and down, whether or not the eyeballs are in the shape.
                let up = look.way(0).y;
                (goes.y * up < -LEAST_LEAN).then(|| on_skin(format!("takes the lids {}", way(-up, ["up", "down"]))))?
            }),
            None if lies.abs() > LEAST_LEAN && !trial.name.is_shift() => on_wrong_side(trial.name.side),
            None => {
                let side = trial.name.side.filter(|&side| goes.x * side_sign(side) * trial.end() < -LEAST_LEAN)?;
                on_skin(format!("goes to the {}", SIDES[1 - side]))
            }
        }
    });
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

/// From -1 to 1: how much more of a motion lies on the left than on the right, and how much of it goes along each axis.
pub(super) fn leans(stage: &Stage<'_>, skin: &[(usize, f32)], moves: &[Vec3]) -> (f32, Vec3) {
    let (mut lies, mut goes, mut total) = (0.0, Vec3::ZERO, f32::MIN_POSITIVE);
    for &(point, area) in skin.iter().filter(|(point, _)| moves[*point] != Vec3::ZERO) {
        let by = moves[point] / stage.mm;
        lies += area * by.length_squared() * (stage.rest()[point].x - stage.subject.head.midline).signum();
        goes += area * by.length() * by;
        total += area * by.length_squared();
    }
    (lies / total, goes / total)
}

fn wrong_gaze(stage: &Stage<'_>, trial: &Trial, look: Look, balls: &[Option<Part>; 2]) -> Option<Hit> {
    let posed = stage.points(trial);
    let turns = balls.each_ref().map(|ball| ball.as_ref().map(|ball| ball.heading(stage, &posed)).unwrap_or_default());
    let is_turned = |side: usize| turns[side].length() > LEAST_DEGREES;
    let (side, how) = match look.eye {
        Some(own) if !is_turned(own) && is_turned(1 - own) => (1 - own, "and not the other".into()),
        _ => {
            let is_astray = |side: usize| turns[side].normalize_or_zero().dot(look.way(side)) < LEAST_LEAN;
            let side = look.eyes().find(|&side| is_turned(side) && is_astray(side))?;
            let turn = turns[side];
            let is_level = turn.x.abs() > turn.y.abs();
            (side, if is_level { format!("to the {}", way(turn.x, SIDES)) } else { way(turn.y, ["up", "down"]).into() })
        }
    };
    let (ball, degrees) = (balls[side].as_ref()?, turns[side].length());
    let mm = degrees.to_radians() * stage.subject.face.eyes[side].radius / stage.mm;
    let message = format!("{} turns the {} {how}, by {degrees:.0} degrees or {mm:.1} mm", trial.label, ball.name);
    (mm > stage.limit).then(|| stage.hit(trial, "sides", ball.spots(stage), mm, message))
}

fn way(amount: f32, [positive, negative]: [&'static str; 2]) -> &'static str {
    if amount > 0.0 { positive } else { negative }
}

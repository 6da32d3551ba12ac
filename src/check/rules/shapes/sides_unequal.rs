//! `sides-unequal`: the left and the right of one shape do not match.
//!
//! One side was edited and not mirrored again, or was scaled, or still holds both halves.

use std::sync::OnceLock;

use glam::Vec3;

use super::cause::{FEW, Hit, merge};
use super::part::Part;
use super::sides_swapped::{LEAST_DEGREES, LEAST_LEAN, leans};
use super::stage::{Stage, core, peak};
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::{Anchor, Nearest};
use crate::rig::side_sign;

pub(super) const RULE: Rule = Rule {
    name: "sides-unequal",
    // The two sides of a scanned face, and of a rig that is fitted to one, differ by under 12%.
    limit: 30.0,
    unit: "%",
    help: "mirror the better side onto the other, or waive it if the face is meant to be lopsided",
    method: Method::Audit(audit),
};

/// A difference of less than this is no fault however small the shape is, and one of more than the second shows.
const LEAST_MM: f32 = 0.5;
const SHOWS_MM: f32 = 1.5;
const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let right_of = |left: &Trial| {
        let is_twin =
            |end: &&Trial| end.name.side == Some(1) && end.name.stem == left.name.stem && end.end() == left.end();
        stage.ends.iter().find(is_twin).filter(|_| left.name.side == Some(0))
    };
    let lefts: Vec<Trial> = stage.ends.iter().filter(|end| right_of(end).is_some()).cloned().collect();
    if lefts.is_empty() {
        return Err("no control has a left and a right".into());
    }
    let (head, skin, balls) = (&stage.subject.head, stage.outer_skin(), Part::eyeballs(&stage).unwrap_or_default());
    let outer = head.skin.triangles.iter().filter(|triangle| stage.subject.is_outer(triangle));
    let outer = Nearest::new(stage.rest(), outer.copied()).ok_or("the face has no skin")?;
    let across: Vec<OnceLock<Anchor>> = vec![OnceLock::new(); stage.rest().len()];
    let across = |point: usize| across[point].get_or_init(|| outer.to(head.mirrored(stage.rest()[point])).0);
    let hits = stage.each(&lefts, |left| {
        let pair = [left, right_of(left)?];
        of_gaze(&stage, pair, &balls).or_else(|| of_skin(&stage, pair, &skin, &across))
    });
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

/// `across` gives the place that mirrors a point.
fn of_skin<'a>(
    stage: &Stage<'_>,
    pair: [&Trial; 2],
    skin: &[(usize, f32)],
    across: &impl Fn(usize) -> &'a Anchor,
) -> Option<Hit> {
    let moves = pair.map(|trial| stage.moves(trial));
    let leans = [0, 1].map(|side| {
        let (lies, goes) = leans(stage, skin, &moves[side]);
        side_sign(side) * if pair[side].name.is_shift() { goes.x } else { lies }
    });
    let spots = moves.each_ref().map(|moves| stage.travels(skin.iter().map(|&(point, _)| point), moves));
    let sizes = spots.each_ref().map(|spots| spots.iter().zip(skin).map(|(s, p)| s.1 * s.1 * p.1).sum::<f32>().sqrt());
    let more = usize::from(sizes[1] > sizes[0]);
    // The sounds L and R are no sides. A shape on the wrong side, or an empty one, is another rule's.
    if leans[0].max(leans[1]) < LEAST_LEAN || leans[0].min(leans[1]) < -LEAST_LEAN || peak(&spots[1 - more]) < 0.05 {
        return None;
    }
    let (mut both, mut own, mut other) = (0.0, f32::MIN_POSITIVE, f32::MIN_POSITIVE);
    for &(point, area) in skin.iter().filter(|(point, _)| moves[more][*point] != Vec3::ZERO) {
        let [a, b] = [moves[more][point], across(point).read(&moves[1 - more]) * MIRROR].map(|by| by / stage.mm);
        (both, own, other) =
            (both + area * a.dot(b), own + area * a.length_squared(), other + area * b.length_squared());
    }
    let (smaller, unlike) = (1.0 - sizes[1 - more] / sizes[more], 1.0 - (both / own.sqrt() / other.sqrt()).max(0.0));
    let (share, [greater, lesser]) = (smaller.max(unlike), [more, 1 - more].map(|side| &pair[side].label));
    let (percent, mm) = (100.0 * share, share * peak(&spots[more]));
    let message = match smaller > unlike {
        true => format!("{lesser} moves the skin {percent:.0}% less than {greater} does"),
        false => format!("{lesser} is {percent:.0}% unlike the mirror image of {greater}"),
    };
    (percent > stage.limit && mm > LEAST_MM).then(|| {
        let mut hit = hit(stage, pair, core(spots[more].clone()), percent, message).error_if(mm > SHOWS_MM);
        // It takes both sides to see it.
        hit.fault.mark.iter_mut().for_each(|mark| {
            mark.radius += (mark.at.x - stage.subject.head.midline).abs();
            (mark.at.x, mark.view) = (stage.subject.head.midline, Vec3::Z);
        });
        hit
    })
}

fn of_gaze(stage: &Stage<'_>, pair: [&Trial; 2], balls: &[Option<Part>; 2]) -> Option<Hit> {
    let turn = |side: usize| {
        let ball = balls[pair[side].look()?.eyes().next()?].as_ref()?;
        Some((ball, ball.heading(stage, &stage.points(pair[side])).length())).filter(|turn| turn.1 > LEAST_DEGREES)
    };
    let turns = [turn(0)?, turn(1)?];
    let less = usize::from(turns[1].1 < turns[0].1);
    let [(ball, least), (_, most)] = [turns[less], turns[1 - less]];
    let percent = 100.0 * (1.0 - least / most);
    let [lesser, greater] = [less, 1 - less].map(|side| &pair[side].label);
    let message = format!("{lesser} turns its eye {least:.0} degrees, {percent:.0}% less than {greater} does");
    (percent > stage.limit).then(|| hit(stage, pair, ball.spots(stage), percent, message))
}

fn hit(stage: &Stage<'_>, [left, right]: [&Trial; 2], spots: Vec<(usize, f32)>, percent: f32, message: String) -> Hit {
    stage.hit(&Trial { label: left.label.clone(), ..left.with(right) }, "sides", spots, percent, message)
}

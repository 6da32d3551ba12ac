//! `shapes-cancel`: two shapes that are not meant as opposites undo each other.
//!
//! A shape that was saved relative to the wrong base holds another one backwards, and a mix of the two does nothing.

use glam::Vec3;

use super::cause::{FEW, Hit, merge};
use super::stage::{Stage, core, peak};
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::eval::State;
use crate::rig::Meaning;

pub(super) const RULE: Rule = Rule {
    name: "shapes-cancel",
    // Less motion than this is not missed.
    limit: 1.0,
    unit: "mm",
    help: "make each shape relative to the rest pose, or put true opposites on one two-way control",
    method: Method::Audit(audit),
};

/// Two moves cancel if together they give less than this share of the greater.
const MOST_LEFT: f32 = 0.3;
/// Words that say that two shapes are meant to pull against each other.
const OPPOSITES: [[&[&str]; 2]; 8] = [
    [&["up", "raise", "lift", "shrug", "sneer"], &["down", "drop", "lower", "depress"]],
    [&["in", "suck", "roll"], &["out", "puff", "blow", "funnel"]],
    [
        &["open", "wide", "stretch", "smile", "dimple"],
        &["close", "shut", "blink", "squint", "narrow", "pucker", "press"],
    ],
    [&["smile", "happy", "joy"], &["frown", "sad", "sorrow"]],
    [&["forward", "fwd", "front"], &["back"]],
    [&["plus", "pos", "max", "incr", "more"], &["minus", "neg", "min", "decr", "less"]],
    [&["big", "large", "thick", "fat", "long", "dilat"], &["small", "thin", "short", "constrict", "contract"]],
    [&["blink"], &["up"]],
];

/// How far each point of the outer skin moves, times the root of its area.
struct Field {
    moves: Vec<Vec3>,
    size: f32,
    /// The place of the longest.
    peak: usize,
}

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let (ends, skin) = (&stage.ends, stage.outer_skin());
    let field = |moves: Vec<Vec3>| Field::new(skin.iter().map(|&(point, area)| moves[point] * area.sqrt()).collect());
    let fields = stage.each(ends, |end| [field(stage.moves(end))]);
    let undone = |trial: &Trial, moves: &[Vec3], what: String| {
        let spots = stage.travels(skin.iter().map(|&(point, _)| point), moves);
        let mm = peak(&spots);
        (mm > stage.limit).then(|| stage.hit(trial, "skin", core(spots), mm, format!("{what}, of {mm:.1} mm")))
    };

    let mut hits: Vec<Hit> = Vec::new();
    for (a, b) in (0..ends.len()).flat_map(|a| (a + 1..ends.len()).map(move |b| (a, b))) {
        if ends[a].shares_a_control(&ends[b]) || !fields[a].undoes(&fields[b]) {
            continue;
        }
        // What does as the other end of a two-way control does is as much its opposite.
        let is_other_end = |own: usize, theirs: usize| {
            let mut others =
                (0..ends.len()).filter(|&other| other != own && ends[other].moved[0].0 == ends[own].moved[0].0);
            others.any(|other| fields[other].cosine(&fields[theirs]) > 0.5)
        };
        let both = ends[a].with(&ends[b]);
        // A limit or a corrective may have mended it.
        let is_mended = || field(stage.moves(&both)).size > MOST_LEFT * fields[a].size.max(fields[b].size);
        if !(are_opposites(&stage, &ends[a], &ends[b]) || is_other_end(a, b) || is_other_end(b, a) || is_mended()) {
            let what = format!("{} undoes the motion of {}", ends[b].label, ends[a].label);
            hits.extend(undone(&both, &stage.moves(&ends[a]), what));
        }
    }
    hits.extend(stage.each(ends, |end| {
        let targets = targets(&stage, end);
        let fields: Vec<Field> = targets.iter().map(|(_, moves)| field(moves.clone())).collect();
        let mut pairs = (0..fields.len()).flat_map(|a| (a + 1..fields.len()).map(move |b| (a, b)));
        let (a, b) = pairs.find(|&(a, b)| fields[a].undoes(&fields[b]))?;
        let what = format!("in {}, `{}` undoes the motion of `{}`", end.label, targets[b].0, targets[a].0);
        undone(end, &targets[a].1, what)
    }));
    Ok(merge(stage.rig, RULE.name, hits, FEW))
}

/// Each target that a trial brings on, with what it does to each point, if there are several.
fn targets<'a>(stage: &Stage<'a>, trial: &Trial) -> Vec<(&'a str, Vec<Vec3>)> {
    let (rig, weld) = (stage.rig, &stage.subject.head.weld);
    let [from, to] = [&trial.start(), trial].map(|trial| State::new(rig, &trial.inputs(rig)).weights);
    let on: Vec<usize> = (0..to.len()).filter(|&target| to[target] != from[target]).collect();
    let moves = |&index: &usize| {
        let (target, mut moves) = (&rig.targets[index], vec![Vec3::ZERO; weld.vertex_of.len()]);
        for (&vertex, &by) in target.vertices.iter().zip(&target.positions) {
            moves[weld.point_of[vertex as usize] as usize] = by * (to[index] - from[index]);
        }
        (target.name.as_str(), moves)
    };
    on.iter().filter(|_| on.len() > 1).map(moves).collect()
}

/// Whether the names of two controls, or of the shapes that they drive, say that they are opposites, or say nothing.
fn are_opposites(stage: &Stage<'_>, one: &Trial, other: &Trial) -> bool {
    let names = |trial: &Trial| {
        let state = State::new(stage.rig, &trial.inputs(stage.rig));
        let shapes =
            stage.rig.logic.shapes.iter().filter(|shape| !shape.corrective && state.signals[shape.signal] != 0.0);
        shapes.map(|shape| Meaning::new(&shape.name)).chain([trial.name.clone()]).collect::<Vec<_>>()
    };
    let oppose = |a: &Meaning, b: &Meaning| {
        let is_mute = !a.stem.is_ascii() || a.stem.starts_with("morph");
        let are_sides = a.stem == b.stem && a.side != b.side;
        let is_same_feature = a.feature().zip(b.feature()).is_none_or(|(a, b)| a == b);
        is_mute || are_sides || is_same_feature && OPPOSITES.iter().any(|[these, those]| a.says(these) && b.says(those))
    };
    let theirs = names(other);
    one.look().is_some() && other.look().is_some()
        || names(one).iter().any(|a| theirs.iter().any(|b| oppose(a, b) || oppose(b, a)))
}

impl Field {
    fn new(moves: Vec<Vec3>) -> Self {
        let size = moves.iter().map(|by| by.length_squared()).sum::<f32>().sqrt();
        let peak = (0..moves.len()).max_by(|&a, &b| moves[a].length_squared().total_cmp(&moves[b].length_squared()));
        Self { moves, size, peak: peak.unwrap_or_default() }
    }

    fn cosine(&self, other: &Self) -> f32 {
        self.moves.iter().zip(&other.moves).map(|(a, b)| a.dot(*b)).sum::<f32>() / (self.size * other.size)
    }

    fn undoes(&self, other: &Self) -> bool {
        let (a, b, most) = (self.size, other.size, MOST_LEFT * self.size.max(other.size));
        // The first two tests cost nothing, and leave few pairs for the third.
        (a - b).abs() < most
            && self.moves[self.peak].dot(other.moves[self.peak]) < 0.0
            && a * a + b * b + 2.0 * a * b * self.cosine(other) < most * most
    }
}

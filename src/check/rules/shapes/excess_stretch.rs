//! `excess-stretch`: skin is stretched or crushed far beyond what a face does.
//!
//! A vertex that a shape left behind or threw out, a mask with a hard edge, and two strong shapes that pull the same way
//! all smear the texture and break the shading.

use glam::Vec3;
use indexmap::IndexMap;

use super::cause::{FEW, Hit, merge};
use super::sets::is_viseme;
use super::stage::Stage;
use super::trial::Trial;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "excess-stretch",
    // Scanned faces stay under 2.3, in pairs too.
    limit: 3.0,
    unit: "",
    help: "soften the edge of the shape, mend the stray vertices, or fade one of the controls by the other in [limits]",
    method: Method::Audit(audit),
};

/// Added to an edge's length before and after, so that a tiny edge must change by much to count.
const SLACK_MM: f32 = 2.0;
/// The slack at a lid, which unfolds as it closes, and at the corner of the mouth, which opens from a crease.
const FOLD_SLACK_MM: f32 = 8.0;
/// How far those reach, in half-widths of their openings.
const LID: f32 = 1.0;
const CORNER: f32 = 0.4;
/// So many of the pairs that do most to some edge are posed.
const MOST_PAIRS: usize = 24;

struct Edge {
    ends: [usize; 2],
    /// At rest, with its slack.
    length: f32,
    slack: f32,
    /// Whether it is at a corner of the mouth, where a few edges must span the opening.
    is_corner: bool,
}

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let stage = Stage::with_controls(audit)?;
    let (rig, edges) = (stage.rig, edges(&stage));
    let worst = |trial: &Trial| {
        let hit = worst(&stage, &edges, trial)?;
        Some((trial.clone(), hit))
    };
    let alone = stage.each(&stage.ends, worst);
    let named = rig.logic.poses.iter();
    let named = named.filter_map(|(name, pose)| Trial::of_pose(rig, format!("the pose `{name}`"), name, pose));
    let is_news = |mix: &Trial| alone.iter().all(|(end, _)| !end.shares_a_control(mix));
    let sound: Vec<Trial> = stage.ends.iter().filter(|end| is_news(end)).cloned().collect();
    let mixes: Vec<Trial> = pairs(&stage, &edges, &sound).into_iter().chain(named.filter(is_news)).collect();
    let hits = alone.into_iter().chain(stage.each(&mixes, worst)).map(|(_, hit)| hit);
    Ok(merge(rig, RULE.name, hits.collect(), FEW))
}

impl Edge {
    fn of(&self, points: &[Vec3]) -> Vec3 {
        points[self.ends[1]] - points[self.ends[0]]
    }

    /// Over 1 if it is longer than at rest.
    fn ratio(&self, posed: Vec3) -> f32 {
        (posed.length() + self.slack) / self.length
    }
}

/// The same for twice as long and half as long.
fn strain(ratio: f32) -> f32 {
    ratio.max(ratio.recip())
}

fn edges(stage: &Stage<'_>) -> Vec<Edge> {
    let (subject, rest, mouth) = (stage.subject, stage.rest(), &stage.subject.mouth);
    let corners = [1.0, -1.0].map(|end| mouth.centre + mouth.axes[0] * mouth.half_width * end);
    let at_corner =
        |&point: &usize| corners.iter().any(|corner| corner.distance(rest[point]) < CORNER * mouth.half_width);
    let on_lid = |&point: &usize| subject.lids.iter().any(|lids| lids.distance[point] < LID * lids.half_width);
    let mut is_outer = vec![false; rest.len()];
    let skin = stage.outer_skin();
    skin.iter().for_each(|&(point, _)| is_outer[point] = true);
    let ends = skin.iter().flat_map(|&(a, _)| subject.head.skin.neighbours(a).map(move |b| [a, b]));
    let edge = |ends: [usize; 2]| {
        let is_corner = ends.iter().any(at_corner);
        let slack = if is_corner || ends.iter().any(on_lid) { FOLD_SLACK_MM } else { SLACK_MM } * stage.mm;
        Edge { ends, length: rest[ends[0]].distance(rest[ends[1]]) + slack, slack, is_corner }
    };
    ends.filter(|&[a, b]| a < b && is_outer[b]).map(edge).collect()
}

fn worst(stage: &Stage<'_>, edges: &[Edge], trial: &Trial) -> Option<Hit> {
    let (points, rest) = (stage.points(trial), stage.rest());
    // A corner is halfway between the lips, so what joins it to either may grow by half their gap.
    let lips = stage.subject.mouth.edges(&points);
    let span = 0.5 * lips.at(0, 0.0).distance(lips.at(1, 0.0));
    let strains = edges.iter().map(|edge| {
        let ratio = edge.ratio(edge.of(&points));
        (edge, strain(if edge.is_corner && ratio > 1.0 { (ratio - span / edge.length).max(1.0) } else { ratio }))
    });
    let strained: Vec<(&Edge, f32)> = strains.filter(|&(_, strain)| strain > stage.limit).collect();
    let &(edge, value) = strained.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let [from, to] = [rest, &points].map(|points| edge.of(points).length() / stage.mm);
    let verb = if to > from { "stretches" } else { "crushes" };
    let message = format!("{} {verb} {from:.1} mm of skin to {to:.1}, a strain of {value:.1}", trial.label);
    let spots = strained.iter().flat_map(|(edge, strain)| edge.ends.map(|point| (point, *strain))).collect();
    Some(stage.hit(trial, "skin", spots, value, message))
}

/// The pairs that would be over the limit if their moves added up. For each edge, only the two ends that lengthen it most
/// and the two that shorten it most can be the worst.
fn pairs(stage: &Stage<'_>, edges: &[Edge], ends: &[Trial]) -> Vec<Trial> {
    // Visemes take turns, and a control that is held under another is a pair already.
    let free: Vec<Trial> = ends.iter().filter(|end| end.held.is_empty() && !is_viseme(&end.name)).cloned().collect();
    let moves = stage.each(&free, |end| [stage.moves(end)]);
    let mut leaders = vec![[[(0.0, 0); 2]; 2]; edges.len()];
    for (end, moves) in moves.iter().enumerate() {
        for (edge, leaders) in edges.iter().zip(&mut leaders).filter(|(edge, _)| edge.of(moves) != Vec3::ZERO) {
            let change = edge.ratio(edge.of(stage.rest()) + edge.of(moves)) - 1.0;
            let [first, second] = &mut leaders[usize::from(change < 0.0)];
            if change.abs() > first.0 {
                (*first, *second) = ((change.abs(), end), *first);
            } else if change.abs() > second.0 {
                *second = (change.abs(), end);
            }
        }
    }
    let mut pairs: IndexMap<[usize; 2], f32> = IndexMap::new();
    // The corners would crowd out the rest with pairs that only open the mouth.
    for (edge, leaders) in edges.iter().zip(leaders).filter(|(edge, _)| !edge.is_corner) {
        for [(_, a), (_, b)] in leaders.into_iter().filter(|[_, second]| second.0 > 0.0) {
            let sum = strain(edge.ratio(edge.of(stage.rest()) + edge.of(&moves[a]) + edge.of(&moves[b])));
            if sum > stage.limit && !free[a].shares_a_control(&free[b]) {
                let worst = pairs.entry([a.min(b), a.max(b)]).or_default();
                *worst = worst.max(sum);
            }
        }
    }
    pairs.sort_by(|_, a, _, b| b.total_cmp(a));
    pairs.keys().take(MOST_PAIRS).map(|&[a, b]| free[a].with(&free[b])).collect()
}

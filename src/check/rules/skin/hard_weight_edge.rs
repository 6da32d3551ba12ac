//! `hard-weight-edge`: the weight goes from one joint to another within one short edge, so the skin tears as it bends.

use std::collections::BTreeMap;

use super::body::{Body, worst};
use super::web::{Web, across, jump};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::Sets;
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "hard-weight-edge",
    // One loop at half and half is a jump of 50%, and one at a quarter 75%.
    limit: 80.0,
    unit: "%",
    help: "smooth the weights across that edge, over two or three loops",
    method: Method::Audit(look),
};

/// An edge longer than this share of its distance from the joint has room to bend in, as those of a low-poly limb do.
const LONGEST_PER_LEVER: f32 = 0.8;
/// Skin nearer than this to its joint, as that of a finger is, moves too little to tear.
const LEAST_LEVER_MM: f32 = 20.0;
/// An edge that would grow by this many times its length, in a turn of 30 degrees, shows as a tear.
const SHOWS_GROWTH: f32 = 3.0;
/// Fewer points than this are no edge but a corner, where two lips or two fingers part.
const LEAST_POINTS: usize = 6;
/// The corners of lips and lids part within this distance of their edge.
const PARTING_MM: f32 = 8.0;

struct Edge {
    ends: [usize; 2],
    joints: [usize; 2],
    jump: f32,
    /// The length that a turn of 30 degrees may add to it, as a share of its own or of a millimetre.
    growth: f32,
}

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let web = Web::new(&body);
    let edges = web.sound_edges(&body);
    let hard = |&ends: &[usize; 2]| {
        let jump = Some(jump(&body, ends)).filter(|jump| 100.0 * jump > audit.limit)?;
        let ([a, b], joints) = (ends.map(|vertex| body.points[vertex]), across(&body, ends));
        let (length, lever) = (a.distance(b) / body.mm, a.midpoint(b).distance(body.place(joints[1])) / body.mm);
        let is_hard = lever > LEAST_LEVER_MM && length < LONGEST_PER_LEVER * lever && !parts(&body, ends);
        is_hard.then(|| Edge { ends, joints, jump, growth: 0.5 * jump * lever / length.max(1.0) })
    };
    let mut by_joint: BTreeMap<usize, Vec<Edge>> = BTreeMap::new();
    for edge in in_runs(&web, edges.iter().filter_map(hard).collect()) {
        by_joint.entry(edge.joints[1]).or_default().push(edge);
    }
    let faults = by_joint.values().filter_map(|edges| {
        let edge = worst(edges, |edge| edge.growth)?;
        let ([from, to], value) = (edge.joints.map(|joint| body.name(joint)), 100.0 * edge.jump);
        let count = if edges.len() == 1 { String::new() } else { format!(", at worst of {}", edges.len()) };
        let message = format!("{value:.0}% of the weight goes from `{from}` to `{to}` within one edge{count}");
        let mark = body.mark(edge.ends[0], edges.iter().flat_map(|edge| edge.ends));
        Some(Fault { message, value, shows: edge.growth > SHOWS_GROWTH, site: to.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

/// Those of the `hard` edges that lie in a run with enough others.
fn in_runs(web: &Web<'_>, mut hard: Vec<Edge>) -> Vec<Edge> {
    let mut is_hard = vec![false; web.shell_of.len()];
    hard.iter().flat_map(|edge| edge.ends).for_each(|vertex| is_hard[vertex] = true);
    let mut sets = Sets::new(is_hard.len());
    web.edges.iter().filter(|&&[a, b]| is_hard[a] && is_hard[b]).for_each(|&[a, b]| sets.join(a as u32, b as u32));
    let mut runs: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    hard.iter().for_each(|edge| runs.entry(sets.find(edge.ends[0] as u32)).or_default().extend(edge.ends));
    runs.retain(|_, vertices| web.count(vertices.iter().copied()) >= LEAST_POINTS);
    hard.retain(|edge| runs.contains_key(&sets.find(edge.ends[0] as u32)));
    hard
}

/// Whether an edge is where a face is made to part: in the mouth or a socket, or at the corner of either.
pub(super) fn parts(body: &Body<'_>, ends: [usize; 2]) -> bool {
    let Some(subject) = body.subject else { return false };
    ends.into_iter().map(|vertex| subject.head.weld.point_of[vertex] as usize).any(|point| {
        match subject.head.roles[point] {
            Role::Skin => (subject.lids.iter().chain([&subject.mouth]))
                .any(|opening| opening.inside[point] || opening.distance[point] < PARTING_MM * subject.mm),
            Role::Rigid | Role::Follower => false,
            _ => true,
        }
    })
}

//! `too-many-influences`: a vertex has more joints than most engines skin with.

use super::body::{Body, vertices, worst};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::Flaw;

pub(super) const RULE: Rule = Rule {
    name: "too-many-influences",
    // glTF asks no more of an engine than one set of joints and weights.
    limit: 4.0,
    unit: "",
    help: "limit each vertex to four joints, normalise the weights, and look at the joints bent",
    method: Method::Audit(look),
};

/// Losing this share of its weight moves a vertex by some 10 mm, when a joint a hand's length away bends far.
const SHOWS_DROPPED: f32 = 0.1;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    // For each vertex, its joints, and the share that is beyond the limit or beyond four, whichever is fewer.
    let own = |vertex: usize| {
        let beyond: f32 = body.weights(vertex).skip(audit.limit as usize).map(|(_, weight)| weight).sum();
        (body.weights(vertex).count(), beyond)
    };
    let mut counts: Vec<(usize, f32)> = (0..body.points.len()).map(own).collect();
    for (vertex, flaw) in body.flaws() {
        if let Flaw::Crowded { joints, dropped } = flaw {
            counts[vertex] = (joints, dropped + (1.0 - dropped) * counts[vertex].1);
        }
    }
    let crowded = body.weighted().map(|vertex| (vertex, counts[vertex])).filter(|(_, own)| own.0 as f32 > audit.limit);
    let faults = body.by_mesh(crowded).into_iter().filter_map(|(mesh, found)| {
        let most = found.iter().map(|&(_, (joints, _))| joints).max()?;
        let (vertex, (_, dropped)) = worst(found.iter().copied(), |(_, (_, dropped))| dropped)?;
        let message = format!(
            "`{mesh}` has {} with up to {most} joints, and keeping {} drops up to {:.0}% of the weight",
            vertices(found.len()),
            (audit.limit as usize).min(4),
            100.0 * dropped
        );
        let (shows, mark) = (dropped > SHOWS_DROPPED, body.mark(vertex, found.iter().map(|&(vertex, _)| vertex)));
        Some(Fault { message, value: most as f32, shows, site: mesh.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

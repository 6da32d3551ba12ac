//! `weights-sum`: a vertex's weights do not add up to one, or one is below zero.

use super::body::{Body, vertices, worst};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::Flaw;

pub(super) const RULE: Rule = Rule {
    name: "weights-sum",
    // A vertex goes that share of its way to the origin: at the height of a head, over a millimetre.
    limit: 0.1,
    unit: "%",
    help: "normalise the weights, after any limit on their number, and export again",
    method: Method::Audit(look),
};

/// Four weights that were each rounded to 8 bits miss by less.
const ROUNDED_PERCENT: f32 = 1.0;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let percent = |flaw: Flaw| match flaw {
        Flaw::Sum(sum) => 100.0 * (sum - 1.0).abs(),
        Flaw::Negative(sum) => -100.0 * sum,
        _ => 0.0,
    };
    let meshes = body.by_mesh(body.flaws().filter(|&(_, flaw)| percent(flaw) > audit.limit));
    let faults = meshes.into_iter().filter_map(|(mesh, mut found)| {
        let (vertex, flaw) = worst(found.iter().copied(), |(_, flaw)| percent(flaw))?;
        found.dedup_by_key(|(vertex, _)| *vertex);
        let (count, value) = (vertices(found.len()), percent(flaw));
        let message = match flaw {
            Flaw::Sum(sum) => {
                format!("weights sum to {sum:.3}, which is {value:.1}% off, at worst of {count} in `{mesh}`")
            }
            _ => format!("{value:.1}% of the weight is negative, at worst of {count} in `{mesh}`"),
        };
        let shows = value > ROUNDED_PERCENT && !body.rig.model.carried.written.is_scaled_on_load;
        let mark = body.mark(vertex, found.iter().map(|&(vertex, _)| vertex));
        Some(Fault { message, value, shows, site: mesh.into(), mark, ..Fault::default() })
    });
    Ok(faults.collect())
}

//! `unweighted`: a vertex of a skinned mesh has no weight on any joint.

use super::body::{Body, vertices};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "unweighted",
    // One is a spike to the origin.
    limit: 0.0,
    unit: "",
    help: "weight them to the joints of the vertices round them, and export again",
    method: Method::Audit(look),
};

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let meshes = body.by_mesh(body.unweighted().map(|vertex| (vertex, ())));
    let faults = meshes.into_iter().filter(|(_, found)| found.len() as f32 > audit.limit).map(|(mesh, found)| Fault {
        message: format!("`{mesh}` has {} with no weight on any joint", vertices(found.len())),
        value: found.len() as f32,
        shows: true,
        site: mesh.into(),
        mark: body.mark(found[0].0, found.iter().map(|&(vertex, ())| vertex)),
        ..Fault::default()
    });
    Ok(faults.collect())
}

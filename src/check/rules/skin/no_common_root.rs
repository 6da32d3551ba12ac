//! `no-common-root`: the joints of one skin are in several trees of nodes, which glTF forbids.

use std::collections::BTreeSet;

use super::body::Body;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::{index_in, items};

pub(super) const RULE: Rule = Rule {
    name: "no-common-root",
    limit: 1.0,
    unit: "",
    help: "put all of the skin's joints under one node",
    method: Method::Audit(look),
};

/// A message names no more roots than this.
const MOST_NAMED: usize = 4;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    // A model without its document has one skin, and one root: import keeps the document of any that has more.
    let Some(document) = body.document else { return Ok(Vec::new()) };
    let nodes = document.instances.iter().map(|instance| &document.json["nodes"][instance.node]);
    let roots = |skin: usize| -> BTreeSet<usize> {
        let joints = items(&document.json["skins"][skin]["joints"]).iter().filter_map(index_in);
        joints.filter_map(|joint| document.lineage(joint).last()).collect()
    };
    let forests: BTreeSet<BTreeSet<usize>> = nodes.filter_map(|node| index_in(&node["skin"])).map(roots).collect();
    let faults = forests.iter().filter(|roots| roots.len() as f32 > audit.limit).filter_map(|roots| {
        let joint = |root: usize| document.bones.iter().position(|&node| node == Some(root));
        let name = |&root: &usize| joint(root).map_or(document.name(root), |joint| body.name(joint));
        // The smallest tree is most likely the one that came loose.
        let size =
            |root: usize| document.bones.iter().flatten().filter(|&&n| document.lineage(n).any(|n| n == root)).count();
        let loose = roots.iter().rev().min_by_key(|&&root| size(root))?;
        let mut names: Vec<String> = roots.iter().take(MOST_NAMED).map(|root| format!("`{}`", name(root))).collect();
        names.extend((roots.len() > MOST_NAMED).then(|| "and more".into()));
        Some(Fault {
            message: format!("the joints of one skin are under {} roots: {}", roots.len(), names.join(", ")),
            value: roots.len() as f32,
            shows: true,
            site: name(loose).into(),
            mark: joint(*loose).and_then(|joint| body.mark_joint(joint)),
            ..Fault::default()
        })
    });
    Ok(faults.collect())
}

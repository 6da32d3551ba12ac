//! `shape-misspelt`: a shape has nearly the name of one that its set lacks.
//!
//! A player looks each shape up by name, so this one is never played.

use super::cause::merge;
use super::sets::Sets;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "shape-misspelt",
    // Each shape counts as 1.
    limit: 0.0,
    unit: "",
    help: "rename the shape",
    method: Method::Audit(audit),
};

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let sets = Sets::new(audit)?;
    let hits = sets.absent().into_iter().filter(|_| 1.0 > audit.limit).filter_map(|(member, stray)| {
        let name = &sets.rig.logic.controls[stray?].name;
        let message = format!("`{name}` looks like a misspelling of the {} shape `{}`", member.set, member.name);
        Some(sets.hit(name, member.set, true, message))
    });
    // Each has a cure of its own.
    Ok(merge(sets.rig, RULE.name, hits.collect(), usize::MAX))
}

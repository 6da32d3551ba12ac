//! `shape-missing`: the model has most of a named set, but not this shape.
//!
//! A player looks each shape up by name, and says nothing of one that it does not find.

use super::cause::{FEW, merge};
use super::sets::Sets;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};

pub(super) const RULE: Rule = Rule {
    name: "shape-missing",
    // Each shape counts as 1.
    limit: 0.0,
    unit: "",
    help: "add the shape under that name; `--preset arkit` or `--preset visemes` builds those that a character lacks",
    method: Method::Audit(audit),
};

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let sets = Sets::new(audit)?;
    let missing = sets.absent().into_iter().filter(|(_, stray)| stray.is_none() && 1.0 > audit.limit);
    let hits = missing.map(|(member, _)| {
        let message = format!("the {} shape `{}` is missing", member.set, member.name);
        sets.hit(&member.name, member.set, member.is_needed(), message)
    });
    Ok(merge(sets.rig, RULE.name, hits.collect(), FEW))
}

//! `shape-empty`: a shape moves nothing.
//!
//! It was a placeholder, or its motion was in a modifier, a mask or a driver that the export dropped.

use super::cause::{FEW, merge};
use super::sets::{LEAST_MM, Sets, longest};
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::rig::Meaning;

pub(super) const RULE: Rule = Rule {
    name: "shape-empty",
    // Each shape counts as 1.
    limit: 0.0,
    unit: "",
    help: "sculpt the shape or take it out, and see that the export applies modifiers, masks and drivers to it",
    method: Method::Audit(audit),
};

/// Shapes that stand for the face at rest.
const MEANT: [&str; 7] = ["sil", "silence", "neutral", "basis", "rest", "default", "none"];

fn audit(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let sets = Sets::new(audit)?;
    let hits = sets.shapes().into_iter().filter(|_| 1.0 > audit.limit).filter_map(|(target, moves)| {
        let name = &target.name;
        // Artists part a long list with empty shapes such as `--- Eyes ---`.
        let is_heading = name.starts_with(['-', '=', '*', '#', '~']) || name.starts_with("__");
        let is_meant = is_heading || Meaning::new(name).words.last().is_none_or(|word| MEANT.contains(&word.as_str()));
        let is_needed = sets.member_named(name).is_some_and(|member| member.is_needed());
        (longest(&moves) < LEAST_MM && !is_meant)
            .then(|| sets.hit(name, "shapes", is_needed, format!("`{name}` moves nothing")))
    });
    Ok(merge(sets.rig, RULE.name, hits.collect(), FEW))
}

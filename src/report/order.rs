//! Which findings a person should see first, where there is no room for all.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::baseline::Entry;
use crate::check::Finding;

/// The indices of the findings, in a group for each rule and severity: errors first, and then by how far over its
/// limit a group's first is.
///
/// In a group, a finding counts half for each further control that it needs, since it is that much rarer in use, and
/// is often cured with a simpler one. The simplest of all is second at the least. Mirror images come last.
pub(super) fn groups(findings: &[&Finding]) -> Vec<Vec<usize>> {
    let controls: Vec<BTreeSet<String>> = findings.iter().map(|finding| Entry::of(finding).key().controls).collect();
    let weight = |index: usize| findings[index].value / 2_f32.powi(controls[index].len().max(1) as i32 - 1);
    let mut groups: IndexMap<(&str, bool), Vec<usize>> = IndexMap::new();
    for (index, finding) in findings.iter().enumerate() {
        groups.entry((finding.rule, finding.is_error)).or_default().push(index);
    }
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    for group in &mut groups {
        group.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        if let Some(simplest) = (0..group.len()).min_by_key(|&at| controls[group[at]].len()).filter(|&at| at > 1) {
            group[1..=simplest].rotate_right(1);
        }
        let mut seen = BTreeSet::new();
        let (firsts, twins): (Vec<usize>, _) =
            group.iter().partition(|&&i| controls[i].is_empty() || seen.insert(&controls[i]));
        *group = [firsts, twins].concat();
    }
    let excess = |group: &Vec<usize>| {
        let first = findings[group[0]];
        (first.is_error, if first.limit > 0.0 { first.value / first.limit } else { 1.0 })
    };
    groups.sort_by(|a, b| excess(b).0.cmp(&excess(a).0).then(excess(b).1.total_cmp(&excess(a).1)));
    groups
}

/// The first of each group, then the second of each, and so on.
pub(super) fn in_turn(groups: &[Vec<usize>]) -> impl Iterator<Item = usize> {
    let longest = groups.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(move |turn| groups.iter().filter_map(move |group| group.get(turn).copied()))
}

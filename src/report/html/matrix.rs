//! The pair matrix: for each two controls, the worst that they do together.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use maud::{Markup, html};

use super::Part;
use crate::check::Pair;
use crate::report::words;
use crate::rig::unsided;

/// More than this do not fit across a page.
const MOST_CONTROLS: usize = 72;
/// A pair that reads more than this share of a limit is worth watching.
const NEAR: f32 = 0.6;

pub(super) fn section(part: &Part) -> Markup {
    // The left, the right and both sides of a control are one cause, and so share a row.
    let mut cells: HashMap<[&str; 2], &Pair> = HashMap::new();
    let mut worst: IndexMap<&str, f32> = IndexMap::new();
    let rank = |pair: &Pair| (pair.worst > 1.0 && pair.is_error, pair.worst);
    for pair in &part.report.pairs {
        let [a, b] = pair.names.each_ref().map(|name| unsided(name));
        for key in [[a, b], [b, a]] {
            cells
                .entry(key)
                .and_modify(|known| *known = if rank(pair) > rank(known) { pair } else { known })
                .or_insert(pair);
            worst.entry(key[0]).and_modify(|known| *known = known.max(pair.worst)).or_insert(pair.worst);
        }
    }
    worst.sort_by(|_, a, _, b| b.total_cmp(a));
    let mut names: Vec<&str> = worst.keys().copied().take(MOST_CONTROLS).collect();
    names.sort_by_key(|name| name.to_lowercase());
    let causes: Vec<BTreeSet<&str>> =
        part.findings.iter().map(|f| f.pose().map(|(name, _)| unsided(name)).collect()).collect();
    html! {
        @if !names.is_empty() {
            h2 id=(part.id("pairs")) { "Pairs of controls" }
            p.faint {
                "Each cell is the worst reading of any rule, for either side. A cell with a dot is a finding of its own; "
                "one without fails because one of the two does alone, or is waived. Click a cell for its finding. "
                @if worst.len() > names.len() { "The " (worst.len() - names.len()) " mildest controls are left out." }
            }
            p.legend {
                i.e {} "error" i.w {} "warning" i.n {} "near a limit" i.c {} "clean" i {} "they never meet"
            }
            div.scroll { table.matrix {
                tr { th {} @for name in &names { th.column { span { (name) } } } }
                @for row in &names {
                    tr {
                        th { (row) }
                        @for column in &names {
                            @match cells.get(&[*row, *column]) {
                                Some(pair) => (cell(part, &causes, pair)),
                                None => td {},
                            }
                        }
                    }
                }
            } }
        }
    }
}

/// It links to the finding of the two together, or else to that of one of them.
fn cell(part: &Part, causes: &[BTreeSet<&str>], pair: &Pair) -> Markup {
    let both: BTreeSet<&str> = pair.names.iter().map(|name| unsided(name)).collect();
    let within = (0..causes.len()).filter(|&index| !causes[index].is_empty() && causes[index].is_subset(&both));
    let within =
        within.filter(|&index| pair.worst > 1.0 && (causes[index] == both || part.findings[index].rule == pair.rule));
    let found = within.min_by_key(|&index| (causes[index] != both, part.findings[index].rule != pair.rule));
    let class = match pair.worst {
        worst if worst > 1.0 => {
            if pair.is_error {
                "e"
            } else {
                "w"
            }
        }
        worst if worst > NEAR => "n",
        _ => "c",
    };
    let reading = match pair.worst > NEAR {
        true => format!("{}, at {} of its limit", pair.rule, words::amount((100.0 * pair.worst).round(), "%")),
        false => "clean".into(),
    };
    html! {
        td class=(class) title={ (pair.names.join(" + ")) ": " (reading) } {
            @if let Some(index) = found { a href=(part.link(index)) { @if causes[index] == both { "●" } } }
        }
    }
}

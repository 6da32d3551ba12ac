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
/// In pixels: the room for the cells, and the least and the most for one.
const WIDTH: usize = 900;
const CELL: [usize; 2] = [13, 24];
/// A pair that reads more than this share of a limit is worth watching.
const NEAR: f32 = 0.6;

pub(super) fn section(part: &Part) -> Markup {
    let mut cells: HashMap<[&str; 2], &Pair> = HashMap::new();
    let mut worst: IndexMap<&str, f32> = IndexMap::new();
    for pair in &part.report.pairs {
        let [a, b] = pair.names.each_ref().map(String::as_str);
        for key in [[a, b], [b, a]] {
            cells.insert(key, pair);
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
                "Each cell is the worst reading of any rule, for either side, and the diagonal has the findings of one control alone. "
                "A dot is a finding: click it. A pale cell fails because one of the two does alone, or is waived. "
                @if worst.len() > names.len() { "The " (worst.len() - names.len()) " mildest controls are left out." }
            }
            p.legend {
                i.e {} "error" i.w {} "warning" i.n {} "near a limit" i.c {} "clean" i {} "they never meet"
            }
            div.scroll { table.matrix style={ "--cell: " ((WIDTH / names.len()).clamp(CELL[0], CELL[1])) "px" } {
                tr { th {} @for name in &names { th.column { span { (name) } } } }
                @for row in &names {
                    tr {
                        th { (row) }
                        @for column in &names {
                            @match cells.get(&[*row, *column]) {
                                Some(pair) => (cell(part, &causes, pair)),
                                None if row == column => (alone(part, &causes, row)),
                                None => td {},
                            }
                        }
                    }
                }
            } }
        }
    }
}

/// A control's worst finding by itself. Errors come before warnings in the list.
fn alone(part: &Part, causes: &[BTreeSet<&str>], name: &str) -> Markup {
    let Some(index) = causes.iter().position(|cause| *cause == BTreeSet::from([unsided(name)])) else {
        return html! { td {} };
    };
    let finding = part.findings[index];
    html! {
        td class=(if finding.is_error { "e" } else { "w" }) title={ (name) ": " (finding.rule) } {
            a href=(part.link(index)) { "●" }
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
        td .(class) .pale[pair.worst > 1.0 && found.is_none_or(|index| causes[index] != both)] title={ (pair.names.join(" + ")) ": " (reading) } {
            @if let Some(index) = found { a href=(part.link(index)) { @if causes[index] == both { "●" } } }
        }
    }
}

//! The manual's section on each rule, which the program carries.

use super::words;
use crate::check;

const PAGES: [&str; 3] = [
    include_str!("../../docs/rules/contact.md"),
    include_str!("../../docs/rules/shapes.md"),
    include_str!("../../docs/rules/skin.md"),
];

/// From its heading to the next.
pub(crate) fn section(rule: &str) -> Option<String> {
    let heading = format!("## `{rule}`");
    let mut lines = PAGES.iter().flat_map(|page| page.lines().chain(["## "])).skip_while(|line| *line != heading);
    let first = lines.next()?;
    let body: Vec<&str> = lines.take_while(|line| !line.starts_with("## ")).collect();
    Some(format!("{first}\n{}", body.join("\n").trim_end()))
}

/// The first sentence of a rule's section.
pub(crate) fn gist(rule: &str) -> String {
    let section = section(rule).unwrap_or_default();
    let opening = section.lines().skip(1).skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty());
    let opening = opening.collect::<Vec<_>>().join(" ");
    opening.split_inclusive(". ").next().unwrap_or(rule).trim_end().into()
}

/// Every rule with its limit and its gist, a line each.
pub(crate) fn table() -> String {
    let names = check::rules().map(|rule| rule.name.len()).max().unwrap_or(0);
    let limits = check::rules().map(|rule| words::amount(rule.limit, rule.unit).len()).max().unwrap_or(0);
    let row = |name: &str, limit: &str, gist: &str| {
        super::summary::clipped(&format!("{name:names$}  {limit:limits$}  {gist}"), super::text::WIDTH) + "\n"
    };
    let rows: String =
        check::rules().map(|rule| row(rule.name, &words::amount(rule.limit, rule.unit), &gist(rule.name))).collect();
    format!("{}{rows}\n`rigsmith explain RULE` says more of each.\n", row("Rule", "Limit", "Fault"))
}

//! The table of rules. Each is one file, named for its fault, and has a row in `docs/check.md`.

mod blink_open;
mod eyeball_through_skin;
mod lids_cross;
mod lips_cross;
mod teeth_through_skin;

use super::gauge::Gauge;
use super::subject::Subject;

/// In the order that findings are told.
pub(crate) const RULES: [&Rule; 5] =
    [&lips_cross::RULE, &lids_cross::RULE, &teeth_through_skin::RULE, &eyeball_through_skin::RULE, &blink_open::RULE];

/// For each place that a rule is about, its gauge, or why it cannot be measured.
type Gauges<'a> = Vec<Result<Box<dyn Gauge + 'a>, String>>;

pub(crate) struct Rule {
    /// Waivers and users' scripts hold it, so it never changes.
    pub name: &'static str,
    /// The greatest value that passes.
    pub(super) limit: f32,
    pub(super) unit: &'static str,
    /// The usual cure.
    pub(super) help: &'static str,
    pub(super) gauges: for<'a> fn(&'a Subject<'a>) -> Gauges<'a>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_is_documented_with_its_limit() {
        let manual = include_str!("../../../docs/check.md");
        for rule in RULES {
            let row = format!("| `{}` | {} {} |", rule.name, rule.limit, rule.unit).replace(" %", "%");
            assert!(manual.contains(&row), "docs/check.md has no row that starts {row}");
        }
    }
}

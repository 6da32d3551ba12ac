//! The table of rules. Each is one file, named for its fault, and has a section in `docs/rules/`.

mod contact;
mod shapes;
mod skin;

pub(crate) use shapes::{arkit_names, companions};

use super::audit::{Audit, Fault};
use super::gauge::Gauge;
use super::subject::Subject;
use crate::rig::{Logic, Severity};

/// For each place that a rule is about, its gauge, or why it cannot be measured.
pub(super) type Gauges<'a> = Vec<Result<Box<dyn Gauge + 'a>, String>>;

pub(crate) struct Rule {
    /// Waivers, baselines and users' scripts hold it, so it never changes.
    pub name: &'static str,
    /// The greatest value that passes, unless the rig sets another.
    pub limit: f32,
    /// `mm`, `%` or `degrees`. It is empty for a count or a ratio.
    pub unit: &'static str,
    /// The usual cure.
    pub help: &'static str,
    pub(super) method: Method,
}

pub(super) enum Method {
    /// Gauges, given the limit, which the search takes through the poses.
    Search(for<'a> fn(&'a Subject<'a>, f32) -> Gauges<'a>),
    /// The rule knows where to look. The error says why it cannot run.
    Audit(fn(&Audit<'_>) -> Result<Vec<Fault>, String>),
}

/// In the order of the manual.
pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    [contact::RULES, shapes::RULES, skin::RULES].into_iter().flatten()
}

impl Rule {
    /// Whether it measures something that rounding alone takes past a limit of 0.
    pub fn needs_room(&self) -> bool {
        self.limit > 0.0 && !self.unit.is_empty()
    }

    pub fn limit_in(&self, logic: &Logic) -> f32 {
        logic.check.rules.get(self.name).and_then(|own| own.limit).unwrap_or(self.limit)
    }

    /// `None` if each finding is graded by whether it shows.
    pub fn severity_in(&self, logic: &Logic) -> Option<Severity> {
        logic.check.rules.get(self.name)?.severity
    }
}

//! Runs the rules that need no search.

use super::case::Case;
use super::finding::{Finding, Mark};
use super::rules::Rule;
use super::subject::Subject;
use crate::eval::Inputs;

/// What such a rule is given.
pub(super) struct Audit<'a> {
    pub case: &'a Case<'a>,
    /// The error says why the model has no face.
    pub subject: Result<&'a Subject<'a>, &'a str>,
    /// The greatest value that passes.
    pub limit: f32,
}

/// One cause, at its worst.
#[derive(Clone, Debug, Default)]
pub(super) struct Fault {
    pub message: String,
    /// In the rule's unit. It is over the limit.
    pub value: f32,
    /// Whether it is an error.
    pub shows: bool,
    /// The controls that bring it about.
    pub pose: Vec<(String, f32)>,
    /// The same controls where it starts, if that is earlier.
    pub onset: Vec<(String, f32)>,
    /// What tells it from others of its rule and pose, from one export to the next: a side, a joint or a shape.
    pub site: String,
    pub mark: Option<Mark>,
}

impl Audit<'_> {
    pub fn finding(&self, rule: &Rule, fault: Fault) -> Finding {
        let Fault { message, value, shows, pose, onset, site, mark } = fault;
        let logic = &self.case.rig().logic;
        let mut inputs = Inputs::rest(logic);
        pose.iter().for_each(|(name, value)| drop(inputs.set(logic, name, *value)));
        let onset = if onset.is_empty() { pose.clone() } else { onset };
        Finding { is_error: shows, message, pose, onset, site, mark, inputs, ..Finding::of(rule, value, self.limit) }
    }
}

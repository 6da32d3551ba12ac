//! What a rule gives the search: something that measures one fault, in one place, in any pose.

use glam::Affine3A;

use super::finding::{Finding, Mark};
use super::rules::Rule;
use super::zone::Zone;
use crate::eval::{Inputs, State, skin_matrices};
use crate::rig::Rig;

/// A pose, as far as the rig's logic takes it. Each gauge deforms only the points that it needs.
#[derive(Default)]
pub(super) struct Driven {
    pub state: State,
    /// For each bone, bind space to posed space.
    pub matrices: Vec<Affine3A>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    /// In the rule's unit, beyond what there is at rest.
    pub value: f32,
    /// Whether a fault over the limit can be seen from outside.
    pub shows: bool,
    /// What is at fault, for a rule that measures several parts.
    pub part: &'static str,
    /// Where the value was read. It means nothing if that is within the limit.
    pub mark: Mark,
}

/// Measures one pose after another, with buffers of its own.
pub(super) type Meter<'a> = Box<dyn FnMut(&Driven) -> Reading + 'a>;

pub(super) trait Gauge: Send + Sync {
    /// Every point that it reads. Controls that move none of them are not searched.
    fn zones(&self) -> Vec<&Zone>;

    fn meter(&self) -> Meter<'_>;

    /// The fault, as a sentence in which `amount` is the value with its unit.
    fn describe(&self, reading: &Reading, amount: &str) -> String;

    /// What tells it from the other gauges of its rule.
    fn site(&self) -> &'static str {
        ""
    }

    /// For each of some places, a number that is below 0 while the place is far from the fault, and nearly linear in
    /// the controls. The search of three and more is guided by them.
    fn strains(&self, _: &Driven) -> Vec<f32> {
        Vec::new()
    }

    /// What is wrong in the rest pose already, which other readings leave out.
    fn at_rest(&self) -> Reading {
        Reading::default()
    }

    /// A control that is held at 1 in every pose.
    fn held(&self) -> Option<usize> {
        None
    }

    /// Whether its faults grow with the travel, so that fewer poses find them.
    fn is_coarse(&self) -> bool {
        false
    }
}

impl Driven {
    pub fn update(&mut self, rig: &Rig, inputs: &Inputs) {
        self.state.update(rig, inputs);
        skin_matrices(rig, &self.state, &mut self.matrices);
    }
}

impl Reading {
    /// A fault that shows is worse than any that does not.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        (self.shows, self.value) > (other.shows, other.value)
    }

    /// As a finding that has no pose yet.
    pub fn finding(&self, rule: &Rule, gauge: &dyn Gauge, limit: f32) -> Finding {
        let finding = Finding::of(rule, self.value, limit);
        let digits = if finding.value < limit.max(0.9) + 0.1 { 2 } else { 1 };
        let amount = format!("{:.digits$}{}{}", finding.value, if rule.unit == "%" { "" } else { " " }, rule.unit);
        let (message, site) = (gauge.describe(self, &amount), gauge.site().into());
        Finding { is_error: self.shows, message, site, mark: Some(self.mark), ..finding }
    }
}

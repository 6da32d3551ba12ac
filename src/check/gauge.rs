//! What a rule gives the search: something that measures one fault, in one place, in any pose.

use glam::Affine3A;

use super::zone::Zone;
use crate::eval::State;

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
}

/// Measures one pose after another, with buffers of its own.
pub(super) type Meter<'a> = Box<dyn FnMut(&Driven) -> Reading + 'a>;

pub(super) trait Gauge: Send + Sync {
    /// Every point that it reads. Controls that move none of them are not searched.
    fn zones(&self) -> Vec<&Zone>;

    fn meter(&self) -> Meter<'_>;

    /// The fault, as a sentence in which `amount` is the value with its unit.
    fn describe(&self, reading: &Reading, amount: &str) -> String;

    /// What is wrong in the rest pose already, which other readings leave out.
    fn at_rest(&self) -> Reading {
        Reading::default()
    }

    /// A control that is held at 1 in every pose, and so is one of every pair.
    fn held(&self) -> Option<usize> {
        None
    }
}

impl Reading {
    /// A fault that shows is worse than any that does not.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        (self.shows, self.value) > (other.shows, other.value)
    }
}

//! Checks `[inputs]` against the controls.

use super::Plan;
use crate::rig::Feed;

impl Plan<'_> {
    pub(super) fn plan_inputs(&mut self) {
        for input in &self.spec.inputs {
            let mut feed = Feed { sides: input.is_split, ..Feed::default() };
            for (name, gain) in &input.controls {
                // A rig may take away a built-in preset's control without a thought for trackers.
                let is_gone = name.span.source.is_built_in() && self.logic.controls_named(name).is_err();
                if !is_gone && !self.controls_named(name).is_empty() {
                    feed.controls.insert(name.value.clone(), *gain);
                }
            }
            if !feed.controls.is_empty() {
                self.logic.inputs.insert(input.name.value.clone(), feed);
            }
        }
    }
}

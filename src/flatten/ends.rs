//! What each target of a flat rig stands for: one end of one control.

use crate::eval::{Inputs, holders};
use crate::import::unique_name;
use crate::rig::{Logic, Pose};

/// Ends the name of the target for a two-way control's negative end, as it ends that of its clip.
const NEGATIVE: &str = "_neg";

pub(super) struct End {
    pub name: String,
    pub control: usize,
    /// 1 or -1.
    pub value: f32,
    /// The controls that it is held under, directly or not. Its target is the difference that it makes on them.
    pub under: Vec<usize>,
}

/// In the order of the controls.
pub(super) fn all(logic: &Logic) -> Vec<End> {
    let mut ends: Vec<End> = Vec::new();
    for (control, travel) in logic.controls.iter().enumerate() {
        for (index, value) in [travel.max, travel.min].into_iter().filter(|&value| value != 0.0).enumerate() {
            let is_taken =
                |name: &str| logic.controls.iter().any(|c| c.name == name) || ends.iter().any(|end| end.name == name);
            let name = match index {
                0 => travel.name.clone(),
                _ => unique_name(&format!("{}{NEGATIVE}", travel.name), is_taken),
            };
            ends.push(End { name, control, value, under: holders(logic, control) });
        }
    }
    ends
}

impl End {
    /// The pose that it is made on, with its own control `share` of the way to it.
    pub fn inputs(&self, logic: &Logic, share: f32) -> Inputs {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(logic) };
        self.under.iter().for_each(|&by| inputs.controls[by] = logic.controls[by].max);
        inputs.controls[self.control] = self.value * share;
        inputs
    }

    /// The pose that it is made on.
    pub fn on(&self, logic: &Logic) -> Pose {
        let controls = self.under.iter().map(|&by| (logic.controls[by].name.clone(), logic.controls[by].max));
        Pose { controls: controls.collect(), gaze: None }
    }

    /// Whether its control is the X of a box.
    pub fn is_in_box(&self, logic: &Logic) -> bool {
        logic.boxes.iter().any(|found| found.x == self.control)
    }
}

//! The poses that two versions are compared in.

use indexmap::IndexMap;
use serde::Serialize;

use super::Both;
use super::names::Names;
use crate::eval::{Inputs, REST, bends, holders};
use crate::rig::{Logic, Pose, Rig};

/// The shares of its travel at which each control is read, besides its in-betweens. Of equals, the first is told.
const SHARES: [f32; 4] = [1.0, 0.5, 0.75, 0.25];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Rest,
    Control,
    /// Two controls that a box or a limit ties.
    Mix,
    Corrective,
    Pose,
}

/// One pose, as the old version sets it and as the new does.
pub(super) struct Shot {
    pub kind: Kind,
    /// Those of one kind and name are told as one, by the worst.
    pub name: String,
    pub inputs: [Inputs; 2],
}

impl Shot {
    /// The controls of the `new` version that it sets.
    pub fn pose(&self, new: &Rig) -> IndexMap<String, f32> {
        let controls = new.logic.controls.iter().zip(&self.inputs[1].controls).filter(|(_, value)| **value != 0.0);
        controls.map(|(control, &value)| (control.name.clone(), value)).collect()
    }
}

/// A control at a value, on those that it does nothing without.
pub(super) fn end(logic: &Logic, control: usize, value: f32) -> Inputs {
    let mut inputs = Inputs::rest(logic);
    holders(logic, control).into_iter().for_each(|by| inputs.controls[by] = logic.controls[by].max);
    inputs.controls[control] = value;
    inputs
}

pub(super) fn of_pose(logic: &Logic, pose: &Pose) -> Inputs {
    Inputs::of(logic, pose).unwrap_or_else(|_| Inputs::rest(logic))
}

/// The rest pose is first.
pub(super) fn all(both: &Both<'_>, names: &Names) -> Vec<Shot> {
    let logics = both.rigs.map(|rig| &rig.logic);
    let mut shots = vec![Shot { kind: Kind::Rest, name: REST.into(), inputs: logics.map(Inputs::rest) }];
    // The same pose in both versions, if the other has all its controls.
    let in_both = |version: usize, own: Inputs| {
        let (logic, mut other) = (logics[1 - version], Inputs { gaze: own.gaze, ..Inputs::rest(logics[1 - version]) });
        for (control, &value) in own.controls.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            let takes = |&control: &usize| (logic.controls[control].min..=logic.controls[control].max).contains(&value);
            other.controls[names.in_other(version, control).filter(takes)?] = value;
        }
        Some(if version == 0 { [own, other] } else { [other, own] })
    };
    let mut add = |kind: Kind, name: &str, inputs: Option<[Inputs; 2]>| {
        // Each version offers much the same mixes.
        let is_new = |inputs: &[Inputs; 2]| kind == Kind::Pose || shots.iter().all(|shot| shot.inputs != *inputs);
        shots.extend(inputs.filter(is_new).map(|inputs| Shot { kind, name: name.into(), inputs }));
    };
    for &pair in &names.controls {
        let control = &logics[1].controls[pair[1]];
        for value in [control.max, control.min].into_iter().filter(|&value| value != 0.0) {
            let name = if value < 0.0 { format!("{}_neg", control.name) } else { control.name.clone() };
            for (version, (logic, own)) in logics.into_iter().zip(pair).enumerate().rev() {
                let bends = bends(both.rigs[version], &end(logic, own, 0.0), &end(logic, own, value));
                for share in SHARES.into_iter().chain(bends) {
                    add(Kind::Control, &name, in_both(version, end(logic, own, value * share)));
                }
            }
        }
    }
    for (version, logic) in logics.into_iter().enumerate().rev() {
        for shape in logic.shapes.iter().filter(|shape| shape.corrective) {
            add(Kind::Corrective, &shape.name, in_both(version, of_pose(logic, &shape.on)));
        }
        let tied = logic.boxes.iter().map(|found| (found.x, found.y));
        for (a, b) in tied.chain(logic.limits.iter().map(|limit| limit.controls())) {
            let [first, second] = [a, b].map(|control| &logic.controls[control]);
            for values in [first.max, first.min].into_iter().flat_map(|x| [[x, second.max], [x, second.min]]) {
                let mut inputs = Inputs::rest(logic);
                [inputs.controls[a], inputs.controls[b]] = values;
                add(Kind::Mix, &format!("{} with {}", first.name, second.name), in_both(version, inputs));
            }
        }
    }
    for &pair in &names.poses {
        let inputs = [0, 1].map(|version| of_pose(logics[version], &logics[version].poses[pair[version]]));
        add(Kind::Pose, logics[1].poses.keys().nth(pair[1]).map_or(REST, String::as_str), Some(inputs));
    }
    shots
}

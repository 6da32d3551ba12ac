//! The rig that a model has when it carries no logic of ours.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use crate::mesh::Model;
use crate::rig::{Bone, Control, Curve, Influences, Logic, Pose, Rig, Shape, Signal, Target, Term, Transform};

pub(crate) fn root_bone() -> Bone {
    Bone { name: "root".into(), parent: None, rest: Transform::at(Vec3::ZERO), inverse_bind: Affine3A::IDENTITY }
}

/// A model on one bone, with no controls.
pub(super) fn rigid_rig(model: Model) -> Rig {
    let influences = vec![Influences::rigid(0); model.positions.len()];
    Rig {
        model,
        bones: vec![root_bone()],
        influences,
        targets: Vec::new(),
        logic: Logic::default(),
        face: None,
        blocks: Default::default(),
    }
}

/// A control and a shape for each target. The control takes its weight from `rest_weights` to 1.
pub(crate) fn target_logic(targets: &[Target], rest_weights: &[f32]) -> Logic {
    let mut logic = Logic::default();
    for (target, &rest) in targets.iter().zip(rest_weights) {
        let signal = add_target_control(&mut logic, target.name.clone(), rest);
        logic.weights.push(signal);
    }
    logic
}

/// Adds a control and a shape for a target, and returns the signal that runs from `rest` to 1.
pub(crate) fn add_target_control(logic: &mut Logic, name: String, rest: f32) -> usize {
    logic.signals.push(Signal::Control(logic.controls.len()));
    logic.controls.push(Control { name: name.clone(), min: 0.0, max: 1.0 });
    if rest != 0.0 {
        let curve = Curve(vec![[0.0, rest], [1.0, 1.0]]);
        logic.signals.push(Signal::Sum(vec![Term { signal: logic.signals.len() - 1, curve }]));
    }
    let signal = logic.signals.len() - 1;
    logic.shapes.push(Shape { name, signal, on: Pose::default(), corrective: false });
    signal
}

/// `name`, or if that is taken the first of `name_2`, `name_3` and so on that is not.
pub(crate) fn unique_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    numbered_after(name, 1, is_taken).0
}

/// The same with the numbers after `number`, and the last that was tried.
fn numbered_after(name: &str, mut number: usize, is_taken: impl Fn(&str) -> bool) -> (String, usize) {
    let mut unique = name.to_owned();
    while is_taken(&unique) {
        number += 1;
        unique = format!("{name}_{number}");
    }
    (unique, number)
}

/// Gives names as [`unique_name`] does, without counting up from the start for each of many that are the same.
#[derive(Default)]
pub(super) struct Names {
    /// Each that is taken, with the last number that was tried after it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub fn unique(&mut self, name: &str) -> String {
        let last = self.taken.get(name).copied().unwrap_or(1);
        let (unique, number) = numbered_after(name, last, |own| self.taken.contains_key(own));
        self.taken.extend([(name.to_owned(), number), (unique.clone(), 1)]);
        unique
    }
}

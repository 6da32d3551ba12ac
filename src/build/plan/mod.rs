//! Resolves every name in a rig and wires its logic. It needs no mesh, so its mistakes are told with those of the text.

mod bones;
mod bring_on;
mod channels;
mod controls;
mod correctives;
mod inputs;
mod landmarks;
mod limits;
#[cfg(test)]
mod mutation;
mod names;
mod order;
mod poses;
mod shapes;
mod stages;
mod wiring;

pub(super) use crate::rig::{EYES, HEAD, JAW};
pub(super) use bones::{Mover, SLIDE};
pub(super) use controls::FACE_CONTROLS;
pub(super) use correctives::{CorrectivePlan, KeyPlan};
pub(super) use landmarks::LandmarkNames;
pub(super) use shapes::ShapePlan;

use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Logic, Signal};
use crate::spec::{Side, Spec};
pub(super) use channels::{Channel, Drive, Owner};

/// A rig whose names are all known to be right.
pub(crate) struct Plan<'a> {
    pub(super) spec: &'a Spec,
    /// Whether the rig has a jaw, eyes, lids and lips.
    pub(super) has_face: bool,
    pub(super) landmarks: LandmarkNames,
    /// The rig's own bones, parents first.
    pub(super) bone_order: Vec<usize>,
    pub(super) channels: Vec<Channel>,
    /// Each after the shapes that it is made from.
    pub(super) shapes: Vec<ShapePlan>,
    pub(super) correctives: Vec<CorrectivePlan>,
    /// The shapes whose jaw and eyes go to bones: each as it is written, with its channel.
    pub(super) decomposed: Vec<(usize, usize)>,
    /// All but the targets' weights and the bones' motions. The points that poses look at are in eye spacings.
    pub(super) logic: Logic,
    /// For each control, the side that it was split for.
    control_sides: Vec<Option<Side>>,
    mistakes: Vec<Diagnostic>,
}

impl<'a> Plan<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
        // A rig that makes sense with no face has none, so that any mesh can take sculpts and controls.
        Self::with(spec, false).or_else(|_| Self::with(spec, true))
    }

    fn with(spec: &'a Spec, needs_face: bool) -> Result<Self> {
        let mut plan = Self::draft(spec, needs_face);
        Error::from_all(std::mem::take(&mut plan.mistakes)).map(|()| plan)
    }

    /// A plan whose mistakes are not looked at. It is good only for its names and what drives them.
    pub(super) fn draft(spec: &'a Spec, needs_face: bool) -> Self {
        let mut mistakes = spec.mistakes.clone();
        let (landmarks, has_face) = LandmarkNames::new(spec, needs_face, &mut mistakes);
        let mut plan = Self {
            spec,
            has_face,
            landmarks,
            bone_order: Vec::new(),
            channels: Vec::new(),
            shapes: Vec::new(),
            correctives: Vec::new(),
            decomposed: Vec::new(),
            logic: Logic::default(),
            control_sides: Vec::new(),
            mistakes,
        };
        plan.plan_bones();
        plan.add_shape_channels();
        plan.plan_controls();
        plan.plan_limits();
        plan.plan_inputs();
        plan.plan_poses();
        plan.plan_shapes();
        plan.plan_correctives();
        plan.plan_decomposed();
        plan.plan_sheets();
        plan.plan_check();
        spec.proportions.iter().flat_map(|entry| &entry.between).for_each(|name| plan.check_landmark(name));
        plan
    }

    /// Notes the mistake, if there is one.
    fn ok<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    fn signal(&mut self, signal: Signal) -> usize {
        add_signal(&mut self.logic, signal)
    }
}

/// The index of a signal, which is added unless there is one like it.
pub(super) fn add_signal(logic: &mut Logic, signal: Signal) -> usize {
    logic.signals.iter().position(|known| *known == signal).unwrap_or_else(|| {
        logic.signals.push(signal);
        logic.signals.len() - 1
    })
}

/// Users do not see this: the rig is then planned again, with a face.
fn needs_face(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} needs a face"))
}

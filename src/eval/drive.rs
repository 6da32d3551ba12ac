//! Runs a rig's logic: control values in; bone transforms and target weights out.

use glam::{Quat, Vec3};

use super::Skinning;
use super::gaze::{aim, aim_controls, heading_degrees};
use crate::diag::Diagnostic;
use crate::rig::{Gaze, Logic, Motion, Pose, Rig, Signal, Term, Transform};

/// The pose that every rig has without naming it.
pub(crate) const REST: &str = "rest";

/// Everything that a caller can set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    /// One per control.
    pub controls: Vec<f32>,
    pub gaze: Option<Gaze>,
    /// Bones that something else poses. Correctives that read them still fire.
    pub bones: Vec<(usize, Transform)>,
    /// Signals held at a value, to show one shape by itself.
    pub forced: Vec<(usize, f32)>,
    /// Skips the limits, as a clip of one control must.
    pub unlimited: bool,
    pub skinning: Skinning,
}

impl Inputs {
    pub fn rest(logic: &Logic) -> Self {
        Self { controls: vec![0.0; logic.controls.len()], ..Self::default() }
    }

    pub fn with(mut self, control: usize, value: f32) -> Self {
        self.controls[control] = value;
        self
    }

    pub fn of(logic: &Logic, pose: &Pose) -> Result<Self, Diagnostic> {
        let mut inputs = Self::rest(logic);
        inputs.apply(logic, pose)?;
        Ok(inputs)
    }

    pub fn named(logic: &Logic, name: &str) -> Result<Self, Diagnostic> {
        match logic.poses.get(name) {
            Some(pose) => Self::of(logic, pose),
            None if name == REST => Ok(Self::rest(logic)),
            None => Err(Diagnostic::unknown("pose", name, logic.poses.keys().map(String::as_str).chain([REST]))),
        }
    }

    /// Sets a control, or every control of a group, by any spelling of its name.
    pub fn set(&mut self, logic: &Logic, name: &str, value: f32) -> Result<(), Diagnostic> {
        let controls = logic.spelt_otherwise(name);
        if controls.is_empty() {
            return self.set_named(logic, name, value);
        }
        logic.check_travel(controls.iter(), name, value)?;
        controls.into_iter().for_each(|control| self.controls[control] = value);
        Ok(())
    }

    fn set_named(&mut self, logic: &Logic, name: &str, value: f32) -> Result<(), Diagnostic> {
        for &control in logic.controls_taking(name, value)?.iter() {
            self.controls[control] = value;
        }
        Ok(())
    }

    /// Sets what `pose` names, and leaves the rest.
    pub fn apply(&mut self, logic: &Logic, pose: &Pose) -> Result<(), Diagnostic> {
        self.gaze = pose.gaze.or(self.gaze);
        pose.controls.iter().try_for_each(|(name, &value)| self.set_named(logic, name, value))
    }
}

/// What the logic makes of some [`Inputs`]. Its buffers are reused from one pose to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// The control values after limits.
    pub controls: Vec<f32>,
    pub signals: Vec<f32>,
    /// Each bone relative to its parent.
    pub bones: Vec<Transform>,
    /// One per target.
    pub weights: Vec<f32>,
}

impl State {
    pub fn new(rig: &Rig, inputs: &Inputs) -> Self {
        let mut state = Self::default();
        state.update(rig, inputs);
        state
    }

    pub fn update(&mut self, rig: &Rig, inputs: &Inputs) {
        let logic = &rig.logic;
        self.controls.clone_from(&inputs.controls);
        if let (Some(gaze), Some(face), Some(flat)) = (inputs.gaze, &rig.face, &logic.flat) {
            aim_controls(face, flat, gaze, &mut self.controls);
        }
        if !inputs.unlimited {
            logic.limit(&mut self.controls);
        }
        self.signals.clear();
        for (index, signal) in logic.signals.iter().enumerate() {
            let forced = inputs.forced.iter().find(|(s, _)| *s == index);
            let value = forced.map_or_else(|| self.value_of(signal, rig, inputs), |&(_, value)| value);
            self.signals.push(value);
        }
        self.bones.clear();
        self.bones.extend(rig.bones.iter().map(|bone| bone.rest));
        logic.motions.iter().for_each(|motion| take(&mut self.bones[motion.bone], motion, &self.signals));
        self.bones.iter_mut().enumerate().for_each(|(bone, moved)| *moved = finished(rig, inputs, bone, *moved));
        self.weights.clear();
        self.weights.extend(logic.weights.iter().map(|&signal| self.signals[signal]));
    }

    fn value_of(&self, signal: &Signal, rig: &Rig, inputs: &Inputs) -> f32 {
        let read = |term: &Term| term.curve.at(self.signals[term.signal]);
        let turn = |bone: usize| {
            rig.bones[bone].rest.rotation.inverse() * pose_bone(rig, inputs, &self.signals, bone).rotation
        };
        let heading = |bone: usize| {
            heading_degrees(rig.logic.joint(bone).map_or(turn(bone), |joint| joint.to_head(turn(bone))) * Vec3::Z)
        };
        match signal {
            Signal::Control(control) => self.controls[*control],
            Signal::Sum(terms) => terms.iter().map(read).fold(0.0, |sum, value| sum + value),
            Signal::Product(terms) => terms.iter().map(read).product(),
            Signal::Min(terms) => terms.iter().map(read).reduce(f32::min).unwrap_or(0.0),
            Signal::Twist { bone, axis } => twist_degrees(turn(*bone), *axis),
            Signal::Yaw { bone } => heading(*bone).x,
            Signal::Pitch { bone } => heading(*bone).y,
        }
    }
}

/// A bone's transform, from those of its motions whose signals are known so far.
fn pose_bone(rig: &Rig, inputs: &Inputs, signals: &[f32], bone: usize) -> Transform {
    let mut transform = rig.bones[bone].rest;
    rig.logic.motions.iter().filter(|own| own.bone == bone).for_each(|motion| take(&mut transform, motion, signals));
    finished(rig, inputs, bone, transform)
}

#[inline]
fn take(transform: &mut Transform, motion: &Motion, signals: &[f32]) {
    if let Some(&amount) = signals.get(motion.signal).filter(|&&amount| amount != 0.0) {
        transform.translation += motion.shift * amount;
        transform.rotation *= Quat::from_scaled_axis(motion.turn * amount.to_radians());
    }
}

/// A bone after its motions, with what overrides them and the swing about its pivot.
fn finished(rig: &Rig, inputs: &Inputs, bone: usize, mut transform: Transform) -> Transform {
    if let Some((_, transform)) = inputs.bones.iter().find(|(b, _)| *b == bone) {
        return *transform;
    }
    let (rest, joint) = (&rig.bones[bone].rest, rig.logic.joint(bone));
    let gaze = inputs.gaze.filter(|_| rig.logic.flat.is_none());
    if let (Some(gaze), Some(eye)) = (gaze, rig.face.iter().flat_map(|f| &f.eyes).find(|e| e.bone == bone)) {
        transform.rotation = rest.rotation * joint.map_or(aim(eye, gaze), |joint| joint.to_own(aim(eye, gaze)));
    }
    if let Some(joint) = joint {
        transform.translation += joint.swing(rest, transform.rotation);
    }
    transform
}

/// The twist of a swing-twist decomposition, which unlike an Euler channel does not depend on a rotation order.
fn twist_degrees(turn: Quat, axis: Vec3) -> f32 {
    let turn = if turn.w < 0.0 { -turn } else { turn };
    (2.0 * turn.xyz().dot(axis).atan2(turn.w)).to_degrees()
}

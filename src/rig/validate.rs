//! Checks a rig that came from a file, so that everything after can trust its indices.

use std::collections::HashSet;

use super::{Curve, Face, Gaze, Limit, Logic, Pose, Rig, Sheet, Signal, Sweep, Tiles};

/// What is wrong, as the end of a sentence about the file.
type Verdict = Result<(), String>;

/// Far more tiles along one side of a sheet than could be told apart.
const MOST_STEPS: usize = 1024;

impl Rig {
    /// Whether every index is in range, every number finite, and every list in the order that evaluation relies on.
    pub(crate) fn validate(&self) -> Verdict {
        self.validate_geometry()?;
        let logic = self.validate_logic().and_then(|()| self.face.iter().try_for_each(|f| self.validate_face(f)));
        logic.map_err(|cause| format!("its rig logic is damaged: {cause}"))?;
        self.validate_sizes()
    }

    fn validate_geometry(&self) -> Verdict {
        let vertices = self.model.positions.len();
        let finite = self.model.positions.iter().chain(&self.model.normals).all(|v| v.is_finite());
        ensure(finite, || "a vertex is not a finite number".into())?;
        ensure(!self.bones.is_empty(), || "it has no bones".into())?;
        for (index, bone) in self.bones.iter().enumerate() {
            let name = &bone.name;
            ensure(bone.parent.is_none_or(|parent| parent < index), || format!("bone `{name}` precedes its parent"))?;
            let finite = bone.rest.matrix().is_finite() && bone.inverse_bind.is_finite();
            ensure(finite, || format!("the transform of bone `{name}` is not finite"))?;
        }
        ensure(self.influences.len() == vertices, || "not every vertex has weights".into())?;
        for influences in &self.influences {
            influences.bones.iter().try_for_each(|&bone| within("bone", bone.into(), self.bones.len()))?;
            ensure(influences.weights.iter().all(|w| w.is_finite()), || "a skin weight is not finite".into())?;
        }
        for target in &self.targets {
            let count = target.vertices.len();
            let sound = target.vertices.is_sorted_by(|a, b| a < b)
                && target.vertices.last().is_none_or(|&last| (last as usize) < vertices)
                && [&target.positions, &target.normals].iter().all(|deltas| deltas.len() == count)
                && target.positions.iter().chain(&target.normals).all(|delta| delta.is_finite());
            ensure(sound, || format!("target `{}` has deltas that are not finite or fit no vertex", target.name))?;
        }
        Ok(())
    }

    fn validate_logic(&self) -> Verdict {
        let logic = &self.logic;
        validate_controls(logic)?;
        for (index, signal) in logic.signals.iter().enumerate() {
            self.validate_signal(index, signal).map_err(|cause| format!("signal {index}: {cause}"))?;
        }
        let signal = |index: usize| within("signal", index, logic.signals.len());
        let (weights, targets) = (logic.weights.len(), self.targets.len());
        ensure(weights == targets, || format!("it has {weights} weights for {targets} targets"))?;
        logic.weights.iter().copied().try_for_each(signal)?;
        for motion in &logic.motions {
            within("bone", motion.bone, self.bones.len())?;
            signal(motion.signal)?;
            ensure(motion.turn.is_finite() && motion.shift.is_finite(), || "a motion is not finite".into())?;
        }
        for joint in &logic.joints {
            within("bone", joint.bone, self.bones.len())?;
            ensure(joint.axes.is_normalized() && joint.pivot.is_finite(), || "a joint has no proper axes".into())?;
        }
        ensure(logic.space.is_none_or(|space| space.inverse().is_finite()), || "its space is flat".into())?;
        for shape in &logic.shapes {
            let sound = signal(shape.signal).and_then(|()| validate_pose(logic, &shape.on));
            sound.map_err(|cause| format!("shape `{}`: {cause}", shape.name))?;
        }
        for (name, pose) in &logic.poses {
            validate_pose(logic, pose).map_err(|cause| format!("pose `{name}`: {cause}"))?;
        }
        for (name, feed) in &logic.inputs {
            ensure(feed.controls.values().all(|gain| gain.is_finite()), || format!("input `{name}` is not finite"))?;
        }
        for (name, limit) in logic.check.rules.iter().filter_map(|(name, own)| Some((name, own.limit?))) {
            ensure(limit.is_finite() && limit >= 0.0, || format!("the limit of rule `{name}` is {limit}"))?;
        }
        for (name, sheet) in &logic.sheets {
            validate_sheet(logic, sheet).map_err(|cause| format!("sheet `{name}`: {cause}"))?;
        }
        Ok(())
    }

    fn validate_signal(&self, index: usize, signal: &Signal) -> Verdict {
        match signal {
            Signal::Control(control) => within("control", *control, self.logic.controls.len())?,
            Signal::Twist { axis, .. } => ensure(axis.is_normalized(), || "its axis is not of unit length".into())?,
            _ => {}
        }
        if let Some(bone) = signal.sensed_bone() {
            within("bone", bone, self.bones.len())?;
        }
        for term in signal.terms() {
            ensure(term.signal < index, || format!("it reads signal {}, which does not come before it", term.signal))?;
            validate_curve(&term.curve)?;
        }
        Ok(())
    }

    fn validate_face(&self, face: &Face) -> Verdict {
        let vertices = self.model.positions.len();
        let covered: u64 = face.parts.0.iter().map(|&(_, count)| u64::from(count)).sum();
        ensure(covered == vertices as u64, || format!("the parts cover {covered} vertices of {vertices}"))?;
        ensure(face.landmarks.values().all(|point| point.is_finite()), || "a landmark is not finite".into())?;
        for eye in &face.eyes {
            within("bone", eye.bone, self.bones.len())?;
            let range = [eye.range.up, eye.range.down, eye.range.left, eye.range.right];
            let sound = eye.centre.is_finite()
                && eye.radius.is_finite()
                && eye.radius > 0.0
                && range.iter().all(|degrees| degrees.is_finite());
            ensure(sound, || "an eye has no proper centre, radius or range".into())?;
        }
        ensure(face.eye_spacing().is_normal(), || "the eyes are not a finite distance apart".into())?;
        for rim in face.eyes.iter().map(|eye| &eye.lids).chain([&face.lips]).flatten() {
            for chain in [&rim.upper, &rim.lower] {
                ensure(chain.len() >= 2, || "the edge of a lid or a lip does not join two corners".into())?;
                chain.iter().try_for_each(|&vertex| within("vertex", vertex as usize, vertices))?;
            }
        }
        Ok(())
    }
}

fn validate_controls(logic: &Logic) -> Verdict {
    let mut names = HashSet::new();
    for control in &logic.controls {
        let (name, min, max) = (&control.name, control.min, control.max);
        let sound = [(0.0, 1.0), (-1.0, 1.0), (-1.0, 0.0)].contains(&(min, max));
        ensure(sound, || format!("control `{name}` runs from {min} to {max}"))?;
        ensure(names.insert(name), || format!("two controls are named `{name}`"))?;
    }
    for limit in &logic.limits {
        if let Limit::Fade { amount, .. } = limit {
            ensure((0.0..=1.0).contains(amount), || format!("a limit fades by {amount}, which is not from 0 to 1"))?;
        }
    }
    for glance in logic.flat.iter().flat_map(|flat| &flat.gaze).flatten() {
        within("control", glance.control, logic.controls.len())?;
        let sound = glance.value.abs() == 1.0 && glance.turn.length().is_normal() && glance.turn.length() <= 180.0;
        ensure(sound, || "a gaze control has no proper end or turn".into())?;
    }
    let in_groups = logic.groups.values().flatten().copied();
    let in_boxes = logic.boxes.iter().flat_map(|b| [b.x, b.y]);
    let in_limits = logic.limits.iter().flat_map(|limit| <[usize; 2]>::from(limit.controls()));
    let mut used = in_groups.chain(in_boxes).chain(in_limits).chain(logic.check.blink.into_iter().flatten());
    used.try_for_each(|control| within("control", control, logic.controls.len()))
}

fn validate_curve(Curve(keys): &Curve) -> Verdict {
    let sound = keys.as_flattened().iter().all(|n| n.is_finite()) && keys.is_sorted_by(|a, b| a[0] < b[0]);
    ensure(sound, || "a curve's keys are not finite and in increasing order".into())
}

fn validate_pose(logic: &Logic, pose: &Pose) -> Verdict {
    pose.controls.iter().try_for_each(|(name, &value)| validate_setting(logic, name, value))?;
    let finite = match pose.gaze {
        None => true,
        Some(Gaze::Angles { yaw, pitch }) => yaw.is_finite() && pitch.is_finite(),
        Some(Gaze::At(point)) => point.is_finite(),
    };
    ensure(finite, || "its gaze is not finite".into())
}

fn validate_setting(logic: &Logic, name: &str, value: f32) -> Verdict {
    logic.controls_taking(name, value).map(drop).map_err(|mistake| mistake.message().into())
}

/// The names in a sheet's lists are looked up when it is drawn, so a wrong one is an error only then.
fn validate_sheet(logic: &Logic, sheet: &Sheet) -> Verdict {
    let count = |what: &str, count: usize, least: usize| {
        ensure((least..=MOST_STEPS).contains(&count), || format!("it has {count} {what}"))
    };
    count("views", sheet.views.len(), 1)?;
    match &sheet.tiles {
        Tiles::Grid { rows, columns, on } => {
            for Sweep { control, values } in [rows, columns] {
                count("values along one side", values.len(), 1)?;
                values.iter().try_for_each(|&value| validate_setting(logic, control, value))?;
            }
            validate_pose(logic, on)
        }
        Tiles::Between { steps, .. } => count("steps", *steps, 2),
        _ => Ok(()),
    }
}

fn ensure(sound: bool, cause: impl FnOnce() -> String) -> Verdict {
    if sound { Ok(()) } else { Err(cause()) }
}

fn within(kind: &str, index: usize, count: usize) -> Verdict {
    ensure(index < count, || format!("it refers to {kind} {index}, but has only {count}"))
}

//! Wires each corrective's conditions.

use glam::Vec3;

use super::{Channel, EYES, JAW, Plan, needs_face};
use crate::diag::Diagnostic;
use crate::eval::Inputs;
use crate::rig::{Curve, Pose, Signal, Term};
use crate::spec::{CorrectiveSpec, Name, Sense, Side};

pub(in crate::build) struct CorrectivePlan {
    /// An index into the correctives as written.
    pub corrective: usize,
    /// Those with fewer conditions are made first, since they are on in the poses of those with more.
    pub stage: usize,
    pub keys: Vec<KeyPlan>,
}

pub(in crate::build) struct KeyPlan {
    pub pose: Pose,
    /// How far along the keys' range of angles this one is.
    pub amount: f32,
    /// The name, side and signal of the whole, or of each side.
    pub pieces: Vec<(String, Option<Side>, usize)>,
}

impl Plan<'_> {
    pub(super) fn plan_correctives(&mut self) {
        for (corrective, spec) in self.spec.correctives.iter().enumerate() {
            if let Some(mend) = &spec.mend {
                if !self.has_face {
                    self.mistakes.push(needs_face("`mend`").at(&spec.name.span));
                }
                // It is wired as it is made, since its logic depends on the head.
                self.check_pose(&mend.pose, &spec.name);
                continue;
            }
            self.check_finish(&spec.finish, &spec.name);
            let ingredients: Vec<_> = spec.recipes.iter().flat_map(|recipe| self.check_recipe(recipe)).collect();
            let [all, unless] = [&spec.when.all, &spec.when.unless]
                .map(|names| names.iter().filter_map(|name| self.condition(name)).collect::<Vec<_>>());
            let keys = if spec.when.pose.is_empty() {
                self.plan_keys(spec, &all, &unless)
            } else {
                self.plan_pose(spec, &unless)
            };
            let keys = self.ok(keys).unwrap_or_default();
            let after_ingredients = ingredients.iter().map(|&(shape, _)| self.stage_of(shape) + 1);
            let stage = keys.iter().map(|key| self.stage_in(&key.pose)).chain(after_ingredients).max().unwrap_or(0);
            self.correctives.push(CorrectivePlan { corrective, stage, keys });
        }
    }

    fn check_pose(&mut self, pose: &[(Name, f32)], name: &Name) {
        if pose.iter().all(|(_, value)| *value == 0.0) && self.mistakes.is_empty() {
            let mistake = Diagnostic::error(format!("the pose of `{name}` is the rest pose, which never changes"));
            self.mistakes.push(mistake.at(&name.span).help("give a control a value"));
        }
        for (control, value) in pose {
            if !self.controls_named(control).is_empty() {
                let in_travel = self.logic.controls_taking(control, *value).map(drop);
                self.ok(in_travel.map_err(|mistake| mistake.at(&control.span)));
            }
        }
    }

    /// The channels that a condition names: a shape's or a motion's, or else those at a control's positive end.
    fn condition(&mut self, name: &Name) -> Option<Vec<usize>> {
        let channels = match self.logic.controls_named(name) {
            Ok(controls) if self.channels_of(name).is_empty() => self.most_driven(&controls),
            _ => Some(self.channels_named(name)).filter(|channels| !channels.is_empty())?,
        };
        if channels.is_empty() || channels.iter().any(|&channel| self.channels[channel].signal.is_none()) {
            let mistake = Diagnostic::error(format!("no control drives `{name}`, so this condition never changes"));
            // After another mistake, this is most likely its echo.
            self.mistakes.extend(self.mistakes.is_empty().then(|| mistake.at(&name.span).help("name it in a control")));
            return None;
        }
        Some(channels)
    }

    /// The pieces of the one shape or motion that the positive end of some controls drives most.
    fn most_driven(&self, controls: &[usize]) -> Vec<usize> {
        let gain = |channel: &Channel| controls.iter().map(|&control| channel.driven_by(control, 1.0)).sum::<f32>();
        let most = self.channels.iter().rev().max_by(|a, b| gain(a).total_cmp(&gain(b)));
        let is_piece = |channel: &Channel| gain(channel) > 0.0 && most.is_some_and(|most| most.base == channel.base);
        (0..self.channels.len()).filter(|&channel| is_piece(&self.channels[channel])).collect()
    }

    fn plan_keys(
        &mut self,
        spec: &CorrectiveSpec,
        all: &[Vec<usize>],
        unless: &[Vec<usize>],
    ) -> Result<Vec<KeyPlan>, Diagnostic> {
        let has_both_sides = |channels: &Vec<usize>| {
            Side::BOTH.iter().all(|&side| channels.iter().any(|&channel| self.channels[channel].side() == Some(side)))
        };
        let sense = spec.when.angle.as_ref().map(|(sense, _)| *sense);
        let by_sides = sense.is_some_and(|sense| sense != Sense::Jaw) || all.iter().chain(unless).any(has_both_sides);
        let sides = if spec.split.unwrap_or(by_sides) { Side::BOTH.map(Some).into() } else { vec![None] };
        let angles = self.angles(spec)?;
        let (mut keys, mut taken) = (Vec::new(), self.shape_names());
        for key in 1..angles.len() {
            let pose = self.pose_for(&all.concat(), sense.map(|sense| (sense, angles[key])), &spec.name)?;
            let angle =
                if angles.len() > 2 { format!("_{}", (angles[key] * 10.0).round() / 10.0) } else { String::new() };
            let mut pieces = Vec::new();
            for &side in &sides {
                let mut terms: Vec<Term> = sense.map(|s| self.angle_term(s, side, &angles, key)).into_iter().collect();
                terms.extend(all.iter().map(|channels| self.mean(channels, side, Curve::ramp(0.0, 1.0))));
                terms.extend(unless.iter().map(|channels| self.mean(channels, side, Curve::ramp(1.0, 0.0))));
                self.logic.signals.push(if spec.when.minimum { Signal::Min(terms) } else { Signal::Product(terms) });
                let name = format!("{}{}{}", spec.name, side.map_or("", Side::suffix), angle.replace('.', "p"));
                if taken.contains(&name) {
                    let mistake = Diagnostic::error(format!("there is a shape or corrective named `{name}` already"));
                    return Err(mistake.at(&spec.name.span).help("rename this one"));
                }
                taken.push(name.clone());
                pieces.push((name, side, self.logic.signals.len() - 1));
            }
            let amount = (angles[key] - angles[0]) / (angles[angles.len() - 1] - angles[0]);
            keys.push(KeyPlan { pose, amount, pieces });
        }
        Ok(keys)
    }

    /// One key, which is fully on in a pose, and off if any of its controls is at rest.
    fn plan_pose(&mut self, spec: &CorrectiveSpec, unless: &[Vec<usize>]) -> Result<Vec<KeyPlan>, Diagnostic> {
        let name = spec.name.to_string();
        self.check_pose(&spec.when.pose, &spec.name);
        if spec.split == Some(true) || self.shape_names().contains(&name) {
            let (cause, hint) = match spec.split {
                Some(true) => {
                    (format!("`{name}` is for one pose, so it has no sides"), "take `split` out, or use `all`")
                }
                _ => (format!("there is a shape or corrective named `{name}` already"), "rename this one"),
            };
            return Err(Diagnostic::error(cause).at(&spec.name.span).help(hint));
        }
        let pose =
            Pose { controls: spec.when.pose.iter().map(|(name, to)| (name.to_string(), *to)).collect(), gaze: None };
        let Ok(Inputs { mut controls, .. }) = Inputs::of(&self.logic, &pose) else { return Ok(Vec::new()) };
        // It is the value after limits that the logic reads.
        self.logic.limit(&mut controls);
        let mut terms = Vec::new();
        for (control, value) in controls.into_iter().enumerate().filter(|own| own.1 != 0.0) {
            terms.push(Term {
                signal: self.signal(Signal::Control(control)),
                curve: Curve::peak(value, [0.0, value.signum()]),
            });
        }
        terms.extend(unless.iter().map(|channels| self.mean(channels, None, Curve::ramp(1.0, 0.0))));
        let signal = self.logic.push(match terms.is_empty() {
            true => Signal::Sum(terms),
            false if spec.when.minimum => Signal::Min(terms),
            false => Signal::Product(terms),
        });
        Ok(vec![KeyPlan { pose, amount: 1.0, pieces: vec![(name, None, signal)] }])
    }

    /// Every piece of a shape or corrective that can be shown.
    pub(super) fn shape_names(&self) -> Vec<String> {
        let shapes = self.shapes.iter().flat_map(|shape| &shape.channels).map(|&channel| &self.channels[channel]);
        let correctives = self.correctives.iter().flat_map(|plan| &plan.keys).flat_map(|key| &key.pieces);
        shapes.filter(|c| c.signal.is_some()).map(|c| c.name.clone()).chain(correctives.map(|p| p.0.clone())).collect()
    }

    /// The motion that turns a bone the way that is sensed, and by how many degrees.
    pub(super) fn travel(&self, sense: Sense) -> (&'static str, f32) {
        let bones = &self.spec.bones;
        match sense {
            Sense::Jaw => ("jaw.open", bones.jaw.degrees),
            Sense::LookUp => ("eyes.up", bones.eye_range.up),
            Sense::LookDown => ("eyes.down", bones.eye_range.down),
            Sense::LookLeft => ("eyes.left", bones.eye_range.left),
            Sense::LookRight => ("eyes.right", bones.eye_range.right),
        }
    }

    /// The start and the keys, in degrees. A corrective with no angle has one key all the same.
    fn angles(&self, spec: &CorrectiveSpec) -> Result<Vec<f32>, Diagnostic> {
        let Some((sense, written)) = &spec.when.angle else { return Ok(vec![0.0, 1.0]) };
        let travel = self.travel(*sense).1;
        let angles: Vec<f32> = written.iter().map(|angle| angle.degrees(travel)).collect();
        let mistake = if !self.has_face {
            needs_face("an angle")
        } else if let Some(pair) = angles.windows(2).find(|pair| pair[0] >= pair[1]) {
            Diagnostic::error(format!("the range from {} to {} degrees is empty", pair[0], pair[1]))
                .help("give the angle where it starts to fade in, then greater ones")
        } else if let Some(angle) = angles.iter().find(|&&angle| angle > travel) {
            Diagnostic::error(format!("the bone never turns {angle} degrees: it stops at {travel}"))
                .help("write \"100%\" for its whole travel, or give it more under [bones]")
        } else {
            return Ok(angles);
        };
        Err(mistake.at(&written.span))
    }

    /// Rises from the angle before the key, and gives way to the key after.
    fn angle_term(&mut self, sense: Sense, side: Option<Side>, angles: &[f32], key: usize) -> Term {
        let sign = if matches!(sense, Sense::LookDown | Sense::LookRight) { -1.0 } else { 1.0 };
        let keys =
            (key - 1..angles.len().min(key + 2)).map(|i| [angles[i] * sign + 0.0, if i == key { 1.0 } else { 0.0 }]);
        let eyes = side.map_or(EYES.into(), |side| vec![EYES[side as usize]]).into_iter();
        let sensed: Vec<Signal> = match sense {
            Sense::Jaw => vec![Signal::Twist { bone: JAW, axis: Vec3::X }],
            Sense::LookUp | Sense::LookDown => eyes.map(|bone| Signal::Pitch { bone }).collect(),
            Sense::LookLeft | Sense::LookRight => eyes.map(|bone| Signal::Yaw { bone }).collect(),
        };
        let signals = sensed.into_iter().map(|signal| self.signal(signal)).collect();
        Term { signal: self.mean_of(signals), curve: Curve::through(keys) }
    }

    /// The mean of the channels on `side`, or of all of them if none is on it.
    fn mean(&mut self, channels: &[usize], side: Option<Side>, curve: Curve) -> Term {
        let is_on_side = |channel: usize| side.is_some() && self.channels[channel].side() == side;
        let any_on_side = channels.iter().any(|&channel| is_on_side(channel));
        let chosen = channels.iter().filter(|&&channel| !any_on_side || is_on_side(channel));
        let signals = chosen.filter_map(|&channel| self.channels[channel].signal).collect();
        Term { signal: self.mean_of(signals), curve }
    }

    fn mean_of(&mut self, signals: Vec<usize>) -> usize {
        /// A curve is level beyond its keys, so these lie past any angle or weight.
        const END: f32 = 256.0;
        if let [only] = signals[..] {
            return only;
        }
        let share = Curve::through([-END, 0.0, END].map(|x| [x, x / signals.len() as f32]));
        self.signal(Signal::Sum(signals.into_iter().map(|signal| Term { signal, curve: share.clone() }).collect()))
    }
}

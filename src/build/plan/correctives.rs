//! Wires each corrective's conditions, and finds the pose that brings it on in full.

use glam::Vec3;

use super::{EYES, JAW, Plan, needs_face};
use crate::diag::Diagnostic;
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
            self.check_finish(&spec.finish, &spec.name);
            let ingredients: Vec<_> = spec.recipes.iter().flat_map(|recipe| self.check_recipe(recipe)).collect();
            let conditions = spec.when.all.len() + usize::from(spec.when.angle.is_some());
            let stage = ingredients.iter().map(|&(shape, _)| self.stage_of(shape) + 1).fold(conditions, usize::max);
            let [all, unless] = [&spec.when.all, &spec.when.unless]
                .map(|names| names.iter().filter_map(|name| self.ok(self.condition(name))).collect::<Vec<_>>());
            let keys = self.plan_keys(spec, &all, &unless);
            let keys = self.ok(keys).unwrap_or_default();
            self.correctives.push(CorrectivePlan { corrective, stage, keys });
        }
    }

    /// The channels that a condition names: a shape's or a motion's, or else those at a control's positive end.
    fn condition(&self, name: &Name) -> Result<Vec<usize>, Diagnostic> {
        let channels = self.channels_named(name).or_else(|mistake| {
            let controls = self.logic.controls_named(name).map_err(|_| mistake)?;
            let first_driven = |&control: &usize| {
                let is_driven = |d: &super::channels::Drive| d.control == control && d.curve.at(1.0) != 0.0;
                self.channels.iter().position(|channel| channel.drives.iter().any(is_driven))
            };
            Ok(controls.iter().filter_map(first_driven).collect::<Vec<_>>())
        })?;
        if channels.is_empty() || channels.iter().any(|&channel| self.channels[channel].signal.is_none()) {
            let mistake = Diagnostic::error(format!("no control drives `{name}`, so this condition never changes"));
            return Err(mistake.at(&name.span).help("name it in a control"));
        }
        Ok(channels)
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
        let mut keys = Vec::new();
        for key in 1..angles.len() {
            let mut pose = Pose::default();
            let mut wanted: Vec<(usize, f32)> = all.concat().into_iter().map(|channel| (channel, 1.0)).collect();
            if let Some(sense) = sense {
                let (motion, travel) = self.travel(sense);
                wanted.extend(self.channels_of(motion).into_iter().map(|channel| (channel, angles[key] / travel)));
            }
            wanted.into_iter().try_for_each(|(channel, value)| self.bring_on(channel, value, &mut pose, &spec.name))?;
            let mut pieces = Vec::new();
            for &side in &sides {
                let mut terms: Vec<Term> = sense.map(|s| self.angle_term(s, side, &angles, key)).into_iter().collect();
                terms.extend(all.iter().map(|channels| self.mean(channels, side, Curve::ramp(0.0, 1.0))));
                terms.extend(unless.iter().map(|channels| self.mean(channels, side, Curve::ramp(1.0, 0.0))));
                self.logic.signals.push(if spec.when.minimum { Signal::Min(terms) } else { Signal::Product(terms) });
                let at =
                    if angles.len() > 2 { format!("_{}", (angles[key] * 10.0).round() / 10.0) } else { String::new() };
                let name = format!("{}{}{}", spec.name, side.map_or("", Side::suffix), at.replace('.', "p"));
                if self.shape_names().contains(&name)
                    || keys.iter().any(|k: &KeyPlan| k.pieces.iter().any(|p| p.0 == name))
                {
                    let mistake = Diagnostic::error(format!("there is a shape or corrective named `{name}` already"));
                    return Err(mistake.at(&spec.name.span).help("rename this one"));
                }
                pieces.push((name, side, self.logic.signals.len() - 1));
            }
            let amount = (angles[key] - angles[0]) / (angles[angles.len() - 1] - angles[0]);
            keys.push(KeyPlan { pose, amount, pieces });
        }
        Ok(keys)
    }

    /// Every piece of a shape or corrective that can be shown.
    pub(super) fn shape_names(&self) -> Vec<String> {
        let shapes = self.shapes.iter().flat_map(|shape| &shape.channels).map(|&channel| &self.channels[channel]);
        let correctives = self.correctives.iter().flat_map(|plan| &plan.keys).flat_map(|key| &key.pieces);
        shapes.filter(|c| c.signal.is_some()).map(|c| c.name.clone()).chain(correctives.map(|p| p.0.clone())).collect()
    }

    /// The motion that turns a bone the way that is sensed, and by how many degrees.
    fn travel(&self, sense: Sense) -> (&'static str, f32) {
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

    /// Sets, in `pose`, the control that takes a channel to `value`, or as near as it goes.
    fn bring_on(&self, channel: usize, value: f32, pose: &mut Pose, owner: &Name) -> Result<(), Diagnostic> {
        let channel = &self.channels[channel];
        let settings = channel.drives.iter().map(|drive| (drive.control, input_for(&drive.curve, value)));
        let best = settings.min_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let fail = |cause: String| Diagnostic::error(format!("`{owner}` can never come on: {cause}")).at(&owner.span);
        let Some((control, (input, _))) = best else {
            return Err(fail(format!("no control drives `{}`", channel.name)).help("name it in a control"));
        };
        let name = &self.logic.controls[control].name;
        match pose.controls.insert(name.clone(), input) {
            Some(earlier) if earlier * input < 0.0 => {
                Err(fail(format!("it needs both ends of `{name}` at once")).help("take one of its conditions out"))
            }
            _ => Ok(()),
        }
    }
}

/// The input at which a curve comes nearest to `output`, and by how much it misses.
fn input_for(curve: &Curve, output: f32) -> (f32, f32) {
    let on_piece = |pair: &[[f32; 2]]| {
        let ([x0, y0], [x1, y1]) = (pair[0], pair[1]);
        let x = if y0 == y1 { x0 } else { x0 + (x1 - x0) * ((output - y0) / (y1 - y0)).clamp(0.0, 1.0) };
        (x.clamp(-1.0, 1.0), (curve.at(x) - output).abs())
    };
    curve.0.windows(2).map(on_piece).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0.0, f32::INFINITY))
}

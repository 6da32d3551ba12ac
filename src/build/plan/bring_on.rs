//! Finds the pose that meets a corrective's conditions, which is the pose that it is made on.

use super::{Channel, Plan};
use crate::diag::Diagnostic;
use crate::rig::{Curve, Limit, Pose};
use crate::spec::{Name, Sense};

/// Controls that miss a value by less than this reach it equally well.
const NEAR_ENOUGH: f32 = 1e-4;

impl Plan<'_> {
    /// The pose in which all of `channels` are at 1, and a bone is at an `angle` in degrees.
    pub(super) fn pose_for(
        &self,
        channels: &[usize],
        angle: Option<(Sense, f32)>,
        owner: &Name,
    ) -> Result<Pose, Diagnostic> {
        let mut wanted: Vec<(usize, f32)> = channels.iter().map(|&channel| (channel, 1.0)).collect();
        if let Some((sense, degrees)) = angle {
            let (motion, travel) = self.travel(sense);
            wanted.extend(self.channels_of(motion).into_iter().map(|channel| (channel, degrees / travel)));
        }
        let fail = |cause: String| Diagnostic::error(format!("`{owner}` can never come on: {cause}")).at(&owner.span);
        let name_of = |control: usize| &self.logic.controls[control].name;
        let mut pose = Pose::default();
        for (channel, value) in wanted.into_iter().map(|(channel, value)| (&self.channels[channel], value)) {
            let Some((control, input)) = self.setting_for(channel, value) else {
                return Err(fail(format!("no control drives `{}`", channel.name)).help("name it in a control"));
            };
            if pose.controls.insert(name_of(control).clone(), input).is_some_and(|earlier| earlier * input < 0.0) {
                let cause = format!("it needs both ends of `{}` at once", name_of(control));
                return Err(fail(cause).help("take one of its conditions out"));
            }
        }
        // A control that is held under another takes that one along, as closing the mouth takes an open jaw.
        for limit in self.logic.limits.iter().rev() {
            if let Limit::AtMost { control, by } = *limit
                && let Some(&value) = pose.controls.get(name_of(control))
            {
                pose.controls.entry(name_of(by).clone()).or_insert(value.abs());
            }
        }
        Ok(pose)
    }

    /// The control and its value that take a channel nearest to `value`. Of equals, it is the one that does least else.
    fn setting_for(&self, channel: &Channel, value: f32) -> Option<(usize, f32)> {
        let settings = channel.drives.iter().map(|drive| {
            let (input, miss) = input_for(&drive.curve, value);
            let is_other =
                |other: &&Channel| other.base != channel.base && other.driven_by(drive.control, input) != 0.0;
            (((miss / NEAR_ENOUGH) as u32, self.channels.iter().filter(is_other).count()), (drive.control, input))
        });
        settings.min_by_key(|(rank, _)| *rank).map(|(_, setting)| setting)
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

//! A recording: named numbers in time, and what they do to a rig.

use super::{Cause, Frames, MOST_CHANNELS, MOST_FRAMES, Wiring, room_on};
use crate::diag::{Diagnostic, Result};
use crate::files::excerpt;
use crate::rig::Rig;

/// A channel that varies by less than this is noise about a constant.
const LEAST_MOVE: f32 = 0.002;
/// No tracker overshoots this far, so a channel that does is in another unit.
const FAR_PAST: f32 = 3.0;
/// Frames times channels: the most frames, with the 61 channels of Live Link Face.
const MOST_VALUES: usize = 1 << 26;

#[derive(Default)]
pub(super) struct Channels {
    pub names: Vec<String>,
    /// One for each row, from 0 and never going back.
    pub seconds: Vec<f64>,
    /// For each frame, a value for each name. Before [`Channels::filled`], NaN is one that the file leaves out.
    pub rows: Vec<Vec<f32>>,
    /// Whether they are made from cues, of which a line of speech need not have all.
    pub are_cues: bool,
    /// What was assumed or left out, as the ends of sentences that have named the file.
    pub remarks: Vec<String>,
}

impl Channels {
    pub fn push(&mut self, row: Vec<f32>) -> Result<(), Cause> {
        self.room_for(self.rows.len() + 1)?;
        self.rows.push(row);
        Ok(())
    }

    pub fn room_for(&self, frames: usize) -> Result<(), Cause> {
        let counts = [
            (self.names.len(), MOST_CHANNELS, "channels"),
            (frames, MOST_FRAMES, "frames"),
            (frames.saturating_mul(self.names.len()), MOST_VALUES, "values"),
        ];
        let past = counts.into_iter().find(|(count, most, _)| count > most);
        past.map_or(Ok(()), |(_, most, what)| Err(format!("it has more than {most} {what}")))
    }

    /// With each gap in a channel bridged by a straight line, and its ends held.
    pub fn filled(mut self) -> Result<Self, Cause> {
        if self.rows.is_empty() || self.names.is_empty() {
            return Err(if self.rows.is_empty() { "it has no frames" } else { "it has no channels" }.into());
        }
        self.rows.iter_mut().for_each(|row| row.resize(self.names.len(), f32::NAN));
        let Self { names, seconds, rows, .. } = &mut self;
        for channel in 0..names.len() {
            let known: Vec<usize> = (0..rows.len()).filter(|&frame| !rows[frame][channel].is_nan()).collect();
            for frame in 0..rows.len() {
                if !rows[frame][channel].is_nan() {
                    continue;
                }
                let next = known.partition_point(|&own| own < frame);
                rows[frame][channel] = match (next.checked_sub(1).map(|last| known[last]), known.get(next)) {
                    (Some(a), Some(&b)) if seconds[b] > seconds[a] => {
                        let share = ((seconds[frame] - seconds[a]) / (seconds[b] - seconds[a])) as f32;
                        rows[a][channel] * (1.0 - share) + rows[b][channel] * share
                    }
                    (Some(only), _) | (None, Some(&only)) => rows[only][channel],
                    (None, None) => 0.0,
                };
            }
        }
        Ok(self)
    }

    /// The least and the greatest value of a channel.
    pub fn range(&self, channel: usize) -> [f32; 2] {
        let values = self.rows.iter().map(|row| row[channel]);
        values.fold([f32::INFINITY, f32::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
    }

    /// Whether it goes below 0 by more than a tracker's noise.
    pub fn is_two_way(&self, channel: usize) -> bool {
        self.range(channel)[0] < -0.05
    }

    pub fn frames(&self, label: &str, rig: &Rig, warnings: &mut Vec<Diagnostic>) -> Result<Frames> {
        room_on(rig, self.rows.len()).map_err(|cause| Diagnostic::error(format!("`{label}` is too long: {cause}")))?;
        let wiring = Wiring::new(rig, &self.names);
        if (0..self.names.len()).all(|channel| !wiring.reaches(channel)) {
            let error = Diagnostic::error(format!("no channel of `{label}` is named like a control of the rig"));
            let hint = match self.are_cues {
                true => "lip sync needs the preset `visemes`, `osipa` or `arkit`, or shapes with the names of one",
                false => "a face tracker's take needs the preset `arkit` or `osipa`, or shapes with ARKit's names",
            };
            return Err(error.note(format!("it has {}", self.listed(0..self.names.len()))).help(hint).into());
        }
        warnings.extend(self.remarks.iter().map(|remark| Diagnostic::warning(format!("in `{label}`, {remark}"))));

        let ranges: Vec<[f32; 2]> = (0..self.names.len()).map(|channel| self.range(channel)).collect();
        let is_lost = |channel: usize| !wiring.reaches(channel) && ranges[channel] != [0.0; 2];
        let lost: Vec<usize> = (0..ranges.len()).filter(|&channel| is_lost(channel)).collect();
        if !lost.is_empty() {
            let message = format!("the rig has no control for {} of the channels of `{label}`", lost.len());
            let warning = Diagnostic::warning(message).note(self.listed(lost));
            warnings.push(warning.help("name the controls that each is to set under [inputs] in the rig"));
        }
        let is_far =
            |&channel: &usize| wiring.reaches(channel) && ranges[channel].iter().any(|end| end.abs() > FAR_PAST);
        let far: Vec<usize> = (0..ranges.len()).filter(is_far).collect();
        if !far.is_empty() {
            let message = format!("{} of the channels of `{label}` go far past 1, and are held there", far.len());
            let warning = Diagnostic::warning(message).note(self.listed(far));
            warnings.push(warning.help("for weights from 0 to 100, give `all` a gain of 0.01"));
        }
        let is_still = |&channel: &usize| !is_lost(channel) && ranges[channel][1] - ranges[channel][0] < LEAST_MOVE;
        let still: Vec<usize> = (0..ranges.len()).filter(is_still).collect();
        if !still.is_empty() && !self.are_cues && self.rows.len() > 1 {
            let verb = if still.len() == 1 { "moves" } else { "move" };
            let warning = Diagnostic::warning(format!("{} of the channels of `{label}` never {verb}", still.len()));
            warnings
                .push(warning.note(self.listed(still)).help("that is in the take, and no fault of the rig's shapes"));
        }
        let seconds = self.seconds.iter().map(|&seconds| seconds as f32).collect();
        Ok(Frames { seconds, inputs: self.rows.iter().map(|row| wiring.inputs(row)).collect() })
    }

    fn listed(&self, channels: impl IntoIterator<Item = usize>) -> String {
        /// All of ARKit's.
        const MOST_LISTED: usize = 64;

        let mut names: Vec<String> = channels.into_iter().map(|channel| excerpt(&self.names[channel])).collect();
        if names.len() > MOST_LISTED {
            names.splice(MOST_LISTED.., ["...".into()]);
        }
        names.join(", ")
    }
}

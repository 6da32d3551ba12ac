//! Performances, from any of the files that hold one, as control values in time.
//!
//! ```text
//! table | json | cues -> channels -> adjust (swap, neutral, gain, offset) -> wiring (names to controls) -> frames
//! keys (poses in TOML) --------------------------------------------------------------------------------->
//! ```

mod adjust;
mod channels;
mod clock;
mod cues;
mod json;
mod keys;
mod outline;
mod table;
mod wiring;

use std::path::{Path, PathBuf};

pub(crate) use adjust::Adjustments;
pub(crate) use wiring::Wiring;

use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Inputs;
use crate::files::{self, Cause, number, unreadable};
use crate::rig::{Rig, key_of};
use crate::spec::{KeySpec, TakeSpec};
use channels::Channels;

/// Five hours at 60 frames a second.
const MOST_FRAMES: usize = 1 << 20;
const MOST_CHANNELS: usize = 4096;
/// Frames to a second, for cues and keys. A lip shuts and opens again within a tenth of a second.
const SAMPLE_RATE: f32 = 60.0;
/// An hour of MediaPipe's shapes is 500 MB.
const MOST_FILE_MB: u64 = 2048;

pub(crate) struct Take {
    label: String,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    body: Body,
}

enum Body {
    Channels(Channels),
    Keys { keys: Vec<KeySpec>, fps: f32 },
}

/// A take on one rig. It is never empty.
pub(crate) struct Frames {
    /// From the start, and never going back.
    pub seconds: Vec<f32>,
    pub inputs: Vec<Inputs>,
}

impl Take {
    pub fn read(path: &Path) -> Result<Self> {
        Self::adjusted(path, Adjustments::default())
    }

    /// `over` wins over what a take in TOML says itself.
    pub fn adjusted(path: &Path, over: Adjustments) -> Result<Self> {
        let (label, mut files) = (path.display().to_string(), vec![path.to_owned()]);
        over.check()?;
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let channels = over.apply(recording(path, over.fps)?, &mut files)?;
            return Ok(Self { label, files, body: Body::Channels(channels) });
        }
        let spec = TakeSpec::read(path)?;
        let adjustments = Adjustments::of(&spec).under(over);
        let body = match spec.file {
            Some(file) => {
                files.push(file.value.clone());
                let channels = recording(&file, adjustments.fps).map_err(|error| error.or_at(&file.span))?;
                Body::Channels(adjustments.apply(channels, &mut files)?)
            }
            None if adjustments.changes_channels() => {
                let error = Diagnostic::error(format!("`{label}` is keyed poses, and has no channels to adjust"));
                return Err(error.help("gains, offsets, swaps and a neutral are for a recording").into());
            }
            None => Body::Keys { keys: spec.keys, fps: adjustments.fps.unwrap_or(SAMPLE_RATE) },
        };
        Ok(Self { label, files, body })
    }

    /// Each frame as control values, held within their travel.
    pub fn frames(&self, rig: &Rig, warnings: &mut Vec<Diagnostic>) -> Result<Frames> {
        match &self.body {
            Body::Channels(channels) => channels.frames(&self.label, rig, warnings),
            Body::Keys { keys, fps } => keys::frames(keys, *fps, rig),
        }
    }
}

impl Frames {
    pub fn duration(&self) -> f32 {
        self.seconds.last().copied().unwrap_or_default()
    }

    /// The frame that is nearest to a time.
    pub fn nearest(&self, seconds: f32) -> usize {
        let next = self.seconds.partition_point(|&own| own < seconds).min(self.seconds.len() - 1);
        let last = next.saturating_sub(1);
        if seconds - self.seconds[last] < self.seconds[next] - seconds { last } else { next }
    }

    /// The pose at any time: between two frames, the controls go straight.
    pub fn at(&self, rig: &Rig, seconds: f32) -> Inputs {
        let next = self.seconds.partition_point(|&own| own <= seconds);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.seconds.len() {
            return self.inputs[last].clone();
        }
        let share = (seconds - self.seconds[last]) / (self.seconds[next] - self.seconds[last]);
        self.inputs[last].towards(rig, &self.inputs[next], share)
    }

    /// The time of each frame, once, with more between frames that are far apart, where a jaw would cut its arc.
    pub fn sample_times(&self) -> Vec<f32> {
        /// Any tracker is faster than this, even if it drops a frame.
        const LONGEST_GAP: f32 = 0.07;

        let rate = SAMPLE_RATE.min(MOST_FRAMES as f32 / self.duration());
        let mut times = vec![self.seconds[0]];
        for pair in self.seconds.windows(2) {
            let span = pair[1] - pair[0];
            let steps = if span > LONGEST_GAP { (span * rate).ceil() as usize } else { 1 };
            times.extend((1..steps).map(|step| pair[0] + span * step as f32 / steps as f32).chain([pair[1]]));
        }
        times.dedup_by(|later, earlier| later <= earlier);
        times
    }
}

/// Goes by the contents, since trackers call their files anything.
fn recording(path: &Path, fps: Option<f32>) -> Result<Channels> {
    let bytes = files::read(path, MOST_FILE_MB).map_err(|cause| unreadable(path, &cause))?;
    let text = files::decode(&bytes);
    let read = match text.trim_start().chars().next() {
        None => Err("the file is empty".into()),
        _ if text.contains('\0') => Err("it is not text, in UTF-8 or in UTF-16 with a byte order mark".into()),
        Some('{' | '[') => json::read(&text, fps),
        _ => table::read(&text, fps),
    };
    read.map_err(|cause| {
        let hint = "a take is CSV with a column for each channel; the JSON of Rhubarb, Audio2Face or MediaPipe; \
                    Rhubarb's TSV; or a `.toml` of keyed poses";
        Error::from(unreadable(path, &cause).help(hint))
    })
}

/// Each frame holds a value for every control and target, so a short text can ask for gigabytes.
fn room_on(rig: &Rig, frames: usize) -> Result<(), Cause> {
    /// Five hours on 128 controls.
    const MOST_VALUES: usize = 1 << 27;

    match rig.logic.controls.len().max(rig.targets.len()) {
        each if frames * each > MOST_VALUES => {
            Err(format!("{frames} frames of {each} controls or targets are more than {MOST_VALUES} values"))
        }
        _ => Ok(()),
    }
}

/// Even times from 0 to `duration`, with both ends.
fn even_times(duration: f64, fps: f32) -> Result<Vec<f64>, Cause> {
    /// A last step that is shorter than this share of a frame is only rounding.
    const ROUNDING: f64 = 1e-3;

    let count = (duration * f64::from(fps) - ROUNDING).ceil().max(0.0);
    if count >= MOST_FRAMES as f64 {
        return Err(format!("it lasts {duration} seconds, which is more than {MOST_FRAMES} frames"));
    }
    Ok((0..count as usize).map(|frame| frame as f64 / f64::from(fps)).chain([duration]).collect())
}

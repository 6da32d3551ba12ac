//! Mends a recording before it meets a rig: sides are swapped, then the neutral is taken off, then gain and offset.

use std::path::PathBuf;

use super::channels::Channels;
use super::{key_of, recording};
use crate::diag::{Diagnostic, Error, Result, Span};
use crate::spec::{FRAME_RATES, Name, Neutral, Placed, TakeSpec};

/// Stands for every channel.
const ALL: &str = "all";

/// Something that was asked for, with its place if that is in a text.
type Asked<T> = (T, Option<Span>);

#[derive(Default)]
pub(crate) struct Adjustments {
    pub fps: Option<f32>,
    pub swaps: Vec<Asked<String>>,
    pub neutral: Option<Asked<Neutral>>,
    /// Where two name one channel, the later wins.
    pub gains: Vec<(Asked<String>, f32)>,
    pub offsets: Vec<(Asked<String>, f32)>,
}

impl Adjustments {
    pub(super) fn of(spec: &TakeSpec) -> Self {
        fn asked<T: Clone>(placed: &Placed<T>) -> Asked<T> {
            (placed.value.clone(), Some(placed.span.clone()))
        }
        let numbers = |list: &[(Name, f32)]| list.iter().map(|(name, number)| (asked(name), *number)).collect();
        Self {
            fps: spec.fps,
            swaps: spec.swaps.iter().map(asked).collect(),
            neutral: spec.neutral.as_ref().map(asked),
            gains: numbers(&spec.gains),
            offsets: numbers(&spec.offsets),
        }
    }

    pub(super) fn under(self, over: Self) -> Self {
        Self {
            fps: over.fps.or(self.fps),
            swaps: [self.swaps, over.swaps].concat(),
            neutral: over.neutral.or(self.neutral),
            gains: [self.gains, over.gains].concat(),
            offsets: [self.offsets, over.offsets].concat(),
        }
    }

    pub(super) fn changes_channels(&self) -> bool {
        !(self.swaps.is_empty() && self.neutral.is_none() && self.gains.is_empty() && self.offsets.is_empty())
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(fps) = self.fps.filter(|fps| !FRAME_RATES.contains(fps)) {
            let error = Diagnostic::error(format!("a take cannot have {fps} frames to a second"));
            return Err(error.help(format!("give from {} to {}", FRAME_RATES.start(), FRAME_RATES.end())).into());
        }
        match self.gains.iter().chain(&self.offsets).find(|(_, number)| !number.is_finite()) {
            Some(((name, _), number)) => Err(Error::new(format!("`{name}` cannot be adjusted by {number}"))),
            None => Ok(()),
        }
    }

    /// Adds to `files` any that it reads.
    pub(super) fn apply(&self, mut channels: Channels, files: &mut Vec<PathBuf>) -> Result<Channels> {
        let count = channels.names.len();
        let neutral = self.neutral.as_ref().map(|(neutral, span)| {
            neutral_of(neutral, &channels, self.fps, files).map_err(|error| placed(error, span.as_ref()))
        });
        let neutral = neutral.transpose()?.unwrap_or_else(|| vec![0.0; count]);
        let sources = self.sources(&channels.names)?;
        let [gains, offsets] = [(&self.gains, 1.0), (&self.offsets, 0.0)].map(|(list, usual)| {
            let mut numbers = vec![usual; count];
            Error::gather(list.iter().map(|(name, number)| {
                named(name, &channels.names).map(|own| own.into_iter().for_each(|channel| numbers[channel] = *number))
            }))
            .map(|_| numbers)
        });
        let (gains, offsets) = (gains?, offsets?);
        // A weight that is never negative must not become so, since that would drive the opposite of what it names.
        let floors: Vec<f32> = (0..count).map(|own| if channels.is_two_way(own) { f32::MIN } else { 0.0 }).collect();
        for row in &mut channels.rows {
            let value = |(channel, &source): (usize, &usize)| {
                let adjusted = calibrated(row[source], neutral[source]) * gains[channel] + offsets[channel];
                adjusted.clamp(if gains[channel] < 0.0 { f32::MIN } else { floors[source] }, f32::MAX)
            };
            *row = sources.iter().enumerate().map(value).collect();
        }
        Ok(channels)
    }

    /// For each channel, the one whose values it is to have.
    fn sources(&self, names: &[String]) -> Result<Vec<usize>> {
        let keys: Vec<String> = names.iter().map(|name| key_of(name)).collect();
        let twin = |channel: usize| {
            let other = |(own, other)| Some(format!("{}{other}", keys[channel].strip_suffix::<&str>(own)?));
            let twin = [("left", "right"), ("right", "left")].into_iter().find_map(other)?;
            Some([channel, keys.iter().position(|key| *key == twin)?])
        };
        let mut sources: Vec<usize> = (0..names.len()).collect();
        Error::gather(self.swaps.iter().map(|asked| {
            let pairs: Vec<[usize; 2]> = named(asked, names)?.into_iter().filter_map(twin).collect();
            if pairs.is_empty() {
                let error = Diagnostic::error(format!("`{}` has no other side to swap with", asked.0));
                return Err(placed(error.help("the take must have both a left and a right").into(), asked.1.as_ref()));
            }
            pairs.into_iter().for_each(|[a, b]| (sources[a], sources[b]) = (b, a));
            Ok(())
        }))?;
        Ok(sources)
    }
}

/// The channel of that name in any spelling, both sides of that stem, or all.
fn named((name, span): &Asked<String>, names: &[String]) -> Result<Vec<usize>> {
    let wanted = key_of(name);
    let is_it = |own: &str| wanted == ALL || matches!(key_of(own).strip_prefix(&wanted), Some("" | "left" | "right"));
    let found: Vec<usize> = (0..names.len()).filter(|&channel| is_it(&names[channel])).collect();
    if found.is_empty() {
        return Err(placed(Diagnostic::unknown("channel of the take", name, names).into(), span.as_ref()));
    }
    Ok(found)
}

fn placed(error: Error, span: Option<&Span>) -> Error {
    span.into_iter().fold(error, Error::or_at)
}

/// Takes the neutral to 0, and leaves 1 and -1 where they are.
fn calibrated(value: f32, neutral: f32) -> f32 {
    /// A channel that rests near an end has little room left, and stretching that would only show its noise.
    const LEAST_ROOM: f32 = 0.25;

    (value - neutral) / (1.0 - neutral * (value - neutral).signum()).max(LEAST_ROOM)
}

/// What each channel reads when the face is at rest.
fn neutral_of(neutral: &Neutral, take: &Channels, fps: Option<f32>, files: &mut Vec<PathBuf>) -> Result<Vec<f32>> {
    /// Any one muscle is slack for at least this share of a performance.
    const SLACK_SHARE: f32 = 0.2;

    let channels = 0..take.names.len();
    Ok(match neutral {
        Neutral::Auto => {
            let share = |channel: usize| if take.is_two_way(channel) { 0.5 } else { SLACK_SHARE };
            channels.map(|channel| quantile(&take.rows, channel, share(channel))).collect()
        }
        &Neutral::Seconds([from, to]) => {
            let duration = take.seconds[take.seconds.len() - 1];
            if !(from >= 0.0 && from <= to && f64::from(from) <= duration) {
                let error = Diagnostic::error(format!("the take has no neutral from {from} to {to} seconds"));
                return Err(error.help(format!("it runs from 0 to {duration:.2}")).into());
            }
            let first = take.seconds.partition_point(|&own| own < f64::from(from));
            let end = take.seconds.partition_point(|&own| own <= f64::from(to)).max(first + 1);
            channels.map(|channel| quantile(&take.rows[first..end], channel, 0.5)).collect()
        }
        Neutral::Take(path) => {
            files.push(path.clone());
            let other = recording(path, fps)?;
            let keys: Vec<String> = other.names.iter().map(|name| key_of(name)).collect();
            let twins: Vec<Option<usize>> = take
                .names
                .iter()
                .map(|name| key_of(name))
                .map(|name| keys.iter().position(|key| *key == name))
                .collect();
            if twins.iter().all(Option::is_none) {
                return Err(Error::new(format!("the neutral `{}` has none of the take's channels", path.display())));
            }
            twins.into_iter().map(|twin| twin.map_or(0.0, |twin| quantile(&other.rows, twin, 0.5))).collect()
        }
    })
}

fn quantile(rows: &[Vec<f32>], channel: usize, share: f32) -> f32 {
    let mut values: Vec<f32> = rows.iter().map(|row| row[channel]).collect();
    *values.select_nth_unstable_by(((rows.len() - 1) as f32 * share).round() as usize, f32::total_cmp).1
}

//! The ways in which a recording says when each frame is.

use super::{Cause, number};
use crate::files::excerpt;

/// For a recording that only counts its frames.
const USUAL_FPS: f32 = 30.0;
/// The frames that a timecode can count to a second. Live Link Face counts the last.
const TIMECODE_RATES: [f64; 6] = [24.0, 25.0, 30.0, 48.0, 50.0, 60.0];
const DAY_SECONDS: f64 = 86_400.0;

/// What a column or a key of times holds, from the most telling to the least.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Unit {
    /// Or a timecode.
    Seconds,
    Milliseconds,
    /// Either of those or microseconds, by the size of its steps.
    Stamp,
    Frames,
}

impl Unit {
    /// By a folded name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "time" | "times" | "timecode" | "seconds" | "second" | "secs" | "timeseconds" | "timesec" => Self::Seconds,
            "ms" | "timems" | "timestampms" | "milliseconds" => Self::Milliseconds,
            "timestamp" => Self::Stamp,
            "frame" | "frameindex" | "framenumber" => Self::Frames,
            _ => return None,
        })
    }
}

/// A time as it is written.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// In the clock's unit.
    value: f64,
    /// What a timecode has after its seconds.
    frames: Option<f64>,
    /// The line or the frame of the file.
    place: usize,
}

impl Stamp {
    pub fn plain(value: f64, place: usize) -> Self {
        Self { value, frames: None, place }
    }

    /// A number, `MM:SS.s`, `HH:MM:SS.s`, or `HH:MM:SS:FF.f`.
    pub fn parse(text: &str, place: usize) -> Result<Self, Cause> {
        let fields: Option<Vec<f64>> = text.split([':', ';']).map(number).collect();
        let (value, frames) = match *fields.unwrap_or_default() {
            [value] => (value, None),
            [minutes, seconds] => (60.0 * minutes + seconds, None),
            [hours, minutes, seconds] => (3600.0 * hours + 60.0 * minutes + seconds, None),
            [hours, minutes, seconds, frames] => (3600.0 * hours + 60.0 * minutes + seconds, Some(frames)),
            _ => return Err(format!("`{}` is no time", excerpt(text))),
        };
        Ok(Self { value, frames, place })
    }
}

/// Seconds from the first of `stamps`, which is not empty. `places` says what those are counted in.
pub(super) fn seconds(
    stamps: &[Stamp],
    unit: Unit,
    fps: Option<f32>,
    places: &str,
    remarks: &mut Vec<String>,
) -> Result<Vec<f64>, Cause> {
    /// No tracker is so slow as to take this many seconds for a frame, or so fast as to take fewer milliseconds.
    const LEAST_MILLISECONDS: f64 = 4.0;
    /// Past this, the times that a clip can hold are further apart than frames are.
    const MOST_SECONDS: f64 = 100_000.0;

    let step = (stamps[stamps.len() - 1].value - stamps[0].value) / (stamps.len() - 1).max(1) as f64;
    let scale = match unit {
        Unit::Stamp if step < LEAST_MILLISECONDS => 1.0,
        Unit::Stamp if step >= 1000.0 * LEAST_MILLISECONDS => 1e-6,
        Unit::Seconds => {
            if step >= LEAST_MILLISECONDS && stamps.len() > 2 {
                remarks
                    .push(format!("the frames are {step:.0} seconds apart; if those are milliseconds, call them `ms`"));
            }
            1.0
        }
        Unit::Milliseconds | Unit::Stamp => 0.001,
        Unit::Frames => {
            if fps.is_none() && stamps.len() > 1 {
                let hint = "`bake --fps` sets it, or `fps` in a TOML that names the `file`";
                remarks.push(format!("the frames have no times, so {USUAL_FPS} to a second is assumed; {hint}"));
            }
            1.0 / f64::from(fps.unwrap_or(USUAL_FPS))
        }
    };
    let rate = fps.map_or_else(|| timecode_rate(stamps), |fps| f64::from(fps).round().max(1.0));
    match stamps.iter().filter_map(|stamp| stamp.frames).reduce(f64::max) {
        Some(most) if most >= rate => {
            return Err(format!(
                "its timecode counts to frame {}, so its rate is not {rate}; leave out `fps`",
                most.floor()
            ));
        }
        None if fps.is_some() && unit != Unit::Frames => {
            remarks.push("the frames have times, so `fps` does nothing".into())
        }
        _ => {}
    }
    let time = |stamp: &Stamp| stamp.frames.map_or(stamp.value * scale, |frames| stamp.value + frames / rate);
    let mut seconds = vec![0.0];
    for pair in stamps.windows(2) {
        let step = time(&pair[1]) - time(&pair[0]);
        let is_past_midnight = pair[1].frames.is_some() && step < -DAY_SECONDS / 2.0;
        let step = if is_past_midnight { step + DAY_SECONDS } else { step };
        if step < 0.0 {
            return Err(format!("{places} {}: its time is before that of the frame before it", pair[1].place));
        }
        let now = seconds[seconds.len() - 1] + step;
        if now > MOST_SECONDS {
            return Err(format!("{places} {}: it is more than {MOST_SECONDS} seconds after the first", pair[1].place));
        }
        seconds.push(now);
    }
    Ok(seconds)
}

/// The least usual rate that has room for every frame number. Within one second there is no telling.
fn timecode_rate(stamps: &[Stamp]) -> f64 {
    let most = stamps.iter().filter_map(|stamp| stamp.frames).fold(0.0, f64::max).floor();
    let wraps = stamps.iter().any(|stamp| stamp.value != stamps[0].value);
    let rates = if wraps { &TIMECODE_RATES[..] } else { &TIMECODE_RATES[TIMECODE_RATES.len() - 1..] };
    rates.iter().copied().find(|&rate| rate > most).unwrap_or(most + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(texts: &[&str], unit: Unit) -> Result<Vec<f64>, Cause> {
        let stamps: Vec<Stamp> = texts.iter().zip(1..).map(|(text, line)| Stamp::parse(text, line).unwrap()).collect();
        let seconds = seconds(&stamps, unit, None, "line", &mut Vec::new())?;
        Ok(seconds.into_iter().map(|seconds| (seconds * 1e4).round() / 1e4).collect())
    }

    #[test]
    fn a_timecode_counts_frames_at_the_rate_that_it_wraps_at() {
        assert_eq!(
            read(&["16:55:51:58.5", "16:55:52:00.5", "16:55:52:30.5"], Unit::Seconds).unwrap(),
            [0.0, 0.0333, 0.5333]
        );
        assert_eq!(read(&["00:00:00:24", "00:00:01:00"], Unit::Seconds).unwrap(), [0.0, 0.04]);
        assert_eq!(read(&["23:59:59:29", "00:00:00:00"], Unit::Seconds).unwrap(), [0.0, 0.0333]);
        assert_eq!(read(&["01:00:00:00", "01:00:00:06"], Unit::Seconds).unwrap(), [0.0, 0.1]);
    }

    #[test]
    fn a_stamp_is_seconds_or_milliseconds_by_its_steps() {
        assert_eq!(read(&["1000", "1033"], Unit::Stamp).unwrap(), [0.0, 0.033]);
        assert_eq!(read(&["1700000000.5", "1700000000.75"], Unit::Stamp).unwrap(), [0.0, 0.25]);
    }

    #[test]
    fn time_cannot_go_back() {
        assert!(read(&["0", "2", "1"], Unit::Seconds).unwrap_err().starts_with("line 3"));
    }
}

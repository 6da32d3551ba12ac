//! A recorded performance: a CSV file with a row for each frame and a column for each channel.

use std::path::Path;

use super::obj::text::{decode, excerpt};
use super::{Cause, failure, files};
use crate::diag::{Diagnostic, Result};
use crate::eval::Inputs;
use crate::rig::{Logic, folded};

/// Five hours at 60 frames a second.
const MOST_FRAMES: usize = 1 << 20;
const MOST_CHANNELS: usize = 4096;

/// Columns that trackers write and that are no shapes: the time, a count, and the turns of the head and the eyes.
const OTHER_COLUMNS: [&str; 7] = ["", "time", "timecode", "seconds", "frame", "index", "blendshapecount"];
const TURNS: [&str; 3] = ["yaw", "pitch", "roll"];

pub(crate) struct Take {
    label: String,
    channels: Vec<String>,
    /// For each frame, a value for each channel.
    values: Vec<Vec<f32>>,
}

impl Take {
    pub fn read(path: &Path) -> Result<Self> {
        let read = files::read(path).and_then(|bytes| parse(&decode(&bytes)));
        let (channels, values) = read.map_err(|cause| {
            failure(path, &cause)
                .help("a take is a CSV file whose first row names its channels, as Live Link Face's is")
        })?;
        Ok(Self { label: path.display().to_string(), channels, values })
    }

    /// Each frame as control values, held within their travel. A channel sets the control of its name in any
    /// spelling, or both sides of a pair that has only that stem.
    pub fn frames(&self, logic: &Logic, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Inputs>> {
        let names: Vec<String> = logic.controls.iter().map(|control| folded(&control.name)).collect();
        let controls_of = |channel: &String| {
            let ending_in = |ends: &[&str]| -> Vec<usize> {
                let is_it = |name: &str| name.strip_prefix(&folded(channel)).is_some_and(|end| ends.contains(&end));
                (0..names.len()).filter(|&control| is_it(&names[control])).collect()
            };
            let spelt = || Some(ending_in(&[""])).filter(|own| !own.is_empty());
            logic.controls_named(channel).ok().or_else(spelt).unwrap_or_else(|| ending_in(&["left", "right"]))
        };
        let wiring: Vec<Vec<usize>> = self.channels.iter().map(controls_of).collect();
        let is_lost =
            |&channel: &usize| wiring[channel].is_empty() && self.values.iter().any(|row| row[channel] != 0.0);
        let lost: Vec<&str> =
            (0..wiring.len()).filter(is_lost).map(|channel| self.channels[channel].as_str()).collect();
        if wiring.iter().all(Vec::is_empty) {
            let error = Diagnostic::error(format!("no channel of `{}` is named like a control of the rig", self.label));
            return Err(error.help("a face tracker's take needs the preset `arkit`, or shapes with its names").into());
        }
        if !lost.is_empty() {
            let message = format!("the rig has no control for {} of the channels of `{}`", lost.len(), self.label);
            warnings.push(Diagnostic::warning(message).note(lost.join(", ")));
        }
        let frame = |row: &Vec<f32>| {
            let mut inputs = Inputs::rest(logic);
            for (&control, value) in wiring.iter().zip(row).flat_map(|(own, value)| own.iter().map(move |c| (c, value)))
            {
                inputs.controls[control] = value.clamp(logic.controls[control].min, logic.controls[control].max);
            }
            inputs
        };
        Ok(self.values.iter().map(frame).collect())
    }
}

fn parse(text: &str) -> Result<(Vec<String>, Vec<Vec<f32>>), Cause> {
    /// A spreadsheet may put a title above the names.
    const FIRST_LINES: usize = 8;

    let count = |delimiter: &u8| text.lines().take(FIRST_LINES).flat_map(str::bytes).filter(|b| b == delimiter).count();
    // Where commas are decimal, there are as many of them as of the true delimiter.
    let delimiter = [b';', b'\t'].into_iter().find(|d| count(d) > count(&b',') / 2).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let number = |field: &str| field.replace(',', ".").parse::<f32>().ok().filter(|value| value.is_finite());
    let (mut columns, mut values): (Vec<(usize, String)>, Vec<Vec<f32>>) = Default::default();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| error.to_string())?;
        let line = record.position().map_or(0, csv::Position::line);
        if record.iter().all(str::is_empty) {
            continue;
        }
        if values.is_empty() && record.iter().all(|field| number(field).is_none()) {
            let is_channel = |name: &str| {
                let name = folded(name);
                let is_turn = TURNS
                    .iter()
                    .any(|turn| name.strip_suffix(turn).is_some_and(|of| of == "head" || of.ends_with("teye")));
                !is_turn && !OTHER_COLUMNS.contains(&name.as_str())
            };
            columns = record.iter().map(String::from).enumerate().filter(|(_, name)| is_channel(name)).collect();
            continue;
        }
        if columns.is_empty() {
            return Err(format!("line {line} has numbers, and no row before it names a channel"));
        }
        if columns.len() > MOST_CHANNELS || values.len() == MOST_FRAMES {
            return Err(format!("it has more than {MOST_CHANNELS} channels or {MOST_FRAMES} frames"));
        }
        let value = |(column, name): &(usize, String)| {
            let field = record.get(*column).ok_or_else(|| format!("line {line} ends before `{}`", excerpt(name)))?;
            number(field)
                .ok_or_else(|| format!("line {line}: `{}` under `{}` is no number", excerpt(field), excerpt(name)))
        };
        values.push(columns.iter().map(value).collect::<Result<_, _>>()?);
    }
    if values.is_empty() {
        return Err("it has no frames".into());
    }
    Ok((columns.into_iter().map(|(_, name)| name).collect(), values))
}

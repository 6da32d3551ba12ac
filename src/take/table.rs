//! Takes in rows and columns: Live Link Face's, Audio2Face's and plain CSV, and Rhubarb's TSV.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::channels::Channels;
use super::clock::{self, Stamp, Unit};
use super::cues::{self, Cue};
use super::{Cause, MOST_CHANNELS, number};
use crate::files::excerpt;
use crate::rig::folded;

/// Columns that trackers write and that are neither shapes nor times.
const OTHER_COLUMNS: [&str; 4] = ["", "index", "blendshapecount", "neutral"];
const TURNS: [&str; 3] = ["yaw", "pitch", "roll"];

/// What the row of names says of the rows under it.
#[derive(Default)]
struct Header {
    width: usize,
    clock: Option<(usize, Unit)>,
    channels: Vec<usize>,
    head_turns: Vec<usize>,
}

pub(super) fn read(text: &str, fps: Option<f32>) -> Result<Channels, Cause> {
    let (mut reader, delimiter) = (csv::ReaderBuilder::new(), delimiter(text));
    let frames = count_frames(text, delimiter)?;
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut header, mut channels, mut stamps, mut cues) = (Header::default(), Channels::default(), vec![], vec![]);
    let (mut turns_head, mut short_rows) = (false, 0);
    // For each channel with text in it, the first line that has some.
    let mut texts: BTreeMap<usize, (usize, String)> = BTreeMap::new();
    for record in reader.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| error.to_string())?;
        let line = record.position().map_or(0, csv::Position::line) as usize;
        let on_line = |cause: Cause| format!("line {line}: {cause}");
        if record.iter().all(str::is_empty) || record.len() == 1 && record[0].starts_with('#') && !stamps.is_empty() {
            continue;
        }
        channels.room_for(frames)?;
        if stamps.is_empty() && (!cues.is_empty() || is_cue(&record)) {
            let start = number(&record[0]).ok_or_else(|| on_line(format!("`{}` is no time", excerpt(&record[0]))))?;
            cues.push(Cue::new(start, None, record.get(1).unwrap_or_default()).map_err(on_line)?);
            continue;
        }
        if stamps.is_empty() && record.iter().all(|field| Stamp::parse(field, line).is_err()) {
            // A title may come before the names, and a row of units or a comment after them.
            let other = Header::of(&record);
            if (other.clock.is_some(), other.channels.len()) >= (header.clock.is_some(), header.channels.len()) {
                channels.names = other.channels.iter().map(|&column| record[column].into()).collect();
                header = other;
            }
            continue;
        }
        if header.channels.is_empty() {
            return Err(format!("line {line} has numbers, and no row before it names a channel"));
        }
        if record.iter().skip(header.width).any(|field| !field.is_empty()) {
            return Err(format!("line {line} has more cells than there are names; is a decimal comma splitting one?"));
        }
        // Its last cell may be cut too, so none is trusted.
        let is_short = header.channels.iter().any(|&column| column >= record.len());
        short_rows += usize::from(is_short);
        let value = |(channel, &column): (usize, &usize)| match record.get(column).filter(|_| !is_short) {
            None | Some("" | "nan" | "NaN") => f32::NAN,
            Some(field) => number(field).map_or_else(
                || {
                    texts.entry(channel).or_insert_with(|| (line, excerpt(field)));
                    f32::NAN
                },
                |value| value as f32,
            ),
        };
        channels.push(header.channels.iter().enumerate().map(value).collect())?;
        stamps.push(match header.clock {
            Some((column, _)) => Stamp::parse(record.get(column).unwrap_or_default(), line).map_err(on_line)?,
            None => Stamp::plain(stamps.len() as f64, line),
        });
        turns_head |= header.head_turns.iter().filter_map(|&c| number(record.get(c)?)).any(|turn| turn != 0.0);
    }
    if !cues.is_empty() {
        return cues::blend(cues, None, fps);
    }
    if !stamps.is_empty() {
        let unit = header.clock.map_or(Unit::Frames, |(_, unit)| unit);
        channels.seconds = clock::seconds(&stamps, unit, fps, "line", &mut channels.remarks)?;
    }
    // A column of nothing but text is somebody's notes.
    for (channel, (line, text)) in texts.into_iter().rev() {
        let name = excerpt(&channels.names.remove(channel));
        if channels.rows.iter_mut().any(|row| !row.remove(channel).is_nan()) {
            return Err(format!("line {line}: `{text}` under `{name}` is no number"));
        }
        channels.remarks.push(format!("the column `{name}` has no numbers, and is left out"));
    }
    if short_rows > 0 {
        if short_rows == stamps.len() {
            return Err("every row has fewer cells than there are names".into());
        }
        channels.remarks.push(format!("{short_rows} of {} rows are cut short, and are bridged", stamps.len()));
    }
    channels.remarks.extend(turns_head.then(|| "the turns of the head are left out".into()));
    channels.filled()
}

/// The lines that start with a number. A row that is too wide is refused here, before its cells are allocated.
fn count_frames(text: &str, delimiter: u8) -> Result<usize, Cause> {
    /// A spreadsheet may write out all its columns, of which Excel has this many.
    const MOST_CELLS: usize = 4 * MOST_CHANNELS;

    let mut frames = 0;
    for line in text.split(['\n', '\r']) {
        if line.len() > MOST_CELLS && line.bytes().filter(|&byte| byte == delimiter).count() > MOST_CELLS {
            return Err(format!("it has more than {MOST_CHANNELS} channels"));
        }
        frames += usize::from(line.starts_with(|first: char| first.is_ascii_digit()));
    }
    Ok(frames)
}

fn delimiter(text: &str) -> u8 {
    /// A spreadsheet may put a title above the names.
    const FIRST_LINES: usize = 8;

    let count = |delimiter: &u8| text.lines().take(FIRST_LINES).flat_map(str::bytes).filter(|b| b == delimiter).count();
    // Where commas are decimal, there are as many of them as of the true delimiter.
    [b';', b'\t'].into_iter().find(|d| count(d) > count(&b',') / 2).unwrap_or(b',')
}

/// A time and one letter.
fn is_cue(record: &StringRecord) -> bool {
    let is_letter = |field: &str| matches!(field.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    number(&record[0]).is_some() && record.get(1).is_some_and(is_letter) && record.iter().skip(2).all(str::is_empty)
}

impl Header {
    fn of(record: &StringRecord) -> Self {
        let mut header = Self { width: record.len(), ..Self::default() };
        for (column, name) in record.iter().map(folded).enumerate() {
            match (Unit::named(&name), TURNS.iter().find_map(|turn| name.strip_suffix(turn))) {
                (Some(unit), _) if header.clock.is_none_or(|(_, best)| unit < best) => {
                    header.clock = Some((column, unit))
                }
                (Some(_), _) | (_, Some("lefteye" | "righteye")) => {}
                (_, Some("head")) => header.head_turns.push(column),
                _ if OTHER_COLUMNS.contains(&name.as_str()) => {}
                _ => header.channels.push(column),
            }
        }
        header
    }
}

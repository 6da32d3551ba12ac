//! Takes in JSON: Rhubarb's cues, Audio2Face's matrix, and the results of MediaPipe's face landmarker.
//!
//! Keys are matched in any spelling, since each of MediaPipe's languages has its own, and numbers may be strings.

use indexmap::IndexSet;
use serde_json::Value;
use serde_json::value::RawValue;

use super::channels::Channels;
use super::clock::{self, Stamp, Unit};
use super::cues::{self, Cue};
use super::outline::{Outline, is_spelling, whole};
use super::{Cause, number};
use crate::mesh::items;
use crate::rig::folded;

pub(super) fn read(text: &str, fps: Option<f32>) -> Result<Channels, Cause> {
    let values = Outline::stream(text)?;
    let [only] = values[..] else { return mediapipe(&values, fps) };
    let root = Outline::of(only)?;
    let stated = ["exportfps", "fps", "framerate"].into_iter().find_map(|name| numeric(&root.value(name).ok()?));
    if let Some(stated) = stated.filter(|&stated| !(1.0..=1000.0).contains(&stated)) {
        return Err(format!("it cannot have {stated} frames to a second"));
    }
    let rate = fps.or(stated.map(|fps| fps as f32));
    match (root.list("mouthcues")?, root.list("weightmat")?) {
        (Some(cues), _) => rhubarb(&cues, numeric(key(&root.value("metadata")?, "duration")), fps),
        (_, Some(rows)) => audio2face(&rows, items(&root.value("facsnames")?), rate),
        _ if !root.items.is_empty() => mediapipe(&root.items, rate),
        _ => mediapipe(&root.list("frames")?.or(root.list("results")?).unwrap_or(values), rate),
    }
}

fn rhubarb(cues: &[&RawValue], duration: Option<f64>, fps: Option<f32>) -> Result<Channels, Cause> {
    let cue = |(index, cue): (usize, &&RawValue)| {
        let cue = &whole(cue)?;
        let start = numeric(key(cue, "start")).ok_or_else(|| format!("cue {index} has no `start` in seconds"))?;
        Cue::new(start, numeric(key(cue, "end")), key(cue, "value").as_str().unwrap_or_default())
            .map_err(|cause| format!("cue {index}: {cause}"))
    };
    cues::blend(cues.iter().enumerate().map(cue).collect::<Result<_, _>>()?, duration, fps)
}

fn audio2face(rows: &[&RawValue], names: &[Value], fps: Option<f32>) -> Result<Channels, Cause> {
    let names: Option<Vec<String>> = names.iter().map(|name| name.as_str().map(String::from)).collect();
    let names = names.filter(|names| !names.is_empty()).ok_or("it has `weightMat`, and no names in `facsNames`")?;
    let mut channels = Channels { names, ..Channels::default() };
    channels.room_for(rows.len())?;
    for (frame, row) in rows.iter().enumerate() {
        let values: Option<Vec<f32>> = items(&whole(row)?).iter().map(|value| Some(numeric(value)? as f32)).collect();
        let count = channels.names.len();
        let values = values.filter(|values| values.len() == count);
        channels.push(values.ok_or_else(|| format!("frame {frame} is not a list of {count} numbers"))?)?;
    }
    timed(channels, &[], fps)
}

fn mediapipe(results: &[&RawValue], fps: Option<f32>) -> Result<Channels, Cause> {
    let (mut channels, mut names, mut stamps) = (Channels::default(), IndexSet::new(), Vec::new());
    let mut faceless = 0;
    for (frame, result) in results.iter().enumerate() {
        let (result, mut row) = (&whole(result)?, vec![f32::NAN; names.len()]);
        for category in categories(result) {
            let name = key(category, "categoryname").as_str().or(key(category, "label").as_str());
            let (name, score) = (name.zip(numeric(key(category, "score"))))
                .ok_or_else(|| format!("a category of frame {frame} lacks its `categoryName` or its `score`"))?;
            if name != "_neutral" {
                let (channel, is_new) = names.insert_full(name.to_owned());
                channels.names.extend(is_new.then(|| name.into()));
                row.resize(names.len(), f32::NAN);
                row[channel] = score as f32;
            }
        }
        faceless += usize::from(row.iter().all(|value| value.is_nan()));
        channels.room_for(results.len())?;
        channels.push(row)?;
        let entries = result.as_object().into_iter().flatten();
        let times = entries.filter_map(|(name, value)| Some((Unit::named(&folded(name))?, numeric(value)?)));
        let best = times.reduce(|best, other| if other.0 < best.0 { other } else { best });
        stamps.push(best.map(|(unit, value)| (unit, Stamp::plain(value, frame))));
    }
    if names.is_empty() {
        return Err("it has no `mouthCues`, no `weightMat`, and no `faceBlendshapes` with categories".into());
    }
    if faceless > 0 {
        channels.remarks.push(format!("{faceless} of {} frames have no face, and are bridged", results.len()));
    }
    if let Some(frame) = stamps.iter().position(Option::is_none).filter(|_| stamps.iter().any(Option::is_some)) {
        return Err(format!("frame {frame} has no time, and others have"));
    }
    timed(channels, &Vec::from_iter(stamps.into_iter().flatten()), fps)
}

/// Those of the first face: the web's result has them under a key, and Python's as a bare list.
fn categories(result: &Value) -> &[Value] {
    let faces = [result, key(result, "result")].map(|holder| key(holder, "faceblendshapes"));
    let face = faces.into_iter().find_map(|faces| faces.get(0)).unwrap_or(result);
    items(if face.is_array() { face } else { key(face, "categories") })
}

/// With no `stamps`, the frames are counted.
fn timed(mut channels: Channels, stamps: &[(Unit, Stamp)], fps: Option<f32>) -> Result<Channels, Cause> {
    let stamp = |frame: usize| stamps.get(frame).map_or(Stamp::plain(frame as f64, frame), |own| own.1);
    let all: Vec<Stamp> = (0..channels.rows.len()).map(stamp).collect();
    if !all.is_empty() {
        let unit = stamps.first().map_or(Unit::Frames, |first| first.0);
        channels.seconds = clock::seconds(&all, unit, fps, "frame", &mut channels.remarks)?;
    }
    channels.filled()
}

/// What an object has under any spelling of a folded name, or null.
fn key<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut entries = object.as_object().into_iter().flatten();
    entries.find(|(own, _)| is_spelling(own, name)).map_or(&Value::Null, |(_, value)| value)
}

fn numeric(value: &Value) -> Option<f64> {
    value.as_f64().filter(|value| value.abs() <= f64::from(f32::MAX)).or_else(|| number(value.as_str()?))
}

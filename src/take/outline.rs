//! One level of a JSON text at a time. A tracker's file can be gigabytes as a tree, and its frames are small.

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Cause, MOST_FRAMES};

/// MediaPipe's results for one frame, with all its landmarks and indented, are a tenth of a megabyte.
const MOST_FRAME_BYTES: usize = 4 << 20;

/// The items of a list, or the entries of an object, each still as text. Anything else has none.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub items: Vec<&'a RawValue>,
    entries: Vec<(String, &'a RawValue)>,
}

impl<'a> Outline<'a> {
    /// The values that follow one another in `text`, as a recorder that writes as it goes leaves them.
    pub fn stream(text: &'a str) -> Result<Vec<&'a RawValue>, Cause> {
        let values = serde_json::Deserializer::from_str(text).into_iter().take(MOST_FRAMES + 1);
        let values: Vec<_> = values.collect::<Result<_, _>>().map_err(not_json)?;
        if values.len() > MOST_FRAMES { Err(too_many()) } else { Ok(values) }
    }

    pub fn of(value: &'a RawValue) -> Result<Self, Cause> {
        if !value.get().starts_with(['[', '{']) {
            return Ok(Self::default());
        }
        value
            .deserialize_any(Self::default())
            .map_err(|error| if error.is_data() { too_many() } else { not_json(error) })
    }

    /// The list under any spelling of a folded name.
    pub fn list(&self, name: &str) -> Result<Option<Vec<&'a RawValue>>, Cause> {
        let list = self.entry(name).filter(|value| value.get().starts_with('['));
        list.map(|list| Ok(Self::of(list)?.items)).transpose()
    }

    /// The small value under any spelling of a folded name, or null.
    pub fn value(&self, name: &str) -> Result<Value, Cause> {
        self.entry(name).map_or(Ok(Value::Null), whole)
    }

    fn entry(&self, name: &str) -> Option<&'a RawValue> {
        self.entries.iter().find(|(own, _)| is_spelling(own, name)).map(|&(_, value)| value)
    }
}

impl<'a> Visitor<'a> for Outline<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self, A::Error> {
        Ok(Self { items: bounded(|| list.next_element())?, ..self })
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self, A::Error> {
        Ok(Self { entries: bounded(|| object.next_entry())?, ..self })
    }
}

fn bounded<T, E: Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let all: Vec<T> = std::iter::from_fn(|| next().transpose()).take(MOST_FRAMES + 1).collect::<Result<_, _>>()?;
    if all.len() > MOST_FRAMES { Err(E::custom(too_many())) } else { Ok(all) }
}

/// One frame, or anything as small, as a tree.
pub(super) fn whole(value: &RawValue) -> Result<Value, Cause> {
    match value.get() {
        text if text.len() > MOST_FRAME_BYTES => Err(format!(
            "it has no list of frames, or one of them is larger than the limit of {} MB",
            MOST_FRAME_BYTES >> 20
        )),
        text => serde_json::from_str(text).map_err(not_json),
    }
}

/// Whether `own` is the `folded` name in any letter case, with any marks between its words.
pub(super) fn is_spelling(own: &str, folded: &str) -> bool {
    own.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).eq(folded.bytes())
}

fn too_many() -> Cause {
    format!("it has more than {MOST_FRAMES} frames")
}

fn not_json(error: serde_json::Error) -> Cause {
    format!("it is not valid JSON: {error}")
}

//! A take in TOML: keyed poses, or a recording with what is to be adjusted in it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::layers::check_format;
use super::read::{Item, Mistakes};
use super::table::Table;
use super::text::read_source;
use super::tree::{Node, Value};
use super::{Name, Placed, PoseSpec};
use crate::diag::{Error, Result};

pub(crate) const FRAME_RATES: RangeInclusive<f32> = 1.0..=1000.0;
const AUTO: &str = "auto";

/// Where to read what a tracker gives for a face at rest. That is then taken off every frame.
///
/// As text it is `auto`, a time, two times with a comma between, or else a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Neutral {
    /// Each channel's own slackest fifth of the take.
    Auto,
    /// The frames of the take from one time to another, in seconds.
    Seconds([f32; 2]),
    /// Another take, of the face at rest.
    Take(PathBuf),
}

impl FromStr for Neutral {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (from, to) = text.split_once(',').unwrap_or((text, text));
        Ok(match [from, to].map(|seconds| seconds.trim().parse()) {
            [Ok(from), Ok(to)] => Self::Seconds([from, to]),
            _ if text.eq_ignore_ascii_case(AUTO) => Self::Auto,
            _ => Self::Take(text.into()),
        })
    }
}

/// It has a `file` or some `keys`.
#[derive(Default)]
pub(crate) struct TakeSpec {
    pub file: Option<Placed<PathBuf>>,
    pub fps: Option<f32>,
    pub swaps: Vec<Name>,
    pub neutral: Option<Placed<Neutral>>,
    pub gains: Vec<(Name, f32)>,
    pub offsets: Vec<(Name, f32)>,
    pub keys: Vec<KeySpec>,
}

pub(crate) struct KeySpec {
    /// In seconds.
    pub at: Placed<f32>,
    pub pose: PoseSpec,
    /// How the face gets here from the key before.
    pub ease: Ease,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ease {
    Smooth,
    Linear,
    Step,
}

impl TakeSpec {
    pub fn read(path: &Path) -> Result<Self> {
        const ADJUSTMENTS: [&str; 4] = ["swap", "neutral", "gain", "offset"];

        let (node, mistakes) = (Node::parse(&Arc::new(read_source(path)?))?, Mistakes::default());
        let root = Item { key: "the take", node: &node, mistakes: &mistakes };
        let mut spec = Self::default();
        if let Some(root) = root.table(&[&["format", "file", "keys", "fps"][..], &ADJUSTMENTS].concat()) {
            root.get("format").map(check_format).transpose()?;
            spec.fps = root.read("fps", |item| item.within(FRAME_RATES));
            match root.one_of(&["file", "keys"]) {
                Some(keys) if keys.key == "keys" => {
                    root.refuse_beside(keys, &ADJUSTMENTS, "it goes with a recording, named by `file`");
                    spec.keys = read_keys(keys);
                }
                Some(file) => spec = Self { file: file.path(), ..spec.with_adjustments(root) },
                None => _ = root.lacks::<()>("`keys` or `file`", "keys = [{ at = 0.5, pose = \"happy\" }]"),
            }
        }
        Error::from_all(mistakes.take()).map(|()| spec)
    }

    fn with_adjustments(self, root: Table<'_>) -> Self {
        let numbers = |key: &str| {
            let entries = root.get(key).map(Item::flattened).unwrap_or_default();
            entries.into_iter().filter_map(|(name, item)| Some((name, item.number()?))).collect()
        };
        let neutral = root.read("neutral", |item| {
            Some(item.placed(match item.value() {
                Value::Text(text) if text.eq_ignore_ascii_case(AUTO) => Neutral::Auto,
                value @ Value::Text(_) if !value.is_number() => Neutral::Take(item.path()?.value),
                Value::List(_) => Neutral::Seconds(item.array("[0, 1.5]", Item::number)?),
                _ => Neutral::Seconds([item.number()?; 2]),
            }))
        });
        Self { swaps: root.names("swap"), neutral, gains: numbers("gain"), offsets: numbers("offset"), ..self }
    }
}

fn read_keys(item: Item<'_>) -> Vec<KeySpec> {
    const EASES: [(&str, Ease); 3] = [("smooth", Ease::Smooth), ("linear", Ease::Linear), ("step", Ease::Step)];

    let mut keys: Vec<KeySpec> = Vec::new();
    for item in item.not_empty().and_then(Item::list).unwrap_or_default() {
        let Some(table) = item.table(&["at", "pose", "ease"]) else { continue };
        let ease = table.read("ease", |item| item.choice(&EASES)).unwrap_or(Ease::Smooth);
        let pose = table.need("pose", "\"happy\"").map(PoseSpec::read);
        let at = table.need("at", "0.5").and_then(|at| match (at.number()?, keys.last()) {
            (seconds, Some(last)) if seconds <= last.at.value => {
                at.fail(format!("this key is not after the one at {}", last.at.value), "put the keys in order")
            }
            (seconds, _) if seconds < 0.0 => at.fail("a key cannot be before 0", "`at` is in seconds from the start"),
            (seconds, _) => Some(at.placed(seconds)),
        });
        keys.extend(at.zip(pose).map(|(at, pose)| KeySpec { at, pose, ease }));
    }
    keys
}

//! The steps that a shape is written in.

use glam::Vec3;

use super::read::Item;
use super::table::Table;
use super::tree::Value;
use super::{Half, Placed, REGION_KEYS, Region};

/// Lengths are in the shape's measure.
#[derive(Debug)]
pub(crate) enum Step {
    /// With `glide`, the part of `by` that goes into or out of the head is left out.
    Move { region: Region, by: Vec3, glide: bool },
    /// Swells outward from the head, or sinks in.
    Puff { region: Region, by: f32 },
    /// Turns each lid about the eyeball by a share of the opening; a negative share opens. `sideways` is in degrees
    /// to the left.
    Lids { upper: f32, lower: f32, sideways: f32 },
    /// Brings the lids together, wherever they are. `lower` is the lower lid's share of the way.
    CloseLids { lower: f32 },
    /// Turns a lip in over the teeth, or out.
    Roll { lip: Half, degrees: f32 },
    /// `narrow` is a share of the mouth's width.
    Pucker { narrow: f32, forward: f32, open: f32 },
    /// Brings the lips together, wherever they are. `upper` is the upper lip's share of the way.
    Seal { upper: f32 },
    /// Moves the lips apart where they have sunk into each other. `upper` is the upper lip's share of the way.
    PartLips { upper: f32 },
    /// Lifts the skin where it has come too near the teeth.
    ClearTeeth,
    /// Lifts the lids where they have come too near the eyeballs.
    ClearEyes,
    /// Puts the lower lip on the edge of the upper teeth, wherever the two are.
    Bite,
    /// Takes the tip of the tongue to an `offset` from somewhere.
    Tongue { to: Reach, offset: Vec3 },
    /// Evens out what the steps before have done.
    Relax { region: Region, over: f32 },
}

/// What a tongue reaches for: the middle of the gap between the lips, or the edge of the upper teeth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    Lips,
    Teeth,
}

const KINDS: [&str; 13] = [
    "move",
    "puff",
    "lids",
    "close_lids",
    "roll",
    "pucker",
    "seal",
    "part_lips",
    "clear_teeth",
    "clear_eyes",
    "relax",
    "bite",
    "tongue",
];

impl Step {
    pub(super) fn read_all(item: Item<'_>) -> Vec<Placed<Self>> {
        item.list().unwrap_or_default().into_iter().filter_map(Self::read).collect()
    }

    pub(super) fn read(item: Item<'_>) -> Option<Placed<Self>> {
        let table = item.table(&KINDS)?;
        let Some(item) = table.one_of(&KINDS) else {
            return table
                .lacks("a kind of step in each entry", "{ move = { at = \"chin\", by = [0, 0.1, 0], reach = 0.4 } }");
        };
        let number = |table: Table<'_>, key, range, default| table.read(key, |i| i.within(range)).unwrap_or(default);
        let with_region = |keys: &[&str]| {
            let table = item.table(&[keys, &REGION_KEYS].concat())?;
            if REGION_KEYS.iter().all(|key| table.get(key).is_none()) {
                table.lacks::<()>("a place", "at = \"cheek\", reach = 0.4");
            }
            Some((table, Region::read(table)))
        };
        let step = match item.key {
            "move" => {
                let (table, region) = with_region(&["by", "glide"])?;
                let by = table.need("by", "[0, 0.1, 0]").and_then(Item::lengths).unwrap_or_default();
                Self::Move { by, glide: table.read("glide", Item::flag).unwrap_or(false), region: region? }
            }
            "puff" => {
                let (table, region) = with_region(&["by"])?;
                Self::Puff { by: table.need("by", "0.1").and_then(Item::length).unwrap_or(0.0), region: region? }
            }
            "relax" => {
                let (table, region) = with_region(&["over"])?;
                Self::Relax {
                    over: table.read("over", |item| item.within(0.001..=10.0)).unwrap_or(0.05),
                    region: region?,
                }
            }
            "lids" => {
                let table = item.table(&["upper", "lower", "sideways"])?;
                let [upper, lower] = ["upper", "lower"].map(|key| number(table, key, -2.0..=2.0, 0.0));
                Self::Lids { upper, lower, sideways: number(table, "sideways", -20.0..=20.0, 0.0) }
            }
            "close_lids" => Self::CloseLids { lower: number(item.table(&["lower"])?, "lower", 0.0..=1.0, 0.15) },
            "roll" => {
                let table = item.table(&["degrees", "lip"])?;
                let lip = table.read("lip", |lip| lip.choice(&Half::NAMED)).unwrap_or(Half::Both);
                Self::Roll { lip, degrees: table.need("degrees", "45")?.within(-120.0..=120.0)? }
            }
            "pucker" => {
                let table = item.table(&["narrow", "forward", "open"])?;
                let [forward, open] = ["forward", "open"].map(|key| number(table, key, -1.0..=1.0, 0.0));
                Self::Pucker { narrow: number(table, "narrow", -0.5..=0.7, 0.3), forward, open }
            }
            "seal" => Self::Seal { upper: number(item.table(&["upper"])?, "upper", 0.0..=1.0, 0.3) },
            "part_lips" => Self::PartLips { upper: number(item.table(&["upper"])?, "upper", 0.0..=1.0, 0.5) },
            "bite" => item.table(&[]).map(|_| Self::Bite)?,
            "tongue" => {
                let table = item.table(&["to", "offset"])?;
                let offset = table.read("offset", Item::lengths).unwrap_or_default();
                let to = table.need("to", "\"lips\"")?.choice(&[("lips", Reach::Lips), ("teeth", Reach::Teeth)])?;
                Self::Tongue { to, offset }
            }
            "clear_eyes" => item.table(&[]).map(|_| Self::ClearEyes)?,
            _ if matches!(item.value(), Value::Table(keys) if keys.is_empty()) => Self::ClearTeeth,
            _ => return item.fail("`clear_teeth` takes no settings", "write `clear_teeth = {}`"),
        };
        Some(Placed { value: step, span: item.node.key_span.clone() })
    }

    pub fn region(&self) -> Option<&Region> {
        match self {
            Self::Move { region, .. } | Self::Puff { region, .. } | Self::Relax { region, .. } => Some(region),
            _ => None,
        }
    }
}

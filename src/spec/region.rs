//! Soft regions of the face, for moves, masks and weights, and `[regions]`, which gives them names.

use glam::Vec3;
use indexmap::IndexMap;

use super::Name;
use super::head::{PARTS, Part};
use super::read::{Item, all};
use super::table::Table;
use super::tree::Value;
use crate::diag::{Diagnostic, Span};
use crate::rig::Role;

/// The character's own left and right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
    pub(super) const NAMED: [(&str, Self); 2] = [("left", Self::Left), ("right", Self::Right)];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// How the names of shapes and controls end.
    pub fn suffix(self) -> &'static str {
        ["Left", "Right"][self as usize]
    }

    /// The name of this side's one of a pair of landmarks or bones.
    pub fn of(self, pair: &str) -> String {
        format!("{pair}_{}", Self::NAMED[self as usize].0)
    }

    /// The pair and the side that a name such as `cheek_left` stands for.
    pub fn split(name: &str) -> Option<(&str, Self)> {
        Self::BOTH.into_iter().find_map(|side| Some((name.strip_suffix(&side.of(""))?, side)))
    }

    /// Turns a vector whose X points outward into one whose X points to the left.
    pub fn outward(self, vector: Vec3) -> Vec3 {
        if self == Self::Left { vector } else { vector * Vec3::new(-1.0, 1.0, 1.0) }
    }
}

/// Which lip, or which lid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Half {
    Upper,
    Lower,
    Both,
}

impl Half {
    pub(super) const NAMED: [(&str, Self); 3] = [("upper", Self::Upper), ("lower", Self::Lower), ("both", Self::Both)];
}

/// A weight from 0 to 1 for every point: the product of the conditions given.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub span: Span,
    pub patch: Option<Patch>,
    pub lip: Option<Half>,
    pub side: Option<Side>,
    pub part: Option<Role>,
    pub invert: bool,
}

/// A soft patch about a landmark, or about the line through several.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub at: Vec<Name>,
    pub offset: Vec3,
    /// Along each axis, the distance at which the weight has fallen to 0.
    pub reach: Vec3,
    /// The share of the reach within which the weight is 1.
    pub core: f32,
}

pub(super) const REGION_KEYS: [&str; 8] = ["at", "reach", "offset", "core", "lip", "side", "part", "invert"];

impl Region {
    pub(super) fn read(table: Table<'_>) -> Option<Self> {
        let roles =
            PARTS.iter().filter_map(|&(key, part)| if let Part::One(role) = part { Some((key, role)) } else { None });
        let region = Self {
            span: table.item.span().clone(),
            patch: None,
            lip: table.read("lip", |item| item.choice(&Half::NAMED)),
            side: table.read("side", |item| item.choice(&Side::NAMED)),
            part: table.read("part", |item| item.choice(&roles.collect::<Vec<_>>())),
            invert: table.read("invert", Item::flag).unwrap_or(false),
        };
        if ["at", "reach", "offset", "core"].iter().all(|key| table.get(key).is_none()) {
            return Some(region);
        }
        let at = table.need("at", "\"mouth_corner\"").and_then(|item| {
            let entries = item.not_empty()?.one_or_many();
            if entries.iter().all(|entry| matches!(entry.value(), Value::Number(_))) {
                return item
                    .fail("`at` takes a landmark, not a position", "give the position a name under [landmarks]");
            }
            all(entries.into_iter().map(Item::name))
        });
        let reach = table.need("reach", "0.4").and_then(|item| match item.value() {
            Value::List(_) => item.array("[0.5, 0.3, 0.5]", Item::positive).map(Vec3::from_array),
            _ => item.positive().map(Vec3::splat),
        });
        let offset = table.read("offset", Item::lengths).unwrap_or_default();
        let core = table.read("core", |item| item.within(0.0..=0.99)).unwrap_or(0.0);
        Some(Self { patch: Some(Patch { at: at?, offset, reach: reach.unwrap_or(Vec3::ONE), core }), ..region })
    }
}

/// The regions that have names.
pub(super) struct Regions(IndexMap<String, Option<Region>>);

impl Regions {
    pub fn read(items: Vec<Item<'_>>) -> Self {
        Self(items.into_iter().map(|item| (item.key.into(), item.table(&REGION_KEYS).and_then(Region::read))).collect())
    }

    /// The regions under `key`, named or written out, whose product is a mask.
    pub fn mask(&self, table: Table<'_>, key: &str) -> Vec<Region> {
        let read = |item: Item<'_>| match item.value() {
            Value::Text(name) => match self.0.get(name) {
                Some(region) => region.clone(),
                None => item.note(Diagnostic::unknown("region", name, self.0.keys())),
            },
            _ => Region::read(item.table(&REGION_KEYS)?),
        };
        table.many(key).into_iter().filter_map(read).collect()
    }
}

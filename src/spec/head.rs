//! `[mesh]`, `[parts]` and `[landmarks]`: what is particular to one head.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::Vec3;

use super::read::Item;
use super::table::Table;
use super::tree::Value;
use super::{Name, Placed, Side};
use crate::diag::Span;
use crate::rig::Role;

pub(crate) const UNITS: [(&str, f32); 5] = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
pub(crate) const AXES: [(&str, Vec3); 9] = [
    ("+x", Vec3::X),
    ("+y", Vec3::Y),
    ("+z", Vec3::Z),
    ("-x", Vec3::NEG_X),
    ("-y", Vec3::NEG_Y),
    ("-z", Vec3::NEG_Z),
    ("x", Vec3::X),
    ("y", Vec3::Y),
    ("z", Vec3::Z),
];

#[derive(Debug, Default)]
pub(crate) struct MeshSpec {
    pub file: Option<Placed<PathBuf>>,
    pub metres_per_unit: Option<f32>,
    pub up: Option<Placed<Vec3>>,
    pub forward: Option<Placed<Vec3>>,
}

impl MeshSpec {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        let table = item.table(&["file", "units", "up", "forward"])?;
        Some(Self {
            file: table.read("file", Item::path),
            metres_per_unit: table.read("units", |units| match units.value().is_number() {
                true => units.within(1e-6..=1e3),
                false => units.choice(&UNITS),
            }),
            up: table.read("up", direction),
            forward: table.read("forward", direction),
        })
    }
}

fn direction(item: Item<'_>) -> Option<Placed<Vec3>> {
    let direction = match item.value() {
        Value::List(_) => item.vector()?.try_normalize().or_else(|| {
            item.fail(format!("`{}` has no length", item.key), "give a direction, such as [0, 1, 0] or \"+y\"")
        }),
        _ => item.choice(&AXES),
    };
    direction.map(|direction| item.placed(direction))
}

/// What a `[parts]` key says of the vertices that it picks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    One(Role),
    /// Both eyeballs, to be told apart by side.
    Eyes,
    /// Both rows of teeth, to be told apart by height.
    Teeth,
}

/// Broad keys come before narrow ones, which override them.
pub(super) const PARTS: [(&str, Part); 11] = [
    ("skin", Part::One(Role::Skin)),
    ("follower", Part::One(Role::Follower)),
    ("rigid", Part::One(Role::Rigid)),
    ("lining", Part::One(Role::Lining)),
    ("eyes", Part::Eyes),
    ("teeth", Part::Teeth),
    ("eye_left", Part::One(Role::EyeLeft)),
    ("eye_right", Part::One(Role::EyeRight)),
    ("teeth_upper", Part::One(Role::TeethUpper)),
    ("teeth_lower", Part::One(Role::TeethLower)),
    ("tongue", Part::One(Role::Tongue)),
];

/// Picks the vertices that meet all the conditions given.
#[derive(Debug)]
pub(crate) struct PartSpec {
    pub part: Part,
    pub span: Span,
    /// Any of these, in which `*` stands for any text.
    pub materials: Vec<Name>,
    pub names: Vec<Name>,
    /// The connected piece nearest to this point of the mesh file.
    pub near: Option<Vec3>,
    pub vertices: Option<RangeInclusive<usize>>,
}

impl PartSpec {
    pub(super) fn read_all(item: Item<'_>) -> Option<Vec<Self>> {
        let table = item.table(&PARTS.map(|(key, _)| key))?;
        let picks = PARTS.iter().flat_map(|&(key, part)| table.many(key).into_iter().map(move |item| (part, item)));
        let picks = picks.filter(|(_, item)| !item.node.is_false());
        Some(picks.filter_map(|(part, item)| Self::read(part, item)).collect())
    }

    fn read(part: Part, item: Item<'_>) -> Option<Self> {
        const KEYS: [&str; 4] = ["material", "name", "near", "vertices"];
        let table = item.table(&KEYS)?;
        if KEYS.iter().all(|key| table.get(key).is_none()) {
            return table.lacks("`material`, `name`, `near` or `vertices`", "{ material = \"Teeth\" }");
        }
        let vertices = table.read("vertices", |item| match item.array("[0, 499]", Item::count)? {
            [first, last] if first <= last => Some(first..=last),
            [first, last] => {
                item.fail(format!("the range from {first} to {last} is empty"), "give the lower one first")
            }
        });
        let names = |key| table.read(key, Item::not_empty).map(Item::names).unwrap_or_default();
        Some(Self {
            part,
            span: item.span().clone(),
            materials: names("material"),
            names: names("name"),
            near: table.read("near", Item::vector),
            vertices,
        })
    }
}

#[derive(Debug)]
pub(crate) struct LandmarkSpec {
    pub name: Name,
    /// Absent if the entry only nudges a landmark that another entry places.
    pub place: Option<Place>,
    /// In eye spacings.
    pub nudge: Vec3,
    /// The latest layer that has a say in `place`.
    layer: usize,
}

#[derive(Debug)]
pub(crate) enum Place {
    /// It has a mistake, which has been noted.
    Wrong,
    /// In the mesh file's own units and axes.
    At(Vec3),
    /// A vertex of the mesh file, counted from 0.
    Vertex(Placed<usize>),
    /// `along` the way from one landmark to another, then `offset` in eye spacings, then onto the skin if `snap`.
    Between { from: Name, to: Name, along: f32, offset: Vec3, snap: bool },
}

/// The ways to place a landmark, and then what goes with the last two.
const PLACE_KEYS: [&str; 7] = ["at", "vertex", "between", "from", "along", "offset", "snap"];

impl LandmarkSpec {
    pub(super) fn read(item: Item<'_>) -> Self {
        let mut landmark = Self { name: item.key_name(), place: Some(Place::Wrong), nudge: Vec3::ZERO, layer: 0 };
        let table = match item.value() {
            Value::Table(_) => item.table(&[&PLACE_KEYS[..], &["nudge"]].concat()),
            _ => item.expected("a position or a table", "[0.025, -0.035, 0.102]"),
        };
        let Some(table) = table else { return landmark };
        landmark.nudge = table.read("nudge", Item::lengths).unwrap_or_default();
        let layer = PLACE_KEYS.iter().filter_map(|key| table.get(key)).map(|item| item.node.layer).max();
        landmark.layer = layer.unwrap_or_default();
        let only_nudges = layer.is_none() && table.get_or_false("nudge").is_some();
        landmark.place = (!only_nudges).then(|| Place::read(table).unwrap_or(Place::Wrong));
        landmark
    }

    /// Where a later layer places a pair from other landmarks, what earlier ones say of its sides no longer holds.
    pub(super) fn drop_covered_sides(all: &mut [Self]) {
        let derived = all.iter().filter(|entry| matches!(entry.place, Some(Place::Between { .. })));
        let layers: HashMap<String, usize> = derived.map(|entry| (entry.name.to_string(), entry.layer)).collect();
        for entry in all {
            if Side::split(&entry.name).and_then(|(pair, _)| layers.get(pair)).is_some_and(|&pair| pair > entry.layer) {
                entry.place = None;
            }
        }
    }
}

impl Place {
    fn read(table: Table<'_>) -> Option<Self> {
        let Some(how) = table.one_of(&PLACE_KEYS[..4]) else {
            return table.lacks("`at`, `vertex`, `from` or `between`", "at = [0.025, -0.035, 0.102]");
        };
        match how.key {
            "between" => {}
            "from" => table.refuse_beside(how, &["along"], "it goes with `between`"),
            _ => table.refuse_beside(
                how,
                &PLACE_KEYS[4..],
                "it goes with `from` or `between`; `nudge` moves any landmark",
            ),
        }
        let between = |[from, to]: [Name; 2]| Self::Between {
            from,
            to,
            along: table.read("along", |item| item.within(-10.0..=10.0)).unwrap_or(0.5),
            offset: table.read("offset", Item::lengths).unwrap_or_default(),
            snap: table.get_or_false("snap").and_then(Item::flag).unwrap_or(true),
        };
        match how.key {
            "at" => Item { key: table.item.key, ..how }.vector().map(Self::At),
            "vertex" => how.count().map(|vertex| Self::Vertex(how.placed(vertex))),
            "from" => how.name().map(|from| between([from.clone(), from])),
            _ => how.array("[\"eye_outer\", \"mouth_corner\"]", Item::name).map(between),
        }
    }
}

//! `[mesh]`, `[parts]` and `[landmarks]`: what is particular to one head.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use glam::Vec3;

use super::read::Item;
use super::tree::Value;
use super::{Name, Placed};
use crate::diag::Span;
use crate::rig::Role;

#[derive(Debug, Default)]
pub(crate) struct MeshSpec {
    pub file: Option<Placed<PathBuf>>,
    pub metres_per_unit: Option<f32>,
    pub up: Option<Placed<Vec3>>,
    pub forward: Option<Placed<Vec3>>,
}

impl MeshSpec {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        const UNITS: [(&str, f32); 5] = [("m", 1.0), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];
        let table = item.table(&["file", "units", "up", "forward"])?;
        Some(Self {
            file: table.read("file", Item::path),
            metres_per_unit: table.read("units", |units| match units.value() {
                Value::Number(_) => units.positive(),
                _ => units.choice(&UNITS),
            }),
            up: table.read("up", direction),
            forward: table.read("forward", direction),
        })
    }
}

fn direction(item: Item<'_>) -> Option<Placed<Vec3>> {
    const AXES: [(&str, Vec3); 9] = [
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
        let picks = picks.filter(|(_, item)| !matches!(item.value(), Value::Flag(false)));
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
        Some(Self {
            part,
            span: item.span().clone(),
            materials: table.names("material"),
            names: table.names("name"),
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
}

#[derive(Debug)]
pub(crate) enum Place {
    /// In the mesh file's own units and axes.
    At(Vec3),
    /// A vertex of the mesh file, counted from 0.
    Vertex(Placed<usize>),
    /// `along` the way from one landmark to another, then `offset` in eye spacings, then onto the skin if `snap`.
    Between { from: Name, to: Name, along: f32, offset: Vec3, snap: bool },
}

impl LandmarkSpec {
    pub(super) fn read(item: Item<'_>) -> Self {
        let name = item.key_name();
        let broken = Place::At(Vec3::ZERO);
        if !matches!(item.value(), Value::Table(_)) {
            item.expected::<()>("a position or a table", "[0.025, -0.035, 0.102]");
            return Self { name, place: Some(broken), nudge: Vec3::ZERO };
        }
        let table = item.table(&["at", "vertex", "between", "from", "along", "offset", "snap", "nudge"]);
        let nudge = table.and_then(|table| table.read("nudge", Item::vector)).unwrap_or_default();
        let place = table.and_then(|table| {
            let Some(how) = table.one_of(&["at", "vertex", "between", "from"]) else {
                return table
                    .get("nudge")
                    .is_none()
                    .then(|| table.lacks("a place", "at = [0, 0, 0]"))
                    .map(|_: Option<()>| None);
            };
            let between = |[from, to]: [Name; 2]| Place::Between {
                from,
                to,
                along: table.read("along", Item::number).unwrap_or(0.5),
                offset: table.read("offset", Item::vector).unwrap_or_default(),
                snap: table.read("snap", Item::flag).unwrap_or(true),
            };
            Some(match how.key {
                "at" => Item { key: item.key, ..how }.vector().map(Place::At),
                "vertex" => how.count().map(|vertex| Place::Vertex(how.placed(vertex))),
                "from" => how.name().map(|from| between([from.clone(), from])),
                _ => how.array("[\"eye_outer\", \"mouth_corner\"]", Item::name).map(between),
            })
        });
        Self { name, place: place.map(|place| place.unwrap_or(broken)), nudge }
    }
}

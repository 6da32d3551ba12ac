//! `[poses]` and `[sheets]`: what to look at.

use super::read::{Item, all};
use super::table::Table;
use super::tree::Value;
use super::{Name, Placed};
use crate::rig::{Gaze, Shading, View};

#[derive(Debug, Default)]
pub(crate) struct PoseSpec {
    /// A named pose that this one starts from.
    pub like: Option<Name>,
    pub controls: Vec<(Name, Placed<f32>)>,
    /// A point is in eye spacings from between the eyes.
    pub gaze: Option<Placed<Gaze>>,
}

impl PoseSpec {
    pub(super) fn read(item: Item<'_>) -> Self {
        let mut pose = Self::default();
        if matches!(item.value(), Value::Text(_)) {
            return Self { like: item.name(), ..pose };
        }
        let mut gaze_layer = None;
        for (name, item) in item.flattened() {
            let gaze = match name.as_str() {
                "like" => {
                    pose.like = item.name();
                    continue;
                }
                "look" => item.array("[20, -10]", Item::number).map(|[yaw, pitch]| Gaze::Angles { yaw, pitch }),
                "look_at" => item.vector().map(Gaze::At),
                _ => {
                    pose.controls.extend(item.number().map(|value| (name, item.placed(value))));
                    continue;
                }
            };
            if gaze_layer.replace(item.node.layer) == Some(item.node.layer) {
                item.fail::<()>("a pose cannot have both `look` and `look_at`", "keep one of the two");
            }
            pose.gaze = gaze.map(|gaze| item.placed(gaze));
        }
        pose
    }
}

#[derive(Debug)]
pub(crate) struct SheetSpec {
    pub name: Name,
    pub tiles: TilesSpec,
    pub views: Vec<View>,
    pub shading: Shading,
}

/// An empty list of names stands for all.
#[derive(Debug)]
pub(crate) enum TilesSpec {
    Poses(Vec<Name>),
    Shapes(Vec<Name>),
    Controls(Vec<Name>),
    Weights(Vec<Name>),
    Travel(Vec<Name>),
    Grid { rows: SweepSpec, columns: SweepSpec, on: PoseSpec },
    Between { ends: [Name; 2], steps: usize },
}

#[derive(Debug)]
pub(crate) struct SweepSpec {
    pub control: Name,
    pub values: Vec<Placed<f32>>,
}

impl SheetSpec {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        const KINDS: [&str; 7] = ["poses", "shapes", "controls", "weights", "travel", "rows", "between"];
        let table = item.table(&[&KINDS[..], &["columns", "on", "steps", "views", "shading"]].concat())?;
        let views: Vec<View> = table.many("views").into_iter().filter_map(|view| view.choice(&View::NAMED)).collect();
        let shading = table.read("shading", |item| item.choice(&Shading::NAMED)).unwrap_or(Shading::Material);
        let Some(kind) = table.one_of(&KINDS) else {
            return table.lacks("something to show", "poses = \"all\", or `rows` and `columns`, or `between`");
        };
        if kind.key != "rows" {
            table.refuse_beside(kind, &["columns", "on"], "it goes with `rows`");
        }
        if kind.key != "between" {
            table.refuse_beside(kind, &["steps"], "it goes with `between`");
        }
        let tiles = match kind.key {
            "poses" => TilesSpec::Poses(listed(kind)?),
            "shapes" => TilesSpec::Shapes(listed(kind)?),
            "controls" => TilesSpec::Controls(listed(kind)?),
            "weights" => TilesSpec::Weights(listed(kind)?),
            "travel" => TilesSpec::Travel(listed(kind)?),
            "rows" => {
                let columns = table.need("columns", "{ smile = [-1, 0, 1] }").and_then(SweepSpec::read);
                let on = table.get("on").map(PoseSpec::read).unwrap_or_default();
                TilesSpec::Grid { rows: SweepSpec::read(kind)?, columns: columns?, on }
            }
            _ => TilesSpec::Between { steps: steps(table), ends: kind.array("[\"happy\", \"sad\"]", Item::name)? },
        };
        Some(Self {
            name: item.key_name(),
            tiles,
            views: if views.is_empty() { vec![View::Front] } else { views },
            shading,
        })
    }
}

fn listed(item: Item<'_>) -> Option<Vec<Name>> {
    match item.value() {
        Value::Text(text) if text.eq_ignore_ascii_case("all") => Some(Vec::new()),
        Value::List(names) if names.is_empty() => {
            item.fail(format!("`{}` is empty", item.key), "list names, or write \"all\"")
        }
        _ => Some(item.names()),
    }
}

fn steps(table: Table<'_>) -> usize {
    table.read("steps", |item| item.within(2.0..=100.0).and_then(|_| item.count())).unwrap_or(5)
}

impl SweepSpec {
    fn read(item: Item<'_>) -> Option<Self> {
        let hint = "for example: { jawOpen = [0, 0.5, 1] }";
        let Value::Table(_) = item.value() else { return item.expected("a table", "{ jawOpen = [0, 0.5, 1] }") };
        // A rig that names another control than its preset did replaces it.
        let entries = item.flattened();
        let latest = entries.iter().map(|(_, values)| values.node.layer).max();
        let entries: Vec<_> = entries.into_iter().filter(|(_, values)| Some(values.node.layer) == latest).collect();
        let [(control, values)] = &entries[..] else {
            return item.fail(format!("`{}` must name one control", item.key), hint);
        };
        match all(values.list()?.into_iter().map(|value| Some(value.placed(value.number()?))))? {
            none if none.is_empty() => values.fail(format!("`{control}` has no values"), hint),
            values => Some(Self { control: control.clone(), values }),
        }
    }
}

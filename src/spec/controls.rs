//! `[controls]` and `[limits]`.

use super::Name;
use super::read::{Item, all};
use super::table::Table;
use super::tree::Value;
use crate::rig::Curve;

#[derive(Debug)]
pub(crate) struct ControlSpec {
    pub name: Name,
    /// A slider has one. A box has two: X, then Y.
    pub axes: Vec<AxisSpec>,
    /// One control for each side.
    pub split: bool,
    /// The box's X fades out one side of what its Y drives.
    pub across: bool,
    /// From how far the control is from rest to how much it drives. It runs from [0, 0] to 1.
    pub curve: Curve,
    /// It is left out where an axis of a box has its name.
    pub optional: bool,
    /// The controls of one blend are scaled down together where they add up to more than 1.
    pub blend: Option<Name>,
}

/// The shapes and bone motions that each end of an axis drives, with a gain each.
#[derive(Debug, Default)]
pub(crate) struct AxisSpec {
    pub name: Option<Name>,
    pub plus: Vec<(Name, f32)>,
    pub minus: Vec<(Name, f32)>,
}

impl ControlSpec {
    pub(super) fn read(item: Item<'_>) -> Self {
        let mut control = Self {
            name: item.key_name(),
            axes: vec![AxisSpec::default()],
            split: false,
            across: false,
            curve: Curve::ramp(0.0, 1.0),
            optional: false,
            blend: None,
        };
        let Some(table) = item.table(&["slider", "two_way", "box", "split", "curve", "optional", "blend"]) else {
            return control;
        };
        control.split = table.read("split", by_sides).unwrap_or(false);
        control.blend = table.read("blend", Item::name);
        control.optional = table.read("optional", Item::flag).unwrap_or(false);
        control.curve = table.read("curve", response).unwrap_or(control.curve);
        match table.one_of(&["slider", "two_way", "box"]) {
            Some(item) if item.key == "slider" => control.axes[0].plus = item.weighted_names(),
            Some(item) if item.key == "two_way" => {
                if let Some(table) = item.table(&["plus", "minus"]) {
                    table.need("plus", "\"smile\"");
                    table.need("minus", "\"frown\"");
                    control.axes[0] = AxisSpec::read(table, ["", "plus", "minus"]);
                }
            }
            Some(item) => control.read_box(item),
            None => drop(table.lacks::<()>("`slider`, `two_way` or `box`", "slider = \"smile\"")),
        }
        control
    }

    fn read_box(&mut self, item: Item<'_>) {
        let Some(table) = item.table(&["up", "down", "left", "right", "across", "x", "y"]) else { return };
        self.axes = vec![AxisSpec::read(table, ["x", "left", "right"]), AxisSpec::read(table, ["y", "up", "down"])];
        self.across = table.read("across", by_sides).unwrap_or(false);
        if let (true, true, Some(across)) = (self.across, self.split, table.get("across")) {
            across.fail::<()>("a box that is split by sides has no other side to fade", "take out `across` or `split`");
        }
        if table.get("up").or(table.get("down")).is_none() {
            table.lacks::<()>("`up` or `down`", "up = \"smile\"");
        }
        if ["left", "right", "across"].iter().all(|key| table.get(key).is_none()) {
            table.lacks::<()>("`left`, `right` or `across`", "across = \"sides\"");
        }
    }
}

impl AxisSpec {
    fn read(table: Table<'_>, [name, plus, minus]: [&str; 3]) -> Self {
        let drives = |key| table.get(key).map(Item::weighted_names).unwrap_or_default();
        Self { name: table.read(name, Item::name), plus: drives(plus), minus: drives(minus) }
    }
}

pub(super) fn by_sides(item: Item<'_>) -> Option<bool> {
    match item.value() {
        Value::Flag(false) => Some(false),
        Value::Flag(true) => item.fail(format!("`{}` cannot be true", item.key), "write \"sides\""),
        _ => item.choice(&[("sides", true)]),
    }
}

fn response(item: Item<'_>) -> Option<Curve> {
    /// Straight pieces this short stay within half a percent of any of the named curves.
    const PIECES: u8 = 16;
    type Ease = fn(f32) -> f32;
    const NAMED: [(&str, Ease); 4] = [
        ("linear", |t| t),
        ("ease", |t| t * t * (3.0 - 2.0 * t)),
        ("ease-in", |t| t * t),
        ("ease-out", |t| t * (2.0 - t)),
    ];
    if !matches!(item.value(), Value::List(_)) {
        let ease = item.choice(&NAMED)?;
        return Some(Curve::through((0..=PIECES).map(|i| f32::from(i) / f32::from(PIECES)).map(|t| [t, ease(t)])));
    }
    let keys: Vec<[f32; 2]> =
        all(item.one_or_many().into_iter().map(|key| key.array("[0.5, 0.25]", |n| n.within(-100.0..=100.0))))?;
    let hint = "for example: [[0, 0], [0.5, 0.25], [1, 1]]";
    if keys.first() != Some(&[0.0, 0.0]) || keys.last().is_none_or(|last| last[0] != 1.0) {
        return item.fail("a curve must start at [0, 0] and end at an input of 1", hint);
    }
    if keys.windows(2).any(|pair| pair[0][0] >= pair[1][0]) {
        return item.fail("the inputs of a curve must increase", hint);
    }
    Some(Curve(keys))
}

#[derive(Debug)]
pub(crate) struct LimitSpec {
    pub control: Name,
    pub by: Name,
    /// How much of the control is gone when `by` is at 1. `None` holds it at or under `by` instead.
    pub fade: Option<f32>,
    /// It is left out of a rig that lacks either control.
    pub optional: bool,
}

impl LimitSpec {
    pub(super) fn read_all(item: Item<'_>) -> Vec<Self> {
        let Some(table) = item.table(&["at_most", "faded_by", "optional"]) else { return Vec::new() };
        if table.get("at_most").or(table.get("faded_by")).is_none() {
            table.lacks::<()>("`at_most` or `faded_by`", "at_most = \"jawOpen\"");
        }
        let optional = table.read("optional", Item::flag).unwrap_or(false);
        let limit = |by, fade| Self { control: item.key_name(), by, fade, optional };
        let at_most = table.read("at_most", Item::not_empty).map(Item::names).unwrap_or_default();
        let mut limits: Vec<Self> = at_most.into_iter().map(|by| limit(by, None)).collect();
        if let Some(fades) = table.get("faded_by") {
            for (by, amount) in fades.weighted_names() {
                if !(0.0..=1.0).contains(&amount) {
                    fades.fail::<()>(format!("`{by}` cannot fade a control by {amount}"), "give a number from 0 to 1");
                }
                limits.push(limit(by, Some(amount)));
            }
        }
        limits
    }
}

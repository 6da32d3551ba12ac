//! Which controls a named channel sets.
//!
//! A name is, in this order: a control or a group in any spelling; an entry of the rig's `[inputs]`; a named pose; or
//! one of the conventions in `conventions.toml`, which stands for other names.

use std::sync::LazyLock;

use indexmap::IndexMap;

use super::key_of;
use crate::eval::Inputs;
use crate::rig::{ControlBox, Feed, Logic, Rig};

const SIDES: [&str; 2] = ["left", "right"];
/// Starts a name in the conventions that can only be a pose's.
const POSE: &str = "pose:";

/// For each name, mixes of other names, of which the first that reaches the rig is taken.
type Conventions = IndexMap<String, Vec<IndexMap<String, f32>>>;

static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    // A test sees that it parses.
    let written: Conventions = toml::from_str(include_str!("conventions.toml")).unwrap_or_default();
    written.into_iter().map(|(name, mixes)| (key_of(&name), mixes)).collect()
});

#[derive(Clone, Copy)]
struct Wire {
    control: usize,
    gain: f32,
    /// For the Y of a box whose X fades a side, the one side that it is for.
    side: Option<usize>,
}

pub(crate) struct Wiring<'a> {
    rig: &'a Rig,
    logic: &'a Logic,
    /// The folded name of each control.
    keys: Vec<String>,
    /// The boxes whose X only fades one side of their Y.
    sided: Vec<&'a ControlBox>,
    /// For each channel.
    wires: Vec<Vec<Wire>>,
}

impl<'a> Wiring<'a> {
    pub fn new(rig: &'a Rig, channels: &[impl AsRef<str>]) -> Self {
        let logic = &rig.logic;
        let keys = logic.controls.iter().map(|control| key_of(&control.name)).collect();
        let sided = logic.boxes.iter().filter(|found| logic.only_fades(found)).collect();
        let mut wiring = Self { rig, logic, keys, sided, wires: Vec::new() };
        wiring.wires = channels.iter().map(|name| wiring.resolve(name.as_ref(), &mut Vec::new())).collect();
        wiring
    }

    pub fn reaches(&self, channel: usize) -> bool {
        !self.wires[channel].is_empty()
    }

    /// Whether the rig has controls of that very name.
    pub fn has(&self, name: &str) -> bool {
        !self.spelt(name).is_empty()
    }

    /// The pose for a value of each channel. What several set adds up, and is then held within its travel.
    pub fn inputs(&self, values: &[f32]) -> Inputs {
        let mut inputs = Inputs::rest(self.logic);
        let mut sides = vec![[0.0_f32; 2]; if self.sided.is_empty() { 0 } else { self.keys.len() }];
        for (wire, value) in self.wires.iter().zip(values).flat_map(|(own, value)| own.iter().map(move |w| (w, value)))
        {
            // Far past any travel, and small enough that no sum is infinite.
            let value = (wire.gain * value).clamp(-1e6, 1e6);
            *wire.side.map_or(&mut inputs.controls[wire.control], |side| &mut sides[wire.control][side]) += value;
        }
        for found in self.sided.iter().filter(|found| sides[found.y] != [0.0; 2]) {
            let y = &self.logic.controls[found.y];
            let [left, right] = sides[found.y].map(|side| (side + inputs.controls[found.y]).clamp(y.min, y.max));
            // Y is the stronger side, and X fades the other to its own strength.
            let (strong, weak, way) = if left.abs() >= right.abs() { (left, right, 1.0) } else { (right, left, -1.0) };
            inputs.controls[found.y] = strong;
            inputs.controls[found.x] += if strong == 0.0 { 0.0 } else { way * (1.0 - (weak / strong).max(0.0)) };
        }
        inputs
            .controls
            .iter_mut()
            .zip(&self.logic.controls)
            .for_each(|(value, own)| *value = value.clamp(own.min, own.max));
        inputs
    }

    /// `open` has the conventions that led here, none of which may be taken again.
    fn resolve(&self, name: &str, open: &mut Vec<String>) -> Vec<Wire> {
        if let Some(pose) = name.strip_prefix(POSE) {
            return self.pose(pose);
        }
        let key = key_of(name);
        let mut wires = Vec::from_iter(self.spelt(name).into_iter().map(|control| Wire::to(control, 1.0)));
        if wires.is_empty() {
            wires = self.fed(&key);
        }
        if wires.is_empty() && open.is_empty() {
            wires = self.pose(name);
        }
        if !wires.is_empty() || open.contains(&key) {
            return wires;
        }
        let mixes = CONVENTIONS.get(&key).into_iter().flatten();
        open.push(key);
        let mut mixed = mixes.map(|mix| -> Vec<Wire> {
            let part = |(name, &share): (&String, &f32)| {
                self.resolve(name, open).into_iter().map(move |wire| Wire { gain: wire.gain * share, ..wire })
            };
            mix.iter().flat_map(part).collect()
        });
        let wires = mixed.find(|wires| !wires.is_empty()).unwrap_or_default();
        open.pop();
        wires
    }

    /// The control or group of that name, or else in any spelling, or else both sides of a pair with that stem.
    fn spelt(&self, name: &str) -> Vec<usize> {
        let key = key_of(name);
        let ending_in = |ends: &[&str]| -> Vec<usize> {
            let is_it = |own: &str| own.strip_prefix(&key).is_some_and(|end| ends.contains(&end));
            (0..self.keys.len()).filter(|&control| is_it(&self.keys[control])).collect()
        };
        let exact = self.logic.controls.iter().position(|control| control.name == name).map(|control| vec![control]);
        let alike = || Some(ending_in(&[""])).filter(|own| !own.is_empty());
        exact.or_else(|| self.logic.groups.get(name).cloned()).or_else(alike).unwrap_or_else(|| ending_in(&SIDES))
    }

    /// By the rig's `[inputs]`. An entry of that very name wins over a side of one that is split.
    fn fed(&self, key: &str) -> Vec<Wire> {
        let entries = || self.logic.inputs.iter().rev().map(|(name, feed)| (key_of(name), feed));
        if let Some((_, feed)) = entries().find(|(name, _)| name == key) {
            return self.feed(feed, None);
        }
        let side_of = |name: &str| SIDES.iter().position(|side| key.strip_prefix(name) == Some(side));
        let split = entries().filter(|(_, feed)| feed.sides).find_map(|(name, feed)| Some((feed, side_of(&name)?)));
        split.map(|(feed, side)| self.feed(feed, Some(side))).unwrap_or_default()
    }

    /// One side sets its own of a pair, and half of a control that has none.
    fn feed(&self, feed: &Feed, side: Option<usize>) -> Vec<Wire> {
        let mut wires = Vec::new();
        for (name, &gain) in &feed.controls {
            for control in self.logic.controls_named(name).unwrap_or_default() {
                let is_pair = self.logic.groups.contains_key(name);
                let own = SIDES.iter().position(|own| is_pair && self.keys[control].ends_with(own));
                wires.extend(match (side, own) {
                    (None, _) => Some(Wire::to(control, gain)),
                    (Some(_), Some(_)) => (side == own).then_some(Wire::to(control, gain)),
                    _ if self.sided.iter().any(|found| found.y == control) => Some(Wire { control, gain, side }),
                    _ => Some(Wire::to(control, gain / 2.0)),
                });
            }
        }
        wires
    }

    fn pose(&self, name: &str) -> Vec<Wire> {
        let pose = self.logic.poses.get(name).and_then(|pose| Inputs::of(self.logic, pose).ok());
        let values = pose.into_iter().flat_map(|inputs| inputs.without_gaze(self.rig)).enumerate();
        values.filter(|&(_, value)| value != 0.0).map(|(control, value)| Wire::to(control, value)).collect()
    }
}

impl Wire {
    fn to(control: usize, gain: f32) -> Self {
        Self { control, gain, side: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_conventions_parse() {
        assert!(CONVENTIONS.contains_key("rhubarba") && CONVENTIONS.contains_key("visemepp"));
    }
}

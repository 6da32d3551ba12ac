//! `[inputs]`: the controls that a take's channel sets, where the rig has none of its name.

use super::Name;
use super::read::Item;
use super::tree::Value;

#[derive(Debug)]
pub(crate) struct InputSpec {
    pub name: Name,
    /// Each with its value when the channel is at 1.
    pub controls: Vec<(Name, f32)>,
    /// Whether it stands for a left and a right channel.
    pub is_split: bool,
}

impl InputSpec {
    pub(super) fn read(item: Item<'_>) -> Self {
        let mut input = Self { name: item.key_name(), controls: Vec::new(), is_split: false };
        if !matches!(item.value(), Value::Table(_)) {
            return Self { controls: item.weighted_names(), ..input };
        }
        for (name, item) in item.flattened() {
            match item.value() {
                Value::Text(_) if *name == "split" => input.is_split = item.choice(&[("sides", true)]).is_some(),
                _ => input.controls.extend(item.within(-100.0..=100.0).map(|gain| (name, gain))),
            }
        }
        input
    }
}

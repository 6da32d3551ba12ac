//! `[proportions]`: the heads that a preset was made for.

use super::Name;
use super::read::Item;

/// A length between two landmarks, in eye spacings.
#[derive(Debug)]
pub(crate) struct ProportionSpec {
    pub name: Name,
    pub between: [Name; 2],
    /// The one axis that it is measured along, if it is not the straight distance.
    pub axis: Option<usize>,
    pub range: [f32; 2],
    /// What may help a head that is outside the range.
    pub help: Option<String>,
}

impl ProportionSpec {
    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        let table = item.table(&["between", "axis", "range", "help"])?;
        let example = "[\"lip_lower\", \"chin\"]";
        let between = table.need("between", example).and_then(|item| item.array(example, Item::name));
        let range =
            table.need("range", "[0.3, 0.8]").and_then(|item| match item.array("[0.3, 0.8]", Item::number)? {
                [least, most] if least <= most => Some([least, most]),
                [least, most] => {
                    item.fail(format!("the range from {least} to {most} is empty"), "give the lower one first")
                }
            });
        let axis = table.read("axis", |item| item.choice(&[("x", 0), ("y", 1), ("z", 2)]));
        let help = table.read("help", Item::text).map(String::from);
        Some(Self { name: item.key_name(), between: between?, axis, range: range?, help })
    }
}

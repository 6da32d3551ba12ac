//! `[graft]`: how the rig goes onto a character that has a skeleton, shapes or clips of its own.

use super::Name;
use super::read::Item;

/// What to do where the rig has a name that the character has too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collisions {
    /// The character's own target, clip or joint keeps the name, and the rig's takes another. Nothing is lost.
    #[default]
    Keep,
    /// The rig's target or clip takes the place of the character's, and its joint takes the name.
    Replace,
}

impl Collisions {
    pub(crate) const NAMED: [(&str, Self); 2] = [("keep", Self::Keep), ("replace", Self::Replace)];
}

#[derive(Debug, Default)]
pub(crate) struct GraftSpec {
    /// Whether to leave out all that the character has, and write the face alone.
    pub is_off: bool,
    pub head: Option<Name>,
    /// Each of [`GraftSpec::JOINTS`] that is stated: the character's joint to use for it, or none for a new one.
    pub joints: Vec<(&'static str, Option<Name>)>,
    pub collisions: Collisions,
}

impl GraftSpec {
    /// The bones of a face that a character may have already.
    pub const JOINTS: [&str; 3] = ["jaw", "eye_left", "eye_right"];

    pub(super) fn read(item: Item<'_>) -> Option<Self> {
        if item.node.is_false() {
            return Some(Self { is_off: true, ..Self::default() });
        }
        let table = item.table(&["head", "jaw", "eye_left", "eye_right", "collisions"])?;
        let stated = |key: &'static str| {
            let item = table.get_or_false(key)?;
            Some((key, if item.node.is_false() { None } else { Some(item.placed(item.text()?.to_owned())) }))
        };
        Some(Self {
            is_off: false,
            head: table.read("head", |item| Some(item.placed(item.text()?.to_owned()))),
            joints: Self::JOINTS.into_iter().filter_map(stated).collect(),
            collisions: table.read("collisions", |item| item.choice(&Collisions::NAMED)).unwrap_or_default(),
        })
    }
}

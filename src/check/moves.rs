//! The things that an animator does with one hand, and the poses that they add up to.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::eval::Inputs;
use crate::rig::{Logic, Pose};

/// How the names of the two sides of one thing end, in a rig that has no group for them.
const SIDE_ENDINGS: [(&str, &str); 2] = [("Left", "Right"), ("_L", "_R")];

/// One control, or several that move together, at one value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Setting {
    pub controls: Vec<usize>,
    pub value: f32,
}

/// A pose to measure.
#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    /// A later one wins over an earlier.
    pub settings: Vec<Setting>,
    /// The index of the named pose that it comes from.
    pub named: Option<usize>,
    /// Whether it has that pose's gaze.
    pub with_gaze: bool,
}

impl Setting {
    /// This share of the way from rest.
    pub fn scaled(&self, share: f32) -> Self {
        // Rounded, so that the pose that is reported is exactly the one that was measured.
        Self { controls: self.controls.clone(), value: (self.value * share * 1000.0).round() / 1000.0 }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.controls.iter().any(|control| other.controls.contains(control))
    }

    /// The name of its group, or else of each control.
    pub fn names<'a>(&self, logic: &'a Logic) -> Vec<&'a String> {
        let group = logic.groups.iter().find(|(_, members)| members.len() > 1 && **members == self.controls);
        group.map_or_else(|| self.controls.iter().map(|&c| &logic.controls[c].name).collect(), |(name, _)| vec![name])
    }
}

impl Trial {
    pub fn of(settings: impl IntoIterator<Item = Setting>) -> Self {
        Self { settings: settings.into_iter().collect(), ..Self::default() }
    }

    pub fn named(logic: &Logic, index: usize, pose: &Pose) -> Self {
        let setting =
            |(name, &value): (&String, _)| Some(Setting { controls: logic.controls_named(name).ok()?, value });
        let settings = pose.controls.iter().filter_map(setting).collect();
        Self { settings, named: Some(index), with_gaze: pose.gaze.is_some() }
    }

    /// Sets `inputs` to this pose, with the `held` control at 1.
    pub fn apply(&self, logic: &Logic, held: Option<usize>, inputs: &mut Inputs) {
        inputs.controls.fill(0.0);
        for setting in &self.settings {
            setting.controls.iter().for_each(|&control| inputs.controls[control] = setting.value);
        }
        held.into_iter().for_each(|control| inputs.controls[control] = 1.0);
        inputs.gaze = self.named.filter(|_| self.with_gaze).and_then(|index| logic.poses[index].gaze);
    }

    /// Tells poses apart, so that one that several rules measure is counted once.
    pub fn fingerprint(&self, inputs: &Inputs) -> u64 {
        let mut hasher = DefaultHasher::new();
        let set = inputs.controls.iter().enumerate().filter(|(_, value)| **value != 0.0);
        set.for_each(|(control, value)| (control, value.to_bits()).hash(&mut hasher));
        self.named.filter(|_| self.with_gaze).hash(&mut hasher);
        hasher.finish()
    }
}

/// The rig's groups, and the left and right of anything that has no group.
pub(super) fn groups(logic: &Logic) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = logic.groups.values().cloned().collect();
    for (left, control) in logic.controls.iter().enumerate() {
        let twin =
            SIDE_ENDINGS.iter().find_map(|(own, other)| Some(control.name.strip_suffix(own)?.to_owned() + other));
        let right = logic.controls.iter().position(|other| Some(&other.name) == twin.as_ref());
        let pair = right.map(|right| vec![left, right]).filter(|pair| !groups.contains(pair));
        groups.extend(pair);
    }
    groups
}

/// Each end of each of the `wanted` controls, then of each group that has more than one of them.
pub(super) fn ends(logic: &Logic, wanted: &BTreeSet<usize>) -> Vec<Setting> {
    let is_wanted = |group: &Vec<usize>| group.iter().filter(|control| wanted.contains(control)).count() > 1;
    let handles = wanted.iter().map(|&control| vec![control]).chain(groups(logic).into_iter().filter(is_wanted));
    let ends = handles.flat_map(|controls| [1.0, -1.0].map(|value| Setting { controls: controls.clone(), value }));
    let in_travel =
        |control: usize, value| (logic.controls[control].min..=logic.controls[control].max).contains(&value);
    ends.filter(|end| end.controls.iter().all(|&control| in_travel(control, end.value))).collect()
}

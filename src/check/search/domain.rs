//! Which mixes of controls are poses at all, and which controls are the sides of one thing.
//!
//! A model that was rigged elsewhere has no limits, so the conventions of ARKit, VRM and the visemes are read from
//! its names.

use std::collections::BTreeSet;

use super::moves::{Setting, Trial};
use crate::check::rules::companions;
use crate::rig::{Limit, Logic, Rig, folded};

/// The two ends of one motion, as folded names that may have a side.
const OPPOSITES: [[&str; 2]; 7] = [
    ["eyelookup", "eyelookdown"],
    ["eyelookin", "eyelookout"],
    ["eyeslookup", "eyeslookdown"],
    ["lookup", "lookdown"],
    ["lookleft", "lookright"],
    ["jawleft", "jawright"],
    ["mouthleft", "mouthright"],
];
const VOWELS: [&str; 10] = ["a", "i", "u", "e", "o", "aa", "ih", "ou", "ee", "oh"];
/// Sums are of values that were rounded to a thousandth.
const SLACK: f32 = 2e-3;

/// The families that a pose moves, in order, and whether each goes up.
pub(super) type Cause = Vec<(usize, bool)>;

pub(in crate::check) struct Domain {
    /// The rig's groups, and the left and right of anything that has no group.
    pub(super) groups: Vec<Vec<usize>>,
    /// For each control, the first of all those that are pieces of the same thing.
    pub(super) family: Vec<usize>,
    /// A part of a shape that lies on another mesh and has a control of its own, and the control that it goes with.
    pub(super) companions: Vec<[usize; 2]>,
    held_under: Vec<[usize; 2]>,
    opposites: Vec<[usize; 2]>,
    /// Controls that stand in for each other, so that together they go to 1 at most.
    shared: Vec<Vec<usize>>,
}

impl Domain {
    /// `is_bare` says that the rig was made elsewhere, so that only its caller keeps it to what it was meant for.
    pub fn new(rig: &Rig, is_bare: bool) -> Self {
        let (logic, companions) = (&rig.logic, if is_bare { companions(rig) } else { Vec::new() });
        let names: Vec<String> = logic.controls.iter().map(|control| folded(&control.name)).collect();
        let named = |name: &str| names.iter().position(|own| own == name);
        let pairs = |table: &[[&str; 2]]| -> Vec<[usize; 2]> {
            let sided =
                table.iter().flat_map(|pair| ["", "left", "right"].map(|side| pair.map(|n| [n, side].concat())));
            sided.filter_map(|[a, b]| Some([named(&a)?, named(&b)?])).collect()
        };
        let (mut held_under, opposites) = (logic.held_by_name(), pairs(&OPPOSITES));
        for limit in &logic.limits {
            if let Limit::AtMost { control, by } = *limit
                && !held_under.contains(&[control, by])
            {
                held_under.push([control, by]);
            }
        }

        let (mut groups, mut shared): (Vec<Vec<usize>>, Vec<_>) = (logic.groups.values().cloned().collect(), vec![]);
        for (left, stem) in names.iter().enumerate().filter_map(|(i, name)| Some((i, name.strip_suffix("left")?))) {
            let Some(right) = named(&format!("{stem}right")) else { continue };
            if !opposites.contains(&[left, right]) && !groups.contains(&vec![left, right]) {
                groups.push(vec![left, right]);
            }
            // VRM has `blink` beside `blinkLeft`, and means one or the other.
            shared.extend(named(stem).into_iter().flat_map(|both| [vec![both, left], vec![both, right]]));
        }
        let is_spoken = |name: &str| name.starts_with("viseme") || VOWELS.contains(&name);
        shared.push((0..names.len()).filter(|&control| is_spoken(&names[control])).collect());
        shared.retain(|_| is_bare);

        let first_beside = |control: usize| {
            groups.iter().filter(|group| group.contains(&control)).flatten().fold(control, |least, &c| least.min(c))
        };
        Self { family: (0..names.len()).map(first_beside).collect(), groups, companions, held_under, opposites, shared }
    }

    pub(super) fn admits(&self, trial: &Trial) -> bool {
        let at = |control: usize| trial.value_of(control);
        self.held_under.iter().all(|&[control, by]| at(control).abs() <= at(by).max(0.0))
            && self.opposites.iter().all(|&[a, b]| at(a) <= 0.0 || at(b) <= 0.0)
            && self.shared.iter().all(|controls| controls.iter().map(|&c| at(c)).sum::<f32>() <= 1.0 + SLACK)
    }

    /// Whether a control is on without the one that it is held under.
    pub(super) fn strands(&self, trial: &Trial) -> bool {
        self.held_under.iter().any(|&[control, by]| trial.value_of(control) != 0.0 && trial.value_of(by) <= 0.0)
    }

    pub(super) fn is_sided(&self, control: usize) -> bool {
        self.groups.iter().any(|group| group.len() > 1 && group.contains(&control))
    }

    pub(super) fn cause(&self, settings: &[Setting]) -> Cause {
        let moved = settings.iter().flat_map(|s| s.controls.iter().map(|&c| (self.family[c], s.value > 0.0)));
        BTreeSet::from_iter(moved).into_iter().collect()
    }

    /// Each end of each of the `wanted` controls, of each group that has more than one of them, and of each that is
    /// held under another with that one beside it.
    pub(super) fn ends(&self, logic: &Logic, wanted: &BTreeSet<usize>) -> Vec<Setting> {
        let count = |group: &[usize]| group.iter().filter(|control| wanted.contains(control)).count();
        let groups = self.groups.iter().filter(|group| count(group) > 1).cloned();
        let held = self.held_under.iter().filter(|pair| count(&pair[..]) == 2).map(|&[control, by]| vec![by, control]);
        let handles = wanted.iter().map(|&control| vec![control]).chain(groups).chain(held);
        let ends = handles.flat_map(|controls| [1.0, -1.0].map(|value| Setting { controls: controls.clone(), value }));
        let in_travel =
            |control: usize, value| (logic.controls[control].min..=logic.controls[control].max).contains(&value);
        ends.filter(|end| end.controls.iter().all(|&control| in_travel(control, end.value))).collect()
    }

    /// A value for every control as settings, with one for a group whose controls agree.
    pub(super) fn settings(&self, values: &[f32]) -> Vec<Setting> {
        let mut settings: Vec<Setting> = Vec::new();
        for (control, &value) in values.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            let agrees =
                |group: &&Vec<usize>| group.first() == Some(&control) && group.iter().all(|&c| values[c] == value);
            if !settings.iter().any(|setting| setting.controls.contains(&control)) {
                let group = self.groups.iter().filter(agrees).max_by_key(|group| group.len());
                settings.push(Setting { controls: group.cloned().unwrap_or_else(|| vec![control]), value });
            }
        }
        settings
    }

    /// What a person calls a family: its group's name, or the name of its controls without the side.
    pub(super) fn name_of(&self, logic: &Logic, family: usize) -> String {
        let members: Vec<usize> = (0..self.family.len()).filter(|&control| self.family[control] == family).collect();
        let name = &logic.controls[family].name;
        if members.len() < 2 {
            return name.clone();
        }
        if let Some((group, _)) = logic.groups.iter().find(|(_, own)| **own == members) {
            return group.clone();
        }
        let other = logic.controls[members[1]].name.chars();
        let stem: String = name.chars().zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        let stem = stem.trim_end_matches(|c: char| !c.is_alphanumeric());
        if 2 * stem.len() < name.len() { name.clone() } else { stem.into() }
    }
}

/// Whether all of `part` is in `whole`.
pub(super) fn is_within(part: &Cause, whole: &Cause) -> bool {
    part.iter().all(|one| whole.contains(one))
}

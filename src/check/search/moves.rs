//! The things that an animator does with one hand, and the poses that they add up to.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::eval::Inputs;
use crate::rig::{Gaze, Logic};

/// One control, or several that move together, at one value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Setting {
    pub controls: Vec<usize>,
    pub value: f32,
}

/// A pose to measure.
#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    /// No control is in two of them.
    pub settings: Vec<Setting>,
    pub gaze: Option<Gaze>,
    pub origin: Origin,
}

/// Where a pose comes from. The numbers are indices of named poses, and of a take's frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub(super) enum Origin {
    #[default]
    Sweep,
    Named(usize),
    Between([usize; 2]),
    Frame(usize),
}

/// To a thousandth, so that the pose that is reported is exactly the one that was measured.
pub(super) fn rounded(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}

impl Setting {
    /// This share of the way from rest.
    pub fn scaled(&self, share: f32) -> Self {
        Self { controls: self.controls.clone(), value: rounded(self.value * share) }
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

    pub fn value_of(&self, control: usize) -> f32 {
        self.settings.iter().find(|setting| setting.controls.contains(&control)).map_or(0.0, |setting| setting.value)
    }

    pub fn controls(&self) -> impl Iterator<Item = usize> {
        self.settings.iter().flat_map(|setting| &setting.controls).copied()
    }

    /// With the controls that `goes` picks at rest.
    pub fn without(&self, goes: impl Fn(usize) -> bool) -> Self {
        let mut trial = self.clone();
        trial.settings.iter_mut().for_each(|setting| setting.controls.retain(|&control| !goes(control)));
        trial.settings.retain(|setting| !setting.controls.is_empty());
        trial
    }

    /// Sets `inputs` to this pose, with the `held` control at 1.
    pub fn apply(&self, logic: &Logic, held: Option<usize>, inputs: &mut Inputs) {
        inputs.controls.fill(0.0);
        for setting in &self.settings {
            setting.controls.iter().for_each(|&control| inputs.controls[control] = setting.value);
        }
        held.into_iter().for_each(|control| inputs.controls[control] = 1.0);
        inputs.gaze = self.gaze;
        // A tracker writes straight to the targets of a flat rig.
        inputs.unlimited = matches!(self.origin, Origin::Frame(_)) && logic.flat.is_some();
    }

    /// Tells poses apart, so that one that several rules measure is counted once.
    pub fn fingerprint(&self, inputs: &Inputs) -> u64 {
        let mut hasher = DefaultHasher::new();
        let set = inputs.controls.iter().enumerate().filter(|(_, value)| **value != 0.0);
        set.for_each(|(control, value)| (control, value.to_bits()).hash(&mut hasher));
        self.gaze.map(|_| self.origin).hash(&mut hasher);
        hasher.finish()
    }
}

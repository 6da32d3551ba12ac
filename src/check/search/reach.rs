//! Which controls can move what, read from the rig's logic.

use std::collections::BTreeSet;

use crate::check::zone::Zone;
use crate::rig::{Rig, Signal};

type Controls = BTreeSet<usize>;

pub(in crate::check) struct Reach<'a> {
    rig: &'a Rig,
    /// For each signal, the controls that it reads, by any route.
    signals: Vec<Controls>,
    /// For each control, the controls whose limits decide its value, and itself.
    limited_by: Vec<Controls>,
}

impl<'a> Reach<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let logic = &rig.logic;
        let mut limited_by: Vec<Controls> = (0..logic.controls.len()).map(|control| [control].into()).collect();
        for (control, by) in logic.limits.iter().map(|limit| limit.controls()) {
            limited_by[control] = &limited_by[control] | &limited_by[by];
        }
        let mut reach = Self { rig, signals: Vec::new(), limited_by };
        for signal in &logic.signals {
            let mut controls = signal.sensed_bone().map(|bone| reach.of_motions(bone)).unwrap_or_default();
            controls.extend(signal.terms().iter().flat_map(|term| &reach.signals[term.signal]));
            if let Signal::Control(control) = signal {
                controls.insert(*control);
            }
            reach.signals.push(controls);
        }
        reach
    }

    /// The controls that move a bone relative to its parent, among the signals known so far.
    fn of_motions(&self, bone: usize) -> Controls {
        let motions = self.rig.logic.motions.iter().filter(|motion| motion.bone == bone);
        motions.filter_map(|motion| self.signals.get(motion.signal)).flatten().copied().collect()
    }

    /// The controls that can change any of the zones.
    pub fn of_zones(&self, zones: &[&Zone]) -> Controls {
        let mut controls = Controls::new();
        for zone in zones {
            controls.extend(zone.moving_targets.iter().flat_map(|&t| &self.signals[self.rig.logic.weights[t]]));
            let lineage = |&bone: &usize| std::iter::successors(Some(bone), |&bone| self.rig.bones[bone].parent);
            controls.extend(zone.moving_bones.iter().flat_map(lineage).flat_map(|bone| self.of_motions(bone)));
        }
        controls.iter().flat_map(|&control| &self.limited_by[control]).copied().collect()
    }

    /// The shares of its travel at which a curve that reads only this control bends, as at an in-between.
    pub fn keys(&self, control: usize) -> impl Iterator<Item = f32> {
        let terms = self.rig.logic.signals.iter().flat_map(Signal::terms);
        let own = terms.filter(move |term| self.signals[term.signal].iter().eq([&control]));
        own.flat_map(|term| &term.curve.0).map(|key| key[0].abs()).filter(|&share| share > 0.0 && share < 1.0)
    }
}

//! Measures poses for one gauge: one at a time, over a grid, uphill, and with fewer and fewer controls.

use super::Search;
use super::moves::{Origin, Setting, Trial, rounded};
use crate::check::gauge::{Driven, Meter, Reading};
use crate::eval::Inputs;

/// A reading is followed uphill if it is over this share of the limit, as a peak may lie beside it.
pub(super) const PROMISING: f32 = 0.4;
/// The strides of that climb, in shares of the travel. Together they span the spacing of a grid.
const STRIDES: [f32; 3] = [0.2, 0.1, 0.05];
/// A climb takes only a step that gains this share of the limit, so that rounding does not lead it along a plateau.
const LEAST_GAIN: f32 = 0.01;
/// One side of a control stands for both if it gives this share of what they give.
const NEARLY_ALL: f32 = 0.9;

#[derive(Clone, Debug, Default)]
pub(super) struct Measured {
    pub trial: Trial,
    pub reading: Reading,
}

/// One thread's means of measuring poses.
pub(super) struct Probe<'a> {
    search: &'a Search<'a>,
    meter: Meter<'a>,
    pub inputs: Inputs,
    driven: Driven,
    /// The fingerprint of each pose that it has measured.
    pub poses: Vec<u64>,
}

impl<'a> Probe<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        let inputs = Inputs::rest(&search.rig.logic);
        Self { search, meter: search.gauge.meter(), inputs, driven: Driven::default(), poses: Vec::new() }
    }

    /// Runs the rig's logic for a pose.
    pub fn drive(&mut self, trial: &Trial) -> &Driven {
        let Search { rig, gauge, .. } = *self.search;
        trial.apply(&rig.logic, gauge.held(), &mut self.inputs);
        for &[part, whole] in &self.search.domain.companions {
            self.inputs.controls[part] = self.inputs.controls[part].max(self.inputs.controls[whole]);
        }
        self.driven.update(rig, &self.inputs);
        &self.driven
    }

    /// A mix that is no pose reads as nothing, unless the rig or a take has it.
    pub fn measure(&mut self, trial: Trial) -> Measured {
        if trial.origin == Origin::Sweep && !self.search.domain.admits(&trial) {
            return Measured { trial, reading: Reading::default() };
        }
        self.drive(&trial);
        self.poses.push(trial.fingerprint(&self.inputs));
        let mut reading = (self.meter)(&self.driven);
        reading.shows &= self.search.fails(&reading);
        Measured { trial, reading }
    }

    /// The worst pose of some controls: that of a grid of `shares` of their travel, then uphill from there.
    pub fn worst<const N: usize>(&mut self, ends: &[&Setting; N], shares: &[Vec<f32>; N]) -> Measured {
        let mut worst = Measured::default();
        // From the ends inward, so that a fault that is level is told at round values.
        for cell in (0..shares.iter().map(Vec::len).product()).rev() {
            let stride = |axis: usize| shares[axis + 1..].iter().map(Vec::len).product::<usize>();
            let settings = (0..N).map(|axis| ends[axis].scaled(shares[axis][cell / stride(axis) % shares[axis].len()]));
            let measured = self.measure(Trial::of(settings));
            if worst.trial.settings.is_empty() || self.is_gain(&measured, &worst) {
                worst = measured;
            }
        }
        self.climb(worst)
    }

    /// Moves one setting after another for as long as that makes a promising reading worse.
    pub fn climb(&mut self, mut worst: Measured) -> Measured {
        if worst.reading.value <= PROMISING * self.search.limit {
            return worst;
        }
        for stride in STRIDES {
            for (axis, step) in (0..worst.trial.settings.len()).flat_map(|axis| [(axis, stride), (axis, -stride)]) {
                let mut trial = worst.trial.clone();
                let value = &mut trial.settings[axis].value;
                let share = rounded(value.abs() + step).min(1.0);
                if share > 0.0 && share != value.abs() {
                    *value = share.copysign(*value);
                    let measured = self.measure(trial);
                    if self.is_gain(&measured, &worst) {
                        worst = measured;
                    }
                }
            }
        }
        worst
    }

    fn is_gain(&self, new: &Measured, old: &Measured) -> bool {
        new.reading.is_worse_than(&Reading { value: old.reading.value + LEAST_GAIN * self.search.limit, ..old.reading })
    }

    /// Takes away one part of a pose after another, for as long as it still fails, and shows if it did.
    pub fn shrink(&mut self, mut fault: Measured) -> Measured {
        /// With more parts than this, any that can go does, least first. With fewer, the one that matters least.
        const FEW: usize = 6;

        let domain = self.search.domain;
        let mut parts = fault.trial.settings.clone();
        if domain.cause(&parts).len() > FEW {
            parts.sort_by(|a, b| a.value.abs().total_cmp(&b.value.abs()));
            for control in parts.iter().flat_map(|part| &part.controls) {
                let smaller = fault.trial.without(|other| other == *control);
                fault = self.if_still(smaller, &fault).unwrap_or(fault);
            }
        }
        loop {
            let families = domain.cause(&fault.trial.settings).into_iter();
            let mut smaller: Vec<Trial> =
                families.map(|(family, _)| fault.trial.without(|control| domain.family[control] == family)).collect();
            smaller.extend(fault.trial.gaze.map(|_| Trial { gaze: None, ..fault.trial.clone() }));
            let failing = smaller.into_iter().filter_map(|trial| self.if_still(trial, &fault));
            match failing.reduce(|a, b| if b.reading.is_worse_than(&a.reading) { b } else { a }) {
                Some(worst) => fault = worst,
                None => return fault,
            }
        }
    }

    /// Takes away each side of a control that adds next to nothing to the other.
    pub fn narrow(&mut self, mut fault: Measured) -> Measured {
        let (family, least) = (&self.search.domain.family, NEARLY_ALL * fault.reading.value);
        for control in Vec::from_iter(fault.trial.controls()).into_iter().rev() {
            let smaller = fault.trial.without(|other| other == control);
            if smaller.controls().any(|other| family[other] == family[control]) {
                fault = self.if_still(smaller, &fault).filter(|still| still.reading.value >= least).unwrap_or(fault);
            }
        }
        fault
    }

    /// A part of a `fault`'s pose, if it is as much of a fault.
    fn if_still(&mut self, part: Trial, fault: &Measured) -> Option<Measured> {
        let domain = self.search.domain;
        let measured = (!domain.strands(&part) || domain.strands(&fault.trial)).then(|| self.measure(part))?;
        (self.search.fails(&measured.reading) && measured.reading.shows >= fault.reading.shows).then_some(measured)
    }
}

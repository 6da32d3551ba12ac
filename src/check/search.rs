//! Looks for the poses in which one gauge passes its limit.

use rayon::prelude::*;

use super::gauge::{Driven, Gauge, Meter, Reading};
use super::moves::{self, Setting, Trial};
use super::reach::Reach;
use super::rules::Rule;
use crate::eval::{Inputs, skin_matrices};
use crate::rig::Rig;

/// One control is read at this many even steps, besides its keys.
const TRAVEL_STEPS: u8 = 16;
/// Each control of a pair is read at these shares of its travel. With the controls alone, that is a grid of 4 by 4.
const PAIR_SHARES: [f32; 3] = [0.35, 0.7, 1.0];
/// A grid's worst reading is followed uphill if it is over this share of the limit, as a peak may lie beside it.
const PROMISING: f32 = 0.4;
/// The strides of that climb, in shares of the travel. Together they span the grid's spacing.
const STRIDES: [f32; 3] = [0.2, 0.1, 0.05];
/// A climb takes only a step that gains this share of the limit, so that rounding does not lead it along a plateau.
const LEAST_GAIN: f32 = 0.01;

pub(super) struct Search<'a> {
    pub rig: &'a Rig,
    pub reach: &'a Reach<'a>,
    pub rule: &'a Rule,
    pub gauge: &'a dyn Gauge,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Measured {
    pub trial: Trial,
    pub reading: Reading,
}

/// One thread's means of measuring poses.
pub(super) struct Probe<'a> {
    search: &'a Search<'a>,
    meter: Meter<'a>,
    inputs: Inputs,
    driven: Driven,
    /// The fingerprint of each pose that it has measured.
    poses: Vec<u64>,
}

impl Search<'_> {
    pub fn probe(&self) -> Probe<'_> {
        let inputs = Inputs::rest(&self.rig.logic);
        Probe { search: self, meter: self.gauge.meter(), inputs, driven: Driven::default(), poses: Vec::new() }
    }

    pub fn fails(&self, reading: &Reading) -> bool {
        reading.value > self.rule.limit
    }

    /// The worst pose of each control, pair and named pose that fails, and the fingerprints of all that were measured.
    pub fn run(&self) -> (Vec<Measured>, Vec<u64>) {
        let (logic, held) = (&self.rig.logic, self.gauge.held());
        let mut controls = self.reach.of_zones(&self.gauge.zones());
        // A character's own shapes are another rig, which was never meant to mix with this one.
        controls.retain(|&control| Some(control) != held && control < logic.rigged_controls());
        let ends = moves::ends(logic, &controls);
        let mut poses = Vec::new();

        let mut rest = self.each(&[()], &mut poses, |probe, ()| probe.measure(Trial::default()));
        if held.is_none() {
            rest.iter_mut().for_each(|rest| rest.reading = self.gauge.at_rest());
        }
        let singles = self.each(&ends, &mut poses, |probe, end| probe.worst(&[end], &[self.travel(end)]));

        // Where a control is at its worst alone is a likely place for its pairs too.
        let shares = |end: usize| {
            let Measured { trial, reading } = &singles[end];
            let peaks = trial.settings.iter().map(|setting| setting.value.abs());
            let peaks = peaks.filter(|peak| reading.value > PROMISING * self.rule.limit && !PAIR_SHARES.contains(peak));
            PAIR_SHARES.into_iter().chain(peaks).collect::<Vec<_>>()
        };
        let pairs = (0..ends.len()).flat_map(|a| (a + 1..ends.len()).map(move |b| [a, b]));
        let pairs: Vec<_> = pairs.filter(|&[a, b]| held.is_none() && !ends[a].overlaps(&ends[b])).collect();
        let pairs =
            self.each(&pairs, &mut poses, |probe, pair| probe.worst(&pair.map(|i| &ends[i]), &pair.map(shares)));

        let named: Vec<_> = logic.poses.values().enumerate().map(|(i, pose)| Trial::named(logic, i, pose)).collect();
        let named = self.each(&named, &mut poses, |probe, trial| probe.measure(trial.clone()));

        let all = [rest, singles, pairs, named].into_iter().flatten();
        (all.filter(|measured| self.fails(&measured.reading)).collect(), poses)
    }

    /// The shares of its travel at which a control is read alone.
    fn travel(&self, end: &Setting) -> Vec<f32> {
        let steps = (1..=TRAVEL_STEPS).map(|step| f32::from(step) / f32::from(TRAVEL_STEPS));
        let mut shares: Vec<f32> = steps.chain(end.controls.iter().flat_map(|&c| self.reach.keys(c))).collect();
        shares.sort_by(f32::total_cmp);
        shares.dedup();
        shares
    }

    /// Does `work` on every job in parallel, and adds what was measured to `poses`.
    fn each<T: Sync>(
        &self,
        jobs: &[T],
        poses: &mut Vec<u64>,
        work: impl Fn(&mut Probe<'_>, &T) -> Measured + Sync,
    ) -> Vec<Measured> {
        /// Enough jobs to be worth a probe's buffers.
        const BATCH: usize = 16;

        let batches = jobs.par_chunks(BATCH).map(|jobs| {
            let mut probe = self.probe();
            (jobs.iter().map(|job| work(&mut probe, job)).collect::<Vec<_>>(), probe.poses)
        });
        let (results, measured): (Vec<_>, Vec<_>) = batches.unzip();
        poses.extend(measured.into_iter().flatten());
        results.into_iter().flatten().collect()
    }
}

impl Probe<'_> {
    /// Runs the rig's logic for a pose.
    pub fn drive(&mut self, trial: &Trial) -> &Driven {
        let Search { rig, gauge, .. } = *self.search;
        trial.apply(&rig.logic, gauge.held(), &mut self.inputs);
        self.driven.state.update(rig, &self.inputs);
        skin_matrices(rig, &self.driven.state, &mut self.driven.matrices);
        &self.driven
    }

    pub fn measure(&mut self, trial: Trial) -> Measured {
        self.drive(&trial);
        self.poses.push(trial.fingerprint(&self.inputs));
        let mut reading = (self.meter)(&self.driven);
        reading.shows &= self.search.fails(&reading);
        Measured { trial, reading }
    }

    /// The worst pose of some controls: that of a grid of `shares` of their travel, then uphill from there.
    fn worst<const N: usize>(&mut self, ends: &[&Setting; N], shares: &[Vec<f32>; N]) -> Measured {
        let limit = self.search.rule.limit;
        let mut read = |at: [f32; N]| self.measure(Trial::of(ends.iter().zip(at).map(|(end, at)| end.scaled(at))));
        let is_gain = |new: &Measured, old: &Measured| {
            new.reading.is_worse_than(&Reading { value: old.reading.value + LEAST_GAIN * limit, ..old.reading })
        };
        let (mut place, mut worst) = ([1.0; N], Measured::default());
        // From the ends inward, so that a fault that is level is told at round values.
        for cell in (0..shares.iter().map(Vec::len).product()).rev() {
            let stride = |axis: usize| shares[axis + 1..].iter().map(Vec::len).product::<usize>();
            let at = std::array::from_fn(|axis| shares[axis][cell / stride(axis) % shares[axis].len()]);
            let measured = read(at);
            if worst.trial.settings.is_empty() || is_gain(&measured, &worst) {
                (place, worst) = (at, measured);
            }
        }
        if worst.reading.value <= PROMISING * limit {
            return worst;
        }
        for stride in STRIDES {
            for (axis, step) in (0..N).flat_map(|axis| [(axis, stride), (axis, -stride)]) {
                let mut at = place;
                at[axis] += step;
                if at[axis] > 0.0 && at[axis] <= 1.0 {
                    let measured = read(at);
                    if is_gain(&measured, &worst) {
                        (place, worst) = (at, measured);
                    }
                }
            }
        }
        worst
    }
}

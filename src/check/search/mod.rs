//! Looks for the poses in which one gauge passes its limit.
//!
//! ```text
//! singles -> pairs -> mixes (guided, then random) -> named poses and the ways between -> a take -> causes
//! ```

mod admit;
mod causes;
mod domain;
mod frames;
mod guide;
mod handles;
mod mixes;
mod moves;
mod named;
mod probe;
mod reach;
mod tally;

use std::sync::Mutex;

use rayon::prelude::*;

pub(crate) use admit::admitted;
pub(super) use domain::Domain;
pub(super) use reach::Reach;
pub(super) use tally::{Searched, tally};

use super::gauge::{Gauge, Reading};
use super::rules::Rule;
use crate::eval::Inputs;
use crate::rig::Rig;
use moves::{Setting, Trial};
use probe::{Measured, PROMISING, Probe};

/// One control is read at this many even steps, besides its keys. A coarse gauge takes half as many.
const TRAVEL_STEPS: u8 = 16;
/// Each control of a pair is read at these shares of its travel. With the controls alone, that is a grid of 4 by 4.
const PAIR_SHARES: [f32; 3] = [0.35, 0.7, 1.0];
/// The same for a gauge whose faults grow with the travel.
const COARSE_SHARES: [f32; 2] = [0.5, 1.0];

pub(super) struct Search<'a> {
    rig: &'a Rig,
    domain: &'a Domain,
    reach: &'a Reach<'a>,
    rule: &'a Rule,
    gauge: &'a dyn Gauge,
    limit: f32,
    /// The fingerprint of each pose that was measured, in any order.
    poses: Mutex<Vec<u64>>,
}

impl<'a> Search<'a> {
    pub fn new(rig: &'a Rig, domain: &'a Domain, reach: &'a Reach<'a>, rule: &'a Rule, gauge: &'a dyn Gauge) -> Self {
        Self { rig, domain, reach, rule, gauge, limit: rule.limit_in(&rig.logic), poses: Mutex::default() }
    }

    pub fn run(self, take: &[Inputs]) -> Searched {
        let (logic, held) = (&self.rig.logic, self.gauge.held());
        let mut controls = self.reach.of_zones(&self.gauge.zones());
        for [part, whole] in &self.domain.companions {
            if controls.remove(part) {
                controls.insert(*whole);
            }
        }
        // A character's own shapes are another rig, which was never meant to mix with this one.
        controls.retain(|&control| Some(control) != held && control < logic.rigged_controls());
        let mut ends = self.domain.ends(logic, &controls);
        ends.retain(|end| held.is_none_or(|held| !end.controls.contains(&held)));

        let mut rest = self.each(&[()], |probe, ()| probe.measure(Trial::default()));
        if held.is_none() {
            rest.iter_mut().for_each(|rest| rest.reading = self.gauge.at_rest());
        }
        let singles = self.each(&ends, |probe, end| probe.worst(&[end], &[self.travel(end)]));
        let ends = handles::for_mixing(&self, &ends);
        let pairs = self.pairs(&ends, &singles);
        let mut searched = Searched::new(&self, controls, &pairs);

        let mut faults: Vec<Measured> = [rest, singles, pairs].into_iter().flatten().collect();
        faults.retain(|measured| self.fails(&measured.reading));
        if held.is_none() {
            searched.mixes = mixes::search(&self, &ends, &mut faults);
        }
        faults.extend(named::search(&self));
        let played = frames::play(&self, take);
        causes::tell(&self, faults, played, &mut searched);
        searched.poses = self.poses.into_inner().unwrap_or_default();
        searched
    }

    fn fails(&self, reading: &Reading) -> bool {
        reading.value > self.limit
    }

    /// The shares of its travel at which a control is read alone.
    fn travel(&self, end: &Setting) -> Vec<f32> {
        let count = if self.gauge.is_coarse() { TRAVEL_STEPS / 2 } else { TRAVEL_STEPS };
        let steps = (1..=count).map(|step| f32::from(step) / f32::from(count));
        let mut shares: Vec<f32> = steps.chain(end.controls.iter().flat_map(|&c| self.reach.keys(c))).collect();
        shares.sort_by(f32::total_cmp);
        shares.dedup();
        shares
    }

    /// The worst pose of each pair of `ends` that is a pose anywhere in its square.
    fn pairs(&self, ends: &[Setting], singles: &[Measured]) -> Vec<Measured> {
        let grid = if self.gauge.is_coarse() { &COARSE_SHARES[..] } else { &PAIR_SHARES };
        // Where a control is at its worst alone is a likely place for its pairs too.
        let shares = |end: usize| {
            let alone = singles.iter().filter(|single| single.reading.value > PROMISING * self.limit);
            let is_own = |one: &&Setting| one.controls == ends[end].controls && one.value * ends[end].value > 0.0;
            let peaks = alone.flat_map(|single| &single.trial.settings).filter(is_own).map(|own| own.value.abs());
            let peaks = peaks.filter(|peak| !grid.contains(peak));
            grid.iter().copied().chain(peaks).collect::<Vec<_>>()
        };
        // Two things that both have their sides here are mixed side with side, and group with group.
        let is_side = |end: &Setting| end.controls.len() == 1 && self.domain.is_sided(end.controls[0]);
        let has_sides = |end: &Setting| end.controls.len() > 1 && ends.iter().any(|e| is_side(e) && e.overlaps(end));
        let mix = |&[a, b]: &[usize; 2]| {
            let is_uneven = [[a, b], [b, a]].iter().any(|&[a, b]| is_side(&ends[a]) && has_sides(&ends[b]));
            let halfway = Trial::of([a, b].map(|end| ends[end].scaled(0.5)));
            !is_uneven && !ends[a].overlaps(&ends[b]) && self.domain.admits(&halfway)
        };
        let pairs: Vec<_> =
            (0..ends.len()).flat_map(|a| (a + 1..ends.len()).map(move |b| [a, b])).filter(mix).collect();
        self.each(&pairs, |probe, pair| probe.worst(&pair.map(|end| &ends[end]), &pair.map(shares)))
    }

    /// Does `work` on every job in parallel, and gives the results in their order.
    fn each<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&mut Probe<'_>, &T) -> R + Sync) -> Vec<R> {
        /// Enough jobs to be worth a probe's buffers.
        const BATCH: usize = 32;

        let batches = jobs.par_chunks(BATCH).map(|jobs| {
            let mut probe = Probe::new(self);
            let results: Vec<R> = jobs.iter().map(|job| work(&mut probe, job)).collect();
            self.poses.lock().into_iter().for_each(|mut poses| poses.append(&mut probe.poses));
            results
        });
        batches.collect::<Vec<_>>().into_iter().flatten().collect()
    }
}

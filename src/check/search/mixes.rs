//! Searches the mixes of three and more controls: those that the guide ranks first, and then random ones.

use super::Search;
use super::domain::{Cause, is_within};
use super::guide::Guide;
use super::moves::{Setting, Trial};
use super::probe::Measured;

/// How many mixes of three, of four and at random a gauge measures. A coarse one takes a third as many.
const BUDGET: usize = 900;
/// Few controls have few mixes, so the random ones are at most this many for each end.
const RANDOM_PER_END: usize = 16;
/// This many of those that nearly fail are followed uphill.
const NEAR_MISSES: usize = 12;
/// A random mix has this many controls.
const RANDOM_SIZES: [usize; 2] = [3, 4];
/// Each is at one of these shares of its travel. Most faults need much of it, but a corrective may mend just the end.
const RANDOM_SHARES: [f32; 8] = [0.2, 0.35, 0.5, 0.65, 0.8, 1.0, 1.0, 1.0];
/// Draws that are no pose, or hold a known fault, are thrown back, up to this many for each that is wanted.
const DRAWS: usize = 20;
const SEED: u64 = 1;

/// Adds to the `faults` of singles and pairs, and gives the number of mixes that were tried.
pub(super) fn search(search: &Search<'_>, ends: &[Setting], faults: &mut Vec<Measured>) -> usize {
    let budget = if search.gauge.is_coarse() { BUDGET / 3 } else { BUDGET };
    let guide = Guide::new(search, ends);
    let mut tried = 0;
    for size in [Some(3), Some(4), None] {
        let budget = if size.is_some() { budget } else { budget.min(RANDOM_PER_END * ends.len()) };
        // A mix that holds a fault which shows can tell nothing new.
        let known = causes(search, faults.iter().filter(|fault| fault.reading.shows));
        let trials: Box<dyn Iterator<Item = Trial>> = match size {
            Some(size) => Box::new(guide.ranked(size, &known)),
            None => Box::new(random(search, ends, &known).take(DRAWS * budget).flatten()),
        };
        let trials: Vec<Trial> = trials.filter(|trial| search.domain.admits(trial)).take(budget).collect();
        tried += trials.len();
        let new = follow_up(search, search.each(&trials, |probe, trial| probe.measure(trial.clone())), faults);
        faults.extend(new);
    }
    tried
}

/// The cause of each of some faults, once. What is wrong at rest is left out of every reading, so explains none.
fn causes<'a>(search: &Search<'_>, faults: impl Iterator<Item = &'a Measured>) -> Vec<Cause> {
    let mut causes: Vec<Cause> = faults.map(|fault| search.domain.cause(&fault.trial.settings)).collect();
    causes.retain(|cause| !cause.is_empty());
    causes.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    causes.dedup();
    causes
}

/// Takes the mixes that fail or nearly do to their fewest controls and their worst pose.
fn follow_up(search: &Search<'_>, mut mixes: Vec<Measured>, faults: &[Measured]) -> Vec<Measured> {
    let known = causes(search, faults.iter());
    mixes.retain(|Measured { trial, reading }| {
        let cause = search.domain.cause(&trial.settings);
        reading.shows || !known.iter().any(|known| is_within(known, &cause))
    });
    mixes.sort_by(|a, b| b.reading.value.total_cmp(&a.reading.value));
    mixes.truncate(mixes.iter().take_while(|mix| search.fails(&mix.reading)).count() + NEAR_MISSES);
    let followed = search.each(&mixes, |probe, mix| {
        let mix = if search.fails(&mix.reading) { mix.clone() } else { probe.climb(mix.clone()) };
        search.fails(&mix.reading).then(|| {
            let fewest = probe.shrink(mix);
            let worst = probe.climb(fewest);
            // At its worst it may need fewer controls still.
            probe.shrink(worst)
        })
    });
    followed.into_iter().flatten().collect()
}

/// Endless draws, of which those that use a control twice or hold a `known` cause are `None`.
fn random<'a>(
    search: &'a Search<'_>,
    ends: &'a [Setting],
    known: &'a [Cause],
) -> impl Iterator<Item = Option<Trial>> + 'a {
    let mut dice = fastrand::Rng::with_seed(SEED);
    std::iter::repeat_with(move || {
        let mut settings: Vec<Setting> = Vec::new();
        for _ in 0..*dice.choice(&RANDOM_SIZES)? {
            let setting = dice.choice(ends)?.scaled(*dice.choice(&RANDOM_SHARES)?);
            if settings.iter().any(|other| other.overlaps(&setting)) {
                return None;
            }
            settings.push(setting);
        }
        let cause = search.domain.cause(&settings);
        (!known.iter().any(|known| is_within(known, &cause))).then(|| Trial::of(settings))
    })
}

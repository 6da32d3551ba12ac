//! Plays a take, and finds the cause of each run of frames that fail.

use super::Search;
use super::causes::waiver;
use super::moves::{Origin, Trial, rounded};
use super::probe::Measured;
use crate::check::gauge::Reading;
use crate::eval::Inputs;

/// A tracker's blink that has come this far is meant to be shut.
const SHUT: f32 = 0.999;

/// Frames in a row that fail alike.
pub(super) struct Run {
    pub frames: Vec<usize>,
    /// What its worst frame reads with all of its channels.
    pub worst: Reading,
    /// That frame, cut down to its fewest controls.
    pub fault: Measured,
    pub is_waived: bool,
}

pub(super) fn play(search: &Search<'_>, take: &[Inputs]) -> Vec<Run> {
    let held = search.gauge.held();
    let trial = |frame: usize| {
        let mut values: Vec<f32> = take[frame].controls.iter().map(|&value| rounded(value)).collect();
        held.into_iter().for_each(|held| values[held] = 0.0);
        Trial { settings: search.domain.settings(&values), gaze: take[frame].gaze, origin: Origin::Frame(frame) }
    };
    let frames: Vec<usize> =
        (0..take.len()).filter(|&frame| held.is_none_or(|held| take[frame].controls[held] >= SHUT)).collect();
    let failing = search.each(&frames, |probe, &frame| {
        let Measured { trial, reading } = probe.measure(trial(frame));
        search.fails(&reading).then(|| (frame, reading, waiver(search, probe, &trial).is_some()))
    });
    let failing: Vec<(usize, Reading, bool)> = failing.into_iter().flatten().collect();
    let runs: Vec<_> = failing.chunk_by(|a, b| a.0 + 1 == b.0 && (a.1.shows, a.2) == (b.1.shows, b.2)).collect();
    search.each(&runs, |probe, run| {
        let (frame, worst, is_waived) = run.iter().fold(run[0], |a, &b| if b.1.is_worse_than(&a.1) { b } else { a });
        let fault = probe.shrink(Measured { trial: trial(frame), reading: worst });
        Run { frames: run.iter().map(|failed| failed.0).collect(), worst, fault, is_waived }
    })
}

//! What happens along the travel of one control.

use super::{Inputs, State};
use crate::rig::{Limit, Logic, Rig};

/// The controls that `control` is held under by `at_most`, directly or not. It does nothing without them.
pub(crate) fn holders(logic: &Logic, control: usize) -> Vec<usize> {
    let mut found = vec![control];
    let mut next = 0;
    while let Some(&held) = found.get(next) {
        for limit in &logic.limits {
            if let Limit::AtMost { control, by } = *limit
                && control == held
                && !found.contains(&by)
            {
                found.push(by);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// The shares of the way from one pose to another at which a weight or a bone changes its pace, as at an in-between,
/// the key of a curve or the end of a corrective's ramp. Between them all is as good as straight.
pub(crate) fn bends(rig: &Rig, from: &Inputs, to: &Inputs) -> Vec<f32> {
    /// What is over within one of these steps falls between the frames of the slowest move.
    const STEPS: u8 = 200;
    /// A change of pace from one step to the next: a twentieth of that of a weight which follows its control.
    const LEAST: f32 = 0.05 / STEPS as f32;

    let logic = &rig.logic;
    let (mut inputs, mut state) = (to.clone(), State::default());
    let share = |step: u8| f32::from(step) / f32::from(STEPS);
    let read = |step: u8| -> Vec<f32> {
        for (control, (from, to)) in inputs.controls.iter_mut().zip(from.controls.iter().zip(&to.controls)) {
            *control = from + (to - from) * share(step);
        }
        state.update(rig, &inputs);
        state.weights.iter().copied().chain(logic.motions.iter().map(|motion| state.signals[motion.signal])).collect()
    };
    let samples: Vec<Vec<f32>> = (0..=STEPS).map(read).collect();
    let bend = |three: &[Vec<f32>]| {
        (0..three[0].len()).map(|i| (three[0][i] + three[2][i] - 2.0 * three[1][i]).abs()).fold(0.0, f32::max)
    };
    let bends: Vec<f32> = [0.0].into_iter().chain(samples.windows(3).map(bend)).chain([0.0]).collect();
    // A key between two steps bends both, and the nearer more.
    let peaks = (1..STEPS).zip(bends.windows(3)).filter(|(_, b)| b[1] > LEAST && b[1] > b[0] && b[1] >= b[2]);
    peaks.map(|(step, _)| share(step)).collect()
}

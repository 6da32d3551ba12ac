//! What happens along the travel of one control.

use super::{Inputs, State};
use crate::rig::{Gaze, Limit, Logic, Rig, Signal};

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

/// The first control that brings a signal on with only its holders beside it, and the end at which it does.
pub(crate) fn first_end(rig: &Rig, signal: usize) -> Option<(usize, f32)> {
    let mut state = State::default();
    let mut at = |control: usize, value: f32| {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
        holders(&rig.logic, control).into_iter().for_each(|by| inputs.controls[by] = 1.0);
        inputs.controls[control] = value;
        state.update(rig, &inputs);
        state.signals[signal]
    };
    let ends =
        rig.logic.controls.iter().enumerate().flat_map(|(control, own)| [(control, own.max), (control, own.min)]);
    ends.filter(|end| end.1 != 0.0).find(|&(control, value)| at(control, value) != at(control, 0.0))
}

/// The pose that a target or a motion was made for, by the signal that drives it.
pub(crate) fn pose_for(rig: &Rig, signal: usize) -> Inputs {
    let logic = &rig.logic;
    let shape_of = |signal: usize| logic.shapes.iter().find(|shape| shape.signal == signal);
    // An in-between peaks on the way to its shape, whose pose is taken as far.
    let between = || match &logic.signals[signal] {
        Signal::Sum(terms) if terms.len() == 1 && terms[0].curve.0.len() == 3 => {
            Some((shape_of(terms[0].signal)?, terms[0].curve.0[1][0]))
        }
        _ => None,
    };
    let Some((shape, share)) = shape_of(signal).map(|shape| (shape, 1.0)).or_else(between) else {
        return Inputs { forced: vec![(signal, 1.0)], ..Inputs::rest(logic) };
    };
    let mut inputs = Inputs::of(logic, &shape.on).unwrap_or_else(|_| Inputs::rest(logic));
    inputs.controls.iter_mut().for_each(|value| *value *= share);
    if let Some(Gaze::Angles { yaw, pitch }) = &mut inputs.gaze {
        (*yaw, *pitch) = (*yaw * share, *pitch * share);
    }
    if !shape.corrective || State::new(rig, &inputs).signals[signal] == 0.0 {
        inputs.forced.push((shape.signal, share));
    }
    inputs
}

//! Smooths a take by how sure each frame is of each control: a smoothing spline whose data term is the frame's own cost.
//!
//! A control that the targets show clearly follows them. One that their noise hides follows its neighbours in time.

use super::Answer;
use super::knobs::Knobs;

pub(super) fn smoothed(knobs: &Knobs<'_>, answers: &[Answer], amount: f32) -> Vec<Vec<f32>> {
    const SWEEPS: usize = 60;
    /// The change of a control's pace from one frame to the next that is usual in acting.
    const USUAL_BEND: f64 = 0.01;
    /// Even exact targets leave some mixes of controls open, and those must not flicker.
    const LEAST_STIFFNESS: f64 = 1e-4;
    /// A control may be used this many frames from one that needs it, so that it can fade in and out.
    const FADE: usize = 2;

    let mut frames: Vec<Vec<f32>> = answers.iter().map(|answer| answer.knobs.clone()).collect();
    let count = frames.len();
    if count < 3 || amount == 0.0 {
        return frames;
    }
    let mut noises: Vec<f64> = answers.iter().map(|own| own.local.cost / (3 * own.local.aims.max(1)) as f64).collect();
    let noise = *noises.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let stiffness = f64::from(amount) * (noise / USUAL_BEND.powi(2)).max(LEAST_STIFFNESS);
    for frame in (0..SWEEPS).flat_map(|sweep| (0..count).map(move |i| if sweep % 2 == 0 { i } else { count - 1 - i })) {
        let local = &answers[frame].local;
        let (mut quadratic, mut bounds) = (local.quadratic.clone(), local.bounds.clone());
        for (place, &knob) in local.knobs.iter().enumerate() {
            let around = &answers[frame.saturating_sub(FADE)..count.min(frame + FADE + 1)];
            if around.iter().all(|answer| answer.knobs[knob] == knobs.start[knob]) {
                bounds[place] = [knobs.start[knob].into(); 2];
            }
            // Each second difference that this frame is in.
            for first in frame.saturating_sub(2)..=frame.min(count - 3) {
                let share = |own: usize| [1.0, -2.0, 1.0][own - first];
                let others: f64 = (first..first + 3)
                    .filter(|&own| own != frame)
                    .map(|own| share(own) * f64::from(frames[own][knob]))
                    .sum();
                quadratic.matrix[(place, place)] += stiffness * share(frame).powi(2);
                quadratic.linear[place] -= stiffness * share(frame) * others;
            }
        }
        let least = quadratic.least(&bounds, local.of(&frames[frame]));
        local.knobs.iter().zip(&least).for_each(|(&knob, &value)| frames[frame][knob] = value as f32);
    }
    frames
}

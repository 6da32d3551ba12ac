//! Mouth cues to smooth weights.
//!
//! Each cue's weight is the share of a window in time that it fills, so short ones are only hinted at, as in speech.
//! That alone would leave a short P ajar, so the cues with a contact then take over from the rest, as the dominant
//! segments do in Cohen and Massaro's model of coarticulation.

use super::channels::Channels;
use super::{Cause, SAMPLE_RATE, even_times};
use crate::files::excerpt;
use crate::numeric::smoothstep;

/// Rhubarb's shapes. The last is silence.
const SHAPES: [u8; 9] = *b"ABCDEFGHX";
const SILENCE: usize = 8;
/// F and V, then P, B and M, which win where the two meet.
const CONTACTS: [usize; 2] = [6, 0];

/// The width of the window, in seconds. A jaw takes about this long from one vowel to the next.
const WINDOW: f64 = 0.14;
/// How long the lips take to meet, and to part.
const APPROACH: f64 = 0.07;
/// A contact lasts at least one frame of a film, so that no player misses it.
const LEAST_HOLD: f64 = 1.0 / 24.0;

pub(super) struct Cue {
    start: f64,
    end: Option<f64>,
    shape: usize,
}

/// A cue with its end known.
#[derive(Clone, Copy)]
struct Stretch {
    start: f64,
    end: f64,
    shape: usize,
}

impl Cue {
    pub fn new(start: f64, end: Option<f64>, letter: &str) -> Result<Self, Cause> {
        let shape = SHAPES.iter().position(|&own| letter.trim().as_bytes().eq_ignore_ascii_case(&[own]));
        let shape = shape.ok_or_else(|| format!("`{}` is none of Rhubarb's shapes, A to H and X", excerpt(letter)))?;
        if start < 0.0 || end.is_some_and(|end| end < start) {
            return Err("it starts before 0, or ends before it starts".into());
        }
        Ok(Self { start, end, shape })
    }
}

pub(super) fn blend(cues: Vec<Cue>, duration: Option<f64>, fps: Option<f32>) -> Result<Channels, Cause> {
    let last = cues.last().ok_or("it has no cues")?;
    let duration = last.end.unwrap_or(last.start).max(duration.unwrap_or(0.0));
    let fps = fps.unwrap_or(SAMPLE_RATE);
    let (seconds, stretches) = (even_times(duration, fps)?, stretches(&cues, duration)?);
    let hold = LEAST_HOLD.max(1.0 / f64::from(fps));
    let rows = seconds.iter().map(|&time| weights(&stretches, time, hold).into()).collect();
    let names = SHAPES.iter().map(|&letter| format!("rhubarb_{}", char::from(letter))).collect();
    Ok(Channels { names, seconds, rows, are_cues: true, remarks: Vec::new() })
}

/// They cover all time: gaps are silence, and the first and the last go on for ever.
fn stretches(cues: &[Cue], duration: f64) -> Result<Vec<Stretch>, Cause> {
    let mut all: Vec<Stretch> = Vec::new();
    let mut add =
        |start: f64, end: f64, shape: usize| all.extend((end > start).then_some(Stretch { start, end, shape }));
    add(0.0, cues[0].start, SILENCE);
    for (index, cue) in cues.iter().enumerate() {
        let next = cues.get(index + 1).map(|next| next.start);
        if let Some(next) = next.filter(|&next| next < cue.start) {
            return Err(format!("the cue at {next} seconds comes after the one at {}", cue.start));
        }
        let room = next.unwrap_or(if cue.end.is_some() { duration } else { f64::INFINITY });
        let end = cue.end.unwrap_or(room).min(room);
        add(cue.start, end, cue.shape);
        add(end, room, SILENCE);
    }
    if all.is_empty() {
        all.push(Stretch { start: 0.0, end: 0.0, shape: cues[0].shape });
    }
    let last = all.len() - 1;
    (all[0].start, all[last].end) = (f64::NEG_INFINITY, f64::INFINITY);
    Ok(all)
}

/// They sum to one.
fn weights(stretches: &[Stretch], time: f64, hold: f64) -> [f32; SHAPES.len()] {
    let reach = WINDOW + hold;
    let first = stretches.partition_point(|own| own.end < time - reach);
    let near = || (first..stretches.len()).take_while(|&index| stretches[index].start <= time + reach);
    let before = |edge: f64| smoothstep(-0.5, 0.5, ((edge - time) / WINDOW).clamp(-1.0, 1.0) as f32);

    let mut weights = [0.0; SHAPES.len()];
    near().map(|index| stretches[index]).for_each(|own| weights[own.shape] += before(own.end) - before(own.start));
    for shape in CONTACTS {
        let own = near().filter(|&index| stretches[index].shape == shape);
        let dominance = own.map(|index| dominance(stretches, index, time, hold)).fold(0.0, f32::max);
        weights = weights.map(|weight| weight * (1.0 - dominance));
        weights[shape] += dominance;
    }
    weights
}

/// 1 all through a cue, and 0 by the middle of each of its neighbours, so that a vowel between two Ps still opens.
fn dominance(stretches: &[Stretch], index: usize, time: f64, hold: f64) -> f32 {
    /// Any quicker, and the lips would snap.
    const LEAST_APPROACH: f64 = 0.03;

    let Stretch { start, end, .. } = stretches[index];
    let lacking = (hold - (end - start)).max(0.0) / 2.0;
    let (outside, neighbour) = if time < start { (start - time, index - 1) } else { (time - end, index + 1) };
    let room = stretches.get(neighbour).map_or(f64::INFINITY, |own| (own.end - own.start) / 2.0);
    let approach = (room - lacking).clamp(LEAST_APPROACH, APPROACH);
    1.0 - smoothstep(0.0, 1.0, ((outside - lacking) / approach).clamp(0.0, 1.0) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blended(cues: &[(f64, &str)], fps: Option<f32>) -> Channels {
        blend(cues.iter().map(|&(start, letter)| Cue::new(start, None, letter).unwrap()).collect(), None, fps).unwrap()
    }

    #[test]
    fn the_shortest_closure_seals_at_any_rate_and_a_short_vowel_is_only_hinted_at() {
        for fps in [12.0, 24.0, 30.0, 60.0] {
            let take =
                blended(&[(0.0, "D"), (0.307, "A"), (0.317, "D"), (0.6, "F"), (0.63, "D"), (1.0, "X")], Some(fps));
            assert_eq!(take.range(0)[1], 1.0, "at {fps} frames a second");
            assert!(take.range(5)[1] < 0.4);
        }
    }

    #[test]
    fn weights_sum_to_one_and_never_jump() {
        let take = blended(&[(0.1, "B"), (0.2, "G"), (0.25, "A"), (0.33, "C"), (0.4, "A"), (0.5, "X")], Some(1000.0));
        assert!(take.rows.iter().all(|row| (row.iter().sum::<f32>() - 1.0).abs() < 1e-5));
        let steps = take.rows.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
        assert!(steps.fold(0.0, f32::max) < 0.06);
        assert!(take.range(2)[1] > 0.6, "the vowel between two closures opens");
        assert_eq!(take.seconds.last(), Some(&0.5));
    }
}

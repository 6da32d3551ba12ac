//! A performance as one clip, with as few keys as a stated error allows.

use serde_json::{Value, json};

use super::channels::{ClipNodes, animation, write_channels};
use super::document::Document;
use super::stray::{Cells, Moment, Stray};
use crate::eval::{Inputs, State};
use crate::rig::Rig;

/// Writes the data of a clip that is within `tolerance` of each of `samples` at every vertex. Their times strictly
/// increase. Gives the clip, and how many keys its bones and its weights have.
pub(crate) fn write_take(
    document: &mut Document,
    rig: &Rig,
    name: &str,
    samples: &[(f32, State)],
    nodes: &ClipNodes,
    tolerance: f32,
) -> Option<(Value, [usize; 2])> {
    let (stray, cells, rest) = (Stray::new(rig), Cells::new(rig), State::new(rig, &Inputs::rest(&rig.logic)));
    let moves_bones = samples.iter().any(|(_, state)| state.bones != rest.bones);
    let moves_targets = samples.iter().any(|(_, state)| state.weights != rest.weights);
    // Bones and weights have keys of their own, since a blink needs none of the jaw. Their errors add.
    let each = if moves_bones && moves_targets { tolerance / 2.0 } else { tolerance };
    let (of_bones, of_targets) = rayon::join(
        || reduced(samples, |moment| stray.by_bones(moment) <= each),
        || reduced(samples, |moment| stray.by_targets(moment) <= each || cells.by_targets(moment) <= each),
    );
    let bones = ClipNodes { meshes: Vec::new(), joints: nodes.joints.clone() };
    let targets = ClipNodes { meshes: nodes.meshes.clone(), joints: Vec::new() };

    let (mut channels, mut counts) = (Vec::new(), [0; 2]);
    // A take that never leaves rest still needs a channel, to give the clip its length.
    let is_written = [moves_bones || !moves_targets && rig.targets.is_empty(), moves_targets || !moves_bones];
    for (part, (keys, nodes)) in [(of_bones, bones), (of_targets, targets)].into_iter().enumerate() {
        let own = if is_written[part] { write_channels(document, &keys, &rest, &nodes) } else { Vec::new() };
        counts[part] = if own.is_empty() { 0 } else { keys.len() };
        channels.extend(own);
    }
    Some((animation(json!({ "name": name }), channels)?, counts))
}

/// The first sample, the last, and enough between them that every other `is_close`.
fn reduced(samples: &[(f32, State)], is_close: impl Fn(Moment<'_>) -> bool) -> Vec<(f32, &State)> {
    let spans = |first: usize, last: usize| {
        let ((start, a), (end, b)) = (&samples[first], &samples[last]);
        let share = |seconds: f32| (seconds - start) / (end - start);
        samples[first + 1..last].iter().all(|(at, wanted)| is_close(Moment { keys: [a, b], wanted, share: share(*at) }))
    };
    let mut kept = vec![0];
    while let Some(&first) = kept.last().filter(|&&first| first + 1 < samples.len()) {
        // Doubling and then halving the stride keeps a long hold from costing its square.
        let (mut last, mut stride) = (first + 1, 1);
        while last + stride < samples.len() && spans(first, last + stride) {
            (last, stride) = (last + stride, 2 * stride);
        }
        while stride > 1 {
            stride /= 2;
            if last + stride < samples.len() && spans(first, last + stride) {
                last += stride;
            }
        }
        kept.push(last);
    }
    kept.into_iter().map(|sample| (samples[sample].0, &samples[sample].1)).collect()
}

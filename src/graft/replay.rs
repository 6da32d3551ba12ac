//! Plays a character's own clips of weights on the rig that has taken over its targets.

use serde_json::json;

use super::joints::append;
use super::kept_of;
use crate::eval::{Inputs, State};
use crate::export::{ClipNodes, Rewrite, write_channels};
use crate::import::{self, Performance};
use crate::mesh::items;
use crate::rig::Rig;

/// Keys to a second, between those of the clip: a jaw then strays from its arc by a fraction of a millimetre.
const RATE: f32 = 30.0;
/// A clip that would need more than this many gets only its own.
const MOST_KEYS: usize = 1 << 16;

/// Adds to each clip the channels that give its performance. `names` has the names of the targets that it played, each
/// of which now has a control.
pub(super) fn replayed(rig: Rig, performances: &[Performance], names: &[&str]) -> Result<Rig, String> {
    if performances.is_empty() {
        return Ok(rig);
    }
    let kept = kept_of(&rig)?;
    let mut rewrite = Rewrite::new(kept, &rig.model)?;
    let controls: Vec<Option<usize>> = names.iter().map(|&name| rig.controls().position(|own| own.0 == name)).collect();
    let ClipNodes { meshes, joints } = ClipNodes::of(&rig, kept);
    let rest = State::new(&rig, &Inputs::rest(&rig.logic));
    for performance in performances {
        let state = |&seconds: &f32| {
            let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
            for (target, weight) in performance.at(seconds) {
                // The control of a target with a default weight runs from there.
                match rig.targets().position(|own| own == names[target]).filter(|&own| rest.weights[own] != 0.0) {
                    Some(own) => inputs.forced.push((rig.logic.weights[own], weight)),
                    None => controls[target].into_iter().for_each(|control| inputs.controls[control] = weight),
                }
            }
            (seconds, State::new(&rig, &inputs))
        };
        let states: Vec<(f32, State)> = times(performance).iter().map(state).collect();
        let keys: Vec<(f32, &State)> = states.iter().map(|(seconds, state)| (*seconds, state)).collect();
        // A joint that the clip moves itself stays the clip's.
        let own = items(&kept.json["animations"][performance.clip]["channels"]);
        let is_free = |(_, node): &&(usize, usize)| own.iter().all(|channel| channel["target"]["node"] != *node);
        let nodes = ClipNodes { meshes: meshes.clone(), joints: joints.iter().filter(is_free).copied().collect() };
        for (target, sampler) in write_channels(&mut rewrite.document, &keys, &rest, &nodes) {
            let clip = &mut rewrite.document.root["animations"][performance.clip];
            let sampler = append(clip, "samplers", sampler);
            append(clip, "channels", json!({ "sampler": sampler, "target": target }));
        }
    }
    import::reread(rewrite.finish()?, None, &rig)
}

/// Its keys, with more between those that are far apart, and one just before each, if it jumps there.
fn times(performance: &Performance) -> Vec<f32> {
    const JUMP_SECONDS: f32 = 0.001;

    let keys = performance.keys();
    let mut times = Vec::from_iter(keys.first().copied());
    for pair in keys.windows(2) {
        let (span, room) = (pair[1] - pair[0], (MOST_KEYS / keys.len()).max(1));
        let steps = ((span * RATE).round() as usize).clamp(1, room);
        times.extend((1..steps).map(|step| pair[0] + span * step as f32 / steps as f32));
        times.extend((performance.is_stepped() && span > 2.0 * JUMP_SECONDS).then_some(pair[1] - JUMP_SECONDS));
        times.push(pair[1]);
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

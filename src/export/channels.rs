//! States of a rig in time, as the channels of a clip.

use serde_json::{Value, json};

use super::document::{Document, Usage};
use crate::eval::State;
use crate::mesh::Kept;
use crate::rig::Rig;

/// The document's nodes that clips move.
pub(crate) struct ClipNodes {
    /// Each node that shows a mesh, with the mesh's targets: which of the rig's each is, and its default weight.
    pub meshes: Vec<(usize, Vec<(usize, f32)>)>,
    /// Bones, each with its node.
    pub joints: Vec<(usize, usize)>,
}

impl ClipNodes {
    /// For a rig that was read from `kept`.
    pub fn of(rig: &Rig, kept: &Kept) -> Self {
        let is_moved = |&bone: &usize| rig.logic.motions.iter().any(|motion| motion.bone == bone) || rig.aims(bone);
        let joints = (0..rig.bones.len()).filter(is_moved).filter_map(|bone| Some((bone, kept.bones[bone]?))).collect();
        Self { meshes: kept.instances.iter().map(|own| (own.node, own.targets.clone())).collect(), joints }
    }
}

struct Track {
    node: usize,
    path: &'static str,
    /// Numbers to an element of the accessor.
    width: usize,
    values: Vec<f32>,
    leaves_rest: bool,
}

/// Writes the data of a clip that passes through some states, each at its time. Gives each channel's target and sampler.
///
/// What never leaves `rest` gets no channel. A clip cannot be empty, so if that is everything, it holds one still.
pub(crate) fn write_channels(
    document: &mut Document,
    keys: &[(f32, &State)],
    rest: &State,
    nodes: &ClipNodes,
) -> Vec<(Value, Value)> {
    let mut tracks = tracks(keys, rest, nodes);
    if tracks.iter().any(|track| track.leaves_rest) {
        tracks.retain(|track| track.leaves_rest);
    } else {
        tracks.truncate(1);
    }
    if tracks.is_empty() {
        return Vec::new();
    }
    let seconds: Vec<f32> = keys.iter().map(|key| key.0).collect();
    let input = document.accessor(&seconds, 1, Usage::Other);
    document.bound(input, seconds.iter().map(|&time| [time]));
    let channel = |Track { node, path, width, values, .. }| {
        let output = document.accessor(&values, width, Usage::Other);
        (json!({ "node": node, "path": path }), json!({ "input": input, "output": output }))
    };
    tracks.into_iter().map(channel).collect()
}

/// A `clip` with these targets and samplers, unless there are none.
pub(super) fn animation(mut clip: Value, channels: Vec<(Value, Value)>) -> Option<Value> {
    let (targets, samplers): (Vec<_>, Vec<_>) = channels.into_iter().unzip();
    let channel = |(sampler, target)| json!({ "sampler": sampler, "target": target });
    clip["channels"] = targets.into_iter().enumerate().map(channel).collect();
    (!samplers.is_empty()).then(|| {
        clip["samplers"] = samplers.into();
        clip
    })
}

fn tracks(keys: &[(f32, &State)], rest: &State, nodes: &ClipNodes) -> Vec<Track> {
    let states = || keys.iter().map(|key| key.1);
    let mut tracks = Vec::new();
    for &(bone, node) in &nodes.joints {
        let (poses, rest) = (|| states().map(|state| state.bones[bone]), rest.bones[bone]);
        let values = poses().flat_map(|pose| pose.translation.to_array()).collect();
        let leaves_rest = poses().any(|pose| pose.translation != rest.translation);
        tracks.push(Track { node, path: "translation", width: 3, values, leaves_rest });
        let values = poses().flat_map(|pose| pose.rotation.normalize().to_array()).collect();
        let leaves_rest = poses().any(|pose| pose.rotation.normalize() != rest.rotation.normalize());
        tracks.push(Track { node, path: "rotation", width: 4, values, leaves_rest });
    }
    for (node, targets) in nodes.meshes.iter().filter(|(_, targets)| !targets.is_empty()) {
        // Meshes may give one target different default weights, and a clip that leaves it alone keeps each.
        let is_still = |target: usize| states().all(|state| state.weights[target] == rest.weights[target]);
        let still: Vec<bool> = targets.iter().map(|&(target, _)| is_still(target)).collect();
        let mut values = Vec::new();
        for state in states() {
            values.extend(
                targets.iter().zip(&still).map(|(&(t, own), &still)| if still { own } else { state.weights[t] }),
            );
        }
        tracks.push(Track { node: *node, path: "weights", width: 1, values, leaves_rest: still.contains(&false) });
    }
    tracks
}

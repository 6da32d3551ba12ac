//! One clip for each end of each control, from rest to full in one second, for engines that run none of our logic.
//!
//! A player joins keys with straight lines, so keys go where the rig bends: along arcs, and at in-betweens and
//! corrective keys. A clip has a channel only for what it changes, and starts at rest, so that clips add up.

use std::collections::HashSet;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::document::{Document, Usage};
use crate::eval::{Inputs, Posed, State};
use crate::import::unique_name;
use crate::rig::{Bone, Rig, Stored};

/// How far a played clip may stray from the rig, as a share of the model's diagonal: 0.002 mm on a bust.
const TOLERANCE: f32 = 5e-6;
/// A clip is first sampled in this many even steps, so that no bump in a weight lies wholly between two samples.
const FIRST_STEPS: u16 = 40;
/// How many times a step may be halved. This brings a key within 1/40,000 of a second of a corner.
const MOST_HALVINGS: u32 = 10;
/// Ends the name of the clip for a two-way control's negative end.
const NEGATIVE: &str = "_neg";

/// The document's nodes that clips move.
pub(crate) struct ClipNodes {
    /// Each node that shows a mesh, with the mesh's targets: which of the rig's each is, and its default weight.
    pub meshes: Vec<(usize, Vec<(usize, f32)>)>,
    /// Bones, each with its node.
    pub joints: Vec<(usize, usize)>,
}

struct Clip {
    name: String,
    control: usize,
    /// The control's value after one second.
    end: f32,
}

struct Key {
    seconds: f32,
    state: State,
}

pub(crate) fn write(document: &mut Document, rig: &Rig, nodes: &ClipNodes) {
    // In the `morphs` profile a control is a target's weight, and needs no clip.
    let clips = if rig.logic.flat.is_some() { Vec::new() } else { list(rig) };
    let sampler = Sampler::new(rig);
    let keys: Vec<Vec<Key>> = clips.par_iter().map(|clip| sampler.keys(clip)).collect();
    for (clip, keys) in clips.iter().zip(keys) {
        let keys: Vec<(f32, State)> = keys.into_iter().map(|key| (key.seconds, key.state)).collect();
        let (targets, samplers): (Vec<_>, Vec<_>) = write_channels(document, &keys, nodes).into_iter().unzip();
        if targets.is_empty() {
            continue;
        }
        let channel = |(sampler, target)| json!({ "sampler": sampler, "target": target });
        let channels: Vec<Value> = targets.into_iter().enumerate().map(channel).collect();
        let extras = json!({ Stored::KEY: { "control": rig.logic.controls[clip.control].name, "value": clip.end } });
        let animation = json!({ "name": clip.name, "channels": channels, "samplers": samplers, "extras": extras });
        document.push("animations", animation);
    }
}

/// Writes the data of a clip that passes through some states, each at its time. Gives each channel's target and sampler.
pub(crate) fn write_channels(document: &mut Document, keys: &[(f32, State)], nodes: &ClipNodes) -> Vec<(Value, Value)> {
    let tracks = tracks(keys, nodes);
    if tracks.is_empty() {
        return Vec::new();
    }
    let seconds: Vec<f32> = keys.iter().map(|key| key.0).collect();
    let input = document.accessor(&seconds, 1, Usage::Other);
    document.bound(input, seconds.iter().map(|&time| [time]));
    let channel = |Track { node, path, width, values }| {
        let output = document.accessor(&values, width, Usage::Other);
        (json!({ "node": node, "path": path }), json!({ "input": input, "output": output }))
    };
    tracks.into_iter().map(channel).collect()
}

fn list(rig: &Rig) -> Vec<Clip> {
    let mut taken: HashSet<String> = rig.logic.controls.iter().map(|control| control.name.clone()).collect();
    let mut clips = Vec::new();
    for (control, travel) in rig.logic.controls.iter().enumerate() {
        let end = if travel.max > 0.0 { travel.max } else { travel.min };
        clips.push(Clip { name: travel.name.clone(), control, end });
        if travel.min < 0.0 && travel.max > 0.0 {
            let name = unique_name(&format!("{}{NEGATIVE}", travel.name), |name| taken.contains(name));
            taken.insert(name.clone());
            clips.push(Clip { name, control, end: travel.min });
        }
    }
    clips
}

struct Track {
    node: usize,
    path: &'static str,
    /// Numbers to an element of the accessor.
    width: usize,
    values: Vec<f32>,
}

/// The tracks that change. A clip cannot be empty, so if none does, it holds the first of them still.
fn tracks(keys: &[(f32, State)], nodes: &ClipNodes) -> Vec<Track> {
    let states = || keys.iter().map(|key| &key.1);
    let mut tracks = Vec::new();
    for &(bone, node) in &nodes.joints {
        let values = states().flat_map(|state| state.bones[bone].translation.to_array()).collect();
        tracks.push(Track { node, path: "translation", width: 3, values });
        let values = states().flat_map(|state| state.bones[bone].rotation.normalize().to_array()).collect();
        tracks.push(Track { node, path: "rotation", width: 4, values });
    }
    for (node, targets) in nodes.meshes.iter().filter(|(_, targets)| !targets.is_empty()) {
        // Meshes may give one target different default weights, and a clip that leaves it alone keeps each.
        let is_still = |target: usize| states().all(|state| state.weights[target] == keys[0].1.weights[target]);
        let still: Vec<bool> = targets.iter().map(|&(target, _)| is_still(target)).collect();
        let mut values = Vec::new();
        for state in states() {
            values.extend(
                targets.iter().zip(&still).map(|(&(t, rest), &still)| if still { rest } else { state.weights[t] }),
            );
        }
        tracks.push(Track { node: *node, path: "weights", width: 1, values });
    }

    let changes = |track: &Track| {
        let per_key = track.values.len() / keys.len();
        track.values.iter().zip(&track.values[per_key..]).any(|(value, next)| value != next)
    };
    if tracks.iter().any(changes) {
        tracks.retain(changes);
    } else {
        tracks.truncate(1);
    }
    tracks
}

struct Sampler<'a> {
    rig: &'a Rig,
    /// The model's diagonal.
    size: f32,
    /// For each bone, the length of a unit of its translation, and how far from it a vertex that it moves can be.
    levers: Vec<[f32; 2]>,
    /// For each target, how far it moves any vertex.
    travels: Vec<f32>,
}

impl<'a> Sampler<'a> {
    fn new(rig: &'a Rig) -> Self {
        let corner =
            |pick: fn(Vec3, Vec3) -> Vec3| rig.model.positions.iter().copied().reduce(pick).unwrap_or_default();
        let size = corner(Vec3::max).distance(corner(Vec3::min));
        // A target that goes further than the whole model would ask for keys to follow rounding errors.
        let travel = |deltas: &[Vec3]| deltas.iter().map(|delta| delta.length()).fold(0.0, f32::max).min(size);
        let travels: Vec<f32> = rig.targets.iter().map(|target| travel(&target.positions)).collect();

        let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
        let world = |bone: usize| rest.matrices[bone] * rig.bones[bone].inverse_bind.inverse();
        let worlds: Vec<Affine3A> = (0..rig.bones.len()).map(world).collect();
        let mut reaches = vec![0.0_f32; worlds.len()];
        for (at, influences) in rest.positions.iter().zip(&rig.influences) {
            for bone in influences.iter().flat_map(|own| std::iter::successors(Some(own.0), |&b| rig.bones[b].parent)) {
                reaches[bone] = reaches[bone].max(at.distance(worlds[bone].translation.into()));
            }
        }
        let morphed = travels.iter().copied().fold(0.0, f32::max);
        let lever = |(bone, reach): (&Bone, f32)| {
            let above = bone.parent.map_or(rig.logic.space.unwrap_or_default(), |parent| worlds[parent]);
            [above.matrix3.x_axis.length().min(f32::MAX), (reach + morphed).min(size)]
        };
        Self { rig, size, levers: rig.bones.iter().zip(reaches).map(lever).collect(), travels }
    }

    fn key(&self, clip: &Clip, seconds: f32) -> Key {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&self.rig.logic) };
        inputs.controls[clip.control] = clip.end * seconds;
        Key { seconds, state: State::new(self.rig, &inputs) }
    }

    fn keys(&self, clip: &Clip) -> Vec<Key> {
        let mut samples = vec![self.key(clip, 0.0)];
        for step in 1..=FIRST_STEPS {
            self.refine(clip, &mut samples, self.key(clip, f32::from(step) / f32::from(FIRST_STEPS)), MOST_HALVINGS);
        }
        // Keep a sample only if the line from the last one kept to the next would miss one of those between.
        let mut keep = vec![true; samples.len()];
        let mut last = 0;
        for next in 2..samples.len() {
            if samples[last + 1..next].iter().all(|between| self.is_on_line(&samples[last], between, &samples[next])) {
                keep[next - 1] = false;
            } else {
                last = next - 1;
            }
        }
        samples.into_iter().zip(keep).filter_map(|(sample, keep)| keep.then_some(sample)).collect()
    }

    /// Appends `end` to `samples`, after any more that are needed to follow the rig on the way there.
    fn refine(&self, clip: &Clip, samples: &mut Vec<Key>, end: Key, halvings: u32) {
        let start = &samples[samples.len() - 1];
        let middle = self.key(clip, start.seconds.midpoint(end.seconds));
        if halvings == 0 || self.is_on_line(start, &middle, &end) {
            samples.push(end);
        } else {
            self.refine(clip, samples, middle, halvings - 1);
            self.refine(clip, samples, end, halvings - 1);
        }
    }

    /// Whether a player that goes straight from `start` to `end` puts every vertex nearly where `between` has it.
    fn is_on_line(&self, start: &Key, between: &Key, end: &Key) -> bool {
        let share = (between.seconds - start.seconds) / (end.seconds - start.seconds);
        let (a, wanted, b) = (&start.state, &between.state, &end.state);
        let by_target = |(target, travel): (usize, &f32)| {
            let played = a.weights[target] + (b.weights[target] - a.weights[target]) * share;
            (played - wanted.weights[target]).abs() * travel
        };
        let by_bone = |bone: usize| {
            let (a, wanted, b) = (a.bones[bone], wanted.bones[bone], b.bones[bone]);
            if a == wanted && b == wanted {
                return 0.0;
            }
            // Two quaternions that are close differ by half the angle between them.
            let radians =
                2.0 * (a.rotation.slerp(b.rotation, share).normalize() - wanted.rotation.normalize()).length();
            let [unit, reach] = self.levers[bone];
            a.translation.lerp(b.translation, share).distance(wanted.translation) * unit + radians * reach
        };
        let by_targets: f32 = self.travels.iter().enumerate().map(by_target).sum();
        // A vertex strays by no more than the worst line of bones that it hangs from.
        let mut by_lines: Vec<f32> = Vec::new();
        for (index, bone) in self.rig.bones.iter().enumerate() {
            by_lines.push(by_bone(index) + bone.parent.map_or(0.0, |parent| by_lines[parent]));
        }
        by_targets + by_lines.into_iter().fold(0.0, f32::max) <= TOLERANCE * self.size
    }
}

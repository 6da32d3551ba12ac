//! One clip for each end of each control, from rest to full in one second, for engines that run none of our logic.
//!
//! A player joins keys with straight lines, so keys go where the rig bends: along arcs, and at in-betweens and
//! corrective keys. A clip has a channel only for what it changes, and starts at rest, so that clips add up.

use std::collections::HashSet;

use rayon::prelude::*;
use serde_json::json;

use super::channels::{ClipNodes, animation, write_channels};
use super::document::Document;
use super::stray::{Moment, Stray};
use crate::eval::{Inputs, State};
use crate::import::unique_name;
use crate::rig::{Rig, Stored};

/// How far a played clip may stray from the rig, as a share of the model's diagonal: 0.002 mm on a bust.
const TOLERANCE: f32 = 5e-6;
/// A clip is first sampled in this many even steps, so that no bump in a weight lies wholly between two samples.
const FIRST_STEPS: u16 = 40;
/// How many times a step may be halved. This brings a key within 1/40,000 of a second of a corner.
const MOST_HALVINGS: u32 = 10;
/// Ends the name of the clip for a two-way control's negative end.
const NEGATIVE: &str = "_neg";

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
    let sampler = Sampler { rig, stray: Stray::new(rig) };
    let keys: Vec<Vec<Key>> = clips.par_iter().map(|clip| sampler.keys(clip)).collect();
    let rest = State::new(rig, &Inputs { unlimited: true, ..Inputs::rest(&rig.logic) });
    for (clip, keys) in clips.iter().zip(keys) {
        let keys: Vec<(f32, &State)> = keys.iter().map(|key| (key.seconds, &key.state)).collect();
        let Some(mut animation) =
            animation(json!({ "name": clip.name }), write_channels(document, &keys, &rest, nodes))
        else {
            continue;
        };
        let control = &rig.logic.controls[clip.control].name;
        animation["extras"] = json!({ Stored::KEY: { "control": control, "value": clip.end } });
        document.push("animations", animation);
    }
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

struct Sampler<'a> {
    rig: &'a Rig,
    stray: Stray<'a>,
}

impl Sampler<'_> {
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
        let moment = Moment { keys: [&start.state, &end.state], wanted: &between.state, share };
        self.stray.by_targets(moment) + self.stray.by_bones(moment) <= TOLERANCE * self.stray.size
    }
}

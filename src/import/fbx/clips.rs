//! Animation stacks, with their layers, pivots and curves baked into linear glTF clips.

use serde_json::{Value, json};
use ufbx::{AnimStack, BakeOpts, BakedAnim, BakedVec3, Scene};

use super::morphs::Morph;
use super::numbers::{quat, vec3};
use super::{Converter, allocator, explain};
use crate::import::Cause;

type Scalars = Vec<[f32; 1]>;

/// Curves are sampled at least this often, in frames a second.
const LEAST_RATE: f64 = 30.0;
/// Targets times keys, in one clip of one mesh: ten minutes of 2,000 targets.
const MOST_WEIGHTS: usize = 1 << 26;

#[derive(Default)]
struct Clip {
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Converter<'_> {
    /// Adds a clip for `stack`, unless it animates nothing.
    pub(super) fn add_clip(&mut self, scene: &Scene, stack: &AnimStack) -> Result<(), Cause> {
        let options = BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            resample_rate: scene.settings.frames_per_second.max(LEAST_RATE),
            ..BakeOpts::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| explain(&error))?;
        let mut clip = Clip::default();
        for track in &baked.nodes {
            let node = &scene.nodes[track.typed_id as usize];
            if node.is_root {
                continue;
            }
            let node = self.index_of(node);
            for (path, keys) in [("translation", &track.translation_keys), ("scale", &track.scale_keys)] {
                let keys = keys.iter().map(|key| (key.time, vec3(key.value).to_array()));
                self.add_track(&mut clip, node, path, in_order(keys))?;
            }
            let keys = track.rotation_keys.iter().map(|key| (key.time, quat(key.value).to_array()));
            self.add_track(&mut clip, node, "rotation", in_order(keys))?;
        }
        for index in 0..self.morphs.len() {
            let (node, keys) = (self.morphs[index].0, weight_keys(&self.morphs[index].1, &baked)?);
            self.add_track(&mut clip, node, "weights", keys)?;
        }
        if !clip.channels.is_empty() {
            let name: &str = &stack.element.name;
            self.document
                .push("animations", json!({ "name": name, "samplers": clip.samplers, "channels": clip.channels }));
        }
        Ok(())
    }

    fn add_track<const N: usize>(
        &mut self,
        clip: &mut Clip,
        node: usize,
        path: &str,
        (times, values): (Vec<[f32; 1]>, Vec<[f32; N]>),
    ) -> Result<(), Cause> {
        if !times.is_empty() {
            let input = self.document.floats(&times, None)?;
            self.document.bound(input, &times);
            clip.channels.push(json!({ "sampler": clip.samplers.len(), "target": { "node": node, "path": path } }));
            clip.samplers.push(json!({ "input": input, "output": self.document.floats(&values, None)? }));
        }
        Ok(())
    }
}

/// Times and values, as glTF wants them: from zero, and strictly increasing in 32 bits.
fn in_order<T>(keys: impl Iterator<Item = (f64, T)>) -> (Vec<[f32; 1]>, Vec<T>) {
    let (mut times, mut values) = (Vec::new(), Vec::new());
    for (time, value) in keys {
        let time = [time.max(0.0) as f32];
        if times.last().is_some_and(|last| *last >= time) {
            values.pop();
        } else {
            times.push(time);
        }
        values.push(value);
    }
    (times, values)
}

/// The weights of all a mesh's `morphs`, at every time at which one of them has a key.
fn weight_keys(morphs: &[Morph], baked: &BakedAnim) -> Result<(Scalars, Scalars), Cause> {
    let curve = |morph: &Morph| -> &[BakedVec3] {
        let element = baked.elements.iter().find(|element| element.element_id == morph.channel.element.element_id);
        let prop = element.and_then(|element| element.props.iter().find(|prop| prop.name == "DeformPercent"));
        prop.map_or(&[], |prop| &prop.keys)
    };
    let curves: Vec<&[BakedVec3]> = morphs.iter().map(curve).collect();
    let mut times: Vec<f64> = curves.iter().copied().flatten().map(|key| key.time).collect();
    for (morph, curve) in morphs.iter().zip(&curves) {
        // An in-between's weight turns where the channel passes it.
        for (pair, frame) in curve.windows(2).flat_map(|pair| morph.channel.keyframes.iter().map(move |f| (pair, f))) {
            let share = (100.0 * frame.target_weight - pair[0].value.x) / (pair[1].value.x - pair[0].value.x);
            times.extend((share > 0.0 && share < 1.0).then(|| pair[0].time + share * (pair[1].time - pair[0].time)));
        }
    }
    times.sort_by(f64::total_cmp);
    let (times, exact) = in_order(times.into_iter().map(|time| (time, time.max(0.0))));
    if times.len().saturating_mul(morphs.len()) > MOST_WEIGHTS {
        return Err(format!("it has more than {MOST_WEIGHTS} blend shape keys"));
    }
    let weights = exact.iter().flat_map(|&time| {
        let amount = move |morph: &Morph, curve| percent_at(curve, time).map_or(morph.channel.weight, |p| p / 100.0);
        morphs.iter().zip(&curves).map(move |(morph, &curve)| [morph.weight_at(amount(morph, curve))])
    });
    Ok((times, weights.collect()))
}

fn percent_at(curve: &[BakedVec3], time: f64) -> Option<f64> {
    let after = curve.partition_point(|key| key.time <= time);
    Some(match (curve[..after].last(), curve.get(after)) {
        (Some(a), Some(b)) => a.value.x + (b.value.x - a.value.x) * (time - a.time) / (b.time - a.time),
        (a, b) => a.or(b)?.value.x,
    })
}

//! The clips of a kept document, as far as they move a rig's bones or its targets.

use std::collections::HashMap;

use glam::{Quat, Vec4};
use serde_json::Value;

use super::accessor::Decoder;
use super::schema::Document;
use super::unpacked;
use crate::import::Cause;
use crate::mesh::{Instance, Kept, index_in, items};
use crate::rig::{Stored, Transform};

pub(crate) struct Clip {
    pub name: String,
    /// Its place in the document.
    pub index: usize,
    tracks: Vec<Track>,
}

#[derive(Clone, Copy, PartialEq)]
enum Path {
    Translation,
    Rotation,
    Scale,
    Weight,
}

/// What a clip does to targets.
pub(crate) struct Performance {
    /// Its place in the document.
    pub clip: usize,
    tracks: Vec<Track>,
}

struct Track {
    /// For a weight, the target.
    bone: usize,
    path: Path,
    is_stepped: bool,
    /// Never empty, and in order.
    seconds: Vec<f32>,
    /// One for each key.
    values: Vec<Vec4>,
    /// For each key of a cubic spline, the slopes into and out of it. Otherwise there are none.
    slopes: Vec<[Vec4; 2]>,
}

impl Clip {
    /// Each clip that moves a bone and is not one of a control, or why it cannot be read.
    pub fn all(kept: &Kept) -> Result<Vec<Self>, Cause> {
        let document: Document = unpacked::typed(&kept.json)?;
        let decoder = Decoder::new(&document, &kept.buffers);
        // A node's first bone is its own. Any others are children of that.
        let nodes = kept.bones.iter().enumerate().rev();
        let bone_of: HashMap<usize, usize> = nodes.filter_map(|(bone, node)| Some(((*node)?, bone))).collect();
        let mut clips = Vec::new();
        for (index, clip) in document.animations.iter().enumerate() {
            if !clip["extras"][Stored::KEY].is_null() {
                continue;
            }
            let name = clip["name"].as_str().filter(|name| !name.is_empty());
            let name = name.map_or_else(|| format!("clip_{index}"), String::from);
            let read = |channel| Track::read(&decoder, clip, channel, &bone_of).transpose();
            let tracks: Result<Vec<Track>, Cause> = items(&clip["channels"]).iter().filter_map(read).collect();
            let tracks = tracks.map_err(|cause| format!("the clip `{name}` cannot be read: {cause}"))?;
            clips.extend((!tracks.is_empty()).then_some(Self { name, index, tracks }));
        }
        Ok(clips)
    }

    /// Moves the bones that it has tracks for.
    pub fn play(&self, seconds: f32, bones: &mut [Transform]) {
        for track in &self.tracks {
            let (value, bone) = (track.at(seconds), &mut bones[track.bone]);
            match track.path {
                Path::Translation => bone.translation = value.truncate(),
                Path::Rotation => bone.rotation = Quat::from_vec4(value.normalize_or(Vec4::W)),
                Path::Scale => bone.scale = value.truncate(),
                Path::Weight => {}
            }
        }
    }

    /// The time of every key, in order.
    pub fn keys(&self) -> Vec<f32> {
        keys(&self.tracks)
    }

    /// For each track, the time of the key that is furthest from how `bones` are.
    pub fn extremes(&self, bones: &[Transform]) -> impl Iterator<Item = f32> {
        self.tracks.iter().filter_map(|track| {
            let bone = &bones[track.bone];
            let away = |value: &Vec4| match track.path {
                Path::Translation => value.truncate().distance(bone.translation),
                Path::Rotation => -value.dot(bone.rotation.into()).abs(),
                Path::Scale | Path::Weight => value.truncate().distance(bone.scale),
            };
            let keys = track.values.iter().map(away).zip(&track.seconds);
            keys.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &seconds)| seconds)
        })
    }
}

impl Performance {
    /// Of each clip that has weights for a `wanted` mesh.
    pub fn all(kept: &Kept, wanted: impl Fn(&Instance) -> bool) -> Result<Vec<Self>, Cause> {
        let document: Document = unpacked::typed(&kept.json)?;
        let (decoder, mut all) = (Decoder::new(&document, &kept.buffers), Vec::new());
        for (index, clip) in document.animations.iter().enumerate() {
            let of_weights = items(&clip["channels"]).iter().filter(|channel| channel["target"]["path"] == "weights");
            let instance = |channel: &Value| kept.instances.iter().find(|own| channel["target"]["node"] == own.node);
            let channels: Vec<_> = of_weights.filter_map(|channel| Some((channel, instance(channel)?))).collect();
            if !channels.iter().any(|(_, instance)| wanted(instance)) {
                continue;
            }
            let mut tracks = Vec::new();
            for (channel, instance) in channels {
                let (seconds, numbers, sampler) = Track::numbers(&decoder, clip, channel, 1)?;
                for (slot, &(target, _)) in instance.targets.iter().enumerate() {
                    let values = numbers.iter().skip(slot).step_by(instance.targets.len()).map(|&own| Vec4::splat(own));
                    let track = Track::new(target, Path::Weight, sampler, seconds.clone(), values.collect());
                    tracks.push(track.map_err(|cause| format!("animation {index} cannot be read: {cause}"))?);
                }
            }
            all.push(Self { clip: index, tracks });
        }
        Ok(all)
    }

    /// Each target that it has a track for, with its weight.
    pub fn at(&self, seconds: f32) -> impl Iterator<Item = (usize, f32)> {
        self.tracks.iter().map(move |track| (track.bone, track.at(seconds).x))
    }

    /// The time of every key, in order.
    pub fn keys(&self) -> Vec<f32> {
        keys(&self.tracks)
    }

    pub fn is_stepped(&self) -> bool {
        self.tracks.iter().any(|track| track.is_stepped)
    }
}

fn keys(tracks: &[Track]) -> Vec<f32> {
    let mut keys: Vec<f32> = tracks.iter().flat_map(|track| &track.seconds).copied().collect();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    keys
}

impl Track {
    /// `None` for a channel that moves no bone.
    fn read(
        decoder: &Decoder,
        clip: &Value,
        channel: &Value,
        bone_of: &HashMap<usize, usize>,
    ) -> Result<Option<Self>, Cause> {
        let (path, width) = match channel["target"]["path"].as_str() {
            Some("translation") => (Path::Translation, 3),
            Some("rotation") => (Path::Rotation, 4),
            Some("scale") => (Path::Scale, 3),
            _ => return Ok(None),
        };
        let Some(&bone) = index_in(&channel["target"]["node"]).and_then(|node| bone_of.get(&node)) else {
            return Ok(None);
        };
        let (seconds, numbers, sampler) = Self::numbers(decoder, clip, channel, width)?;
        let widen = |c: &[f32]| Vec4::new(c[0], c[1], c[2], c.get(3).copied().unwrap_or(0.0));
        Self::new(bone, path, sampler, seconds, numbers.chunks(width).map(widen).collect()).map(Some)
    }

    /// A channel's times, its output and its sampler.
    fn numbers<'a>(
        decoder: &Decoder,
        clip: &'a Value,
        channel: &Value,
        width: usize,
    ) -> Result<(Vec<f32>, Vec<f32>, &'a Value), Cause> {
        let sampler = &clip["samplers"][index_in(&channel["sampler"]).ok_or("a channel has no sampler")?];
        let floats = |key: &str, width: usize| -> Result<Vec<f32>, Cause> {
            let accessor = index_in(&sampler[key]).ok_or_else(|| format!("a sampler has no {key}"))?;
            if key == "input" {
                decoder.need_data(accessor)?;
            }
            Ok(decoder.floats(accessor, width..=width)?.0)
        };
        Ok((floats("input", 1)?, floats("output", width)?, sampler))
    }

    fn new(bone: usize, path: Path, sampler: &Value, seconds: Vec<f32>, values: Vec<Vec4>) -> Result<Self, Cause> {
        let is_cubic = sampler["interpolation"] == "CUBICSPLINE";
        if seconds.is_empty() || values.len() != seconds.len() * if is_cubic { 3 } else { 1 } {
            return Err(format!("a sampler has {} times and {} values", seconds.len(), values.len()));
        }
        if !seconds.is_sorted() {
            return Err("a sampler's times are not in order".into());
        }
        let (values, slopes) = match is_cubic {
            true => values.chunks(3).map(|key| (key[1], [key[0], key[2]])).unzip(),
            false => (values, Vec::new()),
        };
        Ok(Self { bone, path, is_stepped: sampler["interpolation"] == "STEP", seconds, values, slopes })
    }

    fn at(&self, seconds: f32) -> Vec4 {
        let next = self.seconds.partition_point(|&key| key <= seconds);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.seconds.len() || self.is_stepped {
            return self.values[last];
        }
        let span = self.seconds[next] - self.seconds[last];
        let (t, from, to) = ((seconds - self.seconds[last]) / span, self.values[last], self.values[next]);
        if !self.slopes.is_empty() {
            // The Hermite spline of the glTF specification, appendix C.
            let (leaving, arriving) = (self.slopes[last][1] * span, self.slopes[next][0] * span);
            from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t)
        } else if self.path == Path::Rotation {
            let [from, to] = [from, to].map(|turn| Quat::from_vec4(turn.normalize_or(Vec4::W)));
            from.slerp(to, t).into()
        } else {
            from.lerp(to, t)
        }
    }
}

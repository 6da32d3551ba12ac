//! Blend shapes as morph targets. A channel with in-betweens has a target for each.

use glam::Vec3;
use serde_json::{Value, json};
use ufbx::{BlendChannel, Mesh};

use super::numbers::vec3;
use crate::import::Cause;
use crate::import::gltf::Unpacked;

/// One shape of a channel.
pub(super) struct Morph<'a> {
    pub name: String,
    pub channel: &'a BlendChannel,
    /// Which of the channel's keyframes it is.
    key: usize,
}

pub(super) fn of(mesh: &Mesh) -> Vec<Morph<'_>> {
    let mut morphs = Vec::new();
    for deformer in &mesh.blend_deformers {
        for channel in &deformer.channels {
            for (key, frame) in channel.keyframes.iter().enumerate() {
                let name = own_name(&channel.element.name, &deformer.element.name);
                let name = if name.is_empty() { &frame.shape.element.name } else { name };
                let name = match key + 1 == channel.keyframes.len() {
                    true => name.to_owned(),
                    false => format!("{name}_{:.0}", 100.0 * frame.target_weight),
                };
                morphs.push(Morph { name, channel, key });
            }
        }
    }
    morphs
}

/// Maya writes `blendShape1.jawOpen`, and then the same shape of two meshes would not share a name.
fn own_name<'a>(channel: &'a str, deformer: &str) -> &'a str {
    channel.strip_prefix(deformer).and_then(|rest| rest.strip_prefix('.')).unwrap_or(channel)
}

impl Morph<'_> {
    /// The target of a primitive whose vertices are at the control `points`, which are in order.
    pub fn target(&self, document: &mut Unpacked, points: &[u32]) -> Result<Value, Cause> {
        let shape = &self.channel.keyframes[self.key].shape;
        let mut deltas: Vec<(u32, Vec3)> = Vec::new();
        for (index, (&point, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            let delta = vec3(offset) * shape.offset_weights.get(index).map_or(1.0, |&weight| weight as f32);
            let vertices = points.partition_point(|&p| p < point)..points.partition_point(|&p| p <= point);
            deltas.extend(vertices.filter(|_| delta != Vec3::ZERO).map(|vertex| (vertex as u32, delta)));
        }
        deltas.sort_by_key(|&(vertex, _)| vertex);
        deltas.dedup_by_key(|&mut (vertex, _)| vertex);
        Ok(json!({ "POSITION": document.sparse(points.len(), &deltas)? }))
    }

    /// Its weight when the channel is at `amount`: one at its own keyframe, and zero at those on either side.
    pub fn weight_at(&self, amount: f64) -> f32 {
        let frames = &self.channel.keyframes;
        let at = |key: usize| frames[key].target_weight;
        let (before, own) = (self.key.checked_sub(1).map_or(0.0, at), at(self.key));
        let rising = (amount - before) / (own - before);
        let weight = if self.key + 1 < frames.len() && amount > own {
            let falling = 1.0 - (amount - own) / (at(self.key + 1) - own);
            // Past the last keyframe, the last two carry on in a straight line.
            if self.key + 2 == frames.len() { falling } else { falling.max(0.0) }
        } else if self.key == 0 {
            rising
        } else {
            rising.max(0.0)
        };
        Some(weight as f32).filter(|weight| weight.is_finite()).unwrap_or_default()
    }
}

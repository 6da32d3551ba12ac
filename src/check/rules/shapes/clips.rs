//! The moments at which a clip of a model that was rigged elsewhere has shapes on while it poses certain joints.

use super::stage::Stage;
use super::trial::Trial;
use crate::import::{Accessors, Clip};
use crate::mesh::{Kept, index_in, items};
use serde_json::Value;

/// The weights that a clip gives the targets of one mesh.
struct Track<'a> {
    targets: &'a [(usize, f32)],
    seconds: Vec<f32>,
    /// For each key, one for each target.
    keys: Vec<Vec<f32>>,
}

/// For each clip and each shape, the moment when that is at its fullest. Only the `joints` are posed, so that a nod is
/// not taken for a jaw. The error says which clip cannot be read.
pub(super) fn moments(stage: &Stage<'_>, joints: &[usize]) -> Result<Vec<Trial>, String> {
    let rig = stage.rig;
    let Some(kept) = rig.model.carried.kept.as_deref().filter(|_| stage.is_foreign && !joints.is_empty()) else {
        return Ok(Vec::new());
    };
    let (clips, accessors, mut moments) = (Clip::all(kept)?, Accessors::new(kept)?, Vec::new());
    for (index, written) in kept.list("animations").iter().enumerate() {
        let is_it = |clip: &&Clip| written["name"] == clip.name.as_str() || clip.name == format!("clip_{index}");
        let Some(clip) = clips.iter().find(is_it) else { continue };
        let read = |channel: &Value| Track::read(kept, &accessors, written, channel);
        let tracks: Vec<Track<'_>> = items(&written["channels"]).iter().filter_map(read).collect();
        let mut times: Vec<f32> = tracks.iter().flat_map(Track::peaks).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        for seconds in times {
            let mut bones: Vec<_> = rig.bones.iter().map(|bone| bone.rest).collect();
            clip.play(seconds, &mut bones);
            // Such a model has a control for each target, in their order.
            let mut moved: Vec<(usize, f32)> = tracks.iter().flat_map(|track| track.at(seconds)).collect();
            moved.sort_by_key(|&(control, _)| control);
            moved.dedup_by_key(|&mut (control, _)| control);
            let joints = joints.iter().map(|&joint| (joint, bones[joint])).collect();
            let label = format!("the clip `{}` at {seconds:.2} s", clip.name);
            moments.push(Trial { joints, ..Trial::new(label, &clip.name, moved) });
        }
    }
    Ok(moments)
}

impl<'a> Track<'a> {
    /// `None` for a channel that has no weights for the rig.
    fn read(kept: &'a Kept, accessors: &Accessors<'_>, clip: &Value, channel: &Value) -> Option<Self> {
        let node = index_in(&channel["target"]["node"]).filter(|_| channel["target"]["path"] == "weights")?;
        let targets = &kept.instances.iter().find(|instance| instance.node == node)?.targets[..];
        let sampler = &clip["samplers"][index_in(&channel["sampler"])?];
        let [seconds, weights] = ["input", "output"].map(|key| accessors.floats(index_in(&sampler[key])?, 1..=1).ok());
        // A spline's key is its value between two slopes.
        let parts = if sampler["interpolation"] == "CUBICSPLINE" { 3 } else { 1 };
        let keys: Vec<Vec<f32>> =
            weights?.chunks_exact(targets.len().max(1)).skip(parts / 2).step_by(parts).map(Vec::from).collect();
        seconds.filter(|seconds| seconds.len() == keys.len() && !keys.is_empty()).map(|seconds| Self {
            targets,
            seconds,
            keys,
        })
    }

    /// When each target that it uses is at its fullest.
    fn peaks(&self) -> impl Iterator<Item = f32> {
        (0..self.targets.len()).filter_map(|slot| {
            let key = (0..self.keys.len()).max_by(|&a, &b| self.keys[a][slot].total_cmp(&self.keys[b][slot]))?;
            (self.keys[key][slot] > 0.0).then(|| self.seconds[key])
        })
    }

    /// Each target that is on at the last key up to a time, with its weight.
    fn at(&self, seconds: f32) -> impl Iterator<Item = (usize, f32)> {
        let key = &self.keys[self.seconds.partition_point(|&key| key <= seconds).saturating_sub(1)];
        let weights = self.targets.iter().zip(key).map(|(&(target, _), weight)| (target, (weight * 1e3).round() / 1e3));
        weights.filter(|&(_, weight)| weight > 0.0).map(|(target, weight)| (target, weight.min(1.0)))
    }
}

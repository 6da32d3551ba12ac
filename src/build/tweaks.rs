//! Tweak bones, which ride on the shapes.

use glam::Vec3;

use super::skeleton::Skeleton;
use crate::mesh::Weld;
use crate::rig::{Motion, Rig};

/// A tweak bone sits between two joints. The first takes it wherever the shapes take the skin under it. The second
/// goes back as far, and holds the weights, so the skin is not moved twice.
///
/// It has such a chain under each bone that moves its region, so that at rest it changes nothing.
pub(super) struct Tweak {
    pub name: String,
    /// The point of the skin that it rides on.
    point: usize,
    /// The first of the three joints.
    pub ride: usize,
}

impl Tweak {
    /// The joint that an animator moves.
    pub fn handle(&self) -> usize {
        self.ride + 1
    }

    pub fn skin(&self) -> usize {
        self.ride + 2
    }
}

/// The joint that a tweak bone's skin is bound to.
pub(super) fn skin_joint(tweak: &str) -> String {
    format!("{tweak}_skin")
}

impl Skeleton {
    pub fn add_tweak(&mut self, name: &str, at: Vec3, point: usize, shares: &[f32]) {
        let is_tweak = |bone: usize| self.tweaks.iter().any(|tweak| tweak.skin() == bone);
        let is_under = |&bone: &usize| !is_tweak(bone) && self.weights.moves(bone, |point| shares[point]);
        let mut parents: Vec<usize> = (0..self.bones.len()).filter(is_under).collect();
        parents.sort_by(|&a, &b| self.weights.at(b, point).total_cmp(&self.weights.at(a, point)));
        for (rank, parent) in parents.into_iter().enumerate() {
            let own = if rank == 0 { name.into() } else { format!("{name}_on_{}", self.bones[parent].name) };
            let ride = self.add(&format!("{own}_ride"), Some(parent), at);
            let handle = self.add(&own, Some(ride), at);
            let skin = self.add(&skin_joint(&own), Some(handle), at);
            self.weights.hand_over(parent, skin, shares);
            self.tweaks.push(Tweak { name: name.into(), point, ride });
        }
    }

    /// Makes each tweak bone follow every target that moves the skin under it.
    pub fn ride(&self, weld: &Weld, rig: &mut Rig) {
        for tweak in &self.tweaks {
            for (target, &signal) in rig.targets.iter().zip(&rig.logic.weights) {
                let entry = target.vertices.binary_search(&weld.vertex_of[tweak.point]).ok();
                if let Some(shift) = entry.map(|entry| target.positions[entry]).filter(|&shift| shift != Vec3::ZERO) {
                    let motion = |bone, shift| Motion { bone, signal, turn: Vec3::ZERO, shift };
                    rig.logic.motions.extend([motion(tweak.ride, shift), motion(tweak.skin(), -shift)]);
                }
            }
        }
    }
}

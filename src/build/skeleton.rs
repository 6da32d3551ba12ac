//! The bones, their motions, and the weight of each at every point.

use glam::{Affine3A, Vec3};

use super::bench::Bench;
use super::jaw::jaw_weights;
use super::plan::{EYES, HEAD, JAW, Owner};
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Bone, Influences, Motion, Rig, Role, Transform};
use crate::spec::{BoneSpec, Name, Side, WeightSpec};

/// Less than this moves nothing that can be seen, and only takes up one of the four influences.
const LEAST_WEIGHT: f32 = 1e-4;

/// Several times what any face needs. Engines stop at 256.
const MOST_BONES: usize = 1024;

/// The joint that a tweak bone's skin is bound to.
pub(super) fn skin_joint(tweak: &str) -> String {
    format!("{tweak}_skin")
}

#[derive(Default)]
pub(super) struct Skeleton {
    pub bones: Vec<Bone>,
    /// For each bone, its weight at every point. Empty where it has none at all.
    weights: Vec<Vec<f32>>,
    tweaks: Vec<Tweak>,
}

/// A tweak bone sits between two joints. The first takes it wherever the shapes take the skin under it. The second
/// goes back as far, and holds the weights, so the skin is not moved twice.
///
/// It has such a chain under each bone that moves its region, so that at rest it changes nothing.
struct Tweak {
    name: String,
    /// The point of the skin that it rides on.
    point: usize,
    /// The first of the three joints.
    ride: usize,
}

impl Skeleton {
    pub fn new(bench: &Bench<'_>) -> Result<Self> {
        let (plan, head) = (bench.plan, bench.head);
        let bones = &plan.spec.bones;
        let mut skeleton = Self::default();
        let pivot = |name: &Name| middle_of(bench, name);
        if let Some(features) = bench.features() {
            let hinge = bones.jaw.pivot.as_ref().map_or(head.landmarks["jaw_hinge"].with_x(head.midline), pivot);
            // The skull nods on the spine, a little behind and below the jaw's hinge.
            let neck = hinge + Vec3::new(0.0, -0.25, -0.3) * head.spacing;
            skeleton.add("head", None, bones.head_pivot.as_ref().map_or(neck, pivot), vec![1.0; head.roles.len()]);
            skeleton.add("jaw", Some(HEAD), hinge, Vec::new());
            skeleton.hand_over(HEAD, JAW, &jaw_weights(bench, features, hinge)?);
            for side in Side::BOTH {
                let index = side as usize;
                skeleton.add(&side.of("eye"), Some(HEAD), features.eyes[index].centre, Vec::new());
                let is_eye = head.roles.iter().map(|&role| if role == Role::EYES[index] { 1.0 } else { 0.0 });
                skeleton.hand_over(HEAD, EYES[index], &is_eye.collect::<Vec<_>>());
            }
        } else {
            skeleton.add(
                "head",
                None,
                bones.head_pivot.as_ref().map_or(Vec3::ZERO, pivot),
                vec![1.0; head.roles.len()],
            );
        }
        let is_built_in = |weights: &&WeightSpec| bones.custom.iter().all(|bone| *bone.name != *weights.bone);
        bones
            .weights
            .iter()
            .filter(is_built_in)
            .for_each(|weights| skeleton.repaint(bench, weights, &weights.bone, None));
        // Tweak bones come last, since they share out the weights of all the others.
        let custom = plan.bone_order.iter().map(|&index| &bones.custom[index]);
        let (tweaks, plain): (Vec<_>, Vec<_>) = custom.partition(|bone| bone.ride);
        Error::gather(plain.into_iter().chain(tweaks).map(|bone| skeleton.add_custom(bench, bone)))?;
        let roots = skeleton.weights.iter_mut().filter(|weights| !weights.is_empty());
        let painted =
            bones.custom.iter().flat_map(|bone| &bone.region).chain(bones.weights.iter().flat_map(|w| &w.region));
        if painted.into_iter().all(|region| region.part != Some(Role::Follower)) {
            roots.for_each(|weights| bench.carry(weights));
        }
        Ok(skeleton)
    }

    fn add(&mut self, name: &str, parent: Option<usize>, at: Vec3, weights: Vec<f32>) -> usize {
        let origin = parent.map_or(Vec3::ZERO, |parent| self.place(parent));
        let inverse_bind = Affine3A::from_translation(-at);
        self.bones.push(Bone { name: name.into(), parent, rest: Transform::at(at - origin), inverse_bind });
        self.weights.push(weights);
        self.bones.len() - 1
    }

    fn place(&self, bone: usize) -> Vec3 {
        -Vec3::from(self.bones[bone].inverse_bind.translation)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    /// Gives `to` a share of what `from` has at each point.
    fn hand_over(&mut self, from: usize, to: usize, shares: &[f32]) {
        self.weights[to].resize(shares.len(), 0.0);
        for (point, share) in shares.iter().enumerate().take(self.weights[from].len()) {
            let taken = self.weights[from][point] * share;
            self.weights[from][point] -= taken;
            self.weights[to][point] += taken;
        }
    }

    fn add_custom(&mut self, bench: &Bench<'_>, spec: &BoneSpec) -> Result<()> {
        let (plan, head) = (bench.plan, bench.head);
        let fail = |cause: String, hint: &str| Err(Diagnostic::error(cause).at(&spec.name.span).help(hint).into());
        for (side, name) in plan.bone_sides(spec).into_iter().zip(plan.instances(spec)) {
            if self.bones.len() >= MOST_BONES {
                return fail(format!("a rig can have at most {MOST_BONES} joints"), "a tweak bone takes three or more");
            }
            let pivot =
                plan.landmarks.on_side(spec.pivot.as_deref().map_or("", String::as_str), side.unwrap_or(Side::Left));
            let at = head.landmarks.get(&pivot).copied().unwrap_or_default();
            let shares =
                (!spec.region.is_empty()).then(|| bench.mask(&spec.region, side, head.spacing, Some(Role::Skin)));
            let first = self.bones.len();
            if spec.ride {
                self.add_tweak(&name, at, bench.root(&pivot).unwrap_or(0), &shares.clone().unwrap_or_default());
            } else {
                let named = |parent: &Name| self.find(parent).or_else(|| self.find(&side?.of(parent)));
                let parent = spec.parent.as_ref().and_then(named).unwrap_or(HEAD);
                self.add(&name, Some(parent), at, Vec::new());
                shares.iter().for_each(|shares| self.hand_over(parent, first, shares));
            }
            let painted = plan.spec.bones.weights.iter().filter(|weights| *weights.bone == *spec.name);
            let bound = if spec.ride { skin_joint(&name) } else { name.clone() };
            painted.for_each(|weights| self.repaint(bench, weights, &bound, side));
            if shares.is_some() && !self.weights[first..].iter().flatten().any(|&weight| weight > LEAST_WEIGHT) {
                let hint =
                    "a bone takes its weight from its parent; check `parent`, and the region's `reach` and `part`";
                return fail(format!("the bone `{name}` would move nothing"), hint);
            }
        }
        Ok(())
    }

    fn add_tweak(&mut self, name: &str, at: Vec3, point: usize, shares: &[f32]) {
        let is_tweak = |bone: usize| self.tweaks.iter().any(|tweak| tweak.ride + 2 == bone);
        let moves_region =
            |bone: usize| self.weights[bone].iter().zip(shares).any(|(w, share)| w * share > LEAST_WEIGHT);
        let mut parents: Vec<usize> =
            (0..self.bones.len()).filter(|&bone| !is_tweak(bone) && moves_region(bone)).collect();
        parents.sort_by(|&a, &b| self.weights[b][point].total_cmp(&self.weights[a][point]));
        for (rank, parent) in parents.into_iter().enumerate() {
            let own = if rank == 0 { name.into() } else { format!("{name}_on_{}", self.bones[parent].name) };
            let ride = self.add(&format!("{own}_ride"), Some(parent), at, Vec::new());
            self.add(&own, Some(ride), at, Vec::new());
            self.add(&skin_joint(&own), Some(ride + 1), at, Vec::new());
            self.hand_over(parent, ride + 2, shares);
            self.tweaks.push(Tweak { name: name.into(), point, ride });
        }
    }

    /// Blends a bone's weight to a value within a region. The other bones keep their proportions.
    fn repaint(&mut self, bench: &Bench<'_>, spec: &WeightSpec, bone: &str, side: Option<Side>) {
        let Some(bone) = self.find(bone) else { return };
        let mask = bench.mask(&spec.region, side, bench.head.spacing, Some(Role::Skin));
        // Where the bone had it all, what it gives up goes to its parent; the head's goes to the jaw.
        let Some(heir) = self.bones[bone].parent.or((self.bones.len() > JAW).then_some(JAW)) else { return };
        [bone, heir].into_iter().for_each(|bone| self.weights[bone].resize(mask.len(), 0.0));
        for (point, &share) in mask.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let old = self.weights[bone][point];
            let new = old + (spec.set - old) * share;
            if 1.0 - old > LEAST_WEIGHT {
                self.weights.iter_mut().filter_map(|w| w.get_mut(point)).for_each(|w| *w *= (1.0 - new) / (1.0 - old));
            } else {
                self.weights[heir][point] += old - new;
            }
            self.weights[bone][point] = new;
        }
    }

    /// For each point, its heaviest four. A weight that must go is given to the bone's parent, which moves most like it.
    pub fn influences(&self, points: usize) -> Vec<Influences> {
        let of_point = |point: usize| {
            let weights =
                self.weights.iter().enumerate().filter_map(|(bone, weights)| Some((bone, *weights.get(point)?)));
            let mut kept: Vec<(usize, f32)> = weights.filter(|&(_, weight)| weight > LEAST_WEIGHT).collect();
            while kept.len() > 4 {
                let lightest =
                    (0..kept.len()).filter(|&i| kept[i].0 != HEAD).min_by(|&a, &b| kept[a].1.total_cmp(&kept[b].1));
                let (bone, weight) = kept.remove(lightest.unwrap_or(0));
                let ride = self.tweaks.iter().find(|tweak| tweak.ride + 2 == bone).map_or(bone, |tweak| tweak.ride);
                let parent = self.bones[ride].parent.unwrap_or(HEAD);
                match kept.iter_mut().find(|(bone, _)| *bone == parent) {
                    Some(entry) => entry.1 += weight,
                    None => kept.push((parent, weight)),
                }
            }
            kept.sort_by(|a, b| b.1.total_cmp(&a.1));
            let total: f32 = kept.iter().map(|(_, weight)| weight).sum();
            let mut influences = Influences::rigid(kept.first().map_or(HEAD, |heaviest| heaviest.0));
            for (slot, &(bone, weight)) in kept.iter().enumerate().skip(1) {
                (influences.bones[slot], influences.weights[slot]) = (bone as u16, weight / total);
            }
            influences.weights[0] = 1.0 - influences.weights[1..].iter().sum::<f32>();
            // Rounding can leave the first a hair under an equal second.
            if influences.weights[0] < influences.weights[1] {
                influences.bones.swap(0, 1);
                influences.weights.swap(0, 1);
            }
            influences
        };
        (0..points).map(of_point).collect()
    }

    /// What the controls do to the bones, in the order of the controls, which is the order in which their clips add.
    pub fn motions(&self, bench: &Bench<'_>) -> Vec<Motion> {
        let mut channels: Vec<_> = bench.plan.channels.iter().collect();
        channels.sort_by_key(|channel| channel.first_control());
        let mut motions = Vec::new();
        for channel in channels {
            let (Owner::Bone(mover), Some(signal)) = (&channel.owner, channel.signal) else { continue };
            let twins = self.tweaks.iter().filter(|tweak| tweak.name == mover.bone).skip(1).map(|tweak| tweak.ride + 1);
            let (turn, shift) = (mover.turn, mover.shift * bench.head.spacing);
            motions.extend(self.find(&mover.bone).into_iter().chain(twins).map(|bone| Motion {
                bone,
                signal,
                turn,
                shift,
            }));
        }
        motions
    }

    /// Makes each tweak bone follow every target that moves the skin under it.
    pub fn ride(&self, bench: &Bench<'_>, rig: &mut Rig) {
        for tweak in &self.tweaks {
            for (target, &signal) in rig.targets.iter().zip(&rig.logic.weights) {
                let Ok(entry) = target.vertices.binary_search(&bench.head.weld.vertex_of[tweak.point]) else {
                    continue;
                };
                let shift = target.positions[entry];
                let there_and_back =
                    [(tweak.ride, shift), (tweak.ride + 2, -shift)].into_iter().filter(|m| m.1 != Vec3::ZERO);
                rig.logic.motions.extend(there_and_back.map(|(bone, shift)| Motion {
                    bone,
                    signal,
                    turn: Vec3::ZERO,
                    shift,
                }));
            }
        }
    }
}

/// A landmark, or halfway between a pair.
fn middle_of(bench: &Bench<'_>, name: &str) -> Vec3 {
    let on = |side| bench.head.landmarks.get(&bench.plan.landmarks.on_side(name, side)).copied().unwrap_or_default();
    on(Side::Left).midpoint(on(Side::Right))
}

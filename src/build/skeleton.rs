//! The bones and their motions.

use glam::Vec3;

use super::bench::Bench;
use super::jaw::jaw_weights;
use super::plan::{EYES, HEAD, JAW, Owner};
use super::tweaks::Tweak;
use super::weights::{Heir, Weights, painted};
use crate::decompose::Findings;
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Bone, Influences, Motion, Role};
use crate::spec::{BoneSpec, Name, Side, WeightSpec};

/// Several times what any face needs. Engines stop at 256.
const MOST_BONES: usize = 1024;

pub(super) struct Skeleton {
    pub bones: Vec<Bone>,
    pub weights: Weights,
    pub tweaks: Vec<Tweak>,
}

impl Skeleton {
    /// What was `found` in the rig's sculpts takes the place of what anatomy gives.
    pub fn new(bench: &Bench<'_>, found: Option<&Findings>) -> Result<Self> {
        let (plan, bones) = (bench.plan, &bench.plan.spec.bones);
        let mut skeleton =
            Self { bones: Vec::new(), weights: Weights::new(bench.head.roles.len()), tweaks: Vec::new() };
        skeleton.add_built_in(bench, found)?;
        for spec in bones.weights.iter().filter(|spec| bones.custom.iter().all(|bone| *bone.name != *spec.bone)) {
            skeleton.find(&spec.bone).into_iter().for_each(|bone| skeleton.repaint(bench, spec, bone, None));
        }
        // Tweak bones come last, since they share out the weights of all the others.
        let custom = plan.bone_order.iter().map(|&index| &bones.custom[index]);
        let (tweaks, plain): (Vec<_>, Vec<_>) = custom.partition(|bone| bone.ride);
        Error::gather(plain.into_iter().chain(tweaks).map(|bone| skeleton.add_custom(bench, bone)))?;
        Ok(skeleton)
    }

    fn add_built_in(&mut self, bench: &Bench<'_>, found: Option<&Findings>) -> Result<()> {
        let (head, bones) = (bench.head, &bench.plan.spec.bones);
        let pivot = |name: &Option<Name>, default: Vec3| name.as_ref().map_or(default, |name| middle_of(bench, name));
        let Some(features) = bench.features() else {
            self.add("head", None, pivot(&bones.head_pivot, Vec3::ZERO));
            return Ok(());
        };
        let hinge = pivot(&bones.jaw.pivot, head.landmarks["jaw_hinge"]);
        self.add("head", None, pivot(&bones.head_pivot, hinge + Bone::SKULL_FROM_HINGE * head.spacing));
        if let Some(jaw) = found.and_then(|found| found.jaw.as_ref()) {
            self.add("jaw", Some(HEAD), jaw.hinge);
            self.weights.hand_over(HEAD, JAW, &jaw.weights);
        } else {
            self.add("jaw", Some(HEAD), hinge);
            let mut jaw = jaw_weights(bench, features, hinge)?;
            bench.back_walls(&mut jaw);
            bench.carry_weight(&mut jaw);
            self.weights.hand_over(HEAD, JAW, &jaw);
        }
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            self.add(&side.of("eye"), Some(HEAD), found.map_or(features.eyes[index].centre, |found| found.eyes[index]));
            let is_eye: Vec<f32> = head.roles.iter().map(|&role| f32::from(role == Role::EYES[index])).collect();
            self.weights.hand_over(HEAD, EYES[index], &is_eye);
        }
        Ok(())
    }

    pub fn add(&mut self, name: &str, parent: Option<usize>, at: Vec3) -> usize {
        self.bones.push(Bone::at(name, at, parent, &self.bones));
        self.bones.len() - 1
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    fn add_custom(&mut self, bench: &Bench<'_>, spec: &BoneSpec) -> Result<()> {
        let (plan, head) = (bench.plan, bench.head);
        let fail = |cause: String, hint: &str| Err(Diagnostic::error(cause).at(&spec.name.span).help(hint).into());
        let overrides = || plan.spec.bones.weights.iter().filter(|weights| *weights.bone == *spec.name);
        let parent_of = |skeleton: &Self, side: Option<Side>| {
            let named = |parent: &Name| skeleton.find(parent).or_else(|| skeleton.find(&side?.of(parent)));
            spec.parent.as_ref().and_then(named).unwrap_or(HEAD)
        };
        // What the left one of a pair has taken from a parent that the right one shares.
        let mut taken = vec![0.0; head.roles.len()];
        for (side, name) in plan.bone_sides(spec).into_iter().zip(plan.instances(spec)) {
            if self.bones.len() >= MOST_BONES {
                return fail(format!("a rig can have at most {MOST_BONES} joints"), "a tweak bone takes three or more");
            }
            let pivot = spec
                .pivot
                .iter()
                .map(|pivot| plan.landmarks.on_side(pivot, side.unwrap_or(Side::Left)))
                .collect::<String>();
            let at = head.landmarks.get(&pivot).copied().unwrap_or_default();
            let mut shares =
                if spec.region.is_empty() { vec![0.0; taken.len()] } else { painted(bench, &spec.region, side) };
            // A tweak bone must share in all the bones under it alike, so it is its share that is overridden.
            for weights in overrides().filter(|_| spec.ride) {
                let mask = painted(bench, &weights.region, side);
                shares.iter_mut().zip(mask).for_each(|(share, by)| *share += (weights.set - *share) * by);
            }
            let of_rest = |(share, taken): (&f32, &f32)| (share / (1.0 - taken).max(f32::EPSILON)).min(1.0);
            let shares: Vec<f32> = shares.iter().zip(&taken).map(of_rest).collect();
            let (first, parent) = (self.bones.len(), parent_of(self, side));
            if spec.ride {
                self.add_tweak(&name, at, bench.root(&pivot).unwrap_or(0), &shares);
            } else {
                self.add(&name, Some(parent), at);
                self.weights.hand_over(parent, first, &shares);
                overrides().for_each(|weights| self.repaint(bench, weights, first, side));
            }
            if parent == parent_of(self, side.map(Side::other)) {
                taken = shares;
            }
            if !spec.region.is_empty() && !(first..self.bones.len()).any(|bone| self.weights.moves(bone, |_| 1.0)) {
                let hint =
                    "a bone takes its weight from its parent; check `parent`, and the region's `reach` and `part`";
                return fail(format!("the bone `{name}` would move nothing"), hint);
            }
            if let Some(twin) = (first..self.bones.len()).find(|&bone| self.find(&self.bones[bone].name) != Some(bone))
            {
                return fail(
                    format!("two joints would be named `{}`", self.bones[twin].name),
                    "rename one of the bones",
                );
            }
        }
        Ok(())
    }

    fn repaint(&mut self, bench: &Bench<'_>, spec: &WeightSpec, bone: usize, side: Option<Side>) {
        // Where the bone had it all, what it gives up goes to its parent; the head's goes to the jaw.
        if let Some(heir) = self.bones[bone].parent.or(bench.features().map(|_| JAW)) {
            self.weights.repaint(bone, heir, spec.set, &painted(bench, &spec.region, side));
        }
    }

    /// For each point, its heaviest four.
    pub fn influences(&self) -> Vec<Influences> {
        let heir = |bone: usize| match self.tweaks.iter().find(|tweak| tweak.skin() == bone) {
            Some(tweak) => Heir::Same(self.bones[tweak.ride].parent.unwrap_or(HEAD)),
            None => self.bones[bone].parent.map_or(Heir::None, Heir::Near),
        };
        self.weights.influences(&(0..self.bones.len()).map(heir).collect::<Vec<_>>())
    }

    /// What the controls do to the bones, in the order of the controls, which is the order in which their clips add.
    pub fn motions(&self, bench: &Bench<'_>) -> Vec<Motion> {
        let mut channels: Vec<_> = bench.plan.channels.iter().collect();
        channels.sort_by_key(|channel| channel.first_control());
        let mut motions = Vec::new();
        for channel in channels {
            let (Owner::Bone(mover), Some(signal)) = (&channel.owner, channel.signal) else { continue };
            let twins = self.tweaks.iter().filter(|tweak| tweak.name == mover.bone).skip(1).map(Tweak::handle);
            let (turn, shift) = (mover.turn, mover.shift * bench.head.spacing);
            let bones = self.find(&mover.bone).into_iter().chain(twins);
            motions.extend(bones.map(|bone| Motion { bone, signal, turn, shift }));
        }
        motions
    }
}

/// A landmark, or halfway between a pair.
fn middle_of(bench: &Bench<'_>, name: &str) -> Vec3 {
    let on = |side| bench.head.landmarks.get(&bench.plan.landmarks.on_side(name, side)).copied().unwrap_or_default();
    on(Side::Left).midpoint(on(Side::Right))
}

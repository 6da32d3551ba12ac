//! The bones that a rig has, and the channels that move them.

use glam::Vec3;

use super::order::dependency_order;
use super::{Channel, Owner, Plan};
use crate::diag::Diagnostic;
use crate::spec::{BoneSpec, Name, Side};

/// The head of the jaw slides forward and down the slope in front of its socket.
pub(in crate::build) const SLIDE: Vec3 = Vec3::new(0.0, -0.5, 0.866);

/// What a channel does to a bone when it is at 1.
#[derive(Clone, Debug)]
pub(in crate::build) struct Mover {
    pub bone: String,
    /// The axis times the degrees.
    pub turn: Vec3,
    /// In eye spacings.
    pub shift: Vec3,
}

impl Plan<'_> {
    pub(super) fn plan_bones(&mut self) {
        let bones = &self.spec.bones;
        for pivot in bones.head_pivot.iter().chain(&bones.jaw.pivot) {
            self.check_landmark(pivot);
        }
        if self.has_face {
            self.add_face_channels();
        }
        bones.custom.iter().for_each(|bone| self.plan_bone(bone));
        self.check_regions(bones.weights.iter().flat_map(|weights| &weights.region));

        let names: Vec<&str> = bones.custom.iter().map(|bone| bone.name.as_str()).collect();
        let parent = |bone: &BoneSpec| {
            let parent = bone.parent.as_ref()?;
            bones.custom.iter().position(|other| *other.name == **parent || self.instances(other).contains(parent))
        };
        let needs: Vec<Vec<_>> =
            bones.custom.iter().map(|b| parent(b).zip(b.parent.as_ref()).into_iter().collect()).collect();
        for (bone, needs) in bones.custom.iter().zip(&needs) {
            self.check_parent(bone, needs.first().map(|&(parent, _)| &bones.custom[parent]));
        }
        self.bone_order = dependency_order("bones", &names, &needs, &mut self.mistakes);
        let all = self.bone_names();
        for bone in &bones.custom {
            if self.instances(bone).iter().any(|name| all.iter().filter(|other| *other == name).count() > 1) {
                let mistake = Diagnostic::error(format!("two bones would share the name of `{}`", bone.name));
                self.mistakes.push(
                    mistake.at(&bone.name.span).help("a bone on a pair of landmarks ends in `_left` and `_right`"),
                );
            }
        }
    }

    fn add_face_channels(&mut self) {
        let (jaw, range) = (&self.spec.bones.jaw, self.spec.bones.eye_range);
        // Sideways travel is a shift and not a turn, so that its clip adds to that of the opening in any order.
        for (name, turn, shift) in [
            ("open", Vec3::X * jaw.degrees, SLIDE * jaw.slide),
            ("left", Vec3::ZERO, Vec3::X * jaw.sideways),
            ("right", Vec3::ZERO, Vec3::NEG_X * jaw.sideways),
            ("forward", Vec3::ZERO, Vec3::Z * jaw.forward),
        ] {
            let mover = Mover { bone: "jaw".into(), turn, shift };
            self.channels.push(Channel::new(&format!("jaw.{name}"), Vec::new(), Owner::Bone(mover)));
        }
        for (name, turn) in [
            ("left", Vec3::Y * range.left),
            ("right", Vec3::NEG_Y * range.right),
            ("up", Vec3::NEG_X * range.up),
            ("down", Vec3::X * range.down),
        ] {
            for side in Side::BOTH {
                let mover = Mover { bone: side.of("eye"), turn, shift: Vec3::ZERO };
                self.channels.push(Channel::new(&format!("eyes.{name}"), vec![side.suffix()], Owner::Bone(mover)));
            }
        }
    }

    fn plan_bone(&mut self, bone: &BoneSpec) {
        bone.pivot.iter().for_each(|pivot| self.check_landmark(pivot));
        self.check_regions(&bone.region);
        for motion in &bone.motions {
            for (side, name) in self.bone_sides(bone).into_iter().zip(self.instances(bone)) {
                // The mirror image of a turn keeps its X and reverses the rest.
                let (turn, shift) = match side {
                    Some(Side::Right) => (-Side::Right.outward(motion.turn), Side::Right.outward(motion.shift)),
                    _ => (motion.turn, motion.shift),
                };
                let (base, suffixes) =
                    (format!("{}.{}", bone.name, motion.name), side.map(Side::suffix).into_iter().collect());
                self.channels.push(Channel::new(&base, suffixes, Owner::Bone(Mover { bone: name, turn, shift })));
            }
        }
    }

    fn check_parent(&mut self, bone: &BoneSpec, own_parent: Option<&BoneSpec>) {
        let Some(name) = &bone.parent else { return };
        let is_pair = |bone: &BoneSpec| self.bone_sides(bone).len() == 2;
        let mistake = match own_parent {
            Some(parent) if parent.ride => {
                Diagnostic::error(format!("`{name}` rides on the skin, so it can have no children"))
                    .help("make the child ride too, with no `parent`")
            }
            Some(parent) if is_pair(parent) && !is_pair(bone) && *parent.name == **name => {
                Diagnostic::error(format!("there are two of `{name}`"))
                    .help(format!("name `{name}_left` or `{name}_right`"))
            }
            None if **name == "eye" && self.has_face && is_pair(bone) => return,
            None => return drop(self.known("bone", name, &self.bone_names())),
            _ => return,
        };
        self.mistakes.push(mistake.at(&name.span));
    }

    /// Both sides if the bone's pivot is a pair of landmarks, and otherwise none.
    pub(in crate::build) fn bone_sides(&self, bone: &BoneSpec) -> Vec<Option<Side>> {
        let is_pair = bone.pivot.as_ref().is_some_and(|pivot: &Name| self.landmarks.is_pair(pivot));
        if is_pair { Side::BOTH.map(Some).into() } else { vec![None] }
    }

    /// The bone's name on each of its sides.
    pub(in crate::build) fn instances(&self, bone: &BoneSpec) -> Vec<String> {
        let name = |side: Option<Side>| side.map_or(bone.name.value.clone(), |side| side.of(&bone.name));
        self.bone_sides(bone).into_iter().map(name).collect()
    }

    pub(super) fn bone_names(&self) -> Vec<String> {
        let built_in = ["head", "jaw", "eye_left", "eye_right"].into_iter().take(if self.has_face { 4 } else { 1 });
        built_in.map(String::from).chain(self.spec.bones.custom.iter().flat_map(|bone| self.instances(bone))).collect()
    }
}

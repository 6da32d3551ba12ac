//! The poses that these rules try: each end of each control, the poses of correctives, and joints that no control has.

use glam::{Affine3A, Quat, Vec3};

use crate::eval::{Inputs, holders};
use crate::rig::{Look, Meaning, Pose, Rig, Role, Target, Transform};

/// How far a joint is turned to see what it does: about as far as a jaw opens.
const JOINT_DEGREES: f32 = 20.0;

#[derive(Clone, Default)]
pub(super) struct Trial {
    /// What a message calls it.
    pub label: String,
    pub name: Meaning,
    /// The controls that are set first and stay as they are, and those that it moves.
    pub held: Vec<(usize, f32)>,
    pub moved: Vec<(usize, f32)>,
    pub joints: Vec<(usize, Transform)>,
}

impl Trial {
    pub fn new(label: String, name: &str, moved: Vec<(usize, f32)>) -> Self {
        Self { label, name: Meaning::new(name), moved, ..Self::default() }
    }

    /// A pose of the rig, without its gaze.
    pub fn of_pose(rig: &Rig, label: String, name: &str, pose: &Pose) -> Option<Self> {
        let controls = Inputs::of(&rig.logic, pose).ok()?.controls.into_iter().enumerate();
        Some(Self::new(label, name, controls.filter(|&(_, value)| value != 0.0).collect()))
    }

    /// A joint, turned about an axis of the head.
    pub fn of_joint(rig: &Rig, bone: usize, axis: Vec3) -> Self {
        let lineage = std::iter::successors(Some(bone), |&bone| rig.bones[bone].parent);
        let place = lineage.fold(Affine3A::IDENTITY, |below, bone| rig.bones[bone].rest.matrix() * below);
        let axis = (rig.logic.space.unwrap_or_default() * place).inverse().transform_vector3(axis).normalize_or(axis);
        let (rest, name) = (rig.bones[bone].rest, &rig.bones[bone].name);
        let rotation = rest.rotation * Quat::from_axis_angle(axis, JOINT_DEGREES.to_radians());
        let label = format!("a turn of {JOINT_DEGREES} degrees of the joint `{name}`");
        Self { joints: vec![(bone, Transform { rotation, ..rest })], ..Self::new(label, name, Vec::new()) }
    }

    /// With what it moves this share of the way.
    pub fn at(&self, share: f32) -> Self {
        // Rounded, so that the pose that is reported is exactly the one that was measured.
        let moved = self.moved.iter().map(|&(control, value)| (control, (value * share * 1000.0).round() / 1000.0));
        Self { moved: moved.collect(), ..self.clone() }
    }

    /// The pose that it starts from.
    pub fn start(&self) -> Self {
        Self { held: self.held.clone(), ..Self::default() }
    }

    /// Both at once, named after the two.
    pub fn with(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.label = format!("{} with {}", self.label, other.label);
        let mut stems = [self.name.stem.as_str(), other.name.stem.as_str()];
        stems.sort_unstable();
        both.name = Meaning { stem: stems.join("+"), ..Meaning::default() };
        both.held.extend(other.held.iter().filter(|setting| !self.held.contains(setting)));
        both.moved.extend(&other.moved);
        both.held.retain(|held| both.moved.iter().all(|moved| moved.0 != held.0));
        both
    }

    pub fn shares_a_control(&self, other: &Self) -> bool {
        self.settings().any(|own| other.settings().any(|theirs| own.0 == theirs.0))
    }

    /// 1 or -1, for the end of a control.
    pub fn end(&self) -> f32 {
        self.moved.first().map_or(1.0, |&(_, value)| value.signum())
    }

    pub fn look(&self) -> Option<Look> {
        self.name.look(self.end())
    }

    pub fn settings(&self) -> impl Iterator<Item = (usize, f32)> {
        self.held.iter().chain(&self.moved).copied()
    }

    pub fn inputs(&self, rig: &Rig) -> Inputs {
        let mut inputs = Inputs { bones: self.joints.clone(), ..Inputs::rest(&rig.logic) };
        self.settings().for_each(|(control, value)| inputs.controls[control] = value);
        inputs
    }

    /// As a finding has it.
    pub fn pose(&self, rig: &Rig) -> Vec<(String, f32)> {
        self.settings().map(|(control, value)| (rig.logic.controls[control].name.clone(), value)).collect()
    }
}

/// Each end of each control, on the controls that it does nothing without. `roles` has one for each vertex.
pub(super) fn ends(rig: &Rig, roles: &[Role]) -> Vec<Trial> {
    let controls = &rig.logic.controls;
    let names: Vec<Meaning> = controls.iter().map(|control| Meaning::new(&control.name)).collect();
    let leaders = leaders(rig, &names, roles);
    let (all, mut ends): (Vec<&str>, _) = (controls.iter().map(|control| control.name.as_str()).collect(), Vec::new());
    for (index, control) in controls.iter().enumerate().filter(|&(index, _)| leaders[index].is_none()) {
        let mut under = holders(&rig.logic, index);
        if under.is_empty() && names[index].key() == "mouthclose" {
            under.extend(names.iter().position(Meaning::opens_jaw));
        }
        for value in [control.max, control.min].into_iter().filter(|&value| value != 0.0) {
            let label = format!("`{}`{}", control.name, if value < 0.0 { " at -1" } else { "" });
            let led = (0..controls.len()).filter(|&other| leaders[other] == Some(index));
            let moved = [index].into_iter().chain(led).map(|control| (control, value)).collect();
            let held = under.iter().map(|&by| (by, controls[by].max)).collect();
            ends.push(Trial { label, name: Meaning::among(&control.name, &all), held, moved, joints: Vec::new() });
        }
    }
    ends
}

/// The pose that each corrective is made on, if that takes more than one control or stops short of an end.
pub(super) fn corrective_poses(rig: &Rig) -> Vec<Trial> {
    let correctives = rig.logic.shapes.iter().filter(|shape| shape.corrective);
    let poses = correctives.filter_map(|s| Trial::of_pose(rig, format!("the pose of `{}`", s.name), &s.name, &s.on));
    poses.filter(|trial| trial.moved.len() > 1 || trial.moved.iter().any(|(_, value)| value.abs() < 1.0)).collect()
}

/// Each control that is set with another and never by itself, and that other.
pub(crate) fn companions(rig: &Rig) -> Vec<[usize; 2]> {
    let names: Vec<Meaning> = rig.logic.controls.iter().map(|control| Meaning::new(&control.name)).collect();
    let leaders = rig.face.as_ref().map(|face| leaders(rig, &names, &face.parts.roles())).unwrap_or_default();
    leaders.into_iter().enumerate().filter_map(|(part, whole)| Some([part, whole?])).collect()
}

/// For each of a model's own shapes that is another's part on a mesh of teeth, eyes or hair, that other. Exporters
/// name such a part after its own deformer, or put a short prefix on it, and the two are set together.
fn leaders(rig: &Rig, names: &[Meaning], roles: &[Role]) -> Vec<Option<usize>> {
    let target = |control: usize| rig.targets.iter().find(|target| target.name == rig.logic.controls[control].name);
    let moves_skin = |target: &Target| {
        let mut moves = target.vertices.iter().zip(&target.positions);
        moves.any(|(&vertex, by)| roles[vertex as usize] == Role::Skin && *by != Vec3::ZERO)
    };
    let on_skin: Vec<Option<bool>> = (0..names.len()).map(|control| target(control).map(moves_skin)).collect();
    let is_part_of = |part: &Meaning, whole: &Meaning| {
        let is_prefixed = part.words.split_first().is_some_and(|(prefix, rest)| {
            rest == whole.words && (prefix.len() == 1 || ["teeth", "tongue", "lashes"].contains(&prefix.as_str()))
        });
        part.side == whole.side && (part.stem == whole.stem || is_prefixed)
    };
    let leader = |part: usize| {
        let mut wholes = (0..names.len()).filter(|&whole| on_skin[part] == Some(false) && on_skin[whole] == Some(true));
        wholes.find(|&whole| rig.logic.controls[whole].min == 0.0 && is_part_of(&names[part], &names[whole]))
    };
    (0..names.len()).map(leader).collect()
}

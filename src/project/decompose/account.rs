//! A rig against what it was before bones took over. These types serialise as the JSON of `decompose`.

use glam::Vec3;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::check::{Case, admitted};
use crate::decompose::Findings;
use crate::diag::Diagnostic;
use crate::eval::{Inputs, Posed, State, blend, holders};
use crate::project::distance::{Distances, rounded};
use crate::project::rework::Reworked;
use crate::rig::{JAW, Rig, Target};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Account {
    pub profile: &'static str,
    /// The face's, with its head.
    pub bones: usize,
    pub targets: Change,
    /// Of the files.
    pub bytes: Change,
    pub jaw: Option<Jaw>,
    /// The left eye's pivot and the right's, in millimetres, if shapes turn them.
    pub eye_pivots_mm: Option<[Vec3; 2]>,
    pub shapes: Vec<Shape>,
    /// Over all the shapes.
    pub error_mm: Distances,
    pub combined: Combined,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub before: Option<u64>,
    pub after: u64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Jaw {
    pub hinge_mm: Vec3,
    pub motions: Vec<JawMotion>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct JawMotion {
    pub shape: String,
    pub degrees: f32,
    pub axis: Vec3,
    /// Of the hinge.
    pub slide_mm: Vec3,
}

/// One end of one control.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Shape {
    pub name: String,
    pub value: f32,
    /// Of its squared motion.
    pub bone_share: f32,
    /// The furthest that targets still move a vertex.
    pub residual_mm: f32,
    pub error_mm: Distances,
    pub bytes_saved: i64,
    pub gains_eye_bones: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Combined {
    pub poses: usize,
    pub error_mm: Distances,
    pub worst_pose: IndexMap<String, f32>,
}

/// Two rigs with the same vertices and controls.
struct Pair<'a> {
    before: &'a Rig,
    after: &'a Rig,
    rest: Vec<Vec3>,
    /// For each vertex, whether it is of an eyeball that has gained a bone, and so is meant to differ.
    is_exempt: Vec<bool>,
}

impl Account {
    pub fn of(Reworked { before, findings }: &Reworked, after: &Rig, size_before: Option<u64>, size: u64) -> Self {
        let moves = || findings.iter().flat_map(|findings| &findings.moves);
        let roles = before.face.as_ref().map(|face| face.parts.roles()).unwrap_or_default();
        let gained = crate::rig::EYES.map(|bone| moves().any(|own| own.is_gained && own.motion.bone == bone));
        let is_exempt =
            |vertex: usize| (0..2).any(|side| gained[side] && roles[vertex] == crate::rig::Role::EYES[side]);
        let rest = posed(before, &[]).positions;
        let pair = Pair { before, after, is_exempt: (0..rest.len()).map(is_exempt).collect(), rest };

        let controls = before.logic.controls.iter().enumerate();
        let mut ends: Vec<(usize, f32)> =
            controls.flat_map(|(c, own)| [(c, own.max), (c, own.min)]).filter(|end| end.1 != 0.0).collect();
        // A control that turned a bone already now brings on what is keyed to its angle, as it is meant to.
        let is_still = |state: State| state.bones.iter().zip(&before.bones).all(|(now, bone)| *now == bone.rest);
        ends.retain(|&end| {
            after.logic.on_bones || is_still(State::new(before, &inputs(before, &with_holders(before, end))))
        });
        let mut shapes: Vec<Shape> = ends.par_iter().map(|&end| pair.shape(end, findings.as_ref())).collect();
        for (rig, sign) in [(before, 1), (after, -1)] {
            // A target is counted with the control that brings it on most, or else with the last of its pose.
            let states: Vec<State> =
                ends.iter().map(|&end| State::new(rig, &inputs(rig, &with_holders(before, end)))).collect();
            for (index, target) in rig.targets.iter().enumerate() {
                let on = |end: usize| states[end].weights[index];
                let alone =
                    (0..ends.len()).rev().max_by(|&a, &b| on(a).total_cmp(&on(b))).filter(|&end| on(end) != 0.0);
                let pose = || crate::eval::pose_for(rig, rig.logic.weights[index]).controls;
                let owner = alone.or_else(|| ends.iter().rposition(|&(control, value)| pose()[control] * value > 0.0));
                owner.into_iter().for_each(|owner| shapes[owner].bytes_saved += sign * bytes(target));
            }
        }
        let turns_eyes = moves().any(|own| own.motion.bone != JAW);
        Self {
            profile: after.profile().name(),
            bones: if after.logic.space.is_some() { after.logic.joints.len() + 1 } else { after.bones.len() },
            targets: Change {
                before: Some(before.targets.len() as u64),
                after: (after.targets.len() - after.logic.inherited) as u64,
            },
            bytes: Change { before: size_before, after: size },
            jaw: findings.as_ref().and_then(jaw),
            eye_pivots_mm: findings.as_ref().filter(|_| turns_eyes).map(|findings| findings.eyes.map(in_mm)),
            error_mm: shapes.iter().map(|shape| shape.error_mm).fold(Distances::default(), Distances::and),
            shapes,
            combined: pair.combined(),
        }
    }
}

impl Account {
    /// A warning of the shapes that have gone to bones which give less than half of them.
    pub fn shortfall(&self) -> Option<Diagnostic> {
        let is_short = |shape: &&Shape| shape.bone_share < 0.5 && shape.residual_mm < 0.1 && shape.error_mm.max() > 1.0;
        let names: Vec<String> = self.shapes.iter().filter(is_short).map(|shape| format!("`{}`", shape.name)).collect();
        let warning = || Diagnostic::warning(format!("the bones give less than half of {}", names.join(", ")));
        (!names.is_empty()).then(|| warning().help("allow more with `--bones N`, or keep targets with `--morphs N`"))
    }
}

fn in_mm(metres: Vec3) -> Vec3 {
    (metres * 1000.0).map(rounded)
}

fn jaw(findings: &Findings) -> Option<Jaw> {
    let jaw = findings.jaw.as_ref()?;
    let mut moves: Vec<_> = findings.moves.iter().filter(|own| own.motion.bone == JAW).collect();
    moves.sort_by_key(|own| Some(own.motion.signal) != jaw.opening);
    let motion = |own: &crate::decompose::Move| {
        let (axis, degrees) = own.motion.turn.normalize_and_length();
        JawMotion {
            shape: own.shape.clone(),
            degrees: rounded(degrees),
            axis: axis.map(rounded),
            slide_mm: in_mm(own.motion.shift),
        }
    };
    Some(Jaw { hinge_mm: in_mm(jaw.hinge), motions: moves.into_iter().map(motion).collect() })
}

/// As a sparse accessor has it: an index and three floats for each delta.
fn bytes(target: &Target) -> i64 {
    16 * target.positions.iter().chain(&target.normals).filter(|&&delta| delta != Vec3::ZERO).count() as i64
}

fn with_holders(rig: &Rig, end: (usize, f32)) -> Vec<(usize, f32)> {
    holders(&rig.logic, end.0).into_iter().map(|by| (by, 1.0)).chain([end]).collect()
}

fn inputs(rig: &Rig, settings: &[(usize, f32)]) -> Inputs {
    let mut inputs = Inputs::rest(&rig.logic);
    settings.iter().for_each(|&(control, value)| inputs.controls[control] = value);
    inputs
}

fn posed(rig: &Rig, settings: &[(usize, f32)]) -> Posed {
    let mut posed = Posed::default();
    posed.update_positions(rig, &inputs(rig, settings));
    posed
}

impl Pair<'_> {
    fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..self.rest.len()).filter(|&vertex| !self.is_exempt[vertex])
    }

    fn error(&self, wanted: &[Vec3], got: &[Vec3]) -> Distances {
        /// The mean is over the vertices that are meant to move further than this, in metres. The worst is over all.
        const MOVING: f32 = 1e-4;

        Distances::of(self.vertices().map(|v| (wanted[v].distance(got[v]), wanted[v].distance(self.rest[v]) > MOVING)))
    }

    fn shape(&self, end: (usize, f32), findings: Option<&Findings>) -> Shape {
        let settings = with_holders(self.before, end);
        let [wanted, got] = [self.before, self.after].map(|rig| posed(rig, &settings));
        let at_rest = posed(self.after, &[]);
        let (mut whole, mut left, mut residual) = (f32::MIN_POSITIVE, 0.0, 0.0_f32);
        for vertex in self.vertices() {
            let influences = &self.after.influences[vertex];
            let bound = at_rest.skin(influences).inverse().transform_point3(at_rest.positions[vertex]);
            let by_bones = blend(&got.matrices, influences).transform_point3(bound);
            whole += wanted.positions[vertex].distance_squared(self.rest[vertex]);
            left += wanted.positions[vertex].distance_squared(by_bones);
            residual = residual.max(by_bones.distance(got.positions[vertex]));
        }
        let is_gained = |own: &crate::decompose::Move| own.is_gained && wanted.state.signals[own.motion.signal] != 0.0;
        Shape {
            name: self.before.logic.controls[end.0].name.clone(),
            value: end.1,
            bone_share: rounded((1.0 - left / whole).max(0.0)),
            residual_mm: rounded(residual * 1000.0),
            error_mm: self.error(&wanted.positions, &got.positions),
            bytes_saved: 0,
            gains_eye_bones: findings.is_some_and(|findings| findings.moves.iter().any(is_gained)),
        }
    }

    /// Seeded mixes of a few controls, of those that the check takes for poses.
    fn combined(&self) -> Combined {
        const POSES: usize = 100;
        const CONTROLS: std::ops::RangeInclusive<usize> = 2..=6;
        /// So many mixes are drawn for each that is wanted.
        const TRIES: usize = 4;

        let (controls, mut random) = (&self.before.logic.controls, fastrand::Rng::with_seed(1));
        let mix = |_| -> Vec<(usize, f32)> {
            let count = random.usize(CONTROLS);
            let chosen = random.choose_multiple(0..controls.len(), count);
            let value =
                |own: &crate::rig::Control, share: f32| ((own.min + (own.max - own.min) * share) * 20.0).round() / 20.0;
            chosen.into_iter().map(|control| (control, value(&controls[control], random.f32()))).collect()
        };
        let mixes: Vec<_> = (0..if controls.len() > 1 { POSES * TRIES } else { 0 }).map(mix).collect();
        let all: Vec<Inputs> = mixes.iter().map(|mix| inputs(self.before, mix)).collect();
        let mixes = mixes.iter().zip(admitted(&Case::as_it_is(self.before), &all)).filter(|own| own.1).map(|own| own.0);
        let mixes: Vec<&Vec<(usize, f32)>> = mixes.take(POSES).collect();
        let error = |mix: &&Vec<(usize, f32)>| {
            self.error(&posed(self.before, mix).positions, &posed(self.after, mix).positions)
        };
        let errors: Vec<Distances> = mixes.par_iter().map(error).collect();
        let worst =
            mixes.iter().zip(&errors).max_by(|a, b| a.1.max().total_cmp(&b.1.max())).into_iter().flat_map(|own| *own.0);
        Combined {
            poses: mixes.len(),
            worst_pose: worst
                .filter(|own| own.1 != 0.0)
                .map(|&(control, value)| (controls[control].name.clone(), value))
                .collect(),
            error_mm: errors.into_iter().fold(Distances::default(), Distances::and),
        }
    }
}

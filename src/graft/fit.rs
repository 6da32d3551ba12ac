//! Correctives for what the body's weights cannot give.
//!
//! A reused joint keeps the weights that it had, and a new one gets no more than its giver had. Where that is not
//! what the face was made with, targets make up the difference. They follow the controls and not the joints, so a clip
//! of the character's own that turns its jaw is left as it was.

use glam::{Affine3A, Mat3A, Vec3};

use crate::decompose::{Goal, meet};
use crate::diag::Diagnostic;
use crate::eval::{Inputs, Posed, State, blend, morph, pose_for, skin_matrices};
use crate::import::unique_name;
use crate::rig::{Control, Curve, Gaze, Rig, Signal, Target, Term};

/// In eye spacings: a fiftieth of a millimetre on an average head. A motion that misses by less needs no target.
const LEAST_MISS: f32 = 3e-4;
/// The same for the middle of a turn and for two things at once, of which there are many: a quarter of a millimetre.
const LEAST_SIDE_MISS: f32 = 4e-3;
/// Smaller changes are rounding: in eye spacings, and as a share of a normal.
const LEAST_MOVE: f32 = 3e-5;
const LEAST_TURN: f32 = 2e-3;
/// Ends the name of each of these targets.
const FIT: &str = "_fit";

/// One thing that moves bones, from 0 at rest to 1.
struct Driver {
    /// The face's bone, or the first of them.
    bone: usize,
    turns: bool,
    cause: Cause,
}

enum Cause {
    Signal(usize),
    /// An eye's turn in degrees, which a gaze gives without any signal. One of the two is zero.
    Glance {
        yaw: f32,
        pitch: f32,
    },
}

/// For one vertex in one pose, from where the face has it in bind space to where the body must have it.
type Mends = Vec<Affine3A>;
/// A position's delta and a normal's, for each vertex that a bone of the face moves.
type Deltas = Vec<[Vec3; 2]>;

struct Fitter<'a> {
    body: &'a Rig,
    face: &'a Rig,
    /// Those that the face's bones move, in either rig.
    vertices: Vec<u32>,
    /// Their positions and normals in the body's bind space, with its default weights.
    rest: Deltas,
    spacing: f32,
}

/// Adds the targets that make `rig` pose as `face` does, and returns them.
pub(super) fn mend(rig: &mut Rig, face: &Rig, bones: &[usize]) -> Vec<usize> {
    let body = rig.clone();
    let fitter = Fitter::new(&body, face, bones);
    let first = rig.targets.len();
    let mut missing: Vec<(Driver, usize, Deltas)> = Vec::new();
    for driver in drivers(face) {
        let mends = fitter.mends(&[(&driver, 1.0)]);
        let full = fitter.misses(&mends);
        let name = &face.bones[driver.bone].name;
        let Some(target) = fitter.target(&full, LEAST_MISS) else { continue };
        let amount = driver.signal(rig, bones[driver.bone]);
        add(rig, name, target, amount);
        if driver.turns {
            // A turn misses along an arc, which a line and a parabola follow.
            let half = less(fitter.misses(&fitter.mends(&[(&driver, 0.5)])), &full, 0.5);
            if let Some(target) = fitter.target(&half, LEAST_SIDE_MISS) {
                let falling = Term { signal: amount, curve: Curve(vec![[-1.0, 8.0], [2.0, -4.0]]) };
                let weight = rig.logic.push(Signal::Product(vec![term(amount), falling]));
                add(rig, &format!("{name}_arc"), target, weight);
            }
            // Shapes are added before the skin turns them, so they too are turned by the wrong amount.
            for (shape, &signal) in face.targets.iter().zip(&face.logic.weights) {
                if let Some(target) = fitter.target(&fitter.turned(shape, &mends), LEAST_SIDE_MISS) {
                    let weight = rig.logic.push(Signal::Product(vec![term(signal), term(amount)]));
                    add(rig, &format!("{}_{name}", shape.name), target, weight);
                }
            }
        }
        for (other, signal, alone) in missing.iter().filter(|(other, ..)| driver.goes_with(other)) {
            let both = fitter.misses(&fitter.mends(&[(&driver, 1.0), (other, 1.0)]));
            if let Some(target) = fitter.target(&less(less(both, &full, 1.0), alone, 1.0), LEAST_SIDE_MISS) {
                let weight = rig.logic.push(Signal::Product(vec![term(*signal), term(amount)]));
                add(rig, &format!("{name}_pair"), target, weight);
            }
        }
        missing.push((driver, amount, full));
    }
    (first..rig.targets.len()).collect()
}

/// As [`mend`] with no new targets: each of those that are `written` puts its own pose right.
pub(super) fn absorb(rig: &mut Rig, face: &Rig, written: &[usize]) {
    let goal = |&target: &usize| {
        let inputs = pose_for(rig, rig.logic.weights[target]);
        let state = State::new(rig, &inputs);
        let is_posed = state.bones.iter().zip(&rig.bones).any(|(now, bone)| *now != bone.rest);
        let others = state.weights.iter().filter(|weight| weight.abs() > 0.01).count();
        is_posed.then(|| (others, Goal { target, inputs, exempt: Vec::new() }))
    };
    let mut goals: Vec<(usize, Goal)> = written.iter().filter_map(goal).collect();
    goals.sort_by_key(|goal| goal.0);
    meet(rig, face, &Vec::from_iter(goals.into_iter().map(|goal| goal.1)));
}

/// A warning if some control does not move the character as it moves the face alone.
pub(super) fn misfit(rig: &Rig, face: &Rig) -> Option<Diagnostic> {
    const MOST_MM: f32 = 2.0;

    let miss = |(control, own): (usize, &Control)| {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
        inputs.controls[control] = if own.max > 0.0 { own.max } else { own.min };
        let [mut ours, mut designed] = <[Posed; 2]>::default();
        ours.update_positions(rig, &inputs);
        designed.update_positions(face, &inputs);
        (
            ours.positions.iter().zip(&designed.positions).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max),
            own.name.clone(),
        )
    };
    let (worst, name) = face.logic.controls.iter().enumerate().map(miss).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (worst > MOST_MM * face.millimetre()).then(|| {
        let cause = format!("the character's own joints hold some of the face, so `{name}` misses by {:.1} mm", worst * 1e3);
        Diagnostic::warning(cause)
            .note("a new joint takes its weight from one joint, so that the character deforms as it did")
            .help("keep targets with `--morphs N` or `--profile hybrid`, or write `graft = false` in a rig to build the face alone")
    })
}

fn drivers(face: &Rig) -> Vec<Driver> {
    let logic = &face.logic;
    let eyes = || face.face.iter().filter(|_| logic.flat.is_none()).flat_map(|face| &face.eyes);
    let mut drivers: Vec<Driver> = Vec::new();
    for motion in logic.motions.iter().filter(|motion| eyes().all(|eye| eye.bone != motion.bone)) {
        if !drivers.iter().any(|driver| matches!(driver.cause, Cause::Signal(own) if own == motion.signal)) {
            let turns = logic.motions.iter().any(|other| other.signal == motion.signal && other.turn != Vec3::ZERO);
            drivers.push(Driver { bone: motion.bone, turns, cause: Cause::Signal(motion.signal) });
        }
    }
    for eye in eyes() {
        let range = eye.range;
        for (yaw, pitch) in [(range.left, 0.0), (-range.right, 0.0), (0.0, range.up), (0.0, -range.down)] {
            drivers.push(Driver { bone: eye.bone, turns: true, cause: Cause::Glance { yaw, pitch } });
        }
    }
    drivers
}

impl Driver {
    /// The signal that is its amount.
    fn signal(&self, rig: &mut Rig, bone: usize) -> usize {
        let (sensor, degrees) = match self.cause {
            Cause::Signal(signal) => return signal,
            Cause::Glance { yaw: 0.0, pitch } => (Signal::Pitch { bone }, pitch),
            Cause::Glance { yaw, .. } => (Signal::Yaw { bone }, yaw),
        };
        let signal = rig.logic.push(sensor);
        rig.logic.push(Signal::Sum(vec![Term { signal, curve: Curve::ramp(0.0, degrees) }]))
    }

    /// Whether the two can be on at once, and then miss by more than their sum.
    fn goes_with(&self, other: &Self) -> bool {
        match (&self.cause, &other.cause) {
            (Cause::Glance { yaw: a, .. }, Cause::Glance { yaw: b, .. }) => {
                self.bone == other.bone && (*a == 0.0) != (*b == 0.0)
            }
            _ => self.turns || other.turns,
        }
    }
}

impl<'a> Fitter<'a> {
    fn new(body: &'a Rig, face: &'a Rig, bones: &[usize]) -> Self {
        let mut is_moved = vec![false; body.bones.len()];
        for (index, bone) in body.bones.iter().enumerate() {
            is_moved[index] = bones[1..].contains(&index) || bone.parent.is_some_and(|parent| is_moved[parent]);
        }
        let moves = |&vertex: &u32| {
            let [theirs, ours] = [body, face].map(|rig| rig.influences[vertex as usize]);
            theirs.iter().any(|(bone, _)| is_moved[bone]) || ours.iter().any(|(bone, _)| bone != 0)
        };
        let vertices: Vec<u32> = (0..body.influences.len() as u32).filter(moves).collect();
        let (weights, mut positions) = (State::new(body, &Inputs::rest(&body.logic)).weights, Vec::new());
        morph(&body.model.positions, &body.targets, &weights, |target| &target.positions, &mut positions);
        let rest = vertices.iter().map(|&v| [positions[v as usize], body.model.normals[v as usize]]).collect();
        let spacing = face.face.as_ref().map_or(crate::rig::AVERAGE_EYE_SPACING_MM / 1000.0, |face| face.eye_spacing());
        Self { body, face, vertices, rest, spacing }
    }

    fn mends(&self, drivers: &[(&Driver, f32)]) -> Mends {
        let mut inputs = Inputs::default();
        let (mut angles, mut eyes) = ((0.0, 0.0), Vec::new());
        for &(driver, amount) in drivers {
            match driver.cause {
                Cause::Signal(signal) => inputs.forced.push((signal, amount)),
                Cause::Glance { yaw, pitch } => {
                    angles = (angles.0 + yaw * amount, angles.1 + pitch * amount);
                    eyes.push(driver.bone);
                }
            }
        }
        inputs.gaze = (!eyes.is_empty()).then_some(Gaze::Angles { yaw: angles.0, pitch: angles.1 });
        let [theirs, ours] = [self.body, self.face].map(|rig| {
            // A gaze turns both eyes, so the one that is not meant is held.
            let pairs = self.face.face.iter().zip(&rig.face).flat_map(|(a, b)| a.eyes.iter().zip(&b.eyes));
            let held = pairs.filter(|(designed, _)| !eyes.contains(&designed.bone));
            let bones = held.map(|(_, eye)| (eye.bone, rig.bones[eye.bone].rest)).collect();
            let inputs = Inputs { controls: vec![0.0; rig.logic.controls.len()], bones, ..inputs.clone() };
            matrices(rig, &inputs)
        });
        let at_rest = matrices(self.body, &Inputs::rest(&self.body.logic));
        let mend = |&vertex: &u32| {
            let [given, designed] = [self.body, self.face].map(|rig| &rig.influences[vertex as usize]);
            let mend = blend(&theirs, given).inverse() * blend(&ours, designed) * blend(&at_rest, given);
            if mend.is_finite() { mend } else { Affine3A::IDENTITY }
        };
        self.vertices.iter().map(mend).collect()
    }

    /// The deltas that put the face at rest right.
    fn misses(&self, mends: &Mends) -> Deltas {
        let miss = |(mend, &[at, normal]): (&Affine3A, &[Vec3; 2])| {
            [mend.transform_point3(at) - at, mend.transform_vector3(normal).normalize_or(normal) - normal]
        };
        mends.iter().zip(&self.rest).map(miss).collect()
    }

    /// The deltas that put one of its targets right.
    fn turned(&self, target: &Target, mends: &Mends) -> Deltas {
        let mut deltas = vec![[Vec3::ZERO; 2]; self.vertices.len()];
        for (entry, vertex) in target.vertices.iter().enumerate() {
            if let Ok(place) = self.vertices.binary_search(vertex) {
                let by = mends[place].matrix3 - Mat3A::IDENTITY;
                deltas[place] = [by * target.positions[entry], by * target.normals[entry]];
            }
        }
        deltas
    }

    /// None unless some vertex misses by `least` eye spacings.
    fn target(&self, deltas: &Deltas, least: f32) -> Option<Target> {
        deltas.iter().find(|[by, _]| by.length() >= least * self.spacing)?;
        let mut target = Target::default();
        for (&vertex, &[position, normal]) in self.vertices.iter().zip(deltas) {
            if position.length() >= LEAST_MOVE * self.spacing {
                target.vertices.push(vertex);
                target.positions.push(position);
                target.normals.push(if normal.length() >= LEAST_TURN { normal } else { Vec3::ZERO });
            }
        }
        Some(target)
    }
}

fn matrices(rig: &Rig, inputs: &Inputs) -> Vec<Affine3A> {
    let mut posed = Posed::default();
    skin_matrices(rig, &State::new(rig, inputs), &mut posed.matrices);
    posed.matrices
}

fn less(mut deltas: Deltas, other: &Deltas, share: f32) -> Deltas {
    deltas.as_flattened_mut().iter_mut().zip(other.as_flattened()).for_each(|(own, other)| *own -= other * share);
    deltas
}

fn term(signal: usize) -> Term {
    Term { signal, curve: Curve::default() }
}

fn add(rig: &mut Rig, name: &str, target: Target, weight: usize) {
    let name = unique_name(&format!("{name}{FIT}"), |name| rig.targets().any(|other| other == name));
    rig.targets.push(Target { name, ..target });
    rig.logic.weights.push(weight);
}

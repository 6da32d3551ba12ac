//! Finds what is rigid in a face's shapes, and gives it to the jaw and the eyes.
//!
//! ```text
//! samples (what each shape moves) -> jaw and eyes (pivots, weights, motions) -> wire (logic) -> residuals
//! ```

mod eyes;
mod jaw;
mod residual;
mod wire;

use glam::Vec3;

pub(crate) use residual::{Goal, meet};
pub(crate) use wire::wire;

use crate::anatomy::Head;
use crate::diag::Result;
use crate::eval::{Inputs, Posed};
use crate::numeric::Rigid;
use crate::rig::{Bone, EYES, EyeRange, HEAD, Influences, JAW, Motion, Pose, Rig, Role};

/// A shape that is made on the rest pose.
pub(crate) struct Sample {
    pub name: String,
    /// At 1, this gives the shape in full.
    pub signal: usize,
    /// For each point.
    pub moves: Vec<Vec3>,
}

/// The bones that are in some shapes.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    pub jaw: Option<Jaw>,
    /// The left eye's pivot, then the right's.
    pub eyes: [Vec3; 2],
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug)]
pub(crate) struct Jaw {
    /// On the axis of the widest opening, between left and right.
    pub hinge: Vec3,
    /// For each point.
    pub weights: Vec<f32>,
    /// The signal of the shape that opens it and does least besides, if any turns it.
    pub opening: Option<usize>,
    /// Whether the lower teeth showed its motion. Otherwise the chin did, and the hinge is where anatomy puts it.
    pub is_of_teeth: bool,
}

/// What one shape does to one bone.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub shape: String,
    pub motion: Motion,
    /// Whether the shape is named for a gaze but left the eyeball still.
    pub is_gained: bool,
}

/// `head` has features. Shapes for gaze that leave an eyeball still turn it within `range`.
pub(crate) fn find(head: &Head, samples: &[Sample], range: EyeRange) -> Result<Findings> {
    let (jaw, mut moves) = jaw::find(head, samples)?;
    let eyes = [0, 1].map(|side| eyes::find(head, side, samples, range, &mut moves));
    Ok(Findings { jaw, eyes, moves })
}

/// Gives a face that has one bone the jaw and the eyes that are in its shapes.
pub(crate) fn into_hybrid(rig: &mut Rig, head: &Head) -> Result<Findings> {
    let rest = Inputs::rest(&rig.logic);
    let mut posed = Posed::default();
    let mut sample = |name: &String, signal: usize| {
        posed.update_positions(rig, &Inputs { forced: vec![(signal, 1.0)], ..rest.clone() });
        let moves = head.weld.vertex_of.iter().map(|&v| posed.positions[v as usize] - rig.model.positions[v as usize]);
        Sample { name: name.clone(), signal, moves: moves.collect() }
    };
    let plain = rig.logic.shapes.iter().filter(|shape| !shape.corrective && shape.on == Pose::default());
    let samples: Vec<Sample> = plain.map(|shape| sample(&shape.name, shape.signal)).collect();
    let range = rig.face.as_ref().map_or(EyeRange::USUAL, |face| face.eyes[0].range);
    let findings = find(head, &samples, range)?;

    let hinge = findings.jaw.as_ref().map_or(head.landmarks["jaw_hinge"], |jaw| jaw.hinge);
    let skull = head.landmarks["jaw_hinge"] + Bone::SKULL_FROM_HINGE * head.spacing;
    rig.bones.clear();
    for (name, at) in [("head", skull), ("jaw", hinge), ("eye_left", findings.eyes[0]), ("eye_right", findings.eyes[1])]
    {
        rig.bones.push(Bone::at(name, at, (!rig.bones.is_empty()).then_some(HEAD), &rig.bones));
    }
    let influences = |(point, role): (usize, &Role)| match Role::EYES.iter().position(|eye| eye == role) {
        Some(side) => Influences::rigid(EYES[side]),
        None => {
            let weight = findings.jaw.as_ref().map_or(0.0, |jaw| jaw.weights[point]);
            Influences::of([(JAW, weight), (HEAD, 1.0 - weight)])
        }
    };
    rig.influences = head.weld.scatter(&Vec::from_iter(head.roles.iter().enumerate().map(influences)));
    rig.logic.flat = None;
    if let Some(face) = &mut rig.face {
        face.eyes.iter_mut().zip(EYES).for_each(|(eye, bone)| eye.bone = bone);
        face.landmarks.insert("jaw_hinge".into(), hinge);
    }
    wire(rig, &findings);
    Ok(findings)
}

/// A shape's rigid motion as that of a bone at `pivot`.
fn move_of(sample: &Sample, bone: usize, pivot: Vec3, rigid: &Rigid) -> Move {
    let turn = rigid.turn.to_scaled_axis().map(f32::to_degrees);
    let motion = Motion { bone, signal: sample.signal, turn, shift: rigid.apply(pivot) - pivot };
    Move { shape: sample.name.clone(), motion, is_gained: false }
}

/// The rigid motion of some points, and the mean distances that they go and that it misses them by. Those that stray
/// far count for less, since soft gums and a tongue are often one piece with teeth.
fn rigid_part(head: &Head, points: &[usize], moves: &[Vec3]) -> (Rigid, f32, f32) {
    const ROUNDS: usize = 3;
    /// In eye spacings: half a millimetre.
    const STRAY: f32 = 0.008;

    let pair = |point: usize| (head.points()[point], head.points()[point] + moves[point]);
    let miss = |rigid: &Rigid, point: usize| rigid.apply(pair(point).0).distance(pair(point).1);
    let mut rigid = Rigid::of_pairs(points.iter().map(|&point| (pair(point), 1.0)));
    for _ in 0..ROUNDS {
        let trust = |point: usize| (STRAY * head.spacing / miss(&rigid, point)).min(1.0);
        rigid = Rigid::of_pairs(points.iter().map(|&point| (pair(point), trust(point))));
    }
    let mean = |of: &dyn Fn(usize) -> f32| points.iter().map(|&point| of(point)).sum::<f32>() / points.len() as f32;
    (rigid, mean(&|point| moves[point].length()), mean(&|point| miss(&rigid, point)))
}

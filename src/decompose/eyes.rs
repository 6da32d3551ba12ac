//! An eye in some shapes: its pivot, and its turn in each.

use glam::{Mat3, Vec3};

use super::{Move, Sample, move_of, rigid_part};
use crate::anatomy::Head;
use crate::numeric::Rigid;
use crate::rig::{EYES, EyeRange, Meaning, Motion, Role};

/// An eyeball that turns less is only jostled by its lids.
const LEAST_DEGREES: f32 = 3.0;
/// The share of its travel by which an eyeball may bend.
const BENT: f32 = 0.3;
/// The share of its range that an eye is given for a look aside. Further, the iris goes into the corner.
const ASIDE: f32 = 0.8;

/// Gives the pivot of the left (0) or right (1) eye, and adds its moves.
pub(super) fn find(head: &Head, side: usize, samples: &[Sample], range: EyeRange, moves: &mut Vec<Move>) -> Vec3 {
    let Some(eye) = head.features.as_ref().map(|features| &features.eyes[side]) else { return Vec3::ZERO };
    let ball: Vec<usize> = (0..head.roles.len()).filter(|&point| head.roles[point] == Role::EYES[side]).collect();
    if ball.is_empty() {
        return eye.centre;
    }
    let turn_of = |sample: &Sample| {
        ball.iter().find(|&&point| sample.moves[point] != Vec3::ZERO)?;
        let (rigid, travel, miss) = rigid_part(head, &ball, &sample.moves);
        (rigid.degrees() >= LEAST_DEGREES && miss < BENT * travel).then_some(rigid)
    };
    let turns: Vec<Option<Rigid>> = samples.iter().map(turn_of).collect();
    let pivot = Some(pivot(eye.centre, turns.iter().flatten())).filter(|at| at.distance(eye.centre) < eye.radius);
    let pivot = pivot.unwrap_or(eye.centre);
    for (sample, turn) in samples.iter().zip(turns) {
        let look = Meaning::new(&sample.name).look(1.0).filter(|look| look.eyes().any(|eye| eye == side));
        if let Some(rigid) = turn {
            moves.push(move_of(sample, EYES[side], pivot, &rigid));
        } else if let Some(way) = look.map(|look| look.way(side)) {
            let yaw = way.x * ASIDE * if way.x > 0.0 { range.left } else { range.right };
            let most = if way.y > 0.0 { range.up } else { range.down };
            let pitch = way.y * (way.y * lid_pitch(head, side, pivot, sample)).clamp(0.5 * most, most);
            let turn = Vec3::new(-pitch, yaw, 0.0) + 0.0;
            let motion = Motion { bone: EYES[side], signal: sample.signal, turn, shift: Vec3::ZERO };
            moves.extend((turn != Vec3::ZERO).then(|| Move { shape: sample.name.clone(), motion, is_gained: true }));
        }
    }
    pivot
}

/// The degrees by which a shape lifts the middle of the upper lid, which follows the eye about one to one.
fn lid_pitch(head: &Head, side: usize, pivot: Vec3, sample: &Sample) -> f32 {
    let edge = head.features.iter().flat_map(|features| &features.lids[side].chains[0]).map(|&point| point as usize);
    let aside = |point: &usize| (head.points()[*point].x - pivot.x).abs();
    let Some(middle) = edge.min_by(|a, b| aside(a).total_cmp(&aside(b))) else { return 0.0 };
    let arm = head.points()[middle] - pivot;
    let [before, after] = [arm, arm + sample.moves[middle]].map(|arm| arm.y.atan2(arm.z).to_degrees());
    after - before
}

/// The point that the turns move least. Along an axis that they all share, it is the nearest to `centre`.
fn pivot<'a>(centre: Vec3, turns: impl Iterator<Item = &'a Rigid>) -> Vec3 {
    /// As much as a turn of a degree says.
    const PRIOR: f32 = 3e-4;

    let (mut normal, mut right) = (Mat3::IDENTITY * PRIOR, Vec3::ZERO);
    for rigid in turns {
        let chord = Mat3::IDENTITY - Mat3::from_quat(rigid.turn);
        normal += chord.transpose() * chord;
        right += chord.transpose() * (rigid.apply(centre) - centre);
    }
    centre + normal.inverse() * right
}

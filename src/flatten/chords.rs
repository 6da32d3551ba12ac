//! Keeps the lids off the eyeballs all along the straight line that a morph target takes them on.
//!
//! A lid that turns about the eye cuts through it halfway once its arc is a chord, and a flat rig has no in-between
//! to bend the way. So the end of the way is moved out, by the least that clears the whole of it.

use glam::{Quat, Vec3};

use super::ends::End;
use crate::anatomy::{Cover, Head, Root, bind_followers};
use crate::check::Subject;
use crate::eval::{Inputs, State};
use crate::mesh::smooth_normals;
use crate::rig::{Rig, Target};

/// The shares of a control's travel at which the lids are tried.
const SHARES: [f32; 6] = [0.2, 0.35, 0.5, 0.65, 0.8, 1.0];
/// A target that moves no part of a lid this far, in eye spacings, cuts no corner: about 0.5 mm.
const LEAST_TRAVEL: f32 = 0.008;

/// `rig` is flat, and `ends` has one entry for each of its targets.
pub(super) fn clear_eyes(rig: &mut Rig, ends: &[End]) {
    let Ok(head) = Subject::new(rig).map(Subject::into_head) else { return };
    let followers = bind_followers(&head);
    let mut moves: Vec<Vec<Vec3>> = rig.targets.iter().map(|target| moves_of(&head, target)).collect();
    for side in (0..2).filter(|&side| head.features.iter().all(|features| !features.lids[side].is_sealed())) {
        let Some(cover) = Cover::new(&head, side) else { continue };
        let glances = rig.logic.flat.as_ref().map(|flat| flat.gaze[side].clone()).unwrap_or_default();
        let turn = |target: usize| {
            let End { control, value, .. } = ends[target];
            glances.iter().find(|glance| (glance.control, glance.value) == (control, value)).map(|glance| glance.turn)
        };
        let (gazes, others): (Vec<usize>, Vec<usize>) = (0..ends.len()).partition(|&target| turn(target).is_some());
        let moves_lids =
            |&target: &usize| cover.points().any(|p| moves[target][p].length() > LEAST_TRAVEL * head.spacing);
        let others: Vec<usize> = others.into_iter().filter(moves_lids).collect();
        for &target in gazes.iter().chain(&others) {
            // A blink must clear the cornea wherever that has turned to. And two turns at right angles that add as
            // straight lines stretch the eyeball towards the corner between them.
            let is_across =
                |gaze: usize| turn(target).zip(turn(gaze)).is_some_and(|(own, other)| own.dot(other) == 0.0);
            let is_blink = rig.logic.check.blink[side] == Some(ends[target].control);
            let beside =
                gazes.iter().filter(|&&gaze| is_blink || is_across(gaze)).map(|&gaze| Some(&ends[gaze])).chain([None]);
            let way = Way { rig, head: &head, cover: &cover, side, moves: &moves };
            let lifts = way.lifts(target, &ends[target], beside);
            if !lifts.is_empty() {
                lift(rig, target, &head, &followers, &mut moves[target], &lifts);
            }
        }
    }
}

/// One eye of a flat rig, as its targets stand so far.
struct Way<'a> {
    rig: &'a Rig,
    head: &'a Head,
    cover: &'a Cover<'a>,
    side: usize,
    /// For each target, the move of every point.
    moves: &'a [Vec<Vec3>],
}

impl Way<'_> {
    /// What a target must add to clear the eye, with each of some other controls at its end in turn.
    fn lifts<'e>(&self, target: usize, end: &End, beside: impl Iterator<Item = Option<&'e End>>) -> Vec<(usize, Vec3)> {
        let mut needs = self.cover.no_needs();
        for other in beside {
            let room = |share: f32| {
                let mut inputs = Inputs { unlimited: false, ..end.inputs(&self.rig.logic, share) };
                other.into_iter().for_each(|other| inputs.controls[other.control] = other.value);
                let state = State::new(self.rig, &inputs);
                let on: Vec<_> = self.moves.iter().zip(&state.weights).filter(|(_, weight)| **weight != 0.0).collect();
                let at = |point: usize| on.iter().fold(self.head.points()[point], |at, (by, w)| at + by[point] * **w);
                (self.cover.room(at, state.morphed_eye(self.rig, self.side)), state.weights[target])
            };
            let (start, _) = room(0.0);
            for (now, weight) in SHARES.map(room).iter().filter(|(_, weight)| *weight > 0.0) {
                self.cover.note(&mut needs, &start, now, *weight);
            }
        }
        self.cover.lifts(&needs, |point| self.head.points()[point] + self.moves[target][point])
    }
}

fn moves_of(head: &Head, target: &Target) -> Vec<Vec3> {
    let mut moves = vec![Vec3::ZERO; head.roles.len()];
    for (&vertex, &by) in target.vertices.iter().zip(&target.positions) {
        moves[head.weld.point_of[vertex as usize] as usize] = by;
    }
    moves
}

/// Adds lifts of the skin to a target, with the followers that it carries and the normals that it turns.
fn lift(
    rig: &mut Rig,
    target: usize,
    head: &Head,
    followers: &[(usize, Root)],
    moves: &mut [Vec3],
    lifts: &[(usize, Vec3)],
) {
    let mut added = vec![Vec3::ZERO; moves.len()];
    lifts.iter().for_each(|&(point, by)| added[point] = by);
    followers.iter().for_each(|(point, root)| added[*point] = root.read(&added) * root.hold);
    let surface = |moves: &[Vec3]| {
        let posed: Vec<Vec3> = head.points().iter().zip(moves).map(|(&at, &by)| at + by).collect();
        smooth_normals(&posed, &head.weld.triangles)
    };
    let before = surface(moves);
    moves.iter_mut().zip(&added).for_each(|(by, &more)| *by += more);
    let after = surface(moves);

    let (old, mut new) = (&rig.targets[target], Target { name: rig.targets[target].name.clone(), ..Target::default() });
    for (vertex, &point) in (0..).zip(&head.weld.point_of) {
        let (point, known) = (point as usize, old.vertices.binary_search(&vertex).ok());
        let (position, mut normal) = known.map_or((Vec3::ZERO, Vec3::ZERO), |i| (old.positions[i], old.normals[i]));
        if before[point] != after[point] && before[point] != Vec3::ZERO && after[point] != Vec3::ZERO {
            let shaded = rig.model.normals[vertex as usize] + normal;
            normal += Quat::from_rotation_arc(before[point], after[point]) * shaded - shaded;
        }
        super::bake::push(&mut new, vertex, position + added[point], normal);
    }
    rig.targets[target] = new;
}

//! Carries out the steps of a recipe on a posed head.

mod bite;
mod clear;
mod lids;
mod lips;
mod moves;
mod tongue;

use glam::Vec3;

use super::bench::Bench;
use crate::anatomy::{Features, Root};
use crate::diag::Result;
use crate::rig::Role;
use crate::spec::{Placed, Step};

/// A head that is being worked on. Regions are laid out on the rest pose, so a step always takes the same skin.
struct Clay<'a> {
    bench: &'a Bench<'a>,
    /// The points before the first step.
    start: &'a [Vec3],
    now: Vec<Vec3>,
    /// How far the bones alone have moved each point in the pose that is worked on. Empty if that is not known.
    by_bones: &'a [Vec3],
    /// For each point, the axis times the angle by which it has been turned. Lashes turn as their roots do.
    turns: Vec<Vec3>,
    /// The metres in one of the recipe's lengths.
    unit: f32,
}

/// Where the points go from `start`.
pub(super) fn apply(
    bench: &Bench<'_>,
    steps: &[Placed<Step>],
    start: &[Vec3],
    unit: f32,
    amount: Amount,
) -> Result<Vec<Vec3>> {
    apply_posed(bench, steps, start, &[], unit, amount)
}

/// As [`apply`], on a pose in which the bones have moved each point so far.
pub(super) fn apply_posed(
    bench: &Bench<'_>,
    steps: &[Placed<Step>],
    start: &[Vec3],
    by_bones: &[Vec3],
    unit: f32,
    amount: Amount,
) -> Result<Vec<Vec3>> {
    let mut clay = Clay { bench, start, by_bones, now: start.to_vec(), turns: vec![Vec3::ZERO; start.len()], unit };
    let Amount { moves: t, contact } = amount;
    for step in steps {
        match (&step.value, bench.features()) {
            (Step::Move { region, by, glide }, _) => clay.shift(region, *by * t, *glide),
            (Step::Puff { region, by }, _) => clay.puff(region, by * t),
            (Step::Relax { region, over }, _) => clay.relax(region, *over).map_err(|error| error.or_at(&step.span))?,
            (Step::Roll { .. } | Step::Seal { .. } | Step::PartLips { .. }, Some(face)) if face.mouth.is_sealed() => {}
            (Step::Bite | Step::Tongue { .. }, Some(face)) if face.mouth.is_sealed() => {}
            (&Step::Lids { upper, lower, sideways }, Some(face)) => {
                clay.on_open_lids(face, |clay| clay.turn_lids(face, [upper * t, lower * t], sideways * t))
            }
            (&Step::CloseLids { lower }, Some(face)) => {
                clay.on_open_lids(face, |clay| clay.close_lids(face, lower, contact))
            }
            (&Step::Roll { lip, degrees }, Some(face)) => clay.roll(&face.mouth, lip, degrees * t),
            (&Step::Pucker { narrow, forward, open }, Some(face)) => {
                clay.pucker(&face.mouth, narrow * t, forward * t, if face.mouth.is_sealed() { 0.0 } else { open * t })
            }
            (&Step::Seal { upper }, Some(face)) => clay.seal(&face.mouth, upper, contact),
            (&Step::PartLips { upper }, Some(face)) => clay.part_lips(&face.mouth, upper),
            (Step::Bite, Some(face)) => clay.bite(&face.mouth, contact),
            (&Step::Tongue { to, offset }, Some(face)) => clay.tongue(&face.mouth, to, offset, t),
            (Step::ClearTeeth, Some(face)) => clay.clear_teeth(&face.mouth),
            (Step::ClearEyes, Some(face)) => clay.on_open_lids(face, |clay| clay.clear_eyes(face)),
            // The plan lets no such step through without a face.
            (_, None) => {}
        }
    }
    for wall in &bench.walls {
        let wanted = start[wall.point] + (wall.front.read(&clay.now) - wall.front.read(start));
        clay.now[wall.point] = clay.now[wall.point] + (wanted - clay.now[wall.point]) * wall.bond;
    }
    Ok(clay.carry_followers())
}

/// The points `now`, with the followers taken along as the skin has moved from `start` and `turns`.
pub(super) fn carry(bench: &Bench<'_>, start: &[Vec3], now: &[Vec3], turns: Vec<Vec3>) -> Vec<Vec3> {
    Clay { bench, start, by_bones: &[], now: now.to_vec(), turns, unit: bench.head.spacing }.carry_followers()
}

/// As [`carry`], where there is no bench.
pub(super) fn carry_along(
    followers: &[(usize, Root)],
    roles: &[Role],
    start: &[Vec3],
    now: &mut [Vec3],
    turns: &[Vec3],
) {
    for (follower, root) in followers {
        let travel = root.travel(start[*follower], [start, now], root.read(turns));
        // A step may move a follower itself, but a point that is stitched to another goes only where that does.
        let is_free = roles[*follower] == Role::Follower;
        now[*follower] = travel + if is_free { now[*follower] } else { start[*follower] };
    }
}

/// As the step `clear_teeth` on the skin alone, with a `clearance` of its own in half-widths of the mouth.
pub(super) fn cover_teeth(bench: &Bench<'_>, start: &[Vec3], clearance: f32) -> Vec<Vec3> {
    let mut clay = Clay { bench, start, by_bones: &[], now: start.to_vec(), turns: Vec::new(), unit: 1.0 };
    bench.features().into_iter().for_each(|face| clay.cover_teeth(&face.mouth, clearance));
    clay.now
}

/// How much of the way a recipe is taken.
#[derive(Clone, Copy)]
pub(super) struct Amount {
    pub moves: f32,
    /// For `seal` and `close_lids`. On a pose that is itself part of the way, they close all the gap that it leaves.
    pub contact: f32,
}

impl Clay<'_> {
    /// Carries out a step that works on both eyes, and takes it back round one that is sealed.
    fn on_open_lids(&mut self, features: &Features, step: impl FnOnce(&mut Self)) {
        let (sealed, open): (Vec<_>, Vec<_>) = features.lids.iter().partition(|lids| lids.is_sealed());
        match (&sealed[..], &open[..]) {
            ([], _) => step(self),
            ([sealed], [open]) => {
                let (now, turns) = (self.now.clone(), self.turns.clone());
                step(self);
                let rest = self.bench.head.points();
                for point in (0..now.len()).filter(|&p| rest[p].distance(sealed.centre) < rest[p].distance(open.centre))
                {
                    (self.now[point], self.turns[point]) = (now[point], turns[point]);
                }
            }
            _ => {}
        }
    }

    fn carry_followers(mut self) -> Vec<Vec3> {
        carry_along(&self.bench.followers, &self.bench.head.roles, self.start, &mut self.now, &self.turns);
        self.now
    }

    /// Moves every point of the skin by what `by` gives for it.
    fn displace(&mut self, by: impl Fn(usize, Vec3) -> Vec3) {
        for point in self.bench.head.skin.used() {
            let at = self.now[point];
            self.now[point] += by(point, at);
        }
    }
}

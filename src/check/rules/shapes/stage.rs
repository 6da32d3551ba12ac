//! Poses the welded surface, and tells whether a place on it can be seen.

use std::sync::OnceLock;

use glam::Vec3;
use rayon::prelude::*;

use super::cause::Hit;
use super::trial::{self, Trial};
use crate::check::audit::{Audit, Fault};
use crate::check::finding::Mark;
use crate::check::sight::best_view;
use crate::check::subject::Subject;
use crate::check::tree::{Fit, Fitted, Tree};
use crate::eval::Posed;
use crate::rig::{Rig, Role};

/// From between the eyes to the middle of the head.
const TO_MIDDLE_MM: Vec3 = Vec3::new(0.0, -30.0, -70.0);
/// A line of sight starts this far off its place, to be clear of the triangles that meet there.
const CLEARANCE_MM: f32 = 0.3;
/// So many of a fault's places are looked for, evenly from the worst to the least.
const MOST_SIGHTED: usize = 200;
/// A mark takes in this much at least, so that it can be told where on the face it is, and at most.
const MARK_MM: [f32; 2] = [5.0, 25.0];

/// A point of the welded surface, and how bad a fault is there.
pub(super) type Spot = (usize, f32);

pub(super) struct Stage<'a> {
    pub subject: &'a Subject<'a>,
    pub rig: &'a Rig,
    pub is_foreign: bool,
    pub limit: f32,
    /// A millimetre of an average head, in this head's lengths.
    pub mm: f32,
    /// Each end of each control.
    pub ends: Vec<Trial>,
    /// All that can hide something.
    cover: OnceLock<Tree>,
}

impl<'a> Stage<'a> {
    /// The error says why the model has no face.
    pub fn new(audit: &Audit<'a>) -> Result<Self, String> {
        let subject = audit.subject?;
        let (rig, is_foreign, limit) = (subject.rig, audit.case.is_foreign(), audit.limit);
        let ends = trial::ends(rig, &subject.face.parts.roles());
        Ok(Self { subject, rig, is_foreign, limit, mm: subject.mm, ends, cover: OnceLock::new() })
    }

    /// As [`Stage::new`], for a rule that has nothing to try without controls.
    pub fn with_controls(audit: &Audit<'a>) -> Result<Self, String> {
        let stage = Self::new(audit)?;
        if stage.ends.is_empty() { Err("the model has no shapes".into()) } else { Ok(stage) }
    }

    pub fn rest(&self) -> &'a [Vec3] {
        self.subject.points()
    }

    pub fn posed(&self, trial: &Trial) -> Posed {
        let mut posed = Posed::default();
        posed.update_positions(self.rig, &trial.inputs(self.rig));
        posed
    }

    pub fn points(&self, trial: &Trial) -> Vec<Vec3> {
        self.subject.head.weld.gather(&self.posed(trial).positions)
    }

    /// How far a trial takes each point from where it starts.
    pub fn moves(&self, trial: &Trial) -> Vec<Vec3> {
        let start = (!trial.held.is_empty()).then(|| self.points(&trial.start()));
        let mut moves = self.points(trial);
        moves.iter_mut().zip(start.as_deref().unwrap_or(self.rest())).for_each(|(to, from)| *to -= *from);
        moves
    }

    /// What each of some trials gives, in their order.
    pub fn each<T: Send, All: IntoIterator<Item = T>>(
        &self,
        trials: &[Trial],
        try_one: impl Fn(&Trial) -> All + Sync,
    ) -> Vec<T> {
        let all: Vec<Vec<T>> = trials.par_iter().map(|trial| try_one(trial).into_iter().collect()).collect();
        all.into_iter().flatten().collect()
    }

    /// The points of the outer skin, each with its share of the area.
    pub fn outer_skin(&self) -> Vec<(usize, f32)> {
        let Subject { head, mouth, lids, .. } = self.subject;
        let is_outer = |&point: &usize| !(mouth.inside[point] || lids.iter().any(|lids| lids.inside[point]));
        head.skin.used().filter(is_outer).map(|point| (point, head.skin.areas[point])).collect()
    }

    /// A fault at those `spots` that are over the limit, if any is. `tell` puts the worst value into words.
    pub fn over_limit(
        &self,
        trial: &Trial,
        site: &str,
        spots: impl IntoIterator<Item = Spot>,
        tell: impl FnOnce(f32) -> String,
    ) -> Option<Hit> {
        let spots: Vec<Spot> = spots.into_iter().filter(|spot| spot.1 > self.limit).collect();
        let value = spots.iter().map(|spot| spot.1).reduce(f32::max)?;
        Some(self.hit(trial, site, spots, value, tell(value)))
    }

    /// A fault of this `value`. It shows if any of its `spots` can be seen, and is marked at the worst that can.
    pub fn hit(&self, trial: &Trial, site: &str, mut spots: Vec<Spot>, value: f32, message: String) -> Hit {
        spots.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (points, mut fit) = (self.points(trial), Fit::default());
        let tree = self.cover.get_or_init(|| {
            Tree::new(self.rest(), self.subject.opaque(|point| self.subject.head.roles[point] != Role::Follower))
        });
        tree.fit(&points, &mut fit);
        let cover = Fitted { tree, points: &points, fit: &fit };
        // Of the views, the best faces the place and is near the front.
        let middle = self.subject.face.origin() + TO_MIDDLE_MM * self.mm;
        let best = |at: Vec3| ((at - middle).normalize_or_zero() + Vec3::Z * 0.5).normalize_or(Vec3::Z);
        let is_hidden = |at: Vec3, view: Vec3| cover.cast(at + view * CLEARANCE_MM * self.mm, view, |_| true);
        let view_of = |at: Vec3| Some((at, best_view(best(at), -1.0, |view| is_hidden(at, view))?));
        let places = || spots.iter().map(|spot| points[spot.0]);
        let seen = places().step_by(spots.len().div_ceil(MOST_SIGHTED).max(1)).find_map(view_of);
        let mark = seen.or(places().next().map(|at| (at, best(at)))).map(|(at, view)| {
            let near = places().map(|other| other.distance(at) / self.mm).filter(|&mm| mm < MARK_MM[1]);
            Mark { at, view, radius: near.fold(MARK_MM[0], f32::max) * self.mm }
        });
        let (pose, site) = (trial.pose(self.rig), site.to_owned());
        let fault = Fault { message, value, shows: seen.is_some(), pose, site: site.clone(), mark, ..Fault::default() };
        Hit { family: trial.name.stem.clone(), label: trial.label.clone(), part: site, fault }
    }

    /// Each of some points, with how many millimetres it moves.
    pub fn travels(&self, points: impl IntoIterator<Item = usize>, moves: &[Vec3]) -> Vec<Spot> {
        points.into_iter().map(|point| (point, moves[point].length() / self.mm)).collect()
    }
}

/// The greatest value at any of the spots.
pub(super) fn peak(spots: &[Spot]) -> f32 {
    spots.iter().map(|spot| spot.1).fold(0.0, f32::max)
}

/// Those of the spots that have at least half the greatest value.
pub(super) fn core(mut spots: Vec<Spot>) -> Vec<Spot> {
    let least = 0.5 * peak(&spots);
    spots.retain(|spot| spot.1 >= least);
    spots
}

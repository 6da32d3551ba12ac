//! Fits the skin to a mesh of another topology, by iterated closest points with point-to-plane distances (Chen and
//! Medioni, "Object Modelling by Registration of Multiple Range Images", 1992).

use glam::Vec3;
use rayon::prelude::*;

use super::descent::{Aim, Descent};
use super::probe::{Probe, Reach};
use super::{Answer, Fitter, Target};
use crate::eval::{Inputs, Posed};
use crate::mesh::{Anchor, Nearest};
use crate::rig::{Rig, Role};

/// For each vertex, whether it is on the outside at rest, and so on any mesh of the same face. Lashes and the like may
/// not be.
pub(super) fn seen(rig: &Rig, reach: &Reach) -> Vec<bool> {
    /// Clears the vertex's own triangles.
    const START_MM: f32 = 0.05;

    let (model, roles) = (&rig.model, rig.face.as_ref().map(|face| face.parts.roles()));
    let is_skin = |vertex: usize| roles.as_ref().is_none_or(|roles| roles[vertex] == Role::Skin);
    let opaque = || model.pieces.iter().filter(|piece| !model.is_clear(piece));
    let triangles = opaque().flat_map(|piece| &model.triangles[piece.triangles.clone()]).copied();
    let solid = Nearest::new(
        &reach.rest,
        triangles.filter(|own| roles.as_ref().is_none_or(|all| all[own[0] as usize] != Role::Follower)),
    );
    let normals = Posed::new(rig, &Inputs::rest(&rig.logic)).normals;
    let is_seen = |vertex: usize| {
        let from = reach.rest[vertex] + normals[vertex] * START_MM * rig.millimetre();
        let is_open = || solid.as_ref().is_some_and(|solid| solid.cast(from, normals[vertex], f32::MAX).is_none());
        is_skin(vertex) && opaque().any(|piece| piece.vertices.contains(&vertex)) && is_open()
    };
    (0..normals.len()).into_par_iter().map(is_seen).collect()
}

/// Where each of some vertices is on a mesh at rest, so that the same mesh in a pose says where they go.
pub(crate) struct Guide(Vec<(usize, Vec3, Anchor, Vec3)>);

impl Guide {
    /// `points` are those of `neutral`, in the rig's space, and `over` lays the rig's face on its. `None` if it has no part of the face.
    pub fn new(fitter: &Fitter<'_>, neutral: &Nearest, points: &[Vec3], over: impl Fn(Vec3) -> Vec3) -> Option<Self> {
        /// Further than this, the mesh does not have that part of the face.
        const FURTHEST_MM: f32 = 15.0;

        let (rig, rest) = (fitter.rig, &fitter.reach.rest);
        let normals = Posed::new(rig, &Inputs::rest(&rig.logic)).normals;
        let bind = |&vertex: &usize| {
            let (anchor, distance) = neutral.to(over(rest[vertex]));
            let is_it = distance < FURTHEST_MM * rig.millimetre() && normal(points, &anchor).dot(normals[vertex]) > 0.5;
            is_it.then(|| (vertex, rest[vertex], anchor, anchor.read(points)))
        };
        Some(Self(fitter.outer().vertices.iter().filter_map(bind).collect())).filter(|guide| !guide.0.is_empty())
    }

    /// The rig is to move as the mesh has, whoever's face that is.
    pub fn target(&self, points: &[Vec3]) -> Target {
        Target::Some(
            self.0.iter().map(|(vertex, rest, anchor, from)| (*vertex, rest + anchor.read(points) - from)).collect(),
        )
    }
}

pub(super) fn normal(points: &[Vec3], anchor: &Anchor) -> Vec3 {
    let [a, b, c] = anchor.points.map(|point| points[point as usize]);
    (b - a).cross(c - a).normalize_or_zero()
}

struct Matcher<'a> {
    fitter: &'a Fitter<'a>,
    probe: &'a Probe,
    surface: &'a Nearest,
    points: &'a [Vec3],
}

pub(super) fn fit(fitter: &Fitter<'_>, surface: &Nearest, points: &[Vec3], near: Option<&Answer>) -> Answer {
    /// In millimetres: how far off a match may be and still count, from first to last.
    const TRUST: [f32; 6] = [20.0, 10.0, 5.0, 2.0, 1.0, 1.0];
    /// How many times other values of single controls are tried, and how many of the best are followed up.
    const ROUNDS: usize = 4;
    const FOLLOWED: usize = 3;

    let matcher = Matcher { fitter, probe: fitter.outer(), surface, points };
    let mut best = matcher.settled(near.map_or(&fitter.knobs.start, |near| &near.knobs).clone(), &TRUST);
    for _ in 0..if near.is_some() { 1 } else { ROUNDS } {
        // An open jaw or a shut eye is too far from its match for closest points to lead there.
        let others = |knob: usize| {
            let ([low, high], now) = (fitter.knobs.bounds(knob), &best.1);
            let values = [low, 0.5 * low, 0.0, 0.5 * high, high]
                .into_iter()
                .filter(|to| (low..=high).contains(to) && (to - now[knob]).abs() > 0.3);
            let mut values: Vec<f32> = values.collect();
            values.dedup();
            let tried = values
                .into_iter()
                .map(|to| Vec::from_iter((0..now.len()).map(|own| if own == knob { to } else { now[own] })));
            tried.map(|knobs| (matcher.promise(&knobs, now), knobs)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut leaps: Vec<(f32, Vec<f32>)> = (0..best.1.len()).into_par_iter().filter_map(others).collect();
        leaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let followed: Vec<_> =
            leaps.into_par_iter().take(FOLLOWED).map(|leap| matcher.settled(leap.1, &TRUST[1..])).collect();
        match followed.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|other| other.0 < 0.97 * best.0) {
            Some(better) => best = better,
            None => break,
        }
    }
    matcher.descent(&best.1, TRUST[TRUST.len() - 1]).finish(best.1)
}

impl Matcher<'_> {
    fn posed(&self, knobs: &[f32]) -> Posed {
        Posed::new(&self.probe.rig, &Inputs { controls: self.fitter.knobs.values(knobs), ..Inputs::default() })
    }

    /// The knobs after matching and stepping in turn, with their score.
    fn settled(&self, mut knobs: Vec<f32>, trusts: &[f32]) -> (f32, Vec<f32>) {
        const STEPS: usize = 3;

        for &trust in trusts.iter().flat_map(|trust| [trust; STEPS]) {
            self.descent(&knobs, trust).descend(&mut knobs, |_| true, 1);
        }
        (self.posed(&knobs).positions.iter().map(|&at| self.miss(at)).sum(), knobs)
    }

    /// How far a point is from the surface, but no further than a part that the surface lacks would be.
    fn miss(&self, at: Vec3) -> f32 {
        const FURTHEST_MM: f32 = 5.0;

        (self.surface.to(at).1 / self.probe.rig.millimetre()).min(FURTHEST_MM)
    }

    /// The miss of the vertices that a change moves, after it against before.
    fn promise(&self, knobs: &[f32], before: &[f32]) -> f32 {
        let [to, from] = [knobs, before].map(|knobs| self.posed(knobs).positions);
        let moved = to.iter().zip(&from).filter(|(to, from)| to.distance(**from) > self.probe.rig.millimetre());
        let (after, before) =
            moved.fold((1.0, 0.5), |sum, (&to, &from)| (sum.0 + self.miss(to), sum.1 + self.miss(from)));
        if before > 0.5 { after / before } else { f32::MAX }
    }

    fn descent(&self, knobs: &[f32], trust: f32) -> Descent<'_> {
        /// How much a miss along the surface counts. With none, skin could slide anywhere on a smooth cheek.
        const SLIDING: f32 = 0.05;
        /// How much a match counts that faces the other way, as the far lip does.
        const AVERTED: f32 = 0.05;
        /// Two meshes of one face differ by about this many millimetres, so a control must gain more.
        const WORTH_MM: f64 = 0.02;

        let (posed, trust) = (self.posed(knobs), trust * self.probe.rig.millimetre());
        let aim = |(&at, own): (&Vec3, &Vec3)| {
            let (anchor, distance) = self.surface.to(at);
            let normal = normal(self.points, &anchor);
            let weight = if normal.dot(*own) > 0.0 { 1.0 } else { AVERTED } / (1.0 + (distance / trust).powi(2));
            Aim { at: anchor.read(self.points), normal, sliding: SLIDING, weight }
        };
        Descent::new(&self.fitter.knobs, self.probe, posed.positions.iter().zip(&posed.normals).map(aim).collect())
            .sparing(WORTH_MM)
    }
}

//! Poses only the points that a gauge reads.

use glam::{Affine3A, Vec3};

use super::gauge::Driven;
use super::subject::Subject;
use crate::eval::blend;
use crate::rig::Influences;

/// A target that moves no point of a zone this far cannot bring it to any limit, so is not worth a search.
const LEAST_TRAVEL_MM: f32 = 0.1;
/// The same for a bone: the jaw takes the chin about 40 mm.
const LEAST_WEIGHT: f32 = 0.0025;

/// Some points of the welded surface, with all that deforms them.
pub(super) struct Zone {
    /// Each point, with its place in bind space.
    points: Vec<(u32, Vec3)>,
    influences: Vec<Influences>,
    /// Each target that moves any of the points, with the moves.
    deltas: Vec<(usize, Vec<(u32, Vec3)>)>,
    /// Every bone that weighs on any of the points.
    bones: Vec<usize>,
    /// The targets and the bones that move the points enough to matter.
    pub moving_targets: Vec<usize>,
    pub moving_bones: Vec<usize>,
    point_count: usize,
}

/// A zone in one pose.
#[derive(Default)]
pub(super) struct Patch {
    /// One for every point of the surface. Only those of the zone mean anything.
    pub points: Vec<Vec3>,
    weights: Vec<f32>,
    matrices: Vec<Affine3A>,
}

impl Zone {
    pub fn new(subject: &Subject<'_>, points: impl IntoIterator<Item = u32>) -> Self {
        let (rig, weld) = (subject.rig, &subject.head.weld);
        let mut points: Vec<u32> = points.into_iter().collect();
        points.sort_unstable();
        points.dedup();
        let vertices = || points.iter().map(|&point| weld.vertex_of[point as usize] as usize);
        let mut point_at = vec![None; rig.model.positions.len()];
        vertices().zip(&points).for_each(|(vertex, &point)| point_at[vertex] = Some(point));

        let mut deltas: Vec<(usize, Vec<(u32, Vec3)>)> = Vec::new();
        for (index, target) in rig.targets.iter().enumerate() {
            let moves = target.vertices.iter().zip(&target.positions).filter(|(_, by)| **by != Vec3::ZERO);
            let moves: Vec<_> = moves.filter_map(|(&vertex, &by)| Some((point_at[vertex as usize]?, by))).collect();
            deltas.extend((!moves.is_empty()).then_some((index, moves)));
        }
        let matters = |moves: &[(u32, Vec3)]| moves.iter().any(|(_, by)| by.length() > LEAST_TRAVEL_MM * subject.mm);
        let influences: Vec<Influences> = vertices().map(|vertex| rig.influences[vertex]).collect();
        let mut heaviest = vec![0.0_f32; rig.bones.len()];
        for (bone, weight) in influences.iter().flat_map(Influences::iter) {
            heaviest[bone] = heaviest[bone].max(weight);
        }
        let bones_over = |least: f32| (0..heaviest.len()).filter(|&bone| heaviest[bone] > least).collect();
        Self {
            points: points.iter().copied().zip(vertices().map(|vertex| rig.model.positions[vertex])).collect(),
            moving_targets: deltas.iter().filter(|(_, moves)| matters(moves)).map(|(target, _)| *target).collect(),
            moving_bones: bones_over(LEAST_WEIGHT),
            bones: bones_over(0.0),
            influences,
            deltas,
            point_count: weld.vertex_of.len(),
        }
    }

    /// The zone of the corners of some triangles.
    pub fn of(subject: &Subject<'_>, triangles: &[[u32; 3]]) -> Self {
        Self::new(subject, triangles.as_flattened().iter().copied())
    }

    pub fn points(&self) -> impl Iterator<Item = usize> {
        self.points.iter().map(|&(point, _)| point as usize)
    }

    /// The points of a [`Patch`] that is used once.
    pub fn posed(&self, driven: &Driven) -> Vec<Vec3> {
        let mut patch = Patch::default();
        self.pose(driven, &mut patch);
        patch.points
    }

    /// Brings `patch` to a pose, as the evaluator would. Gives whether that changed it.
    pub fn pose(&self, driven: &Driven, patch: &mut Patch) -> bool {
        let weights = || self.deltas.iter().map(|&(target, _)| driven.state.weights[target]);
        let matrices = || self.bones.iter().map(|&bone| driven.matrices[bone]);
        let is_current = weights().eq(patch.weights.iter().copied()) && matrices().eq(patch.matrices.iter().copied());
        if is_current && !patch.points.is_empty() {
            return false;
        }
        patch.weights.splice(.., weights());
        patch.matrices.splice(.., matrices());
        let points = &mut patch.points;
        points.resize(self.point_count, Vec3::ZERO);
        self.points.iter().for_each(|&(point, at)| points[point as usize] = at);
        for ((_, moves), weight) in self.deltas.iter().zip(weights()).filter(|&(_, weight)| weight != 0.0) {
            moves.iter().for_each(|&(point, by)| points[point as usize] += by * weight);
        }
        // Most poses leave the bones alone, and their matrices are then the identity but for rounding.
        if !matrices().all(|matrix| matrix.abs_diff_eq(Affine3A::IDENTITY, f32::EPSILON)) {
            for (&(point, _), influences) in self.points.iter().zip(&self.influences) {
                points[point as usize] = blend(&driven.matrices, influences).transform_point3(points[point as usize]);
            }
        }
        true
    }
}

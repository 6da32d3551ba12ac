//! Poses only the points that a gauge reads.

use glam::{Affine3A, Vec3};

use super::gauge::Driven;
use super::subject::Subject;
use crate::eval::{Palette, deform};
use crate::rig::{Influences, Joints, Morphs};

/// A target that moves no point of a zone this far cannot bring it to any limit, so is not worth a search.
const LEAST_TRAVEL_MM: f32 = 0.1;
/// The same for a bone: the jaw takes the chin about 40 mm.
const LEAST_WEIGHT: f32 = 0.0025;

/// Some points of the welded surface, with all that deforms them.
pub(super) struct Zone {
    points: Vec<u32>,
    /// Every target that moves any of the points, and every bone that weighs on any. The blocks number them so.
    targets: Vec<usize>,
    bones: Vec<usize>,
    morphs: Morphs,
    joints: Joints,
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
    palette: Palette,
    /// The zone's points alone.
    own: Vec<Vec3>,
}

impl Zone {
    pub fn new(subject: &Subject<'_>, points: impl IntoIterator<Item = u32>) -> Self {
        let (rig, weld) = (subject.rig, &subject.head.weld);
        let mut points: Vec<u32> = points.into_iter().collect();
        points.sort_unstable();
        points.dedup();
        let vertices = || points.iter().map(|&point| weld.vertex_of[point as usize] as usize);
        let mut point_at = vec![None; rig.model.positions.len()];
        vertices().zip(0..).for_each(|(vertex, place)| point_at[vertex] = Some(place));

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
        let bones_over = |least: f32| Vec::from_iter((0..heaviest.len()).filter(|&bone| heaviest[bone] > least));
        let bones = bones_over(0.0);
        let renumbered = |own: &Influences| Influences {
            bones: own.bones.map(|bone| bones.partition_point(|&other| other < bone.into()) as u16),
            ..*own
        };
        let rest: Vec<Vec3> = vertices().map(|vertex| rig.model.positions[vertex]).collect();
        Self {
            morphs: Morphs::new(&rest, deltas.iter().map(|(_, moves)| moves.iter().copied())),
            joints: Joints::new(&Vec::from_iter(influences.iter().map(renumbered))),
            targets: deltas.iter().map(|(target, _)| *target).collect(),
            moving_targets: deltas.iter().filter(|(_, moves)| matters(moves)).map(|(target, _)| *target).collect(),
            moving_bones: bones_over(LEAST_WEIGHT),
            bones,
            points,
            point_count: weld.vertex_of.len(),
        }
    }

    /// The zone of the corners of some triangles.
    pub fn of(subject: &Subject<'_>, triangles: &[[u32; 3]]) -> Self {
        Self::new(subject, triangles.as_flattened().iter().copied())
    }

    pub fn points(&self) -> impl Iterator<Item = usize> {
        self.points.iter().map(|&point| point as usize)
    }

    /// The points of a [`Patch`] that is used once.
    pub fn posed(&self, driven: &Driven) -> Vec<Vec3> {
        let mut patch = Patch::default();
        self.pose(driven, &mut patch);
        patch.points
    }

    /// Brings `patch` to a pose, as the evaluator would. Gives whether that changed it.
    pub fn pose(&self, driven: &Driven, patch: &mut Patch) -> bool {
        let weights = || self.targets.iter().map(|&target| driven.state.weights[target]);
        let matrices = || self.bones.iter().map(|&bone| driven.matrices[bone]);
        let is_current = weights().eq(patch.weights.iter().copied()) && matrices().eq(patch.matrices.iter().copied());
        if is_current && !patch.points.is_empty() {
            return false;
        }
        patch.weights.splice(.., weights());
        patch.matrices.splice(.., matrices());
        patch.palette.set(&patch.matrices, true);
        deform(&self.morphs, &patch.weights, &self.joints, &patch.palette, &mut patch.own);
        patch.points.resize(self.point_count, Vec3::ZERO);
        self.points().zip(&patch.own).for_each(|(point, &at)| patch.points[point] = at);
        true
    }
}

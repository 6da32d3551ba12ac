//! How far any vertex can be from where a rig has it, when a player goes straight from one key to the next.

use std::collections::HashMap;

use glam::{Affine3A, IVec3, Vec3};

use crate::eval::{Inputs, Posed, State};
use crate::rig::{Bone, Rig};

/// The keys before and after a moment, what the rig has at it, and how far it is from the first key to the second.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub keys: [&'a State; 2],
    pub wanted: &'a State,
    pub share: f32,
}

pub(super) struct Stray<'a> {
    rig: &'a Rig,
    /// The model's diagonal.
    pub size: f32,
    /// For each bone, the length of a unit of its translation, and how far from it a vertex that it moves can be.
    levers: Vec<[f32; 2]>,
    /// For each target, how far it moves any vertex.
    travels: Vec<f32>,
}

/// How far each target moves the vertices in each cell of a grid. The errors of a brow and of a lip do not add up.
pub(super) struct Cells {
    count: usize,
    travels: Vec<Vec<(usize, f32)>>,
}

impl Moment<'_> {
    fn weight_error(&self, target: usize) -> f32 {
        let [a, b] = self.keys.map(|key| key.weights[target]);
        (a + (b - a) * self.share - self.wanted.weights[target]).abs()
    }
}

impl<'a> Stray<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let size = diagonal(rig.model.positions.iter().copied());
        // A target that goes further than the whole model would ask for keys to follow rounding errors.
        let travel = |deltas: &[Vec3]| deltas.iter().map(|delta| delta.length()).fold(0.0, f32::max).min(size);
        let travels: Vec<f32> = rig.targets.iter().map(|target| travel(&target.positions)).collect();

        let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
        let world = |bone: usize| rest.matrices[bone] * rig.bones[bone].inverse_bind.inverse();
        let worlds: Vec<Affine3A> = (0..rig.bones.len()).map(world).collect();
        let mut reaches = vec![0.0_f32; worlds.len()];
        for (at, influences) in rest.positions.iter().zip(&rig.influences) {
            for bone in influences.iter().flat_map(|own| std::iter::successors(Some(own.0), |&b| rig.bones[b].parent)) {
                reaches[bone] = reaches[bone].max(at.distance(worlds[bone].translation.into()));
            }
        }
        let morphed = travels.iter().copied().fold(0.0, f32::max);
        let lever = |(bone, reach): (&Bone, f32)| {
            let above = bone.parent.map_or(rig.logic.space.unwrap_or_default(), |parent| worlds[parent]);
            [above.matrix3.x_axis.length().min(f32::MAX), (reach + morphed).min(size)]
        };
        Self { rig, size, levers: rig.bones.iter().zip(reaches).map(lever).collect(), travels }
    }

    /// As if all the targets moved one vertex. [`Cells::by_targets`] is closer, and slower.
    pub fn by_targets(&self, moment: Moment<'_>) -> f32 {
        self.travels.iter().enumerate().map(|(target, travel)| moment.weight_error(target) * travel).sum()
    }

    /// A vertex strays by no more than the worst line of bones that it hangs from.
    pub fn by_bones(&self, Moment { keys: [a, b], wanted, share }: Moment<'_>) -> f32 {
        let by_bone = |bone: usize| {
            let (a, wanted, b) = (a.bones[bone], wanted.bones[bone], b.bones[bone]);
            if a == wanted && b == wanted {
                return 0.0;
            }
            // Two quaternions that are close differ by half the angle between them.
            let radians =
                2.0 * (a.rotation.slerp(b.rotation, share).normalize() - wanted.rotation.normalize()).length();
            let [unit, reach] = self.levers[bone];
            a.translation.lerp(b.translation, share).distance(wanted.translation) * unit + radians * reach
        };
        let mut by_lines: Vec<f32> = Vec::new();
        for (index, bone) in self.rig.bones.iter().enumerate() {
            by_lines.push(by_bone(index) + bone.parent.map_or(0.0, |parent| by_lines[parent]));
        }
        by_lines.into_iter().fold(0.0, f32::max)
    }
}

impl Cells {
    pub fn new(rig: &Rig) -> Self {
        /// About a centimetre each, on a bust.
        const ACROSS: f32 = 32.0;

        let at = |vertex: u32| rig.model.positions[vertex as usize];
        let width = diagonal(rig.targets.iter().flat_map(|target| &target.vertices).map(|&v| at(v))) / ACROSS;
        let mut numbers: HashMap<IVec3, usize> = HashMap::new();
        let mut cell = |position: &Vec3| {
            let next = numbers.len();
            *numbers.entry((position / width).floor().as_ivec3()).or_insert(next)
        };
        let cells: Vec<usize> = rig.model.positions.iter().map(&mut cell).collect();
        let travels = rig.targets.iter().map(|target| {
            let mut most = vec![0.0_f32; numbers.len()];
            for (cell, delta) in target.vertices.iter().map(|&vertex| cells[vertex as usize]).zip(&target.positions) {
                most[cell] = most[cell].max(delta.length());
            }
            most.into_iter().enumerate().filter(|&(_, travel)| travel > 0.0).collect()
        });
        Self { count: numbers.len(), travels: travels.collect() }
    }

    pub fn by_targets(&self, moment: Moment<'_>) -> f32 {
        let mut sums = vec![0.0; self.count];
        for (target, travels) in self.travels.iter().enumerate() {
            let error = moment.weight_error(target);
            if error > 0.0 {
                travels.iter().for_each(|&(cell, travel)| sums[cell] += error * travel);
            }
        }
        sums.into_iter().fold(0.0, f32::max)
    }
}

fn diagonal(points: impl Iterator<Item = Vec3>) -> f32 {
    let corners = points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    corners.map_or(0.0, |[min, max]| min.distance(max))
}

//! A rig's vertices laid out for vector instructions: in blocks of 16, of which a target holds only those that it
//! moves, and each of which lists the joints that weigh on it.

use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec3;

use super::{Influences, Rig, Target};
use crate::numeric::simd::WIDEST;

/// The numbers in a block: X, Y and Z of one vertex after another.
pub(crate) const BLOCK: usize = 3 * WIDEST;
/// So many blocks are morphed and skinned together, within the fastest cache.
pub(crate) const STRETCH: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Block(pub [f32; BLOCK]);

/// Positions or normals, with what the targets add to them.
pub(crate) struct Morphs {
    pub vertices: usize,
    pub rest: Vec<Block>,
    /// For each stretch, the targets that move any of it, in order, and which of the `deltas` they do it by.
    pub stretches: Vec<Vec<(usize, Range<usize>)>>,
    pub deltas: Vec<Block>,
    /// For each of the `deltas`, its block in its stretch.
    pub places: Vec<u8>,
}

pub(crate) struct Joints {
    /// For each block, where its joints are in `joints`.
    pub of_block: Vec<Range<usize>>,
    /// A bone, and where its weights are. It has none if it carries the whole block.
    pub joints: Vec<(usize, Option<usize>)>,
    /// Each is there three times.
    pub weights: Vec<Block>,
}

/// The blocks of a whole rig, made when an `Evaluator` first asks. A copy starts afresh, as it is made to be changed.
#[derive(Default)]
pub(crate) struct Blocks {
    positions: OnceLock<Morphs>,
    normals: OnceLock<Morphs>,
    joints: OnceLock<Joints>,
}

impl Clone for Blocks {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Blocks {
    pub fn positions(&self, rig: &Rig) -> &Morphs {
        self.positions.get_or_init(|| Morphs::whole(&rig.model.positions, &rig.targets, |target| &target.positions))
    }

    pub fn normals(&self, rig: &Rig) -> &Morphs {
        self.normals.get_or_init(|| Morphs::whole(&rig.model.normals, &rig.targets, |target| &target.normals))
    }

    pub fn joints(&self, rig: &Rig) -> &Joints {
        self.joints.get_or_init(|| Joints::new(&rig.influences))
    }
}

impl Block {
    const ZERO: Self = Self([0.0; BLOCK]);

    fn set(&mut self, vertex: usize, value: Vec3) {
        value.write_to_slice(&mut self.0[3 * (vertex % WIDEST)..]);
    }
}

impl Morphs {
    fn whole(rest: &[Vec3], targets: &[Target], deltas: fn(&Target) -> &[Vec3]) -> Self {
        Self::new(
            rest,
            targets.iter().map(|target| target.vertices.iter().copied().zip(deltas(target).iter().copied())),
        )
    }

    /// Each of the `targets` gives its vertices in order, with their deltas.
    pub fn new(rest: &[Vec3], targets: impl Iterator<Item = impl Iterator<Item = (u32, Vec3)>>) -> Self {
        let mut blocks = vec![Block::ZERO; rest.len().div_ceil(WIDEST)];
        rest.iter().enumerate().for_each(|(vertex, &value)| blocks[vertex / WIDEST].set(vertex, value));
        let mut stretches = vec![Vec::<(usize, Range<usize>)>::new(); blocks.len().div_ceil(STRETCH)];
        let (mut deltas, mut places) = (Vec::new(), Vec::new());
        for (target, moves) in targets.enumerate() {
            let mut last = None;
            for (vertex, by) in moves.filter(|&(_, by)| by != Vec3::ZERO) {
                let block = vertex as usize / WIDEST;
                if last.replace(block) != Some(block) {
                    match stretches[block / STRETCH].last_mut() {
                        Some((other, range)) if *other == target => range.end += 1,
                        _ => stretches[block / STRETCH].push((target, deltas.len()..deltas.len() + 1)),
                    }
                    deltas.push(Block::ZERO);
                    places.push((block % STRETCH) as u8);
                }
                deltas[places.len() - 1].set(vertex as usize, by);
            }
        }
        Self { vertices: rest.len(), rest: blocks, stretches, deltas, places }
    }
}

impl Joints {
    pub fn new(influences: &[Influences]) -> Self {
        let mut made = Self { of_block: Vec::new(), joints: Vec::new(), weights: Vec::new() };
        for block in influences.chunks(WIDEST) {
            let mut bones: Vec<usize> = block.iter().flat_map(Influences::iter).map(|(bone, _)| bone).collect();
            bones.sort_unstable();
            bones.dedup();
            made.of_block.push(made.joints.len()..made.joints.len() + bones.len());
            if let [only] = bones[..] {
                made.joints.push((only, None));
                continue;
            }
            for bone in bones {
                let mut weights = Block::ZERO;
                block.iter().enumerate().for_each(|(at, own)| weights.set(at, Vec3::splat(own.weight_of(bone))));
                made.joints.push((bone, Some(made.weights.len())));
                made.weights.push(weights);
            }
        }
        made
    }
}

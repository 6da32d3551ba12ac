//! Rigid bones and smooth weights that together give some example poses.
//!
//! It alternates between the two, as Le and Deng do in "Smooth Skinning Decomposition with Rigid Bones", 2012. Unlike
//! theirs, bones are added where they gain most and spread only along the surface, each point has its own importance,
//! normals count as well as positions, and the loss is near to the distance itself and not its square.
//!
//! Lengths are in millimetres, from the middle of the face.

mod block;
mod growth;
mod simplex;
mod weights;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use crate::rig::Influences;
use block::Block;
use growth::Seeds;

/// The head and the jaw come first. Their motions are given.
pub(super) const GIVEN: usize = 2;

/// The points that move, and those beside them.
pub(super) struct Cloud {
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// For each point, those that it is joined to.
    pub near: Vec<Vec<u32>>,
    /// On the head and the jaw.
    pub weights: Vec<Influences>,
    /// Whether a point's weights may change.
    pub is_free: Vec<bool>,
    /// How many bones each may have, up to four.
    pub slots: Vec<usize>,
    /// Whether X = 0 is the middle of a face, so that bones come in pairs.
    pub has_sides: bool,
}

/// One pose, with an entry for each point.
pub(super) struct Example {
    pub moves: Vec<Vec3>,
    /// The change of the normal.
    pub tilts: Vec<Vec3>,
    /// How much a miss there counts.
    pub care: Vec<f32>,
    pub contacts: Vec<Contact>,
    pub jaw: Affine3A,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Contact {
    #[default]
    None,
    /// The point is on an edge that meets another, and must not miss in any direction.
    Shut,
    /// It lies over something hard, and may only miss in this direction.
    Over(Vec3),
}

pub(super) struct Fit {
    pub weights: Vec<Influences>,
    /// For each example, each bone's motion.
    pub poses: Vec<Vec<Affine3A>>,
    pub bones: usize,
}

/// Uses at most `bones`, with the given ones. `example` is asked once for each of `count`.
pub(super) fn fit(cloud: &Cloud, count: usize, example: impl Fn(usize) -> Example + Sync, bones: usize) -> Fit {
    /// Rounds of weights and motions after each new bones, and at the end.
    const SETTLING: usize = 2;
    const POLISH: usize = 20;
    /// It is asked for only at the end, since it slows the spread of a new bone.
    const EVENNESS: f32 = 0.9;

    let blocks = (0..count.div_ceil(block::LANES)).into_par_iter().map(|block| {
        Block::new(&Vec::from_iter((block * block::LANES..count).take(block::LANES).map(&example)), cloud.points.len())
    });
    let mut work = Work { cloud, blocks: blocks.collect(), weights: cloud.weights.clone(), bones: GIVEN };
    let (seeds, reach) = (Seeds::new(cloud), weights::Reach::new(cloud));
    let round = |work: &mut Work<'_>, evenness: f32| {
        work.weights = weights::improved(work, &reach, evenness);
        work.pose_bones();
    };
    while work.bones < bones && seeds.grow(&mut work, bones) {
        work.pose_bones();
        (0..SETTLING).for_each(|_| round(&mut work, 0.0));
    }
    for _ in 0..if work.bones > GIVEN { POLISH } else { 0 } {
        work.blocks.iter_mut().for_each(|block| block.insist(cloud, &work.weights));
        round(&mut work, EVENNESS);
    }
    let poses = work.blocks.iter().flat_map(Block::poses).take(count).collect();
    Fit { weights: work.weights, poses, bones: work.bones }
}

struct Work<'a> {
    cloud: &'a Cloud,
    blocks: Vec<Block>,
    weights: Vec<Influences>,
    bones: usize,
}

impl Work<'_> {
    fn pose_bones(&mut self) {
        let pairs = block::Pairs::new(&self.weights, self.bones);
        self.blocks.par_iter_mut().for_each(|block| block.pose_bones(self.cloud, &self.weights, &pairs));
    }
}

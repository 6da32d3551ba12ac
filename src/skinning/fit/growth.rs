//! Where the next bones go: on the patches of the surface whose miss one more shift would take most from.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::block::dot;
use super::{Cloud, Work};
use crate::numeric::bump;
use crate::rig::Influences;

/// In millimetres: a lid, a lip and a cheek.
const RADII: [f32; 3] = [8.0, 16.0, 32.0];

struct Patch {
    centre: Vec3,
    radius: f32,
    /// Points, with shares that fall away from the first.
    points: Vec<(u32, f32)>,
    /// The patch that is its mirror image, unless it is in the middle.
    twin: Option<usize>,
}

pub(super) struct Seeds(Vec<Patch>);

impl Seeds {
    /// Patches of each size that cover the cloud, about a third of their radius apart.
    pub fn new(cloud: &Cloud) -> Self {
        let of_size = |radius: f32| {
            let mut is_covered: Vec<bool> = cloud.is_free.iter().map(|is_free| !is_free).collect();
            let mut order: Vec<usize> =
                (0..cloud.points.len()).filter(|&p| !cloud.has_sides || cloud.points[p].x > -0.5).collect();
            order.sort_by(|&a, &b| cloud.points[a].x.abs().total_cmp(&cloud.points[b].x.abs()));
            let mut patches = Vec::new();
            for seed in order {
                if !is_covered[seed] {
                    let patch = Patch::round(cloud, seed, radius);
                    let close = patch.points.iter().filter(|own| own.1 > bump(0.5));
                    close.for_each(|&(point, _)| is_covered[point as usize] = true);
                    patches.push((
                        patch,
                        mirror_image(cloud, seed, radius).map(|image| Patch::round(cloud, image, radius)),
                    ));
                }
            }
            patches
        };
        let mut patches: Vec<Patch> = Vec::new();
        for (patch, twin) in RADII.into_par_iter().flat_map_iter(of_size).collect::<Vec<_>>() {
            let first = patches.len();
            patches.push(Patch { twin: twin.as_ref().map(|_| first + 1), ..patch });
            patches.extend(twin.map(|twin| Patch { twin: Some(first), ..twin }));
        }
        Self(patches)
    }

    /// Adds a few bones, up to `most` in all. Says whether any was worth it.
    pub fn grow(&self, work: &mut Work<'_>, most: usize) -> bool {
        /// A bone must gain this much: a tenth of a millimetre on some tens of points.
        const LEAST_GAIN: f32 = 2.0;
        /// Those that are added together, and the two of a pair, gain at least this share of the best.
        const AS_GOOD: f32 = 0.4;
        /// No more are added at once, after a pair is made whole. With many bones, each changes less for the others.
        const BATCH: usize = 3;

        let gains = self.gains(work);
        let pair = |patch: usize| self.0[patch].twin.filter(|&twin| gains[twin] > AS_GOOD * gains[patch]);
        let mut order: Vec<usize> = (0..gains.len()).collect();
        order.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        let least = order.first().map_or(0.0, |&best| AS_GOOD * gains[best]).max(LEAST_GAIN);
        let wanted = BATCH + work.bones / 32;
        let mut chosen: Vec<&Patch> = Vec::new();
        for patch in order.into_iter().take_while(|&patch| gains[patch] >= least) {
            let new: Vec<&Patch> = [patch].into_iter().chain(pair(patch)).map(|own| &self.0[own]).collect();
            let is_apart =
                |old: &&Patch| new.iter().all(|new| old.centre.distance(new.centre) > old.radius + new.radius);
            if chosen.len() < wanted && work.bones + chosen.len() + new.len() <= most && chosen.iter().all(is_apart) {
                chosen.extend(new);
            }
        }
        chosen.iter().for_each(|patch| patch.plant(work));
        !chosen.is_empty()
    }

    fn gains(&self, work: &Work<'_>) -> Vec<f32> {
        let of_block = |block: &super::Block| -> Vec<f32> {
            let stressed = |(point, weights): (usize, &Influences)| {
                let miss = block.miss(weights, point, work.cloud.points[point]);
                let stress = block.stress(point, &miss);
                [miss[0] * stress, miss[1] * stress, miss[2] * stress, stress]
            };
            let misses: Vec<[Vec4; 4]> = work.weights.iter().enumerate().map(stressed).collect();
            let gain = |patch: &Patch| {
                let (mut pull, mut mass) = ([Vec4::ZERO; 3], Vec4::splat(1e-6));
                for &(point, share) in &patch.points {
                    let own = &misses[point as usize];
                    (0..3).for_each(|axis| pull[axis] += own[axis] * share);
                    mass += own[3] * (share * share);
                }
                (dot(&pull, &pull) / mass).element_sum()
            };
            self.0.iter().map(gain).collect()
        };
        let by_block: Vec<Vec<f32>> = work.blocks.par_iter().map(of_block).collect();
        (0..self.0.len()).map(|patch| by_block.iter().map(|gains| gains[patch]).sum()).collect()
    }
}

impl Patch {
    /// The free points within `radius` of `seed`, along the surface.
    fn round(cloud: &Cloud, seed: usize, radius: f32) -> Self {
        let (mut queue, mut done) = (BinaryHeap::from([Reverse((0, seed as u32))]), HashSet::new());
        let mut points = Vec::new();
        // The bits of a float that is not negative sort as the float does.
        while let Some(Reverse((bits, point))) = queue.pop() {
            if !done.insert(point) {
                continue;
            }
            let (so_far, at) = (f32::from_bits(bits), cloud.points[point as usize]);
            points.push((point, bump(so_far / radius)));
            for &next in
                cloud.near[point as usize].iter().filter(|&next| cloud.is_free[*next as usize] && !done.contains(next))
            {
                let way = so_far + at.distance(cloud.points[next as usize]);
                queue.extend((way < radius).then_some(Reverse((way.to_bits(), next))));
            }
        }
        Self { centre: cloud.points[seed], radius, points, twin: None }
    }

    /// The new bone starts as the one that had most of the patch's middle.
    fn plant(&self, work: &mut Work<'_>) {
        let giver = usize::from(work.weights[self.points[0].0 as usize].bones[0]);
        work.blocks.iter_mut().for_each(|block| block.shifts.push(block.shifts[giver]));
        for &(point, share) in &self.points {
            let own = &mut work.weights[point as usize];
            *own = Influences::of(own.iter().map(|(bone, w)| (bone, w * (1.0 - share))).chain([(work.bones, share)]));
        }
        work.bones += 1;
    }
}

/// The free point that is most like the mirror image of one that is off the middle.
fn mirror_image(cloud: &Cloud, point: usize, radius: f32) -> Option<usize> {
    /// Millimetres for a normal that differs by one, which tells shut lips apart.
    const TILT: f32 = 2.0;

    let [at, normal] = [cloud.points[point], cloud.normals[point]].map(|own| own.with_x(-own.x));
    (cloud.has_sides && at.x.abs() > 0.25 * radius).then_some(())?;
    let near = (0..cloud.points.len())
        .filter(|&p| cloud.points[p].distance_squared(at) < radius * radius / 4.0 && cloud.is_free[p]);
    let unlike = |&other: &usize| cloud.points[other].distance(at) + TILT * cloud.normals[other].distance(normal);
    near.min_by(|a, b| unlike(a).total_cmp(&unlike(b)))
}

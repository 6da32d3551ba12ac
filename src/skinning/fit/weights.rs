//! Each point's weights, for the bones' motions as they are.

use glam::Vec4;
use rayon::prelude::*;

use super::block::{Block, Lanes, dot};
use super::simplex::{Form, MOST, Vector};
use super::{Cloud, GIVEN, Work};
use crate::numeric::smoothstep;
use crate::rig::Influences;

/// For each point, a few others some way off along the surface. A point chooses among their bones and its neighbours',
/// so a bone spreads quickly, and never across the gap between lips or lids.
pub(super) struct Reach(Vec<[u32; 4]>);

impl Reach {
    pub fn new(cloud: &Cloud) -> Self {
        const STEPS: usize = 4;

        let walk = |start: usize, way: usize| {
            let own = &cloud.near[start];
            let Some(&first) = own.get(way * own.len() / 4) else { return start as u32 };
            let away = |point: &&u32| cloud.points[**point as usize].distance_squared(cloud.points[start]).to_bits();
            (1..STEPS).fold(first, |here, _| *cloud.near[here as usize].iter().max_by_key(away).unwrap_or(&here))
        };
        Self((0..cloud.points.len()).map(|start| [0, 1, 2, 3].map(|way| walk(start, way))).collect())
    }
}

/// `evenness` is the share to which a point is to miss as its neighbours do. A miss that is smooth does not show, but one that changes
/// from point to point is a crease, as where one of the four bones gives way to a fifth.
pub(super) fn improved(work: &Work<'_>, reach: &Reach, evenness: f32) -> Vec<Influences> {
    let misses = |block: &Block| {
        work.weights.iter().enumerate().map(|(p, own)| block.miss(own, p, work.cloud.points[p])).collect()
    };
    let misses: Vec<Vec<Lanes>> = work.blocks.par_iter().map(misses).collect();
    let round = Round { work, reach, misses, sides: sides(work), evenness };
    let each = |point: usize| {
        if work.cloud.is_free[point] { best(&round, point) } else { work.weights[point] }
    };
    (0..work.weights.len()).into_par_iter().with_min_len(256).map(each).collect()
}

/// What every point of one round reads.
struct Round<'a> {
    work: &'a Work<'a>,
    reach: &'a Reach,
    /// For each block, each point's miss so far.
    misses: Vec<Vec<Lanes>>,
    /// For each bone, 1 if it is on the left, -1 if it is on the right, and 0 in the middle.
    sides: Vec<f32>,
    evenness: f32,
}

fn sides(work: &Work<'_>) -> Vec<f32> {
    const MIDDLE_MM: f32 = 5.0;

    let mut sums = vec![[0.0; 2]; work.bones];
    for (own, at) in work.weights.iter().zip(&work.cloud.points) {
        own.iter().for_each(|(bone, w)| sums[bone] = [sums[bone][0] + at.x * w * w, sums[bone][1] + w * w]);
    }
    let is_aside =
        |bone: usize, [x, total]: [f32; 2]| work.cloud.has_sides && bone >= GIVEN && x.abs() > MIDDLE_MM * total;
    sums.into_iter().enumerate().map(|(bone, sum)| if is_aside(bone, sum) { sum[0].signum() } else { 0.0 }).collect()
}

fn best(round: &Round<'_>, point: usize) -> Influences {
    /// A weight under this moves nothing that can be seen.
    const LEAST: f64 = 0.002;
    /// As shares of the point's motion: the pull towards its neighbours' weights, and the cost of a bone of the other side.
    const SMOOTH: f64 = 0.02;
    const ACROSS: f32 = 0.4;
    /// That cost is in full this far beyond the middle.
    const ACROSS_MM: f32 = 12.0;

    let Round { work, reach, misses: ref known, ref sides, evenness } = *round;
    let (own, near) = (&work.weights[point], &work.cloud.near[point]);
    let (bones, count, around) = candidates(work, own, near, &reach.0[point]);
    if count == 1 {
        return *own;
    }
    let (at, used) = (work.cloud.points[point], own.iter().count());
    let (mut sums, mut motion) = ([[Vec4::ZERO; MOST]; MOST], Vec4::ZERO);
    let mut misses = [Lanes::default(); MOST];
    for (block, known) in work.blocks.iter().zip(known) {
        let mut allowed = Lanes::default();
        near.iter().for_each(|&other| (0..3).for_each(|axis| allowed[axis] += known[other as usize][axis]));
        // A point that counts for more than most keeps more to its own place.
        let share = evenness
            / (evenness + (1.0 - evenness) * (block.care[point] * block.care[point]).max(Vec4::ONE))
            / near.len() as f32;
        for i in 0..count {
            let miss = block.miss_of(bones[i], point, at);
            misses[i] = [miss[0] - allowed[0] * share, miss[1] - allowed[1] * share, miss[2] - allowed[2] * share];
        }
        let stress = block.stress(point, &known[point]);
        motion += dot(&block.moves[point], &block.moves[point]) * stress;
        for i in 0..count {
            let stressed = [misses[i][0] * stress, misses[i][1] * stress, misses[i][2] * stress];
            (0..=i).for_each(|j| sums[i][j] += dot(&stressed, &misses[j]));
        }
    }
    // The pull towards the neighbours' mean is in proportion to the motion, so it smooths alike everywhere.
    let pull = SMOOTH * f64::from(motion.element_sum()) + 0.05;
    let mut form = Form { matrix: Default::default(), linear: around.map(|weight| weight * pull) };
    for (i, j) in (0..count).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let sum = f64::from(sums[i][j].element_sum());
        // Sums of 32-bit numbers are not quite definite.
        form.matrix[i][j] = if i == j { sum * (1.0 + 1e-6) + pull } else { sum };
        form.matrix[j][i] = form.matrix[i][j];
    }
    // A bone of one side gives way beyond the middle.
    for i in 0..count {
        form.matrix[i][i] +=
            f64::from(ACROSS * smoothstep(0.0, ACROSS_MM, -sides[bones[i]] * at.x) * (motion.element_sum() + 10.0));
    }
    let kept = form.least(used, work.cloud.slots[point]);
    let mut weights = if count > used { form.least(count, work.cloud.slots[point]) } else { kept };
    if form.at(&weights) >= form.at(&kept) {
        weights = kept;
    }
    let chosen = bones.into_iter().zip(weights).filter(|pair| pair.1 >= LEAST);
    if weights.iter().all(|weight| weight.is_finite()) {
        Influences::of(chosen.map(|(bone, w)| (bone, w as f32)))
    } else {
        *own
    }
}

/// A point's own bones and then the heaviest round it, how many those are, and the neighbours' mean weight for each.
fn candidates(work: &Work<'_>, own: &Influences, near: &[u32], far: &[u32]) -> ([usize; MOST], usize, Vector) {
    /// Where more bones than this meet, the rest are passed over.
    const ROOM: usize = 24;

    // Each bone, its weight among the neighbours, and its weight further off.
    let (mut seen, mut count) = ([(0, 0.0_f32, 0.0_f32); ROOM], 0);
    let mut note = |bone: usize, near: f32, far: f32| {
        let place = seen[..count].iter().position(|entry| entry.0 == bone).unwrap_or(count);
        if let Some(entry) = seen.get_mut(place) {
            (*entry, count) = ((bone, entry.1 + near, entry.2 + far), count.max(place + 1));
        }
    };
    own.iter().for_each(|(bone, _)| note(bone, 0.0, 0.0));
    let weights = |point: &u32| work.weights[*point as usize].iter();
    near.iter().flat_map(weights).for_each(|(bone, weight)| note(bone, weight / near.len() as f32, 0.0));
    far.iter().flat_map(weights).for_each(|(bone, weight)| note(bone, 0.0, weight / far.len() as f32));
    seen[own.iter().count()..count].sort_by(|a, b| (4.0 * b.1 + b.2).total_cmp(&(4.0 * a.1 + a.2)));
    (std::array::from_fn(|i| seen[i].0), count.min(MOST), std::array::from_fn(|i| seen[i].1.into()))
}

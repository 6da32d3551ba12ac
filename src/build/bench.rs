//! What every stage of a build works on: the plan, the head, and fields over the head that are found once.

use std::sync::OnceLock;

use glam::{IVec3, Vec3};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::plan::Plan;
use crate::anatomy::{Features, Head, Root, Wall, bind_followers, thin_walls};
use crate::mesh::{Anchor, Nearest, smooth_normals};
use crate::numeric::{bump, once};
use crate::rig::Role;
use crate::spec::Measure;

pub(super) struct Bench<'a> {
    pub plan: &'a Plan<'a>,
    pub head: &'a Head,
    /// Each follower point, and the place on the skin that carries it.
    pub followers: Vec<(usize, Root)>,
    pub walls: Vec<Wall>,
    outward: OnceLock<Vec<Vec3>>,
    mirror: OnceLock<Vec<Anchor>>,
    teeth: OnceLock<Option<Nearest>>,
    eyeballs: [OnceLock<Option<Nearest>>; 2],
}

impl<'a> Bench<'a> {
    pub fn new(plan: &'a Plan<'a>, head: &'a Head) -> Self {
        let (followers, walls) = (bind_followers(head), thin_walls(head));
        let (outward, mirror, teeth, eyeballs) = Default::default();
        Self { plan, head, followers, walls, outward, mirror, teeth, eyeballs }
    }

    pub fn features(&self) -> Option<&'a Features> {
        self.head.features.as_ref()
    }

    /// In metres.
    pub fn length(&self, measure: Measure) -> f32 {
        match (measure, self.features()) {
            (Measure::MouthWidth, Some(features)) => 2.0 * features.mouth.half_width,
            (Measure::EyeWidth, Some(features)) => features.lids[0].half_width + features.lids[1].half_width,
            _ => self.head.spacing,
        }
    }

    /// Gives the back of each thin wall the value of its front.
    pub fn back_walls(&self, values: &mut [f32]) {
        for Wall { point, front, bond } in &self.walls {
            let wanted: f32 = front.parts().map(|(point, share)| values[point] * share).sum();
            values[*point] += (wanted - values[*point]) * bond;
        }
    }

    /// Gives each follower the value of the skin that carries it.
    pub fn carry(&self, values: &mut [f32]) {
        for (follower, root) in &self.followers {
            values[*follower] = root.parts().map(|(point, share)| values[point] * share).sum();
        }
    }

    /// As [`Bench::carry`], for a bone's weight: a follower that only hangs beside the skin gets none.
    pub fn carry_weight(&self, weights: &mut [f32]) {
        self.carry(weights);
        self.followers.iter().for_each(|(follower, root)| weights[*follower] *= root.hold);
    }

    /// The teeth and gums at rest.
    pub fn teeth(&self) -> Option<&Nearest> {
        let is_hard = |role| matches!(role, Role::TeethUpper | Role::TeethLower | Role::Lining);
        once(&self.teeth, || Nearest::new(self.head.points(), self.head.triangles(is_hard))).as_ref()
    }

    /// The left (0) or right (1) eyeball at rest.
    pub fn eyeball(&self, side: usize) -> Option<&Nearest> {
        let is_own = |role| role == Role::EYES[side];
        once(&self.eyeballs[side], || Nearest::new(self.head.points(), self.head.triangles(is_own))).as_ref()
    }

    /// For each point, the place that is its mirror image.
    pub fn mirror(&self) -> &[Anchor] {
        once::<Vec<_>>(&self.mirror, || super::mirror::counterparts(self.head))
    }

    /// For each point, the way out of the head, with no regard to anything as small as a lip or a nostril.
    pub fn outward(&self) -> &[Vec3] {
        /// In eye spacings: the skin's normals are pooled in cells, and the cells blended over a wider reach.
        const CELL: f32 = 0.125;
        const REACH: i32 = 4;

        once::<Vec<_>>(&self.outward, || {
            let (head, size) = (self.head, CELL * self.head.spacing);
            // The cells go with the head and are centred on its midline, so that its place and its sides change nothing.
            let origin = head.landmarks.get("lip_upper").copied().unwrap_or_default().with_x(head.midline);
            let cell_of = |at: Vec3| ((at - origin) / size).round().as_ivec3();
            let normals = smooth_normals(head.points(), &head.skin.triangles);
            let mut cells: IndexMap<IVec3, (Vec3, Vec3, f32)> = IndexMap::new();
            for point in (0..normals.len()).filter(|&point| head.is_outer_skin(point) && head.skin.areas[point] > 0.0) {
                let (at, area) = (head.points()[point], head.skin.areas[point]);
                let cell = cells.entry(cell_of(at)).or_default();
                *cell = (cell.0 + at * area, cell.1 + normals[point] * area, cell.2 + area);
            }
            let mut blocks: IndexMap<IVec3, Vec<(Vec3, Vec3)>> = IndexMap::new();
            let block_of = |at: Vec3| cell_of(at).div_euclid(IVec3::splat(REACH));
            for &(sum, normal, area) in cells.values() {
                blocks.entry(block_of(sum / area)).or_default().push((sum / area, normal));
            }
            let outward = |&at: &Vec3| {
                let around = (0..27).map(|i| block_of(at).saturating_add(IVec3::new(i % 3, i / 3 % 3, i / 9) - 1));
                let cells = around.filter_map(|block| blocks.get(&block)).flatten();
                let sum: Vec3 =
                    cells.map(|&(cell, normal)| normal * bump(cell.distance(at) / (REACH as f32 * size))).sum();
                sum.normalize_or_zero()
            };
            head.points().par_iter().map(outward).collect()
        })
    }
}

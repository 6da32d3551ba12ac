//! Turns a region into a weight for every point.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::bench::Bench;
use crate::anatomy::Opening;
use crate::numeric::{fall, smoothstep};
use crate::rig::Role;
use crate::spec::{Half, Patch, Region, Side};

/// A patch whose landmark is this near a lid's edge, in half-widths of the eye, is on that lid.
const ON_LID: f32 = 0.2;

/// A region's weights on one side, or on its own if it is not a pair.
pub(super) struct Spot {
    pub side: Option<Side>,
    pub weights: Vec<f32>,
    pub on_lid: bool,
}

/// How much a point is above an opening. It is 1 on all of the upper edge but its very ends.
pub(super) fn above(opening: &Opening, point: usize) -> f32 {
    0.5 + 0.5 * (FRAC_PI_2 * opening.side[point]).sin()
}

impl Bench<'_> {
    /// The region's spots. Where a pair's two overlap, they share the weight, so that their sum is never above 1.
    ///
    /// Lengths are in `unit`s. Only points of the region's own part count, or else those of `default_part`.
    pub fn spots(&self, region: &Region, unit: f32, default_part: Option<Role>) -> Vec<Spot> {
        let is_pair = region.patch.iter().flat_map(|patch| &patch.at).any(|name| self.plan.landmarks.is_pair(name));
        let sides = Side::BOTH.into_iter().filter(|&side| region.side.is_none_or(|only| only == side)).map(Some);
        let sides: Vec<Option<Side>> = if is_pair { sides.collect() } else { vec![None] };
        let mut spots: Vec<Spot> = sides.into_iter().map(|side| self.spot(region, side, unit)).collect();
        if let [left, right] = &mut spots[..] {
            for (a, b) in left.weights.iter_mut().zip(&mut right.weights).filter(|(a, b)| **a > 0.0 && **b > 0.0) {
                let share = 1.0 - *a * *b / (*a + *b);
                (*a, *b) = (*a * share, *b * share);
            }
        }
        let part = region.part.or(default_part);
        for spot in &mut spots {
            if part.is_none() {
                self.carry(&mut spot.weights);
            }
            let others =
                spot.weights.iter_mut().zip(&self.head.roles).filter(|(_, role)| part.is_some_and(|p| p != **role));
            others.for_each(|(weight, _)| *weight = 0.0);
        }
        if !region.invert {
            return spots;
        }
        let outside = |point: usize| match default_part {
            Some(part) if part != self.head.roles[point] => 0.0,
            _ => (1.0 - spots.iter().map(|spot| spot.weights[point]).sum::<f32>()).max(0.0),
        };
        vec![Spot { side: None, weights: (0..self.head.roles.len()).map(outside).collect(), on_lid: false }]
    }

    /// The product of some regions. With `side`, a pair counts only on that side.
    pub fn mask(&self, regions: &[Region], side: Option<Side>, unit: f32, default_part: Option<Role>) -> Vec<f32> {
        let default_part =
            regions.iter().filter(|region| !region.invert).find_map(|region| region.part).or(default_part);
        let mut mask = vec![1.0; self.head.roles.len()];
        for region in regions {
            let mut spots = self.spots(region, unit, default_part);
            spots.retain(|spot| side.is_none() || spot.side.is_none() || spot.side == side);
            for (point, weight) in mask.iter_mut().enumerate() {
                *weight *= spots.iter().map(|spot| spot.weights[point]).sum::<f32>().min(1.0);
            }
        }
        mask
    }

    fn spot(&self, region: &Region, side: Option<Side>, unit: f32) -> Spot {
        /// In eye spacings: the band in which one half of the face gives way to the other.
        const FEATHER: f32 = 0.5;

        let points = self.head.points();
        let (mut weights, roots) = match &region.patch {
            Some(patch) => self.patch(patch, side.unwrap_or(Side::Left), unit),
            None => (vec![1.0; points.len()], Vec::new()),
        };
        let mut scale = |by: &dyn Fn(usize) -> f32| {
            weights.iter_mut().enumerate().filter(|(_, weight)| **weight > 0.0).for_each(|(point, w)| *w *= by(point));
        };
        if let (Some(only), None) = (region.side, side) {
            scale(&|point| self.share_of(only, point, FEATHER * self.head.spacing));
        }
        let mut on_lid = false;
        if let Some(features) = self.features() {
            // A patch keeps to the lip or the lid that its landmarks are on, as far as they are on one.
            let lean = |opening: &Opening| {
                roots.iter().map(|&root| 2.0 * above(opening, root) - 1.0).sum::<f32>() / roots.len().max(1) as f32
            };
            let keep_to = |lean: f32, above: f32| 1.0 - lean.abs() * if lean > 0.0 { 1.0 - above } else { above };
            let to_lip = match region.lip {
                Some(Half::Upper) => 1.0,
                Some(Half::Lower) => -1.0,
                Some(Half::Both) => 0.0,
                None if region.part.is_some_and(|part| part != Role::Skin) => 0.0,
                None => lean(&features.mouth),
            };
            scale(&|point| keep_to(to_lip, self.above_mouth(&features.mouth, point)));
            let is_on = |lids: &&Opening| roots.iter().any(|&root| lids.distance[root] < ON_LID * lids.half_width);
            for lids in features.lids.iter().filter(is_on) {
                let to_lid = lean(lids);
                scale(&|point| keep_to(to_lid, above(lids, point)));
                on_lid = true;
            }
        }
        Spot { side, weights, on_lid }
    }

    /// The patch's weights, and the point of the skin at each of its landmarks.
    fn patch(&self, patch: &Patch, side: Side, unit: f32) -> (Vec<f32>, Vec<usize>) {
        let names: Vec<String> = patch.at.iter().map(|name| self.plan.landmarks.on_side(name, side)).collect();
        let places = names.iter().map(|name| self.head.landmarks.get(name).copied().unwrap_or_default());
        let line: Vec<Vec3> =
            places.map(|at| (at + side.outward(patch.offset) * unit) / (patch.reach * unit)).collect();
        let weight = |&at: &Vec3| fall(patch.core, 1.0, distance_to_line(&line, at / (patch.reach * unit)));
        (self.head.points().iter().map(weight).collect(), names.iter().filter_map(|name| self.root(name)).collect())
    }

    /// The point of the skin at a landmark.
    pub fn root(&self, landmark: &str) -> Option<usize> {
        let at = *self.head.landmarks.get(landmark)?;
        let distance = |point: usize| self.head.points()[point].distance_squared(at);
        // Shut lips touch, so the nearest point may be on the wrong one.
        match (self.features(), ["lip_upper", "lip_lower"].iter().position(|&lip| lip == landmark)) {
            (Some(features), Some(half)) => {
                let edge = features.mouth.chains[half].iter().map(|&point| point as usize);
                edge.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
            }
            _ => self.head.skin.best(distance),
        }
    }

    /// As [`above`], with teeth and tongue wholly on their own side.
    pub fn above_mouth(&self, mouth: &Opening, point: usize) -> f32 {
        match self.head.roles[point] {
            Role::TeethUpper => 1.0,
            Role::TeethLower | Role::Tongue => 0.0,
            _ => above(mouth, point),
        }
    }

    /// How much of a point is on one side of the face, where the two blend over a band `feather` wide.
    pub fn share_of(&self, side: Side, point: usize, feather: f32) -> f32 {
        let outward = side.outward(self.head.points()[point] - Vec3::X * self.head.midline).x;
        smoothstep(-0.5 * feather, 0.5 * feather, outward)
    }
}

/// To the straight lines through some points, or to the one point.
pub(super) fn distance_to_line(line: &[Vec3], at: Vec3) -> f32 {
    let to_piece = |pair: &[Vec3]| {
        let t = (at - pair[0]).dot(pair[1] - pair[0]) / pair[0].distance_squared(pair[1]).max(f32::MIN_POSITIVE);
        at.distance(pair[0].lerp(pair[1], t.clamp(0.0, 1.0)))
    };
    line.windows(2).map(to_piece).fold(line.first().map_or(f32::INFINITY, |first| first.distance(at)), f32::min)
}

//! Steps that work on a region: `move`, `puff` and `relax`.

use glam::Vec3;

use super::Clay;
use crate::diag::Result;
use crate::mesh::Pull;
use crate::numeric::smoothstep;
use crate::rig::Role;
use crate::spec::{Region, Side};

impl Clay<'_> {
    pub(super) fn shift(&mut self, region: &Region, by: Vec3, glide: bool) {
        let outward = glide.then(|| self.bench.outward());
        self.push(region, |side, point| {
            let by = side.map_or(by, |side| side.outward(by));
            outward.map_or(by, |outward| by - outward[point] * by.dot(outward[point]))
        });
    }

    pub(super) fn puff(&mut self, region: &Region, by: f32) {
        let outward = self.bench.outward();
        self.push(region, |_, point| outward[point] * by);
    }

    fn push(&mut self, region: &Region, by: impl Fn(Option<Side>, usize) -> Vec3) {
        for spot in self.bench.spots(region, self.unit, Some(Role::Skin)) {
            for (point, &weight) in spot.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                let free = if spot.on_lid { 1.0 } else { self.free_of_lids(point) };
                self.now[point] += by(spot.side, point) * (weight * free * self.unit);
            }
        }
    }

    /// The lids' edges lie on the eyeballs, so brows and cheeks bunch up against them and do not drag them off.
    fn free_of_lids(&self, point: usize) -> f32 {
        /// In half-widths of the eye, along the skin.
        const HELD: f32 = 0.1;
        const FREE: f32 = 1.3;

        let lids = self.bench.features().into_iter().flat_map(|features| &features.lids);
        let free = |lids: &crate::anatomy::Opening| {
            if lids.inside[point] { 0.0 } else { smoothstep(HELD, FREE, lids.distance[point] / lids.half_width) }
        };
        lids.map(free).product()
    }

    pub(super) fn relax(&mut self, region: &Region, over: f32) -> Result<()> {
        let mask = self.bench.mask(std::slice::from_ref(region), None, self.unit, Some(Role::Skin));
        let pull = |point: usize| {
            if mask[point] > 0.0 { Pull::Within(over * self.unit * mask[point].sqrt()) } else { Pull::Pinned }
        };
        let moved = |point: usize| self.now[point] - self.start[point];
        let even = self.bench.head.skin.smooth(|point| (pull(point), moved(point).to_array()))?;
        for point in (0..mask.len()).filter(|&point| mask[point] > 0.0) {
            self.now[point] = self.start[point] + Vec3::from_array(even[point]);
        }
        Ok(())
    }
}

//! Steps that keep a thickness of skin over what lies under it: `clear_teeth` and `clear_eyes`.

use glam::Vec3;

use super::Clay;
use crate::anatomy::{Features, Opening};
use crate::mesh::Nearest;
use crate::numeric::{bump, cover_needs};

/// Skin that has little room at rest keeps this share of it.
const KEPT: f32 = 0.7;

/// The skin round an opening, and something hard behind it. Lengths are in half-widths of the opening.
struct Cover<'a> {
    opening: &'a Opening,
    hard: Option<&'a Nearest>,
    /// The way out from the hard part at a position, and how far in its middle is.
    outward: &'a dyn Fn(Vec3) -> (Vec3, f32),
    /// How far from the opening, along the skin, it may be in the way.
    zone: f32,
    clearance: f32,
    /// The reach of each lift: wide, so that one tooth does not show as a lump.
    reach: f32,
}

impl Clay<'_> {
    pub(super) fn clear_teeth(&mut self, mouth: &Opening) {
        self.cover_teeth(mouth, 0.17);
    }

    /// `clearance` is in half-widths of the mouth.
    pub(super) fn cover_teeth(&mut self, mouth: &Opening, clearance: f32) {
        // The teeth stand in an arch about an upright line, as far behind the corners as those are from the middle.
        let centre = mouth.centre - Vec3::Z * mouth.half_width;
        let outward = |at: Vec3| (at - centre).with_y(0.0).normalize_and_length();
        let hard = self.bench.teeth();
        self.lift(&Cover { opening: mouth, hard, outward: &outward, zone: 1.6, clearance, reach: 1.1 });
    }

    pub(super) fn clear_eyes(&mut self, features: &Features) {
        for (side, (lids, eye)) in features.lids.iter().zip(&features.eyes).enumerate() {
            let outward = |at: Vec3| (at - eye.centre).normalize_and_length();
            let hard = self.bench.eyeball(side);
            self.lift(&Cover { opening: lids, hard, outward: &outward, zone: 1.0, clearance: 0.06, reach: 0.8 });
        }
    }

    fn lift(&mut self, cover: &Cover<'_>) {
        const TOLERANCE: f32 = 0.004;

        let (opening, size) = (cover.opening, cover.opening.half_width);
        let weight = |place: Vec3, at: Vec3| bump(place.distance(at) / (cover.reach * size));
        let lifts = cover_needs(self.needs(cover), weight, TOLERANCE * size);
        self.displace(|point, at| {
            if opening.distance[point] > (cover.zone + 2.0 * cover.reach) * size {
                return Vec3::ZERO;
            }
            (cover.outward)(at).0 * lifts.iter().map(|&(place, lift)| lift * weight(place, at)).sum::<f32>()
        });
    }

    /// The places on the outer skin that lack clearance, and how much.
    fn needs(&self, cover: &Cover<'_>) -> Vec<(Vec3, f32)> {
        let (head, opening, size) = (self.bench.head, cover.opening, cover.opening.half_width);
        let Some(at_rest) = cover.hard else { return Vec::new() };
        let posed = at_rest.at(&self.now);
        // From a little outside the skin, inward.
        let clearance = |hard: &Nearest, at: Vec3| {
            let (outward, depth) = (cover.outward)(at);
            (outward.z > 0.0)
                .then(|| hard.cast(at + outward * size, -outward, size + depth.min(size)))?
                .map(|hit| hit - size)
        };
        let need = |point: usize| {
            let room = clearance(&posed, self.now[point]).filter(|&room| room < cover.clearance * size)?;
            let wanted = clearance(at_rest, head.points()[point]).map_or(f32::MAX, |rest| rest.min(KEPT * rest));
            Some((self.now[point], wanted.min(cover.clearance * size) - room))
        };
        let zone =
            head.skin.used().filter(|&point| !opening.inside[point] && opening.distance[point] < cover.zone * size);
        zone.filter_map(need).filter(|&(_, need)| need > 0.0).collect()
    }
}

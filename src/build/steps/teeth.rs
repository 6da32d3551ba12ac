//! `clear_teeth`: keeps a thickness of lip and cheek over the teeth.
//!
//! Lengths here are in half-widths of the mouth.

use glam::Vec3;

use super::Clay;
use crate::anatomy::Opening;
use crate::mesh::Nearest;
use crate::numeric::bump;
use crate::rig::Role;

/// How far behind the corners the centre of the arch of the teeth is.
const ARCH_CENTRE: f32 = 1.0;
/// How far from the lips, along the skin, the teeth may be in the way.
const ZONE: f32 = 1.6;
/// The skin keeps this much between it and the teeth, or `KEPT` of what it has at rest if that is less.
const CLEARANCE: f32 = 0.17;
const KEPT: f32 = 0.7;
/// The reach of each lift: wide, so that one tooth does not show as a lump.
const LIFT: f32 = 1.1;

impl Clay<'_> {
    pub(super) fn clear_teeth(&mut self, mouth: &Opening) {
        /// Many small lifts keep the two sides alike, whichever is lifted first.
        const ROUNDS: usize = 200;
        const STEP: f32 = 0.25;
        const TOLERANCE: f32 = 0.004;

        let (head, size) = (self.bench.head, mouth.half_width);
        let teeth = head.triangles(|role| matches!(role, Role::TeethUpper | Role::TeethLower | Role::Lining));
        let [Some(at_rest), Some(posed)] = [head.points(), &self.now].map(|points| Nearest::new(points, teeth.clone()))
        else {
            return;
        };
        let centre = mouth.centre - Vec3::Z * ARCH_CENTRE * size;
        let outward = |at: Vec3| (at - centre).with_y(0.0).normalize_or(Vec3::Z);
        // From a little outside the skin, in towards the arch's centre.
        let clearance = |teeth: &Nearest, at: Vec3| {
            let limit = (at - centre).with_y(0.0).length().min(size);
            teeth.cast(at + outward(at) * size, -outward(at), size + limit).map(|hit| hit - size)
        };
        let zone = head
            .skin
            .used()
            .filter(|&p| !mouth.inside[p] && mouth.distance[p] < ZONE * size && self.now[p].z > centre.z);
        let mut needs: Vec<(Vec3, f32)> = Vec::new();
        for point in zone {
            let wanted = clearance(&at_rest, head.points()[point]).map_or(f32::MAX, |rest| rest.min(KEPT * rest));
            let need = clearance(&posed, self.now[point]).map(|now| wanted.min(CLEARANCE * size) - now);
            needs.extend(need.filter(|&need| need > 0.0).map(|need| (self.now[point], need)));
        }
        let mut lifts: Vec<(Vec3, f32)> = Vec::new();
        for _ in 0..ROUNDS {
            let worst = needs.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|worst| worst.1 > TOLERANCE * size);
            let Some(&(at, need)) = worst else { break };
            needs.iter_mut().for_each(|other| other.1 -= STEP * need * bump(other.0.distance(at) / (LIFT * size)));
            lifts.push((at, STEP * need));
        }
        self.displace(|point, at| {
            if mouth.distance[point] > (ZONE + 2.0 * LIFT) * size {
                return Vec3::ZERO;
            }
            outward(at)
                * lifts.iter().map(|&(place, lift)| lift * bump(place.distance(at) / (LIFT * size))).sum::<f32>()
        });
    }
}

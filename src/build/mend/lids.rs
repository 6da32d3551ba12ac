//! Turns lids about the eyeball until their edges meet, and no further.

use glam::{Quat, Vec2, Vec3};

use super::Clay;
use super::flesh::{Contact, Flesh, worst};
use crate::anatomy::{Eyeball, Head, Opening};
use crate::mesh::Anchor;

/// Shut lids overlap by at least the first, so that no eye shows between their facets, and at most the second.
const OVERLAP_MM: [f32; 2] = [0.12, 0.3];
/// How far a shut upper lid stands in front of the lower. Outside these, the eye is seen from above or from below.
const LEAD_MM: [f32; 2] = [0.0, 0.5];
/// Lids with less of a gap are shut there, and must stay so.
const SHUT_MM: f32 = 0.5;
/// Nearer the corners than this share of the way, the edges run backward and may overlap by any amount.
const WIDEST: f32 = 0.85;
const TOLERANCE_MM: f32 = 0.03;
/// The push ends under the brow.
const REACH_MM: f32 = 20.0;
/// The upper lid does most of the closing, and so most of the giving way.
const UPPER_SHARE: f32 = 0.85;
const ROUNDS: usize = 6;

/// How the lids of one eye are to lie.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Uncrossed,
    Shut,
    /// Against each other as they do in these points. Correctives that each undo one control then add up exactly.
    Like(&'a [Vec3]),
}

pub(super) struct Closure<'a> {
    lids: &'a Opening,
    eye: &'a Eyeball,
    /// Places that face each other on the upper and the lower edge, and how far across they are.
    pairs: Vec<([Anchor; 2], f32)>,
    skin: Vec<usize>,
    upper: Vec<f32>,
    at_rest: Vec<Vec2>,
    mm: f32,
}

impl<'a> Closure<'a> {
    pub fn new(head: &Head, lids: &'a Opening, eye: &'a Eyeball, mm: f32) -> Self {
        let facing = |half: usize, across: f32| {
            lids.chains[half].windows(2).find_map(|facet| {
                let [from, to] = [facet[0], facet[1]].map(|point| lids.across[point as usize]);
                (from..to).contains(&across).then(|| Anchor::between(facet[0], facet[1], (across - from) / (to - from)))
            })
        };
        let places = lids.chains.iter().flat_map(|chain| &chain[1..chain.len() - 1]).map(|&p| lids.across[p as usize]);
        let pairs = places.filter_map(|across| Some(([facing(0, across)?, facing(1, across)?], across))).collect();
        let is_near =
            |&point: &usize| head.points()[point].distance(lids.centre) < lids.half_width + 2.0 * REACH_MM * mm;
        let upper = (0..head.roles.len()).map(|point| lids.upper_share(point)).collect();
        let skin = head.skin.used().filter(is_near).collect();
        let mut closure = Self { lids, eye, pairs, skin, upper, at_rest: Vec::new(), mm };
        closure.at_rest = closure.lie(head.points());
        closure
    }

    pub fn mend(&self, clay: &mut Clay, goal: Goal<'_>) {
        let (axis, mm) = (self.lids.axes[0], self.mm);
        let bounds = |(index, now): (usize, Vec2)| {
            let is_corner = self.pairs[index].1.abs() > WIDEST;
            let most = if is_corner { f32::MAX } else { self.at_rest[index].x.max(0.0) + OVERLAP_MM[1] * mm };
            match goal {
                Goal::Like(_) => [now; 2],
                Goal::Shut => {
                    let lead = if is_corner { [f32::MIN, f32::MAX] } else { LEAD_MM.map(|lead| lead * mm) };
                    [Vec2::new(OVERLAP_MM[0] * mm, lead[0]), Vec2::new(most, lead[1])]
                }
                Goal::Uncrossed => {
                    let least = if now.x > -SHUT_MM * mm { now.x.min(OVERLAP_MM[0] * mm) } else { f32::MIN };
                    [Vec2::new(least, f32::MIN), Vec2::new(most, f32::MAX)]
                }
            }
        };
        let like = if let Goal::Like(points) = goal { points } else { &clay.now };
        let bounds: Vec<[Vec2; 2]> = self.lie(like).into_iter().enumerate().map(bounds).collect();
        let flesh = Flesh { points: &self.skin, reach: REACH_MM * mm, bodies: Some((&self.upper, UPPER_SHARE)) };
        for _ in 0..ROUNDS {
            let lie = self.lie(&clay.now);
            let [up, out] = [0, 1].map(|way| {
                let contact = |index: usize| {
                    let (pair, now, [low, high]) = (self.pairs[index], lie[index], bounds[index]);
                    let (least, most) =
                        if way == 0 { (now.x - high.x, now.x - low.x) } else { (low.y - now.y, high.y - now.y) };
                    Contact { pushed: pair.0[0], against: Some(pair.0[1]), least, most }
                };
                (0..lie.len()).map(contact).collect::<Vec<_>>()
            });
            if !clay.goes_on(worst(&up).max(worst(&out)), TOLERANCE_MM * mm) {
                return;
            }
            let (up, out) = (flesh.solve(&clay.now, &up), flesh.solve(&clay.now, &out));
            for (point, arc) in up {
                let offset = clay.now[point] - self.eye.centre;
                let turn = axis * -arc / offset.reject_from_normalized(axis).length().max(0.5 * self.eye.radius);
                clay.now[point] += Quat::from_scaled_axis(turn) * offset - offset;
                clay.turns[point] += turn;
            }
            for (point, by) in out {
                let outward = (clay.now[point] - self.eye.centre).reject_from_normalized(axis).normalize_or_zero();
                clay.now[point] += outward * by;
            }
        }
    }

    /// For each pair, the arc by which the upper edge is below the lower (X), and how far it is in front (Y).
    fn lie(&self, points: &[Vec3]) -> Vec<Vec2> {
        let lie = |(places, _): &([Anchor; 2], f32)| {
            let [upper, lower] = places.map(|place| place.read(points) - self.eye.centre);
            let radii = [upper, lower].map(|offset| offset.reject_from_normalized(self.lids.axes[0]).length());
            let angle = self.lids.elevation(lower) - self.lids.elevation(upper);
            Vec2::new(angle * radii[0].midpoint(radii[1]), radii[0] - radii[1])
        };
        self.pairs.iter().map(lie).collect()
    }
}

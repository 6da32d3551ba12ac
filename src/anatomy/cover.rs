//! The lids as a cover over the eyeball: how much room they have, and the least lift that gives them enough.
//!
//! Lengths here are in half-widths of the eye.

use glam::{Mat3A, Vec3};

use super::{Eyeball, Head, Opening};
use crate::mesh::{Anchor, Nearest};
use crate::numeric::{bump, cover_needs, fall, smoothstep};
use crate::rig::Role;

/// The room that the face of a lid keeps over the eyeball: about 0.3 mm. Skin that starts with less keeps a share.
const CLEARANCE: f32 = 0.025;
const KEPT: f32 = 0.7;
/// How far along the skin the eyeball can be in the way, and how wide one lift is.
const ZONE: f32 = 1.1;
const REACH: f32 = 0.9;
/// A lid that is lifted further looks swollen, which is worse than what the lift mends.
const MOST_LIFT: f32 = 0.2;

pub(crate) struct Cover<'a> {
    head: &'a Head,
    lids: &'a Opening,
    eye: &'a Eyeball,
    ball: Nearest,
    /// Places all over the outer face of the lids, each with its lid and the share of a lift of that lid that it gets.
    spots: Vec<(Anchor, usize, f32)>,
}

/// For each spot, its room over the eyeball and whether it faces outward.
pub(crate) struct Room(Vec<(f32, bool)>);

/// For each spot, how far it must be lifted.
pub(crate) struct Needs(Vec<f32>);

impl<'a> Cover<'a> {
    /// For the left (0) or right (1) eye. `None` if it has no eyeball.
    pub fn new(head: &'a Head, side: usize) -> Option<Self> {
        /// Spots lie this far apart, so that the middle of a large facet clears the eye too.
        const SPACING: f32 = 0.1;
        /// A spot that gets less of a lift is at the edge or in a corner, where touching the eye is no fault.
        const LEAST_SHARE: f32 = 0.6;

        let features = head.features.as_ref()?;
        let (lids, eye) = (&features.lids[side], &features.eyes[side]);
        let ball = Nearest::new(head.points(), head.triangles(|role| role == Role::EYES[side]))?;
        let mut cover = Self { head, lids, eye, ball, spots: Vec::new() };
        let is_lid = |triangle: &&[u32; 3]| {
            triangle.iter().all(|&point| !lids.inside[point as usize])
                && triangle.iter().any(|&point| lids.distance[point as usize] < ZONE * lids.half_width)
        };
        let triangles = head.skin.triangles.iter().filter(is_lid);
        let spots = triangles.flat_map(|&triangle| Anchor::spread(head.points(), triangle, SPACING * lids.half_width));
        let on_lid = |spot: Anchor| {
            let half = usize::from(spot.parts().map(|(point, part)| lids.side[point] * part).sum::<f32>() < 0.0);
            (spot, half, spot.parts().map(|(point, part)| cover.share(point, half) * part).sum())
        };
        cover.spots = spots.map(on_lid).filter(|spot| spot.2 >= LEAST_SHARE).collect();
        Some(cover)
    }

    /// The points that the spots read, some more than once.
    pub fn points(&self) -> impl Iterator<Item = usize> {
        self.spots.iter().flat_map(|spot| spot.0.points).map(|point| point as usize)
    }

    /// The room with each point of the skin `at` a place, and the eyeball turned about its centre.
    pub fn room(&self, at: impl Fn(usize) -> Vec3, turned: Mat3A) -> Room {
        /// The cosine within which skin is the face of a lid, and not its margin.
        const FACING: f32 = 0.6;

        let back = turned.inverse();
        let room = |(spot, ..): &(Anchor, usize, f32)| {
            let corner = |corner: usize| at(spot.points[corner] as usize) - self.eye.centre;
            let (a, b, c) = (corner(0), corner(1), corner(2));
            let offset = a * spot.shares[0] + b * spot.shares[1] + c * spot.shares[2];
            let facing = (b - a).cross(c - a).normalize_or_zero().dot(offset.normalize_or_zero());
            (self.height(back * offset), facing > FACING)
        };
        Room(self.spots.iter().map(room).collect())
    }

    /// How far over the eyeball at rest an offset from its centre is. Very far, where it cannot matter.
    fn height(&self, offset: Vec3) -> f32 {
        let far = self.eye.reach + 2.0 * CLEARANCE * self.lids.half_width;
        let (way, height) = offset.normalize_and_length();
        let ball = (height < far).then(|| self.ball.cast(self.eye.centre + way * far, -way, far)).flatten();
        ball.map_or(f32::MAX, |hit| height + hit - far)
    }

    pub fn no_needs(&self) -> Needs {
        Needs(vec![0.0; self.spots.len()])
    }

    /// Adds what `now` lacks of the room at the `start`, in a pose that gets `share` of the lift.
    pub fn note(&self, needs: &mut Needs, start: &Room, now: &Room, share: f32) {
        let size = self.lids.half_width;
        for (index, need) in needs.0.iter_mut().enumerate() {
            let ((before, _), (room, faces_out)) = (start.0[index], now.0[index]);
            if faces_out && before > 0.0 {
                let lack = (KEPT * before).min(CLEARANCE * size) - room;
                *need = need.max((lack / (share * self.spots[index].2)).min(MOST_LIFT * size));
            }
        }
    }

    /// A smooth displacement of the skin that meets the needs, for the lids as `points` have them.
    pub fn lifts(&self, needs: &Needs, points: impl Fn(usize) -> Vec3) -> Vec<(usize, Vec3)> {
        const TOLERANCE: f32 = 0.002;

        let size = self.lids.half_width;
        let weight = |from: Vec3, to: Vec3| bump(from.distance(to) / (REACH * size));
        let lifts = [0, 1].map(|half| {
            let own = self.spots.iter().zip(&needs.0).filter(|(spot, need)| spot.1 == half && **need > 0.0);
            let place = |spot: &Anchor| spot.parts().map(|(point, part)| points(point) * part).sum();
            cover_needs(own.map(|(spot, &need)| (place(&spot.0), need)).collect(), weight, TOLERANCE * size)
        });
        let lift = |point: usize| {
            let at = points(point);
            let of_lid = |half: usize| {
                self.share(point, half) * lifts[half].iter().map(|&(place, by)| by * weight(place, at)).sum::<f32>()
            };
            (point, (at - self.eye.centre).normalize_or_zero() * (of_lid(0) + of_lid(1)).min(MOST_LIFT * size))
        };
        let near = self.head.skin.used().filter(|&point| self.lids.distance[point] < (ZONE + 2.0 * REACH) * size);
        near.map(lift).filter(|&(_, by)| by != Vec3::ZERO).collect()
    }

    /// The share of a lift of the upper (0) or lower (1) lid that a point gets. Both edges get the same small share,
    /// so shut lids stay shut, and the lifted lid thickens over them.
    fn share(&self, point: usize, half: usize) -> f32 {
        const EDGES: f32 = 0.35;
        const MARGIN: f32 = 0.08;

        let lids = self.lids;
        let own = [lids.upper_share(point), 1.0 - lids.upper_share(point)][half];
        let out =
            if lids.inside[point] { 0.0 } else { smoothstep(0.0, MARGIN, lids.distance[point] / lids.half_width) };
        (EDGES + (1.0 - EDGES) * own * out) * fall(0.7, 1.5, lids.across[point].abs())
    }
}

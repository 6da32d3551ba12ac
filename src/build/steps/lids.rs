//! Steps that turn the lids about the eyeball: `lids` and `close_lids`.

use glam::{Quat, Vec3};

use super::Clay;
use crate::anatomy::{Eyeball, Features, Opening, Profile};
use crate::numeric::fall;

/// For the upper and the lower lid, in half-widths of the eye along the skin: how much of it moves as one plate,
/// and where its pull on the skin ends.
const PLATE: [f32; 2] = [0.25, 0.12];
const REACH: [f32; 2] = [1.6, 1.4];

/// Shut lids overlap by this angle, about 0.15 mm, so that no sliver of eye shows between their facets.
const OVERLAP: f32 = 0.011;

/// How much of the way a closing lid also goes to the other's distance from the eye's centre. The upper lid stays a
/// little in front, as it does in life.
const SETTLE: f32 = 0.6;

impl Clay<'_> {
    /// Each lid goes a share of the way that is open at rest, wherever it is now.
    pub(super) fn turn_lids(&mut self, features: &Features, shares: [f32; 2]) {
        for (lids, eye) in features.lids.iter().zip(&features.eyes) {
            let gaps = gaps(lids, eye, self.bench.head.points(), 0.0);
            self.swing(lids, eye, &gaps, shares);
        }
    }

    pub(super) fn close_lids(&mut self, features: &Features, lower: f32, amount: f32) {
        for (lids, eye) in features.lids.iter().zip(&features.eyes) {
            let gaps = gaps(lids, eye, &self.now, OVERLAP);
            self.swing(lids, eye, &gaps, [(1.0 - lower) * amount, lower * amount]);
        }
    }

    fn swing(&mut self, lids: &Opening, eye: &Eyeball, gaps: &Profile, shares: [f32; 2]) {
        let axis = lids.axes[0];
        // A lid that opens keeps its distance from the eye.
        let travel =
            Profile::from_fn(|half, i| gaps.0[half][i] * Vec3::new(shares[half], shares[half].max(0.0) * SETTLE, 0.0));
        for point in self.bench.head.skin.used().filter(|&point| lids.distance[point] < REACH[0] * lids.half_width) {
            let [angle, outward, _] =
                lids.spread(&travel, point, |half, at| fall(PLATE[half], REACH[half], at)).to_array();
            if angle == 0.0 && outward == 0.0 {
                continue;
            }
            let offset = self.now[point] - eye.centre;
            let turned = Quat::from_axis_angle(axis, -angle) * offset;
            let mut moved = turned + turned.reject_from_normalized(axis).normalize_or_zero() * outward;
            // No skin that was clear of the cornea sinks into its way.
            let least = offset.length().min(eye.reach * 1.02);
            if moved.length() < least {
                moved = moved.normalize_or_zero() * least;
            }
            self.now[point] = eye.centre + moved;
            self.turns[point] -= axis * angle;
        }
    }
}

/// For each lid's edge, the angle up (X) and the distance outward (Y) to the other's, and `overlap` beyond.
fn gaps(lids: &Opening, eye: &Eyeball, points: &[Vec3], overlap: f32) -> Profile {
    let edges = lids.edges(points);
    let polar = |at: Vec3| {
        let offset = at - eye.centre;
        Vec3::new(lids.elevation(offset), offset.reject_from_normalized(lids.axes[0]).length(), 0.0)
    };
    Profile::from_fn(|half, station| {
        let beyond = Vec3::X * overlap * [-1.0, 1.0][half] * (1.0 - Profile::across(station).powi(8));
        polar(edges.0[1 - half][station]) - polar(edges.0[half][station]) + beyond
    })
}

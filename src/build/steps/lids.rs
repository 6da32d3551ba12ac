//! Steps that turn the lids about the eyeball: `lids` and `close_lids`.

use glam::{FloatExt, Mat3A, Quat, Vec3};

use super::Clay;
use crate::anatomy::{Cover, Eyeball, Features, Opening, Profile, STATIONS};
use crate::mesh::Pull;
use crate::numeric::{fall, smoothstep};

/// For the upper and the lower lid, in half-widths of the eye along the skin: how much of it moves as one plate, how
/// much further on the travel has halved, and where its pull on the skin ends.
const PLATE: [f32; 2] = [0.13, 0.16];
const HALVED: [f32; 2] = [0.26, 0.45];
const REACH: f32 = 1.4;

/// How far a margin goes along the skin, from the edge to where the lashes grow.
const MARGIN: f32 = 0.2;

/// Skin further off the eyeball than this, in half-widths of the eye, is brow or cheek and no longer lid.
const THICKNESS: f32 = 0.25;

/// Shut lids overlap by this angle, about 0.15 mm, so that no sliver of eye shows between their facets.
const OVERLAP: f32 = 0.011;

/// How much of the way a closing lid also goes to the other's distance from the eye's centre. The upper lid stays a
/// little in front, as it does in life.
const SETTLE: f32 = 0.6;

impl Clay<'_> {
    /// Each lid goes a share of the way that is open at rest, wherever it is now.
    pub(super) fn turn_lids(&mut self, features: &Features, shares: [f32; 2], sideways: f32) {
        for (lids, eye) in features.lids.iter().zip(&features.eyes) {
            let gaps = gaps(lids, eye, self.bench.head.points(), 0.0);
            self.swing(lids, eye, &gaps, shares);
            self.displace(|point, at| {
                let held = (1.0 - lids.root[point].powi(2)).max(0.0)
                    * fall(MARGIN, 1.0, lids.distance[point] / lids.half_width);
                Quat::from_rotation_y(sideways.to_radians() * held) * (at - eye.centre) - (at - eye.centre)
            });
        }
    }

    pub(super) fn close_lids(&mut self, features: &Features, lower: f32, amount: f32) {
        let before = self.now.clone();
        for (lids, eye) in features.lids.iter().zip(&features.eyes) {
            let gaps = gaps(lids, eye, &self.now, OVERLAP);
            self.swing(lids, eye, &gaps, [(1.0 - lower) * amount, lower * amount]);
            self.flatten_margins(lids, eye, amount);
            self.clear_cornea(lids, eye, amount);
        }
        self.iron(features, &before);
        for (side, (lids, eye)) in features.lids.iter().zip(&features.eyes).enumerate() {
            if amount >= 1.0 {
                self.close_chinks(lids, eye);
            }
            Cover::new(self.bench.head, side).iter().for_each(|cover| self.clear_every_gaze(cover, &before, amount));
        }
    }

    /// Closes what can still be seen through: over a lower lid that stands out in front of the upper, and between
    /// coarse lids, of which each bends where the other is straight.
    fn close_chinks(&mut self, lids: &Opening, eye: &Eyeball) {
        let behind = over_facets(lids, 0, gaps(lids, eye, &self.now, 0.0).0[0].map(|gap| gap.y.max(0.0)));
        let outward = Profile::from_fn(|half, station| Vec3::Y * if half == 0 { behind[station] } else { 0.0 });
        self.displace(|point, at| {
            let way = (at - eye.centre).reject_from_normalized(lids.axes[0]).normalize_or_zero();
            way * lids.spread(&outward, point, |_, distance| fall(0.0, 2.5 * MARGIN, distance)).y
        });
        for (half, up) in [(1, 1.0), (0, -1.0)] {
            let gaps = gaps(lids, eye, &self.now, 0.5 * OVERLAP);
            let turn = |station: usize| (gaps.0[half][station].x * up).max(0.0) * up;
            self.carry_lids(lids, eye, &Profile::from_fn(|own, i| Vec3::X * if own == half { turn(i) } else { 0.0 }));
        }
    }

    /// Evens out what closing has done to the lids, most at the corners, where a steep edge would crinkle them.
    fn iron(&mut self, features: &Features, before: &[Vec3]) {
        /// In half-widths of the eye: over what length, in the middle of a lid and at its corners.
        const OVER: [f32; 2] = [0.02, 0.22];

        let pull = |point: usize| {
            let is_free = |lids: &&Opening| {
                !lids.inside[point] && lids.distance[point] > 0.0 && lids.distance[point] < REACH * lids.half_width
            };
            features.lids.iter().find(is_free).map_or(Pull::Pinned, |lids| {
                let corner = smoothstep(0.4, 0.9, lids.across[point].abs());
                Pull::Within(OVER[0].lerp(OVER[1], corner) * lids.half_width)
            })
        };
        // The lids are shut without this, so a skin that cannot be solved on is left as it is.
        let even = self.bench.head.skin.smooth(|point| (pull(point), (self.now[point] - before[point]).to_array()));
        for (point, by) in even.into_iter().flatten().enumerate().filter(|(point, _)| pull(*point) != Pull::Pinned) {
            self.now[point] = before[point] + Vec3::from_array(by);
        }
    }

    /// Thickens the lids where the cornea would come through them, wherever it turns to while they close.
    fn clear_every_gaze(&mut self, cover: &Cover<'_>, before: &[Vec3], amount: f32) {
        let range = self.bench.plan.spec.bones.eye_range;
        let (start, mut needs) = (cover.room(|point| before[point], Mat3A::IDENTITY), cover.no_needs());
        for yaw in [-range.right, -0.5 * range.right, 0.0, 0.5 * range.left, range.left] {
            for pitch in [-range.down, 0.0, range.up] {
                let [yaw, pitch] = [yaw, pitch].map(|degrees| degrees.to_radians() * amount);
                let turned = Mat3A::from_rotation_y(yaw) * Mat3A::from_rotation_x(-pitch);
                cover.note(&mut needs, &start, &cover.room(|point| self.now[point], turned), 1.0);
            }
        }
        cover.lifts(&needs, |point| self.now[point]).into_iter().for_each(|(point, by)| self.now[point] += by);
    }

    /// A margin has thickness, and its front may lead its edge. This turns back what does, so shut lids lie face to
    /// face and neither comes through the other.
    fn flatten_margins(&mut self, lids: &Opening, eye: &Eyeball, amount: f32) {
        /// Radians over which the flattening sets in.
        const SOFTNESS: f32 = 0.03;

        let edges = lids.edges(&self.now);
        for point in self.bench.head.skin.used().filter(|&point| !lids.inside[point] && lids.distance[point] > 0.0) {
            let up = 2.0 * lids.upper_share(point) - 1.0;
            let weight = up * amount * fall(MARGIN, 3.0 * MARGIN, lids.distance[point] / lids.half_width);
            let (offset, edge) = (self.now[point] - eye.centre, edges.at(usize::from(up < 0.0), lids.across[point]));
            let lead = (lids.elevation(edge - eye.centre) - lids.elevation(offset)) * up.signum();
            if weight != 0.0 && lead > -SOFTNESS {
                let back = if lead < SOFTNESS { (lead + SOFTNESS).powi(2) / (4.0 * SOFTNESS) } else { lead };
                self.now[point] = eye.centre + Quat::from_axis_angle(lids.axes[0], -back * weight) * offset;
            }
        }
    }

    /// Lifts the seam of shut lids to the height of the cornea, which would otherwise show in it as the eye turns.
    fn clear_cornea(&mut self, lids: &Opening, eye: &Eyeball, amount: f32) {
        /// The margins have thickness, and their own covers the rest.
        const SHARE: f32 = 0.6;

        let edges = lids.edges(&self.now);
        let seam = edges.at(0, 0.0).midpoint(edges.at(1, 0.0));
        let lift = (eye.reach - seam.distance(eye.centre)).max(0.0) * SHARE * amount;
        self.displace(|point, at| {
            let weight =
                fall(0.0, 1.1, lids.distance[point] / lids.half_width) * fall(0.6, 1.4, lids.across[point].abs());
            (at - eye.centre).normalize_or_zero() * lift * weight
        });
    }

    /// 1 on the lids, and less on a brow that is near them along the skin but hangs well off the eyeball.
    fn is_lid(&self, lids: &Opening, eye: &Eyeball, point: usize) -> f32 {
        let height = (self.bench.head.points()[point].distance(eye.centre) - eye.radius) / lids.half_width;
        1.0 - smoothstep(THICKNESS, 4.0 * THICKNESS, height)
            * smoothstep(MARGIN, 0.7, lids.distance[point] / lids.half_width)
    }

    /// Each lid goes its share of the way across the gaps.
    fn swing(&mut self, lids: &Opening, eye: &Eyeball, gaps: &Profile, shares: [f32; 2]) {
        let travel = Profile::from_fn(|half, station| {
            // The distance is evened out along the lid, or each kink of the other lid would show as a ridge on this.
            let across = Profile::across(station);
            let outward = gaps.blurred(half, across, 0.3).y * (1.0 - across * across) * SETTLE;
            // A lid that opens keeps its distance from the eye.
            Vec3::new(gaps.0[half][station].x * shares[half], outward * shares[half].max(0.0), 0.0)
        });
        self.carry_lids(lids, eye, &travel);
    }

    /// `travel` has the angle up (X) and the distance outward (Y) that each edge goes.
    fn carry_lids(&mut self, lids: &Opening, eye: &Eyeball, travel: &Profile) {
        let axis = lids.axes[0];
        let falloff = |half: usize, at: f32| {
            fall(PLATE[half], REACH, at) / (1.0 + ((at - PLATE[half]).max(0.0) / HALVED[half]).powi(2))
        };
        for point in self.bench.head.skin.used().filter(|&point| lids.distance[point] < REACH * lids.half_width) {
            let [angle, outward, _] = (lids.spread(travel, point, falloff) * self.is_lid(lids, eye, point)).to_array();
            if angle == 0.0 && outward == 0.0 {
                continue;
            }
            let offset = self.now[point] - eye.centre;
            let turned = Quat::from_axis_angle(axis, -angle) * offset;
            let mut moved = turned + turned.reject_from_normalized(axis).normalize_or_zero() * outward;
            // Skin that the lid draws after it slides down the slope of the socket and onto the eyeball. Turned at
            // its own distance, it would fill the socket.
            let drawn = -angle * (2.0 * lids.upper_share(point) - 1.0) * offset.reject_from_normalized(axis).length();
            let height = (offset.length() - eye.reach.max(eye.radius)).max(0.0);
            let slope = height * height / (height + THICKNESS * lids.half_width);
            let way_down = (2.0 * drawn / lids.distance[point].max(MARGIN * lids.half_width)).max(-0.5);
            moved -= moved.normalize_or_zero()
                * slope
                * (1.0 - (-way_down).exp())
                * (1.0 - fall(0.0, 2.0 * MARGIN, lids.distance[point] / lids.half_width));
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

/// At each station, the most that is needed anywhere on its facet of the edge, since only the facet's ends can move.
fn over_facets(lids: &Opening, half: usize, needs: [f32; STATIONS]) -> [f32; STATIONS] {
    let (mut most, step) = (needs, Profile::across(1) - Profile::across(0));
    for facet in lids.chains[half].windows(2) {
        let [from, to] = [facet[0], facet[1]].map(|point| lids.across[point as usize]);
        let on_facet = || (0..STATIONS).filter(|&i| (from - step..=to + step).contains(&Profile::across(i)));
        let need = on_facet().map(|station| needs[station]).fold(0.0, f32::max);
        on_facet().for_each(|station| most[station] = most[station].max(need));
    }
    most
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

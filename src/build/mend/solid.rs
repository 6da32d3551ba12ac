//! Puts teeth, gums or an eyeball back under the skin, where they have come out and can be seen.

use glam::Vec3;

use super::flesh::{Contact, Flesh, worst};
use super::{Clay, Press};
use crate::anatomy::{Eyeball, Head, Opening};
use crate::mesh::{Anchor, Nearest};
use crate::numeric::smoothstep;
use crate::rig::Role;

/// Less than the tip of a tooth is wide.
const SPACING_MM: f32 = 1.5;
/// Skin slides about this far over a tooth that is out at rest, which is then left as far out.
const SLIDE_MM: f32 = 8.0;
/// No solid is thicker.
const THICKEST_MM: f32 = 30.0;
/// Gums that a shape has carried this far are the part that is out of place, and not the skin.
const CARRIED_MM: f32 = 2.0;
/// An impaled lip is mended from this depth on.
const IMPALED_MM: f32 = 0.5;
const ROUNDS: usize = 12;
/// Straight on, from either side, from above and from below.
pub(super) const VIEWS: [[f32; 3]; 7] = [
    [0.0, 0.0, 1.0],
    [0.64, 0.0, 0.77],
    [-0.64, 0.0, 0.77],
    [0.98, 0.0, 0.17],
    [-0.98, 0.0, 0.17],
    [0.0, 0.5, 0.87],
    [0.0, -0.7, 0.7],
];

pub(super) struct Solid<'a> {
    head: &'a Head,
    triangles: Vec<[u32; 3]>,
    /// Without one it is the middle of the bounds, which the jaw moves.
    centre: Option<Vec3>,
    /// For teeth, which may go through the edge of a lip.
    mouth: Option<&'a Opening>,
    /// With the lining, since that hides things too.
    skin: Vec<[u32; 3]>,
    /// Places on the outer skin, each with how far the solid is out near it at rest.
    spots: Vec<(Anchor, f32)>,
    /// Skin counts if the cosine between its normal and the way out is over this.
    facing: f32,
    /// The thickness of skin that is left over the solid, and how wide a lift is: too wide to show as a lump.
    cover: f32,
    reach: f32,
    mm: f32,
}

/// A spot that is inside the solid.
struct Sunk {
    spot: usize,
    outward: Vec3,
    depth: f32,
    /// Where the way out leaves the solid.
    exit: Anchor,
    /// 1 or -1 on the edge of an upper or a lower lip that has gone back through its own teeth.
    lip: Option<f32>,
}

impl<'a> Solid<'a> {
    /// A tongue that is put out between the lips is left there.
    pub fn teeth(head: &'a Head, mouth: &'a Opening, mm: f32) -> Self {
        /// The skin that they can reach, towards -X, -Y and -Z and towards +X, +Y and +Z.
        const AROUND_MM: [Vec3; 2] = [Vec3::new(30.0, 45.0, 5.0), Vec3::new(30.0, 10.0, 30.0)];

        let triangles = head.triangles(|role| matches!(role, Role::TeethUpper | Role::TeethLower | Role::Lining));
        let [low, high] = bounds(head.points(), &triangles);
        let is_near = |at: Vec3| (at.cmpge(low - AROUND_MM[0] * mm) & at.cmple(high + AROUND_MM[1] * mm)).all();
        let (skin, spots) = Default::default();
        Self {
            head,
            triangles,
            centre: None,
            mouth: Some(mouth),
            skin,
            spots,
            facing: 0.2,
            cover: 0.4 * mm,
            reach: 30.0 * mm,
            mm,
        }
        .under(is_near)
    }

    pub fn eyeball(head: &'a Head, role: Role, eye: &Eyeball, lids: &Opening, mm: f32) -> Self {
        let (triangles, centre) = (head.triangles(|other| other == role), Some(eye.centre));
        let is_near = |at: Vec3| at.distance(eye.centre) < eye.radius + lids.half_width;
        let (skin, spots) = Default::default();
        Self { head, triangles, centre, mouth: None, skin, spots, facing: 0.7, cover: 0.2 * mm, reach: 16.0 * mm, mm }
            .under(is_near)
    }

    fn under(mut self, is_near: impl Fn(Vec3) -> bool) -> Self {
        let (head, points) = (self.head, self.head.points());
        self.skin =
            head.skin.triangles.iter().filter(|t| t.iter().any(|&p| is_near(points[p as usize]))).copied().collect();
        let outer = self.skin.iter().filter(|t| t.iter().all(|&point| head.is_outer_skin(point as usize)));
        self.spots = outer.flat_map(|&t| Anchor::spread(points, t, SPACING_MM * self.mm)).map(|s| (s, 0.0)).collect();
        let Some(solid) = Nearest::new(points, self.triangles.clone()) else { return self };
        let sunk = self.sunk(points, &solid, self.centre_in(points));
        let sunk: Vec<(Vec3, f32)> =
            sunk.iter().map(|sunk| (self.spots[sunk.spot].0.read(points), sunk.depth)).collect();
        for (spot, at_rest) in &mut self.spots {
            let near = sunk.iter().filter(|(place, _)| place.distance(spot.read(points)) < SLIDE_MM * self.mm);
            *at_rest = near.map(|&(_, depth)| depth).fold(0.0, f32::max);
        }
        self
    }

    /// With `is_one_shape`, gums that the shape has carried out through the skin go back in, and the skin stays.
    pub fn mend(&self, clay: &mut Clay, is_one_shape: bool) {
        let (head, centre) = (self.head, self.centre_in(&clay.now));
        let skin: Vec<usize> = head.skin.used().collect();
        let gums: Vec<usize> = (0..head.roles.len()).filter(|&point| head.roles[point] == Role::Lining).collect();
        let Some(mut solid) = Nearest::new(&clay.now, self.triangles.clone()) else { return };
        for round in 0..ROUNDS {
            let is_carried = |sunk: &Sunk| {
                let travel = sunk.exit.read(&clay.now).distance(sunk.exit.read(head.points()));
                is_one_shape
                    && head.roles[sunk.exit.points[0] as usize] == Role::Lining
                    && travel > CARRIED_MM * self.mm
            };
            let mut sunk = self.sunk(&clay.now, &solid, centre);
            let is_deep = sunk.iter().any(|sunk| sunk.lip.is_some() && sunk.depth > IMPALED_MM * self.mm);
            sunk.retain(|sunk| sunk.lip.is_none() || is_deep || round > 0);
            let moves_gums = !sunk.is_empty() && sunk.iter().all(is_carried);
            sunk.retain(|sunk| moves_gums || !is_carried(sunk));
            let contact = |sunk: &Sunk| {
                let (spot, at_rest) = self.spots[sunk.spot];
                let least = sunk.depth - at_rest + if at_rest > 0.0 { 0.0 } else { self.cover };
                Contact { pushed: if moves_gums { sunk.exit } else { spot }, against: None, least, most: f32::MAX }
            };
            let contacts: Vec<Contact> = sunk.iter().map(contact).collect();
            if round == 0 {
                let press = |(sunk, contact): (&Sunk, &Contact)| {
                    let slide = Vec3::Y.reject_from_normalized(sunk.outward).normalize_or_zero();
                    Some(Press { against: sunk.exit, ..Press::of(contact, sunk.outward, slide)? })
                };
                clay.presses = sunk.iter().zip(&contacts).filter_map(press).collect();
            }
            if !clay.goes_on(worst(&contacts), 0.5 * self.cover) {
                return;
            }
            let (points, sign) = if moves_gums { (&gums, -1.0) } else { (&skin, 1.0) };
            // One lip that is impaled comes forward without the other.
            let lip = sunk.iter().map(|sunk| sunk.lip).reduce(|a, b| a.filter(|_| a == b)).flatten().zip(self.mouth);
            let share = |point: usize| lip.map_or(1.0, |(up, mouth)| smoothstep(-0.55, 0.3, mouth.side[point] * up));
            for (point, by) in (Flesh { points, reach: self.reach, bodies: None }).solve(&clay.now, &contacts) {
                let outward = (clay.now[point] - centre).normalize_or_zero();
                clay.now[point] += outward * by * sign * share(point);
            }
            if let Some(moved) = moves_gums.then(|| Nearest::new(&clay.now, self.triangles.clone())).flatten() {
                solid = moved;
            }
        }
    }

    /// A spot on the edge of a lip, if it is further behind the front of its own teeth than a pressed lip goes.
    fn impaled(&self, points: &[Vec3], solid: &Nearest, centre: Vec3, index: usize) -> Option<Sunk> {
        /// How far along the skin the red of a lip goes, and how far it may wrap round a tooth.
        const RED_MM: f32 = 10.0;
        const PRESSED_MM: f32 = 1.0;
        /// The edge faces the other lip within 57 degrees.
        const EDGE_ON: f32 = 0.55;

        let (mouth, spot) = (self.mouth?, &self.spots[index].0);
        let (point, at) = (spot.points[0] as usize, spot.read(points));
        let up = mouth.side[point].signum();
        if mouth.distance[point] > RED_MM * self.mm || normal(points, spot).y * up > -EDGE_ON {
            return None;
        }
        let (outward, far) = ((at - centre).with_y(0.0).try_normalize()?, THICKEST_MM * self.mm);
        let front = far - solid.cast(at + outward * far, -outward, far)?;
        let (exit, depth) = (solid.to(at + outward * front).0, front - PRESSED_MM * self.mm);
        let own = if up > 0.0 { Role::TeethUpper } else { Role::TeethLower };
        (depth > 0.0 && self.head.roles[exit.points[0] as usize] == own).then_some(Sunk {
            spot: index,
            outward,
            depth,
            exit,
            lip: Some(up),
        })
    }

    fn centre_in(&self, points: &[Vec3]) -> Vec3 {
        self.centre.unwrap_or_else(|| {
            let [low, high] = bounds(points, &self.triangles);
            low.midpoint(high)
        })
    }

    /// The spots that are in the solid, where that can be seen.
    fn sunk(&self, points: &[Vec3], solid: &Nearest, centre: Vec3) -> Vec<Sunk> {
        /// Past a crossing, and far less than the thickness of anything.
        const STEP_MM: f32 = 0.005;

        let inside = |(index, (spot, _)): (usize, &(Anchor, f32))| {
            let at = spot.read(points);
            let outward = (at - centre).try_normalize().filter(|way| normal(points, spot).dot(*way) > self.facing)?;
            // Teeth stand inside gums, and gums are open shells, so it is the balance of crossings that tells inside.
            let (mut winding, mut depth, mut last) = (0, 0.0, None);
            while let Some(on) = solid.cast(at + outward * depth, outward, THICKEST_MM * self.mm - depth) {
                let exit = solid.to(at + outward * (depth + on)).0;
                let leaves = normal(points, &exit).dot(outward) > 0.0;
                depth += on + STEP_MM * self.mm;
                winding += if leaves { 1 } else { -1 };
                last = if leaves { Some(Sunk { spot: index, outward, depth, exit, lip: None }) } else { last };
                if depth > THICKEST_MM * self.mm {
                    break;
                }
            }
            last.filter(|_| winding > 0)
        };
        let either = |spot| inside(spot).or_else(|| self.impaled(points, solid, centre, spot.0));
        let mut sunk: Vec<Sunk> = self.spots.iter().enumerate().filter_map(either).collect();
        let Some(skin) = (!sunk.is_empty()).then(|| Nearest::new(points, self.skin.clone())).flatten() else {
            return sunk;
        };
        sunk.retain(|sunk| {
            let (from, normal) = (sunk.exit.read(points), normal(points, &self.spots[sunk.spot].0));
            sunk.lip.is_some()
                || VIEWS
                    .map(Vec3::from)
                    .iter()
                    .any(|&view| view.dot(normal) > 0.0 && skin.cast(from, view, f32::MAX).is_none())
        });
        sunk
    }
}

pub(super) fn normal(points: &[Vec3], place: &Anchor) -> Vec3 {
    let [a, b, c] = place.points.map(|point| points[point as usize]);
    (b - a).cross(c - a).normalize_or_zero()
}

fn bounds(points: &[Vec3], triangles: &[[u32; 3]]) -> [Vec3; 2] {
    let corners = triangles.as_flattened().iter().map(|&point| points[point as usize]);
    corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)])
}

//! The skin in three regions that are searched apart: round the mouth, and round each eye.

use glam::{Vec3, Vec3A};

use super::subject::{SIDES, Subject};
use crate::anatomy::Opening;
use crate::mesh::corners;
use crate::rig::Role;

/// In eye spacings from between the eyes: how far the regions reach to the sides, down, back and up. That takes in the
/// throat and the forehead, and leaves out the ears and the body.
const WIDE: f32 = 1.15;
const DOWN: f32 = 2.4;
const BACK: f32 = 0.9;
const UP: f32 = 1.0;
/// The eyes' regions give way to the mouth's halfway down the nose, and each overlaps the others by `SHARED`.
const WAIST: f32 = 0.35;
const SHARED: f32 = 0.07;

/// A whole head is within this of the eyes, and skin that is further along the surface is a loose piece, such as an ear.
const HEAD: f32 = 3.0;
const JOINED: f32 = 5.0;

const MOUTH: [Role; 4] = [Role::TeethUpper, Role::TeethLower, Role::Lining, Role::Tongue];

pub(super) struct Region<'a> {
    /// `mouth`, `left` or `right`.
    pub site: &'static str,
    pub opening: &'a Opening,
    pub triangles: Vec<[u32; 3]>,
    /// What fills the opening, and so hides the skin behind it.
    pub filling: Vec<[u32; 3]>,
    /// The rest of the head's skin, which closes the region off from behind.
    pub beyond: Vec<[u32; 3]>,
}

pub(super) fn regions<'a>(subject: &'a Subject<'a>) -> Vec<Region<'a>> {
    let (origin, spacing) = (subject.face.origin(), subject.face.eye_spacing());
    let region = |site, opening: &'a Opening, roles: &[Role], [left, right]: [f32; 2], [bottom, top]: [f32; 2]| {
        let within = |by: Vec3| (right..left).contains(&by.x) && (bottom..top).contains(&by.y) && by.z > -BACK;
        let filling = subject.opaque(|point| roles.contains(&subject.head.roles[point]));
        let (triangles, mut beyond): (Vec<_>, Vec<_>) = subject.skin(|_| true).into_iter().partition(|triangle| {
            let is_joined = |point: usize| opening.distance[point] < JOINED * spacing;
            triangle.iter().any(|&p| is_joined(p as usize) && within((subject.points()[p as usize] - origin) / spacing))
        });
        beyond.retain(|triangle| subject.points()[triangle[0] as usize].distance(origin) < HEAD * spacing);
        Region { site, opening, triangles, filling, beyond }
    };
    let regions = [
        region("mouth", &subject.mouth, &MOUTH, [WIDE, -WIDE], [-DOWN, SHARED - WAIST]),
        region(SIDES[0], &subject.lids[0], &[Role::EyeLeft], [WIDE, -SHARED], [-SHARED - WAIST, UP]),
        region(SIDES[1], &subject.lids[1], &[Role::EyeRight], [SHARED, -WIDE], [-SHARED - WAIST, UP]),
    ];
    regions.into_iter().filter(|region| !region.triangles.is_empty()).collect()
}

/// Where a region is, in a sentence.
pub(super) fn place(site: &str) -> String {
    if SIDES.contains(&site) { format!("round the {site} eye") } else { "round the mouth".into() }
}

/// A triangle's normal, times twice its area.
#[inline]
pub(super) fn facing(points: &[Vec3], triangle: &[u32; 3]) -> Vec3A {
    let [a, b, c] = corners(points, triangle);
    (b - a).cross(c - a)
}

/// For a triangle that faced `rest`, the share of its area that faces that way still.
pub(super) fn kept_area(now: Vec3A, rest: Vec3A) -> f32 {
    now.dot(rest) / rest.length_squared().max(f32::MIN_POSITIVE)
}

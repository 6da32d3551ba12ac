//! Where a miss matters: on what is seen, and most where it would open a shut eye or mouth, or let an eyeball through.

use glam::{Affine3A, Quat, Vec3};

use super::fit::Contact;
use crate::anatomy::{Head, Wall};
use crate::mesh::Anchor;
use crate::rig::Role;

/// How much a point counts in any pose.
pub(super) fn care(head: &Head, point: usize, mm: f32) -> f32 {
    const EDGE_MM: f32 = 2.0;
    /// This far in front of the hinge, the face ends and the side of the head begins.
    const SIDE_MM: f32 = 15.0;

    let mut openings = head.features.iter().flat_map(|features| features.openings());
    let is_in_front = head.points()[point].z > head.landmarks["jaw_hinge"].z + SIDE_MM * mm;
    match head.roles[point] {
        Role::Skin if openings.any(|opening| opening.distance[point] < EDGE_MM * mm) => 1.5,
        Role::Skin if head.is_outer_skin(point) && is_in_front => 1.0,
        Role::Follower => 0.7,
        _ => 0.6,
    }
}

/// What one pose asks of a point besides.
#[derive(Clone, Copy, Default)]
pub(super) struct Demand {
    /// Times its usual care.
    pub boost: Option<f32>,
    pub contact: Contact,
}

/// For each point of a pose in which the jaw has this motion.
pub(super) fn demands(head: &Head, walls: &[Wall], posed: &[Vec3], jaw: &Affine3A, mm: f32) -> Vec<Demand> {
    /// Edges that rest nearer than the first are shut at rest, and stay so within the second of that.
    const SHUT_MM: [f32; 2] = [2.5, 0.7];
    /// Others are shut when no more than this share of their gap is left.
    const CLOSED: f32 = 0.35;
    /// Lips that are shut over a jaw that is open by so many degrees have come a long way to meet.
    const OPEN_DEGREES: f32 = 5.0;
    /// The boosts of edges that have come together, of those that only stay so, and of a lid on its eyeball.
    const BOOSTS: [f32; 3] = [10.0, 2.0, 2.0];
    /// A lid is this thick, with the bulge of the cornea under it.
    const LID_MM: f32 = 5.0;
    /// Where the lining is this near to the outer skin, each may miss only away from the other.
    const WALL_MM: f32 = 3.0;

    let (mut all, rest) = (vec![Demand::default(); posed.len()], head.points());
    let Some(features) = &head.features else { return all };
    for (eye, lids) in features.eyes.iter().zip(&features.lids) {
        let is_lid = |point: usize| {
            head.is_outer_skin(point) || head.skin.has(point) && lids.distance[point] < 0.5 * LID_MM * mm
        };
        for point in (0..posed.len()).filter(|&point| posed[point].distance(rest[point]) > 0.2 * mm && is_lid(point)) {
            let (out, distance) = (posed[point] - eye.centre).normalize_and_length();
            if distance < eye.radius + LID_MM * mm {
                all[point] = Demand { boost: Some(BOOSTS[2]), contact: Contact::Over(out) };
            }
        }
    }
    for Wall { point, front, .. } in walls.iter().filter(|wall| posed[wall.point].distance(rest[wall.point]) > mm) {
        let (inward, thickness) = (posed[*point] - front.read(posed)).normalize_and_length();
        if thickness < WALL_MM * mm {
            all[*point] = Demand { boost: Some(BOOSTS[2]), contact: Contact::Over(inward) };
            front.parts().for_each(|(outer, _)| all[outer].contact = Contact::Over(-inward));
        }
    }
    let is_open = Quat::from_affine3a(jaw).angle_between(Quat::IDENTITY).to_degrees() > OPEN_DEGREES;
    for opening in features.openings().into_iter().filter(|opening| !opening.is_sealed()) {
        for (own, other) in [(0, 1), (1, 0)].map(|(own, other)| (&opening.chains[own], &opening.chains[other])) {
            for point in own.iter().map(|&point| point as usize) {
                let [before, now] = [rest, posed].map(|at| Anchor::on_chain(other, at, at[point]).1 / mm);
                let (was_shut, is_mouth) = (before < SHUT_MM[0], std::ptr::eq(opening, &features.mouth));
                if now < if was_shut { before + SHUT_MM[1] } else { CLOSED * before } {
                    let has_come = !was_shut || is_open && is_mouth;
                    all[point] = Demand { boost: Some(BOOSTS[usize::from(!has_come)]), contact: Contact::Shut };
                }
            }
        }
    }
    all
}

//! Ties together points of different parts that share a place without being welded, so that no crack opens there.

use std::collections::HashMap;

use super::Root;
use crate::anatomy::Head;
use crate::mesh::{Anchor, place_key};
use crate::rig::Role;

/// Each point that shares its place with one of a firmer part, rooted on that one.
pub(super) fn stitches(head: &Head) -> Vec<(usize, Root)> {
    let used = || (0..head.roles.len()).filter(|&point| !head.weld.is_stray(point));
    let points = || used().filter_map(|point| Some((point, firmness(head.roles[point])?)));
    let mut firmest = HashMap::new();
    for (point, own) in points() {
        let known = firmest.entry(place_key(head.points()[point])).or_insert((point, own));
        *known = if own > known.1 { (point, own) } else { *known };
    }
    let stitch = |(point, own): (usize, u8)| {
        let (other, firm) = firmest[&place_key(head.points()[point])];
        // A follower on the skin has a root there already, which knows one lip or lid from the other.
        let is_rooted = head.roles[point] == Role::Follower && head.roles[other] == Role::Skin;
        (firm > own && !is_rooted).then(|| (point, Root::at(Anchor::between(other as u32, other as u32, 0.0))))
    };
    points().filter_map(stitch).collect()
}

/// Parts that are as firm as each other are not tied, since they meet by touching. An eyeball slides under whatever
/// touches it.
fn firmness(role: Role) -> Option<u8> {
    match role {
        Role::EyeLeft | Role::EyeRight => None,
        Role::Follower => Some(0),
        Role::Skin => Some(1),
        Role::Tongue => Some(2),
        Role::Lining => Some(3),
        Role::TeethUpper | Role::TeethLower | Role::Rigid => Some(4),
    }
}

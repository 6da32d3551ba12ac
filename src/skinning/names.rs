//! A name for a joint, from the part of the face that it holds.

use glam::Vec3;

use crate::anatomy::Head;
use crate::rig::Role;

/// `point` is one that it holds firmly.
pub(super) fn name_at(head: &Head, point: usize, pivot: Vec3) -> String {
    /// In eye spacings: a joint this near the midline has no side.
    const MIDDLE: f32 = 0.08;

    let aside = (pivot.x - head.midline) / head.spacing;
    let side = if aside.abs() < MIDDLE { "" } else { ["_right", "_left"][usize::from(aside > 0.0)] };
    format!("{}{side}", part(head, point, aside.abs()))
}

fn part(head: &Head, point: usize, aside: f32) -> &'static str {
    let Some(features) = &head.features else { return "skin" };
    let (at, mouth) = (head.points()[point], &features.mouth);
    let lids = &features.lids[usize::from(at.x < head.midline)];
    // All lengths from here on are in eye spacings.
    let above = |height: f32| (at.y - height) / head.spacing;
    let from = |place: Vec3| at.distance(place) / head.spacing;
    let [to_lids, to_lips] = [lids, mouth].map(|opening| opening.distance[point] / head.spacing);
    let is_skin = head.roles[point] == Role::Skin;
    match head.roles[point] {
        Role::Tongue => "tongue",
        Role::Lining | Role::TeethUpper | Role::TeethLower => "mouth",
        _ if is_skin && to_lips < 0.25 && mouth.across[point].abs() > 0.85 => "mouth_corner",
        _ if is_skin && to_lips < 0.25 => ["lip_lower", "lip_upper"][usize::from(mouth.side[point] > 0.0)],
        _ if is_skin && mouth.inside[point] => "mouth",
        _ if is_skin && to_lids < 0.16 => ["lid_lower", "lid_upper"][usize::from(lids.side[point] > 0.0)],
        _ if !is_skin && from(lids.centre) < 0.3 => ["lid_lower", "lid_upper"][usize::from(above(lids.centre.y) > 0.0)],
        _ if above(lids.centre.y) > 0.65 => "forehead",
        _ if above(lids.centre.y) > 0.0 => "brow",
        _ if aside < 0.3 && above(mouth.centre.y) > 0.25 => "nose",
        _ if above(head.landmarks["chin"].y) < -0.2 => "throat",
        _ if aside < 0.45 && above(mouth.centre.y) < 0.0 => "chin",
        _ if above(mouth.centre.y) < -0.2 => "jowl",
        _ => "cheek",
    }
}

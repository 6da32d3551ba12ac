//! Names for joints, from the parts of the face that they hold.

use glam::Vec3;

use crate::anatomy::Head;
use crate::import::unique_name;
use crate::rig::Role;

/// Gives each joint's name, from a point that it holds firmly and its pivot. A pivot is free to be anywhere, so those of a
/// pair are made mirror images, and one near the middle is put on it.
pub(super) fn paired(head: &Head, joints: &mut [(usize, Vec3)]) -> Vec<String> {
    /// In eye spacings: how near the middle a joint has no side, and how near its twin's mirror image it must be.
    const MIDDLE: f32 = 0.08;
    const TWINS: f32 = 0.2;

    let (mut names, mut stems) = (vec![String::new(); joints.len()], Vec::<String>::new());
    let aside = |at: Vec3| (at.x - head.midline) / head.spacing;
    for own in 0..joints.len() {
        let (point, pivot) = joints[own];
        if !names[own].is_empty() {
            continue;
        }
        let stem = unique_name(part(head, point, aside(pivot).abs()), |name| stems.iter().any(|stem| stem == name));
        let sided = |at: Vec3| format!("{stem}_{}", if aside(at) > 0.0 { "left" } else { "right" });
        let off = |&other: &usize| joints[other].1.distance(head.mirrored(pivot)) / head.spacing;
        let others =
            (own + 1..joints.len()).filter(|&other| names[other].is_empty() && aside(joints[other].1).abs() >= MIDDLE);
        let twin = others
            .filter(|&other| aside(joints[other].1) * aside(pivot) < 0.0)
            .min_by(|a, b| off(a).total_cmp(&off(b)));
        names[own] = sided(pivot);
        if aside(pivot).abs() < MIDDLE {
            (names[own], joints[own].1.x) = (stem.clone(), head.midline);
        } else if let Some(twin) = twin.filter(|twin| off(twin) < TWINS) {
            joints[own].1 = pivot.midpoint(head.mirrored(joints[twin].1));
            joints[twin].1 = head.mirrored(joints[own].1);
            names[twin] = sided(joints[twin].1);
        }
        stems.push(stem);
    }
    names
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

//! Picks the ends that are worth mixing, since left, right and both would give each pair nine times.

use glam::Vec3;

use super::Search;
use super::moves::{Setting, Trial};
use super::probe::Probe;
use crate::check::zone::Zone;

/// A side of a control that moves a place by less than this share of what the other side does is not for that place.
const FAINT: f32 = 0.25;

/// All of `ends`, but for the sides of a group that the group stands for: where only one side acts, and for a coarse
/// gauge. A fault that is found with both sides is narrowed to one afterwards.
pub(super) fn for_mixing(search: &Search<'_>, ends: &[Setting]) -> Vec<Setting> {
    let zones = search.gauge.zones();
    let mut probe = Probe::new(search);
    let at_rest: Vec<_> = zones.iter().map(|zone| zone.posed(probe.drive(&Trial::default()))).collect();
    let travels = search.each(ends, |probe, end| {
        let driven = probe.drive(&Trial::of([end.clone()]));
        let travel = |(zone, at_rest): (&&Zone, &Vec<Vec3>)| {
            let now = zone.posed(driven);
            zone.points().map(|point| now[point].distance(at_rest[point])).fold(0.0, f32::max)
        };
        zones.iter().zip(&at_rest).map(travel).fold(0.0, f32::max)
    });
    let is_side_of = |side: &Setting, group: &Setting| {
        search.domain.groups.contains(&group.controls)
            && side.value == group.value
            && side.controls.len() < group.controls.len()
            && side.overlaps(group)
    };
    let stands_for_its_sides = |(group, travel): &(&Setting, &f32)| {
        let mut sides = ends.iter().zip(&travels).filter(|(side, _)| is_side_of(side, group));
        search.gauge.is_coarse() || sides.any(|(_, own)| *own < FAINT * **travel)
    };
    let groups: Vec<_> = ends.iter().zip(&travels).filter(stands_for_its_sides).collect();
    ends.iter().filter(|end| !groups.iter().any(|(group, _)| is_side_of(end, group))).cloned().collect()
}

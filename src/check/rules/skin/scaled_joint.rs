//! `scaled-joint`: a joint, or a node above one, has a scale at rest.

use std::collections::HashSet;

use glam::Vec3;

use super::body::Body;
use crate::check::audit::{Audit, Fault};
use crate::check::rules::{Method, Rule};
use crate::mesh::{index_in, items};

pub(super) const RULE: Rule = Rule {
    name: "scaled-joint",
    // Exporters round a scale of one by a thousandth of this.
    limit: 1.0,
    unit: "%",
    help: "apply the scale to the skeleton and the mesh, and bind again",
    method: Method::Audit(look),
};

/// From one unit to another is a power of ten times one of these: metric, inches and feet, either way.
const UNITS: [f32; 5] = [1.0, 2.54, 1.0 / 2.54, 3.048, 1.0 / 3.048];
/// An uneven scale of more than this shears what turns under it by some degrees.
const SHOWS_UNEVEN: f32 = 1.05;
/// Two scales that differ by less are one, rounded twice.
const SAME_SCALE: f32 = 1e-4;

fn look(audit: &Audit<'_>) -> Result<Vec<Fault>, String> {
    let body = Body::new(audit)?;
    let scaled = scaled(&body, audit.limit);
    let scale = |joint: usize| body.rig.bones[joint].rest.scale;
    // Joints with the same scale got it in one step, and one that only undoes its parent's is part of that fault.
    let mut alike: Vec<(usize, f32, usize)> = Vec::new();
    for &(joint, value) in &scaled {
        let parent = body.parent(joint).filter(|&parent| scaled.iter().any(|&(other, _)| other == parent));
        if parent.is_none_or(|parent| percent(scale(parent) * scale(joint)) > audit.limit) {
            match alike.iter_mut().find(|(first, ..)| scale(*first).abs_diff_eq(scale(joint), SAME_SCALE)) {
                Some((.., others)) => *others += 1,
                None => alike.push((joint, value, 0)),
            }
        }
    }
    let faults = alike.into_iter().map(|(joint, value, others)| {
        let (name, scale) = (body.name(joint), scale(joint));
        let (shows, effect) = match scale.min_element() {
            0.0 => (true, ", which flattens its skin"),
            _ if scale.element_product() < 0.0 => (true, ", which turns its skin inside out"),
            _ if unevenness(scale) > SHOWS_UNEVEN => (true, ", which shears all that turns under it"),
            _ => (false, ""),
        };
        let [x, y, z] = scale.to_array().map(|factor| (factor * 1e4).round() / 1e4);
        let by = if x == y && y == z { x.to_string() } else { format!("{x}, {y} and {z}") };
        let who = if others == 0 { format!("`{name}` is") } else { format!("`{name}` and {others} more are") };
        let message = format!("{who} scaled by {by} at rest, {value:.0}% off{effect}");
        Fault { message, value, shows, site: name.into(), mark: body.mark_joint(joint), ..Fault::default() }
    });
    Ok(faults.collect())
}

/// Each joint that moves something and is scaled by more than the limit, with how much.
pub(super) fn scaled(body: &Body<'_>, limit_percent: f32) -> Vec<(usize, f32)> {
    let skins = body.document.iter().flat_map(|document| document.list("skins"));
    let listed: HashSet<usize> = skins.flat_map(|skin| items(&skin["joints"])).filter_map(index_in).collect();
    let is_listed =
        |joint: usize| body.document.is_none_or(|own| own.bones[joint].is_some_and(|node| listed.contains(&node)));
    // An even scale above the skeleton sizes the whole character, and one on its first joint may convert a unit.
    let sizes_all = |joint: usize, scale: Vec3| {
        let is_even = scale.min_element() > 0.0 && 100.0 * (unevenness(scale) - 1.0) <= limit_percent;
        let is_first = || body.lineage(joint).skip(1).all(|above| !body.holds[above]);
        is_even && (!body.lineage(joint).any(is_listed) || is_first() && is_unit(scale.x))
    };
    let scales =
        body.joints().filter(|&joint| body.moves[joint]).map(|joint| (joint, body.rig.bones[joint].rest.scale));
    let scaled = scales.filter(|&(joint, scale)| percent(scale) > limit_percent && !sizes_all(joint, scale));
    scaled.map(|(joint, scale)| (joint, percent(scale))).collect()
}

fn percent(scale: Vec3) -> f32 {
    100.0 * (scale - 1.0).abs().max_element()
}

fn unevenness(scale: Vec3) -> f32 {
    scale.abs().max_element() / scale.abs().min_element()
}

fn is_unit(scale: f32) -> bool {
    UNITS.iter().map(|unit| (scale / unit).log10()).any(|power| (power - power.round()).abs() < 1e-3)
}

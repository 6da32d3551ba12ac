//! Finds the control or shape of a rig that each of a donor's shapes stands for.

use super::read::{Donor, DonorShape};
use crate::build::plan::{Channel, Owner, Plan};
use crate::diag::Result;
use crate::rig::folded;
use crate::spec::Spec;

pub(super) struct Match<'a> {
    /// What the rig calls it.
    pub name: String,
    /// One, or a left and a right one that add up to it.
    pub shapes: Vec<&'a DonorShape>,
    /// None, if it is a shape or motion that was matched.
    pub controls: Vec<usize>,
    /// Each channel that it drives, and how far.
    pub channels: Vec<(usize, f32)>,
}

/// The matches, and the shapes that are left. A shape that the rig names itself is in neither.
pub(super) fn matches<'a>(donor: &'a Donor, plan: &Plan<'_>) -> Result<(Vec<Match<'a>>, Vec<&'a DonorShape>)> {
    let named: Vec<_> = plan.spec.donated().flat_map(|donated| &donated.gifts).flat_map(|gift| &gift.shapes).collect();
    let named: Vec<&DonorShape> = named.into_iter().filter_map(|(name, _)| donor.shape(name)).collect();
    let left = donor.shapes.iter().filter(|shape| named.iter().all(|named| named.name != shape.name));
    let mut left: Vec<(String, &DonorShape)> = left.map(|shape| (folded(&shape.name), shape)).collect();
    let (mut slots, mut found) = (slots(plan), Vec::new());
    slots.extend(arkit_slots(plan)?);
    // A shape of the very name goes before two sides that add up to it.
    for endings in [&[""][..], &["left", "right"]] {
        for slot in &slots {
            let stem = folded(&slot.name);
            let is_named = |(name, _): &(String, _), ending: &str| name.strip_prefix(&stem) == Some(ending);
            let places: Option<Vec<usize>> =
                endings.iter().map(|ending| left.iter().position(|shape| is_named(shape, ending))).collect();
            // These two say which way the whole of it goes, and are not its sides.
            let has_sides = endings.len() == 1 || !["mouth", "jaw"].contains(&stem.as_str());
            if let Some(places) = places.filter(|_| has_sides) {
                let shapes: Vec<&DonorShape> = places.iter().map(|&place| left[place].1).collect();
                left.retain(|(_, shape)| shapes.iter().all(|taken| taken.name != shape.name));
                let (name, controls, channels) = (slot.name.clone(), slot.controls.clone(), slot.channels.clone());
                found.push(Match { name, shapes, controls, channels });
            }
        }
    }
    Ok((found, left.into_iter().map(|(_, shape)| shape).collect()))
}

/// Every name that could take a shape, in the order in which they get to choose: single controls, single channels,
/// groups of controls, and shapes with several pieces.
fn slots(plan: &Plan<'_>) -> Vec<Match<'static>> {
    let of_controls = |name: &String, controls: Vec<usize>| {
        let gain = |channel: usize| controls.iter().map(|&c| plan.channels[channel].driven_by(c, 1.0)).sum::<f32>();
        let channels = (0..plan.channels.len()).map(|channel| (channel, gain(channel))).filter(|drive| drive.1 != 0.0);
        Match { name: name.clone(), shapes: Vec::new(), channels: channels.collect(), controls }
    };
    let of_channels = |name: &String| {
        let driven = plan.channels_of(name).into_iter().filter(|&channel| plan.channels[channel].signal.is_some());
        Match {
            name: name.clone(),
            shapes: Vec::new(),
            controls: Vec::new(),
            channels: driven.map(|c| (c, 1.0)).collect(),
        }
    };
    let controls =
        plan.logic.controls.iter().enumerate().map(|(index, control)| of_controls(&control.name, vec![index]));
    let channels = plan.channels.iter().filter(|c| matches!(c.owner, Owner::Shape(_))).map(|c| of_channels(&c.name));
    let groups = plan.logic.groups.iter().map(|(name, controls)| of_controls(name, controls.clone()));
    let wholes = plan.spec.shapes.iter().map(|shape| of_channels(&shape.name));
    // An axis such as `mood.y` would fold to `y`.
    let is_plain =
        |slot: &Match<'_>| slot.controls.is_empty() || !slot.name.ends_with(".x") && !slot.name.ends_with(".y");
    controls
        .chain(channels)
        .chain(groups)
        .chain(wholes)
        .filter(|slot| !slot.channels.is_empty() && is_plain(slot))
        .collect()
}

/// ARKit's names for the shapes and motions that this rig shares with the `arkit` preset. So a donor's `mouthSmile_L`
/// finds the smile of a rig with other controls, and its `eyeLookUp_L` the eye of one with no preset at all.
fn arkit_slots(plan: &Plan<'_>) -> Result<Vec<Match<'static>>> {
    let spec = Spec::from_presets(&["arkit".into()])?;
    let arkit = Plan::draft(&spec, true);
    // What is made on a motion needs a control that takes it all the way.
    let is_reached = |channel: &Channel| {
        let mut ends = (0..plan.logic.controls.len()).flat_map(|c| [1.0, -1.0].map(|end| channel.driven_by(c, end)));
        ends.any(|gain| if matches!(channel.owner, Owner::Bone(_)) { gain >= 1.0 } else { gain > 0.0 })
    };
    let shared = |slot: Match<'static>| {
        let here = |&(channel, gain): &(usize, f32)| {
            let same = plan.channels.iter().position(|own| own.name == arkit.channels[channel].name && is_reached(own));
            same.map(|same| (same, gain))
        };
        let channels: Vec<(usize, f32)> = slot.channels.iter().map(here).collect::<Option<_>>()?;
        let is_one = channels.iter().all(|drive| plan.channels[drive.0].base == plan.channels[channels[0].0].base);
        (is_one && !slot.controls.is_empty()).then_some(Match { controls: Vec::new(), channels, ..slot })
    };
    Ok(slots(&arkit).into_iter().filter_map(shared).collect())
}

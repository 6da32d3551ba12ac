//! Turns the poses that fail into findings: one for each cause, with the fewest controls.

use std::collections::BTreeSet;

use super::moves::{self, Setting, Trial};
use super::search::{Measured, Probe, Search};
use super::{Finding, Waived, waivers};

/// The way from rest to a fault is read at this many steps, to find where it starts.
const ONSET_STEPS: u8 = 20;

/// A fault is told if it is this many times what its controls are already reported to do without each other.
const NEWS: f32 = 2.0;

/// The controls that a pose moves, and whether each goes up. The sides of one thing count as the same control.
type Cause = BTreeSet<(usize, bool)>;

/// The findings, and those that are waived.
pub(super) fn tell(search: &Search<'_>, faults: Vec<Measured>) -> (Vec<Finding>, Vec<Waived>) {
    let (logic, mut probe) = (&search.rig.logic, search.probe());
    let groups = moves::groups(logic);
    let family = |control: usize| {
        groups.iter().filter(|group| group.contains(&control)).flatten().fold(control, |least, &c| least.min(c))
    };
    let mut candidates: Vec<(Cause, Measured, Option<usize>)> = Vec::new();
    for fault in faults {
        let fault = if fault.trial.named.is_some() { shrink(search, &mut probe, fault) } else { fault };
        let moved = fault.trial.settings.iter().flat_map(|s| s.controls.iter().map(|&c| (family(c), s.value > 0.0)));
        let gaze = fault.trial.named.filter(|_| fault.trial.with_gaze).map(|pose| (logic.controls.len() + pose, true));
        let names = Vec::from_iter(fault.trial.named.and_then(|i| logic.poses.get_index(i)).map(|p| p.0.as_str()));
        let waiver = waivers::find(logic, search.rule.name, &names, &probe.drive(&fault.trial).state);
        candidates.push((moved.chain(gaze).collect(), fault, waiver));
    }
    let rank = |cause: &Cause, fault: &Measured| (cause.len(), !fault.reading.shows, fault.trial.settings.len());
    candidates
        .sort_by(|a, b| rank(&a.0, &a.1).cmp(&rank(&b.0, &b.1)).then(b.1.reading.value.total_cmp(&a.1.reading.value)));

    let mut kept: Vec<(Cause, Measured, Option<usize>)> = Vec::new();
    for (cause, fault, why) in candidates {
        let is_part = |(known, told, told_why): &&(Cause, Measured, Option<usize>)| {
            // Readings leave out what is wrong at rest, so that explains none of them.
            let is_rest = known.is_empty() && search.gauge.held().is_none();
            let stands = told_why.is_none() || why.is_some();
            !is_rest && stands && known.is_subset(&cause) && told.reading.shows >= fault.reading.shows
        };
        let parts = || kept.iter().filter(is_part).map(|(_, told, _)| told.reading);
        let explained: f32 = parts().map(|reading| reading.value).sum();
        let is_outranked = parts().any(|reading| reading.shows && !fault.reading.shows);
        if !is_outranked && fault.reading.value > NEWS * explained {
            kept.push((cause, fault, why));
        }
    }

    let (mut findings, mut waived) = (Vec::new(), Vec::new());
    for (_, fault, why) in kept {
        let finding = finding(search, &mut probe, &fault);
        match why {
            Some(waiver) => waived.push(Waived { finding, waiver, why: logic.check.allow[waiver].why.clone() }),
            None => findings.push(finding),
        }
    }
    (findings, waived)
}

/// Takes away one part of a pose after another, for as long as it still fails, and shows if it did.
fn shrink(search: &Search<'_>, probe: &mut Probe<'_>, mut fault: Measured) -> Measured {
    loop {
        let mut smaller = vec![fault.trial.clone(); fault.trial.settings.len()];
        smaller.iter_mut().enumerate().for_each(|(index, trial)| drop(trial.settings.remove(index)));
        smaller.extend(fault.trial.with_gaze.then(|| Trial { with_gaze: false, ..fault.trial.clone() }));
        let measured = smaller.into_iter().map(|trial| probe.measure(trial));
        let failing = measured.filter(|m| search.fails(&m.reading) && m.reading.shows >= fault.reading.shows);
        match failing.reduce(|a, b| if b.reading.is_worse_than(&a.reading) { b } else { a }) {
            Some(worst) => fault = worst,
            None => return fault,
        }
    }
}

fn finding(search: &Search<'_>, probe: &mut Probe<'_>, Measured { trial, reading }: &Measured) -> Finding {
    let (logic, rule) = (&search.rig.logic, search.rule);
    let mut on_the_way = (1..ONSET_STEPS).map(|step| {
        let share = f32::from(step) / f32::from(ONSET_STEPS);
        Trial { settings: trial.settings.iter().map(|setting| setting.scaled(share)).collect(), ..*trial }
    });
    let onset = on_the_way.find(|earlier| search.fails(&probe.measure(earlier.clone()).reading));
    let named = |trial: &Trial| {
        let held = search.gauge.held().map(|control| Setting { controls: vec![control], value: 1.0 });
        let settings = trial.settings.iter().chain(&held);
        settings.flat_map(|s| s.names(logic).into_iter().map(|name| (name.clone(), s.value))).collect()
    };
    // A value over the limit never reads as equal to it.
    let value = (reading.value * 100.0).round().max((rule.limit * 100.0).round() + 1.0) / 100.0;
    let digits = if value < rule.limit.max(0.9) + 0.1 { 2 } else { 1 };
    let amount = format!("{value:.digits$}{}{}", if rule.unit == "%" { "" } else { " " }, rule.unit);
    Finding {
        rule: rule.name,
        is_error: reading.shows,
        message: search.gauge.describe(reading, &amount),
        help: rule.help,
        pose: named(trial),
        onset: named(onset.as_ref().unwrap_or(trial)),
        named_pose: trial.named.and_then(|index| logic.poses.get_index(index)).map(|(name, _)| name.clone()),
        with_gaze: trial.with_gaze,
        inputs: {
            let mut inputs = crate::eval::Inputs::rest(logic);
            trial.apply(logic, search.gauge.held(), &mut inputs);
            inputs
        },
        mark: Some(super::Mark {
            at: if rule.name.starts_with("li") && rule.name != "lids-cross" || rule.name.starts_with("teeth") {
                search.rig.face.as_ref().unwrap().landmarks["lip_upper"]
            } else {
                search.rig.face.as_ref().unwrap().eyes[0].centre
            },
            view: glam::Vec3::Z,
            radius: 0.01,
        }),
        ..Finding::of(rule, value, rule.limit)
    }
}

//! Turns the poses that fail into findings: one for each cause, with the fewest controls.

use super::domain::{Cause, is_within};
use super::frames::Run;
use super::moves::{Origin, Setting, Trial};
use super::probe::{Measured, Probe};
use super::{Search, Searched};
use crate::check::gauge::Reading;
use crate::check::{Finding, Waived, waivers};

/// The way from rest to a fault is read at this many steps, to find where it starts.
const ONSET_STEPS: u8 = 20;

/// A fault is told if it is this many times what its controls are already reported to do without each other.
const NEWS: f32 = 2.0;

struct Candidate {
    cause: Cause,
    fault: Measured,
    waiver: Option<usize>,
    /// The frames of the take that it explains, and the worst of them.
    frames: Vec<usize>,
    worst_frame: Option<(usize, Reading)>,
}

/// Adds the findings to `searched`, with those that are waived and the frames that fail.
pub(super) fn tell(search: &Search<'_>, faults: Vec<Measured>, runs: Vec<Run>, searched: &mut Searched) {
    let mut kept: Vec<Candidate> = Vec::new();
    let mut swept = search.each(&faults, |probe, fault| Candidate::new(search, probe, fault));
    // A mix of three or more is known best by the named pose that has it, and waived with that.
    let is_named = |one: &&Candidate| matches!(one.fault.trial.origin, Origin::Named(_)) && one.cause.len() > 2;
    let named: Vec<_> =
        swept.iter().filter(is_named).map(|c| (c.cause.clone(), c.fault.trial.origin, c.waiver)).collect();
    for candidate in swept.iter_mut().filter(|one| one.fault.trial.origin == Origin::Sweep) {
        if let Some(&(_, origin, waiver)) = named.iter().find(|(cause, ..)| *cause == candidate.cause) {
            (candidate.fault.trial.origin, candidate.waiver) = (origin, candidate.waiver.or(waiver));
        }
    }
    swept.sort_by(Candidate::order);
    for candidate in swept {
        let parts = || kept.iter().filter(|known| known.explains(&candidate, search)).map(|known| known.fault.reading);
        let explained: f32 = parts().map(|reading| reading.value).sum();
        let is_outranked = parts().any(|reading| reading.shows && !candidate.fault.reading.shows);
        if !is_outranked && candidate.fault.reading.value > NEWS * explained {
            kept.push(candidate);
        }
    }

    let mut played: Vec<_> = search.each(&runs, |probe, run| (Candidate::new(search, probe, &run.fault), run.worst));
    played.iter_mut().zip(&runs).for_each(|((candidate, _), run)| candidate.frames.clone_from(&run.frames));
    played.sort_by(|a, b| a.0.order(&b.0));
    for (mut candidate, worst) in played {
        let (frames, origin) = (std::mem::take(&mut candidate.frames), candidate.fault.trial.origin);
        let index = kept.iter().position(|known| known.explains(&candidate, search)).unwrap_or(kept.len());
        kept.extend((index == kept.len()).then_some(candidate));
        let known = &mut kept[index];
        known.frames.extend(frames);
        if let Origin::Frame(frame) = origin
            && known.worst_frame.is_none_or(|(_, so_far)| worst.is_worse_than(&so_far))
        {
            known.worst_frame = Some((frame, worst));
        }
    }
    let counted = runs.iter().filter(|run| !run.is_waived);
    searched.frames = counted.flat_map(|run| run.frames.iter().map(|&frame| (frame, run.worst.shows))).collect();

    for (finding, candidate) in search.each(&kept, |probe, kept| kept.finding(search, probe)).into_iter().zip(&kept) {
        match candidate.waiver {
            Some(waiver) => {
                searched.waived.push(Waived { finding, waiver, why: search.rig.logic.check.allow[waiver].why.clone() })
            }
            None => searched.findings.push(finding),
        }
    }
}

/// The first waiver that covers a pose.
pub(super) fn waiver(search: &Search<'_>, probe: &mut Probe<'_>, trial: &Trial) -> Option<usize> {
    let logic = &search.rig.logic;
    if logic.check.allow.is_empty() {
        return None;
    }
    let poses = match &trial.origin {
        Origin::Named(pose) => std::slice::from_ref(pose),
        Origin::Between(poses) => poses,
        Origin::Sweep | Origin::Frame(_) => &[],
    };
    let names = poses.iter().filter_map(|&pose| logic.poses.get_index(pose)).map(|(name, _)| name.as_str());
    let names: Vec<&str> = names.chain([search.gauge.site()]).collect();
    waivers::find(logic, search.rule.name, &names, &probe.drive(trial).state)
}

impl Candidate {
    fn new(search: &Search<'_>, probe: &mut Probe<'_>, fault: &Measured) -> Self {
        let mut cause = search.domain.cause(&fault.trial.settings);
        // A gaze counts as a control of its own, and that of each pose as another.
        if let (Some(_), Origin::Named(pose) | Origin::Between([pose, _])) = (fault.trial.gaze, fault.trial.origin) {
            cause.push((search.rig.logic.controls.len() + pose, true));
        }
        let waiver = waiver(search, probe, &fault.trial);
        Self { cause, fault: fault.clone(), waiver, frames: Vec::new(), worst_frame: None }
    }

    /// The simplest first, and of those the worst.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rank = |Self { cause, fault, .. }: &Self| (cause.len(), !fault.reading.shows, fault.trial.settings.len());
        rank(self).cmp(&rank(other)).then(other.fault.reading.value.total_cmp(&self.fault.reading.value))
    }

    /// Whether it is a part of another, and as bad a kind of fault.
    fn explains(&self, other: &Self, search: &Search<'_>) -> bool {
        // Readings leave out what is wrong at rest, so that explains none of them.
        let is_rest = self.cause.is_empty() && search.gauge.held().is_none();
        let stands = self.waiver.is_none() || other.waiver.is_some();
        !is_rest
            && stands
            && self.fault.reading.shows >= other.fault.reading.shows
            && is_within(&self.cause, &other.cause)
    }

    fn finding(&self, search: &Search<'_>, probe: &mut Probe<'_>) -> Finding {
        let (logic, Measured { trial, reading }) = (&search.rig.logic, probe.narrow(self.fault.clone()));
        let mut on_the_way = (1..ONSET_STEPS).map(|step| {
            let share = f32::from(step) / f32::from(ONSET_STEPS);
            Trial { settings: trial.settings.iter().map(|setting| setting.scaled(share)).collect(), ..trial }
        });
        let onset = on_the_way.find(|earlier| search.fails(&probe.measure(earlier.clone()).reading));
        let named = |trial: &Trial| {
            let held = search.gauge.held().map(|control| Setting { controls: vec![control], value: 1.0 });
            let along = |&[part, whole]: &[usize; 2]| Setting { controls: vec![part], value: trial.value_of(whole) };
            let parts = search.domain.companions.iter().map(along);
            let parts: Vec<_> = parts.filter(|part| part.value > trial.value_of(part.controls[0])).collect();
            let settings = trial.settings.iter().chain(&held).chain(&parts);
            settings.flat_map(|s| s.names(logic).into_iter().map(|name| (name.clone(), s.value))).collect()
        };
        let pose_name = |index: usize| logic.poses.get_index(index).map(|(name, _)| name.clone()).unwrap_or_default();
        let mut frames = self.frames.clone();
        frames.sort_unstable();
        probe.drive(&trial);
        Finding {
            pose: named(&trial),
            onset: named(onset.as_ref().unwrap_or(&trial)),
            named_pose: if let Origin::Named(pose) = trial.origin { Some(pose_name(pose)) } else { None },
            between: if let Origin::Between(poses) = trial.origin { Some(poses.map(pose_name)) } else { None },
            with_gaze: trial.gaze.is_some(),
            inputs: probe.inputs.clone(),
            worst_frame: self.worst_frame.map(|(frame, _)| frame),
            frames,
            ..reading.finding(search.rule, search.gauge, search.limit)
        }
    }
}

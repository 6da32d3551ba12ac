//! Adds up what the searches of all the gauges covered and found.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::probe::Measured;
use super::{Domain, Search};
use crate::check::finding::{Coverage, Pair, Played};
use crate::check::gauge::Reading;
use crate::check::{Finding, Report, Waived};
use crate::rig::{Logic, Severity};

/// The outcome of one gauge's search.
#[derive(Default)]
pub(in crate::check) struct Searched {
    rule: &'static str,
    limit: f32,
    pub(super) findings: Vec<Finding>,
    pub(super) waived: Vec<Waived>,
    /// The fingerprint of each pose that was measured.
    pub(super) poses: Vec<u64>,
    controls: BTreeSet<usize>,
    /// Each two controls that were mixed.
    pairs: BTreeSet<[usize; 2]>,
    /// The worst reading of each two families, perhaps several times.
    cells: Vec<([usize; 2], Reading)>,
    pub(super) mixes: usize,
    /// Each frame of the take that fails, and whether that shows.
    pub(super) frames: Vec<(usize, bool)>,
}

impl Searched {
    pub(super) fn new(search: &Search<'_>, mut controls: BTreeSet<usize>, pairs: &[Measured]) -> Self {
        controls.extend(search.gauge.held());
        let mut searched = Self { rule: search.rule.name, limit: search.limit, controls, ..Self::default() };
        for Measured { trial, reading } in pairs.iter().filter(|_| search.gauge.held().is_none()) {
            searched
                .pairs
                .extend(trial.controls().flat_map(|a| trial.controls().filter(move |&b| a < b).map(move |b| [a, b])));
            if let [(a, _), (b, _)] = search.domain.cause(&trial.settings)[..] {
                searched.cells.extend((a != b).then_some(([a, b], *reading)));
            }
        }
        searched
    }
}

/// `frames` is the length of the take, if there is one.
pub(in crate::check) fn tally(
    logic: &Logic,
    domain: &Domain,
    searches: Vec<Searched>,
    frames: Option<usize>,
    report: &mut Report,
) {
    let named_poses = if searches.is_empty() { 0 } else { logic.poses.len() };
    let mut coverage =
        Coverage { named_poses, transitions: named_poses * named_poses.saturating_sub(1) / 2, ..Coverage::default() };
    report.take = frames.filter(|_| !searches.is_empty()).map(|frames| Played { frames, ..Played::default() });
    let (mut poses, mut controls, mut pairs) = (HashSet::new(), BTreeSet::new(), BTreeSet::new());
    let (mut cells, mut faulty) = (BTreeMap::<_, (Reading, &str)>::new(), BTreeMap::<usize, bool>::new());
    for searched in searches {
        let severity = logic.check.rules.get(searched.rule).and_then(|own| own.severity);
        let is_error = |shows: bool| severity.map_or(shows, |severity| severity == Severity::Error);
        for (families, reading) in searched.cells {
            let value = reading.value / searched.limit.max(f32::EPSILON);
            let share = Reading { value, shows: value > 1.0 && is_error(reading.shows), ..reading };
            let cell = cells.entry(families).or_insert((share, searched.rule));
            if share.is_worse_than(&cell.0) {
                *cell = (share, searched.rule);
            }
        }
        searched.frames.iter().for_each(|&(frame, shows)| *faulty.entry(frame).or_default() |= is_error(shows));
        report.findings.extend(searched.findings);
        report.waived.extend(searched.waived);
        poses.extend(searched.poses);
        controls.extend(searched.controls);
        pairs.extend(searched.pairs);
        coverage.mixes += searched.mixes;
    }
    report.poses_checked = poses.len();
    report.coverage = Coverage { controls: controls.len(), pairs: pairs.len(), ..coverage };
    let pair = |(families, (share, rule)): ([usize; 2], (Reading, &'static str))| Pair {
        names: families.map(|family| domain.name_of(logic, family)),
        worst: share.value,
        rule,
        is_error: share.shows,
    };
    report.pairs = cells.into_iter().map(pair).collect();
    if let Some(played) = &mut report.take {
        (played.faulty, played.with_errors) = (faulty.len(), faulty.values().filter(|is_error| **is_error).count());
    }
}

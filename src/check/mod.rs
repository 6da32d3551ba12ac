//! Searches a rig's poses for clashes.
//!
//! ```text
//! subject (anatomy) -> a gauge per rule and place -> search (poses that fail) -> causes (merged, waived) -> report
//! ```

mod audit;
mod case;
mod causes;
mod finding;
mod gauge;
mod moves;
mod poke;
mod reach;
mod rules;
mod search;
mod skyline;
mod subject;
mod tree;
mod waivers;
mod zone;

use std::collections::HashSet;

use rayon::prelude::*;

pub(crate) use case::Case;
pub use finding::{Finding, Report};
pub(crate) use finding::{Mark, Skipped, Waived};
pub(crate) use rules::all as rules;
pub(crate) use waivers::is_piece_of;

use crate::eval::{Inputs, State};
use crate::rig::Severity;
use audit::Audit;
use reach::Reach;
use rules::Method;
use search::Search;
pub(crate) use subject::Subject;

/// Runs every rule, and plays the frames of a `take`. The result does not depend on the number of threads.
pub(crate) fn run(case: &Case<'_>, _take: Option<&[Inputs]>) -> Report {
    let (rig, mut report) = (case.rig(), Report::default());
    let subject = case.has_face().and_then(|()| Subject::new(rig));
    let mut gauges = Vec::new();
    for rule in rules().filter(|rule| rule.severity_in(&rig.logic) != Some(Severity::Off)) {
        let limit = rule.limit_in(&rig.logic);
        let mut skip = |why: String| report.skipped.push(Skipped { rule: rule.name, why });
        match (&rule.method, &subject) {
            (Method::Search(_), Err(why)) => skip(why.clone()),
            (Method::Search(make), Ok(subject)) => {
                make(subject, limit)
                    .into_iter()
                    .for_each(|gauge| gauge.map_or_else(&mut skip, |g| gauges.push((rule, g))));
            }
            (Method::Audit(look), _) => {
                let audit = Audit { case, subject: subject.as_ref().map_err(String::as_str), limit };
                let Ok(faults) = look(&audit).map_err(skip) else { continue };
                report.ran.push(rule.name);
                for finding in faults.into_iter().map(|fault| audit.finding(rule, fault)) {
                    match waivers::find(&rig.logic, rule.name, &[&finding.site], &State::new(rig, &finding.inputs)) {
                        Some(waiver) => report.waived.push(Waived {
                            finding,
                            waiver,
                            why: rig.logic.check.allow[waiver].why.clone(),
                        }),
                        None => report.findings.push(finding),
                    }
                }
            }
        }
    }
    report.skipped.dedup();
    report.ran.extend(gauges.iter().map(|(rule, _)| rule.name));
    report.ran.dedup();

    let reach = Reach::new(rig);
    let searches = gauges.par_iter().map(|(rule, gauge)| {
        let search = Search { rig, reach: &reach, rule, gauge: gauge.as_ref() };
        let (faults, poses) = search.run();
        (causes::tell(&search, faults), poses)
    });
    let mut checked = HashSet::new();
    for ((findings, waived), poses) in searches.collect::<Vec<_>>() {
        report.findings.extend(findings);
        report.waived.extend(waived);
        checked.extend(poses);
    }
    report.poses_checked = checked.len().max(report.ran.len().min(1));
    for finding in &mut report.findings {
        let severity = rig.logic.check.rules.get(finding.rule).and_then(|own| own.severity);
        finding.is_error = severity.map_or(finding.is_error, |severity| severity == Severity::Error);
    }
    let rule_order = |finding: &Finding| rules().position(|rule| rule.name == finding.rule);
    report.findings.sort_by(|a, b| {
        (!a.is_error, rule_order(a)).cmp(&(!b.is_error, rule_order(b))).then(b.value.total_cmp(&a.value))
    });
    report
}

/// For each pose, what the searched rules find in it and no waiver covers. These findings are not shrunk or merged.
pub(crate) fn judge(case: &Case<'_>, poses: &[Inputs]) -> Vec<Vec<Finding>> {
    let rig = case.rig();
    let mut found = vec![Vec::new(); poses.len()];
    let Ok(subject) = Subject::new(rig) else { return found };
    for rule in rules() {
        let Method::Search(make) = rule.method else { continue };
        for gauge in make(&subject, rule.limit).into_iter().flatten() {
            let mut meter = gauge.meter();
            for (inputs, found) in poses.iter().zip(&mut found) {
                if gauge.held().is_some_and(|held| inputs.controls[held] < 1.0) {
                    continue;
                }
                let mut driven = gauge::Driven { state: State::new(rig, inputs), matrices: Vec::new() };
                crate::eval::skin_matrices(rig, &driven.state, &mut driven.matrices);
                let reading = meter(&driven);
                if reading.value > rule.limit {
                    found.push(Finding {
                        is_error: reading.shows,
                        inputs: inputs.clone(),
                        ..Finding::of(rule, reading.value, rule.limit)
                    });
                }
            }
        }
    }
    found
}

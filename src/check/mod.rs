//! Searches a rig's poses for clashes, and audits its shapes and its skin.
//!
//! ```text
//! case (any model) -> subject (anatomy) -> a gauge per rule and place -> search -> findings, merged and waived
//!                                       -> an audit per rule ------------------->
//! ```

mod audit;
mod body;
mod bounds;
mod case;
mod finding;
mod gauge;
mod hide;
mod lip_contact;
mod poke;
mod rules;
mod search;
mod sight;
mod skyline;
mod subject;
mod tree;
mod waivers;
mod zone;

use rayon::prelude::*;

pub(crate) use case::Case;
pub(crate) use finding::{Coverage, Mark, Pair, Played, Skipped, Stale, Waived};
pub use finding::{Finding, Report};
pub(crate) use rules::{all as rules, arkit_names, companions};
pub(crate) use search::admitted;
pub(crate) use subject::Subject;
pub(crate) use waivers::{controls_meant, is_piece_of, is_side_of};

use crate::eval::{Inputs, State};
use crate::rig::{Logic, Severity};
use audit::Audit;
use gauge::{Driven, Gauge};
use rules::{Method, Rule};
use search::{Domain, Reach, Search};

/// Runs every rule, and plays the frames of a `take`. The result does not depend on the number of threads.
pub(crate) fn run(case: &Case<'_>, take: Option<&[Inputs]>) -> Report {
    let (rig, mut report) = (case.rig(), Report::default());
    let subject = case.has_face().and_then(|()| Subject::new(rig));
    let subject = subject.as_ref().map_err(String::as_str);
    let gauges = gauges(&rig.logic, subject, &mut report.skipped);
    let (domain, reach) = (Domain::new(rig, case.is_foreign()), Reach::new(rig));
    let search = |(rule, gauge): &(&Rule, Box<dyn Gauge + '_>)| {
        Search::new(rig, &domain, &reach, rule, gauge.as_ref()).run(take.unwrap_or_default())
    };
    search::tally(&rig.logic, &domain, gauges.par_iter().map(search).collect(), take.map(<[_]>::len), &mut report);
    report.ran.extend(gauges.iter().map(|(rule, _)| rule.name));
    audit_all(case, subject, &mut report);

    let place = |name: &str| rules().position(|rule| rule.name == name);
    report.ran.sort_by_key(|name| place(name));
    report.ran.dedup();
    report.skipped.sort_by_key(|skip| place(skip.rule));
    report.skipped.dedup();
    report.poses_checked = report.poses_checked.max(report.ran.len().min(1));
    report.findings.iter_mut().for_each(|finding| grade(&rig.logic, finding));
    let rank = |finding: &Finding| (!finding.is_error, place(finding.rule));
    report.findings.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.value.total_cmp(&a.value)));
    report
}

/// For each pose, what the searched rules find in it and no waiver covers. These findings are not shrunk or merged.
pub(crate) fn judge(case: &Case<'_>, poses: &[Inputs]) -> Vec<Vec<Finding>> {
    let rig = case.rig();
    let subject = case.has_face().and_then(|()| Subject::new(rig));
    let gauges = gauges(&rig.logic, subject.as_ref().map_err(String::as_str), &mut Vec::new());
    let judged = gauges.par_iter().flat_map_iter(|(rule, gauge)| {
        let (mut meter, mut driven, limit) = (gauge.meter(), Driven::default(), rule.limit_in(&rig.logic));
        let applies = |(_, inputs): &(usize, &Inputs)| gauge.held().is_none_or(|held| inputs.controls[held] >= 1.0);
        let finding = |(index, inputs): (usize, &Inputs)| {
            driven.update(rig, inputs);
            let reading = Some(meter(&driven)).filter(|reading| reading.value > limit)?;
            let mut finding = Finding { inputs: inputs.clone(), ..reading.finding(rule, gauge.as_ref(), limit) };
            grade(&rig.logic, &mut finding);
            waivers::find(&rig.logic, rule.name, &[gauge.site()], &driven.state).is_none().then_some((index, finding))
        };
        poses.iter().enumerate().filter(applies).filter_map(finding).collect::<Vec<_>>()
    });
    let mut found = vec![Vec::new(); poses.len()];
    judged.collect::<Vec<_>>().into_iter().for_each(|(index, finding)| found[index].push(finding));
    found
}

fn rules_on(logic: &Logic) -> Vec<&'static Rule> {
    rules().filter(|rule| rule.severity_in(logic) != Some(Severity::Off)).collect()
}

/// A rig may set a rule's severity, in place of whether the fault shows.
fn grade(logic: &Logic, finding: &mut Finding) {
    let severity = logic.check.rules.get(finding.rule).and_then(|own| own.severity);
    finding.is_error = severity.map_or(finding.is_error, |severity| severity == Severity::Error);
}

/// The gauges of the searched rules. The error says why the model has no face.
fn gauges<'a>(
    logic: &Logic,
    subject: Result<&'a Subject<'a>, &str>,
    skipped: &mut Vec<Skipped>,
) -> Vec<(&'static Rule, Box<dyn Gauge + 'a>)> {
    let made = rules_on(logic).into_par_iter().map(|rule| match (&rule.method, subject) {
        (Method::Search(make), Ok(subject)) => (rule, make(subject, rule.limit_in(logic))),
        (Method::Search(_), Err(why)) => (rule, vec![Err(why.into())]),
        (Method::Audit(_), _) => (rule, Vec::new()),
    });
    let mut gauges = Vec::new();
    for (rule, gauge) in
        made.collect::<Vec<_>>().into_iter().flat_map(|(rule, own)| own.into_iter().map(move |g| (rule, g)))
    {
        match gauge {
            Ok(gauge) => gauges.push((rule, gauge)),
            Err(why) => skipped.push(Skipped { rule: rule.name, why }),
        }
    }
    gauges
}

fn audit_all(case: &Case<'_>, subject: Result<&Subject<'_>, &str>, report: &mut Report) {
    let rig = case.rig();
    for rule in rules_on(&rig.logic) {
        let Method::Audit(look) = rule.method else { continue };
        let audit = Audit { case, subject, limit: rule.limit_in(&rig.logic) };
        let Ok(faults) = look(&audit).map_err(|why| report.skipped.push(Skipped { rule: rule.name, why })) else {
            continue;
        };
        report.ran.push(rule.name);
        for finding in faults.into_iter().map(|fault| audit.finding(rule, fault)) {
            match waivers::find(&rig.logic, rule.name, &[&finding.site], &State::new(rig, &finding.inputs)) {
                Some(waiver) => {
                    report.waived.push(Waived { finding, waiver, why: rig.logic.check.allow[waiver].why.clone() })
                }
                None => report.findings.push(finding),
            }
        }
    }
}

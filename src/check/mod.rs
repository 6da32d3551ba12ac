//! Searches a rig's poses for clashes.
//!
//! ```text
//! subject (anatomy) -> a gauge per rule and place -> search (poses that fail) -> causes (merged, waived) -> report
//! ```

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

pub use finding::{Finding, Report};
pub(crate) use finding::{Skipped, Waived};
pub(crate) use rules::RULES;
pub(crate) use waivers::is_piece_of;

use crate::rig::Rig;
use reach::Reach;
use search::Search;
pub(crate) use subject::Subject;

/// Runs every rule. The result does not depend on the number of threads.
pub(crate) fn run(rig: &Rig) -> Report {
    let mut report = Report::default();
    let subject = match Subject::new(rig) {
        Ok(subject) => subject,
        Err(why) => {
            report.skipped.extend(RULES.iter().map(|rule| Skipped { rule: rule.name, why: why.clone() }));
            return report;
        }
    };
    let mut gauges = Vec::new();
    for rule in RULES {
        for gauge in (rule.gauges)(&subject) {
            match gauge {
                Ok(gauge) => gauges.push((rule, gauge)),
                Err(why) => report.skipped.push(Skipped { rule: rule.name, why }),
            }
        }
    }
    report.skipped.dedup();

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
    report.poses_checked = checked.len();
    let rule_order = |finding: &Finding| RULES.iter().position(|rule| rule.name == finding.rule);
    report.findings.sort_by(|a, b| {
        (!a.is_error, rule_order(a)).cmp(&(!b.is_error, rule_order(b))).then(b.value.total_cmp(&a.value))
    });
    report
}

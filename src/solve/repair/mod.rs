//! Repairs what the check finds.
//!
//! ```text
//! findings -> pool (their poses, their parts, mixes like them) -> a limit or a corrective for the simplest that fails
//!     -> judge again, until none is left -> review -> search again
//! ```

mod limits;
mod pool;
mod settle;
mod workshop;

pub(crate) use settle::settle;

use crate::build::{Mend, Mender};
use crate::check::{self, Case, Finding, Report, Subject};
use crate::diag::Result;
use crate::eval::Inputs;
use crate::rig::{Limit, Rig, RuleSettings, Severity};
use crate::spec::Clash;
use workshop::Workshop;

/// Correctives interact, so the rig is searched again after each round. A search takes most of the time, and is not
/// worth it for this share of the clashes that there were.
const MOST_ROUNDS: usize = 4;
const FEW: f32 = 0.04;

#[derive(Clone, Debug)]
pub(crate) struct Repair {
    pub cure: Cure,
    /// The fault that it was made for, as it was then.
    pub rule: &'static str,
    pub message: String,
    /// How far a corrective moves anything, in millimetres.
    pub travel: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum Cure {
    Corrective(Mend),
    Limit(Limit),
}

/// Repairs, what was made of them, and its check.
pub(crate) struct Repaired<T> {
    pub repairs: Vec<Repair>,
    pub made: T,
    pub report: Report,
}

/// Repairs the findings of `before`. For some repairs and the rig of the case with them, `make` gives the output and
/// the rig that it holds, which is searched again. There is no result if nothing leaves the rig better.
pub(crate) fn repair<T>(
    case: &Case<'_>,
    before: &Report,
    take: Option<&[Inputs]>,
    make: impl Fn(&[Repair], &Rig) -> Result<(T, Rig)>,
) -> Result<Option<Repaired<T>>> {
    let clashes = |report: &Report| report.findings.iter().filter_map(clash_of).count();
    let head = (clashes(before) > 0).then(|| Subject::new(case.rig()).ok()).flatten().map(Subject::into_head);
    let Some((head, mender)) = head.as_ref().and_then(|head| Some((head, Mender::new(head, case.rig())?))) else {
        return Ok(None);
    };
    let mut workshop = Workshop::new(case, head, &mender, before);
    let (mut best, mut found): (Option<Repaired<T>>, _) = (None, before.findings.clone());
    for _ in 0..MOST_ROUNDS {
        if !workshop.work(&found, take.unwrap_or_default()) {
            break;
        }
        let (made, rig) = make(&workshop.repairs, &workshop.rig)?;
        let report = check::run(&Case::new(&rig), take);
        let is_done = clashes(&report) as f32 <= FEW * clashes(before) as f32;
        found.clone_from(&report.findings);
        if badness(&found) < badness(&best.as_ref().map_or(before, |best| &best.report).findings) {
            best = Some(Repaired { repairs: workshop.repairs.clone(), made, report });
        }
        if is_done {
            break;
        }
    }
    Ok(best)
}

/// How bad some findings are together. One that shows counts for more, and so up to a point does a deep one.
fn badness(findings: &[Finding]) -> f32 {
    /// Times its limit: a fault that is deeper still is no more of a fault.
    const DEEPEST: f32 = 4.0;

    let of = |finding: &Finding| (finding.value / finding.limit).min(DEEPEST) + f32::from(u8::from(finding.is_error));
    findings.iter().map(of).sum()
}

fn clash_of(finding: &Finding) -> Option<Clash> {
    Clash::NAMED.iter().find(|(rule, _)| *rule == finding.rule).map(|&(_, clash)| clash)
}

fn is_at_mouth(finding: &Finding) -> bool {
    clash_of(finding).is_some_and(|clash| clash.is_of_mouth() && (clash != Clash::Skin || finding.site == "mouth"))
}

/// Looks at a rig under only the rules whose clash is given a `share` of its limit.
fn under_rules<T>(rig: &mut Rig, share: impl Fn(Clash) -> Option<f32>, look: impl FnOnce(&Rig) -> T) -> T {
    let own = rig.logic.check.rules.clone();
    for rule in check::rules() {
        let share = Clash::NAMED.iter().find(|(name, _)| *name == rule.name).and_then(|&(_, clash)| share(clash));
        let limit = share.map(|share| share * rule.limit_in(&rig.logic));
        let severity = if limit.is_some() { rule.severity_in(&rig.logic) } else { Some(Severity::Off) };
        rig.logic.check.rules.insert(rule.name.into(), RuleSettings { limit, severity });
    }
    let seen = look(rig);
    rig.logic.check.rules = own;
    seen
}

//! The JUnit report: a suite for each input, and a case for each rule. A case fails where the command would.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Context, Told, words};
use crate::check::{self, Finding, Report};

/// Warnings fail a case only if the check `is_strict`.
pub(crate) fn junit(told: &Told, is_strict: bool) -> String {
    let mut document = quick_junit::Report::new("rigsmith check");
    let mut add = |name: &str, cases: Vec<TestCase>| {
        let mut suite = TestSuite::new(name);
        suite.add_test_cases(cases.into_iter().map(|mut case| case.set_classname(name).clone()));
        document.add_test_suite(suite);
    };
    for (context, report) in &told.inputs {
        let mut cases: Vec<TestCase> =
            check::rules().map(|rule| rule_case(rule.name, context, report, is_strict)).collect();
        let stale = report.stale.iter().map(|stale| {
            stale.place.as_ref().map_or(words::stale(stale), |place| format!("{place}: {}", words::stale(stale)))
        });
        let nothing = Vec::from_iter((report.poses_checked == 0).then(|| words::NOTHING.into()));
        for (name, lines) in [(words::STALE, stale.collect()), ("nothing-checked", nothing)] {
            let Some(first) = lines.first() else { continue };
            let status =
                if is_strict { failure(NonSuccessKind::Failure, "warning", first) } else { TestCaseStatus::success() };
            cases.push(case(name, status, &lines));
        }
        add(&context.name, cases);
    }
    for (name, error) in told.failed {
        let status = failure(NonSuccessKind::Error, "input", error.diagnostics()[0].message());
        add(name, vec![case("load", status, &[error.to_string()])]);
    }
    // Writing to a string does not fail.
    document.to_string().unwrap_or_default()
}

fn rule_case(rule: &str, context: &Context, report: &Report, is_strict: bool) -> TestCase {
    let new: Vec<&Finding> = report.findings.iter().filter(|finding| finding.rule == rule).collect();
    let skips = report.skipped.iter().filter(|skip| skip.rule == rule).map(|skip| skip.why.as_str());
    let skips: Vec<&str> = skips.chain(report.off.contains(&rule).then_some(words::OFF)).collect();

    let mut lines: Vec<String> =
        new.iter().map(|f| format!("{}: {}", words::severity(f.is_error), words::whole(f))).collect();
    lines.extend(new.first().map(|finding| format!("help: {}", finding.help)));
    lines
        .extend(context.known.iter().filter(|known| known.rule == rule).map(|f| format!("known: {}", words::whole(f))));
    let waived = report.waived.iter().filter(|waived| waived.finding.rule == rule);
    lines.extend(waived.map(|waived| format!("waived ({}): {}", waived.why, words::whole(&waived.finding))));
    lines.extend(skips.iter().map(|why| format!("skipped: {why}")));

    let status = match new.iter().find(|finding| finding.is_error || is_strict) {
        Some(worst) => {
            let more = if new.len() > 1 { format!("; and {} more", new.len() - 1) } else { String::new() };
            failure(NonSuccessKind::Failure, words::severity(worst.is_error), &(words::whole(worst) + &more))
        }
        // A rule that ran on one eye alone has not passed.
        None if !skips.is_empty() || !report.ran.contains(&rule) => {
            TestCaseStatus::skipped().set_message(skips.join("; ")).clone()
        }
        None => TestCaseStatus::success(),
    };
    case(rule, status, &lines)
}

fn failure(kind: NonSuccessKind, class: &str, message: &str) -> TestCaseStatus {
    TestCaseStatus::non_success(kind).set_type(class).set_message(message).clone()
}

/// The lines go where CI servers show them: in a failure, or else in the case's output.
fn case(name: &str, mut status: TestCaseStatus, lines: &[String]) -> TestCase {
    if matches!(status, TestCaseStatus::NonSuccess { .. }) {
        return TestCase::new(name, status.set_description(lines.join("\n")).clone());
    }
    let mut case = TestCase::new(name, status);
    case.system_out = (!lines.is_empty()).then(|| lines.join("\n").into());
    case
}

//! The JSON report. Its keys are a promise: more may be added, and none is renamed.

use indexmap::IndexMap;
use serde::Serialize;

use crate::check::{Finding, Report};
use crate::diag::{Diagnostic, Error};

#[derive(Default, Serialize)]
struct Document<'a> {
    poses_checked: usize,
    findings: Vec<Entry<'a>>,
    waived: Vec<Entry<'a>>,
    skipped: Vec<Skip<'a>>,
    failed: Vec<Failure<'a>>,
}

#[derive(Serialize)]
struct Failure<'a> {
    input: &'a str,
    errors: Vec<&'a str>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a str>,
    rule: &'a str,
    severity: &'a str,
    pose: IndexMap<&'a str, f32>,
    value: f32,
    limit: f32,
    unit: &'a str,
    message: &'a str,
    first_seen: IndexMap<&'a str, f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    named_pose: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
}

#[derive(Serialize)]
struct Skip<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a str>,
    rule: &'a str,
    why: &'a str,
}

pub(crate) fn json(reports: &[(&str, &Report)], failed: &[(String, Error)]) -> String {
    let mut document = Document::default();
    for &(name, report) in reports {
        let input = (reports.len() + failed.len() > 1).then_some(name);
        document.poses_checked += report.poses_checked;
        document.findings.extend(report.findings.iter().map(|finding| entry(input, finding, None)));
        document.waived.extend(report.waived.iter().map(|waived| entry(input, &waived.finding, Some(&waived.why))));
        document.skipped.extend(report.skipped.iter().map(|skip| Skip { input, rule: skip.rule, why: &skip.why }));
    }
    for (input, error) in failed {
        document.failed.push(Failure { input, errors: error.diagnostics().iter().map(Diagnostic::message).collect() });
    }
    // This fails only on a map whose keys are not strings.
    serde_json::to_string_pretty(&document).unwrap_or_default() + "\n"
}

fn entry<'a>(input: Option<&'a str>, finding: &'a Finding, why: Option<&'a str>) -> Entry<'a> {
    Entry {
        input,
        rule: finding.rule,
        severity: if finding.is_error { "error" } else { "warning" },
        pose: finding.pose().collect(),
        value: finding.value,
        limit: finding.limit,
        unit: finding.unit,
        message: &finding.message,
        first_seen: finding.onset.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
        named_pose: finding.named_pose.as_deref(),
        why,
    }
}

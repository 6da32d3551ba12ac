//! The text report: each finding as a compiler would tell it, then one line of totals for each input.

use crate::check::{Finding, Report};
use crate::diag::Error;

pub(crate) fn text(reports: &[(&str, &Report)], failed: &[(String, Error)]) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut helped: Vec<&str> = Vec::new();
    for &(name, report) in reports {
        let place = (reports.len() + failed.len() > 1).then(|| format!("  --> {name}"));
        for finding in &report.findings {
            let Finding { rule, message, limit, .. } = finding;
            let severity = if finding.is_error { "error" } else { "warning" };
            lines.push(format!("{severity}[{rule}]: {message} (limit {limit})"));
            lines.extend(place.clone());
            lines.push(format!("   = pose: {}", pose(finding)));
            if !helped.contains(rule) {
                helped.push(rule);
                lines.push(format!("   = help: {}", finding.help));
            }
            lines.push(String::new());
        }
        let notes = notes(report);
        if !notes.is_empty() {
            lines.extend(notes.into_iter().chain(place).chain([String::new()]));
        }
    }
    lines.extend(reports.iter().map(|(name, report)| format!("{name}: {}", totals(report))));
    lines.extend(failed.iter().map(|(name, _)| format!("{name}: FAILED, so it was not checked")));
    lines.join("\n") + "\n"
}

/// What was waived, and what was not checked.
fn notes(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for waived in report.waived.chunk_by(|a, b| (a.finding.rule, &a.why) == (b.finding.rule, &b.why)) {
        let (rule, why) = (waived[0].finding.rule, &waived[0].why);
        lines.push(format!("waived[{rule}]: {}: {why}", count(waived.len(), "finding")));
    }
    for skipped in report.skipped.chunk_by(|a, b| a.why == b.why) {
        let rules: Vec<&str> = skipped.iter().map(|skip| skip.rule).collect();
        lines.push(format!("skipped[{}]: {}", rules.join(", "), skipped[0].why));
    }
    if report.poses_checked == 0 {
        lines.push("warning: nothing was checked, so this says nothing of the rig".into());
        lines.push("   = help: check a rig `.toml` with the landmarks of a face, or a GLB built from one".into());
    }
    lines
}

fn pose(finding: &Finding) -> String {
    let settings: Vec<String> = finding.pose().map(|(name, value)| format!("{name}={value}")).collect();
    let mut text = if settings.is_empty() { "rest".into() } else { settings.join(" ") };
    if let Some(name) = &finding.named_pose {
        text += &format!(" (part of `{name}`{})", if finding.with_gaze { ", with its gaze" } else { "" });
    }
    if finding.onset != finding.pose {
        let values: Vec<String> = finding.onset.iter().map(|(_, value)| value.to_string()).collect();
        text += &format!(", first seen at {}", values.join(" and "));
    }
    text
}

fn totals(report: &Report) -> String {
    if report.poses_checked == 0 {
        return "NOTHING WAS CHECKED".into();
    }
    let errors = report.findings.iter().filter(|finding| finding.is_error).count();
    let mut text = match report.findings.len() {
        0 => "no clashes".into(),
        all => format!("{} and {}", count(errors, "error"), count(all - errors, "warning")),
    };
    text += &format!(" in {}", count(report.poses_checked, "pose"));
    if !report.waived.is_empty() {
        text += &format!(", {} waived", report.waived.len());
    }
    let skipped = report.skipped.chunk_by(|a, b| a.rule == b.rule).count();
    if skipped > 0 {
        text += &format!(", {} skipped", count(skipped, "rule"));
    }
    text
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

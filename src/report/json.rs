//! The JSON report. Its keys are a promise: more may be added, and none is renamed.

use glam::Vec3;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Context, Entry, Told, words};
use crate::check::{Coverage, Finding, Played};
use crate::diag::Diagnostic;
use crate::rig::Waiver;

#[derive(Default, Serialize)]
struct Document<'a> {
    poses_checked: usize,
    findings: Vec<Of<'a, Found<'a>>>,
    waived: Vec<Of<'a, Found<'a>>>,
    skipped: Vec<Of<'a, Skip<'a>>>,
    failed: Vec<Failure<'a>>,
    off: Vec<Of<'a, Skip<'a>>>,
    stale: Vec<Of<'a, Stale<'a>>>,
    known: Vec<Of<'a, Found<'a>>>,
    fixed: Vec<Of<'a, &'a Entry>>,
    rules: Vec<&'a str>,
    coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    take: Option<Played>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<Input<'a>>,
}

/// An entry, with its input if there are several.
#[derive(Serialize)]
struct Of<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<&'a str>,
    #[serde(flatten)]
    entry: T,
}

#[derive(Serialize)]
struct Input<'a> {
    input: &'a str,
    poses_checked: usize,
    rules: &'a [&'a str],
    coverage: &'a Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    take: Option<&'a Played>,
}

#[derive(Serialize)]
struct Failure<'a> {
    input: &'a str,
    errors: Vec<&'a str>,
}

#[derive(Serialize)]
struct Found<'a> {
    rule: &'a str,
    severity: &'a str,
    pose: IndexMap<&'a str, f32>,
    value: f32,
    limit: f32,
    unit: &'a str,
    message: &'a str,
    first_seen: IndexMap<&'a str, f32>,
    site: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    named_pose: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    between: Option<&'a [String; 2]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    frames: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_frame: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_seconds: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Was>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
}

#[derive(Serialize)]
struct Place {
    at: Vec3,
    view: Vec3,
    radius: f32,
}

#[derive(Serialize)]
struct Was {
    severity: &'static str,
    value: f32,
}

#[derive(Serialize)]
struct Skip<'a> {
    rule: &'a str,
    why: &'a str,
}

#[derive(Serialize)]
struct Stale<'a> {
    #[serde(flatten)]
    waiver: &'a Waiver,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

pub(crate) fn json(told: &Told) -> String {
    fn add<'a, T>(list: &mut Vec<Of<'a, T>>, input: Option<&'a str>, entries: impl Iterator<Item = T>) {
        list.extend(entries.map(|entry| Of { input, entry }));
    }
    let mut all = Document { rules: told.ran(), coverage: told.coverage(), take: told.take(), ..Document::default() };
    for &(context, report) in &told.inputs {
        let input = told.name(context);
        all.poses_checked += report.poses_checked;
        add(&mut all.findings, input, report.findings.iter().map(|finding| found(context, finding, None)));
        add(&mut all.waived, input, report.waived.iter().map(|one| found(context, &one.finding, Some(&one.why))));
        add(&mut all.known, input, context.known.iter().map(|finding| found(context, finding, None)));
        add(&mut all.fixed, input, context.fixed.iter().flatten());
        add(&mut all.skipped, input, report.skipped.iter().map(|skip| Skip { rule: skip.rule, why: &skip.why }));
        add(&mut all.off, input, report.off.iter().map(|rule| Skip { rule, why: words::OFF }));
        let stale = report.stale.iter().map(|stale| {
            let (file, line) = stale.place.as_ref().map(|place| (place.file.as_str(), place.line)).unzip();
            Stale { waiver: &stale.waiver, file, line }
        });
        add(&mut all.stale, input, stale);
        let (poses_checked, coverage, take) = (report.poses_checked, &report.coverage, report.take.as_ref());
        all.inputs.extend(input.map(|input| Input { input, poses_checked, rules: &report.ran, coverage, take }));
    }
    for (input, error) in told.failed {
        all.failed.push(Failure { input, errors: error.diagnostics().iter().map(Diagnostic::message).collect() });
    }
    // This fails only on a map whose keys are not strings.
    serde_json::to_string_pretty(&all).unwrap_or_default() + "\n"
}

fn found<'a>(context: &Context, finding: &'a Finding, why: Option<&'a str>) -> Found<'a> {
    /// A hundredth of a millimetre, in a model in metres.
    const STEPS: f32 = 1e5;

    let rounded = |vector: Vec3| (vector * STEPS).round() / STEPS + 0.0;
    let place = finding.mark.map(|mark| {
        let view = context.to_source.transform_vector3(mark.view);
        let radius = (mark.radius * view.length() * STEPS).round() / STEPS;
        Place {
            at: rounded(context.to_source.transform_point3(mark.at)),
            view: rounded(view.normalize_or_zero()),
            radius,
        }
    });
    Found {
        rule: finding.rule,
        severity: words::severity(finding.is_error),
        pose: finding.pose().collect(),
        value: finding.value,
        limit: finding.limit,
        unit: finding.unit,
        message: &finding.message,
        first_seen: finding.onset.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
        site: &finding.site,
        place,
        named_pose: finding.named_pose.as_deref(),
        between: finding.between.as_ref(),
        frames: &finding.frames,
        worst_frame: finding.worst_frame,
        worst_seconds: finding.worst_seconds,
        was: finding.was.map(|(value, is_error)| Was { severity: words::severity(is_error), value }),
        why,
    }
}

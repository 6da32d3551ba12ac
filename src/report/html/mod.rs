//! The HTML report: one page with no script, whose styles and pictures are all in it.

mod findings;
mod matrix;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Context, Told, text, words};
use crate::check::{self, Finding, Report};

/// One input's part of the page.
struct Part<'a> {
    number: usize,
    context: &'a Context,
    report: &'a Report,
    /// The new findings, then the known.
    findings: Vec<&'a Finding>,
}

impl Part<'_> {
    /// The id of one of its findings, or of a section.
    fn id(&self, what: impl std::fmt::Display) -> String {
        format!("i{}-{what}", self.number)
    }

    fn link(&self, what: impl std::fmt::Display) -> String {
        format!("#{}", self.id(what))
    }
}

pub(crate) fn html(told: &Told) -> String {
    let parts = told.inputs.iter().enumerate().map(|(number, &(context, report))| Part {
        number,
        context,
        report,
        findings: report.findings.iter().chain(&context.known).collect(),
    });
    let parts: Vec<Part> = parts.collect();
    let title = match &parts[..] {
        [only] if !told.is_cast() => only.context.name.clone(),
        _ => words::count(parts.len() + told.failed.len(), "input"),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "rigsmith check: " (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                @if told.is_cast() { (cast(told, &parts, &title)) }
                @for part in &parts { (input(part)) }
                footer { "rigsmith " (env!("CARGO_PKG_VERSION")) ". Millimetres are those of a head whose eyes are 63 mm apart." }
            }
        }
    };
    page.into_string() + "\n"
}

fn cast(told: &Told, parts: &[Part], title: &str) -> Markup {
    html! {
        h1 { (title) }
        table.list {
            @for part in parts {
                tr {
                    th { a href=(part.link("top")) { (part.context.name) } }
                    td class=(grade(part.report)) { (words::totals(part.context, part.report)) }
                }
            }
            @for (name, error) in told.failed {
                tr { th { (name) } td.error { "FAILED, so it was not checked" pre { (error) } } }
            }
        }
    }
}

fn grade(report: &Report) -> &'static str {
    if report.has_errors() || report.has_warnings() { words::severity(report.has_errors()) } else { "clean" }
}

fn input(part: &Part) -> Markup {
    let Part { context, report, .. } = part;
    html! {
        section id=(part.id("top")) {
            h1 { (context.name) }
            p class={ "verdict " (grade(report)) } { (words::totals(context, report)) }
            @if report.poses_checked == 0 { p.warning { "Warning: " (words::NOTHING) "." } }
            @else { p { "Covered: " (words::coverage(report.ran.len(), &report.coverage)) "." } }
            (rules(part))
            (timeline::section(part))
            (matrix::section(part))
            (findings::sections(part))
            (notes(part))
        }
    }
}

/// The rules with findings, each with its worst, and then those without.
fn rules(part: &Part) -> Markup {
    let Part { context, report, .. } = part;
    let of = |findings: &[Finding], rule: &str, is_wanted: fn(&Finding) -> bool| {
        findings.iter().filter(|finding| finding.rule == rule && is_wanted(finding)).count()
    };
    let has_passed = |rule: &&str| {
        let is_whole = report.ran.contains(rule) && !report.skipped.iter().any(|skip| skip.rule == *rule);
        is_whole && !part.findings.iter().any(|finding| finding.rule == *rule)
    };
    let passed: Vec<&str> = check::rules().map(|rule| rule.name).filter(has_passed).collect();
    let number = |number: usize, class: &str| html! { td class={ "number " (class) } { @if number > 0 { (number) } } };
    html! {
        @if !part.findings.is_empty() {
            table.list {
                tr { th { "Rule" } th { "Errors" } th { "Warnings" } @if context.fixed.is_some() { th { "Known" } } th { "To look at first" } }
                @for (rule, indices) in findings::by_rule(part) {
                    tr {
                        th { a href=(part.link(rule)) { (rule) } }
                        (number(of(&report.findings, rule, |finding| finding.is_error), "error"))
                        (number(of(&report.findings, rule, |finding| !finding.is_error), "warning"))
                        @if context.fixed.is_some() { (number(of(&context.known, rule, |_| true), "faint")) }
                        td { (code(&part.findings[indices[0]].message)) }
                    }
                }
            }
        }
        table.list {
            @if !passed.is_empty() { tr { th.clean { "Passed" } td { (passed.join(", ")) } } }
            @for (why, rules) in text::by_reason(report) {
                tr { th.faint { "Skipped" } td { (rules.join(", ")) ": " span.faint { (code(why)) } } }
            }
            @if !report.off.is_empty() { tr { th.faint { "Off" } td { (report.off.join(", ")) ": " span.faint { (words::OFF) } } } }
            @for stale in &report.stale {
                tr { th.warning { "Stale" } td {
                    @if let Some(place) = &stale.place { code { (place) } " " }
                    (code(&words::stale(stale))) ": " span.faint { (code(&stale.help)) }
                } }
            }
        }
    }
}

fn notes(part: &Part) -> Markup {
    let fixed = part.context.fixed.as_deref().unwrap_or_default();
    html! {
        @if !part.report.waived.is_empty() {
            h2 { "Waived" }
            table.list {
                @for waived in &part.report.waived {
                    tr { th { (waived.finding.rule) } td { (code(&words::whole(&waived.finding))) } td { (waived.why) } }
                }
            }
        }
        @if !fixed.is_empty() {
            h2 { "Fixed since the baseline" }
            ul { @for entry in fixed { li { (words::entry(entry)) } } }
        }
    }
}

/// A message, with what is in backticks as code.
fn code(text: &str) -> Markup {
    html! { @for (index, run) in text.split('`').enumerate() { @if index % 2 == 1 { code { (run) } } @else { (run) } } }
}

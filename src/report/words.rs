//! The phrases that the reports share.

use super::{Context, Entry};
use crate::check::{Coverage, Finding, Played, Report, Stale};
use crate::rig::Gaze;

/// It stands where a rule's name does, in the reports that need one.
pub(super) const STALE: &str = "stale-waiver";
pub(super) const OFF: &str = "turned off in [check.rules]";
pub(super) const NOTHING: &str = "nothing was checked, so this says nothing of the rig";

/// The rules about one surface against another. They are of a pose, even at rest, and a section shows them best.
pub(super) const CONTACTS: [&str; 8] = [
    "lips-cross",
    "lids-cross",
    "teeth-through-skin",
    "eyeball-through-skin",
    "skin-folds",
    "skin-through-skin",
    "lip-seal",
    "blink-open",
];

pub(super) fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with('x') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

pub(super) fn severity(is_error: bool) -> &'static str {
    if is_error { "error" } else { "warning" }
}

pub(super) fn amount(value: impl std::fmt::Display, unit: &str) -> String {
    format!("{value}{}{unit}", if ["", "%"].contains(&unit) { "" } else { " " })
}

/// The fault and the limit that it passes.
pub(crate) fn fault(finding: &Finding) -> String {
    let Finding { message, limit, .. } = finding;
    if *limit > 0.0 { format!("{message} (limit {limit})") } else { message.clone() }
}

/// All that there is to say of a finding besides its fault, each with a label.
pub(crate) fn details(finding: &Finding) -> Vec<(&'static str, String)> {
    let was = finding.was.map(|(value, is_error)| {
        let kind = if is_error { "an error" } else { "a warning" };
        format!("it has got worse: it was {kind} of {}", amount(value, finding.unit))
    });
    let details = [("pose", pose(finding)), ("take", frames(finding)), ("baseline", was)];
    details.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

/// The fault with its details, in one line.
pub(super) fn whole(finding: &Finding) -> String {
    details(finding).iter().fold(fault(finding), |text, (label, detail)| format!("{text}; {label}: {detail}"))
}

/// There is none for a fault that no control has a part in, such as a wrong weight.
fn pose(finding: &Finding) -> Option<String> {
    let settings: Vec<String> = finding.pose().map(|(name, value)| format!("{name}={value}")).collect();
    if settings.is_empty()
        && finding.named_pose.is_none()
        && finding.between.is_none()
        && !CONTACTS.contains(&finding.rule)
    {
        return None;
    }
    let mut text = if settings.is_empty() { "rest".into() } else { settings.join(" ") };
    if let Some(name) = &finding.named_pose {
        text += &format!(" (part of `{name}`{})", if finding.with_gaze { ", with its gaze" } else { "" });
    }
    if let Some([from, to]) = &finding.between {
        text += &format!(" (on the way from `{from}` to `{to}`)");
    }
    if finding.onset != finding.pose && !finding.onset.is_empty() {
        let values: Vec<String> = finding.onset.iter().map(|(_, value)| value.to_string()).collect();
        let is_even = values.len() > 2 && values.iter().all(|value| *value == values[0]);
        text += &format!(", first seen at {}", if is_even { format!("{} of each", values[0]) } else { list(&values) });
    }
    Some(text)
}

fn frames(finding: &Finding) -> Option<String> {
    const MOST_RUNS: usize = 4;

    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<String> = finding.frames.chunk_by(|a, b| a + 1 == *b).take(MOST_RUNS + 1).map(span).collect();
    let (shown, more) = (&runs[..runs.len().min(MOST_RUNS)], if runs.len() > MOST_RUNS { ", ..." } else { "" });
    let when = finding.worst_seconds.map(|seconds| format!(" at {seconds:.2} s")).unwrap_or_default();
    let worst = finding.worst_frame.map(|frame| format!(", worst in frame {frame}{when}")).unwrap_or_default();
    (!runs.is_empty()).then(|| format!("{} ({}{more}){worst}", count(finding.frames.len(), "frame"), shown.join(", ")))
}

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn list(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

pub(super) fn stale(Stale { waiver, .. }: &Stale) -> String {
    let names: Vec<String> = waiver.with.iter().map(|name| format!("`{name}`")).collect();
    let with = if names.is_empty() { String::new() } else { format!(" with {}", list(&names)) };
    let site = waiver.site.as_ref().map(|site| format!(" at `{site}`")).unwrap_or_default();
    format!("the waiver of `{}`{with}{site} covers no finding", waiver.rule)
}

pub(super) fn entry(Entry { rule, site, controls, .. }: &Entry) -> String {
    let site = if site.is_empty() { String::new() } else { format!(" at {site}") };
    format!("{rule}{site}{}{}", if controls.is_empty() { "" } else { " in " }, controls.join(" + "))
}

pub(super) fn coverage(rules: usize, coverage: &Coverage) -> String {
    let Coverage { controls, pairs, mixes, named_poses, transitions } = *coverage;
    let kinds = [
        (rules, "rule", ""),
        (controls, "control", ""),
        (pairs, "pair", ""),
        (mixes, "mix", " of three or more"),
        (named_poses, "named pose", ""),
        (transitions, "way", " between them"),
    ];
    let kinds = kinds.into_iter().filter(|kind| kind.0 > 0).map(|(number, noun, end)| count(number, noun) + end);
    kinds.collect::<Vec<_>>().join(", ")
}

pub(super) fn take(Played { frames, faulty, with_errors }: &Played) -> String {
    format!("{faulty} of {} faulty, {with_errors} with errors", count(*frames, "frame"))
}

pub(super) fn totals(context: &Context, report: &Report) -> String {
    if report.poses_checked == 0 {
        return "NOTHING WAS CHECKED".into();
    }
    let errors = report.findings.iter().filter(|finding| finding.is_error).count();
    let new = if context.known.is_empty() { "" } else { "new " };
    let mut text = match report.findings.len() {
        0 => format!("no {new}clashes"),
        all => {
            format!("{} and {}", count(errors, &format!("{new}error")), count(all - errors, &format!("{new}warning")))
        }
    };
    text += &format!(" in {}", count(report.poses_checked, "pose"));
    let skipped = report.skipped.chunk_by(|a, b| a.rule == b.rule).count();
    let fixed = context.fixed.as_ref().map_or(0, Vec::len);
    for (number, noun, state) in [
        (context.known.len(), None, " known"),
        (fixed, None, " fixed"),
        (report.waived.len(), None, " waived"),
        (report.stale.len(), Some("stale waiver"), ""),
        (skipped, Some("rule"), " skipped"),
        (report.off.len(), Some("rule"), " off"),
    ] {
        if number > 0 {
            text += &format!(", {}{state}", noun.map_or(number.to_string(), |noun| count(number, noun)));
        }
    }
    text
}

/// The command that draws a finding's pose. There is none for a pose that is not made of controls.
pub(super) fn command(context: &Context, finding: &Finding) -> Option<String> {
    let inputs = &finding.inputs;
    let is_plain = inputs.bones.is_empty() && inputs.forced.is_empty();
    if !is_plain || (finding.pose.is_empty() && inputs.gaze.is_none()) {
        return None;
    }
    let settings = finding.pose().flat_map(|(name, value)| ["--set".into(), format!("{name}={value}")]);
    let gaze = inputs.gaze.map(|gaze| match gaze {
        Gaze::Angles { yaw, pitch } => format!("--look={yaw},{pitch}"),
        Gaze::At(at) => format!("--look-at={},{},{}", at.x, at.y, at.z),
    });
    let quoted = |word: String| match word.chars().all(|c| c.is_alphanumeric() || "_-+=.,/@:".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    let words: Vec<String> = context.arguments.iter().cloned().chain(settings).chain(gaze).map(quoted).collect();
    Some(format!("rigsmith pose {} -o pose.png", words.join(" ")))
}

//! The text report: each finding as a compiler would tell it, what was and was not checked, and each input's totals.

use indexmap::{IndexMap, IndexSet};

use super::words::{self, count};
use super::{Context, Told, order, summary};
use crate::check::{Finding, Report};

/// Two screens.
const MOST_LINES: usize = 100;
pub(super) const WIDTH: usize = 120;
/// In a summary, the lines that each kind of note, and the totals, may have. The findings then have half at the least.
const MOST_STALE: usize = 9;
const MOST_WAIVED: usize = 5;
const MOST_FIXED: usize = 3;
const MOST_SKIPPED: usize = 16;
const MOST_TOTALS: usize = 12;

/// A finding, and its input's name if there are several.
pub(super) type Named<'a> = (&'a Finding, Option<&'a str>);

/// Unless it is to list `all`, a report that is longer than two screens is summed up.
pub(crate) fn text(told: &Told, all: bool) -> String {
    let named =
        told.inputs.iter().flat_map(|(context, report)| report.findings.iter().map(|f| (f, told.name(context))));
    let named: Vec<Named> = named.collect();
    let groups = order::groups(&named.iter().map(|(finding, _)| *finding).collect::<Vec<_>>());
    let groups: Vec<Vec<Named>> = groups.iter().map(|group| group.iter().map(|&i| named[i]).collect()).collect();

    let mut lines = [listed(&groups), ending(told, all, false)].concat();
    if !all && lines.len() > MOST_LINES {
        let ending = ending(told, false, true);
        lines = Some(listed(&groups))
            .filter(|listed| listed.len() + ending.len() <= MOST_LINES)
            .unwrap_or_else(|| summary::lines(&groups, MOST_LINES.saturating_sub(ending.len())));
        lines.extend(ending);
    }
    // A name in a model must not drive the terminal.
    let lines: Vec<String> = lines.iter().map(|line| line.replace(char::is_control, " ")).collect();
    lines.join("\n") + "\n"
}

fn listed(groups: &[Vec<Named>]) -> Vec<String> {
    let (mut lines, mut helped) = (Vec::new(), IndexSet::new());
    for group in groups {
        let mut group = group.clone();
        group.sort_by(|a, b| b.0.value.total_cmp(&a.0.value));
        for (finding, input) in group {
            lines.extend(wrapped(&headline(finding)));
            lines.extend(input.map(|name| format!("  --> {name}")));
            let written = finding.written.first().map(|place| ("written", place.to_string()));
            let help = helped.insert(finding.rule).then(|| ("help", finding.help.into()));
            for (label, text) in words::details(finding).into_iter().chain(help).chain(written) {
                lines.extend(wrapped(&format!("   = {label}: {text}")));
            }
            lines.push(String::new());
        }
    }
    lines
}

pub(super) fn headline(finding: &Finding) -> String {
    format!("{}[{}]: {}", words::severity(finding.is_error), finding.rule, words::fault(finding))
}

/// All that follows the findings.
fn ending(told: &Told, all: bool, is_short: bool) -> Vec<String> {
    let kept = |notes: Vec<Vec<String>>, most: usize, noun: &str| {
        let ends = notes.iter().scan(0, |lines, note| Some(*lines + note.len()).inspect(|&end| *lines = end));
        let shown =
            if is_short && notes.concat().len() > most { ends.filter(|&end| end < most).count() } else { notes.len() };
        let more =
            (shown < notes.len()).then(|| format!("... and {} more {noun}: `--all` lists them", notes.len() - shown));
        notes.into_iter().take(shown).flatten().chain(more).collect::<Vec<String>>()
    };
    let each = |notes: Vec<String>| notes.iter().map(|note| wrapped(note)).collect();
    let mut lines = kept(stale(told), MOST_STALE, "stale waivers");
    lines.extend(kept(each(waived(told)), MOST_WAIVED, "waivers"));
    for &(context, _) in told.inputs.iter().filter(|_| all) {
        let known =
            context.known.iter().map(|f| format!("known[{}]: {}{}", f.rule, words::whole(f), within(told, [context])));
        lines.extend(known.flat_map(|note| wrapped(&note)));
    }
    let fixed = told.inputs.iter().flat_map(|&(context, _)| {
        let note = move |entry| format!("fixed: {}{}", words::entry(entry), within(told, [context]));
        context.fixed.iter().flatten().map(note)
    });
    lines.extend(kept(each(fixed.collect()), MOST_FIXED, "that are fixed"));
    lines.extend(kept(each(skipped(told)), MOST_SKIPPED, "reasons to skip a rule"));
    let unchecked = told.inputs.iter().filter(|(_, report)| report.poses_checked == 0);
    if unchecked.clone().next().is_some() {
        lines.extend(wrapped(&format!("warning: {}{}", words::NOTHING, within(told, unchecked.map(|input| input.0)))));
        lines.push("   = help: check a rig `.toml`, or a model that has shapes or a skin".into());
    }
    if !told.ran().is_empty() {
        let inputs = if told.inputs.len() > 1 { format!(", over {} inputs", told.inputs.len()) } else { String::new() };
        lines.extend(wrapped(&format!("covered{inputs}: {}", words::coverage(told.ran().len(), &told.coverage()))));
    }
    lines.extend(told.take().map(|take| format!("take: {}", words::take(&take))));

    let mut inputs: Vec<&(&Context, &Report)> = told.inputs.iter().collect();
    let mut failed: Vec<Vec<String>> =
        told.failed.iter().map(|(name, _)| vec![format!("{name}: FAILED, so it was not checked")]).collect();
    let is_crowded = is_short && inputs.len() + failed.len() > MOST_TOTALS;
    inputs.sort_by_key(|(_, report)| is_crowded.then(|| (!report.has_errors(), !report.has_warnings())));
    let mut totals: Vec<Vec<String>> = inputs
        .iter()
        .map(|(context, report)| wrapped(&format!("{}: {}", context.name, words::totals(context, report))))
        .collect();
    if is_crowded {
        std::mem::swap(&mut totals, &mut failed);
    }
    lines.extend(kept([totals, failed].concat(), MOST_TOTALS, "inputs"));
    lines
}

fn stale(told: &Told) -> Vec<Vec<String>> {
    let mut notes = Vec::new();
    for (context, stale) in
        told.inputs.iter().flat_map(|(context, report)| report.stale.iter().map(move |s| (context, s)))
    {
        let place = stale.place.as_ref().map_or(context.name.clone(), ToString::to_string);
        let headline = wrapped(&format!("warning[{}]: {}", words::STALE, words::stale(stale)));
        notes.push([headline, vec![format!("  --> {place}")], wrapped(&format!("   = help: {}", stale.help))].concat());
    }
    notes
}

fn waived(told: &Told) -> Vec<String> {
    let mut waivers: IndexMap<(&str, &str), Vec<&Context>> = IndexMap::new();
    for (context, report) in &told.inputs {
        report.waived.iter().for_each(|one| waivers.entry((one.finding.rule, &one.why)).or_default().push(context));
    }
    let note = |((rule, why), inputs): ((&str, &str), Vec<&Context>)| {
        format!("waived[{rule}]: {}: {why}{}", count(inputs.len(), "finding"), within(told, inputs))
    };
    waivers.into_iter().map(note).collect()
}

/// One note for each reason, with the rules that are off.
fn skipped(told: &Told) -> Vec<String> {
    let mut notes: IndexMap<String, Vec<&Context>> = IndexMap::new();
    for (context, report) in &told.inputs {
        let off = (!report.off.is_empty()).then(|| format!("off[{}]: {}", report.off.join(", "), words::OFF));
        let skipped = by_reason(report).into_iter().map(|(why, rules)| format!("skipped[{}]: {why}", rules.join(", ")));
        off.into_iter().chain(skipped).for_each(|note| notes.entry(note).or_default().push(context));
    }
    notes.into_iter().map(|(note, inputs)| note + &within(told, inputs)).collect()
}

/// The rules that were skipped for each reason.
pub(super) fn by_reason(report: &Report) -> IndexMap<&str, Vec<&str>> {
    let mut reasons: IndexMap<&str, Vec<&str>> = IndexMap::new();
    report.skipped.iter().for_each(|skip| reasons.entry(&skip.why).or_default().push(skip.rule));
    reasons
}

/// Which of several inputs a note is about.
fn within<'a>(told: &Told, inputs: impl IntoIterator<Item = &'a Context>) -> String {
    const MOST_NAMED: usize = 3;

    let names: IndexSet<String> =
        inputs.into_iter().filter_map(|context| told.name(context).map(String::from)).collect();
    match names.len() {
        0 => String::new(),
        all if all > 1 && all == told.inputs.len() => " (in every input)".into(),
        1..=MOST_NAMED => format!(" (in {})", words::list(&Vec::from_iter(names))),
        many => format!(" (in {} and {} more)", names[0], many - 1),
    }
}

/// Broken between words, so that no line is wider than the screen unless one word is.
pub(super) fn wrapped(text: &str) -> Vec<String> {
    const INDENT: &str = "     ";

    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("{INDENT}{word}")),
            None => lines.push(word.into()),
        }
    }
    lines
}

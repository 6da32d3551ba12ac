//! The SARIF 2.1.0 report, with all that GitHub's code scanning asks of one.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Context, Entry, Told, manual, words};
use crate::check::{self, Finding, Stale};
use crate::diag::Place;
use crate::rig::fnv1a;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const STALE_HELP: &str =
    "A waiver covers no finding, although its rule ran. It would hide the fault if that came back.";

struct Log<'a> {
    /// A file's path from the top of the repository.
    path: &'a dyn Fn(&str) -> PathBuf,
    results: Vec<Value>,
    notices: Vec<Value>,
    /// How many results have each fingerprint so far, as the two sides of a control do.
    seen: HashMap<String, usize>,
}

pub(crate) fn sarif(told: &Told, path: &dyn Fn(&str) -> PathBuf) -> String {
    let mut log = Log { path, results: Vec::new(), notices: Vec::new(), seen: HashMap::new() };
    for &(context, report) in &told.inputs {
        for finding in &report.findings {
            let state = if finding.was.is_some() { "updated" } else { "new" };
            log.finding(context, finding, context.fixed.is_some().then_some(state), None);
        }
        context.known.iter().for_each(|finding| log.finding(context, finding, Some("unchanged"), None));
        for waived in &report.waived {
            log.finding(context, &waived.finding, context.fixed.is_some().then_some("unchanged"), Some(&waived.why));
        }
        report.stale.iter().for_each(|stale| log.stale(context, stale));
        let off = report.off.iter().map(|&rule| (rule, words::OFF));
        for (rule, why) in report.skipped.iter().map(|skip| (skip.rule, skip.why.as_str())).chain(off) {
            log.notice("note", &format!("`{rule}` was skipped: {why}"), &context.name, None);
        }
        if report.poses_checked == 0 {
            log.notice("warning", words::NOTHING, &context.name, None);
        }
    }
    for (name, mistake) in
        told.failed.iter().flat_map(|(name, error)| error.diagnostics().iter().map(move |d| (name, d)))
    {
        let place = mistake.location().filter(|(file, ..)| !file.starts_with('<'));
        let place = place.map(|(file, line, column)| Place { file: file.into(), line, columns: column..column + 1 });
        log.notice("error", mistake.message(), name, place.as_ref());
    }
    let driver = json!({ "name": "rigsmith", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules() });
    let run = json!({
        "tool": { "driver": driver },
        "invocations": [{ "executionSuccessful": told.failed.is_empty(), "toolExecutionNotifications": log.notices }],
        "columnKind": "unicodeCodePoints",
        "results": log.results,
    });
    format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn rules() -> Vec<Value> {
    let rule = |id: &str, about: &str, help: &str, manual: &str| {
        json!({
            "id": id,
            "shortDescription": { "text": id.replace('-', " ") },
            "fullDescription": { "text": about },
            "help": { "text": help, "markdown": manual },
            "defaultConfiguration": { "level": "warning" },
            "properties": { "tags": ["rigging"] },
        })
    };
    let own = check::rules().map(|own| {
        rule(own.name, &manual::gist(own.name), own.help, manual::section(own.name).as_deref().unwrap_or(own.help))
    });
    own.chain([rule(words::STALE, STALE_HELP, "take the waiver out", STALE_HELP)]).collect()
}

impl Log<'_> {
    fn finding(&mut self, context: &Context, finding: &Finding, state: Option<&str>, waiver: Option<&str>) {
        let key = Entry::of(finding).key();
        let identity = format!("{}\n{}", key.site, Vec::from_iter(key.controls).join("\n"));
        let level = if waiver.is_some() { "note" } else { words::severity(finding.is_error) };
        let mut result = self.result(context, finding.rule, level, &words::whole(finding), &finding.written, &identity);
        result["properties"] = json!({
            "input": context.name, "site": finding.site, "unit": finding.unit,
            "value": number(finding.value), "limit": number(finding.limit),
        });
        state.inspect(|&state| result["baselineState"] = state.into());
        waiver.inspect(|why| result["suppressions"] = json!([{ "kind": "inSource", "justification": why }]));
        self.results.push(result);
    }

    fn stale(&mut self, context: &Context, stale: &Stale) {
        let text = words::stale(stale);
        let message = format!("{text}: {}", stale.help);
        let mut result = self.result(context, words::STALE, "warning", &message, stale.place.as_slice(), &text);
        context.fixed.as_ref().inspect(|_| result["baselineState"] = "new".into());
        self.results.push(result);
    }

    /// `identity` tells it from the other results of its rule and input, whatever lines they move to.
    fn result(
        &mut self,
        context: &Context,
        rule: &str,
        level: &str,
        text: &str,
        places: &[Place],
        identity: &str,
    ) -> Value {
        let hash = fnv1a(format!("{}\n{rule}\n{identity}", self.uri(&context.name)).bytes());
        let nth = self.seen.entry(hash.clone()).or_default();
        *nth += 1;
        let fingerprint = format!("{hash}:{nth}");
        let is_elsewhere = places.first().is_some_and(|place| place.file != context.name);
        let text = if is_elsewhere { format!("in {}, {text}", context.name) } else { text.into() };
        let related = places.iter().enumerate().skip(1).map(|(id, place)| {
            let mut location = self.location(&context.name, Some(place));
            (location["id"], location["message"]) = (id.into(), json!({ "text": "this has a part in it too" }));
            location
        });
        json!({
            "ruleId": rule,
            "ruleIndex": check::rules().take_while(|own| own.name != rule).count(),
            "level": level,
            "message": message(&text),
            "locations": [self.location(&context.name, places.first())],
            "relatedLocations": related.collect::<Vec<_>>(),
            // GitHub reads only the second. Left to itself it would hash the line, which many findings share.
            "partialFingerprints": { "rigsmithFinding/v1": fingerprint, "primaryLocationLineHash": fingerprint },
            "suppressions": [],
        })
    }

    fn notice(&mut self, level: &str, text: &str, input: &str, place: Option<&Place>) {
        self.notices
            .push(json!({ "level": level, "message": message(text), "locations": [self.location(input, place)] }));
    }

    /// With no place, it is the start of the input.
    fn location(&self, input: &str, place: Option<&Place>) -> Value {
        let (file, line, columns) =
            place.map_or((input, 1, 1..1), |place| (&place.file, place.line, place.columns.clone()));
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": self.uri(file), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": line, "startColumn": columns.start, "endLine": line, "endColumn": columns.end },
        }})
    }

    fn uri(&self, file: &str) -> String {
        utf8_percent_encode(&(self.path)(file).to_string_lossy().replace(MAIN_SEPARATOR, "/"), ESCAPED).to_string()
    }
}

/// Brackets would be read as a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]") })
}

/// As it prints, and not with the digits that widening it would add.
fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

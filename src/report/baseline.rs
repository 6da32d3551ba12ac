//! Known findings, and whether a finding is one of them. Every later release reads what this one writes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::check::{Finding, Report};
use crate::rig::{Severity, unsided};

/// Raise this when a reader of the old version would misread the new.
const VERSION: u64 = 1;
const VERSION_KEY: &str = "rigsmith_baseline";

/// A known fault may grow by this factor. A new export or a search that stops at another pose changes it by less.
const GROWTH: f32 = 1.2;
/// Or by this many millimetres, which nobody can see, and which is much of a small fault.
const GROWTH_MM: f32 = 0.1;

#[derive(Default, Deserialize)]
pub(crate) struct Baseline {
    /// By the input's path from the baseline's folder, with the flags that it is loaded with.
    pub inputs: BTreeMap<String, Vec<Entry>>,
}

/// What is the same of a finding from one export to the next, and how bad it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub rule: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub site: String,
    /// Sorted and without their sides. One that goes below 0 has a `-` before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<String>,
    pub severity: Severity,
    pub value: f32,
    /// Whether a take had it, so that a run with no take cannot say that it is gone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub take: bool,
}

/// An entry's rule, site and controls, in one spelling.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub rule: String,
    pub site: String,
    pub controls: BTreeSet<String>,
}

impl Baseline {
    /// The error is the end of a sentence that has named the file.
    pub fn parse(text: &str) -> Result<Self, String> {
        let top: BTreeMap<String, &RawValue> =
            serde_json::from_str(text).map_err(|e| format!("it is not a baseline, or is damaged: {e}"))?;
        match top.get(VERSION_KEY).and_then(|version| version.get().parse().ok()) {
            Some(1..=VERSION) => serde_json::from_str(text).map_err(|e| format!("the baseline is damaged: {e}")),
            Some(newer) if newer > VERSION => Err(format!(
                "it is a baseline of version {newer}, and this rigsmith reads only up to version {VERSION}; upgrade rigsmith"
            )),
            _ => Err(format!("it is not a baseline, which has the key `{VERSION_KEY}`")),
        }
    }

    /// JSON with one finding to a line, so that a diff shows each that comes or goes.
    pub fn text(&self) -> String {
        let line = |entry: &Entry| format!("\n      {}", serde_json::to_string(entry).unwrap_or_default());
        let input = |(name, entries): (&String, &Vec<Entry>)| {
            let lines: Vec<String> = entries.iter().map(line).collect();
            format!("\n    {}: [{}\n    ]", Value::from(name.as_str()), lines.join(","))
        };
        let inputs: Vec<String> = self.inputs.iter().map(input).collect();
        format!("{{\n  \"{VERSION_KEY}\": {VERSION},\n  \"inputs\": {{{}\n  }}\n}}\n", inputs.join(","))
    }
}

impl Entry {
    pub(super) fn of(finding: &Finding) -> Self {
        let controls =
            finding.pose().map(|(name, value)| format!("{}{}", if value < 0.0 { "-" } else { "" }, unsided(name)));
        let gaze = finding.named_pose.as_ref().filter(|_| finding.with_gaze).map(|pose| format!("gaze of {pose}"));
        Self {
            rule: finding.rule.into(),
            site: finding.site.clone(),
            controls: controls.chain(gaze).collect::<BTreeSet<_>>().into_iter().collect(),
            severity: if finding.is_error { Severity::Error } else { Severity::Warning },
            value: finding.value,
            take: finding.worst_frame.is_some(),
        }
    }

    pub(super) fn key(&self) -> Key {
        let control = |name: &String| format!("{}{}", if name.starts_with('-') { "-" } else { "" }, plain(name));
        Key { rule: self.rule.clone(), site: plain(&self.site), controls: self.controls.iter().map(control).collect() }
    }

    fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether `now` is not clearly worse.
    fn covers(&self, now: &Self, unit: &str) -> bool {
        let most = (GROWTH * self.value).max(if unit == "mm" { self.value + GROWTH_MM } else { 0.0 });
        self.is_error() >= now.is_error() && now.value <= most
    }
}

/// A name as any exporter may spell it: `blendShape1.Eye_Blink_L` gives what `eyeBlinkLeft` does.
fn plain(name: &str) -> String {
    // What follows a dot may also be an axis, a side or a copy's number.
    let is_name = |own: &&str| {
        let letters = own.chars().filter(|c| c.is_alphabetic()).count();
        letters > 1 && !["left", "right"].contains(&own.to_lowercase().as_str())
    };
    let scoped = name.rsplit_once(['.', ':', '|']).map(|(_, own)| own).filter(is_name);
    let name = scoped.unwrap_or(name);
    let stem = unsided(name);
    let side = name.replacen(stem, "", 1).chars().find(|c| c.is_alphabetic());
    stem.chars().filter(|c| c.is_alphanumeric()).chain(side).flat_map(char::to_lowercase).collect()
}

pub(crate) struct Sifted {
    pub known: Vec<Finding>,
    /// The entries that were looked for and not found.
    pub fixed: Vec<Entry>,
    /// The entries that make every finding known. One that has hardly changed stays as it is, so no fault creeps up.
    pub updated: Vec<Entry>,
}

/// Takes the findings that `entries` know out of the report, and notes on the others what they were.
pub(crate) fn sift(entries: &[Entry], report: &mut Report) -> Sifted {
    let keys: Vec<Key> = entries.iter().map(Entry::key).collect();
    let found: BTreeSet<Key> = report.findings.iter().map(|finding| Entry::of(finding).key()).collect();
    let (mut known, mut updated, mut is_met) = (Vec::new(), Vec::new(), vec![false; entries.len()]);
    for mut finding in std::mem::take(&mut report.findings) {
        let (now, unit) = (Entry::of(&finding), finding.unit);
        let key = now.key();
        // A fault that has come to need one more control is the same fault.
        let has_grown = |old: &Key| {
            let is_part = !old.controls.is_empty() && old.controls.is_subset(&key.controls);
            old.rule == key.rule && old.site == key.site && is_part && !found.contains(old)
        };
        let alike: Vec<usize> = (0..keys.len()).filter(|&i| keys[i] == key || has_grown(&keys[i])).collect();
        // One that now needs fewer has not been fixed, although the search tells only the simpler cause.
        let is_hidden =
            |old: &Key| old.rule == key.rule && old.site == key.site && key.controls.is_subset(&old.controls);
        (0..keys.len()).filter(|i| alike.contains(i) || is_hidden(&keys[*i])).for_each(|index| is_met[index] = true);
        let is_same = |&&i: &&usize| keys[i] == key && entries[i].covers(&now, unit) && now.covers(&entries[i], unit);
        updated.push(alike.iter().find(is_same).map_or(&now, |&index| &entries[index]).clone());
        if alike.iter().any(|&index| entries[index].covers(&now, unit)) {
            known.push(finding);
        } else {
            finding.was = alike.first().map(|&index| (entries[index].value, entries[index].is_error()));
            report.findings.push(finding);
        }
    }
    let was_sought = |entry: &Entry| {
        let ran = report.ran.contains(&&*entry.rule) && !report.skipped.iter().any(|skip| skip.rule == entry.rule);
        ran && (!entry.take || report.take.is_some())
    };
    let unmet = entries.iter().zip(is_met).filter(|(_, is_met)| !is_met).map(|(entry, _)| entry.clone());
    let (fixed, unsought): (Vec<Entry>, Vec<Entry>) = unmet.partition(was_sought);
    updated.extend(unsought);
    updated.sort_by(|a, b| b.value.total_cmp(&a.value));
    updated.sort_by_cached_key(|entry| (entry.key(), !entry.is_error()));
    updated.dedup_by_key(|entry| (entry.key(), entry.is_error()));
    Sifted { known, fixed, updated }
}

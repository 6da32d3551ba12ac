//! What `fix` did, and what remains.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::check::Report;
use crate::export::tidy_json;
use crate::project::{ReportFormat, Verdict};
use crate::rig::{Limit, Rig};
use crate::solve::{Cure, Repair};

/// More lines of repairs than this would push what remains off the screen.
const MOST_LISTED: usize = 30;

/// What [`fix`](fn@super::fix) did, and what remains. `Display` gives it as text for a person.
#[derive(Clone, Debug)]
pub struct Repairs {
    entries: Vec<Entry>,
    before: Report,
    after: Verdict,
    is_flat: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Entry {
    /// `corrective`, `shape` or `limit`.
    kind: &'static str,
    /// That of the corrective, of the target that was changed, or of the control that is limited.
    name: String,
    rule: &'static str,
    message: String,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pose: IndexMap<String, f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves_mm: Option<f32>,
    #[serde(flatten)]
    limit: IndexMap<&'static str, String>,
}

/// The control that a limit holds back, its key in a rig text, and the control that does it.
pub(super) fn spelt<'a>(limit: &Limit, rig: &'a Rig) -> (&'a str, &'static str, &'a str) {
    let [control, by] = <[usize; 2]>::from(limit.controls()).map(|control| &rig.logic.controls[control].name);
    (control, if matches!(limit, Limit::AtMost { .. }) { "at_most" } else { "faded_by" }, by)
}

impl Repairs {
    pub(super) fn new(
        repairs: &[Repair],
        folded: &[(String, String)],
        rig: &Rig,
        before: Report,
        after: Verdict,
    ) -> Self {
        let entry = |Repair { cure, rule, message, travel }: &Repair| {
            let (kind, name, pose, moves_mm, limit) = match cure {
                Cure::Corrective(mend) => {
                    let own = folded.iter().find(|(corrective, _)| *corrective == mend.name);
                    let (kind, name) = own.map_or(("corrective", &mend.name), |(_, target)| ("shape", target));
                    (kind, name.clone(), mend.named(rig).controls, Some((travel * 100.0).round() / 100.0), None)
                }
                Cure::Limit(limit) => {
                    let (control, key, by) = spelt(limit, rig);
                    ("limit", control.into(), IndexMap::new(), None, Some((key, by.to_owned())))
                }
            };
            Entry { kind, name, rule, message: message.clone(), pose, moves_mm, limit: limit.into_iter().collect() }
        };
        Self { entries: repairs.iter().map(entry).collect(), before, after, is_flat: rig.logic.flat.is_some() }
    }

    /// How many correctives and limits were added, and shapes changed.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The check of the input.
    pub fn before(&self) -> &Report {
        &self.before
    }

    /// The check of the output.
    pub fn after(&self) -> &Report {
        &self.after.reports()[0]
    }

    /// The check's JSON for the output, with `repairs` and `findings_before` beside its keys.
    pub fn to_json(&self) -> String {
        let mut document =
            json!({ "repairs": tidy_json(&self.entries), "findings_before": self.before.findings.len() });
        let check: Value = serde_json::from_str(&self.after.tell(ReportFormat::Json)).unwrap_or_default();
        check.as_object().into_iter().flatten().for_each(|(key, value)| document[key] = value.clone());
        format!("{document:#}\n")
    }
}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Entry { kind, name, rule, message, moves_mm, limit, .. } in self.entries.iter().take(MOST_LISTED) {
            let cure = match (limit.first(), moves_mm) {
                (Some((key, by)), _) => format!("limit `{name}`, {} `{by}`", key.replace('_', " ")),
                (None, moves) => format!("{kind} `{name}`, by {:.1} mm", moves.unwrap_or_default()),
            };
            writeln!(f, "fixed[{rule}]: {message}: {cure}")?;
        }
        if self.entries.len() > MOST_LISTED {
            writeln!(f, "and {} more, which `--format json` lists", self.entries.len() - MOST_LISTED)?;
        }
        if !self.entries.is_empty() {
            writeln!(f)?;
        }
        writeln!(f, "{}", self.after)?;
        let count = |kind: &str| self.entries.iter().filter(|entry| entry.kind == kind).count();
        let [correctives, limits, shapes] = ["corrective", "limit", "shape"].map(count);
        if self.is_flat && !self.after().findings.is_empty() {
            writeln!(
                f,
                "note: the `morphs` profile runs no logic, so only single shapes are mended; for mixes, use `hybrid`"
            )?;
        } else if !self.is_flat && correctives + limits > 0 {
            writeln!(
                f,
                "note: correctives and limits act only where the rig logic is run; an engine that just sets targets plays none"
            )?;
        }
        let [before, after] = [&self.before, self.after()].map(|report| report.findings.len());
        writeln!(f, "correctives added: {correctives}, limits added: {limits}, shapes changed: {shapes}")?;
        writeln!(f, "findings: {before} before, {after} after")
    }
}

//! `rigsmith check`.

use std::fmt;
use std::path::PathBuf;

use super::input::Job;
use super::{Input, Outcome};
use crate::check::{self, Report};
use crate::diag::Result;
use crate::report;
use crate::rig::Rig;

/// Where and how [`check`](fn@check) writes its verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The file to write. Without one, nothing is written.
    pub output: Option<PathBuf>,
    /// The form of that file.
    pub format: ReportFormat,
}

/// The form that a [`Verdict`] is told in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFormat {
    /// For a person.
    #[default]
    Text,
    /// One JSON object. Later versions may add keys.
    Json,
}

/// What a check found in each of its inputs. `Display` gives it as text for a person.
#[derive(Clone, Debug)]
pub struct Verdict {
    names: Vec<String>,
    reports: Vec<Report>,
}

/// Searches each input's controls, pairs of controls and named poses for clashes.
///
/// ```no_run
/// let verdict = rigsmith::check(&["rigs/ada.toml".into()], &Default::default())?.value;
/// for finding in verdict.reports()[0].findings() {
///     println!("{}: {}", finding.rule(), finding.message());
/// }
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If an input is wrong, or the output cannot be written or would replace an input. A clash is no error here: it is
/// in the verdict.
pub fn check(inputs: &[Input], options: &CheckOptions) -> Result<Outcome<Verdict>> {
    let job = Job::load(inputs)?;
    let verdict = Verdict::of(inputs, &job.rigs);
    let file = options.output.clone().map(|path| (path, verdict.tell(options.format).into_bytes()));
    job.finish(verdict, file.into_iter().collect())
}

impl Verdict {
    pub(super) fn of(inputs: &[Input], rigs: &[Rig]) -> Self {
        let names = inputs.iter().map(|input| input.path().display().to_string()).collect();
        Self { names, reports: rigs.iter().map(check::run).collect() }
    }

    /// One for each input, in order.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The verdict on all the inputs, as `rigsmith check` prints it.
    pub fn tell(&self, format: ReportFormat) -> String {
        let named: Vec<(&str, &Report)> = self.names.iter().map(String::as_str).zip(&self.reports).collect();
        match format {
            ReportFormat::Text => report::text(&named),
            ReportFormat::Json => report::json(&named),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tell(ReportFormat::Text))
    }
}

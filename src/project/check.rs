//! `rigsmith check`.

use std::fmt;
use std::path::PathBuf;

use super::{Cast, CastOutcome, Input, Outcome, output};
use crate::check::{self, Case, Report};
use crate::diag::{Error, Result};
use crate::import::Take;
use crate::report;

/// Where and how [`check`](fn@check) writes its verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The file to write. Without one, nothing is written.
    pub output: Option<PathBuf>,
    /// The form of that file.
    pub format: ReportFormat,
    /// A recorded performance, as CSV, of which every frame is checked too.
    pub take: Option<PathBuf>,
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
    /// The inputs that could not be checked.
    failed: Vec<(String, Error)>,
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
    Ok(Cast::all_or_nothing(inputs).check(options)?.outcome)
}

impl Cast<'_> {
    /// As [`check`](fn@check), with a report for each input that does not fail. The verdict names those that do.
    ///
    /// # Errors
    /// If the output cannot be written or would replace an input.
    pub fn check(&self, options: &CheckOptions) -> Result<CastOutcome<Verdict>> {
        let take = options.take.as_deref().map(Take::read).transpose()?;
        let mut takes = self.each(|_, rig, warnings| {
            let frames = take.as_ref().map(|take| take.frames(&rig.logic, warnings)).transpose()?;
            Ok(check::run(&Case::new(&rig), frames.as_deref()))
        })?;
        takes.read.extend(options.take.clone());
        self.errors(&takes)?;
        let verdict = Verdict::of(self.inputs, takes.results.iter().cloned());
        let file = options.output.clone().map(|path| (path, verdict.tell(options.format).into_bytes()));
        output::write(file.as_slice(), &takes.read)?;
        self.finish(&takes, verdict, options.output.iter().cloned().collect())
    }
}

impl Verdict {
    /// There is one of `results` for each input.
    pub(super) fn of(inputs: &[Input], results: impl Iterator<Item = Result<Report>>) -> Self {
        let mut verdict = Self { names: Vec::new(), reports: Vec::new(), failed: Vec::new() };
        for (name, result) in inputs.iter().map(|input| input.path().display().to_string()).zip(results) {
            match result {
                Ok(report) => {
                    verdict.names.push(name);
                    verdict.reports.push(report);
                }
                Err(error) => verdict.failed.push((name, error)),
            }
        }
        verdict
    }

    /// One for each input, in order. An input of a [`Cast`] that failed has none.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The verdict on all the inputs, as `rigsmith check` prints it.
    pub fn tell(&self, format: ReportFormat) -> String {
        let named: Vec<(&str, &Report)> = self.names.iter().map(String::as_str).zip(&self.reports).collect();
        match format {
            ReportFormat::Text => report::text(&named, &self.failed),
            ReportFormat::Json => report::json(&named, &self.failed),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tell(ReportFormat::Text))
    }
}

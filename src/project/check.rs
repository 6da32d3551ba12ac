//! `rigsmith check`.

use std::fmt;
use std::path::{Path, PathBuf};

use super::baseline::BaselineFile;
use super::config::Config;
use super::init::paths::{relative, resolved};
use super::review::{Review, Reviewed};
use super::{Cast, CastOutcome, Input, Outcome, output, stale};
use crate::check::Report;
use crate::diag::{Error, Result};
use crate::report::{self, Context, Told};
use crate::take::Take;

/// What [`check`](fn@check) checks with, and where and how it writes its verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The file to write. Without one, nothing is written.
    pub output: Option<PathBuf>,
    /// The form of that file. Pictures are drawn only if this or one of the `reports` is HTML.
    pub format: ReportFormat,
    /// More files to write, each in the form that [its name stands for](ReportFormat::of).
    pub reports: Vec<PathBuf>,
    /// Whether text lists every finding, where it would sum them up to fit two screens.
    pub all: bool,
    /// Whether a warning fails its case in JUnit, as an error does.
    pub strict: bool,
    /// A take, in any form that [`bake`](fn@crate::bake) reads, of which every frame is checked too.
    pub take: Option<PathBuf>,
    /// A TOML file whose `[check]` table lies over that of each input.
    pub config: Option<PathBuf>,
    /// A file of known findings, which are then left out of each [`Report`].
    pub baseline: Option<PathBuf>,
    /// Whether to write the inputs' findings to the `baseline`, so that all of them are known.
    pub update_baseline: bool,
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
    /// JUnit XML, with a case for each rule and input.
    Junit,
    /// SARIF 2.1.0, for code scanning and editors.
    Sarif,
    /// One page that needs no other file, with a close-up of each finding.
    Html,
}

impl ReportFormat {
    /// The form that a file's name stands for: `.txt`, `.json`, `.xml`, `.sarif` or `.html`.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        Some(match name.rsplit_once('.')? {
            (_, "sarif") => Self::Sarif,
            (stem, "json") if stem.ends_with(".sarif") => Self::Sarif,
            (_, "json") => Self::Json,
            (_, "txt") => Self::Text,
            (_, "xml") => Self::Junit,
            (_, "html" | "htm") => Self::Html,
            _ => return None,
        })
    }
}

/// What a check found in each of its inputs. `Display` gives it as text for a person.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    reports: Vec<Report>,
    /// One for each report.
    contexts: Vec<Context>,
    /// The inputs that could not be checked.
    failed: Vec<(String, Error)>,
    lists_all: bool,
    is_strict: bool,
}

/// Runs every rule on each input, and searches its controls, their mixes and its named poses for clashes.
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
        let outputs = options.outputs()?;
        let take = options.take.as_deref().map(Take::read).transpose()?;
        let config = options.config.as_deref().map(Config::read).transpose()?;
        let baseline = BaselineFile::open(options)?;
        let is_drawn =
            outputs.iter().map(|(_, format)| format).chain([&options.format]).any(|f| *f == ReportFormat::Html);
        let review = Review {
            take: take.as_ref(),
            config: config.as_ref(),
            baseline: baseline.as_ref(),
            pictures: if is_drawn { report::MOST_PICTURED.div_ceil(self.inputs.len().max(1)) } else { 0 },
        };
        let mut takes =
            self.each_placed(|index, rig, places, warnings| review.of(&self.inputs[index], rig, places, warnings))?;
        takes
            .read
            .extend(take.iter().flat_map(|take| &take.files).chain(config.iter().flat_map(Config::files)).cloned());
        self.errors(&takes)?;

        let is_whole = self.inputs.len() == self.whole.len() && takes.results.iter().all(Result::is_ok);
        let mut reviewed: Vec<&mut Reviewed> = takes.results.iter_mut().flatten().collect();
        stale::mark(&mut reviewed, is_whole);
        let mut files = Vec::from_iter(baseline.and_then(|baseline| baseline.updated(&reviewed)));
        let results = takes.results.iter().map(|result| match result {
            Ok(reviewed) => Ok((reviewed.report.clone(), reviewed.context.clone())),
            Err(error) => Err(error.clone()),
        });
        let verdict = Verdict {
            lists_all: options.all,
            is_strict: options.strict,
            ..Verdict::with_contexts(self.inputs, results)
        };
        files.extend(outputs.into_iter().map(|(path, format)| (path, verdict.tell(format).into_bytes())));
        output::write(&files, &takes.read)?;
        self.finish(&takes, verdict, files.into_iter().map(|(path, _)| path).collect())
    }
}

impl CheckOptions {
    /// Every report to write. None may take the place of another, or of the baseline.
    fn outputs(&self) -> Result<Vec<(PathBuf, ReportFormat)>> {
        let mut outputs = Vec::from_iter(self.output.clone().map(|path| (path, self.format)));
        for path in &self.reports {
            let unknown =
                || output::cannot_write(path, "its name must end in `.txt`, `.json`, `.xml`, `.sarif` or `.html`");
            outputs.push((path.clone(), ReportFormat::of(path).ok_or_else(unknown)?));
        }
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| resolved(path));
        let mut taken = Vec::from_iter(self.baseline.iter().map(|path| (real(path), "it is the baseline")));
        for (path, _) in &outputs {
            if let Some((_, cause)) = taken.iter().find(|(other, _)| *other == real(path)) {
                return Err(output::cannot_write(path, cause).help("choose another name for the output").into());
            }
            taken.push((real(path), "it is named twice"));
        }
        Ok(outputs)
    }
}

impl Verdict {
    /// There is one of `results` for each input.
    pub(super) fn of(inputs: &[Input], results: impl Iterator<Item = Result<Report>>) -> Self {
        Self::with_contexts(inputs, results.map(|result| Ok((result?, Context::default()))))
    }

    fn with_contexts(inputs: &[Input], results: impl Iterator<Item = Result<(Report, Context)>>) -> Self {
        let (mut verdict, shown) = (Self::default(), |path: &Path| path.display().to_string());
        for (input, result) in inputs.iter().zip(results) {
            match result {
                Ok((report, context)) => {
                    let (name, arguments) = (shown(input.path()), input.arguments(shown));
                    verdict.contexts.push(Context { name, arguments, ..context });
                    verdict.reports.push(report);
                }
                Err(error) => verdict.failed.push((shown(input.path()), error)),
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
        let told = Told { inputs: self.contexts.iter().zip(&self.reports).collect(), failed: &self.failed };
        match format {
            ReportFormat::Text => report::text(&told, self.lists_all),
            ReportFormat::Json => report::json(&told),
            ReportFormat::Junit => report::junit(&told, self.is_strict),
            ReportFormat::Html => report::html(&told),
            ReportFormat::Sarif => {
                // Code scanning reads a path from the top of the repository, wherever the check ran.
                let here = std::env::current_dir().unwrap_or_default();
                let top = here.ancestors().map(|folder| folder.join(".git")).find(|git| git.exists());
                let beside = top.unwrap_or_else(|| here.join(".git"));
                report::sarif(&told, &|file| relative(Path::new(file), &beside))
            }
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tell(ReportFormat::Text))
    }
}

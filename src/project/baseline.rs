//! `check --baseline`: the file, and the name that each input has in it.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::init::paths::relative;
use super::review::Reviewed;
use super::{CheckOptions, Input};
use crate::check::Report;
use crate::diag::{Diagnostic, Error, Result, suggest};
use crate::files;
use crate::report::{Baseline, Context, Entry, sift};

/// Room for 200 findings on each of 2,000 characters.
const MOST_BASELINE_MB: u64 = 64;

pub(super) struct BaselineFile {
    path: PathBuf,
    baseline: Baseline,
    is_updated: bool,
}

impl BaselineFile {
    /// A file that is no baseline is refused even for an update, so that a slip in its name loses nothing.
    pub fn open(options: &CheckOptions) -> Result<Option<Self>> {
        let is_updated = options.update_baseline;
        let Some(path) = options.baseline.clone() else {
            return if is_updated { Err(Error::new("there is no baseline to update")) } else { Ok(None) };
        };
        let failure = |cause: String| files::unreadable(&path, &cause);
        let baseline = match files::read(&path, MOST_BASELINE_MB) {
            Ok(bytes) if is_updated && bytes.is_empty() => Baseline::default(),
            Ok(bytes) => Baseline::parse(&files::decode(&bytes)).map_err(failure)?,
            Err(cause) if !matches!(path.try_exists(), Ok(false)) => return Err(failure(cause).into()),
            Err(_) if is_updated => Baseline::default(),
            Err(_) => {
                let error = failure("there is no such file".into());
                return Err(error.help("`--update-baseline` writes it, with the findings of now").into());
            }
        };
        Ok(Some(Self { path, baseline, is_updated }))
    }

    /// Moves the findings that are known out of the report. For an update, it gives the input's name and new entries.
    pub fn apply(
        &self,
        input: &Input,
        report: &mut Report,
        context: &mut Context,
        warnings: &mut Vec<Diagnostic>,
    ) -> Option<(String, Vec<Entry>)> {
        let words =
            input.arguments(|path: &Path| relative(path, &self.path).to_string_lossy().replace(MAIN_SEPARATOR, "/"));
        let (name, inputs) = (words.join(" "), &self.baseline.inputs);
        // A rig that is tried with another mesh or profile is held to its own findings, until it has some for that.
        let entries = inputs.get(&name).or_else(|| inputs.get(&words[0]).filter(|_| !self.is_updated));
        if entries.is_none() && !self.is_updated {
            let message = format!("`{}` has no input `{name}`, so all of its findings are new", self.path.display());
            let warning = Diagnostic::warning(message).note(suggest(&name, inputs.keys()));
            warnings.push(warning.help("if it was renamed, rename it there too; `--update-baseline` adds it"));
        }
        let sifted = sift(entries.map_or(&[], Vec::as_slice), report);
        (context.known, context.fixed) = (sifted.known, Some(sifted.fixed));
        if !self.is_updated {
            return None;
        }
        context.known.splice(..0, report.findings.drain(..));
        context.known.iter_mut().for_each(|finding| finding.was = None);
        context.known.sort_by_key(|finding| !finding.is_error);
        Some((name, sifted.updated))
    }

    /// The file to write, for an update. What it has on other inputs stays.
    pub fn updated(mut self, inputs: &[&mut Reviewed]) -> Option<(PathBuf, Vec<u8>)> {
        self.baseline.inputs.extend(inputs.iter().filter_map(|input| input.entries.clone()));
        self.is_updated.then(|| (self.path, self.baseline.text().into_bytes()))
    }
}

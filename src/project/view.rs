//! `rigsmith view`.

use std::path::{Path, PathBuf};

use super::input::Job;
use super::{Input, Outcome, output, review};
use crate::board::{self, Board};
use crate::check::Case;
use crate::diag::Result;

/// What the page of [`view`] holds besides the face. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// A take to play on the controls, and to check, in any form that [`bake`](fn@crate::bake) reads.
    pub take: Option<PathBuf>,
    /// Leaves out the findings, which take most of the time.
    pub no_check: bool,
}

/// Writes one HTML page that needs no other file: the face, its control board, poses and clips, and what `check` finds.
///
/// # Errors
/// If the input or the take is wrong, or `out` cannot be written or would replace an input.
pub fn view(input: &Input, out: impl AsRef<Path>, options: &ViewOptions) -> Result<Outcome> {
    let out = out.as_ref();
    output::extension(out, &["html", "htm"])?;
    let (mut job, take) = Job::with_take(input, options.take.as_deref())?;
    let case = Case::new(&job.rigs[0]);
    let report = (!options.no_check).then(|| review::run(&case, take.as_ref().map(|(_, frames)| frames)));
    let board = Board {
        title: &input.stem(),
        rig: case.rig(),
        report: report.as_ref(),
        take: take.as_ref().map(|(name, frames)| (name.as_str(), frames)),
    };
    let page = board::page(&board, &mut job.warnings)?;
    job.finish((), vec![(out.to_owned(), page.into_bytes())])
}

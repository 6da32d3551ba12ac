//! The check of one input, and all that its reports need while its rig is still at hand.

use super::Input;
use super::baseline::BaselineFile;
use super::config::Config;
use super::places::Places;
use super::stale::{self, Use};
use crate::check::{self, Case, Report};
use crate::diag::{Diagnostic, Result};
use crate::report::{self, Context, Entry};
use crate::rig::{Rig, Severity};
use crate::take::{Frames, Take};

/// What is the same for every input.
pub(super) struct Review<'a> {
    pub take: Option<&'a Take>,
    pub config: Option<&'a Config>,
    pub baseline: Option<&'a BaselineFile>,
    /// How many findings to draw.
    pub pictures: usize,
}

pub(super) struct Reviewed {
    pub report: Report,
    pub context: Context,
    pub uses: Vec<Use>,
    /// Its name in the baseline and what is to stand under that, if the baseline is being written.
    pub entries: Option<(String, Vec<Entry>)>,
}

impl Review<'_> {
    pub fn of(
        &self,
        input: &Input,
        mut rig: Rig,
        mut places: Places,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Reviewed> {
        self.config.map(|config| config.apply(&mut rig, &mut places)).transpose()?;
        let frames = self.take.map(|take| take.frames(&rig, warnings)).transpose()?;
        let case = Case::new(&rig);
        let mut report = run(&case, frames.as_ref());
        for finding in report.findings.iter_mut().chain(report.waived.iter_mut().map(|waived| &mut waived.finding)) {
            finding.written = places.blame(case.rig(), finding);
        }
        let uses = stale::uses(input.path(), &rig, &places, &report);
        let mut context = Context { to_source: case.to_head().inverse(), ..Context::default() };
        let entries = self.baseline.and_then(|baseline| baseline.apply(input, &mut report, &mut context, warnings));
        context.pictures = report::draw(&case, &report.findings, &context.known, self.pictures)?;
        Ok(Reviewed { report, context, uses, entries })
    }
}

/// [`check::run`], with the rules that are off.
pub(super) fn run(case: &Case<'_>, take: Option<&Frames>) -> Report {
    let off = check::rules().filter(|rule| rule.severity_in(&case.source.logic) == Some(Severity::Off));
    let mut report = check::run(case, take.map(|take| &take.inputs[..]));
    for finding in report.findings.iter_mut().chain(report.waived.iter_mut().map(|waived| &mut waived.finding)) {
        let seconds = take.zip(finding.worst_frame).map(|(take, frame)| take.seconds[frame]);
        finding.worst_seconds = seconds.map(|seconds| (seconds * 1000.0).round() / 1000.0);
    }
    Report { off: off.map(|rule| rule.name).collect(), ..report }
}

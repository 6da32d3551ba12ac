//! `check` and `explain`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{CheckOptions, Error, Report, ReportFormat, Verdict};

use super::args::{Format, Loading};
use super::{FAULT, Reply, progress, wrote_cast};

#[derive(Args)]
pub struct Check {
    /// Rig files or models
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// How to tell the verdict
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Write the verdict to a file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Check every frame of a recorded take too
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Explain {}

pub(super) fn run(args: Check) -> Result<Reply, Error> {
    let mut options = CheckOptions::default();
    (options.output, options.take) = (args.output, args.take);
    options.format = match args.format {
        Format::Text => ReportFormat::Text,
        Format::Json => ReportFormat::Json,
    };
    let inputs = args.loading.inputs(&args.inputs)?;
    let cast = progress::shown(&inputs, |cast| cast.check(&options))?;
    let verdict = &cast.outcome.value;
    let (verdict, code) = (verdict.tell(options.format), exit_code(verdict, args.strict));
    let files = wrote_cast(cast, &inputs);
    Ok(Reply { text: if options.output.is_some() { files.text } else { verdict }, code: code.max(files.code) })
}

pub(super) fn exit_code(verdict: &Verdict, strict: bool) -> u8 {
    let fails = |report: &Report| report.has_errors() || (strict && report.has_warnings());
    if verdict.reports().iter().any(fails) { FAULT } else { 0 }
}

pub(super) fn explain(_: &Explain) -> Result<Reply, Error> {
    todo!()
}

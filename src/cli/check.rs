//! `check` and `explain`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rigsmith::{CheckOptions, Error, Report, ReportFormat, Verdict};

use super::args::Loading;
use super::shard::Sharding;
use super::{FAULT, Reply, progress, tell, wrote_cast};

#[derive(Args)]
pub struct Check {
    /// Rig files or models
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// How to tell the verdict [default: text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write the verdict to a file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write it to this file too, in the form that its name says: .txt, .json, .xml, .sarif or .html (repeatable)
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// List every finding in the text, in place of two screens of the worst
    #[arg(long)]
    pub all: bool,
    /// Check every frame of a recorded take too
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// Take limits, severities and waivers from the [check] table of this TOML file too
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Fail only on findings that this file does not know
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the findings to the baseline, so that all of them are known
    #[arg(long, requires = "baseline", conflicts_with = "shard")]
    pub update_baseline: bool,
    /// Exit with 1 on a warning or a stale waiver too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub sharding: Sharding,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
    Sarif,
    Html,
}

#[derive(Args)]
pub struct Explain {
    /// A rule, such as lips-cross. Without one, all are listed
    pub rule: Option<String>,
}

pub(super) fn run(args: Check) -> Result<Reply, Error> {
    let mut options = CheckOptions::default();
    options.format = match (args.format, args.output.as_ref().and_then(ReportFormat::of)) {
        (Some(Format::Text), _) | (None, None) => ReportFormat::Text,
        (Some(Format::Json), _) => ReportFormat::Json,
        (Some(Format::Junit), _) => ReportFormat::Junit,
        (Some(Format::Sarif), _) => ReportFormat::Sarif,
        (Some(Format::Html), _) => ReportFormat::Html,
        // A script that names no format gets text, whatever it calls the file.
        (None, Some(named)) => {
            if named != ReportFormat::Text {
                tell("note: the verdict is written as text; `--format` or `--report FILE` writes another form");
            }
            ReportFormat::Text
        }
    };
    (options.output, options.reports, options.all) = (args.output, args.report, args.all);
    (options.take, options.config, options.strict) = (args.take, args.config, args.strict);
    (options.baseline, options.update_baseline) = (args.baseline, args.update_baseline);
    let inputs = args.loading.inputs(&args.inputs)?;
    let cast = progress::shown(&inputs, args.sharding, |cast| cast.check(&options))?;
    let code = exit_code(&cast.outcome.value, args.strict);
    let verdict = options.output.is_none().then(|| cast.outcome.value.tell(options.format));
    let files = wrote_cast(cast, &inputs);
    if verdict.is_some() {
        files.text.lines().for_each(tell);
    }
    Ok(Reply { text: verdict.unwrap_or(files.text), code: code.max(files.code) })
}

pub(super) fn exit_code(verdict: &Verdict, strict: bool) -> u8 {
    let fails = |report: &Report| report.has_errors() || (strict && report.has_warnings());
    if verdict.reports().iter().any(fails) { FAULT } else { 0 }
}

pub(super) fn explain(args: &Explain) -> Result<Reply, Error> {
    Ok(Reply { text: rigsmith::explain(args.rule.as_deref())?, code: 0 })
}

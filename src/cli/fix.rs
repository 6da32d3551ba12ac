//! `fix`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{Error, FixOptions};

use super::args::{Format, Loading};
use super::{Reply, wrote};

#[derive(Args)]
pub struct Fix {
    /// A rig file or a model
    pub input: PathBuf,
    /// The .toml or .glb to write
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Check and repair every frame of a recorded take too
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// How to tell what was done and what remains
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub loading: Loading,
}

pub(super) fn run(args: Fix) -> Result<Reply, Error> {
    let mut options = FixOptions::default();
    options.take = args.take;
    let outcome = rigsmith::fix(&args.loading.input(&args.input)?, args.output, &options)?;
    let repairs = outcome.value.clone();
    let files = wrote(outcome);
    let text = match args.format {
        Format::Text => format!("{repairs}{}", files.text),
        Format::Json => repairs.to_json(),
    };
    Ok(Reply { text, ..files })
}

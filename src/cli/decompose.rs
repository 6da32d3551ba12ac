//! `decompose`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::Error;

use super::args::{Format, Loading};
use super::{Reply, wrote};

#[derive(Args)]
pub struct Decompose {
    /// A model with morph targets, or a rig file
    #[arg(value_name = "MODEL")]
    pub input: PathBuf,
    /// The .glb to write
    #[arg(short, long, value_name = "OUT.glb")]
    pub output: PathBuf,
    /// How to tell what went to bones
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub loading: Loading,
}

pub(super) fn run(args: Decompose) -> Result<Reply, Error> {
    let outcome = rigsmith::decompose(&args.loading.input(&args.input)?, args.output)?;
    let (text, json) = (outcome.value.to_string(), outcome.value.to_json());
    let files = wrote(outcome);
    Ok(Reply { text: if matches!(args.format, Format::Json) { json } else { text + &files.text }, ..files })
}

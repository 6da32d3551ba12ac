//! `diff`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{DiffOptions, Error};

use super::args::{Format, Loading, Picture};
use super::{FAULT, Reply, words, wrote};

#[derive(Args)]
pub struct Diff {
    /// The earlier version: a rig file or a model
    pub old: PathBuf,
    /// The later version
    pub new: PathBuf,
    /// Draw the worst poses: old, new, and a heat map of the difference
    #[arg(short, long, value_name = "OUT.png")]
    pub output: Option<PathBuf>,
    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// How far a pose may move and still be the same, in millimetres [default: 0.1]
    #[arg(long, value_name = "MM", allow_negative_numbers = true)]
    pub tolerance: Option<f32>,
    #[command(flatten)]
    pub picture: Picture,
    #[command(flatten)]
    pub loading: Loading,
}

pub(super) fn run(args: Diff) -> Result<Reply, Error> {
    let mut options = DiffOptions::default();
    (options.output, options.tolerance_mm, options.size) = (args.output, args.tolerance, args.picture.size);
    (options.views, options.shading) = (words(&args.picture.view)?, words(&args.picture.shading)?.pop());
    let outcome = rigsmith::diff(&args.loading.input(&args.old)?, &args.loading.input(&args.new)?, &options)?;
    let difference = outcome.value.clone();
    let files = wrote(outcome).text;
    let text = match args.format {
        Format::Text => format!("{difference}{files}"),
        Format::Json => difference.to_json(),
    };
    Ok(Reply { text, code: if difference.is_same() { 0 } else { FAULT } })
}

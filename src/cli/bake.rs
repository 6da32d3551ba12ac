//! `bake`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{BakeOptions, Error};

use super::args::{Format, Loading, setting};
use super::{Reply, words, wrote};

#[derive(Args)]
pub struct Bake {
    /// A rig file or a model
    pub input: PathBuf,
    /// CSV from Live Link Face, Audio2Face or by hand; JSON from Rhubarb, Audio2Face or MediaPipe; Rhubarb's TSV; or a .toml
    pub take: PathBuf,
    /// The .glb to write
    #[arg(short, long, value_name = "OUT.glb")]
    pub output: PathBuf,
    /// The clip's name [default: that of the take's file]
    #[arg(long)]
    pub name: Option<String>,
    /// How far a vertex may stray as keys are left out [default: 0.05]
    #[arg(long, value_name = "MM", allow_hyphen_values = true)]
    pub tolerance: Option<f32>,
    /// Frames to a second: of a take with no times or with a timecode, or at which cues and keys are sampled
    #[arg(long, value_name = "N")]
    pub fps: Option<f32>,
    /// Swap the left and the right of a channel, or of `all` (repeatable)
    #[arg(long, value_name = "CHANNEL")]
    pub swap: Vec<String>,
    /// Take off what the face reads at rest: `auto`, a time, FROM,TO in seconds, or a take of the face at rest
    #[arg(long, value_name = "WHERE")]
    pub neutral: Option<String>,
    /// Multiply a channel, both sides of a pair, or `all` (repeatable)
    #[arg(long, value_name = "CHANNEL=N", value_parser = setting)]
    pub gain: Vec<(String, f32)>,
    /// Add to a channel, after its gain (repeatable)
    #[arg(long, value_name = "CHANNEL=N", value_parser = setting)]
    pub offset: Vec<(String, f32)>,
    /// How to tell of the clip
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub loading: Loading,
}

pub(super) fn run(args: Bake) -> Result<Reply, Error> {
    let mut options = BakeOptions::default();
    (options.name, options.tolerance_mm, options.fps) = (args.name, args.tolerance, args.fps);
    (options.swaps, options.gains, options.offsets) = (args.swap, args.gain, args.offset);
    options.neutral = words(&args.neutral)?.pop();
    let outcome = rigsmith::bake(&args.loading.input(&args.input)?, args.take, args.output, &options)?;
    let (text, json) = (outcome.value.to_string(), outcome.value.to_json());
    let files = wrote(outcome);
    Ok(Reply { text: if matches!(args.format, Format::Json) { json } else { text + &files.text }, ..files })
}

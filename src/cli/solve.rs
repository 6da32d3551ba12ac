//! `solve`.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{Error, Pin, SolveOptions};

use super::args::{Format, Loading, numbers, setting};
use super::{Reply, wrote};

#[derive(Args)]
pub struct Solve {
    /// A rig file or a model
    pub input: PathBuf,
    /// A posed mesh of any topology, or a folder of them for a take
    #[arg(long, value_name = "MESH")]
    pub target: Option<PathBuf>,
    /// The target's own mesh at rest, if it is another face than the rig's
    #[arg(long, value_name = "MESH")]
    pub neutral: Option<PathBuf>,
    /// Take a landmark to a position in metres, or with += move it by that much (repeatable)
    #[arg(long, value_name = "LANDMARK=X,Y,Z", value_parser = pin)]
    pub pin: Vec<Pin>,
    /// Start from a named pose
    #[arg(long, value_name = "NAME")]
    pub pose: Option<String>,
    /// Start with a control set (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, f32)>,
    /// Keep a control as it starts (repeatable)
    #[arg(long, value_name = "NAME")]
    pub lock: Vec<String>,
    /// How strongly to smooth a take; 0 is not at all [default: 1]
    #[arg(long, value_name = "AMOUNT")]
    pub smooth: Option<f32>,
    /// The frame rate of a take [default: 30]
    #[arg(long, value_name = "RATE")]
    pub fps: Option<f32>,
    /// What to call the pose [default: solved]
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,
    /// Take the target for a sculpt, and give what it leaves over as a corrective of this name
    #[arg(long, value_name = "NAME")]
    pub corrective: Option<String>,
    /// Write the rig with the pose in it, as .toml or .glb, or the take as .csv
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub loading: Loading,
}

fn pin(text: &str) -> Result<Pin, String> {
    let (name, place) = text.rsplit_once('=').ok_or("it must be a landmark, `=` or `+=`, and three numbers")?;
    let place = numbers(place)?;
    Ok(name.strip_suffix('+').map_or_else(|| Pin::at(name.trim(), place), |name| Pin::by(name.trim(), place)))
}

pub(super) fn run(args: Solve) -> Result<Reply, Error> {
    let mut options = SolveOptions::default();
    (options.target, options.neutral, options.pins) = (args.target, args.neutral, args.pin);
    (options.pose, options.controls, options.locked) = (args.pose, args.set, args.lock);
    (options.smooth, options.fps) = (args.smooth, args.fps);
    (options.name, options.corrective, options.output) = (args.name, args.corrective, args.output);
    let outcome = rigsmith::solve(&args.loading.input(&args.input)?, &options)?;
    let (text, json) = (outcome.value.to_string(), outcome.value.to_json());
    let files = wrote(outcome);
    Ok(Reply { text: if matches!(args.format, Format::Json) { json } else { text + &files.text }, ..files })
}

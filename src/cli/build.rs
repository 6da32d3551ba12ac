//! `build`, once or on every save.

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use rigsmith::{Cast, Error, Input, SheetOptions};

use super::args::Loading;
use super::shard::Sharding;
use super::{Reply, progress, tell, terminal, words, wrote, wrote_cast};

#[derive(Args)]
pub struct Build {
    /// Rig files or models
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The .glb or .vrm to write, or a folder for several inputs
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// In a folder, write each input as a .vrm with its expressions. Each must be a VRM
    #[arg(long)]
    pub vrm: bool,
    /// Compress with EXT_meshopt_compression, which whatever reads the file must support
    #[arg(long)]
    pub meshopt: bool,
    /// Draw NAME.sheet.png too, and do both again whenever a file that the rig reads is saved
    #[arg(long, conflicts_with = "shard")]
    pub watch: bool,
    /// With --watch: which sheet to draw [default: poses]
    #[arg(long, value_name = "NAME", requires = "watch")]
    pub sheet: Option<String>,
    /// With --watch: front, three-quarter, side, eyes, eye or mouth (repeatable)
    #[arg(long, value_name = "VIEW", requires = "watch")]
    pub view: Vec<String>,
    /// With --watch: the width of one face, in pixels [default: 256]
    #[arg(long, value_name = "PX", requires = "watch")]
    pub size: Option<u32>,
    #[command(flatten)]
    pub sharding: Sharding,
    #[command(flatten)]
    pub loading: Loading,
}

pub(super) fn run(args: Build) -> Result<Reply, Error> {
    let mut inputs = args.loading.inputs(&args.inputs)?;
    if args.vrm {
        inputs = inputs.into_iter().map(Input::vrm).collect();
    }
    if args.meshopt {
        inputs = inputs.into_iter().map(Input::meshopt).collect();
    }
    if !args.watch {
        return Ok(wrote_cast(progress::shown(&inputs, args.sharding, |cast| cast.build(args.output))?, &inputs));
    }
    let mut options = SheetOptions::default();
    (options.sheet, options.size, options.views) = (args.sheet, args.size, words(&args.view)?);
    Cast::new(&inputs).watch(args.output, &options, |round| {
        let text = wrote(round.outcome).text;
        round.errors.iter().for_each(tell);
        // With nobody left to read it, as after `| head`, there is nobody to watch for.
        if terminal::print(&text).is_err() {
            return ControlFlow::Break(());
        }
        tell("watching for a save; Ctrl-C stops");
        ControlFlow::Continue(())
    })?;
    Ok(Reply { text: String::new(), code: 0 })
}

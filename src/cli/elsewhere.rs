//! `view`, `blender` and `runtime`: the rig in a browser, in Blender and in three.js.

use std::path::PathBuf;

use clap::Args;
use rigsmith::{BlenderOptions, Error, ViewOptions};

use super::args::Loading;
use super::{Reply, wrote};

#[derive(Args)]
pub struct View {
    /// A rig file or a model
    pub input: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "OUT.html")]
    pub output: PathBuf,
    /// Play this take on the controls, and check its frames too
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    /// Leave out the findings, which take most of the time
    #[arg(long)]
    pub no_check: bool,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Blender {
    /// A rig file or a model. Unless it is a built GLB, one is written beside the script
    pub input: PathBuf,
    /// The script to write. Run it with `blender --python OUT.py`
    #[arg(short, long, value_name = "OUT.py")]
    pub output: PathBuf,
    /// Key this take on the board
    #[arg(long, value_name = "FILE")]
    pub take: Option<PathBuf>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Runtime {
    /// The module to write
    #[arg(short, long, value_name = "OUT.js", default_value = "rigsmith.js")]
    pub output: PathBuf,
}

pub(super) fn view(args: View) -> Result<Reply, Error> {
    let mut options = ViewOptions::default();
    (options.take, options.no_check) = (args.take, args.no_check);
    Ok(wrote(rigsmith::view(&args.loading.input(&args.input)?, args.output, &options)?))
}

pub(super) fn blender(args: Blender) -> Result<Reply, Error> {
    let mut options = BlenderOptions::default();
    options.take = args.take;
    Ok(wrote(rigsmith::blender(&args.loading.input(&args.input)?, args.output, &options)?))
}

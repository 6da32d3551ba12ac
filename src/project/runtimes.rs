//! `rigsmith runtime` and `rigsmith blender`: the programs that run a rig's logic elsewhere.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::init::paths::relative;
use super::input::Job;
use super::load::has_extension;
use super::{Input, Outcome, build, output};
use crate::diag::{Diagnostic, Result};
use crate::export;
use crate::import;

/// What the script of [`blender`] does besides building the board. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BlenderOptions {
    /// A take to key on the board, in any form that [`bake`](fn@crate::bake) reads.
    pub take: Option<PathBuf>,
}

/// Writes the ES module that runs the logic of any built GLB in three.js.
///
/// # Errors
/// If `out` is no `.js` or `.mjs`, or cannot be written.
pub fn runtime(out: impl AsRef<Path>) -> Result<Outcome> {
    let out = out.as_ref();
    output::extension(out, &["js", "mjs"])?;
    output::write(&[(out.to_owned(), export::RUNTIME.into())], &[])?;
    Ok(Outcome { value: (), written: vec![out.to_owned()], warnings: Vec::new() })
}

/// Writes a Python script that imports the rig into Blender, and gives it a control board with native drivers.
///
/// The script names a GLB by its path from `out`: the input, if that is a built one with no settings or compression, or else one that
/// is written beside it as `NAME.blender.glb`.
///
/// # Errors
/// If the input or the take is wrong, or an output cannot be written or would replace an input.
pub fn blender(input: &Input, out: impl AsRef<Path>, options: &BlenderOptions) -> Result<Outcome> {
    let out = out.as_ref();
    output::extension(out, &["py"])?;
    let (mut job, take) = Job::with_take(input, options.take.as_deref())?;
    let rig = &job.rigs[0];

    let is_glb = ["glb", "vrm"].iter().any(|extension| has_extension(input.path(), extension));
    // Blender has no decoder for meshopt.
    let is_readable = || std::fs::read(input.path()).is_ok_and(|bytes| !export::is_compressed(&bytes));
    let is_built = is_glb && input.is_plain() && import::read(input.path(), &input.allowed)?.built && is_readable();
    let (model, mut files) = if is_built {
        (input.path().to_owned(), Vec::new())
    } else {
        let model = out.with_extension("blender.glb");
        (model.clone(), vec![(model.clone(), build::glb(rig, &model, &mut job.warnings)?)])
    };
    let way = relative(&model, out);
    let way = way.to_str().ok_or_else(|| Diagnostic::error(format!("`{}` is not UTF-8", model.display())))?;
    let take = take.as_ref().map(|(name, frames)| (name.as_str(), &frames.seconds[..], &frames.inputs[..]));
    files.push((out.to_owned(), export::blender_script(rig, &way.replace(MAIN_SEPARATOR, "/"), take).into_bytes()));
    job.finish((), files)
}

//! `rigsmith build`.

use std::path::{Path, PathBuf, is_separator};

use super::input::Job;
use super::{Input, Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::export;

/// Compiles each input to a GLB.
///
/// With one input, `out` is the `.glb` to write. With several, or if it has no extension or is a folder, it is the
/// folder in which each is written under its input's name.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path();
/// let built = rigsmith::build(&["rigs/ada.toml".into()], out)?;
/// assert_eq!(built.written, [out.join("ada.glb")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If an input is wrong, or an output cannot be written or would replace an input. Nothing is written then.
pub fn build(inputs: &[Input], out: impl AsRef<Path>) -> Result<Outcome> {
    let places = places(inputs, out.as_ref())?;
    let mut job = Job::load(inputs)?;
    let files = compile(&mut job, places)?;
    job.finish((), files)
}

/// The GLB of each of the job's rigs, with its place.
pub(super) fn compile(job: &mut Job, places: Vec<PathBuf>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = Vec::new();
    for (rig, place) in job.rigs.iter().zip(places) {
        let left_out = &rig.model.carried.left_out;
        if !left_out.is_empty() {
            let message = format!("`{}` leaves out some of the model: {}", place.display(), left_out.join(", "));
            job.warnings.push(Diagnostic::warning(message));
        }
        files.push((place, export::hybrid_glb(rig)?));
    }
    Ok(files)
}

/// Where each input's GLB goes.
pub(super) fn places(inputs: &[Input], out: &Path) -> Result<Vec<PathBuf>> {
    let is_folder = out.is_dir() || out.extension().is_none() || out.to_string_lossy().ends_with(is_separator);
    if !is_folder && inputs.len() == 1 {
        output::extension(out, &["glb"])?;
        return Ok(vec![out.to_owned()]);
    }
    if !is_folder && output::extension(out, &["glb"]).is_ok() {
        return Err(output::cannot_write(out, "several inputs need a folder as their output").into());
    }
    let places: Vec<PathBuf> = inputs.iter().map(|input| out.join(format!("{}.glb", input.stem()))).collect();
    // Some file systems take no notice of letter case.
    let keys: Vec<String> = inputs.iter().map(|input| input.stem().to_lowercase()).collect();
    for (later, key) in keys.iter().enumerate() {
        if let Some(earlier) = keys[..later].iter().position(|other| other == key) {
            let [a, b] = [earlier, later].map(|input| inputs[input].path().display());
            let error = output::cannot_write(&places[later], &format!("both `{a}` and `{b}` would go there"));
            return Err(error.help("rename one, or build them one at a time").into());
        }
    }
    Ok(places)
}

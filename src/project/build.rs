//! `rigsmith build`.

use std::path::{Path, PathBuf, is_separator};

use super::load::has_extension;
use super::output::{self, Staged, Writer};
use super::spool::Spool;
use super::{Cast, CastOutcome, Input, Outcome, cast::Takes};
use crate::diag::{Diagnostic, Result};
use crate::rig::Rig;
use crate::{export, graft, vrm};

/// Compiles each input to a GLB.
///
/// With one input, `out` is the `.glb` to write. With several, or if it has no extension or is a folder, it is the
/// folder in which each is written under its input's name.
///
/// A VRM that goes to a `.vrm`, or has [`Input::vrm`], is in the `morphs` profile and gains its expressions.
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
    Ok(Cast::all_or_nothing(inputs).build(out)?.outcome)
}

impl Cast<'_> {
    /// As [`build`](fn@build), but an input that fails, or whose GLB cannot be written, costs only its own file.
    ///
    /// # Errors
    /// If `out` is wrong, or two inputs would go to one place. Nothing is written then.
    pub fn build(&self, out: impl AsRef<Path>) -> Result<CastOutcome> {
        let out = out.as_ref();
        let (inputs, places) = self.places(out)?;
        let failure = |place: &Path, error: std::io::Error| output::cannot_write(place, &error.to_string());
        let spool = Spool::near(out).map_err(|error| failure(out, error))?;
        let takes = self.with_inputs(&inputs).each(|index, rig, warnings| {
            let place = &places[index];
            Ok(spool.put(&built(&inputs[index], &rig, place, warnings)?).map_err(|error| failure(place, error))?)
        })?;
        self.errors(&takes)?;

        let Takes { results, warnings, read } = takes;
        let writer = Writer::new(&read);
        let stage = |(ticket, place): (Result<_>, &PathBuf)| {
            writer.stage(place, &spool.get(ticket?).map_err(|error| failure(place, error))?)
        };
        let staged = Takes { results: results.into_iter().zip(&places).map(stage).collect(), warnings, read };
        self.errors(&staged)?;

        let results: Vec<Result<()>> =
            staged.results.into_iter().map(|staged| staged.and_then(Staged::commit)).collect();
        let written = places.into_iter().zip(&results).filter(|(_, result)| result.is_ok()).map(|(place, _)| place);
        let written = written.collect();
        self.finish(&Takes { results, warnings: staged.warnings, read: staged.read }, (), written)
    }

    /// Each input as it is to be built, and where it goes. No other shard's goes there.
    pub(super) fn places(&self, out: &Path) -> Result<(Vec<Input>, Vec<PathBuf>)> {
        let places = files(self.whole, out)?[self.first..][..self.inputs.len()].to_vec();
        let built = |(input, place): (&Input, &PathBuf)| {
            if has_extension(place, "vrm") { input.clone().vrm() } else { input.clone() }
        };
        Ok((self.inputs.iter().zip(&places).map(built).collect(), places))
    }
}

/// The GLB of `rig`, which is to go to `place`.
pub(super) fn glb(rig: &Rig, place: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    warnings
        .extend(graft::left_out(rig, &format!("`{}`", place.display())).into_iter().chain(vrm::licence_warning(rig)));
    graft::glb(rig, warnings)
}

/// The same, compressed if its `input` asks.
pub(super) fn built(input: &Input, rig: &Rig, place: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    let glb = glb(rig, place, warnings)?;
    if input.is_compressed { export::compressed(glb) } else { Ok(glb) }
}

fn files(inputs: &[Input], out: &Path) -> Result<Vec<PathBuf>> {
    let is_folder = out.is_dir() || out.extension().is_none() || out.to_string_lossy().ends_with(is_separator);
    if !is_folder && inputs.len() == 1 {
        output::extension(out, &["glb", "vrm"])?;
        return Ok(vec![out.to_owned()]);
    }
    if !is_folder && output::extension(out, &["glb", "vrm"]).is_ok() {
        return Err(output::cannot_write(out, "several inputs need a folder as their output").into());
    }
    let name = |input: &Input| format!("{}.{}", input.stem(), if input.is_for_vrm { "vrm" } else { "glb" });
    let places: Vec<PathBuf> = inputs.iter().map(|input| out.join(name(input))).collect();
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

//! `rigsmith init`.

pub(super) mod paths;
mod picture;
mod selectors;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use super::{Input, Outcome, output};
use crate::build::{self, Plan};
use crate::diag::{Diagnostic, Error, Result};
use crate::import;
use crate::spec::Spec;

/// The preset of a rig for which none is asked.
const DEFAULT_PRESET: &str = "osipa";

/// What [`init`](fn@init) writes, and where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// The `.toml` to write. Without one, it has the model's name and goes in the current folder.
    pub output: Option<PathBuf>,
    /// By name or path. With none, it is `osipa`.
    pub presets: Vec<String>,
    /// Replace a rig or a picture that is there already.
    pub force: bool,
    /// As [`Input::allow_folder`].
    pub allowed_folders: Vec<PathBuf>,
}

/// What [`init`](fn@init) made of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// If not, the rig has the landmarks still to fill in, and the warnings say why.
    pub has_face: bool,
}

/// Writes an editable rig for a model, and beside it a labelled picture of the parts and landmarks that were found.
///
/// The rig builds the same face as the model does with the same presets. Given a rig `.toml` in place of a model,
/// this draws only the picture, with that rig's corrections.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let mut options = rigsmith::InitOptions::default();
/// options.output = Some(folder.path().join("ada.toml"));
/// let draft = rigsmith::init("rigs/ada.glb", &options)?;
/// assert!(draft.value.has_face && draft.written[1].ends_with("ada.png"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the model or a preset is wrong, or an output cannot be written, or is there already with other contents and
/// [`InitOptions::force`] is off. Nothing is written then. A model with no face is no error: see [`Draft::has_face`].
pub fn init(model: impl AsRef<Path>, options: &InitOptions) -> Result<Outcome<Draft>> {
    let path = model.as_ref();
    let is_rig = output::extension(path, &["toml"]).is_ok();
    let is_bare = options.presets.is_empty() && !is_rig;
    let presets = if is_bare { vec![DEFAULT_PRESET.into()] } else { options.presets.clone() };
    let input = presets.iter().fold(Input::new(path), Input::preset);
    let input = options.allowed_folders.iter().fold(input, Input::allow_folder);
    let usual = if is_rig { path.with_extension("png") } else { format!("{}.toml", input.stem()).into() };
    let out = options.output.clone().unwrap_or(usual);
    output::extension(&out, if is_rig { &["png"] } else { &["toml"] })?;

    let spec = if is_rig { Spec::from_file(path, &presets) } else { Spec::from_presets(&presets) }?;
    let plan = Plan::new(&spec)?;
    let mesh = if is_rig { spec.mesh.file.as_ref().ok_or_else(|| Error::new("the rig names no mesh"))? } else { path };
    let source = import::read(mesh, &input.allowed)?;
    let mut read = [spec.files.clone(), source.files, vec![path.into()]].concat();
    let (survey, mut warnings, caveats) = match build::survey(&plan, &source.rig) {
        Ok(survey) if survey.head.features.is_none() => {
            let error = Diagnostic::error("these presets rig no face, so there is nothing to find");
            return Err(error.help(format!("add one that does, such as `--preset {DEFAULT_PRESET}`")).into());
        }
        Ok(survey) => {
            let loaded = input.read()?;
            read.extend(loaded.files);
            (Some(survey), loaded.warnings, loaded.rig.logic.caveats)
        }
        Err(error) => (None, [&source.warnings, error.diagnostics()].concat(), Vec::new()),
    };

    let picture_place = if is_rig && options.output.is_some() { out.clone() } else { paths::picture(&out, &read) };
    let bare = build::at_rest(&source.rig);
    let title = mesh.file_name().unwrap_or_default().to_string_lossy();
    let mut files =
        vec![(picture_place.clone(), output::png(&picture::draw(&title, &bare, survey.as_ref(), &caveats))?)];
    if !is_rig {
        let names = paths::Names::new(&out, path, &presets, &picture_place)?;
        let text =
            survey.as_ref().map_or_else(|| text::blank(&names, &bare), |found| text::found(&names, found, &caveats));
        files.insert(0, (out.clone(), text.into_bytes()));
    }
    if !options.force {
        Error::gather(files.iter().map(|(place, bytes)| check_free(place, bytes)))?;
    }
    output::write(&files, &read)?;
    if survey.is_none() && !is_rig {
        let warning = Diagnostic::warning(format!("`{}` does not build until its landmarks are given", out.display()));
        warnings.push(warning.help(format!("read them off the rulers of `{}`", picture_place.display())));
    }
    let written = files.into_iter().map(|(place, _)| place).collect();
    Ok(Outcome { value: Draft { has_face: survey.is_some() }, written, warnings })
}

/// A file that holds just what would be written has no edits to lose.
fn check_free(place: &Path, bytes: &[u8]) -> Result<()> {
    if place.symlink_metadata().is_err() || (place.is_file() && fs::read(place).is_ok_and(|found| found == bytes)) {
        return Ok(());
    }
    Err(output::cannot_write(place, "it is there already")
        .help("choose another name with `-o`, or pass `--force`")
        .into())
}

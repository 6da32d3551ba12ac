//! What a command works on, and the loading of it.

use std::path::{Path, PathBuf};

use super::load::load;
use super::{Outcome, output};
use crate::diag::{Diagnostic, Error, Result};
use crate::import::unique_name;
use crate::rig::{Profile, Rig};

/// A rig `.toml`, a GLB that rigsmith built, or any other model file, with the settings to load it with.
///
/// A path or a string converts into an `Input` with no settings.
///
/// ```
/// let input = rigsmith::Input::new("rigs/ada.toml").mesh("rigs/bruno.glb");
/// assert_eq!(input.path().to_str(), Some("rigs/ada.toml"));
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    presets: Vec<String>,
    mesh: Option<PathBuf>,
    profile: Option<Profile>,
}

impl Input {
    /// The file at `path`, as it is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), presets: Vec::new(), mesh: None, profile: None }
    }

    /// Adds a preset, by name or path. Later ones override earlier ones.
    #[must_use]
    pub fn preset(mut self, preset: impl Into<String>) -> Self {
        self.presets.push(preset.into());
        self
    }

    /// Rigs the model at `path` in place of the one that the rig names.
    #[must_use]
    pub fn mesh(mut self, path: impl Into<PathBuf>) -> Self {
        self.mesh = Some(path.into());
        self
    }

    /// Chooses the profile, in place of the rig's default.
    #[must_use]
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// The file that this names.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the input, and compiles it if it is a rig text or has a preset.
    ///
    /// # Errors
    /// With every mistake that was found in the rig text, or the reason why a file cannot be read.
    pub fn load(&self) -> Result<Outcome<Rig>> {
        let loaded = load(&self.path, &self.presets, self.mesh.as_deref(), self.profile)?;
        Ok(Outcome { value: loaded.rig, written: Vec::new(), warnings: loaded.warnings })
    }

    /// The file's name without its extension.
    pub(super) fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::new(path.as_ref())
    }
}

impl Rig {
    /// [`Input::load`], for a caller with no use for the warnings.
    ///
    /// # Errors
    /// As [`Input::load`].
    pub fn load(input: impl Into<Input>) -> Result<Self> {
        Ok(input.into().load()?.value)
    }
}

/// A command's inputs, loaded.
pub(super) struct Job {
    /// One for each input.
    pub rigs: Vec<Rig>,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read, which no output may replace.
    pub read: Vec<PathBuf>,
}

impl Job {
    /// Loads every input, and fails with the mistakes of all of them.
    pub fn load(inputs: &[Input]) -> Result<Self> {
        if inputs.is_empty() {
            return Err(Error::new("there is no input"));
        }
        let mut job = Self { rigs: Vec::new(), warnings: Vec::new(), read: Vec::new() };
        let loaded = inputs.iter().map(|input| load(&input.path, &input.presets, input.mesh.as_deref(), input.profile));
        for (input, loaded) in inputs.iter().zip(Error::gather(loaded)?) {
            job.rigs.push(loaded.rig);
            job.warnings.extend(loaded.warnings);
            job.read.extend(loaded.files.into_iter().chain([input.path.clone()]));
        }
        Ok(job)
    }

    /// Writes `files`, and ends the command.
    pub fn finish<T>(self, value: T, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Outcome<T>> {
        output::write(&files, &self.read)?;
        Ok(Outcome { value, written: files.into_iter().map(|(path, _)| path).collect(), warnings: self.warnings })
    }
}

/// What to call each input in a picture: its stem, with a number if another has the same.
pub(super) fn labels(inputs: &[Input]) -> Vec<String> {
    let mut labels: Vec<String> = Vec::new();
    for input in inputs {
        labels.push(unique_name(&input.stem(), |name| labels.iter().any(|label| label == name)));
    }
    labels
}

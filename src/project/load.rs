//! Turns an input into a rig.

use std::path::{Path, PathBuf};

use crate::diag::{Diagnostic, Error, Result};
use crate::import;
use crate::rig::Rig;

pub(crate) struct Loaded {
    pub rig: Rig,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

pub(crate) fn load(path: &Path, presets: &[String], mesh: Option<&Path>) -> Result<Loaded> {
    if !presets.is_empty() || mesh.is_some() {
        return Err(Error::new("only model files can be loaded, with no preset and no other mesh"));
    }
    let imported = import::read(path)?;
    Ok(Loaded { rig: imported.rig, warnings: imported.warnings, files: imported.files })
}

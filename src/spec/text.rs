//! The text of a rig or a take: from its file, or before it is on disk.

use std::path::{Path, PathBuf};

use super::Spec;
use super::layers::Layers;
use crate::diag::{Diagnostic, Result, Source};
use crate::files;

/// The presets are 30 kB, and a take of 50,000 keyed poses fits.
const MOST_TEXT_MB: u64 = 4;

pub(crate) fn read_source(path: &Path) -> Result<Source, Diagnostic> {
    // A mistake is told with its line, so any other file would be shown to whoever reads the log.
    let is_toml = |path: PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"));
    let text = files::read(path, MOST_TEXT_MB).and_then(|bytes| match path.canonicalize().is_ok_and(is_toml) {
        true => Ok(files::decode_exactly(&bytes)?.into_owned()),
        false => Err("it is not a `.toml` file, nor a link to one".into()),
    });
    Ok(source(path, text.map_err(|cause| files::unreadable(path, &cause))?))
}

fn source(path: &Path, text: String) -> Source {
    Source { name: path.display().to_string(), folder: path.parent().unwrap_or(Path::new("")).into(), text }
}

impl Spec {
    /// The rig that `text` would be at `path`.
    pub fn as_file(path: &Path, text: &str) -> Result<Self> {
        let mut layers = Layers::default();
        layers.add(source(path, text.into()), path.into(), &[])?;
        Ok(Self { own: Some(path.display().to_string()), ..Self::from_layers(layers) })
    }
}

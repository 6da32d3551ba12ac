//! A rig text that is not on disk yet.

use std::path::Path;

use super::Spec;
use super::layers::Layers;
use crate::diag::{Result, Source};

impl Spec {
    /// The rig that `text` would be at `path`.
    pub fn as_file(path: &Path, text: &str) -> Result<Self> {
        let (name, folder) = (path.display().to_string(), path.parent().unwrap_or(Path::new("")).into());
        let source = Source { name: name.clone(), folder, text: text.trim_start_matches('\u{feff}').into() };
        let mut layers = Layers::default();
        layers.add(source, path.into(), &[])?;
        Ok(Self { own: Some(name), ..Self::from_layers(layers) })
    }
}

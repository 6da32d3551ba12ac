//! The names of files, as a written rig gives them.

use std::path::{Component, Path, PathBuf, absolute};

use super::text::quoted;
use crate::diag::{Diagnostic, Result};
use crate::spec::pinned_preset;

pub(super) struct Names {
    /// As TOML values.
    pub mesh: String,
    pub presets: String,
    /// For comments.
    pub rig: String,
    pub picture: String,
}

impl Names {
    pub fn new(rig: &Path, mesh: &Path, presets: &[String], picture: &Path) -> Result<Self> {
        let written = |path: &Path| -> Result<String> {
            let relative = relative(path, rig);
            let fail = || Diagnostic::error(format!("a rig cannot name `{}`, which is not UTF-8", path.display()));
            Ok(relative.to_str().ok_or_else(fail)?.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        // A preset's path has a `/`, or it would be taken for a name.
        let own = |path: String| if path.contains('/') { path } else { format!("./{path}") };
        let preset = |name: &String| pinned_preset(name).map_or_else(|| written(Path::new(name)).map(own), Ok);
        let presets: Vec<String> = presets.iter().map(|name| Ok(quoted(&preset(name)?))).collect::<Result<_>>()?;
        let presets = if let [only] = &presets[..] { only.clone() } else { format!("[{}]", presets.join(", ")) };
        let last = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { mesh: quoted(&written(mesh)?), presets, rig: last(rig), picture: last(picture) })
    }
}

/// The rig's name as a `.png`, unless that is one of the model's textures.
pub(super) fn picture(rig: &Path, read: &[PathBuf]) -> PathBuf {
    let plain = rig.with_extension("png");
    let is_read = read.iter().any(|file| resolved(file) == resolved(&plain));
    if is_read { rig.with_extension("landmarks.png") } else { plain }
}

/// The way to `file` from the folder of `rig`, or its whole path if the two are on different drives.
pub(in crate::project) fn relative(file: &Path, rig: &Path) -> PathBuf {
    let (file, mut folder) = (resolved(file), resolved(rig));
    folder.pop();
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file;
    }
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared)).collect()
}

/// The whole path, through any links among its folders, since `..` follows those. Folders may be yet to be made.
pub(in crate::project) fn resolved(path: &Path) -> PathBuf {
    let path = absolute(path).unwrap_or_else(|_| path.into());
    let mut folder = PathBuf::new();
    for step in path.parent().into_iter().flat_map(Path::components) {
        match step {
            Component::ParentDir => _ = folder.pop(),
            step => folder.push(step),
        }
        folder = folder.canonicalize().unwrap_or(folder);
    }
    folder.join(path.file_name().unwrap_or_default())
}

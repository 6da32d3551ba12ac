//! Writes outputs: whole or not at all, and never over a file that was read.

use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbImage};
use tempfile::NamedTempFile;

use crate::diag::{Diagnostic, Error, Result};

/// Writes each file beside its place, and only when all are on disk moves them in.
pub(super) fn write(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<()> {
    let inputs: Vec<PathBuf> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let failure = |error: io::Error| cannot_write(path, &error.to_string());
        fs::create_dir_all(folder_of(path)).map_err(failure)?;
        // Through a link, it is the file linked to that is replaced.
        let place = path.canonicalize().unwrap_or_else(|_| path.clone());
        if inputs.contains(&place) {
            return Err(cannot_write(path, "it is one of the inputs")
                .help("choose another name for the output")
                .into());
        }
        let temporary = match fs::metadata(&place) {
            Ok(found) if found.is_dir() => return Err(cannot_write(path, "it is a folder").into()),
            // A pipe or a device cannot be replaced, only written to.
            Ok(found) if !found.is_file() => None,
            found => Some(stage(&place, bytes, found.ok().map(|old| old.permissions())).map_err(failure)?),
        };
        staged.push((place, temporary));
    }
    for ((path, bytes), (place, temporary)) in files.iter().zip(staged) {
        let written = match temporary {
            Some(temporary) => temporary.persist(place).map(drop).map_err(|failed| failed.error),
            None => fs::write(place, bytes),
        };
        written.map_err(|error| cannot_write(path, &error.to_string()))?;
    }
    Ok(())
}

/// A temporary file beside `place` that holds `bytes`. It is removed if it is dropped.
fn stage(place: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<NamedTempFile> {
    // Created as any other file is, since a temporary file's own permissions would hide it from other users.
    let mut file =
        tempfile::Builder::new().prefix(".rigsmith-").make_in(folder_of(place), |p| fs::File::create_new(p))?;
    file.write_all(bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn cannot_write(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {cause}", path.display()))
}

/// The one of the `allowed` extensions that `path` has.
pub(super) fn extension(path: &Path, allowed: &[&'static str]) -> Result<&'static str> {
    let own = path.extension().unwrap_or_default();
    allowed.iter().copied().find(|allowed| own.eq_ignore_ascii_case(allowed)).ok_or_else(|| {
        let listed: Vec<String> = allowed.iter().map(|extension| format!("`.{extension}`")).collect();
        cannot_write(path, &format!("its name must end in {}", listed.join(" or "))).into()
    })
}

pub(super) fn png(image: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).map_err(|e| Error::new(format!("cannot encode the picture: {e}")))?;
    Ok(bytes.into_inner())
}

//! Writes outputs: whole or not at all, and never over a file that was read.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbImage};
use tempfile::TempPath;

use crate::diag::{Diagnostic, Error, Result};

/// Writes each file beside its place, and only when all are on disk moves them in.
pub(super) fn write(files: &[(PathBuf, Vec<u8>)], inputs: &[PathBuf]) -> Result<()> {
    let writer = Writer::new(inputs);
    let staged: Vec<Staged> = files.iter().map(|(path, bytes)| writer.stage(path, bytes)).collect::<Result<_>>()?;
    staged.into_iter().try_for_each(Staged::commit)
}

/// Knows the files that must not be replaced.
pub(super) struct Writer {
    inputs: HashSet<PathBuf>,
}

/// An output that is ready to take its place. Nothing is left of it if it is dropped.
pub(super) struct Staged {
    /// As the user gave it.
    path: PathBuf,
    place: PathBuf,
    contents: Contents,
}

enum Contents {
    Beside(TempPath),
    /// A pipe or a device cannot be replaced, only written to.
    Held(Vec<u8>),
}

impl Writer {
    pub fn new(inputs: &[PathBuf]) -> Self {
        Self { inputs: inputs.iter().filter_map(|input| input.canonicalize().ok()).collect() }
    }

    pub fn stage(&self, path: &Path, bytes: &[u8]) -> Result<Staged> {
        let failure = |error: io::Error| cannot_write(path, &error.to_string());
        fs::create_dir_all(folder_of(path)).map_err(failure)?;
        // Through a link, it is the file linked to that is replaced.
        let place = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.inputs.contains(&place) {
            let error = cannot_write(path, "it is one of the inputs");
            return Err(error.help("choose another name for the output").into());
        }
        let contents = match fs::metadata(&place) {
            Ok(found) if found.is_dir() => return Err(cannot_write(path, "it is a folder").into()),
            Ok(found) if !found.is_file() => Contents::Held(bytes.to_vec()),
            found => Contents::Beside(beside(&place, bytes, found.ok().map(|old| old.permissions())).map_err(failure)?),
        };
        Ok(Staged { path: path.to_owned(), place, contents })
    }
}

impl Staged {
    pub fn commit(self) -> Result<()> {
        let written = match self.contents {
            Contents::Beside(temporary) => temporary.persist(self.place).map_err(|failed| failed.error),
            Contents::Held(bytes) => fs::write(self.place, bytes),
        };
        Ok(written.map_err(|error| cannot_write(&self.path, &error.to_string()))?)
    }
}

/// A temporary file beside `place` that holds `bytes`. It is removed if it is dropped.
fn beside(place: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<TempPath> {
    // Created as any other file is, since a temporary file's own permissions would hide it from other users.
    let mut file =
        tempfile::Builder::new().prefix(".rigsmith-").make_in(folder_of(place), |p| fs::File::create_new(p))?;
    file.write_all(bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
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

//! Reads the files that a model names, as far as it may reach, and remembers which were read.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::{Cause, MOST_FILE_MB};
use crate::diag::Diagnostic;
use crate::files;

/// A model may name one file or one view many times, and each is a copy.
const MOST_REPEATED_BYTES: usize = 256 << 20;
/// No system has a longer path, and each piece of an OBJ holds a copy of its names.
const MOST_NAME_BYTES: usize = 4096;
/// Any more would bury the first.
const MOST_WARNINGS: usize = 64;
const OUTSIDE: &str = "it is outside the model's folder, so it is read only with `--allow-folder`";

/// What one import has read, and what it has to say.
pub(super) struct Reader {
    path: PathBuf,
    /// The model's folder and those that are allowed, with links followed.
    reach: Vec<PathBuf>,
    /// The files that the model has named, with links followed.
    seen: HashSet<PathBuf>,
    repeated_bytes: usize,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// Whether to keep the document of a rig that we wrote as one mesh, though it holds no more than the rig.
    pub keeps_all: bool,
}

impl Reader {
    /// For the model at `path`, which may name files in its own folder and in those that are `allowed`.
    pub fn new(path: &Path, allowed: &[PathBuf]) -> Self {
        let reach = allowed.iter().map(PathBuf::as_path).chain(path.parent()).filter_map(followed).collect();
        let (seen, repeated_bytes, warnings, keeps_all) = Default::default();
        Self { path: path.into(), reach, seen, repeated_bytes, files: vec![path.into()], warnings, keeps_all }
    }

    /// For a document that has no folder.
    pub fn in_memory() -> Self {
        Self::new(Path::new(""), &[])
    }

    /// The folder of the model's file.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, Cause> {
        let failure = |cause: &str| format!("`{}`: {cause}", path.display());
        let place = self.reached(path).ok_or_else(|| failure(OUTSIDE))?;
        if self.seen.contains(&place) {
            self.repeat(place.metadata().map_or(0, |found| found.len() as usize))?;
        }
        let bytes = files::read(&place, MOST_FILE_MB).map_err(|cause| failure(&cause))?;
        if self.seen.insert(place) {
            self.files.push(path.to_owned());
        }
        Ok(bytes)
    }

    pub fn has_read(&self, path: &Path) -> bool {
        followed(path).is_some_and(|place| self.seen.contains(&place))
    }

    /// Allows for one more copy of some data.
    pub fn repeat(&mut self, bytes: usize) -> Result<(), Cause> {
        self.repeated_bytes = self.repeated_bytes.saturating_add(bytes);
        match self.repeated_bytes {
            ..=MOST_REPEATED_BYTES => Ok(()),
            _ => Err(format!(
                "the same data is named again and again, past the limit of {} MB",
                MOST_REPEATED_BYTES >> 20
            )),
        }
    }

    /// The file that `name` means. Exporters often write a path on their own machine, so it is also sought in `folder`.
    pub fn locate(&self, folder: &Path, name: &str) -> Result<PathBuf, Cause> {
        check_length(name)?;
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let places = [name, bare].into_iter().filter(|name| is_relative(name)).map(|name| files::resolve(folder, name));
        let (within, outside): (Vec<_>, Vec<_>) = places.partition(|path| self.reached(path).is_some());
        let cause = if outside.is_empty() { "there is no such file" } else { OUTSIDE };
        within.into_iter().find(|path| path.is_file()).ok_or_else(|| cause.into())
    }

    /// Where `path` leads, if that is within reach. What is outside is refused whether or not it is there.
    fn reached(&self, path: &Path) -> Option<PathBuf> {
        let (mut place, rest) = path.ancestors().find_map(|up| Some((followed(up)?, path.strip_prefix(up).ok()?)))?;
        for part in rest.components() {
            if part == Component::ParentDir { _ = place.pop() } else { place.push(part) }
        }
        // By way of a folder that is not there, a `..` can lead back to a link.
        let place = followed(&place).unwrap_or(place);
        self.reach.iter().any(|folder| place.starts_with(folder)).then_some(place)
    }

    /// Says `message` about the model, once.
    pub fn warn(&mut self, message: impl AsRef<str>) {
        let message = if self.warnings.len() < MOST_WARNINGS { message.as_ref() } else { "there is more to warn of" };
        let message = format!("in `{}`, {message}", self.path.display());
        if !self.warnings.iter().any(|warning| warning.message() == message) {
            self.warnings.push(Diagnostic::warning(message));
        }
    }
}

pub(super) fn check_length(name: &str) -> Result<(), Cause> {
    if name.len() > MOST_NAME_BYTES {
        Err(format!("a name is longer than the limit of {MOST_NAME_BYTES} bytes"))
    } else {
        Ok(())
    }
}

fn followed(path: &Path) -> Option<PathBuf> {
    Path::new(".").join(path).canonicalize().ok()
}

/// Whether `name` is a relative path on every system: it has no scheme, drive, host or root.
pub(super) fn is_relative(name: &str) -> bool {
    name.split(['/', '\\']).next().is_some_and(|first| !first.is_empty() && !first.contains(':'))
}

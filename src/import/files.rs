//! Reads a model's file and those that it names, and remembers which were read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Cause;
use crate::diag::Diagnostic;

/// A GLB states its length in 32 bits, so nothing larger could be written out again.
const MOST_FILE_BYTES: u64 = u32::MAX as u64;

/// What one import has read, and what it has to say.
pub(super) struct Reader {
    path: PathBuf,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// Whether to keep the document of a rig that we wrote as one mesh, though it holds no more than the rig.
    pub keeps_all: bool,
}

impl Reader {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), files: vec![path.to_owned()], warnings: Vec::new(), keeps_all: false }
    }

    /// The folder of the model's file.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, Cause> {
        let bytes = read(path).map_err(|cause| format!("`{}`: {cause}", path.display()))?;
        if !self.files.iter().any(|file| file == path) {
            self.files.push(path.to_owned());
        }
        Ok(bytes)
    }

    /// Says `message` about the model, once.
    pub fn warn(&mut self, message: impl AsRef<str>) {
        let message = format!("in `{}`, {}", self.path.display(), message.as_ref());
        if !self.warnings.iter().any(|warning| warning.message() == message) {
            self.warnings.push(Diagnostic::warning(message));
        }
    }
}

/// The bytes of an ordinary file. A device or a pipe might never end, so it is refused.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    let explain = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    match std::fs::metadata(path).map_err(explain)? {
        found if found.is_dir() => Err("it is a folder".into()),
        found if !found.is_file() => Err("it is not an ordinary file".into()),
        found if found.len() > MOST_FILE_BYTES => Err("it is larger than 4 GB".into()),
        _ => std::fs::read(path).map_err(explain),
    }
}

/// `name` as a path, if it is relative on every system: it has no scheme, drive, host or root.
pub(super) fn relative(name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let first = name.split('/').next()?;
    (!first.is_empty() && !first.contains(':')).then(|| PathBuf::from(name))
}

/// The media type of an image that glTF can hold, by its first bytes.
pub(super) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', ..] => Some("image/ktx2"),
        _ => None,
    }
}

/// `image` as the bytes of a PNG file.
pub(super) fn png(image: &image::DynamicImage) -> Result<Vec<u8>, Cause> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}

/// The file that `name` means. Exporters often write a path on their own machine, so it is also sought in `folder`.
pub(super) fn locate(folder: &Path, name: &str) -> Result<PathBuf, Cause> {
    let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let mut places = [name, bare].into_iter().filter_map(relative).map(|path| folder.join(path));
    places.find(|path| path.is_file()).ok_or_else(|| "there is no such file".into())
}

/// An image file as core glTF can hold it: its media type and its bytes. Other kinds become PNG.
pub(super) fn core_image(bytes: Vec<u8>) -> Result<(&'static str, Vec<u8>), Cause> {
    if let Some(core @ ("image/png" | "image/jpeg")) = image_type(&bytes) {
        return Ok((core, bytes));
    }
    // A TGA does not start with any mark.
    let format = image::guess_format(&bytes).ok().filter(image::ImageFormat::reading_enabled);
    let decoded = image::load_from_memory_with_format(&bytes, format.unwrap_or(image::ImageFormat::Tga));
    let image = decoded.map_err(|error| match format {
        Some(_) => error.to_string(),
        None => "it is not a PNG, JPEG, WebP, TGA or BMP image".into(),
    })?;
    Ok(("image/png", png(&image)?))
}

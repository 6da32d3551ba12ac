//! Files as bytes, bytes as text, and text as numbers: what every reader starts with.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::diag::Diagnostic;

/// Why a file cannot be read, as the end of a sentence that has named the file.
pub(crate) type Cause = String;

pub(crate) fn unreadable(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
}

/// The bytes of an ordinary file of at most `most_mb`. A device or a pipe might never end, so it is refused.
pub(crate) fn read(path: &Path, most_mb: u64) -> Result<Vec<u8>, Cause> {
    let explain = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    let bytes = match std::fs::metadata(path).map_err(explain)? {
        found if found.is_dir() => return Err("it is a folder".into()),
        found if !found.is_file() => return Err("it is not an ordinary file".into()),
        found if found.len() > most_mb << 20 => return Err(format!("it is larger than the limit of {most_mb} MB")),
        _ => std::fs::read(path).map_err(explain)?,
    };
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer, so run `git lfs pull`".into());
    }
    Ok(bytes)
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. Bytes that are neither become U+FFFD.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`decode`], for a text that may be written out again, and so must lose no letter.
pub(crate) fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
    let (text, _, has_lost) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|letter| letter == '\0' || has_lost && letter == char::REPLACEMENT_CHARACTER) {
        Some(at) => {
            Err(format!("line {} is not UTF-8 text, so save it as UTF-8", 1 + text[..at].matches('\n').count()))
        }
        None => Ok(text),
    }
}

/// A number that fits 32 bits, with a point or a comma for its decimals.
pub(crate) fn number(text: &str) -> Option<f64> {
    let parsed = text.trim().parse().or_else(|_| text.trim().replace(',', ".").parse());
    parsed.ok().filter(|value: &f64| value.abs() <= f64::from(f32::MAX))
}

/// The start of a word, fit to print however long or strange the word is.
pub(crate) fn excerpt(word: &str) -> String {
    word.chars().take(32).flat_map(char::escape_debug).collect()
}

/// The place that `written` names from `folder`, on any system. Windows takes either separator and any letter case, so
/// a name that is not there stands for the only one that differs from it in case.
pub(crate) fn resolve(folder: &Path, written: &str) -> PathBuf {
    let written = PathBuf::from(written.replace('\\', "/"));
    let plain = folder.join(&written);
    if plain.exists() {
        return plain;
    }
    let found = written.components().try_fold(folder.to_owned(), |place, part| match part {
        Component::Normal(name) if !place.join(name).exists() => in_any_case(&place, name).map(|own| place.join(own)),
        _ => Some(place.join(part)),
    });
    found.unwrap_or(plain)
}

fn in_any_case(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let (wanted, entries) = (lower(name), Path::new(".").join(folder).read_dir().ok()?);
    let mut alike = entries.flatten().map(|entry| entry.file_name()).filter(|own| lower(own) == wanted);
    alike.next().filter(|_| alike.next().is_none()).map(PathBuf::from)
}

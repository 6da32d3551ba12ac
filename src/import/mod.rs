//! Model files to rigs. Whatever a file holds, the result is a valid rig or an error that names the cause.

mod fbx;
mod gltf;
mod images;
mod obj;
mod plain;
mod ply;
mod polygon;
mod reader;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::diag::{Diagnostic, Result};
use crate::files::{self, Cause, unreadable};
use crate::rig::Rig;
pub(crate) use gltf::{Accessors, Clip, Performance, Unpacked, reopen, reread, reread_whole};
pub(crate) use plain::{add_target_control, root_bone, target_logic, unique_name};
use reader::Reader;

/// A film-quality head has some 100,000 vertices, and a raw scan a few million.
const MOST_VERTICES: usize = 8_000_000;
/// A closed surface has two triangles for each vertex.
const MOST_TRIANGLES: usize = 2 * MOST_VERTICES;
/// Primitives, or the groups of an OBJ. A character whose every hair card is an object has some thousands.
const MOST_PIECES: usize = 1 << 16;
/// A GLB states its length in 32 bits, so nothing larger could be written out again.
const MOST_FILE_MB: u64 = 4096;

pub(crate) struct Imported {
    /// In the file's own units and axes.
    pub rig: Rig,
    /// Whether the file carries our rig logic.
    pub built: bool,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// Reads a glTF, GLB, FBX, OBJ or PLY file, which may name files in its own folder and in those that are `allowed`.
pub(crate) fn read(path: &Path, allowed: &[PathBuf]) -> Result<Imported> {
    if let Some(lost) = allowed.iter().find(|folder| !folder.is_dir()) {
        return Err(Diagnostic::error(format!("cannot allow `{}`: there is no such folder", lost.display())).into());
    }
    let bytes = files::read(path, MOST_FILE_MB).map_err(|cause| unreadable(path, &cause))?;
    decode(path, &bytes, Reader::new(path, allowed))
}

/// Reads `bytes` as if they were the file at `path`.
#[cfg(test)]
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Imported> {
    decode(path, bytes, Reader::new(path, &[]))
}

fn decode(path: &Path, bytes: &[u8], mut reader: Reader) -> Result<Imported> {
    let read = match Format::of(path, bytes)? {
        Format::Gltf => gltf::read(bytes, &mut reader),
        Format::Fbx => fbx::read(bytes, &mut reader).map(|rig| (rig, false)),
        Format::Ply => ply::read(bytes, &mut reader).map(|model| (plain::rigid_rig(model), false)),
        Format::Obj => obj::read(bytes, &mut reader).map(|model| (plain::rigid_rig(model), false)),
    };
    let (rig, built) = read.map_err(|cause| unreadable(path, &cause))?;
    rig.validate().map_err(|cause| unreadable(path, &cause))?;
    Ok(Imported { rig, built, warnings: reader.warnings, files: reader.files })
}

/// The `v` lines of an OBJ or the vertices of a PLY, in order, whatever its faces are.
pub(crate) fn read_points(path: &Path) -> Result<Vec<Vec3>> {
    let points = |bytes: Vec<u8>| if bytes.starts_with(b"ply") { ply::points(&bytes) } else { obj::points(&bytes) };
    Ok(files::read(path, MOST_FILE_MB).and_then(points).map_err(|cause| unreadable(path, &cause))?)
}

/// Runs another crate's decoder on a file's bytes. A fault of its own on damaged data is then an error like any other.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("its data is damaged".into()))
}

enum Format {
    Gltf,
    Fbx,
    Obj,
    Ply,
}

impl Format {
    /// Goes by the contents where they tell, and otherwise by the name.
    fn of(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let refuse = |cause: &str| Err(unreadable(path, cause).help("export the model as glTF, GLB, FBX, OBJ or PLY"));
        match extension.as_str() {
            _ if bytes.is_empty() => Err(unreadable(path, "the file is empty")),
            _ if bytes.starts_with(b"glTF") => Ok(Self::Gltf),
            _ if bytes.starts_with(fbx::BINARY_MARK) => Ok(Self::Fbx),
            _ if bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r") => Ok(Self::Ply),
            "fbx" => Ok(Self::Fbx),
            "ply" => Err(unreadable(path, "it does not start as a PLY does")),
            "glb" | "vrm" => Err(unreadable(path, "it does not start as a GLB does")),
            "gltf" => Ok(Self::Gltf),
            "obj" => Ok(Self::Obj),
            _ => refuse("it is not a kind of model file that is supported"),
        }
    }
}

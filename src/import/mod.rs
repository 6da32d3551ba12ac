//! Model files to rigs. Whatever a file holds, the result is a valid rig or an error that names the cause.

mod fbx;
mod files;
mod gltf;
mod obj;
mod plain;
mod ply;
mod polygon;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::diag::{Diagnostic, Result};
use crate::rig::Rig;
use files::Reader;
pub(crate) use files::read as read_bytes;
pub(crate) use gltf::{Accessors, Clip, Performance, Unpacked, reopen, reread, reread_whole};
pub(crate) use obj::text::{decode, excerpt};
pub(crate) use plain::{add_target_control, root_bone, target_logic, unique_name};

/// A film-quality head has some 100,000 vertices, and a raw scan a few million.
const MOST_VERTICES: usize = 8_000_000;
/// A closed surface has two triangles for each vertex.
const MOST_TRIANGLES: usize = 2 * MOST_VERTICES;

/// Why a file cannot be read, as the end of a sentence that has named the file.
type Cause = String;

pub(crate) struct Imported {
    /// In the file's own units and axes.
    pub rig: Rig,
    /// Whether the file carries our rig logic.
    pub built: bool,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// Reads a glTF, GLB, FBX, OBJ or PLY file.
pub(crate) fn read(path: &Path) -> Result<Imported> {
    parse(path, &files::read(path).map_err(|cause| failure(path, &cause))?)
}

/// Reads `bytes` as if they were the file at `path`.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Imported> {
    let mut reader = Reader::new(path);
    let read = match Format::of(path, bytes)? {
        Format::Gltf => gltf::read(bytes, &mut reader),
        Format::Fbx => fbx::read(bytes, &mut reader).map(|rig| (rig, false)),
        Format::Ply => ply::read(bytes, &mut reader).map(|model| (plain::rigid_rig(model), false)),
        Format::Obj => obj::read(bytes, &mut reader).map(|model| (plain::rigid_rig(model), false)),
    };
    let (rig, built) = read.map_err(|cause| failure(path, &cause))?;
    rig.validate().map_err(|cause| failure(path, &cause))?;
    Ok(Imported { rig, built, warnings: reader.warnings, files: reader.files })
}

/// The `v` lines of an OBJ or the vertices of a PLY, in order, whatever its faces are.
pub(crate) fn read_points(path: &Path) -> Result<Vec<Vec3>> {
    let points = |bytes: Vec<u8>| if bytes.starts_with(b"ply") { ply::points(&bytes) } else { obj::points(&bytes) };
    Ok(files::read(path).and_then(points).map_err(|cause| failure(path, &cause))?)
}

fn failure(path: &Path, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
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
        let refuse = |cause: &str| Err(failure(path, cause).help("export the model as glTF, GLB, FBX, OBJ or PLY"));
        match extension.as_str() {
            _ if bytes.is_empty() => Err(failure(path, "the file is empty")),
            _ if bytes.starts_with(b"glTF") => Ok(Self::Gltf),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err(failure(path, "it is a Git LFS pointer, not the model").help("run `git lfs pull`"))
            }
            _ if bytes.starts_with(fbx::BINARY_MARK) => Ok(Self::Fbx),
            _ if bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r") => Ok(Self::Ply),
            "fbx" => Ok(Self::Fbx),
            "ply" => Err(failure(path, "it does not start as a PLY does")),
            "glb" | "vrm" => Err(failure(path, "it does not start as a GLB does")),
            "gltf" => Ok(Self::Gltf),
            "obj" => Ok(Self::Obj),
            _ => refuse("it is not a kind of model file that is supported"),
        }
    }
}

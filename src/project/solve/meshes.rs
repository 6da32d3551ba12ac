//! Mesh files as targets, in the rig's space.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use glam::{Affine3A, Vec3};

use crate::build::{at_rest, find_face, is_reordered};
use crate::check::Case;
use crate::diag::{Diagnostic, Result};
use crate::files::unreadable;
use crate::import;
use crate::mesh::Nearest;
use crate::numeric::Warp;
use crate::project::load::has_extension;
use crate::rig::Rig;
use crate::solve::{Fitter, Guide, Placing, Target};

/// A mesh whose still parts are further than this from the rig's, in millimetres at the median, is of another face.
const SAME_FACE_MM: f32 = 1.0;
/// And further than this, it is of no face that could be laid over the rig's.
const ANY_FACE_MM: f32 = 12.0;

pub(super) struct Reader<'a> {
    rig: &'a Rig,
    fitter: &'a Fitter<'a>,
    neutral: Option<Neutral>,
    allowed: &'a [PathBuf],
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    read: BTreeSet<PathBuf>,
    /// Meshes that were in none of the rig's spaces, and those that seem to be of another face.
    moved: BTreeSet<PathBuf>,
    unlike: BTreeSet<PathBuf>,
}

/// The targets' own mesh at rest.
struct Neutral {
    count: usize,
    to_rig: Affine3A,
    binding: Binding,
}

enum Binding {
    /// It has the rig's topology, and this is where each vertex is.
    Vertices(Vec<Vec3>),
    Surface(Guide),
}

/// A file's vertices as it numbers them.
struct Mesh {
    points: Vec<Vec3>,
    /// Absent from an OBJ or a PLY until its faces are needed.
    model: Option<Rig>,
}

/// The meshes in a folder, in the order of their names, with numbers in the order of their values.
pub(super) fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    const KINDS: [&str; 5] = ["obj", "ply", "glb", "gltf", "fbx"];

    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| unreadable(folder, &cause.to_string()))?;
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    paths.retain(|path| KINDS.iter().any(|kind| has_extension(path, kind)) && !name(path).starts_with('.'));
    paths.sort_by_cached_key(|path| {
        let letters: Vec<char> = name(path).to_lowercase().chars().collect();
        let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
        (runs.map(|run| run.parse::<u128>().map_err(|_| run)).collect::<Vec<_>>(), path.clone())
    });
    if paths.is_empty() {
        let error = Diagnostic::error(format!("the folder `{}` has no meshes", folder.display()));
        return Err(error.help("a take is a folder of OBJ, PLY, glTF or FBX files, one for each frame").into());
    }
    Ok(paths)
}

impl<'a> Reader<'a> {
    pub fn new(rig: &'a Rig, fitter: &'a Fitter<'a>, neutral: Option<&Path>, allowed: &'a [PathBuf]) -> Result<Self> {
        let mut reader = Self { rig, fitter, neutral: None, allowed, notes: Mutex::default() };
        if let Some(path) = neutral {
            let mesh = reader.read(path)?;
            reader.neutral = Some(reader.neutral(path, mesh)?);
        }
        Ok(reader)
    }

    fn neutral(&self, path: &Path, mesh: Mesh) -> Result<Neutral> {
        let count = mesh.points.len();
        let (surface, points, placing) = match self.placed(path, mesh)? {
            (Target::Surface(surface, points), placing) => (surface, points, placing),
            (Target::Vertices(points), placing) => {
                return Ok(Neutral { count, to_rig: placing.matrix, binding: Binding::Vertices(points) });
            }
            _ => return Err(apart(path).into()),
        };
        // On another face the nearest skin may be the other lid or lip, so its landmarks lead the way.
        let other =
            (placing.miss > 0.5 * SAME_FACE_MM).then(|| self.read_model(path)).transpose()?.and_then(|own| own.model);
        let warp = other.and_then(|other| self.by_landmarks(&other, placing.matrix));
        let over = |at: Vec3| warp.as_ref().map_or(at, |warp| warp.at(at));
        let guide = Guide::new(self.fitter, &surface, &points, over).ok_or_else(|| apart(path))?;
        Ok(Neutral { count, to_rig: placing.matrix, binding: Binding::Surface(guide) })
    }

    /// From the rig's face to that of another model, which `to_rig` brings into the rig's space.
    fn by_landmarks(&self, other: &Rig, to_rig: Affine3A) -> Option<Warp> {
        /// The edges of shut lips share a place on one face, and not quite on another.
        const SLACK_MM: f32 = 0.3;

        let ((theirs, _, to_head), case) = (find_face(other).ok()?, Case::new(self.rig));
        let from_theirs = to_rig * other.logic.to_scene().unwrap_or_default() * to_head.inverse();
        let pair = |(name, &at): (&String, &Vec3)| {
            let to = from_theirs.transform_point3(*theirs.landmarks.get(name).filter(|_| name != "jaw_hinge")?);
            Some((case.to_head().inverse().transform_point3(at), to, SLACK_MM * self.rig.millimetre()))
        };
        Warp::through(&Vec::from_iter(case.rig().face.as_ref()?.landmarks.iter().filter_map(pair)))
    }

    pub fn target(&self, path: &Path) -> Result<Target> {
        let mesh = self.read(path)?;
        let Some(Neutral { count, to_rig, binding }) = &self.neutral else {
            let (target, placing) = self.placed(path, mesh)?;
            self.note(|notes| {
                notes.moved.extend(placing.is_fitted.then(|| path.to_owned()));
                notes.unlike.extend((placing.miss > SAME_FACE_MM).then(|| path.to_owned()));
            });
            return Ok(target);
        };
        let unlike = || {
            let cause =
                format!("`{}` has {} vertices, and the neutral mesh has {count}", path.display(), mesh.points.len());
            Diagnostic::error(cause).help("the two must be one mesh, with its vertices in one order")
        };
        (mesh.points.len() == *count).then_some(()).ok_or_else(unlike)?;
        Ok(match binding {
            Binding::Surface(guide) => guide.target(&moved(&mesh.points, *to_rig)),
            Binding::Vertices(neutral) => {
                let posed = moved(&self.vertices(&mesh).ok_or_else(unlike)?, *to_rig);
                Target::Vertices(
                    self.fitter
                        .at_rest()
                        .iter()
                        .zip(neutral)
                        .zip(posed)
                        .map(|((rest, from), to)| rest + to - from)
                        .collect(),
                )
            }
        })
    }

    /// A mesh that a rig text could name.
    pub fn sculpt(&self, path: &Path) -> Result<Vec<Vec3>> {
        let refusal = |why: &str, hint: &str| {
            Diagnostic::error(format!("`{}` cannot be a corrective: {why}", path.display())).help(hint)
        };
        let Some(points) = self.vertices(&self.read(path)?) else {
            let hint = "sculpt on what `rigsmith pose` writes, and keep its vertex order";
            return Err(refusal("its vertices are not the mesh's, in the same order", hint).into());
        };
        let placing = self.fitter.place_vertices(&points);
        if placing.is_fitted {
            return Err(refusal(
                "it is moved, turned or scaled as a whole",
                "export it with the mesh's axes, scale and position",
            )
            .into());
        }
        Ok(moved(&points, placing.matrix))
    }

    /// Adds what there is to tell, and the files that were read. `is_near` says that the answers fit closely.
    pub fn finish(self, is_near: bool, warnings: &mut Vec<Diagnostic>, files: &mut Vec<PathBuf>) {
        let notes = self.notes.into_inner().unwrap_or_default();
        let some = |paths: &BTreeSet<PathBuf>| {
            let more = if paths.len() > 1 { format!(", like {} more,", paths.len() - 1) } else { String::new() };
            Some(format!("`{}`{more}", paths.first()?.display()))
        };
        let moved =
            |name| Diagnostic::info(format!("{name} was not where the rig is, and has been laid over it by its skull"));
        let unlike = |name| {
            let warning = Diagnostic::warning(format!("{name} differs from the rig where no control moves it"));
            warning.help("for another face than the rig's, give its mesh at rest with `--neutral`")
        };
        warnings.extend(
            some(&notes.moved).map(moved).into_iter().chain(some(&notes.unlike).filter(|_| !is_near).map(unlike)),
        );
        files.extend(notes.read);
    }

    fn note(&self, write: impl FnOnce(&mut Notes)) {
        write(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn read(&self, path: &Path) -> Result<Mesh> {
        self.note(|notes| _ = notes.read.insert(path.to_owned()));
        if has_extension(path, "obj") || has_extension(path, "ply") {
            return Ok(Mesh { points: import::read_points(path)?, model: None });
        }
        self.read_model(path)
    }

    fn read_model(&self, path: &Path) -> Result<Mesh> {
        let import::Imported { rig, files, .. } = import::read(path, self.allowed)?;
        self.note(|notes| notes.read.extend(files));
        let (model, to_scene) = (at_rest(&rig), rig.logic.to_scene().unwrap_or_default());
        let mut points = vec![Vec3::ZERO; model.source_count];
        model
            .source_vertex
            .iter()
            .zip(&model.positions)
            .for_each(|(&own, &at)| points[own as usize] = to_scene.transform_point3(at));
        Ok(Mesh { points, model: Some(rig) })
    }

    /// For each of the rig's vertices, the mesh's, if it is the same mesh in the same order.
    fn vertices(&self, mesh: &Mesh) -> Option<Vec<Vec3>> {
        let own = &self.rig.model;
        // A posed GLB has the vertices as we split them, which for an OBJ is not as the file numbers them.
        let numbers = match &mesh.model {
            _ if mesh.points.len() == own.source_count => &own.source_vertex,
            Some(other) if other.model.positions.len() == own.positions.len() => &other.model.source_vertex,
            _ => return None,
        };
        let points: Vec<Vec3> = numbers.iter().map(|&number| mesh.points[number as usize]).collect();
        (!is_reordered(&points, self.fitter.at_rest(), &own.triangles).0).then_some(points)
    }

    fn placed(&self, path: &Path, mut mesh: Mesh) -> Result<(Target, Placing)> {
        if let Some(points) = self.vertices(&mesh) {
            let placing = self.fitter.place_vertices(&points);
            return Ok((Target::Vertices(moved(&points, placing.matrix)), placing));
        }
        if mesh.model.is_none() {
            mesh = self.read_model(path)?;
        }
        let other = mesh.model.ok_or_else(|| apart(path))?;
        let numbers = &other.model.source_vertex;
        let triangles = || other.model.triangles.iter().map(|own| own.map(|vertex| numbers[vertex as usize]));
        let surface = |points: &[Vec3]| Nearest::new(points, triangles()).ok_or_else(|| apart(path));
        let placing = self.fitter.place_surface(&surface(&mesh.points)?, &mesh.points, || self.by_eyes(&other));
        if placing.miss > ANY_FACE_MM {
            return Err(apart(path).into());
        }
        let points = moved(&mesh.points, placing.matrix);
        Ok((Target::Surface(Box::new(surface(&points)?), points), placing))
    }

    /// What lays the eyes of another model over the rig's, if both have a face.
    fn by_eyes(&self, other: &Rig) -> Option<Affine3A> {
        let (theirs, _, to_head) = find_face(other).ok()?;
        let case = Case::new(self.rig);
        let ours = case.rig().face.as_ref()?;
        let scale = Affine3A::from_scale(Vec3::splat(ours.eye_spacing() / theirs.eye_spacing()));
        let over = Affine3A::from_translation(ours.origin()) * scale * Affine3A::from_translation(-theirs.origin());
        Some(case.to_head().inverse() * over * to_head * other.logic.space.unwrap_or_default())
    }
}

fn moved(points: &[Vec3], by: Affine3A) -> Vec<Vec3> {
    points.iter().map(|&at| by.transform_point3(at)).collect()
}

fn apart(path: &Path) -> Diagnostic {
    let error = Diagnostic::error(format!("`{}` cannot be laid over the rig's face", path.display()));
    error.help("put it where the rig's mesh is, with the same axes and scale")
}

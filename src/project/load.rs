//! Turns an input into a rig.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::config::check_rules;
use super::places::Places;
use crate::build::{self, Plan, SculptFile};
use crate::diag::{Diagnostic, Error, Result};
use crate::flatten::flatten;
use crate::graft;
use crate::import;
use crate::rig::{Profile, Rig};
use crate::spec::{Collisions, Spec};

pub(crate) struct Loaded {
    pub rig: Rig,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub places: Places,
}

pub(crate) fn load(
    path: &Path,
    presets: &[String],
    mesh: Option<&Path>,
    profile: Option<Profile>,
    donor: Option<&Path>,
    collisions: Option<Collisions>,
) -> Result<Loaded> {
    if has_extension(path, "toml") {
        return compile(&Spec::from_file(path, presets)?, mesh, profile, donor, collisions);
    }
    if mesh.is_some() {
        let error = Diagnostic::error(format!("`{}` is a model, so it has no mesh to swap", path.display()));
        return Err(error.help("`--mesh` goes with a rig `.toml`").into());
    }
    if !presets.is_empty() || donor.is_some() {
        return compile(&Spec::from_presets(presets)?, Some(path), profile, donor, collisions);
    }
    let mut imported = import::read(path)?;
    if profile == Some(Profile::Hybrid) && imported.rig.profile() == Profile::Morphs {
        let cause = format!("`{}` is in the `morphs` profile, so it has no jaw or eye bones to give", path.display());
        return Err(Diagnostic::error(cause).help("build the `hybrid` profile from its rig text or its mesh").into());
    }
    let rig = match imported.rig.model.carried.kept.is_some() && profile == Some(Profile::Morphs) {
        true => graft::flattened(imported.rig, collisions.unwrap_or_default(), &mut imported.warnings)?,
        false => in_profile(imported.rig, profile, &mut imported.warnings),
    };
    Ok(Loaded { rig, warnings: imported.warnings, files: imported.files, places: Places::default() })
}

fn in_profile(rig: Rig, profile: Option<Profile>, warnings: &mut Vec<Diagnostic>) -> Rig {
    if profile == Some(Profile::Morphs) { flatten(rig, warnings) } else { rig }
}

pub(super) fn compile(
    spec: &Spec,
    mesh: Option<&Path>,
    profile: Option<Profile>,
    donor: Option<&Path>,
    collisions: Option<Collisions>,
) -> Result<Loaded> {
    let source = match (mesh, &spec.mesh.file) {
        (Some(path), _) => import::read(path),
        (None, Some(path)) => import::read(path).map_err(|error| error.or_at(&path.span)),
        (None, None) => {
            let error = Diagnostic::error("the rig names no mesh");
            Err(error.help("write `file = \"head.glb\"` under [mesh], or pass `--mesh FILE`").into())
        }
    };
    let adoption = super::donor::adopt(spec, donor)?;
    let spec = adoption.as_ref().map_or(spec, |adoption| &adoption.spec);
    // Mistakes in the text and files that cannot be read are told together.
    let (plan, sculpts) = (Plan::new(spec), read_sculpts(spec));
    let rules = check_rules(&spec.check);
    let errors = [plan.as_ref().err(), rules.as_ref().err(), source.as_ref().err(), sculpts.as_ref().err()];
    Error::from_all(errors.into_iter().flatten().flat_map(Error::diagnostics).cloned().collect())?;
    let (plan, mut source, (sculpts, sculpt_files)) = (plan?, source?, sculpts?);
    if source.built {
        let warning = Diagnostic::warning("the mesh is a rig that rigsmith built, and the new rig replaces that one");
        source.warnings.push(warning.help("to change a built rig, edit its TOML and build it again"));
        source.rig = graft::stripped(source.rig, &mut source.warnings)?;
    }
    source.rig.model.carried.kept.take_if(|_| spec.graft.is_off);
    source.warnings.extend(adoption.as_ref().map(|adoption| adoption.note.clone()));
    let donor = adoption.as_ref().map(|adoption| &adoption.donor);
    let rig = build::compile(&plan, &source.rig, &sculpts, donor, &mut source.warnings)?;
    let rig = in_profile(rig, profile.or(spec.profile), &mut source.warnings);
    let collisions = collisions.unwrap_or(spec.graft.collisions);
    let rig = graft::attach(rig, &source.rig, &spec.graft, collisions, &mut source.warnings)?;
    let files = [spec.files.clone(), source.files, sculpt_files].concat();
    Ok(Loaded { rig, warnings: source.warnings, files, places: Places::of(spec) })
}

/// The files that a rig text names. There are none if `path` is a model, or a text that cannot be read.
pub(super) fn named_files(path: &Path, presets: &[String]) -> Vec<PathBuf> {
    let Some(Ok(spec)) = has_extension(path, "toml").then(|| Spec::from_file(path, presets)) else { return Vec::new() };
    let sculpts = spec.sculpts().filter_map(|sculpt| sculpt.file.as_ref());
    spec.files.iter().chain(spec.mesh.file.as_deref()).chain(spec.donor.as_deref()).chain(sculpts).cloned().collect()
}

/// The sculpts by path, and every file that reading them took.
pub(super) fn read_sculpts(spec: &Spec) -> Result<(HashMap<PathBuf, SculptFile>, Vec<PathBuf>)> {
    let (mut sculpts, mut files) = (HashMap::new(), Vec::new());
    Error::gather(spec.sculpts().map(|sculpt| {
        let Some(path) = sculpt.file.as_ref().filter(|&path| !sculpts.contains_key(path)) else { return Ok(()) };
        files.push(path.clone());
        let read = if has_extension(path, "obj") || has_extension(path, "ply") {
            import::read_points(path).map(SculptFile::Points)
        } else {
            import::read(path).map(|imported| {
                files.extend(imported.files);
                SculptFile::Model(Box::new(imported.rig))
            })
        };
        sculpts.insert(path.clone(), read.map_err(|error| error.or_at(&sculpt.span))?);
        Ok(())
    }))?;
    Ok((sculpts, files))
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

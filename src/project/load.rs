//! Turns an input into a rig.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Input;
use super::config::check_rules;
use super::places::Places;
use super::rework::{Reworked, compiled_on_bones, notes, rework};
use crate::build::{self, Plan, SculptFile};
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, holders};
use crate::flatten::flatten;
use crate::import::{self, Imported};
use crate::rig::{Budget, Profile, Rig};
use crate::spec::{CorrectiveSpec, Recipe, Spec};
use crate::{graft, vrm};

pub(crate) struct Loaded {
    pub rig: Rig,
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub places: Places,
    /// If bones have taken over some of its shapes' work.
    pub reworked: Option<Reworked>,
}

pub(super) fn load(input: &Input) -> Result<Loaded> {
    let (path, profile) = (input.path(), chosen_profile(input)?);
    if has_extension(path, "toml") {
        return compile(&Spec::from_file(path, &input.presets)?, input.mesh.as_deref(), input);
    }
    if input.mesh.is_some() {
        let error = Diagnostic::error(format!("`{}` is a model, so it has no mesh to swap", path.display()));
        return Err(error.help("`--mesh` goes with a rig `.toml`").into());
    }
    if !input.presets.is_empty() || input.donor.is_some() {
        return compile(&Spec::from_presets(&input.presets)?, Some(path), input);
    }
    let Imported { rig, mut warnings, files, .. } = import::read(path, &input.allowed)?;
    let is_as_asked = rig.logic.on_bones && input.budget == Budget::default();
    let budget = (profile == Some(Profile::Bones)).then_some(input.budget);
    let (rig, reworked) = match profile {
        _ if input.decomposes || budget.is_some() && !is_as_asked => {
            rework(rig, input, budget, &mut warnings).map(|(rig, reworked)| (rig, Some(reworked)))?
        }
        Some(Profile::Hybrid) if rig.profile() != Profile::Hybrid => {
            let cause = format!("`{}` is in the `{}` profile", path.display(), rig.profile().name());
            let error = Diagnostic::error(cause).help("build the `hybrid` profile from its rig text or its mesh");
            let is_flat = rig.profile() == Profile::Morphs;
            return Err(if is_flat {
                error.help("it has no jaw or eye bones to give, but `rigsmith decompose` can find them")
            } else {
                error
            }
            .into());
        }
        Some(Profile::Morphs) if rig.model.carried.kept.is_some() => {
            (graft::flattened(rig, input.collisions.unwrap_or_default(), &mut warnings)?, None)
        }
        Some(Profile::Morphs) => (flatten(rig, &mut warnings), None),
        _ => (rig, None),
    };
    let rig = finished(rig, input, &Spec::default(), &mut warnings)?;
    Ok(Loaded { rig, warnings, files, places: Places::default(), reworked })
}

/// What is done to a rig once it is whole, wherever it came from.
fn finished(mut rig: Rig, input: &Input, spec: &Spec, warnings: &mut Vec<Diagnostic>) -> Result<Rig> {
    if input.is_for_vrm {
        rig = vrm::expressed(rig, input.collisions.unwrap_or(spec.graft.collisions), warnings)?;
    }
    if input.morph_normals.unwrap_or(!spec.drops_morph_normals) { Ok(rig) } else { graft::without_morph_normals(rig) }
}

/// The profile that the call asks for, in so many words or by giving a budget.
fn chosen_profile(input: &Input) -> Result<Option<Profile>> {
    if let Some(bones) = input.budget.bones.filter(|bones| !Budget::BONES.contains(bones)) {
        let hint = format!(
            "it takes from {} to {}, with the head, the jaw and the eyes",
            Budget::BONES.start(),
            Budget::BONES.end()
        );
        return Err(Diagnostic::error(format!("the `bones` profile cannot have {bones} joints")).help(hint).into());
    }
    match input.profile {
        _ if input.budget == Budget::default() => Ok(input.profile),
        None | Some(Profile::Bones) => Ok(Some(Profile::Bones)),
        Some(other) => {
            let error = Diagnostic::error(format!("the `{}` profile takes no budget of bones or morphs", other.name()));
            Err(error.help("`--bones` and `--morphs` go with `--profile bones`").into())
        }
    }
}

/// `input` gives only its settings.
pub(super) fn compile(spec: &Spec, mesh: Option<&Path>, input: &Input) -> Result<Loaded> {
    let source = match (mesh, &spec.mesh.file) {
        (Some(path), _) => import::read(path, &input.allowed),
        (None, Some(path)) => import::read(path, &input.allowed).map_err(|error| error.or_at(&path.span)),
        (None, None) => {
            let error = Diagnostic::error("the rig names no mesh");
            Err(error.help("write `file = \"head.glb\"` under [mesh], or pass `--mesh FILE`").into())
        }
    };
    let adoption = super::donor::adopt(spec, input.donor.as_deref(), &input.allowed)?;
    let spec = adoption.as_ref().map_or(spec, |adoption| &adoption.spec);
    // Mistakes in the text and files that cannot be read are told together.
    let (plan, sculpts) = (Plan::new(spec), read_sculpts(spec, &input.allowed));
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
    let (mut rig, found) = build::compile(&plan, &source.rig, &sculpts, donor, &mut source.warnings)?;
    let mut reworked = found.map(|(before, findings)| Reworked { before, findings: Some(findings) });
    source.warnings.extend(reworked.iter().flat_map(|reworked| &reworked.findings).flat_map(notes));
    match chosen_profile(input)?.or(spec.profile.filter(|&own| !input.decomposes || own == Profile::Bones)) {
        Some(Profile::Morphs) => {
            source.warnings.extend(sculpts_lost_flat(spec, &rig));
            rig = flatten(rig, &mut source.warnings);
        }
        Some(Profile::Bones) => {
            reworked = reworked.or_else(|| Some(Reworked { before: rig.clone(), findings: None }));
            rig = compiled_on_bones(rig, &source.rig, input.budget.or(spec.budget));
        }
        _ => {}
    }
    let (reworked, collisions) =
        (reworked.filter(|_| input.decomposes), input.collisions.unwrap_or(spec.graft.collisions));
    let rig = graft::attach(rig, &source.rig, &spec.graft, collisions, &mut source.warnings)?;
    let rig = finished(rig, input, spec, &mut source.warnings)?;
    let files = [spec.files.clone(), source.files, sculpt_files].concat();
    Ok(Loaded { rig, warnings: source.warnings, files, places: Places::of(spec), reworked })
}

/// A flat rig has only what one control gives at an end, over those that it is held under.
fn sculpts_lost_flat<'a>(spec: &'a Spec, rig: &'a Rig) -> impl Iterator<Item = Diagnostic> + 'a {
    let is_an_end = |inputs: Inputs| {
        let on = || (0..inputs.controls.len()).filter(|&control| inputs.controls[control] != 0.0);
        let is_alone = |own: usize| on().all(|other| other == own || holders(&rig.logic, own).contains(&other));
        on().all(|control| inputs.controls[control].abs() == 1.0) && on().any(is_alone)
    };
    let is_lost = move |corrective: &&CorrectiveSpec| {
        let shape = rig.logic.shapes.iter().find(|shape| shape.corrective && shape.name == *corrective.name);
        corrective.recipes.iter().any(Recipe::is_sculpt)
            && shape.and_then(|shape| Inputs::of(&rig.logic, &shape.on).ok()).is_some_and(|inputs| !is_an_end(inputs))
    };
    spec.correctives.iter().filter(is_lost).map(|CorrectiveSpec { name, .. }| {
        let warning =
            Diagnostic::warning(format!("the `morphs` profile cannot give the sculpt of `{name}` in its pose"));
        warning
            .at(&name.span)
            .help("it has only the ends of single controls; write `profile = \"hybrid\"` to keep the rest")
    })
}

/// The files that a rig text names. There are none if `path` is a model, or a text that cannot be read.
pub(super) fn named_files(path: &Path, presets: &[String]) -> Vec<PathBuf> {
    let Some(Ok(spec)) = has_extension(path, "toml").then(|| Spec::from_file(path, presets)) else { return Vec::new() };
    let sculpts = spec.sculpts().filter_map(|sculpt| sculpt.file.as_ref());
    spec.files.iter().chain(spec.mesh.file.as_deref()).chain(spec.donor.as_deref()).chain(sculpts).cloned().collect()
}

/// The sculpts by path, and every file that reading them took.
pub(super) fn read_sculpts(spec: &Spec, allowed: &[PathBuf]) -> Result<(HashMap<PathBuf, SculptFile>, Vec<PathBuf>)> {
    let (mut sculpts, mut files) = (HashMap::new(), Vec::new());
    Error::gather(spec.sculpts().map(|sculpt| {
        let Some(path) = sculpt.file.as_ref().filter(|&path| !sculpts.contains_key(path)) else { return Ok(()) };
        files.push(path.clone());
        let read = if has_extension(path, "obj") || has_extension(path, "ply") {
            import::read_points(path).map(SculptFile::Points)
        } else {
            import::read(path, allowed).map(|imported| {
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

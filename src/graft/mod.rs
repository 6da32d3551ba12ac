//! Puts a face rig onto a character that has a skeleton, shapes, clips or extensions of its own, and loses none of them.
//!
//! ```text
//! seats (which joints) -> skins (new joints, and their weights) -> read back as the body
//!     -> names -> logic (in the body's bones) -> fit (what its weights cannot give) -> targets and clips -> read back
//! ```
//!
//! The result is read from the document that `build` writes, so a rig text and its GLB are the same rig.

mod alone;
mod expressions;
mod fit;
mod joints;
mod logic;
mod names;
mod replay;
mod seats;
mod shed;
mod skins;
mod strip;
mod targets;
mod weights;
mod whole;
mod write;

pub(crate) use alone::{alone, free_slots};
pub(crate) use expressions::Vrm;
pub(crate) use strip::stripped;
pub(crate) use whole::{Whole, rewritten, without_morph_normals};

use crate::diag::{Diagnostic, Error, Result};
use crate::export::{self, Rewrite};
use crate::flatten::flatten;
use crate::import::{self, Performance};
use crate::mesh::{Added, Instance, Kept};
use crate::rig::{Binding, Flat, Logic, Rig, Stored};
use crate::spec::{Collisions, GraftSpec};
use names::Names;
use seats::Seats;
use write::Work;

/// `face` on the character that it was compiled from. If that is only a model, it is `face` as it stands.
pub(crate) fn attach(
    face: Rig,
    source: &Rig,
    spec: &GraftSpec,
    collisions: Collisions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rig> {
    // The `bones` profile has a budget of targets, and none to spare for the fit.
    let has_residuals = face.logic.on_bones;
    attach_with(face, has_residuals, source, spec, collisions, warnings)
}

/// With `has_residuals`, the face's own targets make up for the weights that the character cannot give.
fn attach_with(
    face: Rig,
    has_residuals: bool,
    source: &Rig,
    spec: &GraftSpec,
    collisions: Collisions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rig> {
    let Some(kept) = source.model.carried.kept.as_deref() else {
        warnings.extend(seats::unused(spec));
        return Ok(face);
    };
    let space = face.model.carried.from_file;
    let seats = Seats::find(&face, source, kept, spec)?;
    let mut names = Names::new(collisions);
    let mut rewrite = Rewrite::new(kept, &source.model).map_err(failure)?;
    let mut binding = binding_of(source, kept);
    let joints = joints::add(&mut rewrite, &face, &seats, &mut names, &mut binding);
    warnings.extend(skins::bind(&mut rewrite, &face, &seats, &joints, &mut binding).map_err(failure)?);
    let document = rewrite.finish().map_err(failure)?;
    let mut rig = import::reread(document, Some((&binding, space)), source).map_err(failure)?;

    let bones = logic::bones(&rig, &joints, seats.skull);
    let written = logic::merge(&mut rig, &face, &bones, &mut names);
    let written = if has_residuals {
        fit::absorb(&mut rig, &face, &written);
        warnings.extend(fit::misfit(&rig, &face));
        written
    } else {
        [written, fit::mend(&mut rig, &face, &bones)].concat()
    };
    let rig = write::finish(&rig, &written, binding, &mut names, Work::Graft).map_err(failure)?;
    warnings.extend(names.report());
    Ok(rig)
}

/// `face` on the character of `source`, in place of the rig and the targets that made up the face `before`.
pub(crate) fn in_place_of(
    face: Rig,
    before: &Rig,
    source: Rig,
    collisions: Collisions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Rig> {
    let character = stripped(source, warnings)?;
    let Some(kept) = character.model.carried.kept.as_deref() else { return Ok(face) };
    let own = alone(&Rig {
        blocks: Default::default(),
        logic: Logic { space: Some(face.model.carried.from_file), ..character.logic.clone() },
        ..character.clone()
    });
    let is_gone = |&target: &usize| {
        let name = character.targets[target].name.as_str();
        let [was, is] = [&own, &face].map(|rig| rig.targets.iter().find(|target| target.name == name));
        before.targets().any(|other| other == name) && !was.zip(is).is_some_and(|(was, is)| logic::is_same(is, was))
    };
    let gone: Vec<usize> = (0..character.targets.len()).filter(is_gone).collect();
    if let Some(extension) = shed::counts_targets(kept).filter(|_| !gone.is_empty()) {
        let error = Diagnostic::error(format!(
            "the model's shapes cannot go to bones, since its extension {extension} drives them"
        ));
        return Err(error.help("that can only set targets; export the model as a plain glTF first").into());
    }
    let is_thinned = |instance: &Instance| instance.targets.iter().any(|(target, _)| gone.contains(target));
    let performances = Performance::all(kept, is_thinned).map_err(failure)?;
    let clips: Vec<usize> = performances.iter().map(|performance| performance.clip).collect();
    let bare = shed::without_targets(&character, &gone, &clips).map_err(failure)?;
    let rig = attach_with(face, true, &bare, &GraftSpec::default(), collisions, warnings)?;
    replay::replayed(rig, &performances, &Vec::from_iter(character.targets())).map_err(failure)
}

/// A character, with or without a face rig, in the `morphs` profile.
pub(crate) fn flattened(rig: Rig, collisions: Collisions, warnings: &mut Vec<Diagnostic>) -> Result<Rig> {
    if rig.logic.flat.is_some() {
        return Ok(rig);
    }
    let face = rig.logic.space.is_some().then(|| flatten(strip::face_of(&rig), warnings));
    let mut character = stripped(rig, warnings)?;
    let Some(face) = face else {
        // Its own shapes are targets already.
        character.logic.flat = Some(Flat::default());
        return Ok(character);
    };
    attach(face, &character, &GraftSpec::default(), collisions, warnings)
}

/// Says what of its source a rig's GLB, which is called `output`, does not hold.
pub(crate) fn left_out(rig: &Rig, output: &str) -> Option<Diagnostic> {
    let carried = &rig.model.carried;
    let warning =
        Diagnostic::warning(format!("{output} leaves out some of the model: {}", carried.left_out.join(", ")));
    let hint =
        carried.written.document.as_ref().map(|_| "a baked take holds the poses of the rig as it was: bake it again");
    (!carried.left_out.is_empty() && carried.kept.is_none()).then(|| hint.into_iter().fold(warning, Diagnostic::help))
}

/// The GLB of a rig, in its source's own document if that was kept.
pub(crate) fn glb(rig: &Rig, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    let Some(kept) = rig.model.carried.kept.as_deref() else { return export::hybrid_glb(rig) };
    if kept.added.is_some() {
        return export::frame(Rewrite::new(kept, &rig.model).and_then(Rewrite::finish).map_err(failure)?);
    }
    let mut names = Names::new(Collisions::Keep);
    let rig = write::finish(rig, &[], binding_of(rig, kept), &mut names, Work::Graft).map_err(failure)?;
    warnings.extend(names.report());
    glb(&rig, warnings)
}

/// `rig`, which is `source` with other logic and other targets, written into the source's document if that was kept.
pub(crate) fn amended(rig: Rig, source: &Rig) -> Result<Rig> {
    let Some(kept) = source.model.carried.kept.as_deref() else { return Ok(rig) };
    let stored = Stored::find(&kept.json["extras"]).map_err(failure)?.filter(|_| kept.added.is_some());
    let mut binding = stored.and_then(|stored| stored.graft).unwrap_or_else(|| binding_of(source, kept));
    binding.targets.truncate(binding.targets.len().saturating_sub(binding.added.targets.len()));
    let is_new = |&target: &usize| source.targets.get(target) != Some(&rig.targets[target]);
    let written: Vec<usize> = (0..rig.targets.len()).filter(is_new).collect();
    write::finish(&rig, &written, binding, &mut Names::new(Collisions::Keep), Work::Amend).map_err(failure)
}

/// How a character that has no face rig is numbered.
fn binding_of(rig: &Rig, kept: &Kept) -> Binding {
    let meshes = kept.instances.iter().map(|instance| instance.node).collect();
    let data_from = Some(["accessors", "bufferViews"].map(|list| kept.list(list).len()));
    let added = Added { data_from, ..Added::default() };
    Binding { meshes, targets: rig.targets().map(String::from).collect(), added, ..Binding::default() }
}

/// The document of a rig that is known to have one.
fn kept_of(rig: &Rig) -> Result<&Kept, String> {
    rig.model.carried.kept.as_deref().ok_or_else(|| "its document was not kept".into())
}

fn failure(cause: String) -> Error {
    let error = Diagnostic::error(format!("cannot write a rig into the character's own file: {cause}"));
    error.help("mend the file, or write `graft = false` at the top of a rig to build the face alone").into()
}

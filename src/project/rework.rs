//! Shares a finished rig's work out again between bones and targets.

use glam::Vec3;

use super::Input;
use crate::anatomy::Head;
use crate::check::{Case, Subject, companions};
use crate::decompose::{self, Findings};
use crate::diag::{Diagnostic, Result};
use crate::graft;
use crate::rig::{Budget, EYES, Rig, Role};
use crate::skinning::onto_bones;

/// How a rig was before bones took over some of its work.
pub(crate) struct Reworked {
    /// In the head's space. Its controls are the first of the new rig's.
    pub before: Rig,
    pub findings: Option<Findings>,
}

/// A model or a built rig with the jaw and eyes that are in its shapes. With a `budget`, it is in the `bones` profile.
pub(super) fn rework(
    source: Rig,
    input: &Input,
    budget: Option<Budget>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Rig, Reworked)> {
    let refusal = |why: String| Diagnostic::error(format!("`{}` {why}", input.path().display()));
    let has_bones = !source.logic.motions.is_empty();
    if has_bones && (budget.is_none() || source.logic.on_bones) {
        let error = refusal("has its jaw and eyes on bones already".into());
        return Err(error.help("start from the model or the rig text that it was built from").into());
    }
    if source.targets.is_empty() && !has_bones {
        return Err(refusal("has no shapes to decompose".into())
            .help("`--preset arkit` makes a set for a bare head")
            .into());
    }
    let case = Case::new(&source);
    if let (Err(why), None) = (case.has_face(), budget) {
        let error = refusal(format!("has no jaw or eyes to find: {why}"));
        return Err(error.help("`--profile bones` puts the shapes of any model on bones").into());
    }
    let mut face = if source.model.carried.kept.is_some() { graft::alone(case.rig()) } else { case.rig().clone() };
    if face.targets.is_empty() && !has_bones {
        let error = refusal("has only targets with default weights, which are part of the model as it rests".into());
        return Err(error.help("set the weights of those that are to go to bones to 0").into());
    }
    if case.is_foreign() {
        warnings.extend(join_companions(&mut face));
    }
    let (before, mut findings) = (face.clone(), None);
    if let Some(head) = Subject::new(&face).ok().map(Subject::into_head) {
        if !has_bones {
            findings = Some(decompose::into_hybrid(&mut face, &head)?);
        }
        if let Some(budget) = budget {
            face = on_bones(face, Some(&head), &source, budget);
        }
    } else if let Some(budget) = budget {
        face = on_bones(face, None, &source, budget);
    } else {
        return Err(
            refusal("has no jaw or eyes to find: the edges of its lids and lips cannot be traced".into()).into()
        );
    }
    warnings.extend(findings.iter().flat_map(notes));
    Ok((
        graft::in_place_of(face, &before, source, input.collisions.unwrap_or_default(), warnings)?,
        Reworked { before, findings },
    ))
}

/// A face that was compiled from text, in the `bones` profile.
pub(super) fn compiled_on_bones(face: Rig, character: &Rig, budget: Budget) -> Rig {
    let head = Subject::new(&face).ok().map(Subject::into_head);
    on_bones(face, head.as_ref(), character, budget)
}

fn on_bones(mut face: Rig, head: Option<&Head>, character: &Rig, budget: Budget) -> Rig {
    // Without its anatomy, or the bones of a face, it is a model like any other.
    let has_face = head.is_some() && face.face.iter().all(|face| face.eyes.each_ref().map(|eye| eye.bone) == EYES);
    face.face.take_if(|_| !has_face);
    face.logic.flat = None;
    onto_bones(&face, head.filter(|_| has_face), &graft::free_slots(character, &face), budget)
}

/// What a user must know of the bones that were found.
pub(super) fn notes(findings: &Findings) -> Vec<Diagnostic> {
    let mut gained: Vec<String> =
        findings.moves.iter().filter(|own| own.is_gained).map(|own| format!("`{}`", own.shape)).collect();
    gained.sort();
    gained.dedup();
    let mut notes = Vec::new();
    if !gained.is_empty() {
        let note =
            Diagnostic::info(format!("{} left the eyeballs still, and now turn eye bones too", gained.join(", ")));
        notes.push(note.help("each goes as far up or down as its upper lid, and by default 28 degrees aside"));
    }
    match &findings.jaw {
        None => notes.push(Diagnostic::warning("no shape moves the jaw as one piece, so none is given to its bone")),
        Some(jaw) if !jaw.is_of_teeth => notes.push(Diagnostic::info(
            "no shape moves the lower teeth as one piece, so the jaw follows the chin, and hinges in front of the ears",
        )),
        Some(_) => {}
    }
    notes
}

/// Exporters give the teeth's part of a shape a target of its own. The jaw can have only one owner, so that part joins
/// its shape.
fn join_companions(face: &mut Rig) -> Option<Diagnostic> {
    const LEAST_MM: f32 = 0.5;

    let (roles, least) = (face.face.as_ref()?.parts.roles(), LEAST_MM * face.millimetre());
    let mut joined = Vec::new();
    for pair in companions(face) {
        let [part, whole] =
            pair.map(|control| face.targets().position(|name| name == face.logic.controls[control].name));
        let (Some(part), Some(whole)) = (part, whole) else { continue };
        let target = face.targets[part].clone();
        let moves_teeth =
            |(&vertex, by): (&u32, &Vec3)| roles[vertex as usize] == Role::TeethLower && by.length() > least;
        if target.vertices.iter().zip(&target.positions).any(moves_teeth) {
            face.targets[whole].add(&target);
            face.targets[part] = crate::rig::Target { name: target.name, ..Default::default() };
            joined.push([part, whole].map(|own| face.targets[own].name.clone()));
        }
    }
    let [part, whole] = joined.first()?;
    let message =
        format!("{} shapes of the teeth have joined those of the face, as `{part}` has joined `{whole}`", joined.len());
    Some(
        Diagnostic::warning(message)
            .help("their controls stay, and move nothing: setting both gives the pose that it did"),
    )
}

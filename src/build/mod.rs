//! Compiles rig text and a model into a rig.
//!
//! ```text
//! plan (names and logic) -> head (parts, landmarks, rims) -> skeleton -> shapes and correctives, stage by stage
//! ```

mod bench;
mod correctives;
mod decomposed;
mod deltas;
mod donor;
mod fill_in;
mod head;
mod jaw;
mod mend;
mod mirror;
mod partial;
mod parts;
mod plan;
mod proportions;
mod recipe;
mod regions;
mod sculpt;
mod shapes;
mod skeleton;
mod splits;
mod steps;
mod survey;
mod tweaks;
mod untidy;
mod weights;

use std::collections::HashMap;
use std::path::PathBuf;

pub(crate) use donor::{Donor, FACE};
pub(crate) use mend::{Mend, Mender, Refusal, hands};
pub(crate) use plan::Plan;
pub(crate) use sculpt::{SculptFile, is_reordered};
pub(crate) use survey::{Survey, at_rest, find_face, survey};

use crate::anatomy::{Head, Opening};
use crate::decompose::{self, Findings};
use crate::diag::{Diagnostic, Error, Result};
use crate::mesh::Model;
use crate::rig::{Eye, Face, Gaze, Parts, Pose, Rig, Rim, Target, Tiles, are_alike};
use bench::Bench;
use recipe::Maker;
use sculpt::Sculpts;
use skeleton::Skeleton;

/// Rigs the model of `source`, as it stands at rest. `files` holds every sculpt file that the plan names.
///
/// If the plan decomposes its sculpts, it also gives the rig as it was before that, and what was found.
pub(crate) fn compile(
    plan: &Plan<'_>,
    source: &Rig,
    files: &HashMap<PathBuf, SculptFile>,
    donor: Option<&Donor>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Rig, Option<(Rig, Findings)>)> {
    let mut model = bare_model(plan, source, warnings);
    let (head, from_file) = head::find_head(plan, &mut model)?;
    warnings.extend(untidy::warnings(&head));
    let bench = Bench::new(plan, &head);
    let sculpts = Sculpts { files, source, from_file, head: &head };
    let findings = decomposed::find(plan, &sculpts)?;
    let skeleton = Skeleton::new(&bench, findings.as_ref())?;
    let mut rig = Rig {
        blocks: Default::default(),
        model,
        bones: skeleton.bones.clone(),
        influences: head.weld.scatter(&skeleton.influences()),
        targets: Vec::new(),
        logic: plan.logic.clone(),
        face: face(plan, &head),
    };
    rig.logic.motions = skeleton.motions(&bench);
    let grids = rig
        .logic
        .sheets
        .values_mut()
        .filter_map(|sheet| if let Tiles::Grid { on, .. } = &mut sheet.tiles { Some(on) } else { None });
    grids.chain(rig.logic.poses.values_mut()).for_each(|pose| *pose = in_metres(pose, &head));

    let made = plan.spec.shapes.iter().map(|_| Default::default()).collect();
    let gifts = donor::Gifts::new(&bench, donor, &rig)?;
    let mut maker = Maker { gifts, bench: &bench, sculpts, made };
    let stages = plan.shapes.iter().map(|shape| shape.stage).chain(plan.correctives.iter().map(|c| c.stage));
    let mut sculpted = Vec::new();
    for stage in stages.collect::<std::collections::BTreeSet<_>>() {
        sculpted.extend(maker.add_correctives(&mut rig, stage)?);
        maker.add_shapes(&mut rig, stage, warnings)?;
    }
    warnings.extend(sculpted.iter().filter_map(|promise| promise.broken_in(&rig, &head)));
    partial::fit(&bench, &mut rig, warnings);
    let found = findings.map(|findings| (rig.clone(), findings));
    found.iter().for_each(|(_, findings)| decompose::wire(&mut rig, findings));
    let unmended = rig.targets.len();
    mend::add_written(plan.spec, &head, &mut rig, warnings);
    if rig.targets.len() > unmended {
        sculpted.iter().for_each(|promise| promise.restore(&mut rig, &head));
    }
    skeleton.ride(&head.weld, &mut rig);
    rig.validate().map_err(|cause| Error::new(format!("the rig cannot be built: {cause}")))?;
    Ok((rig, found))
}

/// The model as a viewer shows it, without the skin and shapes that it came with.
fn bare_model(plan: &Plan<'_>, source: &Rig, warnings: &mut Vec<Diagnostic>) -> Model {
    let own_targets: Vec<&str> =
        plan.spec.sculpts().filter(|s| s.file.is_none()).filter_map(|s| Some(s.target.as_ref()?.as_str())).collect();
    let unused =
        source.targets.iter().filter(|target| !own_targets.iter().any(|own| are_alike(own, &target.name))).count();
    // A character keeps these when the rig is grafted onto it.
    let is_lost = source.model.carried.kept.is_none();
    if is_lost && unused > 0 {
        let warning = Diagnostic::warning(format!("{unused} morph targets of the mesh are left out of the rig"));
        warnings.push(warning.help("to keep one, name it in a shape: sculpt = { target = \"NAME\" }"));
    }
    if is_lost && source.bones.len() > 1 {
        warnings.push(Diagnostic::warning(format!(
            "the mesh's own {} joints and their weights are left out of the rig",
            source.bones.len()
        )));
    }
    let mut model = at_rest(source);
    model.carried.written = Default::default();
    model
}

fn face(plan: &Plan<'_>, head: &Head) -> Option<Face> {
    let features = head.features.as_ref()?;
    let rim = |opening: &Opening| {
        let [upper, lower] =
            opening.chains.each_ref().map(|chain| chain.iter().map(|&p| head.weld.vertex_of[p as usize]).collect());
        (!opening.is_sealed()).then_some(Rim { upper, lower })
    };
    let eye = |side: usize| Eye {
        bone: plan::EYES[side],
        centre: features.eyes[side].centre,
        radius: features.eyes[side].radius,
        range: plan.spec.bones.eye_range,
        lids: rim(&features.lids[side]),
    };
    let parts = Parts::new(&head.weld.scatter(&head.roles));
    Some(Face { parts, landmarks: head.landmarks.clone(), eyes: [eye(0), eye(1)], lips: rim(&features.mouth) })
}

/// A pose as written looks at a point in eye spacings from between the eyes.
fn in_metres(pose: &Pose, head: &Head) -> Pose {
    let mut pose = pose.clone();
    if let (Some(Gaze::At(point)), Some(features)) = (&mut pose.gaze, &head.features) {
        *point = features.eyes[0].centre.midpoint(features.eyes[1].centre) + *point * head.spacing;
    }
    pose
}

fn add_target(rig: &mut Rig, mut target: Target, weight: usize) {
    while rig.targets.iter().any(|earlier| earlier.name == target.name) {
        target.name.push('_');
    }
    rig.targets.push(target);
    rig.logic.weights.push(weight);
}

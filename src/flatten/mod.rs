//! The `morphs` profile: folds bones, in-betweens and correctives into one morph target for each end of each control.
//!
//! ```text
//! ends (what each target stands for) -> bake (pose less pose) -> logic (controls straight to weights) -> chords
//! ```

mod bake;
mod chords;
mod ends;
mod logic;

use glam::Affine3A;
use rayon::prelude::*;

use crate::diag::Diagnostic;
use crate::eval::{Inputs, Posed};
use crate::rig::{Bone, Influences, Rig, Target, Transform};
use ends::End;

/// The rig as an engine with no rig logic can play it. A rig that is flat already comes back as it is.
pub(crate) fn flatten(mut rig: Rig, warnings: &mut Vec<Diagnostic>) -> Rig {
    if rig.logic.flat.is_some() {
        return rig;
    }
    // Bones that no control moves and no face owns are a body's. They stay, and the targets are baked under them.
    let body = (rig.face.is_none() && rig.logic.motions.is_empty()).then(|| {
        let bones = rig.bones.clone();
        for bone in &mut rig.bones {
            (bone.rest, bone.inverse_bind) = (Transform::at(glam::Vec3::ZERO), Affine3A::IDENTITY);
        }
        bones
    });
    let rest = Posed::new(&rig, &Inputs::rest(&rig.logic));
    let baked = ends::all(&rig.logic).into_par_iter().map(|end| {
        let target = bake::target(&rig, &end, &rest);
        (end, target)
    });
    let (baked, idle): (Vec<_>, Vec<_>) =
        baked.partition(|(end, target)| !target.vertices.is_empty() || !end.is_in_box(&rig.logic));
    warnings.extend(lost(&rig, idle.iter().map(|(end, _)| end)));
    let (ends, targets): (Vec<End>, Vec<Target>) = baked.into_iter().unzip();
    rig.logic = logic::flat(&rig, &ends);
    rig.targets = targets;
    bake::settle(&mut rig.model, &rest);
    match body {
        Some(bones) => rig.bones = bones,
        None => keep_only_the_root(&mut rig),
    }
    chords::clear_eyes(&mut rig, &ends);
    rig
}

fn keep_only_the_root(rig: &mut Rig) {
    let root = &rig.bones[0];
    rig.bones = vec![Bone { inverse_bind: root.rest.matrix().inverse(), ..root.clone() }];
    rig.influences.fill(Influences::rigid(0));
    rig.face.iter_mut().flat_map(|face| &mut face.eyes).for_each(|eye| eye.bone = 0);
}

/// The axis of a box that only fades what the other drives is a product, which no sum of targets gives.
fn lost<'a>(rig: &Rig, idle: impl Iterator<Item = &'a End>) -> Option<Diagnostic> {
    let mut names: Vec<String> = idle.map(|end| format!("`{}`", rig.logic.controls[end.control].name)).collect();
    names.dedup();
    (!names.is_empty()).then(|| {
        let message = format!("the `morphs` profile has no target for {}, which moves nothing alone", names.join(", "));
        Diagnostic::warning(message).help("give each side a control of its own with `split = \"sides\"`")
    })
}

//! Takes repairs from the rig of a case back to its source.

use super::pool::inputs;
use crate::check::Case;
use crate::eval::{Inputs, Posed, State, blend};
use crate::rig::{Rig, Target};

/// The source with what `repaired` adds to the rig of the case. Also gives each corrective that went into one of the
/// source's own targets, with that target's name.
pub(crate) fn settle(case: &Case<'_>, repaired: &Rig) -> (Rig, Vec<(String, String)>) {
    let (source, mut rig) = (case.source, case.source.clone());
    let logic = &mut rig.logic;
    logic.limits.extend_from_slice(&repaired.logic.limits[case.rig().logic.limits.len()..]);
    logic.signals.clone_from(&repaired.logic.signals);

    let rest = Posed::new(source, &Inputs::rest(&source.logic));
    let controls = source.logic.controls.iter().enumerate();
    let singles = controls.flat_map(|(index, control)| {
        [0.0, 0.5, 1.0].map(|share| [control.min, control.max].map(|end| (index, end * share)))
    });
    let singles: Vec<State> = singles.flatten().map(|one| State::new(repaired, &inputs(repaired, &[one]))).collect();
    // Where an engine may set the targets itself, a shape that is at fault is mended in its own target.
    let is_plain = case.is_foreign() || source.logic.flat.is_some();
    let mut folded = Vec::new();
    for index in source.targets.len()..repaired.targets.len() {
        let mut target = repaired.targets[index].clone();
        if case.is_foreign() {
            into_source(&mut target, case, &rest);
        }
        let signal = repaired.logic.weights[index];
        let shape = repaired.logic.shapes.iter().rfind(|shape| shape.signal == signal);
        let is_twin =
            |&own: &usize| singles.iter().all(|state| (state.weights[own] - state.weights[index]).abs() < 1e-5);
        let is_single = is_plain && shape.is_some_and(|shape| shape.on.controls.len() == 1);
        if let Some(own) = (0..source.targets.len()).filter(|_| is_single).find(is_twin) {
            rig.targets[own].add(&target);
            folded.extend(shape.map(|shape| (shape.name.clone(), rig.targets[own].name.clone())));
        } else {
            rig.targets.push(target);
            rig.logic.weights.push(signal);
            // A character's own shapes stay the last.
            let place = rig.logic.shapes.len().saturating_sub(rig.logic.inherited);
            rig.logic.shapes.splice(place..place, shape.cloned());
        }
    }
    (rig, folded)
}

/// Undoes for one target what was done to bring the model into its head's space.
fn into_source(target: &mut Target, case: &Case<'_>, rest: &Posed) {
    for ((&vertex, by), normal) in target.vertices.iter().zip(&mut target.positions).zip(&mut target.normals) {
        let matrix = (case.to_head() * blend(&rest.matrices, &case.source.influences[vertex as usize])).matrix3;
        let back = Some(matrix.inverse()).filter(|back| back.is_finite()).unwrap_or(glam::Mat3A::ZERO);
        (*by, *normal) = (back * *by, back * *normal * matrix.x_axis.length());
    }
}

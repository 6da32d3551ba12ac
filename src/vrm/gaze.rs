//! Gives the eyeballs one owner: the VRM's own eye bones if it aims with those, and otherwise the expressions.

use serde_json::{Value, json};

use super::table::Table;
use super::{Expression, Kind};
use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, State};
use crate::graft::{self, Vrm};
use crate::mesh::{Kept, index_in, items};
use crate::rig::{Rig, Role, Signal};

/// Ends the name of a gaze target's twin that leaves the eyeballs still.
const LIDS: &str = "_lids";

/// Whether `lookAt` turns eye bones, and those carry the eyeballs.
pub(super) fn bones_aim(rig: &Rig, kept: &Kept, version: Vrm) -> bool {
    let vrm = &kept.json["extensions"][version.extension()];
    let bones = &vrm["humanoid"]["humanBones"];
    let (is_by_bones, nodes) = match version {
        Vrm::Zero => {
            let node = |name| index_in(&items(bones).iter().find(|own| own["bone"] == name)?["node"]);
            (vrm["firstPerson"]["lookAtTypeName"] == "Bone", ["leftEye", "rightEye"].map(node))
        }
        Vrm::One => {
            (vrm["lookAt"]["type"] == "bone", ["leftEye", "rightEye"].map(|name| index_in(&bones[name]["node"])))
        }
    };
    let roles = rig.face.as_ref().map(|face| face.parts.roles());
    let carries = |(node, eye): (Option<usize>, Role)| {
        let is_under = |bone: usize| kept.bones[bone].is_some_and(|own| kept.lineage(own).any(|own| Some(own) == node));
        let is_of_eye = |vertex: usize| roles.as_ref().is_none_or(|roles| roles[vertex] == eye);
        rig.influences.iter().enumerate().any(|(vertex, own)| is_of_eye(vertex) && is_under(own.bones[0].into()))
    };
    is_by_bones && nodes.into_iter().zip(Role::EYES).all(carries)
}

/// Drops the presets for gaze, and has the others move only the lids, which is what ARKit means by them.
pub(super) fn leave_to_bones(rig: Rig, all: &mut Vec<Expression>) -> Result<Rig> {
    all.retain(|expression| expression.kind != Kind::Look);
    let (Some(face), Some(flat)) = (&rig.face, &rig.logic.flat) else { return Ok(rig) };
    let (roles, mut more) = (face.parts.roles(), rig.clone());
    let turns_an_eye = |target: usize| {
        let signal = &rig.logic.signals[rig.logic.weights[target]];
        let read = signal.terms().first().map_or(signal, |term| &rig.logic.signals[term.signal]);
        flat.gaze.iter().flatten().any(|glance| *read == Signal::Control(glance.control))
    };
    for (target, _) in all.iter_mut().flat_map(|own| &mut own.weights).filter(|(target, _)| turns_an_eye(*target)) {
        let name = format!("{}{LIDS}", rig.targets[*target].name);
        let twin = more.targets().position(|own| own == name);
        *target = twin.unwrap_or_else(|| {
            let mut lids = rig.targets[*target].clone();
            lids.retain(|vertex, _| !Role::EYES.contains(&roles[vertex as usize]));
            lids.name = name;
            let off = more.logic.push(Signal::Sum(Vec::new()));
            more.logic.weights.push(off);
            more.targets.push(lids);
            more.targets.len() - 1
        });
    }
    all.iter_mut().for_each(|expression| expression.weights.sort_by_key(|&(target, _)| target));
    if more.targets.len() == rig.targets.len() { Ok(rig) } else { graft::amended(more, &rig) }
}

/// Has `lookAt` play the four presets at the angles that they turn the eyes by, unless it plays the character's own.
pub(super) fn give_to_expressions(rig: &Rig, all: &mut [Expression], table: &mut Table<'_>) -> Option<Diagnostic> {
    /// For shapes that were made elsewhere, whose turn is not known.
    const USUAL_DEGREES: f32 = 30.0;

    for tracked in all.iter_mut().filter(|own| own.name.starts_with("EyeLook")) {
        tracked.overrides[2] = Some("block");
    }
    let degrees = |name: &str| {
        let look = all.iter().find(|own| own.name == name && !own.is_kept)?;
        let mut inputs = Inputs::rest(&rig.logic);
        for glance in rig.logic.flat.iter().flat_map(|flat| flat.gaze.iter().flatten()) {
            let alone = State::new(rig, &Inputs::rest(&rig.logic).with(glance.control, glance.value));
            if look.weights.iter().any(|&(target, _)| alone.weights[target] > 0.0) {
                inputs.controls[glance.control] = glance.value;
            }
        }
        Some(Some(inputs.gaze_angles(rig).length().round()).filter(|&turn| turn > 0.0).unwrap_or(USUAL_DEGREES))
    };
    let [Some(across), Some(down), Some(up)] = ["lookLeft", "lookDown", "lookUp"].map(degrees) else { return None };
    let maps = [("HorizontalInner", across), ("HorizontalOuter", across), ("VerticalDown", down), ("VerticalUp", up)];
    match table.version {
        Vrm::Zero => {
            let holder = &mut table.vrm["firstPerson"];
            holder["lookAtTypeName"] = json!("BlendShape");
            for (name, degrees) in maps {
                let straight = [0, 0, 0, 1, 1, 1, 1, 0];
                holder[format!("lookAt{name}")] = json!({ "curve": straight, "xRange": degrees, "yRange": 1 });
            }
        }
        Vrm::One => {
            let holder: &mut Value = &mut table.vrm["lookAt"];
            holder["type"] = json!("expression");
            for (name, degrees) in maps {
                holder[format!("rangeMap{name}")] = json!({ "inputMaxValue": degrees, "outputScale": 1 });
            }
        }
    }
    Some(Diagnostic::info("the VRM's `lookAt` now plays the gaze expressions, since no eye bones carry its eyeballs"))
}

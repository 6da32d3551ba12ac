//! The face's logic and targets, in terms of the body's bones, beside the character's own shapes.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3};

use super::joints::{FaceJoint, head_axes};
use super::names::Names;
use crate::eval::{Inputs, Posed, State, blend};
use crate::import::add_target_control;
use crate::rig::{Joint, Logic, Rig, Signal, Target, Tiles, Transform, find_spelt};

/// In metres. A pivot this near its joint, or a delta this near another, differs only by rounding.
const SAME: f32 = 5e-6;

/// For each bone of the face, the body's. With no joint for the head, it is whichever bone has the vertex `skull`.
pub(super) fn bones(body: &Rig, joints: &[FaceJoint], skull: usize) -> Vec<usize> {
    let nodes = body.model.carried.kept.as_ref().map_or(&[][..], |kept| &kept.bones);
    let on_skull = usize::from(body.influences[skull].bones[0]);
    let bone = |joint: &FaceJoint| nodes.iter().position(|&node| node == Some(joint.node)).unwrap_or(on_skull);
    if joints.is_empty() { vec![on_skull] } else { joints.iter().map(bone).collect() }
}

/// Makes `rig`, which is the body, the whole character. Returns the targets that its document does not have yet.
pub(super) fn merge(rig: &mut Rig, face: &Rig, bones: &[usize], names: &mut Names) -> Vec<usize> {
    let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
    let own = State::new(rig, &Inputs::rest(&rig.logic)).weights;
    let mut logic = Logic { space: rig.logic.space, ..face.logic.clone() };
    seat(&mut logic, rig, face, bones);

    let mut weights: BTreeMap<usize, usize> = BTreeMap::new();
    let mut written = Vec::new();
    for (target, &signal) in face.targets.iter().zip(&face.logic.weights) {
        let mut target = in_bind_space(target, rig, &rest);
        let theirs = rig.targets[..own.len()].iter().map(|own| own.name.as_str());
        // Another spelling gives way as the same one does, unless the rig has a target in that spelling too.
        let gives_way = |twin: usize| {
            names.replaces && own[twin] == 0.0 && face.targets().all(|name| name != rig.targets[twin].name)
        };
        let twin = find_spelt(theirs, &target.name).filter(|&t| rig.targets[t].name == target.name || gives_way(t));
        // A default weight is part of the face that the rig was made on, so its target must stay.
        let place = match twin.filter(|&twin| own[twin] == 0.0) {
            Some(twin) if rig.targets[twin].name == target.name && is_same(&target, &rig.targets[twin]) => twin,
            Some(twin) if names.replaces => {
                names.replace("targets", &target.name);
                rig.targets[twin] = target;
                written.push(twin);
                twin
            }
            _ => {
                if twin.is_some() {
                    let is_taken = |name: &str| rig.targets().chain(face.targets()).any(|other| other == name);
                    target.name = names.keep("targets", &target.name, is_taken);
                }
                rig.targets.push(target);
                written.push(rig.targets.len() - 1);
                rig.targets.len() - 1
            }
        };
        weights.insert(place, signal);
    }
    let ours = Vec::from_iter(face.targets().chain(face.controls().map(|(name, _)| name)));
    names.compare(rig.targets().take(own.len()), &ours);
    for (index, &rest) in own.iter().enumerate() {
        weights.entry(index).or_insert_with(|| inherit(&mut logic, rig, index, rest, names));
    }
    logic.weights = weights.into_values().collect();
    rig.logic = logic;
    rig.face = face.face.clone();
    rig.face.iter_mut().flat_map(|face| &mut face.eyes).for_each(|eye| eye.bone = bones[eye.bone]);
    written
}

/// Gives one of the character's own targets a control, and returns the signal that is its weight.
fn inherit(logic: &mut Logic, rig: &Rig, target: usize, rest: f32, names: &mut Names) -> usize {
    let is_taken = |name: &str| {
        let shapes = logic.shapes.iter().map(|shape| &shape.name);
        let mut all = logic.controls.iter().map(|c| &c.name).chain(logic.boxes.iter().map(|b| &b.name)).chain(shapes);
        logic.groups.contains_key(name) || all.any(|other| other == name)
    };
    let mut name = rig.targets[target].name.clone();
    // The rig's poses and sheets need its controls to have the names that it gave them.
    if is_taken(&name) {
        name = names.rename("controls", &name, |name| is_taken(name) || rig.targets().any(|other| other == name));
    }
    logic.inherited += 1;
    add_target_control(logic, name, rest)
}

/// Puts all that the logic says of the face's bones in terms of the body's.
fn seat(logic: &mut Logic, body: &Rig, face: &Rig, bones: &[usize]) {
    let mut worlds: Vec<Affine3A> = Vec::new();
    let above = |worlds: &[Affine3A], bone: usize| {
        body.bones[bone].parent.map_or(logic.space.unwrap_or_default(), |parent| worlds[parent])
    };
    for (index, bone) in body.bones.iter().enumerate() {
        worlds.push(above(&worlds, index) * bone.rest.matrix());
    }
    let inverse = |matrix: Affine3A| Some(matrix.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
    let to_parents: Vec<Affine3A> = bones.iter().map(|&bone| inverse(above(&worlds, bone))).collect();
    let joint = |(designed, &bone): (&crate::rig::Bone, &usize)| {
        let unscaled = above(&worlds, bone) * Transform { scale: Vec3::ONE, ..body.bones[bone].rest }.matrix();
        let pivot = designed.inverse_bind.inverse().translation;
        let is_off = pivot.distance(unscaled.translation) > SAME;
        let pivot = if is_off { inverse(unscaled).transform_point3a(pivot).into() } else { Vec3::ZERO };
        Joint { bone, axes: head_axes(inverse(unscaled)), pivot }
    };
    let joints: Vec<Joint> = face.bones.iter().zip(bones).map(joint).collect();

    for motion in &mut logic.motions {
        motion.turn = joints[motion.bone].axes * motion.turn;
        motion.shift = to_parents[motion.bone].transform_vector3(motion.shift);
        motion.bone = bones[motion.bone];
    }
    for signal in &mut logic.signals {
        if let Signal::Twist { bone, axis } = signal {
            *axis = (joints[*bone].axes * *axis).normalize();
        }
        if let Signal::Twist { bone, .. } | Signal::Yaw { bone } | Signal::Pitch { bone } = signal {
            *bone = bones[*bone];
        }
    }
    for sheet in logic.sheets.values_mut() {
        let Tiles::Weights(names) = &mut sheet.tiles else { continue };
        for name in names {
            let bone = face.bones().position(|own| own == name);
            bone.into_iter().for_each(|bone| name.clone_from(&body.bones[bones[bone]].name));
        }
    }
    // The logic never moves the head.
    logic.joints = joints[1..].to_vec();
}

/// A target of the face at rest, in the body's bind space. The two differ where joints do not rest as they were bound.
fn in_bind_space(target: &Target, body: &Rig, rest: &Posed) -> Target {
    /// Skin matrices this near to none differ from it only by rounding.
    const ROUNDING: f32 = 1e-5;

    let mut target = target.clone();
    for ((&vertex, position), normal) in target.vertices.iter().zip(&mut target.positions).zip(&mut target.normals) {
        let skin = blend(&rest.matrices, &body.influences[vertex as usize]).matrix3;
        if !skin.abs_diff_eq(Mat3A::IDENTITY, ROUNDING) && skin.inverse().is_finite() {
            (*position, *normal) = (skin.inverse() * *position, skin.inverse() * *normal);
        }
    }
    target
}

/// Whether a shape is only the character's own target of that name, as `sculpt = { target = ... }` makes it.
pub(super) fn is_same(ours: &Target, theirs: &Target) -> bool {
    let mut apart: BTreeMap<u32, Vec3> = ours.vertices.iter().copied().zip(ours.positions.iter().copied()).collect();
    theirs
        .vertices
        .iter()
        .zip(&theirs.positions)
        .for_each(|(&vertex, delta)| *apart.entry(vertex).or_default() -= delta);
    apart.values().all(|delta| delta.length() <= SAME)
}

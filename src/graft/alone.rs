//! The face of a character by itself, as it was before it was grafted.

use glam::{Affine3A, Vec3};

use super::strip::face_of;
use crate::eval::{Inputs, Posed, blend};
use crate::import::target_logic;
use crate::rig::{Bone, Influences, Rig, Signal, Transform};

/// The rig at rest in its head's space, with only the face's bones, square to the head. The character's own shapes are
/// left out, and so are those with a default weight, which are part of the face as it rests.
pub(crate) fn alone(rig: &Rig) -> Rig {
    let rest = Posed::new(rig, &Inputs::rest(&rig.logic));
    let mut face = face_of(rig);
    (face.model.positions, face.model.normals) = (rest.positions.clone(), rest.normals.clone());
    face.model.carried.kept = None;
    for target in &mut face.targets {
        for ((&vertex, by), tilt) in target.vertices.iter().zip(&mut target.positions).zip(&mut target.normals) {
            let skin = blend(&rest.matrices, &rig.influences[vertex as usize]).matrix3;
            (*by, *tilt) = (skin * *by, skin * *tilt / skin.x_axis.length().max(f32::MIN_POSITIVE));
        }
    }
    let inherited = &rig.logic.shapes[face.logic.shapes.len()..];
    let is_own = |target: usize| inherited.iter().any(|shape| shape.signal == rig.logic.weights[target]);
    face.retain_targets(|target| !is_own(target) && rest.state.weights[target] == 0.0);
    if face.targets.len() < rig.targets.len()
        && rig.model.carried.kept.as_ref().is_some_and(|kept| kept.added.is_none())
    {
        // Their controls go too. The logic of a model that was rigged elsewhere is only one for each target.
        let mut logic = target_logic(&face.targets, &vec![0.0; face.targets.len()]);
        let renumbered = |control: usize| face.targets().position(|name| name == rig.logic.controls[control].name);
        logic.check.blink = rig.logic.check.blink.map(|blink| renumbered(blink?));
        logic.caveats = std::mem::take(&mut face.logic.caveats);
        face.logic = logic;
    }
    unseat(&mut face, rig);
    face
}

/// Puts all that the logic says of the body's bones in terms of the face's.
fn unseat(face: &mut Rig, body: &Rig) {
    let (joints, mut worlds) = (&body.logic.joints, Vec::<Affine3A>::new());
    let above = |worlds: &[Affine3A], bone: usize| {
        body.bones[bone].parent.map_or(body.logic.space.unwrap_or_default(), |parent| worlds[parent])
    };
    for (index, bone) in body.bones.iter().enumerate() {
        worlds.push(above(&worlds, index) * bone.rest.matrix());
    }
    let own = |bone: usize| joints.iter().position(|joint| joint.bone == bone).map(|place| place + 1);
    let heir =
        |bone: usize| std::iter::successors(Some(bone), |&bone| body.bones[bone].parent).find_map(own).unwrap_or(0);
    let hinge = body
        .face
        .as_ref()
        .and_then(|face| Some(face.landmarks.get("jaw_hinge")? + Bone::SKULL_FROM_HINGE * face.eye_spacing()));
    face.bones = vec![Bone::at("head", hinge.unwrap_or(Vec3::ZERO), None, &[])];
    for joint in joints {
        let bone = &body.bones[joint.bone];
        let unscaled = above(&worlds, joint.bone) * Transform { scale: Vec3::ONE, ..bone.rest }.matrix();
        let name = ["jaw", "eye_left", "eye_right"].get(face.bones.len() - 1).filter(|_| body.face.is_some());
        let parent = bone.parent.map(heir).filter(|&parent| parent < face.bones.len()).unwrap_or(0);
        let at = unscaled.transform_point3(joint.pivot);
        face.bones.push(Bone::at(name.map_or(&bone.name, |name| name), at, Some(parent), &face.bones));
    }
    face.influences =
        body.influences.iter().map(|own| Influences::of(own.iter().map(|(bone, w)| (heir(bone), w)))).collect();
    face.face.iter_mut().flat_map(|face| &mut face.eyes).for_each(|eye| eye.bone = heir(eye.bone));

    let to_head = |bone: usize, axis: Vec3| body.logic.joint(bone).map_or(axis, |joint| joint.axes.inverse() * axis);
    let logic = &mut face.logic;
    (logic.space, logic.joints) = (None, Vec::new());
    for motion in &mut logic.motions {
        motion.turn = to_head(motion.bone, motion.turn);
        motion.shift = above(&worlds, motion.bone).transform_vector3(motion.shift);
        motion.bone = heir(motion.bone);
    }
    for signal in &mut logic.signals {
        if let Signal::Twist { bone, axis } = signal {
            *axis = to_head(*bone, *axis).normalize();
        }
        if let Signal::Twist { bone, .. } | Signal::Yaw { bone } | Signal::Pitch { bone } = signal {
            *bone = heir(*bone);
        }
    }
}

/// For each vertex, how many of its four influences the face's bones can have on a character: the rest are held by joints
/// other than the head, which a graft leaves alone.
pub(crate) fn free_slots(character: &Rig, face: &Rig) -> Vec<usize> {
    let mut held = vec![0.0; character.bones.len()];
    for &vertex in face.targets.iter().flat_map(|target| &target.vertices) {
        character.influences[vertex as usize].iter().for_each(|(bone, weight)| held[bone] += weight);
    }
    let is_of_face = |bone: usize| character.logic.joint(bone).is_some();
    let head = (0..held.len()).filter(|&bone| !is_of_face(bone)).max_by(|&a, &b| held[a].total_cmp(&held[b]));
    let others = |own: &Influences| own.iter().filter(|&(bone, _)| Some(bone) != head && !is_of_face(bone)).count();
    let is_grafted = character.model.carried.kept.is_some();
    character.influences.iter().map(|own| if is_grafted { (4 - others(own)).max(2) } else { 4 }).collect()
}

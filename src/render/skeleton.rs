//! What the names of a model's bones say of it, where it has no landmarks: which way it faces, and what is its head.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use crate::eval::Posed;
use crate::rig::Rig;

/// Below the joint, over the height above it: room for the chin, and none for long hair.
const MOST_BELOW_JOINT: f32 = 0.5;

/// The words of a name in lower case: `mixamorig:LeftEye` has `mixamorig`, `left` and `eye`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let runs =
        letters.chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    runs.filter(|run| run[0].is_alphabetic()).map(|run| String::from_iter(run).to_lowercase()).collect()
}

fn is_called(rig: &Rig, bone: usize, any: &[&str]) -> bool {
    words(&rig.bones[bone].name).iter().any(|word| any.contains(&word.as_str()))
}

pub(super) fn place(rig: &Rig, rest: &Posed, bone: usize) -> Vec3 {
    (rest.matrices[bone] * rig.bones[bone].inverse_bind.inverse()).translation.into()
}

/// The turn about Y from +Z to where the model faces, in radians and whole quarters, by where its left bones are.
pub(super) fn facing(rig: &Rig, rest: &Posed) -> f32 {
    // VRM 0.x always faces -Z, whatever its bones are called.
    if rig.model.carried.kept.as_ref().is_some_and(|kept| kept.json["extensions"]["VRM"].is_object()) {
        return PI;
    }
    let middle = |side: &[&str]| {
        let bones = (0..rig.bones.len()).filter(|&bone| is_called(rig, bone, side));
        let places: Vec<Vec3> = bones.map(|bone| place(rig, rest, bone)).collect();
        places.iter().sum::<Vec3>() / places.len() as f32
    };
    let left = middle(&["left", "l"]) - middle(&["right", "r"]);
    let is_level = left.is_finite() && left.with_y(0.0).length() > left.y.abs();
    if is_level { ((-left.z).atan2(left.x) / FRAC_PI_2).round() * FRAC_PI_2 } else { 0.0 }
}

/// The vertices that mostly follow a bone that is named the head, or bones under one.
pub(super) fn head_vertices(rig: &Rig, rest: &Posed) -> Vec<usize> {
    let mut heads: Vec<Option<usize>> = Vec::new();
    for (index, bone) in rig.bones.iter().enumerate() {
        heads.push(bone.parent.and_then(|parent| heads[parent]).or(is_called(rig, index, &["head"]).then_some(index)));
    }
    let share = |vertex: usize| -> f32 {
        rig.influences[vertex].iter().filter(|&(bone, _)| heads[bone].is_some()).map(|(_, weight)| weight).sum()
    };
    let mut vertices: Vec<usize> = (0..rig.influences.len()).filter(|&vertex| share(vertex) > 0.5).collect();
    // A lone head has all its vertices on that bone, wherever the bone is.
    let Some(&head) = heads.iter().flatten().next().filter(|_| vertices.len() < rig.influences.len()) else {
        return Vec::new();
    };
    let joint = place(rig, rest, head).y;
    let top = vertices.iter().map(|&vertex| rest.positions[vertex].y).fold(joint, f32::max);
    vertices.retain(|&vertex| rest.positions[vertex].y >= joint - MOST_BELOW_JOINT * (top - joint));
    vertices
}

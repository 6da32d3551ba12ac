//! Morphs, then linear blend skinning, as glTF defines them. This is the plain path, for a rig that is still changing.

use glam::{Affine3A, Vec3};

use super::dual::Dual;
use super::{Inputs, Palette, Skinning, State};
use crate::rig::{Influences, Rig, Target};

/// A posed model. Its buffers are reused from one pose to the next.
#[derive(Clone, Default)]
pub(crate) struct Posed {
    pub state: State,
    /// For each bone, bind space to posed space.
    pub matrices: Vec<Affine3A>,
    /// The same, if the skinning is by dual quaternions. Otherwise there are none.
    pub(super) duals: Vec<Dual>,
    pub(super) palette: Palette,
    pub positions: Vec<Vec3>,
    /// They mean nothing after an update of the positions alone.
    pub normals: Vec<Vec3>,
}

impl Posed {
    pub fn new(rig: &Rig, inputs: &Inputs) -> Self {
        let mut posed = Self::default();
        posed.update(rig, inputs);
        posed
    }

    pub fn update(&mut self, rig: &Rig, inputs: &Inputs) {
        self.update_positions(rig, inputs);
        morph(&rig.model.normals, &rig.targets, &self.state.weights, |t| &t.normals, &mut self.normals);
        for (normal, influences) in self.normals.iter_mut().zip(&rig.influences) {
            let skin = skin(&self.matrices, &self.duals, influences);
            *normal = skin.transform_vector3(*normal).normalize_or(Vec3::Z);
        }
    }

    pub fn update_positions(&mut self, rig: &Rig, inputs: &Inputs) {
        self.state.update(rig, inputs);
        skin_matrices(rig, &self.state, &mut self.matrices);
        morph(&rig.model.positions, &rig.targets, &self.state.weights, |t| &t.positions, &mut self.positions);
        self.duals.clear();
        if inputs.skinning == Skinning::DualQuaternion {
            self.duals.extend(self.matrices.iter().map(Dual::of));
        }
        for (position, influences) in self.positions.iter_mut().zip(&rig.influences) {
            *position = skin(&self.matrices, &self.duals, influences).transform_point3(*position);
        }
        self.normals.clear();
    }

    /// One vertex's skin matrix.
    pub fn skin(&self, influences: &Influences) -> Affine3A {
        skin(&self.matrices, &self.duals, influences)
    }
}

#[inline]
fn skin(matrices: &[Affine3A], duals: &[Dual], influences: &Influences) -> Affine3A {
    if duals.is_empty() || influences.weights[0] == 1.0 {
        blend(matrices, influences)
    } else {
        Dual::blend(duals, influences)
    }
}

pub(crate) fn skin_matrices(rig: &Rig, state: &State, matrices: &mut Vec<Affine3A>) {
    matrices.clear();
    for (bone, local) in rig.bones.iter().zip(&state.bones) {
        let above = bone.parent.map(|parent| matrices[parent]).or(rig.logic.space);
        matrices.push(above.map_or(local.matrix(), |above| above * local.matrix()));
    }
    for (matrix, bone) in matrices.iter_mut().zip(&rig.bones) {
        *matrix *= bone.inverse_bind;
    }
}

/// `base` plus the weighted deltas of one attribute.
pub(crate) fn morph(
    base: &[Vec3],
    targets: &[Target],
    weights: &[f32],
    deltas: fn(&Target) -> &[Vec3],
    out: &mut Vec<Vec3>,
) {
    out.clear();
    out.extend_from_slice(base);
    for (target, &weight) in targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (&vertex, &delta) in target.vertices.iter().zip(deltas(target)) {
            out[vertex as usize] += delta * weight;
        }
    }
}

/// One vertex's skin matrix in linear blending.
#[inline]
pub(crate) fn blend(matrices: &[Affine3A], influences: &Influences) -> Affine3A {
    if influences.weights[0] == 1.0 {
        return matrices[usize::from(influences.bones[0])];
    }
    let mut sum = Affine3A::ZERO;
    for (bone, weight) in influences.iter() {
        sum.matrix3 += matrices[bone].matrix3 * weight;
        sum.translation += matrices[bone].translation * weight;
    }
    sum
}

//! A pose as a model of its own.

use super::Posed;
use crate::mesh::Model;
use crate::rig::Rig;

impl Posed {
    /// The rig's model with its positions, normals and tangents as they are in this pose, which must have normals.
    /// It is in the space of the file that `build` writes.
    pub fn to_model(&self, rig: &Rig) -> Model {
        let mut model = Model { positions: self.positions.clone(), normals: self.normals.clone(), ..rig.model.clone() };
        for piece in &mut model.pieces {
            for (tangent, vertex) in piece.tangents.iter_mut().zip(piece.vertices.clone()) {
                let skinned = self.skin(&rig.influences[vertex]).transform_vector3(tangent.truncate());
                // Targets turn normals and not tangents, so square the two again.
                let normal = self.normals[vertex];
                let square = skinned.reject_from_normalized(normal).try_normalize();
                *tangent = square.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(tangent.w);
            }
        }
        rig.logic.to_scene().into_iter().for_each(|to_scene| model.transform(to_scene));
        model
    }
}

//! Normals for a model whose targets have none. Left as they are at rest, they would hide the very form that a shape
//! changes, and disagree with its shadows.

use glam::Vec3;

use crate::eval::{Posed, blend};
use crate::mesh::{Weld, facing, smooth_normals};
use crate::rig::Rig;

pub(super) struct Bending {
    weld: Weld,
    /// The smooth normal of each point at rest.
    rest: Vec<Vec3>,
}

impl Bending {
    /// `None` if the rig's targets bend its normals themselves.
    pub fn new(rig: &Rig) -> Option<Self> {
        let has_normals = rig.targets.iter().flat_map(|target| &target.normals).any(|&delta| delta != Vec3::ZERO);
        (!rig.targets.is_empty() && !has_normals).then(|| {
            let weld = Weld::new(&rig.model);
            Self { rest: smooth_normals(&weld.gather(&rig.model.positions), &weld.triangles), weld }
        })
    }

    /// Changes each normal by as much as the smooth one has changed, which keeps hard edges that were authored.
    pub fn apply(&self, rig: &Rig, posed: &mut Posed) {
        let smooth = smooth_normals(&self.weld.gather(&posed.positions), &self.weld.triangles);
        for ((normal, &point), influences) in posed.normals.iter_mut().zip(&self.weld.point_of).zip(&rig.influences) {
            let skinned = blend(&posed.matrices, influences).transform_vector3(self.rest[point as usize]);
            let skinned = skinned.normalize_or_zero();
            *normal = (*normal + (smooth[point as usize] - skinned) * facing(*normal, skinned)).normalize_or(*normal);
        }
    }
}

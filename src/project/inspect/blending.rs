//! How far linear blending falls short of dual quaternions, wherever a control turns a bone.

use glam::Vec3;
use rayon::prelude::*;
use serde::Serialize;

use crate::eval::{Inputs, Posed, Skinning, State};
use crate::project::distance::rounded;
use crate::rig::Rig;

/// At one end of one control.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Blending {
    pub control: String,
    pub value: f32,
    /// The furthest that a vertex is between the two.
    pub mm: f32,
    /// How much less the surface holds with linear blending.
    pub volume_lost_cm3: f32,
}

/// The worst few, worst first.
pub(super) fn worst(rig: &Rig) -> Vec<Blending> {
    const LEAST_MM: f32 = 0.01;
    const MOST: usize = 5;

    let of_end = |(control, value): (usize, f32)| {
        let mut inputs = Inputs { unlimited: true, ..Inputs::rest(&rig.logic) };
        inputs.controls[control] = value;
        State::new(rig, &inputs).bones.iter().zip(&rig.bones).find(|(now, bone)| now.rotation != bone.rest.rotation)?;
        let [linear, dual] = [Skinning::Linear, Skinning::DualQuaternion].map(|skinning| {
            let mut posed = Posed::default();
            posed.update_positions(rig, &Inputs { skinning, ..inputs.clone() });
            posed.positions
        });
        let mm = 1e3 * linear.iter().zip(&dual).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        // Each triangle sweeps a prism from the one to the other, so the surface need not be closed.
        let swept = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| linear[vertex as usize].midpoint(dual[vertex as usize]));
            let by: Vec3 = triangle.iter().map(|&vertex| dual[vertex as usize] - linear[vertex as usize]).sum();
            f64::from((b - a).cross(c - a).dot(by)) / 6.0
        };
        let volume_lost_cm3 = rounded((1e6 * rig.model.triangles.iter().map(swept).sum::<f64>()) as f32);
        (mm >= LEAST_MM).then(|| Blending {
            control: rig.logic.controls[control].name.clone(),
            value,
            mm: rounded(mm),
            volume_lost_cm3,
        })
    };
    let ends =
        rig.logic.controls.iter().enumerate().flat_map(|(control, own)| [(control, own.max), (control, own.min)]);
    let mut all: Vec<Blending> =
        Vec::from_iter(ends.filter(|end| end.1 != 0.0)).into_par_iter().filter_map(of_end).collect();
    all.sort_by(|a, b| b.mm.total_cmp(&a.mm));
    all.truncate(MOST);
    all
}

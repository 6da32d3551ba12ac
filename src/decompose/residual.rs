//! Solves targets so that poses come out as they should: the pose that is wanted, less the pose so far, taken back
//! through each vertex's skin matrix.

use glam::Vec3;

use crate::eval::{Inputs, Posed, blend, morph};
use crate::rig::{Rig, Target};

/// A vertex is left out of a target if it would move less than a thirtieth of a millimetre, on an average head, and its
/// normal would turn less than half a degree.
const LEAST_MM: f32 = 0.033;
const LEAST_TURN: f32 = 0.009;
/// A target that is on less than this in its pose would have to be magnified out of all proportion.
const LEAST_WEIGHT: f32 = 0.05;

/// A pose that one target is to put right.
pub(crate) struct Goal {
    pub target: usize,
    /// It must mean the same to the rig and to its model.
    pub inputs: Inputs,
    /// Bones whose vertices are to stay as the rig poses them.
    pub exempt: Vec<usize>,
}

/// Changes each goal's target so that `rig` poses there as `model` does. A target that is on in the poses of others
/// should come before them.
pub(crate) fn meet(rig: &mut Rig, model: &Rig, goals: &[Goal]) {
    /// An eye that turns aside also turns a little up or down, so targets keyed to angles are on in each other's poses.
    const SWEEPS: usize = 2;

    let least = LEAST_MM * rig.millimetre();
    // A model with no deltas for its normals is shaded better by bones that turn them.
    let has_normals = model.targets.iter().flat_map(|target| &target.normals).any(|&delta| delta != Vec3::ZERO);
    let (mut posed, mut wanted, mut normals) = <(Posed, Posed, Vec<Vec3>)>::default();
    for goal in (0..SWEEPS).flat_map(|_| goals) {
        posed.update_positions(rig, &goal.inputs);
        let (weights, old) = (&posed.state.weights, &rig.targets[goal.target]);
        let weight = weights[goal.target];
        if weight < LEAST_WEIGHT {
            continue;
        }
        wanted.update(model, &goal.inputs);
        morph(&rig.model.normals, &rig.targets, weights, |target| &target.normals, &mut normals);
        let mut own = (0..old.vertices.len()).peekable();
        let mut new = Target { name: old.name.clone(), ..Target::default() };
        for (vertex, influences) in rig.influences.iter().enumerate() {
            let entry = own.next_if(|&entry| old.vertices[entry] as usize == vertex);
            let (mut by, mut tilt) = entry.map_or((Vec3::ZERO, Vec3::ZERO), |at| (old.positions[at], old.normals[at]));
            let skin = blend(&posed.matrices, influences).matrix3;
            // Bones turned far against each other flatten the skin between them, and nothing can be undone there.
            if !goal.exempt.contains(&influences.bones[0].into()) && skin.determinant().abs() > 1e-3 {
                let (back, normal) = (skin.inverse(), normals[vertex]);
                by += back * (wanted.positions[vertex] - posed.positions[vertex]) / weight;
                if has_normals {
                    tilt += ((back * wanted.normals[vertex]).normalize_or_zero() * normal.length() - normal) / weight;
                }
            }
            let [by, tilt] =
                [(by, least), (tilt, LEAST_TURN)].map(|(d, least)| d * f32::from(d.length() >= least) + 0.0);
            if by != Vec3::ZERO || tilt != Vec3::ZERO {
                new.vertices.push(vertex as u32);
                new.positions.push(by);
                new.normals.push(tilt);
            }
        }
        rig.targets[goal.target] = new;
    }
}

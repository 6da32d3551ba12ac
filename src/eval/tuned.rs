//! Morphs and linear blend skinning on a rig's blocks. `deform` is the plain reference that this is tested against.

use glam::{Affine3A, Vec3};

use super::{Inputs, Posed, Skinning, skin_matrices};
use crate::numeric::simd::*;
use crate::rig::{BLOCK, Block, Blocks, Joints, Morphs, Rig, STRETCH};

/// The bones of one pose, as the kernel reads them.
#[derive(Clone, Default)]
pub(crate) struct Palette {
    /// Whether each bone moves anything. Most poses leave most at the identity, but for rounding.
    moves: Vec<bool>,
    /// For each bone and each number of a block, what the two numbers before it, itself and the two after it are
    /// multiplied by, and what is added. So a vector needs only to be loaded five times, and never to be taken apart.
    factors: Vec<[Block; 6]>,
}

/// Room for a stretch, and for the loads that start before it or end after it.
#[repr(align(64))]
struct Scratch([f32; STRETCH * BLOCK + 2 * WIDEST]);

impl Palette {
    /// Directions take no translation.
    pub fn set(&mut self, matrices: &[Affine3A], is_for_points: bool) {
        self.moves.clear();
        self.moves.resize(matrices.len(), false);
        self.factors.resize(matrices.len(), [Block([0.0; BLOCK]); 6]);
        for (bone, matrix) in matrices.iter().enumerate() {
            let mut columns = matrix.to_cols_array_2d();
            if !is_for_points {
                columns[3] = [0.0; 3];
            }
            self.moves[bone] = !Affine3A::from_cols_array_2d(&columns).abs_diff_eq(Affine3A::IDENTITY, f32::EPSILON);
            for (shift, factors) in self.factors[bone].iter_mut().enumerate().filter(|_| self.moves[bone]) {
                let factor = |row: usize| match (shift, row + shift) {
                    (5, _) => columns[3][row],
                    (_, 2..5) => columns[row + shift - 2][row],
                    _ => 0.0,
                };
                factors.0.as_chunks_mut().0.fill([factor(0), factor(1), factor(2)]);
            }
        }
    }
}

/// Morphs by the targets' `weights`, and skins.
pub(crate) fn deform(morphs: &Morphs, weights: &[f32], joints: &Joints, palette: &Palette, out: &mut Vec<Vec3>) {
    out.resize(morphs.rest.len() * WIDEST, Vec3::ZERO);
    let blocks = bytemuck::cast_slice_mut(out).as_chunks_mut().0;
    vectorised!(simd => deform_blocks(simd, morphs, weights, joints, palette, blocks));
    out.truncate(morphs.vertices);
}

#[inline(always)]
fn deform_blocks<S: Simd>(
    simd: S,
    morphs: &Morphs,
    weights: &[f32],
    joints: &Joints,
    palette: &Palette,
    out: &mut [[f32; BLOCK]],
) {
    let Scratch(scratch) = &mut Scratch([0.0; _]);
    let any_moves = palette.moves.contains(&true);
    for (stretch, (out, targets)) in out.chunks_mut(STRETCH).zip(&morphs.stretches).enumerate() {
        let blocks = stretch * STRETCH..stretch * STRETCH + out.len();
        let morphed = scratch[WIDEST..].as_chunks_mut::<BLOCK>().0;
        for (morphed, rest) in morphed.iter_mut().zip(&morphs.rest[blocks.clone()]) {
            *morphed = rest.0;
        }
        for (target, range) in targets {
            let weight = weights[*target];
            if weight == 0.0 {
                continue;
            }
            for (delta, &place) in morphs.deltas[range.clone()].iter().zip(&morphs.places[range.clone()]) {
                let block = &mut morphed[usize::from(place) % STRETCH];
                for at in (0..BLOCK).step_by(Floats::<S>::LEN) {
                    store::<S>(load(simd, block, at) + load(simd, &delta.0, at) * weight, block, at);
                }
            }
        }
        for (place, (out, own)) in out.iter_mut().zip(&joints.of_block[blocks]).enumerate() {
            let (own, around) = (&joints.joints[own.clone()], &scratch[place * BLOCK..][..BLOCK + 2 * WIDEST]);
            if any_moves && own.iter().any(|&(bone, _)| palette.moves[bone]) {
                skin(simd, around, own, &joints.weights, palette, out);
            } else {
                out.copy_from_slice(&around[WIDEST..][..BLOCK]);
            }
        }
    }
}

/// Skins the block in the middle of `around`.
#[inline(always)]
fn skin<S: Simd>(
    simd: S,
    around: &[f32],
    joints: &[(usize, Option<usize>)],
    weights: &[Block],
    palette: &Palette,
    out: &mut [f32; BLOCK],
) {
    for at in (0..BLOCK).step_by(Floats::<S>::LEN) {
        let mut near = [splat(simd, 0.0); 5];
        for (shift, near) in near.iter_mut().enumerate() {
            *near = load(simd, around, WIDEST + at + shift - 2);
        }
        let mut sum = splat(simd, 0.0);
        for &(bone, weight) in joints {
            let mut moved = near[2];
            if palette.moves[bone] {
                let factors = &palette.factors[bone];
                moved = near[0] * load(simd, &factors[0].0, at);
                for shift in 1..5 {
                    moved += near[shift] * load(simd, &factors[shift].0, at);
                }
                moved += load(simd, &factors[5].0, at);
            }
            sum += match weight {
                Some(weight) => moved * load(simd, &weights[weight].0, at),
                None => moved,
            };
        }
        store::<S>(sum, out, at);
    }
}

impl Posed {
    /// As [`Posed::update_positions`], from the rig's `blocks`.
    pub fn deform_positions(&mut self, rig: &Rig, blocks: &Blocks, inputs: &Inputs) {
        if inputs.skinning != Skinning::Linear {
            return self.update_positions(rig, inputs);
        }
        self.state.update(rig, inputs);
        skin_matrices(rig, &self.state, &mut self.matrices);
        self.duals.clear();
        self.palette.set(&self.matrices, true);
        deform(blocks.positions(rig), &self.state.weights, blocks.joints(rig), &self.palette, &mut self.positions);
    }

    /// As [`Posed::update`], from the rig's `blocks`.
    pub fn deform(&mut self, rig: &Rig, blocks: &Blocks, inputs: &Inputs) {
        if inputs.skinning != Skinning::Linear {
            return self.update(rig, inputs);
        }
        self.deform_positions(rig, blocks, inputs);
        self.palette.set(&self.matrices, false);
        deform(blocks.normals(rig), &self.state.weights, blocks.joints(rig), &self.palette, &mut self.normals);
        vectorised!(_simd => normalize(&mut self.normals));
    }
}

/// Written without a branch, so that the compiler vectorises it.
#[inline(always)]
fn normalize(normals: &mut [Vec3]) {
    for normal in normals {
        let scale = normal.length_recip();
        let is_sound = (scale > 0.0) & (scale < f32::INFINITY);
        let pick = |own: f32, fallback: f32| if is_sound { own * scale } else { fallback };
        *normal = Vec3::new(pick(normal.x, 0.0), pick(normal.y, 0.0), pick(normal.z, 1.0));
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::export::fixture;
    use crate::rig::{Bone, Influences, Signal, Target, Transform};

    /// Seeded vertices, with targets in runs and in specks, and bones that carry whole blocks and parts of them.
    fn scattered(vertices: usize, dice: &mut fastrand::Rng) -> (Rig, Inputs) {
        let mut rig = fixture::rig();
        let mut vector = {
            let mut dice = dice.fork();
            move || Vec3::new(dice.f32(), dice.f32(), dice.f32()) - 0.5
        };
        rig.model.positions = (0..vertices).map(|_| vector()).collect();
        rig.model.normals = (0..vertices).map(|_| vector().normalize()).collect();
        (0..8).for_each(|_| rig.bones.push(Bone::at("more", vector(), None, &[])));
        let bones = rig.bones.len();
        let mut influences = |vertex: usize| match vertex / 50 % 3 {
            0 => Influences::rigid(vertex / 150 % bones),
            _ => Influences::of((0..dice.usize(1..6)).map(|_| (dice.usize(..bones), 0.1 + dice.f32()))),
        };
        rig.influences = (0..vertices).map(&mut influences).collect();
        let mut inputs = Inputs::rest(&rig.logic);
        for index in 0..12 {
            let (first, share) = (dice.usize(..vertices) as u32, dice.f32().powi(3));
            let vertices: Vec<u32> = (first..vertices as u32).filter(|_| dice.f32() < share).collect();
            let [positions, normals] = [(); 2].map(|()| vertices.iter().map(|_| vector() * 0.1).collect());
            rig.targets.push(Target { name: String::new(), vertices, positions, normals });
            rig.logic.weights.push(rig.logic.signals.len());
            inputs.forced.extend((index % 3 > 0).then(|| (rig.logic.signals.len(), 2.0 * dice.f32() - 1.0)));
            rig.logic.signals.push(Signal::Sum(Vec::new()));
        }
        rig.targets.iter_mut().for_each(|target| target.retain(|vertex, _| (vertex as usize) < vertices));
        let mut moved = |bone| {
            let rotation = Quat::from_scaled_axis(vector());
            (bone, Transform { translation: vector(), rotation, scale: 1.0 + 0.2 * vector() })
        };
        inputs.bones = (1..bones).step_by(2).map(&mut moved).collect();
        (rig, inputs)
    }

    #[test]
    fn every_level_gives_the_plain_pose() {
        let mut dice = fastrand::Rng::with_seed(1);
        for vertices in [1, 15, 16, 17, 1024, 1025, 5000] {
            let (rig, inputs) = scattered(vertices, &mut dice);
            let tuned = at_each_level(|| {
                let (mut posed, blocks) = (Posed::default(), Blocks::default());
                // What an earlier pose left in the buffers must not show.
                posed.deform(&rig, &blocks, &Inputs::rest(&rig.logic));
                posed.deform(&rig, &blocks, &inputs);
                [posed.positions, posed.normals]
            });
            let plain = Posed::new(&rig, &inputs);
            for (tuned, plain) in tuned.iter().zip([&plain.positions, &plain.normals]) {
                assert_eq!(tuned.len(), vertices);
                let worst = tuned.iter().zip(plain).map(|(tuned, plain)| tuned.distance(*plain)).fold(0.0, f32::max);
                assert!(worst < 1e-6, "{worst} with {vertices} vertices");
            }
            assert!(vertices < 1000 || plain.positions != rig.model.positions);
        }
    }
}

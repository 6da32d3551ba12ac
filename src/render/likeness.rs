//! Which triangles look enough alike, at about one depth in a pixel, to be shaded as one.

use std::collections::HashMap;

use fearless_simd::{u8x32, u32x8};
use glam::{Vec3A, Vec4};

use super::samples::{BACK, SAMPLES};
use super::scene::Scene;
use crate::mesh::Model;
use crate::numeric::simd::*;

/// The cosine of 25 degrees: a sharper bend within one pixel is a crease, whose sides are shaded apart.
const LEAST_COSINE: f32 = 0.9;
const MOST_COLOR_STEP: f32 = 0.06;
/// A stamp has each part of a normal in this many steps to the unit.
const STEPS: f32 = 120.0;
/// Unit vectors that are no more steps apart along any axis are within [`LEAST_COSINE`].
const MOST_STEPS: u8 = 29;
/// The kind of all vertices that come after the kinds have run out.
const NO_KIND: u8 = u8::MAX;

/// For each vertex, a number that only vertices of the same piece and of nearly the same colour share.
pub(super) fn kinds(model: &Model, colors: &[Vec4]) -> Vec<u8> {
    let (mut known, mut kinds) = (HashMap::new(), Vec::with_capacity(colors.len()));
    for (index, piece) in model.pieces.iter().enumerate() {
        for run in colors[piece.vertices.clone()].chunk_by(|a, b| a == b) {
            let (cell, next) = ((run[0] / (0.99 * MOST_COLOR_STEP)).floor(), known.len().min(NO_KIND.into()) as u8);
            kinds.resize(
                kinds.len() + run.len(),
                *known.entry((index, cell.to_array().map(f32::to_bits))).or_insert(next),
            );
        }
    }
    kinds
}

/// For each triangle, the normal and the kind of its first corner in four bytes.
pub(super) fn stamps(triangles: &[[u32; 3]], normals: &[Vec3A], kinds: &[u8]) -> Vec<u32> {
    /// Floats of this size are whole numbers, and their low bits count up from it.
    const WHOLE: f32 = (1 << 23) as f32;

    let stamp = |(normal, &kind): (&Vec3A, &u8)| {
        let [x, y, z, _]: [u32; 4] = bytemuck::cast(normal * STEPS + (WHOLE + 128.0));
        u32::from_ne_bytes([x as u8, y as u8, z as u8, kind])
    };
    let of_vertex: Vec<u32> = normals.iter().zip(kinds).map(stamp).collect();
    triangles.iter().map(|triangle| of_vertex[triangle[0] as usize]).collect()
}

impl Scene<'_> {
    pub fn alike(&self, one: u32, other: u32) -> bool {
        let (a, b) = (self.corners(one)[0], self.corners(other)[0]);
        self.look.piece_of[one as usize] == self.look.piece_of[other as usize]
            && self.normals[a].dot(self.normals[b]) > LEAST_COSINE
            && self.look.colors[a].abs_diff_eq(self.look.colors[b], MOST_COLOR_STEP)
    }

    /// A quick test, which holds only if the triangle of each of the `ranks` is [`Self::alike`] the `lead`.
    #[inline(always)]
    pub fn all_alike<S: Simd>(&self, simd: S, ranks: &[u32; SAMPLES], lead: u32) -> bool {
        let (lead, mut all) = (self.stamps[lead as usize], [0; SAMPLES]);
        for (stamp, &rank) in all.iter_mut().zip(ranks) {
            *stamp = self.stamps[(rank & !BACK) as usize];
        }
        let (all, own): (u8x32<S>, u8x32<S>) =
            (u32x8::load_array(simd, all).bitcast(), u32x8::splat(simd, lead).bitcast());
        let most: u8x32<S> = u32x8::splat(simd, u32::from_ne_bytes([MOST_STEPS, MOST_STEPS, MOST_STEPS, 0])).bitcast();
        (all.max(own) - all.min(own)).simd_le(most).all_true() & (lead.to_ne_bytes()[3] != NO_KIND)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, Vec3};

    use super::*;
    use crate::eval::Inputs;
    use crate::render::camera::{Camera, Film};
    use crate::render::fixtures::*;
    use crate::render::look::Look;
    use crate::render::scene::Subject;
    use crate::rig::Shading;

    #[test]
    fn the_quick_test_passes_only_what_the_plain_one_does() {
        let mut rig = empty();
        for _ in 0..2 {
            patch(&mut rig, 30, WHITE, |uv: Vec2| (uv.extend(0.0), Vec3::new(uv.x, uv.y, 1.0 - uv.x).normalize()));
        }
        // More colours than there are kinds.
        (0..)
            .zip(&mut rig.model.colors)
            .for_each(|(i, color)| *color = Vec4::new((i % 31) as f32 / 99.0, (i / 31) as f32 / 30.0, 0.0, 1.0));
        let look = Look::new(&rig, Shading::Material);
        let subject = Subject { look: &look, posed: &look.pose(&Inputs::rest(&rig.logic)), heat: None };
        let camera = Camera { target: Vec3::ZERO, yaw: 0.5, pitch: 0.5, width: 1.0, zoom: 1.0 };
        let scene = Scene::new(subject, &camera, Film { width: SIZE, height: SIZE });
        let count = rig.model.triangles.len() as u32;
        let pairs: Vec<(u32, u32)> = (0..count).step_by(13).flat_map(|a| (0..count).map(move |b| (a, b))).collect();
        let is_quick =
            |&&(a, b): &&(u32, u32)| vectorised!(simd => scene.all_alike(simd, &[a, a, a, a, a, b, a, a], a));
        let passed: Vec<_> = at_each_level(|| pairs.iter().filter(is_quick).collect());
        assert!(passed.len() > 1000 && passed.into_iter().all(|&(a, b)| scene.alike(a, b)));
    }
}

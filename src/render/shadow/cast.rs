//! Draws the finest level of every light's map in one pass over the triangles.
//!
//! Most triangles of a head cover one texel or none, so each lane has a triangle of its own. A texel is inside if it is
//! on the inner side of each edge (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988). That is worked out
//! from the texel, so two triangles get exactly opposite numbers for the edge that they share, and leave no crack.

use glam::Vec3A;

use super::{BORDER, Level, ShadowMap};
use crate::numeric::simd::*;

/// A triangle with more texels than this in its box would keep the other lanes waiting, so it is given all of them.
const MOST_TEXELS: f32 = 48.0;
/// So many texels are written at a time, which saves a branch for each.
const QUEUE: usize = 96;

/// Texels that are yet to be written.
struct Queue {
    indices: [i32; QUEUE + WIDEST],
    heights: [f32; QUEUE + WIDEST],
    length: usize,
}

pub(super) fn cast(maps: &mut [ShadowMap], points: &[Vec3A], triangles: &[[u32; 3]]) {
    let mut queues: Vec<Queue> = maps.iter().map(|_| Queue { indices: [0; _], heights: [0.0; _], length: 0 }).collect();
    vectorised!(simd => cast_all(simd, maps, &mut queues, points, triangles));
    queues.iter_mut().zip(maps).for_each(|(queue, map)| queue.write(&mut map.levels[0].0));
}

#[inline(always)]
fn cast_all<S: Simd>(simd: S, maps: &mut [ShadowMap], queues: &mut [Queue], points: &[Vec3A], triangles: &[[u32; 3]]) {
    for triangles in triangles.chunks(Floats::<S>::LEN) {
        let corners = Triples::corners(simd, |point| points[point as usize], triangles);
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        for (map, queue) in maps.iter_mut().zip(&mut *queues) {
            // What faces away from the light is behind something that faces it.
            let facing = normal.along(map.axes[2]).simd_gt(splat(simd, 0.0));
            if facing.any_true() {
                cast_on(simd, map, queue, &corners, facing);
            }
        }
    }
}

#[inline(always)]
fn cast_on<S: Simd>(simd: S, map: &mut ShadowMap, queue: &mut Queue, corners: &[Triples<S>; 3], facing: Flags<S>) {
    // Here the middles of the texels are at whole numbers.
    let shift = Triples::splat(simd, Vec3A::new(0.5, 0.5, 0.0));
    let mut corners = *corners;
    for corner in &mut corners {
        *corner = map.place(*corner) - shift;
    }
    let (level, [a, b, c]) = (&mut map.levels[0].0, corners);
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let (columns, rows) = (level.columns as f32, level.rows as f32);
    let (left, right) = (ceiling(simd, low.x, columns), ceiling(simd, high.x, columns));
    let (top, bottom) = (ceiling(simd, low.y, rows), ceiling(simd, high.y, rows));
    let texels = facing.select((right - left) * (bottom - top), splat(simd, 0.0));
    let is_large = texels.simd_gt(splat(simd, MOST_TEXELS));

    let (mut x, mut y, mut is_left) = (left, top, texels.simd_gt(splat(simd, 0.0)) & !is_large);
    while is_left.any_true() {
        queue.push(simd, level, &corners, [x, y], is_left);
        x += 1.0;
        let wraps = x.simd_ge(right);
        (x, y) = (wraps.select(left, x), wraps.select(y + 1.0, y));
        is_left &= y.simd_lt(bottom);
    }
    for lane in set_bits(is_large.to_bitmask()) {
        let mut own = corners;
        for corner in &mut own {
            *corner = Triples::splat(simd, corner.lane(lane));
        }
        let [left, right, top, bottom] = [left[lane], right[lane], top[lane], bottom[lane]];
        let across = Floats::<S>::from_fn(simd, |lane| lane as f32);
        for row in top as i32..bottom as i32 {
            for column in (left as i32..right as i32).step_by(Floats::<S>::LEN) {
                let x = across + column as f32;
                queue.push(simd, level, &own, [x, splat(simd, row as f32)], x.simd_lt(splat(simd, right)));
            }
        }
    }
}

impl Queue {
    /// Adds the texel of each lane that is `wanted`, if it is in the lane's triangle.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        simd: S,
        level: &mut Level,
        [a, b, c]: &[Triples<S>; 3],
        [x, y]: [Floats<S>; 2],
        wanted: Flags<S>,
    ) {
        let ([ax, bx, cx], [ay, by, cy]) = ([a.x - x, b.x - x, c.x - x], [a.y - y, b.y - y, c.y - y]);
        let shares = [bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx];
        let (sum, zero) = (shares[0] + shares[1] + shares[2], splat(simd, 0.0));
        let is_inside = wanted & shares[0].min(shares[1]).min(shares[2]).simd_ge(zero) & sum.simd_gt(zero);
        let height = a.z + (shares[1] * (b.z - a.z) + shares[2] * (c.z - a.z)) / sum;
        let index = whole::<S>((y + BORDER as f32) * level.stride() as f32 + x + BORDER as f32);
        index.compress(is_inside).store_slice(&mut self.indices[self.length..][..Floats::<S>::LEN]);
        store::<S>(height.compress(is_inside), &mut self.heights, self.length);
        self.length += is_inside.to_bitmask().count_ones() as usize;
        if self.length >= QUEUE {
            self.write(level);
        }
    }

    fn write(&mut self, level: &mut Level) {
        for (&index, &height) in self.indices.iter().zip(&self.heights).take(std::mem::take(&mut self.length)) {
            let held = &mut level.heights[index as usize];
            *held = if height > *held { height } else { *held };
        }
    }
}

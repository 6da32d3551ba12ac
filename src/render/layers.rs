//! Finds the nearest triangle at each sample of a band, from the nearest clusters to the furthest, so that most of a
//! head is passed over for being hidden.

use std::ops::Range;

use glam::{Vec2, Vec3A};

use super::camera::NEAR_Z;
use super::clusters::CLUSTER;
use super::raster::{ceiling, clip};
use super::samples::{BACK, Buffer, Mask, members, nearer, place};
use super::scene::Scene;
use super::sweep::Between;
use crate::numeric::simd::set_bits;

#[derive(Clone, Copy)]
pub(super) struct Cluster<'a> {
    triangles: &'a [u32],
    /// A bit for each of them that may still be seen.
    chosen: u64,
    /// In the picture, with the nearness as Z.
    low: Vec3A,
    high: Vec3A,
    /// Whether all its triangles are whole: none has holes or is cut by the near plane.
    is_plain: bool,
}

/// For each band of `rows`, the clusters of `triangles` that may touch it, nearest first.
pub(super) fn bin<'a>(scene: &Scene, triangles: &'a [u32], rows: usize) -> Vec<Vec<Cluster<'a>>> {
    let cluster = |triangles: &'a [u32]| {
        let (mut low, mut high, mut is_plain) = (Vec3A::MAX, Vec3A::MIN, true);
        for &triangle in triangles {
            let corners = scene.corners(triangle);
            let (a, b, c) = (scene.projected[corners[0]], scene.projected[corners[1]], scene.projected[corners[2]]);
            (low, high) = (low.min(a.min(b).min(c)), high.max(a.max(b).max(c)));
            if scene.needs_clipping(corners) {
                (low, high, is_plain) = (Vec3A::ZERO, scene.film.size().extend(f32::MAX).into(), false);
                break;
            }
        }
        is_plain &= !scene.look.has_holes || triangles.iter().all(|&t| !scene.look.finish(t).alpha_varies);
        let is_in_view = high.truncate().cmpge(Vec2::ZERO).all() && low.truncate().cmple(scene.film.size()).all();
        is_in_view.then_some(Cluster { triangles, chosen: (1 << triangles.len()) - 1, low, high, is_plain })
    };
    let clusters: Vec<Cluster> = triangles.chunks(CLUSTER).filter_map(cluster).collect();
    // The bits of a nearness, which is never negative, sort as it does.
    let key = |(index, cluster): (u64, &Cluster)| u64::from(!cluster.high.z.to_bits()) << 32 | index;
    let mut order: Vec<u64> = (0..).zip(&clusters).map(key).collect();
    order.sort_unstable();
    let count = (scene.film.height as usize).div_ceil(rows);
    let mut bands = vec![Vec::new(); count];
    for cluster in order.into_iter().map(|key| clusters[key as u32 as usize]) {
        let (first, end) = (ceiling(cluster.low.y / rows as f32, count), ceiling(cluster.high.y / rows as f32, count));
        bands[first.saturating_sub(1).min(end)..end].iter_mut().for_each(|band| band.push(cluster));
    }
    bands
}

/// The nearest of the `clusters` at each sample of some `rows`, and if it lies `between` layers, the clusters that may
/// have more behind that.
pub(super) fn nearest<'a>(
    scene: &Scene,
    rows: Range<usize>,
    clusters: &[Cluster<'a>],
    between: Option<Between>,
) -> (Buffer, Vec<Cluster<'a>>) {
    let mut buffer = Buffer::new(scene.film.width as usize, rows);
    let mut left = Vec::new();
    for cluster in clusters {
        let triangles = (cluster.triangles, cluster.chosen);
        let chosen = match cluster.is_plain {
            _ if cluster.is_behind(&buffer) => cluster.chosen,
            true => buffer.sweep(triangles, &scene.look.rig.model.triangles, &scene.projected, between),
            false => one_by_one(scene, &mut buffer, triangles, between),
        };
        left.extend((between.is_some() && chosen != 0).then_some(Cluster { chosen, ..*cluster }));
    }
    (buffer, left)
}

impl Cluster<'_> {
    pub fn is_behind(&self, buffer: &Buffer) -> bool {
        buffer.hides(self.low, self.high)
    }
}

/// As [`Buffer::sweep`], for triangles that have holes or are cut by the near plane.
fn one_by_one(scene: &Scene, buffer: &mut Buffer, (triangles, chosen): (&[u32], u64), between: Option<Between>) -> u64 {
    let (width, top) = (buffer.width as u32, buffer.rows.start as u32);
    for triangle in set_bits(chosen).map(|index| triangles[index]) {
        let corners = scene.corners(triangle);
        let [a, b, c] = corners.map(|v| scene.projected[v].truncate());
        let rank = if (b - a).perp_dot(c - a) > 0.0 { triangle | BACK } else { triangle };
        let has_holes = scene.look.finish(triangle).alpha_varies;
        for part in clip(corners.map(|v| scene.points[v].into()), NEAR_Z) {
            buffer.draw(rank, part.map(|point| scene.film.project(point.into())), |pixel, mut mask, nearness| {
                if let Some(Between { solid, peeled }) = between {
                    mask &= peeled.map_or(Mask::MAX, |last| nearer(last[pixel].nearness, nearness));
                    mask &= nearer(nearness, solid[pixel].nearness);
                }
                let corner = || Vec2::new((pixel as u32 % width) as f32, (top + pixel as u32 / width) as f32);
                let is_present = |&s: &usize| !has_holes || scene.is_present(triangle, corner() + place(s));
                members(mask).filter(is_present).fold(0, |mask, s| mask | 1 << s)
            });
        }
    }
    chosen
}

//! Roots lashes, brows and beards on the skin that carries them.

use rayon::prelude::*;

use super::{Head, Opening};
use crate::mesh::{Anchor, Nearest};
use crate::rig::Role;

/// Every follower point, and the place on the skin that it moves with.
pub(crate) fn bind_followers(head: &Head) -> Vec<(usize, Anchor)> {
    let Some(skin) = head.outer_skin() else { return Vec::new() };
    let bind = |island: Vec<u32>| {
        let points = island.into_iter().map(|point| point as usize);
        let points: Vec<usize> = points.filter(|&point| head.roles[point] == Role::Follower).collect();
        let lids = head.features.iter().flat_map(|features| &features.lids);
        let on_lids = lids.into_iter().find_map(|lids| lashes(head, &points, lids));
        let anchors = on_lids.unwrap_or_else(|| points.iter().map(|&point| skin.to(head.points()[point]).0).collect());
        points.into_iter().zip(anchors)
    };
    head.weld.islands().into_par_iter().flat_map_iter(bind).collect()
}

/// Roots on a lid's margin, if the piece grows from one. The tip of a lash may lie nearer to the brow or the cheek.
fn lashes(head: &Head, piece: &[usize], lids: &Opening) -> Option<Vec<Anchor>> {
    /// In half-widths of the eye: how near the edge a lash starts, and how far from it one can end.
    const ROOT: f32 = 0.2;
    const TIP: f32 = 1.3;
    /// A piece with this much of it nearer to one lid is all that lid's. Others, such as a tear line, go round both.
    const MOSTLY: f32 = 0.8;

    let positions = head.points();
    if piece.iter().any(|&point| positions[point].distance(lids.centre) > (1.0 + TIP) * lids.half_width) {
        return None;
    }
    let roots: Vec<[(Anchor, f32); 2]> = piece
        .iter()
        .map(|&point| lids.chains.each_ref().map(|chain| Anchor::on_chain(chain, positions, positions[point])))
        .collect();
    let distances = || roots.iter().map(|[upper, lower]| upper.1.min(lower.1) / lids.half_width);
    if !distances().any(|distance| distance < ROOT) || distances().any(|distance| distance > TIP) {
        return None;
    }
    let lower_share = roots.iter().filter(|[upper, lower]| lower.1 < upper.1).count() as f32 / roots.len() as f32;
    let is_lower =
        |[upper, lower]: &[(Anchor, f32); 2]| lower_share > MOSTLY || (lower_share > 1.0 - MOSTLY && lower.1 < upper.1);
    let margins = [1.0, -1.0].map(|up: f32| {
        let is_near = |&point: &u32| lids.distance[point as usize] < 0.5 * ROOT * lids.half_width;
        let is_on_lid = |&point: &u32| !lids.inside[point as usize] && lids.side[point as usize] * up >= 0.0;
        let margin = head.skin.triangles.iter().filter(|t| t.iter().any(is_near) && t.iter().all(is_on_lid));
        Nearest::new(positions, margin.copied())
    });
    let root = |(&point, on_edges): (&usize, &[(Anchor, f32); 2])| {
        let half = usize::from(is_lower(on_edges));
        margins[half].as_ref().map_or(on_edges[half].0, |margin| margin.to(positions[point]).0)
    };
    Some(piece.iter().zip(&roots).map(root).collect())
}

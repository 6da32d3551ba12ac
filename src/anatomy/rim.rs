//! Traces the edge of the mouth or of an eye: the chains of skin edges that run from corner to corner.

use glam::Vec3;

use super::{Aperture, Eyeball, Head, Opening, sided};
use crate::diag::{Diagnostic, Result};
use crate::mesh::smooth_normals;
use crate::numeric::bump;

/// A chain this far from its guide, in half-widths of the opening, costs double.
const STRAY: f32 = 0.08;

pub(super) const WRONG_ORDER: &str = "the corners of the mouth or of an eye are in the wrong order";

pub(super) fn trace_lips(head: &Head) -> Result<Opening> {
    /// What a point pays, in eye spacings, for facing wholly the wrong way. Shut lips lie closer than this.
    const WRONG_WAY: f32 = 0.03;

    let normals = smooth_normals(head.points(), &head.skin.triangles);
    let lip =
        |name: &str, up: f32| snap(head, name, |point| (normals[point].y * up).max(0.0) * WRONG_WAY * head.spacing);
    let corners = [snap(head, "mouth_corner_right", |_| 0.0), snap(head, "mouth_corner_left", |_| 0.0)];
    let middles = [lip("lip_upper", 1.0), lip("lip_lower", -1.0)];
    let corners = corners.map(|corner| fold(head, corner, middles).unwrap_or(corner));
    let chains = trace(head, corners, middles, |_, _| 1.0).ok_or_else(|| unparted(Aperture::Mouth))?;
    Opening::new(&head.skin, chains)
}

/// The point near a corner's landmark where the upper lip turns into the lower. A landmark a millimetre off is on one
/// lip or the other, and the jaw would tear the corner there.
fn fold(head: &Head, corner: u32, middles: [u32; 2]) -> Option<u32> {
    /// In eye spacings: how far in depth the way round may stray for twice the cost, and the fold be from the landmark.
    const DEPTH: f32 = 0.03;
    const FURTHEST: f32 = 0.08;

    let points = head.points();
    let at = points[corner as usize];
    let outward = (at.x - head.midline).signum();
    // Only the last of the way is held to the landmark's depth, since the lips curve forward from there.
    let toll = |point: usize| {
        let offset = (points[point] - at) / head.spacing;
        match (points[point].x - head.midline) * outward < -DEPTH * head.spacing {
            true => f32::INFINITY,
            false => 1.0 + (offset.z / DEPTH).powi(2) * bump(offset.x / (2.0 * FURTHEST)),
        }
    };
    let way = head.skin.path(middles[0], middles[1], toll)?;
    let turn = way
        .into_iter()
        .max_by(|&a, &b| (points[a as usize].x * outward).total_cmp(&(points[b as usize].x * outward)))?;
    (points[turn as usize].distance(at) < FURTHEST * head.spacing).then_some(turn)
}

/// A lid's margin is a rounded edge, so the chain is drawn to the line on it that bounds what is seen of the eye.
pub(super) fn trace_lids(head: &Head, side: usize, eye: &Eyeball) -> Result<Opening> {
    /// Each step of this size towards the other lid, in eyeball radii, makes a point `e` times cheaper.
    const KEENNESS: f32 = 0.025;
    /// And each step of this size off the eyeball makes it `e` times dearer. Of the margin's loops, which all bound the
    /// view about as well, the chain so keeps to the innermost and does not hop between them.
    const LIFT: f32 = 0.07;

    let at = |pair: &str| snap(head, &sided(pair, side), |_| 0.0);
    let corners = if side == 0 { [at("eye_inner"), at("eye_outer")] } else { [at("eye_outer"), at("eye_inner")] };
    let middles = [at("lid_upper"), at("lid_lower")];
    let fail = || unparted(Aperture::Eye(side));
    let rough = Opening::new(&head.skin, trace(head, corners, middles, |_, _| 1.0).ok_or_else(fail)?)?;
    let edges = rough.edges(head.points());
    let toll = |half: usize, point: usize| {
        let elevation = |at: Vec3| rough.elevation(at - eye.centre);
        let position = head.points()[point];
        let back = (elevation(position) - elevation(edges.at(half, rough.across[point]))) * [1.0, -1.0][half];
        let height = position.distance(eye.centre) / eye.radius - 1.0;
        let off_eye =
            if eye.reach > 0.0 { (height.min(0.0) / KEENNESS).powi(2) + (height / LIFT).min(3.0).exp() } else { 1.0 };
        // Skin bridges the lids at the tear duct, and over that the chain would be drawn to the other lid.
        let is_astray = rough.side[point] * [1.0, -1.0][half] < 0.0 && !corners.contains(&(point as u32));
        if is_astray { f32::INFINITY } else { (back / KEENNESS).clamp(-3.0, 6.0).exp() * off_eye }
    };
    let ends = rough.chains.each_ref().map(|chain| {
        let middle = |&point: &u32| rough.across[point as usize].abs();
        let start = chain.iter().min_by(|a, b| middle(a).total_cmp(&middle(b))).map_or(0, |&point| point as usize);
        (start, head.points()[start])
    });
    // The middles move too, straight across the margin, to the cheapest point near them.
    let middles = [0, 1].map(|half| {
        let cost = |point: usize| {
            let away = head.points()[point].distance(ends[half].1) / (2.0 * STRAY * rough.half_width);
            toll(half, point) * (1.0 + away.powi(4))
        };
        head.skin.best(cost).unwrap_or(ends[half].0) as u32
    });
    match trace(head, corners, middles, toll) {
        Some(chains) => Opening::new(&head.skin, chains),
        None => Ok(rough),
    }
}

fn snap(head: &Head, name: &str, penalty: impl Fn(usize) -> f32) -> u32 {
    let wanted = head.landmarks.get(name).copied().unwrap_or_default();
    head.skin.best(|point| head.points()[point].distance(wanted) + penalty(point)).unwrap_or(0) as u32
}

pub(super) fn unparted(aperture: Aperture) -> Diagnostic {
    let what = if matches!(aperture, Aperture::Mouth) { "lips" } else { "lids" };
    let [.., upper, lower] = aperture.landmarks();
    Diagnostic::error(format!("the {what} do not part: no two separate edges run through `{upper}` and `{lower}`"))
        .help(format!("put each landmark on its own edge; if the mesh joins the {what}, cut them apart"))
}

/// The upper and the lower chain, each held near the arc through its three points.
fn trace(
    head: &Head,
    corners: [u32; 2],
    middles: [u32; 2],
    toll: impl Fn(usize, usize) -> f32,
) -> Option<[Vec<u32>; 2]> {
    let points = head.points();
    let [from, to] = corners.map(|corner| points[corner as usize]);
    let share = |at: Vec3| (at - from).dot(to - from) / from.distance_squared(to);
    let mut barred = vec![false; points.len()];
    barred[middles[1] as usize] = true;
    let mut chains = [Vec::new(), Vec::new()];
    for (half, &middle) in middles.iter().enumerate() {
        let t = share(points[middle as usize]);
        if !(0.1..0.9).contains(&t) {
            return None;
        }
        let bulge = (points[middle as usize] - from.lerp(to, t)) / (t * (1.0 - t));
        let toll = |point: usize| {
            let t = share(points[point]).clamp(0.0, 1.0);
            let stray = points[point].distance(from.lerp(to, t) + bulge * t * (1.0 - t));
            let stray = stray / (STRAY * 0.5 * from.distance(to));
            if barred[point] { f32::INFINITY } else { toll(half, point) * (1.0 + stray * stray) }
        };
        let mut chain = head.skin.path(corners[0], middle, toll)?;
        let second = head.skin.path(middle, corners[1], toll)?;
        // Where both halves leave the middle by the same edges, it lies on a spur.
        let mut skip = 1;
        while chain.len() > 2 && second.get(skip) == chain.get(chain.len() - 2) {
            chain.pop();
            skip += 1;
        }
        chain.extend(&second[skip..]);
        barred[middles[1] as usize] = middles[0] == middles[1];
        // Barring the upper chain keeps the lower from crossing it, so the two make a simple ring.
        chain[1..chain.len() - 1].iter().for_each(|&point| barred[point as usize] = true);
        chains[half] = chain;
    }
    chains.iter().all(|chain| chain.len() > 2).then_some(chains)
}

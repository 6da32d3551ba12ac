//! Whether the mesh has a way in at the mouth or an eye.
//!
//! Two paths can be traced over any skin, so tracing does not tell an opening from a crease. An opening has a gap that
//! one can see into, a slit whose edges are open, or skin that turns in and runs on out of sight: a bag or a socket.

use std::collections::HashMap;

use glam::Vec3;

use super::guide::{AROUND, Guide};
use crate::mesh::{Nearest, Surface};

/// Lengths are in half-widths of the opening.
pub(super) struct WayIn {
    /// How deep one sees along most of the middle.
    pub gap: f32,
    /// The ends of the open edges of a slit, if there is one.
    slit: Vec<u32>,
    /// Each triangle that lies behind the arcs and is joined to them out of sight, with how far behind.
    depths: Vec<([u32; 3], f32)>,
}

impl WayIn {
    /// Looks between the arcs of `guide`, and `margin` above and below them.
    pub fn new(skin: &Surface, guide: &Guide, margin: f32) -> Self {
        /// The corners are left out, where the face itself turns away.
        const WIDEST: f32 = 0.8;
        /// How much further than the margin a lining may run up or down before it ends.
        const LINING: f32 = 0.5;
        /// Open edges that add up to less are a flaw in the mesh. A slit's two have 3.2 where they count.
        const SLIT: f32 = 1.5;

        let depth = |corners: &[u32], margin: f32| {
            let at = guide.local(corners.iter().map(|&p| skin.points[p as usize]).sum::<Vec3>() / corners.len() as f32);
            let [upper, lower] = [0, 1].map(|half| guide.local(guide.arcs.at(half, at.x)));
            let heights = upper.y.min(lower.y) - margin..=upper.y.max(lower.y) + margin;
            (at.x.abs() < WIDEST && heights.contains(&at.y)).then(|| upper.z.min(lower.z) - at.z)
        };
        let reached = reach_unseen(skin, guide, |point| depth(&[point as u32], margin).is_some());
        let is_reached = |corners: &[u32]| corners.iter().any(|&point| reached[point as usize]);
        let triangles: Vec<[u32; 3]> = skin.triangles.iter().copied().filter(|t| is_reached(t)).collect();
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|[a, b]| [a.min(b), a.max(b)]);
        let mut uses: HashMap<[u32; 2], usize> = HashMap::new();
        sides.clone().for_each(|edge| *uses.entry(edge).or_default() += 1);
        let is_open = |edge: &[u32; 2]| uses[edge] == 1 && is_reached(edge) && depth(edge, margin + LINING).is_some();
        let open: Vec<[u32; 2]> = sides.filter(is_open).collect();
        let length: f32 = open.iter().map(|&[a, b]| skin.points[a as usize].distance(skin.points[b as usize])).sum();
        let mut soundings = guide.soundings(&skin.points, &skin.triangles);
        soundings.sort_by(f32::total_cmp);
        Self {
            gap: soundings[soundings.len() / 2],
            slit: if length > SLIT * guide.half_width { open.concat() } else { Vec::new() },
            depths: triangles.iter().filter_map(|triangle| Some((*triangle, depth(triangle, margin)?))).collect(),
        }
    }

    pub fn is_deeper_than(&self, depth: f32) -> bool {
        self.gap > depth || !self.witnesses(depth).is_empty()
    }

    /// The points of a slit, and of skin that is more than `depth` deep.
    pub fn witnesses(&self, depth: f32) -> Vec<u32> {
        let deep = self.depths.iter().filter(|(_, own)| *own > depth).flat_map(|(triangle, _)| *triangle);
        self.slit.iter().copied().chain(deep).collect()
    }
}

/// The points that can be reached from the arcs over skin that is `between` them, or that other skin hides.
fn reach_unseen(skin: &Surface, guide: &Guide, between: impl Fn(usize) -> bool) -> Vec<bool> {
    /// In half-widths: a ray starts clear of its own point's triangles.
    const CLEAR: f32 = 0.01;

    let (cover, reach) =
        (Nearest::new(&skin.points, guide.near(&skin.points, &skin.triangles)), AROUND * guide.half_width);
    // The underside of the chin is hidden from the front alone.
    let ways = [guide.axes[2], (guide.axes[2] - guide.axes[1]).normalize()];
    let is_hidden = |at: Vec3| {
        let hits = |cover: &Nearest, way: Vec3| cover.cast(at + way * CLEAR * guide.half_width, way, 2.0 * reach);
        cover.as_ref().is_some_and(|cover| ways.iter().all(|&way| hits(cover, way).is_some()))
    };
    let (mut reached, mut tried) = (vec![false; skin.points.len()], vec![false; skin.points.len()]);
    let anchors = guide.on_skin(skin).unwrap_or_default();
    let mut open: Vec<usize> = anchors.iter().flatten().flat_map(|anchor| anchor.parts()).map(|part| part.0).collect();
    while let Some(point) = open.pop() {
        reached[point] = true;
        for next in skin.neighbours(point).filter(|&next| !std::mem::replace(&mut tried[next], true)) {
            let at = skin.points[next];
            open.extend((at.distance(guide.centre) < reach && (between(next) || is_hidden(at))).then_some(next));
        }
    }
    reached
}

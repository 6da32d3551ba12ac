//! A mouth or an eye that does not open. It has the fields of an [`Opening`], but they are smooth across it, so
//! whatever keeps to one lip or lid bends the skin and does not tear it.

use glam::Vec3;

use super::{Guide, Opening};
use crate::mesh::{Anchor, Surface};

/// Why a mouth or an eye does not open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Seal {
    /// One continuous skin runs over it.
    Joined,
    /// The lids lie together.
    Shut,
    /// There is a way in, but its edges could not be followed.
    Untraced,
}

impl Opening {
    /// `None` if there is no skin near the guide. Lengths are straight ones, since the mesh may be of any coarseness.
    pub fn sealed(skin: &Surface, guide: &Guide, seal: Seal) -> Option<Self> {
        /// In half-widths: how far above and below the parting one side gives way to the other.
        const BLEND: f32 = 0.35;
        /// No point is on an edge, where weights are pinned.
        const LEAST: f32 = 1e-3;

        let stations = guide.on_skin(skin)?;
        let chains = stations.each_ref().map(|anchors| {
            let nearest = |anchor: &Anchor| anchor.parts().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |p| p.0 as u32);
            let mut chain: Vec<u32> = anchors.iter().map(nearest).collect();
            chain.dedup();
            chain.resize(chain.len().max(2), chain[0]);
            chain
        });
        let fields = skin.points.iter().map(|&point| {
            let at = guide.local(point);
            let [upper, lower] = [0, 1].map(|half| guide.local(guide.arcs.at(half, at.x)));
            let height = at.y - upper.y.midpoint(lower.y);
            let side = height / height.hypot(BLEND + (at.x.abs() - 1.0).max(0.0));
            // A sculpted eye lies between the arcs and bulges from them, and all of it is held as the edges are.
            let (low, high) = (upper.min(lower), upper.max(lower) + Vec3::Z * 0.5 * (upper.y - lower.y).abs());
            (at.x, (side, at.distance(at.clamp(low, high)).max(LEAST) * guide.half_width))
        });
        let (across, (side, distance)): (Vec<f32>, (Vec<f32>, Vec<f32>)) = fields.unzip();
        Some(Self {
            seal: Some(seal),
            chains,
            centre: guide.centre,
            half_width: guide.half_width,
            axes: guide.axes,
            root: across.iter().map(|across| across.clamp(-1.0, 1.0)).collect(),
            across,
            distance,
            side,
            inside: vec![false; skin.points.len()],
            stations,
        })
    }

    pub fn is_sealed(&self) -> bool {
        self.seal.is_some()
    }
}

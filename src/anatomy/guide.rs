//! Where the landmarks say that the mouth or an eye is.

use glam::Vec3;

use super::{Profile, STATIONS};
use crate::mesh::{Anchor, Nearest, Surface};

/// Skin further from the middle than this, in half-widths, has no part in an opening.
pub(super) const AROUND: f32 = 3.0;

/// The two arcs from corner to corner through the middles of the lips or lids.
pub(crate) struct Guide {
    pub centre: Vec3,
    pub half_width: f32,
    /// From corner to corner, then up and forward at right angles to that.
    pub axes: [Vec3; 3],
    pub arcs: Profile,
}

impl Guide {
    /// `None` unless the first corner is at -X of the second.
    pub fn new([from, to]: [Vec3; 2], middles: [Vec3; 2]) -> Option<Self> {
        let along = (to - from).try_normalize().filter(|along| along.x > 0.0)?;
        let up = Vec3::Y.reject_from_normalized(along).normalize_or(Vec3::Y);
        let bulges = middles.map(|middle| {
            let t = ((middle - from).dot(along) / from.distance(to)).clamp(0.2, 0.8);
            (middle - from).reject_from_normalized(along) / (t * (1.0 - t))
        });
        let arcs = Profile::from_fn(|half, station| {
            let t = 0.5 + 0.5 * Profile::across(station);
            from.lerp(to, t) + bulges[half] * t * (1.0 - t)
        });
        let (centre, half_width) = (from.midpoint(to), 0.5 * from.distance(to));
        Some(Self { centre, half_width, axes: [along, up, along.cross(up)], arcs })
    }

    /// A position along each axis from the centre, in half-widths.
    pub fn local(&self, at: Vec3) -> Vec3 {
        Vec3::from_array(self.axes.map(|axis| (at - self.centre).dot(axis))) / self.half_width
    }

    /// How far apart the arcs' middles are in height, in half-widths.
    pub fn gap(&self) -> f32 {
        (self.arcs.at(0, 0.0) - self.arcs.at(1, 0.0)).dot(self.axes[1]) / self.half_width
    }

    /// The triangles that may reach the opening, however large they are.
    pub fn near(&self, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let is_near = |triangle: &&[u32; 3]| {
            let [a, b, c] = triangle.map(|point| points[point as usize]);
            a.distance(self.centre) < AROUND * self.half_width + a.distance(b).max(a.distance(c))
        };
        triangles.iter().filter(is_near).copied().collect()
    }

    /// The place on the skin at each station of each arc. `None` if there is no skin near.
    pub fn on_skin(&self, skin: &Surface) -> Option<[Vec<Anchor>; 2]> {
        let nearest = Nearest::new(&skin.points, self.near(&skin.points, &skin.triangles))?;
        Some(self.arcs.0.each_ref().map(|arc| arc.iter().map(|&at| nearest.to(at).0).collect()))
    }

    /// For some places along the middle, how far behind it a look from the front meets `triangles`, in half-widths.
    pub(super) fn soundings(&self, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f32> {
        let (part, reach) = (Nearest::new(points, self.near(points, triangles)), AROUND * self.half_width);
        let sounding = |station: usize| {
            let from = self.arcs.0[0][station].midpoint(self.arcs.0[1][station]) + self.axes[2] * reach;
            let hit = part.as_ref().and_then(|part| part.cast(from, -self.axes[2], 2.0 * reach));
            hit.map_or(f32::INFINITY, |hit| (hit - reach) / self.half_width)
        };
        (STATIONS / 4..=3 * STATIONS / 4).step_by(4).map(sounding).collect()
    }

    /// Whether most of the way along the middle, a look from the front meets `wanted` before `cover`.
    pub(super) fn shows(&self, points: &[Vec3], wanted: &[[u32; 3]], cover: &[[u32; 3]]) -> bool {
        let [wanted, cover] = [wanted, cover].map(|triangles| self.soundings(points, triangles));
        2 * wanted.iter().zip(&cover).filter(|(own, other)| own < other).count() > wanted.len()
    }
}

//! The step that takes the tip of the tongue somewhere: `tongue`.
//!
//! Lengths here are in half-widths of the mouth.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Clay;
use crate::anatomy::Opening;
use crate::mesh::Surface;
use crate::numeric::{fall, smoothstep};
use crate::rig::Role;
use crate::spec::Reach;

/// Back from the tip: how much of the tongue goes forward whole, and where the stretch behind that ends.
const BLADE: f32 = 0.3;
const ROOT: f32 = 2.9;
/// How far back from the tip it bends, when the tip is raised.
const CURL: f32 = 1.9;
/// A tongue that is joined to the gums comes free of them over this length.
const TETHER: f32 = 0.9;
/// Half the width of a tongue that is out, and the least and the most of half its thickness.
const WIDTH: f32 = 0.62;
const THICKNESS: [f32; 2] = [0.08, 0.22];
/// It narrows to fit over this length behind the teeth.
const FUNNEL: f32 = 1.0;
/// Its top passes this far over the lower teeth, and is back on its path this far past them.
const COVER: f32 = 0.16;
const HUMP: f32 = 0.5;

/// The gap between the lips, or between the rows of teeth.
struct Gate {
    middle: Vec3,
    height: f32,
}

impl Clay<'_> {
    /// Stretches the tongue from its root. Whatever passes the teeth is narrowed and flattened to fit the gap.
    pub(super) fn tongue(&mut self, mouth: &Opening, to: Reach, offset: Vec3, amount: f32) {
        let (head, size) = (self.bench.head, mouth.half_width);
        let tongue = Surface::new(head.points().to_vec(), head.triangles(|role| role == Role::Tongue));
        let Some(tip) = self.tip(&tongue, mouth) else { return };
        let (lips, teeth) = self.gates(mouth, tip);
        let (gate, target) = match to {
            Reach::Lips => (&lips, lips.middle),
            Reach::Teeth => (&teeth, teeth.middle + Vec3::Y * 0.5 * teeth.height),
        };
        let target = target + offset * self.unit;
        let (travel, out) = (target - tip, target.z - gate.middle.z);
        let section = Vec2::new(WIDTH * size, (0.5 * gate.height).clamp(THICKNESS[0] * size, THICKNESS[1] * size));
        let joined = head.weld.triangles.iter().filter(|t| t.iter().any(|&p| head.roles[p as usize] != Role::Tongue));
        let border: Vec<u32> = joined.flatten().copied().filter(|&point| tongue.has(point as usize)).collect();
        let from_border = tongue.distances(&border, |_| 1.0);
        let slope = self.slope(&tongue, tip, size);
        let root = tongue.used().map(|point| (tip.z - self.now[point].z) / size).fold(f32::EPSILON, f32::max).min(ROOT);
        // The lower teeth are hidden in the tongue while the jaw is shut, and must not stand out of it when it opens.
        let hump = (teeth.middle.y - 0.5 * teeth.height + COVER * size - gate.middle.y - section.y).max(0.0);
        for point in tongue.used() {
            let at = self.now[point];
            let (back, free) = ((tip.z - at.z) / size, smoothstep(0.0, TETHER * size, from_border[point]));
            let mut moved = at + travel.with_y(0.0) * smoothstep(root, BLADE.min(0.5 * root), back) * free;
            if out > 0.0 {
                let bend = ((moved.z - gate.middle.z).max(0.0) / out).powi(2);
                let path = gate.middle.xy().lerp(target.xy(), bend)
                    + Vec2::Y * hump * fall(0.0, HUMP, (moved.z - teeth.middle.z) / size);
                let across = (at.xy() - tip.xy() - Vec2::Y * slope * back * size) / section;
                let fitted = path + across.normalize_or_zero() * across.length().tanh() * section;
                let near = smoothstep(teeth.middle.z - FUNNEL * size, teeth.middle.z, moved.z);
                moved = moved.xy().lerp(fitted, near * free).extend(moved.z);
            } else {
                moved.y += travel.y * fall(0.0, CURL, back) * free;
            }
            self.now[point] = at.lerp(moved, amount);
        }
    }

    /// The middle of the tongue's foremost end.
    fn tip(&self, tongue: &Surface, mouth: &Opening) -> Option<Vec3> {
        const DEPTH: f32 = 0.08;

        let foremost = self.now[tongue.best(|point| -self.now[point].z)?].z;
        let end = tongue.used().map(|point| self.now[point]).filter(|at| at.z > foremost - DEPTH * mouth.half_width);
        Some(Vec3::new(mouth.centre.x, mid_height(end)?, foremost))
    }

    /// How much the middle of the tongue rises for each length back from its tip.
    fn slope(&self, tongue: &Surface, tip: Vec3, size: f32) -> f32 {
        const BETWEEN: [f32; 2] = [0.6, 1.2];

        let is_in_band = |at: &Vec3| (BETWEEN[0]..BETWEEN[1]).contains(&((tip.z - at.z) / size));
        let height = mid_height(tongue.used().map(|point| self.now[point]).filter(is_in_band));
        height.map_or(0.0, |height| (height - tip.y) / (BETWEEN[0].midpoint(BETWEEN[1]) * size))
    }

    /// The lips, then the teeth. With no teeth, theirs is the lips' gap, halfway back to the tongue.
    fn gates(&self, mouth: &Opening, tip: Vec3) -> (Gate, Gate) {
        let between = |[upper, lower]: [Vec3; 2]| Gate {
            middle: upper.with_y(upper.y.midpoint(lower.y)),
            height: upper.y - lower.y,
        };
        let edges = mouth.edges(&self.now);
        let lips = [(0, f32::min as fn(f32, f32) -> f32), (1, f32::max)].map(|(half, nearer)| {
            let edge = edges.at(half, 0.0);
            edge.with_y(self.lip_outline(mouth, half).iter().flatten().map(|at| at.y).fold(edge.y, nearer))
        });
        let teeth = [(Role::TeethUpper, lips[0]), (Role::TeethLower, lips[1])]
            .map(|(row, lip)| self.incisal_edge(mouth, row).unwrap_or(lip.with_z(lip.z.midpoint(tip.z))));
        (between(lips), between(teeth))
    }
}

/// Halfway between the lowest and the highest.
fn mid_height(places: impl Iterator<Item = Vec3>) -> Option<f32> {
    let range = places.map(|at| (at.y, at.y)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    range.map(|(low, high)| low.midpoint(high))
}

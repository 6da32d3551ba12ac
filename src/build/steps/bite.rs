//! The step that puts the lower lip on the upper teeth: `bite`.
//!
//! Lengths here are in half-widths of the mouth.

use glam::{Vec2, Vec3};

use super::Clay;
use crate::anatomy::{LipSection, Lips, Opening, Profile};
use crate::mesh::Planes;
use crate::numeric::fall;
use crate::rig::Role;

/// The front teeth lie within this of the midline, and within this of the foremost.
const INCISORS: f32 = 0.3;
const FRONT: f32 = 0.35;

impl Clay<'_> {
    /// The biting edge of a row's front teeth as it is now, on the midline. `None` if the head has no such row.
    pub(super) fn incisal_edge(&self, mouth: &Opening, row: Role) -> Option<Vec3> {
        const CUTS: usize = 6;

        let (size, up) = (mouth.half_width, if row == Role::TeethUpper { 1.0 } else { -1.0 });
        let planes = Planes {
            origin: Vec3::X * (mouth.centre.x - INCISORS * size),
            normal: Vec3::X,
            spacing: 2.0 * INCISORS * size / (CUTS - 1) as f32,
            count: CUTS,
            axes: [Vec3::Z, Vec3::Y],
        };
        let cuts = planes.cut(&self.now, &self.bench.head.triangles(|role| role == row));
        let outline: Vec<Vec2> = cuts.into_iter().flatten().flatten().collect();
        let foremost = outline.iter().map(|at| at.x).reduce(f32::max)?;
        let front = outline.into_iter().filter(|at| at.x > foremost - FRONT * size);
        front.min_by(|a, b| (a.y * up).total_cmp(&(b.y * up))).map(|at| Vec3::new(mouth.centre.x, at.y, at.x))
    }

    /// Draws the lower lip back under the upper incisors, and up until it touches them.
    pub(super) fn bite(&mut self, mouth: &Opening, amount: f32) {
        /// The teeth rest this far behind the crest of the lip, and press into it by this much.
        const BEHIND_CREST: f32 = 0.06;
        const PRESSED: f32 = 0.012;
        /// A lip does not quite go as far as its edge is taken, so it is measured again.
        const ROUNDS: usize = 3;

        let Some(edge) = self.incisal_edge(mouth, Role::TeethUpper) else { return };
        let (lips, size, before) = (Lips::new(&self.bench.head.skin, mouth), mouth.half_width, self.now.clone());
        for _ in 0..ROUNDS {
            let sections = lips.sections(&self.now);
            let middle = &sections[sections.len() / 2];
            let Some(crest) = crest(middle) else { break };
            let seat = crest.x - BEHIND_CREST * size;
            let top = height_at(middle, seat).unwrap_or(crest.y);
            let by = Vec3::new(0.0, edge.y + PRESSED * size - top, edge.z - seat);
            let travel =
                |half: usize, station: usize| by * half as f32 * fall(0.25, 1.3, Profile::across(station).abs());
            let tapered = |half, station| travel(half, station) * (1.0 - Profile::across(station).powi(6));
            self.move_lips(mouth, &Profile::from_fn(tapered), 0.1);
        }
        self.now.iter_mut().zip(before).for_each(|(now, before)| *now = before.lerp(*now, amount));
    }
}

/// The highest place on the lower lip.
fn crest(section: &LipSection) -> Option<Vec2> {
    section.lips[1].iter().flatten().copied().max_by(|a, b| a.y.total_cmp(&b.y))
}

/// The top of the lower lip at a depth.
fn height_at(section: &LipSection, depth: f32) -> Option<f32> {
    let spanning = section.lips[1].iter().filter(|[a, b]| (a.x <= depth) != (b.x <= depth));
    spanning.map(|[a, b]| a.y + (b.y - a.y) * (depth - a.x) / (b.x - a.x)).reduce(f32::max)
}

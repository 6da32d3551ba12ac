//! The step that puts the lower lip on the upper teeth, `bite`, and the outlines of lips and teeth that it reads.
//!
//! Lengths here are in half-widths of the mouth. An outline has X forward and Y up.

use glam::{Vec2, Vec3};

use super::Clay;
use crate::anatomy::{Opening, Profile};
use crate::mesh::{Planes, Segment};
use crate::numeric::fall;
use crate::rig::Role;

/// The middle incisors lie within this of the midline, and their crowns within this of their foremost point.
const INCISORS: f32 = 0.25;
const CROWN: f32 = 0.35;
/// Along the skin, past the red of a lip.
const LIP: f32 = 0.9;

impl Clay<'_> {
    /// Draws the lower lip back under the upper incisors, and up until it touches them.
    pub(super) fn bite(&mut self, mouth: &Opening, amount: f32) {
        /// The teeth press into the lip by this much, about 0.2 mm.
        const PRESSED: f32 = 0.01;
        /// Along the skin: how much of the lip moves whole, and where its pull ends, short of the chin.
        const WHOLE: f32 = 0.4;
        const REACH: f32 = 1.6;
        /// A lip does not go quite as far as its edge is taken, so it is measured again.
        const ROUNDS: usize = 3;

        let Some(edge) = self.incisal_edge(mouth, Role::TeethUpper) else { return };
        let before = self.now.clone();
        for _ in 0..ROUNDS {
            let Some(seat) = seat(&self.lip_outline(mouth, 1), mouth.half_width) else { break };
            let by = Vec3::new(0.0, edge.y + PRESSED * mouth.half_width - seat.y, edge.z - seat.x);
            let share = |across: f32| fall(0.25, 1.5, across.abs()) * (1.0 - across.powi(6));
            let travel = Profile::from_fn(|half, station| [Vec3::ZERO, by * share(Profile::across(station))][half]);
            self.displace(|point, _| mouth.spread(&travel, point, |_, at| fall(WHOLE, REACH, at)));
        }
        self.now.iter_mut().zip(before).for_each(|(now, before)| *now = before.lerp(*now, amount));
    }

    /// The biting edge of a row's front teeth as it is now, on the midline. `None` if the head has no such row.
    pub(super) fn incisal_edge(&self, mouth: &Opening, row: Role) -> Option<Vec3> {
        // The midline itself runs between two teeth.
        let teeth = self.bench.head.triangles(|role| role == row);
        let cuts = [-1.0, -0.6, 0.6, 1.0].into_iter().flat_map(|x| self.outline(mouth, &teeth, x * INCISORS));
        let outline: Vec<Vec2> = cuts.flatten().collect();
        let foremost = outline.iter().map(|at| at.x).reduce(f32::max)?;
        let crowns = outline.into_iter().filter(|at| at.x > foremost - CROWN * mouth.half_width);
        let up = if row == Role::TeethUpper { 1.0 } else { -1.0 };
        crowns.min_by(|a, b| (a.y * up).total_cmp(&(b.y * up))).map(|at| Vec3::new(mouth.centre.x, at.y, at.x))
    }

    /// The upper (0) or the lower (1) lip as it is now, under the middle incisors.
    pub(super) fn lip_outline(&self, mouth: &Opening, half: usize) -> Vec<Segment> {
        let on_lip = |&point: &u32| {
            mouth.distance[point as usize] < LIP * mouth.half_width && (mouth.side[point as usize] < 0.0) == (half == 1)
        };
        let lip: Vec<_> = self.bench.head.skin.triangles.iter().filter(|t| t.iter().all(on_lip)).copied().collect();
        self.outline(mouth, &lip, 0.6 * INCISORS)
    }

    fn outline(&self, mouth: &Opening, triangles: &[[u32; 3]], across: f32) -> Vec<Segment> {
        let origin = Vec3::X * (mouth.centre.x + across * mouth.half_width);
        let plane = Planes { origin, normal: Vec3::X, spacing: mouth.half_width, count: 1, axes: [Vec3::Z, Vec3::Y] };
        plane.cut(&self.now, triangles).concat()
    }
}

/// Where the teeth come to rest on a lower lip: on its wet side, just under its crest.
fn seat(lip: &[Segment], size: f32) -> Option<Vec2> {
    const UNDER_CREST: f32 = 0.04;

    let crest = lip.iter().flatten().copied().max_by(|a, b| a.y.total_cmp(&b.y))?;
    let level = crest.y - UNDER_CREST * size;
    let spanning = lip.iter().filter(|[a, b]| (a.y <= level) != (b.y <= level));
    let places = spanning.map(|[a, b]| a.lerp(*b, (level - a.y) / (b.y - a.y)));
    Some(places.filter(|at| at.x < crest.x).max_by(|a, b| a.x.total_cmp(&b.x)).unwrap_or(crest))
}

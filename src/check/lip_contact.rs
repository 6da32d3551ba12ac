//! What teeth and a tongue do to the edge of a lip, which stands edge on to them.

use glam::Vec3;

use super::subject::Subject;
use super::tree::Fitted;
use crate::mesh::Anchor;
use crate::rig::Role;

/// How far from its edge, along the skin, the red of a lip goes.
const RED_MM: f32 = 10.0;
/// Lip and tongue are both soft, so the tongue may be this far to a side of a lip's edge, or into it.
const SOFT_MM: f32 = 3.0;
/// A lip wraps this far round the teeth that it is pressed against.
const PRESSED_MM: f32 = 1.5;
/// Skin is the edge of a lip if it faces the other lip within 53 degrees.
const EDGE_ON: f32 = 0.6;
/// A tooth has come out of a lip if it is still there this far on, and within `TAPER_MM` of as far forward.
const TIP_MM: f32 = 1.0;
const TAPER_MM: f32 = 3.0;

/// For the upper and the lower lip: the way to the other, and its own teeth.
const WAYS: [Vec3; 2] = [Vec3::NEG_Y, Vec3::Y];
const TEETH: [Role; 2] = [Role::TeethUpper, Role::TeethLower];

pub(super) struct LipContact {
    /// For each point of the red of a lip, whether that is the upper (0) or the lower, and the place on its edge.
    edges: Vec<Option<(usize, Anchor)>>,
    roles: Vec<Role>,
    mm: f32,
}

impl LipContact {
    pub fn new(subject: &Subject<'_>) -> Self {
        let (mouth, points) = (&subject.mouth, subject.points());
        let edge = |point: usize| {
            let is_red = mouth.distance[point] < RED_MM * subject.mm && mouth.across[point].abs() < 1.0;
            let half = usize::from(mouth.side[point] < 0.0);
            (is_red && subject.head.skin.has(point) && !mouth.is_sealed())
                .then(|| (half, Anchor::on_chain(&mouth.chains[half], points, points[point]).0))
        };
        Self { edges: (0..points.len()).map(edge).collect(), roles: subject.head.roles.clone(), mm: subject.mm }
    }

    /// Whether the tongue is between the lips where a point of one is, and so only lies on it.
    pub fn has_tongue_between(&self, solid: &Fitted<'_>, skin: &[Vec3], point: usize) -> bool {
        self.edges[point].is_some_and(|(half, edge)| {
            let starts =
                [0.0, -1.0, 1.0].map(|aside| edge.read(skin) + (Vec3::X * aside - WAYS[half]) * SOFT_MM * self.mm);
            let meets = |from| solid.cast(from, WAYS[half], |hit| self.roles[hit.triangle[0] as usize] == Role::Tongue);
            starts.into_iter().any(meets)
        })
    }

    /// If a spot on the edge of a lip has gone back through its own teeth: a place just before the tips that have come
    /// out, how many millimetres it has gone too far, and the teeth.
    pub fn impaled(
        &self,
        solid: &Fitted<'_>,
        point: usize,
        at: Vec3,
        [normal, outward]: [Vec3; 2],
    ) -> Option<(Vec3, f32, Role)> {
        let (half, _) = self.edges[point].filter(|&(half, _)| normal.dot(WAYS[half]) > EDGE_ON)?;
        let is_own = |triangle: [u32; 3]| self.roles[triangle[0] as usize] == TEETH[half];
        let mut front = 0.0_f32;
        solid.cast(at, outward, |hit| {
            front = if hit.leaves && is_own(hit.triangle) { front.max(hit.distance) } else { front };
            false
        });
        let depth = Some(front / self.mm - PRESSED_MM).filter(|&depth| depth > 0.0)?;
        let tip = at + outward * (front + TIP_MM * self.mm) + WAYS[half] * TIP_MM * self.mm;
        let is_out =
            solid.cast(tip, -outward, |hit| is_own(hit.triangle) && hit.distance < (TIP_MM + TAPER_MM) * self.mm);
        is_out.then_some((tip, depth, TEETH[half]))
    }
}

//! The chin and the jaw's hinge, from the head's outline.

use glam::{Vec2, Vec3};

use super::Front;
use super::relief::{highest, steps};

impl Front {
    /// The level at which the face ends and the neck is seen, going down the middle from `from`.
    pub(super) fn bottom(&self, from: f32) -> f32 {
        const LOWEST: f32 = -3.1;
        /// Behind the eyes' centres by this much, it is the neck. A mouth is as deep, but something comes after it.
        const NECK: f32 = -0.15;
        const GAPE: f32 = 0.35;

        let is_neck = |y: f32| self.relief.depth(Vec2::Y * y) < NECK;
        steps(from, LOWEST, Self::STEP).find(|&y| steps(y, y - GAPE, 0.05).all(is_neck)).unwrap_or(LOWEST)
    }

    /// The point under the lips that stands furthest out, downward and forward alike.
    pub(super) fn chin(&mut self, lip: Vec3) -> Vec3 {
        /// It is this far under the lips, as shares of their distance under the eyes. An adult's is 0.6.
        const UNDER: [f32; 2] = [0.25, 1.0];
        /// A step back as deep as this ends the face, though a chest may stand further out than the chin.
        const STEP_BACK: f32 = 0.45;

        let lowest = self.bottom(lip.y).max(lip.y * (1.0 + UNDER[1]));
        let first = (lip.y * (1.0 + UNDER[0])).max(lip.y.midpoint(lowest));
        let seen = steps(first, lowest, Self::STEP).map_while(|y| self.relief.at(Vec2::Y * y));
        let front = self.relief.depth(Vec2::Y * first);
        match highest(seen.take_while(|at| at.z > front - STEP_BACK), |at| at.z - at.y) {
            Some((chin, _)) if chin.y > lip.y * (1.0 + UNDER[1]) + 2.0 * Self::STEP => chin,
            _ => {
                self.doubt("chin", "the face runs on into the body, so the chin is put where one usually is");
                self.on_skin(Vec2::Y * (1.55 * lip.y).max(lowest))
            }
        }
    }

    /// Halfway down to the lips, and a third of the way from the eyes to the back of the skull. That is where the jaw
    /// of the ICT FaceKit turns, and it is just before the ear.
    pub(super) fn hinge(&self, lips: f32) -> Vec3 {
        const SHARE: f32 = 0.345;
        /// A mask has no back to go by, and a bun or a crown is no skull.
        const SKULLS: std::ops::Range<f32> = 1.7..3.4;
        const USUAL: f32 = 2.65;

        let points = self.skin.used().map(|point| self.skin.points[point]);
        let back = points.filter(|at| at.y.abs() < 0.3 && at.x.abs() < 0.7).map(|at| -at.z).fold(0.0, f32::max);
        Vec3::new(0.0, 0.5 * lips, -SHARE * if SKULLS.contains(&back) { back } else { USUAL })
    }
}

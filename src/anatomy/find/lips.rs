//! The lips' parting and the corners of the mouth.
//!
//! Down the middle of a face, each place that is seen lies next to the last, along the skin as well as in space. At
//! lips that part it does not: however tightly they are shut, the way from one to the other goes round a corner.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Front;
use super::relief::{highest, steps};

const STEP: f32 = Front::STEP;
/// From just under a cartoon's eyes to the end of a muzzle.
const LEVELS: [f32; 2] = [-0.35, -2.6];
/// Where an average adult's lips meet, and how wide they are from the middle.
const USUAL: Vec2 = Vec2::new(0.39, -1.1);

pub(super) struct Lips {
    /// Upper, then lower.
    pub middles: [Vec3; 2],
    /// Left, then right.
    pub corners: [Vec3; 2],
    pub do_part: bool,
}

impl Front {
    pub(super) fn lips(&mut self) -> Lips {
        /// A centimetre and a half. Shapes are made for a mouth at rest, and the rows of teeth are told apart by the bite.
        const AGAPE: f32 = 0.25;

        if let Some(lips) = self.parted() {
            if lips.middles[0].y - lips.middles[1].y > AGAPE {
                self.doubt("teeth", "the mouth is wide open at rest, so the bite that tells the rows apart is unclear");
            }
            return lips;
        }
        let creased = self.creased();
        let why = match creased {
            Some(_) => "the lips do not part, so the mouth is taken to be the deepest crease under the nose",
            None => "there is no sign of a mouth, so it is put where one usually is",
        };
        self.doubt("lip_upper", why);
        creased.unwrap_or_else(|| {
            let level = USUAL.y.max(0.65 * self.bottom(LEVELS[0]));
            let corners = [1.0, -1.0].map(|side| self.on_skin(Vec2::new(side * USUAL.x, level)));
            Lips { middles: [self.on_skin(Vec2::Y * level); 2], corners, do_part: false }
        })
    }

    fn parted(&self) -> Option<Lips> {
        /// The way round is at least this much longer than the way across.
        const LEAST_DETOUR: f32 = 0.08;
        /// Lips are never this far behind the eyes' centres, but the gap over a collar is.
        const NECK: f32 = -0.3;

        let seen = self.midline();
        let points = &self.skin.points;
        let from_top = self.skin.distances(&[seen.first()?.1], |_| 1.0);
        let detour = |[above, below]: &[(Vec3, u32); 2]| {
            let [a, b] = [above.1, below.1].map(|point| point as usize);
            (from_top[b] - from_top[a]).abs() - points[a].distance(points[b])
        };
        let mut gaps: Vec<[(Vec3, u32); 2]> = seen.array_windows().copied().collect();
        gaps.retain(|gap| detour(gap) > LEAST_DETOUR && detour(gap).is_finite() && gap[0].0.z.min(gap[1].0.z) > NECK);
        gaps.sort_by(|a, b| detour(b).total_cmp(&detour(a)));
        gaps.into_iter().take(4).find_map(|[upper, lower]| {
            let [left, right] = [1.0, -1.0].map(|side| self.corner([upper.1, lower.1], side));
            Some(Lips { middles: [upper.0, lower.0], corners: [left?, right?], do_part: true })
        })
    }

    /// What is seen down the middle, with the nearest point to each, but for what is seen through an open mouth.
    fn midline(&self) -> Vec<(Vec3, u32)> {
        /// This far behind both the lip above and the lip below, within a gape of either, is inside the mouth.
        const INSIDE: f32 = 0.2;
        const GAPE: f32 = 0.85;

        let seen: Vec<_> = steps(LEVELS[0], LEVELS[1], STEP).filter_map(|y| self.relief.hit(Vec2::Y * y)).collect();
        let is_outside = |&(index, &(at, _)): &(usize, &(Vec3, usize))| {
            let overhangs = |(other, _): &(Vec3, usize)| other.z > at.z + INSIDE && (other.y - at.y).abs() < GAPE;
            !(seen[..index].iter().any(overhangs) && seen[index..].iter().any(overhangs))
        };
        let nearest = |(_, &(at, triangle)): (usize, &(Vec3, usize))| {
            let corners = self.skin.triangles[triangle];
            Some((at, highest(corners, |&point| -self.skin.points[point as usize].distance(at))?.0))
        };
        seen.iter().enumerate().filter(is_outside).filter_map(nearest).collect()
    }

    /// Where the way from one lip to the other turns back, on one side, and then on to the end of the crease there.
    fn corner(&self, lips: [u32; 2], side: f32) -> Option<Vec3> {
        /// Hidden this deep, the way costs double, which keeps it from a short cut through a shallow mouth.
        const HIDDEN: f32 = 0.05;
        const NARROWEST: f32 = 0.08;
        /// The crease runs on at most this share of the mouth's half-width.
        const CREASE: f32 = 0.07;
        const GROOVE: f32 = 0.025;

        let points = &self.skin.points;
        let start = lips.map(|point| points[point as usize].x * side);
        let toll = |point: usize| {
            let at = points[point];
            let front =
                [-0.03, 0.0, 0.03].map(|up| self.relief.depth(at.xy() + Vec2::Y * up)).into_iter().fold(at.z, f32::max);
            if at.x * side < start[0].min(start[1]).min(0.0) - 0.02 {
                f32::INFINITY
            } else {
                1.0 + (front - at.z) / HIDDEN
            }
        };
        let way = self.skin.path(lips[0], lips[1], toll)?;
        let (turn, width) = highest(way.into_iter().map(|point| points[point as usize]), |at| at.x * side)?;
        if width < NARROWEST.max(start[0].max(start[1]) + 0.03) {
            return None;
        }
        // The way may turn just inside the mouth, above or below the crease that is seen.
        let levels =
            steps(turn.y - 3.0 * GROOVE, turn.y + 3.0 * GROOVE, STEP).map(|y| Vec2::new(turn.x - side * STEP, y));
        let (start, _) = highest(levels, |&at| self.relief.groove(at, GROOVE) - 0.05 * (at.y - turn.y).abs())?;
        let end = self.crease_from(start, side, GROOVE, STEP + CREASE * width);
        Some(Some(self.on_skin(end)).filter(|end| end.distance(turn) < 0.5 * width).unwrap_or(turn))
    }

    /// Follows a groove that is about `half_height` wide sideways, until it fades or has gone `furthest`.
    fn crease_from(&self, from: Vec2, side: f32, half_height: f32, furthest: f32) -> Vec2 {
        /// It has ended where it is this shallow, as a share of `half_height`.
        const FADED: f32 = 0.15;

        let mut at = from;
        for _ in steps(STEP, furthest, STEP) {
            let next = [0.0, -STEP, STEP].map(|up| at + Vec2::new(side * STEP, up));
            match highest(next, |&at| self.relief.groove(at, half_height)) {
                Some((next, depth)) if depth > FADED * half_height => at = next,
                _ => break,
            }
        }
        at
    }

    /// The sharpest groove with a lip on either side of it. Under the nose and over the chin there is only one.
    fn creased(&self) -> Option<Lips> {
        const LIP: f32 = 0.06;
        const SHALLOWEST: f32 = 0.006;

        let depth = |&y: &f32| {
            let between_lips = |at: Vec2, lip: f32| {
                let [below, here, above] = [-lip, 0.0, lip].map(|up| self.relief.depth(at + Vec2::Y * up));
                (below.min(above) - here).max(0.0)
            };
            // A cartoon's mouth may be a pit that is wider than lips are thick.
            let each = [-0.05, 0.0, 0.05].map(|x| Vec2::new(x, y)).map(|at| {
                let depth = between_lips(at, LIP).max(0.5 * between_lips(at, 2.0 * LIP));
                depth.midpoint(0.5 * self.relief.groove(at, 0.5 * LIP).max(0.0))
            });
            let depth = each.iter().sum::<f32>() / 3.0 * (-((y - USUAL.y) / 0.45).powi(2)).exp().max(0.4);
            if depth.is_finite() { depth } else { 0.0 }
        };
        let lowest = (self.bottom(LEVELS[0]) + 2.0 * LIP).min(-0.6);
        let (level, _) = highest(steps(-0.6, lowest, STEP), depth).filter(|&(_, depth)| depth > SHALLOWEST)?;
        let corners = [1.0, -1.0].map(|side| {
            let end = self.crease_from(Vec2::Y * level, side, 0.6 * LIP, 1.3 * USUAL.x);
            self.on_skin(end.with_x(side * end.x.abs().max(0.08)))
        });
        Some(Lips { middles: [self.on_skin(Vec2::Y * level); 2], corners, do_part: false })
    }
}

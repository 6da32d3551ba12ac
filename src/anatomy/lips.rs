//! How deep the lips have sunk into each other, measured in cross-sections from corner to corner.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};

use super::Opening;
use crate::mesh::{Planes, Segment, Surface, bounds, from_right_to_left};

/// The triangles of the upper and of the lower lip.
pub(crate) struct Lips {
    pub triangles: [Vec<[u32; 3]>; 2],
    corners: [usize; 2],
}

/// One cross-section, with X forward and Y up.
pub(crate) struct LipSection {
    /// From -1 to 1 between the posed corners.
    pub across: f32,
    /// The upper lip, then the lower.
    pub lips: [Vec<Segment>; 2],
}

impl Lips {
    pub const SECTIONS: usize = 17;
    /// Nearer the corners than this the two lips are one fold, which has no depth to measure.
    const WIDEST: f32 = 0.8;

    pub fn new(skin: &Surface, mouth: &Opening) -> Self {
        /// In half-widths of the mouth: past the red of the lips, in front and behind.
        const REACH: f32 = 0.9;

        let triangles = [1.0, -1.0].map(|sign| {
            let on_lip =
                |&p: &u32| mouth.distance[p as usize] < REACH * mouth.half_width && mouth.side[p as usize] * sign > 0.0;
            from_right_to_left(&skin.points, skin.triangles.iter().filter(|t| t.iter().all(on_lip)).copied().collect())
        });
        let chain = &mouth.chains[0];
        Self { triangles, corners: [chain[0] as usize, chain[chain.len() - 1] as usize] }
    }

    /// Every point that the sections read, some more than once.
    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.triangles.iter().flatten().flatten().copied().chain(self.corners.map(|corner| corner as u32))
    }

    /// How far a position lies between the posed corners, from -1 to 1.
    pub fn across(&self, points: &[Vec3], position: Vec3) -> f32 {
        let [from, to] = self.corners.map(|corner| points[corner].x);
        2.0 * (position.x - from) / (to - from).max(f32::EPSILON) - 1.0
    }

    pub fn sections(&self, points: &[Vec3]) -> Vec<LipSection> {
        let [from, to] = self.corners.map(|corner| points[corner]);
        let step = 2.0 * Self::WIDEST / (Self::SECTIONS - 1) as f32;
        let planes = Planes {
            origin: from.lerp(to, 0.5 - 0.5 * Self::WIDEST),
            normal: Vec3::X,
            spacing: (0.5 * step * (to.x - from.x)).max(f32::EPSILON),
            count: Self::SECTIONS,
            axes: [Vec3::Z, Vec3::Y],
        };
        let [upper, lower] = self.triangles.each_ref().map(|triangles| planes.cut(points, triangles));
        let sections = upper.into_iter().zip(lower).enumerate();
        sections.map(|(i, lips)| LipSection { across: i as f32 * step - Self::WIDEST, lips: lips.into() }).collect()
    }
}

impl LipSection {
    /// The height of the upper (0) lip's lowest point, or of the lower (1) lip's highest.
    pub fn tip(&self, half: usize) -> Option<f32> {
        self.lips[half].iter().flatten().map(|end| end.y).reduce([f32::min, f32::max][half])
    }

    /// The heights that both lips reach: from the bottom of the upper to the top of the lower.
    fn shared_heights(&self) -> RangeInclusive<f32> {
        let [upper, lower] = &self.lips;
        bounds(upper)[0].y..=bounds(lower)[1].y
    }

    /// Whether the outlines of the two lips meet.
    pub fn crosses(&self) -> bool {
        let ([upper, lower], (bottom, top)) = (&self.lips, self.shared_heights().into_inner());
        if bottom > top {
            return false;
        }
        let high: Vec<Segment> = lower.iter().filter(|[a, b]| a.y.max(b.y) >= bottom).copied().collect();
        upper.iter().filter(|[a, b]| a.y.min(b.y) <= top).any(|&a| high.iter().any(|&b| intersect(a, b)))
    }

    /// How far the deepest point of either lip is inside the other. One lip tucked behind the other gives 0.
    pub fn depth(&self) -> f32 {
        let ([upper, lower], shared) = (&self.lips, self.shared_heights());
        let sunk = |lip: &[Segment], other: &[Segment], towards: f32| {
            let ends = lip.iter().map(|segment| segment[0]).filter(|end| shared.contains(&end.y));
            ends.filter(|&end| winding(other, end, towards) != 0).fold(0.0, |deepest, end| {
                // Most are no deeper than one before them, which the first segment that is as near tells.
                let farther = |least: f32, &s: &Segment| Some(least.min(distance(s, end))).filter(|&d| d > deepest);
                other.iter().try_fold(f32::MAX, farther).filter(|_| surrounds(other, end)).unwrap_or(deepest)
            })
        };
        if self.crosses() { sunk(lower, upper, -1.0).max(sunk(upper, lower, 1.0)) } else { 0.0 }
    }
}

/// The signed count of segments met by a ray up (1) or down (-1). A lip's outline is open at its root, so the ray
/// goes the other way.
fn winding(outline: &[Segment], from: Vec2, towards: f32) -> i32 {
    let crossing = |&[a, b]: &Segment| {
        let spans = (a.x <= from.x) != (b.x <= from.x);
        let ahead = || (a.y + (b.y - a.y) * (from.x - a.x) / (b.x - a.x) - from.y) * towards > 0.0;
        if spans && ahead() { if a.x < b.x { 1 } else { -1 } } else { 0 }
    };
    outline.iter().map(crossing).sum()
}

/// Whether an open outline goes more than halfway round a point. A ray alone may have slipped in at its open end.
fn surrounds(outline: &[Segment], point: Vec2) -> bool {
    let angle = |&[a, b]: &Segment| (a - point).perp_dot(b - point).atan2((a - point).dot(b - point));
    outline.iter().map(angle).sum::<f32>().abs() > std::f32::consts::PI
}

fn distance([a, b]: Segment, point: Vec2) -> f32 {
    let t = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
    point.distance(a.lerp(b, t.clamp(0.0, 1.0)))
}

fn intersect(a: Segment, b: Segment) -> bool {
    let straddles = |[from, to]: Segment, ends: Segment| {
        let is_left = |end: Vec2| (to - from).perp_dot(end - from) > 0.0;
        is_left(ends[0]) != is_left(ends[1])
    };
    straddles(a, b) && straddles(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A lip of radius 5 whose tip is at `tip`, and which runs off up (1) or down (-1).
    fn lip(tip: Vec2, root: f32) -> Vec<Segment> {
        let round = (0..=16).map(|i| Vec2::from_angle(i as f32 * std::f32::consts::PI / 16.0) * Vec2::new(5.0, -5.0));
        let outline = [Vec2::new(5.0, 15.0)].into_iter().chain(round).chain([Vec2::new(-5.0, 15.0)]);
        let outline: Vec<Vec2> = outline.map(|p| tip + Vec2::new(p.x, (p.y + 5.0) * root)).collect();
        outline.windows(2).map(|pair| [pair[0], pair[1]]).collect()
    }

    fn depth(lower_tip: Vec2) -> f32 {
        LipSection { across: 0.0, lips: [lip(Vec2::ZERO, 1.0), lip(lower_tip, -1.0)] }.depth()
    }

    #[test]
    fn depth_is_how_far_one_lip_is_inside_the_other() {
        approx::assert_abs_diff_eq!(depth(Vec2::new(0.01, 2.0)), 2.0, epsilon = 0.05);
        assert_eq!(depth(Vec2::new(0.0, -0.1)), 0.0);
    }

    #[test]
    fn a_lip_tucked_behind_the_other_has_no_depth() {
        assert_eq!(depth(Vec2::new(-10.5, 8.0)), 0.0);
    }
}

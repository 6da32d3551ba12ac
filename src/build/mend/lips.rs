//! Parts lips that have run into each other, until they just touch.
//!
//! In each upright section the lips are slid apart along one direction, the same from corner to corner: up and down
//! for lips that are pressed together, and slanted for one that is tucked behind the other.

use glam::{Vec2, Vec3};

use super::flesh::{Contact, Flesh, worst};
use super::{Clay, Press};
use crate::anatomy::{Head, LipSection, Lips, Opening};
use crate::mesh::{Anchor, Planes, Segment};
use crate::numeric::smoothstep;

const SECTIONS: usize = 19;
/// The last sections are this share of the way to the corners. They are only kept from gaping.
const WIDEST: f32 = 0.9;
/// Lips are left this deep in each other, so that no slit shows between their facets.
const OVERLAP_MM: f32 = 0.15;
const TOLERANCE_MM: f32 = 0.1;
/// Lips with less of a gap are all but shut, and must open no further.
const SHUT_MM: f32 = 2.5;
/// The push has halved at the edge of the red, and ends at the nose and the chin. A deep one spreads further.
const REACH_MM: f32 = 28.0;
const REACH_PER_DEPTH: f32 = 3.5;
/// Degrees forward from upright.
const SLANTS: [f32; 7] = [0.0, 20.0, -20.0, 40.0, -40.0, 60.0, -60.0];
const ROUNDS: usize = 8;

pub(super) struct Parting<'a> {
    mouth: &'a Opening,
    lips: Lips,
    /// The points of the upper lip and of the lower.
    points: [Vec<u32>; 2],
    skin: Vec<usize>,
    /// How much each point is of the upper lip. It eases towards the corners, which would tear.
    upper: Vec<f32>,
    depths_at_rest: Vec<f32>,
    mm: f32,
}

impl<'a> Parting<'a> {
    pub fn new(head: &Head, mouth: &'a Opening, mm: f32) -> Self {
        let lips = Lips::new(&head.skin, mouth);
        let points = lips.triangles.each_ref().map(|triangles| super::corners(triangles));
        let upper = mouth.side.iter().map(|&side| smoothstep(-0.55, 0.55, side)).collect();
        let skin = head.skin.used().collect();
        let mut parting = Self { mouth, lips, points, skin, upper, depths_at_rest: Vec::new(), mm };
        parting.depths_at_rest = parting.sections(head.points()).iter().map(|(_, section)| section.depth()).collect();
        parting
    }

    pub fn mend(&self, clay: &mut Clay) {
        let start = self.sections(&clay.now);
        let cost = |degrees: &f32| {
            let sunk = start.iter().enumerate().map(|(i, (_, section))| self.sunk(i, section, slanted(*degrees)));
            // A slant moves the lips out of their plane, which shows more.
            sunk.map(|depth| depth.max(0.0).powi(2)).sum::<f32>() * (1.0 + (degrees / 45.0).powi(2))
        };
        let costs = SLANTS.map(|degrees| (cost(&degrees), degrees));
        let way = slanted(costs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1));
        let gaps: Vec<f32> = start.iter().map(|(_, section)| gap(section)).collect();
        let push = Vec3::new(0.0, way.y, way.x);
        for round in 0..ROUNDS {
            let contacts = self.contacts(&clay.now, way, &gaps);
            if round == 0 {
                clay.presses = contacts.iter().filter_map(|c| Press::of(c, push, Vec3::X.cross(push))).collect();
            }
            if !clay.goes_on(worst(&contacts), TOLERANCE_MM * self.mm) {
                return;
            }
            let reach = (REACH_MM * self.mm).max(REACH_PER_DEPTH * clay.depth);
            let flesh = Flesh { points: &self.skin, reach, bodies: Some((&self.upper, 0.5)) };
            flesh.solve(&clay.now, &contacts).into_iter().for_each(|(point, by)| clay.now[point] += push * by);
        }
    }

    /// Each with its X.
    fn sections(&self, points: &[Vec3]) -> Vec<(f32, LipSection)> {
        let chain = &self.mouth.chains[0];
        let [from, to] = [chain[0], chain[chain.len() - 1]].map(|corner| points[corner as usize].x);
        let (half, step) = (0.5 * (to - from), 2.0 * WIDEST / (SECTIONS - 1) as f32);
        let (first, spacing) = (from + half * (1.0 - WIDEST), (half * step).max(f32::EPSILON));
        let planes =
            Planes { origin: Vec3::X * first, normal: Vec3::X, spacing, count: SECTIONS, axes: [Vec3::Z, Vec3::Y] };
        let [upper, lower] = self.lips.triangles.each_ref().map(|triangles| planes.cut(points, triangles));
        let section = |(i, lips): (usize, (_, _))| {
            (first + spacing * i as f32, LipSection { across: step * i as f32 - WIDEST, lips: lips.into() })
        };
        upper.into_iter().zip(lower).enumerate().map(section).collect()
    }

    /// How far the lips of a section must part along `way`. It is negative if they need not.
    fn sunk(&self, index: usize, section: &LipSection, way: Vec2) -> f32 {
        if index == 0 || index == SECTIONS - 1 || !section.crosses() {
            return f32::MIN;
        }
        overlap(section, way).map_or(f32::MIN, |(depth, _)| depth - self.depths_at_rest[index] - OVERLAP_MM * self.mm)
    }

    /// `gaps` are those that were seen from the front before anything moved.
    fn contacts(&self, points: &[Vec3], way: Vec2, gaps: &[f32]) -> Vec<Contact> {
        let contact = |(index, (x, section)): (usize, &(f32, LipSection))| {
            let [pushed, against] = [0, 1].map(|half| &self.points[half]);
            let (_, places) = overlap(section, way)?;
            let nearest = |lip: &[u32], place: Vec2| {
                let away = |point: &&u32| points[**point as usize].distance_squared(Vec3::new(*x, place.y, place.x));
                lip.iter().min_by(|a, b| away(a).total_cmp(&away(b))).map(|&point| Anchor::between(point, point, 0.0))
            };
            let least = self.sunk(index, section, way);
            let room = (gaps[index].max(-0.5 * OVERLAP_MM * self.mm) - gap(section)) / way.y;
            let most = if gaps[index] < SHUT_MM * self.mm { room.max(least) } else { f32::MAX };
            Some(Contact { pushed: nearest(pushed, places[0])?, against: nearest(against, places[1]), least, most })
        };
        self.sections(points).iter().enumerate().filter_map(contact).collect()
    }
}

/// In a section's axes.
fn slanted(degrees: f32) -> Vec2 {
    degrees.to_radians().sin_cos().into()
}

/// What is seen between the lips from the front.
fn gap(section: &LipSection) -> f32 {
    section.tip(0).zip(section.tip(1)).map_or(f32::MAX, |(upper, lower)| upper - lower)
}

/// How far the upper lip must go along `way` to be all past the lower, and the two places that are the last to pass.
fn overlap(section: &LipSection, way: Vec2) -> Option<(f32, [Vec2; 2])> {
    let meet = |end: Vec2, &[a, b]: &Segment| {
        let [from, to] = [a, b].map(|other| way.perp_dot(other - end));
        ((from < 0.0) != (to < 0.0)).then(|| a.lerp(b, from / (from - to)))
    };
    let [upper, lower] = &section.lips;
    let down = upper.iter().flat_map(|own| lower.iter().filter_map(|other| Some([own[0], meet(own[0], other)?])));
    let up = lower.iter().flat_map(|own| upper.iter().filter_map(|other| Some([meet(own[0], other)?, own[0]])));
    down.chain(up).map(|places| ((places[1] - places[0]).dot(way), places)).max_by(|a, b| a.0.total_cmp(&b.0))
}

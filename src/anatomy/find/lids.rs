//! The corners and lids of an eye, from the outline of what shows between them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Front;
use super::place::Place;
use super::relief::{Relief, highest, steps};
use super::scene::Scene;
use crate::anatomy::sided;

const STEP: f32 = Front::STEP;

/// One upright strip of the opening.
#[derive(Clone, Copy)]
struct Strip {
    x: f32,
    top: f32,
    bottom: f32,
}

impl Strip {
    fn height(&self) -> f32 {
        self.top - self.bottom
    }

    fn middle(&self) -> Vec2 {
        Vec2::new(self.x, self.top.midpoint(self.bottom))
    }
}

impl Front {
    /// The inner and outer corner, and the middles of the upper and lower lid.
    pub(super) fn lids(&mut self, scene: &Scene<'_>, place: &Place, side: usize) -> [Vec3; 4] {
        /// Where they are on an average face, from the middle of the eye.
        const USUAL: [Vec2; 4] =
            [Vec2::new(-0.21, -0.05), Vec2::new(0.21, -0.03), Vec2::new(0.0, 0.05), Vec2::new(0.0, -0.09)];
        /// An empty socket is at least this far behind the skin above and below it.
        const HOLLOW: f32 = 0.2;

        let outward = [1.0, -1.0][side];
        let to_face = place.to_face();
        let eye = place.eyes.and_then(|eyes| highest(eyes, |eye| to_face.transform_point3(eye.centre).x * outward));
        let eye = eye.map(|(eye, _)| (eye, to_face.transform_point3(eye.centre), eye.radius / place.spacing));
        let (centre, radius) = eye.map_or((Vec3::X * 0.5 * outward, 0.22), |(_, centre, radius)| (centre, radius));
        let reach = (1.3 * radius).clamp(0.3, 0.48);
        let piece = eye.map(|(eye, ..)| {
            let window = [centre.xy() - reach, centre.xy() + reach].map(|corner| (corner / STEP).round() * STEP);
            Relief::new(&scene.islands[eye.island].triangles, |point| self.skin.points[point as usize], window, STEP)
        });
        let is_open = |at: Vec2| {
            let skin = self.relief.depth(at);
            let around = [-reach, reach].map(|up| self.relief.depth(at + Vec2::Y * up));
            let is_hollow = skin < centre.z.min(around[0].min(around[1]) - HOLLOW);
            is_hollow || piece.as_ref().is_some_and(|piece| piece.depth(at) > skin)
        };
        let mut strips = outline(is_open, centre.xy(), reach);
        if side == 1 {
            strips.reverse();
        }
        if strips.len() as f32 * STEP < 0.5 * radius.min(0.22) {
            let why = "the eye is shut or is one surface with its lids, so its corners and lids are a guess";
            self.doubt(sided("eye_inner", side), why);
            return USUAL.map(|at| self.on_skin(centre.xy() + at * Vec2::new(outward, 1.0)));
        }
        // Just outside the opening, a ray may graze the margin and meet the lining behind it.
        let beside = |at: Vec2, way: Vec2| {
            let seen = (1..4).map(|cells| self.on_skin(at + way * STEP * cells as f32));
            highest(seen, |seen| seen.z - 3.0 * (seen.xy() - at).dot(way)).map_or(centre, |best| best.0)
        };
        let [inner, middle, outer] = [0, strips.len() / 2, strips.len() - 1].map(|strip| strips[strip]);
        [
            self.tear_duct(&strips).unwrap_or_else(|| beside(inner.middle(), Vec2::NEG_X * outward)),
            beside(outer.middle(), Vec2::X * outward),
            beside(Vec2::new(middle.x, middle.top), Vec2::Y),
            beside(Vec2::new(middle.x, middle.bottom), Vec2::NEG_Y),
        ]
    }

    /// Where the lids would meet, if the opening ends bluntly at flesh that lies in a groove between them.
    fn tear_duct(&self, strips: &[Strip]) -> Option<Vec3> {
        /// As shares of the opening's width: where the lids' slopes are read, and the longest that a duct is.
        const READ_AT: [f32; 2] = [0.08, 0.2];
        const LONGEST: f32 = 0.14;

        let width = strips.len() as f32 * STEP;
        let [near, far] = READ_AT.map(|share| strips[(share * strips.len() as f32) as usize]);
        let closing = ((far.height() - near.height()) / (width * (READ_AT[1] - READ_AT[0]))).max(1e-3);
        let length = (near.height() / closing - READ_AT[0] * width).min(LONGEST * width);
        let is_almond = strips[strips.len() / 2].height() < 0.65 * width;
        if length < STEP || !is_almond {
            return None;
        }
        // The groove is followed from the opening, since a duct may slant up or down.
        let inward = (strips[0].x - far.x).signum();
        let (mut at, mut depth) = (strips[0].middle(), 0.0);
        for _ in steps(STEP, length, STEP) {
            let next = [-STEP, 0.0, STEP].map(|up| at + Vec2::new(inward * STEP, 0.6 * up));
            let (next, groove) = highest(next, |&at| self.relief.groove(at, 0.12 * width))?;
            (at, depth) = (next, depth + groove);
        }
        (depth > 0.0).then(|| self.on_skin(at))
    }
}

/// The opening that is tallest near `centre`, from -X to +X.
fn outline(is_open: impl Fn(Vec2) -> bool, centre: Vec2, reach: f32) -> Vec<Strip> {
    let tallest = |x: f32, beside: Option<Strip>| {
        let cells: Vec<(f32, bool)> =
            steps(centre.y - reach, centre.y + reach, STEP).map(|y| (y, is_open(Vec2::new(x, y)))).collect();
        let runs = cells.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
        let strips = runs.map(|run| Strip { x, bottom: run[0].0, top: run[run.len() - 1].0 });
        let touches =
            |strip: &Strip| beside.is_none_or(|b| strip.bottom <= b.top + STEP && strip.top >= b.bottom - STEP);
        highest(strips.filter(touches), Strip::height).map(|best| best.0)
    };
    let middle = steps(centre.x - 0.3 * reach, centre.x + 0.3 * reach, STEP).filter_map(|x| tallest(x, None));
    let Some((start, _)) = highest(middle, Strip::height) else { return Vec::new() };
    let [mut strips, after] = [-STEP, STEP].map(|step| {
        let next = |last: &Strip| tallest(last.x + step, Some(*last)).filter(|next| (next.x - centre.x).abs() < reach);
        std::iter::successors(Some(start), next).collect::<Vec<_>>()
    });
    strips.reverse();
    strips.extend(&after[1..]);
    strips
}

//! `blink-open`: some of the eyeball can still be seen with the blink at 1.
//!
//! It is judged by sight and not by the lids' edges, which are what the build used to close them.

use glam::Vec3;

use crate::anatomy::Aperture;
use crate::check::Mark;
use crate::check::gauge::{Gauge, Meter, Reading};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::skyline::Front;
use crate::check::subject::{SIDES, Subject};
use crate::check::zone::{Patch, Zone};
use crate::mesh::{Planes, Segment, from_right_to_left};

pub(super) const RULE: Rule = Rule {
    name: "blink-open",
    // Of what is seen at rest: a slit about 0.1 mm high from corner to corner.
    limit: 1.0,
    unit: "%",
    help: "end the blink, or a corrective for the mix, with `{ close_lids = {} }`; or fade the other control",
    method: Method::Search(gauges),
};

/// Degrees above the front. A lid that hangs in front of the other hides the gap from some of them only.
const PITCHES: [f32; 3] = [0.0, 15.0, -15.0];
/// Across and up the eyeball: about 1 mm and 0.05 mm, since what is left open is a level slit.
const SECTIONS: usize = 25;
const ROWS: usize = 512;
/// Skin this far from the eyeball may be lifted over it by a sneer and a squint, and must then be there to hide it.
const AROUND_MM: f32 = 18.0;
/// In half-widths of the eye, along the skin from its edge.
const LID_REACH: f32 = 0.4;

struct BlinkOpen {
    side: usize,
    blink: usize,
    /// The eyeball, then the skin.
    triangles: [Vec<[u32; 3]>; 2],
    zones: [Zone; 2],
    /// The eyeball and the lids. Skin further off can only hide more.
    near: Zone,
    planes: Planes,
    radius: f32,
    mark: Mark,
    at_rest: [usize; PITCHES.len()],
}

fn gauges<'a>(subject: &'a Subject<'a>, _: f32) -> Gauges<'a> {
    let gauge = |side: usize| {
        subject.opens(Aperture::Eye(side))?;
        let blink = subject.rig.logic.check.blink[side];
        let blink = blink.ok_or_else(|| match subject.rig.logic.check.blink {
            [None, None] => "the rig has no blink: `blink = \"NAME\"` under [check] names its control".into(),
            _ => format!("the rig has no blink for the {} eye", SIDES[side]),
        })?;
        let (eye, triangles) = (&subject.face.eyes[side], subject.eye(side, AROUND_MM)?);
        let triangles = triangles.map(|triangles| from_right_to_left(subject.points(), triangles));
        let spacing = 2.0 * eye.radius / SECTIONS as f32;
        let origin = eye.centre - Vec3::X * (eye.radius - 0.5 * spacing);
        let planes = Planes { origin, normal: Vec3::X, spacing, count: SECTIONS, axes: [Vec3::Z, Vec3::Y] };
        let zones = triangles.each_ref().map(|triangles| Zone::of(subject, triangles));
        let lids = &subject.lids[side];
        let on_lids = zones[1].points().filter(|&point| lids.distance[point] < LID_REACH * lids.half_width);
        let near = Zone::new(subject, on_lids.map(|point| point as u32).chain(triangles[0].concat()));
        let edges = lids.edges(subject.points());
        let mark = Mark { at: edges.at(1, 0.0), view: Vec3::Z, radius: lids.half_width };
        let mut gauge =
            BlinkOpen { mark, near, side, blink, triangles, zones, planes, radius: eye.radius, at_rest: [0; 3] };
        gauge.at_rest = gauge.seen(&gauge.fronts(subject.points()), subject.points());
        if gauge.at_rest.contains(&0) {
            return Err(format!("the {} eye is shut at rest", SIDES[side]));
        }
        Ok(Box::new(gauge) as _)
    };
    vec![gauge(0), gauge(1)]
}

impl BlinkOpen {
    /// The eyeball's front in each section, for each pitch.
    fn fronts(&self, points: &[Vec3]) -> [Vec<Front>; PITCHES.len()] {
        let sections = self.planes.cut(points, &self.triangles[0]);
        PITCHES.map(|pitch| {
            let mut fronts = vec![Front::new(ROWS); sections.len()];
            fronts.iter_mut().zip(&sections).for_each(|(front, ball)| self.draw(front, ball, pitch));
            fronts
        })
    }

    /// For each pitch, how many pixels show the eyeball, with the skin at some `points`.
    fn seen(&self, ball: &[Vec<Front>; PITCHES.len()], points: &[Vec3]) -> [usize; PITCHES.len()] {
        let (sections, mut front) = (self.planes.cut(points, &self.triangles[1]), Front::new(ROWS));
        std::array::from_fn(|pitch| {
            let pixels = ball[pitch].iter().zip(&sections).map(|(ball, skin)| {
                self.draw(&mut front, skin, PITCHES[pitch]);
                ball.rows_before(&front)
            });
            pixels.sum()
        })
    }

    fn draw(&self, front: &mut Front, outline: &[Segment], pitch: f32) {
        front.draw(outline, -self.radius..self.radius, pitch.to_radians());
    }
}

impl Gauge for BlinkOpen {
    fn zones(&self) -> Vec<&Zone> {
        vec![&self.near]
    }

    fn held(&self) -> Option<usize> {
        Some(self.blink)
    }

    fn meter(&self) -> Meter<'_> {
        let (mut ball, mut skin, mut fronts) = (Patch::default(), Patch::default(), Default::default());
        Box::new(move |driven| {
            // Few poses turn the eye.
            if self.zones[0].pose(driven, &mut ball) {
                fronts = self.fronts(&ball.points);
            }
            self.zones[1].pose(driven, &mut skin);
            let seen = self.seen(&fronts, &skin.points).into_iter().zip(self.at_rest);
            let value = seen.map(|(now, at_rest)| 100.0 * now as f32 / at_rest as f32).fold(0.0, f32::max);
            Reading { value, shows: true, part: "", mark: self.mark }
        })
    }

    fn is_coarse(&self) -> bool {
        true
    }

    fn site(&self) -> &'static str {
        SIDES[self.side]
    }

    fn describe(&self, _: &Reading, amount: &str) -> String {
        format!("the blink leaves {amount} of the {} eye in view", SIDES[self.side])
    }
}

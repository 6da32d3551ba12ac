//! `lips-cross`: the lips sink into each other, or one comes out through the other.
//!
//! Two shapes that each bring the lips together do it twice when they are mixed. One lip tucked behind the other is
//! no fault.

use glam::Vec3;

use crate::anatomy::{Aperture, LipSection, Lips, Opening, STATIONS};
use crate::check::Mark;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::skyline::Skyline;
use crate::check::subject::Subject;
use crate::check::zone::{Patch, Zone};

pub(super) const RULE: Rule = Rule {
    name: "lips-cross",
    // Real lips flatten against each other by about this much, which a mesh can only show by overlapping.
    limit: 1.0,
    unit: "mm",
    help: "end the shape, or a corrective for the mix, with `{ part_lips = {} }`; or add a limit",
    method: Method::Search(gauges),
};

/// A strip of one lip this high that is seen through the other is a line that the eye catches.
const SHOWING_MM: f32 = 0.5;
/// Edges that have passed each other by the height of a lip's red have swallowed it, which shows with no such strip.
const SWALLOWED_MM: f32 = 10.0;
const ROWS: usize = 128;

struct LipsCross<'a> {
    lips: Lips,
    mouth: &'a Opening,
    zone: Zone,
    /// For each section, its [`sunk_and_emerged`] at rest.
    at_rest: Vec<[f32; 2]>,
    limit: f32,
    mm: f32,
}

fn gauges<'a>(subject: &'a Subject<'a>, limit: f32) -> Gauges<'a> {
    if let Err(why) = subject.opens(Aperture::Mouth) {
        return vec![Err(why)];
    }
    let (mouth, lips) = (&subject.mouth, Lips::new(&subject.head.skin, &subject.mouth));
    let sections = lips.sections(subject.points());
    if sections.iter().all(|section| section.lips.iter().any(Vec::is_empty)) {
        return vec![Err("the mesh is too coarse round the mouth to have lips".into())];
    }
    let zone = Zone::new(subject, lips.points().chain(mouth.chains.concat()));
    let at_rest = sections.iter().map(|section| sunk_and_emerged(section, &mut Skyline::new(ROWS))).collect();
    vec![Ok(Box::new(LipsCross { lips, mouth, zone, at_rest, limit, mm: subject.mm }))]
}

/// How deep one lip is in the other, and how much of it has come out on the far side. Thin lips that pass right
/// through each other have little of the first.
fn sunk_and_emerged(section: &LipSection, skyline: &mut Skyline) -> [f32; 2] {
    let [upper, lower] = &section.lips;
    if section.crosses() { [section.depth(), skyline.misordered([upper, lower])] } else { [0.0; 2] }
}

impl Gauge for LipsCross<'_> {
    fn zones(&self) -> Vec<&Zone> {
        vec![&self.zone]
    }

    fn meter(&self) -> Meter<'_> {
        let (mut patch, mut skyline) = (Patch::default(), Skyline::new(ROWS));
        Box::new(move |driven| {
            self.zone.pose(driven, &mut patch);
            // Each with how far across the mouth it is.
            let mut worst = [(0.0_f32, 0.0); 2];
            for (section, at_rest) in self.lips.sections(&patch.points).iter().zip(&self.at_rest) {
                let now = sunk_and_emerged(section, &mut skyline);
                let now = [0, 1].map(|i| ((now[i] - at_rest[i]) / self.mm, section.across));
                worst = [0, 1].map(|i| if now[i].0 > worst[i].0 { now[i] } else { worst[i] });
            }
            let [sunk, emerged] = worst;
            let value = sunk.0.max(emerged.0);
            if value <= self.limit {
                return Reading { value, ..Reading::default() };
            }
            let edges = self.mouth.edges(&patch.points);
            let is_swallowed = (0..STATIONS).any(|i| edges.0[1][i].y - edges.0[0][i].y > SWALLOWED_MM * self.mm);
            let across = if emerged.0 > SHOWING_MM { emerged.1 } else { sunk.1 };
            let at = edges.at(0, across).midpoint(edges.at(1, across));
            let mark = Mark { at, view: Vec3::Z, radius: 0.4 * self.mouth.half_width };
            Reading { value, shows: emerged.0 > SHOWING_MM || is_swallowed, part: "", mark }
        })
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        let overlap =
            |section: &LipSection| section.tip(1).zip(section.tip(0)).map_or(0.0, |(lower, upper)| lower - upper);
        self.lips.sections(&self.zone.posed(driven)).iter().map(|section| overlap(section) / self.mm).collect()
    }

    fn describe(&self, reading: &Reading, amount: &str) -> String {
        match reading.shows {
            true => format!("the lips pass {amount} through each other"),
            false => format!("the lips sink {amount} into each other"),
        }
    }
}

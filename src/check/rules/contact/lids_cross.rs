//! `lids-cross`: the edge of the upper lid goes past that of the lower.
//!
//! A blink on top of a squint or a downward look closes the same gap twice.

use glam::Vec3;

use crate::anatomy::{Aperture, Opening, Profile, STATIONS};
use crate::check::Mark;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::skyline::Skyline;
use crate::check::subject::{SIDES, Subject};
use crate::check::zone::{Patch, Zone};
use crate::mesh::{Planes, from_right_to_left};
use crate::rig::Eye;

pub(super) const RULE: Rule = Rule {
    name: "lids-cross",
    // Shut lids must overlap a little, or the eye shows between their facets.
    limit: 0.5,
    unit: "mm",
    help: "give the mix a corrective with `{ close_lids = {} }`, or fade one control by the other in [limits]",
    method: Method::Search(gauges),
};

/// Nearer the corners than this share of the way, the edges run backward and have no height to compare.
const WIDEST: f32 = 0.8;
/// In half-widths of the eye along the skin: as far as either lid could come out through the other.
const LID_REACH: f32 = 0.9;
/// A strip of one lid this high that is seen through the other is a line that the eye catches.
const SHOWING_MM: f32 = 0.3;
/// An edge that has gone past the whole height of the lower lid is in the cheek, which shows with no such strip.
const SWALLOWED_MM: f32 = 6.0;
const SECTIONS: usize = 9;
const ROWS: usize = 128;

struct LidsCross<'a> {
    side: usize,
    eye: &'a Eye,
    lids: &'a Opening,
    /// The outer skin of the upper lid, then of the lower.
    triangles: [Vec<[u32; 3]>; 2],
    /// The edges decide the value, and the rest of the lids only whether it shows.
    edge_zone: Zone,
    lid_zone: Zone,
    at_rest: [f32; STATIONS],
    limit: f32,
    mm: f32,
}

fn gauges<'a>(subject: &'a Subject<'a>, limit: f32) -> Gauges<'a> {
    let gauge = |side: usize| {
        subject.opens(Aperture::Eye(side))?;
        let (eye, lids) = (&subject.face.eyes[side], &subject.lids[side]);
        let triangles = [1.0, -1.0].map(|sign| {
            let on_lid = |p: usize| lids.distance[p] < LID_REACH * lids.half_width && lids.side[p] * sign > 0.0;
            let triangles =
                subject.opaque(|point| subject.head.skin.has(point) && !lids.inside[point] && on_lid(point));
            from_right_to_left(subject.points(), triangles)
        });
        let (edge_zone, lid_zone) = (Zone::new(subject, lids.chains.concat()), Zone::of(subject, &triangles.concat()));
        let at_rest = overshoots(lids, subject.points(), eye.centre).map(|overshoot| overshoot.max(0.0));
        Ok(Box::new(LidsCross { side, eye, lids, triangles, edge_zone, lid_zone, at_rest, limit, mm: subject.mm }) as _)
    };
    vec![gauge(0), gauge(1)]
}

/// At each station, the arc about the eye's centre by which the upper edge is below the lower.
fn overshoots(lids: &Opening, points: &[Vec3], centre: Vec3) -> [f32; STATIONS] {
    let edges = lids.edges(points);
    std::array::from_fn(|station| {
        let [upper, lower] = [0, 1].map(|half| edges.0[half][station] - centre);
        let radius = upper.midpoint(lower).reject_from_normalized(lids.axes[0]).length();
        if Profile::across(station).abs() > WIDEST {
            0.0
        } else {
            (lids.elevation(lower) - lids.elevation(upper)) * radius
        }
    })
}

impl LidsCross<'_> {
    /// At each station, the overshoot in millimetres, without any that there is at rest.
    fn beyond_rest(&self, driven: &Driven, points: &[Vec3]) -> [f32; STATIONS] {
        let now = overshoots(self.lids, points, driven.matrices[self.eye.bone].transform_point3(self.eye.centre));
        std::array::from_fn(|station| (now[station] - self.at_rest[station]) / self.mm)
    }

    fn one_emerges(&self, points: &[Vec3], skyline: &mut Skyline) -> bool {
        let half_span = WIDEST * self.lids.half_width * self.lids.axes[0].x;
        let planes = Planes {
            origin: self.lids.centre - Vec3::X * half_span,
            normal: Vec3::X,
            spacing: 2.0 * half_span / (SECTIONS - 1) as f32,
            count: SECTIONS,
            axes: [Vec3::Z, Vec3::Y],
        };
        let [upper, lower] = self.triangles.each_ref().map(|triangles| planes.cut(points, triangles));
        upper.iter().zip(&lower).any(|(upper, lower)| skyline.misordered([upper, lower]) > SHOWING_MM * self.mm)
    }
}

impl Gauge for LidsCross<'_> {
    fn zones(&self) -> Vec<&Zone> {
        vec![&self.edge_zone]
    }

    fn meter(&self) -> Meter<'_> {
        let (mut edges, mut lids, mut skyline) = (Patch::default(), Patch::default(), Skyline::new(ROWS));
        Box::new(move |driven| {
            self.edge_zone.pose(driven, &mut edges);
            let overshoots = self.beyond_rest(driven, &edges.points).into_iter().enumerate();
            let (station, value) = overshoots.fold((0, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst });
            if value <= self.limit {
                return Reading { value, ..Reading::default() };
            }
            self.lid_zone.pose(driven, &mut lids);
            let shows = value > SWALLOWED_MM || self.one_emerges(&lids.points, &mut skyline);
            let [upper, lower] = self.lids.edges(&edges.points).0.map(|edge| edge[station]);
            let mark = Mark { at: upper.midpoint(lower), view: Vec3::Z, radius: 0.6 * self.lids.half_width };
            Reading { value, shows, part: "", mark }
        })
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        let overshoots = self.beyond_rest(driven, &self.edge_zone.posed(driven)).into_iter().enumerate();
        overshoots.filter(|&(station, _)| Profile::across(station).abs() <= WIDEST).map(|(_, mm)| mm).collect()
    }

    fn site(&self) -> &'static str {
        SIDES[self.side]
    }

    fn describe(&self, _: &Reading, amount: &str) -> String {
        format!("the {} upper lid overshoots the lower by {amount}", SIDES[self.side])
    }
}

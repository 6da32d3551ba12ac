//! `skin-folds`: skin turns over and doubles back on itself.
//!
//! Shapes that each gather the same skin together gather more of it than there is.

use glam::{Vec3, Vec3A};

use crate::check::Mark;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::hide::{self, facing, kept_area};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::sight::best_view;
use crate::check::subject::Subject;
use crate::check::tree::{Fitted, Tree};
use crate::check::zone::{Patch, Zone};
use crate::rig::Role;

pub(super) const RULE: Rule = Rule {
    name: "skin-folds",
    // The side of a square of the same area. Less than this is a crease, as the corners of a mouth or an eye have.
    limit: 2.0,
    unit: "mm",
    help: "give the mix a corrective with `{ relax = { at = LANDMARK } }`, or fade one control by the other in [limits]",
    method: Method::Search(gauges),
};

/// Skin has turned over at 135 degrees from rest. A rolled lip on an open jaw turns by up to about 100.
const TURNED: f32 = -0.7;
/// Triangles this near the largest that has turned are the same fold.
const ONE_FOLD_MM: f32 = 8.0;
/// A line of sight starts this far out, clear of the layers of a fold that is flat.
const LIFT_MM: f32 = 0.3;
const MARK_MM: f32 = 6.0;

struct SkinFolds {
    site: &'static str,
    /// The outer skin, and how each triangle of it faces at rest.
    outer: Vec<([u32; 3], Vec3A)>,
    zone: Zone,
    /// All that can hide a fold.
    screen: Tree,
    screen_zone: Zone,
    mm: f32,
}

fn gauges<'a>(subject: &'a Subject<'a>, _: f32) -> Gauges<'a> {
    let points = subject.points();
    let gauge = |region: hide::Region<'_>| {
        let outer: Vec<[u32; 3]> = region.triangles.iter().copied().filter(|t| subject.is_outer(t)).collect();
        let is_ball = |point: usize| region.site != "mouth" && Role::EYES.contains(&subject.head.roles[point]);
        let screen = [region.triangles, subject.opaque(is_ball)].concat();
        Ok(Box::new(SkinFolds {
            site: region.site,
            zone: Zone::of(subject, &outer),
            outer: outer.into_iter().map(|triangle| (triangle, facing(points, &triangle))).collect(),
            screen_zone: Zone::of(subject, &screen),
            screen: Tree::new(points, screen),
            mm: subject.mm,
        }) as _)
    };
    hide::regions(subject).into_iter().map(gauge).collect()
}

/// A triangle that has turned over.
struct Turned {
    middle: Vec3,
    area: f32,
    /// The way that it faced at rest.
    out: Vec3,
}

impl SkinFolds {
    fn turned(&self, points: &[Vec3]) -> Vec<Turned> {
        let turned = self.outer.iter().filter_map(|(triangle, rest)| {
            let now = facing(points, triangle);
            (now.dot(*rest) < 0.0 && now.dot(*rest) < TURNED * now.length() * rest.length()).then(|| Turned {
                middle: triangle.iter().map(|&point| points[point as usize]).sum::<Vec3>() / 3.0,
                area: 0.5 * now.length(),
                out: rest.normalize_or_zero().into(),
            })
        });
        turned.collect()
    }

    /// The size of the largest fold among some triangles, and its largest triangle.
    fn largest(&self, turned: &[Turned]) -> Option<(f32, usize)> {
        let (index, heart) = turned.iter().enumerate().max_by(|a, b| a.1.area.total_cmp(&b.1.area))?;
        let near = turned.iter().filter(|other| other.middle.distance(heart.middle) < ONE_FOLD_MM * self.mm);
        Some((near.map(|other| other.area).sum::<f32>().sqrt() / self.mm, index))
    }
}

impl Gauge for SkinFolds {
    fn zones(&self) -> Vec<&Zone> {
        vec![&self.zone]
    }

    fn meter(&self) -> Meter<'_> {
        let (mut patch, mut screen, mut bounds) = (Patch::default(), Patch::default(), Vec::new());
        Box::new(move |driven| {
            self.zone.pose(driven, &mut patch);
            let mut turned = self.turned(&patch.points);
            if turned.is_empty() {
                return Reading::default();
            }
            self.screen_zone.pose(driven, &mut screen);
            self.screen.fit(&screen.points, &mut bounds);
            let screen = Fitted { tree: &self.screen, points: &screen.points, bounds: &bounds };
            let view = |one: &Turned| {
                best_view(one.out, 0.0, |view| screen.cast(one.middle + view * LIFT_MM * self.mm, view, |_| true))
            };
            turned.retain(|one| view(one).is_some());
            self.largest(&turned).map_or_else(Reading::default, |(value, heart)| {
                let (at, view) = (turned[heart].middle, view(&turned[heart]).unwrap_or(Vec3::Z));
                Reading { value, shows: true, part: "", mark: Mark { at, view, radius: MARK_MM * self.mm } }
            })
        })
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        let points = self.zone.posed(driven);
        self.outer.iter().map(|(triangle, rest)| -kept_area(facing(&points, triangle), *rest)).collect()
    }

    fn site(&self) -> &'static str {
        self.site
    }

    fn is_coarse(&self) -> bool {
        true
    }

    fn describe(&self, _: &Reading, amount: &str) -> String {
        format!("the skin {} folds over, in a patch {amount} across", hide::place(self.site))
    }
}

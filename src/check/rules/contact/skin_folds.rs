//! `skin-folds`: skin turns over and doubles back on itself.
//!
//! Shapes that each gather the same skin together gather more of it than there is.

use glam::{Vec3, Vec3A};

use crate::check::Mark;
use crate::check::body::{Body, Stance};
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::hide::{self, facing, kept_area};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::sight::best_view;
use crate::check::subject::Subject;
use crate::check::zone::{Patch, Zone};

pub(super) const RULE: Rule = Rule {
    name: "skin-folds",
    // The side of a square of the same area. Less than this is a crease, as the corners of a mouth or an eye have.
    limit: 2.0,
    unit: "mm",
    help: "give the mix a corrective with `{ relax = { at = LANDMARK } }`, or fade one control by the other in [limits]",
    method: Method::Search(gauges),
};

/// Skin has turned over at 135 degrees from rest.
const TURNED: f32 = -0.7;
/// Triangles this near the largest that has turned are the same fold.
const ONE_FOLD_MM: f32 = 8.0;
/// In half-widths of an opening, along the skin: lips roll and lids tuck under the brow, which turns them over too.
/// There it is a fault only to be seen from behind, within 60 degrees.
const SUPPLE: f32 = 0.9;
const FROM_BEHIND: f32 = 0.5;
/// A line of sight starts this far out, clear of the top layer of a fold: where the skin is supple, and elsewhere.
const LIFT_MM: [f32; 2] = [0.1, 2.0];
const MARK_MM: f32 = 6.0;

struct SkinFolds {
    site: &'static str,
    /// The outer skin, how each triangle of it faces at rest, and whether it is supple.
    outer: Vec<([u32; 3], Vec3A, bool)>,
    zone: Zone,
    /// All that can hide a fold.
    screen: Body,
    mm: f32,
}

fn gauges<'a>(subject: &'a Subject<'a>, _: f32) -> Gauges<'a> {
    let points = subject.points();
    let gauge = |region: hide::Region<'_>| {
        let outer: Vec<[u32; 3]> = region.triangles.iter().copied().filter(|t| subject.is_outer(t)).collect();
        let is_supple = |&point: &u32| region.opening.distance[point as usize] < SUPPLE * region.opening.half_width;
        Ok(Box::new(SkinFolds {
            site: region.site,
            zone: Zone::of(subject, &outer),
            outer: outer.into_iter().map(|t| (t, facing(points, &t), t.iter().any(is_supple))).collect(),
            screen: Body::new(subject, [region.triangles, region.filling].concat()),
            mm: subject.mm,
        }) as _)
    };
    hide::regions(subject).into_iter().map(gauge).collect()
}

/// A triangle that has turned over.
struct Turned {
    middle: Vec3,
    area: f32,
    /// The way that its back faces.
    back: Vec3,
    is_supple: bool,
}

impl SkinFolds {
    fn turned(&self, points: &[Vec3]) -> Vec<Turned> {
        let turned = self.outer.iter().filter_map(|(triangle, rest, is_supple)| {
            let now = facing(points, triangle);
            (now.dot(*rest) < 0.0 && now.dot(*rest) < TURNED * now.length() * rest.length()).then(|| Turned {
                middle: triangle.iter().map(|&point| points[point as usize]).sum::<Vec3>() / 3.0,
                area: 0.5 * now.length(),
                back: (-now.normalize_or_zero()).into(),
                is_supple: *is_supple,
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
        let (mut patch, mut stance) = (Patch::default(), Stance::default());
        Box::new(move |driven| {
            self.zone.pose(driven, &mut patch);
            let mut turned = self.turned(&patch.points);
            if turned.is_empty() {
                return Reading::default();
            }
            let screen = self.screen.posed(driven, &mut stance);
            let view = |one: &Turned| {
                let (least, lift) = if one.is_supple { (FROM_BEHIND, LIFT_MM[0]) } else { (0.0, LIFT_MM[1]) };
                best_view(one.back, least, |view| screen.cast(one.middle + view * lift * self.mm, view, |_| true))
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
        self.outer.iter().map(|(triangle, rest, _)| -kept_area(facing(&points, triangle), *rest)).collect()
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

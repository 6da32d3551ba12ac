//! `skin-through-skin`: skin comes out through other skin, so that its back is seen.
//!
//! It is the lining of the mouth through a cheek, the back of a lid through its front, or the middle layer of a fold.
//! Skin that only sinks into skin which faces it looks like contact, and the lips and lids have rules of their own.
//!
//! Two sheets can first meet only where their normals oppose, so bounds on the normals cull the tree against itself,
//! after Volino and Magnenat-Thalmann, "Efficient Self-Collision Detection on Smoothly Discretized Surface
//! Animations using Geometrical Shape Regularity", 1994.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use glam::{Vec3, Vec3A};

use crate::check::Mark;
use crate::check::body::{Body, Stance};
use crate::check::bounds::Bounds;
use crate::check::gauge::{Driven, Gauge, Meter, Reading};
use crate::check::hide::{self, Region, facing};
use crate::check::rules::{Gauges, Method, Rule};
use crate::check::sight::best_view;
use crate::check::subject::Subject;
use crate::check::tree::{Fit, Fitted, Tree};
use crate::check::zone::{Patch, Zone};
use crate::mesh::{Anchor, Nearest, corners, face_normals};
use crate::numeric::simd::set_bits;

pub(super) const RULE: Rule = Rule {
    name: "skin-through-skin",
    // As for teeth: a sheet that stands out by this much is a fleck some 3 mm wide.
    limit: 0.5,
    unit: "mm",
    help: "move the lining with the skin over it, give the mix a corrective, or fade one control by the other",
    method: Method::Search(gauges),
};

/// In half-widths of an opening, along it and away from it: where its two sides are left to their own rule.
const OWN_RULE: [f32; 2] = [0.8, 0.9];
/// Skin counts if its back faces a view within 75 degrees.
const SQUARELY: f32 = 0.25;
/// A sheet is looked at this share of the way from each corner to the middle of a triangle.
const INSET: f32 = 0.2;
/// Skin that is further than this from the skin that it faces has not come out of that.
const MOST_MM: f32 = 12.0;
/// A line of sight starts this far out, so as not to meet its own triangle.
const LIFT_MM: f32 = 0.01;
/// What shows of it is measured at spots this far apart, and counts from this many square millimetres. Less is a sliver
/// in a crease.
const SPACING_MM: f32 = 0.5;
const LEAST_AREA: f32 = 3.0;
const MARK_MM: f32 = 6.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Upper,
    Lower,
    Neither,
}

struct SkinThroughSkin {
    site: &'static str,
    tree: Tree,
    zone: Zone,
    /// All else that can hide the back of the skin.
    filling: Body,
    limit: f32,
    /// For each triangle of the tree, its side and whether it is outer skin.
    kinds: Vec<(Side, bool)>,
    /// For each point, whether it lines the mouth or a socket.
    inside: Vec<bool>,
    /// For each point, its triangles in the tree.
    fans: Vec<Vec<usize>>,
    /// For each point, how far it is out at rest.
    rest_depths: Vec<f32>,
    /// A point of the lining, the outer skin nearest to it, and the way there.
    walls: Vec<(usize, Anchor, Vec3)>,
    mm: f32,
}

#[derive(Default)]
struct Buffers {
    /// For each triangle, then for each node.
    normals: Vec<Vec3A>,
    normal_bounds: Vec<Bounds>,
    fit: Fit,
}

fn gauges<'a>(subject: &'a Subject<'a>, limit: f32) -> Gauges<'a> {
    hide::regions(subject)
        .into_iter()
        .map(|region| Ok(Box::new(SkinThroughSkin::new(subject, region, limit)) as _))
        .collect()
}

impl SkinThroughSkin {
    fn new(
        subject: &Subject<'_>,
        Region { site, opening, triangles, filling, beyond }: Region<'_>,
        limit: f32,
    ) -> Self {
        let points = subject.points();
        let side = |triangle: &[u32; 3]| {
            let is_near = |p: usize| {
                opening.across[p].abs() < OWN_RULE[0] && opening.distance[p] < OWN_RULE[1] * opening.half_width
            };
            let all_on =
                |sign: f32| triangle.iter().all(|&p| is_near(p as usize) && opening.side[p as usize] * sign > 0.0);
            [(1.0, Side::Upper), (-1.0, Side::Lower)].into_iter().find(|s| all_on(s.0)).map_or(Side::Neither, |s| s.1)
        };
        let zone = Zone::of(subject, &triangles);
        let outer = Nearest::new(points, triangles.iter().copied().filter(|triangle| subject.is_outer(triangle)));
        let wall = |point: usize| {
            let (over, _) = outer.as_ref().filter(|_| opening.inside[point])?.to(points[point]);
            let is_clear_of_the_edge = opening.distance[over.points[0] as usize] > 0.0;
            Some((point, over, (over.read(points) - points[point]).try_normalize().filter(|_| is_clear_of_the_edge)?))
        };
        let walls = zone.points().filter_map(wall).collect();
        let kind = |triangle: &[u32; 3]| (side(triangle), subject.is_outer(triangle));
        let tree = Tree::by_kind(points, triangles, kind);
        let mut fans = vec![Vec::new(); points.len()];
        for (index, triangle) in tree.triangles.iter().enumerate() {
            triangle.iter().for_each(|&point| fans[point as usize].push(index));
        }
        let (kinds, rest_depths) = (tree.triangles.iter().map(kind).collect(), vec![0.0; points.len()]);
        let filling = Body::new(subject, [filling, beyond].concat());
        let mut gauge = Self {
            site,
            filling,
            limit,
            tree,
            zone,
            kinds,
            inside: opening.inside.clone(),
            fans,
            rest_depths,
            walls,
            mm: subject.mm,
        };
        for (point, reading) in gauge.emerged(points, &mut Buffers::default()) {
            // Its neighbours slide into its place.
            for other in subject.head.skin.neighbours(point).chain([point]) {
                gauge.rest_depths[other] = gauge.rest_depths[other].max(reading.value);
            }
        }
        gauge
    }

    /// Each point that has come out, and how far.
    fn emerged(&self, points: &[Vec3], buffers: &mut Buffers) -> Vec<(usize, Reading)> {
        let Buffers { normals, normal_bounds, fit } = buffers;
        face_normals(points, &self.tree.triangles, normals);
        self.tree.fit(points, fit);
        let bounds = &fit.bounds;
        self.tree.fit_by(normal_bounds, |leaf| Bounds::around(normals[leaf].iter().copied()));
        let is_ruled_out = |ranges: [&Range<usize>; 2]| {
            let kind = |range: &Range<usize>| Some(self.kinds[range.start]).filter(|&k| k == self.kinds[range.end - 1]);
            let kinds = [kind(ranges[0]), kind(ranges[1])];
            matches!(kinds, [Some((Side::Upper, _)), Some((Side::Lower, _))] | [Some((_, false)), Some((_, false))])
        };
        let may_cross =
            |a: usize, b: usize| bounds[a].meets(&bounds[b]) & (normal_bounds[a].least_dot(&normal_bounds[b]) < 0.0);
        let mut queue: Vec<(usize, usize)> = Vec::new();
        self.tree.pairs(may_cross, is_ruled_out, |ours, theirs| {
            let boxed = |triangle: usize| Bounds::of_one(corners(points, &self.tree.triangles[triangle]));
            for a in ours {
                let opposed = |b: usize| u64::from((b > a) & (normals[a].dot(normals[b]) < 0.0)) << (b - theirs.start);
                for b in set_bits(theirs.clone().map(opposed).sum()).map(|bit| theirs.start + bit) {
                    if boxed(a).meets(&boxed(b)) {
                        queue.extend(self.out_of_each_other(points, normals, [a, b]).into_iter().flatten());
                    }
                }
            }
        });

        let skin = Fitted { tree: &self.tree, points, fit };
        let (mut tried, mut emerged) = (HashSet::new(), Vec::new());
        while let Some((point, triangle)) = queue.pop() {
            let middle = self.tree.triangles[triangle].iter().map(|&p| points[p as usize]).sum::<Vec3>() / 3.0;
            let at = points[point].lerp(middle, INSET);
            let reading = tried.insert(point).then(|| self.seen_from_behind(&[skin], at, normals[triangle].into()));
            if let Some(reading) = reading.flatten() {
                emerged.push((point, reading));
                let of_fan = |&fan: &usize| self.tree.triangles[fan].map(|corner| (corner as usize, fan));
                queue.extend(self.fans[point].iter().flat_map(of_fan));
            }
        }
        emerged
    }

    /// If each of two triangles has corners on both sides of the other's plane, the one furthest in front, with it.
    fn out_of_each_other(&self, points: &[Vec3], normals: &[Vec3A], pair: [usize; 2]) -> Option<[(usize, usize); 2]> {
        let (first, second) = (&self.tree.triangles[pair[0]], &self.tree.triangles[pair[1]]);
        let ahead = |own: usize, other: usize| {
            let origin = points[self.tree.triangles[other][0] as usize];
            let corners = self.tree.triangles[own];
            let height = |corner: usize| normals[other].dot((points[corners[corner] as usize] - origin).into());
            let heights = Vec3A::new(height(0), height(1), height(2));
            (heights.min_element() < 0.0 && heights.max_element() > 0.0)
                .then(|| (corners[heights.max_position()] as usize, own))
        };
        if first.iter().any(|corner| second.contains(corner)) {
            return None;
        }
        Some([ahead(pair[0], pair[1])?, ahead(pair[1], pair[0])?])
    }

    /// How far a place stands out from the outer skin that it faces, if its back can be seen. The first of the `screens`
    /// is the skin.
    fn seen_from_behind(&self, screens: &[Fitted<'_>], at: Vec3, normal: Vec3) -> Option<Reading> {
        let skin = &screens[0];
        let lift = normal * LIFT_MM * self.mm;
        let under = skin.first(at + lift, normal, MOST_MM * self.mm).filter(|hit| !hit.leaves)?;
        if under.triangle.iter().any(|&corner| self.inside[corner as usize]) {
            return None;
        }
        let view = best_view(-normal, SQUARELY, |view| screens.iter().any(|s| s.cast(at - lift, view, |_| true)))?;
        let squarely = -facing(skin.points, &under.triangle).normalize_or_zero().dot(normal.into());
        let mark = Mark { at, view, radius: MARK_MM * self.mm };
        Some(Reading { value: under.distance * squarely / self.mm, shows: true, part: "", mark })
    }

    /// The deepest spot of any patch that shows round some points that have come out.
    fn patch(&self, screens: &[Fitted<'_>], emerged: &[(usize, Reading)]) -> Reading {
        let points = screens[0].points;
        let triangles = BTreeSet::from_iter(emerged.iter().flat_map(|(point, _)| &self.fans[*point]));
        let mut seen: Vec<(Reading, f32)> = Vec::new();
        for triangle in triangles.into_iter().map(|&index| self.tree.triangles[index]) {
            let (normal, twice_area) = Vec3::from(facing(points, &triangle)).normalize_and_length();
            let spots: Vec<Anchor> = Anchor::spread(points, triangle, SPACING_MM * self.mm).collect();
            let area = 0.5 * twice_area / (self.mm * self.mm * spots.len() as f32);
            let at_rest = triangle.iter().map(|&point| self.rest_depths[point as usize]).fold(0.0, f32::max);
            let out = spots.iter().filter_map(|spot| self.seen_from_behind(screens, spot.read(points), normal));
            let new = out.filter(|out| out.value > at_rest);
            seen.extend(
                new.map(|out| (Reading { value: out.value - at_rest, ..out }, -area * normal.dot(out.mark.view))),
            );
        }
        seen.sort_by(|a, b| b.0.value.total_cmp(&a.0.value));
        // What is seen through a small hole may lie far behind it, so a patch is no deeper than it is wide.
        let patch = |(spot, _): &(Reading, f32)| {
            let near = seen.iter().filter(|(other, _)| other.mark.at.distance(spot.mark.at) < MARK_MM * self.mm);
            let area: f32 = near.map(|(_, area)| area).sum();
            (area >= LEAST_AREA).then(|| Reading { value: spot.value.min(area.sqrt()), ..*spot })
        };
        seen.iter().find_map(patch).unwrap_or_default()
    }
}

impl Gauge for SkinThroughSkin {
    fn zones(&self) -> Vec<&Zone> {
        vec![&self.zone]
    }

    fn meter(&self) -> Meter<'_> {
        let (mut patch, mut stance, mut buffers) = (Patch::default(), Stance::default(), Buffers::default());
        Box::new(move |driven| {
            self.zone.pose(driven, &mut patch);
            let emerged = self.emerged(&patch.points, &mut buffers);
            let value = emerged.iter().map(|(point, seen)| seen.value - self.rest_depths[*point]).fold(0.0, f32::max);
            if value <= self.limit {
                return Reading { value, ..Reading::default() };
            }
            let skin = Fitted { tree: &self.tree, points: &patch.points, fit: &buffers.fit };
            self.patch(&[skin, self.filling.posed(driven, &mut stance)], &emerged)
        })
    }

    fn strains(&self, driven: &Driven) -> Vec<f32> {
        let points = self.zone.posed(driven);
        self.walls.iter().map(|(point, over, way)| (points[*point] - over.read(&points)).dot(*way) / self.mm).collect()
    }

    fn site(&self) -> &'static str {
        self.site
    }

    fn is_coarse(&self) -> bool {
        true
    }

    fn describe(&self, _: &Reading, amount: &str) -> String {
        format!("the skin {} comes {amount} out through itself", hide::place(self.site))
    }
}

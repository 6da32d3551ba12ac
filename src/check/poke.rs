//! How far a solid inside the head has come out through the skin, where that can be seen.
//!
//! Spots on the outer skin are tested for being inside the solid, by a ray away from its centre. So teeth that are
//! merely in front of a lip, or that touch only its lining, count for nothing.

use std::cell::RefCell;
use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::Mark;
use super::body::{Body, Stance};
use super::bounds::Bounds;
use super::gauge::{Driven, Meter, Reading};
use super::lip_contact::LipContact;
use super::sight::best_view;
use super::subject::Subject;
use super::tree::{Fit, Fitted};
use super::zone::Zone;
use crate::mesh::Anchor;
use crate::rig::Role;

/// The spots on a large triangle are about this far apart: less than the tip of a tooth is wide.
const SPACING_MM: f32 = 1.5;
/// A depth that only a spot away from the crossing could beat, so that every spot is then tested.
const DEEP_MM: f32 = 0.1;
/// Skin slides about this far over a tooth that is out at rest, which is no new fault.
const SLIDE_MM: f32 = 8.0;
const MARK_MM: f32 = 6.0;
/// Keeps a shortcut clear of rounding.
const NEARLY: f32 = 0.99;

pub(super) struct Poke {
    /// The solid, the outer skin, and the lining of the mouth and the sockets.
    bodies: [Body; 3],
    /// The bone that carries the solid's centre, and the centre. Without one it is the middle of the bounds.
    pivot: Option<(usize, Vec3)>,
    /// Skin counts if the cosine between its normal and the way out is over this. A solid that sinks into skin which
    /// stands edge on to it looks like contact.
    facing: f32,
    spots: Vec<Anchor>,
    /// For each triangle of the outer skin, its first spot, and then the number of spots.
    first_spots: Vec<usize>,
    /// For each spot, how deep in the solid the skin round it is seen to be at rest.
    rest_depths: Vec<f32>,
    pub at_rest: Reading,
    roles: Vec<Role>,
    /// Only teeth and tongue have lips before them.
    lips: Option<LipContact>,
    mm: f32,
}

/// The bodies in one pose.
struct Scene<'a> {
    solid: Fitted<'a>,
    skin: Fitted<'a>,
    /// Whether the lining is in the way of a line of sight. Most poses need none, and so leave it unposed.
    lining: &'a dyn Fn(Vec3, Vec3) -> bool,
    centre: Vec3,
    /// No point of the solid is further from the centre.
    radius: f32,
}

impl Poke {
    pub fn new(
        subject: &Subject<'_>,
        [solid, skin]: [Vec<[u32; 3]>; 2],
        pivot: Option<(usize, Vec3)>,
        facing: f32,
    ) -> Self {
        let points = subject.points();
        let (outer, lining) = skin.into_iter().partition(|triangle| subject.is_outer(triangle));
        let mut bodies = [solid, outer, lining].map(|triangles| Body::new(subject, triangles));
        if pivot.is_none() {
            // The edges of the lips are read too, and may have only lining beside them.
            bodies[1].zone =
                Zone::new(subject, [bodies[1].tree.triangles.concat(), subject.mouth.chains.concat()].concat());
        }
        let (mut spots, mut first_spots) = (Vec::new(), vec![0]);
        for &triangle in &bodies[1].tree.triangles {
            spots.extend(Anchor::spread(points, triangle, SPACING_MM * subject.mm));
            first_spots.push(spots.len());
        }
        let mut poke = Self {
            rest_depths: vec![0.0; spots.len()],
            at_rest: Reading::default(),
            roles: subject.head.roles.clone(),
            lips: pivot.is_none().then(|| LipContact::new(subject)),
            mm: subject.mm,
            bodies,
            pivot,
            facing,
            spots,
            first_spots,
        };
        let mut fits: [Fit; 3] = Default::default();
        poke.bodies.iter().zip(&mut fits).for_each(|(body, fit)| body.tree.fit(points, fit));
        let [solid, skin, lining] = [0, 1, 2].map(|i| Fitted { tree: &poke.bodies[i].tree, points, fit: &fits[i] });
        let centre = pivot.map_or_else(|| middle(&solid), |(_, centre)| centre);
        let scene =
            Scene { solid, skin, lining: &|from, way| lining.cast(from, way, |_| true), centre, radius: f32::INFINITY };
        let at_rest = poke.deepest(&scene, 0..poke.spots.len(), Reading::default());
        let sunk = poke.spots.iter().filter_map(|s| Some((s.read(points), poke.seen_depth(&scene, s, 0.0)?.value)));
        let (sunk, slide): (Vec<_>, _) = (sunk.collect(), SLIDE_MM * poke.mm);
        let deepest_near = |at: Vec3| {
            let near = sunk.iter().filter(|(place, _)| place.distance_squared(at) <= slide * slide);
            near.map(|&(_, depth)| depth).fold(0.0, f32::max)
        };
        poke.rest_depths = poke.spots.iter().map(|spot| deepest_near(spot.read(points))).collect();
        poke.at_rest = at_rest;
        poke
    }

    pub fn zones(&self) -> Vec<&Zone> {
        self.bodies.iter().map(|body| &body.zone).collect()
    }

    pub fn meter(&self) -> Meter<'_> {
        let (mut solid, mut skin, lining) = (Stance::default(), Stance::default(), RefCell::new(Stance::default()));
        let (mut centre, mut radius) = (Vec3::ZERO, f32::INFINITY);
        Box::new(move |driven: &Driven| {
            let solid_moved = self.bodies[0].pose(driven, &mut solid);
            let (solid, skin) = (self.bodies[0].posed(driven, &mut solid), self.bodies[1].posed(driven, &mut skin));
            match self.pivot.map(|(bone, at)| driven.matrices[bone].transform_point3(at)) {
                Some(pivot) if solid_moved || pivot != centre => {
                    let squares = self.bodies[0].zone.points().map(|p| solid.points[p].distance_squared(pivot));
                    (centre, radius) = (pivot, squares.fold(0.0, f32::max).sqrt());
                }
                Some(_) => {}
                None => centre = middle(&solid),
            }
            let lining = |from, way| self.bodies[2].posed(driven, &mut lining.borrow_mut()).cast(from, way, |_| true);
            let scene = Scene { solid, skin, lining: &lining, centre, radius };
            let mut worst = Reading::default();
            scene.skin.near(&scene.solid, |near| {
                worst = self.deepest(&scene, self.first_spots[near.start]..self.first_spots[near.end], worst);
            });
            if worst.value > DEEP_MM {
                // Every ray leads away from the centre, so one that starts outside these bounds never enters them.
                let reach = Bounds::around([centre.into()].into_iter()).with(solid.fit.bounds[0]);
                let is_in_reach = |skin: &Bounds| {
                    skin.meets(&reach)
                        & (Vec3A::from(centre).clamp(skin.low, skin.high).distance(centre.into()) < radius)
                };
                scene.skin.within(is_in_reach, |near| {
                    worst = self.deepest(&scene, self.first_spots[near.start]..self.first_spots[near.end], worst);
                });
            }
            worst
        })
    }

    /// For some of the points of the outer skin, how far the solid stands out over them, which is less than 0 if it is
    /// under them.
    pub fn strains(&self, driven: &Driven) -> Vec<f32> {
        /// Skin with no solid this near under it is safe.
        const FAR_MM: f32 = 25.0;
        const MOST_PLACES: usize = 1500;

        let (mut stance, skin) = (Stance::default(), self.bodies[1].zone.posed(driven));
        let solid = self.bodies[0].posed(driven, &mut stance);
        let pivot = self.pivot.map(|(bone, at)| driven.matrices[bone].transform_point3(at));
        let centre = pivot.unwrap_or_else(|| middle(&solid));
        let strain = |point: usize| {
            let outward = (skin[point] - centre).normalize_or(Vec3::Z);
            let hit = solid.first(skin[point] + outward * FAR_MM * self.mm, -outward, 2.0 * FAR_MM * self.mm);
            hit.map_or(-FAR_MM, |hit| FAR_MM - hit.distance / self.mm)
        };
        let points = || self.bodies[1].zone.points();
        points().step_by(points().count() / MOST_PLACES + 1).map(strain).collect()
    }

    /// The deepest of some spots beyond its depth at rest, or `worst` if that is deeper.
    fn deepest(&self, scene: &Scene<'_>, spots: Range<usize>, worst: Reading) -> Reading {
        spots.fold(worst, |worst, spot| {
            let at_rest = self.rest_depths[spot];
            let seen = self.seen_depth(scene, &self.spots[spot], at_rest + worst.value);
            seen.map_or(worst, |seen| Reading { value: seen.value - at_rest, ..seen })
        })
    }

    /// How far the solid stands out over a spot, if that is more than `least_mm` and it can be seen there.
    fn seen_depth(&self, scene: &Scene<'_>, spot: &Anchor, least_mm: f32) -> Option<Reading> {
        let corner = |corner: usize| scene.skin.points[spot.points[corner] as usize];
        let (a, b, c) = (corner(0), corner(1), corner(2));
        let at = a * spot.shares[0] + b * spot.shares[1] + c * spot.shares[2];
        if at.distance_squared(scene.centre) >= (scene.radius - least_mm * self.mm).powi(2) {
            return None;
        }
        let outward = (at - scene.centre).try_normalize()?;
        let (normal, point) = ((b - a).cross(c - a).try_normalize()?, spot.points[0] as usize);
        let seen = |at: Vec3, normal: Vec3, value: f32, role: Role| {
            let view = best_view(normal, 0.0, |view| scene.skin.cast(at, view, |_| true) || (scene.lining)(at, view))?;
            Some(Reading { value, shows: true, part: role.name(), mark: Mark { at, view, radius: MARK_MM * self.mm } })
        };
        if normal.dot(outward) <= self.facing {
            let level = outward.with_y(0.0).try_normalize()?;
            let (tip, value, role) = self.lips.as_ref()?.impaled(&scene.solid, point, at, [normal, level])?;
            return seen(tip, level, Some(value).filter(|&value| value > least_mm)?, role);
        }
        // Most spots have nothing that far over them, which a ray from there tells in a few boxes.
        let least = NEARLY * least_mm * self.mm / normal.dot(outward);
        if least > 0.0 && !scene.solid.cast(at + outward * least, outward, |hit| hit.leaves) {
            return None;
        }
        // Teeth stand inside gums, and gums are open shells, so it is the balance of crossings that tells inside.
        let (mut winding, mut out, mut role) = (0, 0.0, Role::Skin);
        scene.solid.cast(at, outward, |hit| {
            winding += if hit.leaves { 1 } else { -1 };
            if hit.leaves && hit.distance > out {
                (out, role) = (hit.distance, self.roles[hit.triangle[0] as usize]);
            }
            false
        });
        let value = out * normal.dot(outward) / self.mm;
        let is_lain_on = |lips: &LipContact| lips.has_tongue_between(&scene.solid, scene.skin.points, point);
        if winding <= 0 || value <= least_mm || (role == Role::Tongue && self.lips.as_ref().is_some_and(is_lain_on)) {
            return None;
        }
        seen(at + outward * out, normal, value, role)
    }
}

fn middle(solid: &Fitted<'_>) -> Vec3 {
    solid.fit.bounds[0].low.midpoint(solid.fit.bounds[0].high).into()
}

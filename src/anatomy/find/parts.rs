//! What each piece of a head is, from where it lies against the skin and the landmarks.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::eyes::{Round, skin_at};
use super::relief::highest;
use super::scene::{Island, Scene, Stated, bounds, some_of};
use crate::anatomy::{Doubt, sided};
use crate::mesh::Nearest;
use crate::rig::Role;

/// A scene in face space.
pub(super) struct Layout<'a> {
    pub scene: &'a Scene<'a>,
    pub points: Vec<Vec3>,
    pub to_face: Affine3A,
    /// Halfway between the lips.
    pub lips: Vec3,
    chin: Vec3,
    hinge: Vec3,
    /// Halfway between each eye's corners, and half the distance between them.
    eyes: [(Vec3, f32); 2],
    pub skin: Nearest,
}

/// A role for each point, whatever the rig says of it. `from_file` takes the scene into the space of the landmarks,
/// which has both of each pair. `None` if nothing can be the skin.
pub(crate) fn sort_parts(
    scene: &Scene<'_>,
    from_file: Affine3A,
    landmarks: &IndexMap<String, Vec3>,
    doubts: &mut Vec<Doubt>,
) -> Option<Vec<Role>> {
    let (layout, skin) = Layout::new(scene, from_file, landmarks)?;
    let balls = [0, 1].map(|side| layout.eyeball(side));
    let sort = |(index, island): (usize, &Island)| {
        let eye = (0..2).find(|&side| balls[side].is_some_and(|ball| layout.is_part_of(ball, index)));
        match eye {
            _ if index == skin || island.stated == Stated::Skin => Some(Role::Skin),
            Some(side) => Some(Role::EYES[side]),
            None => (!layout.is_in_mouth(island)).then(|| layout.worn(island)),
        }
    };
    let sorted: Vec<Option<Role>> = scene.islands.par_iter().enumerate().map(sort).collect();
    let has_glasses =
        scene.islands.iter().zip(&sorted).any(|(i, &role)| role == Some(Role::Rigid) && layout.is_glasses(i));

    let (mut roles, mut in_mouth) = (vec![Role::Skin; layout.points.len()], Vec::new());
    for (island, role) in scene.islands.iter().zip(sorted) {
        let is_pad =
            has_glasses && island.at(&layout.points).all(|at| at.x.abs() < 0.25 && (-0.4..0.15).contains(&at.y));
        match role {
            None => in_mouth.push(island),
            Some(role) => {
                let role = if is_pad && role == Role::Follower { Role::Rigid } else { role };
                island.points.iter().for_each(|&point| roles[point as usize] = role);
            }
        }
    }
    layout.sort_mouth(&in_mouth, &scene.islands[skin], &mut roles, doubts);
    Some(roles)
}

impl<'a> Layout<'a> {
    /// With the island that is the skin.
    fn new(scene: &'a Scene<'a>, from_file: Affine3A, landmarks: &IndexMap<String, Vec3>) -> Option<(Self, usize)> {
        /// The eyes' centres are this far behind their corners.
        const BEHIND: f32 = 0.16;

        let corners = [0, 1].map(|side| ["eye_inner", "eye_outer"].map(|pair| landmarks[&sided(pair, side)]));
        let eyes = corners.map(|[inner, outer]| inner.midpoint(outer));
        let spacing = Some(eyes[0].distance(eyes[1])).filter(|&spacing| spacing > 0.0)?;
        let origin = eyes[0].midpoint(eyes[1]) - Vec3::Z * BEHIND * spacing;
        let to_face = Affine3A::from_scale(Vec3::splat(1.0 / spacing)) * Affine3A::from_translation(-origin);
        let at = |name: &str| to_face.transform_point3(landmarks[name]);

        let in_file = |at: Vec3| from_file.inverse().transform_point3(at);
        let lip = in_file(landmarks["lip_upper"]);
        let nearness =
            |&island: &usize| -scene.islands[island].at(&scene.points).fold(f32::MAX, |d, at| d.min(at.distance(lip)));
        let skin = skin_at(scene, eyes.map(in_file), 0.0)
            .or_else(|| highest(scene.candidates(Stated::Skin), nearness).map(|best| best.0))?;
        let points = scene.points_in(to_face * from_file);
        let layout = Self {
            scene,
            skin: Nearest::new(&points, scene.skin_triangles(skin))?,
            points,
            to_face: to_face * from_file,
            lips: at("lip_upper").midpoint(at("lip_lower")),
            chin: at("chin"),
            hinge: at("jaw_hinge"),
            eyes: [0, 1].map(|side| {
                (to_face.transform_point3(eyes[side]), 0.5 * corners[side][0].distance(corners[side][1]) / spacing)
            }),
        };
        Some((layout, skin))
    }

    /// The centre and radius of the largest ball that lies behind an eye's corners.
    fn eyeball(&self, side: usize) -> Option<(Vec3, f32)> {
        let (eye, half_width) = self.eyes[side];
        let scale = self.to_face.matrix3.x_axis.length();
        let is_near = |&island: &usize| {
            let island = &self.scene.islands[island];
            self.to_face.transform_point3(island.centre).distance(eye) < 0.6 && island.reach * scale < 0.8
        };
        let rounds =
            self.scene.candidates(Stated::Eye).filter(is_near).filter_map(|island| Round::of(self.scene, island));
        let balls = rounds.filter(|round| round.is_ball);
        let balls = balls.map(|ball| (self.to_face.transform_point3(ball.centre), ball.radius * scale));
        let fits = |&(centre, radius): &(Vec3, f32)| {
            radius > 0.5 * half_width
                && centre.xy().distance(eye.xy()) < 0.7 * radius
                && centre.distance(eye) < 1.3 * radius
        };
        highest(balls.filter(fits), |ball| ball.1).map(|best| best.0)
    }

    /// A cornea, iris or pupil is round or lies within the ball. Tear lines and shadow shells have the opening's shape.
    fn is_part_of(&self, (centre, radius): (Vec3, f32), island: usize) -> bool {
        let offsets = self.scene.islands[island].at(&self.points).map(|at| (at - centre) / radius);
        if offsets.clone().any(|offset| offset.length() > 1.35) {
            return false;
        }
        let [low, high] = bounds(offsets.clone());
        let (size, middle) = ((high - low).xy(), low.midpoint(high).xy());
        let is_round = size.min_element() > 0.8 * size.max_element() && middle.length() < 0.35;
        is_round || offsets.map(Vec3::length).all(|distance| distance < 0.9)
    }

    /// Behind the lips, with skin before it and on both sides, which a beard or a collar has not.
    fn is_in_mouth(&self, island: &Island) -> bool {
        /// From the lips: how far the mouth's parts reach sideways, up or down, and back.
        const ROOM: Vec3 = Vec3::new(1.1, 1.2, 3.0);
        /// The roots of the upper teeth end below this share of the way from the eyes to the lips.
        const UNDER_EYES: f32 = 0.4;
        /// Teeth stand no further than this before the lips' parting. A nose that is sunk into the face does.
        const BUCK: f32 = 0.12;
        const MOSTLY: f32 = 0.7;

        let samples = some_of(&island.points, 60).map(|point| self.points[point as usize]);
        let scale = self.lips.y.abs().max(1.0);
        if samples.clone().any(|at| ((at - self.lips).abs() / ROOM).max_element() > scale) {
            return false;
        }
        let is_inside = |at: &Vec3| {
            let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::Y].map(|way| self.skin.cast(*at, way, 5.0).is_some());
            (self.chin.y..UNDER_EYES * self.lips.y).contains(&at.y) && walls.iter().filter(|&&wall| wall).count() >= 3
        };
        samples.clone().all(|at| at.z < self.lips.z + BUCK)
            && samples.clone().filter(is_inside).count() as f32 > MOSTLY * samples.count() as f32
    }

    /// What grows from the face or clings to the skin follows it. The rest is worn, and goes with the skull.
    fn worn(&self, island: &Island) -> Role {
        /// A root is within this of the skin, and so is most of whatever clings.
        const ROOT: f32 = 0.05;
        const CLINGS: f32 = 0.04;
        /// Nothing that is this far from the eyes is moved by a face.
        const BODY: f32 = 4.0;
        /// Hair and hats reach this high, and brows do not.
        const SCALP: f32 = 1.2;

        let samples: Vec<Vec3> = some_of(&island.points, 500).map(|point| self.points[point as usize]).collect();
        if samples.iter().all(|at| at.length() > BODY) || self.scene.is_called(island, &["glasses", "helmet"]) {
            return Role::Rigid;
        }
        let mut distances: Vec<f32> = samples.iter().map(|&at| self.skin.to(at).1).collect();
        let roots: Vec<Vec3> = samples.iter().zip(&distances).filter(|(_, d)| **d < ROOT).map(|(at, _)| *at).collect();
        let median = *distances.select_nth_unstable_by(samples.len() / 2, f32::total_cmp).1;
        let on_face = |at: &&Vec3| at.z > self.hinge.z && (self.chin.y - 0.4..0.9).contains(&at.y);
        let is_rooted = 2 * roots.iter().filter(on_face).count() > roots.len() && samples.iter().all(|at| at.y < SCALP);
        let is_named = self.scene.is_called(island, &["lash", "brow", "beard", "stache"]) && median < 4.0 * ROOT;
        let is_facial = is_rooted || is_named;
        if !self.is_glasses(island) && (median < CLINGS || is_facial) { Role::Follower } else { Role::Rigid }
    }

    /// Whether it stands clear of the skin before an eye, and reaches both above and below it, as a lens or a rim does.
    fn is_glasses(&self, island: &Island) -> bool {
        const CLEAR: f32 = 0.06;

        self.eyes.iter().any(|&(eye, half_width)| {
            let before = island.at(&self.points).filter(|at| (at.x - eye.x).abs() < half_width && at.z > eye.z);
            let before: Vec<Vec3> = before.filter(|at| at.distance(eye) < 0.8).collect();
            let [low, high] = bounds(before.iter().copied());
            low.y < eye.y
                && eye.y < high.y
                && some_of(&before, 100).all(|at| self.skin.to(at).1 > 0.5 * CLEAR)
                && before.iter().all(|at| at.z > eye.z + CLEAR)
        })
    }
}

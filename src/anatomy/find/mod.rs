//! Finds a face in a model from its geometry: where it is, its landmarks, and what each piece of it is.
//!
//! ```text
//! scene (connected pieces) -> place (eyes, axes, scale) -> landmarks -> parts
//! ```
//!
//! Past the first two steps, all is in face space: eye spacings from between the eyes, with X to the character's
//! left, Y up and Z forward. No step depends on the order of vertices, or needs a name.

mod arches;
mod average;
mod eyes;
mod lids;
mod lips;
mod mouth_parts;
mod parts;
mod place;
mod profile;
mod relief;
mod scene;
mod search;
mod symmetry;
mod tongue;

use glam::{Vec2, Vec3};
use indexmap::IndexMap;

pub(crate) use parts::sort_parts;
pub(crate) use place::Clues;
pub(crate) use scene::{Scene, Stated};

use super::{Doubt, sided};
use crate::mesh::Surface;
use place::Place;
use relief::Relief;

/// A face, in the space of the scene that it was found in.
pub(crate) struct Found {
    pub up: Vec3,
    pub forward: Vec3,
    /// A point of the plane between left and right.
    pub middle: Vec3,
    /// The basic landmarks, with both of each pair.
    pub landmarks: IndexMap<String, Vec3>,
    pub doubts: Vec<Doubt>,
}

/// `None` if nothing in the scene looks like a face.
pub(crate) fn find_face(scene: &Scene<'_>, clues: &Clues) -> Option<Found> {
    let place = Place::find(scene, clues)?;
    let mut front = Front::new(scene, &place);
    let lids = [0, 1].map(|side| front.lids(scene, &place, side));
    let lips = front.lips();
    if !place.likeness.is_sure() && !lips.do_part && clues.eyes == [None; 2] {
        front.doubt("face", "it is not much like a human one, and has no lips that part to confirm it");
    }
    let level = lips.middles[0].y.midpoint(lips.middles[1].y);

    let mut landmarks = IndexMap::new();
    for (side, lids) in lids.iter().enumerate() {
        let pairs = ["eye_inner", "eye_outer", "lid_upper", "lid_lower"].into_iter().zip(*lids);
        let pairs = pairs.chain([("mouth_corner", lips.corners[side])]);
        landmarks.extend(pairs.map(|(pair, at)| (sided(pair, side), at)));
    }
    let singles = [lips.middles[0], lips.middles[1], front.chin(lips.middles[1]), front.hinge(level)];
    landmarks.extend(super::SINGLE_LANDMARKS.map(String::from).into_iter().zip(singles));
    let to_scene = place.to_face().inverse();
    landmarks.values_mut().for_each(|at| *at = to_scene.transform_point3(*at));
    Some(Found {
        up: place.axes.y_axis,
        forward: place.axes.z_axis,
        middle: place.origin,
        landmarks,
        doubts: front.doubts,
    })
}

/// The skin in face space, and how it looks from the front.
struct Front {
    skin: Surface,
    relief: Relief,
    doubts: Vec<Doubt>,
}

impl Front {
    /// A quarter of a millimetre on an average adult.
    const STEP: f32 = 0.004;

    fn new(scene: &Scene<'_>, place: &Place) -> Self {
        /// Room for a long muzzle and a wide grin.
        const WINDOW: [Vec2; 2] = [Vec2::new(-1.4, -3.2), Vec2::new(1.4, 0.7)];
        /// Further than this from the eyes is the body.
        const HEAD: f32 = 5.0;

        let points = scene.points_in(place.to_face());
        let is_near = |triangle: &[u32; 3]| triangle.iter().any(|&point| points[point as usize].length() < HEAD);
        let triangles = scene.skin_triangles(place.skin).filter(is_near).collect();
        let skin = Surface::new(points, triangles);
        let relief = Relief::new(&skin.triangles, |point| skin.points[point as usize], WINDOW, Self::STEP);
        Self { skin, relief, doubts: Vec::new() }
    }

    /// The skin that is seen at a place, or else the nearest point of its front.
    fn on_skin(&self, at: Vec2) -> Vec3 {
        /// Deeper than this, a ray has gone through an opening and met the back of the head.
        const BEHIND: f32 = -0.3;

        self.relief.at(at).filter(|seen| seen.z > BEHIND).unwrap_or_else(|| {
            let points = &self.skin.points;
            let nearest = self.skin.best(|point| points[point].distance(at.extend(points[point].z.max(0.2))));
            nearest.map_or(at.extend(0.0), |point| points[point])
        })
    }

    fn doubt(&mut self, about: impl Into<String>, why: &str) {
        self.doubts.push(Doubt { about: about.into(), why: why.into() });
    }
}

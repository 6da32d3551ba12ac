//! Where a face is, which way it looks, and how large it is.

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use rayon::prelude::*;

use super::average::{LENGTHS, Likeness, likeness};
use super::eyes::{Pair, Round, holes, pairs, skin_at};
use super::relief::{Relief, highest, steps};
use super::scene::{Scene, Stated, some_of};
use super::search::{planes, search};
use super::symmetry::{Plane, axis_near};
use crate::mesh::Nearest;

/// What a rig says of the head, in the file's space.
#[derive(Default)]
pub(crate) struct Clues {
    pub up: Option<Vec3>,
    pub forward: Option<Vec3>,
    /// Roughly, left and then right.
    pub eyes: [Option<Vec3>; 2],
}

pub(super) struct Place {
    /// Left, up and forward.
    pub axes: Mat3,
    /// Between the eyes.
    pub origin: Vec3,
    pub spacing: f32,
    pub skin: usize,
    /// The pieces that it was found by.
    pub eyes: Option<[Round; 2]>,
    pub likeness: Likeness,
    /// Its likeness, with whatever else speaks for it.
    pub merit: f32,
}

impl Place {
    pub fn find(scene: &Scene<'_>, clues: &Clues) -> Option<Self> {
        /// No face without eyes to show for it comes up to this.
        const SURE: f32 = 1.0;
        /// The likeness at which two holes pass for sockets, and what they then add to it.
        const HOLED: f32 = 0.6;
        const HOLES: f32 = 0.35;

        let by_pair =
            |Pair { eyes, skin }: &Pair| Self::about(scene, clues, eyes.map(|eye| eye.centre), *skin, Some(*eyes));
        let mut places: Vec<Self> = pairs(scene).par_iter().filter_map(by_pair).collect();
        let is_sure = places.iter().any(|place| place.merit > SURE);
        if !is_sure {
            let by_holes = |&(at, skin): &([Vec3; 2], usize)| {
                let place = Self::about(scene, clues, at, skin, None)?;
                (place.likeness.score > HOLED).then_some(Self { merit: place.merit + HOLES, ..place })
            };
            places.par_extend(holes(scene).par_iter().filter_map(by_holes));
            places.extend(search(scene, clues));
        }
        let agrees = |place: &Self| {
            let eye = |side: usize| place.origin + place.axes.x_axis * place.spacing * [0.5, -0.5][side];
            (0..2).all(|side| clues.eyes[side].is_none_or(|at| at.distance(eye(side)) < 0.5 * place.spacing))
        };
        let best = highest(places.into_iter().filter(agrees), |place| place.merit);
        let mut place = best.map(|best| best.0).or_else(|| Self::at_stated_eyes(scene, clues))?;
        place.square(scene, clues);
        Some(place)
    }

    pub fn to_face(&self) -> Affine3A {
        Affine3A::from_mat3(self.axes.transpose() / self.spacing) * Affine3A::from_translation(-self.origin)
    }

    /// With one eye stated, the other is its image in the skin's plane of symmetry.
    fn at_stated_eyes(scene: &Scene<'_>, clues: &Clues) -> Option<Self> {
        let one = clues.eyes[0].or(clues.eyes[1])?;
        let nearness = |&island: &usize| {
            -scene.islands[island].at(&scene.points).map(|at| at.distance(one)).fold(f32::MAX, f32::min)
        };
        let largest = scene.candidates(Stated::Skin).take(super::search::MOST_PIECES);
        let nearest = highest(largest, nearness)?.0;
        let others = match clues.eyes {
            [Some(_), Some(right)] => vec![right],
            _ => planes(scene, nearest).iter().map(|plane| plane.mirrored(one)).collect(),
        };
        let about = |other: Vec3| {
            Self::about(scene, clues, [one, other], skin_at(scene, [one, other], 0.0).unwrap_or(nearest), None)
        };
        highest(others.into_iter().filter_map(about), |place| place.merit).map(|best| best.0)
    }

    /// The best way for a face to be turned about the line through its eyes.
    fn about(scene: &Scene<'_>, clues: &Clues, at: [Vec3; 2], skin: usize, eyes: Option<[Round; 2]>) -> Option<Self> {
        const WINDOW: [Vec2; 2] = [Vec2::new(-0.84, -1.7), Vec2::new(0.84, 1.7)];
        const STEP: f32 = 0.035;
        /// What eyes that show are worth beside the likeness, if they are balls and if they are not.
        const SEEN: [f32; 2] = [0.45, 0.3];

        let (origin, spacing) = (at[0].midpoint(at[1]), at[0].distance(at[1]));
        let is_near = |t: &[u32; 3]| t.iter().any(|&p| scene.points[p as usize].distance(origin) < 2.6 * spacing);
        let mut triangles: Vec<[u32; 3]> = scene.islands[skin].triangles.iter().copied().filter(is_near).collect();
        let of_skin = triangles.len();
        triangles.extend(eyes.iter().flatten().flat_map(|eye| &scene.islands[eye.island].triangles));
        let look = |axes: Mat3| {
            let view: Vec<Vec3> = scene.points.iter().map(|&at| axes.transpose() * (at - origin) / spacing).collect();
            let relief = Relief::new(&triangles, |point| view[point as usize], WINDOW, STEP);
            let shown = eyes.map_or(0, |eyes| {
                let across = steps(-0.9, 0.9, 0.15).map(|radii| radii * eyes[0].radius / spacing);
                let spots = across.clone().flat_map(|x| across.clone().map(move |y| Vec2::new(0.5 + x, y)));
                let is_eye = |at: Vec2| relief.hit(at).is_some_and(|hit| hit.1 >= of_skin);
                spots.filter(|&at| is_eye(at) && is_eye(at * Vec2::new(-1.0, 1.0))).count()
            });
            // Eyes show best of all from behind a mask, where the skin faces away.
            let between = relief.hit(Vec2::ZERO).map(|hit| triangles[hit.1].map(|point| view[point as usize]));
            let is_outside = between.is_some_and(|[a, b, c]| (b - a).cross(c - a).z > 0.0);
            (axes, relief, if is_outside { shown as f32 } else { 0.0 })
        };
        let views: Vec<_> = turns((at[0] - at[1]).try_normalize()?).map(look).collect();
        let most_shown = views.iter().map(|view| view.2).fold(1.0, f32::max);
        let mut places = Vec::new();
        for (axes, relief, shown) in &views {
            for (axes, flip) in upright_and_not(*axes, clues) {
                let each = LENGTHS.map(|length| likeness(|at| relief.depth(at * flip), length));
                let (likeness, _) = highest(each, |likeness| likeness.score)?;
                let seen = eyes.map_or(0.0, |eyes| SEEN[usize::from(!eyes[0].is_ball)]) * shown / most_shown;
                let merit = merit(&likeness, axes) + seen - 0.5 * (likeness.depth.abs() - 0.3).max(0.0);
                // Round things pass for eyes if a face is round them. If not, they must show, and be balls or lie as
                // the eyes of a model commonly do.
                let is_square = axis_near(axes.x_axis, 5.0).is_none() || axis_near(axes.y_axis, 7.0).is_some();
                let is_likely = likeness.is_human()
                    || eyes.is_none_or(|eyes| {
                        *shown > 0.5 * most_shown && ((eyes[0].is_ball && is_square) || custom(axes) > 0.0)
                    });
                if likeness.covered > 0.0 && is_likely {
                    places.push(Self { axes, origin, spacing, skin, eyes, likeness, merit });
                }
            }
        }
        highest(places, |place| place.merit).map(|best| best.0)
    }

    /// Sets the plane of symmetry by the skin, and takes the file's own axes where the head is nearly square to them.
    fn square(&mut self, scene: &Scene<'_>, clues: &Clues) {
        /// Degrees. A scanned head is a little lopsided, and modellers tip a head as they like.
        const ASKEW: f32 = 3.0;
        const TIPPED: f32 = 20.0;

        let skin = &scene.islands[self.skin];
        let to_face = self.to_face();
        let points = scene.points_in(to_face);
        let within = |reach: f32, at: Vec3| at.distance(Vec3::new(0.0, -0.5, 0.3)) < reach;
        let near = skin.triangles.iter().filter(|t| t.iter().any(|&point| within(2.0, points[point as usize])));
        let face: Vec<Vec3> = skin.at(&points).filter(|&at| within(1.4, at)).collect();
        let mut plane = Plane { point: Vec3::ZERO, normal: Vec3::X };
        if let Some(surface) = Nearest::new(&points, near.copied()) {
            plane.settle(&surface, &points, &some_of(&face, 1500).collect::<Vec<_>>(), 1.0);
        }
        // Eyeballs are the better guide where the two disagree by much.
        if plane.normal.x < 0.99 || plane.height(Vec3::ZERO).abs() > 0.1 {
            plane = Plane { point: Vec3::ZERO, normal: Vec3::X };
        }
        self.origin = to_face.inverse().transform_point3(-plane.height(Vec3::ZERO) * plane.normal);

        let left = self.axes * plane.normal;
        let square = axis_near(left, ASKEW);
        let left = square.unwrap_or(left);
        let is_human = self.likeness.is_human();
        let up = Quat::from_axis_angle(left, if is_human { self.likeness.lean } else { 0.0 }) * self.axes.y_axis;
        let up = up.reject_from_normalized(left).normalize_or(up);
        let up = axis_near(up, if is_human { TIPPED } else { 46.0 }).unwrap_or(up).reject_from_normalized(left);
        let up = clues.up.or(clues.forward.map(|forward| forward.cross(left))).unwrap_or(up).normalize_or(Vec3::Y);
        let forward = clues.forward.unwrap_or(left.cross(up)).reject_from_normalized(up).normalize_or(self.axes.z_axis);
        self.axes = Mat3::from_cols(up.cross(forward), up, forward);
    }
}

/// Axes all the way round a sideways one, the first of them as square to the file as it can be.
pub(super) fn turns(left: Vec3) -> impl Iterator<Item = Mat3> {
    const TURNS: u8 = 24;

    let first = Vec3::AXES[left.abs().min_position()].reject_from_normalized(left).normalize();
    (0..TURNS).map(move |turn| {
        let up = Quat::from_axis_angle(left, std::f32::consts::TAU * f32::from(turn) / f32::from(TURNS)) * first;
        Mat3::from_cols(left, up, left.cross(up))
    })
}

/// A view as it is and upside down, with the sign of each, but for what the rig rules out.
pub(super) fn upright_and_not(axes: Mat3, clues: &Clues) -> Vec<(Mat3, f32)> {
    let fits = |stated: Option<Vec3>, axis: Vec3| stated.is_none_or(|stated| stated.dot(axis) > 0.95);
    let ways = [1.0, -1.0].map(|flip| (axes * Mat3::from_diagonal(Vec3::new(flip, flip, 1.0)), flip));
    ways.into_iter().filter(|(axes, _)| fits(clues.up, axes.y_axis) && fits(clues.forward, axes.z_axis)).collect()
}

/// The likeness, less a little for leaning. Where the shape says little, standing as models commonly do says more.
pub(super) fn merit(likeness: &Likeness, axes: Mat3) -> f32 {
    let shape = likeness.score.max(0.0);
    shape * (shape - 0.4 * likeness.lean.abs()) + custom(axes) * (1.0 - shape * shape)
}

/// How common it is for a model to stand so: as glTF has it, as VRM 0.x has it, or as Blender and 3ds Max have it.
pub(super) fn custom(axes: Mat3) -> f32 {
    const COMMON: [(Vec3, Vec3, f32); 3] =
        [(Vec3::Y, Vec3::Z, 0.3), (Vec3::Y, Vec3::NEG_Z, 0.25), (Vec3::Z, Vec3::NEG_Y, 0.25)];

    let stands_so = |&&(up, forward, _): &&(Vec3, Vec3, f32)| up.dot(axes.y_axis).min(forward.dot(axes.z_axis)) > 0.98;
    COMMON.iter().find(stands_so).map_or(0.0, |common| common.2)
}

//! Close-ups of one place on a rig, from any side, with a ring round it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use image::RgbImage;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::Triangle;

use super::camera::{Camera, Film, NEAR_Z};
use super::chart::pen::{INK, PAPER, stroke};
use super::cut::Guides;
use super::look::Look;
use super::scene::Subject;
use super::{cut, skeleton, tile};
use crate::eval::{Inputs, Posed};
use crate::rig::{Rig, Role, Shading};

/// Three fit across a page, and a millimetre of a face is some pixels wide.
pub(super) const FILM: Film = Film { width: 380, height: 320 };
/// In radii of the place: the ring stands clear of it, and the frame shows what is round the ring.
const RING: f32 = 1.3;
const FRAME: f32 = 4.6;
/// As shares of the head's width, or of a body's height: the least that tells where one is, which is an eye, most
/// of a mouth, or a hand.
const LEAST_OF_HEAD: f32 = 0.32;
const LEAST_OF_BODY: f32 = 0.25;
/// The width of a head, in eye spacings.
const HEAD: f32 = 2.5;
/// The bones to more children than a hand has would hide the weights, as those of a head with face joints do.
const MOST_CHILDREN: usize = 5;
/// No skin, gum or heat map has this colour.
const RING_INK: [u8; 3] = [0, 235, 255];

/// A place on a posed rig.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub at: Vec3,
    /// From there to the camera.
    pub view: Vec3,
    pub radius: f32,
}

/// What to show of a model besides its surface.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overlay<'a> {
    /// From 0 to 1 for each vertex, in place of the materials.
    pub heat: Option<&'a [f32]>,
    /// A joint to draw, with the bones to its parent and its children.
    pub joint: Option<usize>,
    pub has_ring: bool,
    /// Leaves out the lashes and other followers, which would hide the edges of the lids.
    pub is_bare: bool,
}

pub(crate) struct CloseUps<'a> {
    look: Look<'a>,
    /// The same without its lashes, brows and beard, if it has any.
    bare: Option<Look<'a>>,
    pub rest: Posed,
    /// The corners of a box round the model.
    bounds: [Vec3; 2],
}

impl<'a> CloseUps<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let look = Look::new(rig, Shading::Material);
        let rest = look.pose(&Inputs::rest(&rig.logic));
        let bounds = rest.positions.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        let roles = rig.face.iter().flat_map(|face| face.parts.roles());
        let is_hair: Vec<bool> = roles.map(|role| role == Role::Follower).collect();
        let bare = is_hair.contains(&true).then(|| {
            let mut bare = Look::new(rig, Shading::Material);
            for triangles in [&mut bare.solid, &mut bare.blended] {
                triangles.retain(|&triangle| !is_hair[rig.model.triangles[triangle as usize][0] as usize]);
            }
            bare.casters.retain(|corners| !is_hair[corners[0] as usize]);
            bare
        });
        Self { look, bare, rest, bounds }
    }

    pub fn pose(&self, inputs: &Inputs) -> Posed {
        self.look.pose(inputs)
    }

    pub fn near(&self, posed: &Posed, shot: Shot, overlay: Overlay) -> RgbImage {
        let (whole, least) = match self.head(shot) {
            Some(head) => (head, LEAST_OF_HEAD * head),
            None => (self.size(), LEAST_OF_BODY * self.size()),
        };
        let width = (FRAME * shot.radius).min(1.5 * self.size()).max(least);
        self.draw(posed, camera(shot.at, shot.view, width, whole), shot, overlay)
    }

    /// The whole head or model, to show where the place is.
    pub fn far(&self, posed: &Posed, shot: Shot, overlay: Overlay) -> RgbImage {
        /// Room for the height in a frame that is wider than it is high.
        const ROOM: f32 = 1.35;

        let face = self.look.rig.face.as_ref().zip(self.head(shot));
        let (middle, size) = match face {
            Some((face, head)) => (face.origin() - Vec3::Y * 0.15 * head, 1.4 * head),
            None => (self.bounds[0].midpoint(self.bounds[1]), self.size()),
        };
        let level = shot.view.with_y(0.0).normalize_or(Vec3::Z);
        self.draw(posed, camera(middle, level, ROOM * size, ROOM * size), shot, overlay)
    }

    /// An upright section through a place on the head.
    pub fn section(&self, posed: &Posed, shot: Shot, guides: Guides) -> Option<RgbImage> {
        self.head(shot).and_then(|_| cut::draw(&self.look, posed, shot, guides))
    }

    /// Whether something stands between the place and its camera.
    pub fn is_hidden(&self, posed: &Posed, shot: Shot) -> bool {
        let near = self.head(shot).map_or(shot.radius, |head| shot.radius.min(0.02 * head));
        let ray = Ray::new(shot.at + shot.view * near, shot.view);
        self.look.casters.iter().any(|corners| {
            let [a, b, c] = corners.map(|vertex| posed.positions[vertex as usize]);
            Triangle::new(a, b, c).intersects_local_ray(&ray, f32::MAX)
        })
    }

    /// The shot, turned by as little as it takes to see past what is in the way. It stays if no turn does.
    pub fn unblocked(&self, posed: &Posed, shot: Shot) -> Shot {
        const TURNS_DEGREES: [f32; 3] = [0.0, 35.0, 70.0];

        let side = Vec3::Y.cross(shot.view).normalize_or(Vec3::X);
        let ways = [side, -side, shot.view.cross(side), side.cross(shot.view)];
        let turns = TURNS_DEGREES.map(|degrees| Vec2::from_angle(degrees.to_radians())).into_iter();
        let mut shots = turns.flat_map(|turn| ways.map(|way| Shot { view: shot.view * turn.x + way * turn.y, ..shot }));
        shots.find(|&turned| !self.is_hidden(posed, turned)).unwrap_or(shot)
    }

    /// The width of the head, if the place is on it.
    fn head(&self, shot: Shot) -> Option<f32> {
        let face = self.look.rig.face.as_ref()?;
        Some(HEAD * face.eye_spacing()).filter(|&head| shot.at.distance(face.origin()) < 1.2 * head)
    }

    /// A model may be a single point.
    fn size(&self) -> f32 {
        Some((self.bounds[1] - self.bounds[0]).max_element()).filter(|size| size.is_normal()).unwrap_or(1.0)
    }

    fn draw(&self, posed: &Posed, camera: Camera, shot: Shot, overlay: Overlay) -> RgbImage {
        let look = self.bare.as_ref().filter(|_| overlay.is_bare).unwrap_or(&self.look);
        let mut image = tile::draw(Subject { look, posed, heat: overlay.heat }, &camera, FILM);
        let pixel = |point: Vec3| {
            let staged = camera.staging().transform_point3(point);
            FILM.project(staged.with_z(staged.z.min(NEAR_Z)).into()).truncate()
        };
        if let Some(joint) = overlay.joint {
            let (rig, mut lines) = (self.look.rig, Vec::new());
            let at = |bone: usize| pixel(skeleton::place(rig, posed, bone));
            let children = (0..rig.bones.len()).filter(|&bone| rig.bones[bone].parent == Some(joint));
            let shown = if children.clone().count() > MOST_CHILDREN { 0 } else { MOST_CHILDREN };
            lines
                .extend(children.take(shown).chain(rig.bones[joint].parent).map(|other| ([at(joint), at(other)], 1.5)));
            lines.push(([at(joint); 2], 8.0));
            for (ends, width) in lines.into_iter().filter(|([a, b], _)| (*a + *b).is_finite()) {
                stroke(&mut image, ends, width + 2.5, PAPER, 1.0);
                stroke(&mut image, ends, width, INK, 1.0);
            }
        }
        if overlay.has_ring {
            ring(&mut image, pixel(shot.at), RING * shot.radius / camera.width * FILM.width as f32);
        }
        image
    }
}

fn camera(target: Vec3, view: Vec3, width: f32, whole: f32) -> Camera {
    let view = view.normalize_or(Vec3::Z);
    Camera {
        target,
        yaw: view.x.atan2(view.z),
        pitch: view.y.clamp(-1.0, 1.0).asin(),
        width,
        zoom: (whole / width).max(1.0),
    }
}

/// Dashed, so that a crease or an edge that runs under it can still be followed.
pub(super) fn ring(image: &mut RgbImage, centre: Vec2, radius: f32) {
    const LEAST_PIXELS: f32 = 16.0;
    const DASHES: u8 = 20;

    let radius = radius.clamp(LEAST_PIXELS, 0.48 * FILM.height as f32);
    for (width, ink, opacity) in [(4.0, PAPER, 0.55), (2.0, RING_INK, 1.0)] {
        for dash in (0..DASHES).map(f32::from) {
            let ends = [dash, dash + 0.55].map(|at| centre + Vec2::from_angle(at * TAU / f32::from(DASHES)) * radius);
            stroke(image, ends, width, ink, opacity);
        }
    }
}

//! One pose before one camera: where its triangles are, and what colour a point on one of them has.

use glam::{BVec3, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec4Swizzles};

use super::camera::{Camera, EYE, Film, NEAR_Z};
use super::light::{Ball, Studio, Surface};
use super::look::{Look, Spot, Substance};
use super::{color, iris, likeness};
use crate::eval::Posed;
use crate::mesh::Alpha;

/// How much shading a heat map gives up, so that its colours match the legend.
const HEAT_FLATNESS: f32 = 0.2;
/// Where the catchlight is on an eyeball: on the side of the key, but on the iris and not under the lid.
const GLINT: Vec3A = Vec3A::new(-0.17, 0.13, 1.0);
/// The share of the head's turn that it follows, which keeps it on the iris in a three-quarter view.
const GLINT_FOLLOWS: f32 = 0.42;
/// Shadows fall on what is within this many frame widths in front of the target or behind it.
const SHADOWED_DEPTH: f32 = 1.0;

/// The middle of a pixel may be a little outside the triangle that stands for it. Further than this, in
/// barycentric terms, what the triangle says about it is a guess.
pub(super) const MOST_OUTSIDE: f32 = 0.25;

/// What to draw.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub look: &'a Look<'a>,
    pub posed: &'a Posed,
    /// For a heat map, a value from 0 to 1 for each vertex.
    pub heat: Option<&'a [f32]>,
}

pub(super) struct Scene<'a> {
    pub look: &'a Look<'a>,
    pub film: Film,
    /// In stage space.
    pub points: Vec<Vec3A>,
    /// As [`Film::project`] gives them. They mean nothing for points that the near plane cuts away.
    pub projected: Vec<Vec3A>,
    pub normals: Vec<Vec3A>,
    /// As [`likeness::stamps`] gives them.
    pub stamps: Vec<u32>,
    pub heat: Option<&'a [f32]>,
    /// Left, then right, or none without a face.
    eyeballs: Vec<Eyeball>,
    glint: Vec3A,
    pub studio: Studio,
    has_near_points: bool,
}

/// An eyeball as a true sphere, in stage space.
struct Eyeball {
    centre: Vec3A,
    radius: f32,
    /// Turns directions back to where they were at rest.
    to_bind: Mat3A,
}

impl Eyeball {
    /// The normal where a ray from the camera meets the sphere.
    fn facing(&self, ray: Vec3A) -> Option<Vec3A> {
        let ray = ray.normalize();
        let aside = (Vec3A::from(EYE) - self.centre).reject_from_normalized(ray) / self.radius;
        (aside.length_squared() < 1.0).then(|| aside - ray * (1.0 - aside.length_squared()).sqrt())
    }
}

impl<'a> Scene<'a> {
    pub fn new(Subject { look, posed, heat }: Subject<'a>, camera: &Camera, film: Film) -> Self {
        let (staging, rotation) = (camera.staging(), Mat3A::from_quat(camera.rotation()));
        let points: Vec<Vec3A> = posed.positions.iter().map(|&point| staging.transform_point3a(point.into())).collect();
        let projected = points.iter().map(|&point| film.project(point.with_z(point.z.min(NEAR_Z)))).collect();
        let normals: Vec<Vec3A> = posed.normals.iter().map(|&normal| rotation * Vec3A::from(normal)).collect();
        let eyeballs = look.rig.face.iter().flat_map(|face| &face.eyes).enumerate().map(|(side, eye)| Eyeball {
            centre: (staging * posed.matrices[eye.bone]).transform_point3a(eye.centre.into()),
            radius: eye.radius / camera.width,
            to_bind: (rotation * posed.eye_axes(look.rig, side, eye)).transpose(),
        });
        let glint = Quat::from_rotation_y(-GLINT_FOLLOWS * camera.yaw) * GLINT.normalize();
        let (low, high) = points.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let studio = Studio::new(camera.zoom, &receivers([low, high], film), &points, &look.casters);
        let has_near_points = high.z > NEAR_Z;
        Self {
            stamps: likeness::stamps(&look.rig.model.triangles, &normals, &look.kinds),
            has_near_points,
            glint,
            look,
            film,
            projected,
            normals,
            heat,
            eyeballs: eyeballs.collect(),
            studio,
            points,
        }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [usize; 3] {
        let [a, b, c] = self.look.rig.model.triangles[triangle as usize];
        [a as usize, b as usize, c as usize]
    }

    pub fn needs_clipping(&self, corners: [usize; 3]) -> bool {
        self.has_near_points && corners.iter().any(|&v| self.points[v].z > NEAR_Z)
    }

    /// Whether a texture or a vertex colour leaves anything of a triangle at one sample of the picture.
    pub fn is_present(&self, triangle: u32, pixel: Vec2) -> bool {
        /// A sample sees about this much of its pixel.
        const SAMPLE_AREA: f32 = 0.25;
        /// Less than one 8-bit step.
        const FAINTEST: f32 = 1.0 / 256.0;

        let alpha = || self.look.color_at(&self.spot(triangle, pixel, SAMPLE_AREA)).w;
        match self.look.finish(triangle) {
            finish if !finish.alpha_varies => true,
            finish => alpha() >= if let Alpha::Mask(cutoff) = finish.alpha { cutoff } else { FAINTEST },
        }
    }

    /// The point of a triangle that is seen at a place in the picture, and the normal on the side that is seen.
    pub fn point_and_normal(&self, triangle: u32, pixel: Vec2) -> [Vec3A; 2] {
        let (point, normal, _) = self.geometry(&self.spot(triangle, pixel, 1.0));
        [point, normal]
    }

    /// As [`Self::point_and_normal`], and whether that side is the back.
    #[inline(always)]
    fn geometry(&self, spot: &Spot) -> (Vec3A, Vec3A, bool) {
        let [a, b, c] = self.triangle(spot.corners);
        let is_back = (b - a).cross(c - a).dot(Vec3A::from(EYE) - a) < 0.0;
        let normal = spot.mix(|v| self.normals[v]).normalize_or(Vec3A::Z);
        (spot.mix(|v| self.points[v]), if is_back { -normal } else { normal }, is_back)
    }

    #[inline]
    fn triangle(&self, [a, b, c]: [usize; 3]) -> [Vec3A; 3] {
        [self.points[a], self.points[b], self.points[c]]
    }

    /// What there is to light on a triangle at a place in the picture.
    pub fn surface(&self, triangle: u32, pixel: Vec2) -> Surface {
        let (look, spot) = (self.look, self.spot(triangle, pixel, 1.0));
        let color = look.color_at(&spot);
        let (point, normal, mut is_back) = self.geometry(&spot);
        let Substance { roughness, flesh, flat, back_tone, .. } = look.substances[spot.corners[0]];
        let alpha = if look.finish(triangle).alpha == Alpha::Blend { color.w } else { 1.0 };
        let mut surface =
            Surface { point, normal, albedo: color.xyz().into(), roughness, flesh, flat, alpha, catchlight: None };

        if let Some(heat) = self.heat {
            surface.albedo = color::heat(spot.mix(|v| heat[v])).into();
            (surface.flesh, surface.flat) = (0.0, HEAT_FLATNESS);
        }
        if let Some((side, eye)) = look.eye_at(&spot) {
            let ball = &self.eyeballs[side];
            let pixel_width = 1.0 / (self.film.width as f32 * ball.radius);
            if look.drawn_iris[side] {
                let mut on_ball = Vec3A::from(spot.mix(|v| look.rig.model.positions[v]) - eye.centre) / eye.radius;
                // A modelled pupil is a hole, which need not be where ours is. Close it.
                if is_back && let Some(outward) = ball.facing(self.film.ray(pixel).into()) {
                    (surface.point, surface.normal, is_back) = (ball.centre + outward * ball.radius, outward, false);
                    on_ball = ball.to_bind * outward;
                }

                surface.albedo =
                    iris::paint(surface.albedo.into(), on_ball.into(), pixel_width, look.iris_color).into();
            }
            let outward = (surface.point - ball.centre).normalize_or_zero();
            surface.catchlight = Some(Ball { outward, glint: self.glint, pixel: pixel_width }.catchlight());
        }
        if is_back {
            surface.albedo *= back_tone;
        }
        surface
    }

    /// Where the ray through `pixel` meets a triangle's plane, and how much of the texture `area` pixels cover there.
    #[inline(always)]
    fn spot(&self, triangle: u32, pixel: Vec2, area: f32) -> Spot {
        let corners = self.corners(triangle);
        let [a, b, c] = self.triangle(corners);
        let (ray, from_a) = (Vec3A::from(self.film.ray(pixel)), Vec3A::from(EYE) - a);
        let across = ray.cross(c - a);
        let facing = (b - a).dot(across);
        let (second, third) = (from_a.dot(across) / facing, ray.dot(from_a.cross(b - a)) / facing);
        let weights = Vec3::new(1.0 - second - third, second, third).max(Vec3::splat(-MOST_OUTSIDE));
        let weights = weights / weights.element_sum();

        let is_textured = self.look.finish(triangle).texture.is_some();
        let uv_area = if is_textured { area * self.uv_area(corners, facing, from_a.z) } else { 0.0 };
        Spot { triangle, corners, weights: if weights.is_finite() { weights } else { Vec3::X }, uv_area }
    }

    /// How much of the texture a pixel covers on a triangle at some `depth`, whose area times its `facing` is known.
    #[inline]
    pub fn uv_area(&self, [a, b, c]: [usize; 3], facing: f32, depth: f32) -> f32 {
        let (uvs, scale) = (&self.look.uvs, self.film.width as f32 * EYE.z / depth);
        ((uvs[b] - uvs[a]).perp_dot(uvs[c] - uvs[a]) * EYE.z / (facing * scale * scale)).abs()
    }
}

/// The corners of a box round as much of the `bounds` as can be in the picture.
fn receivers(bounds: [Vec3A; 2], film: Film) -> [Vec3; 8] {
    let frame = film.size() / (2.0 * film.width as f32) * (1.0 + SHADOWED_DEPTH / EYE.z);
    let most = Vec3A::from(frame.extend(SHADOWED_DEPTH));
    let [low, high] = bounds.map(|corner| Vec3::from(corner.max(-most).min(most)));
    std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), high, low))
}

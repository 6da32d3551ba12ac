//! One pose before one camera: where its triangles are, and what colour a point on one of them has.

use glam::{Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::camera::{Camera, EYE, Film, NEAR_Z};
use super::light::{Ball, Studio, Surface};
use super::look::{Look, Spot};
use super::{color, iris};
use crate::eval::Posed;
use crate::mesh::Alpha;

/// What is left of the light on the back of a face.
const BACK_FACE_TONE: f32 = 0.45;
/// How much shading a heat map gives up, so that its colours match the legend.
const HEAT_FLATNESS: f32 = 0.3;
/// Shadows fall on what is within this many frame widths in front of the target or behind it.
const SHADOWED_DEPTH: f32 = 1.0;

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
    pub points: Vec<Vec3>,
    /// As [`Film::project`] gives them. They mean nothing for points that the near plane cuts away.
    pub projected: Vec<Vec3>,
    normals: Vec<Vec3A>,
    heat: Option<&'a [f32]>,
    /// The centre and radius of each eyeball.
    balls: Vec<(Vec3A, f32)>,
    studio: Studio,
}

impl<'a> Scene<'a> {
    pub fn new(Subject { look, posed, heat }: Subject<'a>, camera: &Camera, film: Film) -> Self {
        let (staging, rotation) = (camera.staging(), glam::Mat3A::from_quat(camera.rotation()));
        let points: Vec<Vec3> = posed.positions.iter().map(|&point| staging.transform_point3(point)).collect();
        let projected = points.iter().map(|&point| film.project(point.with_z(point.z.min(NEAR_Z)))).collect();
        let normals = posed.normals.iter().map(|&normal| rotation * Vec3A::from(normal)).collect();
        let balls = look.rig.face.iter().flat_map(|face| &face.eyes).map(|eye| {
            let centre = (staging * posed.matrices[eye.bone]).transform_point3a(eye.centre.into());
            (centre, eye.radius / camera.width)
        });
        let studio = Studio::new(camera.zoom, &receivers(&points, film), &points, &look.casters);
        Self { look, film, projected, normals, heat, balls: balls.collect(), studio, points }
    }

    pub fn corners(&self, triangle: u32) -> [usize; 3] {
        self.look.rig.model.triangles[triangle as usize].map(|vertex| vertex as usize)
    }

    /// Whether two triangles that are at about the same depth in a pixel look enough alike to be shaded as one.
    pub fn alike(&self, one: u32, other: u32) -> bool {
        /// The cosine of 25 degrees: a sharper bend within one pixel is a crease, whose sides are shaded apart.
        const LEAST_COSINE: f32 = 0.9;
        const MOST_COLOR_STEP: f32 = 0.06;

        let (a, b) = (self.corners(one)[0], self.corners(other)[0]);
        self.look.piece_of[one as usize] == self.look.piece_of[other as usize]
            && self.normals[a].dot(self.normals[b]) > LEAST_COSINE
            && self.look.colors[a].abs_diff_eq(self.look.colors[b], MOST_COLOR_STEP)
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

    /// The lit colour and the alpha of a triangle at a place in the picture.
    pub fn shade(&self, triangle: u32, pixel: Vec2) -> Vec4 {
        let (look, spot) = (self.look, self.spot(triangle, pixel, 1.0));
        let finish = look.finish(triangle);
        let color = look.color_at(&spot);
        let point = spot.mix(|v| Vec3A::from(self.points[v]));
        let normal = spot.mix(|v| self.normals[v]).normalize_or(Vec3A::Z);
        let (roughness, flesh) = look.substance(&spot);
        let mut surface =
            Surface { point, normal, albedo: color.xyz().into(), roughness, flesh, flat: 0.0, ball: None };

        if let Some(heat) = self.heat {
            surface.albedo = color::heat(spot.mix(|v| heat[v])).into();
            (surface.flesh, surface.flat) = (0.0, HEAT_FLATNESS);
        }
        if let Some((side, eye)) = look.eye_at(&spot) {
            let (centre, radius) = self.balls[side];
            let pixel = 1.0 / (self.film.width as f32 * radius);
            if look.drawn_iris[side] {
                let on_ball = (spot.mix(|v| look.rig.model.positions[v]) - eye.centre) / eye.radius;
                surface.albedo = iris::paint(surface.albedo.into(), on_ball, pixel, look.iris_color).into();
            }
            surface.ball = Some(Ball { outward: (point - centre).normalize_or_zero(), pixel });
        }
        let [a, b, c] = spot.corners.map(|v| Vec3A::from(self.points[v]));
        if (b - a).cross(c - a).dot(Vec3A::from(EYE) - a) < 0.0 {
            (surface.normal, surface.albedo) = (-normal, surface.albedo * BACK_FACE_TONE);
        }
        self.studio.shade(&surface).extend(if finish.alpha == Alpha::Blend { color.w.clamp(0.0, 1.0) } else { 1.0 })
    }

    /// Where the ray through `pixel` meets a triangle's plane, and how much of the texture `area` pixels cover there.
    fn spot(&self, triangle: u32, pixel: Vec2, area: f32) -> Spot {
        /// The middle of a pixel may be a little outside the triangle that stands for it. Further than this, in
        /// barycentric terms, what the triangle says about it is a guess.
        const MOST_OUTSIDE: f32 = 0.25;

        let corners = self.corners(triangle);
        let [a, b, c] = corners.map(|v| Vec3A::from(self.points[v]));
        let (ray, from_a) = (Vec3A::from(self.film.ray(pixel)), Vec3A::from(EYE) - a);
        let across = ray.cross(c - a);
        let facing = (b - a).dot(across);
        let (second, third) = (from_a.dot(across) / facing, ray.dot(from_a.cross(b - a)) / facing);
        let weights = Vec3::new(1.0 - second - third, second, third).max(Vec3::splat(-MOST_OUTSIDE));
        let weights = weights / weights.element_sum();

        let mut uv_area = 0.0;
        if self.look.finish(triangle).texture.is_some() {
            let [a, b, c] = corners.map(|v| self.look.rig.model.uvs[v]);
            let scale = self.film.width as f32 * EYE.z / from_a.z;
            uv_area = area * ((b - a).perp_dot(c - a) * EYE.z / (facing * scale * scale)).abs();
        }
        Spot { triangle, corners, weights: if weights.is_finite() { weights } else { Vec3::X }, uv_area }
    }
}

/// The corners of a box round all that can be in the picture.
fn receivers(points: &[Vec3], film: Film) -> [Vec3; 8] {
    let frame = film.size() / (2.0 * film.width as f32) * (1.0 + SHADOWED_DEPTH / EYE.z);
    let most = frame.extend(SHADOWED_DEPTH);
    let (low, high) = points.iter().fold((most, -most), |(low, high), &point| (low.min(point), high.max(point)));
    let [low, high] = [low, high].map(|corner| corner.max(-most).min(most));
    std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), high, low))
}

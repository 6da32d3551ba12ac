//! The nose: a few blended solids that the skin is shrunk onto.

use glam::{Vec3, Vec3Swizzles, vec2, vec3};

use crate::curve::{ease, ellipsoid, lerp, root, smooth_max, smooth_min};
use crate::face::Face;
use crate::mesh::{Mesh, reflect};

/// Radii on a nose of size 1.
const TIP: Vec3 = vec3(8.6, 7.6, 8.0);
const WING: Vec3 = vec3(6.0, 5.0, 7.0);
const NOSTRIL: Vec3 = vec3(2.7, 2.0, 3.2);
const BRIDGE_RADIUS: f32 = 6.4;
/// Enough for the vertices to spread evenly over the steep sides and the underside.
const RELAX_PASSES: usize = 150;

pub struct Nose<'a> {
    face: &'a Face,
    size: f32,
    /// Centres of the solids.
    root: Vec3,
    tip: Vec3,
    wing: Vec3,
    nostril: Vec3,
}

impl<'a> Nose<'a> {
    pub fn new(face: &'a Face) -> Self {
        let (nose, size) = (&face.who.nose, face.who.nose.size);
        let base = vec3(0.0, face.nose_base, face.depth(vec2(0.0, face.nose_base)));
        let tip = base + vec3(0.0, 8.2 * size, nose.projection - TIP.z * size);
        let wing = base + vec3(9.0, 6.6, 1.0) * size;
        Self {
            face,
            size,
            root: vec3(0.0, 2.0, face.depth(vec2(0.0, 2.0)) + nose.bridge - BRIDGE_RADIUS * size - 2.2),
            tip,
            wing,
            nostril: vec3(6.6 * size, base.y + 0.6 * size, lerp(wing.z, tip.z, 0.3) + 2.4 * size),
        }
    }

    /// The signed distance to the face with its nose on.
    fn distance(&self, point: Vec3, face_depth: f32) -> f32 {
        let size = self.size;
        let ridge = self.tip + vec3(0.0, 1.0, -1.0) * size - self.root;
        let down = ((point - self.root).dot(ridge) / ridge.length_squared()).clamp(0.0, 1.0);
        let scoop = 4.0 * down * (1.0 - down) * 1.0;
        let bridge = point.distance(self.root + ridge * down) - BRIDGE_RADIUS * size * lerp(1.0, 1.1, down) + scoop;
        let flank =
            ellipsoid(point - vec3(0.0, self.tip.y + 5.5 * size, self.wing.z - 3.0), vec3(10.0, 11.5, 9.0) * size);
        let spine = smooth_min(smooth_min(bridge, flank, 6.0), ellipsoid(point - self.tip, TIP * size), 5.0);
        let wing = |p: Vec3| ellipsoid(p - self.wing, WING * size);
        let nose = smooth_min(spine, wing(point).min(wing(reflect(point))), 6.5 * size);
        // The bridge melts into the cheeks, while the wings meet them in a crease.
        let fillet = lerp(5.5, 16.0, ease(self.wing.y + 2.0, self.wing.y + 18.0, point.y));
        smooth_max(smooth_min(nose, point.z - face_depth, fillet), -self.to_nostril(point), 3.0)
    }

    fn to_nostril(&self, point: Vec3) -> f32 {
        ellipsoid(point.with_x(point.x.abs()) - self.nostril, NOSTRIL * self.size)
    }

    /// How much to darken the skin at `point`.
    pub fn shade(&self, point: Vec3) -> f32 {
        let crease = ease(2.5, 0.3, ellipsoid(point - self.wing, WING * self.size))
            * ease(2.5, 0.3, point.z - self.wing.z + 0.25 * point.x);
        2.6 * ease(1.5, 0.2, self.to_nostril(point)) + 0.45 * crease
    }

    /// Brings a point of the noseless face straight forward onto the nose.
    pub fn raise(&self, point: Vec3) -> Vec3 {
        const STEP: f32 = 0.5;
        let distance = |z: f32| self.distance(point.with_z(z), point.z);
        let from_the_front = (0..100).rev().map(|i| point.z + i as f32 * STEP);
        let inside = from_the_front.into_iter().find(|&z| distance(z) < 0.0);
        inside.map_or(point, |z| point.with_z(root(z, z + STEP, distance)))
    }

    /// Slides vertices over the nose until their quads are of like size. `freedom` is 0 for those that must stay.
    pub fn relax(&self, half: &mut Mesh, freedom: &[f32]) {
        for _ in 0..RELAX_PASSES {
            let mut pulls = vec![(Vec3::ZERO, 0.0); half.positions.len()];
            for quad in &half.quads {
                let [a, b, c, d] = quad.map(|v| half.positions[v]);
                let (centre, area) = ((a + b + c + d) / 4.0, (c - a).cross(d - b).length());
                let weight = area.sqrt() * (1.0 + 1.5 * ease(5.0, 1.0, self.to_nostril(centre)));
                for &v in quad {
                    pulls[v] = (pulls[v].0 + centre * weight, pulls[v].1 + weight);
                }
            }
            for ((point, (sum, weight)), &freedom) in half.positions.iter_mut().zip(pulls).zip(freedom) {
                if freedom > 0.0 {
                    let keep_side = |p: Vec3| if point.x == 0.0 { p.with_x(0.0) } else { p };
                    *point = keep_side(self.project(keep_side(point.lerp(sum / weight, freedom))));
                }
            }
        }
    }

    fn project(&self, point: Vec3) -> Vec3 {
        const STEP: f32 = 0.05;
        let distance = |p: Vec3| self.distance(p, self.face.depth(p.xy()));
        let here = distance(point);
        let gradient = Vec3::from(Vec3::AXES.map(|axis| (distance(point + axis * STEP) - here) / STEP));
        point - gradient * here / gradient.length_squared()
    }
}

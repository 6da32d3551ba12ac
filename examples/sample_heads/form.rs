//! The featureless bust: one smooth surface through a stack of cross-sections.
//!
//! A point on it is addressed by `(angle, level)`. The angle runs from 0 at the front through the left side to π at
//! the back; the level counts cross-sections from the chest up. The origin is at eye height, between the ears.

use std::f32::consts::PI;

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::cast::Build;
use crate::curve::{b_spline_weights, bell, ease, lerp, root};

/// A tilted, egg-shaped loop. `front` and `back` are (height, depth) in profile.
#[derive(Clone, Copy)]
struct Section {
    front: Vec2,
    back: Vec2,
    half_width: f32,
    /// Above 0 the front is flatter than an ellipse, below 0 more pointed.
    squareness: f32,
}

const fn section(front: [f32; 2], back: [f32; 2], half_width: f32, squareness: f32) -> Section {
    Section { front: Vec2::from_array(front), back: Vec2::from_array(back), half_width, squareness }
}

pub const CHEST: f32 = 0.0;
pub const COLLAR: f32 = 3.0;
pub const THROAT: f32 = 6.0;
pub const CHIN: f32 = 9.0;
pub const EYES: f32 = 14.0;
pub const FOREHEAD: f32 = 16.0;
pub const CROWN: f32 = 20.0;

/// B-spline controls. The loops tilt up at the back so that one of them draws the jawline.
const SECTIONS: [Section; 20] = [
    section([-192.0, 44.0], [-195.0, -80.0], 104.0, 0.1), // chest
    section([-172.0, 36.0], [-156.0, -80.0], 112.0, 0.0), // shoulders
    section([-158.0, 27.0], [-136.0, -71.0], 78.0, -0.1),
    section([-146.0, 22.0], [-124.0, -58.0], 42.0, 0.0), // collar
    section([-132.0, 21.0], [-108.0, -51.0], 32.0, 0.0),
    section([-117.0, 24.0], [-90.0, -48.0], 31.0, 0.0),
    section([-101.0, 30.0], [-72.0, -50.0], 32.5, 0.0), // throat
    section([-101.0, 52.0], [-60.0, -53.0], 36.0, -0.2),
    section([-105.0, 73.0], [-51.0, -56.0], 46.0, -0.33), // jawline
    section([-95.0, 83.0], [-45.0, -60.0], 52.0, -0.3),   // chin
    section([-80.0, 82.0], [-41.0, -65.0], 57.5, -0.14),
    section([-64.0, 88.0], [-36.0, -71.0], 63.5, -0.07), // mouth
    section([-46.0, 88.0], [-28.0, -78.0], 69.0, 0.03),
    section([-24.0, 84.0], [-16.0, -86.0], 73.0, 0.12), // cheekbones
    section([0.0, 80.0], [2.0, -93.0], 71.0, 0.13),     // eyes
    section([24.0, 85.0], [26.0, -97.0], 75.0, 0.1),    // brow
    section([56.0, 81.0], [56.0, -94.0], 74.0, 0.03),   // forehead
    section([85.0, 59.0], [85.0, -75.0], 57.0, 0.0),
    section([102.0, 20.0], [102.0, -40.0], 26.0, 0.0),
    section([102.0, -10.0], [102.0, -10.0], 0.0, 0.0), // crown
];

/// The depth of the line about which the neck thickens.
const NECK_AXIS: f32 = -18.0;

/// Straight below the crown.
const SKULL_CENTRE: Vec3 = vec3(0.0, 10.0, -10.0);

pub struct Form {
    sections: [Section; SECTIONS.len()],
}

impl Form {
    pub fn new(build: &Build) -> Self {
        let stretch = |y: f32| {
            let chin = SECTIONS[CHIN as usize].front.x;
            if y > 0.0 { y * build.cranium } else { y + y.max(chin) * (build.face_length - 1.0) }
        };
        let sections = std::array::from_fn(|index| {
            let (mut s, level) = (SECTIONS[index], index as f32);
            let neck = ease(CHIN - 0.5, THROAT, level);
            let shoulders = ease(COLLAR, COLLAR - 2.0, level);
            let girth = lerp(lerp(1.0, build.neck, neck), build.shoulders, shoulders);
            let chin = bell(level - (CHIN - 0.3), 1.6);
            s.half_width *= girth * lerp(1.0, build.jaw_width, ease(EYES + 1.0, CHIN + 1.0, level) * (1.0 - neck));
            s.squareness += 0.16 * build.chin_breadth * chin;
            s.front = vec2(stretch(s.front.x), lerp(NECK_AXIS, s.front.y, girth.sqrt()) + build.chin_jut * chin);
            s.back = vec2(stretch(s.back.x), lerp(NECK_AXIS, s.back.y, girth.sqrt()));
            s.front.x -= build.double_chin * bell(level - (THROAT + 0.6), 1.1);
            // Both a heavy neck and a child's are short. The front stays low to leave room for the jaw.
            let shrug = 30.0 * (build.neck - 1.0).abs() * ease(THROAT, COLLAR, level);
            s.back.x += shrug * ease(CHEST, COLLAR - 1.0, level);
            s
        });
        Self { sections }
    }

    pub fn point(&self, address: Vec2) -> Vec3 {
        let (sin, cos) = address.x.sin_cos();
        let frontness = (1.0 + cos) / 2.0;
        let on = |s: &Section| {
            let profile = s.back.lerp(s.front, frontness);
            vec3(s.half_width * sin * (1.0 + s.squareness * cos * cos * frontness), profile.x, profile.y)
        };
        let weights = b_spline_weights(SECTIONS.len(), address.y);
        let point: Vec3 = weights.into_iter().map(|(i, weight)| on(&self.sections[i]) * weight).sum();
        // The hollow behind the jaw gives it a corner.
        let hollow = 0.2 * bell(address.y - (CHIN + 0.7), 2.0) * ease(0.1, -0.55, cos);
        point.with_x(point.x * (1.0 - hollow))
    }

    pub fn normal(&self, address: Vec2) -> Vec3 {
        let [across, up] = self.tangents(address);
        across.cross(up).normalize_or(Vec3::Y)
    }

    fn tangents(&self, address: Vec2) -> [Vec3; 2] {
        const STEP: f32 = 0.01;
        Vec2::AXES.map(|axis| (self.point(address + axis * STEP) - self.point(address - axis * STEP)) / (2.0 * STEP))
    }

    /// The level at which the centre line of the face has this height.
    pub fn level_at(&self, height: f32) -> f32 {
        root(CHIN - 1.0, CROWN, |level| self.point(vec2(0.0, level)).y - height)
    }

    /// The address of the point of the face that is seen from straight ahead at `at`.
    pub fn address(&self, at: Vec2) -> Vec2 {
        const NEWTON_STEPS: usize = 6;
        (0..NEWTON_STEPS).fold(vec2(0.0, EYES - 2.0), |address, _| {
            let [across, up] = self.tangents(address);
            address + Mat2::from_cols(across.xy(), up.xy()).inverse() * (at - self.point(address).xy())
        })
    }

    /// How far forward the face is at `at`.
    pub fn depth(&self, at: Vec2) -> f32 {
        self.point(self.address(at)).z
    }

    /// Where a ray from the middle of the skull leaves it.
    pub fn scalp(&self, direction: Vec3) -> Vec3 {
        let bearing = direction.x.abs().atan2(direction.z);
        let on_bearing = |level: f32| {
            let from_centre = |angle: f32| self.point(vec2(angle, level)) - SKULL_CENTRE;
            from_centre(root(0.0, PI, |angle| from_centre(angle).zx().to_angle() - bearing))
        };
        let level = root(THROAT - 2.0, CROWN, |level| on_bearing(level).normalize().y - direction.y);
        SKULL_CENTRE + direction * on_bearing(level).length()
    }
}

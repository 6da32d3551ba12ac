//! The left eyebrow: a tapering, slightly domed strip that lies on the skin.

use glam::{Vec2, Vec3, vec2};

use crate::curve::{steps, through};
use crate::face::Face;
use crate::mesh::{Mesh, rgb};

/// From the head of the brow to its tail: (distance from the pupil, share of the arch).
const PATH: [Vec2; 5] = [vec2(-18.0, -0.25), vec2(-8.5, 0.5), vec2(2.0, 0.85), vec2(12.0, 0.55), vec2(21.0, -0.8)];
const THICKNESS: [f32; 6] = [0.95, 1.05, 1.0, 0.9, 0.65, 0.14];
/// The cross-section, as (share of the half thickness, share of the relief). The last point is under the skin.
const SECTION: [(f32, f32); 6] = [(-1.0, 0.1), (-0.7, 0.75), (0.0, 1.0), (0.7, 0.75), (1.0, 0.1), (0.0, -0.3)];

/// The centre line, seen from the front.
pub fn spine(face: &Face, t: f32) -> Vec2 {
    let (along, brows) = (through(&PATH, t), &face.who.brows);
    vec2(face.lids.centre.x + along.x, brows.height + brows.arch * along.y)
}

pub fn brow(face: &Face, skin: &Mesh) -> Mesh {
    let colour = rgb(face.who.palette.brows);
    let stations = [0.0, 0.01, 0.03].into_iter().chain(steps(16).skip(1));
    Mesh::tube(stations.map(|t| {
        let rounded_head = (0.3 + t / 0.05).min(1.0).sqrt();
        let thickness = face.who.brows.thickness * through(&THICKNESS, t) * rounded_head;
        let up = (spine(face, t + 0.01) - spine(face, t - 0.01)).normalize().perp();
        let vertex = |(across, relief): (f32, f32)| {
            let at = spine(face, t) + up * across * thickness / 2.0;
            let on_skin = skin.front_at(at).expect("the brow lies on the forehead");
            (on_skin + Vec3::Z * relief * (0.3 + 0.22 * thickness), colour)
        };
        SECTION.map(vertex).to_vec()
    }))
}

//! The left ear: loops that run from inside the head, over the rim and down into the bowl.

use glam::{Quat, Vec2, vec2, vec3};

use crate::curve::{ease, lerp, spot, through};
use crate::face::{Face, shaded};
use crate::mesh::{Mesh, rgb};

const SIDES: usize = 32;
/// The rim as (back, up) from the ear hole, from the front over the top to the lobe. It is padded to close smoothly.
const OUTLINE: [Vec2; 11] = [
    vec2(-4.0, -12.0),
    vec2(-6.0, 1.0),
    vec2(-4.0, 15.0),
    vec2(6.0, 24.5),
    vec2(18.0, 21.0),
    vec2(21.5, 7.0),
    vec2(15.5, -7.0),
    vec2(5.0, -17.0),
    vec2(-4.0, -12.0),
    vec2(-6.0, 1.0),
    vec2(-4.0, 15.0),
];
const BOWL: Vec2 = vec2(4.5, -0.5);
const TRAGUS: Vec2 = vec2(-6.0, -1.0);
/// Each loop as (share of the way from the bowl to the rim, height off the ear's plane, shade).
const LOOPS: [(f32, f32, f32); 11] = [
    (0.6, -15.0, 0.4),
    (0.72, -5.5, 0.3),
    (0.94, -2.2, 0.0),
    (1.0, 0.3, 0.0),
    (0.96, 2.4, 0.0),
    (0.86, 3.0, 0.0),
    (0.77, 1.8, 0.3),
    (0.7, 0.0, 0.9),
    (0.56, 0.9, 0.2),
    (0.43, 0.0, 0.5),
    (0.28, -2.8, 1.2),
];
/// How far the ear stands out from the head, and how far its top leans out, in radians.
const FLARE: f32 = 0.7;
const LEAN: f32 = 0.16;

pub fn ear(face: &Face) -> Mesh {
    let (palette, size) = (&face.who.palette, face.who.build.ears);
    let hole = face.form.scalp(vec3(1.0, -0.38 * face.who.build.face_length, 0.13).normalize()) + vec3(3.2, 0.0, 0.0);
    let turn = Quat::from_rotation_z(-LEAN) * Quat::from_rotation_y(-FLARE);
    let vertex = |at: Vec2, height: f32, shade: f32| {
        let flush = rgb(palette.skin).lerp(rgb(palette.blush), 0.45 * ease(-4.0, 12.0, at.x));
        (hole + turn * vec3(height, at.y, -at.x) * size, shaded(flush, shade))
    };
    let ring = |(share, height, shade): (f32, f32, f32)| {
        let side = |i: usize| {
            let rim = through(&OUTLINE, lerp(0.1, 0.9, i as f32 / SIDES as f32));
            // The lobe is plump where the rest of the ear is grooved.
            let lobe = if (0.5..0.8).contains(&share) && height > -1.0 { ease(-2.0, -12.0, rim.y) } else { 0.0 };
            // At the front the rim melts into the cheek, and the tragus juts over the ear hole.
            let front = spot(rim, TRAGUS, vec2(7.0, 9.0));
            let tragus = 5.0 * spot(rim, TRAGUS, vec2(7.0, 4.5)) * ease(0.95, 0.5, share) * ease(-4.0, 0.0, height);
            let height = lerp(height, 2.6, lobe.max(front * ease(-2.0, 0.0, height) * 0.8))
                - 2.6 * front * ease(0.6, 1.0, share);
            vertex(BOWL.lerp(rim, share) + Vec2::X * tragus * 0.7, height, shade * (1.0 - lobe.max(front * 0.8)))
        };
        (0..SIDES).map(side).collect()
    };
    Mesh::loft(LOOPS.map(ring).into_iter().chain([vec![vertex(BOWL, -3.6, 1.8)]]))
}

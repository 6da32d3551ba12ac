//! A crew-neck top, which also closes the bottom of the bust.

use std::f32::consts::TAU;

use glam::{Vec3, vec2};

use crate::face::Face;
use crate::form::{CHEST, COLLAR};
use crate::mesh::{Mesh, rgb};

const SIDES: usize = 40;
/// Loops from the neck down, as (level, height off the skin).
const TRIM: [(f32, f32); 6] = [
    (COLLAR + 0.2, -1.5),
    (COLLAR + 0.3, 1.6),
    (COLLAR + 0.22, 3.4),
    (COLLAR - 0.02, 3.8),
    (COLLAR - 0.2, 3.3),
    (COLLAR - 0.25, 1.8),
];
const BODY: [f32; 8] =
    [COLLAR - 0.28, COLLAR - 0.6, COLLAR - 1.0, CHEST + 1.6, CHEST + 1.25, CHEST + 0.9, CHEST + 0.5, CHEST];
const CLOTH_THICKNESS: f32 = 2.0;
/// The bevel round the cut, as (drop, inset).
const BEVEL: [(f32, f32); 3] = [(2.0, 0.005), (3.2, 0.025), (3.2, 0.06)];

pub fn top(face: &Face) -> Mesh {
    let (form, palette) = (&face.form, &face.who.palette);
    let ring = |level: f32, height: f32, colour: u32| {
        let addresses = (0..SIDES).map(|side| vec2(side as f32 / SIDES as f32 * TAU, level));
        addresses.map(|at| (form.point(at) + form.normal(at) * height, rgb(colour))).collect::<Vec<_>>()
    };
    let mut loops: Vec<_> = TRIM.iter().map(|&(level, height)| ring(level, height, palette.trim)).collect();
    loops.extend(BODY.map(|level| ring(level, CLOTH_THICKNESS, palette.shirt)));
    let hem = ring(CHEST, CLOTH_THICKNESS, palette.shirt);
    let middle = hem.iter().map(|vertex| vertex.0).sum::<Vec3>() / SIDES as f32;
    let bevelled =
        |point: Vec3, (drop, inset): (f32, f32)| (point.lerp(middle, inset) - Vec3::Y * drop, rgb(palette.shirt));
    loops.extend(BEVEL.map(|step| hem.iter().map(|vertex| bevelled(vertex.0, step)).collect()));
    loops.push(vec![bevelled(middle, BEVEL[BEVEL.len() - 1])]);
    Mesh::loft(loops)
}

//! An upright section through a face, which shows what the skin hides.
//!
//! Each row of the picture comes in from the front, and counts the surfaces that it enters and leaves. Where it is
//! inside the skin twice over, or has left it before it went in, the skin has passed through itself.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use image::{Rgb, RgbImage};

use super::chart::pen::{GROUND, INK, PAPER, stroke};
use super::closeup::{FILM, Shot, ring};
use super::look::Look;
use super::text::{Line, cover};
use crate::eval::Posed;
use crate::mesh::{Planes, Segment};
use crate::rig::{AVERAGE_EYE_SPACING_MM, Role};

/// The width of the picture in millimetres: a lid or a fold of skin, or more for a large fault.
const WIDTHS_MM: [f32; 2] = [22.0, 70.0];
const SCALE_MM: f32 = 5.0;

const FLESH: [u8; 3] = [112, 90, 84];
const OVERLAP: [u8; 3] = [255, 48, 64];
const SKIN_EDGE: [u8; 3] = [214, 186, 172];
/// Blue and amber, which colour-blind eyes tell apart too.
const UPPER_EDGE: [u8; 3] = [86, 180, 233];
const LOWER_EDGE: [u8; 3] = [255, 190, 60];
const IDEAL: [u8; 3] = [70, 240, 110];
const TEETH: [u8; 3] = [236, 234, 224];
const EYEBALL: [u8; 3] = [196, 210, 226];
const TONGUE: [u8; 3] = [214, 131, 177];
const SOLIDS: [(Role, [u8; 3]); 6] = [
    (Role::Lining, TONGUE),
    (Role::Tongue, TONGUE),
    (Role::TeethUpper, TEETH),
    (Role::TeethLower, TEETH),
    (Role::EyeLeft, EYEBALL),
    (Role::EyeRight, EYEBALL),
];
/// The skin's outline still shows through a tooth that is in it.
const SOLID_OPACITY: f32 = 0.5;

/// What to draw in a section besides the parts.
#[derive(Clone, Copy)]
pub(crate) struct Guides<'a> {
    /// For each vertex, above 0 on an upper lip or lid and below 0 on a lower one. It may be empty.
    pub lips: &'a [f32],
    /// A part, and where its vertices should be.
    pub ideal: Option<&'a (Role, Vec<Vec3>)>,
}

/// The side that the shot is from is on the right. There is no picture of a model with no face.
pub(super) fn draw(look: &Look, posed: &Posed, shot: Shot, Guides { lips, ideal }: Guides) -> Option<RgbImage> {
    let face = look.rig.face.as_ref()?;
    let (roles, mm) = (face.parts.roles(), face.eye_spacing() / AVERAGE_EYE_SPACING_MM);
    let pixels = FILM.width as f32 / (3.5 * shot.radius).min(WIDTHS_MM[1] * mm).max(WIDTHS_MM[0] * mm);
    let ahead = shot.view.with_y(0.0).normalize_or(Vec3::Z);
    let normal = Vec3::Y.cross(ahead);
    let plane =
        Planes { origin: shot.at, normal, spacing: 1.0, count: 1, axes: [ahead * pixels, Vec3::NEG_Y * pixels] };
    let outline_of = |positions: &[Vec3], is_wanted: &dyn Fn(usize) -> bool| -> Vec<Segment> {
        let is_of = |corners: &&[u32; 3]| corners.iter().filter(|&&vertex| is_wanted(vertex as usize)).count() > 1;
        let triangles: Vec<[u32; 3]> = look.casters.iter().filter(is_of).copied().collect();
        let segments = plane.cut(positions, &triangles).concat().into_iter();
        segments.map(|ends| ends.map(|end| end + FILM.size() / 2.0)).filter(|[a, b]| (*a + *b).is_finite()).collect()
    };
    let outline = |is_wanted: &dyn Fn(usize) -> bool| outline_of(&posed.positions, is_wanted);

    let mut image = RgbImage::from_pixel(FILM.width, FILM.height, Rgb(GROUND));
    let skin = outline(&|vertex| roles[vertex] == Role::Skin);
    // Most rows go in by the outside of the skin, whichever way its triangles wind.
    let inward = (0..FILM.height).filter_map(|row| Some(crossings(&skin, row).first()?.1)).sum::<i32>().signum();
    fill(&mut image, &skin, |depth, is_closed| {
        let is_sound = depth == inward || (depth.abs() == 1 && !is_closed);
        Some((if is_sound { FLESH } else { OVERLAP }, 1.0))
    });
    let line = |image: &mut RgbImage, segments: &[Segment], width, ink| {
        segments.iter().for_each(|&ends| stroke(image, ends, width, ink, 1.0));
    };
    for (role, ink) in SOLIDS {
        let solid = outline(&|vertex| roles[vertex] == role);
        // An eyeball is several shells, with a hole for the pupil.
        let filled = if Role::EYES.contains(&role) { hull(&solid) } else { solid.clone() };
        fill(&mut image, &filled, |_, is_closed| is_closed.then_some((ink, SOLID_OPACITY)));
        line(&mut image, &solid, 1.2, ink);
    }
    line(&mut image, &skin, 1.6, SKIN_EDGE);
    for (sign, ink) in [(1.0, UPPER_EDGE), (-1.0, LOWER_EDGE)] {
        line(&mut image, &outline(&|vertex| lips.get(vertex).is_some_and(|side| side * sign > 0.0)), 2.2, ink);
    }
    if let Some((role, positions)) = ideal {
        line(&mut image, &outline_of(positions, &|vertex| roles[vertex] == *role), 2.2, IDEAL);
    }

    ring(&mut image, FILM.size() / 2.0, shot.radius * pixels);
    let end = FILM.size() - 14.0;
    let start = end - Vec2::X * SCALE_MM * mm * pixels;
    stroke(&mut image, [start, end], 5.0, PAPER, 1.0);
    stroke(&mut image, [start, end], 2.0, INK, 1.0);
    let label = Line::fit(&format!("{SCALE_MM} mm"), 14.0, FILM.width as f32);
    label.draw(&mut image, Vec2::new(start.midpoint(end).x - label.width / 2.0, end.y - 13.0), INK);
    Some(image)
}

/// Where a row of the picture meets an outline, from the right, and which way it crosses.
fn crossings(outline: &[Segment], row: u32) -> Vec<(f32, i32)> {
    let y = row as f32 + 0.5;
    let met = outline.iter().filter(|[a, b]| (a.y <= y) != (b.y <= y));
    let crossing = |[a, b]: &Segment| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y < b.y { 1 } else { -1 });
    let mut crossings: Vec<(f32, i32)> = met.map(crossing).collect();
    crossings.sort_by(|a, b| b.0.total_cmp(&a.0));
    crossings
}

/// Paints what is inside an outline. `paint` is told how many times over, and whether the row comes out again.
fn fill(image: &mut RgbImage, outline: &[Segment], paint: impl Fn(i32, bool) -> Option<([u8; 3], f32)>) {
    for row in 0..image.height() {
        let (crossings, mut depth) = (crossings(outline, row), 0);
        for (index, &(right, way)) in crossings.iter().enumerate() {
            depth += way;
            let left = crossings.get(index + 1).map(|next| next.0);
            if let Some((ink, opacity)) = paint(depth, left.is_some()).filter(|_| depth != 0) {
                let [first, end] = [left.unwrap_or(0.0), right].map(|x| (x.round() as u32).min(image.width()));
                (first..end).for_each(|column| cover(image.get_pixel_mut(column, row), ink, opacity));
            }
        }
    }
}

/// The convex outline round some segments.
fn hull(segments: &[Segment]) -> Vec<Segment> {
    const WAYS: u8 = 96;

    let furthest = |way: Vec2| segments.as_flattened().iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
    let ways = (0..WAYS).chain([0]).map(|way| Vec2::from_angle(f32::from(way) * TAU / f32::from(WAYS)));
    ways.filter_map(furthest).collect::<Vec<_>>().windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

//! An upright section through a face, which shows what the skin hides.
//!
//! Each row of the picture comes in from the front, and counts the surfaces that it enters and leaves. Where it is
//! inside the skin twice over, the flesh overlaps.

use glam::{Vec2, Vec3};
use image::{Rgb, RgbImage};

use super::chart::pen::{GROUND, INK, PAPER, stroke};
use super::closeup::{FILM, Shot};
use super::look::Look;
use super::text::{Line, cover};
use crate::eval::Posed;
use crate::mesh::{Planes, Segment};
use crate::rig::{AVERAGE_EYE_SPACING_MM, Role};

/// The width of the picture in millimetres: both lips with the teeth behind them, or more for a large fault.
const WIDTHS_MM: [f32; 2] = [36.0, 70.0];
const SCALE_MM: f32 = 5.0;

const FLESH: [u8; 3] = [112, 90, 84];
const OVERLAP: [u8; 3] = [255, 48, 64];
const SKIN_EDGE: [u8; 3] = [214, 186, 172];
/// Blue and amber, which colour-blind eyes tell apart too.
const UPPER_EDGE: [u8; 3] = [86, 180, 233];
const LOWER_EDGE: [u8; 3] = [255, 190, 60];
const TEETH: [u8; 3] = [236, 234, 224];
const EYEBALL: [u8; 3] = [196, 210, 226];
const TONGUE: [u8; 3] = [214, 131, 177];
const SOLIDS: [(Role, [u8; 3]); 5] = [
    (Role::Tongue, TONGUE),
    (Role::TeethUpper, TEETH),
    (Role::TeethLower, TEETH),
    (Role::EyeLeft, EYEBALL),
    (Role::EyeRight, EYEBALL),
];
/// The skin's outline still shows through a tooth that is in it.
const SOLID_OPACITY: f32 = 0.6;

/// The side that the shot is from is on the right. There is no picture of a model with no face.
pub(super) fn draw(look: &Look, posed: &Posed, shot: Shot, lips: &[f32]) -> Option<RgbImage> {
    let face = look.rig.face.as_ref()?;
    let (roles, mm) = (face.parts.roles(), face.eye_spacing() / AVERAGE_EYE_SPACING_MM);
    let pixels = FILM.width as f32 / (3.0 * shot.radius).min(WIDTHS_MM[1] * mm).max(WIDTHS_MM[0] * mm);
    let ahead = shot.view.with_y(0.0).normalize_or(Vec3::Z);
    let normal = Vec3::Y.cross(ahead);
    let plane =
        Planes { origin: shot.at, normal, spacing: 1.0, count: 1, axes: [ahead * pixels, Vec3::NEG_Y * pixels] };
    let outline = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<Segment> {
        let is_of = |corners: &&[u32; 3]| corners.iter().filter(|&&vertex| is_wanted(vertex as usize)).count() > 1;
        let triangles: Vec<[u32; 3]> = look.casters.iter().filter(is_of).copied().collect();
        let segments = plane.cut(&posed.positions, &triangles).concat().into_iter();
        segments.map(|ends| ends.map(|end| end + FILM.size() / 2.0)).filter(|[a, b]| (*a + *b).is_finite()).collect()
    };

    let mut image = RgbImage::from_pixel(FILM.width, FILM.height, Rgb(GROUND));
    let skin = outline(&|vertex| roles[vertex] == Role::Skin);
    fill(&mut image, &skin, true, |depth| (if depth.abs() > 1 { OVERLAP } else { FLESH }, 1.0));
    let line = |image: &mut RgbImage, segments: &[Segment], width, ink| {
        segments.iter().for_each(|&ends| stroke(image, ends, width, ink, 1.0));
    };
    for (role, ink) in SOLIDS {
        let solid = outline(&|vertex| roles[vertex] == role);
        fill(&mut image, &solid, false, |_| (ink, SOLID_OPACITY));
        line(&mut image, &solid, 1.2, ink);
    }
    line(&mut image, &outline(&|vertex| roles[vertex] == Role::Lining), 1.2, TONGUE);
    line(&mut image, &skin, 1.6, SKIN_EDGE);
    for (sign, ink) in [(1.0, UPPER_EDGE), (-1.0, LOWER_EDGE)] {
        line(&mut image, &outline(&|vertex| lips.get(vertex).is_some_and(|side| side * sign > 0.0)), 2.2, ink);
    }

    let end = FILM.size() - 14.0;
    let start = end - Vec2::X * SCALE_MM * mm * pixels;
    stroke(&mut image, [start, end], 5.0, PAPER, 1.0);
    stroke(&mut image, [start, end], 2.0, INK, 1.0);
    let label = Line::fit(&format!("{SCALE_MM} mm"), 14.0, FILM.width as f32);
    label.draw(&mut image, Vec2::new(start.midpoint(end).x - label.width / 2.0, end.y - 13.0), INK);
    Some(image)
}

/// Paints what is inside an outline, by how many times it is. An open skin `runs_on` to the left; an open tooth does not.
fn fill(image: &mut RgbImage, outline: &[Segment], runs_on: bool, paint: impl Fn(i32) -> ([u8; 3], f32)) {
    for row in 0..image.height() {
        let y = row as f32 + 0.5;
        let met = outline.iter().filter(|[a, b]| (a.y <= y) != (b.y <= y));
        let crossing = |[a, b]: &Segment| (a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y), if a.y < b.y { 1 } else { -1 });
        let mut crossings: Vec<(f32, i32)> = met.map(crossing).collect();
        crossings.sort_by(|a, b| b.0.total_cmp(&a.0));
        crossings.extend(runs_on.then_some((0.0, 0)));
        let mut depth = 0;
        for pair in crossings.windows(2) {
            depth += pair[0].1;
            if depth != 0 {
                let (ink, opacity) = paint(depth);
                let [end, first] = [pair[0].0, pair[1].0].map(|x| (x.round() as u32).min(image.width()));
                (first..end).for_each(|column| cover(image.get_pixel_mut(column, row), ink, opacity));
            }
        }
    }
}

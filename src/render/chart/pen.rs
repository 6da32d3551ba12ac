//! The colours of a chart, in sRGB, and its lines and dots.

use glam::Vec2;
use image::RgbImage;

use crate::render::text::cover;
use crate::rig::Role;

pub(in crate::render) const PAPER: [u8; 3] = [24, 26, 30];
pub(in crate::render) const GROUND: [u8; 3] = [38, 41, 47];
pub(in crate::render) const INK: [u8; 3] = [240, 242, 246];
pub(super) const FAINT_INK: [u8; 3] = [156, 163, 176];
pub(super) const UNSURE: [u8; 3] = [255, 176, 46];
const EDGES: [[u8; 3]; 2] = [[0, 235, 255], [255, 70, 190]];

/// After Okabe and Ito's palette, so that neighbouring parts differ to colour-blind eyes too.
pub(super) const PARTS: [(Role, [u8; 3]); 9] = [
    (Role::Skin, [176, 166, 158]),
    (Role::EyeLeft, [86, 180, 233]),
    (Role::EyeRight, [0, 178, 130]),
    (Role::TeethUpper, [245, 232, 90]),
    (Role::TeethLower, [60, 120, 235]),
    (Role::Lining, [214, 131, 177]),
    (Role::Tongue, [225, 84, 30]),
    (Role::Follower, [140, 92, 205]),
    (Role::Rigid, [92, 116, 124]),
];

pub(super) fn colour_of(role: Role) -> [u8; 3] {
    PARTS.iter().find(|part| part.0 == role).unwrap_or(&PARTS[0]).1
}

/// A name as it is written, and its ink.
pub(super) fn named(name: &str, is_unsure: bool) -> (String, [u8; 3]) {
    if is_unsure { (format!("{name} ?"), UNSURE) } else { (name.into(), INK) }
}

/// A line with round ends.
pub(in crate::render) fn stroke(image: &mut RgbImage, [from, to]: [Vec2; 2], width: f32, srgb: [u8; 3], opacity: f32) {
    let size = Vec2::new(image.width() as f32, image.height() as f32);
    let (low, high) = ((from.min(to) - width).max(Vec2::ZERO), (from.max(to) + width + 1.0).min(size));
    for (x, y) in (low.y as u32..high.y as u32).flat_map(|y| (low.x as u32..high.x as u32).map(move |x| (x, y))) {
        let at = Vec2::new(x as f32, y as f32) + 0.5;
        let along = ((at - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let coverage = 0.5 * width + 0.5 - at.distance(from.lerp(to, along));
        if coverage > 0.0 {
            cover(image.get_pixel_mut(x, y), srgb, coverage.min(1.0) * opacity);
        }
    }
}

/// The upper (0) or lower (1) edge of an opening. The lower is thinner, so both show where they lie together.
pub(super) fn edge(image: &mut RgbImage, points: &[Vec2], half: usize, is_sealed: bool) {
    if is_sealed {
        points.iter().step_by(2).for_each(|&at| stroke(image, [at, at], 3.0, UNSURE, 1.0));
    } else {
        points.windows(2).for_each(|pair| stroke(image, [pair[0], pair[1]], [3.2, 1.6][half], EDGES[half], 1.0));
    }
}

pub(super) fn dot(image: &mut RgbImage, at: Vec2, is_basic: bool, is_unsure: bool) {
    let (width, ink) = match (is_unsure, is_basic) {
        (true, _) => (9.0, UNSURE),
        (_, true) => (6.0, INK),
        _ => (6.0, [120, 235, 120]),
    };
    stroke(image, [at, at], width + 3.0, PAPER, 1.0);
    stroke(image, [at, at], width, ink, 1.0);
}

//! The labelled picture of what was found on a head, which `init` writes.
//!
//! Its views have no perspective, so that positions can be read off their rulers.

mod labels;
mod panel;
pub(super) mod pen;
mod rulers;

use glam::{Affine3A, Vec2, Vec3};
use image::{Rgb, RgbImage};
use rayon::prelude::*;

use super::text::Line;
use crate::mesh::Model;
use crate::rig::Role;
use panel::Panel;
use pen::{FAINT_INK, INK, PAPER, UNSURE};

/// In pixels.
const MARGIN: f32 = 20.0;
const LINE: f32 = 26.0;
const TYPE: f32 = 18.0;

pub(crate) struct Chart<'a> {
    pub title: String,
    pub model: &'a Model,
    /// From the model's space to that of its file, which the rulers are in.
    pub to_file: Affine3A,
    /// Without a face, the model is drawn from all six sides.
    pub face: Option<Findings>,
    /// Written under the views.
    pub notes: Vec<String>,
}

/// In the model's space, which is the head's.
pub(crate) struct Findings {
    /// One per vertex.
    pub roles: Vec<Role>,
    pub unsure_roles: Vec<Role>,
    /// Between the eyes, and how far apart they are.
    pub origin: Vec3,
    pub spacing: f32,
    pub marks: Vec<Mark>,
    /// The upper and the lower edge of each opening, and whether it is sealed.
    pub edges: Vec<([Vec<Vec3>; 2], bool)>,
}

#[derive(Clone)]
pub(crate) struct Mark {
    pub name: String,
    pub at: Vec3,
    /// One of those that every face has, and not one that a preset places from them.
    pub is_basic: bool,
    pub is_unsure: bool,
}

impl Chart<'_> {
    pub fn draw(&self) -> RgbImage {
        let (panels, columns) = match &self.face {
            Some(face) => (Panel::of_face(face), 2),
            None => (Panel::of_model(self.model), 3),
        };
        let pictures: Vec<RgbImage> = panels.par_iter().map(|panel| panel.draw(self)).collect();
        let step = panels[0].size + MARGIN / 2.0;
        let (first, rows) = (Vec2::new(MARGIN, MARGIN + 1.5 * LINE), panels.len().div_ceil(columns));
        let end = first + step * Vec2::new(columns as f32, rows as f32);
        let key_lines = 2 * usize::from(self.face.is_some());
        let height = end.y + (key_lines + self.notes.len()) as f32 * LINE + MARGIN;
        let mut page = RgbImage::from_pixel((end.x + MARGIN / 2.0) as u32, height as u32, Rgb(PAPER));
        let room = end.x - 2.0 * MARGIN;
        Line::fit(&self.title, 1.4 * TYPE, room).draw(&mut page, Vec2::new(MARGIN, MARGIN + LINE / 2.0), INK);
        for (index, picture) in pictures.iter().enumerate() {
            let corner = first + step * Vec2::new((index % columns) as f32, (index / columns) as f32);
            image::imageops::replace(&mut page, picture, corner.x as i64, corner.y as i64);
        }
        let line = |number: usize| Vec2::new(MARGIN, end.y + (number as f32 + 0.5) * LINE);
        self.face.iter().for_each(|face| key(&mut page, face, [line(0), line(1)]));
        for (number, note) in (key_lines..).zip(&self.notes) {
            Line::fit(note, TYPE, room).draw(&mut page, line(number), UNSURE);
        }
        page
    }
}

/// One line for the parts, and one for the marks.
fn key(page: &mut RgbImage, face: &Findings, [mut at, mut below]: [Vec2; 2]) {
    const SIGN: f32 = 26.0;

    let entry = |page: &mut RgbImage, at: &mut Vec2, text: &str, ink| {
        let (line, sign) = (Line::fit(text, TYPE, 20.0 * TYPE), *at + Vec2::X * SIGN / 2.0);
        line.draw(page, *at + Vec2::X * (SIGN + 6.0), ink);
        at.x += line.width + 2.0 * SIGN;
        sign
    };
    for (role, colour) in pen::PARTS.into_iter().filter(|(role, _)| face.roles.contains(role)) {
        let (name, ink) = pen::named(role.name(), face.unsure_roles.contains(&role));
        let sign = entry(page, &mut at, &name, ink);
        pen::stroke(page, [sign, sign], 18.0, colour, 1.0);
    }
    let along = |sign: Vec2| (-2..=2).map(move |step| sign + Vec2::X * SIGN * step as f32 / 4.0).collect::<Vec<_>>();
    for (text, half, sealed) in [("upper edge", 0, false), ("lower edge", 1, false), ("does not open", 0, true)] {
        let sign = entry(page, &mut below, text, FAINT_INK);
        pen::edge(page, &along(sign), half, sealed);
    }
    for (text, is_basic, is_unsure) in [("landmark", true, false), ("preset's", false, false), ("unsure ?", true, true)]
    {
        let sign = entry(page, &mut below, text, FAINT_INK);
        pen::dot(page, sign, is_basic, is_unsure);
    }
    entry(page, &mut below, "Rulers are in the file's own units and axes.", FAINT_INK);
}

//! Lays a sheet out: a title, headings, and cells that each hold one tile in every view, one above another.

use std::ops::Range;

use glam::{UVec2, Vec2};
use image::{Pixel, Rgb, RgbImage};

use super::camera::Film;
use super::color::{heat, to_srgb};
use super::text::{Line, cover};
use crate::diag::{Diagnostic, Result};

/// A 300 MB image: about as much as viewers will open.
pub(super) const MOST_PIXELS: u64 = 100_000_000;
/// Width over height of a page that fills a screen or a README well.
const BEST_ASPECT: f32 = 1.6;

/// In sRGB.
const PAPER: [u8; 3] = [24, 26, 30];
const BLANK: [u8; 3] = [30, 32, 37];
const INK: [u8; 3] = [226, 229, 234];
const FAINT_INK: [u8; 3] = [140, 147, 160];
/// The ground and the ink of a warning's badge, then of an error's. They differ in grey too.
const BADGES: [[[u8; 3]; 2]; 2] = [[[245, 190, 50], [20, 18, 12]], [[205, 35, 45], [255, 255, 255]]];

/// What goes where, with no sizes yet.
pub(super) struct Table {
    pub title: String,
    pub subtitle: String,
    /// Over the columns. Empty if the cells have captions instead.
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Row {
    pub heading: Option<String>,
    pub cells: Vec<Cell>,
}

pub(super) struct Cell {
    pub caption: Option<String>,
    /// The rig and its tile, or `None` for a blank.
    pub tile: Option<(usize, usize)>,
}

/// What a cell holds.
pub(super) struct Pictures {
    /// One for each view.
    pub views: Vec<RgbImage>,
    /// What the top of a heat map's scale stands for.
    pub legend: Option<String>,
}

/// A fault of a tile's pose.
#[derive(Clone, PartialEq)]
pub(crate) struct Badge {
    pub text: String,
    pub is_error: bool,
}

/// The measures of a page, in pixels.
#[derive(Clone)]
pub(super) struct Style {
    films: Vec<Film>,
    width: u32,
    type_size: f32,
    gap: u32,
    /// The height of a line of type, with its space.
    line: u32,
    /// The height of a legend, or 0 if the cells have none.
    legend: u32,
}

impl Style {
    /// `films` are the views of one cell, all of one width.
    pub fn new(films: Vec<Film>, has_legends: bool) -> Self {
        let width = films.first().map_or(0, |film| film.width);
        let type_size = (8.0 + width as f32 / 24.0).round();
        let line = (type_size * 1.7) as u32;
        let legend = if has_legends { (type_size * 1.3) as u32 } else { 0 };
        Self { films, width, type_size, gap: (width / 32).max(3), line, legend }
    }

    /// The space between two views of one tile.
    fn seam(&self) -> u32 {
        self.gap / 4 + 1
    }

    fn pictures_height(&self) -> u32 {
        self.films.iter().fold(0u32, |sum, film| sum.saturating_add(film.height + self.seam())) - self.seam()
    }

    /// How many columns to wrap `count` cells into, for a page of a good shape with few gaps in its last row.
    pub fn best_columns(&self, count: usize) -> usize {
        let cell_aspect = self.width as f32 / self.pictures_height().saturating_add(self.line + self.legend) as f32;
        let cost = |columns: usize| {
            let rows = count.div_ceil(columns);
            let gaps = (rows * columns - count) as f32 / count as f32;
            (cell_aspect * columns as f32 / rows as f32 / BEST_ASPECT).ln().abs()
                + 3.0 * gaps
                + 0.3 * f32::from(rows > 1)
        };
        (1..=count).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
    }
}

/// Refuses an image that is too large, before anything is allocated for it.
pub(super) fn check_size(width: u64, height: u64) -> Result<UVec2> {
    if width.saturating_mul(height) > MOST_PIXELS {
        let error = Diagnostic::error(format!("the picture would be {width} by {height} pixels, which is too large"));
        let hint =
            format!("the most is {} million pixels: ask for a smaller size, or fewer views", MOST_PIXELS / 1_000_000);
        return Err(error.help(hint).into());
    }
    Ok(UVec2::new(width as u32, height as u32))
}

/// Where the cells of a table go.
pub(super) struct Layout<'a> {
    table: &'a Table,
    style: Style,
    pub size: UVec2,
    margin: u32,
    /// The corner of the first cell, and the way to the next column and row.
    first: UVec2,
    step: UVec2,
    row_headings: Vec<Option<Line>>,
}

/// Some whole rows of a page.
pub(super) struct Page {
    pub image: RgbImage,
    style: Style,
}

/// Where on the page one tile of one rig goes.
pub(super) struct Slot {
    pub rig: usize,
    pub tile: usize,
    corner: UVec2,
}

impl<'a> Layout<'a> {
    pub fn new(table: &'a Table, style: Style) -> Result<Self> {
        let Style { width, gap, line, type_size, .. } = style;
        let margin = 2 * gap + line / 4;
        let row_headings: Vec<Option<Line>> = (table.rows.iter())
            .map(|row| row.heading.as_ref().map(|text| Line::fit(text, type_size, 10.0 * type_size)))
            .collect();
        let gutter = row_headings.iter().flatten().map(|text| text.width as u32 + 2 * gap).max().unwrap_or(0);
        let title_height = 3 * line / 2;
        let first =
            UVec2::new(margin + gutter, margin + title_height + if table.headings.is_empty() { 0 } else { line });

        let has_captions = table.rows.iter().flat_map(|row| &row.cells).any(|cell| cell.caption.is_some());
        // Without captions, more space keeps the views of one tile apart from those of the next.
        let parting = if style.films.len() > 1 { gap } else { 0 };
        let below = style.legend + if has_captions { line } else { parting };
        let step = UVec2::new(width + gap, style.pictures_height().saturating_add(below + gap));
        let columns = table.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let extent =
            |first: u32, step: u32, count: usize| u64::from(first + margin - gap) + u64::from(step) * count as u64;
        let size = check_size(extent(first.x, step.x, columns), extent(first.y, step.y, table.rows.len()))?;
        Ok(Self { table, style, size, margin, first, step, row_headings })
    }

    /// Some `rows` of the table with all their lettering, and the slots that are still to be filled. The first row
    /// comes with the title, and the last with the margin.
    pub fn page(&self, rows: Range<usize>) -> (Page, Vec<Slot>) {
        let &Self { table, size, margin, step, .. } = self;
        let Style { width, gap, line, .. } = self.style;
        let above = |row: usize| self.first.y + row as u32 * step.y;
        let top = if rows.start == 0 { 0 } else { above(rows.start) };
        let bottom = if rows.end == table.rows.len() { size.y } else { above(rows.end) };
        let first = self.first.with_y(above(rows.start) - top);

        let paper = PAPER.repeat((size.x * (bottom - top)) as usize);
        let image = RgbImage::from_raw(size.x, bottom - top, paper).unwrap_or_default();
        let mut page = Page { image, style: self.style.clone() };
        if rows.start == 0 {
            page.title(table, Vec2::new(margin as f32, (margin + line / 2) as f32), (size.x - 2 * margin) as f32);
            for (column, heading) in (0..).zip(&table.headings) {
                page.centred(heading, UVec2::new(first.x + column * step.x, first.y - line), INK);
            }
        }
        let (mut slots, pictures_height) = (Vec::new(), page.style.pictures_height());
        for ((index, row), heading) in (0..).zip(&table.rows[rows.clone()]).zip(&self.row_headings[rows]) {
            if let Some(heading) = heading {
                let middle = first.y + index * step.y + pictures_height / 2;
                heading.draw(
                    &mut page.image,
                    Vec2::new((first.x - 2 * gap) as f32 - heading.width, middle as f32),
                    INK,
                );
            }
            for (column, cell) in (0..).zip(&row.cells) {
                let corner = first + step * UVec2::new(column, index);
                match cell.tile {
                    Some((rig, tile)) => slots.push(Slot { rig, tile, corner }),
                    None => page.panel(corner, UVec2::new(width, pictures_height), gap as f32, |_, _| BLANK),
                }
                if let Some(caption) = &cell.caption {
                    let ink = if cell.tile.is_some() { INK } else { FAINT_INK };
                    page.centred(caption, corner + UVec2::Y * (pictures_height + page.style.legend), ink);
                }
            }
        }
        (page, slots)
    }
}

impl Page {
    pub fn fill(&mut self, slot: &Slot, pictures: &Pictures) {
        let mut corner = slot.corner;
        for view in &pictures.views {
            self.panel(corner, view.dimensions().into(), self.style.gap as f32, |x, y| view[(x, y)].0);
            corner.y += view.height() + self.style.seam();
        }
        if let Some(most) = &pictures.legend {
            self.legend(corner, most);
        }
    }

    /// A border round a tile in the colour of its first badge, and the badges down from its top left corner. An error's
    /// border is twice as thick.
    pub fn mark(&mut self, slot: &Slot, badges: &[Badge]) {
        let Some(first) = badges.first() else { return };
        let Style { width, gap, type_size, .. } = self.style;
        let size = UVec2::new(width, self.style.pictures_height());
        let (half, radius) = (size.as_vec2() / 2.0, gap as f32);
        let thickness = (radius / 4.0).max(1.0) * if first.is_error { 2.0 } else { 1.0 };
        for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
            let beyond = (UVec2::new(x, y).as_vec2() + 0.5 - half).abs() - (half - radius);
            let depth = radius - beyond.max(Vec2::ZERO).length() - beyond.max_element().min(0.0);
            let pixel = self.image.get_pixel_mut(slot.corner.x + x, slot.corner.y + y);
            cover(pixel, BADGES[usize::from(first.is_error)][0], (depth + 0.5).min(thickness + 0.5 - depth));
        }
        let (height, pad) = (type_size as u32 + 1, gap.div_ceil(2));
        // They keep to the top third, which leaves the eyes of a face in view.
        for (row, badge) in (0..(size.y / 3 / height).max(1)).zip(badges).filter(|_| gap + height <= size.y) {
            let [ground, ink] = BADGES[usize::from(badge.is_error)];
            let text = Line::fit(&badge.text, 0.8 * type_size, (width - 2 * (gap + pad)) as f32);
            let corner = slot.corner + UVec2::new(gap, gap + row * (height + 1));
            self.panel(corner, UVec2::new(text.width as u32 + 2 * pad, height), pad as f32, |_, _| ground);
            text.draw(&mut self.image, (corner + UVec2::new(pad, height / 2)).as_vec2(), ink);
        }
    }

    fn title(&mut self, table: &Table, start: Vec2, room: f32) {
        let size = 1.3 * self.style.type_size;
        let title = Line::fit(&table.title, size, 0.6 * room);
        let taken = title.width + if table.title.is_empty() { 0.0 } else { 0.6 * size };
        title.draw(&mut self.image, start, INK);
        Line::fit(&table.subtitle, size, room - taken).draw(&mut self.image, start + Vec2::X * taken, FAINT_INK);
    }

    /// A line of type in the middle of a cell's width.
    fn centred(&mut self, text: &str, corner: UVec2, ink: [u8; 3]) {
        let room = UVec2::new(self.style.width, self.style.line).as_vec2();
        let line = Line::fit(text, self.style.type_size, room.x);
        line.draw(&mut self.image, corner.as_vec2() + (room - Vec2::X * line.width) / 2.0, ink);
    }

    /// The colour map as a bar, from 0 to `most`.
    fn legend(&mut self, corner: UVec2, most: &str) {
        let Style { width, gap, legend, type_size, .. } = self.style;
        let [least, most] = ["0", most].map(|text| Line::fit(text, 0.8 * type_size, 0.45 * width as f32));
        let middle = corner.y + legend / 2;
        least.draw(&mut self.image, UVec2::new(corner.x + gap, middle).as_vec2(), FAINT_INK);
        most.draw(&mut self.image, Vec2::new((corner.x + width - gap) as f32 - most.width, middle as f32), FAINT_INK);
        let start = least.width as u32 + 2 * gap;
        let size = UVec2::new(width.saturating_sub(start + most.width as u32 + 2 * gap), legend / 3);
        let color = |x: u32, _| to_srgb(heat((x as f32 + 0.5) / size.x as f32));
        self.panel(UVec2::new(corner.x + start, middle - size.y / 2), size, size.y as f32 / 2.0, color);
    }

    /// A rectangle with round corners.
    fn panel(&mut self, corner: UVec2, size: UVec2, radius: f32, srgb_at: impl Fn(u32, u32) -> [u8; 3]) {
        let half = size.as_vec2() / 2.0;
        for y in 0..size.y {
            let first = 3 * ((corner.y + y) * self.image.width() + corner.x) as usize;
            let is_square = (y as f32 + 0.5 - half.y).abs() <= half.y - radius;
            for (x, pixel) in (0..size.x).zip(self.image.as_mut()[first..].as_chunks_mut().0) {
                let beyond = || (UVec2::new(x, y).as_vec2() + 0.5 - half).abs() - (half - radius);
                if is_square || beyond().x <= 0.0 {
                    *pixel = srgb_at(x, y);
                } else {
                    cover(Rgb::from_slice_mut(pixel), srgb_at(x, y), radius + 0.5 - beyond().length());
                }
            }
        }
    }
}

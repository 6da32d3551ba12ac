//! Two versions of a rig, one above the other in the same poses, over heat maps of how they differ.

use image::RgbImage;

use super::camera::Film;
use super::look::Look;
use super::page::{Cell, Layout, Pictures, Row, Style, Table};
use super::scene::Subject;
use super::{framing, or_front, tile};
use crate::diag::Result;
use crate::eval::Inputs;
use crate::rig::{Rig, Shading, View};

/// One pose of both.
pub(crate) struct Contrast {
    pub label: String,
    /// Old, then new.
    pub inputs: [Inputs; 2],
    /// From 0 to 1 for each vertex of the new, and what 1 stands for.
    pub heat: Vec<f32>,
    pub legend: String,
}

/// A column for each contrast. `size` is the width of a tile.
pub(crate) fn comparison(
    title: String,
    rigs: [&Rig; 2],
    contrasts: &[Contrast],
    (views, shading, size): (&[View], Shading, u32),
) -> Result<RgbImage> {
    let views = or_front(views);
    let films: Vec<Film> = views.iter().map(|&view| framing::film(view, size)).collect();
    let row = |(rig, heading): (usize, &str)| Row {
        heading: Some(heading.into()),
        cells: (0..contrasts.len()).map(|tile| Cell { caption: None, tile: Some((rig, tile)) }).collect(),
    };
    let headings = contrasts.iter().map(|contrast| contrast.label.clone()).collect();
    let rows = ["old", "new", "moved"].into_iter().enumerate().map(row).collect();
    let table = Table { title, subtitle: String::new(), headings, rows };
    let (mut page, slots) = Layout::new(&table, Style::new(films.clone(), true))?.page(0..table.rows.len());

    // One camera for both shows a change of size or place, but a rig on a character has a space of its own.
    let is_one_space = rigs[0].logic.to_scene() == rigs[1].logic.to_scene();
    let cameras = [framing::cameras(rigs[usize::from(is_one_space)], views)?, framing::cameras(rigs[1], views)?];
    for (row, (version, shading)) in [(0, shading), (1, shading), (1, Shading::Clay)].into_iter().enumerate() {
        let look = Look::new(rigs[version], shading);
        for slot in slots.iter().filter(|slot| slot.rig == row) {
            let contrast = &contrasts[slot.tile];
            let (heat, legend) = (row == 2).then(|| (&contrast.heat[..], contrast.legend.clone())).unzip();
            let subject = Subject { look: &look, posed: &look.pose(&contrast.inputs[version]), heat };
            let views = cameras[version].iter().zip(&films).map(|(camera, &film)| tile::draw(subject, camera, film));
            page.fill(slot, &Pictures { views: views.collect(), legend });
        }
    }
    Ok(page.image)
}

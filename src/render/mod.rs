//! Pictures of a rig, drawn on the CPU.
//!
//! A sheet's name becomes tiles (`plan`), which are arranged (`table`) and given places on a `page`. Each tile is
//! then posed, put before a camera (`framing`, `scene`), lit (`light`, `shadow`) and drawn (`tile`, `layers`) in the
//! colours of its `look`. No sum depends on how work is shared out, so any number of threads gives the same bytes.

mod camera;
mod chart;
mod closeup;
mod clusters;
mod color;
mod comparison;
mod cut;
#[cfg(test)]
mod fixtures;
mod fragments;
mod framing;
mod held;
mod iris;
mod layers;
mod light;
mod likeness;
mod look;
mod normals;
mod page;
mod paint;
mod plan;
mod probes;
mod raster;
mod samples;
mod scene;
mod shadow;
mod sheet;
mod skeleton;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod texture;
mod tile;
mod tint;

use image::RgbImage;
use rayon::prelude::*;

use crate::diag::{Diagnostic, Result};
use crate::eval::Inputs;
use crate::rig::{Rig, Shading, View};
use camera::Film;
pub(crate) use chart::{Chart, Findings, Mark};
pub(crate) use closeup::{CloseUps, Overlay, Shot};
pub(crate) use comparison::{Contrast, comparison};
pub(crate) use cut::Guides;
use look::Look;
pub(crate) use page::Badge;
pub(crate) use paint::{Paint, paint};
use scene::Subject;
pub(crate) use sheet::{Choice, Menu, Strip};

/// The widths that a tile can have, in pixels. Nothing can be made out below them, or is gained above.
const SIZES: std::ops::RangeInclusive<u32> = 16..=4096;

/// In all the frames of a picture that plays: over two minutes at the usual size.
const MOST_MOVING_PIXELS: u64 = 300_000_000;

/// Which sheet to draw, and how.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// One of [`sheet_names`]. Without it: the poses, or the shapes of a rig that has no poses.
    pub sheet: Option<String>,
    /// The width of a tile, in pixels.
    pub size: u32,
    /// Empty for the sheet's own.
    pub views: Vec<View>,
    pub shading: Option<Shading>,
    pub skinning: crate::eval::Skinning,
}

/// The sheets that a rig can be drawn in: its own, then the built-in ones.
pub(crate) fn sheet_names(rig: &Rig) -> Vec<String> {
    Menu::of(rig).names().collect()
}

/// The PNG of a labelled grid of one rig, or of several with a row each.
pub(crate) fn sheet(rigs: &[(&str, &Rig)], options: &Options) -> Result<Vec<u8>> {
    let menus: Vec<Menu> = rigs.iter().map(|(_, rig)| Menu::of(rig)).collect();
    let choice = Choice::new(&menus.iter().collect::<Vec<_>>(), options)?;
    let strips = rigs.iter().map(|(_, rig)| choice.strip(rig, rigs.len())).collect::<Result<_>>()?;
    choice.page(&rigs.iter().map(|&(name, _)| name).collect::<Vec<_>>(), strips, |index| Ok(rigs[index].1.clone()))
}

/// One pose with no labels, in each of `views` from left to right, or from the front if there are none.
pub(crate) fn portrait(rig: &Rig, inputs: &Inputs, views: &[View], shading: Shading, size: u32) -> Result<RgbImage> {
    Ok(portraits(rig, std::slice::from_ref(inputs), views, shading, size, 1)?.remove(0))
}

/// A [`portrait`] of each pose. They must not be too large, with as many again for each of the other `rigs`.
pub(crate) fn portraits(
    rig: &Rig,
    poses: &[Inputs],
    views: &[View],
    shading: Shading,
    size: u32,
    rigs: usize,
) -> Result<Vec<RgbImage>> {
    check_tile_size(size)?;
    let views = or_front(views);
    let height = views.iter().map(|&view| framing::film(view, size).height).max().unwrap_or(size);
    let whole = page::check_size(u64::from(size) * views.len() as u64, height.into())?;
    if u64::from(whole.x * whole.y) * (poses.len() * rigs) as u64 > MOST_MOVING_PIXELS {
        let error = Diagnostic::error(format!(
            "{} frames of {} by {} pixels are too many",
            poses.len() * rigs,
            whole.x,
            whole.y
        ));
        return Err(error.help("ask for a smaller size, or fewer seconds").into());
    }
    let (cameras, look) = (framing::cameras(rig, views)?, Look::new(rig, shading));
    let draw = |inputs: &Inputs| {
        let subject = Subject { look: &look, posed: &look.pose(inputs), heat: None };
        let mut image = RgbImage::new(whole.x, whole.y);
        for (index, camera) in (0..).zip(&cameras) {
            let picture = tile::draw(subject, camera, Film { width: size, height });
            image::imageops::replace(&mut image, &picture, index * i64::from(size), 0);
        }
        image
    };
    // In batches, since a thread that waits for its picture's bands would start on ever more pictures.
    let batches = poses.chunks(4 * rayon::current_num_threads());
    Ok(batches.flat_map(|batch| batch.par_iter().map(draw).collect::<Vec<_>>()).collect())
}

pub(crate) fn check_tile_size(size: u32) -> Result<()> {
    if SIZES.contains(&size) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("a tile cannot be {size} pixels wide"));
    Err(error.help(format!("the size runs from {} to {}", SIZES.start(), SIZES.end())).into())
}

fn or_front(views: &[View]) -> &[View] {
    if views.is_empty() { &[View::Front] } else { views }
}

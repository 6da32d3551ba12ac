//! Pictures of a rig, drawn on the CPU.
//!
//! A sheet's name becomes tiles (`plan`), which are arranged (`table`) and given places on a `page`. Each tile is
//! then posed, put before a camera (`framing`, `scene`), lit (`light`, `shadow`) and drawn (`tile`, `raster`) in the
//! colours of its `look`. No sum depends on how work is shared out, so any number of threads gives the same bytes.

mod camera;
mod color;
#[cfg(test)]
mod fixtures;
mod framing;
mod iris;
mod light;
mod look;
mod normals;
mod page;
mod plan;
mod probes;
mod raster;
mod samples;
mod scene;
mod shadow;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod texture;
mod tile;
mod tint;

use image::RgbImage;
use indexmap::IndexSet;
use rayon::prelude::*;

use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Inputs;
use crate::rig::{Rig, Shading, Sheet, Tiles, View};
use camera::{Camera, Film};
use look::Look;
use page::{Page, Pictures, Slot, Style};
use plan::Tile;
use scene::Subject;

/// The widths that a tile can have, in pixels. Nothing can be made out below them, or is gained above.
const SIZES: std::ops::RangeInclusive<u32> = 16..=4096;
/// Tiles are drawn this many at a time, which bounds the memory that they hold before they go on the page.
const BATCH: usize = 64;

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
}

/// The sheets that a rig can be drawn in: its own, then the built-in ones.
pub(crate) fn sheet_names(rig: &Rig) -> Vec<String> {
    let built_in = plan::BUILT_IN.into_iter().filter(|&name| !rig.logic.sheets.contains_key(name));
    rig.logic.sheets.keys().cloned().chain(built_in.map(String::from)).collect()
}

/// A labelled grid of one rig, or of several with a row each.
pub(crate) fn sheet(rigs: &[(&str, &Rig)], options: &Options) -> Result<RgbImage> {
    check_tile_size(options.size)?;
    let name = options.sheet.as_deref().unwrap_or_else(|| plan::default_name(rigs));
    let sheet = find_sheet(rigs, name)?;
    let tiles: Vec<Vec<Tile>> = rigs.iter().map(|(_, rig)| tiles_of(rig, name, &sheet)).collect::<Result<_>>()?;
    if tiles.iter().all(Vec::is_empty) {
        let error = Diagnostic::error(format!("the sheet `{name}` has nothing to show for this model"));
        return Err(error.help("the sheet `poses` always has at least the rest pose").into());
    }

    let views = or_front(if options.views.is_empty() { &sheet.views } else { &options.views });
    let films: Vec<Film> = views.iter().map(|&view| framing::film(view, options.size)).collect();
    let is_heat = matches!(sheet.tiles, Tiles::Weights(_) | Tiles::Travel(_));
    let style = Style::new(films.clone(), tiles.iter().flatten().any(|tile| tile.heat.is_some()));
    let names: Vec<&str> = rigs.iter().map(|&(name, _)| name).collect();
    let (mut page, slots) = Page::new(&table::arrange(name, &sheet.tiles, &names, &tiles, &style), style)?;

    let shading = if is_heat { Shading::Clay } else { options.shading.unwrap_or(sheet.shading) };
    for (index, (_, rig)) in rigs.iter().enumerate() {
        let shots: Vec<(Camera, Film)> = framing::cameras(rig, views)?.into_iter().zip(films.iter().copied()).collect();
        let look = Look::new(rig, shading);
        let slots: Vec<&Slot> = slots.iter().filter(|slot| slot.rig == index).collect();
        for batch in slots.chunks(BATCH) {
            let drawn: Vec<_> =
                batch.par_iter().map(|slot| pictures(&look, &tiles[index][slot.tile], &shots)).collect();
            batch.iter().zip(&drawn).for_each(|(slot, pictures)| page.fill(slot, pictures));
        }
    }
    Ok(page.image)
}

/// One pose with no labels, in each of `views` from left to right, or from the front if there are none.
pub(crate) fn portrait(rig: &Rig, inputs: &Inputs, views: &[View], shading: Shading, size: u32) -> Result<RgbImage> {
    check_tile_size(size)?;
    let views = or_front(views);
    let height = views.iter().map(|&view| framing::film(view, size).height).max().unwrap_or(size);
    let whole = page::check_size(u64::from(size) * views.len() as u64, height.into())?;
    let cameras = framing::cameras(rig, views)?;
    let look = Look::new(rig, shading);
    let subject = Subject { look: &look, posed: &look.pose(inputs), heat: None };
    let mut image = RgbImage::new(whole.x, whole.y);
    for (index, camera) in (0..).zip(&cameras) {
        let picture = tile::draw(subject, camera, Film { width: size, height });
        image::imageops::replace(&mut image, &picture, index * i64::from(size), 0);
    }
    Ok(image)
}

fn check_tile_size(size: u32) -> Result<()> {
    if SIZES.contains(&size) {
        return Ok(());
    }
    let error = Diagnostic::error(format!("a tile cannot be {size} pixels wide"));
    Err(error.help(format!("the size runs from {} to {}", SIZES.start(), SIZES.end())).into())
}

fn or_front(views: &[View]) -> &[View] {
    if views.is_empty() { &[View::Front] } else { views }
}

/// The first rig's own sheet of this name, or else the built-in one.
fn find_sheet(rigs: &[(&str, &Rig)], name: &str) -> Result<Sheet> {
    if rigs.is_empty() {
        return Err(Error::new("a sheet needs at least one rig"));
    }
    let own = rigs.iter().find_map(|(_, rig)| rig.logic.sheets.get(name));
    own.cloned().or_else(|| plan::built_in(name)).ok_or_else(|| {
        let known: IndexSet<String> = rigs.iter().flat_map(|(_, rig)| sheet_names(rig)).collect();
        Diagnostic::unknown("sheet", name, known).into()
    })
}

/// A rig's tiles. Where the sheet is another rig's, those that this one cannot show are left out.
fn tiles_of(rig: &Rig, name: &str, shared: &Sheet) -> Result<Vec<Tile>> {
    match rig.logic.sheets.get(name) {
        Some(own) => plan::tiles(rig, &own.tiles)?.into_iter().map(|tile| Ok(tile?)).collect(),
        None => Ok(plan::tiles(rig, &shared.tiles)?.into_iter().flatten().collect()),
    }
}

fn pictures(look: &Look, tile: &Tile, shots: &[(Camera, Film)]) -> Pictures {
    let posed = look.pose(&tile.inputs);
    let (heat, legend) = tile.heat.as_ref().map(|heat| heat.measure(look.rig, &tile.inputs, &posed)).unzip();
    let subject = Subject { look, posed: &posed, heat: heat.as_deref() };
    Pictures { views: shots.iter().map(|(camera, film)| tile::draw(subject, camera, *film)).collect(), legend }
}

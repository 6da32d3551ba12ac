//! A sheet in three steps, so that no two rigs need be in memory together: the choice of what it shows, a strip of
//! pictures for each rig, and the page.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use super::camera::{Camera, Film};
use super::held::{self, Held};
use super::look::Look;
use super::page::{Badge, Layout, MOST_PIXELS, Pictures, Style};
use super::plan::{self, Tile};
use super::scene::Subject;
use super::{Options, check_tile_size, framing, or_front, table, tile};
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, Skinning};
use crate::rig::{Rig, Shading, Sheet, Tiles};

/// A cast with more pixels than this keeps its tiles compressed, which costs a twentieth more time.
const MOST_PLAIN_PIXELS: u64 = 10_000_000;

/// What a rig has that bears on the choice of a sheet.
pub(crate) struct Menu {
    has_poses: bool,
    has_shapes: bool,
    sheets: IndexMap<String, Sheet>,
}

impl Menu {
    pub fn of(Rig { logic, .. }: &Rig) -> Self {
        Self { has_poses: !logic.poses.is_empty(), has_shapes: !logic.shapes.is_empty(), sheets: logic.sheets.clone() }
    }

    /// The sheets that the rig can be drawn in: its own, then the built-in ones.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let built_in = plan::BUILT_IN.into_iter().filter(|&name| !self.sheets.contains_key(name));
        self.sheets.keys().cloned().chain(built_in.map(String::from))
    }
}

/// The sheet to draw, with the options' views and shading in place of its own.
#[derive(Clone, PartialEq)]
pub(crate) struct Choice {
    pub(super) name: String,
    sheet: Sheet,
    size: u32,
    skinning: Skinning,
}

impl Choice {
    /// The first rig's own sheet of the name that is asked for, or else the built-in one.
    pub fn new(menus: &[&Menu], options: &Options) -> Result<Self> {
        check_tile_size(options.size)?;
        if menus.is_empty() {
            return Err(Error::new("a sheet needs at least one rig"));
        }
        let only_shapes = !menus.iter().any(|menu| menu.has_poses) && menus.iter().any(|menu| menu.has_shapes);
        let name = options.sheet.as_deref().unwrap_or(if only_shapes { "shapes" } else { "poses" });
        let own = menus.iter().find_map(|menu| menu.sheets.get(name));
        let mut sheet = own.cloned().or_else(|| plan::built_in(name)).ok_or_else(|| {
            Diagnostic::unknown("sheet", name, menus.iter().flat_map(|menu| menu.names()).collect::<IndexSet<_>>())
        })?;
        sheet.views = or_front(if options.views.is_empty() { &sheet.views } else { &options.views }).to_vec();
        let is_heat = matches!(sheet.tiles, Tiles::Weights(_) | Tiles::Travel(_));
        sheet.shading = if is_heat { Shading::Clay } else { options.shading.unwrap_or(sheet.shading) };
        Ok(Self { name: name.into(), sheet, size: options.size, skinning: options.skinning })
    }

    /// For the frames of a take, which [`Choice::strip_of`] is given.
    pub fn of_take(name: &str, options: &Options) -> Self {
        let (views, shading) = (or_front(&options.views).to_vec(), options.shading.unwrap_or(Shading::Material));
        let sheet = Sheet { tiles: Tiles::Poses(Vec::new()), views, shading };
        Self { name: name.into(), sheet, size: options.size, skinning: options.skinning }
    }

    fn films(&self) -> Vec<Film> {
        self.sheet.views.iter().map(|&view| framing::film(view, self.size)).collect()
    }

    /// A rig's tiles. Where the sheet is another rig's, those that this one cannot show are left out.
    ///
    /// They are drawn only if a page has room for `rows` strips as large, since it would be too large otherwise.
    pub fn strip(&self, rig: &Rig, rows: usize) -> Result<Strip> {
        let tiles: Vec<Tile> = match rig.logic.sheets.get(&self.name) {
            Some(own) => plan::tiles(rig, &own.tiles)?.into_iter().collect::<Result<_, _>>()?,
            None => plan::tiles(rig, &self.sheet.tiles)?.into_iter().flatten().collect(),
        };
        self.draw(rig, tiles, rows)
    }

    /// As [`Choice::strip`], of these poses with these labels.
    pub fn strip_of(&self, rig: &Rig, poses: Vec<(String, Inputs)>, rows: usize) -> Result<Strip> {
        self.draw(rig, poses.into_iter().map(|(label, inputs)| plan::plain(inputs, label)).collect(), rows)
    }

    fn draw(&self, rig: &Rig, mut tiles: Vec<Tile>, rows: usize) -> Result<Strip> {
        tiles.iter_mut().for_each(|tile| tile.inputs.skinning = self.skinning);
        let shots: Vec<(Camera, Film)> =
            framing::cameras(rig, &self.sheet.views)?.into_iter().zip(self.films()).collect();
        let pixels: u64 = shots.iter().map(|(_, film)| u64::from(film.width) * u64::from(film.height)).sum();
        let (pixels, mut drawn) = (pixels * tiles.len() as u64, Vec::new());
        if pixels > 0 && pixels <= MOST_PIXELS / rows as u64 {
            let look = Look::new(rig, self.sheet.shading);
            let is_large = rows > 1 && pixels * rows as u64 > MOST_PLAIN_PIXELS;
            let hold = |pictures| if is_large { Held::packed(pictures) } else { Ok(Held::Plain(pictures)) };
            // In batches, since a thread that waits for its tile's bands would start on ever more tiles.
            for batch in tiles.chunks(4 * rayon::current_num_threads()) {
                let held: Vec<_> = batch.par_iter().map(|tile| hold(pictures(&look, tile, &shots))).collect();
                drawn.extend(held.into_iter().map(|held| held.map(Some)).collect::<Result<Vec<_>>>()?);
            }
        }
        Ok(Strip { tiles, drawn, badges: Vec::new() })
    }

    /// The page as a PNG, with a name for each strip. `rig` is asked only for a rig whose strip was not drawn and yet fits.
    pub fn page(&self, names: &[&str], strips: Vec<Strip>, rig: impl Fn(usize) -> Result<Rig>) -> Result<Vec<u8>> {
        let (tiles, mut drawn, badges): (Vec<_>, Vec<_>, Vec<_>) =
            strips.into_iter().map(|strip| (strip.tiles, strip.drawn, strip.badges)).collect();
        if tiles.iter().all(Vec::is_empty) {
            let error = Diagnostic::error(format!("the sheet `{}` has nothing to show for this model", self.name));
            return Err(error.help("the sheet `poses` always has at least the rest pose").into());
        }
        let style = Style::new(self.films(), tiles.iter().flatten().any(|tile| tile.heat.is_some()));
        let table = table::arrange(&self.name, &self.sheet.tiles, names, &tiles, &style);
        let layout = Layout::new(&table, style)?;
        for (index, (drawn, tiles)) in drawn.iter_mut().zip(&tiles).enumerate() {
            if drawn.len() < tiles.len() {
                *drawn = self.strip(&rig(index)?, 1)?.drawn;
            }
        }
        let band = |row: usize| {
            let (mut page, slots) = layout.page(row..row + 1);
            for slot in &slots {
                let held = drawn[slot.rig].get_mut(slot.tile).and_then(Option::take);
                page.fill(
                    slot,
                    &held.ok_or_else(|| Error::new("an input changed while it was being drawn"))?.unpacked()?,
                );
                page.mark(slot, badges[slot.rig].get(slot.tile).map_or(&[], Vec::as_slice));
            }
            Ok(page.image)
        };
        held::png(layout.size, (0..table.rows.len()).map(band))
    }
}

/// One rig's tiles and their pictures.
pub(crate) struct Strip {
    tiles: Vec<Tile>,
    /// One for each tile, or none, as of the badges.
    drawn: Vec<Option<Held>>,
    badges: Vec<Vec<Badge>>,
}

impl Strip {
    /// With the badges that `judge` gives each tile's pose. Heat maps get none.
    pub fn marked(self, judge: impl FnOnce(Vec<Inputs>) -> Vec<Vec<Badge>>) -> Self {
        if self.tiles.iter().all(|tile| tile.heat.is_some()) {
            return self;
        }
        Self { badges: judge(self.tiles.iter().map(|tile| tile.inputs.clone()).collect()), ..self }
    }
}

fn pictures(look: &Look, tile: &Tile, shots: &[(Camera, Film)]) -> Pictures {
    let posed = look.pose(&tile.inputs);
    let (heat, legend) = tile.heat.as_ref().map(|heat| heat.measure(look.rig, &tile.inputs, &posed)).unzip();
    let subject = Subject { look, posed: &posed, heat: heat.as_deref() };
    Pictures { views: shots.iter().map(|(camera, film)| tile::draw(subject, camera, *film)).collect(), legend }
}

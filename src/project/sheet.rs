//! `rigsmith sheet`.

use std::path::Path;

use super::input::{Job, labels};
use super::{Input, Outcome, output};
use crate::diag::Result;
use crate::render;
use crate::rig::{Rig, Shading, View};

/// Wide enough to read an expression, and narrow enough for six to fit across a screen.
const TILE_PIXELS: u32 = 256;

/// Which sheet [`sheet`] draws, and how. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SheetOptions {
    /// One of the rig's own sheets or a built-in one. By default the poses, or the shapes if there are none.
    pub sheet: Option<String>,
    /// The width of a tile in pixels, by default 256.
    pub size: Option<u32>,
    /// The views to draw each tile in, in place of the sheet's own.
    pub views: Vec<View>,
    /// The shading, in place of the sheet's own.
    pub shading: Option<Shading>,
}

/// Draws a labelled grid of expressions to the PNG file `out`. Several inputs get a row each.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let out = folder.path();
/// let mut options = rigsmith::SheetOptions::default();
/// options.sheet = Some("weights".into());
/// options.size = Some(96);
/// options.views.push(rigsmith::View::ThreeQuarter);
/// rigsmith::sheet(&["rigs/ada.toml".into()], out.join("weights.png"), &options)?;
/// assert!(out.join("weights.png").is_file());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If an input or an option is wrong, or `out` cannot be written or would replace an input.
pub fn sheet(inputs: &[Input], out: impl AsRef<Path>, options: &SheetOptions) -> Result<Outcome> {
    let out = out.as_ref();
    output::extension(out, &["png"])?;
    let job = Job::load(inputs)?;
    let png = draw(inputs, &job.rigs, options)?;
    job.finish((), vec![(out.to_owned(), png)])
}

/// The PNG of a sheet of `rigs`, which were loaded from `inputs`.
pub(super) fn draw(inputs: &[Input], rigs: &[Rig], options: &SheetOptions) -> Result<Vec<u8>> {
    let labels = labels(inputs);
    let named: Vec<(&str, &Rig)> = labels.iter().map(String::as_str).zip(rigs).collect();
    let SheetOptions { sheet, size, views, shading } = options.clone();
    let options = render::Options { sheet, size: size.unwrap_or(TILE_PIXELS), views, shading };
    output::png(&render::sheet(&named, &options)?)
}

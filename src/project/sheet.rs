//! `rigsmith sheet`.

use std::path::{Path, PathBuf};

use super::input::labels;
use super::{Cast, CastOutcome, Input, Outcome, output};
use crate::check::{self, Case, Finding};
use crate::diag::{Error, Result};
use crate::eval::{Inputs, Skinning};
use crate::render::{self, Badge, Choice, Menu, Strip};
use crate::rig::{Rig, Shading, Signal, View, folded};

/// Wide enough to read an expression, and narrow enough for six to fit across a screen.
pub(super) const TILE_PIXELS: u32 = 256;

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
    /// Leaves off the borders and badges that mark the tiles whose poses clash.
    pub no_marks: bool,
    /// How bones are blended in the pictures. The marks are for linear blending in any case.
    pub skinning: Skinning,
    /// A take to draw in place of a sheet: as a film strip to a `.png`, or playing to a `.gif` or an `.apng`.
    pub take: Option<PathBuf>,
    /// The part of the take to draw. By default all of it in a strip, and its first 10 seconds playing.
    pub seconds: Option<[f32; 2]>,
    /// How many frames a film strip has, by default 24.
    pub frames: Option<usize>,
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
    Ok(Cast::all_or_nothing(inputs).sheet(out, options)?.outcome)
}

/// What is kept of a rig once it has been drawn.
struct Drawn {
    menu: Menu,
    /// The sheet that it would have alone, if there is one, and its tiles of that.
    attempt: Option<(Choice, Result<Strip>)>,
}

impl Cast<'_> {
    /// As [`sheet`](fn@sheet), with a row for each input that does not fail. If all do, nothing is written.
    ///
    /// # Errors
    /// If an option is wrong, or `out` cannot be written or would replace an input.
    pub fn sheet(&self, out: impl AsRef<Path>, options: &SheetOptions) -> Result<CastOutcome> {
        if let Some(take) = &options.take {
            return self.film(take, out.as_ref(), options);
        }
        if options.seconds.is_some() || options.frames.is_some() {
            return Err(Error::new("seconds and a count of frames are only for a take"));
        }
        let strip = |choice: &Choice, rig: &Rig| Ok(marked(choice.strip(rig, self.inputs.len())?, rig, options));
        let (out, options) = (out.as_ref(), options.for_renderer());
        output::extension(out, &["png"])?;
        render::check_tile_size(options.size)?;
        // Which sheet it is depends on all the rigs, but they seldom disagree. So each is drawn as it would be alone,
        // and need not be kept.
        let mut takes = self.each(|_, rig, _| {
            let menu = Menu::of(&rig);
            let attempt = Choice::new(&[&menu], &options).ok().map(|choice| (choice.clone(), strip(&choice, &rig)));
            Ok(Drawn { menu, attempt })
        })?;
        self.errors(&takes)?;
        let menus: Vec<&Menu> = takes.results.iter().flatten().map(|drawn| &drawn.menu).collect();
        if menus.is_empty() {
            return self.finish(&takes, (), Vec::new());
        }
        let choice = Choice::new(&menus, &options)?;

        let labels = labels(self.inputs);
        let (mut shown, mut strips) = (Vec::new(), Vec::new());
        for (index, result) in takes.results.iter_mut().enumerate() {
            let Ok(drawn) = result else { continue };
            let kept = drawn.attempt.take().filter(|(own, _)| *own == choice);
            match kept.map_or_else(|| strip(&choice, &self.inputs[index].read()?.rig), |(_, strip)| strip) {
                Ok(strip) => {
                    shown.push(index);
                    strips.push(strip);
                }
                Err(error) => *result = Err(error),
            }
        }
        self.errors(&takes)?;
        if strips.is_empty() {
            return self.finish(&takes, (), Vec::new());
        }
        let names: Vec<&str> = shown.iter().map(|&index| labels[index].as_str()).collect();
        let page = choice.page(&names, strips, |row| Ok(self.inputs[shown[row]].read()?.rig))?;
        output::write(&[(out.to_owned(), page)], &takes.read)?;
        self.finish(&takes, (), vec![out.to_owned()])
    }
}

pub(super) fn marked(strip: Strip, rig: &Rig, options: &SheetOptions) -> Strip {
    if !options.no_marks && may_have_a_face(rig) { strip.marked(|poses| badges(rig, poses)) } else { strip }
}

/// The search for a face takes seconds where there is none, so it is made only if a shape is named for a part of one.
fn may_have_a_face(rig: &Rig) -> bool {
    const WORDS: [&str; 14] = [
        "eye", "blink", "lid", "brow", "nose", "cheek", "jaw", "mouth", "mth", "lip", "smile", "frown", "viseme", "vrc",
    ];

    let mut names = rig.logic.controls.iter().map(|control| control.name.to_lowercase());
    rig.face.is_some() || names.any(|name| WORDS.iter().any(|word| name.contains(word)))
}

/// For each pose, a badge for each rule that it breaks, with the errors first.
fn badges(rig: &Rig, mut poses: Vec<Inputs>) -> Vec<Vec<Badge>> {
    // A shape that is a control's own is judged as that control, so that the limits and the blink hold for it.
    let named = |name: &str| rig.logic.controls.iter().position(|control| folded(&control.name) == name);
    let lips = named("mouthclose").zip(named("jawopen"));
    for Inputs { controls, forced, .. } in &mut poses {
        forced.retain(|&(signal, value)| {
            let Signal::Control(control) = rig.logic.signals[signal] else { return true };
            controls[control] = value;
            false
        });
        // ARKit's `mouthClose` is meant only as far as the jaw has opened, and is no fault for what it does beyond.
        lips.into_iter().for_each(|(close, open)| controls[close] = controls[close].min(controls[open]));
    }
    let of_pose = |mut findings: Vec<Finding>| {
        findings.sort_by_key(|finding| !finding.is_error());
        let mut badges: Vec<Badge> = Vec::new();
        for finding in findings {
            if badges.iter().all(|badge| badge.text != finding.rule()) {
                badges.push(Badge { text: finding.rule().into(), is_error: finding.is_error() });
            }
        }
        badges
    };
    check::judge(&Case::new(rig), &poses).into_iter().map(of_pose).collect()
}

impl SheetOptions {
    pub(super) fn for_renderer(&self) -> render::Options {
        let Self { sheet, size, views, shading, skinning, .. } = self.clone();
        render::Options { sheet, size: size.unwrap_or(TILE_PIXELS), views, shading, skinning }
    }
}

/// The PNG of a sheet of `rigs`, which were loaded from `inputs`.
pub(super) fn draw(inputs: &[Input], rigs: &[Rig], options: &SheetOptions) -> Result<Vec<u8>> {
    let labels = labels(inputs);
    let named: Vec<(&str, &Rig)> = labels.iter().map(String::as_str).zip(rigs).collect();
    render::sheet(&named, &options.for_renderer())
}

/// The PNG of the sheet that [`sheet`](fn@sheet) draws of one input, whose rig this is.
pub(super) fn draw_marked(input: &Input, rig: &Rig, options: &SheetOptions) -> Result<Vec<u8>> {
    let choice = Choice::new(&[&Menu::of(rig)], &options.for_renderer())?;
    let strip = marked(choice.strip(rig, 1)?, rig, options);
    choice.page(&[&input.stem()], vec![strip], |_| Ok(rig.clone()))
}

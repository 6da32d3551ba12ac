//! `rigsmith diff`.
//!
//! ```text
//! two versions -> pairing (vertex to vertex) -> names (control to control) -> shots (poses to compare) -> difference
//! ```

mod names;
mod pairing;
mod place;
mod shots;
mod tell;

use std::path::PathBuf;

use glam::Vec3;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::input::{Job, labels};
use super::sheet::TILE_PIXELS;
use super::{Input, Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, Posed};
use crate::render::{self, Contrast};
use crate::rig::{Rig, Shading, View};
use names::{Change, Names};
use pairing::Pairing;
use place::Places;
use shots::{Kind, Shot};

/// In millimetres. It is over the rounding of a quantized file, and under what a close-up shows.
const TOLERANCE: f32 = 0.1;
/// So many of the poses that moved are drawn.
const MOST_DRAWN: usize = 6;

/// What [`diff`] counts as a difference, and how it draws that. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// A PNG to draw the worst poses in: old, new, and a heat map of the difference.
    pub output: Option<PathBuf>,
    /// The millimetres by which a pose may move and still be the same, by default 0.1.
    pub tolerance_mm: Option<f32>,
    /// For the picture: the width of a tile in pixels, by default 256.
    pub size: Option<u32>,
    /// For the picture: the views, by default the front.
    pub views: Vec<View>,
    /// For the picture: the shading of the old and the new, by default their materials.
    pub shading: Option<Shading>,
}

/// How two versions of a rig differ. `Display` gives it as text for a person.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    old: String,
    new: String,
    same: bool,
    tolerance: f32,
    unit: &'static str,
    poses_compared: usize,
    /// Old, then new.
    vertices: [usize; 2],
    /// Whether vertices were paired by their places, since their numbers differ.
    matched_by_place: bool,
    moved: Vec<Moved>,
    changes: Vec<Change>,
}

/// A control's end, a mix or a named pose, where it differs most.
#[derive(Clone, Debug, Serialize)]
struct Moved {
    kind: Kind,
    name: String,
    /// In the new version's names.
    pose: IndexMap<String, f32>,
    value: f32,
    place: String,
    /// How many of the new version's vertices are over the tolerance.
    vertices: usize,
}

/// Compares two versions of a rig: at rest, along each control, in the named poses and in those of the correctives.
///
/// ```
/// let same = rigsmith::diff(&"rigs/ada.glb".into(), &"rigs/ada.glb".into(), &Default::default())?.value;
/// assert!(same.is_same());
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If an input or an option is wrong, or the picture cannot be written or would replace an input. A difference is no
/// error here.
pub fn diff(old: &Input, new: &Input, options: &DiffOptions) -> Result<Outcome<Difference>> {
    let (tolerance, size) = (options.tolerance_mm.unwrap_or(TOLERANCE), options.size.unwrap_or(TILE_PIXELS));
    if !(0.0..f32::INFINITY).contains(&tolerance) {
        let error = Diagnostic::error(format!("the tolerance cannot be {tolerance}"));
        return Err(error.help("it is a distance in millimetres, of 0 or more").into());
    }
    match &options.output {
        Some(out) => output::extension(out, &["png"]).and(render::check_tile_size(size))?,
        None if options.size.is_some() || options.shading.is_some() || !options.views.is_empty() => {
            let error = Diagnostic::error("a view, a shading or a size is only for a picture");
            return Err(error.help("name one with `-o FILE.png`").into());
        }
        None => {}
    }
    let inputs = [old.clone(), new.clone()];
    let job = Job::load(&inputs)?;
    let both = Both::new([&job.rigs[0], &job.rigs[1]], tolerance);
    let names = Names::new(&both);
    let shots = shots::all(&both, &names);

    let values: Vec<f32> = shots.par_iter().map(|shot| greatest(&both.gaps(shot))).collect();
    let mut worst: IndexMap<(Kind, &str), (&Shot, f32)> = IndexMap::new();
    for (shot, &value) in shots.iter().zip(&values).filter(|(_, value)| **value > tolerance) {
        let known = worst.entry((shot.kind, &shot.name)).or_insert((shot, value));
        *known = if value > known.1 { (shot, value) } else { *known };
    }
    let mut worst: Vec<(&Shot, f32)> = worst.into_values().map(|(shot, value)| (shot, rounded(value))).collect();
    worst.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut files = Vec::new();
    if let Some(out) = &options.output {
        let contrasts: Vec<Contrast> = to_draw(&worst, &shots[0]).into_iter().map(|shot| both.contrast(shot)).collect();
        let title = labels(&inputs).join(" to ");
        let look = (&options.views[..], options.shading.unwrap_or(Shading::Material), size);
        files.push((out.clone(), output::png(&render::comparison(title, both.rigs, &contrasts, look)?)?));
    }
    let [old, new] = inputs.map(|input| input.path().display().to_string());
    let difference = Difference {
        old,
        new,
        same: worst.is_empty() && names.changes.is_empty(),
        tolerance,
        unit: "mm",
        poses_compared: shots.len(),
        vertices: both.rests.each_ref().map(Vec::len),
        matched_by_place: both.pairing.is_by_place(),
        moved: worst.into_iter().map(|(shot, value)| both.moved(shot, value)).collect(),
        changes: names.changes,
    };
    job.finish(difference, files)
}

/// The worst, but for mixes that show only what one of their controls does. Where nothing moved, the rest pose.
fn to_draw<'a>(worst: &[(&'a Shot, f32)], rest: &'a Shot) -> Vec<&'a Shot> {
    /// A mix is drawn if it moved this many times as much as any of its controls did.
    const NEWS: f32 = 1.5;

    let is_news = |&&(mix, value): &&(&Shot, f32)| {
        let is_part = |control: &Shot| {
            let mut values = control.inputs[1].controls.iter().zip(&mix.inputs[1].controls);
            control.kind == Kind::Control && values.all(|(own, in_mix)| *own == 0.0 || own * in_mix > 0.0)
        };
        mix.kind == Kind::Control || !worst.iter().any(|&(control, own)| is_part(control) && NEWS * own > value)
    };
    worst
        .iter()
        .filter(is_news)
        .map(|&(shot, _)| shot)
        .take(MOST_DRAWN)
        .chain(worst.is_empty().then_some(rest))
        .collect()
}

impl Difference {
    /// Whether no pose moved by more than the tolerance, and no control or pose was added, removed or renamed.
    pub fn is_same(&self) -> bool {
        self.same
    }

    /// The name of each control, mix or pose that moved, and the most millimetres by which it did. The worst is first.
    pub fn moved(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        self.moved.iter().map(|moved| (moved.name.as_str(), moved.value))
    }

    /// The difference as one JSON object. Later versions may add keys.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", crate::export::tidy_json(self))
    }
}

/// The old version and the new, in the space of their files.
struct Both<'a> {
    rigs: [&'a Rig; 2],
    rests: [Vec<Vec3>; 2],
    pairing: Pairing,
    places: Places,
    tolerance: f32,
}

impl<'a> Both<'a> {
    fn new(rigs: [&'a Rig; 2], tolerance: f32) -> Self {
        let (rests, places) = (rigs.map(|rig| positions(rig, &Inputs::rest(&rig.logic))), Places::new(rigs[1]));
        Self { pairing: Pairing::new(rigs, &rests, places.mm), rigs, rests, places, tolerance }
    }

    /// How far a pose of the old (0) or the new (1) takes each vertex.
    fn moves(&self, version: usize, inputs: &Inputs) -> Vec<Vec3> {
        positions(self.rigs[version], inputs).iter().zip(&self.rests[version]).map(|(to, from)| *to - *from).collect()
    }

    /// For each new vertex, the millimetres between its two moves. The rest pose is compared by itself, so that a change
    /// of the mesh is told once and not in every pose.
    fn gaps(&self, shot: &Shot) -> Vec<f32> {
        match shot.kind {
            Kind::Rest => self.pairing.at_rest(&self.rests),
            _ => self.pairing.in_motion([&self.moves(0, &shot.inputs[0]), &self.moves(1, &shot.inputs[1])]),
        }
    }

    fn moved(&self, shot: &Shot, value: f32) -> Moved {
        let gaps = self.gaps(shot);
        let worst = (0..gaps.len()).rev().max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or_default();
        let (place, vertices) =
            (self.places.name(self.rigs[1], worst), gaps.iter().filter(|&&gap| gap > self.tolerance));
        let pose = shot.pose(self.rigs[1]);
        Moved { kind: shot.kind, name: shot.name.clone(), pose, value, place, vertices: vertices.count() }
    }

    fn contrast(&self, shot: &Shot) -> Contrast {
        let gaps = self.gaps(shot);
        // Differences within the tolerance must not be stretched over the whole colour map.
        let most = greatest(&gaps).max(self.tolerance).max(0.01);
        Contrast {
            label: tell::label(shot.kind, &shot.name, &shot.pose(self.rigs[1])),
            inputs: shot.inputs.clone(),
            heat: gaps.iter().map(|gap| gap / most).collect(),
            legend: format!("{} mm", rounded(most)),
        }
    }
}

fn positions(rig: &Rig, inputs: &Inputs) -> Vec<Vec3> {
    let mut posed = Posed::default();
    posed.update_positions(rig, inputs);
    if let Some(to_scene) = rig.logic.to_scene() {
        posed.positions.iter_mut().for_each(|at| *at = to_scene.transform_point3(*at));
    }
    posed.positions
}

fn greatest(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}

/// To a hundredth, but never to nothing.
fn rounded(mm: f32) -> f32 {
    (mm * 100.0).round().max(1.0) / 100.0
}

//! `rigsmith solve`.

mod meshes;
mod pins;
mod solution;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use pins::Pin;
pub use solution::Solution;

use super::distance::Distances;
use super::load::Loaded;
use super::rig_text::Text;
use super::{Input, Outcome, output};
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, REST};
use crate::graft;
use crate::import::unique_name;
use crate::rig::{Pose, Rig};
use crate::solve::{Answer, Fitter, Start, Target};
use meshes::Reader;
use solution::Frame;

/// Mean errors on an average head. Under the first, a target is surely the rig's own face. Over the second, the answer is
/// not what was asked for.
const NEAR_MM: f32 = 0.1;
const FAR_MM: f32 = 2.0;

/// What [`solve`](fn@solve) aims for, and what it does with the answer. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SolveOptions {
    /// A posed mesh of any topology, or a folder of them for a take.
    pub target: Option<PathBuf>,
    /// The target's own mesh at rest. The rig then moves as the target does, which may be another person's face.
    pub neutral: Option<PathBuf>,
    /// Where some landmarks are to go, in place of a target.
    pub pins: Vec<Pin>,
    /// A named pose to start from. Of two answers that fit alike, the nearer to the start wins.
    pub pose: Option<String>,
    /// Control values to start from, on top of it.
    pub controls: Vec<(String, f32)>,
    /// Controls or groups that stay as they start.
    pub locked: Vec<String>,
    /// How strongly a take is smoothed. The default is 1, which suits the targets' own noise, and 0 is not at all.
    pub smooth: Option<f32>,
    /// The frames to a second of a take, by default 30.
    pub fps: Option<f32>,
    /// The name of the pose, by default `solved`.
    pub name: Option<String>,
    /// Takes the target for a sculpt, and gives what it leaves over as a corrective of this name.
    pub corrective: Option<String>,
    /// A `.toml` or a `.glb` for the rig with the pose in it, or a `.csv` for the take.
    pub output: Option<PathBuf>,
}

/// Finds the control values that best give a posed mesh, a folder of them, or some pinned landmarks.
///
/// ```
/// let mut options = rigsmith::SolveOptions::default();
/// options.pins.push(rigsmith::Pin::by("chin", [0.0, -0.02, -0.012]));
/// let solution = rigsmith::solve(&"rigs/ada.toml".into(), &options)?.value;
/// assert!(solution.pose().any(|(control, value)| control == "jawOpen" && value > 0.4));
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// If the input, a target or an option is wrong, or the output cannot be written or would replace an input.
pub fn solve(input: &Input, options: &SolveOptions) -> Result<Outcome<Solution>> {
    let is_take = options.target.as_deref().is_some_and(Path::is_dir);
    let kind = check(options, is_take)?;
    let Loaded { rig, mut warnings, mut files, .. } = input.read()?;
    if rig.logic.controls.is_empty() {
        let error = Diagnostic::error(format!("`{}` has no controls to solve for", input.path().display()));
        return Err(error.help("give a rig, a model with morph targets, or `--preset`").into());
    }
    if options.corrective.is_some() && rig.logic.flat.is_some() {
        let error = Diagnostic::error("the rig is in the `morphs` profile, which has no correctives");
        return Err(error.help("pass `--profile hybrid` with its rig text or its preset").into());
    }
    let (name, fitter) = (pose_name(&rig, options)?, Fitter::new(&rig, &start(&rig, options)?));
    let frames = match &options.target {
        Some(target) => {
            let paths = if is_take { meshes::in_folder(target)? } else { vec![target.clone()] };
            let reader = Reader::new(&rig, &fitter, options.neutral.as_deref(), &input.allowed)?;
            let frames = to_meshes(&rig, &fitter, &reader, &paths, options)?;
            let is_near = frames.iter().all(|frame| frame.error_mm.mean() < NEAR_MM * 1e3 * rig.millimetre());
            reader.finish(is_near, &mut warnings, &mut files);
            frames
        }
        None => {
            let target = Target::Pins(pins::resolved(&rig, &options.pins, &fitter)?);
            vec![frame(&rig, &fitter, None, &target, &fitter.values(&fitter.solve(&target, None)))]
        }
    };
    let corrective = options.corrective.clone().zip(options.target.clone());
    if corrective.is_some() && frames[0].pose.is_empty() {
        let error =
            Diagnostic::error("no control comes near the sculpt, so there is nothing for a corrective to be keyed to");
        return Err(error.help("name it in a shape, or give its pose with `--set` and `--lock`").into());
    }
    let solution = Solution::new(name, frames, is_take, corrective);
    if solution.mean_error_mm() > FAR_MM * 1e3 * rig.millimetre() {
        let warning =
            Diagnostic::warning(format!("the rig comes no nearer than {:.1} mm on average", solution.mean_error_mm()));
        warnings.push(warning.help("its controls may not reach that far; lengths are in metres"));
    }
    let mut written = Vec::new();
    if let Some((out, kind)) = options.output.as_ref().zip(kind) {
        let bytes = match kind {
            "csv" => solution.to_csv(&rig, options.fps.unwrap_or(30.0))?,
            "toml" => solution.in_text(Text::new(input, &rig, out)?, out).into_bytes(),
            _ => {
                let mut posed = rig.clone();
                posed
                    .logic
                    .poses
                    .insert(solution.name.clone(), Pose { controls: solution.frames[0].pose.clone(), gaze: None });
                super::build::glb(&graft::amended(posed, &rig)?, out, &mut warnings)?
            }
        };
        output::write(&[(out.clone(), bytes)], &files)?;
        written.push(out.clone());
    }
    Ok(Outcome { value: solution, written, warnings })
}

/// Whether the options go together, and the kind of the output.
fn check(options: &SolveOptions, is_take: bool) -> Result<Option<&'static str>> {
    let (has_target, is_sculpt) = (options.target.is_some(), options.corrective.is_some());
    let mistakes = [
        (
            !has_target && options.pins.is_empty(),
            "there is nothing to solve for",
            "give `--target MESH` or `--pin LANDMARK=X,Y,Z`",
        ),
        (
            has_target && !options.pins.is_empty(),
            "a target and pins cannot be solved for together",
            "solve for the target, and then for the pins from its pose",
        ),
        (!has_target && options.neutral.is_some(), "a neutral mesh goes with a target", "give `--target MESH` too"),
        (
            is_sculpt && (!has_target || is_take || options.neutral.is_some()),
            "a corrective is made of one sculpt",
            "give `--target` one file, and no `--neutral`",
        ),
        (
            !is_take && options.smooth.or(options.fps).is_some(),
            "only a take is smoothed or timed",
            "give `--target` a folder of meshes",
        ),
        (is_take && options.name.is_some(), "a take has no one pose to name", "write it with `-o TAKE.csv`"),
        (
            options.smooth.is_some_and(|own| !(0.0..=1e6).contains(&own)),
            "the smoothing is not from 0 to a million",
            "the default is 1",
        ),
        (
            options.fps.is_some_and(|own| !(0.01..=1e4).contains(&own)),
            "the frame rate is not from 0.01 to 10,000",
            "the default is 30",
        ),
    ];
    Error::in_order(
        mistakes.iter().filter(|own| own.0).map(|&(_, cause, hint)| Diagnostic::error(cause).help(hint)).collect(),
    )?;
    let kinds: &[&str] = match () {
        () if is_take => &["csv"],
        () if is_sculpt => &["toml"],
        () => &["toml", "glb", "csv"],
    };
    options.output.as_ref().map(|out| output::extension(out, kinds)).transpose()
}

fn pose_name(rig: &Rig, options: &SolveOptions) -> Result<String> {
    let is_pose = |name: &str| name == REST || rig.logic.poses.contains_key(name);
    let is_shape = |name: &str| rig.logic.shapes.iter().any(|shape| shape.name == name);
    let taken = [
        ("pose", options.name.as_ref().filter(|own| is_pose(own))),
        ("shape", options.corrective.as_ref().filter(|own| is_shape(own))),
    ];
    if let Some((kind, name)) = taken.into_iter().find_map(|(kind, name)| Some((kind, name?))) {
        return Err(Diagnostic::error(format!("the rig has a {kind} named `{name}` already"))
            .help("choose another name")
            .into());
    }
    let is_word =
        |name: &&String| !name.is_empty() && name.chars().all(|own| own.is_alphanumeric() || "_-".contains(own));
    if let Some(name) = options.name.iter().chain(&options.corrective).find(|name| !is_word(name)) {
        return Err(Diagnostic::error(format!("`{name}` cannot be a name"))
            .help("use letters, digits, `_` and `-`")
            .into());
    }
    Ok(options.name.clone().unwrap_or_else(|| unique_name("solved", is_pose)))
}

fn start(rig: &Rig, options: &SolveOptions) -> Result<Start> {
    let logic = &rig.logic;
    let mut inputs = Inputs::named(logic, options.pose.as_deref().unwrap_or(REST))?;
    Error::gather(options.controls.iter().map(|(name, value)| Ok(inputs.set(logic, name, *value)?)))?;
    let locked = Error::gather(options.locked.iter().map(|name| Ok(logic.controls_named(name)?)))?.concat();
    Ok(Start {
        values: inputs.controls,
        is_locked: (0..logic.controls.len()).map(|own| locked.contains(&own)).collect(),
    })
}

fn to_meshes(
    rig: &Rig,
    fitter: &Fitter<'_>,
    reader: &Reader<'_>,
    paths: &[PathBuf],
    options: &SolveOptions,
) -> Result<Vec<Frame>> {
    /// Each frame starts from the one before, in runs of this many that are solved side by side.
    const RUN: usize = 16;

    if let [path] = paths {
        let (target, values) = if options.corrective.is_some() {
            let sculpt = reader.sculpt(path)?;
            let values = fitter.under_sculpt(&sculpt);
            (Target::Vertices(sculpt), values)
        } else {
            let target = reader.target(path)?;
            let values = fitter.values(&fitter.solve(&target, None));
            (target, values)
        };
        return Ok(vec![frame(rig, fitter, Some(path), &target, &values)]);
    }
    let run = |paths: &[PathBuf]| {
        let mut answers: Vec<Answer> = Vec::new();
        for path in paths {
            answers.push(fitter.solve(&reader.target(path)?, answers.last()));
        }
        Ok(answers)
    };
    let answers = Error::gather(paths.par_chunks(RUN).map(run).collect::<Vec<_>>())?;
    let values = fitter.smoothed(&Vec::from_iter(answers.into_iter().flatten()), options.smooth.unwrap_or(1.0));
    // The meshes are read again, since a long take would not fit in memory.
    let measured =
        |(path, values): (&PathBuf, &Vec<f32>)| Ok(frame(rig, fitter, Some(path), &reader.target(path)?, values));
    Error::gather(paths.par_iter().zip(&values).map(measured).collect::<Vec<_>>())
}

fn frame(rig: &Rig, fitter: &Fitter<'_>, path: Option<&Path>, target: &Target, values: &[f32]) -> Frame {
    let named = rig.logic.controls.iter().zip(values).filter(|own| *own.1 != 0.0);
    Frame {
        file: path.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned()),
        pose: named.map(|(control, &value)| (control.name.clone(), value)).collect(),
        error_mm: Distances::of(fitter.distances(target, values).into_iter().map(|metres| (metres, true))),
    }
}

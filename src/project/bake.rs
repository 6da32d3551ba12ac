//! `rigsmith bake`.

use std::fmt;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::inspect::printable;
use super::{Input, Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::eval::State;
use crate::export::tidy_json;
use crate::graft::Whole;
use crate::spec::Neutral;
use crate::take::{Adjustments, Take};
use crate::vrm;

/// A fifth of a pixel, where a face fills a screen.
const TOLERANCE_MM: f32 = 0.05;

/// How [`bake`] reads a take and writes its clip. Start from the default and set fields.
///
/// A channel is named in any spelling. The stem of a pair names both its sides, and `all` every channel.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The clip's name, by default that of the take's file.
    pub name: Option<String>,
    /// How far a vertex may stray as keys are left out, in millimetres on a head of average size. By default 0.05.
    pub tolerance_mm: Option<f32>,
    /// Frames to a second: of a recording that only counts them, of a timecode, or at which cues and keys are sampled.
    pub fps: Option<f32>,
    /// Channels whose left and right change places.
    pub swaps: Vec<String>,
    /// What is taken off every frame.
    pub neutral: Option<Neutral>,
    /// Channels, each with what it is multiplied by.
    pub gains: Vec<(String, f32)>,
    /// Channels, each with what is then added to it.
    pub offsets: Vec<(String, f32)>,
}

/// The clip that was baked. `Display` gives it as a line for a person.
#[derive(Clone, Debug, Serialize)]
pub struct Baked {
    clip: String,
    seconds: f32,
    frames: usize,
    bone_keys: usize,
    weight_keys: usize,
    tolerance_mm: f32,
}

/// Writes the rig to the GLB `out`, with a take as one more clip, which plays with no rig logic.
///
/// The take is CSV with a column for each channel, as Live Link Face and Audio2Face write it; the JSON of Rhubarb,
/// Audio2Face or MediaPipe; Rhubarb's TSV; or a `.toml` of keyed poses.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let [take, out] = ["yawn.csv", "yawn.glb"].map(|name| folder.path().join(name));
/// std::fs::write(&take, "seconds,jawOpen\n0,0\n1,1\n2.5,0\n")?;
/// let baked = rigsmith::bake(&"rigs/ada.toml".into(), &take, out, &Default::default())?.value;
/// assert_eq!((baked.clip(), baked.seconds()), ("yawn", 2.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the input, the take or an option is wrong, or `out` cannot be written or would replace an input.
pub fn bake(
    input: &Input,
    take: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &BakeOptions,
) -> Result<Outcome<Baked>> {
    let (path, out) = (take.as_ref(), out.as_ref());
    output::extension(out, &["glb"])?;
    let tolerance_mm = options.tolerance_mm.unwrap_or(TOLERANCE_MM);
    if !(tolerance_mm >= 0.0 && tolerance_mm.is_finite()) {
        let error = Diagnostic::error(format!("the tolerance cannot be {tolerance_mm} mm"));
        return Err(error.help("give a length from 0 up; at 0 every frame that bends the way is a key").into());
    }
    let take = Take::adjusted(path, options.adjustments())?;
    let loaded = input.read()?;
    // Writing a large rig takes seconds, and a take that does not fit it should not wait for that.
    take.frames(&loaded.rig, &mut Vec::new())?;
    let mut warnings = loaded.warnings;
    warnings.extend(vrm::licence_warning(&loaded.rig));
    let whole = Whole::of(loaded.rig, &mut warnings)?;
    let (rig, frames) = (&whole.0, take.frames(&whole.0, &mut warnings)?);

    let sample = |seconds: f32| {
        let State { bones, weights, .. } = State::new(rig, &frames.at(rig, seconds));
        (seconds, State { bones, weights, ..State::default() })
    };
    let samples: Vec<(f32, State)> = frames.sample_times().into_par_iter().map(sample).collect();
    let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = options.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(stem);
    let performed = whole.performing(&name, &samples, tolerance_mm * rig.millimetre())?;
    if performed.name != name {
        let message = format!("the model has a clip named `{name}`, so the take's is `{}`", performed.name);
        warnings.push(Diagnostic::warning(message).help("`--name` gives it another"));
    }
    output::write(&[(out.to_owned(), performed.glb)], &[loaded.files, take.files].concat())?;
    let ([bone_keys, weight_keys], seconds) = (performed.keys, frames.duration());
    let value =
        Baked { clip: performed.name, seconds, frames: frames.inputs.len(), bone_keys, weight_keys, tolerance_mm };
    Ok(Outcome { value, written: vec![out.to_owned()], warnings })
}

impl BakeOptions {
    fn adjustments(&self) -> Adjustments {
        let numbers =
            |list: &[(String, f32)]| list.iter().map(|(name, number)| ((name.clone(), None), *number)).collect();
        Adjustments {
            fps: self.fps,
            swaps: self.swaps.iter().map(|name| (name.clone(), None)).collect(),
            neutral: self.neutral.clone().map(|neutral| (neutral, None)),
            gains: numbers(&self.gains),
            offsets: numbers(&self.offsets),
        }
    }
}

impl Baked {
    /// Its name in the GLB.
    pub fn clip(&self) -> &str {
        &self.clip
    }

    /// How long it lasts.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The same as one JSON object, with its counts of frames and keys. Later versions may add keys.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", tidy_json(self))
    }
}

impl fmt::Display for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { clip, seconds, frames, bone_keys, weight_keys, tolerance_mm } = self;
        write!(f, "clip `{}`: {seconds:.2} s, {frames} frames; ", printable(clip))?;
        writeln!(f, "{bone_keys} keys of bones and {weight_keys} of weights, within {tolerance_mm} mm")
    }
}

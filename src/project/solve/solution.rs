//! What `solve` found, in each of the forms that it is told in.

use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use crate::diag::{Error, Result};
use crate::export::tidy_json;
use crate::project::distance::Distances;
use crate::project::inspect::printable;
use crate::project::rig_text::{Text, path_from};
use crate::rig::Rig;

/// The control values that were found. `Display` gives a pose as rig text, and a take as a line for each frame.
#[derive(Clone, Debug)]
pub struct Solution {
    pub(super) name: String,
    /// Never empty.
    pub(super) frames: Vec<Frame>,
    is_take: bool,
    /// Its name, and its sculpt.
    corrective: Option<(String, PathBuf)>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Frame {
    pub file: Option<String>,
    pub pose: IndexMap<String, f32>,
    pub error_mm: Distances,
}

impl Solution {
    pub(super) fn new(name: String, frames: Vec<Frame>, is_take: bool, corrective: Option<(String, PathBuf)>) -> Self {
        Self { name, frames, is_take, corrective }
    }

    /// Each control that is not at rest, with its value. For a take, it is the first frame.
    pub fn pose(&self) -> impl Iterator<Item = (&str, f32)> {
        self.frames[0].values()
    }

    /// The same for each frame. A single target has one.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = (&str, f32)>> {
        self.frames.iter().map(Frame::values)
    }

    /// The mean distance from the target, in millimetres.
    pub fn mean_error_mm(&self) -> f32 {
        self.error().mean()
    }

    /// The greatest distance from the target, in millimetres.
    pub fn max_error_mm(&self) -> f32 {
        self.error().max()
    }

    /// The same as one JSON object. Later versions may add keys.
    pub fn to_json(&self) -> String {
        let mut all = json!({ "pose": tidy_json(&self.frames[0].pose), "error_mm": tidy_json(&self.error()) });
        if self.is_take {
            all["frames"] = tidy_json(&self.frames);
        }
        if self.corrective.is_some() {
            all["corrective"] = self.with_corrective(Text::empty(), as_given).finish().trim_start().into();
        }
        format!("{all:#}\n")
    }

    fn error(&self) -> Distances {
        self.frames.iter().map(|frame| frame.error_mm).fold(Distances::default(), Distances::and)
    }

    /// A rig text that is to go to `out`, with the pose and the corrective.
    pub(super) fn in_text(&self, text: Text, out: &Path) -> String {
        self.with_corrective(text.with_pose(&self.name, &self.frames[0].pose), |sculpt| path_from(out, sculpt)).finish()
    }

    fn with_corrective(&self, text: Text, path: impl Fn(&Path) -> String) -> Text {
        let Some((name, sculpt)) = &self.corrective else { return text };
        let comment = format!("The pose leaves up to {:.2} mm of the sculpt over.", self.max_error_mm());
        text.with_sculpt(name, &self.frames[0].pose, &path(sculpt), &comment)
    }

    /// With a column for each of the rig's controls.
    pub(super) fn to_csv(&self, rig: &Rig, fps: f32) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = || rig.controls().map(|(name, _)| name);
        let failure = |cause: String| Error::new(format!("cannot write the take: {cause}"));
        writer.write_record(["seconds"].into_iter().chain(names())).map_err(|error| failure(error.to_string()))?;
        for (index, frame) in self.frames.iter().enumerate() {
            let values = names().map(|name| frame.pose.get(name).unwrap_or(&0.0).to_string());
            let seconds = format!("{:.5}", index as f64 / f64::from(fps));
            writer.write_record([seconds].into_iter().chain(values)).map_err(|error| failure(error.to_string()))?;
        }
        writer.into_inner().map_err(|error| failure(error.to_string()))
    }
}

fn as_given(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

impl Frame {
    fn values(&self) -> impl Iterator<Item = (&str, f32)> {
        self.pose.iter().map(|(name, &value)| (name.as_str(), value))
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let told = |error: Distances| format!("{:.3} mm mean, {:.3} mm at worst", error.mean(), error.max());
        if !self.is_take {
            let text = self.with_corrective(Text::empty().with_pose(&self.name, &self.frames[0].pose), as_given);
            return write!(f, "# From the target: {}\n{}", told(self.error()), text.finish().trim_start());
        }
        for Frame { file, pose, error_mm } in &self.frames {
            let file = printable(file.as_deref().unwrap_or_default());
            writeln!(f, "{file}: {} controls, {}", pose.len(), told(*error_mm))?;
        }
        writeln!(f, "{} frames: {}", self.frames.len(), told(self.error()))
    }
}

//! The verdict on a head: what its rig lacks or may have wrong, and why.
//!
//! These types are stored in built GLBs as they serialise, so their keys are part of the file format.

use serde::{Deserialize, Serialize};

use crate::diag::Diagnostic;

/// One cause, with all that was left out for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Caveat {
    /// A key for scripts, such as `mouth-sealed`.
    pub cause: String,
    /// The landmarks, parts or proportions that it is about.
    pub about: Vec<String>,
    pub message: String,
    pub help: Vec<String>,
    pub controls: Vec<String>,
    /// Controls that keep one end only, each with the end that is gone: 1 or -1.
    pub ends: Vec<(String, i8)>,
    /// With the correctives.
    pub shapes: Vec<String>,
    pub poses: Vec<String>,
}

impl Caveat {
    /// What was left out, a kind to a line. Shapes go with their controls, and are named only if no control went.
    pub fn notes(&self) -> Vec<String> {
        let of_end = |sign: i8| pairs(self.ends.iter().filter(|end| end.1 == sign).map(|end| &end.0));
        let shapes = self.shapes.iter().filter(|_| self.controls.is_empty() && self.ends.is_empty());
        let kinds = [
            ("controls left out", pairs(&self.controls)),
            ("controls that do not go above 0", of_end(1)),
            ("controls that do not go below 0", of_end(-1)),
            ("shapes left out", pairs(shapes)),
            ("poses left out", self.poses.clone()),
        ];
        let kinds = kinds.into_iter().filter(|(_, names)| !names.is_empty());
        kinds.map(|(kind, names)| format!("{kind}: {}", names.join(", "))).collect()
    }

    pub fn warning(&self) -> Diagnostic {
        let warning = self.notes().into_iter().fold(Diagnostic::warning(&self.message), Diagnostic::note);
        self.help.iter().fold(warning, Diagnostic::help)
    }

    /// Whether a control of this name, or a pair of them, was left out.
    pub fn took(&self, name: &str) -> bool {
        self.controls.iter().any(|own| own.strip_prefix(name).is_some_and(|end| ["", "Left", "Right"].contains(&end)))
    }
}

/// The names, with `blinkLeft` and `blinkRight` as `blinkLeft/Right`.
fn pairs<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let names: Vec<&String> = names.into_iter().collect();
    let has_twin = |name: &str, own: &str, other: &str| {
        name.strip_suffix(own).is_some_and(|stem| names.iter().any(|twin| twin.strip_prefix(stem) == Some(other)))
    };
    let firsts = names.iter().filter(|name| !has_twin(name, "Right", "Left"));
    firsts
        .map(|name| if has_twin(name, "Left", "Right") { format!("{name}/Right") } else { name.to_string() })
        .collect()
}

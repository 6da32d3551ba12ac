//! `rigsmith inspect`.

mod blending;
mod budget;
mod engines;
mod facts;
mod text;

use std::fmt;

use super::{Input, Outcome};
use crate::diag::{Diagnostic, Result};
use crate::export::tidy_json;
use crate::rig::Profile;
use facts::Facts;
pub(super) use text::printable;

/// What a rig holds. `Display` gives it as text for a person.
#[derive(Clone, Debug)]
pub struct Summary {
    facts: Facts,
    profile: Profile,
}

/// Describes an input: its mesh, parts, landmarks, bones, targets, controls, limits, correctives, poses and sheets.
///
/// ```
/// let summary = rigsmith::inspect(&"rigs/ada.toml".into())?.value;
/// assert!(summary.to_string().contains("jaw"));
/// # Ok::<(), rigsmith::Error>(())
/// ```
///
/// # Errors
/// As [`Input::load`].
pub fn inspect(input: &Input) -> Result<Outcome<Summary>> {
    let Outcome { value: rig, written, warnings } = input.load()?;
    Ok(Outcome { value: Summary { facts: Facts::of(input.path(), &rig), profile: rig.profile() }, written, warnings })
}

impl Summary {
    /// Holds the rig against the known caps of an engine: `three`, `babylon`, `blender`, `godot`, `unity`, `unreal`,
    /// `bevy`, `bevy-0.17` or `filament`. Gives a warning for each cap that is passed, and notes.
    ///
    /// # Errors
    /// If there is no engine of that name, or the rig cannot be written as a GLB.
    pub fn for_engine(&self, engine: &str) -> Result<Vec<Diagnostic>> {
        let budget = self.facts.budget.as_ref();
        let budget = budget
            .ok_or_else(|| Diagnostic::error("the model has no budget").help("`build` says why it has no GLB"))?;
        engines::warnings(engine, budget, self.profile)
    }

    /// The summary as one JSON object. Later versions may add keys.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", tidy_json(&self.facts))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(f, &self.facts)
    }
}

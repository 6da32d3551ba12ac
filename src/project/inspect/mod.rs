//! `rigsmith inspect`.

mod blending;
mod facts;
mod text;

use std::fmt;

use super::{Input, Outcome};
use crate::diag::Result;
use crate::export::tidy_json;
use facts::Facts;
pub(super) use text::printable;

/// What a rig holds. `Display` gives it as text for a person.
#[derive(Clone, Debug)]
pub struct Summary {
    facts: Facts,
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
    Ok(Outcome { value: Summary { facts: Facts::of(input.path(), &rig) }, written, warnings })
}

impl Summary {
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

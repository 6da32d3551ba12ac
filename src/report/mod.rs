//! The reports of a check, as text for a person and as JSON for a program.
//!
//! Each takes the name of every input with what was found in it, and those that failed with why.

mod json;
mod text;

pub(crate) use json::json;
pub(crate) use text::text;

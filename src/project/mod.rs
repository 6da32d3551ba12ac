//! The library's front door: one function per command.

mod bake;
mod baseline;
mod build;
mod cast;
mod check;
mod config;
mod decompose;
mod demo;
mod diff;
mod distance;
mod donor;
mod explain;
mod film;
mod fix;
mod init;
mod input;
mod inspect;
mod load;
mod output;
mod places;
mod pose;
mod review;
mod rework;
mod rig_text;
mod runtimes;
mod schema;
mod sheet;
mod solve;
mod spool;
mod stale;
#[cfg(test)]
mod tests;
mod view;
mod watch;
mod words;

use std::path::PathBuf;

pub use bake::{BakeOptions, Baked, bake};
pub use build::build;
pub use cast::{Cast, CastOutcome, Progress};
pub use check::{CheckOptions, ReportFormat, Verdict, check};
pub use decompose::{Decomposition, decompose};
pub use demo::demo;
pub use diff::{DiffOptions, Difference, diff};
pub use explain::explain;
pub use fix::{FixOptions, Repairs, fix};
pub use init::{Draft, InitOptions, init};
pub use input::Input;
pub use inspect::{Summary, inspect};
pub use pose::{PoseOptions, pose};
pub use runtimes::{BlenderOptions, blender, runtime};
pub use schema::schema;
pub use sheet::{SheetOptions, sheet};
pub use solve::{Pin, Solution, SolveOptions, solve};
pub use view::{ViewOptions, view};

use crate::diag::Diagnostic;
pub use crate::rig::Profile;

/// What a call that succeeded gives back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<T = ()> {
    /// The result, for a call that has one besides its files.
    pub value: T,
    /// The files that were written.
    pub written: Vec<PathBuf>,
    /// What the user should know, although the call went on.
    pub warnings: Vec<Diagnostic>,
}

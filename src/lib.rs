//! A headless facial-rig builder: a head mesh and a few lines of TOML go in, and out come a rigged glTF face,
//! sheets of its expressions, and a verdict on how its shapes clash.
//!
//! Each command of the `rigsmith` program is one function here, which takes [`Input`]s and gives an [`Outcome`].
//! A [`Cast`] builds, draws or checks many inputs, and goes on past those that fail.
//! To pose a face in your own program, load a [`Rig`] and drive it with an [`Evaluator`].
//!
//! Nothing here prints. An [`Error`] holds every mistake that was found, and warnings travel with the result.
//!
//! ```
//! use rigsmith::{Evaluator, Rig};
//!
//! let rig = Rig::load("rigs/ada.toml")?;
//! let mut face = Evaluator::new(&rig);
//! let shut = face.evaluate().positions().to_vec();
//!
//! face.set("jawOpen", 1.0)?;
//! let open = face.evaluate().positions();
//! let drop = shut.iter().zip(open).map(|(shut, open)| shut[1] - open[1]).fold(0.0, f32::max);
//! assert!(drop > 0.02, "the chin drops by more than 20 mm");
//! # Ok::<(), rigsmith::Error>(())
//! ```

mod anatomy;
mod board;
mod build;
mod check;
mod decompose;
mod diag;
mod eval;
mod export;
mod files;
mod flatten;
mod graft;
mod import;
mod mesh;
mod numeric;
mod project;
mod render;
mod report;
mod rig;
mod skinning;
mod solve;
mod spec;
mod take;
mod vrm;

pub use check::{Finding, Report};
pub use diag::{Diagnostic, Error};
pub use eval::{BoneTransform, Evaluator, Frame, Skinning};
pub use project::{
    BakeOptions, Baked, BlenderOptions, Cast, CastOutcome, CheckOptions, Decomposition, DiffOptions, Difference, Draft,
    FixOptions, InitOptions, Input, Outcome, Pin, PoseOptions, Profile, Progress, Repairs, ReportFormat, SheetOptions,
    Solution, SolveOptions, Summary, Verdict, ViewOptions, bake, blender, build, check, decompose, demo, diff, explain,
    fix, init, inspect, pose, runtime, schema, sheet, solve, view,
};
pub use rig::{Rig, Shading, View};
pub use spec::{Collisions, Neutral};

//! A headless facial-rig builder: a head mesh and a few lines of TOML go in, and out come a rigged glTF face,
//! sheets of its expressions, and a verdict on how its shapes clash.
//!
//! Each command of the `rigsmith` program is one function here, which takes [`Input`]s and gives an [`Outcome`].
//! To pose a face in your own program, load a [`Rig`] and drive it with an [`Evaluator`].
//!
//! Nothing here prints. An [`Error`] holds every mistake that was found, and warnings travel with the result.
//!
//! ```
//! use rigsmith::{Evaluator, Rig};
//!
//! let folder = tempfile::tempdir()?;
//! let glb = folder.path().join("ada.glb");
//! rigsmith::build(&["rigs/ada.glb".into()], &glb)?;
//!
//! let rig = Rig::load(&glb)?;
//! let mut face = Evaluator::new(&rig);
//! let frame = face.evaluate();
//! let [a, _, _] = rig.triangles()[0];
//! println!("the first corner is at {:?}", frame.positions()[a as usize]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![allow(dead_code, unused_imports)]

mod anatomy;
mod build;
mod check;
mod diag;
mod eval;
mod export;
mod import;
mod mesh;
mod numeric;
mod project;
mod render;
mod report;
mod rig;
mod spec;

pub use diag::{Diagnostic, Error};
pub use eval::{BoneTransform, Evaluator, Frame};
pub use project::{Input, Outcome, PoseOptions, Profile, SheetOptions, Summary, build, demo, inspect, pose, sheet};
pub use rig::{Rig, Shading, View};

//! A headless facial-rig builder.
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
pub use rig::Rig;

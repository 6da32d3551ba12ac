//! The presets on real heads, with no rig file.
//!
//! These tests are ignored, since they need other people's data, and Python for the judge. `docs/testing.md` says how
//! to run them.

#[path = "../common/data.rs"]
mod data;
mod flattening;
mod judge;
mod judged;
mod likeness;

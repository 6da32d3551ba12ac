//! Our output, judged by the Khronos validator and by three.js, on the sample heads and on real ones.
//!
//! These tests are ignored, since they need Node and other people's data. `docs/testing.md` says how to run them.
//! Each check prints what it measured, and has a test that plants a defect to show that it can fail.

mod characters;
mod clips;
#[path = "../common/data.rs"]
mod data;
mod decomposed;
mod foreign;
mod repeatable;
mod support;
mod three;
mod validator;

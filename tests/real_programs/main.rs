//! Our output, judged by the Khronos validator, three.js, Chromium and Blender, on the sample heads and on real ones.
//!
//! These tests are ignored, since they need Node and other people's data. `docs/testing.md` says how to run them.
//! Each check prints what it measured, and has a test that plants a defect to show that it can fail.

mod browser;
mod characters;
mod clips;
#[path = "../common/data.rs"]
mod data;
mod decomposed;
mod foreign;
#[path = "../common/pages.rs"]
mod pages;
mod repeatable;
mod runtimes;
mod schema;
#[path = "../common/shell.rs"]
mod shell;
mod sizes;
mod support;
mod takes;
mod three;
mod tutorial;
mod validator;
mod vrm;

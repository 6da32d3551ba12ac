//! Tests of whole pictures and sheets.

mod pictures;
mod sheets;

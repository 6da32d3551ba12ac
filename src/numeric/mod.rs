//! Sparse and dense linear solves, vector instructions, and the easing functions that everything shares.

mod bounded;
mod cholesky;
mod dense;
mod ease;
mod greedy;
mod once;
mod rigid;
pub(crate) mod simd;
mod warp;

pub(crate) use bounded::Quadratic;
pub(crate) use cholesky::{Cholesky, Pattern};
pub(crate) use dense::{fit_sphere, invert, principal_axes};
pub(crate) use ease::{bump, fall, smoothstep};
pub(crate) use greedy::cover_needs;
pub(crate) use once::once;
pub(crate) use rigid::Rigid;
pub(crate) use warp::Warp;

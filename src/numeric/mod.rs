//! Sparse and dense linear solves, and the easing functions that everything shares.

mod cholesky;
mod dense;
mod ease;

pub(crate) use cholesky::Cholesky;
pub(crate) use dense::{fit_sphere, invert, principal_axes};
pub(crate) use ease::{bump, fall, smoothstep};

//! Works backwards from what is wanted of a face: to its control values, or to the repairs that it needs.

mod fit;
mod repair;

pub(crate) use fit::{Answer, Fitter, Guide, Pin, Placing, Start, Target};
pub(crate) use repair::{Cure, Repair, Repaired, repair, settle};

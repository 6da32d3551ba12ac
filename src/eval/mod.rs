//! Control values to posed vertices: limits, then drivers, then morphs, then linear blend skinning.

mod deform;
mod drive;
mod evaluator;
mod freeze;
mod gaze;
mod travel;

pub(crate) use deform::{Posed, blend, morph, skin_matrices};
pub(crate) use drive::{Inputs, REST, State};
pub use evaluator::{BoneTransform, Evaluator, Frame};
pub(crate) use gaze::heading_degrees;
pub(crate) use travel::{bends, holders};

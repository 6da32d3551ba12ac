//! Control values to posed vertices: limits, then drivers, then morphs, then skinning.

mod between;
mod deform;
mod drive;
mod dual;
mod evaluator;
mod freeze;
mod gaze;
mod travel;
mod tuned;

pub(crate) use deform::{Posed, blend, morph, skin_matrices};
pub(crate) use drive::{Inputs, REST, State};
pub use dual::Skinning;
pub use evaluator::{BoneTransform, Evaluator, Frame};
pub(crate) use gaze::heading_degrees;
pub(crate) use travel::{bends, first_end, holders, pose_for};
pub(crate) use tuned::{Palette, deform};

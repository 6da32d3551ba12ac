//! The rules about what each control does by itself.
//!
//! A rule poses the `trial`s that it wants on a `stage`, and what it finds there is merged by `cause`.

mod cause;
mod clips;
mod cuts_arc;
mod excess_stretch;
mod eyeball_deforms;
mod follower_drifts;
mod gaze_still;
mod gaze_twice;
mod jaw_still;
mod jaw_twice;
mod part;
mod pop;
mod seam_opens;
mod sets;
mod shape_duplicate;
mod shape_empty;
mod shape_missing;
mod shape_misspelt;
mod shapes_cancel;
mod sides_swapped;
mod sides_unequal;
mod stage;
mod teeth_deform;
mod trial;

pub(crate) use sets::arkit_names;
pub(crate) use trial::companions;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    teeth_deform::RULE,
    eyeball_deforms::RULE,
    cuts_arc::RULE,
    jaw_twice::RULE,
    jaw_still::RULE,
    gaze_twice::RULE,
    gaze_still::RULE,
    follower_drifts::RULE,
    seam_opens::RULE,
    pop::RULE,
    shapes_cancel::RULE,
    sides_swapped::RULE,
    sides_unequal::RULE,
    excess_stretch::RULE,
    shape_missing::RULE,
    shape_empty::RULE,
    shape_duplicate::RULE,
    shape_misspelt::RULE,
];

//! The rules about parts of a face that meet, or fail to.

mod blink_open;
mod eyeball_through_skin;
mod lids_cross;
mod lip_seal;
mod lips_cross;
mod skin_folds;
mod skin_through_skin;
mod teeth_through_skin;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    lips_cross::RULE,
    lids_cross::RULE,
    teeth_through_skin::RULE,
    eyeball_through_skin::RULE,
    skin_through_skin::RULE,
    skin_folds::RULE,
    blink_open::RULE,
    lip_seal::RULE,
];

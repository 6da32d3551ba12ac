//! The rules that are searched for among mixes of controls.

mod blink_open;
mod eyeball_through_skin;
mod lids_cross;
mod lips_cross;
mod teeth_through_skin;

use super::Rule;

pub(super) const RULES: &[Rule] =
    &[lips_cross::RULE, lids_cross::RULE, teeth_through_skin::RULE, eyeball_through_skin::RULE, blink_open::RULE];

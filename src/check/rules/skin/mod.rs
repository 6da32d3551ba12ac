//! The rules about joints and weights, for any skinned model.

use super::Rule;

pub(super) const RULES: &[Rule] = &[];

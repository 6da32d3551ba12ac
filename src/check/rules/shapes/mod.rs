//! The rules about what each control does by itself.

use super::Rule;

pub(super) const RULES: &[Rule] = &[];

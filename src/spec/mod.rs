//! Rig text: parsing, layering and validation.

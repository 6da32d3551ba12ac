//! The words that stand for choices, as on a command line.

use std::str::FromStr;

use super::Profile;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::Skinning;
use crate::rig::{Shading, View};
use crate::spec::Collisions;

fn choose<T: Copy>(kind: &str, word: &str, named: &[(&str, T)]) -> Result<T> {
    let found = named.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, choice)| choice);
    Ok(found.ok_or_else(|| Diagnostic::unknown(kind, word, named.iter().map(|(name, _)| name)))?)
}

/// Reads the names that rig text uses, such as `three-quarter`.
impl FromStr for View {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose("view", word, &Self::NAMED)
    }
}

/// Reads `material` or `clay`.
impl FromStr for Shading {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose("shading", word, &Self::NAMED)
    }
}

/// Reads `linear` or `dual-quaternion`.
impl FromStr for Skinning {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose("skinning", word, &Self::NAMED)
    }
}

/// Reads `keep` or `replace`.
impl FromStr for Collisions {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose("setting for collisions", word, &Self::NAMED)
    }
}

/// Reads `hybrid`, `morphs` or `bones`.
impl FromStr for Profile {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        choose("profile", word, &Self::NAMED)
    }
}

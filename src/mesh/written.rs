//! What a file says of its skin that import mends or leaves out, so that `check` can still tell of it.

use std::sync::Arc;

use super::Kept;

#[derive(Clone, Debug, Default)]
pub(crate) struct Written {
    /// Each with the model's vertex. A vertex may have several.
    pub flaws: Vec<(u32, Flaw)>,
    /// Whether the format has its readers scale each vertex's weights to a sum of one, as FBX does.
    pub is_scaled_on_load: bool,
    /// The document of a file that we wrote as one mesh, if another program has given it clips or a second root.
    pub document: Option<Arc<Kept>>,
}

/// How a vertex's weights differ from the influences that were made of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flaw {
    Unweighted,
    /// Their sum, which is not one.
    Sum(f32),
    /// The sum of those that are below zero.
    Negative(f32),
    /// There are more than four joints, and those after the heaviest four have this share.
    Crowded {
        joints: usize,
        dropped: f32,
    },
}

impl Flaw {
    /// `None` for a sum that misses one by no more than 16-bit weights are rounded.
    pub fn of_sum(sum: f32) -> Option<Self> {
        const ROUNDING: f32 = 1e-4;

        ((sum - 1.0).abs() > ROUNDING).then_some(Self::Sum(sum))
    }
}

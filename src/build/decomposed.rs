//! `decompose` in a rig text: the jaw and the eyes are found in the rig's own sculpts.

use super::plan::Plan;
use super::sculpt::Sculpts;
use crate::decompose::{self, Findings, Sample};
use crate::diag::{Error, Result};

/// `None` if the rig does not ask for it.
pub(super) fn find(plan: &Plan<'_>, sculpts: &Sculpts<'_>) -> Result<Option<Findings>> {
    if plan.decomposed.is_empty() {
        return Ok(None);
    }
    let (head, rest) = (sculpts.head, sculpts.head.points());
    let samples = plan.decomposed.iter().filter_map(|&(shape, channel)| {
        let (spec, signal) = (&plan.spec.shapes[shape], plan.channels[channel].signal?);
        let moves = |points: Vec<_>| {
            points.iter().zip(rest).map(|(to, from): (&glam::Vec3, _)| (to - from) * spec.finish.gain).collect()
        };
        Some(sculpts.points(spec.recipe.sculpt()?, rest).map(|points| Sample {
            name: spec.name.to_string(),
            signal,
            moves: moves(points),
        }))
    });
    decompose::find(head, &Error::gather(samples)?, plan.spec.bones.eye_range).map(Some)
}

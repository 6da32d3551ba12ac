//! Chooses what each expression does to the blink and to lip sync, by playing them together and checking the face.
//!
//! It does nothing if no clash comes of it, `blend`s if fading the other out clears every clash, and else `block`s.

use std::collections::BTreeMap;

use super::{Expression, Kind};
use crate::check::{self, Case, Finding};
use crate::diag::Diagnostic;
use crate::eval::{Inputs, State};
use crate::graft::Vrm;
use crate::rig::Rig;

/// The weights at which an expression is tried, with the other in full.
const STRENGTHS: [f32; 2] = [0.5, 1.0];
/// Those at which it is tried with the other faded by as much.
const BLENDS: [f32; 3] = [0.25, 0.5, 0.75];
/// A fault that one of the two has alone is theirs together if it grows by this factor.
const WORSE: f32 = 1.5;

/// An expression, and a blink or a vowel that it is played with.
#[derive(Clone, Copy)]
struct Pair {
    own: usize,
    other: usize,
}

/// Gives a warning where the version cannot say what was found, or nothing could be measured.
pub(super) fn choose(rig: &Rig, all: &mut [Expression], version: Vrm) -> Option<Diagnostic> {
    let case = Case::new(rig);
    if let Err(why) = case.has_face() {
        let message = format!("the VRM's expressions override nothing, since no clash can be measured: {why}");
        return all.iter().any(|own| !own.is_kept).then(|| Diagnostic::warning(message));
    }
    let rest = State::new(rig, &Inputs::rest(&rig.logic)).weights;
    let pose = |mix: &[(usize, f32)]| {
        let mut forced: BTreeMap<usize, f32> = BTreeMap::new();
        for (&(target, weight), share) in
            mix.iter().flat_map(|&(own, share)| all[own].weights.iter().zip([share].into_iter().cycle()))
        {
            *forced.entry(rig.logic.weights[target]).or_insert(rest[target]) += weight * share;
        }
        Inputs { forced: forced.into_iter().collect(), ..Inputs::rest(&rig.logic) }
    };
    let pairs = pairs(rig, all);
    let alone = (0..all.len()).flat_map(|own| STRENGTHS.map(|share| pose(&[(own, share)])));
    let added = pairs.iter().flat_map(|pair| STRENGTHS.map(|share| pose(&[(pair.own, share), (pair.other, 1.0)])));
    let faded = pairs.iter().flat_map(|pair| BLENDS.map(|share| pose(&[(pair.own, share), (pair.other, 1.0 - share)])));
    let found = check::judge(&case, &Vec::from_iter(alone.chain(added).chain(faded)));
    let (alone, together) = found.split_at(STRENGTHS.len() * all.len());
    let (added, faded) = together.split_at(STRENGTHS.len() * pairs.len());

    for ((pair, added), faded) in pairs.iter().zip(added.chunks(STRENGTHS.len())).zip(faded.chunks(BLENDS.len())) {
        let parts =
            || [pair.own, pair.other].into_iter().flat_map(|own| &alone[STRENGTHS.len() * own..][..STRENGTHS.len()]);
        let is_old = |new: &Finding| {
            parts()
                .flatten()
                .any(|old| (old.rule, &old.site) == (new.rule, &new.site) && new.value <= WORSE * old.value)
        };
        let clashes = |poses: &[Vec<Finding>]| !poses.iter().flatten().all(is_old);
        let how = &mut all[pair.own].overrides[usize::from(all[pair.other].kind == Kind::Vowel)];
        if clashes(added) && *how != Some("block") {
            *how = Some(if clashes(faded) { "block" } else { "blend" });
        }
    }
    let clashing = all.iter().filter(|own| own.kind == Kind::Emotion && own.overrides != [None; 3]);
    let names: Vec<&str> = clashing.map(|own| own.name.as_str()).collect();
    (version == Vrm::Zero && !names.is_empty()).then(|| {
        let message = format!("VRM 0.x has no overrides, and a blink or a vowel clashes with: {}", names.join(", "));
        Diagnostic::warning(message).help("have the application hold those back, or export the character as VRM 1.0")
    })
}

/// Those that move some of the same skin by enough to matter.
fn pairs(rig: &Rig, all: &[Expression]) -> Vec<Pair> {
    const LEAST_MM: f32 = 0.2;

    let moved = |expression: &Expression| {
        let mut is_moved = vec![false; rig.model.positions.len()];
        for (target, weight) in expression.weights.iter().map(|&(target, weight)| (&rig.targets[target], weight)) {
            let far = target.vertices.iter().zip(&target.positions);
            let far = far.filter(|(_, by)| by.length() * weight > LEAST_MM * rig.millimetre());
            far.for_each(|(&vertex, _)| is_moved[vertex as usize] = true);
        }
        is_moved
    };
    let moved: Vec<Vec<bool>> = all.iter().map(moved).collect();
    let owns =
        (0..all.len()).filter(|&own| !all[own].is_kept && matches!(all[own].kind, Kind::Emotion | Kind::Tracked));
    let others = || (0..all.len()).filter(|&other| all[other].kind == Kind::Vowel || all[other].name == "blink");
    let meet = |pair: &Pair| moved[pair.own].iter().zip(&moved[pair.other]).any(|(a, b)| a & b);
    owns.flat_map(|own| others().map(move |other| Pair { own, other })).filter(meet).collect()
}

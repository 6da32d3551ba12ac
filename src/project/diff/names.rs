//! Finds what each control and pose of the old version is called in the new, and which were added or removed.

use serde::Serialize;

use super::{Both, greatest, shots};
use crate::eval::Inputs;
use crate::rig::{Control, folded};

/// A control or a pose that only one version has under its name.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    /// `control` or `pose`.
    pub kind: &'static str,
    /// `added`, `removed`, `renamed`, or `travel` for a control that has gained or lost an end.
    pub change: &'static str,
    pub name: String,
    /// The old name, or the old travel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

pub(super) struct Names {
    /// The place of each in the old version and in the new, of those that both have.
    pub controls: Vec<[usize; 2]>,
    pub poses: Vec<[usize; 2]>,
    pub changes: Vec<Change>,
}

impl Names {
    pub fn new(both: &Both<'_>) -> Self {
        let (logics, mut changes) = (both.rigs.map(|rig| &rig.logic), Vec::new());
        let at_end = |version: usize, control: usize| {
            let Control { min, max, .. } = logics[version].controls[control];
            shots::end(logics[version], control, if max > 0.0 { max } else { min })
        };
        let names = logics.map(|logic| logic.controls.iter().map(|control| &control.name).collect());
        let controls = pair(both, "control", &names, at_end, &mut changes);
        for &[old, new] in &controls {
            let (old, new) = (&logics[0].controls[old], &logics[1].controls[new]);
            if (old.min, old.max) != (new.min, new.max) {
                let was = Some(format!("{} to {}", old.min, old.max));
                changes.push(Change { kind: "control", change: "travel", name: new.name.clone(), was });
            }
        }
        let in_pose = |version: usize, pose: usize| shots::of_pose(logics[version], &logics[version].poses[pose]);
        let poses = pair(both, "pose", &logics.map(|logic| logic.poses.keys().collect()), in_pose, &mut changes);
        Self { controls, poses, changes }
    }

    /// What a control of one version is in the other.
    pub fn in_other(&self, version: usize, control: usize) -> Option<usize> {
        self.controls.iter().find(|pair| pair[version] == control).map(|pair| pair[1 - version])
    }
}

/// Pairs those of one name, then those that do the same, then those that are spelt alike.
fn pair(
    both: &Both<'_>,
    kind: &'static str,
    names: &[Vec<&String>; 2],
    inputs: impl Fn(usize, usize) -> Inputs,
    changes: &mut Vec<Change>,
) -> Vec<[usize; 2]> {
    let (mut pairs, mut left) = (Vec::new(), names.each_ref().map(|names| Vec::from_iter(0..names.len())));
    let mut take = |left: &mut [Vec<usize>; 2], is_same: &dyn Fn(usize, usize) -> bool| {
        let [olds, news] = left;
        olds.retain(|&old| {
            let found = news.iter().position(|&new| is_same(old, new));
            pairs.extend(found.map(|place| [old, news.remove(place)]));
            found.is_none()
        });
    };
    take(&mut left, &|old, new| names[0][old] == names[1][new]);
    if left.iter().all(|left| !left.is_empty()) {
        let motion = |version: usize, index: usize| {
            let moves = both.moves(version, &inputs(version, index));
            let longest = moves.iter().map(|by| by.length()).fold(0.0, f32::max) / both.places.mm;
            (moves, longest)
        };
        let motions: [Vec<Option<_>>; 2] = [0, 1]
            .map(|v| (0..names[v].len()).map(|index| left[v].contains(&index).then(|| motion(v, index))).collect());
        let does_the_same = |old: usize, new: usize| {
            let (Some((old, a)), Some((new, b))) = (&motions[0][old], &motions[1][new]) else { return false };
            let most = both.tolerance;
            *a > most && (a - b).abs() <= most && greatest(&both.pairing.in_motion([old, new])) <= most
        };
        let is_respelt = |old: usize, new: usize| {
            // The axes of all boxes would fold alike.
            let [old, new] = [names[0][old], names[1][new]].map(|name| folded(name));
            old == new && old.len() > 1
        };
        take(&mut left, &|old, new| is_respelt(old, new) && does_the_same(old, new));
        take(&mut left, &does_the_same);
        take(&mut left, &is_respelt);
    }
    let told =
        |change, name: &String, was: Option<&String>| Change { kind, change, name: name.clone(), was: was.cloned() };
    changes.extend(left[0].iter().map(|&old| told("removed", names[0][old], None)));
    changes.extend(left[1].iter().map(|&new| told("added", names[1][new], None)));
    let renamed = pairs.iter().map(|&[old, new]| (names[0][old], names[1][new])).filter(|(old, new)| old != new);
    changes.extend(renamed.map(|(old, new)| told("renamed", new, Some(old))));
    pairs
}

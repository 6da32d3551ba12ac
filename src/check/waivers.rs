//! Matches a fault to the `allow` list of the rig's `[check]`.

use crate::eval::State;
use crate::rig::{Logic, Waiver, are_alike, unsided};

/// What a split adds to a shape's name for each piece.
const PIECES: [&str; 7] = ["Left", "Right", "Upper", "Lower", "Inner", "Mid", "Outer"];

/// The first waiver of `rule` all of whose names the fault uses. `state` is what the logic made of its pose, and `names`
/// are its named poses and its site.
pub(super) fn find(logic: &Logic, rule: &str, names: &[&str], state: &State) -> Option<usize> {
    let uses = |name: &String| {
        controls_meant(logic, name).into_iter().any(|control| state.controls[control] != 0.0)
            || names.contains(&name.as_str())
            || logic.shapes.iter().any(|shape| state.signals[shape.signal] != 0.0 && is_piece_of(&shape.name, name))
    };
    let is_there = |site: &String| names.contains(&site.as_str());
    let covers = |waiver: &Waiver| waiver.site.iter().all(is_there) && waiver.with.iter().all(uses);
    logic.check.allow.iter().position(|waiver| waiver.rule == rule && covers(waiver))
}

/// The controls of that name, stem or group. Other spellings count only if the rig has nothing under this one.
pub(crate) fn controls_meant(logic: &Logic, name: &str) -> Vec<usize> {
    let named = |is_it: &dyn Fn(&str) -> bool| {
        let groups = logic.groups.iter().filter(|(group, _)| is_it(group)).flat_map(|(_, group)| group.clone());
        Vec::from_iter((0..logic.controls.len()).filter(|&control| is_it(&logic.controls[control].name)).chain(groups))
    };
    let exact = named(&|own| own == name || unsided(own) == name);
    let is_other = || logic.poses.contains_key(name) || logic.shapes.iter().any(|own| is_piece_of(&own.name, name));
    if !exact.is_empty() || is_other() { exact } else { named(&|own| is_side_of(own, name)) }
}

/// Whether `name` is `whole`, or one side of it, in any spelling: as `EyeBlink_L` is of `eyeBlink`.
pub(crate) fn is_side_of(name: &str, whole: &str) -> bool {
    are_alike(name, whole) || are_alike(unsided(name), whole)
}

/// Whether `piece` is `whole`, or what splitting it further gives: `rollUpperLeft` is a piece of `rollLeft`.
pub(crate) fn is_piece_of<'a>(mut piece: &'a str, mut whole: &'a str) -> bool {
    while piece != whole {
        let Some(ending) = PIECES.iter().find(|ending| piece.ends_with(**ending)) else { return false };
        [piece, whole] = [piece, whole].map(|name| name.strip_suffix(ending).unwrap_or(name));
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_shape_stands_for_its_pieces_and_no_other_shape() {
        for whole in ["roll", "rollUpper", "rollLeft", "rollUpperLeft"] {
            assert!(is_piece_of("rollUpperLeft", whole), "{whole}");
        }
        for (piece, whole) in [("rollUpperLeft", "rollRight"), ("smile_openLeft", "smile"), ("roll", "rollLeft")] {
            assert!(!is_piece_of(piece, whole), "{piece} {whole}");
        }
    }
}

//! Matches a fault to the `allow` list of the rig's `[check]`.

use crate::eval::State;
use crate::rig::{Logic, Waiver, unsided};

/// What a split adds to a shape's name for each piece.
const PIECES: [&str; 7] = ["Left", "Right", "Upper", "Lower", "Inner", "Mid", "Outer"];

/// The first waiver of `rule` all of whose names the fault uses. `state` is what the logic made of its pose, and `names`
/// are its named poses and its site.
pub(super) fn find(logic: &Logic, rule: &str, names: &[&str], state: &State) -> Option<usize> {
    let uses = |name: &String| {
        let mut controls = logic.controls.iter().zip(&state.controls).enumerate().filter(|(_, (_, set))| **set != 0.0);
        let in_group = |control: usize| logic.groups.get(name).is_some_and(|group| group.contains(&control));
        controls.any(|(index, (control, _))| in_group(index) || is_side_of(&control.name, name))
            || names.contains(&name.as_str())
            || logic.shapes.iter().any(|shape| state.signals[shape.signal] != 0.0 && is_piece_of(&shape.name, name))
    };
    let is_there = |site: &String| names.contains(&site.as_str());
    let covers = |waiver: &Waiver| waiver.site.iter().all(is_there) && waiver.with.iter().all(uses);
    logic.check.allow.iter().position(|waiver| waiver.rule == rule && covers(waiver))
}

/// Whether `name` is `whole`, or one side of it, as `eyeBlink_L` is of `eyeBlink`.
pub(crate) fn is_side_of(name: &str, whole: &str) -> bool {
    name == whole || unsided(name) == whole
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

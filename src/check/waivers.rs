//! Matches a fault to the `allow` list of the rig's `[check]`.

use crate::eval::State;
use crate::rig::Logic;

/// What a split adds to a shape's name for each piece.
const PIECES: [&str; 7] = ["Left", "Right", "Upper", "Lower", "Inner", "Mid", "Outer"];

/// The first waiver of `rule` all of whose names the fault uses. `state` is what the logic made of its pose, and `names`
/// are its named poses and its site.
pub(super) fn find(logic: &Logic, rule: &str, names: &[&str], state: &State) -> Option<usize> {
    let uses = |name: &String| {
        let controls = logic.controls_named(name).unwrap_or_default();
        controls.iter().any(|&control| state.controls[control] != 0.0)
            || names.contains(&name.as_str())
            || logic.shapes.iter().any(|shape| is_piece_of(&shape.name, name) && state.signals[shape.signal] != 0.0)
    };
    logic.check.allow.iter().position(|waiver| waiver.rule == rule && waiver.with.iter().all(uses))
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

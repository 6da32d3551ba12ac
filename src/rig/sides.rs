//! The side in a control's name.

/// The name without its side: `eyeBlink_L`, `eyeBlinkRight` and `L_eyeBlink` all give `eyeBlink`.
pub(crate) fn unsided(name: &str) -> &str {
    const JOINS: [char; 4] = ['_', '.', '-', ' '];

    let is_side = |word: &str| ["l", "r", "left", "right"].iter().any(|side| word.eq_ignore_ascii_case(side));
    let behind = name.rsplit_once(JOINS).filter(|(_, word)| is_side(word)).map(|(stem, _)| stem);
    let before = || name.split_once(JOINS).filter(|(word, _)| is_side(word)).map(|(_, stem)| stem);
    let joined = || name.strip_suffix("Left").or_else(|| name.strip_suffix("Right"));
    behind.or_else(before).or_else(joined).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

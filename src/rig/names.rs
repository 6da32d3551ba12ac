//! The many spellings of one shape's name.

/// A name in lower case, with only its letters and digits, without the deformer or mesh that it is qualified by, and
/// with its side spelt out at the end: `blendShape1.EyeBlink_L` gives `eyeblinkleft`.
pub(crate) fn folded(name: &str) -> String {
    let side_of = |word: &str| match word {
        "l" | "left" => Some("left"),
        "r" | "right" => Some("right"),
        _ => None,
    };
    let name = name.to_lowercase();
    let mut scopes = name.rsplit(['.', ':', '|']);
    let last = scopes.next().unwrap_or_default();
    // Blender writes a side after a dot.
    let own = side_of(last).and(scopes.next()).map_or(last.to_owned(), |stem| format!("{stem}_{last}"));
    let mut words: Vec<&str> = own.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 {
        if side_of(words[0]).is_some() {
            words.rotate_left(1);
        }
        let last = words.len() - 1;
        words[last] = side_of(words[last]).unwrap_or(words[last]);
    }
    words.concat()
}

/// The same for all the spellings of a control's name. What is before the axis of a box is no deformer's, and stays.
pub(crate) fn key_of(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((stem, axis @ ("x" | "y" | "X" | "Y"))) => folded(stem) + &axis.to_lowercase(),
        _ => folded(name),
    }
}

/// Whether two names are spellings of one. One may be qualified, but `jaw.open` is not `eye.open`.
pub(crate) fn are_alike(one: &str, other: &str) -> bool {
    let scope = |name: &str| {
        let (scope, _) = name.split_once(['.', ':', '|']).filter(|(_, own)| folded(own) == folded(name))?;
        Some(scope.to_lowercase())
    };
    let is_one_scope = || scope(one).zip(scope(other)).is_none_or(|(a, b)| a == b);
    // What is after the dot of `smile.001` tells one copy from another, and names nothing.
    let is_shared = |key: String| key.contains(char::is_alphabetic) && key == key_of(other);
    one == other || is_shared(key_of(one)) && is_one_scope()
}

/// The place of `name` among `names`, or else that of the only one that is another spelling of it.
pub(crate) fn find_spelt<'a>(names: impl Iterator<Item = &'a str> + Clone, name: &str) -> Option<usize> {
    let mut alike = names.clone().enumerate().filter(|(_, own)| are_alike(own, name)).map(|(place, _)| place);
    names.clone().position(|own| own == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_fold_alike() {
        let names =
            ["eyeBlink_L", "EyeBlinkLeft", "blendShape1.eyeBlinkLeft", "eye_blink.L", "L_Eye Blink", "a:b|eyeBlink-l"];
        assert_eq!(names.map(folded), ["eyeblinkleft"; 6]);
        assert_eq!(["viseme_RR", "R", "jaw_left"].map(folded), ["visemerr", "r", "jawleft"]);
    }

    #[test]
    fn an_axis_or_a_number_is_no_name_by_itself() {
        assert!(are_alike("Mood.Y", "mood.y") && !are_alike("mood.y", "gaze.y") && !are_alike("a.001", "b.001"));
        assert!(!are_alike("jaw.open", "eye.open") && are_alike("Blink.L", "face.blink_l"));
        let found = ["a_L", "aLeft", "A_r", "face.b", "teeth.b"];
        let find = |name| find_spelt(found.into_iter(), name);
        assert_eq!(["aLeft", "aRight", "b"].map(find), [Some(1), Some(2), None]);
    }
}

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
}

//! What the name of a control says that it does.

use glam::Vec2;

/// The parts of a face that names begin with.
const FEATURES: [&str; 8] = ["eye", "blink", "look", "brow", "cheek", "nose", "mouth", "jaw"];
/// With a side, these say which way the whole of something goes, and not which half of it moves.
const SHIFTS: [&str; 7] = ["jaw", "jawmove", "jawside", "mouth", "mouthmove", "shift", "lips"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Meaning {
    /// In lower case, without the deformer or mesh that it is qualified by, and without its side.
    pub words: Vec<String>,
    /// The words run together, which the left and the right of one thing share.
    pub stem: String,
    /// 0 for left, 1 for right.
    pub side: Option<usize>,
}

/// What a control for gaze says that it does.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    /// The one eye that it is for, if not both.
    pub eye: Option<usize>,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    /// To the character's left, and up.
    Fixed(Vec2),
    /// 1 away from the nose, or -1 towards it.
    Outward(f32),
}

/// The way along X that the left (0) or the right (1) lies.
pub(crate) fn side_sign(side: usize) -> f32 {
    [1.0, -1.0][side]
}

impl Meaning {
    pub fn new(name: &str) -> Self {
        let mut scopes = name.rsplit(['.', ':', '|']).map(words);
        let mut words = scopes.next().unwrap_or_default();
        // A side or the axis of a box may come after a dot.
        if matches!(&words[..], [word] if side_of(word).is_some() || word == "x" || word == "y") {
            words.splice(..0, scopes.next().unwrap_or_default());
        }
        let place = words.iter().rposition(|word| side_of(word).is_some()).filter(|_| words.len() > 1);
        let mut side = place.and_then(|place| side_of(&words.remove(place)));
        if let [word] = &mut words[..]
            && FEATURES.iter().any(|feature| word.starts_with(feature))
            && let Some(ending) = ["left", "right"].into_iter().find(|ending| side.is_none() && word.ends_with(ending))
        {
            word.truncate(word.len() - ending.len());
            side = side_of(ending);
        }
        Self { stem: words.concat(), words, side }
    }

    /// As [`Meaning::new`], but a capital L or R that runs into the name is a side too, if `others` have the twin.
    pub fn among(name: &str, others: &[&str]) -> Self {
        let (scope, own) = name.split_at(name.rfind(['.', ':', '|']).map_or(0, |place| place + 1));
        let sided = |(side, [letter, twin]): (usize, [char; 2])| {
            let rest = own.strip_prefix(letter).filter(|rest| rest.len() > 2)?;
            others
                .contains(&format!("{scope}{twin}{rest}").as_str())
                .then(|| Self { side: Some(side), ..Self::new(rest) })
        };
        [['L', 'R'], ['R', 'L']].into_iter().enumerate().find_map(sided).unwrap_or_else(|| Self::new(name))
    }

    /// The same for all the spellings of one name.
    pub fn key(&self) -> String {
        format!("{}{}", self.stem, self.side.map_or("", |side| ["left", "right"][side]))
    }

    /// Whether it has one of these words. A long one is found in a name whose words run together too.
    pub fn says(&self, any: &[&str]) -> bool {
        any.iter().any(|word| self.words.iter().any(|own| own == word) || word.len() > 3 && self.stem.contains(word))
    }

    /// The part of the face that it begins with.
    pub fn feature(&self) -> Option<&'static str> {
        let feature = FEATURES.into_iter().find(|feature| self.stem.starts_with(feature))?;
        Some(match feature {
            _ if self.stem.starts_with("eyebrow") => "brow",
            "blink" | "look" => "eye",
            "jaw" => "mouth",
            other => other,
        })
    }

    /// Whether its side is the way that it goes.
    pub fn is_shift(&self) -> bool {
        SHIFTS.contains(&self.stem.as_str())
    }

    pub fn opens_jaw(&self) -> bool {
        ["jawopen", "openjaw", "jawdrop"].contains(&self.stem.as_str()) && self.side.is_none()
    }

    /// Whether it says that the jawbone moves.
    pub fn moves_jaw(&self) -> bool {
        self.opens_jaw() || ["jaw", "jawside", "jawforward", "jawfront"].contains(&self.stem.as_str())
    }

    /// Where it says that the eyes look, at the `end` of its travel that is 1 or -1.
    pub fn look(&self, end: f32) -> Option<Look> {
        let (before, after) = self.stem.split_once("look").or_else(|| self.stem.split_once("gaze"))?;
        let between = before.strip_prefix("eyes").or(before.strip_prefix("eye")).unwrap_or(before);
        let first_side = side_of(between);
        let way = match after {
            _ if !between.is_empty() && first_side.is_none() => return None,
            "up" | "y" => Way::Fixed(Vec2::Y * end),
            "down" => Way::Fixed(Vec2::NEG_Y * end),
            "x" => Way::Fixed(Vec2::X * end),
            "out" => Way::Outward(end),
            "in" => Way::Outward(-end),
            "" => return Some(Look { eye: first_side, way: Way::Fixed(Vec2::X * side_sign(self.side?) * end) }),
            _ => Way::Fixed(Vec2::X * side_sign(side_of(after)?) * end),
        };
        Some(Look { eye: self.side, way })
    }
}

impl Look {
    pub fn eyes(self) -> impl Iterator<Item = usize> {
        (0..2).filter(move |&side| self.eye.is_none_or(|eye| eye == side))
    }

    /// For one eye: to the character's left, and up.
    pub fn way(self, side: usize) -> Vec2 {
        match self.way {
            Way::Fixed(way) => way,
            Way::Outward(outward) => Vec2::X * outward * side_sign(side),
        }
    }
}

fn side_of(word: &str) -> Option<usize> {
    [["l", "left"], ["r", "right"]].iter().position(|spellings| spellings.contains(&word))
}

/// Split at what is no letter or digit, and where a capital follows a small letter.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut was_small) = (String::new(), false);
    for character in text.chars() {
        spaced.extend((was_small && character.is_uppercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
        was_small = character.is_lowercase();
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

//! A skeleton's left and right joints, and the plane between them.

use glam::Vec3;
use indexmap::IndexMap;

use super::body::{Body, worst};

/// A joint further than this from where a plane would have it says no more against that plane than one this far.
const OFF_PLANE_MM: f32 = 3.0;
/// How many pairs may each propose a plane. Every plane is tried on every pair.
const MOST_PROPOSALS: usize = 64;

pub(super) struct Mirror {
    /// As they are named: left, then right. Parents come before their children.
    pub pairs: Vec<[usize; 2]>,
    normal: Vec3,
    through: Vec3,
}

impl Mirror {
    /// The plane is that which most joints agree on, since a few may be posed or out of place.
    pub fn new(body: &Body<'_>) -> Result<Self, String> {
        let pairs = pairs(body);
        let (mut planes, mut twins) = (Vec::new(), pairs.clone());
        let axes = Vec3::AXES.map(|axis| body.from_scene.transform_vector3(axis).normalize_or_zero());
        for &[left, right] in pairs.iter().take(MOST_PROPOSALS) {
            let [a, b] = [left, right].map(|joint| body.place(joint));
            let Some(normal) = (a - b).try_normalize().filter(|_| a.distance(b) > OFF_PLANE_MM * body.mm) else {
                continue;
            };
            // What both hang from is on the plane.
            let above: Vec<usize> = body.lineage(right).collect();
            let trunk: Vec<usize> = body.lineage(left).filter(|joint| above.contains(joint)).collect();
            let axis = worst(axes, |axis| axis.dot(normal).abs()).unwrap_or(normal);
            planes.extend(trunk.first().map(|&joint| (axis, body.place(joint))));
            planes.push((normal, a.midpoint(b)));
            twins.extend(trunk.iter().map(|&joint| [joint, joint]));
        }
        twins.sort_unstable();
        twins.dedup();
        let fit = |(normal, through): (Vec3, Vec3)| {
            let plane = Self { pairs: Vec::new(), normal, through };
            let off = |&[a, b]: &[usize; 2]| plane.image(body.place(a)).distance(body.place(b)) / body.mm;
            // Rounding leaves a tie to the first, which is square to the file's axes.
            -twins.iter().map(|twin| (off(twin).min(OFF_PLANE_MM) * 10.0).round()).sum::<f32>()
        };
        let fits: Vec<f32> = planes.iter().copied().map(fit).collect();
        let best =
            worst(0..planes.len(), |plane| fits[plane]).ok_or("no joints are named as a left and a right one")?;
        Ok(Self { pairs, normal: planes[best].0, through: planes[best].1 })
    }

    /// How far a point is from the plane: positive on one side, and negative on the other.
    pub fn side(&self, at: Vec3) -> f32 {
        (at - self.through).dot(self.normal)
    }

    pub fn image(&self, at: Vec3) -> Vec3 {
        at - 2.0 * self.side(at) * self.normal
    }
}

/// Joints that move something, and whose names differ only in their side. Some exporters number every joint, so
/// those that are left over are matched again without the number at their end.
fn pairs(body: &Body<'_>) -> Vec<[usize; 2]> {
    let mut pairs: Vec<[usize; 2]> = Vec::new();
    let mut is_free = body.moves.clone();
    for is_numbered in [false, true] {
        let mut stems: IndexMap<Vec<String>, [Vec<usize>; 2]> = IndexMap::new();
        for joint in body.joints().filter(|&joint| is_free[joint]) {
            let mut words = words(body.name(joint));
            let Some((place, side)) = words.iter().enumerate().rev().find_map(|(i, word)| Some((i, side(word)?)))
            else {
                continue;
            };
            words[place].clear();
            words.pop_if(|last| is_numbered && last.starts_with(|c: char| c.is_ascii_digit()));
            stems.entry(words).or_default()[side].push(joint);
        }
        for [lefts, rights] in stems.values() {
            if let (&[left], &[right]) = (&lefts[..], &rights[..]) {
                (is_free[left], is_free[right]) = (false, false);
                pairs.push([left, right]);
            }
        }
    }
    pairs.sort_unstable();
    pairs
}

fn side(word: &str) -> Option<usize> {
    match word {
        "l" | "lf" | "lt" | "left" | "左" => Some(0),
        "r" | "rt" | "right" | "右" => Some(1),
        _ => None,
    }
}

/// The words of a name, in lower case: `Bip01 REye` has `bip`, `01`, `r` and `eye`.
pub(super) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let (before, after) = (letters[index.saturating_sub(1)], letters.get(index + 1).copied().unwrap_or(' '));
        let starts = letter.is_uppercase() && (before.is_lowercase() || after.is_lowercase());
        spaced.extend((starts || letter.is_ascii_digit() != before.is_ascii_digit()).then_some(' '));
        spaced.extend(letter.to_lowercase());
    }
    let spaced =
        ["left", "right", "左", "右"].iter().fold(spaced, |text, side| text.replace(side, &format!(" {side} ")));
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from).collect()
}

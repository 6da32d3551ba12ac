//! The named sets of shapes that trackers and lip-sync players look for, and which of them a model means to have.

use glam::Vec3;

use super::cause::Hit;
use crate::check::audit::{Audit, Fault};
use crate::check::finding::Mark;
use crate::eval::{Inputs, Posed, blend};
use crate::rig::{Meaning, Rig, Target};

/// Each of these has a left and a right.
const ARKIT_PAIRS: &str = "eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide jaw mouth mouthSmile \
    mouthFrown mouthDimple mouthStretch mouthPress mouthLowerDown mouthUpperUp browDown browOuterUp cheekSquint noseSneer";
const ARKIT_SINGLES: &str = "jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower mouthRollUpper \
    mouthShrugLower mouthShrugUpper browInnerUp cheekPuff tongueOut";
/// Each sound in its spellings. Silence is left out, since a player that finds no shape for it shows the rest pose.
const VISEMES: &str = "PP FF TH DD kk CH SS nn RR aa E/ee I/ih O/oh U/ou";
const VISEME_PREFIXES: [&str; 4] = ["viseme", "vrcv", "v", ""];
const VOWELS: &str = "aa/a/あ ih/i/い ou/u/う ee/e/え oh/o/お";
const VOWEL_PREFIXES: [&str; 5] = ["", "fclmth", "mth", "mouth", "vowel"];
/// Few trackers send it, and many heads have no tongue.
const OPTIONAL: &str = "tongueOut";
/// A target that moves nothing this far, in millimetres, is empty.
pub(super) const LEAST_MM: f32 = 0.05;

/// All 52.
pub(crate) fn arkit_names() -> impl Iterator<Item = String> {
    let pairs = ARKIT_PAIRS.split(' ').flat_map(|stem| ["Left", "Right"].map(|side| format!("{stem}{side}")));
    pairs.chain(ARKIT_SINGLES.split(' ').map(String::from))
}

/// One shape of a set that the model means to have.
pub(super) struct Member {
    pub set: &'static str,
    pub name: String,
    /// The controls that stand for it: one, or a left and a right, or none.
    pub controls: Vec<usize>,
    /// Its spellings in this model, as [`Meaning::key`] gives them.
    keys: Vec<String>,
}

pub(super) struct Sets<'a> {
    audit: &'a Audit<'a>,
    pub rig: &'a Rig,
    /// One for each control.
    keys: Vec<String>,
    pub members: Vec<Member>,
}

impl<'a> Sets<'a> {
    /// The error says that there are no shapes.
    pub fn new(audit: &'a Audit<'a>) -> Result<Self, String> {
        let rig = audit.case.rig();
        if rig.logic.controls.is_empty() {
            return Err("the model has no shapes".into());
        }
        let keys = rig.logic.controls.iter().map(|control| Meaning::new(&control.name).key()).collect();
        let mut sets = Self { audit, rig, keys, members: Vec::new() };
        let arkit = arkit_names().map(|name| sets.member("ARKit", name.clone(), vec![name.to_lowercase()])).collect();
        let visemes = sets.sounds("Oculus viseme", "viseme_", VISEMES, &VISEME_PREFIXES);
        let speech = visemes.or_else(|| sets.sounds("VRM vowel", "", VOWELS, &VOWEL_PREFIXES));
        sets.members = sets.if_meant(arkit).into_iter().chain(speech).flatten().collect();
        Ok(sets)
    }

    fn member(&self, set: &'static str, name: String, keys: Vec<String>) -> Member {
        let find = |wanted: &String| self.keys.iter().position(|key| key == wanted);
        let sides = || ["left", "right"].iter().map(|side| find(&format!("{}{side}", keys[0]))).collect();
        let controls = keys.iter().find_map(find).map(|control| vec![control]).or_else(sides).unwrap_or_default();
        Member { set, name, controls, keys }
    }

    /// The set in the first of its prefixes that the model has.
    fn sounds(&self, set: &'static str, shown: &str, sounds: &str, prefixes: &[&str]) -> Option<Vec<Member>> {
        prefixes.iter().find_map(|prefix| {
            let member = |sound: &str| {
                let keys = sound.split('/').map(|spelling| format!("{prefix}{}", spelling.to_lowercase())).collect();
                self.member(set, format!("{shown}{}", sound.split('/').next().unwrap_or(sound)), keys)
            };
            self.if_meant(sounds.split(' ').map(member).collect())
        })
    }

    /// A model means to have a set if it has more than half of it.
    fn if_meant(&self, members: Vec<Member>) -> Option<Vec<Member>> {
        let had = members.iter().filter(|member| !member.controls.is_empty() || self.was_left_out(member));
        (2 * had.count() > members.len()).then_some(members)
    }

    /// Whether the build said why this head cannot have it.
    fn was_left_out(&self, member: &Member) -> bool {
        let mut left_out = self.rig.logic.caveats.iter().flat_map(|caveat| &caveat.controls);
        left_out.any(|control| member.keys.contains(&Meaning::new(control).key()))
    }

    /// The members that no control stands for, each with the control whose name is nearly its own, if one is.
    pub fn absent(&self) -> Vec<(&Member, Option<usize>)> {
        let mut strays: Vec<usize> =
            (0..self.keys.len()).filter(|&control| self.member_of(control).is_none()).collect();
        let absent = self.members.iter().filter(|member| member.controls.is_empty() && !self.was_left_out(member));
        let mut absent: Vec<(&Member, Option<usize>)> = absent.map(|member| (member, None)).collect();
        // One slip in a name of six letters or more, and then two in one of ten.
        for (slips, least) in [(1, 6), (2, 10)] {
            for (member, stray) in absent.iter_mut().filter(|(_, stray)| stray.is_none()) {
                let is_near = |&control: &usize| {
                    let mut keys = member.keys.iter().filter(|key| key.len() >= least);
                    keys.any(|key| strsim::osa_distance(key, &self.keys[control]) <= slips)
                };
                *stray = strays.iter().position(is_near).map(|place| strays.remove(place));
            }
        }
        absent
    }

    pub fn member_of(&self, control: usize) -> Option<&Member> {
        self.members.iter().find(|member| member.controls.contains(&control))
    }

    /// The member that a shape of this name stands for.
    pub fn member_named(&self, name: &str) -> Option<&Member> {
        self.member_of(self.rig.logic.controls.iter().position(|control| control.name == name)?)
    }

    /// The targets that are whole shapes, and not in-betweens or correctives, each with how far it takes each of its
    /// vertices, in millimetres. Without a face, a model is taken to be in metres, unless it is smaller than a head.
    pub fn shapes(&self) -> Vec<(&'a Target, Vec<Vec3>)> {
        /// The diagonal of a head.
        const HEAD_MM: f32 = 300.0;

        let (rig, mut rest) = (self.rig, Posed::default());
        rest.update_positions(rig, &Inputs::rest(&rig.logic));
        let corner = |pick: fn(Vec3, Vec3) -> Vec3| rest.positions.iter().copied().reduce(pick).unwrap_or_default();
        let guessed = || (corner(Vec3::max).distance(corner(Vec3::min)) / HEAD_MM).clamp(f32::MIN_POSITIVE, 1e-3);
        let mm = self.audit.subject.map_or_else(|_| guessed(), |subject| subject.mm);
        let moves = |target: &Target| {
            let moves = target.vertices.iter().zip(&target.positions);
            moves
                .map(|(&v, &by)| blend(&rest.matrices, &rig.influences[v as usize]).transform_vector3(by) / mm)
                .collect()
        };
        let is_whole = |target: &&Target| rig.logic.shapes.iter().any(|s| !s.corrective && s.name == target.name);
        rig.targets.iter().filter(is_whole).map(|target| (target, moves(target))).collect()
    }

    /// A fault of the shape `name`. Where many have it, `part` is its site.
    pub fn hit(&self, name: &str, part: &str, is_error: bool, message: String) -> Hit {
        let (parsed, control) =
            (Meaning::new(name), self.rig.logic.controls.iter().find(|control| control.name == name));
        let pose = control.map(|control| (name.to_owned(), control.max)).into_iter().collect();
        let mark = self.audit.subject.ok().map(|subject| {
            let opening = match (parsed.feature(), parsed.side) {
                (Some("eye" | "brow"), side) => &subject.lids[side.unwrap_or(0)],
                _ => &subject.mouth,
            };
            Mark { at: opening.centre, view: Vec3::Z, radius: 1.5 * opening.half_width }
        });
        let fault = Fault { message, value: 1.0, shows: is_error, pose, site: name.into(), mark, ..Fault::default() };
        Hit { family: parsed.stem, label: format!("`{name}`"), part: part.into(), fault }
    }
}

impl Member {
    pub fn is_needed(&self) -> bool {
        self.name != OPTIONAL
    }
}

/// Whether a name is that of a sound.
pub(super) fn is_viseme(name: &Meaning) -> bool {
    let is_in = |sounds: &str, prefixes: &[&str]| {
        let mut rests = prefixes.iter().filter_map(|prefix| name.stem.strip_prefix(prefix));
        rests.any(|rest| sounds.split([' ', '/']).any(|sound| sound.eq_ignore_ascii_case(rest)))
    };
    name.says(&["viseme"]) || is_in(VISEMES, &VISEME_PREFIXES) || is_in(VOWELS, &VOWEL_PREFIXES)
}

/// The longest of some moves.
pub(super) fn longest(moves: &[Vec3]) -> f32 {
    moves.iter().map(|by| by.length()).fold(0.0, f32::max)
}

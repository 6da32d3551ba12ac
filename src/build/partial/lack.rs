//! What a head may lack, and the words for it.

use indexmap::IndexMap;

use crate::anatomy::{Aperture, Doubt, Features, Head, Seal, is_basic_landmark};
use crate::rig::{Caveat, Role};

/// A side is 0 for the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lack {
    Parting(Seal),
    Lids(usize, Seal),
    Eyeball(usize),
    /// There is one, but the skin covers it.
    Sight(usize),
    Teeth,
    Tongue,
    /// Nothing of the mesh lies where a shape works.
    Vertices,
}

impl Lack {
    pub fn all(head: &Head, features: &Features) -> Vec<Self> {
        let mut lacks: Vec<Self> = features.mouth.seal.map(Self::Parting).into_iter().collect();
        lacks.extend((0..2).filter_map(|side| Some(Self::Lids(side, features.lids[side].seal?))));
        let blind = (0..2).filter(|&side| !head.shows_eyeball(side));
        lacks
            .extend(blind.map(|side| if head.has(Role::EYES[side]) { Self::Sight(side) } else { Self::Eyeball(side) }));
        // Behind a sealed mouth, nothing is missed.
        if !features.mouth.is_sealed() {
            lacks.extend((!head.has(Role::TeethUpper) && !head.has(Role::TeethLower)).then_some(Self::Teeth));
        }
        lacks
    }

    /// The same on the other side.
    fn twin(self) -> Option<Self> {
        match self {
            Self::Lids(side, seal) => Some(Self::Lids(1 - side, seal)),
            Self::Eyeball(side) => Some(Self::Eyeball(1 - side)),
            Self::Sight(side) => Some(Self::Sight(1 - side)),
            _ => None,
        }
    }

    fn cause(self) -> &'static str {
        match self {
            Self::Parting(Seal::Untraced) => "lips-untraced",
            Self::Parting(_) => "mouth-sealed",
            Self::Lids(_, Seal::Shut) => "eyes-shut",
            Self::Lids(_, Seal::Joined) => "no-lids",
            Self::Lids(_, Seal::Untraced) => "lids-untraced",
            Self::Eyeball(_) => "no-eyeballs",
            Self::Sight(_) => "eyeballs-hidden",
            Self::Teeth => "no-teeth",
            Self::Tongue => "no-tongue",
            Self::Vertices => "too-coarse",
        }
    }

    /// The keys of a rig that bear on it.
    fn about(self) -> Vec<String> {
        match self {
            Self::Parting(_) => Aperture::Mouth.landmarks()[2..].into(),
            Self::Lids(side, _) => Aperture::Eye(side).landmarks()[2..].into(),
            Self::Eyeball(side) | Self::Sight(side) => vec![Role::EYES[side].name().into()],
            Self::Teeth => vec!["teeth_upper".into(), "teeth_lower".into()],
            Self::Tongue => vec!["tongue".into()],
            Self::Vertices => Vec::new(),
        }
    }

    pub fn words(self, both: bool) -> String {
        let of = |side: usize, two: &str, one: &str| match both {
            true => two.to_owned(),
            false => one.replace("SIDE", ["left", "right"][side]),
        };
        match self {
            Self::Parting(Seal::Untraced) => {
                "the mouth has a way in, but the edges of its lips could not be traced".into()
            }
            Self::Parting(_) => "the mouth is sealed, or there is none: the skin has no slit or bag at the lips".into(),
            Self::Lids(side, Seal::Shut) => of(side, "the eyes are shut", "the SIDE eye is shut"),
            Self::Lids(side, Seal::Joined) => {
                of(side, "the eyes have", "the SIDE eye has") + " no lids: one skin runs across, with no hole or socket"
            }
            Self::Lids(side, Seal::Untraced) => of(side, "the lids", "the SIDE lids") + " could not be traced",
            Self::Eyeball(side) => of(side, "the head has no eyeballs", "the head has no SIDE eyeball"),
            Self::Sight(side) => of(side, "the skin hides the eyeballs", "the skin hides the SIDE eyeball"),
            Self::Teeth => "the head has no teeth, so the open mouth shows none".into(),
            Self::Tongue => "the head has no tongue".into(),
            Self::Vertices => "the mesh has no vertices where some shapes work".into(),
        }
    }

    fn help(self, both: bool, bends_jaw: bool) -> Vec<String> {
        let place = |names: Vec<String>| {
            format!("under [landmarks], put `{} = [x, y, z]` and `{}` each on its own edge", names[0], names[1])
        };
        let name = |key: &str| format!("name it under [parts]: `{key} = {{ name = \"NAME\" }}`");
        match self {
            Self::Parting(Seal::Untraced) | Self::Lids(_, Seal::Untraced) => vec![place(self.about())],
            Self::Parting(_) => vec![
                "for a mouth that opens, cut the lips apart in the mesh and model an inside".into(),
                match bends_jaw {
                    true => "the jaw is kept as this rig asks; it stretches the skin, and the lips stay shut".into(),
                    false => {
                        "for a jaw that stretches the skin, write under [bones.jaw]: `open = { degrees = 8 }`".into()
                    }
                },
                format!("if the lips do part, then {}", place(self.about())),
            ],
            Self::Lids(..) => vec![
                "for blinks, model the lids open, round a hole or a socket".into(),
                format!("if they are open, then {}", place(self.about())),
            ],
            Self::Eyeball(side) => vec![format!(
                "for a gaze, add a separate ball to each eye; if the mesh has one, {}",
                name(if both { "eyes" } else { Role::EYES[side].name() })
            )],
            Self::Sight(_) => vec!["for a gaze, model the lids open".into()],
            Self::Teeth => vec![format!("if the mesh has a set, {}", name("teeth"))],
            Self::Tongue => vec![format!("if the mesh has one, {}", name("tongue"))],
            Self::Vertices => vec![
                "subdivide the face, or give such a shape steps that reach further: `steps = [...]` under [shapes.NAME]"
                    .into(),
            ],
        }
    }
}

/// Puts the words to what was left out for each lack. What both sides lack is told once.
pub(super) fn caveats(mut gone: IndexMap<Lack, Caveat>, bends_jaw: bool) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    while let Some((lack, mut caveat)) = gone.shift_remove_index(0) {
        let twin = lack.twin().and_then(|twin| gone.shift_remove_entry(&twin));
        let both = twin.is_some();
        caveat.about = lack.about();
        if let Some((twin, other)) = twin {
            caveat.about.extend(twin.about());
            caveat.controls.extend(other.controls);
            caveat.ends.extend(other.ends);
            caveat.shapes.extend(other.shapes);
            caveat.poses.extend(other.poses);
        }
        let (cause, message, help) = (lack.cause().into(), lack.words(both), lack.help(both, bends_jaw));
        caveats.push(Caveat { cause, message, help, ..caveat });
    }
    caveats
}

/// One for each reason, so that both of a pair are told together.
pub(super) fn unsure(doubts: &[Doubt]) -> Vec<Caveat> {
    let mut by_reason: IndexMap<&str, Vec<String>> = IndexMap::new();
    doubts.iter().for_each(|doubt| by_reason.entry(&doubt.why).or_default().push(doubt.about.clone()));
    by_reason.into_iter().map(|(why, keys)| unsure_of(keys, why)).collect()
}

fn unsure_of(keys: Vec<String>, why: &str) -> Caveat {
    let about = &keys[0];
    let what = if about == "face" { "the face".into() } else { format!("`{}`", keys.join("` and `")) };
    let line = match about.as_str() {
        "face" => "under [landmarks], `eye_centre_left = [x, y, z]` and `eye_centre_right`".into(),
        "up" | "forward" => format!("under [mesh], `{about} = \"+y\"` or whichever axis it is"),
        "units" => "under [mesh], `units = \"cm\"` or the metres in one unit".into(),
        "teeth" => "under [parts], `teeth_upper = { name = \"NAME\" }` and `teeth_lower`".into(),
        _ if is_basic_landmark(about) => format!("under [landmarks], `{about} = [x, y, z]`"),
        _ => format!("under [parts], `{about} = {{ name = \"NAME\" }}`"),
    };
    Caveat {
        cause: "unsure".into(),
        about: keys,
        message: format!("unsure of {what}: {why}"),
        help: vec![format!("look at the picture that `rigsmith init` draws; to settle it, write {line}")],
        ..Caveat::default()
    }
}

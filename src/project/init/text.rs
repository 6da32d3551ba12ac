//! The text of the rig that `init` writes.
//!
//! What was found is written as comments and not stated, since what a rig states is no longer looked for. So the rig
//! builds what the model alone does, and fits the next export of the mesh too.

use glam::Vec3;

use super::paths::Names;
use super::picture::covers;
use super::selectors::select;
use crate::anatomy::{EYE_CENTRE, is_basic_landmark};
use crate::build::Survey;
use crate::mesh::Model;
use crate::rig::{Caveat, Role};
use crate::spec::{AXES, Side, UNITS};

/// Prose is wrapped to this many columns.
const COLUMNS: usize = 116;

/// What a user must give if no face is found, and where.
const PLACES: [(&str, &str); 9] = [
    ("eye_inner_left", "the corner of the eye by the nose, on the skin"),
    ("eye_outer_left", "its other corner"),
    ("lid_upper_left", "the middle of the upper lid's edge"),
    ("lid_lower_left", "the middle of the lower lid's edge"),
    ("mouth_corner_left", "where the lips' parting ends"),
    ("lip_upper", "the middle of the upper lip, where the two meet"),
    ("lip_lower", "the same on the lower lip; on a sealed mouth it may be the same place"),
    ("chin", "the front of the chin's tip"),
    ("jaw_hinge", "just in front of the ear, at about the height of the nose's tip"),
];

/// A rig's lines, and the caveats that have not found theirs yet.
struct Draft<'a> {
    lines: Vec<String>,
    untold: Vec<&'a Caveat>,
}

pub(super) fn found(names: &Names, survey: &Survey, caveats: &[Caveat]) -> String {
    let Names { rig, picture, .. } = names;
    let mut draft = Draft::new(
        names,
        &format!(
            "{picture} shows what was found on this head. Each build finds it all again, so it stands here as comments, \
             and the rig fits a new export of the mesh. To overrule a line, take away its `#` and edit it.\n\
             `rigsmith init {rig} --force` draws the picture again with your changes, and leaves this file alone."
        ),
    );
    draft.untold = caveats.iter().collect();
    // To about 0.01 mm on an average adult.
    let to_file = survey.from_file.inverse();
    let decimals = (3.5 - to_file.transform_vector3(Vec3::X * survey.head.spacing).length().log10()).round() as usize;
    let position = |at: Vec3| vector(to_file.transform_point3(at), decimals);
    draft.frame(survey);
    draft.parts(survey, &position);
    draft.landmarks(survey, &position);
    // What is about no one line goes at the top.
    let body = draft.lines.split_off(draft.lines.iter().take_while(|line| line.starts_with('#')).count());
    std::mem::take(&mut draft.untold).into_iter().for_each(|caveat| draft.tell(caveat));
    draft.lines.extend(body);
    draft.finish()
}

/// For a model in which no face was found.
pub(super) fn blank(names: &Names, model: &Model) -> String {
    let intro = format!(
        "NO FACE WAS FOUND in this model, so this rig does not build yet. If it has one, give the landmarks below: {} \
         has rulers to read them from.",
        names.picture
    );
    let mut draft = Draft::new(names, &intro);
    draft.lines.extend(["# up = \"+y\"", "# forward = \"+z\"", "", "[parts]"].map(String::from));
    let objects: indexmap::IndexSet<String> = model.pieces.iter().flat_map(|p| &p.names).map(|n| quoted(n)).collect();
    let materials: Vec<String> = model.materials.iter().map(|material| quoted(&material.name)).collect();
    for (key, known) in [("name", Vec::from_iter(objects)), ("material", materials)] {
        if !known.is_empty() {
            draft.prose(&format!("The mesh has these for `{key}`: {}.", known.join(", ")), "");
        }
    }
    draft.lines.extend(["skin", "eyes", "teeth", "tongue"].map(|key| format!("# {key} = {{ name = \"NAME\" }}")));
    draft.lines.extend(["", "[landmarks]"].map(String::from));
    draft.prose("In the file's own units and axes, with the character's own left. Try these two first:", "");
    draft.lines.extend(Side::BOTH.map(|side| format!("# {} = [x, y, z]", side.of(EYE_CENTRE))));
    draft.prose("If the rest is then found in the wrong place, give these. The right side mirrors the left.", "");
    draft.lines.extend(PLACES.map(|(name, place)| format!("{:32}# {place}", format!("# {name} = [x, y, z]"))));
    draft.finish()
}

impl Draft<'_> {
    fn new(names: &Names, intro: &str) -> Self {
        let mut draft = Self { lines: Vec::new(), untold: Vec::new() };
        intro.lines().for_each(|paragraph| draft.prose(paragraph, ""));
        let Names { presets, mesh, .. } = names;
        draft
            .lines
            .extend(format!("format = 1\npreset = {presets}\n\n[mesh]\nfile = {mesh}").lines().map(String::from));
        draft
    }

    fn finish(self) -> String {
        self.lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }

    /// `indent` goes before each line but the first.
    fn prose(&mut self, text: &str, indent: &str) {
        let mut line = "#".to_owned();
        // What is in backticks is there to be copied, so it is not broken.
        let mut is_code = false;
        let is_break = |character: char| {
            is_code ^= character == '`';
            character == ' ' && !is_code
        };
        for word in text.split(is_break) {
            if line.chars().count() + word.chars().count() >= COLUMNS {
                self.lines.push(std::mem::replace(&mut line, format!("#{indent}")));
            }
            line += &format!(" {word}");
        }
        self.lines.push(line);
    }

    fn tell(&mut self, caveat: &Caveat) {
        self.prose(&format!("WARNING: {}", caveat.message), "    ");
        for line in caveat.notes().iter().chain(&caveat.help) {
            self.prose(&format!("  - {line}"), "    ");
        }
    }

    /// A line, after what is still to be said of its key.
    fn line(&mut self, key: &str, line: String) {
        let is_about = |caveat: &&Caveat| caveat.about.iter().any(|about| covers(about, key));
        let (told, untold) = std::mem::take(&mut self.untold).into_iter().partition(is_about);
        self.untold = untold;
        Vec::into_iter(told).for_each(|caveat| self.tell(caveat));
        self.lines.push(line);
    }

    fn frame(&mut self, survey: &Survey) {
        let to_file = survey.from_file.inverse();
        let metres = survey.from_file.transform_vector3(Vec3::X).length();
        let unit = UNITS.iter().find(|unit| (unit.1 / metres - 1.0).abs() < 1e-4);
        let unit = unit.map_or(format!("{}", (f64::from(metres) * 1e6).round() / 1e6), |unit| quoted(unit.0));
        let apart = survey.head.spacing * 1000.0;
        self.line("units", format!("# units = {unit} # which puts the eyes {apart:.1} mm apart"));
        for (key, way) in [("up", Vec3::Y), ("forward", Vec3::Z)] {
            let way = to_file.transform_vector3(way).normalize_or_zero();
            let axis = AXES.iter().find(|axis| axis.1.abs_diff_eq(way, 1e-5));
            self.line(key, format!("# {key} = {}", axis.map_or_else(|| vector(way, 6), |axis| quoted(axis.0))));
        }
    }

    fn parts(&mut self, survey: &Survey, position: &dyn Fn(Vec3) -> String) {
        self.lines.extend(["", "[parts]"].map(String::from));
        let (weld, roles) = (&survey.head.weld, &survey.head.roles);
        let role = |&point: &u32| Some(roles[point as usize]).filter(|_| !weld.is_stray(point as usize));
        let roles: Vec<Option<Role>> = weld.point_of.iter().map(role).collect();
        let among = |wanted: &[Role], role: &Option<Role>| role.is_some_and(|role| wanted.contains(&role));
        let pick = |wanted: &[Role]| {
            let wanted: Vec<bool> = roles.iter().map(|role| among(wanted, role)).collect();
            wanted.contains(&true).then(|| select(survey, &wanted, position))
        };
        let is_named = |wanted: &[Role]| pick(wanted).flatten().is_some_and(|selector| selector.is_by_name);
        let are_one =
            Role::EYES.iter().all(|eye| roles.contains(&Some(*eye)) && !is_named(&[*eye])) && is_named(&Role::EYES);
        for role in Role::ALL {
            let (key, wanted) = match role {
                Role::EyeLeft if are_one => ("eyes", &Role::EYES[..]),
                Role::EyeRight if are_one => continue,
                _ => (role.name(), &[role][..]),
            };
            let count = roles.iter().filter(|role| among(wanted, role)).count();
            let line = match pick(wanted) {
                Some(Some(selector)) => format!("# {key} = {} # {count} vertices", selector.value),
                Some(None) => format!("# `{key}` has {count} vertices, found by their shape: no short line picks them"),
                None if matches!(role, Role::Lining | Role::Follower | Role::Rigid) => continue,
                None => format!("# `{key}`: none was found"),
            };
            self.line(role.name(), line);
        }
    }

    fn landmarks(&mut self, survey: &Survey, position: &dyn Fn(Vec3) -> String) {
        self.lines.extend(["", "[landmarks]"].map(String::from));
        self.prose(
            "A nudge moves a landmark from wherever it is found, by [outward, up, forward] in eye spacings: 0.016 is 1 mm \
             on an average adult. To fix one in place instead, give its position in the file's own units and axes, as \
             in `chin = [x, y, z]`. Left is the character's own left.",
            "",
        );
        let (basic, others): (Vec<_>, Vec<_>) =
            survey.head.landmarks.iter().partition(|(name, _)| is_basic_landmark(name));
        let entry =
            |name: &str, at: Vec3| format!("{:46} # at {}", format!("{name} = {{ nudge = [0, 0, 0] }}"), position(at));
        basic.into_iter().for_each(|(name, &at)| self.line(name, entry(name, at)));
        self.lines.push(String::new());
        self.prose(
            "These are placed from those above. A pair's name nudges both sides; the position is the left one's.",
            "",
        );
        for (name, &at) in others {
            match Side::split(name) {
                Some((_, Side::Right)) => {}
                pair => self.line(name, entry(&format!("# {}", pair.map_or(name.as_str(), |pair| pair.0)), at)),
            }
        }
    }
}

fn vector(vector: Vec3, decimals: usize) -> String {
    let unit = 10f64.powi(decimals as i32);
    // Adding zero turns -0.0 into 0.0.
    let [x, y, z] = vector.to_array().map(|value| (f64::from(value) * unit).round() / unit + 0.0);
    format!("[{x:.decimals$}, {y:.decimals$}, {z:.decimals$}]")
}

/// As a TOML string.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

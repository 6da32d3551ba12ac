//! Rig text: parsing, layering and validation.
//!
//! Reading never stops at the first mistake. What is wrong is left out of the [`Spec`] and noted in
//! [`Spec::mistakes`], while its name stays known, so that it causes no further messages.

mod bones;
mod check;
mod controls;
mod correctives;
mod donor;
mod graft;
mod head;
mod inputs;
mod layers;
mod library;
mod poses;
mod proportions;
mod read;
mod region;
mod shapes;
mod steps;
mod table;
mod take;
mod text;
mod tree;

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

pub(crate) use bones::*;
pub(crate) use check::CheckSpec;
pub(crate) use controls::*;
pub(crate) use correctives::*;
pub(crate) use donor::*;
pub use graft::Collisions;
pub(crate) use graft::GraftSpec;
pub(crate) use head::*;
pub(crate) use inputs::InputSpec;
pub(crate) use layers::pinned_preset;
pub(crate) use poses::*;
pub(crate) use proportions::*;
pub(crate) use region::*;
pub(crate) use shapes::*;
pub(crate) use steps::*;
pub use take::Neutral;
pub(crate) use take::{Ease, FRAME_RATES, KeySpec, TakeSpec};
pub(crate) use text::read_source;

use crate::diag::{Diagnostic, Result, Span};
use crate::rig::{Budget, Profile};
use layers::Layers;
use read::Item;
use table::Table;

/// A value, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub span: Span,
}

pub(crate) type Name = Placed<String>;

impl<T> Deref for Placed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.value)
    }
}

/// A rig with its presets laid under it. Lists are in the order written, presets first.
#[derive(Debug, Default)]
pub(crate) struct Spec {
    pub profile: Option<Profile>,
    pub budget: Budget,
    /// The shapes whose jaw and eyes go to bones. With no names, all the sculpts that can.
    pub decompose: Option<Placed<Vec<Name>>>,
    pub donor: Option<Placed<PathBuf>>,
    /// Whether what several controls drive stops at its full travel.
    pub caps_sums: bool,
    /// Whether targets are to move positions alone.
    pub drops_morph_normals: bool,
    pub mesh: MeshSpec,
    pub graft: GraftSpec,
    pub parts: Vec<PartSpec>,
    pub landmarks: Vec<LandmarkSpec>,
    pub proportions: Vec<ProportionSpec>,
    pub bones: BonesSpec,
    pub shapes: Vec<ShapeSpec>,
    pub controls: Vec<ControlSpec>,
    pub correctives: Vec<CorrectiveSpec>,
    pub limits: Vec<LimitSpec>,
    pub inputs: Vec<InputSpec>,
    pub poses: Vec<(Name, PoseSpec)>,
    pub sheets: Vec<SheetSpec>,
    pub check: CheckSpec,
    /// The rig and preset files that were read.
    pub files: Vec<PathBuf>,
    pub mistakes: Vec<Diagnostic>,
    /// The entries that have mistakes. Names that these might have given are not missed.
    pub doubtful: Vec<String>,
    /// The entries of presets that are taken away, each where that is done.
    pub taken_away: Vec<Name>,
    /// What messages call the rig's own file. A model with presets has none.
    own: Option<String>,
    stack: Stack,
}

impl Spec {
    /// A rig file, with `presets` laid between its own presets and itself.
    pub fn from_file(path: &Path, presets: &[String]) -> Result<Self> {
        let mut layers = Layers::default();
        layers.add_file(path, presets)?;
        Ok(Self { own: Some(path.display().to_string()), ..Self::from_layers(layers) })
    }

    /// Whether something was written in the rig's own file, and not in a preset.
    pub fn is_own(&self, span: &Span) -> bool {
        self.own.as_ref() == Some(&span.source.name)
    }

    /// The shortest rig that names these presets.
    pub fn from_presets(presets: &[String]) -> Result<Self> {
        let mut layers = Layers::default();
        presets.iter().try_for_each(|preset| layers.add_preset(preset, Path::new("")))?;
        Ok(Self::from_layers(layers))
    }

    /// Every sculpt that a shape, an in-between or a corrective names.
    pub fn sculpts(&self) -> impl Iterator<Item = &Placed<Sculpt>> {
        let correctives = self.correctives.iter().flat_map(|corrective| &corrective.recipes);
        self.shapes.iter().flat_map(ShapeSpec::recipes).chain(correctives).filter_map(Recipe::sculpt)
    }

    fn from_layers(mut layers: Layers) -> Self {
        const SECTIONS: [&str; 24] = [
            "format",
            "preset",
            "library",
            "profile",
            "budget",
            "decompose",
            "donor",
            "sums",
            "morph_normals",
            "mesh",
            "graft",
            "parts",
            "landmarks",
            "proportions",
            "regions",
            "bones",
            "shapes",
            "controls",
            "correctives",
            "limits",
            "inputs",
            "poses",
            "sheets",
            "check",
        ];
        let (stack, node) = (Stack::of(&layers), layers.flatten());
        let root = node.as_ref().and_then(|node| Item { key: "", node, mistakes: &layers.mistakes }.table(&SECTIONS));
        let Some(root) = root else { return Self::default() };
        let mut sections = Sections::new(root, &SECTIONS);
        let regions = Regions::read(root.named("regions"));
        let mut bones = BonesSpec::default();
        sections.each("bones", |item| bones.add(item, &regions));
        let mut landmarks = sections.each("landmarks", LandmarkSpec::read);
        LandmarkSpec::drop_covered_sides(&mut landmarks);
        Self {
            profile: root.read("profile", |item| item.choice(&Profile::NAMED)),
            budget: root.read("budget", budget).unwrap_or_default(),
            decompose: root.read("decompose", |item| match item.value() {
                tree::Value::Flag(_) => item.flag()?.then(|| item.placed(Vec::new())),
                _ => Some(item.placed(item.not_empty()?.names())),
            }),
            donor: root.read("donor", Item::path),
            caps_sums: root.read("sums", |item| item.choice(&[("free", false), ("capped", true)])).unwrap_or(false),
            drops_morph_normals: root.get_or_false("morph_normals").and_then(Item::flag) == Some(false),
            inputs: root.named("inputs").into_iter().map(InputSpec::read).collect(),
            mesh: root.read("mesh", MeshSpec::read).unwrap_or_default(),
            graft: root.get_or_false("graft").and_then(GraftSpec::read).unwrap_or_default(),
            parts: root.read("parts", PartSpec::read_all).unwrap_or_default(),
            landmarks,
            proportions: root.named("proportions").into_iter().filter_map(ProportionSpec::read).collect(),
            bones,
            shapes: sections.each("shapes", |item| ShapeSpec::read(item, &regions)),
            controls: sections.each("controls", ControlSpec::read),
            correctives: sections
                .each("correctives", |i| CorrectiveSpec::read(i, &regions))
                .into_iter()
                .flatten()
                .collect(),
            limits: root.named("limits").into_iter().flat_map(LimitSpec::read_all).collect(),
            poses: root.named("poses").into_iter().map(|item| (item.key_name(), PoseSpec::read(item))).collect(),
            sheets: root.named("sheets").into_iter().filter_map(SheetSpec::read).collect(),
            check: root.read("check", CheckSpec::read).unwrap_or_default(),
            files: layers.files.clone(),
            mistakes: layers.mistakes.take(),
            taken_away: sections.taken_away(),
            doubtful: sections.doubtful,
            own: None,
            stack,
        }
    }

    /// The rig that is this one text.
    #[cfg(test)]
    pub fn from_text(text: &str) -> Result<Self> {
        let mut layers = Layers::default();
        let source = crate::diag::Source { name: "rig.toml".into(), folder: PathBuf::new(), text: text.into() };
        layers.add(source, "rig.toml".into(), &[])?;
        Ok(Self::from_layers(layers))
    }
}

fn budget(item: Item<'_>) -> Option<Budget> {
    let table = item.table(&["bones", "morphs"])?;
    let [least, most] = [Budget::BONES.start(), Budget::BONES.end()].map(|&end| end as f32);
    let bones = table.read("bones", |item| item.count().filter(|_| item.within(least..=most).is_some()));
    Some(Budget { bones, morphs: table.read("morphs", Item::count) })
}

/// Reads the sections whose entries others refer to by name.
struct Sections<'a> {
    root: Table<'a>,
    doubtful: Vec<String>,
}

impl<'a> Sections<'a> {
    /// The entries of a misspelt section are doubtful from the start.
    fn new(root: Table<'a>, known: &[&str]) -> Self {
        let misspelt = root.entries.iter().filter(|(key, _)| !known.contains(&key.as_str()));
        Self { root, doubtful: misspelt.flat_map(|(_, node)| node.entries()).map(|(name, _)| name.clone()).collect() }
    }

    fn each<T>(&mut self, section: &str, mut read: impl FnMut(Item<'a>) -> T) -> Vec<T> {
        let read_entry = |item: Item<'a>| {
            let before = item.mistakes.borrow().len();
            let entry = read(item);
            self.doubtful.extend((item.mistakes.borrow().len() > before).then(|| item.key.into()));
            entry
        };
        self.root.named(section).into_iter().map(read_entry).collect()
    }

    fn taken_away(&self) -> Vec<Name> {
        let sections = ["landmarks", "bones", "shapes", "controls", "correctives", "poses"];
        let entries = sections.into_iter().filter_map(|key| self.root.get(key)).flat_map(|item| item.node.entries());
        let taken = entries.filter(|(_, node)| node.takes_away);
        taken.map(|(name, node)| Placed { value: name.clone(), span: node.key_span.clone() }).collect()
    }
}

//! `[shapes]`, and the recipe that shapes, in-betweens and correctives share.

use std::path::PathBuf;

use super::read::Item;
use super::table::Table;
use super::tree::Value;
use super::{Donated, Name, Placed, PoseSpec, Region, Regions, Step};

#[derive(Debug)]
pub(crate) struct ShapeSpec {
    pub name: Name,
    pub recipe: Recipe,
    pub finish: Finish,
    pub splits: Vec<Split>,
    /// In increasing order.
    pub in_betweens: Vec<InBetween>,
    /// The pose that the shape is made on.
    pub on: Option<PoseSpec>,
}

/// How a displacement is made.
#[derive(Debug, Default)]
pub(crate) struct Recipe {
    pub base: Option<Base>,
    pub steps: Vec<Placed<Step>>,
}

/// What the steps start from.
#[derive(Debug)]
pub(crate) enum Base {
    Sculpt(Placed<Sculpt>),
    Mix(Vec<(Name, f32)>),
    Mirror(Name),
}

/// With no file, the target is one of the rig's own mesh. With no target, the file's vertices are the sculpt.
#[derive(Debug)]
pub(crate) struct Sculpt {
    pub file: Option<PathBuf>,
    pub target: Option<Name>,
}

/// What holds for a shape and all its in-betweens, or a corrective and all its keys.
#[derive(Debug)]
pub(crate) struct Finish {
    pub measure: Measure,
    pub gain: f32,
    pub mask: Vec<Region>,
    /// The width of the band in which left gives way to right, in the shape's measure.
    pub feather: f32,
    pub donated: Option<Donated>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    EyeSpacing,
    MouthWidth,
    EyeWidth,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Split {
    Lips,
    Lids,
    Thirds,
    Sides,
}

/// With no recipe of its own, it is the shape's steps taken `at` this share of the way.
#[derive(Debug)]
pub(crate) struct InBetween {
    pub at: f32,
    pub recipe: Option<Recipe>,
}

pub(super) const RECIPE_KEYS: [&str; 5] = ["steps", "sculpt", "mix", "mirror", "then"];
pub(super) const FINISH_KEYS: [&str; 5] = ["measure", "gain", "mask", "feather", "donor"];

/// What is left of `name` after `whole` and the endings that splits give to its pieces.
pub(crate) fn past_pieces<'a>(name: &'a str, whole: &str) -> Option<&'a str> {
    let endings = [Split::Lips, Split::Thirds, Split::Sides].into_iter().flat_map(Split::suffixes);
    Some(endings.fold(name.strip_prefix(whole)?, |rest, ending| rest.strip_prefix(ending).unwrap_or(rest)))
}

impl Split {
    const NAMED: [(&str, Self); 4] =
        [("sides", Self::Sides), ("lips", Self::Lips), ("lids", Self::Lids), ("thirds", Self::Thirds)];

    /// How the names of the pieces end.
    pub fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Lips | Self::Lids => &["Upper", "Lower"],
            Self::Thirds => &["Inner", "Mid", "Outer"],
            Self::Sides => &["Left", "Right"],
        }
    }

    /// In the order of their suffixes, which puts the side last.
    fn read_all(table: Table<'_>) -> Vec<Self> {
        let mut splits: Vec<Self> = Vec::new();
        for item in table.many("split").into_iter().filter(|item| !item.node.is_false()) {
            match item.choice(&Self::NAMED) {
                Some(split) if splits.iter().any(|earlier| earlier.suffixes() == split.suffixes()) => {
                    item.fail::<()>("the shape is split this way already", "take this entry out");
                }
                split => splits.extend(split),
            }
        }
        splits.sort_by_key(|&split| split as u8);
        splits
    }
}

impl ShapeSpec {
    pub(super) fn read(item: Item<'_>, regions: &Regions) -> Self {
        let table = item.table(&[&RECIPE_KEYS[..], &FINISH_KEYS, &["split", "in_betweens", "on"]].concat());
        Self {
            name: item.key_name(),
            recipe: table.map(Recipe::read).unwrap_or_default(),
            finish: Finish::read(table, regions),
            splits: table.map(Split::read_all).unwrap_or_default(),
            in_betweens: table.map(InBetween::read_all).unwrap_or_default(),
            on: table.and_then(|table| table.get("on")).map(PoseSpec::read),
        }
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        [&self.recipe].into_iter().chain(self.in_betweens.iter().filter_map(|between| between.recipe.as_ref()))
    }
}

impl Recipe {
    pub(super) fn read(table: Table<'_>) -> Self {
        let mut recipe = Self::default();
        let base = table.one_of(&RECIPE_KEYS[..4]);
        match base {
            Some(item) if item.key == "steps" => recipe.steps = Step::read_all(item),
            Some(item) if item.key == "mix" => recipe.base = Some(Base::Mix(item.weighted_names())),
            Some(item) if item.key == "mirror" => recipe.base = item.name().map(Base::Mirror),
            Some(item) => recipe.base = Sculpt::read(item).map(|sculpt| Base::Sculpt(item.placed(sculpt))),
            None if table.get("donor").is_some() => {}
            None => drop(table.lacks::<()>("`steps`, `sculpt`, `mix` or `mirror`", "sculpt = \"smile.obj\"")),
        }
        // New steps or a sculpt start afresh, while a change to a mix keeps the steps that follow it.
        let first = base.filter(|item| ["steps", "sculpt"].contains(&item.key)).map_or(0, |item| item.node.layer);
        let then = table.read("then", Item::list).unwrap_or_default();
        recipe.steps.extend(then.into_iter().filter(|step| step.node.layer >= first).filter_map(Step::read));
        recipe
    }

    /// The shapes that this is made from.
    pub fn ingredients(&self) -> Vec<&Name> {
        match &self.base {
            Some(Base::Mix(parts)) => parts.iter().map(|(name, _)| name).collect(),
            Some(Base::Mirror(name)) => vec![name],
            _ => Vec::new(),
        }
    }

    pub fn is_mix(&self) -> bool {
        matches!(self.base, Some(Base::Mix(_)))
    }

    pub fn sculpt(&self) -> Option<&Placed<Sculpt>> {
        if let Some(Base::Sculpt(sculpt)) = &self.base { Some(sculpt) } else { None }
    }

    pub fn is_sculpt(&self) -> bool {
        matches!(self.base, Some(Base::Sculpt(_)))
    }
}

impl Sculpt {
    fn read(item: Item<'_>) -> Option<Self> {
        if !matches!(item.value(), Value::Table(_)) {
            return Some(Self { file: Some(item.path()?.value), target: None });
        }
        let table = item.table(&["file", "target"])?;
        if table.get("file").or(table.get("target")).is_none() {
            return table.lacks("`file` or `target`", "{ file = \"shapes.glb\", target = \"smile\" }");
        }
        Some(Self {
            file: table.read("file", Item::path).map(|path| path.value),
            target: table.read("target", Item::name),
        })
    }
}

impl Finish {
    pub(super) fn read(table: Option<Table<'_>>, regions: &Regions) -> Self {
        const MEASURES: [(&str, Measure); 3] = [
            ("eye_spacing", Measure::EyeSpacing),
            ("mouth_width", Measure::MouthWidth),
            ("eye_width", Measure::EyeWidth),
        ];
        let get = |key| table.and_then(|table| table.get(key));
        let is_current = |key| table.zip(get(key)).is_some_and(|(table, item)| item.node.layer >= sculpt_layer(table));
        Self {
            measure: get("measure").and_then(|item| item.choice(&MEASURES)).unwrap_or(Measure::EyeSpacing),
            gain: get("gain")
                .filter(|_| is_current("gain"))
                .and_then(|item| item.within(-100.0..=100.0))
                .unwrap_or(1.0),
            mask: table.filter(|_| is_current("mask")).map(|table| regions.mask(table, "mask")).unwrap_or_default(),
            feather: get("feather").and_then(Item::positive).unwrap_or(0.5),
            donated: table.and_then(|table| Donated::read(table, regions)),
        }
    }
}

/// The layer in which sculpts take the place of the recipe, or 0. The gain, mask and in-betweens of earlier layers
/// belong to the recipe that is gone.
fn sculpt_layer(table: Table<'_>) -> usize {
    let recipes = ["steps", "mix", "mirror", "keys", "sculpt"].into_iter().filter_map(|key| table.get(key));
    let has_sculpt = |item: &Item<'_>| item.node.entries().any(|(key, _)| key == "sculpt");
    let is_sculpted = |item: &Item<'_>| item.key == "sculpt" || item.one_or_many().iter().any(has_sculpt);
    recipes.max_by_key(|item| item.node.layer).filter(is_sculpted).map_or(0, |item| item.node.layer)
}

impl InBetween {
    fn read_all(table: Table<'_>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for item in table.many("in_betweens").into_iter().filter(|item| item.node.layer >= sculpt_layer(table)) {
            let (at, recipe) = match item.value() {
                Value::Table(_) => {
                    let Some(table) = item.table(&[&["at"], &RECIPE_KEYS[..]].concat()) else { continue };
                    (table.need("at", "0.5"), Some(Recipe::read(table)))
                }
                _ => (Some(item), None),
            };
            match at.and_then(|at| at.within(0.01..=0.99)) {
                Some(at) if all.iter().any(|earlier| (earlier.at - at).abs() < 0.009) => {
                    item.fail::<()>(format!("there is an in-between at {at} already"), "take one of the two out");
                }
                at => all.extend(at.map(|at| Self { at, recipe })),
            }
        }
        all.sort_by(|a, b| a.at.total_cmp(&b.at));
        all
    }
}

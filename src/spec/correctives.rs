//! `[correctives]`: shapes that come on by themselves.

use super::read::{Item, all};
use super::table::Table;
use super::tree::Value;
use super::{FINISH_KEYS, Finish, Name, Placed, RECIPE_KEYS, Recipe, Regions, by_sides};
use crate::files;

#[derive(Debug)]
pub(crate) struct CorrectiveSpec {
    pub name: Name,
    pub when: When,
    /// One for all keys, or one for each.
    pub recipes: Vec<Recipe>,
    pub finish: Finish,
    /// If not stated, it is split by sides when one of its conditions is.
    pub split: Option<bool>,
    /// One that mends a clash has no other conditions, and no recipes.
    pub mend: Option<MendSpec>,
}

#[derive(Debug)]
pub(crate) struct MendSpec {
    pub clash: Clash,
    /// The controls' values that it is solved at.
    pub pose: Vec<(Name, f32)>,
    pub combine: Combine,
}

/// What a corrective can be asked to mend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clash {
    Lips,
    Lids,
    Blink,
    Teeth,
    Eyeballs,
    Skin,
    BentTeeth,
    BentEyeballs,
}

/// How the weight of such a corrective follows the controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Product,
    Min,
    /// As far as the same parts run into each other, in any mix of controls.
    Contact,
}

impl Clash {
    /// By the rule of `check` that finds it.
    pub const NAMED: [(&str, Self); 8] = [
        ("lips-cross", Self::Lips),
        ("lids-cross", Self::Lids),
        ("blink-open", Self::Blink),
        ("teeth-through-skin", Self::Teeth),
        ("eyeball-through-skin", Self::Eyeballs),
        ("skin-through-skin", Self::Skin),
        ("teeth-deform", Self::BentTeeth),
        ("eyeball-deforms", Self::BentEyeballs),
    ];

    pub fn rule(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// Whether it can be two parts of the mouth that run into each other.
    pub fn is_of_mouth(self) -> bool {
        matches!(self, Self::Lips | Self::Teeth | Self::Skin)
    }

    /// Whether it is one part that loses its shape, which only a control by itself is mended for.
    pub fn is_bend(self) -> bool {
        matches!(self, Self::BentTeeth | Self::BentEyeballs)
    }
}

impl Combine {
    const NAMED: [(&str, Self); 3] = [("product", Self::Product), ("min", Self::Min), ("contact", Self::Contact)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

#[derive(Debug, Default)]
pub(crate) struct When {
    /// The angle at which it starts to fade in, then the angle of each key.
    pub angle: Option<(Sense, Placed<Vec<Angle>>)>,
    /// Values of controls, in place of an angle and `all`.
    pub pose: Vec<(Name, f32)>,
    pub all: Vec<Name>,
    pub unless: Vec<Name>,
    /// The least of the conditions, and not their product.
    pub minimum: bool,
}

/// An angle that is read off a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sense {
    Jaw,
    LookUp,
    LookDown,
    LookLeft,
    LookRight,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Angle {
    Degrees(f32),
    /// Of the bone's full travel.
    Share(f32),
}

const SENSES: [(&str, Sense); 5] = [
    ("jaw_angle", Sense::Jaw),
    ("look_up", Sense::LookUp),
    ("look_down", Sense::LookDown),
    ("look_left", Sense::LookLeft),
    ("look_right", Sense::LookRight),
];

impl CorrectiveSpec {
    pub(super) fn read(item: Item<'_>, regions: &Regions) -> Option<Self> {
        let table = item.table(&[&["when", "keys", "split", "mend"], &RECIPE_KEYS[..], &FINISH_KEYS].concat())?;
        if let Some(mend) = table.get("mend") {
            let others = [&["keys", "split"], &RECIPE_KEYS[..], &FINISH_KEYS].concat();
            table.refuse_beside(mend, &others, "a corrective that mends a clash is solved, and takes only `when`");
            let (when, finish, mend) = (When::default(), Finish::read(None, regions), MendSpec::read(table, mend));
            return Some(Self {
                name: item.key_name(),
                when,
                recipes: Vec::new(),
                finish,
                split: None,
                mend: Some(mend?),
            });
        }
        let when = table.need("when", "{ jaw_angle = [12, 25] }").and_then(When::read);
        let layer = |key: &str| table.get(key).map(|item| item.node.layer);
        let recipes = match table.get("keys") {
            Some(keys) if RECIPE_KEYS[..4].iter().all(|key| layer(key) < layer("keys")) => {
                table.refuse_beside(keys, &["then"], "give each key its own");
                Self::read_keys(keys, when.as_ref())
            }
            Some(keys) if RECIPE_KEYS[..4].iter().any(|key| layer(key) == layer("keys")) => {
                keys.fail("a corrective with `keys` has no steps or sculpt beside them", "give each key its own")
            }
            _ => Self::read_shared(table, when.as_ref()),
        };
        let (finish, split) = (Finish::read(Some(table), regions), table.get_or_false("split").and_then(by_sides));
        Some(Self { name: item.key_name(), when: when?, recipes: recipes?, finish, split, mend: None })
    }

    fn read_keys(item: Item<'_>, when: Option<&When>) -> Option<Vec<Recipe>> {
        let recipes = all(item.list()?.into_iter().map(|key| key.table(&RECIPE_KEYS).map(Recipe::read)))?;
        let wanted = when?.key_count();
        if recipes.len() != wanted {
            let cause = format!("`keys` has {} entries, and `when` has {wanted} angles to key", recipes.len());
            return item.fail(cause, "the first angle is where it starts to fade in, and each of the others is a key");
        }
        Some(recipes)
    }

    fn read_shared(table: Table<'_>, when: Option<&When>) -> Option<Vec<Recipe>> {
        let recipe = Recipe::read(table);
        if recipe.is_sculpt() && when?.key_count() > 1 {
            let hint = "give one for each: keys = [{ sculpt = \"half.obj\" }, { sculpt = \"full.obj\" }]";
            return table.get("sculpt")?.fail("one sculpt cannot be the pose at several angles", hint);
        }
        Some(vec![recipe])
    }
}

impl MendSpec {
    fn read(table: Table<'_>, mend: Item<'_>) -> Option<Self> {
        let clash = mend.choice(&Clash::NAMED);
        let when = table.need("when", "{ pose = { jawOpen = 1, smile = 1 } }")?.table(&["pose", "combine"])?;
        let combine = when.read("combine", |item| item.choice(&Combine::NAMED)).unwrap_or(Combine::Product);
        let pose = when.need("pose", "{ jawOpen = 1, smile = 1 }")?.weighted_names();
        if combine == Combine::Contact && !clash?.is_of_mouth() {
            return when.get("combine")?.fail("only a clash in the mouth can come on by contact", "write \"min\"");
        }
        Some(Self { clash: clash?, pose, combine })
    }
}

impl When {
    fn read(item: Item<'_>) -> Option<Self> {
        let senses = SENSES.map(|(key, _)| key);
        let table = item.table(&[&senses[..], &["all", "pose", "unless", "combine"]].concat())?;
        let minimum = table.read("combine", |item| item.choice(&[("product", false), ("min", true)])).unwrap_or(false);
        let (all, unless) = (table.names("all"), table.names("unless"));
        if let Some(pose) = table.get("pose") {
            table.refuse_beside(pose, &[&senses[..], &["all"]].concat(), "a pose says all that must be on");
            return Some(Self { angle: None, pose: pose.weighted_names(), all: Vec::new(), unless, minimum });
        }
        let angle = match table.one_of(&senses) {
            Some(item) => {
                Some((SENSES.iter().find(|(key, _)| *key == item.key)?.1, item.placed(Angle::read_all(item)?)))
            }
            None if all.is_empty() && table.get("all").is_some() => return table.get("all")?.not_empty().and(None),
            None if all.is_empty() => return table.lacks("an angle, `all` or `pose`", "all = [\"smile\", \"wide\"]"),
            None => None,
        };
        Some(Self { angle, pose: Vec::new(), all, unless, minimum })
    }

    pub fn key_count(&self) -> usize {
        self.angle.as_ref().map_or(1, |(_, angles)| angles.len() - 1)
    }
}

impl Angle {
    /// At least two.
    fn read_all(item: Item<'_>) -> Option<Vec<Self>> {
        let read = |item: Item<'_>| match item.value() {
            Value::Text(text) if !item.value().is_number() => match text.strip_suffix('%').and_then(files::number) {
                Some(percent) if (0.0..=100.0).contains(&percent) => Some(Self::Share(percent as f32 / 100.0)),
                _ => item.fail(
                    format!("`{text}` is not an angle"),
                    "give degrees, or a share of the travel such as \"50%\"",
                ),
            },
            _ => item.within(0.0..=180.0).map(Self::Degrees),
        };
        match all(item.one_or_many().into_iter().map(read))?[..] {
            [] => item.fail(format!("`{}` is empty", item.key), "for example: [12, 25]"),
            [key] => Some(vec![Self::Degrees(0.0), key]),
            ref angles => Some(angles.to_vec()),
        }
    }

    pub fn degrees(self, travel: f32) -> f32 {
        match self {
            Self::Degrees(degrees) => degrees,
            Self::Share(share) => share * travel,
        }
    }
}

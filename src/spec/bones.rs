//! `[bones]`: the head, the jaw and the eyes, and bones of a rig's own.

use glam::Vec3;

use super::read::Item;
use super::table::Table;
use super::{Name, Region, Regions};
use crate::diag::Diagnostic;
use crate::rig::EyeRange;

#[derive(Debug)]
pub(crate) struct BonesSpec {
    pub head_pivot: Option<Name>,
    pub jaw: JawSpec,
    pub eye_range: EyeRange,
    pub custom: Vec<BoneSpec>,
    pub weights: Vec<WeightSpec>,
    /// The first of `jaw` and `eyes` that the rig mentions, which need a face.
    pub mention: Option<Name>,
}

/// Lengths are in eye spacings.
#[derive(Debug)]
pub(crate) struct JawSpec {
    /// Where the last layer that has a say in the jaw names it.
    pub name: Option<Name>,
    pub pivot: Option<Name>,
    pub degrees: f32,
    /// How far the hinge has moved, forward and down, when the jaw is fully open.
    pub slide: f32,
    pub sideways: f32,
    pub forward: f32,
    /// The jaw's weight at the corners of the mouth.
    pub corners: f32,
}

#[derive(Debug)]
pub(crate) struct BoneSpec {
    pub name: Name,
    pub parent: Option<Name>,
    pub pivot: Option<Name>,
    pub region: Vec<Region>,
    /// A tweak bone: it travels with the skin under it, whatever moves that.
    pub ride: bool,
    pub motions: Vec<MotionSpec>,
}

#[derive(Debug)]
pub(crate) struct MotionSpec {
    pub name: Name,
    /// The axis times the degrees.
    pub turn: Vec3,
    /// In eye spacings.
    pub shift: Vec3,
}

/// Sets a bone's weight within a region.
#[derive(Debug)]
pub(crate) struct WeightSpec {
    pub bone: Name,
    pub region: Vec<Region>,
    pub set: f32,
}

impl Default for BonesSpec {
    /// The travel of an average adult in everyday use, well inside the anatomical limits.
    fn default() -> Self {
        Self {
            head_pivot: None,
            jaw: JawSpec {
                name: None,
                pivot: None,
                degrees: 25.0,
                slide: 0.05,
                sideways: 0.12,
                forward: 0.1,
                corners: 0.45,
            },
            eye_range: EyeRange::USUAL,
            custom: Vec::new(),
            weights: Vec::new(),
            mention: None,
        }
    }
}

impl BonesSpec {
    pub(super) fn add(&mut self, item: Item<'_>, regions: &Regions) {
        let keys: &[&str] = match item.key {
            "head" => &["pivot", "weights"],
            "jaw" => &["pivot", "open", "sideways", "forward", "corners", "weights"],
            "eyes" => &["up", "down", "left", "right"],
            "eye_left" | "eye_right" => &["weights"],
            _ => &["pivot", "parent", "region", "ride", "motions", "weights"],
        };
        let Some(table) = item.table(keys) else { return };
        match item.key {
            "head" => self.head_pivot = table.read("pivot", Item::name),
            "jaw" => self.jaw.read(table),
            "eyes" => read_range(&mut self.eye_range, table),
            "eye_left" | "eye_right" => {}
            _ => self.custom.push(BoneSpec::read(table, regions)),
        }
        if matches!(item.key, "jaw" | "eyes" | "eye_left" | "eye_right") {
            self.mention.get_or_insert_with(|| item.key_name());
        }
        let weights = table.many("weights").into_iter();
        self.weights.extend(weights.filter_map(|entry| WeightSpec::read(item.key_name(), entry, regions)));
    }
}

impl JawSpec {
    fn read(&mut self, table: Table<'_>) {
        let length = |item: Item<'_>| item.within(0.0..=1.0);
        (self.name, self.pivot) = (Some(table.item.key_name()), table.read("pivot", Item::name));
        if let Some(open) = table.read("open", |item| item.table(&["degrees", "slide"])) {
            self.degrees = open.read("degrees", |item| item.within(1.0..=90.0)).unwrap_or(self.degrees);
            self.slide = open.read("slide", length).unwrap_or(self.slide);
        }
        self.sideways = table.read("sideways", length).unwrap_or(self.sideways);
        self.forward = table.read("forward", length).unwrap_or(self.forward);
        self.corners = table.read("corners", length).unwrap_or(self.corners);
    }
}

fn read_range(range: &mut EyeRange, table: Table<'_>) {
    let EyeRange { up, down, left, right } = range;
    for (key, degrees) in [("up", up), ("down", down), ("left", left), ("right", right)] {
        *degrees = table.read(key, |item| item.within(1.0..=80.0)).unwrap_or(*degrees);
    }
}

impl BoneSpec {
    fn read(table: Table<'_>, regions: &Regions) -> Self {
        let ride = table.read("ride", Item::flag).unwrap_or(false);
        if let (true, Some(parent)) = (ride, table.get("parent")) {
            let mistake = Diagnostic::error("a bone that rides takes no `parent`");
            parent.note::<()>(mistake.help("it follows whatever moves the skin under it"));
        }
        if ride {
            table.need("region", "{ at = \"mouth_corner\", reach = 0.3 }");
        }
        Self {
            name: table.item.key_name(),
            parent: table.read("parent", Item::name),
            pivot: table.need("pivot", "\"mouth_corner\"").and_then(Item::name),
            region: regions.mask(table, "region"),
            ride,
            motions: table.named("motions").into_iter().map(MotionSpec::read).collect(),
        }
    }
}

impl MotionSpec {
    fn read(item: Item<'_>) -> Self {
        let mut motion = Self { name: item.key_name(), turn: Vec3::ZERO, shift: Vec3::ZERO };
        let Some(table) = item.table(&["turn", "shift"]) else { return motion };
        if table.get("turn").or(table.get("shift")).is_none() {
            table.lacks::<()>("`turn` or `shift`", "turn = [-20, 0, 0]");
        }
        let degrees = |turn: Item<'_>| turn.array("[-20, 0, 0]", |item| item.within(-180.0..=180.0));
        motion.turn = table.read("turn", degrees).unwrap_or_default().into();
        motion.shift = table.read("shift", Item::lengths).unwrap_or_default();
        motion
    }
}

impl WeightSpec {
    fn read(bone: Name, item: Item<'_>, regions: &Regions) -> Option<Self> {
        let table = item.table(&["region", "set"])?;
        table.need("region", "{ at = \"chin\", reach = 0.4 }");
        let region = regions.mask(table, "region");
        Some(Self { bone, region, set: table.need("set", "1")?.within(0.0..=1.0)? })
    }
}

//! Names that both the rig and the character have, and the report of what became of them.

use std::collections::BTreeMap;

use serde_json::json;

use crate::diag::Diagnostic;
use crate::export::Rewrite;
use crate::import::unique_name;
use crate::mesh::{items, items_mut};
use crate::rig::are_alike;
use crate::spec::Collisions;

/// Ends the name of the rig's own, where the character's keeps the name.
const RIG: &str = "_rig";
/// Ends the name of the character's own, where the rig's takes the name.
const OWN: &str = "_own";
/// More names than this would bury the rest of a report.
const MOST_LISTED: usize = 8;

/// What became of a name, in the order in which it is told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Kept(&'static str),
    Replaced(&'static str),
    Renamed(&'static str),
    Alike,
}

pub(super) struct Names {
    pub replaces: bool,
    fates: BTreeMap<Fate, Vec<String>>,
}

impl Names {
    pub fn new(collisions: Collisions) -> Self {
        Self { replaces: collisions == Collisions::Replace, fates: BTreeMap::new() }
    }

    /// The name for a `kind` of thing of the rig's, where the character's keeps `name`.
    pub fn keep(&mut self, kind: &'static str, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
        self.note(Fate::Kept(kind), format!("`{name}`"));
        unique_name(&format!("{name}{RIG}"), is_taken)
    }

    /// The name for a `kind` of thing of the character's, where the rig's takes `name`.
    pub fn rename(&mut self, kind: &'static str, name: &str, is_taken: impl Fn(&str) -> bool) -> String {
        self.note(Fate::Renamed(kind), format!("`{name}`"));
        unique_name(&format!("{name}{OWN}"), is_taken)
    }

    pub fn replace(&mut self, kind: &'static str, name: &str) {
        self.note(Fate::Replaced(kind), format!("`{name}`"));
    }

    /// Notes each of the character's targets that differs from one of the rig's `names` only in how it is spelt.
    pub fn compare<'a>(&mut self, own: impl Iterator<Item = &'a str>, names: &[&str]) {
        for own in own.filter(|own| !names.contains(own)) {
            if let Some(twin) = names.iter().find(|name| are_alike(name, own)) {
                self.note(Fate::Alike, format!("`{own}` and `{twin}`"));
            }
        }
    }

    /// The name for a new joint. Engines bind clips to nodes by name, so no other node may have it.
    pub fn joint(&mut self, rewrite: &mut Rewrite, name: &str) -> String {
        let nodes = items(&rewrite.document.root["nodes"]);
        let is_taken = |name: &str| nodes.iter().any(|node| node["name"] == name);
        if !is_taken(name) {
            return name.into();
        }
        if !self.replaces {
            return self.keep("nodes", name, is_taken);
        }
        let other = self.rename("nodes", name, is_taken);
        let nodes = items_mut(&mut rewrite.document.root, "nodes").iter_mut();
        nodes.filter(|node| node["name"] == name).for_each(|node| node["name"] = json!(other));
        name.into()
    }

    fn note(&mut self, fate: Fate, what: String) {
        self.fates.entry(fate).or_default().push(what);
    }

    pub fn report(self) -> impl Iterator<Item = Diagnostic> {
        let replaces = self.replaces;
        self.fates.into_iter().map(move |(fate, names)| {
            let mut list = names[..names.len().min(MOST_LISTED)].join(", ");
            if names.len() > MOST_LISTED {
                list += &format!(" and {} more", names.len() - MOST_LISTED);
            }
            let collision = |kind: &str, fate: String| {
                Diagnostic::warning(format!("name collision: the character and the rig both have the {kind} {list}"))
                    .help(fate)
            };
            let setting = |word: &str| format!("`--collisions {word}`, or `collisions = \"{word}\"` under [graft],");
            match fate {
                Fate::Kept(kind) if replaces => {
                    collision(kind, format!("these have default weights, so they stay, and the rig's end in `{RIG}`"))
                }
                Fate::Kept(kind) => collision(kind, format!("the character's are kept, and the rig's end in `{RIG}`"))
                    .help(format!("{} gives the rig's these names", setting("replace"))),
                Fate::Replaced(kind) => collision(kind, "the rig's replace the character's".into())
                    .help(format!("{} keeps both", setting("keep"))),
                Fate::Renamed(kind) => collision(kind, format!("the character's now end in `{OWN}`")),
                Fate::Alike => {
                    let warning =
                        Diagnostic::warning(format!("the character has targets named like the rig's: {list}"))
                            .help("both are kept, and a program that takes them for one shape will apply it twice");
                    let cure = format!("{} puts the rig's targets in their places", setting("replace"));
                    if replaces { warning } else { warning.help(cure) }
                }
            }
        })
    }
}

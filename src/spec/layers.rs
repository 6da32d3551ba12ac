//! Reads a rig and the presets under it into one tree.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::library::Shelf;
use super::read::{Item, Mistakes};
use super::text::read_source;
use super::tree::{Node, Value};
use crate::diag::{Diagnostic, Result, Source, suggest};
use crate::files;

/// The newest version of the rig language that this release reads.
const FORMAT: usize = 1;

/// Name, version and text. For each name, the newest version comes last.
const BUILT_IN: [(&str, u32, &str); 4] = [
    ("face", 1, include_str!("../../presets/face.toml")),
    ("osipa", 1, include_str!("../../presets/osipa.toml")),
    ("arkit", 1, include_str!("../../presets/arkit.toml")),
    ("visemes", 1, include_str!("../../presets/visemes.toml")),
];

/// Far more than any studio's stack of presets, and few enough that a runaway one stops at once.
const MOST_LAYERS: usize = 64;

#[derive(Default)]
pub(super) struct Layers {
    /// Bottom first.
    pub nodes: Vec<Node>,
    /// What identifies each layer that is read, or being read.
    done: Vec<PathBuf>,
    open: Vec<(PathBuf, String)>,
    pub files: Vec<PathBuf>,
    pub mistakes: Mistakes,
}

impl Layers {
    /// Adds a rig file, on top of its own presets and then `extra` ones.
    pub fn add_file(&mut self, path: &Path, extra: &[String]) -> Result<()> {
        let source = read_source(path).map_err(|error| match self.open.is_empty() {
            true => error,
            false => error.help("a path is relative to the file that it is written in"),
        })?;
        self.files.push(path.into());
        self.add(source, path.canonicalize().unwrap_or_else(|_| path.into()), extra)
    }

    /// Adds a built-in preset by name, or a file by its path from `folder`.
    pub fn add_preset(&mut self, name: &str, folder: &Path) -> Result<()> {
        if name.contains(['/', '\\']) || name.to_lowercase().ends_with(".toml") {
            return self.add_file(&files::resolve(folder, name), &[]);
        }
        let Some(preset) = built_in(name) else {
            let error = Diagnostic::error(format!("no built-in preset is named `{name}`"));
            let error = error.help(suggest(name, BUILT_IN.iter().map(pinned)));
            return Err(error.help("a preset of your own is named by its path, which ends in `.toml`").into());
        };
        let source = Source { name: format!("<{}>", pinned(preset)), folder: PathBuf::new(), text: preset.2.into() };
        self.add(source, pinned(preset).into(), &[])
    }

    pub fn add(&mut self, source: Source, identity: PathBuf, extra: &[String]) -> Result<()> {
        if let Some(start) = self.open.iter().position(|(open, _)| *open == identity) {
            let names: Vec<&str> = self.open[start..].iter().map(|(_, name)| name.as_str()).collect();
            let error = Diagnostic::error(format!("presets form a cycle: {} -> {}", names.join(" -> "), names[0]));
            return Err(error.help("take one of them out of a `preset` list").into());
        }
        // A preset that two others share is laid once, so that it does not undo the first one's changes.
        if self.done.contains(&identity) {
            return Ok(());
        }
        if self.done.len() + self.open.len() >= MOST_LAYERS {
            let error = Diagnostic::error(format!("a rig can have at most {MOST_LAYERS} layers of presets"));
            return Err(error.help("put some of them together in one file").into());
        }
        let source = Arc::new(source);
        let mut node = Node::parse(&source)?;
        let mut take = |key| node.entries_mut().and_then(|entries| entries.shift_remove(key));
        let (format, presets, library) = (take("format"), take("preset"), take("library"));
        let is_library = library.and_then(|node| Item { key: "library", node: &node, mistakes: &self.mistakes }.flag());
        if let Some(node) = &format {
            check_format(Item { key: "format", node, mistakes: &self.mistakes })?;
        }
        let presets = presets.iter().flat_map(|node| Item { key: "preset", node, mistakes: &self.mistakes }.names());
        let presets: Vec<_> = presets.collect();
        self.open.push((identity.clone(), source.name.clone()));
        for preset in presets {
            self.add_preset(&preset, &source.folder).map_err(|error| error.or_at(&preset.span))?;
        }
        extra.iter().try_for_each(|preset| self.add_preset(preset, Path::new("")))?;
        self.open.pop();
        self.done.push(identity);
        spell_out_landmarks(&mut node);
        super::check::spell_out_rules(&mut node);
        node.set_layer(self.nodes.len(), is_library.unwrap_or(false));
        self.nodes.push(node);
        Ok(())
    }

    /// All the layers as one tree, or `None` if there are none.
    pub fn flatten(&mut self) -> Option<Node> {
        let mut tree = Node { value: Value::Table(Default::default()), ..self.nodes.first()?.clone() };
        let mut shelf = Shelf::default();
        self.nodes.drain(..).for_each(|layer| shelf.lay(&mut tree, layer));
        shelf.clear(&mut tree);
        Some(tree)
    }
}

fn built_in(name: &str) -> Option<&'static (&'static str, u32, &'static str)> {
    BUILT_IN.iter().rfind(|preset| preset.0.eq_ignore_ascii_case(name) || pinned(preset).eq_ignore_ascii_case(name))
}

fn pinned(&(base, version, _): &(&str, u32, &str)) -> String {
    format!("{base}@{version}")
}

/// The name of a built-in preset, with its version.
pub(crate) fn pinned_preset(name: &str) -> Option<String> {
    built_in(name).map(pinned)
}

/// A newer format stops everything: its other keys would only give misleading messages.
pub(super) fn check_format(item: Item<'_>) -> Result<()> {
    match item.count() {
        Some(format) if format > FORMAT => {
            let error = Diagnostic::error(format!("this rig is in format {format}, which is newer than this rigsmith"));
            return Err(error.at(item.span()).help(format!("upgrade rigsmith; this one reads format {FORMAT}")).into());
        }
        Some(0) => item.fail("there is no format 0", format!("write `format = {FORMAT}`")),
        other => other,
    };
    Ok(())
}

/// Rewrites `chin = [x, y, z]` as `chin = { at = [x, y, z] }`, so that a later layer can add a `nudge` to it.
fn spell_out_landmarks(root: &mut Node) {
    let landmarks = root.entries_mut().and_then(|entries| entries.get_mut("landmarks")).and_then(Node::entries_mut);
    for node in landmarks.into_iter().flat_map(|entries| entries.values_mut()) {
        if matches!(node.value, Value::List(_)) {
            node.value = Value::Table([("at".to_owned(), node.clone())].into());
        }
    }
}

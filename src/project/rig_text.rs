//! An input as rig text, with more written into it. Its comments and layout are kept, and its paths are made to start from the output.

use std::path::{MAIN_SEPARATOR, Path};

use indexmap::IndexMap;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value, value};

use crate::build::FACE;
use crate::diag::{Diagnostic, Error, Result};
use crate::import::unique_name;
use crate::project::init::paths::relative;
use crate::project::load::has_extension;
use crate::project::{Input, output};
use crate::rig::Rig;
use crate::spec::{Collisions, pinned_preset, read_source};

/// A rig text that stands for the input at the output's place.
#[derive(Clone)]
pub(super) struct Text {
    document: DocumentMut,
    has_crlf: bool,
    /// Whether it only names a model's own shapes, and so is another rig than the model was.
    pub is_of_sculpts: bool,
}

impl Text {
    /// `rig` is the input, loaded.
    pub fn new(input: &Input, rig: &Rig, out: &Path) -> Result<Self> {
        let is_rig = has_extension(input.path(), "toml");
        let text = if is_rig { read_source(input.path())?.text } else { "format = 1\n".into() };
        let mut document = parse(&text)?;
        if is_rig && relative(input.path(), out).components().count() > 1 {
            rebase(&mut document, input.path().parent().unwrap_or(Path::new("")), out);
        }
        let is_of_sculpts = !is_rig && input.presets.is_empty() && input.donor.is_none();
        state_settings(&mut document, input, if is_rig { input.mesh.as_deref() } else { Some(input.path()) }, out);
        if is_of_sculpts {
            document = parse(&format!("{document}\n{FACE}"))?;
            name_sculpts(&mut document, rig).map_err(|why| {
                output::cannot_write(out, why).help("write a `.glb`, or start from the rig text that it was built from")
            })?;
        }
        Ok(Self { document, has_crlf: text.contains("\r\n"), is_of_sculpts })
    }

    /// One with nothing in it, to show what would be added to a rig.
    pub fn empty() -> Self {
        Self { document: DocumentMut::new(), has_crlf: false, is_of_sculpts: false }
    }

    pub fn with_pose(mut self, name: &str, pose: &IndexMap<String, f32>) -> Self {
        section(&mut self.document, "poses").insert(name, value(inline(pose)));
        self
    }

    /// With a corrective that makes a pose give a sculpt.
    pub fn with_sculpt(self, name: &str, pose: &IndexMap<String, f32>, path: &str, comment: &str) -> Self {
        self.with_corrective(name, InlineTable::from_iter([("pose", inline(pose))]), ("sculpt", path), comment)
    }

    pub fn with_corrective(mut self, name: &str, when: InlineTable, (key, how): (&str, &str), comment: &str) -> Self {
        let mut table = Table::from_iter([("when", value(when)), (key, value(how))]);
        table.decor_mut().set_prefix(format!("\n{}", commented(comment)));
        let correctives = section(&mut self.document, "correctives");
        correctives.insert(&unique_name(name, |name| correctives.contains_key(name)), Item::Table(table));
        self
    }

    pub fn with_limit(mut self, control: &str, key: &str, by: &str, comment: &str) -> Self {
        let mut name = Key::new(control);
        name.leaf_decor_mut().set_prefix(commented(comment));
        section(&mut self.document, "limits").insert_formatted(&name, value(InlineTable::from_iter([(key, by)])));
        self
    }

    pub fn finish(self) -> String {
        let text = self.document.to_string();
        if self.has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause| Error::from(Diagnostic::error(format!("the rig text cannot be edited: {cause}"))))
}

fn commented(comment: &str) -> String {
    format!("# {}\n", comment.replace(char::is_control, " "))
}

/// Values by name, as a table on one line.
pub(super) fn inline(values: &IndexMap<String, f32>) -> InlineTable {
    let number = |number: f32| match number.fract() == 0.0 {
        true => Value::from(number as i64),
        // By way of text, since widening would turn 0.1 into 0.10000000149011612.
        false => Value::from(number.to_string().parse::<f64>().unwrap_or(number.into())),
    };
    values.iter().map(|(name, &to)| (name, number(to))).collect()
}

/// A table at the top level, which is made if there is none.
fn section<'a>(document: &'a mut DocumentMut, key: &str) -> &'a mut Table {
    if !document.get(key).is_some_and(Item::is_table) {
        let mut table = document.remove(key).and_then(|inline| inline.into_table().ok()).unwrap_or_default();
        table.set_implicit(true);
        document.insert(key, Item::Table(table));
    }
    document[key].as_table_mut().expect("it is a table by now")
}

/// Replaces a value, and keeps the comment beside it.
fn set(place: &mut Value, new: impl Into<Value>) {
    let decor = place.decor().clone();
    *place = new.into();
    *place.decor_mut() = decor;
}

fn state(table: &mut Table, key: &str, new: impl Into<Value>) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => set(old, new),
        None => drop(table.insert(key, value(new))),
    }
}

pub(super) fn path_from(out: &Path, file: &Path) -> String {
    relative(file, out).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A preset's path has a `/`, or it would be taken for a name.
fn preset_from(out: &Path, file: &Path) -> String {
    let path = path_from(out, file);
    if path.contains('/') { path } else { format!("./{path}") }
}

/// Writes into the text what the call gave beside it.
fn state_settings(document: &mut DocumentMut, input: &Input, mesh: Option<&Path>, out: &Path) {
    if !input.presets.is_empty() {
        let own = document.get("preset").and_then(Item::as_value);
        let mut presets = own.map_or_else(Array::new, |own| {
            own.as_array().cloned().unwrap_or_else(|| own.as_str().into_iter().collect())
        });
        presets.extend(
            input.presets.iter().map(|name| pinned_preset(name).unwrap_or_else(|| preset_from(out, Path::new(name)))),
        );
        match presets.get(0).filter(|_| presets.len() == 1) {
            Some(only) => state(document, "preset", only.clone()),
            None => state(document, "preset", presets),
        }
    }
    input.profile.iter().for_each(|profile| state(document, "profile", profile.name()));
    for (key, most) in [("bones", input.budget.bones), ("morphs", input.budget.morphs)] {
        if let Some(most) = most {
            state(document, "profile", "bones");
            state(section(document, "budget"), key, most as i64);
        }
    }
    input.donor.iter().for_each(|donor| state(document, "donor", path_from(out, donor)));
    mesh.iter().for_each(|mesh| state(section(document, "mesh"), "file", path_from(out, mesh)));
    let is_grafted = document.get("graft").is_none_or(Item::is_table_like);
    if let Some((word, _)) = Collisions::NAMED.iter().find(|(_, own)| is_grafted && Some(*own) == input.collisions) {
        state(section(document, "graft"), "collisions", *word);
    }
}

/// Makes every path, which starts from `folder`, start from the output's.
fn rebase(document: &mut DocumentMut, folder: &Path, out: &Path) {
    let moved = |place: &mut Value, from: fn(&Path, &Path) -> String| {
        let old = place.as_str().map(|path| path.replace('\\', "/")).filter(|path| Path::new(path).is_relative());
        old.into_iter().for_each(|old| set(place, from(out, &folder.join(old))));
    };
    let presets: Vec<&mut Value> = match document.get_mut("preset").and_then(Item::as_value_mut) {
        Some(Value::Array(presets)) => presets.iter_mut().collect(),
        only => only.into_iter().collect(),
    };
    let is_path = |preset: &&mut Value| preset.as_str().is_some_and(|name| pinned_preset(name).is_none());
    presets.into_iter().filter(is_path).for_each(|preset| moved(preset, preset_from));
    let mut paths = Vec::new();
    for (key, item) in document.iter_mut() {
        match key.get() {
            "donor" => paths.extend(item.as_value_mut()),
            "mesh" => paths.extend(item.as_table_like_mut().and_then(|mesh| mesh.get_mut("file")?.as_value_mut())),
            "shapes" | "correctives" => {
                tables(item).into_iter().flat_map(|all| all.iter_mut()).for_each(|(_, own)| sculpts(own, &mut paths))
            }
            _ => {}
        }
    }
    paths.into_iter().for_each(|path| moved(path, path_from));
}

/// The table that an item is, or those that it lists.
fn tables(item: &mut Item) -> Vec<&mut dyn TableLike> {
    match item {
        Item::ArrayOfTables(list) => list.iter_mut().map(|table| table as _).collect(),
        Item::Value(Value::Array(list)) => {
            list.iter_mut().filter_map(|own| Some(own.as_inline_table_mut()? as _)).collect()
        }
        item => item.as_table_like_mut().into_iter().collect(),
    }
}

/// Finds the files that a shape or a corrective names.
fn sculpts<'a>(recipe: &'a mut Item, paths: &mut Vec<&'a mut Value>) {
    for (key, item) in tables(recipe).into_iter().flat_map(|table| table.iter_mut()) {
        match key.get() {
            "sculpt" if item.is_str() => paths.extend(item.as_value_mut()),
            "sculpt" => {
                paths.extend(item.as_table_like_mut().and_then(|sculpt| sculpt.get_mut("file")?.as_value_mut()))
            }
            "in_betweens" | "keys" => sculpts(item, paths),
            _ => {}
        }
    }
}

/// Gives each target of a model a shape and a control of its name. The error says why that would not be its rig.
fn name_sculpts(document: &mut DocumentMut, rig: &Rig) -> Result<(), &'static str> {
    if rig.face.is_some() || !rig.logic.limits.is_empty() || rig.logic.shapes.iter().any(|shape| shape.corrective) {
        return Err("the model has rig logic, which cannot be turned back into text");
    }
    if rig.targets.is_empty() {
        return Err("the model has no shapes for a rig text to name, and no `--preset` was given");
    }
    for name in rig.targets() {
        let sculpt = InlineTable::from_iter([("sculpt", InlineTable::from_iter([("target", name)]))]);
        section(document, "shapes").insert(name, value(sculpt));
        section(document, "controls").insert(name, value(InlineTable::from_iter([("slider", name)])));
    }
    Ok(())
}

//! Rewriting by appending: a kept document is extended, and every index that it had stays valid.
//!
//! A writer only appends data and points at it. What nothing points at any more gives its index to something new,
//! and its bytes are dropped.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::document::{Document, Usage};
use super::pack::{Span, pack};
use super::sparse::thin_out_targets;
use crate::import::{Accessors, Unpacked};
use crate::mesh::{Kept, Model, index_in, items, items_mut};

pub(crate) struct Rewrite<'a> {
    pub document: Document,
    /// The document as it was.
    pub kept: &'a Kept,
    pub accessors: Accessors<'a>,
    /// The accessors and the views that were in use.
    used: [BTreeSet<usize>; 2],
    /// The first accessor and the first view that may be given another index.
    pub movable_from: [usize; 2],
    /// Data that is now stored in another way.
    moved: Vec<Span>,
}

impl<'a> Rewrite<'a> {
    /// `model` was read from `kept`, and has its images.
    pub fn new(kept: &'a Kept, model: &Model) -> Result<Self, String> {
        check_objects(&kept.json)?;
        let mut document = Document::of(kept.json.clone());
        let used = [accessor_references, view_references].map(|find| indices(find(&mut document.root)));
        for (index, image) in model.images.iter().enumerate() {
            if kept.json["images"][index]["bufferView"].is_null() {
                let view = document.view(&image.bytes, Usage::Other);
                let entry = &mut document.root["images"][index];
                take(entry, "uri");
                (entry["bufferView"], entry["mimeType"]) = (json!(view), json!(image.mime_type));
            }
        }
        // These are as the file has them, unless an image could not be read.
        for (entry, material) in items_mut(&mut document.root, "materials").iter_mut().zip(&model.materials) {
            material.definition.iter().for_each(|definition| entry.clone_from(definition));
        }
        // Only meshopt leaves an empty buffer.
        let was_compressed = kept.buffers.iter().any(Vec::is_empty);
        let moved = if was_compressed { thin_out_targets(&mut document, kept) } else { Vec::new() };
        let movable_from = ["accessors", "bufferViews"].map(|list| kept.list(list).len());
        Ok(Self { document, kept, accessors: Accessors::new(kept)?, used, movable_from, moved })
    }

    pub fn node(&mut self, node: usize) -> &mut Value {
        &mut self.document.root["nodes"][node]
    }

    /// The mesh that a node shows. Where other nodes show it too, the node first gets a copy.
    pub fn own_mesh(&mut self, node: usize) -> usize {
        let root = &self.document.root;
        let mesh = index_in(&root["nodes"][node]["mesh"]).unwrap_or_default();
        if items(&root["nodes"]).iter().filter(|node| node["mesh"] == mesh).count() == 1 {
            return mesh;
        }
        let copy = self.document.push("meshes", root["meshes"][mesh].clone());
        self.node(node)["mesh"] = json!(copy);
        copy
    }

    /// The document with one buffer.
    pub fn finish(self) -> Result<Unpacked, String> {
        let Self {
            document: Document { mut root, binary },
            kept,
            used: [accessors, mut views],
            movable_from,
            moved,
            ..
        } = self;
        let dead = unused(accessors, accessor_references(&mut root));
        let span = |&index: &usize| Span::of_accessor(kept.list("accessors").get(index)?, kept.list("bufferViews"));
        let spans: Vec<Span> = dead.iter().filter_map(span).chain(moved).collect();
        // A list cannot have holes, and some readers refuse an accessor with no data, so a spare one shares another's.
        let spare = indices(accessor_references(&mut root)).into_iter().find_map(|i| root["accessors"].get(i).cloned());
        fill(&mut root, ("accessors", movable_from[0]), &dead, accessor_references, &spare.unwrap_or_default());

        // An extension that we do not know may refer to a view in its own way.
        if !kept.has_unknown_extensions() {
            views.extend(0..kept.list("bufferViews").len());
        }
        let dead = unused(views, view_references(&mut root));
        let spare = json!({ "buffer": kept.buffers.len(), "byteLength": 1 });
        fill(&mut root, ("bufferViews", movable_from[1]), &dead, view_references, &spare);

        // Only a view that nothing but dense accessors use can be cut.
        let mut others: HashMap<usize, isize> = (0..items(&root["bufferViews"]).len()).map(|view| (view, 0)).collect();
        let dense: Vec<usize> = items(&root["accessors"]).iter().filter_map(|a| index_in(&a["bufferView"])).collect();
        let all = view_references(&mut root).into_iter().filter_map(|view| index_in(view));
        all.for_each(|view| *others.entry(view).or_default() += 1);
        dense.iter().for_each(|&view| *others.entry(view).or_default() -= 1);
        let dense = BTreeSet::from_iter(dense);
        let whole = Vec::from_iter(others.into_iter().filter(|(v, n)| *n > 0 || !dense.contains(v)).map(|(v, _)| v));

        let own: &[u8] = if binary.is_empty() { &[0] } else { &binary };
        let buffers: Vec<&[u8]> = kept.buffers.iter().map(Vec::as_slice).chain([own]).collect();
        let packed = pack(&mut root, &buffers, &spans, &whole)?;
        let mut buffer = kept.list("buffers").first().cloned().unwrap_or_else(|| json!({}));
        take(&mut buffer, "uri");
        buffer["byteLength"] = json!(packed.len());
        root["buffers"] = json!([buffer]);
        Ok(Unpacked { json: root, buffers: vec![packed] })
    }
}

/// Removes a key from an object, and returns its value.
pub(crate) fn take(holder: &mut Value, key: &str) -> Option<Value> {
    holder.as_object_mut()?.shift_remove(key)
}

/// Writers add keys to these, which only an object can take.
fn check_objects(root: &Value) -> Result<(), String> {
    const LISTS: [&str; 9] =
        ["scenes", "nodes", "meshes", "skins", "animations", "images", "accessors", "bufferViews", "buffers"];
    for list in LISTS {
        for (index, item) in items(&root[list]).iter().enumerate() {
            let mut parts = ["primitives", "channels", "samplers"].into_iter().flat_map(|key| items(&item[key]));
            if !(item.is_object() && parts.all(Value::is_object)) {
                return Err(format!("item {index} of its `{list}` is not made of objects"));
            }
        }
    }
    Ok(())
}

type References = fn(&mut Value) -> Vec<&mut Value>;

/// Every place where core glTF names an accessor, and those of `EXT_mesh_gpu_instancing`.
fn accessor_references(root: &mut Value) -> Vec<&mut Value> {
    const PATHS: [&[&str]; 7] = [
        &["meshes", "*", "primitives", "*", "attributes", "*"],
        &["meshes", "*", "primitives", "*", "indices"],
        &["meshes", "*", "primitives", "*", "targets", "*", "*"],
        &["skins", "*", "inverseBindMatrices"],
        &["animations", "*", "samplers", "*", "input"],
        &["animations", "*", "samplers", "*", "output"],
        &["nodes", "*", "extensions", "EXT_mesh_gpu_instancing", "attributes", "*"],
    ];
    let mut found = Vec::new();
    let mut unread = vec![(root, PATHS.to_vec())];
    while let Some((value, paths)) = unread.pop() {
        if paths.iter().any(|path| path.is_empty()) {
            found.push(value);
            continue;
        }
        for (key, child) in children(value) {
            let onward = paths.iter().filter(|path| path[0] == "*" || path[0] == key).map(|path| &path[1..]);
            unread.extend(Some(onward.collect::<Vec<_>>()).filter(|paths| !paths.is_empty()).map(|p| (child, p)));
        }
    }
    found
}

/// Core glTF and nearly all extensions name a view with the key `bufferView`.
fn view_references(root: &mut Value) -> Vec<&mut Value> {
    let (mut found, mut unread) = (Vec::new(), vec![root]);
    while let Some(value) = unread.pop() {
        for (key, child) in children(value) {
            if key == "bufferView" { found.push(child) } else { unread.push(child) }
        }
    }
    found
}

/// What an object or a list holds, with the key of each if it has one.
fn children(value: &mut Value) -> Vec<(&str, &mut Value)> {
    match value {
        Value::Object(object) => object.iter_mut().map(|(key, child)| (key.as_str(), child)).collect(),
        Value::Array(list) => list.iter_mut().map(|child| ("", child)).collect(),
        _ => Vec::new(),
    }
}

fn indices(references: Vec<&mut Value>) -> BTreeSet<usize> {
    references.into_iter().filter_map(|reference| index_in(reference)).collect()
}

fn unused(before: BTreeSet<usize>, references: Vec<&mut Value>) -> BTreeSet<usize> {
    &before - &indices(references)
}

/// Moves the new items of a list into its `dead` places. Those left over are cut off its end, or else hold a `spare`.
fn fill(root: &mut Value, (list, first_new): (&str, usize), dead: &BTreeSet<usize>, find: References, spare: &Value) {
    let Some(all) = root.get_mut(list).and_then(Value::as_array_mut) else { return };
    let first_new = first_new.min(all.len());
    let new = all.split_off(first_new);
    let mut free: BTreeSet<usize> = dead.range(..first_new).copied().collect();
    let mut places = Vec::new();
    for (index, item) in (first_new..).zip(new) {
        if dead.contains(&index) {
            places.push(index);
            continue;
        }
        let place = free.pop_first().unwrap_or(all.len());
        all.resize(all.len().max(place + 1), Value::Null);
        all[place] = item;
        places.push(place);
    }
    while all.len().checked_sub(1).is_some_and(|last| free.remove(&last)) {
        all.pop();
    }
    free.into_iter().for_each(|place| all[place] = spare.clone());
    for reference in find(root) {
        if let Some(place) = index_in(reference).and_then(|index| places.get(index.checked_sub(first_new)?)) {
            *reference = json!(place);
        }
    }
}

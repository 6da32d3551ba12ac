//! A source document that holds more than a model does, kept whole so that a rig can be written into it.

use glam::Affine3A;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A glTF document with no compression, and where the model's parts are in it.
#[derive(Debug)]
pub(crate) struct Kept {
    pub json: Value,
    pub buffers: Vec<Vec<u8>>,
    /// For each node, its parent and its place in the scene at rest.
    pub parents: Vec<Option<usize>>,
    pub worlds: Vec<Affine3A>,
    /// For each of the rig's bones, its node. The bone that holds loose meshes has none.
    pub bones: Vec<Option<usize>>,
    /// In the model's order.
    pub instances: Vec<Instance>,
    /// What rigsmith put in the document, if it built it.
    pub added: Option<Added>,
}

/// A mesh where one node shows it.
#[derive(Debug)]
pub(crate) struct Instance {
    pub node: usize,
    /// For each of the mesh's targets, its place among the rig's, and its weight when nothing animates it.
    pub targets: Vec<(usize, f32)>,
    /// The primitives that have triangles.
    pub primitives: Vec<Placement>,
}

/// Where a primitive's vertices went.
#[derive(Debug)]
pub(crate) struct Placement {
    /// Its place in its mesh.
    pub number: usize,
    /// The model's vertex for the first of `vertices`. The others follow it.
    pub first: usize,
    /// Those that the model has, in increasing order.
    pub vertices: Vec<u32>,
    /// From the primitive's space to the rig's bind space.
    pub matrix: Affine3A,
}

/// What it takes to get a face rig off a character again. It is stored in built GLBs as it serialises.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Added {
    pub nodes: Vec<usize>,
    pub skins: Vec<usize>,
    /// Meshes that went to a node of their own to be skinned: the node that each was on, and the one that it is on.
    pub moved: Vec<[usize; 2]>,
    pub targets: Vec<String>,
    /// How many accessors and how many buffer views the character had. Nothing but core glTF knows of those after.
    pub data_from: Option<[usize; 2]>,
}

impl Kept {
    /// The items of a top-level list.
    pub fn list(&self, list: &str) -> &[Value] {
        items(&self.json[list])
    }

    /// A node, then its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    pub fn name(&self, node: usize) -> &str {
        self.json["nodes"][node]["name"].as_str().unwrap_or_default()
    }

    /// Whether it uses an extension that may hold the index of anything, which only those of materials do not.
    pub fn has_unknown_extensions(&self) -> bool {
        const KNOWN: [&str; 3] = ["_materials_", "_texture_", "KHR_mesh_quantization"];
        let mut names = self.list("extensionsUsed").iter().filter_map(Value::as_str);
        names.any(|name| !KNOWN.iter().any(|known| name.contains(known)))
    }
}

impl Placement {
    /// Each vertex, as the primitive numbers it and as the model does.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.vertices.iter().map(|&vertex| vertex as usize).zip(self.first..)
    }
}

/// The items of a JSON list. Anything else has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// As [`items`], for the list under `key`, to change them.
pub(crate) fn items_mut<'a>(holder: &'a mut Value, key: &str) -> &'a mut [Value] {
    holder.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub(crate) fn index_in(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|index| index.try_into().ok())
}

//! A glTF document being written.
//!
//! Everything is appended and known by the index that it was given, so a writer does not care what the document
//! held before it.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::Vec3;
use gltf::binary::{Glb, Header};
use serde::Serialize;
use serde_json::{Value, json};

use crate::diag::{Error, Result};
use crate::import::Unpacked;
use crate::mesh::Model;

/// The header, two chunk headers and their padding.
const GLB_OVERHEAD_BYTES: usize = 36;

/// What a buffer view is bound as.
#[derive(Clone, Copy)]
pub(crate) enum Usage {
    Vertices,
    Indices,
    Other,
}

/// A number that an accessor can hold.
pub(crate) trait Component: Pod {
    const CODE: u32;
}

impl Component for u8 {
    const CODE: u32 = 5121;
}

impl Component for u16 {
    const CODE: u32 = 5123;
}

impl Component for u32 {
    const CODE: u32 = 5125;
}

impl Component for f32 {
    const CODE: u32 = 5126;
}

pub(crate) struct Document {
    /// An object.
    pub root: Value,
    /// The buffer after those that `root` lists.
    pub(super) binary: Vec<u8>,
}

impl Document {
    pub fn new(model: &Model) -> Self {
        let mut asset = json!({ "version": "2.0", "generator": concat!("rigsmith ", env!("CARGO_PKG_VERSION")) });
        if let Some(copyright) = &model.carried.copyright {
            asset["copyright"] = json!(copyright);
        }
        if !model.carried.asset_extras.is_null() {
            asset["extras"] = model.carried.asset_extras.clone();
        }
        Self::of(json!({ "asset": asset }))
    }

    pub(super) fn of(root: Value) -> Self {
        Self { root, binary: Vec::new() }
    }

    /// How many items a top-level list has, which is the index of the next.
    pub fn len(&self, list: &str) -> usize {
        self.root.get(list).and_then(Value::as_array).map_or(0, Vec::len)
    }

    /// Appends to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        match self.root.get_mut(list) {
            Some(Value::Array(items)) => items.push(item),
            _ => self.root[list] = json!([item]),
        }
        self.len(list) - 1
    }

    pub fn view<T: Component>(&mut self, numbers: &[T], usage: Usage) -> usize {
        let start = self.binary.len().next_multiple_of(4);
        self.binary.resize(start, 0);
        self.binary.extend_from_slice(bytemuck::cast_slice(numbers));
        if cfg!(target_endian = "big") {
            self.binary[start..].chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
        let mut view =
            json!({ "buffer": self.len("buffers"), "byteOffset": start, "byteLength": size_of_val(numbers) });
        match usage {
            Usage::Vertices => view["target"] = json!(34962),
            Usage::Indices => view["target"] = json!(34963),
            Usage::Other => {}
        }
        self.push("bufferViews", view)
    }

    /// An accessor with a view of its own, of `width` numbers to an element.
    pub fn accessor<T: Component>(&mut self, numbers: &[T], width: usize, usage: Usage) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let (view, count) = (self.view(numbers, usage), numbers.len() / width);
        self.push("accessors", json!({ "bufferView": view, "componentType": T::CODE, "count": count, "type": kind }))
    }

    /// An accessor of four joints to a vertex, in bytes if they all fit.
    pub fn joints(&mut self, joints: &[u16]) -> usize {
        match joints.iter().map(|&joint| u8::try_from(joint)).collect::<Result<Vec<u8>, _>>() {
            Ok(bytes) => self.accessor(&bytes, 4, Usage::Vertices),
            Err(_) => self.accessor(joints, 4, Usage::Vertices),
        }
    }

    /// A sparse accessor with the bounds that a morph target needs.
    pub fn deltas(&mut self, count: usize, indices: &[u32], values: &[Vec3]) -> usize {
        let accessor = self.sparse_accessor(count, indices, values);
        let unlisted = (values.len() < count).then_some(Vec3::ZERO);
        self.bound(accessor, values.iter().copied().chain(unlisted).map(|delta| delta.to_array()));
        accessor
    }

    /// An accessor of `count` vectors that are zero but for `values`, at the strictly increasing `indices`.
    fn sparse_accessor(&mut self, count: usize, indices: &[u32], values: &[Vec3]) -> usize {
        let sparse = self.sparse::<f32>(indices, bytemuck::cast_slice(values));
        self.push("accessors", json!({ "componentType": f32::CODE, "count": count, "type": "VEC3", "sparse": sparse }))
    }

    /// What an accessor has under `sparse`.
    pub(super) fn sparse<T: Component>(&mut self, indices: &[u32], values: &[T]) -> Value {
        let places = match narrow(indices) {
            Some(short) => json!({ "bufferView": self.view(&short, Usage::Other), "componentType": u16::CODE }),
            None => json!({ "bufferView": self.view(indices, Usage::Other), "componentType": u32::CODE }),
        };
        json!({ "count": indices.len(), "indices": places, "values": { "bufferView": self.view(values, Usage::Other) } })
    }

    /// States the least and greatest of each component of an accessor's `elements`.
    pub fn bound<const N: usize>(&mut self, accessor: usize, elements: impl IntoIterator<Item = [f32; N]>) {
        let (mut min, mut max) = ([f32::INFINITY; N], [f32::NEG_INFINITY; N]);
        for element in elements {
            min = std::array::from_fn(|i| min[i].min(element[i]));
            max = std::array::from_fn(|i| max[i].max(element[i]));
        }
        let accessor = &mut self.root["accessors"][accessor];
        accessor["min"] = json!(min[..]);
        accessor["max"] = json!(max[..]);
    }

    /// The file, with one scene of the `roots`.
    pub fn into_glb(mut self, roots: &[usize]) -> Result<Vec<u8>> {
        let scene = self.push("scenes", json!({ "nodes": roots }));
        self.root["scene"] = json!(scene);
        self.push("buffers", json!({ "byteLength": self.binary.len() }));
        frame(Unpacked { json: self.root, buffers: vec![self.binary] })
    }
}

/// The GLB of a document with one buffer.
pub(crate) fn frame(Unpacked { json, mut buffers }: Unpacked) -> Result<Vec<u8>> {
    let (json, binary) = (json.to_string().into_bytes(), buffers.pop().unwrap_or_default());
    if u32::try_from(json.len() + binary.len() + GLB_OVERHEAD_BYTES).is_err() {
        return Err(Error::new("the model is larger than the 4 GB that a GLB can hold"));
    }
    // The writer works the length out for itself.
    let header = Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = Glb { header, json: Cow::Owned(json), bin: Some(Cow::Owned(binary)) };
    glb.to_vec().map_err(|error| Error::new(format!("cannot frame the GLB: {error}")))
}

/// `indices` in 16 bits, if they all fit. The greatest 16-bit number restarts a strip, so glTF forbids it.
pub(super) fn narrow(indices: &[u32]) -> Option<Vec<u16>> {
    indices.iter().map(|&index| u16::try_from(index).ok().filter(|&index| index != u16::MAX)).collect()
}

/// `value` as JSON with each `f32` in its shortest form. `json!` would widen 0.1 to 0.10000000149011612.
pub(crate) fn tidy_json(value: &impl Serialize) -> Value {
    // Both steps fail only on a map whose keys are not strings, and none of our types has one.
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

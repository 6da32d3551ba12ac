//! A document with its buffers fetched and its compression undone, so that nothing later knows of either.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::accessor::Decoder;
use super::schema::{Buffer, Document, View, item};
use super::{container, draco, meshopt};
use crate::files;
use crate::import::Cause;
use crate::import::reader::Reader;

/// A few compressed bytes can claim any size. A GLB holds 4 GB, and the rig needs room beside the model.
const MOST_DECODED_BYTES: usize = 1 << 31;
/// Each takes some hundred bytes once it is parsed. A character with 300 clips of 200 joints has four million.
const MOST_JSON_VALUES: usize = 1 << 25;
/// The component type.
pub(super) const FLOAT: u32 = 5126;

/// Everything keeps the index that it has in the file. Decoded data is in buffers and views added at the end.
pub(crate) struct Unpacked {
    /// An object.
    pub json: Value,
    /// One for each of the document's buffers. Compressed data stays in them, and a fallback buffer is empty.
    pub buffers: Vec<Vec<u8>>,
}

/// How many more bytes a document may decode.
pub(super) struct Allowance(pub usize);

impl Allowance {
    pub fn take(&mut self, bytes: usize) -> Result<(), Cause> {
        let left = self.0.checked_sub(bytes);
        self.0 = left.ok_or_else(|| format!("it takes the model past {} GB", MOST_DECODED_BYTES >> 30))?;
        Ok(())
    }
}

impl Unpacked {
    /// Reads a glTF or GLB file.
    pub(super) fn open(bytes: &[u8], reader: &mut Reader) -> Result<Self, Cause> {
        let (json, binary) = container::split(bytes)?;
        let json = &*files::decode(json);
        if json.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MOST_JSON_VALUES {
            return Err(format!("its JSON has more than {MOST_JSON_VALUES} values"));
        }
        // This reading allocates nothing, so a large file that is cut short is refused at little cost.
        serde_json::from_str::<IgnoredAny>(json).map_err(|error| not_gltf(&error))?;
        // Only a reading of the text itself can give the line and column of a value that is of the wrong type.
        let document: Document = serde_json::from_str(json).map_err(|error| not_gltf(&error))?;
        let mut json: Value = serde_json::from_str(json).map_err(|error| not_gltf(&error))?;
        match document.asset.version.as_str() {
            _ if !json.is_object() => return Err("its JSON is not an object, so it is not glTF".into()),
            "" => return Err("it has no `asset.version`, so it is not glTF".into()),
            version if !version.starts_with("2.") => return Err(format!("glTF {version} is not supported, only 2.0")),
            _ => {}
        }
        meshopt::forget_fallbacks(&mut json);
        let stated: Option<Vec<Buffer>> = typed(&json["buffers"])?;
        let mut unpacked = Self { buffers: container::buffers(&stated.unwrap_or_default(), binary, reader)?, json };
        let (mut allowance, stored) = (Allowance(MOST_DECODED_BYTES), unpacked.buffers.len());
        meshopt::decode(&mut unpacked, &mut allowance)?;
        draco::decode(&mut unpacked, &mut allowance)?;
        if unpacked.buffers.len() > stored {
            unpacked.restate_bounds(stored)?;
        }
        for list in ["extensionsUsed", "extensionsRequired"] {
            let Some(Value::Array(names)) = unpacked.json.get_mut(list) else { continue };
            names.retain(|name| name != draco::EXTENSION && meshopt::EXTENSIONS.iter().all(|other| name != other));
            if names.is_empty() {
                unpacked.json.as_object_mut().map(|root| root.shift_remove(list));
            }
        }
        Ok(unpacked)
    }

    /// Compression rounds floats, and files state their bounds from before it did. This corrects those of the accessors
    /// in the buffers from `first` on.
    fn restate_bounds(&mut self, first: usize) -> Result<(), Cause> {
        let document: Document = typed(&self.json)?;
        let decoder = Decoder::new(&document, &self.buffers);
        for (index, accessor) in document.accessors.iter().enumerate() {
            let view = accessor.buffer_view.and_then(|view| document.buffer_views.get(view));
            let is_rounded = accessor.component_type == FLOAT && view.is_some_and(|view| view.buffer >= first);
            let json = &mut self.json["accessors"][index];
            // One that cannot be decoded is an error only if it is used.
            if is_rounded
                && json.get("min").is_some()
                && let Ok((numbers, width)) = decoder.floats(index, 1..=4)
            {
                state_bounds(json, &numbers, width);
            }
        }
        Ok(())
    }

    /// States the least and greatest of each component of an accessor, given its `elements`.
    pub fn bound<const N: usize>(&mut self, accessor: usize, elements: &[[f32; N]]) {
        state_bounds(&mut self.json["accessors"][accessor], elements.as_flattened(), N);
    }

    /// A document with nothing in it.
    pub fn empty() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" } }), buffers: Vec::new() }
    }

    /// The items of a top-level list.
    pub fn list(&self, list: &str) -> &[Value] {
        self.json[list].as_array().map_or(&[], Vec::as_slice)
    }

    /// Appends to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        match &mut self.json[list] {
            Value::Array(items) => items.push(item),
            other => *other = json!([item]),
        }
        self.list(list).len() - 1
    }

    /// Adds a buffer, and returns its index.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> usize {
        let buffer = json!({ "byteLength": bytes.len() });
        self.buffers.push(bytes);
        self.push("buffers", buffer)
    }

    /// Adds a buffer and a view of it with the `settings`, and returns the view's index.
    pub fn add_view(&mut self, bytes: Vec<u8>, mut settings: Value) -> usize {
        settings["byteLength"] = json!(bytes.len());
        settings["buffer"] = json!(self.add_buffer(bytes));
        self.push("bufferViews", settings)
    }

    /// The bytes that a view, or anything laid out as one, stands for.
    pub(super) fn bytes(&self, view: &Value) -> Result<&[u8], Cause> {
        let View { buffer, byte_offset, byte_length, .. } = typed(view)?;
        let bytes = item(&self.buffers, buffer, "buffer")?.get(byte_offset..).and_then(|rest| rest.get(..byte_length));
        bytes.ok_or_else(|| format!("it runs past the end of buffer {buffer}"))
    }
}

fn state_bounds(accessor: &mut Value, numbers: &[f32], width: usize) {
    let extreme = |pick: fn(f32, f32) -> f32| -> Value {
        (0..width).map(|first| json!(numbers.iter().copied().skip(first).step_by(width).reduce(pick))).collect()
    };
    (accessor["min"], accessor["max"]) = (extreme(f32::min), extreme(f32::max));
}

pub(super) fn typed<'a, T: Deserialize<'a>>(json: &'a Value) -> Result<T, Cause> {
    T::deserialize(json).map_err(|error| not_gltf(&error))
}

fn not_gltf(error: &serde_json::Error) -> Cause {
    if error.is_eof() { "its JSON is cut short".into() } else { format!("its JSON is not glTF 2.0: {error}") }
}

/// Removes an extension from `holder`, and returns it.
pub(super) fn take_extension(holder: &mut Value, name: &str) -> Option<Value> {
    let extensions = holder.get_mut("extensions")?.as_object_mut()?;
    let extension = extensions.shift_remove(name)?;
    if extensions.is_empty() {
        holder.as_object_mut()?.shift_remove("extensions");
    }
    Some(extension)
}

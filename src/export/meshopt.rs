//! Compresses a GLB with `EXT_meshopt_compression`.
//!
//! Sparse morph deltas, which are most of a face, are rounded first. All else comes back to the bit.

use indexmap::IndexMap;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use serde_json::{Value, json};

use super::frame;
use super::pack::Span;
use crate::diag::{Error, Result};
use crate::import::Unpacked;
use crate::mesh::{index_in, items, items_mut};

const EXTENSION: &str = "EXT_meshopt_compression";

/// A target's longest delta is kept in so many steps or more. That of a jaw is 45 mm, and that of a normal 2 at most.
const STEPS: f32 = 2048.0;
const ROUNDED: [&str; 2] = ["POSITION", "NORMAL"];

/// The powers of two that the extension allows.
const EXPONENTS: std::ops::RangeInclusive<i32> = -100..=100;

/// How a buffer view is read.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// Zero if no accessor reads it, as with an image.
    stride: usize,
    is_indices: bool,
    readers: usize,
}

/// Whether a GLB needs a reader with a meshopt decoder.
pub(crate) fn is_compressed(glb: &[u8]) -> bool {
    let root = gltf::Glb::from_slice(glb).ok().and_then(|glb| serde_json::from_slice::<Value>(&glb.json).ok());
    root.is_some_and(|root| {
        items(&root["extensionsRequired"]).iter().filter_map(Value::as_str).any(|name| name.contains("meshopt"))
    })
}

/// The GLB as it is, if it would be no smaller.
pub(crate) fn compressed(glb: Vec<u8>) -> Result<Vec<u8>> {
    let small = compress(&glb)?;
    Ok(if small.len() < glb.len() { small } else { glb })
}

fn compress(glb: &[u8]) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot compress the GLB: {cause}"));
    let glb = gltf::Glb::from_slice(glb).map_err(|error| failed(&error))?;
    let mut root: Value = serde_json::from_slice(&glb.json).map_err(|error| failed(&error))?;
    let mut plain = [glb.bin.unwrap_or_default().into_owned()];
    let layouts = layouts(&root);
    let rounded = round_deltas(&mut root, &mut plain[0], &layouts);

    let (mut packed, mut is_used) = (Vec::new(), false);
    for (index, layout) in layouts.into_iter().enumerate() {
        let view = &mut root["bufferViews"][index];
        let bytes = Span::of_view(view).and_then(|span| span.within(&plain));
        let bytes = bytes.ok_or_else(|| failed(&format_args!("buffer view {index} is broken")))?;
        let (start, exponent) = (packed.len(), rounded[index]);
        match encode(bytes, layout, exponent).filter(|stream| stream.len() < bytes.len()) {
            Some(stream) => {
                let mut entry = json!({
                    "buffer": 0,
                    "byteOffset": start,
                    "byteLength": stream.len(),
                    "byteStride": layout.stride,
                    "count": bytes.len() / layout.stride,
                    "mode": if layout.is_indices { "INDICES" } else { "ATTRIBUTES" },
                });
                if exponent.is_some() {
                    entry["filter"] = json!("EXPONENTIAL");
                }
                (view["buffer"], view["extensions"][EXTENSION], is_used) = (json!(1), entry, true);
                packed.extend(stream);
            }
            None => {
                view["byteOffset"] = json!(start);
                packed.extend_from_slice(bytes);
            }
        }
        packed.resize(packed.len().next_multiple_of(4), 0);
    }
    root["buffers"] = json!([{ "byteLength": packed.len() }]);
    if is_used {
        let fallback = json!({ "byteLength": plain[0].len(), "extensions": { EXTENSION: { "fallback": true } } });
        for (list, item) in
            [("buffers", fallback), ("extensionsUsed", json!(EXTENSION)), ("extensionsRequired", json!(EXTENSION))]
        {
            root[list] = items(&root[list]).iter().cloned().chain([item]).collect();
        }
    }
    frame(Unpacked { json: root, buffers: vec![packed] })
}

fn layouts(root: &Value) -> Vec<Layout> {
    let views = items(&root["bufferViews"]);
    let primitives = items(&root["meshes"]).iter().flat_map(|mesh| items(&mesh["primitives"]));
    let indices: Vec<usize> = primitives.filter_map(|primitive| index_in(&primitive["indices"])).collect();
    let mut layouts = vec![Layout::default(); views.len()];
    let mut note = |reader: &Value, is_indices: bool| {
        let Some(((_, stride), view)) = Span::layout(reader, views).zip(index_in(&reader["bufferView"])) else {
            return;
        };
        let own = &mut layouts[view];
        let agrees = own.readers == 0 || (own.stride, own.is_indices) == (stride, is_indices);
        // Any bytes can be taken as words.
        (own.stride, own.is_indices) = if agrees { (stride, is_indices) } else { (4, false) };
        own.readers += 1;
    };
    for (index, accessor) in items(&root["accessors"]).iter().enumerate() {
        note(accessor, indices.contains(&index));
        let [places, values] = ["indices", "values"].map(|part| &accessor["sparse"][part]);
        let like = |view: &Value, component: &Value, kind: &Value| json!({ "bufferView": view["bufferView"], "componentType": component, "type": kind });
        note(&like(places, &places["componentType"], &json!("SCALAR")), true);
        note(&like(values, &accessor["componentType"], &accessor["type"]), false);
    }
    layouts
}

/// Rounds the floats of each sparse target that has a view to itself, with their bounds. For each view, gives the power
/// of two that they are then multiples of.
fn round_deltas(root: &mut Value, binary: &mut [u8], layouts: &[Layout]) -> Vec<Option<i32>> {
    // The primitives of a mesh round a target alike, so that no seam between them opens.
    let mut targets: IndexMap<[usize; 3], Vec<usize>> = IndexMap::new();
    for (mesh, own) in items(&root["meshes"]).iter().enumerate() {
        for (target, own) in items(&own["primitives"]).iter().flat_map(|own| items(&own["targets"]).iter().enumerate())
        {
            for (attribute, name) in ROUNDED.iter().enumerate() {
                targets.entry([mesh, target, attribute]).or_default().extend(index_in(&own[name]));
            }
        }
    }
    let mut exponents = vec![None; layouts.len()];
    for accessors in targets.into_values() {
        let values = |index: usize| {
            let accessor = &root["accessors"][index];
            let view = index_in(&accessor["sparse"]["values"]["bufferView"])?;
            let is_own = layouts.get(view)?.readers == 1 && exponents[view].is_none();
            let bytes = Span::of_view(&root["bufferViews"][view])?.bytes;
            let is_sparse = accessor["componentType"] == 5126 && accessor["bufferView"].is_null();
            (is_own && is_sparse && bytes.end <= binary.len()).then_some((index, view, bytes))
        };
        let values: Vec<_> = accessors.into_iter().filter_map(values).collect();
        let words = values.iter().flat_map(|(_, _, bytes)| binary[bytes.clone()].as_chunks().0);
        let step = words.map(|&word| f32::from_le_bytes(word).abs()).fold(0.0, f32::max) / STEPS;
        let exponent = (step.to_bits() >> 23) as i32 - 127;
        let round = |value: f32| (value / power(exponent)).round() * power(exponent) + 0.0;
        for (accessor, view, bytes) in values.into_iter().filter(|_| EXPONENTS.contains(&exponent)) {
            binary[bytes]
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|word| *word = round(f32::from_le_bytes(*word)).to_le_bytes());
            for end in ["min", "max"] {
                for bound in items_mut(&mut root["accessors"][accessor], end) {
                    *bound = json!(bound.as_f64().map(|value| round(value as f32)));
                }
            }
            exponents[view] = Some(exponent);
        }
    }
    exponents
}

fn power(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

/// `None` for a layout that the extension does not have.
fn encode(bytes: &[u8], Layout { stride, is_indices, .. }: Layout, exponent: Option<i32>) -> Option<Vec<u8>> {
    let workspace = &mut Workspace::default();
    if stride == 0 || !bytes.len().is_multiple_of(stride) {
        return None;
    }
    if is_indices {
        let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
        // Not as triangles, whose codec turns their corners round.
        let indices: Vec<u32> = bytes.chunks(stride).map(index).collect();
        return codec::encode_index_sequence(&indices, IndexEncoding::DEFAULT, workspace).ok().filter(|_| stride > 1);
    }
    let filtered = exponent.map(|exponent| {
        let word = |&word| (f32::from_le_bytes(word) / power(exponent)) as i32 & 0xff_ffff | exponent << 24;
        bytes.as_chunks().0.iter().map(word).flat_map(i32::to_le_bytes).collect::<Vec<u8>>()
    });
    // The later version of the codec is not in this extension.
    let encoding = VertexEncoding::new(0, 0).ok()?;
    codec::encode_vertex_buffer(filtered.as_deref().unwrap_or(bytes), bytes.len() / stride, stride, encoding, workspace)
        .ok()
}

//! Morph targets that were compressed are mostly zeros once they are decoded, so they are stored sparse.

use serde_json::{Value, json};

use super::document::Document;
use super::pack::Span;
use crate::mesh::{Kept, index_in, items};

/// A sparse element also needs its index, so with more than this share of them little is saved.
const MOST_LISTED: f32 = 0.5;

/// Makes each dense target that is mostly zero sparse, at its own index and in its own number format.
/// Returns where their data was.
pub(super) fn thin_out_targets(document: &mut Document, kept: &Kept) -> Vec<Span> {
    let primitives = kept.list("meshes").iter().flat_map(|mesh| items(&mesh["primitives"]));
    let targets = primitives.flat_map(|primitive| items(&primitive["targets"])).filter_map(Value::as_object);
    let accessors = targets.flat_map(|target| target.values()).filter_map(index_in);
    accessors.filter_map(|accessor| thin_out(document, kept, accessor)).collect()
}

fn thin_out(document: &mut Document, kept: &Kept, index: usize) -> Option<Span> {
    let accessor = document.root["accessors"].get(index).filter(|accessor| accessor["sparse"].is_null())?;
    let (count, (size, stride)) = (index_in(&accessor["count"])?, Span::layout(accessor, kept.list("bufferViews"))?);
    let span = Span::of_accessor(accessor, kept.list("bufferViews"))?;
    let elements: Vec<&[u8]> =
        span.within(&kept.buffers)?.chunks(stride).map(|e| e.get(..size)).collect::<Option<_>>()?;
    // A sparse accessor cannot be empty, so the first element is always listed.
    let is_listed = |&(at, element): &(u32, &&[u8])| at == 0 || element.iter().any(|&byte| byte != 0);
    let (indices, values): (Vec<u32>, Vec<&[u8]>) = (0..).zip(&elements).filter(is_listed).unzip();
    if elements.len() != count || indices.len() as f32 > MOST_LISTED * count as f32 {
        return None;
    }
    let sparse = document.sparse(&indices, &values.concat());
    let accessor = document.root["accessors"][index].as_object_mut()?;
    accessor.retain(|key, _| key != "bufferView" && key != "byteOffset");
    accessor.insert("sparse".into(), json!(sparse));
    Some(span)
}

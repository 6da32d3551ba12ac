//! Puts the bytes that a document still uses into one buffer, in the order that they had.

use std::ops::Range;

use serde_json::{Value, json};

use crate::mesh::{index_in, items, items_mut};

/// Bytes are kept or dropped in words, so that everything stays aligned.
const WORD: usize = 4;

/// Some bytes of one buffer.
#[derive(Clone)]
pub(super) struct Span {
    buffer: usize,
    pub bytes: Range<usize>,
}

impl Span {
    pub fn of_view(view: &Value) -> Option<Self> {
        let start = index_in(&view["byteOffset"]).unwrap_or(0);
        let end = start.checked_add(index_in(&view["byteLength"])?)?;
        Some(Self { buffer: index_in(&view["buffer"])?, bytes: start..end })
    }

    /// The bytes in an element of an accessor, and from the start of one to the next.
    pub fn layout(accessor: &Value, views: &[Value]) -> Option<(usize, usize)> {
        let view = views.get(index_in(&accessor["bufferView"])?)?;
        let component = match accessor["componentType"].as_u64()? {
            5120 | 5121 => 1,
            5122 | 5123 => 2,
            _ => 4,
        };
        let size = match accessor["type"].as_str()? {
            "SCALAR" => component,
            "VEC2" => 2 * component,
            "VEC3" => 3 * component,
            "VEC4" => 4 * component,
            // Each column of a matrix is padded to a word.
            "MAT2" => 2 * usize::next_multiple_of(2 * component, WORD),
            "MAT3" => 3 * usize::next_multiple_of(3 * component, WORD),
            _ => 16 * component,
        };
        Some((size, index_in(&view["byteStride"]).filter(|&stride| stride > 0).unwrap_or(size)))
    }

    /// From an accessor's first element to its last. Its sparse values are not in this.
    pub fn of_accessor(accessor: &Value, views: &[Value]) -> Option<Self> {
        let (_, stride) = Self::layout(accessor, views)?;
        let whole = Self::of_view(&views[index_in(&accessor["bufferView"])?])?;
        let start = whole.bytes.start.saturating_add(index_in(&accessor["byteOffset"]).unwrap_or(0));
        let end = start.saturating_add(index_in(&accessor["count"])?.saturating_mul(stride));
        Some(Self { buffer: whole.buffer, bytes: start.min(whole.bytes.end)..end.min(whole.bytes.end) })
    }

    pub fn within<'a>(&self, buffers: &'a [Vec<u8>]) -> Option<&'a [u8]> {
        buffers.get(self.buffer)?.get(self.bytes.clone())
    }

    /// The words that hold any of it.
    fn words(&self) -> Range<usize> {
        self.bytes.start / WORD..self.bytes.end.div_ceil(WORD)
    }
}

/// Copies what the views cover, but for what is only in `dead` spans, and points the views and accessors at the copy.
/// `whole` has the views of which no byte may go.
pub(super) fn pack(root: &mut Value, buffers: &[&[u8]], dead: &[Span], whole: &[usize]) -> Result<Vec<u8>, String> {
    let views = items(&root["bufferViews"]);
    let is_sound = |span: &Span| buffers.get(span.buffer).is_some_and(|bytes| span.bytes.end <= bytes.len());
    let span = |(index, view)| Span::of_view(view).filter(is_sound).ok_or(format!("buffer view {index} is broken"));
    let spans: Vec<Span> = views.iter().enumerate().map(span).collect::<Result<_, _>>()?;
    let in_use: Vec<Option<Span>> = items(&root["accessors"]).iter().map(|a| Span::of_accessor(a, views)).collect();

    let mut is_kept: Vec<Vec<bool>> = buffers.iter().map(|bytes| vec![false; bytes.len().div_ceil(WORD)]).collect();
    let mut mark = |span: &Span, kept: bool| is_kept[span.buffer][span.words()].fill(kept);
    spans.iter().for_each(|span| mark(span, true));
    dead.iter().filter(|span| is_sound(span)).for_each(|span| mark(span, false));
    in_use.iter().flatten().chain(whole.iter().filter_map(|&view| spans.get(view))).for_each(|span| mark(span, true));

    let mut packed = Vec::new();
    // For each word of each buffer, and for its end, where it is in the copy.
    let mut places: Vec<Vec<usize>> = Vec::new();
    for (bytes, is_kept) in buffers.iter().zip(&is_kept) {
        let mut own = Vec::with_capacity(is_kept.len() + 1);
        for (word, &is_kept) in bytes.chunks(WORD).zip(is_kept) {
            own.push(packed.len());
            if is_kept {
                packed.extend_from_slice(word);
            }
        }
        packed.resize(packed.len().next_multiple_of(WORD), 0);
        own.push(packed.len());
        places.push(own);
    }
    let place = |buffer: usize, byte: usize| {
        let is_within = is_kept[buffer].get(byte / WORD) == Some(&true);
        places[buffer][byte / WORD] + if is_within { byte % WORD } else { 0 }
    };
    let set_offset = |holder: &mut Value, offset: usize| {
        if index_in(&holder["byteOffset"]).unwrap_or(0) != offset {
            holder["byteOffset"] = json!(offset);
        }
    };
    for (accessor, span) in items_mut(root, "accessors").iter_mut().zip(&in_use) {
        if let (Some(Span { buffer, bytes }), Some(view)) = (span, index_in(&accessor["bufferView"])) {
            set_offset(accessor, place(*buffer, bytes.start) - place(*buffer, spans[view].bytes.start));
        }
    }
    for (view, Span { buffer, bytes }) in items_mut(root, "bufferViews").iter_mut().zip(&spans) {
        let [start, end] = [bytes.start, bytes.end].map(|byte| place(*buffer, byte));
        (view["buffer"], view["byteLength"]) = (json!(0), json!(end - start));
        set_offset(view, start);
    }
    Ok(packed)
}

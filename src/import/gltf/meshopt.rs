//! Undoes `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress whole buffer views.

use meshoptimizer_rs::codec;
use meshoptimizer_rs::{Error, Workspace};
use serde::Deserialize;
use serde_json::{Value, json};

use super::unpacked::{Allowance, Unpacked, take_extension, typed};
use crate::import::{Cause, guarded};

/// The second adds a codec version and a filter to the first, so one decoder reads both.
pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

/// Takes the source from each buffer that is only for readers with no decoder, since its file may not be there.
pub(super) fn forget_fallbacks(json: &mut Value) {
    for buffer in json.get_mut("buffers").and_then(Value::as_array_mut).into_iter().flatten() {
        for name in EXTENSIONS {
            if take_extension(buffer, name).is_some_and(|extension| extension["fallback"] == true) {
                buffer.as_object_mut().map(|buffer| buffer.shift_remove("uri"));
            }
        }
    }
}

/// Points each compressed view at a new buffer with its decoded bytes.
pub(super) fn decode(unpacked: &mut Unpacked, allowance: &mut Allowance) -> Result<(), Cause> {
    let views = unpacked.list("bufferViews").iter();
    let streams = views.filter_map(|view| EXTENSIONS.iter().rev().find_map(|&name| view["extensions"].get(name)));
    for stream in streams.filter_map(|stream| typed::<Stream>(stream).ok()) {
        let bytes = stream.count.saturating_mul(stream.byte_stride);
        allowance.take(bytes).map_err(|cause| format!("its meshopt data: {cause}"))?;
    }
    for index in 0..unpacked.list("bufferViews").len() {
        let view = &mut unpacked.json["bufferViews"][index];
        let [older, newer] = EXTENSIONS.map(|name| take_extension(view, name));
        let Some(extension) = newer.or(older) else { continue };
        let decoded = typed::<Stream>(&extension).and_then(|stream| {
            let source = unpacked.bytes(&extension)?;
            guarded(|| stream.decode(source))
        });
        let bytes = decoded.map_err(|cause| format!("the meshopt data of buffer view {index}: {cause}"))?;
        let (length, buffer) = (bytes.len(), unpacked.add_buffer(bytes));
        let view = &mut unpacked.json["bufferViews"][index];
        (view["buffer"], view["byteOffset"], view["byteLength"]) = (json!(buffer), json!(0), json!(length));
    }
    Ok(())
}

impl Stream {
    fn decode(&self, source: &[u8]) -> Result<Vec<u8>, Cause> {
        let (count, stride, workspace) = (self.count, self.byte_stride, &mut Workspace::default());
        let explain = |error: Error| match error {
            Error::InvalidStream => "it is damaged or cut short".to_owned(),
            _ => format!("{count} elements of {stride} bytes cannot be decoded: {error}"),
        };
        let decode = match self.mode.as_str() {
            "ATTRIBUTES" => codec::decode_vertex_buffer,
            "TRIANGLES" => codec::decode_index_buffer,
            "INDICES" => codec::decode_index_sequence,
            mode => return Err(format!("`{mode}` is not a mode")),
        };
        let mut bytes = decode(count, stride, source, workspace).map_err(explain)?;
        let filter = match self.filter.as_deref() {
            None | Some("NONE") => return Ok(bytes),
            Some("OCTAHEDRAL") => codec::decode_filter_oct,
            Some("QUATERNION") => codec::decode_filter_quat,
            Some("EXPONENTIAL") => codec::decode_filter_exp,
            Some("COLOR") => codec::decode_filter_color,
            Some(filter) => return Err(format!("`{filter}` is not a filter")),
        };
        filter(&mut bytes, count, stride, workspace).map_err(explain)?;
        Ok(bytes)
    }
}

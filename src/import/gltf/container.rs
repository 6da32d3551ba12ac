//! GLB framing, and the bytes behind buffers and URIs.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::schema::Buffer;
use crate::files;
use crate::import::Cause;
use crate::import::reader::{Reader, check_length, is_relative};

const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The JSON of a GLB or a glTF file, and the binary chunk if there is one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Cause> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err("the file is cut short within its header".into());
    };
    if version != 2 {
        return Err(format!("it is a version {version} GLB, and only version 2 is supported"));
    }
    if length > bytes.len() {
        return Err(format!("the file is cut short: it has {} of its {length} bytes", bytes.len()));
    }
    let mut rest = bytes.get(HEADER_BYTES..length).unwrap_or_default();
    let (mut json, mut binary) = (None, None);
    while let Some((header, body)) = rest.split_at_checked(CHUNK_HEADER_BYTES) {
        let split = word(header, 0).and_then(|length| body.split_at_checked(length));
        let (chunk, after) = split.ok_or("a chunk runs past the end of the file")?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or("it has no JSON chunk")?, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Each buffer's bytes. One with no source, as a compression extension's fallback has none, is empty.
pub(super) fn buffers(stated: &[Buffer], binary: Option<&[u8]>, reader: &mut Reader) -> Result<Vec<Vec<u8>>, Cause> {
    let mut buffers = Vec::new();
    for (index, buffer) in stated.iter().enumerate() {
        let bytes = match (&buffer.uri, binary) {
            (Some(uri), _) => fetch(uri, reader).map_err(|cause| format!("buffer {index}: {cause}"))?,
            (None, Some(binary)) if index == 0 => binary.to_vec(),
            (None, _) => {
                buffers.push(Vec::new());
                continue;
            }
        };
        if bytes.len() < buffer.byte_length {
            let (has, needs) = (bytes.len(), buffer.byte_length);
            return Err(format!("buffer {index} is cut short: it has {has} of its {needs} bytes"));
        }
        buffers.push(bytes);
    }
    Ok(buffers)
}

/// The bytes of a data URI or of a file named relative to the model.
pub(super) fn fetch(uri: &str, reader: &mut Reader) -> Result<Vec<u8>, Cause> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (header, body) = data.split_once(',').ok_or("its data URI has no data")?;
        if !header.ends_with(";base64") {
            return Ok(percent_decode_str(body).collect());
        }
        let decoded = STANDARD_NO_PAD.decode(body.trim_end_matches('='));
        return decoded.map_err(|error| format!("its data URI is not base64: {error}"));
    }
    check_length(uri)?;
    let name = percent_decode_str(uri).decode_utf8_lossy();
    if !is_relative(&name) {
        return Err(format!("`{uri}` is not a relative path, and nothing else is fetched"));
    }
    reader.read(&files::resolve(reader.folder(), &name))
}

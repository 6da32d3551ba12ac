//! Image files, as glTF can hold them.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, ImageReader};

use super::Cause;
use crate::mesh::Image;

/// The media type of an image that glTF can hold, by its first bytes.
pub(super) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', ..] => Some("image/ktx2"),
        _ => None,
    }
}

/// `image` as the bytes of a PNG file.
pub(super) fn png(image: &DynamicImage) -> Result<Vec<u8>, Cause> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}

/// An image file as core glTF can hold it: its media type and its bytes. Other kinds become PNG.
pub(super) fn core(bytes: Vec<u8>) -> Result<(&'static str, Vec<u8>), Cause> {
    match media_type(&bytes) {
        Some(core @ ("image/png" | "image/jpeg")) => Ok((core, bytes)),
        _ => Ok(("image/png", png(&decode(&bytes)?)?)),
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, Cause> {
    // A TGA does not start with any mark.
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format.unwrap_or(ImageFormat::Tga));
    reader.limits(Image::limits());
    reader.decode().map_err(|error| match format {
        Some(_) => error.to_string(),
        None => "it is not a PNG, JPEG, WebP, TGA or BMP image of a size that can be read".into(),
    })
}

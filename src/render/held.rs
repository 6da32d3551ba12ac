//! Pictures that wait for their page, and the page as a PNG. Neither is ever whole in memory for a large cast.

use std::io::{Cursor, Write};

use glam::UVec2;
use image::{ImageFormat, RgbImage};

use super::page::Pictures;
use crate::diag::{Error, Result};

pub(super) enum Held {
    Plain(Pictures),
    /// A PNG for each view, and the legend.
    Packed(Vec<Vec<u8>>, Option<String>),
}

impl Held {
    pub fn packed(Pictures { views, legend }: Pictures) -> Result<Self> {
        let pack = |view: RgbImage| {
            let mut bytes = png(view.dimensions().into(), [Ok(view)].into_iter())?;
            bytes.shrink_to_fit();
            Ok(bytes)
        };
        Ok(Self::Packed(views.into_iter().map(pack).collect::<Result<_>>()?, legend))
    }

    pub fn unpacked(self) -> Result<Pictures> {
        let unpack =
            |bytes: Vec<u8>| image::load(Cursor::new(bytes), ImageFormat::Png).map_err(failure).map(Into::into);
        match self {
            Self::Plain(pictures) => Ok(pictures),
            Self::Packed(views, legend) => {
                Ok(Pictures { views: views.into_iter().map(unpack).collect::<Result<_>>()?, legend })
            }
        }
    }
}

/// The PNG of a picture of some `size`, from bands of its rows.
pub(super) fn png(size: UVec2, bands: impl Iterator<Item = Result<RgbImage>>) -> Result<Vec<u8>> {
    /// Each chunk costs twelve bytes.
    const CHUNK_BYTES: usize = 1 << 16;

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(failure)?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES).map_err(failure)?;
    for band in bands {
        stream.write_all(&band?).map_err(failure)?;
    }
    stream.finish().and_then(|()| writer.finish()).map_err(failure)?;
    Ok(bytes)
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot encode the picture: {cause}"))
}

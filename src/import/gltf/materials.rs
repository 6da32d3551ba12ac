//! Materials and images. Each material is kept whole, beside the little of it that our renderer uses.

use std::cell::LazyCell;

use glam::Vec4;
use image::{DynamicImage, Rgb, RgbImage};
use serde_json::Value;

use super::accessor::Decoder;
use super::container::fetch;
use super::schema::{self, Document, item};
use crate::import::Cause;
use crate::import::images;
use crate::import::reader::Reader;
use crate::mesh::{Alpha, Image, Material, Model, color_terms};

/// Fills in `model`'s images, textures, samplers and materials, each at the index that it has in the file.
pub(super) fn read(decoder: &Decoder, reader: &mut Reader, model: &mut Model) -> Result<(), Cause> {
    let document = decoder.document;
    let mut missing = vec![false; document.images.len()];
    let views = document.images.iter().filter_map(|image| decoder.view(image.buffer_view?).ok());
    reader.repeat(views.map(<[u8]>::len).sum::<usize>().saturating_sub(decoder.stored_bytes()))?;
    let blank = LazyCell::new(blank_image);
    for (index, image) in document.images.iter().enumerate() {
        model.images.push(match read_image(image, decoder, reader) {
            Ok(image) => image,
            Err(cause) => {
                reader.warn(format!("image {index} is left out: {cause}"));
                missing[index] = true;
                blank.clone()?
            }
        });
    }
    let mut usable = Vec::new();
    for texture in &document.textures {
        if let Some(sampler) = index_at(texture, "sampler")? {
            item(&document.samplers, sampler, "sampler")?;
        }
        let images = images_of(texture, document)?;
        usable.push(images.into_iter().find(|&image| !missing[image]));
    }
    for (index, definition) in document.materials.iter().enumerate() {
        if !definition.is_object() {
            return Err(format!("material {index} is not an object"));
        }
        let mut definition = definition.clone();
        drop_unusable_textures(&mut definition, &usable).map_err(|cause| format!("material {index}: {cause}"))?;
        model.materials.push(summarise(definition, &usable));
    }
    model.carried.textures.clone_from(&document.textures);
    model.carried.samplers.clone_from(&document.samplers);
    Ok(())
}

fn read_image(image: &schema::Image, decoder: &Decoder, reader: &mut Reader) -> Result<Image, Cause> {
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => decoder.view(view)?.to_vec(),
        (None, Some(uri)) => fetch(uri, reader)?,
        (None, None) => return Err("it has no source".into()),
    };
    // An extension may add a kind of image that we cannot recognise, and then the file's word is taken.
    let stated = image.mime_type.as_deref().filter(|stated| !matches!(*stated, "image/png" | "image/jpeg"));
    let mime_type = images::media_type(&bytes).or(stated).ok_or("it is not a PNG, JPEG, WebP or KTX2 image")?;
    Ok(Image { mime_type: mime_type.into(), bytes: bytes.into() })
}

/// Holds the place of an image that cannot be read, so that the later ones keep their indices.
fn blank_image() -> Result<Image, Cause> {
    let white = DynamicImage::from(RgbImage::from_pixel(1, 1, Rgb([255; 3])));
    Ok(Image { mime_type: "image/png".into(), bytes: images::png(&white)?.into() })
}

fn index_at(object: &Value, key: &str) -> Result<Option<usize>, Cause> {
    let index = |value: &Value| value.as_u64().map(|index| index as usize).ok_or(format!("`{key}` is not an index"));
    object.get(key).map(index).transpose()
}

/// A texture's own image, then those that its extensions offer instead.
fn images_of(texture: &Value, document: &Document) -> Result<Vec<usize>, Cause> {
    let extensions = texture["extensions"].as_object().into_iter().flat_map(|extensions| extensions.values());
    let mut images = Vec::new();
    for holder in std::iter::once(texture).chain(extensions) {
        if let Some(image) = index_at(holder, "source")? {
            item(&document.images, image, "image")?;
            images.push(image);
        }
    }
    Ok(images)
}

/// Core glTF and its extensions all give a reference to a texture a key that ends in `Texture`.
fn drop_unusable_textures(value: &mut Value, usable: &[Option<usize>]) -> Result<(), Cause> {
    let Value::Object(object) = value else { return Ok(()) };
    let mut dropped = Vec::new();
    for (key, value) in object.iter_mut().filter(|(key, _)| *key != "extras") {
        if !key.ends_with("Texture") {
            drop_unusable_textures(value, usable)?;
        } else if let Some(texture) = index_at(value, "index")?
            && item(usable, texture, "texture")?.is_none()
        {
            dropped.push(key.clone());
        }
    }
    object.retain(|key, _| !dropped.contains(key));
    Ok(())
}

fn summarise(definition: Value, images: &[Option<usize>]) -> Material {
    let number = |value: &Value, default: f32| value.as_f64().map_or(default, |number| number.clamp(0.0, 1.0) as f32);
    let pbr = &definition["pbrMetallicRoughness"];
    let (color, texture) = color_terms(&definition);
    let texture = texture["index"].as_u64();
    Material {
        name: definition["name"].as_str().unwrap_or_default().into(),
        color: Vec4::from_array(std::array::from_fn(|channel| number(&color[channel], 1.0))),
        color_image: texture.and_then(|texture| *images.get(texture as usize)?),
        alpha: match definition["alphaMode"].as_str() {
            Some("BLEND") => Alpha::Blend,
            Some("MASK") => Alpha::Mask(number(&definition["alphaCutoff"], 0.5)),
            _ => Alpha::Opaque,
        },
        roughness: number(&pbr["roughnessFactor"], 1.0),
        definition: Some(definition),
    }
}

//! FBX materials as glTF ones, with the textures that the file embeds or that lie near it.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec4};
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use serde_json::{Value, json};
use ufbx::{Material, MaterialMap, Mesh, Texture, WrapMode};

use super::Converter;
use crate::files;
use crate::import::Cause;
use crate::import::images;
use crate::import::reader::Reader;

/// The colour of a material that states none, or whose texture is missing.
const GREY: f32 = 0.8;

/// What has been added to the document.
#[derive(Default)]
pub(super) struct Materials {
    /// By the material's number in the file, and whether its mesh has UVs.
    added: HashMap<(u32, bool), usize>,
    /// By the numbers of the files of its colour and of its opacity. `None` if it cannot be read.
    images: HashMap<(Option<u32>, Option<u32>), Option<usize>>,
    /// The numbers of the files that cannot be read.
    missing: HashSet<u32>,
}

impl Converter<'_> {
    /// The index of `material` in the document, for use on `mesh`.
    pub(super) fn add_material(&mut self, material: &Material, mesh: &Mesh) -> usize {
        let key = (material.element.typed_id, mesh.vertex_uv.exists);
        if let Some(&index) = self.materials.added.get(&key) {
            return index;
        }
        let (pbr, fbx) = (&material.pbr, &material.fbx);
        let file = |map| file_of(map).filter(|_| mesh.vertex_uv.exists);
        let (color_file, opacity_file) = (file(&pbr.base_color), file(&pbr.opacity).or(file(&fbx.transparency_color)));
        let opacity_file = opacity_file.or(file(&fbx.transparency_factor));
        let base = self.add_texture(color_file, opacity_file, mesh);

        // A texture replaces the colour, which exporters leave at anything, even black.
        let color = match rgb(&pbr.base_color) {
            _ if color_file.is_some_and(|file| !self.materials.missing.contains(&file.file_index)) => Vec3::ONE,
            Some(color) if color_file.is_none() => color * number(&pbr.base_factor).unwrap_or(1.0),
            _ => Vec3::splat(GREY),
        };
        let opacity = if opacity_file.is_some() { 1.0 } else { opacity(material) };
        let name: &str = &material.element.name;
        let mut item = json!({ "name": name, "pbrMetallicRoughness": {
            "baseColorFactor": color.extend(opacity).clamp(Vec4::ZERO, Vec4::ONE),
            "metallicFactor": number(&pbr.metalness).filter(|_| pbr.metalness.texture.is_none()).unwrap_or(0.0),
            "roughnessFactor": number(&pbr.roughness).unwrap_or(1.0),
        }});
        if let Some(texture) = base {
            item["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        }
        if opacity < 1.0 || opacity_file.is_some() {
            (item["alphaMode"], item["doubleSided"]) = (json!("BLEND"), json!(true));
        }
        let is_lost = |file: &&Texture| self.materials.missing.contains(&file.file_index);
        for (slot, file) in [("color", color_file), ("opacity", opacity_file)] {
            if let Some(file) = file.filter(is_lost) {
                item["extras"]["missingTextures"][slot] = json!(file_name(file));
            }
        }
        let others = [
            ("normalTexture", &pbr.normal_map),
            ("occlusionTexture", &pbr.ambient_occlusion),
            ("emissiveTexture", &pbr.emission_color),
        ];
        for (slot, map) in others {
            // A bump map holds heights, and glTF would take them for directions.
            let is_bump = slot == "normalTexture" && fbx.normal_map.texture.is_none() && fbx.bump.texture.is_some();
            if let Some(texture) = self.add_texture(file(map).filter(|_| !is_bump), None, mesh) {
                item[slot] = texture;
            }
        }
        let glow = if item["emissiveTexture"].is_null() { rgb(&pbr.emission_color) } else { Some(Vec3::ONE) };
        let glow = glow.unwrap_or_default() * number(&pbr.emission_factor).unwrap_or(1.0);
        if glow != Vec3::ZERO {
            item["emissiveFactor"] = json!(glow);
        }
        let index = self.document.push("materials", item);
        self.materials.added.insert(key, index);
        index
    }

    /// A reference to a new texture with the colours of one file and the opacity of another, if either can be read.
    fn add_texture(&mut self, color: Option<&Texture>, opacity: Option<&Texture>, mesh: &Mesh) -> Option<Value> {
        let texture = color.or(opacity)?;
        let key = (color.map(|file| file.file_index), opacity.map(|file| file.file_index));
        if !self.materials.images.contains_key(&key) {
            let image = self.add_image(color, opacity.filter(|_| key.0 != key.1));
            self.materials.images.insert(key, image);
        }
        let mut item = json!({ "source": self.materials.images[&key]? });
        let wraps = [texture.wrap_u, texture.wrap_v].map(|wrap| if wrap == WrapMode::Clamp { 33071 } else { 10497 });
        if wraps != [10497; 2] {
            item["sampler"] = json!(self.document.push("samplers", json!({ "wrapS": wraps[0], "wrapT": wraps[1] })));
        }
        let mut reference = json!({ "index": self.document.push("textures", item) });
        let mut sets = mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists);
        if let Some(set @ 1..) = sets.position(|set| *set.name == *texture.uv_set) {
            reference["texCoord"] = json!(set);
        }
        if texture.has_uv_transform {
            // V runs up in FBX and down in glTF.
            let ufbx::Transform { translation, scale, rotation } = texture.uv_transform;
            let angle = 2.0 * rotation.z.atan2(rotation.w);
            let offset = [translation.x - scale.y * angle.sin(), 1.0 - translation.y - scale.y * angle.cos()];
            let transform = json!({ "offset": offset, "rotation": angle, "scale": [scale.x, scale.y] });
            reference["extensions"] = json!({ "KHR_texture_transform": transform });
            self.document.json["extensionsUsed"] = json!(["KHR_texture_transform"]);
        }
        Some(reference)
    }

    fn add_image(&mut self, color: Option<&Texture>, opacity: Option<&Texture>) -> Option<usize> {
        let [color, opacity] = [color, opacity].map(|texture| {
            let texture = texture?;
            let image = fetch(texture, self.reader).inspect_err(|cause| {
                self.materials.missing.insert(texture.file_index);
                self.reader.warn(format!("the texture `{}` is left out: {cause}", file_name(texture)));
            });
            image.ok()
        });
        let merged = opacity.and_then(|(_, opacity)| {
            let merged = merge(color.as_ref().map(|(_, bytes)| bytes.as_slice()), &opacity);
            merged.map_err(|cause| self.reader.warn(format!("an opacity texture is left out: {cause}"))).ok()
        });
        let (mime_type, bytes) = merged.map(|bytes| ("image/png", bytes)).or(color)?;
        let view = self.document.add_view(bytes, json!({}));
        Some(self.document.push("images", json!({ "bufferView": view, "mimeType": mime_type })))
    }
}

/// The image file behind a map, through any layers and shader nodes.
fn file_of(map: &MaterialMap) -> Option<&Texture> {
    map.texture.as_ref()?.file_textures.first().map(|texture| &**texture).filter(|texture| texture.has_file)
}

fn number(map: &MaterialMap) -> Option<f32> {
    Some(map.value_vec4.x as f32).filter(|number| map.has_value && number.is_finite()).map(|n| n.clamp(0.0, 1.0))
}

fn rgb(map: &MaterialMap) -> Option<Vec3> {
    let color = Vec3::from([map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|number| number as f32));
    (map.has_value && color.is_finite()).then(|| color.clamp(Vec3::ZERO, Vec3::ONE))
}

/// Exporters disagree on what the transparency's colour and factor mean, so `Opacity`, which most add, comes first.
fn opacity(material: &Material) -> f32 {
    let stated = ufbx::find_prop(&material.element.props, "Opacity").map(|prop| prop.value_vec4.x as f32);
    let filter = rgb(&material.fbx.transparency_color).map_or(1.0, |color| color.element_sum() / 3.0);
    let from_filter = 1.0 - filter * number(&material.fbx.transparency_factor).unwrap_or(0.0);
    let stated = number(&material.pbr.opacity).or(stated.filter(|opacity| opacity.is_finite()));
    // A material that is wholly clear by those two alone is an exporter's default, not glass.
    stated.unwrap_or(if from_filter > 0.0 { from_filter } else { 1.0 })
}

fn file_name(texture: &Texture) -> &str {
    let path = if texture.relative_filename.is_empty() { &texture.filename } else { &texture.relative_filename };
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// A texture's image: embedded, where the file says, or by its name in the folders that exporters use.
fn fetch(texture: &Texture, reader: &mut Reader) -> Result<(&'static str, Vec<u8>), Cause> {
    if !texture.content.is_empty() {
        return images::core(texture.content.to_vec());
    }
    let (folder, name) = (reader.folder().to_owned(), file_name(texture));
    let unpacked = reader.files[0].with_extension("fbm");
    let beside = ["textures", "../textures"].map(|other| files::resolve(&folder, other));
    let near = [unpacked].into_iter().chain(beside).map(|near| files::resolve(&near, name)).find(|path| path.is_file());
    let stated =
        reader.locate(&folder, &texture.relative_filename).or_else(|cause| reader.locate(&folder, name).or(Err(cause)));
    images::core(reader.read(&stated.or_else(|cause| near.ok_or(cause))?)?)
}

/// A PNG of `color`, or of white, whose alpha is that of `opacity`, or its brightness if it has none.
fn merge(color: Option<&[u8]>, opacity: &[u8]) -> Result<Vec<u8>, Cause> {
    let mask = images::decode(opacity)?.into_luma_alpha8();
    let channel = usize::from(mask.pixels().any(|pixel| pixel[1] < u8::MAX));
    let mut merged = match color {
        Some(color) => images::decode(color)?.into_rgba8(),
        None => RgbaImage::from_pixel(mask.width(), mask.height(), Rgba([u8::MAX; 4])),
    };
    let mask = imageops::resize(&mask, merged.width(), merged.height(), imageops::Triangle);
    merged.pixels_mut().zip(mask.pixels()).for_each(|(pixel, mask)| pixel[3] = mask[channel]);
    images::png(&DynamicImage::from(merged))
}

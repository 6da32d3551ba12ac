//! MTL material libraries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::text::{numbers, statements};
use crate::files::decode;
use crate::import::reader::Reader;
use crate::import::{Cause, images};
use crate::mesh::{Alpha, Image, Material, Model};

/// What MTL means when it states no `Kd`.
const DEFAULT_GREY: f32 = 0.8;
/// The greatest `Ns`. Blender writes `1000 * (1 - roughness)^2`, which we invert.
const SHARPEST_HIGHLIGHT: f32 = 1000.0;
/// The illumination model with which Maya writes transparency as `Tf`.
const MAYA_GLASS: f32 = 4.0;

/// A material as its library states it.
#[derive(Default)]
struct Entry {
    folder: PathBuf,
    diffuse: Option<Vec3>,
    diffuse_map: Option<String>,
    alpha_map: Option<String>,
    other_maps: Vec<String>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    filter: Option<Vec3>,
    shininess: Option<f32>,
    illumination: Option<f32>,
}

/// Gives `model` a material for each of `names`, from the `libraries`. What cannot be read is only a warning.
pub(super) fn read(libraries: &[String], names: &[String], reader: &mut Reader, model: &mut Model) {
    let mut entries = HashMap::new();
    let mut all_read = true;
    let folder = reader.folder().to_owned();
    let is_library = |name: &str| name.to_lowercase().ends_with(".mtl");
    for line in libraries {
        // The line is one name with spaces in it, or several names.
        let several = reader.locate(&folder, line).is_err() && line.split_whitespace().all(is_library);
        for name in if several { line.split_whitespace().collect() } else { vec![line.as_str()] } {
            if let Err(cause) = reader.locate(&folder, name).and_then(|path| parse(&path, reader, &mut entries)) {
                reader.warn(format!("the materials in `{name}` are left plain: {cause}"));
                all_read = false;
            }
        }
    }
    let mut known = HashMap::new();
    for name in names {
        if all_read && !libraries.is_empty() && !entries.contains_key(name) {
            reader.warn(format!("no library has the material `{name}`, so it is left plain"));
        }
        let entry = entries.remove(name).unwrap_or_default();
        let color_image = entry.diffuse_map.as_ref().and_then(|map| {
            let image = reader.locate(&entry.folder, map).and_then(|path| add_image(path, &mut known, reader, model));
            image.map_err(|cause| reader.warn(format!("the texture `{map}` is left out: {cause}"))).ok()
        });
        let lost = entry.alpha_map.iter().filter(|&map| Some(map) != entry.diffuse_map.as_ref());
        model.carried.left_out.extend(lost.chain(&entry.other_maps).map(|map| format!("the texture `{map}`")));
        model.materials.push(entry.material(name, color_image));
    }
}

impl Entry {
    fn material(&self, name: &str, color_image: Option<usize>) -> Material {
        let maya = self.filter.filter(|_| self.illumination == Some(MAYA_GLASS)).map(|f| f.element_sum() / 3.0);
        let opacity = self.dissolve.or(self.transparency.map(|t| 1.0 - t)).or(maya).unwrap_or(1.0).clamp(0.0, 1.0);
        // Exporters write any `Kd` beside a texture, Maya even black, and mean the texture to replace it.
        let color = match (color_image, self.diffuse) {
            (Some(_), _) => Vec3::ONE,
            (None, Some(color)) if color != Vec3::ZERO || self.diffuse_map.is_none() => color,
            _ => Vec3::splat(DEFAULT_GREY),
        };
        let cut_out = color_image.is_some() && self.alpha_map == self.diffuse_map;
        Material {
            name: name.into(),
            color: color.clamp(Vec3::ZERO, Vec3::ONE).extend(opacity),
            color_image,
            alpha: if opacity < 1.0 || cut_out { Alpha::Blend } else { Alpha::Opaque },
            roughness: self.shininess.map_or(1.0, |ns| 1.0 - (ns / SHARPEST_HIGHLIGHT).clamp(0.0, 1.0).sqrt()),
            definition: None,
        }
    }

    fn set(&mut self, keyword: &str, rest: &str) -> Result<(), Cause> {
        let last = || numbers::<1>(rest.trim_start_matches("-halo"), 1).map(|([number], _)| Some(number));
        let color =
            || numbers::<3>(rest, 1).map(|(c, count)| Some(if count == 3 { c.into() } else { Vec3::splat(c[0]) }));
        match keyword {
            "kd" | "tf" if rest.starts_with("spectral") || rest.starts_with("xyz") => {}
            "kd" => self.diffuse = color()?,
            "tf" => self.filter = color()?,
            "d" => self.dissolve = last()?,
            "tr" => self.transparency = last()?,
            "ns" => self.shininess = last()?,
            "illum" => self.illumination = last()?,
            "map_kd" => self.diffuse_map = Some(map_name(rest).into()),
            "map_d" => self.alpha_map = Some(map_name(rest).into()),
            "bump" | "norm" | "disp" => self.other_maps.push(map_name(rest).into()),
            _ if keyword.starts_with("map_") => self.other_maps.push(map_name(rest).into()),
            _ => {}
        }
        Ok(())
    }
}

fn parse(path: &Path, reader: &mut Reader, entries: &mut HashMap<String, Entry>) -> Result<(), Cause> {
    if reader.has_read(path) {
        return Ok(());
    }
    let mut current = String::new();
    statements(&decode(&reader.read(path)?), |keyword, rest| {
        if keyword == "newmtl" {
            current = rest.into();
            let folder = path.parent().unwrap_or(Path::new("")).to_owned();
            entries.insert(current.clone(), Entry { folder, ..Entry::default() });
        }
        entries.get_mut(&current).map_or(Ok(()), |entry| entry.set(keyword, rest))
    })
}

/// The file name of a texture statement, which follows options such as `-s 1 1 1` and may have spaces in it.
fn map_name(mut rest: &str) -> &str {
    let mut in_options = false;
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let is_value = word.parse::<f32>().is_ok() || word.len() == 1 || word == "on" || word == "off";
        if !(word.starts_with('-') || in_options && is_value) {
            break;
        }
        (in_options, rest) = (true, after.trim_start());
    }
    rest.trim_matches('"')
}

fn add_image(
    path: PathBuf,
    known: &mut HashMap<PathBuf, usize>,
    reader: &mut Reader,
    model: &mut Model,
) -> Result<usize, Cause> {
    if let Some(&index) = known.get(&path) {
        return Ok(index);
    }
    let (mime_type, bytes) = images::core(reader.read(&path)?)?;
    known.insert(path, model.images.len());
    model.images.push(Image { mime_type: mime_type.into(), bytes: bytes.into() });
    Ok(model.images.len() - 1)
}

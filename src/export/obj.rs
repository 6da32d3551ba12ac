//! A model as OBJ and MTL, with its `v` lines in the order of the source file, so that it can be sculpted.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use crate::import::unique_name;
use crate::mesh::{Alpha, Model};

/// The inverse of how we read `Ns`, which is how Blender writes it.
const SHARPEST_HIGHLIGHT: f32 = 1000.0;

/// The OBJ for `path`, and beside it an MTL and textures if the model has any.
pub(crate) fn obj_files(model: &Model, path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    // A space would make `mtllib` name two files.
    let stem = word(&path.file_stem().unwrap_or_default().to_string_lossy());
    let mut names: Vec<String> = Vec::new();
    for material in &model.materials {
        let name = if material.name.is_empty() { "material".into() } else { line(&material.name) };
        names.push(unique_name(&name, |name| names.iter().any(|other| other == name)));
    }
    let image_name = |image: usize| {
        let extension = model.images[image].mime_type.trim_start_matches("image/");
        ["png", "jpeg", "webp"].contains(&extension).then(|| format!("{stem}_{image}.{extension}"))
    };
    let library = format!("{stem}.mtl");

    let mut files = vec![(path.to_owned(), text(|out| write_obj(out, model, &library, &names)))];
    if !names.is_empty() {
        files.push((path.with_file_name(library), text(|out| write_mtl(out, model, &names, image_name))));
    }
    for (index, image) in model.images.iter().enumerate() {
        let used = model.materials.iter().any(|material| material.color_image == Some(index));
        files.extend(image_name(index).filter(|_| used).map(|name| (path.with_file_name(name), image.bytes.to_vec())));
    }
    files
}

fn text(write: impl FnOnce(&mut String) -> fmt::Result) -> Vec<u8> {
    let mut out = String::new();
    // Writing to a string cannot fail.
    _ = write(&mut out);
    out.into_bytes()
}

fn write_obj(out: &mut String, model: &Model, library: &str, materials: &[String]) -> fmt::Result {
    writeln!(out, "# Written by rigsmith. Keep the order of the v lines to use this file as a sculpt.")?;
    if !materials.is_empty() {
        writeln!(out, "mtllib {library}")?;
    }
    // A source vertex that no face uses has no place of its own, so it is put where it disturbs no bounds.
    let mut points = vec![model.positions.first().copied().unwrap_or_default(); model.source_count];
    for (&source, &position) in model.source_vertex.iter().zip(&model.positions).rev() {
        points[source as usize] = position;
    }
    points.iter().try_for_each(|p| writeln!(out, "v {} {} {}", p.x, p.y, p.z))?;
    if model.pieces.iter().any(|piece| piece.has_uvs) {
        model.color_uvs().iter().try_for_each(|uv| writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y))?;
    }
    model.normals.iter().try_for_each(|n| writeln!(out, "vn {:.5} {:.5} {:.5}", n.x, n.y, n.z))?;

    // Groups, since importers split objects into meshes and renumber their vertices. A material stays in force, so
    // the pieces without one go first.
    let (plain, coloured): (Vec<_>, Vec<_>) = model.pieces.iter().partition(|piece| piece.material.is_none());
    for piece in plain.into_iter().chain(coloured) {
        let material = piece.material.map(|material| &materials[material]);
        writeln!(out, "g {}", piece.names.first().or(material).map_or("default".into(), |name| word(name)))?;
        if let Some(material) = material {
            writeln!(out, "usemtl {material}")?;
        }
        for triangle in &model.triangles[piece.triangles.clone()] {
            out.push('f');
            for &vertex in triangle {
                let (point, own) = (model.source_vertex[vertex as usize] + 1, vertex + 1);
                if piece.has_uvs { write!(out, " {point}/{own}/{own}")? } else { write!(out, " {point}//{own}")? }
            }
            out.push('\n');
        }
    }
    Ok(())
}

fn write_mtl(
    out: &mut String,
    model: &Model,
    names: &[String],
    image_name: impl Fn(usize) -> Option<String>,
) -> fmt::Result {
    for (material, name) in model.materials.iter().zip(names) {
        let color = material.color;
        writeln!(out, "newmtl {name}\nKd {} {} {}", color.x, color.y, color.z)?;
        writeln!(out, "Ns {:.1}", SHARPEST_HIGHLIGHT * (1.0 - material.roughness).powi(2))?;
        let see_through = material.alpha != Alpha::Opaque;
        if see_through {
            writeln!(out, "d {}", color.w)?;
        }
        if let Some(image) = material.color_image.and_then(&image_name) {
            writeln!(out, "map_Kd {image}")?;
            if see_through {
                writeln!(out, "map_d {image}")?;
            }
        }
        out.push('\n');
    }
    Ok(())
}

/// A name from a file, with nothing in it that would end or continue a line.
fn line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || c == '\\', "_")
}

fn word(name: &str) -> String {
    line(name).replace(char::is_whitespace, "_")
}

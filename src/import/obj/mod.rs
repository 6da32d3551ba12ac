//! Wavefront OBJ with MTL. Each vertex remembers its `v` line, so that sculpts of the file can be matched to it.

mod mtl;
mod parse;
#[cfg(test)]
mod tests;
mod text;

use glam::{Vec2, Vec3, Vec4};
use indexmap::IndexSet;

use super::reader::Reader;
use super::{Cause, MOST_VERTICES};
use crate::files;
use crate::mesh::{Model, Piece, smooth_normals};
pub(super) use parse::{Corner, Heading, Obj};

pub(super) fn read(bytes: &[u8], reader: &mut Reader) -> Result<Model, Cause> {
    let obj = Obj::parse(&files::decode(bytes))?;
    if obj.triangles.is_empty() {
        return Err(if bytes.contains(&0) { "it has no faces, or is not UTF-8 text" } else { "it has no faces" }.into());
    }
    if obj.has_lines {
        reader.warn("points, lines and curves are left out");
    }
    let mut model = Model::default();
    let [libraries, names] = [&obj.libraries, &obj.materials].map(|set| set.iter().cloned().collect::<Vec<_>>());
    mtl::read(&libraries, &names, reader, &mut model);
    assemble(&obj, model)
}

/// Adds the faces of `obj` to a `model` that has only their materials so far.
pub(super) fn assemble(obj: &Obj, mut model: Model) -> Result<Model, Cause> {
    model.source_count = obj.points.len();
    model.set_polygons(&Vec::from_iter(obj.polygons.values().flatten().copied()));
    let on_points: Vec<[u32; 3]> = obj.triangles.values().flatten().map(|t| t.map(|corner| corner.point)).collect();
    let smooth = smooth_normals(&obj.points, &on_points);
    let colors = linear_colors(&obj.colors);
    for (heading, triangles) in &obj.triangles {
        let mut corners = triangles.as_flattened().to_vec();
        corners.sort_unstable();
        corners.dedup();
        let (first, first_triangle) = (model.positions.len(), model.triangles.len());
        if first + corners.len() > MOST_VERTICES {
            return Err(format!("split at its seams, it has more than {MOST_VERTICES} vertices"));
        }
        for &Corner { point, uv, normal } in &corners {
            let authored = normal.map(|normal| obj.normals[normal as usize]).filter(|&normal| normal != Vec3::ZERO);
            model.source_vertex.push(point);
            model.positions.push(obj.points[point as usize]);
            model.normals.push(authored.unwrap_or_else(|| smooth[point as usize].normalize_or(Vec3::Z)));
            model.uvs.push(uv.map_or(Vec2::ZERO, |uv| obj.uvs[uv as usize]));
            model.colors.push(colors[point as usize]);
        }
        let vertex = |corner: Corner| (first + corners.partition_point(|&other| other < corner)) as u32;
        model.triangles.extend(triangles.iter().map(|triangle| triangle.map(vertex)));
        // glTF allows no texture on a primitive without UVs.
        let textured = heading.material.is_some_and(|material| model.materials[material].color_image.is_some());
        model.pieces.push(Piece {
            names: names_of(heading),
            vertices: first..model.positions.len(),
            triangles: first_triangle..model.triangles.len(),
            material: heading.material,
            has_uvs: textured || corners.iter().any(|corner| corner.uv.is_some()),
            has_colors: corners.iter().any(|corner| obj.colors[corner.point as usize].is_some()),
            ..Piece::default()
        });
    }
    Ok(model)
}

/// The `v` lines, in order. Nothing else in the file is looked at.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<Vec3>, Cause> {
    let mut obj = Obj::default();
    text::statements(&files::decode(bytes), |keyword, rest| if keyword == "v" { obj.add_point(rest) } else { Ok(()) })?;
    if obj.points.is_empty() { Err("it has no `v` lines".into()) } else { Ok(obj.points) }
}

/// A `g` line is one name with spaces in it, or several groups, so it answers to both.
fn names_of(Heading { object, group, .. }: &Heading) -> Vec<String> {
    let names: IndexSet<&str> = [object.as_str(), group].into_iter().chain(group.split_whitespace()).collect();
    names.into_iter().filter(|name| !name.is_empty()).map(String::from).collect()
}

/// Vertex colours in OBJ and PLY are sRGB, from 0 to 1 or from 0 to 255.
pub(super) fn linear_colors(colors: &[Option<Vec3>]) -> Vec<Vec4> {
    /// Above what rounding or over-bright paint gives on a scale of 0 to 1.
    const LEAST_BYTE_VALUE: f32 = 2.0;

    let in_bytes = colors.iter().flatten().any(|color| color.max_element() >= LEAST_BYTE_VALUE);
    let linear = |value: f32| match (if in_bytes { value / 255.0 } else { value }).clamp(0.0, 1.0) {
        dark if dark <= 0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4).min(1.0),
    };
    colors.iter().map(|color| color.map_or(Vec4::ONE, |color| color.map(linear).extend(1.0))).collect()
}

//! PLY, as text or in either byte order. Each vertex remembers its place in the file's list.

mod element;

use std::collections::BTreeMap;
use std::io::ErrorKind;

use glam::{Vec2, Vec3};
use ply_rs_bw::parser::{self, ParseError, Parser};
use ply_rs_bw::ply::{ElementDef, Header};

use super::files::{self, Reader};
use super::obj::linear_colors;
use super::polygon::{MOST_CORNERS, triangulate};
use super::{Cause, MOST_TRIANGLES, MOST_VERTICES, guarded};
use crate::mesh::{Image, Material, Model, Piece, smooth_normals};
use element::{COLOR, Face, NORMAL, POSITION, UV, Vertex};

/// A vertex, and the bits of the UV that a face gives it.
type Corner = (u32, [u32; 2]);

pub(super) fn read(bytes: &[u8], reader: &mut Reader) -> Result<Model, Cause> {
    let (header, vertices, faces) = guarded(|| parse(bytes))?;
    let is_broken = |v: &Vertex| !v.position.iter().chain(&v.uv).all(|number| number.is_finite());
    if let Some(index) = vertices.iter().position(is_broken) {
        return Err(format!("vertex {index} has a number that is not finite"));
    }
    let has = |names: &[&[&str]]| header.elements.get("vertex").is_some_and(|element| has_all(element, names));
    let has_uvs = has(&UV) || faces.iter().any(|face| !face.uvs.is_empty());
    let points: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position.into()).collect();
    let by_texture = cut(&faces, &vertices, &points, reader)?;

    let on_points: Vec<[u32; 3]> = by_texture.values().flatten().map(|t| t.map(|(point, _)| point)).collect();
    let smooth = smooth_normals(&points, &on_points);
    let stated = |vertex: &Vertex| Some(Vec3::from(vertex.color)).filter(|color| color.is_finite() && has(&COLOR));
    let colors = linear_colors(&vertices.iter().map(stated).collect::<Vec<_>>());
    let mut model = Model { source_count: points.len(), ..Model::default() };
    for (&texture, triangles) in &by_texture {
        let mut corners = triangles.as_flattened().to_vec();
        corners.sort_unstable();
        corners.dedup();
        let (first, first_triangle) = (model.positions.len(), model.triangles.len());
        if first + corners.len() > MOST_VERTICES {
            return Err(format!("split at its seams, it has more than {MOST_VERTICES} vertices"));
        }
        for &(point, uv) in &corners {
            let (index, [u, v]) = (point as usize, uv.map(f32::from_bits));
            let authored = Vec3::from(vertices[index].normal).try_normalize().filter(|_| has(&NORMAL));
            model.source_vertex.push(point);
            model.positions.push(points[index]);
            model.normals.push(authored.unwrap_or_else(|| smooth[index].normalize_or(Vec3::Z)));
            model.uvs.push(if has_uvs { Vec2::new(u, 1.0 - v) } else { Vec2::ZERO });
            model.colors.push(colors[index]);
        }
        let vertex = |corner: Corner| (first + corners.partition_point(|&other| other < corner)) as u32;
        model.triangles.extend(triangles.iter().map(|triangle| triangle.map(vertex)));
        let material = texture_names(&header).nth(texture).filter(|_| has_uvs);
        let material = material.and_then(|name| add_material(name, reader, &mut model));
        model.pieces.push(Piece {
            vertices: first..model.positions.len(),
            triangles: first_triangle..model.triangles.len(),
            material,
            has_uvs,
            has_colors: has(&COLOR),
            ..Piece::default()
        });
    }
    Ok(model)
}

/// The positions of the vertices, in order, whether or not there are faces.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<Vec3>, Cause> {
    let points: Vec<Vec3> = guarded(|| parse(bytes))?.1.iter().map(|vertex| vertex.position.into()).collect();
    match points.iter().position(|point| !point.is_finite()) {
        Some(index) => Err(format!("vertex {index} has a number that is not finite")),
        None => Ok(points),
    }
}

fn has_all(element: &ElementDef, names: &[&[&str]]) -> bool {
    names.iter().all(|names| names.iter().any(|&name| element.properties.contains_key(name)))
}

fn parse(bytes: &[u8]) -> Result<(Header, Vec<Vertex>, Vec<Face>), Cause> {
    let explain = |place: &str, error: ParseError| match error.kind() {
        ErrorKind::UnexpectedEof => format!("the file is cut short within its {place}"),
        _ => format!("in its {place}: {}", error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
    };
    let mut source = parser::Reader::new(bytes);
    let header = Parser::<Face>::new().read_header(&mut source).map_err(|error| explain("header", error))?;
    if !header.elements.get("vertex").is_some_and(|element| has_all(element, &POSITION)) {
        return Err("it has no `vertex` element with `x`, `y` and `z`".into());
    }
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for (name, element) in header.elements.iter().filter(|(_, element)| !element.properties.is_empty()) {
        let most = if name == "vertex" { MOST_VERTICES } else { MOST_TRIANGLES };
        if element.count > most {
            return Err(format!("it claims {} of the element `{name}`, and the limit is {most}", element.count));
        }
        let explain = |error| explain(&format!("`{name}` list"), error);
        if name == "vertex" {
            vertices = Parser::new().read_payload_for_element(&mut source, element, &header).map_err(explain)?;
        } else {
            let read = Parser::new().read_payload_for_element(&mut source, element, &header).map_err(explain)?;
            if name == "face" {
                faces = read;
            }
        }
    }
    Ok((header, vertices, faces))
}

/// The triangles that have each texture.
fn cut(
    faces: &[Face],
    vertices: &[Vertex],
    points: &[Vec3],
    reader: &mut Reader,
) -> Result<BTreeMap<usize, Vec<[Corner; 3]>>, Cause> {
    let mut by_texture: BTreeMap<usize, Vec<[Corner; 3]>> = BTreeMap::new();
    let mut count = 0;
    for (index, face) in faces.iter().enumerate() {
        let corners = face.corners.as_ref().ok_or_else(|| format!("face {index} has no list of vertex numbers"))?;
        if let Some(vertex) = corners.iter().find(|&&vertex| vertex as usize >= points.len()) {
            return Err(format!("face {index} uses vertex {vertex}, but there are only {}", points.len()));
        }
        match corners.len() {
            0..3 => {
                reader.warn("faces with fewer than three corners are left out");
                continue;
            }
            size @ 3..=MOST_CORNERS => count += size - 2,
            size => return Err(format!("face {index} has {size} corners, where 3 to {MOST_CORNERS} can be read")),
        }
        if count > MOST_TRIANGLES {
            return Err(format!("the model has more than {MOST_TRIANGLES} triangles"));
        }
        let corner = |at: usize| {
            let own = face.uvs.as_chunks().0.get(at).filter(|uv| uv.iter().all(|number| number.is_finite()));
            (corners[at], own.unwrap_or(&vertices[corners[at] as usize].uv).map(f32::to_bits))
        };
        let positions: Vec<Vec3> = corners.iter().map(|&vertex| points[vertex as usize]).collect();
        by_texture.entry(face.texture).or_default().extend(triangulate(&positions).into_iter().map(|t| t.map(corner)));
    }
    if by_texture.is_empty() {
        let count = points.len();
        return Err(format!("it is a point cloud, with {count} points and no faces; make a surface of it first"));
    }
    Ok(by_texture)
}

/// MeshLab and most scanners name each texture in a comment.
fn texture_names(header: &Header) -> impl Iterator<Item = &str> {
    let comments = header.comments.iter().filter_map(|comment| comment.trim().split_once(' '));
    comments.filter(|(word, _)| word.eq_ignore_ascii_case("TextureFile")).map(|(_, name)| name.trim())
}

fn add_material(name: &str, reader: &mut Reader, model: &mut Model) -> Option<usize> {
    let image = files::locate(reader.folder(), name).and_then(|path| reader.read(&path)).and_then(files::core_image);
    let (mime_type, bytes) =
        image.map_err(|cause| reader.warn(format!("the texture `{name}` is left out: {cause}"))).ok()?;
    model.materials.push(Material { name: name.into(), color_image: Some(model.images.len()), ..Material::default() });
    model.images.push(Image { mime_type: mime_type.into(), bytes: bytes.into() });
    Some(model.materials.len() - 1)
}

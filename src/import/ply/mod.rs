//! PLY, as text or in either byte order. It holds nothing that an OBJ cannot, and becomes a model as one does.

mod element;

use std::io::ErrorKind;

use glam::{Vec2, Vec3};
use indexmap::IndexSet;
use ply_rs_bw::parser::{self, ParseError, Parser};
use ply_rs_bw::ply::{ElementDef, Header};

use super::images;
use super::obj::{Corner, Heading, Obj, assemble};
use super::polygon::{MOST_CORNERS, triangulate};
use super::reader::Reader;
use super::{Cause, MOST_TRIANGLES, MOST_VERTICES, guarded};
use crate::mesh::{Image, Material, Model};
use element::{COLOR, Face, NORMAL, POSITION, UV, Vertex};

pub(super) fn read(bytes: &[u8], reader: &mut Reader) -> Result<Model, Cause> {
    let (header, vertices, faces) = guarded(|| parse(bytes))?;
    let has = |names: &[&[&str]]| header.elements.get("vertex").is_some_and(|element| has_all(element, names));
    let [has_normals, has_uvs, has_colors] = [&NORMAL[..], &UV, &COLOR].map(has);
    let mut obj = Obj::default();
    for vertex in &vertices {
        obj.points.push(vertex.position.into());
        obj.normals.push(Vec3::from(vertex.normal).normalize_or_zero());
        obj.colors.push(Some(Vec3::from(vertex.color)).filter(|color| has_colors && color.is_finite()));
    }
    let mut model = Model::default();
    let materials: Vec<_> = texture_names(&header).map(|name| add_material(name, reader, &mut model)).collect();

    let mut uvs = IndexSet::new();
    let mut count = 0;
    for (index, face) in faces.iter().enumerate() {
        let points = face.corners.as_ref().ok_or_else(|| format!("face {index} has no list of vertex numbers"))?;
        if let Some(vertex) = points.iter().find(|&&vertex| vertex as usize >= vertices.len()) {
            return Err(format!("face {index} uses vertex {vertex}, but there are only {}", vertices.len()));
        }
        match points.len() {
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
        let mut corner = |at: usize| {
            let point = points[at];
            let uv = face.uvs.as_chunks().0.get(at).or(has_uvs.then_some(&vertices[point as usize].uv));
            let uv = uv.filter(|uv| Vec2::from(**uv).is_finite()).map(|uv| uvs.insert_full(uv.map(f32::to_bits)).0);
            Corner { point, uv: uv.map(|uv| uv as u32), normal: has_normals.then_some(point) }
        };
        let positions: Vec<Vec3> = points.iter().map(|&point| obj.points[point as usize]).collect();
        let heading = Heading { material: materials.get(face.texture).copied().flatten(), ..Heading::default() };
        let triangles = triangulate(&positions).into_iter().map(|triangle| triangle.map(&mut corner));
        obj.polygons.entry(heading.clone()).or_default().push(points.len() as u32 - 2);
        obj.triangles.entry(heading).or_default().extend(triangles);
    }
    if count == 0 {
        let count = vertices.len();
        return Err(format!("it is a point cloud, with {count} points and no faces; make a surface of it first"));
    }
    obj.uvs = uvs.into_iter().map(|uv| uv.map(f32::from_bits)).map(|[u, v]| Vec2::new(u, 1.0 - v)).collect();
    assemble(&obj, model)
}

/// The positions of the vertices, in order, whether or not there are faces.
pub(super) fn points(bytes: &[u8]) -> Result<Vec<Vec3>, Cause> {
    Ok(guarded(|| parse(bytes))?.1.iter().map(|vertex| vertex.position.into()).collect())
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
    let elements = || header.elements.iter().filter(|(_, element)| !element.properties.is_empty());
    for (name, element) in elements() {
        let most = if name == "vertex" { MOST_VERTICES } else { MOST_TRIANGLES };
        if element.count > most {
            return Err(format!("it claims {} of the element `{name}`, and the limit is {most}", element.count));
        }
    }
    let (mut vertices, mut faces) = (Vec::<Vertex>::new(), Vec::new());
    for (name, element) in elements() {
        let explain = |error| explain(&format!("`{name}` list"), error);
        if name == "vertex" {
            vertices = Parser::new().read_payload_for_element(&mut source, element, &header).map_err(explain)?;
        } else {
            let read: Vec<Face> =
                Parser::new().read_payload_for_element(&mut source, element, &header).map_err(explain)?;
            match name.as_str() {
                "face" => faces.extend(read),
                "tristrips"
                    if read.iter().flat_map(|own| &own.corners).map(Vec::len).sum::<usize>() > MOST_TRIANGLES =>
                {
                    return Err(format!("the model has more than {MOST_TRIANGLES} triangles"));
                }
                "tristrips" => faces.extend(read.iter().flat_map(Face::of_strips)),
                _ => {}
            }
        }
    }
    match vertices.iter().position(|vertex| !Vec3::from(vertex.position).is_finite()) {
        Some(index) => Err(format!("vertex {index} is not at a finite position")),
        None => Ok((header, vertices, faces)),
    }
}

/// MeshLab and most scanners name each texture in a comment.
fn texture_names(header: &Header) -> impl Iterator<Item = &str> {
    let comments = header.comments.iter().filter_map(|comment| comment.trim().split_once(' '));
    comments.filter(|(word, _)| word.eq_ignore_ascii_case("TextureFile")).map(|(_, name)| name.trim())
}

fn add_material(name: &str, reader: &mut Reader, model: &mut Model) -> Option<usize> {
    let image = reader.locate(reader.folder(), name).and_then(|path| reader.read(&path)).and_then(images::core);
    let (mime_type, bytes) =
        image.map_err(|cause| reader.warn(format!("the texture `{name}` is left out: {cause}"))).ok()?;
    model.materials.push(Material { name: name.into(), color_image: Some(model.images.len()), ..Material::default() });
    model.images.push(Image { mime_type: mime_type.into(), bytes: bytes.into() });
    Some(model.materials.len() - 1)
}

//! Undoes `KHR_draco_mesh_compression`, which compresses a primitive's indices and attributes together.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::schema::{Accessor, Primitive, item};
use super::unpacked::{Allowance, FLOAT, Unpacked, take_extension, typed};
use crate::import::{Cause, MOST_TRIANGLES, MOST_VERTICES, guarded};

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: usize,
    /// Draco's number for each attribute.
    attributes: IndexMap<String, u32>,
}

/// For each accessor that was given data, the view that the data came from.
type Filled = HashMap<usize, usize>;

/// Gives the accessors of each compressed primitive views of their decoded data.
pub(super) fn decode(unpacked: &mut Unpacked, allowance: &mut Allowance) -> Result<(), Cause> {
    let mut filled = Filled::new();
    for mesh in 0..unpacked.list("meshes").len() {
        for number in 0..unpacked.json["meshes"][mesh]["primitives"].as_array().map_or(0, Vec::len) {
            let mut primitive = unpacked.json["meshes"][mesh]["primitives"][number].take();
            if let Some(extension) = take_extension(&mut primitive, EXTENSION) {
                let decoded = guarded(|| fill(unpacked, &mut primitive, &extension, &mut filled, allowance));
                decoded.map_err(|cause| format!("the Draco data of mesh {mesh}, primitive {number}: {cause}"))?;
            }
            unpacked.json["meshes"][mesh]["primitives"][number] = primitive;
        }
    }
    Ok(())
}

fn fill(
    unpacked: &mut Unpacked,
    primitive: &mut Value,
    extension: &Value,
    filled: &mut Filled,
    allowance: &mut Allowance,
) -> Result<(), Cause> {
    let (stream, stated): (Stream, Primitive) = (typed(extension)?, typed(primitive)?);
    let source = unpacked.bytes(item(unpacked.list("bufferViews"), stream.buffer_view, "buffer view")?)?;
    let mesh = decode_mesh(source, allowance)?;
    // An accessor that two streams share can hold the data of only one, so the other gets a copy.
    let mut store = |unpacked: &mut Unpacked, index: usize, data: Value| -> Result<usize, Cause> {
        let mut accessor = item(unpacked.list("accessors"), index, "accessor")?.clone();
        let fields = accessor.as_object_mut().ok_or_else(|| format!("accessor {index} is not an object"))?;
        fields.shift_remove("byteOffset");
        fields.extend(data.as_object().cloned().unwrap_or_default());
        if *filled.entry(index).or_insert(stream.buffer_view) != stream.buffer_view {
            return Ok(unpacked.push("accessors", accessor));
        }
        unpacked.json["accessors"][index] = accessor;
        Ok(index)
    };

    for (name, &id) in &stream.attributes {
        let Some(&index) = stated.attributes.get(name) else { continue };
        let attribute =
            mesh.attribute_by_unique_id(id).ok_or_else(|| format!("it has no attribute {id} for {name}"))?;
        let accessor: Accessor = typed(item(unpacked.list("accessors"), index, "accessor")?)?;
        let (bytes, stride) =
            elements(attribute, mesh.num_points(), &accessor, allowance).map_err(|cause| format!("{name}: {cause}"))?;
        let view = unpacked.add_view(bytes, json!({ "byteStride": stride, "target": 34962 }));
        let data = json!({ "bufferView": view, "count": mesh.num_points() });
        primitive["attributes"][name] = json!(store(unpacked, index, data)?);
    }

    allowance.take(mesh.num_faces() * 12)?;
    let corners = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes());
    let view = unpacked.add_view(corners.collect(), json!({ "target": 34963 }));
    let data = json!({ "bufferView": view, "componentType": 5125, "count": 3 * mesh.num_faces(), "type": "SCALAR" });
    primitive["indices"] = json!(match stated.indices {
        Some(index) => store(unpacked, index, data)?,
        None => unpacked.push("accessors", data),
    });
    // Draco gives a list of triangles, even of a strip.
    primitive["mode"] = json!(4);
    Ok(())
}

fn decode_mesh(source: &[u8], allowance: &Allowance) -> Result<Mesh, Cause> {
    let limits = DecodeLimits::default()
        .with_max_points(MOST_VERTICES as u64)
        .with_max_faces(MOST_TRIANGLES as u64)
        .with_max_decoded_bytes(allowance.0 as u64);
    let mut mesh = Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(source).with_limits(limits), &mut mesh);
    decoded.map_err(|error| format!("it is damaged or cut short ({error})"))?;
    if mesh.num_faces() == 0 { Err("it has no triangles".into()) } else { Ok(mesh) }
}

/// An attribute's value at each of `count` points, in the accessor's type, and the stride, which glTF aligns to 4.
fn elements(
    attribute: &PointAttribute,
    count: usize,
    accessor: &Accessor,
    allowance: &mut Allowance,
) -> Result<(Vec<u8>, usize), Cause> {
    let width = usize::from(attribute.num_components());
    if accessor.kind != if width == 1 { "SCALAR".to_owned() } else { format!("VEC{width}") } {
        return Err(format!("it has {width} components, and its accessor is a {}", accessor.kind));
    }
    let size = match accessor.component_type {
        5120 | 5121 => 1,
        5122 | 5123 => 2,
        _ => 4,
    };
    let stride = (width * size).next_multiple_of(4);
    allowance.take(count * stride)?;
    let (kind, data) = (attribute.data_type(), attribute.buffer().data());
    let mut bytes = Vec::with_capacity(count * stride);
    for point in 0..count {
        let entry = attribute.mapped_index(PointIndex(point as u32)).0 as usize;
        let element = data.get(entry.saturating_mul(attribute.byte_stride() as usize)..);
        let element = element.and_then(|rest| rest.get(..width * kind.byte_length())).ok_or("a point has no value")?;
        for component in element.chunks(kind.byte_length().max(1)) {
            let number = number(kind, component).ok_or("its numbers are of a type that glTF does not have")?;
            match accessor.component_type {
                FLOAT => bytes.extend((number as f32).to_le_bytes()),
                _ => bytes.extend(&(number as i64).to_le_bytes()[..size]),
            }
        }
        bytes.resize((point + 1) * stride, 0);
    }
    Ok((bytes, stride))
}

fn number(kind: DataType, bytes: &[u8]) -> Option<f64> {
    Some(match kind {
        DataType::Int8 => i8::from_le_bytes(*bytes.first_chunk()?).into(),
        DataType::Uint8 => (*bytes.first()?).into(),
        DataType::Int16 => i16::from_le_bytes(*bytes.first_chunk()?).into(),
        DataType::Uint16 => u16::from_le_bytes(*bytes.first_chunk()?).into(),
        DataType::Int32 => i32::from_le_bytes(*bytes.first_chunk()?).into(),
        DataType::Uint32 => u32::from_le_bytes(*bytes.first_chunk()?).into(),
        DataType::Float32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
        _ => return None,
    })
}

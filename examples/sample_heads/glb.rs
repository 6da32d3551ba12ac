//! Writes parts as a binary glTF: one node, mesh and material each.

use glam::Vec3;
use serde_json::{Value, json};

use crate::{METRES_PER_MM, Part};

const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the index of the accessor.
    fn add(&mut self, target: u32, mut accessor: Value, data: impl Iterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(data);
        let length = self.bytes.len() - start;
        pad(&mut self.bytes, 0);
        accessor["bufferView"] = json!(self.views.len());
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": length, "target": target }));
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn add_vectors(&mut self, vectors: &[Vec3]) -> usize {
        let min = vectors.iter().copied().fold(Vec3::INFINITY, Vec3::min).to_array();
        let max = vectors.iter().copied().fold(Vec3::NEG_INFINITY, Vec3::max).to_array();
        let accessor =
            json!({ "componentType": FLOAT, "type": "VEC3", "count": vectors.len(), "min": min, "max": max });
        self.add(ARRAY_BUFFER, accessor, vectors.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes))
    }

    /// Sixteen bits, because eight would band dark skin and hair: glTF's vertex colours are linear.
    fn add_colours(&mut self, colours: &[Vec3]) -> usize {
        let accessor =
            json!({ "componentType": UNSIGNED_SHORT, "normalized": true, "type": "VEC4", "count": colours.len() });
        let channels = colours.iter().flat_map(|colour| colour.extend(1.0).to_array());
        self.add(
            ARRAY_BUFFER,
            accessor,
            channels.flat_map(|c| ((c * f32::from(u16::MAX)).round() as u16).to_le_bytes()),
        )
    }

    fn add_indices(&mut self, indices: &[usize]) -> usize {
        let accessor = json!({ "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": indices.len() });
        let narrow = |&index: &usize| u16::try_from(index).expect("a part has fewer than 65,535 vertices");
        self.add(ELEMENT_ARRAY_BUFFER, accessor, indices.iter().map(narrow).flat_map(u16::to_le_bytes))
    }
}

fn pad(bytes: &mut Vec<u8>, filler: u8) {
    bytes.resize(bytes.len().next_multiple_of(4), filler);
}

pub fn encode(name: &str, parts: &[Part]) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let (mut nodes, mut meshes, mut materials) = (Vec::new(), Vec::new(), Vec::new());
    for (index, Part { name, mesh, roughness }) in parts.iter().enumerate() {
        let positions: Vec<Vec3> = mesh.positions.iter().map(|&p| p * METRES_PER_MM).collect();
        let attributes = json!({
            "POSITION": buffer.add_vectors(&positions),
            "NORMAL": buffer.add_vectors(&mesh.normals()),
            "COLOR_0": buffer.add_colours(&mesh.colours),
        });
        let indices = buffer.add_indices(&mesh.triangles().flatten().collect::<Vec<_>>());
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": index });
        let surface = json!({ "metallicFactor": 0.0, "roughnessFactor": roughness });
        nodes.push(json!({ "name": name, "mesh": index }));
        meshes.push(json!({ "name": name, "primitives": [primitive] }));
        materials.push(json!({ "name": name, "pbrMetallicRoughness": surface }));
    }
    let document = json!({
        "asset": { "version": "2.0", "generator": "rigsmith sample_heads" },
        "scene": 0,
        "scenes": [{ "name": name, "nodes": (0..parts.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    let mut text = document.to_string().into_bytes();
    pad(&mut text, b' ');

    let word = |value: usize| (value as u32).to_le_bytes();
    let chunks = [&word(text.len()), b"JSON", &text[..], &word(buffer.bytes.len()), b"BIN\0", &buffer.bytes].concat();
    const HEADER_LENGTH: usize = 12;
    [b"glTF", &word(2), &word(HEADER_LENGTH + chunks.len()), &chunks[..]].concat()
}

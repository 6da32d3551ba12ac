//! Tiny documents, built in memory.

mod broken;
mod reading;

use std::path::Path;

use base64::Engine;
use glam::Vec3;
use serde_json::{Value, json};

use crate::diag::Result;
use crate::eval::{Inputs, Posed};
use crate::import::{Imported, parse};
use crate::rig::Rig;

const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

#[derive(Clone)]
struct Tiny {
    json: Value,
    binary: Vec<u8>,
}

impl Tiny {
    /// One triangle that faces +Z, with its positions in accessor 0.
    fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut tiny = Self { json, binary: Vec::new() };
        tiny.floats(&CORNERS, "VEC3");
        tiny
    }

    /// The triangle with indices, UVs, a textured material, a sparse target and a skin of two joints.
    fn everything() -> Self {
        let mut tiny = Self::triangle();
        let indices = tiny.accessor(&[0, 1, 2], 5121, 3, "SCALAR");
        let uvs = tiny.floats(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0], "VEC2");
        let joints = tiny.accessor(&[0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0], 5121, 3, "VEC4");
        let weights = tiny.floats(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.25, 0.75, 0.0, 0.0], "VEC4");
        let target = tiny.sparse(2, [0.0, 0.0, 1.0]);
        let image = tiny.view(&png());
        *tiny.primitive() = json!({
            "attributes": { "POSITION": 0, "TEXCOORD_0": uvs, "JOINTS_0": joints, "WEIGHTS_0": weights },
            "indices": indices, "material": 0, "mode": 4, "targets": [{ "POSITION": target }],
        });
        tiny.json["meshes"][0]["extras"] = json!({ "targetNames": ["lift"] });
        tiny.json["nodes"] = json!([
            { "mesh": 0, "skin": 0 },
            { "name": "neck", "children": [2], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1] },
            { "name": "head", "translation": [0, 0, 2] },
        ]);
        tiny.json["scenes"][0]["nodes"] = json!([0, 1]);
        tiny.json["skins"] = json!([{ "joints": [1, 2] }]);
        tiny.json["images"] = json!([{ "bufferView": image, "mimeType": "image/png" }]);
        tiny.json["samplers"] = json!([{ "wrapS": 33071 }]);
        tiny.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
        tiny.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        tiny
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, count: usize, kind: &str) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
    }

    fn floats(&mut self, numbers: &[f32], kind: &str) -> usize {
        let width: usize = if kind == "MAT4" { 16 } else { kind[3..].parse().unwrap() };
        self.accessor(bytemuck::cast_slice(numbers), 5126, numbers.len() / width, kind)
    }

    /// Three vectors, all zero but one.
    fn sparse(&mut self, index: u8, value: [f32; 3]) -> usize {
        let (indices, values) = (self.view(&[index]), self.view(bytemuck::cast_slice(&value)));
        let indices = json!({ "bufferView": indices, "componentType": 5121 });
        let sparse = json!({ "count": 1, "indices": indices, "values": { "bufferView": values } });
        self.push("accessors", json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse }))
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (json.to_string().into_bytes().into(), Some(self.binary.as_slice().into()));
        gltf::binary::Glb { header, json, bin }.to_vec().unwrap()
    }

    /// The text form, with its buffer at `uri` or else in a data URI.
    fn gltf(&self, uri: Option<&str>) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        let uri = uri.map_or(format!("data:application/octet-stream;base64,{data}"), String::from);
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len(), "uri": uri }]);
        json.to_string().into_bytes()
    }

    fn read(&self) -> Result<Imported> {
        parse(Path::new("tiny.glb"), &self.glb())
    }

    fn rig(&self) -> Rig {
        self.read().unwrap().rig
    }
}

fn png() -> Vec<u8> {
    crate::import::images::png(&image::DynamicImage::new_rgb8(1, 1)).unwrap()
}

fn posed(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    let mut inputs = Inputs::rest(&rig.logic);
    controls.iter().for_each(|&(name, value)| inputs.set(&rig.logic, name, value).unwrap());
    Posed::new(rig, &inputs).positions
}

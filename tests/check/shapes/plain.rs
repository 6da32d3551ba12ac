//! Models with shapes and no logic, as another program would write them.

use std::fs;

use glam::Vec3;
use rigsmith::{Evaluator, Rig};
use serde_json::json;

use crate::Desk;

#[derive(Clone)]
pub struct Plain {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub shapes: Vec<(String, Vec<Vec3>)>,
}

impl Plain {
    /// The desk's rig, with some of its controls baked.
    pub fn baked(desk: &Desk, controls: &[&str]) -> Self {
        let rig = Rig::load(desk.path("rig.toml")).unwrap();
        let pose = |control: Option<&str>| -> Vec<Vec3> {
            let mut face = Evaluator::new(&rig);
            control.into_iter().for_each(|control| face.set(control, 1.0).unwrap());
            face.evaluate().positions().iter().map(|&at| at.into()).collect()
        };
        let positions = pose(None);
        let moves = |name: &str| pose(Some(name)).iter().zip(&positions).map(|(to, from)| *to - *from).collect();
        let shapes = controls.iter().map(|&name| (name.into(), moves(name))).collect();
        Self { positions, triangles: rig.triangles().to_vec(), shapes }
    }

    /// One triangle, which each shape moves in a way of its own.
    pub fn triangle<S: ToString>(names: impl IntoIterator<Item = S>) -> Self {
        let moves = |index: usize| vec![Vec3::X.rotate_y(0.1 * index as f32) * 0.01, Vec3::ZERO, Vec3::ZERO];
        let shapes = names.into_iter().enumerate().map(|(index, name)| (name.to_string(), moves(index))).collect();
        Self { positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y], triangles: vec![[0, 1, 2]], shapes }
    }

    pub fn shape(&mut self, name: &str) -> &mut (String, Vec<Vec3>) {
        self.shapes.iter_mut().find(|shape| shape.0 == name).unwrap()
    }

    /// Adds a vertex that is the mean of some others in every shape.
    pub fn add_vertex(&mut self, of: &[u32]) -> u32 {
        for values in self.shapes.iter_mut().map(|shape| &mut shape.1).chain([&mut self.positions]) {
            values.push(of.iter().map(|&vertex| values[vertex as usize]).sum::<Vec3>() / of.len() as f32);
        }
        self.positions.len() as u32 - 1
    }

    pub fn write(&self, desk: &Desk, name: &str) {
        let (mut bin, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
        let mut add = |bytes: &[u8], kind: &str, component: u32, width: usize| {
            views.push(json!({ "buffer": 0, "byteOffset": bin.len(), "byteLength": bytes.len() }));
            let (view, count) = (accessors.len(), bytes.len() / (4 * width));
            accessors.push(json!({ "bufferView": view, "type": kind, "componentType": component, "count": count }));
            bin.extend(bytes);
            view
        };
        let indices = add(bytemuck::cast_slice(&self.triangles), "SCALAR", 5125, 1);
        let mut attribute = |values: &[Vec3]| json!({ "POSITION": add(bytemuck::cast_slice(values), "VEC3", 5126, 3) });
        let attributes = attribute(&self.positions);
        let (names, targets): (Vec<_>, Vec<_>) = self.shapes.iter().map(|(name, by)| (name, attribute(by))).unzip();
        let primitive = json!({ "attributes": attributes, "indices": indices, "targets": targets });
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [primitive], "extras": { "targetNames": names } }],
            "accessors": accessors, "bufferViews": views, "buffers": [{ "byteLength": bin.len() }],
        });
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(bin.into()) };
        fs::write(desk.path(name), glb.to_vec().unwrap()).unwrap();
    }
}

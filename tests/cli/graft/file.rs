//! A GLB as any engine sees it: a reader and an evaluator that share nothing with the library's.

use std::collections::HashMap;

use glam::{DMat4, DQuat, DVec3};
use gltf::Glb;
use serde_json::Value;

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

/// What is left out stays as the file has it.
#[derive(Default)]
pub struct Pose {
    /// Each node's transform from its parent, by name.
    pub nodes: HashMap<String, DMat4>,
    pub weights: HashMap<String, f64>,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

pub fn name(holder: &Value) -> &str {
    holder["name"].as_str().unwrap_or_default()
}

pub fn local(node: &Value) -> DMat4 {
    if let Ok(columns) = serde_json::from_value(node["matrix"].clone()) {
        return DMat4::from_cols_array(&columns);
    }
    let vector = |key: &str, default| serde_json::from_value::<DVec3>(node[key].clone()).unwrap_or(default);
    let rotation = serde_json::from_value::<DQuat>(node["rotation"].clone()).unwrap_or_default();
    DMat4::from_scale_rotation_translation(vector("scale", DVec3::ONE), rotation, vector("translation", DVec3::ZERO))
}

impl File {
    pub fn of(bytes: &[u8]) -> Self {
        let glb = Glb::from_slice(bytes).unwrap();
        Self { json: serde_json::from_slice(&glb.json).unwrap(), binary: glb.bin.unwrap().into_owned() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (json, bin) = (self.json.to_string().into_bytes().into(), Some(self.binary.as_slice().into()));
        Glb { header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 }, json, bin }.to_vec().unwrap()
    }

    pub fn list(&self, key: &str) -> &[Value] {
        list(&self.json[key])
    }

    pub fn named(&self, key: &str, wanted: &str) -> &Value {
        self.list(key).iter().find(|item| name(item) == wanted).unwrap_or_else(|| panic!("no `{wanted}` in {key}"))
    }

    /// The numbers of an accessor.
    pub fn numbers(&self, accessor: &Value) -> Vec<f64> {
        let accessor = &self.json["accessors"][index(accessor)];
        let kinds = [("SCALAR", 1), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let width = kinds.into_iter().find(|(kind, _)| accessor["type"] == *kind).unwrap().1;
        let (kind, count, sparse) = (&accessor["componentType"], index(&accessor["count"]), &accessor["sparse"]);
        let mut numbers = match accessor.get("bufferView") {
            Some(_) => self.array(accessor, kind, count * width),
            None => vec![0.0; count * width],
        };
        if sparse.is_object() {
            let indices = self.array(&sparse["indices"], &sparse["indices"]["componentType"], index(&sparse["count"]));
            for (at, value) in
                indices.iter().zip(self.array(&sparse["values"], kind, indices.len() * width).chunks(width))
            {
                numbers[*at as usize * width..][..width].copy_from_slice(value);
            }
        }
        numbers
    }

    fn array(&self, holder: &Value, kind: &Value, count: usize) -> Vec<f64> {
        let view = &self.json["bufferViews"][index(&holder["bufferView"])];
        let bytes = &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        let bytes = &bytes[index(&holder["byteOffset"])..];
        match index(kind) {
            5121 => bytes[..count].iter().map(|&n| n.into()).collect(),
            5123 => bytes.as_chunks().0[..count].iter().map(|&n| u16::from_le_bytes(n).into()).collect(),
            _ => bytes.as_chunks().0[..count].iter().map(|&n| f32::from_le_bytes(n).into()).collect(),
        }
    }

    pub fn world(&self, node: usize, pose: &Pose) -> DMat4 {
        let nodes = self.list("nodes");
        let parent = nodes.iter().position(|other| list(&other["children"]).iter().any(|child| *child == node));
        let own = pose.nodes.get(name(&nodes[node])).copied().unwrap_or_else(|| local(&nodes[node]));
        parent.map_or(own, |parent| self.world(parent, pose) * own)
    }

    /// Each vertex in the scene, mesh by mesh.
    pub fn posed(&self, pose: &Pose) -> Vec<DVec3> {
        let mut shown: Vec<usize> = (0..self.list("nodes").len()).collect();
        shown.retain(|&node| self.json["nodes"][node].get("mesh").is_some());
        shown.sort_by_key(|&node| index(&self.json["nodes"][node]["mesh"]));
        shown.into_iter().flat_map(|node| self.posed_mesh(node, pose)).collect()
    }

    fn posed_mesh(&self, node: usize, pose: &Pose) -> Vec<DVec3> {
        let entry = &self.json["nodes"][node];
        let mesh = &self.json["meshes"][index(&entry["mesh"])];
        let (attributes, targets) = (&mesh["primitives"][0]["attributes"], list(&mesh["primitives"][0]["targets"]));
        let mut numbers = self.numbers(&attributes["POSITION"]);
        for (slot, target) in targets.iter().enumerate() {
            let set = pose.weights.get(mesh["extras"]["targetNames"][slot].as_str().unwrap()).copied();
            let weight = set.or(mesh["weights"][slot].as_f64()).unwrap_or(0.0);
            numbers.iter_mut().zip(self.numbers(&target["POSITION"])).for_each(|(own, by)| *own += weight * by);
        }
        let points = numbers.chunks(3).map(DVec3::from_slice);
        let Some(skin) = entry.get("skin").map(|skin| &self.json["skins"][index(skin)]) else {
            let world = self.world(node, pose);
            return points.map(|at| world.transform_point3(at)).collect();
        };
        let binds = self.numbers(&skin["inverseBindMatrices"]);
        let matrix = |(joint, bind)| self.world(index(joint), pose) * DMat4::from_cols_slice(bind);
        let matrices: Vec<DMat4> = list(&skin["joints"]).iter().zip(binds.chunks(16)).map(matrix).collect();
        let [joints, weights] = ["JOINTS_0", "WEIGHTS_0"].map(|name| self.numbers(&attributes[name]));
        let skinned = |(vertex, at): (usize, DVec3)| {
            (4 * vertex..4 * vertex + 4).map(|s| matrices[joints[s] as usize].transform_point3(at) * weights[s]).sum()
        };
        points.enumerate().map(skinned).collect()
    }
}

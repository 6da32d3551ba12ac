//! A small skinned figure, 1.75 m tall, made of tubes. It is sound until a test changes it.

use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use super::*;

/// No tube has the 200 triangles that it would take to be searched for a face, which is slow.
const AROUND: usize = 6;
const RING_SPACING: f32 = 0.025;
/// The weight goes from one joint to the next over this length.
const BLEND: f32 = 0.15;

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// In the scene: where it rests before any joint is turned or scaled, and where the mesh was bound to it.
    pub at: Vec3,
    pub bound: Vec3,
    pub turn: Quat,
    pub scale: Vec3,
}

pub struct Vertex {
    pub at: Vec3,
    pub weights: Vec<(usize, f32)>,
}

#[derive(Default)]
pub struct Figure {
    pub joints: Vec<Joint>,
    pub vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    /// Each of one channel: its name, joint, path, interpolation and values, at 0, 1 and 2 seconds.
    pub clips: Vec<(&'static str, &'static str, &'static str, &'static str, Vec<f32>)>,
    /// The scale of the node that the skeleton is under.
    pub unit: f32,
}

impl Figure {
    pub fn new() -> Self {
        let mut figure = Self { unit: 1.0, ..Self::default() };
        let spine = [("hips", 0.9), ("chest", 1.2), ("head", 1.5)].map(|(name, y)| (name.into(), Vec3::Y * y));
        figure.limb(None, &spine, Vec3::Y * 1.75, 0.12);
        for (side, x) in [("L", 1.0), ("R", -1.0)] {
            let joint = |name: &str, out: f32, y: f32| (format!("{name}.{side}"), Vec3::new(x * out, y, 0.0));
            let arm = [joint("arm", 0.15, 1.4), joint("forearm", 0.425, 1.4), joint("hand", 0.675, 1.4)];
            figure.limb(Some(1), &arm, Vec3::new(x * 0.85, 1.4, 0.0), 0.045);
            let leg = [joint("thigh", 0.09, 0.9), joint("shin", 0.09, 0.45)];
            figure.limb(Some(0), &leg, Vec3::X * x * 0.09, 0.07);
        }
        // A rigid plate on the forearm, and a staff in the left hand that reaches over to the right.
        figure.tube(Vec3::new(0.35, 1.4, 0.0), Vec3::new(0.55, 1.4, 0.0), 0.055, |_| vec![(4, 1.0)]);
        figure.tube(Vec3::new(0.75, 1.4, 0.06), Vec3::new(-0.7, 1.4, 0.2), 0.01, |_| vec![(5, 1.0)]);
        let turns = [0.0, 1.8, 0.0].map(|radians| Quat::from_rotation_y(radians).to_array());
        figure.clips.push(("wave", "forearm.R", "rotation", "LINEAR", turns.concat()));
        figure
    }

    fn limb(&mut self, mut parent: Option<usize>, joints: &[(String, Vec3)], end: Vec3, radius: f32) {
        let (first, start) = (self.joints.len(), joints[0].1);
        for (name, at) in joints.iter().cloned() {
            self.joints.push(Joint { name, parent, at, bound: at, turn: Quat::IDENTITY, scale: Vec3::ONE });
            parent = Some(self.joints.len() - 1);
        }
        self.tube(start, end, radius, |along| {
            let past = |index: usize| match joints.get(index) {
                Some(_) if index == 0 => 1.0,
                Some((_, at)) => ((along - at.distance(start)) / BLEND + 0.5).clamp(0.0, 1.0),
                None => 0.0,
            };
            (0..joints.len()).map(|i| (first + i, past(i) - past(i + 1))).filter(|pair| pair.1 > 1e-4).collect()
        });
    }

    pub fn tube(&mut self, from: Vec3, to: Vec3, radius: f32, weights: impl Fn(f32) -> Vec<(usize, f32)>) {
        let (axis, length) = (to - from).normalize_and_length();
        let (steps, first) = ((length / RING_SPACING).round() as usize, self.vertices.len());
        let along = |step: usize| length * step as f32 / steps as f32;
        // There are rings at the ends, next to the far one, and wherever the weights change.
        let rounded =
            |step: usize| Vec::from_iter(weights(along(step)).iter().map(|own| (own.0, (own.1 * 1e3).round())));
        let has_ring = |&step: &usize| step == 0 || step + 1 >= steps || rounded(step - 1) != rounded(step + 1);
        let alongs: Vec<f32> = (0..=steps).filter(has_ring).map(along).collect();
        let rings = alongs.len() - 1;
        for (ring, step) in (0..=rings).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
            let turn = Quat::from_axis_angle(axis, std::f32::consts::TAU * step as f32 / AROUND as f32);
            let at = from + axis * alongs[ring] + turn * Vec3::Z.reject_from(axis).normalize() * radius;
            self.vertices.push(Vertex { at, weights: weights(alongs[ring]) });
            let corner = |up: usize, on: usize| (first + (ring + up) * AROUND + (step + on) % AROUND) as u32;
            if ring < rings {
                self.triangles
                    .extend([[corner(0, 0), corner(0, 1), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(1, 0)]]);
            }
        }
    }

    /// A ball on a new joint under the head.
    pub fn eye(&mut self, name: &str, centre: Vec3) {
        let (joint, first) = (self.joints.len(), self.vertices.len());
        let (name, parent) = (name.into(), Some(2));
        self.joints.push(Joint { name, parent, at: centre, bound: centre, turn: Quat::IDENTITY, scale: Vec3::ONE });
        self.tube(centre - Vec3::Y * 0.025, centre + Vec3::Y * 0.025, 0.02, |_| vec![(joint, 1.0)]);
        self.vertices[first..].iter_mut().for_each(|own| own.at = centre + (own.at - centre).normalize() * 0.012);
    }

    pub fn index(&self, name: &str) -> usize {
        self.joints.iter().position(|joint| joint.name == name).unwrap()
    }

    pub fn joint(&mut self, name: &str) -> &mut Joint {
        let index = self.index(name);
        &mut self.joints[index]
    }

    /// Gives the vertices within `reach` of a point these weights.
    pub fn paint(&mut self, at: [f32; 3], reach: f32, weights: &[(&str, f32)]) {
        let weights: Vec<_> = weights.iter().map(|&(name, weight)| (self.index(name), weight)).collect();
        let near = self.vertices.iter_mut().filter(|vertex| vertex.at.distance(at.into()) < reach);
        assert!(near.map(|vertex| vertex.weights.clone_from(&weights)).count() > 0);
    }

    pub fn check(&self) -> Value {
        let desk = Desk(TempDir::new().unwrap());
        let (mut bytes, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
        let mut add = |data: &[u8], kind: &str, width: usize, component: u32| {
            let count = data.len() / width / if component == 5123 { 2 } else { 4 };
            accessors
                .push(json!({ "bufferView": views.len(), "componentType": component, "count": count, "type": kind }));
            views.push(json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len() }));
            bytes.extend(data);
            views.len() - 1
        };
        let positions: Vec<Vec3> = self.vertices.iter().map(|vertex| vertex.at).collect();
        let mut attributes = json!({ "POSITION": add(bytemuck::cast_slice(&positions), "VEC3", 3, 5126) });
        for set in 0..self.vertices.iter().map(|vertex| vertex.weights.len().div_ceil(4)).max().unwrap() {
            let slots =
                |own: &Vertex| [0, 1, 2, 3].map(|slot| own.weights.get(4 * set + slot).copied().unwrap_or_default());
            let (joints, weights): (Vec<u16>, Vec<f32>) =
                self.vertices.iter().flat_map(slots).map(|(joint, weight)| (joint as u16, weight)).unzip();
            attributes[format!("JOINTS_{set}")] = add(bytemuck::cast_slice(&joints), "VEC4", 4, 5123).into();
            attributes[format!("WEIGHTS_{set}")] = add(bytemuck::cast_slice(&weights), "VEC4", 4, 5126).into();
        }
        let indices = add(bytemuck::cast_slice(&self.triangles), "SCALAR", 1, 5125);
        let binds: Vec<Mat4> = self.joints.iter().map(|joint| Mat4::from_translation(-joint.bound)).collect();
        let binds = add(bytemuck::cast_slice(&binds), "MAT4", 16, 5126);
        let input = add(bytemuck::cast_slice(&[0.0_f32, 1.0, 2.0]), "SCALAR", 1, 5126);
        let mut clips = Vec::new();
        for (name, joint, path, interpolation, values) in &self.clips {
            let width = if *path == "rotation" { 4 } else { 3 };
            let output = add(bytemuck::cast_slice(values), &format!("VEC{width}"), width, 5126);
            let channel = json!({ "sampler": 0, "target": { "node": self.index(joint), "path": path } });
            let sampler = json!({ "input": input, "output": output, "interpolation": interpolation });
            clips.push(json!({ "name": name, "channels": [channel], "samplers": [sampler] }));
        }

        let count = self.joints.len();
        let under = |parent: Option<usize>| (0..count).filter(move |&joint| self.joints[joint].parent == parent);
        let node = |(index, Joint { name, parent, at, turn, scale, .. }): (usize, &Joint)| {
            let translation = at - parent.map_or(Vec3::ZERO, |parent| self.joints[parent].at);
            let children = Vec::from_iter(under(Some(index)));
            json!({ "name": name, "translation": translation, "rotation": turn, "scale": scale, "children": children })
        };
        let mut nodes: Vec<Value> = self.joints.iter().enumerate().map(node).collect();
        nodes.push(json!({ "name": "armature", "scale": Vec3::splat(self.unit), "children": [0] }));
        nodes.push(json!({ "name": "body", "mesh": 0, "skin": 0 }));
        let document = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": Vec::from_iter(under(None).skip(1).chain([count, count + 1])) }],
            "nodes": nodes,
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
            "skins": [{ "joints": Vec::from_iter(0..count), "inverseBindMatrices": binds }],
            "animations": clips,
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{ "uri": "figure.bin", "byteLength": bytes.len() }],
        });
        fs::write(desk.path("figure.bin"), bytes).unwrap();
        fs::write(desk.path("figure.gltf"), document.to_string()).unwrap();
        desk.json("figure.gltf")
    }
}

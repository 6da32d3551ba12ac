//! A piece of a model as a glTF primitive, with its skin weights and morph targets.

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use super::document::{Document, Usage, narrow};
use crate::mesh::{Model, Piece};
use crate::rig::{Rig, Target};

/// What the one mesh and its node are called.
pub(super) const NAME: &str = "face";

/// A primitive with no skin or targets. `materials` has the document's index for each of the model's.
pub(super) fn primitive(document: &mut Document, model: &Model, piece: &Piece, materials: &[usize]) -> Value {
    let vertices = || piece.vertices.clone();
    let mut attributes = json!({});
    let mut add = |name: &str, numbers: &[f32], width: usize| {
        let accessor = document.accessor(numbers, width, Usage::Vertices);
        attributes[name] = json!(accessor);
        accessor
    };
    let positions = add("POSITION", cast_slice(&model.positions[vertices()]), 3);
    add("NORMAL", cast_slice(&model.normals[vertices()]), 3);
    if !piece.tangents.is_empty() {
        add("TANGENT", cast_slice(&piece.tangents), 4);
    }
    if piece.has_uvs {
        add("TEXCOORD_0", cast_slice(&model.uvs[vertices()]), 2);
    }
    if piece.has_colors {
        add("COLOR_0", cast_slice(&model.colors[vertices()]), 4);
    }
    for attribute in &piece.attributes {
        add(&attribute.name, &attribute.values, attribute.width);
    }
    document.bound(positions, model.positions[vertices()].iter().map(|position| position.to_array()));

    let corners = model.triangles[piece.triangles.clone()].as_flattened();
    let corners: Vec<u32> = corners.iter().map(|&vertex| vertex - piece.vertices.start as u32).collect();
    let indices = match narrow(&corners) {
        Some(short) => document.accessor(&short, 1, Usage::Indices),
        None => document.accessor(&corners, 1, Usage::Indices),
    };
    let mut primitive = json!({ "attributes": attributes, "indices": indices });
    if let Some(material) = piece.material {
        primitive["material"] = json!(materials[material]);
    }
    primitive
}

/// A primitive bound to a skin whose joints are the rig's bones, with every one of the rig's targets.
pub(super) fn rigged_primitive(document: &mut Document, rig: &Rig, piece: &Piece, materials: &[usize]) -> Value {
    let mut primitive = primitive(document, &rig.model, piece, materials);
    let influences = &rig.influences[piece.vertices.clone()];
    let joints: Vec<u16> = influences.iter().flat_map(|influences| influences.bones).collect();
    let weights: Vec<f32> = influences.iter().flat_map(|influences| influences.weights).collect();
    primitive["attributes"]["JOINTS_0"] = json!(document.joints(&joints));
    primitive["attributes"]["WEIGHTS_0"] = json!(document.accessor(&weights, 4, Usage::Vertices));

    if !rig.targets.is_empty() {
        let has_normals = rig.has_morph_normals();
        let mut deltas = Deltas { document, piece, zeros: None };
        let mut target = |target: &Target| {
            let mut entry = json!({ "POSITION": deltas.write(target, &target.positions) });
            if has_normals {
                entry["NORMAL"] = json!(deltas.write(target, &target.normals));
            }
            entry
        };
        primitive["targets"] = rig.targets.iter().map(&mut target).collect();
    }
    primitive
}

/// Writes the deltas that fall on one piece.
struct Deltas<'a> {
    document: &'a mut Document,
    piece: &'a Piece,
    /// The accessor shared by all that leave the piece alone. Leaving an attribute out instead would make three.js
    /// take the base attribute for its delta, and a sparse accessor cannot be empty, so it holds one zero.
    zeros: Option<usize>,
}

impl Deltas<'_> {
    fn write(&mut self, target: &Target, deltas: &[Vec3]) -> usize {
        let range = &self.piece.vertices;
        let [start, end] = [range.start, range.end].map(|v| target.vertices.partition_point(|&t| (t as usize) < v));
        let (indices, values): (Vec<u32>, Vec<Vec3>) = (start..end)
            .filter(|&i| deltas[i] != Vec3::ZERO)
            .map(|i| (target.vertices[i] - range.start as u32, deltas[i]))
            .unzip();
        if !indices.is_empty() {
            return self.document.deltas(range.len(), &indices, &values);
        }
        let zeros = self.zeros.unwrap_or_else(|| self.document.deltas(range.len(), &[0], &[Vec3::ZERO]));
        *self.zeros.insert(zeros)
    }
}

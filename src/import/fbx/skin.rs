//! Skin deformers as glTF skins, with every weight that the file has.

use indexmap::IndexMap;
use serde_json::{Value, json};
use ufbx::{Mesh, Node, SkinningMethod};

use super::Converter;
use super::numbers::{VERTICES, columns};
use crate::import::Cause;
use crate::import::gltf::Unpacked;
use crate::mesh::Flaw;

/// Film rigs bind a vertex to a dozen joints at most, and each four more cost every vertex 24 bytes.
const MOST_INFLUENCES: usize = 16;

/// For each control point, its joints and their weights, heaviest first, which sum to one.
pub(super) struct Weights(Vec<Vec<(u16, f32)>>);

impl Converter<'_> {
    /// Gives `node` a skin, if its mesh has one. Its first control point is `first` among all the file's.
    pub(super) fn add_skin(&mut self, node: &Node, mesh: &Mesh, first: u32) -> Result<Option<Weights>, Cause> {
        let Some(skin) = mesh.skin_deformers.iter().find(|skin| !skin.weights.is_empty()) else { return Ok(None) };
        if mesh.skin_deformers.len() > 1 {
            self.reader.warn("a mesh has several skins, of which only the first is kept");
        }
        if matches!(skin.skinning_method, SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear) {
            self.reader.warn("dual-quaternion skinning becomes linear, which is all that glTF has");
        }
        // Each joint's node, and its inverse bind matrix.
        let mut joints: IndexMap<usize, [f32; 16]> = IndexMap::new();
        let mut joint = |node: &Node, matrix: &ufbx::Matrix| {
            let entry = joints.entry(self.index_of(node));
            let index = u16::try_from(entry.index()).map_err(|_| "its skin has too many joints".to_owned());
            entry.or_insert_with(|| columns(matrix));
            index
        };
        let mut weights = vec![Vec::<(u16, f32)>::new(); mesh.num_vertices];
        for cluster in &skin.clusters {
            let Some(bone) = cluster.bone_node.as_ref().filter(|bone| !bone.is_root) else { continue };
            let joint = joint(bone, &cluster.geometry_to_bone)?;
            for (&point, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
                let weight = weight as f32;
                let Some(own) = weights.get_mut(point as usize).filter(|_| weight > 0.0) else { continue };
                match own.iter_mut().find(|(other, _)| *other == joint) {
                    Some((_, sum)) => *sum += weight,
                    None => own.push((joint, weight)),
                }
            }
        }
        let mut flaws = Vec::new();
        for (point, own) in weights.iter_mut().enumerate() {
            let flaw =
                if own.is_empty() { Some(Flaw::Unweighted) } else { Flaw::of_sum(own.iter().map(|pair| pair.1).sum()) };
            flaws.extend(flaw.map(|flaw| (first + point as u32, flaw)));
            // In FBX a point with no weights stays with its mesh's node.
            if own.is_empty() && mesh.vertex_first_index[point] != u32::MAX {
                own.push((joint(node, &node.geometry_to_node)?, 1.0));
            }
            own.sort_by(|a, b| b.1.total_cmp(&a.1));
            own.truncate(MOST_INFLUENCES);
            let sum: f64 = own.iter().map(|&(_, weight)| f64::from(weight)).sum();
            own.iter_mut().for_each(|(_, weight)| *weight = (f64::from(*weight) / sum) as f32);
        }
        self.flaws.extend(flaws);
        let (nodes, matrices): (Vec<usize>, Vec<[f32; 16]>) = joints.into_iter().unzip();
        let item = json!({ "joints": nodes, "inverseBindMatrices": self.document.floats(&matrices, None)? });
        let index = self.index_of(node);
        // glTF ignores a skinned mesh's transform, and warns of one. It stays if anything else depends on it.
        let is_joint = nodes.contains(&index)
            || node.element.connections_src.iter().any(|link| link.dst.type_ == ufbx::ElementType::SkinCluster);
        if node.children.is_empty() && !is_joint && ufbx::matrix_determinant(&node.node_to_parent) > 0.0 {
            self.document.json["nodes"][index] = json!({ "name": *node.element.name });
        }
        self.document.json["nodes"][index]["skin"] = json!(self.document.push("skins", item));
        Ok(Some(Weights(weights)))
    }

    /// Puts the scene's `roots` under one node if a skin has joints under several, since glTF asks for a common root.
    pub(super) fn join_skeletons(&mut self, roots: &mut Vec<usize>) {
        // Nodes are numbered depth first, so each is under the last root that is not after it.
        let root_of = |joint: &Value| roots.partition_point(|&root| Some(root as u64) <= joint.as_u64());
        let mut skins = self.document.list("skins").iter().filter_map(|skin| skin["joints"].as_array());
        if skins.any(|joints| joints.iter().any(|joint| root_of(joint) != root_of(&joints[0]))) {
            *roots = vec![self.document.push("nodes", json!({ "name": "scene", "children": roots }))];
        }
    }
}

/// Adds the joints and weights of the vertices at `points` to `attributes`, in sets of four.
pub(super) fn add_attributes(
    document: &mut Unpacked,
    Weights(weights): &Weights,
    points: &[u32],
    attributes: &mut Value,
) -> Result<(), Cause> {
    let most = points.iter().map(|&point| weights[point as usize].len()).max().unwrap_or_default();
    for set in 0..most.div_ceil(4) {
        let slots = points.iter().map(|&point| -> [(u16, f32); 4] {
            std::array::from_fn(|slot| weights[point as usize].get(4 * set + slot).copied().unwrap_or_default())
        });
        let joints = slots.clone().flatten().flat_map(|(joint, _)| joint.to_le_bytes()).collect();
        attributes[format!("JOINTS_{set}")] = json!(document.accessor(joints, 5123, [points.len(), 4], VERTICES));
        let shares: Vec<[f32; 4]> = slots.map(|slots| slots.map(|(_, weight)| weight)).collect();
        attributes[format!("WEIGHTS_{set}")] = json!(document.floats(&shares, VERTICES)?);
    }
    Ok(())
}

//! The node tree: who is whose parent, where each node stands, and which are shown.

use glam::{Affine3A, Mat4, Quat, Vec3};

use super::schema::{Document, Node, item};
use crate::import::Cause;
use crate::rig::Transform;

/// Within this of unit length a rotation or a direction is left as written, so that what we wrote reads back exactly.
pub(super) const UNIT_TOLERANCE: f32 = 1e-5;

pub(super) struct Tree {
    pub parents: Vec<Option<usize>>,
    pub locals: Vec<Transform>,
    pub worlds: Vec<Affine3A>,
    /// Every node, depth first, so parents come before their children.
    pub order: Vec<usize>,
    /// The nodes of the default scene, depth first.
    pub shown: Vec<usize>,
}

impl Tree {
    pub fn new(document: &Document) -> Result<Self, Cause> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                item(nodes, child, "node")?;
                if parents[child].replace(parent).is_some() {
                    return Err(format!("node {child} has two parents, or is in a cycle"));
                }
            }
        }
        // With one parent each, a node that no root leads to is in or under a cycle.
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
        let order = descend(nodes, &roots);
        if order.len() < nodes.len() {
            return Err("its nodes form a cycle".into());
        }

        let local = |(index, node)| local_transform(node).ok_or_else(|| format!("node {index} has a broken transform"));
        let locals: Vec<Transform> = nodes.iter().enumerate().map(local).collect::<Result<_, _>>()?;
        let mut worlds = vec![Affine3A::IDENTITY; nodes.len()];
        for &node in &order {
            let local = nodes[node].matrix.map_or_else(|| locals[node].matrix(), affine);
            worlds[node] = parents[node].map_or(local, |parent| worlds[parent] * local);
        }

        let shown = if document.scenes.is_empty() {
            order.clone()
        } else {
            let scene = item(&document.scenes, document.scene.unwrap_or(0), "scene")?;
            scene.nodes.iter().try_for_each(|&node| item(nodes, node, "node").map(drop))?;
            descend(nodes, &scene.nodes)
        };
        Ok(Self { parents, locals, worlds, order, shown })
    }
}

/// `roots` and all below them, once each. It keeps its own stack, since a chain of nodes may be very long.
fn descend(nodes: &[Node], roots: &[usize]) -> Vec<usize> {
    let mut seen = vec![false; nodes.len()];
    let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
    let mut order = Vec::new();
    while let Some(node) = stack.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            order.push(node);
            stack.extend(nodes[node].children.iter().rev());
        }
    }
    order
}

pub(super) fn affine(columns: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&columns))
}

fn local_transform(node: &Node) -> Option<Transform> {
    let (scale, rotation, translation) = match node.matrix.map(affine) {
        // A matrix that flattens its node, as one that hides it does, holds no rotation to find.
        Some(matrix) if matrix.matrix3.determinant() == 0.0 => (Vec3::ZERO, Quat::IDENTITY, matrix.translation.into()),
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, Quat::from_array),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    let length = rotation.length();
    let rotation = if (length - 1.0).abs() <= UNIT_TOLERANCE { rotation } else { rotation / length };
    (translation.is_finite() && rotation.is_finite() && length.is_finite() && scale.is_finite()).then_some(Transform {
        translation,
        rotation,
        scale,
    })
}

//! Every shown mesh, gathered into one model.

use std::collections::HashMap;

use glam::Vec3;

use super::accessor::Decoder;
use super::materials;
use super::primitive::{Vertices, triangles};
use super::scene::Tree;
use super::schema::{Mesh, Primitive, item};
use super::skeleton::Skeleton;
use super::targets::Targets;
use crate::import::reader::Reader;
use crate::import::{Cause, MOST_VERTICES};
use crate::mesh::{self, Model, Piece, Placement, Weld, facing, smooth_normals};
use crate::rig::Influences;

#[derive(Default)]
pub(super) struct Gathered {
    pub model: Model,
    pub influences: Vec<Influences>,
    pub targets: Targets,
    pub instances: Vec<mesh::Instance>,
}

/// A mesh where one node puts it.
struct Instance<'a> {
    decoder: &'a Decoder<'a>,
    tree: &'a Tree,
    skeleton: &'a Skeleton,
    node: usize,
    mesh: &'a Mesh,
    /// For each of the mesh's targets, its place among the model's.
    slots: Vec<usize>,
    /// For each accessor of positions that was met, the source number of its first vertex.
    source_starts: HashMap<usize, usize>,
    /// For each accessor of positions, how many primitives have it.
    sharers: HashMap<usize, usize>,
}

pub(super) fn gather(
    decoder: &Decoder,
    tree: &Tree,
    skeleton: &Skeleton,
    reader: &mut Reader,
) -> Result<Gathered, Cause> {
    let document = decoder.document;
    let mut gathered = Gathered::default();
    materials::read(decoder, reader, &mut gathered.model)?;
    for &node in &tree.shown {
        let Some(index) = document.nodes[node].mesh else { continue };
        let mesh = item(&document.meshes, index, "mesh")?;
        let weights = document.nodes[node].weights.as_ref().unwrap_or(&mesh.weights);
        let slots = gathered.targets.slots(document, mesh, weights)?;
        let targets = slots.iter().copied().zip(weights.iter().copied().chain(std::iter::repeat(0.0))).collect();
        let (mut primitives, mut sharers, source_starts) = (Vec::new(), HashMap::new(), HashMap::new());
        for &positions in mesh.primitives.iter().filter_map(|primitive| primitive.attributes.get("POSITION")) {
            *sharers.entry(positions).or_default() += 1;
        }
        let mut instance = Instance { decoder, tree, skeleton, node, mesh, slots, source_starts, sharers };
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let added = instance.add(number, primitive, &mut gathered, reader);
            primitives.extend(added.map_err(|cause| format!("mesh {index}, primitive {number}: {cause}"))?);
        }
        gathered.instances.push(mesh::Instance { node, targets, primitives });
    }
    if gathered.model.triangles.is_empty() {
        return Err("its scene has no triangles".into());
    }
    if !gathered.model.positions.iter().all(|position| position.is_finite()) {
        return Err("its node transforms put vertices at infinity".into());
    }
    fill_in_normals(&mut gathered.model);
    Ok(gathered)
}

impl Instance<'_> {
    fn add(
        &mut self,
        number: usize,
        primitive: &Primitive,
        gathered: &mut Gathered,
        reader: &mut Reader,
    ) -> Result<Option<Placement>, Cause> {
        let Self { decoder, tree, skeleton, mesh, .. } = *self;
        let Gathered { model, influences, targets, .. } = gathered;
        let node = &decoder.document.nodes[self.node];
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            reader.warn("a primitive with no positions is left out");
            return Ok(None);
        };
        decoder.need_data(positions)?;
        let count = decoder.count(positions)?;
        if count.saturating_add(model.positions.len().max(model.source_count)) > MOST_VERTICES {
            return Err(format!("its {count} vertices take the model past the limit of {MOST_VERTICES}"));
        }
        let mut triangles = triangles(decoder, primitive, count)?;
        if triangles.is_empty() {
            reader.warn("points, lines and empty primitives are left out");
            return Ok(None);
        }
        if let Some(material) = primitive.material {
            item(&decoder.document.materials, material, "material")?;
        }

        // Some exporters give all of a mesh's primitives one vertex list. Each then takes only what it uses.
        let kept = if self.sharers[&positions] > 1 { compact(&mut triangles) } else { (0..count as u32).collect() };
        let source_start = *self.source_starts.entry(positions).or_insert_with(|| {
            model.source_count += count;
            model.source_count - count
        });
        model.source_vertex.extend(kept.iter().map(|&vertex| source_start as u32 + vertex));

        let joints = node.skin.and_then(|skin| skeleton.joints.get(&skin));
        let (bone, matrix) = match node.skin.filter(|_| joints.is_some()) {
            Some(skin) => (0, skeleton.to_bind.get(&skin).copied().unwrap_or_default()),
            None => skeleton.attach(tree, self.node),
        };
        let vertices = Vertices { decoder, primitive, count, kept: &kept, matrix };
        let first = model.positions.len();
        let piece = vertices.append_to(model)?;
        vertices.append_deltas(first, &self.slots, &mut targets.targets)?;
        match joints {
            Some(joints) => influences.extend(vertices.influences(joints, model, reader)?),
            None => influences.resize(model.positions.len(), Influences::rigid(bone)),
        }

        let mirrored = tree.worlds[self.node].matrix3.determinant() < 0.0;
        let wound = triangles.into_iter().map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        let first_triangle = model.triangles.len();
        model.triangles.extend(wound.map(|triangle| triangle.map(|vertex| vertex + first as u32)));
        let mut names: Vec<String> = [&node.name, &mesh.name].into_iter().flatten().cloned().collect();
        names.retain(|name| !name.is_empty());
        names.dedup();
        model.pieces.push(Piece {
            names,
            vertices: first..model.positions.len(),
            triangles: first_triangle..model.triangles.len(),
            material: primitive.material,
            ..piece
        });
        Ok(Some(Placement { number, first, vertices: kept, matrix }))
    }
}

/// Renumbers `triangles` to use only the vertices that they need, and returns those, in order.
fn compact(triangles: &mut [[u32; 3]]) -> Vec<u32> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    for vertex in triangles.as_flattened_mut() {
        *vertex = used.partition_point(|other| other < vertex) as u32;
    }
    used
}

/// Gives each vertex that has no normal that of the welded surface, so that no seam shows.
fn fill_in_normals(model: &mut Model) {
    if !model.normals.contains(&Vec3::ZERO) {
        return;
    }
    let weld = Weld::new(model);
    let smooth = smooth_normals(&weld.gather(&model.positions), &weld.triangles);
    let own = smooth_normals(&model.positions, &model.triangles);
    for (vertex, normal) in model.normals.iter_mut().enumerate().filter(|(_, normal)| **normal == Vec3::ZERO) {
        let smooth = smooth[weld.point_of[vertex] as usize].normalize_or(Vec3::Z);
        *normal = smooth * facing(own[vertex], smooth);
    }
}

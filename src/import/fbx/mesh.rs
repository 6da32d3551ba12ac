//! An FBX mesh as a glTF mesh: a primitive for each material, with its control points split at seams.

use glam::Vec3;
use indexmap::IndexMap;
use serde_json::{Value, json};
use ufbx::{Mesh, MeshPart, Node};

use super::numbers::{INDICES, VERTICES, vec3};
use super::{Converter, morphs, skin};
use crate::import::obj::linear_colors;
use crate::import::polygon::{MOST_CORNERS, triangulate};
use crate::import::{Cause, MOST_TRIANGLES, MOST_VERTICES};

/// A part of a mesh in triangles.
struct Split {
    /// For each vertex, one of the polygon corners that it stands for. They are in the order of their control points.
    corners: Vec<usize>,
    /// For each vertex, its control point.
    points: Vec<u32>,
    indices: Vec<u32>,
}

impl<'a> Converter<'a> {
    pub(super) fn add_mesh(&mut self, node: &'a Node, mesh: &'a Mesh) -> Result<(), Cause> {
        let first_point = self.source_count as u32;
        self.source_count += mesh.num_vertices;
        if mesh.num_triangles > MOST_TRIANGLES {
            return Err(format!("it has more than {MOST_TRIANGLES} triangles"));
        }
        if mesh.num_point_faces + mesh.num_line_faces > 0 {
            self.reader.warn("points and lines are left out");
        }
        if mesh.num_triangles == 0 {
            return Ok(());
        }
        let index = self.index_of(node);
        let weights = self.add_skin(node, mesh, first_point)?;
        let morphs = morphs::of(mesh);
        let mut primitives = Vec::new();
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let split = Split::new(mesh, part)?;
            if self.sources.len() + split.points.len() > MOST_VERTICES {
                return Err(format!("split at its seams, the model has more than {MOST_VERTICES} vertices"));
            }
            self.sources.extend(split.points.iter().map(|point| first_point + point));
            let sizes = part.face_indices.iter().map(|&face| mesh.faces[face as usize].num_indices);
            self.polygons.extend(sizes.filter(|&size| size >= 3).map(|size| size - 2));
            let mut primitive = self.primitive(mesh, &split)?;
            if let Some(weights) = &weights {
                skin::add_attributes(&mut self.document, weights, &split.points, &mut primitive["attributes"])?;
            }
            if !morphs.is_empty() {
                let targets = morphs.iter().map(|morph| morph.target(&mut self.document, &split.points));
                primitive["targets"] = targets.collect::<Result<Value, Cause>>()?;
            }
            if let Some(material) = node.materials.get(part.index as usize) {
                primitive["material"] = json!(self.add_material(material, mesh));
            }
            primitives.push(primitive);
        }

        let name = [&mesh.element.name, &node.element.name].into_iter().find(|name| !name.is_empty());
        let mut item = json!({ "name": name.map_or("mesh", |name| name), "primitives": primitives });
        if !morphs.is_empty() {
            item["weights"] = morphs.iter().map(|morph| morph.weight_at(morph.channel.weight)).collect();
            item["extras"] = json!({ "targetNames": morphs.iter().map(|morph| &morph.name).collect::<Vec<_>>() });
            self.morphs.push((index, morphs));
        }
        self.document.json["nodes"][index]["mesh"] = json!(self.document.push("meshes", item));
        Ok(())
    }

    /// A primitive with its indices, positions, normals, UVs and colours.
    fn primitive(&mut self, mesh: &Mesh, split: &Split) -> Result<Value, Cause> {
        let document = &mut self.document;
        let corners = || split.corners.iter().copied();
        let positions: Vec<[f32; 3]> = corners().map(|corner| vec3(mesh.vertex_position[corner]).into()).collect();
        let position = document.floats(&positions, VERTICES)?;
        document.bound(position, &positions);
        let mut attributes = json!({ "POSITION": position });
        if mesh.vertex_normal.exists {
            let normal = |corner| vec3(mesh.vertex_normal[corner]).normalize_or(Vec3::Z).to_array();
            attributes["NORMAL"] = json!(document.floats(&corners().map(normal).collect::<Vec<_>>(), VERTICES)?);
        }
        for (number, set) in mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists).enumerate() {
            let uvs = corners().map(|corner| set.vertex_uv[corner]).map(|uv| [uv.x, 1.0 - uv.y].map(finite));
            attributes[format!("TEXCOORD_{number}")] = json!(document.floats(&uvs.collect::<Vec<_>>(), VERTICES)?);
        }
        // Games keep masks in vertex colours, and only shaders of their own show them. glTF would tint with `COLOR_0`.
        let is_painted = mesh.materials.iter().all(|material| material.textures.is_empty());
        for (number, set) in mesh.color_sets.iter().filter(|set| set.vertex_color.exists).enumerate() {
            let stated = corners().map(|corner| set.vertex_color[corner]).map(|c| [c.x, c.y, c.z, c.w].map(finite));
            let (name, colors): (_, Vec<[f32; 4]>) = if is_painted && number == 0 {
                let srgb: Vec<_> = stated.map(|color| Some(Vec3::from_slice(&color))).collect();
                ("COLOR_0".to_owned(), linear_colors(&srgb).into_iter().map(Into::into).collect())
            } else {
                (format!("_COLOR_{number}"), stated.collect())
            };
            attributes[name] = json!(document.floats(&colors, VERTICES)?);
        }
        let bytes = split.indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let indices = document.accessor(bytes, 5125, [split.indices.len(), 1], INDICES);
        Ok(json!({ "attributes": attributes, "indices": indices }))
    }
}

/// Exporters leave NaN in the UVs and colours of corners that have none.
fn finite(number: f64) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or_default()
}

impl Split {
    fn new(mesh: &Mesh, part: &MeshPart) -> Result<Self, Cause> {
        let mut vertices: IndexMap<Vec<u32>, usize> = IndexMap::new();
        let mut indices = Vec::with_capacity(3 * part.num_triangles);
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
            let (first, count) = (face.index_begin as usize, face.num_indices as usize);
            if count > MOST_CORNERS {
                return Err(format!("a face has {count} corners, where 3 to {MOST_CORNERS} can be read"));
            }
            if count < 3 {
                continue;
            }
            let corners = first..first + count;
            let positions: Vec<Vec3> = corners.clone().map(|corner| vec3(mesh.vertex_position[corner])).collect();
            let mut vertex = |corner| {
                let entry = vertices.entry(key(mesh, corner));
                let index = entry.index();
                entry.or_insert(corner);
                index
            };
            let own: Vec<usize> = corners.map(&mut vertex).collect();
            indices.extend(triangulate(&positions).into_iter().flatten().map(|at| own[at]));
        }
        let met: Vec<usize> = vertices.into_values().collect();
        let mut order: Vec<usize> = (0..met.len()).collect();
        order.sort_by_key(|&vertex| mesh.vertex_indices[met[vertex]]);
        let mut places = vec![0; met.len()];
        (0..).zip(&order).for_each(|(place, &vertex)| places[vertex] = place);
        let corners: Vec<usize> = order.into_iter().map(|vertex| met[vertex]).collect();
        let points = corners.iter().map(|&corner| mesh.vertex_indices[corner]).collect();
        Ok(Self { corners, points, indices: indices.into_iter().map(|vertex| places[vertex]).collect() })
    }
}

/// All that tells one vertex from another: the control point, then the bits of the corner's attributes.
fn key(mesh: &Mesh, corner: usize) -> Vec<u32> {
    let normal = mesh.vertex_normal.exists.then(|| mesh.vertex_normal[corner]).map(|n| [n.x, n.y, n.z]);
    let uvs = mesh.uv_sets.iter().filter(|set| set.vertex_uv.exists).map(|set| set.vertex_uv[corner]);
    let colors = mesh.color_sets.iter().filter(|set| set.vertex_color.exists).map(|set| set.vertex_color[corner]);
    let numbers = normal.into_iter().flatten().chain(uvs.flat_map(|uv| [uv.x, uv.y]));
    let numbers = numbers.chain(colors.flat_map(|c| [c.x, c.y, c.z, c.w]));
    // Adding zero turns -0.0 into 0.0.
    std::iter::once(mesh.vertex_indices[corner]).chain(numbers.map(|n| (finite(n) + 0.0).to_bits())).collect()
}

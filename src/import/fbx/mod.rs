//! FBX, binary or text. The scene is turned into a glTF document, in metres with Y up, and read as one.

mod clips;
mod materials;
mod mesh;
mod morphs;
mod numbers;
mod skin;

use std::collections::HashMap;

use serde_json::json;
use ufbx::{ErrorType, LoadOpts, Node, Scene};

use super::gltf::{self, Unpacked};
use super::reader::Reader;
use super::{Cause, MOST_VERTICES, guarded};
use crate::mesh::Flaw;
use crate::rig::Rig;
use materials::Materials;
use morphs::Morph;
use numbers::{quat, vec3};

pub(super) const BINARY_MARK: &[u8] = b"Kaydara FBX Binary";
/// Arrays in an FBX are deflated, so a small file can claim any size. A character takes some tens of megabytes.
const MOST_BYTES: usize = 1 << 31;
/// The longest chains, of hair and ropes, have a few hundred joints.
const DEEPEST_NODE: u32 = 4096;

/// A scene on its way to being a document.
struct Converter<'a> {
    document: Unpacked,
    reader: &'a mut Reader,
    materials: Materials,
    /// For each of the scene's nodes, its index in the document.
    nodes: Vec<usize>,
    /// Each node of the document that has morph targets, with them.
    morphs: Vec<(usize, Vec<Morph<'a>>)>,
    /// For each vertex of the document, in the order that they are read, its control point among all the file's.
    sources: Vec<u32>,
    source_count: usize,
    /// For each polygon, in that order too, how many triangles it was cut into.
    polygons: Vec<u32>,
    /// The control points whose weights had to be mended.
    flaws: HashMap<u32, Flaw>,
}

pub(super) fn read(bytes: &[u8], reader: &mut Reader) -> Result<Rig, Cause> {
    let (document, sources, source_count, polygons, flaws) = guarded(|| {
        let scene = load(bytes)?;
        let Converter { document, sources, source_count, polygons, flaws, .. } = convert(&scene, reader)?;
        Ok((document, sources, source_count, polygons, flaws))
    })?;
    let (mut rig, _) = gltf::read_unpacked(document, reader)?;
    rig.model.source_vertex.iter_mut().for_each(|vertex| *vertex = sources[*vertex as usize]);
    rig.model.source_count = source_count;
    rig.model.set_polygons(&polygons);
    let written = &mut rig.model.carried.written;
    written.is_scaled_on_load = true;
    written
        .flaws
        .extend((0..).zip(&rig.model.source_vertex).filter_map(|(vertex, point)| Some((vertex, *flaws.get(point)?))));
    Ok(rig)
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MOST_BYTES, ..Default::default() }
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Cause> {
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: DEEPEST_NODE,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // The unit goes into the vertices and the translations, so that no joint is scaled by a hundredth.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        // glTF has one way to inherit scale, and no transform that is for a node's mesh alone.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        geometry_transform_helper_name: "geometry".into(),
        scale_helper_name: "scale".into(),
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        generate_missing_normals: true,
        ..LoadOpts::default()
    };
    let is_binary = bytes.starts_with(BINARY_MARK);
    match ufbx::load_memory(bytes, options) {
        Ok(_) if !is_binary && has_open_block(bytes) => Err("the file is cut short".into()),
        Ok(scene) => Ok(scene),
        Err(_) if !String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]).contains("FBX") => {
            Err("it does not start as an FBX does".into())
        }
        Err(error) => Err(explain(&error)),
    }
}

/// Whether a text FBX ends within braces. ufbx takes what it has by then, which may lack a skin or a material.
fn has_open_block(text: &[u8]) -> bool {
    let mut depth = 0i64;
    for line in text.split(|&byte| byte == b'\n') {
        let unquoted = line.split(|&byte| byte == b'"').step_by(2).flatten();
        for byte in unquoted.take_while(|&&byte| byte != b';') {
            depth += i64::from(*byte == b'{') - i64::from(*byte == b'}');
        }
    }
    depth > 0
}

fn explain(error: &ufbx::Error) -> Cause {
    match error.type_ {
        ErrorType::TruncatedFile | ErrorType::EmptyFile | ErrorType::Io => "the file is cut short".into(),
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => format!("it takes more than {} GB", MOST_BYTES >> 30),
        ErrorType::BadIndex => "a face uses a vertex, normal or UV that is not there".into(),
        ErrorType::NodeDepthLimit => format!("its nodes are more than {DEEPEST_NODE} deep"),
        ErrorType::Unknown => "it is damaged or cut short".into(),
        _ => format!("it is not FBX that can be read: {}", error.description.to_lowercase()),
    }
}

fn convert<'a>(scene: &'a Scene, reader: &'a mut Reader) -> Result<Converter<'a>, Cause> {
    let order = depth_first(&scene.root_node);
    let mut nodes = vec![0; scene.nodes.len()];
    order.iter().enumerate().for_each(|(index, node)| nodes[node.element.typed_id as usize] = index);
    let (document, materials) = (Unpacked::empty(), Materials::default());
    let mut converter = Converter {
        document,
        reader,
        materials,
        nodes,
        morphs: Vec::new(),
        sources: Vec::new(),
        source_count: 0,
        polygons: Vec::new(),
        flaws: HashMap::new(),
    };

    for &node in &order {
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        let (translation, rotation, scale) = (vec3(translation), quat(rotation), vec3(scale));
        let name: &str = &node.element.name;
        if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return Err(format!("the node `{name}` has a broken transform"));
        }
        let mut item = json!({ "name": name, "translation": translation, "rotation": rotation, "scale": scale });
        if !node.children.is_empty() {
            item["children"] = node.children.iter().map(|child| converter.index_of(child)).collect();
        }
        converter.document.push("nodes", item);
    }
    let mut roots: Vec<usize> = scene.root_node.children.iter().map(|child| converter.index_of(child)).collect();
    let hidden = hidden_nodes(&order, &converter.nodes);
    let shows_any = order.iter().zip(&hidden).any(|(node, &is_hidden)| node.mesh.is_some() && !is_hidden);
    for (&node, is_hidden) in order.iter().zip(hidden) {
        let Some(mesh) = &node.mesh else { continue };
        if is_hidden && shows_any {
            let name = &node.element.name;
            converter
                .reader
                .warn(format!("the mesh `{name}` is left out, since it is hidden or a lower level of detail"));
            continue;
        }
        if converter.source_count + mesh.num_vertices > MOST_VERTICES {
            return Err(format!("the model has more than {MOST_VERTICES} vertices"));
        }
        let added = converter.add_mesh(node, mesh);
        added.map_err(|cause| format!("the mesh `{}`: {cause}", node.element.name))?;
    }
    converter.join_skeletons(&mut roots);
    if converter.sources.is_empty() {
        return Err("it has no polygons".into());
    }
    converter.document.json["scene"] = json!(converter.document.push("scenes", json!({ "nodes": roots })));
    for stack in &scene.anim_stacks {
        converter.add_clip(scene, stack).map_err(|cause| format!("the take `{}`: {cause}", stack.element.name))?;
    }
    converter.warn_of_the_rest(scene);
    Ok(converter)
}

/// The nodes below `root`, in the order in which a glTF scene's are read.
fn depth_first(root: &Node) -> Vec<&Node> {
    let mut stack: Vec<&Node> = root.children.iter().rev().map(|child| &**child).collect();
    let mut order = Vec::new();
    while let Some(node) = stack.pop() {
        order.push(node);
        stack.extend(node.children.iter().rev().map(|child| &**child));
    }
    order
}

/// For each node in `order`, whether it would lie over the character unseen: as the meshes that blend shapes were
/// sculpted on do, and all but the first of a group of levels of detail.
fn hidden_nodes(order: &[&Node], indices: &[usize]) -> Vec<bool> {
    let mut is_lower_level: Vec<bool> = Vec::new();
    for node in order {
        let parent = node.parent.as_ref().filter(|parent| !parent.is_root);
        is_lower_level.push(parent.is_some_and(|parent| {
            let is_first = parent.children[0].element.typed_id == node.element.typed_id;
            is_lower_level[indices[parent.element.typed_id as usize]]
                || parent.attrib_type == ufbx::ElementType::LodGroup && !is_first
        }));
    }
    order.iter().zip(is_lower_level).map(|(node, is_lower_level)| is_lower_level || !node.visible).collect()
}

impl Converter<'_> {
    fn index_of(&self, node: &Node) -> usize {
        self.nodes[node.element.typed_id as usize]
    }

    fn warn_of_the_rest(&mut self, scene: &Scene) {
        let counts = [
            ("NURBS", scene.nurbs_surfaces.len()),
            ("constraints", scene.constraints.len()),
            ("vertex caches", scene.cache_deformers.len()),
        ];
        for (kind, _) in counts.into_iter().filter(|&(_, count)| count > 0) {
            self.reader.warn(format!("{kind} are left out"));
        }
    }
}

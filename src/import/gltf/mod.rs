//! glTF 2.0 and GLB.

mod accessor;
mod census;
mod clips;
mod container;
mod draco;
mod keep;
mod left_out;
mod materials;
mod meshes;
mod meshopt;
mod primitive;
mod scene;
mod schema;
mod skeleton;
mod targets;
#[cfg(test)]
mod tests;
mod unpacked;

use std::sync::Arc;

use glam::Affine3A;

use super::reader::Reader;
use super::{Cause, plain};
use crate::mesh::{Added, Instance, Kept};
use crate::rig::{Binding, Rig, Stored};
use accessor::Decoder;
pub(crate) use clips::{Clip, Performance};
pub(crate) use keep::Accessors;
use left_out::left_out;
use meshes::Gathered;
use scene::Tree;
use schema::Document;
use skeleton::Skeleton;
pub(crate) use unpacked::Unpacked;

const QUANTIZATION: &str = "KHR_mesh_quantization";

/// The rig in a glTF or GLB file, and whether the file carries our logic.
pub(super) fn read(bytes: &[u8], reader: &mut Reader) -> Result<(Rig, bool), Cause> {
    read_unpacked(Unpacked::open(bytes, reader)?, reader)
}

/// As [`read`], for a document that is in memory already.
pub(super) fn read_unpacked(unpacked: Unpacked, reader: &mut Reader) -> Result<(Rig, bool), Cause> {
    let document: Document = unpacked::typed(&unpacked.json)?;
    check_support(&document)?;
    let stored = Stored::find(&document.extras)?;
    let decoder = Decoder::new(&document, &unpacked.buffers);
    let tree = Tree::new(&document)?;
    census::check(&decoder, &tree)?;

    if let Some(stored) = stored {
        let mut mesh_nodes = tree.shown.iter().map(|&node| &document.nodes[node]).filter(|node| node.mesh.is_some());
        let read = match &stored.graft {
            Some(binding) => keep::bound(&decoder, binding, stored.space(), reader)?,
            None if mesh_nodes.all(|node| node.skin == Some(0)) => {
                Some(assemble(&decoder, &tree, Skeleton::as_listed(&decoder, &tree)?, reader)?)
            }
            None => None,
        };
        if let Some(mut read) = read.filter(|read| stored.fits(&read.rig)) {
            let added = stored.graft.as_ref().map(|binding| binding.added.clone());
            stored.restore(&mut read.rig)?;
            let others = document.animations.iter().filter(|clip| clip["extras"][Stored::KEY].is_null());
            let others = others.count();
            read.rig.model.carried.left_out = left_out(&document, &read.rig, others);
            let roots = read.rig.bones.iter().filter(|bone| bone.parent.is_none()).count();
            return Ok(match added.or_else(|| keep::is_bare_character(&read.rig).then(Added::default)) {
                Some(added) => (read.keeping(unpacked, tree, Some(added)), true),
                None if reader.keeps_all => (read.keeping(unpacked, tree, None), true),
                None if others > 0 || roots > 1 => {
                    let mut rig = read.keeping(unpacked, tree, None);
                    rig.model.carried.written.document = rig.model.carried.kept.take();
                    (rig, true)
                }
                None => (read.rig, true),
            });
        }
        reader.warn("the rig logic is ignored, because another program has changed the vertices, bones or targets");
    }

    let mut read = assemble(&decoder, &tree, Skeleton::new(&decoder, &tree)?, reader)?;
    let Assembled { rig, rest_weights, .. } = &mut read;
    if let Some((target, weight)) = rig.targets.iter().zip(&*rest_weights).find(|(_, weight)| **weight != 0.0) {
        let example = format!("`{}` has {weight}", target.name);
        reader.warn(format!("some targets have a default weight ({example}), and their controls run from there to 1"));
    }
    rig.logic = plain::target_logic(&rig.targets, rest_weights);
    rig.model.carried.left_out = left_out(&document, rig, document.animations.len());
    Ok((if keep::holds_more(&document, &read) { read.keeping(unpacked, tree, None) } else { read.rig }, false))
}

/// Reads a document that was rewritten from that of `like`, and has the same vertices. With a binding and a space for
/// the head, it is read as the body that a face is to go on.
pub(crate) fn reread(unpacked: Unpacked, body: Option<(&Binding, Affine3A)>, like: &Rig) -> Result<Rig, Cause> {
    // All that there is to warn of was told when the source was read.
    let reader = &mut Reader::in_memory();
    let rig = match body {
        None => read_unpacked(unpacked, reader)?.0,
        Some((binding, space)) => {
            let document: Document = unpacked::typed(&unpacked.json)?;
            let read = keep::bound(&Decoder::new(&document, &unpacked.buffers), binding, Some(space), reader)?;
            let mut read = read.ok_or("its nodes or targets do not read back as they were written")?;
            read.rig.logic = plain::target_logic(&read.rig.targets, &read.rest_weights);
            read.rig.logic.space = Some(space);
            read.keeping(unpacked, Tree::new(&document)?, None)
        }
    };
    numbered_like(rig, like)
}

/// The rig in a GLB that we have just written, with its document kept.
pub(crate) fn reopen(glb: &[u8]) -> Result<Rig, Cause> {
    let mut reader = Reader::in_memory();
    reader.keeps_all = true;
    Ok(read(glb, &mut reader)?.0)
}

/// As [`reread`] for a document with no logic, which is kept even if it holds no more than a model.
pub(crate) fn reread_whole(unpacked: Unpacked, like: &Rig) -> Result<Rig, Cause> {
    let document: Document = unpacked::typed(&unpacked.json)?;
    let (decoder, tree) = (Decoder::new(&document, &unpacked.buffers), Tree::new(&document)?);
    let mut read = assemble(&decoder, &tree, Skeleton::new(&decoder, &tree)?, &mut Reader::in_memory())?;
    read.rig.logic = plain::target_logic(&read.rig.targets, &read.rest_weights);
    numbered_like(read.keeping(unpacked, tree, None), like)
}

fn numbered_like(mut rig: Rig, like: &Rig) -> Result<Rig, Cause> {
    let (model, like) = (&mut rig.model, &like.model);
    if (model.positions.len(), model.pieces.len()) != (like.positions.len(), like.pieces.len()) {
        return Err("its meshes do not read back as they were written".into());
    }
    (model.source_vertex, model.source_count) = (like.source_vertex.clone(), like.source_count);
    model.polygons.clone_from(&like.polygons);
    model.pieces.iter_mut().zip(&like.pieces).for_each(|(piece, like)| piece.names.clone_from(&like.names));
    rig.validate()?;
    Ok(rig)
}

fn check_support(document: &Document) -> Result<(), Cause> {
    for name in &document.extensions_required {
        // What moves no vertex at rest passes through us untouched.
        if name != QUANTIZATION
            && !["_materials_", "_texture_", "_lights_", "VRM", "_animation_"].iter().any(|kind| name.contains(kind))
        {
            return Err(format!("it requires the extension {name}, which is not supported"));
        }
    }
    Ok(())
}

/// A rig with no logic yet, and where its parts are in the document.
struct Assembled {
    rig: Rig,
    rest_weights: Vec<f32>,
    instances: Vec<Instance>,
    /// The node of each bone.
    nodes: Vec<Option<usize>>,
}

fn assemble(decoder: &Decoder, tree: &Tree, skeleton: Skeleton, reader: &mut Reader) -> Result<Assembled, Cause> {
    let Gathered { mut model, influences, targets, instances } = meshes::gather(decoder, tree, &skeleton, reader)?;
    model.carried.required_extensions.clone_from(&decoder.document.extensions_required);
    model.carried.copyright.clone_from(&decoder.document.asset.copyright);
    model.carried.asset_extras.clone_from(&decoder.document.asset.extras);
    let rig = Rig { bones: skeleton.bones, influences, targets: targets.targets, ..plain::rigid_rig(model) };
    Ok(Assembled { rig, rest_weights: targets.rest_weights, instances, nodes: skeleton.nodes })
}

impl Assembled {
    fn keeping(mut self, Unpacked { json, buffers }: Unpacked, tree: Tree, added: Option<Added>) -> Rig {
        let (Tree { parents, worlds, .. }, bones, instances) = (tree, self.nodes, self.instances);
        self.rig.model.carried.kept = Some(Arc::new(Kept { json, buffers, parents, worlds, bones, instances, added }));
        self.rig
    }
}

//! glTF 2.0 and GLB.

mod accessor;
mod container;
mod draco;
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

use super::files::Reader;
use super::{Cause, plain};
use crate::rig::{Rig, Stored};
use accessor::Decoder;
use left_out::left_out;
use meshes::Gathered;
use scene::Tree;
use schema::Document;
use skeleton::Skeleton;
pub(super) use unpacked::Unpacked;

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

    if let Some(stored) = stored {
        let mut mesh_nodes = tree.shown.iter().map(|&node| &document.nodes[node]).filter(|node| node.mesh.is_some());
        if mesh_nodes.all(|node| node.skin == Some(0)) {
            let (mut rig, _) = assemble(&decoder, &tree, Skeleton::as_listed(&decoder, &tree)?, reader)?;
            if stored.fits(&rig) {
                stored.restore(&mut rig)?;
                let others = document.animations.iter().filter(|clip| clip["extras"][Stored::KEY].is_null());
                rig.model.carried.left_out = left_out(&document, &rig, others.count());
                return Ok((rig, true));
            }
        }
        reader.warn("the rig logic is ignored, because another program has changed the vertices, bones or targets");
    }

    let (mut rig, rest_weights) = assemble(&decoder, &tree, Skeleton::new(&decoder, &tree)?, reader)?;
    if let Some((target, weight)) = rig.targets.iter().zip(&rest_weights).find(|(_, weight)| **weight != 0.0) {
        let example = format!("`{}` has {weight}", target.name);
        reader.warn(format!("some targets have a default weight ({example}), and their controls run from there to 1"));
    }
    rig.logic = plain::target_logic(&rig.targets, &rest_weights);
    rig.model.carried.left_out = left_out(&document, &rig, document.animations.len());
    Ok((rig, false))
}

fn check_support(document: &Document) -> Result<(), Cause> {
    for name in &document.extensions_required {
        // What only changes the look of a surface passes through us untouched.
        if name != QUANTIZATION && !["_materials_", "_texture_", "_lights_"].iter().any(|kind| name.contains(kind)) {
            return Err(format!("it requires the extension {name}, which is not supported"));
        }
    }
    Ok(())
}

/// A rig with no logic yet, and its targets' default weights.
fn assemble(decoder: &Decoder, tree: &Tree, skeleton: Skeleton, reader: &mut Reader) -> Result<(Rig, Vec<f32>), Cause> {
    let Gathered { mut model, influences, targets } = meshes::gather(decoder, tree, &skeleton, reader)?;
    model.carried.required_extensions.clone_from(&decoder.document.extensions_required);
    model.carried.copyright.clone_from(&decoder.document.asset.copyright);
    let rig = Rig { bones: skeleton.bones, influences, targets: targets.targets, ..plain::rigid_rig(model) };
    Ok((rig, targets.rest_weights))
}

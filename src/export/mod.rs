//! Rigs and poses to the bytes of files. The same rig always gives the same bytes.

mod blender;
mod channels;
mod clips;
mod document;
#[cfg(test)]
pub(crate) mod fixture;
mod hybrid;
mod materials;
mod mesh;
mod meshopt;
mod obj;
mod pack;
mod rewrite;
mod sparse;
mod stray;
mod take;
#[cfg(test)]
mod tests;

use serde_json::json;

use crate::diag::Result;
use crate::mesh::Model;
pub(crate) use blender::blender_script;
pub(crate) use channels::{ClipNodes, write_channels};
pub(crate) use clips::write as write_clips;
pub(crate) use document::{Document, Usage, frame, tidy_json};
pub(crate) use hybrid::hybrid_glb;
pub(crate) use meshopt::{compressed, is_compressed};
pub(crate) use obj::obj_files;
pub(crate) use rewrite::{Rewrite, take};
pub(crate) use take::write_take;

/// The ES module that runs the logic of a built GLB in three.js.
pub(crate) const RUNTIME: &str = include_str!("runtime/rigsmith.js");

/// A GLB of a model as it stands, with no skin, targets or logic.
pub(crate) fn static_glb(model: &Model) -> Result<Vec<u8>> {
    let mut document = Document::new(model);
    let materials = materials::write(&mut document, model);
    let primitives: Vec<_> =
        model.pieces.iter().map(|p| mesh::primitive(&mut document, model, p, &materials)).collect();
    let mesh = document.push("meshes", json!({ "name": mesh::NAME, "primitives": primitives }));
    let node = document.push("nodes", json!({ "name": mesh::NAME, "mesh": mesh }));
    document.into_glb(&[node])
}

//! Which documents are kept whole, and the reading of one that a rig was written into.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use glam::Affine3A;

use super::accessor::Decoder;
use super::scene::Tree;
use super::schema::Document;
use super::skeleton::Skeleton;
use super::{Assembled, assemble, unpacked};
use crate::import::Cause;
use crate::import::reader::Reader;
use crate::mesh::Kept;
use crate::rig::{Binding, Rig};

/// Whether writing the rig as one mesh would lose some of the document.
pub(super) fn holds_more(document: &Document, read: &Assembled) -> bool {
    let drawn: HashSet<(Option<usize>, usize)> = (read.instances.iter())
        .flat_map(|instance| instance.primitives.iter().map(|p| (document.nodes[instance.node].mesh, p.number)))
        .collect();
    let primitives: usize = document.meshes.iter().map(|mesh| mesh.primitives.len()).sum();
    let rig = &read.rig;
    !(document.skins.is_empty() && rig.targets.is_empty() && rig.model.carried.left_out.is_empty())
        || drawn.len() < primitives
}

/// Whether a file that we wrote as one mesh holds a character that had no face rig, and so is all the character's own.
pub(super) fn is_bare_character(rig: &Rig) -> bool {
    let is_face_rig = rig.face.is_some() || !rig.logic.motions.is_empty() || rig.bones[0].name == "head";
    !is_face_rig && (rig.bones.len() > 1 || !rig.targets.is_empty())
}

/// Reads the document as `binding` numbers it, with `space` as its bind space. None if the two do not fit.
pub(super) fn bound(
    decoder: &Decoder,
    binding: &Binding,
    space: Option<Affine3A>,
    reader: &mut Reader,
) -> Result<Option<Assembled>, Cause> {
    let nodes = &decoder.document.nodes;
    let mut tree = Tree::new(decoder.document)?;
    let [mut shown, mut listed] = [tree.shown, binding.meshes.clone()];
    shown.retain(|&node| nodes[node].mesh.is_some());
    shown.sort_unstable();
    listed.sort_unstable();
    let is_invertible = |space: Affine3A| space.is_finite() && space.inverse().is_finite();
    let mut bones = binding.bones.iter().chain(&binding.head);
    if shown != listed || bones.any(|&node| node >= nodes.len()) || !space.is_none_or(is_invertible) {
        return Ok(None);
    }
    tree.shown = binding.meshes.clone();
    let skeleton = Skeleton::bound(decoder, &tree, binding, space)?;
    let mut read = assemble(decoder, &tree, skeleton, reader)?;
    Ok(order_targets(&mut read, &binding.targets).map(|()| read))
}

/// Meshes list their targets each in its own order, and the logic has one for them all.
fn order_targets(read: &mut Assembled, names: &[String]) -> Option<()> {
    let place_of: HashMap<&String, usize> = names.iter().zip(0..).collect();
    let places: Vec<usize> = read.rig.targets.iter().map(|t| place_of.get(&t.name).copied()).collect::<Option<_>>()?;
    if places.len() != names.len() {
        return None;
    }
    read.rig.targets.sort_by_key(|target| place_of[&target.name]);
    let rest_weights = read.rest_weights.clone();
    places.iter().zip(rest_weights).for_each(|(&place, weight)| read.rest_weights[place] = weight);
    read.instances.iter_mut().flat_map(|instance| &mut instance.targets).for_each(|(slot, _)| *slot = places[*slot]);
    Some(())
}

/// Reads the accessors of a kept document.
pub(crate) struct Accessors<'a> {
    document: Document,
    buffers: &'a [Vec<u8>],
}

impl<'a> Accessors<'a> {
    pub fn new(kept: &'a Kept) -> Result<Self, Cause> {
        Ok(Self { document: unpacked::typed(&kept.json)?, buffers: &kept.buffers })
    }

    /// All the numbers of an accessor whose elements have one of `widths`.
    pub fn floats(&self, index: usize, widths: RangeInclusive<usize>) -> Result<Vec<f32>, Cause> {
        Ok(Decoder::new(&self.document, self.buffers).floats(index, widths)?.0)
    }
}

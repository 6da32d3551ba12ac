//! What a document holds that a rig has no place for, so that nothing is lost in silence.

use std::collections::HashSet;

use serde_json::Value;

use super::QUANTIZATION;
use super::schema::{Document, Node};
use crate::rig::{Rig, Stored};

/// Each kind of thing, in words. `animations` is how many of the document's are not our own control clips.
pub(super) fn left_out(document: &Document, rig: &Rig, animations: usize) -> Vec<String> {
    let joints: HashSet<usize> = document.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
    let is_empty = |&(index, node): &(usize, &Node)| {
        node.children.is_empty() && node.mesh.is_none() && node.camera.is_none() && !joints.contains(&index)
    };
    let counted = [
        (animations, "animation"),
        (document.cameras.len(), "camera"),
        (document.scenes.len().saturating_sub(1), "other scene"),
        (document.nodes.iter().enumerate().filter(is_empty).count(), "empty node"),
    ];
    let counted = counted.into_iter().filter(|&(count, _)| count > 0);
    let mut things: Vec<String> =
        counted.map(|(count, thing)| format!("{count} {thing}{}", if count == 1 { "" } else { "s" })).collect();

    let mut targets = document.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|p| &p.targets);
    if targets.any(|target| target.keys().any(|name| name != "POSITION" && name != "NORMAL")) {
        things.push("morphs of tangents, UVs or colours".into());
    }
    let extras = document.nodes.iter().map(|node| &node.extras).chain(document.meshes.iter().map(|mesh| &mesh.extras));
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.extras);
    let extras = extras.chain(primitives).chain(document.scenes.iter().map(|scene| &scene.extras));
    let mut keys = extras.chain([&document.extras]).filter_map(Value::as_object).flat_map(|object| object.keys());
    if keys.any(|key| key != "targetNames" && key != Stored::KEY) {
        things.push("custom properties in `extras`".into());
    }

    let kept = rig.model.extensions();
    let lost = document.extensions_used.iter().filter(|name| !kept.contains(name.as_str()) && *name != QUANTIZATION);
    things.extend(lost.map(|name| format!("the extension {name}")));
    things
}

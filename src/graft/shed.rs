//! Takes some of a character's own targets out of its document, once a rig does their work.

use serde_json::{Value, json};

use super::kept_of;
use crate::export::{Rewrite, take};
use crate::import;
use crate::mesh::{Kept, index_in, items, items_mut};
use crate::rig::Rig;

/// The character without the targets that are `gone`. The clips that are to be `replayed` lose all their weights.
pub(super) fn without_targets(character: &Rig, gone: &[usize], replayed: &[usize]) -> Result<Rig, String> {
    let kept = kept_of(character)?;
    let mut rewrite = Rewrite::new(kept, &character.model)?;
    for instance in kept.instances.iter().filter(|own| own.targets.iter().any(|(target, _)| gone.contains(target))) {
        let stays: Vec<bool> = instance.targets.iter().map(|(target, _)| !gone.contains(target)).collect();
        let mesh = rewrite.own_mesh(instance.node);
        thin(rewrite.node(instance.node), "weights", &stays);
        let entry = &mut rewrite.document.root["meshes"][mesh];
        thin(entry, "weights", &stays);
        // Targets with no names are known by their places, which now change.
        let names: Vec<&str> =
            instance.targets.iter().map(|&(target, _)| character.targets[target].name.as_str()).collect();
        if entry["extras"].is_object() || entry["extras"].is_null() {
            entry["extras"]["targetNames"] = json!(names);
            thin(&mut entry["extras"], "targetNames", &stays);
        }
        if entry["extras"] == json!({}) {
            take(entry, "extras");
        }
        for primitive in items_mut(entry, "primitives") {
            thin(primitive, "targets", &stays);
            primitive.get_mut("extras").into_iter().for_each(|extras| thin(extras, "targetNames", &stays));
        }
    }
    let clips = items_mut(&mut rewrite.document.root, "animations").iter_mut().enumerate();
    clips.filter(|(index, _)| replayed.contains(index)).for_each(|(_, clip)| drop_weights(clip));
    import::reread_whole(rewrite.finish()?, character)
}

/// The extension that knows targets by their places, if the document has one.
pub(super) fn counts_targets(kept: &Kept) -> Option<&str> {
    let channels = kept.list("animations").iter().flat_map(|clip| items(&clip["channels"]));
    let mut pointers =
        channels.filter_map(|channel| channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str());
    let is_pointed_at = pointers.any(|pointer| pointer.contains("/weights"));
    let mut names = kept.list("extensionsUsed").iter().filter_map(Value::as_str);
    names.find(|&name| ["VRM", "VRMC_vrm"].contains(&name) || is_pointed_at && name == "KHR_animation_pointer")
}

/// glTF allows no empty list, so one that is left empty goes.
fn thin(holder: &mut Value, key: &str, stays: &[bool]) {
    let Some(list) = holder.get_mut(key).and_then(Value::as_array_mut) else { return };
    let mut stays = stays.iter();
    list.retain(|_| stays.next() != Some(&false));
    if list.is_empty() {
        take(holder, key);
    }
}

/// Takes the channels of weights out of a clip, with their samplers.
fn drop_weights(clip: &mut Value) {
    let (mut channels, mut samplers) = (items(&clip["channels"]).to_vec(), Vec::new());
    channels.retain(|channel| channel["target"]["path"] != "weights");
    for channel in &mut channels {
        samplers.push(clip["samplers"][index_in(&channel["sampler"]).unwrap_or(usize::MAX)].clone());
        channel["sampler"] = json!(samplers.len() - 1);
    }
    (clip["channels"], clip["samplers"]) = (channels.into(), samplers.into());
}

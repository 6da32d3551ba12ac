//! Takes a face rig off the character that it was grafted onto, so that another can go on.

use serde_json::{Value, json};

use super::skins::{Skin, groups, move_mesh};
use super::weights::{self, Weights};
use super::{expressions, kept_of, targets};
use crate::diag::Diagnostic;
use crate::export::{Rewrite, take};
use crate::import;
use crate::mesh::{Added, Kept, index_in, items, items_mut};
use crate::rig::{Bone, Influences, Rig, Signal, Stored};

/// The character under a built rig. Any other rig comes back as it is.
pub(crate) fn stripped(rig: Rig, warnings: &mut Vec<Diagnostic>) -> crate::diag::Result<Rig> {
    let Some(added) = rig.model.carried.kept.as_ref().and_then(|kept| kept.added.as_ref()) else { return Ok(rig) };
    without(&rig, added).or_else(|cause| {
        let warning = Diagnostic::warning(format!("the earlier rig's joints and targets are kept, since {cause}"));
        warnings.push(warning.help("build from the character as it was before it was rigged"));
        without(&rig, &Added::default()).map_err(super::failure)
    })
}

/// A grafted rig with no controls but those that its rig text gave it, to be flattened.
pub(super) fn face_of(rig: &Rig) -> Rig {
    let mut face = rig.clone();
    let count = face.logic.rigged_controls();
    let logic = &mut face.logic;
    logic.controls.truncate(count);
    logic.shapes.truncate(logic.shapes.len().saturating_sub(logic.inherited));
    let is_gone = |signal: &&mut Signal| matches!(signal, Signal::Control(control) if *control >= count);
    logic.signals.iter_mut().filter(is_gone).for_each(|signal| *signal = Signal::Sum(Vec::new()));
    logic.inherited = 0;
    face.model.carried.from_file = logic.space.unwrap_or_default();
    if face.face.is_none() && logic.motions.is_empty() {
        // No bone is the face's, so the body's are not needed.
        logic.space = None;
        face.bones = vec![Bone { name: "head".into(), ..import::root_bone() }];
        face.influences.fill(Influences::rigid(0));
    }
    face
}

fn without(rig: &Rig, added: &Added) -> Result<Rig, String> {
    let kept = kept_of(rig)?;
    let [nodes, skins] = check_untouched(kept, added)?;
    let mut rewrite = Rewrite::new(kept, &rig.model)?;
    if let Some(firsts) = added.data_from {
        rewrite.movable_from = [0, 1].map(|list| firsts[list].min(rewrite.movable_from[list]));
    }
    drop_clips(&mut rewrite);
    let root = &mut rewrite.document.root;
    root.get_mut("extras").and_then(|extras| take(extras, Stored::KEY));
    if root["extras"] == json!({}) {
        take(root, "extras");
    }

    let is_new = |node: usize| node >= nodes;
    for instance in &kept.instances {
        let mesh = index_in(&kept.json["nodes"][instance.node]["mesh"]).unwrap_or_default();
        let mut names: Vec<&str> = instance.targets.iter().map(|&(t, _)| rig.targets[t].name.as_str()).collect();
        while names.pop_if(|name| added.targets.iter().any(|added| added == name)).is_some() {}
        if names.len() < instance.targets.len() {
            for primitive in items_mut(&mut rewrite.document.root["meshes"][mesh], "primitives") {
                truncate(primitive, "targets", names.len());
            }
            targets::recount(&mut rewrite, instance, mesh, &names)?;
            expressions::unbind(&mut rewrite.document.root, instance.node, mesh, names.len());
        }
        match index_in(&kept.json["nodes"][instance.node]["skin"]) {
            Some(skin) if skin >= skins => {
                take(rewrite.node(instance.node), "skin");
                weights::clear(&mut rewrite.document.root["meshes"][mesh]);
            }
            Some(skin) => {
                let skin = Skin::read(&rewrite, skin)?;
                let heir = |&(joint, _): &(usize, _)| skin.place(kept.lineage(joint).find(|&node| !is_new(node))?);
                let heirs: Vec<u16> = skin.0.iter().map(heir).collect::<Option<_>>().ok_or(CHANGED)?;
                for group in groups(kept, instance.node) {
                    let mut weights = Weights::read(&rewrite.accessors, group.attributes, group.count)?;
                    if weights.hand_back(&heirs) {
                        weights.write(&mut rewrite.document, mesh, &group.primitives);
                    }
                }
            }
            None => {}
        }
    }
    for index in 0..skins {
        let mut skin = Skin::read(&rewrite, index)?;
        if let Some(first) = skin.0.iter().position(|&(joint, _)| is_new(joint)) {
            skin.0.split_off(first).iter().all(|&(joint, _)| is_new(joint)).then_some(()).ok_or(CHANGED)?;
            skin.write(&mut rewrite, index);
        }
    }
    added.moved.iter().for_each(|&[from, to]| move_mesh(&mut rewrite, to, from));

    let root = &mut rewrite.document.root;
    truncate(root, "skins", skins);
    truncate(root, "nodes", nodes);
    for (list, key) in [("nodes", "children"), ("scenes", "nodes")] {
        for holder in items_mut(root, list) {
            retain(holder, key, |node| !index_in(node).is_some_and(is_new));
        }
    }
    import::reread(rewrite.finish()?, None, rig)
}

const CHANGED: &str = "another program has built on them";

/// How many nodes and skins the character has of its own. It is an error if anything else has come to need the rig's.
fn check_untouched(kept: &Kept, added: &Added) -> Result<[usize; 2], String> {
    let own = |list: &str, added: &[usize]| {
        let count = kept.list(list).len();
        count.checked_sub(added.len()).filter(|&first| added.iter().copied().eq(first..count)).ok_or(CHANGED)
    };
    let (nodes, skins) = (own("nodes", &added.nodes)?, own("skins", &added.skins)?);
    let clips = kept.list("animations").iter().filter(|clip| clip["extras"][Stored::KEY].is_null());
    let targets = clips.flat_map(|clip| items(&clip["channels"])).map(|channel| &channel["target"]);
    let mut animated = targets.filter(|target| target["path"] != "weights").filter_map(|t| index_in(&t["node"]));
    let is_parent = (0..nodes).any(|node| kept.parents[node].is_some_and(|parent| parent >= nodes));
    let is_sound = added.moved.iter().all(|&[from, to]| from < nodes && added.nodes.contains(&to));
    if animated.any(|node| node >= nodes) || is_parent || !is_sound {
        return Err(CHANGED.into());
    }
    Ok([nodes, skins])
}

/// Takes out the clips that an earlier rig wrote.
pub(super) fn drop_clips(rewrite: &mut Rewrite) {
    retain(&mut rewrite.document.root, "animations", |clip| clip["extras"][Stored::KEY].is_null());
}

/// Makes the clips that an earlier rig wrote the character's own.
pub(super) fn disown_clips(rewrite: &mut Rewrite) {
    for clip in items_mut(&mut rewrite.document.root, "animations") {
        clip.get_mut("extras").and_then(|extras| take(extras, Stored::KEY));
    }
}

fn truncate(holder: &mut Value, key: &str, length: usize) {
    let mut places = 0..;
    retain(holder, key, |_| places.next().is_some_and(|place| place < length));
}

/// glTF allows no empty list, so one that is left empty goes.
fn retain(holder: &mut Value, key: &str, is_kept: impl FnMut(&Value) -> bool) {
    let Some(list) = holder.get_mut(key).and_then(Value::as_array_mut).filter(|list| !list.is_empty()) else { return };
    list.retain(is_kept);
    if list.is_empty() {
        take(holder, key);
    }
}

//! Writes a rig's targets, clips and logic into the document that it was read from.

use serde_json::{Value, json};

use super::names::Names;
use super::{kept_of, strip, targets};
use crate::export::{ClipNodes, Rewrite, tidy_json, write_clips};
use crate::import;
use crate::mesh::Instance;
use crate::rig::{Binding, Rig, Stored, Target};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Work {
    /// A rig is new to the document, and gets its clips.
    Graft,
    /// The document's own rig has changed. It gets clips only in place of those that it had.
    Amend,
}

/// The rig as it reads back. `written` has the targets that are new or replace one of the document's.
pub(super) fn finish(
    rig: &Rig,
    written: &[usize],
    mut binding: Binding,
    names: &mut Names,
    work: Work,
) -> Result<Rig, String> {
    rig.validate()?;
    let kept = kept_of(rig)?;
    let mut rewrite = Rewrite::new(kept, &rig.model)?;
    match (work, &kept.added) {
        (Work::Amend, Some(_)) => strip::drop_clips(&mut rewrite),
        // Those of an earlier rig, whose logic no longer fitted, would name controls that are gone.
        _ => strip::disown_clips(&mut rewrite),
    }
    let own_clips = rewrite.document.len("animations");

    let moves = |instance: &Instance, target: usize| moved(instance, &rig.targets[target]) > 0;
    // A tracker looks for every name, so a target that moves nothing goes on the mesh that is moved most.
    let by_all = |instance: &&Instance| written.iter().map(|&t| moved(instance, &rig.targets[t])).sum::<usize>();
    let main = kept.instances.iter().max_by_key(by_all).map(|instance| instance.node);
    let mut meshes = Vec::new();
    for instance in &kept.instances {
        let mut slots: Vec<usize> = instance.targets.iter().map(|&(target, _)| target).collect();
        let is_idle = |target: usize| Some(instance.node) == main && rig.targets[target].vertices.is_empty();
        let mut new: Vec<usize> = written.iter().copied().filter(|target| !slots.contains(target)).collect();
        new.retain(|&target| moves(instance, target) || is_idle(target));
        new.sort_unstable();
        slots.extend(&new);
        if slots.iter().any(|target| written.contains(target)) {
            targets::write(&mut rewrite, rig, instance, &slots, written, work)?;
        }
        meshes.push((instance.node, instance.targets.iter().copied().chain(new.iter().map(|&t| (t, 0.0))).collect()));
    }

    let is_moved = |&bone: &usize| rig.logic.motions.iter().any(|motion| motion.bone == bone);
    let joints = (0..rig.bones.len()).filter(is_moved).filter_map(|bone| Some((bone, kept.bones[bone]?))).collect();
    if work == Work::Graft || own_clips < kept.list("animations").len() {
        write_clips(&mut rewrite.document, rig, &ClipNodes { meshes, joints });
    }
    if let Some(clips) = rewrite.document.root.get_mut("animations").and_then(Value::as_array_mut) {
        name_clips(clips, own_clips, names);
    }

    let own = std::mem::replace(&mut binding.targets, rig.targets().map(String::from).collect());
    binding.added.targets = binding.targets[own.len()..].to_vec();
    // Bones that only bind a node in a second way come after those that are nodes.
    binding.bones.clear();
    for &node in kept.bones.iter().flatten() {
        binding.bones.extend(Some(node).filter(|node| !binding.bones.contains(node)));
    }
    let extras = &mut rewrite.document.root["extras"];
    if !(extras.is_object() || extras.is_null()) {
        *extras = json!({ "value": extras.take() });
    }
    extras[Stored::KEY] = tidy_json(&Stored::of(rig, rig.profile().name()).bound_by(binding));

    let read = import::reread(rewrite.finish()?, None, rig)?;
    kept_of(&read)?.added.as_ref().ok_or("it does not read back as it was written")?;
    Ok(read)
}

/// How many of an instance's vertices a target changes.
fn moved(instance: &Instance, target: &Target) -> usize {
    let before = |vertex: usize| target.vertices.partition_point(|&own| (own as usize) < vertex);
    instance.primitives.iter().map(|p| before(p.first + p.vertices.len()) - before(p.first)).sum()
}

/// Settles the names of the clips from `first` on, which are the rig's.
fn name_clips(clips: &mut Vec<Value>, first: usize, names: &mut Names) {
    let taken: Vec<Value> = clips.iter().map(|clip| clip["name"].clone()).collect();
    for mut clip in clips.split_off(first) {
        let name = clip["name"].as_str().unwrap_or_default().to_owned();
        match taken[..first].iter().position(|own| *own == name) {
            Some(twin) if names.replaces => {
                names.replace("clips", &name);
                clips[twin] = clip;
                continue;
            }
            Some(_) => clip["name"] = json!(names.keep("clips", &name, |name| taken.iter().any(|own| own == name))),
            None => {}
        }
        clips.push(clip);
    }
}

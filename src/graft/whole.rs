//! Changes to a rig's GLB as a whole: one more clip, or no morph normals.

use serde_json::Value;

use super::{failure, glb, kept_of};
use crate::diag::{Diagnostic, Result};
use crate::eval::State;
use crate::export::{self, ClipNodes, Rewrite, take, write_take};
use crate::import::{self, unique_name};
use crate::mesh::{items, items_mut};
use crate::rig::{Rig, Stored};

/// A rig with the document that `build` writes of it kept, even if that is only one mesh.
pub(crate) struct Whole(pub Rig);

/// A GLB with a new clip.
pub(crate) struct Performed {
    pub glb: Vec<u8>,
    pub name: String,
    /// How many keys its bones and its weights have.
    pub keys: [usize; 2],
}

impl Whole {
    /// If the rig is as it was read from a GLB with clips of takes, those stay.
    pub fn of(mut rig: Rig, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let document = rig.model.carried.written.document.take();
        let stored = document.as_ref().and_then(|document| Stored::find(&document.json["extras"]).ok()?);
        if stored.is_some_and(|stored| stored.fits(&rig) && stored.has_logic_of(&rig)) {
            rig.model.carried.kept = document;
            return Ok(Self(rig));
        }
        warnings.extend(super::left_out(&rig, "the output"));
        import::reopen(&glb(&rig, warnings)?).map(Self).map_err(failure)
    }

    /// The clip goes before those of the controls, since a viewer plays the first.
    pub fn performing(&self, name: &str, samples: &[(f32, State)], tolerance: f32) -> Result<Performed> {
        let Self(rig) = self;
        let kept = kept_of(rig).map_err(failure)?;
        let mut rewrite = Rewrite::new(kept, &rig.model).map_err(failure)?;
        let mut clips = kept.list("animations").to_vec();
        let name = unique_name(name, |name| clips.iter().any(|clip| clip["name"] == name));
        let written = write_take(&mut rewrite.document, rig, &name, samples, &ClipNodes::of(rig, kept), tolerance);
        let (clip, keys) =
            written.ok_or_else(|| Diagnostic::error("the rig has no bone or target for a clip to move"))?;
        let place = clips.iter().rposition(|clip| clip["extras"][Stored::KEY].is_null()).map_or(0, |last| last + 1);
        clips.insert(place, clip);
        rewrite.document.root["animations"] = clips.into();
        Ok(Performed { glb: export::frame(rewrite.finish().map_err(failure)?)?, name, keys })
    }
}

/// The rig with targets that move positions alone.
pub(crate) fn without_morph_normals(mut rig: Rig) -> Result<Rig> {
    let Some(kept) = rig.model.carried.kept.as_deref() else {
        rig.targets.iter_mut().for_each(|target| target.drop_normals());
        rig.model.carried.written.document = None;
        return Ok(rig);
    };
    let mut rewrite = Rewrite::new(kept, &rig.model).map_err(failure)?;
    let meshes = items_mut(&mut rewrite.document.root, "meshes");
    for primitive in meshes.iter_mut().flat_map(|mesh| items_mut(mesh, "primitives")) {
        // A target cannot be empty.
        if items(&primitive["targets"]).iter().all(|target| target["POSITION"] != Value::Null) {
            for target in items_mut(primitive, "targets") {
                ["NORMAL", "TANGENT"].into_iter().for_each(|attribute| drop(take(target, attribute)));
            }
        }
    }
    rewritten(rewrite, &rig)
}

/// `rig` again, from a document in which its nodes and targets are as they were.
pub(crate) fn rewritten(rewrite: Rewrite<'_>, rig: &Rig) -> Result<Rig> {
    let read = rewrite.finish().and_then(|document| import::reread(document, None, rig)).map_err(failure)?;
    Ok(Rig { logic: rig.logic.clone(), ..read })
}

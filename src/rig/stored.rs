//! What a built GLB holds beyond core glTF, as `extras.rigsmith`. `docs/gltf.md` describes it key by key.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Binding, Face, Logic, Rig};

/// Raise this when a reader of the old version would misread the new. A file has the lowest that reads it right.
const VERSION: u64 = 2;
/// Beyond any model that we read. It bounds what a posed OBJ allocates.
const MOST_SOURCE_VERTICES: usize = 1 << 24;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    version: u64,
    profile: String,
    /// Changes when another program renumbers what the logic and the face refer to.
    fingerprint: String,
    logic: Logic,
    face: Option<Face>,
    source: Origin,
    /// Present if the rig is in its source's own document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub graft: Option<Binding>,
}

#[derive(Serialize, Deserialize)]
struct Origin {
    vertex_count: usize,
    /// Each vertex's number in the source file, as runs: the first number, and how many count up from it.
    vertex_runs: Vec<(u32, u32)>,
    /// For each primitive, the names that it had.
    names: Vec<Vec<String>>,
    /// Runs of polygons: the triangles in each, and how many there are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    polygon_runs: Vec<(u32, u32)>,
}

impl Stored {
    /// Our key in any `extras`.
    pub const KEY: &str = "rigsmith";

    pub fn of(rig: &Rig, profile: &str) -> Self {
        let model = &rig.model;
        let runs = model.source_vertex.chunk_by(|&a, &b| a + 1 == b);
        Self {
            // A reader of version 1 would answer a gaze by turning the whole head of a flat rig.
            version: if rig.logic.flat.is_some() { 2 } else { 1 },
            profile: profile.into(),
            fingerprint: fingerprint(rig),
            logic: rig.logic.clone(),
            face: rig.face.clone(),
            source: Origin {
                vertex_count: model.source_count,
                vertex_runs: runs.map(|run| (run[0], run.len() as u32)).collect(),
                names: model.pieces.iter().map(|piece| piece.names.clone()).collect(),
                polygon_runs: Some(&model.polygons)
                    .filter(|runs| model.is_covered_by(runs))
                    .cloned()
                    .unwrap_or_default(),
            },
            graft: None,
        }
    }

    pub fn bound_by(self, binding: Binding) -> Self {
        Self { version: 2, graft: Some(binding), ..self }
    }

    pub fn space(&self) -> Option<glam::Affine3A> {
        self.logic.space
    }

    /// Our data in a document's `extras`, if there is any.
    pub fn find(extras: &Value) -> Result<Option<Self>, String> {
        let Some(data) = extras.get(Self::KEY) else { return Ok(None) };
        match data["version"].as_u64() {
            Some(1..=VERSION) => {
                Self::deserialize(data).map(Some).map_err(|e| format!("its rig logic is damaged: {e}"))
            }
            Some(newer) if newer > VERSION => Err(format!(
                "its rig logic is version {newer}, and this rigsmith reads only up to version {VERSION}; upgrade rigsmith"
            )),
            _ => Err("its rig logic is damaged: it has no version".into()),
        }
    }

    /// Whether `rig` has the triangles, bones and targets that this was written with.
    pub fn fits(&self, rig: &Rig) -> bool {
        self.fingerprint == fingerprint(rig)
    }

    pub fn has_logic_of(&self, rig: &Rig) -> bool {
        self.logic == rig.logic
    }

    /// Puts the data back into the rig that was read from the rest of the file, which must then be validated.
    pub fn restore(self, rig: &mut Rig) -> Result<(), String> {
        let Origin { vertex_count, vertex_runs, names, polygon_runs } = self.source;
        let model = &mut rig.model;
        let listed: u64 = vertex_runs.iter().map(|&(_, length)| u64::from(length)).sum();
        let in_range = |&(first, length): &(u32, u32)| u64::from(first) + u64::from(length) <= vertex_count as u64;
        if vertex_count > MOST_SOURCE_VERTICES
            || listed != model.positions.len() as u64
            || !vertex_runs.iter().all(in_range)
            || names.len() != model.pieces.len()
            || !(polygon_runs.is_empty() || model.is_covered_by(&polygon_runs))
        {
            return Err("its rig logic is damaged: `source` does not match the mesh".into());
        }
        (model.source_count, model.polygons) = (vertex_count, polygon_runs);
        model.source_vertex = vertex_runs.into_iter().flat_map(|(first, length)| first..first + length).collect();
        model.pieces.iter_mut().zip(names).for_each(|(piece, names)| piece.names = names);
        (rig.logic, rig.face) = (self.logic, self.face);
        Ok(())
    }
}

/// A hash of the triangles and of the names in order.
fn fingerprint(rig: &Rig) -> String {
    let corners = rig.model.triangles.as_flattened().iter().flat_map(|vertex| vertex.to_le_bytes());
    let names = rig.bones.iter().map(|bone| &bone.name).chain(rig.targets.iter().map(|target| &target.name));
    fnv1a(corners.chain(names.flat_map(|name| name.bytes().chain([0]))))
}

/// Unlike the standard hasher, this is the same in every release.
pub(crate) fn fnv1a(bytes: impl Iterator<Item = u8>) -> String {
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

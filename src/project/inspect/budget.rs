//! What the GLB of a rig costs an engine.

use std::collections::{BTreeSet, HashSet};
use std::io::Cursor;

use serde::Serialize;
use serde_json::Value;

use crate::diag::{Error, Result};
use crate::graft;
use crate::mesh::{index_in, items};
use crate::rig::Rig;

/// A delta as three.js keeps it: four floats, for every vertex whether it moves or not.
const MORPH_BYTES: u64 = 16;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Budget {
    /// The most on one mesh.
    pub targets: usize,
    /// The most in one skin.
    pub joints: usize,
    /// The most joints that a vertex has room for.
    pub influences: usize,
    pub file_bytes: usize,
    pub gpu_bytes: u64,
    pub gpu: Gpu,
    #[serde(skip)]
    pub required_extensions: Vec<String>,
    /// The names that targets of several meshes have.
    #[serde(skip)]
    pub shared_names: BTreeSet<String>,
}

/// In bytes.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Gpu {
    pub mesh: u64,
    pub morphs: u64,
    pub textures: u64,
}

impl Budget {
    pub fn of(rig: &Rig) -> Result<Self> {
        let glb = graft::glb(rig, &mut Vec::new())?;
        let json = gltf::Glb::from_slice(&glb).ok().and_then(|glb| serde_json::from_slice(&glb.json).ok());
        let root: Value = json.ok_or_else(|| Error::new("the rig's GLB does not read back"))?;
        let mut budget = Self { file_bytes: glb.len(), ..Self::default() };
        let (mut uploaded, mut names) = (HashSet::new(), HashSet::new());
        for mesh in items(&root["meshes"]) {
            items(&mesh["primitives"]).iter().for_each(|primitive| budget.add(primitive, &root, &mut uploaded));
            let own: HashSet<&str> = items(&mesh["extras"]["targetNames"]).iter().filter_map(Value::as_str).collect();
            budget.shared_names.extend(own.into_iter().filter(|&name| !names.insert(name)).map(String::from));
        }
        budget.joints = items(&root["skins"]).iter().map(|skin| items(&skin["joints"]).len()).max().unwrap_or(0);
        let required = items(&root["extensionsRequired"]).iter().filter_map(Value::as_str);
        budget.required_extensions = required.map(String::from).collect();
        budget.gpu.textures = rig.model.images.iter().map(|image| texture_bytes(&image.bytes)).sum();
        budget.gpu_bytes = budget.gpu.mesh + budget.gpu.morphs + budget.gpu.textures;
        Ok(budget)
    }

    fn add(&mut self, primitive: &Value, root: &Value, uploaded: &mut HashSet<usize>) {
        let attributes = || primitive["attributes"].as_object().into_iter().flatten();
        let accessors = attributes().map(|(_, accessor)| accessor).chain([&primitive["indices"]]).filter_map(index_in);
        let new = accessors.filter(|&accessor| uploaded.insert(accessor));
        self.gpu.mesh += new.map(|accessor| accessor_bytes(&root["accessors"][accessor])).sum::<u64>();

        let targets = items(&primitive["targets"]);
        let vertices =
            index_in(&primitive["attributes"]["POSITION"]).and_then(|own| root["accessors"][own]["count"].as_u64());
        let is_morphed = |name: &&str| targets.iter().any(|target| !target[*name].is_null());
        let morphed = ["POSITION", "NORMAL", "COLOR_0"].into_iter().filter(is_morphed).count();
        self.gpu.morphs += MORPH_BYTES * vertices.unwrap_or(0) * (morphed * targets.len()) as u64;
        self.targets = self.targets.max(targets.len());
        self.influences = self.influences.max(4 * attributes().filter(|(name, _)| name.starts_with("JOINTS_")).count());
    }
}

fn accessor_bytes(accessor: &Value) -> u64 {
    let component = match accessor["componentType"].as_u64() {
        Some(5120 | 5121) => 1,
        Some(5122 | 5123) => 2,
        _ => 4,
    };
    let width =
        accessor["type"].as_str().and_then(|kind| kind.strip_prefix("VEC")?.parse().ok()).unwrap_or(1_u64).min(4);
    accessor["count"].as_u64().unwrap_or(0).min(u32::MAX.into()) * component * width
}

/// Four bytes to a pixel, and a third more for its smaller copies. One that only a GPU can decode stays as it is.
fn texture_bytes(file: &[u8]) -> u64 {
    let size = image::ImageReader::new(Cursor::new(file))
        .with_guessed_format()
        .ok()
        .and_then(|own| own.into_dimensions().ok());
    size.map_or(file.len() as u64, |(width, height)| (u64::from(width) * u64::from(height)).min(1 << 40) * 16 / 3)
}

/// Bytes as a person reads them.
pub(super) fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes if bytes < 1e6 => format!("{:.0} kB", (bytes / 1e3).ceil()),
        bytes => format!("{:.1} MB", bytes / 1e6),
    }
}

//! The heads under test, seeded poses, Node, and the means to damage a GLB.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use gltf::Glb;
use rigsmith::{Evaluator, Input, Rig};
use serde_json::Value;
use tempfile::TempDir;

pub use crate::data::data;

/// A rig, compiled once for all the tests.
pub struct Head {
    pub name: &'static str,
    pub input: Input,
    /// The mesh that `input` was given, if any.
    pub mesh: Option<PathBuf>,
    pub rig: Rig,
    pub glb: Vec<u8>,
}

/// The three sample heads and the ICT head.
pub fn heads() -> &'static [Head] {
    static HEADS: OnceLock<Vec<Head>> = OnceLock::new();
    HEADS.get_or_init(|| {
        let ict = Some(data("heads/ict/generic_neutral_mesh.obj"));
        let compile = |(name, mesh): (&'static str, Option<PathBuf>)| {
            let input = mesh.iter().fold(Input::new(format!("rigs/{name}.toml")), Input::mesh);
            Head { name, mesh, rig: Rig::load(input.clone()).unwrap(), glb: build(&input), input }
        };
        [("ada", None), ("bruno", None), ("cleo", None), ("ict", ict)].map(compile).into()
    })
}

pub fn build(input: &Input) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    fs::read(&rigsmith::build(std::slice::from_ref(input), folder.path()).unwrap().written[0]).unwrap()
}

/// Calls `with` on the path of a file that holds `glb`.
pub fn on_disk<T>(glb: &[u8], with: impl FnOnce(&Path) -> T) -> T {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("model.glb");
    fs::write(&path, glb).unwrap();
    with(&path)
}

pub fn load(glb: &[u8]) -> Rig {
    on_disk(glb, |path| Rig::load(path).unwrap())
}

/// Runs a script of `tests/js`, and returns what it printed.
pub fn node(script: &str, arguments: &[&Path]) -> String {
    let output = Command::new("node").arg(Path::new("tests/js").join(script)).args(arguments).output();
    let output = output.expect("cannot run node: see docs/testing.md");
    assert!(output.status.success(), "{script} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// SplitMix64 (Steele, Lea and Flood, 2014).
pub struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    pub fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f32) as usize
    }
}

/// Sets about a third of the controls, anywhere in their travel, and for an odd `seed` the gaze too.
pub fn seeded_pose(rig: &Rig, seed: u64) -> Evaluator<'_> {
    let mut random = Random(seed);
    let mut face = Evaluator::new(rig);
    for (name, travel) in rig.controls() {
        if random.below(3) == 0 {
            face.set(name, travel.start() + (travel.end() - travel.start()) * random.share()).unwrap();
        }
    }
    if seed % 2 == 1 {
        face.look(60.0 * random.share() - 30.0, 50.0 * random.share() - 25.0).unwrap();
    }
    face
}

/// A GLB taken apart.
pub struct Parts {
    pub json: Value,
    binary: Vec<u8>,
}

impl Parts {
    pub fn of(glb: &[u8]) -> Self {
        let glb = Glb::from_slice(glb).unwrap();
        Self { json: serde_json::from_slice(&glb.json).unwrap(), binary: glb.bin.unwrap().into_owned() }
    }

    /// Changes each number of the dense float accessor whose index is at `pointer`, given its place.
    pub fn change_floats(&mut self, pointer: &str, change: impl Fn(usize, f32) -> f32) {
        let accessor = &self.json["accessors"][index(self.json.pointer(pointer).unwrap())];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"])];
        let start = view.get("byteOffset").map_or(0, index);
        let bytes = &mut self.binary[start..][..index(&view["byteLength"])];
        for (place, number) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *number = change(place, f32::from_le_bytes(*number)).to_le_bytes();
        }
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (self.json.to_string().into_bytes().into(), Some(self.binary.as_slice().into()));
        Glb { header, json, bin }.to_vec().unwrap()
    }
}

pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

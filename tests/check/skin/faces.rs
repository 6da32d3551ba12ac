//! The sample head, as rigsmith builds it and as another program might then change it.

use super::*;

/// A GLB to change.
pub struct File {
    pub json: Value,
    bin: Vec<u8>,
}

impl File {
    pub fn read(path: std::path::PathBuf) -> Self {
        let bytes = fs::read(path).unwrap();
        let glb = gltf::Glb::from_slice(&bytes).unwrap();
        Self { json: serde_json::from_slice(&glb.json).unwrap(), bin: glb.bin.unwrap().into_owned() }
    }

    /// Changes each element of an accessor of `N` floats that lie close together.
    pub fn edit<const N: usize>(&mut self, accessor: &Value, mut edit: impl FnMut(usize, &mut [f32; N])) {
        let whole = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let accessor = &self.json["accessors"][whole(accessor)];
        assert_eq!(accessor["componentType"], 5126);
        let start = whole(&self.json["bufferViews"][whole(&accessor["bufferView"])]["byteOffset"])
            + whole(&accessor["byteOffset"]);
        for (index, bytes) in self.bin[start..].chunks_mut(4 * N).take(whole(&accessor["count"])).enumerate() {
            let mut element = std::array::from_fn(|i| bytemuck::pod_read_unaligned(&bytes[4 * i..][..4]));
            edit(index, &mut element);
            bytes.copy_from_slice(bytemuck::cast_slice(&element));
        }
    }

    pub fn node(&self, name: &str) -> usize {
        list(&self.json["nodes"]).iter().position(|node| node["name"] == name).unwrap()
    }

    /// Moves a joint that has no children and no turn, and binds it there.
    fn move_joint(&mut self, name: &str, by: [f32; 3]) {
        let (node, skin) = (self.node(name), self.json["skins"][0].clone());
        let at: Vec3 = serde_json::from_value(self.json["nodes"][node]["translation"].clone()).unwrap();
        self.json["nodes"][node]["translation"] = serde_json::json!(at + Vec3::from(by));
        self.edit::<16>(&skin["inverseBindMatrices"], |joint, matrix| {
            if skin["joints"][joint] == node {
                (0..3).for_each(|axis| matrix[12 + axis] -= by[axis]);
            }
        });
    }

    pub fn check(self, desk: &Desk) -> Value {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb =
            gltf::Glb { header, json: serde_json::to_vec(&self.json).unwrap().into(), bin: Some(self.bin.into()) };
        fs::write(desk.path("changed.glb"), glb.to_vec().unwrap()).unwrap();
        desk.json("changed.glb")
    }
}

fn built() -> Desk {
    let desk = Desk::new("");
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    desk
}

#[test]
fn pivots_out_of_place_in_our_own_file_and_in_one_without_our_logic() {
    let desk = built();
    for is_foreign in [false, true] {
        let moved = |name: &str, by: [f32; 3]| {
            let mut file = File::read(desk.path("built.glb"));
            if is_foreign {
                file.json["extras"] = serde_json::json!({});
            }
            file.move_joint(name, by);
            file.check(&desk)
        };
        let sound = moved("jaw", [0.0; 3]);
        assert_sound(&sound);
        assert_eq!(skipped(&sound), ["clip-stretch"]);
        assert_only(&moved("eye_left", [0.0, 0.0, 0.005]), "eye-pivot", "error", 4.6..5.2, "`eye_left`");
        assert_only(&moved("jaw", [0.0, 0.0, 0.04]), "jaw-pivot", "error", 25.0..40.0, "too far forward");
    }
}

#[test]
fn a_hinge_that_the_rig_text_misplaces() {
    let desk = Desk::new("");
    let text = fs::read_to_string(desk.path("rig.toml")).unwrap();
    let mut rig: toml::Table = text.parse().unwrap();
    rig["landmarks"]["jaw_hinge"][1] = (-0.06).into();
    fs::write(desk.path("rig.toml"), rig.to_string()).unwrap();
    assert_only(&desk.json("rig.toml"), "jaw-pivot", "warning", 8.0..18.0, "too low");
}

#[test]
fn weights_and_clips_that_another_program_put_in_our_own_file() {
    let desk = built();
    let mut file = File::read(desk.path("built.glb"));
    let weights = file.json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"].clone();
    file.edit::<4>(&weights, |_, weights| *weights = weights.map(|weight| 0.8 * weight));
    list(&file.json["animations"].clone())
        .iter()
        .enumerate()
        .for_each(|(clip, _)| file.json["animations"][clip]["extras"] = Value::Null);
    let report = file.check(&desk);
    assert_only(&report, "weights-sum", "error", 19.9..20.1, "0.800");
    assert!(skipped(&report).is_empty(), "{report:#}");
    assert!(skipped(&desk.json("changed.glb --profile morphs")).contains(&"clip-stretch"));

    // A new rig has weights of its own.
    assert_sound(&desk.json("rig.toml --mesh changed.glb"));

    let mut file = File::read(desk.path("built.glb"));
    file.edit::<4>(&weights, |_, weights| *weights = [1.0, 0.0, 0.0, 0.0]);
    assert_only(&file.check(&desk), "hard-weight-edge", "error", 100.0..100.1, "from `head` to `jaw`");
}

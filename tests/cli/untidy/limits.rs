//! What is broken or past a limit is refused with its cause, in a gigabyte of address space.

use std::fs::File;
use std::time::Instant;

use serde_json::{Value, json};

use super::triangle;
use crate::Desk;
use crate::shell::bash;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

impl Desk {
    /// With `--nocapture` the time is printed.
    #[track_caller]
    fn refuse_capped(&self, line: &str, cause: &str) {
        let start = Instant::now();
        let output = bash(self.0.path(), &format!("ulimit -v 976562; rigsmith --jobs 2 {line}")).output().unwrap();
        println!("limits: {:.2} s: {cause}", start.elapsed().as_secs_f32());
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && told.contains(cause), "`{cause}`: {}: {told:.2000}", output.status);
    }

    #[track_caller]
    fn refuse_each(&self, line: &str, name: &str, cases: &[(String, &str)]) {
        for (text, cause) in cases {
            self.write(name, text);
            self.refuse_capped(line, cause);
        }
    }
}

fn many(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// The triangle with another value at one place.
fn with(pointer: &str, value: Value) -> String {
    let (holder, key) = pointer.rsplit_once('/').unwrap();
    triangle(|model| model.pointer_mut(holder).unwrap()[key] = value)
}

#[test]
fn a_gltf() {
    let zeros = |count: u64| json!([{ "componentType": 5126, "count": count, "type": "VEC3" }]);
    let primitive = json!({ "attributes": { "POSITION": 0 } });
    let forest = triangle(|model| {
        model["nodes"] = many(100, |_| json!({ "mesh": 0 }));
        model["accessors"] = zeros(100_000);
    });
    let floats = |data: &str| with("/buffers/0/uri", json!(format!("data:;base64,{}", data.repeat(3))));
    let cases = [
        (with("/accessors", zeros(u64::MAX)), "vertices, and the limit is 8000000"),
        (with("/accessors", zeros(3_000_000)), "has no data for its 3000000 elements"),
        (with("/accessors/0/count", json!(3_000_000)), "accessor 0"),
        (forest, "10000000 vertices"),
        (with("/meshes/0/primitives", many(70_000, |_| primitive.clone())), "primitives, and the limit is 65536"),
        (with("/meshes/0/primitives/0/targets", many(2049, |_| json!({ "POSITION": 0 }))), "2048 morph targets"),
        (with("/meshes/0/primitives/0/indices", json!(7)), "accessor 7"),
        (with("/nodes", json!([{ "mesh": 0, "children": [1] }, { "children": [0] }])), "node"),
        (with("/buffers/0/byteLength", json!(1_u64 << 40)), "buffer 0"),
        (with("/buffers/0/uri", json!("a/".repeat(500_000))), "4096 bytes"),
        (floats("AADAfwAAwH8AAMB/"), "finite"),
        (format!("{{\"extras\": {}", "[".repeat(1_000_000)), "cut short"),
        (
            with("/extras", json!("here")).replace("\"here\"", &format!("{}{}", "[".repeat(999), "]".repeat(999))),
            "recursion",
        ),
        (format!("{{\"extras\": [{}0]}}", "0,".repeat(1 << 25)), "more than 33554432 values"),
        (LFS_POINTER.into(), "git lfs pull"),
    ];
    let desk = Desk::new();
    desk.refuse_each("build a.gltf -o out.glb", "a.gltf", &cases);
    desk.write("data.bin", LFS_POINTER);
    desk.refuse_each("inspect a.gltf", "a.gltf", &[(with("/buffers/0/uri", json!("data.bin")), "git lfs pull")]);
}

#[test]
fn an_obj_or_a_ply() {
    const POINTS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

    let ply = |count: u64| {
        let axes = "property float x\nproperty float y\nproperty float z\n";
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{axes}end_header\n")
    };
    let cases = [
        ("v 0 0 0\n".repeat(8_000_001), "more than 8000000 vertices"),
        (POINTS.to_owned() + &format!("f{}\n", " 1 2".repeat(501)).repeat(16_001), "more than 16000000 triangles"),
        (format!("{POINTS}f{}", " 1".repeat(1025)), "1025 corners"),
        (POINTS.to_owned() + &lines(70_000, |group| format!("g {group}\nf 1 2 3\n")), "more than 65536 objects"),
        (format!("{POINTS}g {}", "a".repeat(5000)), "4096 bytes"),
        (format!("{POINTS}f 1 2 4"), "line 4"),
        (format!("{POINTS}v 0 nan 0\nf 1 2 3"), "`nan` is not a finite number"),
        (ply(8_000_001), "the limit is 8000000"),
        (ply(8_000_000), "cut short"),
        (LFS_POINTER.into(), "git lfs pull"),
    ];
    Desk::new().refuse_each("build a.obj -o out.glb", "a.obj", &cases);
}

#[test]
fn a_rig() {
    let rig = |text: &str| format!("mesh.file = 'triangle.gltf'\n{text}");
    let chain = lines(2000, |n| format!("shapes.s{n}.mix = 's{}'\n", (n + 1) % 2000));
    let cases = [
        (rig("preset = 'rig.toml'"), "presets form a cycle"),
        (rig("preset = 'p0.toml'"), "64"),
        (rig(&format!("a = {}", "[".repeat(100_000))), "not valid TOML"),
        (rig(&format!("{}a = 1", "a.".repeat(50))), "32"),
        (rig(&lines(3000, |n| format!("poses.p{n} = 'rest'\n"))), "the limit is 2048"),
        (rig(&chain), "form a cycle"),
        (rig(&lines(100_000, |n| format!("key{n} = 1\n"))), "unknown key `key0`"),
        (rig(&"= =\n".repeat(500_000)), "not valid TOML"),
        (rig("shapes.a = { sculpt.target = 'grow', gain = nan }"), "finite"),
        (LFS_POINTER.into(), "git lfs pull"),
    ];
    let desk = Desk::new();
    (0..100).for_each(|n| desk.write(&format!("p{n}.toml"), format!("preset = 'p{}.toml'", n + 1)));
    desk.refuse_each("build rig.toml -o out.glb", "rig.toml", &cases);
}

#[test]
fn a_take() {
    const FRAMES: usize = (1 << 20) + 1;

    let names = |count: usize| lines(count, |n| format!(",c{n}"));
    let cases = [
        (format!("grow\n{}", "1\n".repeat(FRAMES)), "more than 1048576 frames"),
        (format!("grow{}\n0\n", names(4096)), "more than 4096 channels"),
        (format!("grow{}\n0\n", ",".repeat(10_000_000)), "more than 4096 channels"),
        (format!("grow{}\n{}", names(4000), "1\n".repeat(100_000)), "more than 67108864 values"),
        (format!("[{}{{}}]", "{},".repeat(FRAMES)), "more than 1048576 frames"),
        ("[".repeat(1_000_000), "not valid JSON"),
        ("0\tX\n1e8\tA\n".into(), "more than 1048576 frames"),
        ("time,grow\n0,0\n1,1e999\n".into(), "line 3"),
    ];
    let desk = Desk::new();
    desk.refuse_each("bake triangle.gltf talk.csv -o out.glb", "talk.csv", &cases);
    desk.write("wide.gltf", with("/meshes/0/primitives/0/targets", many(2000, |_| json!({ "POSITION": 0 }))));
    let cases = [
        ("keys = [{ at = 1e6, pose = 'rest' }]".into(), "more than 1048576 frames"),
        ("keys = [{ at = 0, pose = 'rest' }, { at = 17000, pose.grow = 1 }]".into(), "134217728 values"),
    ];
    desk.refuse_each("bake wide.gltf talk.toml -o out.glb", "talk.toml", &cases);
}

#[test]
fn a_file_that_is_too_large_or_never_ends() {
    let desk = Desk::new();
    let calls = [
        ("huge.glb", "inspect huge.glb", "limit of 4096 MB"),
        ("huge.toml", "inspect huge.toml", "limit of 4 MB"),
        ("huge.csv", "bake triangle.gltf huge.csv -o out.glb", "limit of 2048 MB"),
        ("huge.json", "check triangle.gltf --baseline huge.json", "limit of 64 MB"),
    ];
    for (name, line, cause) in calls {
        // A hole, which takes no room on the disk.
        File::create(desk.path(name)).unwrap().set_len(5 << 30).unwrap();
        desk.refuse_capped(line, cause);
        assert!(bash(desk.0.path(), &format!("rm {name}; mkfifo {name}")).status().unwrap().success());
        desk.refuse_capped(line, "not an ordinary file");
    }
    File::create(desk.path("large.glb")).unwrap().set_len(3 << 30).unwrap();
    desk.refuse_capped("inspect large.glb", "out of memory");
}

#[test]
fn a_picture() {
    let desk = Desk::new();
    let sweep = format!("{{ grow = {:?} }}", [0.5; 100]);
    let sheet = format!("sheets.a.rows = {sweep}\nsheets.a.columns = {}", sweep.replace("grow", "b"));
    desk.write("a.toml", format!("mesh.file = 'triangle.gltf'\nshapes.grow.sculpt.target = 'grow'\nshapes.b.mix = 'grow'\ncontrols = {{ grow.slider = 'grow', b.slider = 'b' }}\n{sheet}"));
    desk.write("talk.csv", format!("seconds,grow\n{}", lines(9001, |n| format!("{n},1\n"))));
    let calls = [
        ("pose square.obj --size 4000000000 -o out.png", "pixels"),
        ("sheet a.toml --sheet a -o out.png", "4096"),
        ("sheet a.toml --take talk.csv --frames 1000000 -o out.png", "4096"),
        ("sheet a.toml --take talk.csv --frames 4000 --size 2000 -o out.png", "pixels"),
        ("sheet a.toml --take talk.csv --seconds 0,9000 -o out.gif", "cannot play 9000 seconds"),
        ("sheet a.toml --take talk.csv --size 2000 -o out.gif", "pixels"),
    ];
    calls.into_iter().for_each(|(line, cause)| desk.refuse_capped(line, cause));

    // The header of a TGA of 65,535 pixels each way. A texture is left out, and the model is still read.
    desk.write("huge.tga", [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 32, 8]);
    desk.write("square.mtl", "newmtl a\nmap_Kd huge.tga\nnewmtl b\n");
    desk.refuse_capped("build square.obj -o out.glb && exit 2", "the texture `huge.tga` is left out");
}

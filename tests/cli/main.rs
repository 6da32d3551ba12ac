//! The `rigsmith` program, run as a user runs it: what it prints, what it writes, and how it exits.

mod allocation;
mod casts;
mod commands;
#[cfg(unix)]
mod completions;
#[path = "../common/desk.rs"]
mod desk;
mod elsewhere;
mod formats;
mod frozen;
mod fuzz;
mod graft;
mod init;
mod manual;
mod meshopt;
mod outputs;
#[path = "../common/pages.rs"]
mod pages;
mod pictures;
mod reexport;
mod samples;
mod schema;
#[path = "../common/shell.rs"]
mod shell;
mod takes;
mod untidy;
mod vrm;
mod watch;

use std::fs;

use tempfile::TempDir;

use desk::{Desk, Run};

/// A square in two materials.
const SQUARE_OBJ: &str =
    "mtllib square.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n";
const SQUARE_MTL: &str = "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n";
/// A triangle with a camera, and a target that moves each corner as far again from the origin.
const TRIANGLE_GLTF: &str = r#"{
    "asset": { "version": "2.0" },
    "nodes": [{ "mesh": 0 }],
    "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }],
    "meshes": [{
        "primitives": [{ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 0 }] }],
        "extras": { "targetNames": ["grow"] }
    }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA" }]
}"#;

impl Desk {
    /// With the tiny models.
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for (name, text) in [("square.obj", SQUARE_OBJ), ("square.mtl", SQUARE_MTL), ("triangle.gltf", TRIANGLE_GLTF)] {
            fs::write(desk.path(name), text).unwrap();
        }
        desk
    }

    /// With the folders that it needs.
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn picture_size(&self, name: &str) -> (u32, u32) {
        image::image_dimensions(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.code, 0, "`{line}`: {}{}", run.stdout, run.stderr);
        run
    }

    /// Exit code 2, nothing on stdout, and each of the `causes` on stderr.
    #[track_caller]
    fn refuse(&self, line: &str, causes: &[&str]) {
        let run = self.run(line);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "`{line}`: {}", run.stderr);
        assert!(causes.iter().all(|cause| run.stderr.contains(cause)), "`{line}`: {}", run.stderr);
    }
}

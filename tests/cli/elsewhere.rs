//! What `view`, `blender`, `runtime` and `inspect --engine` write. `tests/real_programs` runs it.

use std::fs;

use serde_json::{Value, json};

use crate::graft::file::{File, list};
use crate::{Desk, TRIANGLE_GLTF};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>'\"\\\n\u{e9}";

/// With `model.gltf`, a triangle that has targets of these names.
fn with_targets(names: &[String]) -> Desk {
    let (desk, mut model) = (Desk::new(), serde_json::from_str::<Value>(TRIANGLE_GLTF).unwrap());
    model["meshes"][0]["primitives"][0]["targets"] = names.iter().map(|_| json!({ "POSITION": 0 })).collect();
    model["meshes"][0]["extras"]["targetNames"] = json!(names);
    fs::write(desk.path("model.gltf"), model.to_string()).unwrap();
    desk
}

#[test]
fn a_name_cannot_leave_its_string_in_the_page() {
    let desk = with_targets(&[HOSTILE.into()]);
    desk.succeed("view model.gltf -o page.html");
    let page = desk.text("page.html");
    assert_eq!((page.matches("</script>").count(), page.matches("<img").count()), (2, 0));
    let data = page.split("id=\"data\">").nth(1).and_then(|rest| rest.split("</script>").next()).unwrap();
    assert_eq!(serde_json::from_str::<Value>(data).unwrap()["rig"]["logic"]["controls"][0]["name"], HOSTILE);
    assert!(!page.contains("http://") && !page.contains("https://") && !page.contains("\nimport "));
    desk.refuse("view model.gltf -o page.txt", &["must end in `.html`"]);
}

#[test]
fn the_blender_script_names_a_built_glb_or_gets_one_beside_it() {
    let desk = with_targets(&["grow".into()]);
    assert_eq!(desk.succeed("blender model.gltf -o it's.py").stdout, "wrote it's.blender.glb\nwrote it's.py\n");
    assert!(desk.text("it's.py").contains("\nMODEL = 'it\\U00000027s.blender.glb'\n"));
    desk.succeed("build model.gltf -o built.glb");
    assert_eq!(desk.succeed("blender built.glb -o scripts/make.py").stdout, "wrote scripts/make.py\n");
    let script = desk.text("scripts/make.py");
    assert!(script.contains("\nMODEL = '../built.glb'\n") && !script.contains("\nfrom ."));
    assert!(desk.succeed("blender built.glb --profile morphs -o built.py").stdout.contains("built.blender.glb"));
    assert_eq!(desk.succeed("runtime").stdout, "wrote rigsmith.js\n");
    assert!(desk.text("rigsmith.js").contains("export class Face"));
}

#[test]
fn a_built_glb_remembers_its_sources_polygons() {
    let desk = Desk::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 1 0\nv 3 0.5 0\nv 0.5 2 0\n";
    fs::write(desk.path("quads.obj"), format!("{corners}f 1 2 3 4\nf 2 5 7 6 3\nf 4 3 8\n")).unwrap();
    desk.succeed("build quads.obj -o quads.glb");
    desk.succeed("build quads.glb -o again.glb");
    let runs = File::of(&desk.read("again.glb")).json["extras"]["rigsmith"]["source"]["polygon_runs"].clone();
    assert_eq!(runs, json!([[2, 1], [3, 1], [1, 1]]));
}

#[test]
fn inspect_gives_the_budget_and_holds_it_against_an_engine() {
    let desk = with_targets(&Vec::from_iter((0..67).map(|number| format!("shape{number}"))));
    let run = desk.succeed("inspect model.gltf --format json --engine bevy-0.17 --engine three.js");
    desk.succeed("build model.gltf -o out.glb");
    let budget = &serde_json::from_str::<Value>(&run.stdout).unwrap()["budget"];
    assert_eq!((&budget["targets"], &budget["file_bytes"]), (&json!(67), &json!(desk.read("out.glb").len())));
    assert_eq!((&budget["gpu"]["morphs"], &budget["gpu_bytes"]), (&json!(67 * 3 * 16), &json!(67 * 3 * 16 + 36)));
    let told =
        ["at most 64 morph targets on a mesh, and this has 67", "`--morphs 64`", "within the known caps of three.js"];
    assert!(told.iter().all(|own| run.stderr.contains(own)), "{}", run.stderr);
    desk.refuse("inspect model.gltf --engine godto", &["did you mean `godot`?"]);
}

#[test]
fn morph_normals_can_be_left_out_by_a_flag_or_by_the_rig() {
    let desk = Desk::new();
    fs::copy("tests/frozen/mask.obj", desk.path("mask.obj")).unwrap();
    fs::copy("tests/frozen/mask.toml", desk.path("mask.toml")).unwrap();
    fs::write(desk.path("toon.toml"), "preset = \"mask.toml\"\nmorph_normals = false\n").unwrap();
    let has_normals = |line: &str| {
        desk.succeed(&format!("build {line} -o out.glb"));
        let file = File::of(&desk.read("out.glb"));
        list(&file.json["meshes"][0]["primitives"][0]["targets"]).iter().any(|target| !target["NORMAL"].is_null())
    };
    assert!(!has_normals("toon.toml") && !has_normals("mask.toml --no-morph-normals") && has_normals("mask.toml"));
    desk.succeed("build toon.toml -o toon.glb");
    desk.succeed("diff out.glb toon.glb");
}

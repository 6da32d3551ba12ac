//! A model from a stranger reaches nothing outside its folder, and its names stay text.

use serde_json::{Value, json};

use super::triangle;
use crate::graft::file::File;
use crate::{Desk, SQUARE_OBJ};

const OUTSIDE: &str = "outside the model's folder";

/// With the triangle's buffer in `private/data.bin`, and a picture beside it.
fn with_secrets() -> Desk {
    let desk = Desk::new();
    desk.write("private/data.bin", [0., 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat());
    desk.write("private/a.mtl", "newmtl a\nKd 0.125 0 0\n");
    image::RgbImage::new(3, 3).save(desk.path("private/a.png")).unwrap();
    desk
}

fn write_buffer_uri(desk: &Desk, uri: &str) {
    desk.write("pull/a.gltf", triangle(|model| model["buffers"][0]["uri"] = json!(uri)));
}

#[test]
fn a_buffer_outside_the_folder_is_read_only_if_that_is_allowed() {
    let desk = with_secrets();
    for uri in
        ["../private/data.bin", "..\\private\\data.bin", "%2e%2e%2fprivate/data.bin", "no/../../private/data.bin"]
    {
        write_buffer_uri(&desk, uri);
        desk.refuse("inspect pull/a.gltf", &[OUTSIDE, "--allow-folder"]);
        desk.refuse("inspect pull/a.gltf --allow-folder pull", &[OUTSIDE]);
        desk.succeed("inspect pull/a.gltf --allow-folder private");
    }
    // The message does not tell which files there are.
    write_buffer_uri(&desk, "../private/lost.bin");
    desk.refuse("inspect pull/a.gltf", &[OUTSIDE]);
    desk.refuse("inspect pull/a.gltf --allow-folder lost", &["no such folder"]);

    let whole = desk.path("private/data.bin").display().to_string();
    for uri in [&whole, &format!("file://{whole}"), "https://example.invalid/a.bin", "\\\\example.invalid\\a.bin"] {
        write_buffer_uri(&desk, uri);
        desk.refuse("inspect pull/a.gltf --allow-folder private", &["nothing else is fetched"]);
    }
}

#[test]
fn a_model_is_confined_however_it_is_named() {
    let desk = with_secrets();
    write_buffer_uri(&desk, "../private/data.bin");
    desk.write("mesh.toml", "mesh.file = 'pull/a.gltf'");
    desk.write("sculpt.toml", "mesh.file = 'triangle.gltf'\nshapes.a.sculpt = 'pull/a.gltf'");
    let lines = [
        "inspect mesh.toml",
        "inspect sculpt.toml",
        "inspect triangle.gltf --donor pull/a.gltf",
        "solve triangle.gltf --target pull/a.gltf",
        "init pull/a.gltf",
    ];
    for line in lines {
        desk.refuse(line, &[OUTSIDE]);
        assert!(!desk.run(&format!("{line} --allow-folder .")).stderr.contains(OUTSIDE), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_nowhere_that_a_path_could_not() {
    let desk = with_secrets();
    write_buffer_uri(&desk, "");
    for (link, to) in [("pull/data.bin", "../private/data.bin"), ("pull/in", "../private"), ("a.toml", "private/a.mtl")]
    {
        std::os::unix::fs::symlink(to, desk.path(link)).unwrap();
    }
    for uri in ["data.bin", "in/data.bin", "no/../data.bin", "in/../private/data.bin", "DATA.BIN"] {
        write_buffer_uri(&desk, uri);
        desk.refuse("inspect pull/a.gltf", &[OUTSIDE]);
    }
    // A mistake in a rig is shown with its line.
    desk.write("b.toml", "preset = 'private/a.mtl'");
    desk.write("c.toml", "preset = 'a.toml'");
    for line in ["inspect a.toml", "inspect b.toml", "inspect c.toml", "bake triangle.gltf a.toml -o out.glb"] {
        let run = desk.run(line);
        assert!(run.stderr.contains("`.toml`") && !run.stderr.contains("newmtl"), "{}", run.stderr);
    }
}

#[test]
fn a_texture_or_a_material_outside_the_folder_is_left_out() {
    let desk = with_secrets();
    desk.write("pull/a.gltf", triangle(|model| model["images"] = json!([{ "uri": "../private/a.png" }])));
    desk.write("pull/a.obj", SQUARE_OBJ);
    desk.write("pull/square.mtl", "newmtl a\nmap_Kd ../private/a.png\n");
    desk.write("pull/b.obj", SQUARE_OBJ.replace("square.mtl", "../private/a.mtl"));
    let picture = desk.read("private/a.png");
    for (model, secret) in [("a.gltf", &picture[..]), ("a.obj", &picture), ("b.obj", b"0.125")] {
        for (flag, is_read) in [("", false), ("--allow-folder private", true)] {
            let warnings = desk.succeed(&format!("build pull/{model} -o out.glb {flag}")).stderr;
            let has_secret = desk.read("out.glb").windows(secret.len()).any(|own| own == secret);
            assert_eq!((has_secret, warnings.contains(OUTSIDE)), (is_read, !is_read), "{model} {flag}: {warnings}");
        }
    }
}

const HOSTILE: &str = "../../x\u{1b}[2J\u{9b}\u{7}\u{202e}\r\n::error::\n##[error]]]><img src=x>\"'\\";

/// With `in/a.glb`: the mask as another program would have rigged it, with that name for everything.
fn with_hostile_names() -> Desk {
    fn rename(value: &mut Value) {
        match value {
            Value::Object(object) => {
                object.entry("name").and_modify(|name| *name = json!(format!("{HOSTILE}{name}")));
                object.values_mut().for_each(rename);
            }
            Value::Array(list) => list.iter_mut().for_each(rename),
            _ => {}
        }
    }
    let (desk, mut file) = (Desk::new(), File::of(include_bytes!("../../frozen/mask.glb")));
    file.json["extras"].take();
    file.json["materials"] = json!([{ "name": "a" }]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    rename(&mut file.json);
    let names = file.json["meshes"][0]["extras"]["targetNames"].as_array_mut().unwrap();
    names.iter_mut().for_each(|name| *name = json!(format!("{HOSTILE}{name}")));
    // A target that moves nothing is a finding that names it.
    let targets = file.json["meshes"][0]["primitives"].as_array_mut().unwrap().iter_mut();
    targets.for_each(|primitive| primitive["targets"][0] = json!({}));
    desk.write("in/a.glb", file.bytes());
    desk
}

#[test]
fn a_name_does_not_act_on_the_terminal_or_the_log() {
    let desk = with_hostile_names();
    for line in
        ["inspect in/a.glb", "check in/a.glb", "pose in/a.glb --set x=1 -o a.obj", "check in/a.glb --format json"]
    {
        let run = desk.run(line);
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains("../../x"), "`{line}`: {shown}");
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}', '\r']) && !shown.contains("##["), "`{line}`");
        assert!(!shown.lines().any(|own| own.trim_start().starts_with("::")), "`{line}`");
    }
    let summary: Value = desk.succeed("inspect in/a.glb --format json").stdout.parse().unwrap();
    assert!(summary["controls"][0]["name"].as_str().unwrap().starts_with(HOSTILE));
}

#[test]
fn a_name_stays_text_in_every_output_and_steers_no_path() {
    let desk = with_hostile_names();
    let before = desk.names(".");
    let reports = ["html", "xml", "sarif", "json"].map(|kind| format!("--report out/deep/a.{kind}")).join(" ");
    assert!(desk.run(&format!("check in/a.glb {reports}")).code < 2);
    for line in ["build -o out/deep", "pose -o out/deep/a.obj", "blender -o out/deep/a.py", "init -o out/deep/b.toml"] {
        desk.run(&format!("{line} in/a.glb"));
    }
    let written = "a.blender.glb a.glb a.html a.json a.mtl a.obj a.py a.sarif a.xml b.png b.toml";
    assert_eq!((desk.names("out/deep").join(" "), desk.names("out").len()), (written.into(), 1));
    assert_eq!(desk.names(".").len(), before.len() + 1);

    for kind in ["html", "xml"] {
        let text = desk.text(&format!("out/deep/a.{kind}"));
        assert!(text.contains("&lt;img src=x") && !text.contains("<img src=x"), "{kind}");
    }
    // XML has no way to write these.
    assert!(!desk.text("out/deep/a.xml").contains(['\u{1b}', '\u{7}']));
    for kind in ["json", "sarif"] {
        assert!(desk.text(&format!("out/deep/a.{kind}")).parse::<Value>().unwrap().to_string().contains("<img src=x"));
    }
    assert!(!desk.text("out/deep/a.py").contains("../../x"));
    assert!(desk.text("out/deep/b.toml").parse::<toml::Table>().is_ok());
    assert_eq!(desk.succeed("inspect out/deep/a.obj").stderr, "");
}

#[test]
fn there_is_colour_only_on_a_terminal_or_by_request_and_never_with_no_color() {
    let desk = Desk::new();
    for line in ["inspect lost.glb", "inspect --wrong"] {
        let has_colour = |settings: &[&str]| {
            let mut command = desk.command(line);
            command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(settings.iter().map(|name| (name, "1")));
            command.output().unwrap().stderr.contains(&0x1b)
        };
        assert_eq!(
            [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour),
            [false, true, false]
        );
    }
}

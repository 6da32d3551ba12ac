//! Each command and flag, on tiny models.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;

#[test]
fn build_lists_its_files_on_stdout_and_warns_on_stderr() {
    let desk = Desk::new();
    let grown = desk.text("triangle.gltf").replace(r#""mesh": 0"#, r#""mesh": 0, "weights": [0.5]"#);
    std::fs::write(desk.path("grown.gltf"), grown).unwrap();
    let run = desk.succeed("build grown.gltf -o built.glb --profile hybrid");
    assert_eq!(run.stdout, "wrote built.glb\n");
    assert!(run.stderr.starts_with("warning:") && run.stderr.contains("default weight"), "{}", run.stderr);
    assert_eq!(desk.succeed("build built.glb -o again.glb").stderr, "");
    assert_eq!(desk.read("again.glb"), desk.read("built.glb"));
}

#[test]
fn build_puts_several_inputs_in_a_folder() {
    let desk = Desk::new();
    desk.succeed("build square.obj triangle.gltf -o cast/v1.0");
    assert_eq!(desk.names("cast/v1.0"), ["square.glb", "triangle.glb"]);
    desk.succeed("build square.obj -o one");
    assert_eq!(desk.names("one"), ["square.glb"]);
    desk.refuse("build square.obj triangle.gltf -o both.glb", &["need a folder"]);
    desk.refuse("build square.obj one/square.glb -o cast", &["both `square.obj` and `one/square.glb`"]);
}

#[test]
fn sheet_grows_with_its_inputs_views_and_size() {
    let desk = Desk::new();
    let area = |flags: &str| {
        desk.succeed(&format!("sheet triangle.gltf -o sheet.png --sheet shapes {flags}"));
        let (width, height) = desk.picture_size("sheet.png");
        width * height
    };
    let plain = area("--size 64");
    for flags in ["--size 128", "--size 64 triangle.gltf", "--size 64 --view front --view side"] {
        assert!(area(flags) > plain, "{flags}");
    }
}

#[test]
fn pose_writes_a_model_or_a_picture() {
    let desk = Desk::new();
    desk.succeed("pose triangle.gltf --set grow=1 --set grow=0.5 --pose rest -o posed.obj");
    assert!(desk.text("posed.obj").contains("v 0 0 0\nv 1.5 0 0\nv 0 1.5 0\n"));
    desk.succeed("pose triangle.gltf --set grow=1 -o posed.glb");
    let summary: Value = serde_json::from_str(&desk.succeed("inspect posed.glb --format json").stdout).unwrap();
    assert_eq!((&summary["mesh"]["max"], &summary["controls"]), (&json!([2.0, 2.0, 0.0]), &json!([])));

    desk.succeed("pose square.obj --size 40 --view front --view three-quarter -o material.png");
    desk.succeed("pose square.obj --size 40 --view front --view three-quarter -o clay.png --shading clay");
    assert_eq!(desk.picture_size("clay.png").0, 80);
    assert_ne!(desk.read("clay.png"), desk.read("material.png"));
}

#[test]
fn inspect_prints_text_or_json() {
    let desk = Desk::new();
    let text = desk.succeed("inspect square.obj").stdout;
    assert!(text.contains("6 vertices (4 in the source file), 2 triangles") && text.contains("material `b`"), "{text}");
    let summary: Value = serde_json::from_str(&desk.succeed("inspect triangle.gltf --format json").stdout).unwrap();
    assert_eq!(summary["controls"], json!([{ "name": "grow", "min": 0.0, "max": 1.0 }]));
    assert_eq!(summary["targets"], json!([{ "name": "grow", "vertices": 2, "travel": 1.0 }]));
}

#[test]
fn a_wrong_call_exits_with_2_says_why_and_writes_nothing() {
    let desk = Desk::new();
    fs::write(desk.path("head.fbx"), "Kaydara FBX Binary").unwrap();
    let before = desk.names(".");
    let calls: [(&str, &[&str]); 16] = [
        ("", &["Usage"]),
        ("build square.obj", &["--output"]),
        ("build lost.glb head.fbx -o out", &["`lost.glb`", "`head.fbx`"]),
        ("build square.obj -o out.gltf", &["`.glb`"]),
        ("build square.obj -o out.glb --profile bones", &["has no shapes to decompose"]),
        ("inspect square.obj --profile hybird", &["did you mean `hybrid`"]),
        ("sheet square.obj -o out.jpg", &["`.png`"]),
        ("sheet square.obj -o out.png --sheet pose", &["did you mean `poses`"]),
        ("sheet square.obj -o out.png --view sid", &["did you mean `side`"]),
        ("sheet square.obj -o out.png --size 0", &["0 pixels"]),
        ("pose triangle.gltf -o out.obj --set gorw=1 --set grow=2 --pose sad", &["`grow`?", "0 to 1", "`sad`"]),
        ("pose triangle.gltf -o out.obj --set grow", &["NAME=VALUE"]),
        ("pose triangle.gltf -o out.obj --set grow=nan", &["finite"]),
        ("pose triangle.gltf -o out.obj --look -10,5", &["no eyes"]),
        ("pose triangle.gltf -o out.obj --look-at 1,2", &["3 numbers"]),
        ("pose triangle.gltf -o out.obj --view side", &["only for a `.png`"]),
    ];
    for (line, causes) in calls {
        desk.refuse(line, causes);
    }
    assert_eq!(desk.names("."), before);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Desk::new().command("inspect square.obj").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

//! Runs each `rigsmith` line of the docs and of `--help` in Bash, with small stand-ins for the reader's files.
//!
//! The tutorial is followed on a real head, in `tests/real_programs`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::sync::LazyLock;

use serde_json::json;

use crate::pages::examples;
use crate::shell::bash;
use crate::{Desk, vrm};

/// The files that stand for all others.
static SHELF: LazyLock<Shelf> = LazyLock::new(|| {
    let (desk, mask) = (Desk::new(), json!(std::path::absolute("tests/frozen/mask.toml").unwrap()));
    let rig = format!("preset = {mask}\nposes.happy.mood.y = 1\nsheets.shapes.shapes = 'pout'\n");
    let scans = "controls = { eyeBlink_L.slider = 'blinkLeft', eyeLookDown_L.slider = 'eyes.down' }";
    desk.write("rig.toml", &rig);
    desk.write("scans.toml", format!("{rig}{scans}"));
    desk.succeed("build rig.toml -o face.glb");
    desk.succeed("build scans.toml --profile morphs -o scans.glb");
    desk.succeed("pose rig.toml --pose happy -o posed.obj");
    let figure = vrm::figure(
        |file| json!({ "VRM": { "humanoid": { "humanBones": [{ "bone": "head", "node": vrm::node(file, "head") }] } } }),
    );
    let [face, scans, posed] = ["face.glb", "scans.glb", "posed.obj"].map(|name| desk.read(name));
    Shelf { rig, face, scans, posed, donor: figure.read("bare.glb"), vrm: figure.read("in.vrm") }
});

struct Shelf {
    rig: String,
    face: Vec<u8>,
    scans: Vec<u8>,
    posed: Vec<u8>,
    donor: Vec<u8>,
    vrm: Vec<u8>,
}

/// What a reader would have under that name. A model's kind is told from its contents, so a GLB stands for an FBX.
fn stand_in(path: &Path) -> Option<&'static [u8]> {
    Some(match (path.file_stem()?.to_str()?, path.extension()?.to_str()?) {
        ("check", "toml") => b"check.rules.pop = 'off'",
        (_, "toml") => SHELF.rig.as_bytes(),
        (_, "csv") => b"seconds,jawOpen\n0,0\n0.2,0.5\n",
        (_, "obj") => &SHELF.posed,
        (_, "vrm") => &SHELF.vrm,
        ("hero", _) => &SHELF.donor,
        ("scans" | "scanned-shapes", _) => &SHELF.scans,
        ("head" | "woman" | "avatar" | "any", "glb" | "fbx") => include_bytes!("../../../rigs/ada.glb"),
        (_, "glb") => &SHELF.face,
        _ => return None,
    })
}

/// Runs some lines in one new folder. A file that a line reads is put there, unless an earlier line wrote it.
fn run(lines: &[&str], place: &str) {
    let desk = Desk::new();
    for line in lines {
        let words = Vec::from_iter(line.split_whitespace());
        for (before, word) in words.iter().zip(&words[1..]).filter(|(before, _)| **before != "-o") {
            let name = match word.split_once("*.") {
                Some((folder, "fbx")) => format!("{folder}avatar.fbx"),
                _ if *before == "--target" && !word.contains('.') => format!("{word}/1.obj"),
                _ => word.replace('*', "any"),
            };
            let file = stand_in(name.as_ref()).filter(|_| !desk.path(&name).exists());
            file.into_iter().for_each(|bytes| desk.write(&name, bytes));
        }
        let mut command = bash(desk.0.path(), &format!("exec {line}"));
        if line.contains("--watch") {
            let mut watch = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            let mut told = BufReader::new(watch.stderr.take().unwrap()).lines().map_while(Result::ok);
            let first = told.find(|own| own.starts_with("watching") || own.starts_with("error"));
            watch.kill().and_then(|()| watch.wait()).unwrap();
            assert!(first.as_ref().is_some_and(|own| own.starts_with("watching")), "{place}: `{line}`: {first:?}");
        } else {
            let output = command.output().unwrap();
            let most = i32::from(["check", "diff"].contains(&words[1]));
            let told = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code().is_some_and(|code| code <= most), "{place}: `{line}`: {told}");
        }
    }
}

/// Without their comments. `rigsmith demo` has a test of its own.
fn calls(text: &str) -> Vec<&str> {
    let lines = text.lines().filter_map(|line| line.split(" #").next()).map(str::trim);
    lines.filter(|line| line.starts_with("rigsmith ") && !line.starts_with("rigsmith demo")).collect()
}

#[test]
fn the_commands_of_the_docs_run() {
    let blocks = Vec::from_iter(examples("sh").into_iter().filter(|block| !block.page.ends_with("tutorial.md")));
    assert!(blocks.iter().flat_map(|block| calls(&block.text)).count() > 60);
    blocks.iter().for_each(|block| run(&calls(&block.text), &block.place()));
}

#[test]
fn every_command_has_examples_in_its_help_that_run() {
    let desk = Desk::new();
    let help = desk.succeed("--help").stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(listed.filter(|&command| command != "help"));
    assert!(commands.len() > 15);
    let mut seen = HashSet::new();
    for command in commands.into_iter().chain([""]) {
        let help = desk.succeed(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("Examples:").unwrap_or_else(|| panic!("`{command}` has no examples"));
        assert!(examples.contains(&format!("rigsmith {command}")), "{command}");
        run(&Vec::from_iter(calls(examples).into_iter().filter(|&line| seen.insert(line.to_owned()))), command);
    }
}

//! `build --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use rigsmith::Rig;

use crate::Desk;

/// Only so that a watch that misses a save fails, and does not hang.
const PATIENCE: Duration = Duration::from_secs(120);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_save_rebuilds_and_redraws_and_a_mistake_keeps_the_last_files() {
    let desk = Desk::new();
    fs::copy("tests/frozen/mask.obj", desk.path("mask.obj")).unwrap();
    fs::copy("tests/frozen/mask.toml", desk.path("mask.toml")).unwrap();
    // As many editors do, by renaming.
    let save = |name: &str, text: &str| {
        fs::write(desk.path("swap"), text).unwrap();
        fs::rename(desk.path("swap"), desk.path(name)).unwrap();
    };
    save("rig.toml", "preset = [\"mask.toml\", \"poses.toml\"]\n[sheets.mine]\nposes = \"all\"\n");
    save("poses.toml", "[poses\n");
    let mut command = desk.command("build rig.toml -o out/face.glb --watch --sheet mine --size 48");
    let mut watch = Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let ((sender, lines), stderr) = (channel(), BufReader::new(watch.0.stderr.take().unwrap()));
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let round = || -> String {
        std::iter::repeat_with(|| lines.recv_timeout(PATIENCE).unwrap())
            .take_while(|line| !line.starts_with("watching"))
            .collect()
    };
    let has_pose = |name: &str| Rig::load(desk.path("out/face.glb")).unwrap().poses().any(|own| own == name);

    assert!(round().contains("not valid TOML") && !desk.path("out").exists());
    save("poses.toml", "[poses.one]\n");
    assert!(!round().contains("error") && has_pose("one"));
    let picture = desk.read("out/face.sheet.png");
    save("poses.toml", "[poses.one]\nwings = 1\n");
    assert!(round().contains("no control is named `wings`") && has_pose("one"));
    save("poses.toml", "[poses.two]\n");
    assert!(!round().contains("error") && has_pose("two") && !has_pose("one"));
    assert!(desk.read("out/face.sheet.png") != picture);
}

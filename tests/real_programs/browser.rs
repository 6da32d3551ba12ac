//! The board and the example page, in headless Chromium. `RIGSMITH_TEST_PICTURES` names a folder for the screenshots.

use std::fs;
use std::path::PathBuf;

use rigsmith::{Evaluator, Rig, ViewOptions};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{heads, list, node};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>";

fn keep_pictures(folder: &TempDir, names: &[&str]) {
    if let Some(kept) = std::env::var_os("RIGSMITH_TEST_PICTURES").map(PathBuf::from) {
        names.iter().for_each(|name| _ = fs::copy(folder.path().join(name), kept.join(name)).unwrap());
    }
}

#[test]
#[ignore = "needs Node, Chromium and RIGSMITH_TEST_DATA"]
fn the_board_poses_the_face_with_no_error_and_no_request() {
    let folder = TempDir::new().unwrap();
    let [rig, take, page] = ["ict.toml", "yawn.csv", "page.html"].map(|name| folder.path().join(name));
    let [preset, mesh] = [PathBuf::from("rigs/ict.toml"), heads()[3].mesh.clone().unwrap()]
        .map(|path| json!(path.canonicalize().unwrap()));
    // The planted fault takes the upper lip in behind the teeth.
    let text = format!(
        "preset = {preset}\n[mesh]\nfile = {mesh}\n[controls.sunk]\nslider = \"sunk\"\n[shapes.sunk]\n\
         steps = [{{ move = {{ at = \"lip_upper\", by = [0, 0, -0.3], reach = 0.45 }} }}]\n[poses.\"{HOSTILE}\"]\nsneer = 1\n"
    );
    fs::write(&rig, &text).unwrap();
    fs::write(&take, "seconds,jawOpen\n0,0\n1,1\n").unwrap();
    let mut options = ViewOptions::default();
    options.take = Some(take);
    rigsmith::view(&(&rig).into(), &page, &options).unwrap();

    let seen: Value = serde_json::from_str(&node("board.js", &[&page, folder.path()])).unwrap();
    keep_pictures(&folder, &["box.png", "finding.png"]);
    println!("board: {} bytes: {seen}", fs::metadata(&page).unwrap().len());
    assert_eq!([&seen["errors"], &seen["requests"]], [&json!([]); 2]);
    for (name, step) in seen["steps"].as_object().unwrap() {
        assert_eq!(step["changed"], name != "nothing", "{name}");
    }
    let toml = |step: &str| seen["steps"][step]["toml"].as_str().unwrap();
    assert_eq!(toml("box"), "[poses.my_pose]\n\"mood.x\" = 0.5\n\"mood.y\" = 1\n");
    assert_eq!(toml("clip"), "[poses.my_pose]\njawOpen = 0.5\n");
    assert!(toml("finding").contains("sunk = 1") && seen["ring"] == true);
    assert!(list(&seen["poses"]).contains(&json!(HOSTILE)) && seen["images"] == 0, "a name stays text");

    // What is copied goes into the rig as it is.
    assert_eq!(seen["copied"], toml("slider"));
    fs::write(&rig, text + toml("pose")).unwrap();
    let rig = Rig::load(&rig).unwrap();
    let [copied, named] = ["my_pose", "angry"].map(|name| {
        let mut face = Evaluator::new(&rig);
        face.set_pose(name).unwrap();
        face.evaluate().positions().to_vec()
    });
    assert!(copied == named);
}

#[test]
#[ignore = "needs Node, Chromium and RIGSMITH_TEST_DATA"]
fn the_example_page_works() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("face.glb"), &heads()[0].glb).unwrap();
    rigsmith::runtime(folder.path().join("rigsmith.js")).unwrap();
    let seen: Value = serde_json::from_str(&node("example.js", &[folder.path()])).unwrap();
    keep_pictures(&folder, &["example.png"]);
    assert_eq!(seen, json!({ "errors": [], "moves": [false, true, true, false] }));
}

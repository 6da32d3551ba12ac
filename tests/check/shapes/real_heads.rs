//! The faults that were measured in real rigs, and the presets on real heads.

use super::*;
use crate::data::data;

fn report(model: &str) -> Value {
    audit(&Desk(TempDir::new().unwrap()), data(model).to_str().unwrap())
}

fn rules(report: &Value) -> Vec<&str> {
    let mut rules: Vec<&str> = ours(report).iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    rules.sort_unstable();
    rules.dedup();
    rules
}

#[test]
#[ignore = "needs the test data"]
fn the_scans_leave_the_eyeballs_still_and_cut_the_jaws_arc() {
    let report = report("heads/ict/scanned-shapes.glb");
    assert_eq!(only(&report, "gaze-still", "and 3 more")["severity"], "error");
    let arc = only(&report, "cuts-arc", "25.3 degree turn about X through y = -5.5, z = 18.2 mm");
    assert_fault(arc, "warning", 2.3..2.5);
    assert_eq!(arc["pose"]["jawOpen"], 0.5);
    assert_eq!(rules(&report), ["cuts-arc", "gaze-still", "shape-missing"]);
}

#[test]
#[ignore = "needs the test data"]
fn makehumans_jaw_distorts_its_teeth() {
    let report = report("heads/makehuman/arkit-shapes.glb");
    let found = finding(&report, "teeth-deform", &["jawOpen"]);
    assert!(found["message"].as_str().unwrap().contains("lower teeth"), "{found:#}");
    assert_fault(found, "error", 5.5..7.0);
}

#[test]
#[ignore = "needs the test data"]
fn the_presets_are_sound_on_real_heads() {
    let desk = Desk(TempDir::new().unwrap());
    let presets = "preset = [\"osipa\", \"arkit\", \"visemes\"]\nprofile = \"hybrid\"";
    fs::write(desk.path("rig.toml"), format!("format = 1\n{presets}\n{NO_SEARCH}")).unwrap();
    for head in ["ict/neutral.glb", "makehuman/child.glb", "makehuman/low-poly.glb"] {
        assert_sound(&desk.json(&format!("rig.toml --mesh {}", data(&format!("heads/{head}")).display())));
    }
}

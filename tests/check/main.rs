//! `rigsmith check`, on rigs with planted defects and on scanned shapes with measured ones.
//!
//! The planted rigs have a sample head's parts and landmarks and no preset, so that tuning one does not change them.

#[path = "../common/data.rs"]
mod data;
#[path = "../common/desk.rs"]
mod desk;
mod diff;
mod fix;
mod real_heads;
mod reference;
mod reports;
mod rules;
mod search;
mod settings;
mod shapes;
mod skin;
mod verdict;

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use desk::Desk;

/// A jaw that slides only a little, since nothing here keeps the lips apart when it does.
const JAW: &str = "[bones.jaw]\nsideways = 0.01\nforward = 0.01\n";

/// A blink that shuts the eyes, and goes round them.
const BLINK: &str = r#"
[shapes.blink]
split = "sides"
feather = 0.2
in_betweens = [0.33, 0.67]
steps = [{ close_lids = {} }]
"#;

/// The lower lip goes 3 mm up into the upper.
const BITE: &str = r#"
[shapes.bite]
steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, 0.05, 0], reach = 0.4 } }]
"#;

/// The lips go back through the teeth.
const SNARL: &str = r#"
[shapes.snarl]
split = "sides"
steps = [{ move = { at = "lip_upper", lip = "both", by = [0, 0, -0.3], reach = 0.5 } }]
"#;

impl Desk {
    /// The sample head, with `text` in place of the preset.
    fn new(text: &str) -> Self {
        let desk = Self::on("ada", &format!("{JAW}{text}"));
        fs::copy("rigs/ada.glb", desk.path("ada.glb")).unwrap();
        desk
    }

    fn on(head: &str, text: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        let rig = fs::read_to_string(format!("rigs/{head}.toml")).unwrap();
        let mut rig: toml::Table = rig.parse().unwrap();
        rig.retain(|key, _| ["format", "mesh", "parts", "landmarks"].contains(&key));
        fs::write(desk.path("rig.toml"), format!("{rig}\n{text}")).unwrap();
        desk
    }

    /// Copies a GLB, with a change to its JSON.
    fn edit_glb(&self, from: &str, to: &str, edit: impl FnOnce(&mut Value)) {
        let bytes = fs::read(self.path(from)).unwrap();
        let mut glb = gltf::Glb::from_slice(&bytes).unwrap();
        let mut json = serde_json::from_slice(&glb.json).unwrap();
        edit(&mut json);
        glb.json = serde_json::to_vec(&json).unwrap().into();
        fs::write(self.path(to), glb.to_vec().unwrap()).unwrap();
    }

    #[track_caller]
    fn json(&self, inputs: &str) -> Value {
        let run = self.run(&format!("check {inputs} --format json"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
    }
}

#[track_caller]
fn check(text: &str) -> Value {
    Desk::new(text).json("rig.toml")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The finding of `rule` whose pose has exactly these `controls`.
#[track_caller]
fn finding<'a>(report: &'a Value, rule: &str, controls: &[&str]) -> &'a Value {
    let is_it = |finding: &&Value| {
        let pose = finding["pose"].as_object().unwrap();
        finding["rule"] == rule && pose.len() == controls.len() && controls.iter().all(|&c| pose.contains_key(c))
    };
    list(&report["findings"]).iter().find(is_it).unwrap_or_else(|| panic!("no {rule} in {controls:?}: {report:#}"))
}

#[track_caller]
fn assert_clean(report: &Value) {
    assert!(list(&report["findings"]).is_empty() && number(&report["poses_checked"]) > 0.0, "{report:#}");
}

#[track_caller]
fn assert_fault(finding: &Value, severity: &str, values: std::ops::Range<f64>) {
    assert!(finding["severity"] == severity && values.contains(&number(&finding["value"])), "{finding:#}");
}

fn has_rule(report: &Value, rule: &str) -> bool {
    assert!(list(&report["skipped"]).iter().all(|skip| skip["rule"] != rule), "{report:#}");
    list(&report["findings"]).iter().any(|finding| finding["rule"] == rule)
}

/// Whether to run the cases that take too long for CI.
fn is_thorough() -> bool {
    std::env::var_os("RIGSMITH_TEST_ALL").is_some()
}

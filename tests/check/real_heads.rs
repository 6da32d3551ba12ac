//! The preset on real heads, and the faults that ICT's own scanned shapes are known to have.

use super::data::data;
use super::*;

const MESH: &str = "heads/ict/generic_neutral_mesh.obj";

fn verdict(input: rigsmith::Input) -> rigsmith::Verdict {
    rigsmith::check(&[input.mesh(data(MESH))], &Default::default()).unwrap().value
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_preset_checks_clean_on_the_ict_head() {
    let verdict = verdict("rigs/ict.toml".into());
    print!("check: {verdict}");
    let report = &verdict.reports()[0];
    assert!(!report.has_errors() && !report.has_warnings() && !verdict.to_string().contains("skipped"));
}

/// Whole figures on one topology, with coarser lips and lids than ICT's, and gums that hold both rows of teeth.
const MAKEHUMAN: &str = r#"
preset = "osipa"

[parts]
skin = { name = "body" }
eyes = { name = "eyes" }
teeth = { name = "teeth" }
tongue = { name = "tongue" }
follower = { name = ["eyelashes", "eyebrows"] }

[landmarks]
eye_inner_left = { vertex = 7463 }
eye_outer_left = { vertex = 8405 }
lid_upper_left = { vertex = 8426 }
lid_lower_left = { vertex = 8412 }
mouth_corner_left = { vertex = 11298 }
lip_upper = { vertex = 474 }
lip_lower = { vertex = 523 }
chin = { vertex = 5671 }
jaw_hinge = { vertex = 13344 }
"#;

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn one_rig_shows_no_clash_on_three_figures_of_another_topology() {
    let desk = Desk(TempDir::new().unwrap());
    fs::write(desk.path("rig.toml"), MAKEHUMAN).unwrap();
    for figure in ["woman", "old-man", "child"] {
        let input = rigsmith::Input::new(desk.path("rig.toml")).mesh(data(&format!("heads/makehuman/{figure}.glb")));
        let verdict = rigsmith::check(&[input], &Default::default()).unwrap().value;
        print!("check: {figure}: {verdict}");
        assert!(!verdict.reports()[0].has_errors() && !verdict.to_string().contains("skipped"));
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_faults_of_the_scanned_shapes_are_found() {
    let file = toml::Value::from(data("heads/ict/scanned-shapes.glb").to_str().unwrap());
    let targets =
        [("blinkLeft", "eyeBlink_L"), ("lookDown", "eyeLookDown_L"), ("open", "jawOpen"), ("close", "mouthClose")];
    let shapes =
        targets.map(|(name, to)| format!("[shapes.{name}]\nsculpt = {{ file = {file}, target = \"{to}\" }}\n"));
    let desk = Desk::on("ict", &(shapes.concat() + "[limits]\nclose = { at_most = \"open\" }\n"));
    let json = verdict(desk.path("rig.toml").into()).tell(rigsmith::ReportFormat::Json);
    let report: Value = serde_json::from_str(&json).unwrap();

    // Other methods give 4.3 mm, 3.8 mm and 5%: docs/check.md says how they differ.
    for (rule, controls, severity, values) in [
        ("lips-cross", &["open", "close"][..], "warning", 4.3..5.5),
        ("lids-cross", &["blinkLeft", "lookDown"], "warning", 2.5..3.8),
        ("blink-open", &["blinkLeft"], "error", 5.0..8.0),
    ] {
        let found = finding(&report, rule, controls);
        println!("check: scanned shapes: {} in {}", found["message"], found["pose"]);
        assert_fault(found, severity, values);
    }
    // Thousands of triangles intersect at rest, and none of that is a fault.
    assert!(list(&report["findings"]).iter().all(|finding| finding["pose"] != serde_json::json!({})), "{report:#}");
}

//! Each rule against a planted defect, and against what only looks like one.

use super::*;

fn skipped_contact_rules(report: &Value) -> Vec<&str> {
    let manual = include_str!("../../docs/rules/contact.md");
    let skipped = list(&report["skipped"]).iter().map(|skip| skip["rule"].as_str().unwrap());
    skipped.filter(|rule| manual.contains(&format!("## `{rule}`"))).collect()
}

#[test]
fn the_rig_without_defects_is_clean_under_every_rule() {
    let report = check(BLINK);
    assert_clean(&report);
    assert_eq!(skipped_contact_rules(&report), ["lip-seal"]);
}

#[test]
fn lips_that_sink_in_unseen_are_a_warning() {
    assert_fault(finding(&check(BITE), "lips-cross", &["bite"]), "warning", 2.0..3.5);
}

#[test]
fn a_lip_that_passes_right_through_the_other_is_an_error() {
    let report = check(&BITE.replace("[0, 0.05, 0], reach = 0.4", "[0, 0.3, 0], reach = 0.6"));
    assert_fault(finding(&report, "lips-cross", &["bite"]), "error", 3.0..25.0);
}

#[test]
fn a_lid_that_overshoots_is_a_warning_and_one_that_reaches_the_cheek_an_error() {
    let lid = |share: f32| {
        let steps = format!("[{{ lids = {{ upper = {share} }} }}]");
        check(&format!("[shapes.droop]\nin_betweens = [0.25, 0.5, 0.75]\nsteps = {steps}"))
    };
    assert_clean(&lid(0.9));
    assert_fault(finding(&lid(1.06), "lids-cross", &["droop"]), "warning", 0.5..1.5);
    assert_fault(finding(&lid(1.7), "lids-cross", &["droop"]), "error", 6.0..15.0);
}

#[test]
fn teeth_through_the_lips_are_an_error() {
    let report = check(SNARL);
    let found = finding(&report, "teeth-through-skin", &["snarl"]);
    // The shape takes the lips back by 19 mm.
    assert_fault(found, "error", 1.0..19.0);
    assert!(found["message"].as_str().unwrap().contains("teeth come"), "{found:#}");
}

#[test]
fn teeth_in_an_open_mouth_or_in_the_lining_of_the_lips_are_no_fault() {
    assert_clean(&check(
        r#"
        [shapes.bare]
        steps = [{ move = { at = "lip_upper", lip = "upper", by = [0, 0.1, 0], reach = 0.5 } }]
        [shapes.buck]
        steps = [{ move = { part = "teeth_upper", by = [0, 0, 0.05] } }]
        "#,
    ));
}

#[test]
fn teeth_that_are_out_at_rest_are_told_once() {
    let desk = Desk::new("open = { degrees = 1, slide = 0 }");
    desk.edit_glb("ada.glb", "ada.glb", |json| {
        let mut nodes = json["nodes"].as_array_mut().unwrap().iter_mut();
        nodes.find(|node| node["name"] == "teeth_upper").unwrap()["translation"] = [0.0, 0.0, 0.013].into();
    });
    let report = desk.json("rig.toml");
    assert_fault(finding(&report, "teeth-through-skin", &[]), "error", 1.0..10.0);
    let is_of_teeth = |finding: &&Value| finding["rule"] == "teeth-through-skin";
    assert_eq!(list(&report["findings"]).iter().filter(is_of_teeth).count(), 1, "{report:#}");
}

#[test]
fn an_eyeball_through_its_lids_is_an_error_on_that_side_only() {
    let report = check("[shapes.pop]\nsteps = [{ move = { part = \"eye_left\", by = [0, 0, 0.08] } }]");
    assert_fault(finding(&report, "eyeball-through-skin", &["pop"]), "error", 1.0..5.1);
    assert!(list(&report["findings"]).iter().all(|f| f["message"].as_str().unwrap().contains("left")), "{report:#}");
}

#[test]
fn a_blink_that_stops_short_is_an_error() {
    let report = check(&BLINK.replace("close_lids = {}", "lids = { upper = 0.8 }"));
    for blink in ["blinkLeft", "blinkRight"] {
        assert_fault(finding(&report, "blink-open", &[blink]), "error", 10.0..30.0);
    }
}

#[test]
fn a_blink_that_another_control_opens_is_an_error_until_a_limit_fades_that() {
    let rig = format!("{BLINK}[shapes.stare]\nsteps = [{{ lids = {{ upper = -0.2 }} }}]\n");
    assert_fault(finding(&check(&rig), "blink-open", &["blinkLeft", "stare"]), "error", 10.0..40.0);
    let cured = check(&format!("{rig}[limits]\nstare = {{ faded_by = \"blink\" }}"));
    assert!(list(&cured["findings"]).iter().all(|finding| finding["rule"] != "blink-open"), "{cured:#}");
}

#[test]
fn a_rule_without_its_anatomy_is_skipped_and_says_why() {
    let desk = Desk::new("");
    let mut rig: toml::Table = fs::read_to_string(desk.path("rig.toml")).unwrap().parse().unwrap();
    let parts = rig["parts"].as_table_mut().unwrap();
    parts.retain(|role, _| !role.starts_with("teeth") && role != "tongue");
    parts["rigid"]["name"].as_array_mut().unwrap().extend(["teeth_upper", "teeth_lower", "tongue"].map(Into::into));
    fs::write(desk.path("rig.toml"), rig.to_string()).unwrap();

    let report = desk.json("rig.toml");
    assert_eq!(skipped_contact_rules(&report), ["teeth-through-skin", "blink-open", "lip-seal"]);
    let text = desk.run("check rig.toml").stdout;
    assert!(text.contains("skipped[blink-open]: the rig has no blink") && text.contains("rules skipped"), "{text}");
}

#[test]
fn skin_that_doubles_back_is_an_error_and_skin_that_only_gathers_is_none() {
    let gather = |reach: f32| {
        check(&format!(
            "[shapes.gather]\nsteps = [{{ move = {{ at = \"chin\", by = [0.25, 0, 0], reach = {reach} }} }}]"
        ))
    };
    assert_fault(finding(&gather(0.2), "skin-folds", &["gather"]), "error", 2.0..20.0);
    assert!(!has_rule(&gather(1.0), "skin-folds"));
}

#[test]
fn a_lining_that_comes_out_through_the_skin_is_an_error() {
    let dent = |by: f32| {
        let step =
            format!("at = \"lip_lower\", offset = [0, -0.2, 0.02], by = [0, 0, {by}], reach = [0.3, 0.15, 0.12]");
        check(&format!("[shapes.dent]\nsteps = [{{ move = {{ {step} }} }}]"))
    };
    assert_fault(finding(&dent(-0.25), "skin-through-skin", &["dent"]), "error", 0.5..12.0);
    assert!(!has_rule(&dent(-0.03), "skin-through-skin"));
}

#[test]
fn a_mouth_that_does_not_close_over_an_open_jaw_is_an_error() {
    let close = |gain: f32| {
        let shape = format!("on = {{ jawOpen = 1 }}\ngain = {gain}\nsteps = [{{ seal = {{}} }}]");
        check(&format!("[shapes.mouthClose]\n{shape}\n[limits]\nmouthClose = {{ at_most = \"jawOpen\" }}"))
    };
    assert_fault(finding(&close(0.85), "lip-seal", &["jawOpen", "mouthClose"]), "error", 2.0..8.0);
    assert!(!has_rule(&close(1.0), "lip-seal"));
}

#[test]
fn a_tongue_between_the_lips_is_no_fault_and_one_through_the_chin_is() {
    let out = |by: f32| format!("steps = [{{ tongue = {{ to = \"lips\", offset = [0, 0, {by}] }} }}]");
    let level = format!("[shapes.out]\n{}\nin_betweens = [{{ at = 0.6, {} }}]", out(0.3), out(0.02));
    assert!(!has_rule(&check(&level), "teeth-through-skin"));
    let report = check("[shapes.out]\nsteps = [{ move = { part = \"tongue\", by = [0, -0.3, 0.5] } }]");
    assert!(finding(&report, "teeth-through-skin", &["out"])["message"].as_str().unwrap().contains("tongue"));
}

//! Faults that only a search finds, and how they are merged.

use super::*;

/// Each sinks the lips less than the limit into each other, and both together more.
const HALVES: &str = r#"
[shapes.down]
steps = [{ move = { at = "lip_upper", lip = "upper", by = [0, -0.014, 0], reach = 0.4 } }]
[shapes.up]
steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, 0.014, 0], reach = 0.4 } }]
"#;

#[test]
fn a_fault_only_in_mid_travel_is_found_at_its_in_between() {
    let report = check(
        r#"
        [shapes.mumble]
        steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, -0.02, 0], reach = 0.4 } }]
        in_betweens = [
          0.45,
          { at = 0.47, steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, 0.05, 0], reach = 0.4 } }] },
          0.49,
        ]
        "#,
    );
    assert_eq!(finding(&report, "lips-cross", &["mumble"])["pose"]["mumble"], 0.47);
}

#[test]
fn a_blink_that_cuts_through_the_eyeball_halfway_is_found() {
    let sunk = r#"[{ at = 0.5, steps = [
      { lids = { upper = 0.45 } },
      { move = { at = "lid_upper", by = [0, 0, -0.06], reach = 0.3 } },
    ] }]"#;
    let report = check(&BLINK.replace("[0.33, 0.67]", sunk));
    let found = finding(&report, "eyeball-through-skin", &["blinkLeft"]);
    let [onset, worst] = ["first_seen", "pose"].map(|key| number(&found[key]["blinkLeft"]));
    assert!(0.0 < onset && onset < worst && (0.4..0.6).contains(&worst), "{found:#}");
    assert!(list(&report["findings"]).iter().all(|finding| finding["rule"] != "blink-open"), "{report:#}");
}

#[test]
fn a_fault_only_in_a_pair_is_found_and_a_limit_cures_it() {
    let report = check(HALVES);
    assert_fault(finding(&report, "lips-cross", &["down", "up"]), "warning", 1.0..2.0);
    assert!(list(&report["findings"]).iter().all(|f| f["pose"].as_object().unwrap().len() == 2), "{report:#}");
    let cured = check(&format!("{HALVES}[limits]\nup = {{ faded_by = \"down\" }}"));
    assert!(list(&cured["findings"]).iter().all(|f| f["pose"]["up"].is_null() || f["pose"]["down"].is_null()));
}

#[test]
fn a_fault_only_in_the_middle_of_a_pair_is_found() {
    let bump = |name: &str, lip: &str, by: f32| {
        let steps =
            |by| format!("[{{ move = {{ at = \"lip_{lip}\", lip = \"{lip}\", by = [0, {by}, 0], reach = 0.4 }} }}]");
        format!("[shapes.{name}]\nsteps = {}\nin_betweens = [{{ at = 0.5, steps = {} }}]\n", steps(-by), steps(by))
    };
    let report = check(&(bump("down", "upper", -0.014) + &bump("up", "lower", 0.014)));
    assert_eq!(finding(&report, "lips-cross", &["down", "up"])["pose"], serde_json::json!({ "down": 0.5, "up": 0.5 }));
}

#[test]
fn a_corrective_that_a_bone_fires_is_reached_from_the_gaze() {
    let droop = "[correctives.droop]\nwhen = { look_down = \"100%\" }\nsteps = [{ lids = { upper = 1.2 } }]";
    assert_eq!(finding(&check(droop), "lids-cross", &["gaze.y"])["pose"]["gaze.y"], -1.0);
}

#[test]
fn a_control_that_fails_alone_is_one_finding_for_its_sides_pairs_and_poses() {
    let bite = BITE.replace("steps", "split = \"sides\"\nsteps");
    let report = check(&format!("{bite}[poses]\ncross = {{ bite = 0.8, jawSide = 0.5 }}"));
    finding(&report, "lips-cross", &["bite"]);
    assert_eq!(list(&report["findings"]).len(), 1, "{report:#}");
}

#[test]
fn a_named_pose_is_cut_down_to_the_controls_at_fault() {
    let third = |name: &str| BITE.replace("bite", name).replace("0.05", "0.007");
    let pose = "[poses]\ngrim = { a = 1, b = 1, c = 1, blink = 0.5 }";
    let report = check(&format!("{}{}{}{BLINK}{pose}", third("a"), third("b"), third("c")));
    assert_eq!(finding(&report, "lips-cross", &["a", "b", "c"])["named_pose"], "grim");
}

#[test]
fn a_built_glb_gives_the_same_report_on_any_number_of_threads() {
    let desk = Desk::new(&format!("{BLINK}{BITE}{SNARL}"));
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    let report = desk.run("check rig.toml --format json").stdout;
    assert!(report.contains("lips-cross"), "{report}");
    for threads in ["1", "5"] {
        let output = desk.command("check built.glb --format json").env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), report);
    }
}

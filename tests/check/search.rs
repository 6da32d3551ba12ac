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

/// Controls `c0`, `c1` and so on, each of which takes the lower lip up by its share of `by`.
fn shares_of_a_bite(count: usize, by: f32) -> String {
    let share = (by / count as f32).to_string();
    (0..count).map(|i| BITE.replace("bite", &format!("c{i}")).replace("0.05", &share)).collect()
}

const LIPS_ONLY: &str = "[check.rules]\nteeth-through-skin = 'off'\nskin-through-skin = 'off'\nskin-folds = 'off'\n";

/// Controls that only part the lips, among which a mix has to be found.
fn decoys(count: usize) -> String {
    (0..count).map(|i| BITE.replace("bite", &format!("d{i}")).replace("0.05", "-0.01")).collect()
}

#[test]
fn a_fault_only_in_three_or_in_four_controls_is_found_among_thousands_of_mixes() {
    for controls in [&["c0", "c1", "c2"][..], &["c0", "c1", "c2", "c3"]] {
        let report = check(&(decoys(16) + &shares_of_a_bite(controls.len(), 0.021) + LIPS_ONLY));
        let found = finding(&report, "lips-cross", controls);
        assert!(found["pose"].as_object().unwrap().values().all(|value| value == 1.0), "{found:#}");
        assert!(number(&found["first_seen"]["c0"]) > 0.7, "{found:#}");
        assert!(number(&report["coverage"]["mixes"]) > 1000.0, "{}", report["coverage"]);
    }
}

#[test]
fn a_fault_only_between_weights_of_three_and_six_tenths_is_found() {
    let step = |by: f32| {
        format!("steps = [{{ move = {{ at = \"lip_lower\", lip = \"lower\", by = [0, {by}, 0], reach = 0.4 }} }}]")
    };
    let desk = Desk::new(&format!(
        "[shapes.mumble]\n{}\nin_betweens = [0.3, {{ at = 0.45, {} }}, 0.6]\n",
        step(-0.01),
        step(0.05)
    ));
    let report = desk.json("rig.toml");
    let found = finding(&report, "lips-cross", &["mumble"]);
    assert!((0.3..0.45).contains(&number(&found["first_seen"]["mumble"])) && found["pose"]["mumble"] == 0.45);

    fs::write(desk.path("outside.csv"), "mumble\n0.1\n0.2\n0.3\n0.6\n0.8\n1\n").unwrap();
    assert_eq!(desk.json("rig.toml --take outside.csv")["take"]["faulty"], 0);
}

#[test]
fn a_fault_only_on_the_way_between_two_poses_is_found() {
    // Each of five is in the way only at half its travel, which no mix of four and neither pose has.
    let step = |by: f32| {
        format!("steps = [{{ move = {{ at = \"lip_lower\", lip = \"lower\", by = [0, {by}, 0], reach = 0.4 }} }}]")
    };
    let shape = |i| format!("[shapes.c{i}]\n{}\nin_betweens = [{{ at = 0.5, {} }}]\n", step(-0.001), step(0.0039));
    let poses = "[poses]\none = { c0 = 1, c1 = 1 }\nother = { c2 = 1, c3 = 1, c4 = 1 }";
    let report = check(&((0..5).map(shape).collect::<String>() + poses));
    let found = finding(&report, "lips-cross", &["c0", "c1", "c2", "c3", "c4"]);
    assert_eq!(found["between"], serde_json::json!(["one", "other"]));
}

#[test]
fn the_frames_of_a_take_go_to_the_finding_that_explains_them_or_make_their_own() {
    let desk = Desk::new(&(shares_of_a_bite(6, 0.02) + SNARL));
    let rows = ["0,0,0,0,0,0,0", "1,1,1,1,1,1,0", "1,1,1,1,1,1,0", "0,0,0,0,0,0,0", "0,0,0,0,0,0.2,0.9"];
    fs::write(desk.path("take.csv"), format!("c0,c1,c2,c3,c4,c5,Snarl\n{}\n", rows.join("\n"))).unwrap();
    let report = desk.json("rig.toml --take take.csv");
    assert_eq!(report["take"], serde_json::json!({ "frames": 5, "faulty": 3, "with_errors": 1 }));
    let with_frames = |rule: &str, frames: &[usize]| {
        let mut findings = list(&report["findings"]).iter();
        findings.find(|f| f["rule"] == rule && f["frames"] == serde_json::json!(frames))
    };
    assert!(with_frames("lips-cross", &[1, 2]).is_some_and(|found| found["pose"]["snarl"].is_null()), "{report:#}");
    assert_eq!(with_frames("teeth-through-skin", &[4]).unwrap()["pose"].as_object().unwrap().len(), 1);
}

#[test]
fn a_foreign_model_is_held_to_the_conventions_of_its_names() {
    let shapes = r#"
        [shapes.mouthClose]
        on = { jawOpen = 1 }
        steps = [{ seal = {} }, { part_lips = {} }]
        [shapes.eyeLookUp_L]
        steps = [{ lids = { lower = 0.6 } }]
        [shapes.eyeLookDown_L]
        steps = [{ lids = { upper = 0.6 } }]
        [limits]
        mouthClose = { at_most = "jawOpen" }
    "#;
    let desk = Desk::new(shapes);
    assert_eq!(desk.run("build rig.toml --profile morphs -o built.glb").code, 0);
    let strip = |json: &mut Value| {
        json.as_object_mut().unwrap().remove("extras");
        json["asset"].as_object_mut().unwrap().remove("extras");
    };
    desk.edit_glb("built.glb", "arkit.glb", strip);
    desk.edit_glb("arkit.glb", "other.glb", |json| {
        *json =
            serde_json::from_str(&json.to_string().replace("mouthClose", "chew").replace("eyeLook", "lid")).unwrap();
    });
    let other = desk.json("other.glb");
    finding(&other, "lips-cross", &["chew"]);
    finding(&other, "lids-cross", &["lidUp_L", "lidDown_L"]);
    for found in list(&desk.json("arkit.glb")["findings"]) {
        let at = |name: &str| found["pose"][name].as_f64().unwrap_or(0.0);
        assert!(at("mouthClose") <= at("jawOpen") && at("eyeLookUp_L") * at("eyeLookDown_L") == 0.0, "{found:#}");
    }
}

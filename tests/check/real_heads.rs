//! The presets on real heads, and the faults that models rigged elsewhere are known to have.

use rigsmith::{CheckOptions, Input, Profile, ReportFormat};

use super::data::data;
use super::*;

const HEADS: [&str; 8] = [
    "ict/neutral.glb",
    "ict/cast/identity-1.glb",
    "ict/cast/identity-2.glb",
    "ict/cast/identity-3.glb",
    "ict/cast/identity-4.glb",
    "makehuman/woman.glb",
    "makehuman/old-man.glb",
    "makehuman/child.glb",
];

/// The report as JSON, and as text.
fn report(input: Input, with_take: bool) -> (Value, String) {
    let mut options = CheckOptions::default();
    options.take = with_take.then(|| data("takes/live-link-face.csv"));
    let verdict = rigsmith::check(&[input], &options).unwrap().value;
    (serde_json::from_str(&verdict.tell(ReportFormat::Json)).unwrap(), verdict.to_string())
}

fn model(path: &str) -> Input {
    Input::new(data(&format!("heads/{path}")))
}

fn errors(report: &Value) -> Vec<String> {
    let errors = list(&report["findings"]).iter().filter(|finding| finding["severity"] == "error");
    errors.map(|error| format!("{} in {}", error["message"], error["pose"])).collect()
}

/// The summary has the size of a finding, and its controls on that line or the next.
#[track_caller]
fn assert_told(text: &str, finding: &Value) {
    // The JSON has two decimals, so a 5 in the second may have been rounded either way.
    let sizes = [-0.004, 0.004].map(|by| format!("{:.1}", number(&finding["value"]) + by));
    let lines = Vec::from_iter(text.lines());
    let controls = || finding["pose"].as_object().unwrap().keys();
    let tells = |two: &[&str]| {
        sizes.iter().any(|size| two[0].contains(size)) && controls().all(|name| two.concat().contains(name.as_str()))
    };
    assert!(lines.windows(2).any(tells), "{finding}: {text}");
}

/// Tries the `usual` heads, or all eleven if `RIGSMITH_TEST_ALL` is set.
fn assert_no_errors(preset: &str, usual: [&str; 2]) {
    let samples = ["ada", "bruno", "cleo"].map(|name| (name, Input::new(format!("rigs/{name}.glb"))));
    let mut failed = Vec::new();
    let heads = samples.into_iter().chain(HEADS.map(|path| (path, model(path))));
    for (name, input) in heads.filter(|(name, _)| is_thorough() || usual.contains(name)) {
        let (report, _) = report(input.preset(preset).profile(Profile::Hybrid), false);
        let findings = list(&report["findings"]);
        let deepest = findings.iter().map(|finding| number(&finding["value"])).fold(0.0, f64::max);
        println!(
            "check: {preset}, {name}: {} poses, {} findings up to {deepest}",
            report["poses_checked"],
            findings.len()
        );
        assert!(list(&report["waived"]).is_empty() && !has_rule(&report, "lip-seal"), "{report:#}");
        let is_there = ["lips-cross", "lids-cross", "teeth-through-skin", "eyeball-through-skin", "skin-folds"];
        assert!(list(&report["skipped"]).iter().all(|skip| is_there.iter().all(|&rule| skip["rule"] != rule)));
        failed.extend(errors(&report).into_iter().map(|error| format!("{name}: {error}")));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn osipa_has_no_errors_on_real_heads() {
    assert_no_errors("osipa", [HEADS[0], HEADS[6]]);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn arkit_has_no_errors_on_real_heads() {
    assert_no_errors("arkit", ["bruno", HEADS[7]]);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn visemes_has_no_errors_on_real_heads() {
    assert_no_errors("visemes", [HEADS[4], HEADS[5]]);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_faults_of_the_scans_are_found_and_arkit_plays_a_take_better() {
    let (scans, text) = report(model("ict/scanned-shapes.glb"), true);
    // Other methods give 4.3 mm, 3.8 mm and 5%.
    for (rule, controls, severity, values) in [
        ("lips-cross", &["jawOpen", "mouthClose"][..], "warning", 4.3..5.5),
        ("lids-cross", &["eyeBlink_L", "eyeLookDown_L"], "warning", 2.5..3.8),
        ("blink-open", &["eyeBlink_L"], "error", 5.0..8.0),
    ] {
        let found = finding(&scans, rule, controls);
        println!("check: scans: {} in {}", found["message"], found["pose"]);
        assert_fault(found, severity, values);
        assert_told(&text, found);
    }
    assert!(text.contains("[gaze-still]") && text.contains("[cuts-arc]") && text.lines().count() <= 110, "{text}");
    // Thousands of triangles intersect at rest, and none of that is a fault.
    let is_at_rest = |finding: &&Value| finding["pose"] == serde_json::json!({});
    assert!(list(&scans["findings"]).iter().filter(is_at_rest).all(|finding| finding["rule"] == "shape-missing"));
    println!(
        "check: scans: {} findings, {} lines, {}",
        list(&scans["findings"]).len(),
        text.lines().count(),
        scans["coverage"]
    );

    let [hybrid, morphs] =
        [Profile::Hybrid, Profile::Morphs].map(|own| report(model(HEADS[0]).preset("arkit").profile(own), true).0);
    println!("check: the take: scans {}, hybrid {}, morphs {}", scans["take"], hybrid["take"], morphs["take"]);
    assert!(errors(&hybrid).is_empty() && hybrid["take"]["with_errors"] == 0, "{:#?}", errors(&hybrid));
    let [ours, theirs] = [&morphs, &scans].map(|report| number(&report["take"]["faulty"]));
    assert!(2.0 * ours <= theirs && theirs > 0.0);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn makehumans_gums_come_through_its_chin() {
    let (report, text) = report(model("makehuman/arkit-shapes.glb"), false);
    let found = finding(&report, "teeth-through-skin", &["jawOpen"]);
    println!("check: MakeHuman's shapes: {} in {}", found["message"], found["pose"]);
    assert_told(&text, found);
    assert!(found["severity"] == "error" && text.contains("[teeth-deform]"), "{text}");
}

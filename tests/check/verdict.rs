//! Waivers, exit codes, the forms of the report, and inputs that cannot be checked.

use gltf::Glb;
use serde_json::json;

use super::*;

fn allowing(rule: &str, with: &str) -> String {
    format!("[check]\nallow = [{{ rule = \"{rule}\", with = {with}, why = \"fangs\" }}]\n")
}

#[test]
fn a_waiver_covers_its_rule_in_poses_that_use_all_of_its_names() {
    let rig = format!("{SNARL}[controls]\ngrr = {{ slider = \"snarl\", split = \"sides\" }}\n");
    let teeth = |report: &Value, key: &str| list(&report[key]).iter().any(|f| f["rule"] == "teeth-through-skin");
    for (rule, with, is_waived) in [
        ("teeth-through-skin", r#""snarl""#, true),
        ("teeth-through-skin", r#""grr""#, true),
        ("teeth-through-skin", r#"["snarl", "jawOpen"]"#, false),
        ("lids-cross", r#""snarl""#, false),
    ] {
        let report = Desk::with_rules(&["teeth-through-skin"], &(rig.clone() + &allowing(rule, with))).json("rig.toml");
        assert_eq!(teeth(&report, "findings"), !is_waived, "{rule} with {with}: {report:#}");
        assert!(!is_waived || (teeth(&report, "waived") && report["waived"][0]["why"] == "fangs"), "{report:#}");
    }
}

#[test]
fn a_waived_finding_is_counted_and_does_not_fail() {
    let run = Desk::with_rules(&["lips-cross"], &format!("{BITE}{}", allowing("lips-cross", "\"bite\"")))
        .run("check rig.toml --strict");
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert!(run.stdout.contains("waived[lips-cross]: 1 finding: fangs") && run.stdout.contains(", 1 waived"));
}

#[test]
fn an_unknown_rule_is_told_at_its_place_with_the_other_mistakes() {
    let run = Desk::new(&allowing("lip-cross", "\"jawOpne\"")).run("check rig.toml");
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    for part in ["no rule is named `lip-cross`", "rig.toml:", "did you mean `lips-cross`?", "did you mean `jawOpen`?"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
}

#[test]
fn an_error_exits_with_1_and_a_warning_only_if_strict() {
    for (rig, codes) in [("", [0, 0]), (BITE, [0, 1]), (SNARL, [1, 1])] {
        let desk = Desk::with_rules(&["lips-cross", "teeth-through-skin"], rig);
        assert_eq!(["check rig.toml", "check rig.toml --strict"].map(|line| desk.run(line).code), codes, "{rig}");
    }
    assert_eq!(Desk::new("").run("check missing.toml").code, 2);
}

#[test]
fn the_text_has_the_fault_its_pose_and_its_onset() {
    let text = Desk::with_rules(&["lips-cross"], BITE).run("check rig.toml").stdout;
    let starts = ["warning[lips-cross]: the lips sink ", "   = pose: bite=1, first seen at 0.", "   = help: "];
    assert!(text.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{text}");
    assert!(text.lines().last().unwrap().starts_with("rig.toml: 0 errors and 1 warning in "), "{text}");
}

#[test]
fn several_inputs_share_the_keys_and_each_finding_names_its_own() {
    let desk = Desk::with_rules(&["lips-cross"], BITE);
    let alone = desk.json("rig.toml");
    let mut expected = alone["findings"][0].clone();
    assert_eq!((&expected["limit"], &expected["unit"], &expected["input"]), (&json!(1.0), &json!("mm"), &Value::Null));

    fs::copy(desk.path("rig.toml"), desk.path("twin.toml")).unwrap();
    let run = desk.run("check rig.toml twin.toml --format json -o out/check.json --strict");
    assert_eq!((run.code, run.stdout.as_str()), (1, "wrote out/check.json\n"));
    let both: Value = serde_json::from_slice(&fs::read(desk.path("out/check.json")).unwrap()).unwrap();
    assert_eq!(number(&both["poses_checked"]), 2.0 * number(&alone["poses_checked"]));
    expected["input"] = "twin.toml".into();
    assert_eq!(both["findings"][1], expected);
    assert_eq!(desk.run("check rig.toml -o rig.toml").code, 2);
}

#[test]
fn a_model_with_no_anatomy_is_not_passed_silently() {
    let desk = Desk::new("");
    let run = desk.run("check ada.glb");
    assert!(run.code == 0 && run.stdout.ends_with("ada.glb: NOTHING WAS CHECKED\n"), "{}", run.stdout);
    assert_eq!(desk.run("check ada.glb --strict").code, 1);
    let report = desk.json("ada.glb");
    assert_eq!((number(&report["poses_checked"]), list(&report["rules"]).len()), (0.0, 0));
    assert!(list(&report["skipped"]).iter().any(|skip| skip["rule"] == "lips-cross"), "{report:#}");
}

#[test]
fn damaged_anatomy_in_a_built_glb_never_panics() {
    let desk = Desk::new(BLINK);
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    let bytes = fs::read(desk.path("built.glb")).unwrap();
    let sound: Value = serde_json::from_slice(&Glb::from_slice(&bytes).unwrap().json).unwrap();
    let face = &sound["extras"]["rigsmith"]["face"];
    let vertices: f64 = list(&face["parts"]).iter().map(|run| number(&run[1])).sum();
    let damages = [
        ("/face/lips", Value::Null),
        ("/face/lips/upper", json!([0, 0])),
        ("/face/lips/lower", json!([7, 7, 7])),
        ("/face/lips/upper", face["lips"]["lower"].clone()),
        ("/face/eyes/0/lids", face["lips"].clone()),
        ("/face/eyes/0/radius", json!(3e38)),
        ("/face/eyes/0/radius", json!(1e-38)),
        ("/face/eyes/0/centre", json!([1e9, 0, 0])),
        ("/face/parts", json!([["skin", vertices as u64]])),
        ("/face/parts", json!([["tongue", vertices as u64]])),
        ("/logic/motions/0/shift", json!([1e9, -1e9, 1e9])),
        ("/logic/motions/0/turn", json!([1e9, 0, 0])),
        ("/logic/groups/blink", json!([])),
    ];
    for (place, value) in damages {
        desk.edit_glb("built.glb", "damaged.glb", |json| {
            *json["extras"]["rigsmith"].pointer_mut(place).unwrap() = value
        });
        let run = desk.run("check damaged.glb");
        assert!(run.code <= 1, "{place}: {}", run.stderr);
    }
}

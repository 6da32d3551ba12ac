//! What a rig, a preset or `--config` says of the rules; waivers that go stale; and the baseline.

use serde_json::json;

use super::*;

/// A second way for the lips to cross, which needs no other control.
pub(super) const NIP: &str = r#"
[shapes.nip]
steps = [{ move = { at = "lip_upper", lip = "upper", by = [0, -0.05, 0], reach = 0.4 } }]
"#;

impl Desk {
    /// The sample head with `text`, and with every rule off but those that it or `on` names. That makes a check quick.
    pub(super) fn with_rules(on: &[&str], text: &str) -> Self {
        let desk = Self::new(text);
        let off = rule_names().into_iter().filter(|rule| !on.contains(&rule.as_str()));
        desk.put("quiet.toml", &off.fold("[check.rules]\n".to_owned(), |text, rule| format!("{text}{rule} = 'off'\n")));
        desk.put("rig.toml", &format!("preset = ['quiet.toml']\n{}", desk.get("rig.toml")));
        desk
    }

    pub(super) fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(super) fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub(super) fn change(&self, name: &str, from: &str, to: &str) {
        assert!(self.get(name).contains(from), "{from}");
        self.put(name, &self.get(name).replace(from, to));
    }

    /// The number of the line that has `text`.
    #[track_caller]
    pub(super) fn line(&self, name: &str, text: &str) -> usize {
        self.get(name).lines().position(|line| line.contains(text)).unwrap() + 1
    }

    /// A copy of `rig.toml` as another tool would have made it.
    pub(super) fn export(&self, name: &str) {
        assert_eq!(self.run("build rig.toml --profile morphs -o built.glb").code, 0);
        self.edit_glb("built.glb", name, |json| json["extras"] = json!({}));
    }

    #[track_caller]
    pub(super) fn expect(&self, line: &str, code: i32, parts: &[&str]) {
        let run = self.run(line);
        let said = run.stdout + &run.stderr;
        assert!(run.code == code && parts.iter().all(|part| said.contains(part)), "{line}: {}\n{said}", run.code);
    }
}

/// As `explain` lists them.
pub(super) fn rule_names() -> Vec<String> {
    let table = rigsmith::explain(None).unwrap();
    table
        .lines()
        .skip(1)
        .take_while(|line| !line.is_empty())
        .map(|line| line.split(' ').next().unwrap().into())
        .collect()
}

fn lips(text: &str) -> Desk {
    Desk::with_rules(&["lips-cross"], text)
}

#[test]
fn a_rule_takes_its_limit_and_its_severity_from_the_rig() {
    let told = |setting: &str| lips(&format!("{BITE}[check.rules]\nlips-cross = {setting}")).json("rig.toml");
    let strict = told("{ limit = 0.5, severity = 'error' }");
    let bite = finding(&strict, "lips-cross", &["bite"]);
    assert_eq!((&bite["limit"], &bite["severity"]), (&json!(0.5), &json!("error")));
    assert_clean(&told("20"));
}

#[test]
fn a_rule_that_is_off_is_said_to_be() {
    let desk = Desk::with_rules(&["lips-cross", "lids-cross"], &format!("{BITE}[check.rules]\nlips-cross = 'off'"));
    desk.expect("check rig.toml --strict", 0, &["off[lips-cross, ", " rules off"]);
    let report = desk.json("rig.toml");
    assert_eq!((&report["off"][0]["rule"], &report["rules"]), (&json!("lips-cross"), &json!(["lids-cross"])));
}

#[test]
fn settings_lie_over_each_other_key_by_key_and_travel_in_the_glb() {
    let desk = lips(&format!("{BITE}[check.rules]\nlips-cross = 0.75"));
    desk.put("quiet.toml", &(desk.get("quiet.toml") + "lips-cross = 'error'\n"));
    desk.put("ci.toml", "check.rules.lips-cross.limit = 0.6");
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    for (input, limit) in [("rig.toml", 0.75), ("built.glb", 0.75), ("built.glb --config ci.toml", 0.6)] {
        let report = desk.json(input);
        let bite = finding(&report, "lips-cross", &["bite"]);
        assert_eq!((&bite["limit"], &bite["severity"]), (&json!(limit), &json!("error")), "{input}");
    }
    desk.change("rig.toml", "lips-cross = 0.75", "lips-cross = false");
    desk.expect("check rig.toml", 0, &["warning[lips-cross]", "(limit 1)"]);

    desk.edit_glb("built.glb", "damaged.glb", |json| {
        json["extras"]["rigsmith"]["logic"]["check"]["rules"]["lips-cross"]["limit"] = json!(-1)
    });
    desk.expect("check damaged.glb", 2, &["the limit of rule `lips-cross` is -1"]);
}

#[test]
fn a_wrong_setting_is_told_at_its_place() {
    let desk = Desk::new("");
    let rig = desk.get("rig.toml");
    for (text, parts) in [
        ("rules.lip-cross = 'off'", ["no rule is named `lip-cross`", "did you mean `lips-cross`?"]),
        ("rules.lips-cross = 'eror'", ["cannot be `eror`", "did you mean `error`?"]),
        ("rules.lips-cross = nan", ["cannot be nan", "finite"]),
        ("rules.lips-cross = { limit = -1 }", ["cannot be -1", "from 0 up"]),
        ("rules.lips-cross = 0", ["cannot be 0", "above 0"]),
        ("rules.lips-cross = false", ["must be a severity", "\"off\""]),
        ("rules.lips-cross = { limt = 2 }", ["unknown key `limt`", "did you mean `limit`?"]),
        ("rules = 'off'", ["`rules` must be a table", "lips-cross"]),
        ("allow = [{ rule = 'lips-cross' }]", ["needs `why`", "fangs"]),
        ("blink = 'jawOpne'", ["no control is named `jawOpne`", "did you mean `jawOpen`?"]),
    ] {
        desk.put("own.toml", &format!("{rig}\n[check]\n{text}"));
        desk.put("ci.toml", &format!("[check]\n{text}"));
        desk.expect("check own.toml", 2, &[parts[0], parts[1], "--> own.toml:"]);
        desk.expect("check rig.toml --config ci.toml", 2, &[parts[0], parts[1], "--> ci.toml:2:"]);
    }
    desk.put("ci.toml", "format = 1");
    desk.expect("check rig.toml --config ci.toml", 2, &["`ci.toml` has no [check] table"]);
    desk.expect("check rig.toml --config lost.toml", 2, &["cannot read `lost.toml`"]);
}

#[test]
fn a_config_sets_the_rules_the_waivers_and_the_blink_of_a_foreign_model() {
    let lazy = BLINK.replace("shapes.blink", "shapes.shut") + "gain = 0.7\n";
    let desk = Desk::with_rules(&["lips-cross", "blink-open"], &format!("{BITE}{lazy}"));
    desk.export("foreign.glb");
    let own = "[check]\nblink = 'shut'\nallow = [\n{ rule = 'lips-cross', with = 'bite', why = 'a gag' },\n]\n";
    desk.put("ci.toml", &format!("preset = 'quiet.toml'\n{own}"));
    let report = desk.json("foreign.glb --config ci.toml");
    assert_eq!(report["waived"][0]["why"], "a gag");
    finding(&report, "blink-open", &["shutLeft"]);
    assert!(list(&report["findings"]).iter().all(|found| found["rule"] == "blink-open"), "{report:#}");

    desk.change("ci.toml", "'bite'", "'bitte'");
    desk.expect("check foreign.glb --config ci.toml", 1, &["stale-waiver", "ci.toml:5:", "did you mean `bite`?"]);
    desk.expect("check foreign.glb --config ci.toml -o ci.toml", 2, &["it is one of the inputs"]);
}

const WAIVER: &str = "[check]\nallow = [{ rule = 'lips-cross', with = 'bite', why = 'a gag' }]\n";

#[test]
fn a_stale_waiver_warns_at_its_line_and_fails_a_strict_check() {
    let desk = lips(&format!("{BITE}gain = 0.01\n{WAIVER}"));
    let line = desk.line("rig.toml", "a gag");
    desk.expect("check rig.toml", 0, &["warning[stale-waiver]", &format!("--> rig.toml:{line}:"), "1 stale waiver"]);
    let stale = json!([{ "rule": "lips-cross", "with": ["bite"], "why": "a gag", "file": "rig.toml", "line": line }]);
    assert_eq!(desk.json("rig.toml --profile morphs")["stale"], stale);
    assert_eq!(desk.run("build rig.toml -o built.glb").code, 0);
    desk.expect("check built.glb --strict", 1, &["warning[stale-waiver]", "--> built.glb"]);

    // A rule that did not run cannot tell.
    desk.put("ci.toml", "check.rules = { lips-cross = 'off', lids-cross = 'error' }");
    desk.expect("check rig.toml --strict --config ci.toml", 0, &[]);
    desk.change("rig.toml", "'a gag'", "'a gag', optional = true");
    desk.expect("check rig.toml --strict", 0, &[]);
}

#[test]
fn a_shared_waiver_is_stale_only_if_no_head_of_the_cast_needs_it() {
    let desk = lips(BITE);
    desk.put("quiet.toml", &format!("{WAIVER}{}", desk.get("quiet.toml")));
    for name in ["mild.toml", "sub/calm.toml"] {
        let up = if name.contains('/') { "../" } else { "" };
        desk.put(name, &format!("preset = '{up}rig.toml'\nshapes.bite.gain = 0.01"));
    }
    desk.expect("check mild.toml rig.toml --strict", 0, &["waived[lips-cross]"]);
    let report = desk.json("mild.toml sub/calm.toml");
    assert_eq!((list(&report["stale"]).len(), &report["stale"][0]["file"]), (1, &json!("quiet.toml")));
    assert_eq!(desk.json("mild.toml lost.toml")["stale"], json!([]));
    assert_eq!(desk.json("mild.toml rig.toml --shard 1/2")["stale"], json!([]));
}

#[test]
fn a_waiver_may_be_for_one_site_and_an_optional_one_may_name_what_a_head_lacks() {
    let desk = Desk::with_rules(&["blink-open"], &format!("{BLINK}gain = 0.7\n"));
    let own = "{ rule = 'blink-open', site = 'left', why = 'a glass eye' }";
    let shared = "{ rule = 'blink-open', with = 'wink', why = 'sly', optional = true }";
    desk.put("rig.toml", &format!("{}[check]\nallow = [{shared}, {own}]", desk.get("rig.toml")));
    desk.expect("build rig.toml -o built.glb", 0, &[]);
    let report = desk.json("built.glb");
    for (key, site) in [("waived", "left"), ("findings", "right")] {
        assert!(report[key][0]["site"] == site && list(&report[key]).iter().all(|f| f["site"] == site), "{report:#}");
    }
    assert_eq!(report["stale"], json!([]));
}

#[test]
fn only_what_is_new_or_clearly_worse_than_the_baseline_fails() {
    let desk = lips(&format!("{BITE}gain = 1.0\n"));
    let check = "check rig.toml --strict --baseline known.json";
    desk.expect(check, 2, &["there is no such file", "--update-baseline"]);
    desk.expect(&format!("{check} --update-baseline"), 0, &["wrote known.json", "1 known"]);
    let written = desk.get("known.json");

    desk.change("rig.toml", "gain = 1.0", "gain = 1.05");
    desk.expect(check, 0, &["no new clashes", "1 known"]);
    desk.expect(&format!("{check} --update-baseline"), 0, &[]);
    assert_eq!(desk.get("known.json"), written, "a small change neither churns the file nor adds up");

    desk.put("ci.toml", "check.rules.lips-cross = 'error'");
    desk.expect(&format!("{check} --config ci.toml"), 1, &["error[lips-cross]", "it was a warning of "]);
    desk.change("rig.toml", "gain = 1.05", "gain = 1.5");
    desk.expect(check, 1, &["it has got worse"]);

    desk.change("rig.toml", "gain = 1.5", &format!("gain = 0.01\n{NIP}"));
    let report = desk.json("rig.toml --baseline known.json");
    finding(&report, "lips-cross", &["nip"]);
    assert_eq!((&report["fixed"][0]["controls"], &report["known"]), (&json!(["bite"]), &json!([])));
    assert_eq!(desk.get("known.json"), written);
}

#[test]
fn a_baseline_holds_several_inputs_and_works_from_any_folder() {
    let desk = lips(BITE);
    desk.put("cast/twin.toml", "preset = '../rig.toml'");
    desk.expect("check rig.toml --baseline ci/known.json --update-baseline", 0, &[]);
    desk.expect("check cast/twin.toml --baseline ci/known.json --strict", 1, &["has no input `../cast/twin.toml`"]);
    desk.expect("check cast/twin.toml lost.toml --baseline ci/known.json --update-baseline", 2, &["wrote"]);
    let baseline: Value = serde_json::from_str(&desk.get("ci/known.json")).unwrap();
    assert_eq!(Vec::from_iter(baseline["inputs"].as_object().unwrap().keys()), ["../cast/twin.toml", "../rig.toml"]);

    let mut elsewhere = desk.command("check twin.toml ./../rig.toml --strict --baseline ../ci/known.json");
    assert_eq!(elsewhere.current_dir(desk.path("cast")).output().unwrap().status.code(), Some(0));
}

#[test]
fn a_baseline_survives_an_export_that_spells_the_names_another_way() {
    let desk = lips(&format!("{BITE}split = 'sides'\n"));
    desk.export("head.glb");
    let check = "check head.glb --config quiet.toml --strict --baseline known.json";
    desk.expect(&format!("{check} --update-baseline"), 0, &[" known"]);
    desk.edit_glb("head.glb", "head.glb", |json| {
        let text =
            json.to_string().replace("biteLeft", "blendShape1.Bite_L").replace("biteRight", "blendShape1.Bite_R");
        *json = serde_json::from_str(&text).unwrap();
    });
    desk.expect(&format!("{check} --all"), 0, &["known[lips-cross]", "blendShape1.Bite_"]);
}

#[test]
fn nothing_but_an_update_replaces_a_baseline_and_an_update_replaces_nothing_else() {
    let desk = lips("");
    desk.expect("check rig.toml --update-baseline", 2, &["--baseline"]);
    for (text, cause) in [
        ("my notes", "it is not a baseline"),
        ("{ \"findings\": [] }", "it is not a baseline"),
        ("{ \"rigsmith_baseline\": 2 }", "upgrade rigsmith"),
        ("{ \"rigsmith_baseline\": 1, \"inputs\": { \"a\": [{ \"rule\": \"x\" }] } }", "damaged: missing field"),
    ] {
        desk.put("known.json", text);
        desk.expect("check rig.toml --baseline known.json --update-baseline", 2, &[cause]);
        desk.expect("check rig.toml --baseline known.json --report ./known.json", 2, &["it is the baseline"]);
        assert_eq!(desk.get("known.json"), text);
    }
}

/// As the first release with baselines wrote it. The rule that no release has stands for one of a later release.
#[test]
fn a_frozen_baseline_still_knows_its_findings() {
    let desk = Desk::with_rules(&["blink-open"], "");
    for name in ["mask.glb", "baseline.json"] {
        fs::copy(format!("tests/frozen/{name}"), desk.path(name)).unwrap();
    }
    desk.expect("check mask.glb --config quiet.toml", 1, &["error[blink-open]"]);
    let check = "check mask.glb --config quiet.toml --baseline baseline.json";
    desk.expect(check, 0, &["no new clashes"]);
    desk.expect(&format!("{check} --update-baseline"), 0, &[]);
    assert!(desk.get("baseline.json").contains("of-a-later-release"));
}

//! The forms of the report, and `explain`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::settings::{NIP, rule_names};
use super::*;

/// One that finds, one that is skipped for want of a blink, and one that passes. All the others are off.
const RULES: [&str; 3] = ["lips-cross", "blink-open", "shape-empty"];

#[test]
fn the_text_fits_two_screens_however_many_findings_there_are() {
    let bite = |n: usize| BITE.replace("shapes.bite", &format!("shapes.bite_with_a_name_that_is_long_{n}"));
    let bites: String = (0..5).map(bite).collect();
    let desk = Desk::with_rules(
        &["lips-cross", "blink-open", "shape-duplicate"],
        &format!("{bites}[check.rules]\nshape-duplicate = 'error'"),
    );
    assert_eq!(desk.run("build rig.toml -o head0.glb").code, 0);
    let mut line = "check head0.glb".to_owned();
    for copy in 1..4 {
        fs::copy(desk.path("head0.glb"), desk.path(&format!("head{copy}.glb"))).unwrap();
        line += &format!(" head{copy}.glb");
    }
    line += &(0..20).map(|lost| format!(" lost{lost}.glb")).collect::<String>();
    let short = desk.run(&format!("{line} --report all.json")).stdout;
    let report: Value = serde_json::from_str(&desk.get("all.json")).unwrap();
    let findings = list(&report["findings"]);

    assert!(short.lines().count() <= 100 && short.lines().all(|line| line.chars().count() <= 120), "{short}");
    assert!(short.starts_with("error[") && short.contains(&format!(" {} findings", findings.len())), "{short}");
    for found in findings {
        let heading = format!("{}[{}]", found["severity"].as_str().unwrap(), found["rule"].as_str().unwrap());
        assert!(short.contains(&heading), "{heading}: {short}");
    }
    assert!(short.contains("skipped[blink-open]") && short.contains("covered, over 4 inputs: "), "{short}");

    let long = desk.run(&format!("{line} --all")).stdout;
    let headings = long.lines().filter(|line| line.starts_with("error[") || line.starts_with("warning["));
    assert!(long.lines().count() > 100 && headings.count() == findings.len(), "{long}");
}

#[test]
fn the_name_of_a_report_chooses_its_form_and_that_of_the_output_does_not() {
    let desk = Desk::with_rules(&["lips-cross"], "");
    for (flags, file, start) in [
        ("-o a.json", "a.json", "off["),
        ("-o a.html --format html", "a.html", "<!DOCTYPE html>"),
        ("-o b.html", "b.html", "off["),
        ("--report b.json --report a.xml", "a.xml", "<?xml"),
    ] {
        desk.expect(&format!("check rig.toml {flags}"), 0, &[&format!("wrote {file}")]);
        assert!(desk.get(file).starts_with(start), "{flags}: {}", desk.get(file));
    }
    assert!(desk.get("b.json").starts_with("{\n  \"poses_checked\""));
    desk.expect("check rig.toml --report a.pdf", 2, &["must end in"]);
    desk.expect("check rig.toml -o c.xml --report c.xml", 2, &["named twice"]);
}

#[test]
fn json_has_the_coverage_and_the_take() {
    let desk = Desk::with_rules(&["lips-cross"], BITE);
    desk.put("take.csv", "bite\n0\n0\n0.9\n1\n0\n");
    let report = desk.json("rig.toml --take take.csv");
    assert_eq!(report["take"], json!({ "frames": 5, "faulty": 2, "with_errors": 0 }));
    assert!(number(&report["coverage"]["controls"]) > 0.0 && number(&report["coverage"]["pairs"]) > 0.0, "{report:#}");
    let bite = finding(&report, "lips-cross", &["bite"]);
    assert_eq!((&bite["frames"], &bite["worst_frame"]), (&json!([2, 3]), &json!(3)));
    desk.expect(
        "check rig.toml --take take.csv",
        0,
        &["2 frames (2-3), worst in frame 3", "take: 2 of 5 frames faulty"],
    );
}

#[test]
fn junit_has_a_case_for_each_rule_and_input_and_fails_where_the_command_does() {
    let desk = Desk::with_rules(&RULES, BITE);
    let case = |xml: &str, rule: &str| {
        let rest = xml.split(&format!("<testcase name=\"{rule}\" classname=\"rig.toml\"")).nth(1).unwrap();
        rest.split("<testcase").next().unwrap().to_owned()
    };
    let xml = desk.run("check rig.toml lost.toml --format junit").stdout;
    assert_eq!(xml.matches("<testcase ").count(), rule_names().len() + 1, "{xml}");
    assert!(
        case(&xml, "lips-cross").contains("<system-out>warning: the lips sink") && !xml.contains("<failure"),
        "{xml}"
    );
    assert!(["blink-open", "lids-cross"].iter().all(|rule| case(&xml, rule).contains("<skipped message=")), "{xml}");
    assert!(!case(&xml, "shape-empty").contains("<skipped") && xml.contains("<error message=\"cannot read"));
    let strict = desk.run("check rig.toml --format junit --strict").stdout;
    assert!(case(&strict, "lips-cross").contains("<failure message=\"the lips sink"), "{strict}");
}

/// Each result of `rule` whose message has `part`.
fn results(run: &desk::Run, rule: &str, part: &str) -> Vec<Value> {
    let log: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    let (results, rules) = (list(&log["runs"][0]["results"]), &log["runs"][0]["tool"]["driver"]["rules"]);
    assert!(results.iter().all(|result| rules[number(&result["ruleIndex"]) as usize]["id"] == result["ruleId"]));
    let is_it =
        |result: &&Value| result["ruleId"] == rule && result["message"]["text"].as_str().unwrap().contains(part);
    results.iter().filter(is_it).cloned().collect()
}

fn location(result: &Value) -> (&str, usize) {
    let place = &result["locations"][0]["physicalLocation"];
    (place["artifactLocation"]["uri"].as_str().unwrap(), number(&place["region"]["startLine"]) as usize)
}

#[test]
fn sarif_points_at_the_line_of_the_shape_from_the_top_of_the_repository() {
    let desk = Desk::with_rules(&RULES, &format!("{NIP}[controls]\ngrr = {{ slider = 'nip' }}\n"));
    desk.put("house style.toml", &format!("# The studio's own.\n{BITE}"));
    desk.change("rig.toml", "'quiet.toml'", "'quiet.toml', 'house style.toml'");
    desk.put(".git/HEAD", "");
    desk.put("work/notes.txt", "");
    let output = desk.command("check ../rig.toml --format sarif").current_dir(desk.path("work")).output().unwrap();
    let run = desk::Run { code: 1, stdout: String::from_utf8(output.stdout).unwrap(), stderr: String::new() };
    let bite = &results(&run, "lips-cross", "pose: bite=1,")[0];
    assert_eq!((location(bite), &bite["level"]), (("house%20style.toml", 3), &json!("warning")));
    let nip = &results(&run, "lips-cross", "pose: grr=1,")[0];
    assert_eq!(location(nip), ("rig.toml", desk.line("rig.toml", "[shapes.nip]")));
    let control = &nip["relatedLocations"][0]["physicalLocation"]["region"]["startLine"];
    assert_eq!(control, desk.line("rig.toml", "grr = "));

    // A fingerprint is the same when the lines move, the fault changes a little, and the check runs elsewhere.
    desk.put("house style.toml", &format!("\n\n\n{BITE}gain = 1.1"));
    let moved = &results(&desk.run("check rig.toml --format sarif"), "lips-cross", "pose: bite=1,")[0];
    assert_eq!((location(moved).1, &moved["partialFingerprints"]), (5, &bite["partialFingerprints"]));
    assert_ne!(nip["partialFingerprints"], bite["partialFingerprints"]);
}

#[test]
fn sarif_points_at_the_preset_line_for_what_is_built_in_and_at_a_model_itself() {
    // So tight a limit finds where the preset's own lids meet.
    let desk = Desk::with_rules(&["lids-cross"], "[check.rules]\nlids-cross = 0.01\n");
    desk.change("rig.toml", JAW, "");
    desk.change("rig.toml", "preset = [", "# A head.\npreset = ['osipa', ");
    let found = results(&desk.run("check rig.toml --format sarif"), "lids-cross", "");
    assert!(!found.is_empty() && found.iter().all(|result| location(result) == ("rig.toml", 2)), "{found:#?}");

    desk.put("mask.toml", "preset = 'quiet.toml'\ncheck.rules.blink-open = 'error'");
    fs::copy("tests/frozen/mask.glb", desk.path("mask.glb")).unwrap();
    assert_eq!(
        location(&results(&desk.run("check mask.glb --format sarif --config mask.toml"), "blink-open", "")[0]),
        ("mask.glb", 1)
    );
}

#[test]
fn sarif_marks_what_is_waived_known_and_stale() {
    let allow =
        "{ rule = 'lips-cross', with = 'nip', why = 'fangs' },\n{ rule = 'lips-cross', site = 'nowhere', why = 'old' }";
    let desk = Desk::with_rules(&RULES, &format!("{BITE}{NIP}[check]\nallow = [{allow}]"));
    let run = desk.run("check rig.toml --format sarif --baseline known.json --update-baseline");
    assert_eq!(results(&run, "lips-cross", "nip")[0]["suppressions"][0]["justification"], "fangs");
    assert_eq!(results(&run, "lips-cross", "bite")[0]["baselineState"], "unchanged");
    assert_eq!(location(&results(&run, "stale-waiver", "")[0]), ("rig.toml", desk.line("rig.toml", "'old'")));
}

#[test]
fn the_page_stands_alone_and_shows_a_hidden_fault() {
    let desk = Desk::with_rules(&["lips-cross"], &BITE.replace("shapes.bite", "shapes.'<b>bite&'"));
    desk.put("take.csv", "<b>bite&\n0\n1\n");
    let page = desk.run("check rig.toml --format html --take take.csv").stdout;
    assert!(!page.contains("<b>") && !page.contains("<script") && page.contains("&lt;b&gt;bite&amp;"));
    assert!(page.contains("<table class=\"matrix\"") && page.contains("<table class=\"timeline\">"));
    let values = |attribute: &'static str| page.split(attribute).skip(1).map(|rest| rest.split('"').next().unwrap());
    for link in values(" href=\"") {
        assert!(values(" id=\"").any(|id| link.strip_prefix('#') == Some(id)), "{link}");
    }

    let decoded =
        |source: &str| BASE64_STANDARD.decode(source.strip_prefix("data:image/jpeg;base64,").unwrap()).unwrap();
    let pictures: Vec<_> = values(" src=\"").map(|source| image::load_from_memory(&decoded(source)).unwrap()).collect();
    let pixels =
        |index: usize, is_it: fn([u8; 3]) -> bool| pictures[index].to_rgb8().pixels().filter(|p| is_it(p.0)).count();
    let (is_ring, is_overlap) = (|[r, _, b]: [u8; 3]| r < 110 && b > 190, |[r, g, _]: [u8; 3]| r > 220 && g < 80);
    assert!(pixels(0, is_ring) > 50 && pixels(1, is_overlap) > 100 && pixels(2, is_ring) == 0);

    let command = page.split("<code class=\"command\">rigsmith ").nth(1).unwrap().split("</code>").next().unwrap();
    assert_eq!(command, "pose rig.toml --set '&lt;b&gt;bite&amp;=1' -o pose.png");
    desk.expect("pose rig.toml --set <b>bite&=1 -o pose.png --size 16", 0, &[]);
}

#[test]
fn every_rule_has_a_section_and_every_section_a_rule() {
    let pages = fs::read_dir("docs/rules").unwrap().map(|page| fs::read_to_string(page.unwrap().path()).unwrap());
    let text: String = pages.collect();
    let mut sections: Vec<&str> =
        text.lines().filter_map(|line| line.strip_prefix("## `")?.strip_suffix('`')).collect();
    let mut rules = rule_names();
    sections.sort_unstable();
    rules.sort_unstable();
    assert_eq!(sections, rules);
    for rule in rules {
        let section = rigsmith::explain(Some(&rule)).unwrap();
        assert!(section.lines().count() > 3 && text.contains(&section) && !section.contains("\n## "), "{section}");
    }
}

#[test]
fn explain_tells_a_rule_or_the_nearest_name() {
    let desk = Desk(TempDir::new().unwrap());
    desk.expect("explain lids-cross", 0, &["## `lids-cross`"]);
    desk.expect("explain", 0, &["lips-cross", "0.5 mm"]);
    desk.expect("explain lip_cross", 2, &["no rule is named `lip_cross`", "did you mean `lips-cross`?"]);
}

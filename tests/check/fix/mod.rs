//! `rigsmith fix`, on planted defects and on real ones.

mod real;

use rigsmith::{Evaluator, Rig};

use super::*;

/// Each takes a lip under a millimetre into the other, which only together is a fault.
const PRESS: &str = r#"
# The lips, pressed from below.
[shapes.lift]
steps = [{ move = { at = "lip_lower", lip = "lower", by = [0, 0.014, 0], reach = 0.5 } }]

[shapes.drop]   # and from above
steps = [{ move = { at = "lip_upper", lip = "upper", by = [0, -0.014, 0], reach = 0.5 } }]
"#;

const SQUINT: &str = "[shapes.squint]\nsteps = [{ lids = { lower = 0.15 } }]\n";
const STARE: &str = "[shapes.stare]\nsplit = \"sides\"\nfeather = 0.2\nsteps = [{ lids = { upper = -0.2 } }]\n";

/// The slowest rules, which the planted defects have nothing to do with.
const QUICK: &str = "[check.rules]\nskin-folds = \"off\"\nskin-through-skin = \"off\"\nexcess-stretch = \"off\"\n";

impl Desk {
    fn planted(text: &str) -> Self {
        Self::new(&format!("{text}{QUICK}"))
    }

    #[track_caller]
    fn fix(&self, line: &str) -> Value {
        let run = self.run(&format!("fix {line} --format json"));
        assert_eq!(run.code, 0, "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn rig(&self, name: &str) -> Rig {
        Rig::load(self.path(name)).unwrap()
    }

    fn document(&self, name: &str) -> Value {
        serde_json::from_slice(&gltf::Glb::from_slice(&fs::read(self.path(name)).unwrap()).unwrap().json).unwrap()
    }

    /// The rig as plain morph targets in centimetres, with no logic of ours.
    fn foreign(&self, name: &str) {
        assert_eq!(self.run("build rig.toml --profile morphs -o flat.glb").code, 0);
        self.edit_glb("flat.glb", name, |json| {
            json["extras"] = serde_json::json!({ "studio": "kept" });
            json["nodes"][0]["scale"] = [100, 100, 100].into();
        });
    }
}

fn posed(rig: &Rig, pose: &[(&str, f32)]) -> Vec<[f32; 3]> {
    let mut face = Evaluator::new(rig);
    pose.iter().for_each(|&(name, value)| face.set(name, value).unwrap());
    face.evaluate().positions().to_vec()
}

/// How far any vertex is from where the other rig has it, in thousandths of the rigs' unit.
fn apart(rigs: [&Rig; 2], pose: &[(&str, f32)]) -> f32 {
    let [a, b] = rigs.map(|rig| posed(rig, pose));
    a.iter().zip(&b).map(|(&a, &b)| glam::Vec3::from(a).distance(b.into()) * 1000.0).fold(0.0, f32::max)
}

/// The controls that by themselves pose the two rigs differently, anywhere along their travel.
fn changed_alone(rigs: [&Rig; 2]) -> Vec<String> {
    assert_eq!(apart(rigs, &[]), 0.0, "the rest pose");
    let changed = rigs[0].controls().filter(|(name, travel)| {
        let values = [0.25, 0.5, 1.0].into_iter().flat_map(|share| [travel.start() * share, travel.end() * share]);
        values.into_iter().any(|value| value != 0.0 && apart(rigs, &[(name, value)]) != 0.0)
    });
    changed.map(|(name, _)| name.to_owned()).collect()
}

fn kinds(report: &Value) -> Vec<(&str, &str)> {
    list(&report["repairs"]).iter().map(|r| (r["kind"].as_str().unwrap(), r["name"].as_str().unwrap())).collect()
}

/// The findings of the rules that `fix` has cures for.
fn clashes(report: &Value) -> Vec<&Value> {
    let is_clash = |rule: &str| rule.ends_with("-cross") || rule.ends_with("-through-skin") || rule == "blink-open";
    list(&report["findings"]).iter().filter(|finding| is_clash(finding["rule"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_cured(report: &Value) {
    assert!(clashes(report).is_empty() && !kinds(report).is_empty(), "{report:#}");
}

#[test]
fn a_text_keeps_its_comments_and_paths_and_is_solved_again_on_another_head() {
    let desk = Desk::planted(&format!("{PRESS}{BLINK}{SQUINT}{STARE}"));
    let report = desk.fix("rig.toml -o out/fixed.toml");
    assert_cured(&report);
    assert!(kinds(&report).contains(&("limit", "stareLeft")), "{report:#}");

    let (old, new) = (desk.read("rig.toml"), desk.read("out/fixed.toml"));
    let added = new.strip_prefix(&old.replace("\"ada.glb\"", "\"../ada.glb\"")).unwrap_or_else(|| panic!("{new}"));
    assert!(
        added.contains("into each other.\n[correctives.lips_lift_drop]\nwhen = { pose = { lift = 1, drop = 1 }"),
        "{added}"
    );
    assert!(added.contains("stareLeft = { faded_by = \"blinkLeft\" }") && added.len() < 4000, "{added}");

    let rigs = [&desk.rig("rig.toml"), &desk.rig("out/fixed.toml")];
    assert_eq!(changed_alone(rigs), [""; 0]);
    assert!((0.3..2.0).contains(&apart(rigs, &[("lift", 1.0), ("drop", 1.0)])));
    // Lips that the jaw has parted need no corrective.
    assert_eq!(apart(rigs, &[("lift", 1.0), ("drop", 1.0), ("jawOpen", 0.5)]), 0.0);

    let other = Desk::on("cleo", &format!("{JAW}{PRESS}{BLINK}{SQUINT}{STARE}{QUICK}"));
    fs::copy("rigs/cleo.glb", other.path("cleo.glb")).unwrap();
    fs::write(other.path("fixed.toml"), other.read("rig.toml") + added).unwrap();
    let mended = |report: &Value| {
        let is_mended = |rule: &&str| list(&report["findings"]).iter().any(|finding| finding["rule"] == *rule);
        ["lips-cross", "lids-cross", "blink-open"].into_iter().filter(is_mended).count()
    };
    assert_eq!(["rig.toml", "fixed.toml"].map(|rig| mended(&other.json(rig))), [3, 0]);
}

#[test]
fn a_built_glb_gains_targets_and_a_second_fix_changes_nothing() {
    let desk = Desk::planted(&format!("{PRESS}{SNARL}"));
    desk.run("build rig.toml -o rig.glb");
    let report = desk.fix("rig.glb -o fixed.glb");
    assert_cured(&report);
    let rigs = [&desk.rig("rig.glb"), &desk.rig("fixed.glb")];
    assert!(changed_alone(rigs).iter().all(|name| name.starts_with("snarl")));
    assert!(rigs[1].targets().take(rigs[0].targets().count()).eq(rigs[0].targets()));

    let again = desk.fix("fixed.glb -o again.glb");
    assert!(kinds(&again).is_empty() && again["findings"] == report["findings"], "{again:#}");
    assert!(fs::read(desk.path("again.glb")).unwrap() == fs::read(desk.path("fixed.glb")).unwrap());
}

#[test]
fn a_foreign_model_keeps_its_document_and_a_faulty_shape_is_mended_in_its_own_target() {
    let desk = Desk::planted(&format!("{PRESS}{}", BLINK.replace("close_lids = {}", "lids = { upper = 0.9 }")));
    desk.foreign("theirs.glb");
    let report = desk.fix("theirs.glb -o fixed.glb");
    assert_cured(&report);
    assert!(kinds(&report).contains(&("shape", "blinkLeft")), "{report:#}");
    let rigs = [&desk.rig("theirs.glb"), &desk.rig("fixed.glb")];
    assert_eq!(changed_alone(rigs), ["blinkLeft", "blinkRight"]);
    assert!(rigs[1].controls().eq(rigs[0].controls()));

    let [old, new] = ["theirs.glb", "fixed.glb"].map(|name| desk.document(name));
    assert!(["nodes", "skins", "materials", "animations"].iter().all(|key| old[key] == new[key]));
    assert_eq!(new["extras"]["studio"], "kept");
    let names = [&old, &new].map(|json| list(&json["meshes"][0]["extras"]["targetNames"]));
    assert!(names[1].starts_with(names[0]) && names[1].len() > names[0].len());
}

#[test]
fn a_fault_in_mid_travel_or_at_a_negative_end_is_mended_only_there() {
    let halfway = "{ move = { at = \"lip_lower\", lip = \"lower\", by = [0, 0.04, 0], reach = 0.4 } }";
    let desk = Desk::planted(&format!(
        "{BITE}[shapes.brow]\nsteps = [{{ move = {{ at = \"brow_mid\", by = [0, 0.05, 0], reach = 0.4 }} }}]\n\
         [controls.mood]\ntwo_way = {{ plus = \"brow\", minus = \"bite\" }}\n\
         [shapes.twitch]\nmix = {{ brow = 1 }}\nin_betweens = [{{ at = 0.3, mix = {{ brow = 0.3 }} }}, \
         {{ at = 0.45, steps = [{halfway}] }}, {{ at = 0.6, mix = {{ brow = 0.6 }} }}]\n"
    ));
    assert_cured(&desk.fix("rig.toml -o fixed.toml"));
    assert!(desk.read("fixed.toml").contains("when = { pose = { mood = -1 } }"));
    let rigs = [&desk.rig("rig.toml"), &desk.rig("fixed.toml")];
    for (name, value, is_mended) in
        [("mood", -1.0, true), ("mood", 1.0, false), ("twitch", 0.45, true), ("twitch", 0.9, false)]
    {
        assert_eq!(apart(rigs, &[(name, value)]) > 0.0, is_mended, "{name} at {value}");
    }
}

#[test]
fn a_shape_that_undoes_the_jaw_is_held_under_it() {
    let desk = Desk::planted("[shapes.shut]\non = { jawOpen = 1 }\nsteps = [{ seal = {} }]\n");
    desk.fix("rig.toml -o fixed.toml");
    assert!(desk.read("fixed.toml").contains("shut = { at_most = \"jawOpen\" }"));
}

#[test]
fn teeth_that_a_shape_bends_are_made_stiff() {
    let bend = "{ move = { part = \"teeth_lower\", at = \"lip_lower\", by = [0, -0.06, 0], reach = 0.4 } }";
    let desk = Desk::planted(&format!("[shapes.pout]\nsteps = [{bend}]\n"));
    let report = desk.fix("rig.toml -o fixed.toml");
    assert!(kinds(&report).contains(&("corrective", "stiff_teeth_pout")), "{report:#}");
    assert!(list(&report["findings"]).iter().all(|finding| finding["rule"] != "teeth-deform"), "{report:#}");
}

#[test]
fn a_waived_finding_is_left_alone() {
    let rules = ["teeth-through-skin", "lips-cross"];
    let waivers = rules.map(|rule| format!("{{ rule = \"{rule}\", with = \"snarl\", why = \"fangs\" }}")).join(", ");
    let desk = Desk::planted(&format!("{SNARL}{BITE}[check]\nallow = [{waivers}]\n"));
    let report = desk.fix("rig.toml -o fixed.glb");
    assert_cured(&report);
    assert!(!list(&report["waived"]).is_empty());
    assert_eq!(changed_alone([&desk.rig("rig.toml"), &desk.rig("fixed.glb")]), ["bite"]);
}

#[test]
fn the_morphs_profile_gets_no_logic_and_says_so() {
    let desk = Desk::planted(&format!("{PRESS}{BITE}"));
    let run = desk.run("fix rig.toml --profile morphs -o fixed.glb");
    assert!(
        run.stdout.contains("shape `bite`") && run.stdout.contains("runs no logic"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    assert!(desk.rig("fixed.glb").targets().all(|name| !name.ends_with("_fix")));
}

#[test]
fn wrong_calls_and_wrong_texts_are_told_and_nothing_is_lost() {
    let desk = Desk::planted(BITE);
    let text = desk.read("rig.toml");
    desk.run("build rig.toml -o rig.glb");
    for (line, cause) in [
        ("rig.toml -o rig.toml", "one of the inputs"),
        ("rig.toml -o ada.glb", "one of the inputs"),
        ("rig.toml -o fixed.obj", "must end in"),
        ("rig.glb -o fixed.toml", "cannot be turned back into text"),
        ("ada.glb -o fixed.toml", "no shapes"),
    ] {
        let run = desk.run(&format!("fix {line}"));
        assert!(run.code == 2 && run.stderr.contains(cause), "{line}: {}", run.stderr);
    }
    assert!(desk.read("rig.toml") == text && !desk.path("fixed.toml").exists());

    for (entry, cause) in [
        ("when = { pose = { bit = 1 } }\nmend = \"lips-cross\"", "did you mean `bite`"),
        ("when = { pose = { bite = -1 } }\nmend = \"lips-cross\"", "cannot be -1"),
        ("when = { pose = { bite = 0 } }\nmend = \"lips-cross\"", "rest pose"),
        ("when = { pose = { bite = 1 } }\nmend = \"lip-cross\"", "lips-cross"),
        ("when = { pose = { bite = 1 } }\nmend = \"lips-cross\"\ngain = 2", "does nothing beside `mend`"),
        ("when = { pose = { bite = 1 }, combine = \"contact\" }\nmend = \"lids-cross\"", "only a clash in the mouth"),
    ] {
        fs::write(desk.path("wrong.toml"), format!("{text}[correctives.wrong]\n{entry}\n")).unwrap();
        let run = desk.run("inspect wrong.toml");
        assert!(run.code == 2 && run.stderr.contains(cause), "{entry}: {}", run.stderr);
    }
}

//! The examples in the reference, and one rig with a little of everything.

use super::*;

fn examples(page: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("docs/{page}.md")).unwrap();
    let blocks: Vec<String> =
        text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect();
    assert!(!blocks.is_empty());
    blocks
}

/// Each example is a whole rig, or lies over the sample's.
fn build_examples(page: &str) {
    let desk = Desk::new();
    let sample = format!("preset = {}\n", path_value("rigs/ada.toml"));
    fs::copy("rigs/ada.glb", desk.path("ada.glb")).unwrap();
    for example in examples(page) {
        if example.contains("sculpts/laugh.obj") {
            fs::create_dir_all(desk.path("sculpts")).unwrap();
            desk.pose(&sample, &[("jawOpen", 1.0), ("mood.y", 1.0)], "sculpts/laugh.obj");
        }
        let text = if example.contains("[mesh]") { example } else { format!("{sample}{example}") };
        let loaded = Input::new(desk.write("example.toml", &text)).load().unwrap();
        assert!(loaded.warnings.is_empty(), "{}", loaded.warnings[0]);
    }
}

#[test]
fn the_examples_of_the_rig_reference_build() {
    build_examples("rig");
}

#[test]
fn the_examples_of_the_verdict_build() {
    build_examples("verdict");
}

#[test]
fn the_examples_of_shapes_build() {
    build_examples("shapes");
}

#[test]
fn the_examples_of_logic_build() {
    build_examples("logic");
}

#[test]
fn the_examples_of_the_bones_profile_build() {
    build_examples("bones");
}

#[test]
fn the_examples_of_presets_build() {
    build_examples("presets");
}

#[test]
fn the_first_example_has_the_samples_landmarks() {
    let example: toml::Table = examples("rig")[0].parse().unwrap();
    for (name, at) in example["landmarks"].as_table().unwrap() {
        assert_eq!(vector(at), landmark(name), "{name}");
    }
}

#[test]
fn a_rig_with_every_key_builds() {
    let rig = Rig::load("tests/language/everything.toml").unwrap();
    assert!(
        ["smileUpperLeft", "blinkRight_70", "smirk2", "gape_14_fix"].iter().all(|name| targets(&rig).contains(name))
    );
}

#[test]
fn a_character_can_change_a_little_of_everything_in_the_preset() {
    let desk = Desk::new();
    let mut text = format!(
        r#"preset = ["osipa@1", "head.toml"]
        landmarks.chin = {{ nudge = [0, -0.02, 0] }}
        bones.jaw = {{ pivot = "jaw_hinge", open = {{ degrees = 25, slide = 0.05 }} }}
        shapes.growl.sculpt = "growl.obj"
        controls.mood.box = {{ up = "smile", down = "frown", across = "sides" }}
        limits.mouthClose.at_most = "jawOpen"
        poses.happy = {{ "mood.y" = 1, squint = 0.4 }}
        sheets.mouth = {{ rows.jawOpen = [0, 0.5, 1], columns."mood.y" = [-1, 0, 1] }}
        check.allow = [{{ rule = "teeth-through-skin", with = "growl", why = "tusks" }}]
        {SMILE}"#
    );
    let growl = with_lump(&ADA.points, landmark("nose_wing_left"), Vec3::Y * 4.0 * MM);
    desk.sculpt("growl.obj", &growl);
    let open = desk.posed(&text, &[("jawOpen", 1.0)]).points;
    let gape = with_lump(&open, open[vertex("chin")], Vec3::Z * 4.0 * MM);
    desk.sculpt("gape.obj", &gape);
    text += "[correctives.gape]\nwhen = { jaw_angle = [12, 25] }\nsculpt = 'gape.obj'";

    let rig = desk.build(&text);
    assert_within(&posed(&rig, &[("growl", 1.0)]), &growl, EXACT);
    assert_within(&posed(&rig, &[("jawOpen", 1.0)]), &gape, 2.0 * EXACT);
    assert_eq!(
        ["smileLeft", "smileRight"].map(|side| weight(&rig, &[("mood.y", 1.0), ("mood.x", 1.0)], side)),
        [1.0, 0.0]
    );
}

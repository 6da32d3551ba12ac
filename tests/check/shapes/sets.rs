//! The rules about names and named sets, which need no face.

use glam::Vec3;

use super::plain::Plain;
use super::*;

/// The controls of the `arkit` preset, as ICT spells them.
fn arkit() -> Plain {
    let preset: toml::Table = fs::read_to_string("presets/arkit.toml").unwrap().parse().unwrap();
    let names = preset["controls"].as_table().unwrap().iter().flat_map(|(name, control)| {
        let has_sides = control.get("split").is_some() || ["browInnerUp", "cheekPuff"].contains(&name.as_str());
        if has_sides { vec![format!("{name}_L"), format!("{name}_R")] } else { vec![name.clone()] }
    });
    Plain::triangle(names)
}

fn report(model: &Plain) -> Value {
    let desk = Desk(TempDir::new().unwrap());
    model.write(&desk, "model.glb");
    desk.json("model.glb")
}

fn planted(edit: impl FnOnce(&mut Plain)) -> Value {
    let mut model = arkit();
    edit(&mut model);
    report(&model)
}

#[test]
fn whole_sets_and_a_few_stray_names_are_sound_and_the_rules_of_a_face_are_skipped() {
    let whole = report(&arkit());
    assert_sound(&whole);
    assert!(list(&whole["skipped"]).iter().any(|skip| skip["rule"] == "jaw-still"), "{whole:#}");
    assert_sound(&report(&Plain::triangle(["jawOpen", "eyeBlinkLeft", "viseme_aa", "A", "wave"])));
    assert_sound(&report(&Plain::triangle(["Fcl_MTH_A", "Fcl_MTH_I", "Fcl_MTH_U", "Fcl_MTH_E", "Fcl_MTH_O"])));
}

#[test]
fn a_shape_that_a_set_lacks_is_an_error_but_for_the_tongue() {
    let without = |name: &str| planted(|model| model.shapes.retain(|shape| shape.0 != name));
    assert_eq!(only(&without("eyeSquint_R"), "shape-missing", "`eyeSquintRight`")["severity"], "error");
    assert_eq!(only(&without("tongueOut"), "shape-missing", "`tongueOut`")["severity"], "warning");
    only(&planted(|model| model.shapes.retain(|shape| !shape.0.starts_with("eye"))), "shape-missing", "and 9 more");

    let sounds = "pp ff th dd kk ch ss nn aa ee ih oh ou".split(' ').map(|sound| format!("vrc.v_{sound}"));
    only(&report(&Plain::triangle(sounds)), "shape-missing", "`viseme_RR`");
    only(&report(&Plain::triangle(["あ", "い", "え", "お"])), "shape-missing", "VRM vowel shape `ou`");
}

#[test]
fn what_a_build_left_out_for_a_reason_is_not_missing() {
    let desk = Desk::new(NO_SEARCH);
    let mut rig: toml::Table = fs::read_to_string(desk.path("rig.toml")).unwrap().parse().unwrap();
    rig["parts"].as_table_mut().unwrap().remove("tongue");
    rig["parts"]["rigid"]["name"].as_array_mut().unwrap().push("tongue".into());
    rig.remove("bones");
    fs::write(desk.path("rig.toml"), rig.to_string()).unwrap();
    let run = desk.run("check rig.toml --preset arkit --profile hybrid --format json");
    assert!(run.stderr.contains("controls left out: tongueOut"), "{}", run.stderr);
    assert_sound(&serde_json::from_str(&run.stdout).unwrap());
}

#[test]
fn an_empty_shape_is_told_unless_it_stands_for_rest() {
    let found = planted(|model| {
        model.shape("mouthPucker").1.fill(Vec3::ZERO);
        model.shapes.extend(["viseme_sil", "--- Eyes ---"].map(|name| (name.into(), vec![Vec3::ZERO; 3])));
    });
    assert_eq!(only(&found, "shape-empty", "`mouthPucker`")["severity"], "error");
    assert_eq!(ours(&found).len(), 1, "{found:#}");
}

#[test]
fn copies_of_a_name_and_of_deltas_are_told() {
    let copied = planted(|model| model.shape("mouthSmile_R").1 = model.shape("mouthSmile_L").1.clone());
    assert_eq!(only(&copied, "shape-duplicate", "copy of `mouthSmile_L`")["severity"], "error");
    only(&report(&Plain::triangle(["wave", "wave"])), "shape-duplicate", "two shapes named `wave`");
    only(&report(&Plain::triangle(["wave_L", "waveLeft"])), "shape-duplicate", "two spellings");
    assert_sound(&report(&Plain::triangle(["wave", "wave_2"])));
}

#[test]
fn a_misspelt_shape_is_not_missing_too() {
    let found = planted(|model| model.shape("mouthFunnel").0 = "mouthFunel".into());
    assert_eq!(only(&found, "shape-misspelt", "ARKit shape `mouthFunnel`")["severity"], "error");
    assert_eq!(ours(&found).len(), 1, "{found:#}");
}

//! What a character's file holds is still there, at the same index.

use std::fs;

use rigsmith::Rig;
use serde_json::{Value, json};

use super::character::{Kind, character, push};
use super::file::{File, Pose, index, list, name};
use super::{ALL, grafted};
use crate::Desk;

/// Whether `new` has all that `old` has, where lists may have grown at their ends and objects may have more keys.
fn extends(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(old) => old.iter().all(|(key, old)| extends(&new[key], old)),
        Value::Array(old) => old.iter().enumerate().all(|(place, old)| extends(&new[place], old)),
        _ => new == old,
    }
}

fn target_names(file: &File) -> Vec<&str> {
    list(&file.json["meshes"][0]["extras"]["targetNames"]).iter().map(|name| name.as_str().unwrap()).collect()
}

fn deltas(file: &File, slot: usize) -> Vec<f64> {
    file.numbers(&file.json["meshes"][0]["primitives"][0]["targets"][slot]["POSITION"])
}

#[test]
fn all_but_the_replaced_data_keeps_its_index_and_its_value() {
    for flags in ["rig.toml", "rig.toml --profile morphs", "character.glb"] {
        let source = character(Kind::Body);
        let (built, warnings) = Desk::with(&source, "").graft(flags);
        assert!(!warnings.contains("left out of the rig") && !warnings.contains("leaves out"), "{warnings}");
        for key in ["asset", "scenes", "nodes", "cameras", "extras", "extensions", "extensionsUsed"] {
            assert!(extends(&built.json[key], &source.json[key]), "{flags}: {key}");
        }
        assert_eq!(built.json["extras"]["rigsmith"]["version"], 2);
        // The upper teeth do not move.
        assert_eq!(built.json["meshes"][3], source.json["meshes"][3]);
        assert_eq!(built.json["animations"][1], source.json["animations"][1]);
        for key in ["weights", "extras"] {
            assert!(extends(&built.json["meshes"][0][key], &source.json["meshes"][0][key]));
        }
        assert_eq!(list(&built.json["meshes"][0]["weights"]).len(), target_names(&built).len());
        (0..3).for_each(|slot| assert_eq!(deltas(&built, slot), deltas(&source, slot)));
        for mesh in source.list("meshes") {
            let accessor = &mesh["primitives"][0]["attributes"]["POSITION"];
            assert_eq!(built.numbers(accessor), source.numbers(accessor));
        }
    }
}

#[test]
fn a_spline_of_weights_is_widened_and_every_target_has_the_same_attributes() {
    for kind in [Kind::Body, Kind::Loose] {
        let (_, source, built) = grafted(kind, "");
        let rows = |file: &File| file.numbers(&file.json["animations"][0]["samplers"][0]["output"]);
        let width = target_names(&built).len();
        let padded = |row: &[f64]| [row, &vec![0.0; width - 3]].concat();
        assert!(width > 3);
        assert_eq!(rows(&built), Vec::from_iter(rows(&source).chunks(3).flat_map(padded)));
        let node = index(&built.json["animations"][0]["channels"][0]["target"]["node"]);
        assert_eq!(built.json["nodes"][node]["mesh"], 0);
        for target in list(&built.json["meshes"][0]["primitives"][0]["targets"]) {
            assert!(target["POSITION"].is_u64() && target["NORMAL"].is_u64(), "{target}");
        }
    }
}

#[test]
fn no_dead_data_is_left() {
    let (_, _, built) = grafted(Kind::Body, "");
    let size = |holder: &Value| index(&json!({ "5121": 1, "5123": 2, "5126": 4 })[holder["componentType"].to_string()]);
    let bytes = |(number, accessor): (usize, &Value)| {
        let (sparse, width) = (&accessor["sparse"], built.numbers(&json!(number)).len() / index(&accessor["count"]));
        let dense = if sparse.is_null() { index(&accessor["count"]) } else { index(&sparse["count"]) };
        (dense * width * size(accessor)).next_multiple_of(4)
            + (index(&sparse["count"]) * size(&sparse["indices"])).next_multiple_of(4)
    };
    assert_eq!(built.binary.len(), built.list("accessors").iter().enumerate().map(bytes).sum::<usize>());
    let references =
        [&built.json["meshes"], &built.json["skins"], &built.json["animations"]].map(Value::to_string).concat();
    let is_used = |number: usize| [",", "}"].iter().any(|end| references.contains(&format!("\":{number}{end}")));
    assert!((0..built.list("accessors").len()).all(is_used));
}

#[test]
fn collisions_are_told_and_by_default_lose_nothing() {
    let source = character(Kind::Body);
    let desk = Desk::with(&source, "");
    let (kept, warnings) = desk.graft("rig.toml");
    for told in ["targets `pout`", "clips `jawOpen`", "`tongue`, `pin`", "controls `pout`", "`Blink_L` and `blinkLeft`"]
    {
        assert!(warnings.contains(told), "{told}: {warnings}");
    }
    let ours = target_names(&kept).iter().position(|&name| name == "pout_rig").unwrap();
    assert_eq!((name(&kept.json["animations"][1]), name(&kept.json["nodes"][10])), ("jawOpen", "pin"));
    let rig = Rig::load(desk.path("out.glb")).unwrap();
    assert!(rig.bones().any(|bone| bone == "pin_rig"));
    assert!(["pout", "pout_own", "Blink_L", "brow"].iter().all(|&own| rig.controls().any(|(name, _)| name == own)));

    let by_key = Desk::with(&source, "[graft]\ncollisions = \"replace\"");
    let (replaced, warnings) = by_key.graft("rig.toml");
    assert!(warnings.contains("the rig's replace the character's"), "{warnings}");
    assert_eq!((target_names(&replaced)[0], deltas(&replaced, 0)), ("pout", deltas(&kept, ours)));
    assert_eq!(replaced.json["animations"][1]["extras"]["rigsmith"]["control"], "jawOpen");
    assert_eq!(name(&replaced.json["nodes"][10]), "pin_own");
    assert_eq!(desk.graft("rig.toml --collisions replace").0.bytes(), replaced.bytes());
    assert_eq!(by_key.graft("rig.toml --collisions keep").0.bytes(), kept.bytes());
    desk.refuse("build rig.toml --collisions replac -o out.glb", &["did you mean `replace`"]);
}

#[test]
fn a_shape_that_is_the_characters_own_target_is_not_written_twice() {
    let more = "[shapes.Blink_L]\nsculpt = { target = \"Blink_L\" }\n[controls.wink]\nslider = \"Blink_L\"";
    let desk = Desk::with(&character(Kind::Body), more);
    let (built, _) = desk.graft("rig.toml");
    assert!(!target_names(&built).contains(&"Blink_L_rig"));
    let channel = &built.named("animations", "wink")["samplers"][0];
    assert_eq!(built.numbers(&channel["output"])[target_names(&built).len() + 1], 1.0);
}

#[test]
fn a_second_rig_replaces_the_first() {
    for kind in ALL {
        let (desk, source, first) = grafted(kind, "");
        fs::rename(desk.path("out.glb"), desk.path("first.glb")).unwrap();
        assert!(desk.graft("first.glb").0.bytes() == first.bytes(), "{kind:?}");
        let (second, _) = desk.graft("rig.toml --mesh first.glb");
        for key in ["nodes", "skins", "meshes", "animations"] {
            assert_eq!(second.list(key).len(), first.list(key).len(), "{kind:?}: {key}");
        }
        assert_eq!(target_names(&second), target_names(&first));
        assert!(second.binary.len().abs_diff(first.binary.len()) < first.binary.len() / 50, "{kind:?}");
        // The character's own targets keep the zero normals that the first rig gave them, and nothing else stays.
        assert!(second.list("accessors").len() <= first.list("accessors").len() + 1, "{kind:?}");
        fs::rename(desk.path("out.glb"), desk.path("second.glb")).unwrap();
        let (third, _) = desk.graft("rig.toml --mesh second.glb");
        for key in ["accessors", "bufferViews"] {
            assert_eq!(third.list(key).len(), second.list(key).len(), "{kind:?}: {key}");
        }
        let (flat, _) = desk.graft("rig.toml --mesh first.glb --profile morphs");
        assert_eq!(
            [flat.list("nodes").len(), flat.list("skins").len()],
            ["nodes", "skins"].map(|k| source.list(k).len())
        );
        let rest = Pose::default();
        assert!(flat.posed(&rest).iter().zip(source.posed(&rest)).all(|(a, b)| a.distance(b) < 1e-3));
    }
}

#[test]
fn a_mesh_that_two_nodes_show_is_rigged_only_where_the_face_is() {
    let mut source = character(Kind::Loose);
    let prop = push(&mut source.json, "nodes", json!({ "name": "prop", "mesh": 0 }));
    push(&mut source.json["scenes"][1], "nodes", json!(prop));
    let (built, _) = Desk::with(&source, "").graft("rig.toml");
    assert_eq!(built.json["meshes"][index(&built.json["nodes"][prop]["mesh"])], source.json["meshes"][0]);
    let face = &built.json["meshes"][index(&built.named("nodes", "skin_skinned")["mesh"])];
    assert!(list(&face["extras"]["targetNames"]).contains(&json!("smileLeft")));
}

#[test]
fn a_rig_that_another_program_has_built_on_stays() {
    let (desk, _, mut first) = grafted(Kind::Body, "");
    let mut clip = first.named("animations", "jawOpen_rig").clone();
    (clip["name"], clip["extras"]) = (json!("chew"), json!({}));
    push(&mut first.json, "animations", clip);
    fs::write(desk.path("first.glb"), first.bytes()).unwrap();
    let (second, warnings) = desk.graft("rig.toml --mesh first.glb");
    assert!(warnings.contains("the earlier rig's joints and targets are kept"), "{warnings}");
    assert_eq!(second.named("animations", "chew")["channels"], first.named("animations", "chew")["channels"]);
}

#[test]
fn the_face_alone_says_what_it_leaves_out() {
    let desk = Desk::with(&character(Kind::Body), "");
    fs::write(desk.path("alone.toml"), format!("graft = false\n{}", desk.text("rig.toml"))).unwrap();
    let (built, warnings) = desk.graft("alone.toml");
    assert_eq!(built.list("meshes").len(), 1);
    for lost in ["3 morph targets", "joints and their weights", "2 animations", "1 camera", "ACME_binds"] {
        assert!(warnings.contains(lost), "{lost}: {warnings}");
    }
}

#[test]
fn a_mesh_with_nothing_else_is_written_as_one_mesh_of_version_1() {
    let desk = Desk::new();
    for name in ["mask.toml", "mask.obj"] {
        fs::copy(format!("tests/frozen/{name}"), desk.path(name)).unwrap();
    }
    let (built, _) = desk.graft("mask.toml");
    assert_eq!((built.list("meshes").len(), &built.json["extras"]["rigsmith"]["version"]), (1, &json!(1)));
}

/// Every number in a value, by its pointer.
fn pointers(value: &Value, here: &str) -> Vec<String> {
    match value {
        Value::Object(object) => object.iter().flat_map(|(k, v)| pointers(v, &format!("{here}/{k}"))).collect(),
        Value::Array(list) => list.iter().enumerate().flat_map(|(i, v)| pointers(v, &format!("{here}/{i}"))).collect(),
        _ => Vec::from_iter(value.is_u64().then(|| here.to_owned())),
    }
}

#[test]
fn a_wrong_index_is_an_error_and_never_a_panic() {
    let (desk, source, built) = grafted(Kind::Loose, "");
    fs::write(
        desk.path("small.toml"),
        "format = 1\n[shapes.a]\nsculpt = { target = \"pout\" }\n[controls.a]\nslider = \"a\"",
    )
    .unwrap();
    let input = [rigsmith::Input::new(desk.path("small.toml")).mesh(desk.path("broken.glb"))];
    let mut refused = 0;
    for (file, part) in [(&source, "/animations"), (&source, "/meshes/0"), (&built, "/extras/rigsmith/graft")] {
        for pointer in pointers(file.json.pointer(part).unwrap(), part) {
            for wrong in [json!(1), json!(9999), json!("x")] {
                let mut broken = file.clone();
                *broken.json.pointer_mut(&pointer).unwrap() = wrong;
                fs::write(desk.path("broken.glb"), broken.bytes()).unwrap();
                refused += usize::from(input[0].load().is_err());
            }
        }
    }
    assert!(refused > 20, "{refused}");
}

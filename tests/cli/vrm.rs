//! A VRM gains expressions and keeps all else. `tests/real_programs` plays one in three-vrm.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;
use crate::graft::file::{File, index, list, name};

/// With `in.vrm`: the sample head with eye bones and one shape of its own, under an extension that `extend` writes.
pub fn figure(extend: impl FnOnce(&File) -> Value) -> Desk {
    let (desk, ada) = (Desk::new(), Value::from(format!("{}/rigs/ada.glb", env!("CARGO_MANIFEST_DIR"))));
    let own = "[shapes.own]\nsteps = [{ move = { at = \"chin\", by = [0, -0.1, 0], reach = 0.5 } }]\n[controls.own]\nslider = \"own\"";
    fs::write(desk.path("bare.toml"), format!("[mesh]\nfile = {ada}\n{own}")).unwrap();
    desk.succeed("build bare.toml -o bare.glb");
    let mut file = File::of(&desk.read("bare.glb"));
    file.json.as_object_mut().unwrap().retain(|key, _| key != "extras" && key != "animations");
    file.json["extensions"] = extend(&file);
    file.json["extensionsUsed"] = json!(Vec::from_iter(file.json["extensions"].as_object().unwrap().keys()));
    fs::write(desk.path("in.vrm"), file.bytes()).unwrap();
    desk
}

pub fn node(file: &File, wanted: &str) -> usize {
    file.list("nodes").iter().position(|node| name(node) == wanted).unwrap()
}

/// The targets that some binds set.
fn bound(file: &File, binds: &Value) -> Vec<String> {
    let names = &file.json["meshes"][0]["extras"]["targetNames"];
    list(binds).iter().map(|bind| names[index(&bind["index"])].as_str().unwrap().into()).collect()
}

#[test]
fn version_1_gains_expressions_with_measured_overrides_and_leaves_the_eyes_to_its_bones() {
    let desk = figure(|file| {
        let bones = [("head", "head"), ("leftEye", "eye_left"), ("rightEye", "eye_right")];
        let bones = Value::from_iter(bones.map(|(bone, own)| (bone, json!({ "node": node(file, own) }))));
        let sad =
            json!({ "morphTargetBinds": [{ "node": node(file, "face"), "index": 0, "weight": 1 }], "isBinary": true });
        let vrm = json!({
            "specVersion": "1.0", "meta": { "name": "Ada" }, "humanoid": { "humanBones": bones }, "lookAt": { "type": "bone" },
            "expressions": { "preset": { "sad": sad, "blink": { "extras": { "mine": 1 } } } },
        });
        json!({ "VRMC_vrm": vrm, "VRMC_springBone": { "springs": [{ "joints": [{ "node": 0 }] }] } })
    });
    let warnings = desk.succeed("build in.vrm --preset arkit --vrm -o out").stderr;
    assert!(
        warnings.contains("meta forbids changes") && warnings.contains("own expressions are kept: sad"),
        "{warnings}"
    );
    let (source, built) = (File::of(&desk.read("in.vrm")), File::of(&desk.read("out/in.vrm")));
    let same =
        ["VRMC_springBone", "VRMC_vrm/meta", "VRMC_vrm/humanoid", "VRMC_vrm/lookAt", "VRMC_vrm/expressions/preset/sad"];
    for place in same.map(|place| format!("/extensions/{place}")) {
        assert_eq!(built.json.pointer(&place), source.json.pointer(&place), "{place}");
    }
    let expressions = &built.json["extensions"]["VRMC_vrm"]["expressions"];
    let (preset, custom) = (&expressions["preset"], &expressions["custom"]);
    assert_eq!((preset.as_object().unwrap().len(), custom.as_object().unwrap().len()), (13, 52));
    assert_eq!(bound(&built, &preset["blink"]["morphTargetBinds"]), ["eyeBlinkLeft", "eyeBlinkRight"]);
    assert_eq!(preset["blink"]["extras"]["mine"], 1);
    assert_eq!(bound(&built, &custom["JawOpen"]["morphTargetBinds"]), ["jawOpen"]);
    assert_eq!(bound(&built, &custom["EyeLookInLeft"]["morphTargetBinds"]), ["eyeLookInLeft_lids"]);
    // Two blinks add up to an overshoot, which fading clears. A brow does not get in a blink's way.
    assert_eq!(
        [&custom["EyeBlinkLeft"]["overrideBlink"], &custom["BrowOuterUpLeft"]["overrideBlink"]],
        ["blend", "none"]
    );
    assert_eq!(custom["EyeBlinkLeft"]["overrideMouth"], "none");

    // Another rig takes the place of this one, and leaves no bind to a target that has gone.
    let warnings =
        desk.succeed("build out/in.vrm --preset visemes --collisions replace --no-morph-normals -o again.vrm").stderr;
    assert!(warnings.contains("gets no perfect sync"), "{warnings}");
    let again = File::of(&desk.read("again.vrm"));
    let expressions = &again.json["extensions"]["VRMC_vrm"]["expressions"];
    assert_eq!(bound(&again, &expressions["preset"]["aa"]["morphTargetBinds"]), ["viseme_aa"]);
    assert_eq!(bound(&again, &expressions["preset"]["sad"]["morphTargetBinds"]), ["own"]);
    assert!(expressions["custom"]["JawOpen"].is_null());
    assert!(list(&again.json["meshes"][0]["primitives"][0]["targets"]).iter().all(|target| target["NORMAL"].is_null()));
}

#[test]
fn version_0_gains_groups_and_looks_with_them_where_it_has_no_eye_bones() {
    let desk = figure(|file| {
        let a = json!({ "name": "A", "presetName": "a", "binds": [{ "mesh": 0, "index": 0, "weight": 100 }] });
        json!({ "VRM": {
            "meta": { "licenseName": "CC0" }, "humanoid": { "humanBones": [{ "bone": "head", "node": node(file, "head") }] },
            "firstPerson": { "lookAtTypeName": "Bone" }, "blendShapeMaster": { "blendShapeGroups": [a] },
        }})
    });
    let warnings = desk.succeed("build in.vrm --preset arkit --preset visemes --collisions replace -o out.vrm").stderr;
    assert!(!warnings.contains("forbids") && warnings.contains("now play the rig's shapes: aa"), "{warnings}");
    let built = File::of(&desk.read("out.vrm"));
    let vrm = &built.json["extensions"]["VRM"];
    let groups = list(&vrm["blendShapeMaster"]["blendShapeGroups"]);
    let group = |wanted: &str| groups.iter().find(|group| name(group) == wanted).unwrap();
    assert_eq!((groups.len(), name(&groups[0])), (17 + 52, "A"));
    assert_eq!(bound(&built, &group("A")["binds"]), ["viseme_aa"]);
    assert_eq!(bound(&built, &group("LookLeft")["binds"]), ["eyeLookInRight", "eyeLookOutLeft"]);
    assert_eq!([&group("JawOpen")["presetName"], &group("Blink_L")["presetName"]], ["unknown", "blink_l"]);
    assert_eq!(group("JawOpen")["binds"][0]["weight"], 100.0);
    assert_eq!(vrm["firstPerson"]["lookAtTypeName"], "BlendShape");
    assert!((15.0..=45.0).contains(&vrm["firstPerson"]["lookAtHorizontalOuter"]["xRange"].as_f64().unwrap()));

    assert_eq!(desk.succeed("build in.vrm -o plain").stdout.trim_end().rsplit('.').next(), Some("glb"));
    desk.refuse("build in.vrm --profile hybrid -o no.vrm", &["a VRM cannot be in the `hybrid` profile"]);
    desk.refuse("build square.obj -o no.vrm", &["a VRM can only be made from a VRM"]);
}

//! three-vrm plays the expressions that we give a figure. The figures are the VALID avatar, made a VRM of each version.

use std::fs;

use rigsmith::Input;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Parts, data, list, node};
use crate::validator::faults;

/// VRM's names and the avatar's. Those with a side come for both.
const TRUNK: [(&str, &str); 5] =
    [("hips", "Hips"), ("spine", "Spine"), ("chest", "Spine1"), ("neck", "Neck"), ("head", "Head")];
const LIMBS: [(&str, &str); 6] = [
    ("UpperLeg", "UpLeg"),
    ("LowerLeg", "Leg"),
    ("Foot", "Foot"),
    ("UpperArm", "Arm"),
    ("LowerArm", "ForeArm"),
    ("Hand", "Hand"),
];

/// 1.0 aims with its eye bones. 0.x faces -Z, and has none.
fn figure(version: &str) -> Parts {
    let mut parts = Parts::of(&fs::read(data("heads/valid/avatar.glb")).unwrap());
    let root = &mut parts.json;
    let nodes = list(&root["nodes"]).to_vec();
    let node = |name: &str| nodes.iter().position(|node| node["name"] == name).unwrap();
    let limbs = LIMBS.into_iter().chain((version == "1").then_some(("Eye", "Eye")));
    let limbs = limbs.flat_map(|(bone, own)| {
        [("left", "Left"), ("right", "Right")].map(|(a, b)| ([a, bone].concat(), node(&[b, own].concat())))
    });
    let bones: Vec<(String, usize)> =
        TRUNK.map(|(bone, own)| (bone.into(), node(own))).into_iter().chain(limbs).collect();
    let (hair, tip) = (node("HeadEnd"), node("HeadEnd_end"));
    let mut used = list(&root["extensionsUsed"]).to_vec();
    if version == "1" {
        let map = json!({ "inputMaxValue": 90, "outputScale": 90 });
        root["extensions"]["VRMC_vrm"] = json!({
            "specVersion": "1.0",
            "meta": { "name": "VALID", "authors": ["VALID"], "licenseUrl": "https://vrm.dev/licenses/1.0/", "modification": "allowModification" },
            "humanoid": { "humanBones": Value::from_iter(bones.iter().map(|(bone, node)| (bone, json!({ "node": node })))) },
            "lookAt": { "type": "bone", "rangeMapHorizontalInner": map, "rangeMapHorizontalOuter": map },
        });
        root["extensions"]["VRMC_springBone"] =
            json!({ "specVersion": "1.0", "springs": [{ "joints": [{ "node": hair }, { "node": tip }] }] });
        root["materials"][0]["extensions"]["VRMC_materials_mtoon"] =
            json!({ "specVersion": "1.0", "shadeColorFactor": [0.5, 0.4, 0.4] });
        used.extend(["VRMC_vrm", "VRMC_springBone", "VRMC_materials_mtoon"].map(Value::from));
    } else {
        let toon = |material: &Value| json!({ "name": material["name"], "shader": "VRM/MToon", "floatProperties": {}, "vectorProperties": {} });
        root["extensions"]["VRM"] = json!({
            "specVersion": "0.0",
            "meta": { "title": "VALID", "licenseName": "CC0" },
            "humanoid": { "humanBones": Value::from_iter(bones.iter().map(|(bone, node)| json!({ "bone": bone, "node": node }))) },
            "firstPerson": { "firstPersonBone": node("Head") },
            "secondaryAnimation": { "boneGroups": [{ "bones": [hair], "stiffiness": 1 }], "colliderGroups": [] },
            "materialProperties": Value::from_iter(list(&root["materials"]).iter().map(toon)),
        });
        used.push("VRM".into());
        root["nodes"].as_array_mut().unwrap().push(json!({ "rotation": [0, 1, 0, 0], "children": [node("Hips")] }));
        root["scenes"][0]["nodes"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .filter(|own| **own == node("Hips"))
            .for_each(|own| *own = json!(nodes.len()));
    }
    root["extensionsUsed"] = used.into();
    parts
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn three_vrm_plays_the_expressions_of_both_versions() {
    for version in ["0", "1"] {
        let (folder, source) = (TempDir::new().unwrap(), figure(version));
        let [input, out, mixes] = ["in.vrm", "out.vrm", "mixes.json"].map(|name| folder.path().join(name));
        fs::write(&input, source.glb()).unwrap();
        rigsmith::build(&[Input::new(&input).preset("arkit").preset("visemes")], &out).unwrap();
        let alone = ["JawOpen", "blink", "aa", "happy", "EyeLookOutLeft"].map(|name| (name, json!({ name: 1 })));
        let more =
            [("yaw", json!({ "yaw": 25 })), ("twice", json!({ "blink": 1, "EyeBlinkLeft": 1, "EyeBlinkRight": 1 }))];
        fs::write(&mixes, Value::from_iter(alone.into_iter().chain(more)).to_string()).unwrap();
        let [before, after] =
            [&input, &out].map(|path| serde_json::from_str::<Value>(&node("vrm.js", &[path, &mixes])).unwrap());
        println!(
            "three-vrm: {version}: {} presets, {} others: {}",
            list(&after["presets"]).len(),
            list(&after["customs"]).len(),
            after["travelsMm"]
        );

        let travel = |name: &str| after["travelsMm"][name].as_f64().unwrap();
        assert_eq!(before["travelsMm"]["JawOpen"], 0, "the figure had no such expression");
        assert!((30.0..60.0).contains(&travel("JawOpen")) && (6.0..20.0).contains(&travel("blink")));
        assert!(travel("aa") > 12.0 && travel("happy") > 8.0 && (3.0..12.0).contains(&travel("yaw")));
        assert_eq!(
            (&after["version"], list(&after["customs"]).len()),
            (&json!(version), if version == "1" { 52 } else { 53 })
        );
        assert!(
            ["springs", "toonMaterials"].iter().all(|key| before[key] != 0 && before[key] == after[key]),
            "{before} {after}"
        );
        if version == "1" {
            assert!((travel("twice") - travel("blink")).abs() < 0.01, "the override keeps two blinks from adding");
            assert!(travel("EyeLookOutLeft") < travel("yaw") / 2.0, "the eyeballs are the bones'");
        }
        let code = |fault: String| fault.split(" at ").next().unwrap().to_owned();
        let known: Vec<String> = faults(&source.glb()).into_iter().map(code).collect();
        let new: Vec<String> =
            faults(&fs::read(out).unwrap()).into_iter().filter(|fault| !known.contains(&code(fault.clone()))).collect();
        assert_eq!(new, [""; 0]);
    }
}

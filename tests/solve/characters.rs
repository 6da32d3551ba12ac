//! A model keeps its own document as its shapes go to bones.

use base64::Engine;
use serde_json::json;

use super::*;

/// Adds a clip that opens the jaw and then smiles, by the weights of its targets, and moves the root too.
fn with_clip(json: &mut Value) {
    let names = list(&json["meshes"][0]["extras"]["targetNames"]).to_vec();
    let row = |on: &'static str| names.iter().map(move |name| f32::from(name == on));
    let weights: Vec<f32> = ["", "jawOpen", "mouthSmileLeft"].into_iter().flat_map(row).collect();
    let mut add = |numbers: &[f32], kind: &str, width: usize| {
        let data = base64::prelude::BASE64_STANDARD.encode(bytemuck::cast_slice(numbers));
        let mut push = |key: &str, item: Value| {
            json[key].as_array_mut().unwrap().push(item);
            list(&json[key]).len() - 1
        };
        let buffer = push("buffers", json!({ "byteLength": 4 * numbers.len(), "uri": format!("data:;base64,{data}") }));
        let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": 4 * numbers.len() }));
        push(
            "accessors",
            json!({ "bufferView": view, "componentType": 5126, "count": numbers.len() / width, "type": kind }),
        )
    };
    let [seconds, weights, places] =
        [add(&[0.0, 1.0, 2.0], "SCALAR", 1), add(&weights, "SCALAR", 1), add(&[0.5; 9], "VEC3", 3)];
    let node = list(&json["nodes"]).iter().position(|node| node["mesh"] == 0).unwrap();
    json["animations"] = json!([{
        "name": "talk",
        "samplers": [{ "input": seconds, "output": weights }, { "input": seconds, "output": places }],
        "channels": [
            { "sampler": 0, "target": { "node": node, "path": "weights" } },
            { "sampler": 1, "target": { "node": 0, "path": "translation" } },
        ],
    }]);
    json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
}

/// The rig as its first clip has it at one of that clip's keys, but for the root.
fn played(desk: &Desk, name: &str, seconds: f32) -> (Vec<rigsmith::BoneTransform>, Vec<(String, f32)>) {
    let (rig, file) = (desk.rig(name), gltf::Gltf::open(desk.path(name)).unwrap());
    let mut bones: Vec<_> = Evaluator::new(&rig).evaluate().bone_transforms().collect();
    let (mut weights, document) = (Vec::new(), desk.document(name));
    for channel in file.animations().next().unwrap().channels().filter(|own| own.target().node().name() != Some("head"))
    {
        use gltf::animation::util::ReadOutputs::*;
        let reader = channel.reader(|_| file.blob.as_deref());
        let key = reader.read_inputs().unwrap().position(|own| own == seconds).unwrap();
        let bone = || rig.bones().position(|own| Some(own) == channel.target().node().name()).unwrap();
        match reader.read_outputs().unwrap() {
            Translations(mut all) => bones[bone()].translation = all.nth(key).unwrap(),
            Rotations(all) => bones[bone()].rotation = all.into_f32().nth(key).unwrap(),
            MorphTargetWeights(all) => {
                let names = list(&document["meshes"][0]["extras"]["targetNames"]).iter();
                let row = all.into_f32().skip(key * names.len());
                weights.extend(names.map(|name| name.as_str().unwrap().to_owned()).zip(row).filter(|own| own.1 != 0.0));
            }
            Scales(_) => panic!("no clip scales"),
        }
    }
    (bones, weights)
}

#[test]
fn a_models_own_clip_plays_on_the_new_bones() {
    let desk = Desk::new();
    desk.edit_glb("bare.glb", "own.glb", with_clip);
    for flags in ["", "--bones 8"] {
        desk.succeed(&format!("decompose own.glb {flags} -o out.glb"));
        let (rig, document) = (desk.rig("out.glb"), desk.document("out.glb"));
        assert!(document["animations"][0]["name"] == "talk" && list(&document["cameras"]).len() == 1);
        assert_eq!(document["animations"][0]["channels"][0]["target"], json!({ "node": 0, "path": "translation" }));
        for (seconds, open, smile) in [(0.5, 0.5, 0.0), (1.0, 1.0, 0.0), (1.5, 0.5, 0.5)] {
            let mut face = Evaluator::new(&rig);
            face.set("jawOpen", open).and(face.set("mouthSmileLeft", smile)).unwrap();
            let (frame, (bones, weights)) = (face.evaluate(), played(&desk, "out.glb", seconds));
            let on = rig.targets().zip(frame.target_weights()).filter(|own| *own.1 != 0.0);
            assert!(on.map(|(name, weight)| (name.to_owned(), *weight)).eq(weights), "{flags} {seconds}");
            for (a, b) in frame.bone_transforms().zip(bones) {
                assert!(
                    a.translation == b.translation
                        && a.rotation.iter().zip(b.rotation).all(|(a, b)| (a - b).abs() < 1e-6)
                );
            }
        }
    }
}

#[test]
fn a_default_weight_stays_part_of_the_face_and_vrm_is_refused() {
    let desk = Desk::new();
    let place = desk.rig("bare.glb").targets().position(|name| name == "cheekPuff").unwrap();
    desk.edit_glb("bare.glb", "own.glb", |json| json["meshes"][0]["weights"][place] = json!(0.3));
    desk.succeed("decompose own.glb -o out.glb");
    let (own, made) = (desk.rig("own.glb"), desk.rig("out.glb"));
    assert!(end_errors(&own, &made, |_| true)[1] < 0.05 && names(&made).len() == names(&own).len());

    desk.edit_glb("bare.glb", "figure.glb", |json| json["extensionsUsed"] = json!(["VRMC_vrm"]));
    desk.refuse("decompose figure.glb -o out.glb", "VRMC_vrm drives them");
}

#[test]
fn a_model_with_no_face_goes_onto_bones_but_has_no_jaw_to_find() {
    let desk = Desk(TempDir::new().unwrap());
    let strip: Vec<Vec3> = (0..42).map(|i| Vec3::new((i / 2) as f32, (i % 2) as f32, 0.0)).collect();
    let corners = (0..20).flat_map(|i| [[0, 2, 1], [1, 2, 3]].map(|own| own.map(|corner| 2 * i + corner)));
    let faces = corners.map(|points| Face { part: "strip".into(), points: points.into(), vertices: Vec::new() });
    desk.write("strip.obj", Obj { points: strip.clone(), faces: faces.collect() });
    let bent = |at: Vec3| {
        let angle = (at.x - 8.0).max(0.0) / 10.0;
        Vec3::new(at.x.min(8.0) + 10.0 * angle.sin(), at.y, 10.0 - 10.0 * angle.cos())
    };
    desk.sculpt("bent.obj", &Vec::from_iter(strip.iter().map(|&at| bent(at))));
    desk.write("rig.toml", "mesh.file = 'strip.obj'\nprofile = 'morphs'\nshapes.bend.sculpt = 'bent.obj'");
    desk.succeed("build rig.toml -o flat.glb");
    desk.edit_glb("flat.glb", "bare.glb", |json| _ = json.as_object_mut().unwrap().remove("extras"));
    for input in ["bare.glb", "flat.glb", "rig.toml"] {
        desk.succeed(&format!("decompose {input} --bones 6 -o out.glb"));
        let made = desk.rig("out.glb");
        assert!(made.targets().len() == 0 && end_errors(&desk.rig("flat.glb"), &made, |_| true)[1] < 100.0, "{input}");
    }
    desk.refuse("decompose bare.glb -o out.glb", "no jaw or eyes to find");
    desk.refuse("decompose strip.obj -o out.glb", "no shapes to decompose");
}

//! The JavaScript runtime in three.js, and the drivers in Blender, give the evaluator's poses.

use std::fs;
use std::path::Path;
use std::process::Command;

use glam::Vec3;
use rigsmith::{BlenderOptions, BoneTransform, Evaluator, Input, Profile, Rig};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::support::{Parts, Random, build, data, heads, index, list, load, node, on_disk};
use crate::three::{Trial, errors_mm, worst};

const MOST_ERROR_MM: f64 = 0.01;
const POSES: usize = 200;

/// Each sets from a few to most of the rig's own controls, anywhere in their travel or at an end.
fn seeded_controls(logic: &Value, count: usize) -> Vec<Map<String, Value>> {
    let (mut random, controls) = (Random(6), list(&logic["controls"]));
    let controls = &controls[..controls.len() - logic.get("inherited").map_or(0, index)];
    let pose = |_| {
        let chance = 0.1 + 0.6 * random.share();
        let mut value = |control: &Value| {
            let [min, max] = ["min", "max"].map(|end| control[end].as_f64().unwrap() as f32);
            let value = (min + (max - min) * (1.2 * random.share() - 0.1)).clamp(min, max);
            (control["name"].as_str().unwrap().to_owned(), json!(if random.share() < chance { value } else { 0.0 }))
        };
        controls.iter().map(&mut value).collect()
    };
    (0..count).map(pose).collect()
}

fn posed<'a>(rig: &'a Rig, controls: &Map<String, Value>) -> Evaluator<'a> {
    let mut face = Evaluator::new(rig);
    controls.iter().for_each(|(name, value)| face.set(name, value.as_f64().unwrap() as f32).unwrap());
    face
}

/// Turns the jaw about X as something other than the rig would, and gives its transform.
fn turn_jaw(rig: &Rig, face: &mut Evaluator<'_>, radians: f32) -> BoneTransform {
    let place = rig.bones().position(|name| name == "jaw").unwrap();
    let mut jaw = Evaluator::new(rig).evaluate().bone_transforms().nth(place).unwrap();
    jaw.rotation = glam::Quat::from_rotation_x(radians).to_array();
    face.set_bone("jaw", jaw).unwrap();
    jaw
}

fn logic_of(glb: &[u8]) -> Value {
    Parts::of(glb).json["extras"]["rigsmith"]["logic"].take()
}

/// A third of the poses have a gaze too.
fn three_js_error_mm(rig: &Rig, glb: &[u8], count: usize) -> f64 {
    let trial = |(number, controls): (usize, Map<String, Value>)| {
        let (mut face, mut random) = (posed(rig, &controls), Random(number as u64));
        let mut pose = json!({ "controls": controls });
        if number % 6 == 2 {
            let look = [100.0 * random.share() - 50.0, 80.0 * random.share() - 40.0];
            face.look(look[0], look[1]).unwrap();
            pose["look"] = json!(look);
        } else if number % 6 == 5 {
            let point = [random.share() - 0.5, 2.0 * random.share() - 0.3, 1.0];
            face.look_at(point).unwrap();
            pose["lookAt"] = json!(point);
        }
        Trial { pose, expected: face.evaluate().positions().to_vec() }
    };
    let trials: Vec<Trial> = seeded_controls(&logic_of(glb), count).into_iter().enumerate().map(trial).collect();
    worst(on_disk(glb, |path| errors_mm(path, &trials)))
}

/// A rig that its script has built in Blender, and saved.
struct Blend(TempDir);

impl Blend {
    fn of(glb: &[u8], take: Option<&str>) -> Self {
        let (blend, mut options) = (Self(TempDir::new().unwrap()), BlenderOptions::default());
        let [model, script, saved, csv] =
            ["face.glb", "face.py", "face.blend", "take.csv"].map(|name| blend.0.path().join(name));
        fs::write(&model, glb).unwrap();
        options.take = take.map(|text| fs::write(&csv, text).map(|()| csv).unwrap());
        // The model's own clips must not pose it.
        let baked = options
            .take
            .as_ref()
            .map(|take| rigsmith::bake(&(&model).into(), take, blend.0.path().join("baked.glb"), &Default::default()));
        let model = baked.map_or(model.clone(), |baked| baked.unwrap().written.remove(0));
        rigsmith::blender(&model.into(), &script, &options).unwrap();
        python(&[&script, &saved]);
        blend
    }

    /// The worst error of any trial, and what the file holds.
    fn drive(&self, trials: &[Trial]) -> (f64, Value) {
        let [saved, poses, out] = ["face.blend", "poses.json", "out.bin"].map(|name| self.0.path().join(name));
        fs::write(&poses, Value::from_iter(trials.iter().map(|trial| trial.pose.clone())).to_string()).unwrap();
        let printed = python(&[Path::new("tests/python/drive.py"), &saved, &poses, &out]);
        assert!(!printed.contains("Dependency cycle"), "{printed}");
        let facts: Value = serde_json::from_str(printed.lines().rfind(|line| line.starts_with('{')).unwrap()).unwrap();
        assert_eq!((&facts["unsound"], &facts["texts"]), (&json!([]), &json!(0)), "every driver runs without Python");

        let numbers: Vec<f32> =
            fs::read(out).unwrap().as_chunks().0.iter().map(|&own| f32::from_ne_bytes(own)).collect();
        assert_eq!(numbers.len(), 4 * index(&facts["vertices"]) * trials.len());
        let errors = trials.iter().zip(numbers.chunks(numbers.len() / trials.len())).flat_map(|(trial, theirs)| {
            theirs.chunks(4).map(|own| Vec3::from_slice(&own[1..]).distance(trial.expected[own[0] as usize].into()))
        });
        (1000.0 * worst(errors.map(f64::from)), facts)
    }
}

fn python(arguments: &[&Path]) -> String {
    let python =
        std::env::var_os("RIGSMITH_BLENDER_PYTHON").expect("RIGSMITH_BLENDER_PYTHON is not set: see docs/testing.md");
    let output = Command::new(python).args(arguments).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stderr).into_owned() + &String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}");
    printed
}

/// The controls as places of the board's handles.
fn handles(logic: &Value, controls: &Map<String, Value>) -> Value {
    let mut all: Map<String, Value> = controls.iter().map(|(name, value)| (name.clone(), json!([value, 0]))).collect();
    for found in list(&logic["boxes"]) {
        let names = ["x", "y"].map(|axis| logic["controls"][index(&found[axis])]["name"].as_str().unwrap());
        names.iter().for_each(|name| drop(all.remove(*name)));
        all.insert(found["name"].as_str().unwrap().into(), json!(names.map(|name| &controls[name])));
    }
    json!({ "handles": all })
}

/// Rest, and then the seeded poses.
fn blender_trials(rig: &Rig, logic: &Value, count: usize) -> Vec<Trial> {
    let trial = |controls| Trial {
        pose: handles(logic, &controls),
        expected: posed(rig, &controls).evaluate().positions().to_vec(),
    };
    let poses = seeded_controls(logic, count);
    let rest = poses[0].keys().map(|name| (name.clone(), json!(0))).collect();
    [rest].into_iter().chain(poses).map(trial).collect()
}

#[test]
#[ignore = "needs Node, Blender and RIGSMITH_TEST_DATA"]
fn the_evaluator_three_js_and_blender_agree_on_the_ict_head() {
    let head = &heads()[3];
    let (rig, logic) = (&head.rig, logic_of(&head.glb));
    let in_three = three_js_error_mm(rig, &head.glb, POSES);

    let mut trials = blender_trials(rig, &logic, POSES);
    // The take at its second second, and then a jaw that is turned by hand.
    let mut face = Evaluator::new(rig);
    [("jawOpen", 0.5), ("blinkLeft", 0.25)].into_iter().for_each(|(name, value)| face.set(name, value).unwrap());
    trials.push(Trial { pose: json!({ "frame": 25 }), expected: face.evaluate().positions().to_vec() });
    let rest: Map<String, Value> = rig.controls().map(|(name, _)| (name.into(), json!(0))).collect();
    let (mut face, mut pose) = (Evaluator::new(rig), handles(&logic, &rest));
    let jaw = turn_jaw(rig, &mut face, 0.35);
    assert!(face.evaluate().target_weights().iter().any(|&weight| weight > 0.3), "a corrective fires");
    pose["jaw"] = json!(0.35);
    trials.push(Trial { pose, expected: face.evaluate().positions().to_vec() });
    let blend = Blend::of(&head.glb, Some("seconds,jawOpen,eyeBlinkLeft\n0,0,0\n2,1,0.5\n"));
    let (in_blender, facts) = blend.drive(&trials);

    let pose = json!({ "controls": {}, "nodes": { "jaw": { "rotation": jaw.rotation } } });
    let by_bone = worst(on_disk(&head.glb, |path| {
        errors_mm(path, &[Trial { pose, expected: face.evaluate().positions().to_vec() }])
    }));
    println!(
        "runtimes: ict, {POSES} poses: three.js {in_three:.6} mm, its jaw turned by others {by_bone:.6}, Blender {in_blender:.6}"
    );
    println!("runtimes: in Blender {facts}");
    assert!(worst([in_three, by_bone, in_blender]) <= MOST_ERROR_MM);
    assert_eq!(list(&facts["poses"]).len(), rig.poses().len());

    let obj = fs::read_to_string(head.mesh.as_ref().unwrap()).unwrap();
    let count = |keyword: &str, words: usize| {
        obj.lines().filter(|line| line.starts_with(keyword) && line.split_whitespace().count() == words).count()
    };
    assert_eq!(facts["polygons"], json!({ "4": count("f ", 5), "3": count("f ", 4) }), "the quads come back");
    assert_eq!(facts["vertices"], count("v ", 4), "and the seams are joined");
}

#[test]
#[ignore = "needs Node, Blender and RIGSMITH_TEST_DATA"]
fn they_agree_in_the_other_profiles_and_on_characters() {
    const FEWER: usize = 18;
    let arkit = |path: &str| Input::new(data(path)).preset("arkit");
    let inputs = [
        ("morphs", Input::new("rigs/ada.glb").preset("arkit").preset("visemes")),
        ("bones", Input::new("rigs/ada.toml").bones(16)),
        ("VALID", arkit("heads/valid/avatar.glb").profile(Profile::Hybrid)),
        ("Rocketbox", arkit("heads/rocketbox/Female_Adult_05.fbx").profile(Profile::Hybrid)),
    ];
    for (name, input) in inputs {
        let glb = build(&input);
        let rig = load(&glb);
        let in_three = three_js_error_mm(&rig, &glb, FEWER);
        let (in_blender, facts) = Blend::of(&glb, None).drive(&blender_trials(&rig, &logic_of(&glb), FEWER));
        println!("runtimes: {name}, {FEWER} poses: three.js {in_three:.6} mm, Blender {in_blender:.6}; {facts}");
        assert!(worst([in_three, in_blender]) <= MOST_ERROR_MM);
    }
}

#[test]
#[ignore = "needs Node, Blender and RIGSMITH_TEST_DATA"]
fn a_planted_loss_of_the_limits_is_found_in_both() {
    let head = &heads()[0];
    let mut parts = Parts::of(&head.glb);
    parts.json["extras"]["rigsmith"]["logic"]["limits"] = json!([]);
    let in_three = three_js_error_mm(&head.rig, &parts.glb(), 6);
    let (in_blender, _) = Blend::of(&parts.glb(), None).drive(&blender_trials(&head.rig, &logic_of(&head.glb), 6));
    println!("runtimes: with no limits: three.js {in_three:.3} mm, Blender {in_blender:.3}");
    assert!(in_three > MOST_ERROR_MM && in_blender > MOST_ERROR_MM);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_runtime_shares_a_face_with_clips_and_drives_a_clone() {
    let folder = TempDir::new().unwrap();
    let [take, baked] = ["take.csv", "baked.glb"].map(|name| folder.path().join(name));
    fs::write(&take, "seconds,gaze.y,blink,jawOpen\n0,0,0,0\n1,-1,1,1\n").unwrap();
    on_disk(&heads()[0].glb, |path| rigsmith::bake(&path.into(), &take, &baked, &Default::default()).unwrap());
    let errors: Map<String, Value> = serde_json::from_str(&node("sharing.js", &[&baked])).unwrap();
    assert_eq!(errors.len(), 5);
    for (case, error) in errors {
        assert_eq!(error.as_f64().unwrap() < 1e-6, case != "untouched", "{case}: {error}");
    }
}

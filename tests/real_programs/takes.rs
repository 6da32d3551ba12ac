//! Recorded takes, baked and then played by three.js with none of our code.

use std::fs;

use rigsmith::{BakeOptions, Evaluator, Input, Profile, Rig};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{build, data, heads, load, on_disk};
use crate::three::{Trial, errors_mm, worst};
use crate::validator::faults;

const MOST_ERROR_MM: f64 = 0.1;
/// Every frame takes minutes, and is tried with `RIGSMITH_TEST_ALL`.
const USUAL_STRIDE: usize = 23;
/// Poses to a run of Node, which bounds the memory.
const BATCH: usize = 256;

/// The GLB, and what `bake` tells of it.
fn bake(glb: &[u8], take: &str, tolerance_mm: Option<f32>) -> (Vec<u8>, Value) {
    let (folder, mut options) = (TempDir::new().unwrap(), BakeOptions::default());
    options.tolerance_mm = tolerance_mm;
    let baked =
        on_disk(glb, |path| rigsmith::bake(&path.into(), data(take), folder.path().join("out.glb"), &options).unwrap());
    (fs::read(&baked.written[0]).unwrap(), serde_json::from_str(&baked.value.to_json()).unwrap())
}

/// The recording is read here again, with none of the library's code.
fn live_link_error_mm(rig: &Rig, baked: &[u8], stride: usize) -> f64 {
    let text = fs::read_to_string(data("takes/live-link-face.csv")).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let seconds = |row: &[&str]| -> f64 {
        row[0]
            .split(':')
            .zip([3600.0, 60.0, 1.0, 1.0 / 60.0])
            .map(|(field, unit)| field.parse::<f64>().unwrap() * unit)
            .sum()
    };
    let trial = |row: &&Vec<&str>| {
        let mut face = Evaluator::new(rig);
        for (name, value) in rows[0].iter().zip(row.iter()).skip(2).take(52) {
            face.set(&(name[..1].to_lowercase() + &name[1..]), value.parse::<f32>().unwrap().min(1.0)).unwrap();
        }
        let pose = json!({ "play": { "name": "live-link-face", "seconds": seconds(row) - seconds(&rows[1]) } });
        Trial { pose, expected: face.evaluate().positions().to_vec() }
    };
    let chosen: Vec<&Vec<&str>> = rows[1..].iter().step_by(stride).collect();
    on_disk(baked, |path| {
        worst(chosen.chunks(BATCH).flat_map(|rows| errors_mm(path, &Vec::from_iter(rows.iter().map(trial)))))
    })
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn live_link_face_plays_in_plain_three_js_as_the_evaluator_has_it() {
    let stride = if std::env::var_os("RIGSMITH_TEST_ALL").is_some() { 1 } else { USUAL_STRIDE };
    for (profile, stride) in [(Profile::Hybrid, stride), (Profile::Morphs, 97)] {
        let glb = build(&Input::new(data("heads/ict/neutral.glb")).preset("arkit").profile(profile));
        let (rig, (baked, told)) = (load(&glb), bake(&glb, "takes/live-link-face.csv", None));
        let error = live_link_error_mm(&rig, &baked, stride);
        println!(
            "takes: {profile:?}, one frame in {stride}: {error:.4} mm at worst; {} more bytes; {told}",
            baked.len() - glb.len()
        );
        assert!(error <= MOST_ERROR_MM && error <= told["tolerance_mm"].as_f64().unwrap() * 1.05);
        assert_eq!((told["seconds"].as_f64().unwrap().round(), &told["frames"]), (127.0, &json!(3809)));
        assert_eq!(faults(&baked), [""; 0]);

        if profile == Profile::Hybrid {
            let (coarse, told) = bake(&glb, "takes/live-link-face.csv", Some(1.0));
            let error = live_link_error_mm(&rig, &coarse, 97);
            println!("takes: within 1 mm: {error:.4} mm at worst; {told}");
            assert!(error > MOST_ERROR_MM && error <= 1.0 && told["weight_keys"].as_u64().unwrap() < 2500);
        }
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn every_closure_of_a_real_speech_is_sealed() {
    let glb = build(&Input::new("rigs/ada.glb").preset("visemes"));
    let (rig, (baked, told)) = (load(&glb), bake(&glb, "takes/rhubarb-long.json", None));
    let mut face = Evaluator::new(&rig);
    face.set("viseme_PP", 1.0).unwrap();
    let sealed = face.evaluate().positions().to_vec();
    let cues: Value = serde_json::from_slice(&fs::read(data("takes/rhubarb-long.json")).unwrap()).unwrap();
    let closures = cues["mouthCues"].as_array().unwrap().iter().filter(|cue| cue["value"] == "A");
    let trial = |cue: &Value| {
        let middle = cue["start"].as_f64().unwrap().midpoint(cue["end"].as_f64().unwrap());
        Trial { pose: json!({ "play": { "name": "rhubarb-long", "seconds": middle } }), expected: sealed.clone() }
    };
    let trials: Vec<Trial> = closures.map(trial).collect();
    let error = worst(on_disk(&baked, |path| errors_mm(path, &trials)));
    println!("takes: {} closures, {error:.4} mm from `viseme_PP` at worst; {told}", trials.len());
    assert!(trials.len() > 100 && error <= MOST_ERROR_MM);
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn the_validator_finds_nothing_new_in_a_baked_clip() {
    let valid = data("heads/valid/avatar.glb");
    let character = build(&Input::new(&valid).preset("osipa").morph_normals(false));
    let code = |fault: String| fault.split(" at ").next().unwrap().to_owned();
    let known: Vec<String> = faults(&fs::read(valid).unwrap()).into_iter().map(code).collect();
    let on_bones = build(&Input::new("rigs/ada.toml").bones(12));
    for (name, glb, known) in
        [("osipa", &heads()[3].glb, &[][..]), ("bones", &on_bones, &[]), ("VALID", &character, &known)]
    {
        let baked = bake(&bake(glb, "takes/rhubarb-short.json", None).0, "takes/live-link-face.csv", None).0;
        let new: Vec<String> =
            faults(&baked).into_iter().filter(|fault| !known.contains(&code(fault.clone()))).collect();
        println!("takes: {name} with two takes, {} bytes: {} new faults", baked.len(), new.len());
        assert_eq!(new, [""; 0]);
    }
}

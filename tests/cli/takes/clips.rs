//! The baked clip: on presets, within its tolerance, and beside the clips that are there.

use rigsmith::{Evaluator, Rig};
use serde_json::Value;

use super::{Weights, clip_names};
use crate::Desk;
use crate::graft::file::{File, list};

/// With `ada.glb`, built on `osipa` and `more`.
fn ada(more: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "rig.toml",
        format!("preset = {}\n{more}", Value::from(format!("{}/rigs/ada.toml", env!("CARGO_MANIFEST_DIR")))),
    );
    desk.succeed("build rig.toml -o ada.glb");
    desk
}

/// Fails unless a clip has, at a time, the weights that the rig gives those controls.
#[track_caller]
fn assert_pose(rig: &Rig, clip: &Weights, seconds: f64, controls: &[(&str, f32)]) {
    let mut face = Evaluator::new(rig);
    controls.iter().for_each(|&(name, value)| face.set(name, value).unwrap());
    for (target, &weight) in rig.targets().zip(face.evaluate().target_weights()) {
        let found = clip.at(target, seconds);
        assert!((found - f64::from(weight)).abs() < 1e-3, "`{target}` is {found} at {seconds}, and not {weight}");
    }
}

#[test]
fn osipa_takes_arkit_input_side_by_side_and_seals_on_rhubarbs_closure() {
    let desk = ada("[inputs]\nwink = { blinkLeft = 1, \"mood.y\" = 0.5 }\ncheekPuff = false\n");
    let rig = Rig::load(desk.path("ada.glb")).unwrap();
    let header = "seconds,MouthSmileLeft,MouthSmileRight,MouthFrownRight,EyeBlinkRight,EyeLookOutLeft,EyeLookInRight,wink,CheekPuff";
    desk.write("a.csv", format!("{header}\n0,0.5,0.25,0,1,0,0,0,0\n1,0,0,1,0,0.6,0.6,0,1\n2,0,0,0,0,0,0,1,0\n"));
    let warnings = desk.succeed("bake ada.glb a.csv --tolerance 0 -o a.glb").stderr;
    assert!(warnings.contains("no control for 1 of") && warnings.contains("CheekPuff"), "{warnings}");
    let clip = Weights::of(&File::of(&desk.read("a.glb")), "a");
    assert_pose(&rig, &clip, 0.0, &[("mood.y", 0.55), ("mood.x", 0.5), ("blinkRight", 1.0)]);
    assert_pose(&rig, &clip, 1.0, &[("mood.y", -0.8), ("mood.x", -1.0), ("gaze.x", 0.6)]);
    assert_pose(&rig, &clip, 2.0, &[("mood.y", 0.5), ("blinkLeft", 1.0)]);

    desk.write("b.tsv", "0\tD\n0.49\tA\n0.51\tD\n1\tX\n");
    desk.succeed("bake a.glb b.tsv --tolerance 0 -o b.glb");
    let file = File::of(&desk.read("b.glb"));
    assert_pose(&rig, &Weights::of(&file, "b"), 0.5, &[("press", 1.0), ("jawOpen", 0.08), ("mouthClose", 0.08)]);

    // Takes come first, none replaces another, and the rig is still whole.
    assert_eq!(clip_names(&file)[..2], ["a", "b"]);
    assert_eq!(clip_names(&file)[2..], clip_names(&File::of(&desk.read("ada.glb"))));
    assert!(desk.succeed("bake b.glb a.csv -o c.glb").stderr.contains("so the take's is `a_2`"));
    assert!(Rig::load(desk.path("c.glb")).unwrap().controls().eq(rig.controls()));
    desk.refuse("bake b.glb a.csv -o b.glb", &["it is one of the inputs"]);
}

#[test]
fn a_jaw_follows_its_arc_between_far_frames_and_what_is_held_gets_a_channel() {
    let desk = ada("");
    desk.write("a.csv", "seconds,jawOpen,browSqueeze\n0,0,0.5\n2,1,0.5\n");
    let keys = |flags: &str| -> u64 {
        let told = desk.succeed(&format!("bake ada.glb a.csv -o a.glb --format json {flags}")).stdout;
        serde_json::from_str::<Value>(&told).unwrap()["weight_keys"].as_u64().unwrap()
    };
    let [coarse, exact] = ["--tolerance 5", "--tolerance 0"].map(keys);
    assert!(coarse < 5 && exact > 20, "{coarse} and {exact} keys");
    let (file, rig) = (File::of(&desk.read("a.glb")), Rig::load(desk.path("ada.glb")).unwrap());
    assert_pose(&rig, &Weights::of(&file, "a"), 1.5, &[("jawOpen", 0.75), ("browSqueeze", 0.5)]);
    let channels = list(&file.named("animations", "a")["channels"]);
    let nodes: Vec<&Value> = channels
        .iter()
        .map(|own| &file.json["nodes"][own["target"]["node"].as_u64().unwrap() as usize]["name"])
        .collect();
    assert_eq!(nodes, ["jaw", "jaw", "face"]);
}

#[test]
fn an_input_that_names_no_control_is_a_mistake_in_the_rig() {
    let desk = Desk::new();
    desk.write("rig.toml", "preset = \"osipa\"\n[mesh]\nfile = \"square.obj\"\n[inputs]\nwink = { blnk = 1 }\n");
    desk.refuse("build rig.toml -o out.glb", &["rig.toml:5:10", "did you mean `blink`?"]);
}

#[test]
fn the_axes_of_boxes_stay_apart_and_a_pose_brings_its_gaze() {
    let desk = ada("[poses.aside]\nsneer = 1\nlook = [90, 0]\n");
    desk.write("a.csv", "seconds,Mood.Y,gaze.y,aside\n0,1,0.5,0\n1,0,0,0.5\n");
    desk.succeed("bake ada.glb a.csv --gain mood.y=0.25 --tolerance 0 -o a.glb");
    let (clip, rig) = (Weights::of(&File::of(&desk.read("a.glb")), "a"), Rig::load(desk.path("ada.glb")).unwrap());
    assert_pose(&rig, &clip, 0.0, &[("mood.y", 0.25), ("gaze.y", 0.5)]);
    assert_pose(&rig, &clip, 1.0, &[("sneer", 0.5), ("gaze.x", 0.5)]);
    desk.refuse("bake ada.glb a.csv --gain typo.y=0 -o a.glb", &["no channel of the take is named `typo.y`"]);
}

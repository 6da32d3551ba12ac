//! On scanned and generated shapes, and through Blender.

use std::env::var_os;
use std::process::Command;

use super::data::data;
use super::targets::{POSE, miss, remeshed};
use super::*;

/// With a head as `head.glb`.
fn desk_with(path: &str) -> Desk {
    let desk = Desk(TempDir::new().unwrap());
    fs::copy(data(&format!("heads/{path}")), desk.path("head.glb")).unwrap();
    desk
}

/// For each vertex, whether it is of the ICT head's eyeballs.
fn eyeballs(obj: &Obj) -> Vec<bool> {
    let mut is_eyeball = vec![false; obj.points.len()];
    let faces = obj.faces.iter().filter(|face| ["Cornea", "Sclera", "Iris"].iter().any(|own| face.part.contains(own)));
    faces.flat_map(|face| &face.points).for_each(|&point| is_eyeball[point] = true);
    assert!(is_eyeball.contains(&true));
    is_eyeball
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_scans_jaw_is_found_and_follows_its_arc() {
    /// Of the lower teeth, by their best rigid fit, as the data's own notes give it.
    const DEGREES: f32 = 25.3;
    const HINGE: Vec3 = Vec3::new(0.0, -5.5 * MM, 18.2 * MM);

    let desk = desk_with("ict/scanned-shapes.glb");
    let account = desk.json("decompose head.glb -o out.glb");
    let (degrees, hinge) = (number(&account["jaw"]["motions"][0]["degrees"]), vector(&account["jaw"]["hinge_mm"]) * MM);
    let (scans, made, obj) = (desk.rig("head.glb"), desk.rig("out.glb"), desk.obj("head.glb", ""));
    let is_eyeball = eyeballs(&obj);
    let worst = end_errors(&scans, &made, |vertex| !is_eyeball[vertex])[1];
    let open = posed(&scans, &[("jawOpen", 1.0)]);
    let mut teeth = obj.part("M_Teeth");
    teeth.retain(|&vertex| open[vertex].distance(obj.points[vertex]) > 5.0 * MM);
    let off =
        |rig| off_arc(&pick(&obj.points, &teeth), &pick(&posed(rig, &[("jawOpen", 0.5)]), &teeth), HINGE, DEGREES) / MM;
    let ([ours, morph], axis) = ([&made, &scans].map(off), hinge.distance(HINGE) / MM);
    println!(
        "decompose: {degrees} degrees, axis {axis:.2} mm off, ends within {worst:.3} mm, {ours:.2} mm off the arc, for {morph:.2}"
    );
    assert!((degrees - DEGREES).abs() < 0.3 && axis < 1.0 && worst < 0.05 && ours < 0.3 && morph > 2.0);
    assert!(vector(&account["jaw"]["motions"][0]["axis"]).x > 0.9999 && names(&made) == names(&scans));
    assert_eq!(list(&account["shapes"]).iter().filter(|shape| shape["gains_eye_bones"] == true).count(), 8);
    let sealed = [("jawOpen", 1.0), ("mouthClose", 1.0)];
    assert_within(&posed(&made, &sealed), &posed(&scans, &sealed), 0.05 * MM);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn forty_bones_give_the_scans() {
    let desk = desk_with("ict/scanned-shapes.glb");
    let (scans, is_eyeball) = (desk.rig("head.glb"), eyeballs(&desk.obj("head.glb", "")));
    let errors = [40, 6].map(|bones| {
        let account = desk.json(&format!("decompose head.glb --profile bones --bones {bones} -o out.glb"));
        let made = desk.rig("out.glb");
        assert!(made.bones().len() == bones && made.targets().len() == 0 && made.bones().any(|name| name == "jaw"));
        let errors = end_errors(&scans, &made, |vertex| !is_eyeball[vertex]);
        println!("bones: {bones}: mean and worst {errors:.2?} mm; combined {}", account["combined"]["error_mm"]);
        errors
    });
    assert!(errors[0][0] <= 0.55 && errors[0][1] <= 10.0 && errors[1][0] > 0.55);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn other_characters_keep_their_end_poses() {
    for path in ["makehuman/arkit-shapes.glb", "ict/identity-1-shapes.glb", "valid/avatar.glb"] {
        let account = desk_with(path).json("decompose head.glb -o out.glb");
        println!("decompose: {path}: {}, errors {}", account["jaw"]["motions"][0], account["error_mm"]);
        assert!(
            number(&account["jaw"]["motions"][0]["degrees"]) > 5.0 && number(&account["error_mm"]["max"]) < 0.05,
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn two_hundred_seeded_poses_come_back() {
    let desk = desk_with("ict/neutral.glb");
    desk.succeed("build head.glb --preset arkit --profile hybrid -o arkit.glb");
    for (noise, limit) in [(0.0, 0.02), (0.3, 0.1)] {
        let outcome = poses::given_back(&desk, "arkit.glb", 200, noise * MM);
        println!("solve: noise of {noise} mm: {outcome:?}");
        assert!(outcome.mean < limit && outcome.worst_mean < limit);
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn another_topology_gives_the_pose_of_a_real_head() {
    let desk = desk_with("ict/neutral.glb");
    desk.succeed("build head.glb --preset arkit --profile hybrid -o arkit.glb");
    let (rig, rest) = (desk.rig("arkit.glb"), desk.obj("arkit.glb", ""));
    let pout = [("mouthPucker", 0.8), ("browDownLeft", 1.0), ("browDownRight", 1.0), ("jawLeft", 0.5)];
    let shout = [("jawOpen", 1.0), ("mouthUpperUpLeft", 0.6), ("eyeSquintLeft", 0.7), ("mouthStretchRight", 0.5)];
    for pose in [POSE, pout, shout] {
        desk.write("scan.obj", remeshed(&rest, &posed(&rig, &pose), |part| part == "M_Face"));
        let answer = desk.json("solve arkit.glb --target scan.obj");
        println!("solve: another topology, {:.2} mm from {pose:?}: {}", miss(&rig, &answer, &pose), answer["pose"]);
        assert!(miss(&rig, &answer, &pose) < 0.5);
    }
}

#[test]
#[ignore = "needs Blender and RIGSMITH_TEST_DATA"]
fn a_sculpt_comes_back_exactly_through_blender() {
    let pose = [("jawOpen", 1.0), ("mouthSmileLeft", 1.0), ("mouthFunnel", 0.5)];
    for mesh in ["ict/generic_neutral_mesh.obj", "ict/neutral.glb", "makehuman/woman.glb"] {
        let desk = Desk(TempDir::new().unwrap());
        let file = toml::Value::from(data(&format!("heads/{mesh}")).to_str().unwrap());
        desk.write("plain.toml", format!("preset = 'arkit'\nprofile = 'hybrid'\nmesh.file = {file}"));
        let before = desk.obj("plain.toml", "jawOpen=1 mouthSmileLeft=1 mouthFunnel=0.5").points;
        let cheek =
            vector(&desk.json("inspect plain.toml")["landmarks"]["mouth_corner_left"]) + Vec3::new(0.01, -0.01, -0.015);
        let numbers = [cheek.x, cheek.y, cheek.z, 0.025, 4.0 * MM].map(|number| number.to_string());
        let mut blender = Command::new(var_os("RIGSMITH_BLENDER_PYTHON").unwrap_or("python3".into()));
        blender
            .arg("tests/python/reexport.py")
            .args(["posed.obj", "sculpt.obj"].map(|name| desk.path(name)))
            .args(numbers);
        let output = blender.output().expect("cannot run Python: see docs/testing.md");
        assert!(
            output.status.success(),
            "Blender failed: see docs/testing.md\n{}",
            String::from_utf8_lossy(&output.stderr)
        );

        let when = "when.pose = { jawOpen = 1, mouthSmileLeft = 1, mouthFunnel = 0.5 }";
        desk.write("rig.toml", format!("preset = 'plain.toml'\n[correctives.own]\n{when}\nsculpt = 'sculpt.obj'"));
        let after = desk.obj("rig.toml", "jawOpen=1 mouthSmileLeft=1 mouthFunnel=0.5").points;
        let [off, made] = [&with_lump(&before, cheek, Vec3::Z * 4.0 * MM), &before].map(|own| apart(own, &after) / MM);
        println!("round trip: {mesh}: {off:.4} mm from the sculpt, which moves {made:.1}");
        assert!(off < 0.01 && made > 2.0);
        let answer = desk.json("solve plain.toml --target sculpt.obj --corrective own");
        assert_eq!(answer["pose"].as_object().unwrap().len(), pose.len(), "{answer}");
        assert!(pose.iter().all(|(name, value)| number(&answer["pose"][name]) == *value), "{answer}");
    }
}

//! `solve` gives seeded poses back.

use rayon::prelude::*;
use rigsmith::SolveOptions;

use super::*;

/// Over some poses, in millimetres from the pose that the target was made of.
#[derive(Debug)]
pub struct Outcome {
    pub mean: f32,
    pub worst_mean: f32,
    /// Controls in the poses and in the answers.
    pub controls: [usize; 2],
}

/// `name` is a built GLB whose vertices are its source's. The noise is a standard deviation along each axis.
pub fn given_back(desk: &Desk, name: &str, count: u64, noise: f32) -> Outcome {
    let (rig, document) = (desk.rig(name), desk.document(name));
    let limits = list(&document["extras"]["rigsmith"]["logic"]["limits"]);
    let held: Vec<[&str; 2]> = (limits.iter().filter_map(|limit| limit.get("at_most")))
        .map(|limit| ["control", "by"].map(|key| names(&rig)[number(&limit[key]) as usize]))
        .collect();
    assert!(!held.is_empty());
    let one = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(1..=8);
        let chosen = random.choose_multiple(rig.controls(), count).into_iter();
        let mut pose: Vec<(&str, f32)> =
            chosen.map(|(name, own)| (name, own.start() + (own.end() - own.start()) * random.f32())).collect();
        // One in five has a control that a limit holds, and asks more of it than it may give.
        if seed.is_multiple_of(5) {
            pose.truncate(6);
            pose.extend([(held[0][0], 1.0), (held[0][1], random.f32())]);
        }
        let (wanted, file) = (posed(&rig, &pose), format!("target-{seed}.obj"));
        desk.sculpt(&file, &with_noise(&wanted, noise, seed));
        let mut options = SolveOptions::default();
        options.target = Some(desk.path(&file));
        let solution = rigsmith::solve(&desk.path(name).into(), &options).unwrap().value;
        fs::remove_file(desk.path(&file)).unwrap();
        let found: Vec<(&str, f32)> = solution.pose().collect();
        let value = |name: &str| found.iter().find(|own| own.0 == name).map_or(0.0, |own| own.1);
        assert!(held.iter().all(|&[control, by]| value(control).abs() <= value(by).max(0.0)), "{found:?}");
        // A value outside its travel is refused here.
        let error = mean(&posed(&rig, &found), &wanted) / MM;
        if error > 0.01 + 100.0 * noise {
            println!("solve: {error:.3} mm from {pose:?}: {found:?}");
        }
        (error, [pose.len(), found.len()])
    };
    let all: Vec<(f32, [usize; 2])> = (0..count).into_par_iter().map(one).collect();
    Outcome {
        mean: all.iter().map(|own| own.0).sum::<f32>() / count as f32,
        worst_mean: all.iter().map(|own| own.0).fold(0.0, f32::max),
        controls: [0, 1].map(|side| all.iter().map(|own| own.1[side]).sum()),
    }
}

#[test]
fn seeded_poses_come_back_through_boxes_correctives_and_limits() {
    let desk = Desk(TempDir::new().unwrap());
    rigsmith::build(&["rigs/ada.toml".into()], desk.path("ada.glb")).unwrap();
    for (noise, limit) in [(0.0, 0.02), (0.3 * MM, 0.1)] {
        let outcome = given_back(&desk, "ada.glb", 12, noise);
        assert!(outcome.worst_mean < limit && outcome.controls[1] <= outcome.controls[0] + 4, "{outcome:?}");
    }
}

#[test]
fn the_answer_has_the_poses_own_controls_and_no_others() {
    let desk = Desk::new();
    let pose = [
        ("eyeBlinkRight", 0.7),
        ("eyeLookUpLeft", 0.5),
        ("jawOpen", 0.6),
        ("mouthClose", 0.3),
        ("mouthSmileLeft", 0.8),
    ];
    desk.sculpt("target.obj", &posed(&desk.rig("hybrid.glb"), &pose));
    let answer = desk.json("solve hybrid.glb --target target.obj");
    assert_eq!(answer["pose"].as_object().unwrap().len(), pose.len(), "{answer}");
    assert!(pose.iter().all(|(name, value)| (number(&answer["pose"][name]) - value).abs() < 1e-3), "{answer}");
    assert!(number(&answer["error_mm"]["max"]) < 0.01 && number(&answer["error_mm"]["mean"]) < 0.001, "{answer}");
}

#[test]
fn a_target_beyond_the_limits_gets_the_nearest_pose_within_them() {
    let desk = Desk::new();
    // With no logic, nothing holds the lips' closing under the jaw's opening.
    let (bare, rest) = (desk.rig("bare.glb"), posed(&desk.rig("bare.glb"), &[]));
    let smile = minus(&posed(&bare, &[("mouthSmileLeft", 1.0)]), &rest);
    desk.sculpt("target.obj", &plus(&posed(&bare, &[("jawOpen", 0.3), ("mouthClose", 0.6)]), &times(&smile, 1.5)));
    let answer = desk.json("solve flat.glb --target target.obj");
    let [open, close, smile] = ["jawOpen", "mouthClose", "mouthSmileLeft"].map(|name| number(&answer["pose"][name]));
    assert!(
        close <= open && close > open - 0.01 && smile == 1.0 && number(&answer["error_mm"]["max"]) > 2.0,
        "{answer}"
    );
}

#[test]
fn locked_controls_stay_and_the_start_settles_a_tie() {
    let desk = Desk::new();
    let twins = "[shapes.a]\nsteps = [{ move = { at = 'chin', by = [0, 0, 0.1], reach = 0.5 } }]\n[shapes.b]\nmix = { a = 1 }\n";
    desk.write("rig.toml", head("") + twins + "[controls]\na.slider = 'a'\nb.slider = 'b'");
    desk.write("target.obj", desk.obj("rig.toml", "a=0.6"));
    let solved = |flags: &str| {
        let answer = desk.json(&format!("solve rig.toml --target target.obj {flags}"));
        ["a", "b"].map(|name| (100.0 * answer["pose"][name].as_f64().unwrap_or(0.0)).round())
    };
    assert!(solved("").contains(&60.0) && solved("").contains(&0.0));
    assert_eq!(solved("--set b=0.6"), [0.0, 60.0]);
    assert_eq!(solved("--set a=0.6"), [60.0, 0.0]);
    assert_eq!(solved("--set a=0.2 --lock a"), [20.0, 40.0]);
}

#[test]
fn pins_are_met_with_few_controls() {
    let desk = Desk::new();
    let landmarks = desk.json("inspect hybrid.glb")["landmarks"].clone();
    let (rest, wanted) =
        (desk.obj("hybrid.glb", ""), desk.obj("hybrid.glb", "jawOpen=0.5 mouthSmileLeft=0.7 eyeBlinkRight=1"));
    let pin = |name: &str| {
        let (at, vertex) = (vector(&landmarks[name]), rest.nearest("skin", vector(&landmarks[name])));
        let to = at + wanted.points[vertex] - rest.points[vertex];
        format!(" --pin {name}={},{},{}", to.x, to.y, to.z)
    };
    let pins = ["chin", "mouth_corner_left", "mouth_corner_right", "lid_upper_right"].map(pin).concat();
    let answer = desk.json(&format!("solve hybrid.glb{pins}"));
    assert!(answer["pose"].as_object().unwrap().len() <= 4 && number(&answer["error_mm"]["max"]) < 0.5, "{answer}");
    for (name, value) in [("jawOpen", 0.5), ("mouthSmileLeft", 0.7), ("eyeBlinkRight", 1.0)] {
        assert!((number(&answer["pose"][name]) - value).abs() < 0.1, "{answer}");
    }
    // Shut lips share their places, and each pin must take its own. The face of a foreign model is found first.
    let answer = desk.json("solve bare.glb --pin lip_lower+=0,-0.004,0 --pin lip_upper+=0,0,0");
    assert!(number(&answer["error_mm"]["max"]) < 2.0 && answer["pose"] != serde_json::json!({}), "{answer}");
    // Two controls that cancel must not be used for the little that is left of them.
    let answer = desk.json("solve bare.glb --pin chin+=0,-0.02,-0.012 --pin lid_upper_left+=0,-0.01,0");
    let pose = answer["pose"].as_object().unwrap();
    assert!(pose.len() <= 3 && pose.contains_key("jawOpen") && pose.contains_key("eyeBlinkLeft"), "{answer}");
    let pose = &desk.json("solve hybrid.glb --pin chin+=0,-0.002,0 --set mouthClose=0.8 --lock mouthClose")["pose"];
    assert!(number(&pose["mouthClose"]) == 0.8 && number(&pose["jawOpen"]) >= 0.8, "{pose}");
    assert!(desk.succeed("solve hybrid.glb --pin chin+=0,-0.2,0").stderr.contains("comes no nearer"));
    desk.refuse("solve hybrid.glb --pin chin+=0,-20,0", "lengths are in metres");
    desk.refuse("solve hybrid.glb --pin chn=0,0,0", "did you mean `chin`");
    desk.refuse("solve hybrid.glb --pin 9999999=0,0,0", "uses a vertex 9999999");
}

#[test]
fn the_answer_is_saved_as_a_named_pose() {
    let desk = Desk::new();
    desk.write("rig.toml", head("# Kept.\npreset = 'osipa'"));
    for (input, out) in [("rig.toml", "out/rig.toml"), ("hybrid.glb", "out.glb"), ("bare.glb", "own.glb")] {
        let target = desk.obj(input, "jawOpen=0.4");
        desk.write("target.obj", &target);
        let told = desk.succeed(&format!("solve {input} --target target.obj --name agape -o {out}")).stdout;
        assert!(told.contains("agape = { jawOpen = 0.4 }"), "{told}");
        desk.succeed(&format!("pose {out} --pose agape -o again.obj"));
        assert_within(&Obj::read(&desk.path("again.obj")).points, &target.points, 0.01 * MM);
        desk.refuse(&format!("solve {out} --target target.obj --name agape"), "has a pose named `agape`");
    }
    assert!(fs::read_to_string(desk.path("out/rig.toml")).unwrap().starts_with("# Kept."));
    desk.refuse("solve rig.toml --target target.obj -o rig.toml", "one of the inputs");
}

#[test]
fn a_wrong_call_is_told_its_cause() {
    let desk = Desk::new();
    desk.write("empty/notes.txt", "");
    desk.write("far.obj", "v 9 9 9\nv 9 9.1 9\nv 9.1 9 9\nf 1 2 3\n");
    for (flags, cause) in [
        ("", "nothing to solve for"),
        ("--target far.obj --pin chin=0,0,0", "cannot be solved for together"),
        ("--target gone.obj", "cannot read `gone.obj`"),
        ("--target empty", "has no meshes"),
        ("--target far.obj", "cannot be laid over"),
        ("--target far.obj --smooth 2", "only a take"),
        ("--target empty -o take.toml", "must end in `.csv`"),
        ("--pin chin=0,0", "3 numbers"),
        ("--pin chin=0,0,0 --lock jawOpne", "did you mean `jawOpen`"),
    ] {
        desk.refuse(&format!("solve hybrid.glb {flags}"), cause);
    }
    desk.refuse("solve far.obj --target far.obj", "no controls");
}

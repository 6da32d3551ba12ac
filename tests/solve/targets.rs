//! Targets that are not simply the rig's own mesh: moved, of another topology or face, or a whole take.

use std::collections::HashMap;

use glam::{Affine3A, Quat};

use super::*;

pub const POSE: [(&str, f32); 4] =
    [("jawOpen", 0.6), ("mouthSmileLeft", 0.8), ("eyeBlinkRight", 1.0), ("browInnerUp", 0.7)];

/// Some parts of `obj`, with a vertex in the middle of each edge and no other. So no vertex of it is one of the rig's.
pub fn remeshed(obj: &Obj, points: &[Vec3], is_wanted: impl Fn(&str) -> bool) -> Obj {
    let (mut new, mut numbers) = (Obj { points: Vec::new(), faces: Vec::new() }, HashMap::new());
    let mut fans: HashMap<usize, Vec<[usize; 2]>> = HashMap::new();
    let face = |points: Vec<usize>| Face { part: "skin".into(), points, vertices: Vec::new() };
    for old in obj.faces.iter().filter(|face| is_wanted(&face.part)) {
        let middles = [0, 1, 2].map(|i| {
            let [a, b] = [old.points[i], old.points[(i + 1) % 3]];
            *numbers.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                new.points.push(points[a].midpoint(points[b]));
                new.points.len() - 1
            })
        });
        new.faces.push(face(middles.into()));
        (0..3).for_each(|i| fans.entry(old.points[i]).or_default().push([middles[i], middles[(i + 2) % 3]]));
    }
    for fan in (0..points.len()).filter_map(|point| fans.get(&point)) {
        new.faces.extend(fan.iter().filter(|own| !own.contains(&fan[0][0])).map(|&[a, b]| face(vec![fan[0][0], a, b])));
    }
    new
}

/// Millimetres between the pose of an answer and the one that is wanted, on average over what that moves by over 1 mm.
pub fn miss(rig: &Rig, answer: &Value, wanted: &[(&str, f32)]) -> f32 {
    let found = answer["pose"].as_object().unwrap().iter().map(|(name, value)| (name.as_str(), number(value)));
    let [rest, wanted, found] = [&[], wanted, &Vec::from_iter(found)].map(|pose| posed(rig, pose));
    let moved: Vec<usize> = (0..rest.len()).filter(|&v| rest[v].distance(wanted[v]) > MM).collect();
    mean(&pick(&wanted, &moved), &pick(&found, &moved)) / MM
}

fn elsewhere(points: &[Vec3], scale: f32) -> Vec<Vec3> {
    let turn = Quat::from_rotation_y(0.2) * Quat::from_rotation_x(-0.1);
    let matrix = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::new(0.3, 1.6, -0.2) * scale);
    points.iter().map(|&at| matrix.transform_point3(at)).collect()
}

#[test]
fn a_target_in_other_units_or_another_place_is_laid_over_the_rig() {
    let desk = Desk::new();
    let rig = desk.rig("hybrid.glb");
    desk.sculpt("cm.obj", &times(&posed(&rig, &POSE), 100.0));
    desk.sculpt("moved.obj", &elsewhere(&posed(&rig, &POSE), 7.0));
    desk.succeed("pose hybrid.glb --set jawOpen=0.6 --set mouthSmileLeft=0.8 --set eyeBlinkRight=1 --set browInnerUp=0.7 -o posed.glb");
    for (file, is_moved) in [("cm.obj", false), ("moved.obj", true), ("posed.glb", false)] {
        let run = desk.succeed(&format!("solve hybrid.glb --target {file} --format json"));
        assert!(miss(&rig, &serde_json::from_str(&run.stdout).unwrap(), &POSE) < 0.01, "{file}: {}", run.stdout);
        assert_eq!(run.stderr.contains("laid over it"), is_moved, "{file}: {}", run.stderr);
    }
}

#[test]
fn a_mesh_of_another_topology_gives_the_pose() {
    let desk = Desk::new();
    let (rig, rest) = (desk.rig("hybrid.glb"), desk.obj("hybrid.glb", ""));
    desk.write("skin.obj", remeshed(&rest, &posed(&rig, &POSE), |part| part == "skin"));
    let answer = desk.json("solve hybrid.glb --target skin.obj");
    assert!(miss(&rig, &answer, &POSE) < 0.5 && number(&answer["error_mm"]["mean"]) < 0.3, "{answer}");
    desk.write("moved.obj", remeshed(&rest, &elsewhere(&posed(&rig, &POSE), 100.0), |_| true));
    let answer = desk.json("solve hybrid.glb --target moved.obj");
    assert!(miss(&rig, &answer, &POSE) < 1.0, "{answer}");
}

#[test]
fn another_face_gives_its_motion_from_its_own_rest() {
    let desk = Desk::new();
    let (rig, rest) = (desk.rig("hybrid.glb"), desk.obj("hybrid.glb", ""));
    // Fuller lips and chin, which the controls would try to give.
    let own = with_lump(&rest.points, Vec3::new(0.0, -0.07, 0.085), Vec3::Z * 3.0 * MM);
    let acted = plus(&own, &minus(&posed(&rig, &POSE), &rest.points));
    for (topology, limit) in [(None, 0.01), (Some(&rest), 0.3)] {
        for (name, points) in [("neutral.obj", &own), ("acted.obj", &acted)] {
            match topology {
                Some(obj) => desk.write(name, remeshed(obj, points, |part| part == "skin")),
                None => desk.sculpt(name, points),
            }
        }
        let [with, without] = ["--neutral neutral.obj", ""]
            .map(|flag| miss(&rig, &desk.json(&format!("solve hybrid.glb --target acted.obj {flag}")), &POSE));
        assert!(with < limit && without > with, "{with} {without}");
    }
    desk.refuse("solve hybrid.glb --target posed.obj --neutral neutral.obj", "must be one mesh");
}

#[test]
fn a_folder_of_noisy_meshes_becomes_a_smooth_take() {
    const FRAMES: usize = 20;

    let desk = Desk::new();
    let rig = desk.rig("hybrid.glb");
    let acted = |frame: usize| {
        [("jawOpen", 0.4 + 0.3 * (frame as f32 / 4.0).sin()), ("mouthDimpleLeft", 0.3 + frame as f32 / 50.0)]
    };
    for frame in 0..FRAMES {
        desk.sculpt(&format!("take/f{frame}.obj"), &with_noise(&posed(&rig, &acted(frame)), 0.5 * MM, frame as u64));
    }
    let jitter = |flags: &str| {
        let take = desk.json(&format!("solve hybrid.glb --target take {flags}"));
        let frames = list(&take["frames"]);
        assert!(frames.iter().enumerate().all(|(frame, own)| own["file"] == format!("f{frame}.obj")));
        assert!(frames.iter().enumerate().all(|(frame, own)| miss(&rig, own, &acted(frame)) < 0.15), "{take}");
        let dimples: Vec<f32> = frames.iter().map(|own| number(&own["pose"]["mouthDimpleLeft"])).collect();
        dimples.windows(3).map(|three| (three[0] + three[2] - 2.0 * three[1]).abs()).sum::<f32>()
    };
    let [smooth, raw] = ["-o take.csv --fps 25", "--smooth 0"].map(jitter);
    assert!(smooth < 0.5 * raw, "{smooth} {raw}");

    let mut take = csv::Reader::from_path(desk.path("take.csv")).unwrap();
    assert!(take.headers().unwrap().iter().eq(["seconds"].into_iter().chain(names(&rig))));
    let seconds: Vec<f32> = take.records().map(|row| row.unwrap()[0].parse().unwrap()).collect();
    assert_eq!((seconds.len(), seconds[5]), (FRAMES, 0.2));
}

#[test]
fn the_lids_and_lips_of_another_head_are_matched_by_its_landmarks() {
    let desk = Desk(TempDir::new().unwrap());
    rigsmith::build(&["rigs/ada.toml".into(), "rigs/bruno.toml".into()], desk.path("out")).unwrap();
    desk.write("neutral.obj", desk.obj("out/bruno.glb", ""));
    desk.write("acted.obj", desk.obj("out/bruno.glb", "jawOpen=0.5 blinkLeft=1"));
    let pose = &desk.json("solve out/ada.glb --target acted.obj --neutral neutral.obj")["pose"];
    let value = |name: &str| pose[name].as_f64().unwrap_or(0.0);
    assert!((value("jawOpen") - 0.5).abs() < 0.15 && value("mouthClose") < 0.15 && value("blinkLeft") > 0.6, "{pose}");
}

//! A rig's overrides survive a new export of its mesh, in which vertices and faces are in another order.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;

use rigsmith::{Evaluator, Input, Rig};

use crate::Desk;

const RIG: &str = "format = 1\npreset = \"arkit\"\n";
/// Each override, and a control that shows it.
const OVERRIDES: [(&str, &str); 3] = [
    ("[landmarks]\nbrow_inner = { nudge = [0.1, 0.15, 0] }\n", "browInnerUp"),
    ("[shapes.smile]\ngain = 0.5\n", "mouthSmileLeft"),
    ("[parts]\nrigid = [{ name = \"brows\" }, { material = \"hair\" }]\n", "browOuterUpLeft"),
];

/// The OBJ with its `v` lines shuffled and the faces of each group reversed.
fn export_again(obj: &str) -> String {
    /// A prime that is greater than the number of vertices, so that steps of it visit each once.
    const STEP: usize = 1_000_003;

    let points: Vec<&str> = obj.lines().filter(|line| line.starts_with("v ")).collect();
    let place = |old: usize| old * STEP % points.len();
    let mut shuffled = points.clone();
    points.iter().enumerate().for_each(|(old, line)| shuffled[place(old)] = line);
    let mut text = shuffled.join("\n") + "\n";
    let others: Vec<&str> = obj.lines().filter(|line| !line.starts_with("v ")).collect();
    for line in others.chunk_by(|a, b| a.starts_with("f ") && b.starts_with("f ")).flat_map(|run| run.iter().rev()) {
        let corner = |corner: &str| {
            let (point, rest) = corner.split_once('/').unwrap();
            format!("{}/{rest}", place(point.parse::<usize>().unwrap() - 1) + 1)
        };
        match line.strip_prefix("f ").map(|corners| corners.split(' ').map(corner).collect::<Vec<_>>()) {
            Some(corners) => writeln!(text, "f {} {} {}", corners[1], corners[2], corners[0]).unwrap(),
            None => writeln!(text, "{line}").unwrap(),
        }
    }
    text
}

/// Where a control takes the vertices that rest at each place, as their mean.
fn posed(rig: &Rig, control: &str) -> HashMap<[i32; 3], glam::Vec3> {
    let mut face = Evaluator::new(rig);
    let rest = face.evaluate().positions().to_vec();
    face.set(control, 1.0).unwrap();
    let mut sums: HashMap<[i32; 3], glam::Vec4> = HashMap::new();
    for (rest, &at) in rest.iter().zip(face.evaluate().positions()) {
        let moved = glam::Vec3::from(at) - glam::Vec3::from(*rest);
        *sums.entry(rest.map(|metres| (metres * 1e4).round() as i32)).or_default() += moved.extend(1.0);
    }
    sums.into_iter().map(|(place, sum)| (place, sum.truncate() / sum.w)).collect()
}

fn furthest_mm(one: &Rig, other: &Rig, control: &str) -> f32 {
    let [one, other] = [one, other].map(|rig| posed(rig, control));
    let distances: Vec<f32> = one.iter().filter_map(|(place, at)| Some(at.distance(*other.get(place)?))).collect();
    assert!(distances.len() * 100 > one.len() * 99, "the two rest in different places");
    1000.0 * distances.into_iter().fold(0.0, f32::max)
}

#[test]
fn nudges_gains_and_parts_fit_a_mesh_in_another_order() {
    let desk = Desk::new();
    fs::copy("rigs/ada.glb", desk.path("ada.glb")).unwrap();
    desk.succeed("pose ada.glb -o first.obj");
    fs::write(desk.path("second.obj"), export_again(&desk.text("first.obj"))).unwrap();
    fs::write(desk.path("plain.toml"), RIG).unwrap();
    fs::write(desk.path("tuned.toml"), RIG.to_owned() + &OVERRIDES.map(|(text, _)| text).concat()).unwrap();
    let load = |rig: &str, mesh: &str| Rig::load(Input::new(desk.path(rig)).mesh(desk.path(mesh))).unwrap();
    let [plain, first, second] =
        [("plain.toml", "second.obj"), ("tuned.toml", "first.obj"), ("tuned.toml", "second.obj")]
            .map(|(r, m)| load(r, m));
    assert_ne!(first.triangles(), second.triangles());
    for (text, control) in OVERRIDES {
        let (effect, drift) = (furthest_mm(&plain, &second, control), furthest_mm(&first, &second, control));
        println!("{control}: the override moves it by {effect:.2} mm, and the new export by {drift:.4} mm");
        assert!(effect > 1.0 && drift < 0.05, "{text}");
    }
}

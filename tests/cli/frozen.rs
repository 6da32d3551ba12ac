//! What release 0.1.0 read and wrote, in `tests/frozen`, still opens and still gives the poses that it gave then.

use std::collections::BTreeMap;
use std::fs;

use glam::Vec3;
use rigsmith::{CheckOptions, PoseOptions, Rig};
use serde_json::{Value, json};

use crate::Desk;

/// The recorded positions have six decimals.
const ROUNDING_MM: f32 = 0.002;
/// A later release may refine the weights and the shapes that it makes of the same text, but not change their sense.
const REFINEMENT_MM: f32 = 1.5;

/// How far the worst vertex of any pose is from where `poses.json` has it.
fn worst_mm(input: &str) -> f32 {
    let recorded: BTreeMap<String, Vec<Vec3>> = serde_json::from_str(include_str!("../frozen/poses.json")).unwrap();
    assert_eq!(recorded.len(), 4);
    let (desk, mut worst) = (Desk::new(), 0.0_f32);
    for (name, positions) in recorded {
        let mut options = PoseOptions::default();
        options.pose = Some(name);
        rigsmith::pose(&input.into(), desk.path("posed.obj"), &options).unwrap();
        let text = desk.text("posed.obj");
        let point = |line: &str| Vec3::from_slice(&line.split(' ').map(|n| n.parse().unwrap()).collect::<Vec<_>>());
        let posed: Vec<Vec3> = text.lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect();
        assert_eq!(posed.len(), positions.len());
        worst = posed.iter().zip(positions).map(|(now, then)| 1000.0 * now.distance(then)).fold(worst, f32::max);
    }
    worst
}

#[test]
fn a_frozen_glb_gives_its_recorded_poses() {
    let worst = worst_mm("tests/frozen/mask.glb");
    assert!(worst <= ROUNDING_MM, "{worst} mm");
}

#[test]
fn a_frozen_glb_is_drawn_and_checked() {
    let desk = Desk::new();
    fs::copy("tests/frozen/mask.glb", desk.path("mask.glb")).unwrap();
    for sheet in ["poses", "grid", "way", "some", "handles", "skin", "moves"] {
        let run = desk.succeed(&format!("sheet mask.glb --sheet {sheet} --size 64 -o sheet.png"));
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    }
    // Its blink falls short of the lower lid.
    let verdict = rigsmith::check(&[desk.path("mask.glb").into()], &CheckOptions::default()).unwrap();
    assert!(format!("{:?}", verdict.value).contains("blink-open"));
}

#[test]
fn a_frozen_rig_gives_the_same_names_and_nearly_the_same_poses() {
    let [then, now] = ["glb", "toml"].map(|kind| Rig::load(format!("tests/frozen/mask.{kind}")).unwrap());
    let names = |rig: &Rig| -> Value {
        let controls: Vec<_> = rig.controls().collect();
        json!([controls, Vec::from_iter(rig.bones()), Vec::from_iter(rig.targets()), Vec::from_iter(rig.poses())])
    };
    assert_eq!(names(&now), names(&then));
    let worst = worst_mm("tests/frozen/mask.toml");
    assert!(worst <= REFINEMENT_MM, "{worst} mm");
}

//! The commands on the sample heads.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Desk;

fn desk_with(samples: &[&str]) -> Desk {
    let desk = Desk::new();
    for name in samples {
        fs::copy(Path::new("rigs").join(name), desk.path(name)).unwrap();
    }
    desk
}

#[test]
fn demo_builds_and_draws_keeps_edits_and_suggests_commands_that_work() {
    let desk = Desk::new();
    let edited = fs::read_to_string("rigs/ada.toml").unwrap() + "\n[poses.mine]\n";
    fs::create_dir(desk.path("demo")).unwrap();
    fs::write(desk.path("demo/ada.toml"), &edited).unwrap();

    let run = desk.succeed("demo");
    assert_eq!(desk.text("demo/ada.toml"), edited);
    assert!(run.stderr.matches("warning:").count() == 1 && run.stderr.contains("ada.toml"), "{}", run.stderr);
    assert_eq!(desk.names("demo/out"), ["ada.glb", "ada.png", "bruno.glb", "cast.png", "cleo.glb"]);
    assert!(desk.succeed("inspect demo/out/ada.glb").stdout.contains("  mine "));

    let suggested: Vec<&str> = run.stdout.lines().filter_map(|line| line.strip_prefix("  rigsmith ")).collect();
    assert!(suggested.len() >= 3, "{}", run.stdout);
    for line in suggested {
        desk.succeed(line);
    }
}

#[test]
fn a_built_glb_poses_and_inspects_as_its_rig_does() {
    let desk = desk_with(&["ada.toml", "ada.glb"]);
    desk.succeed("build ada.toml -o built.glb");
    desk.refuse("build ada.toml -o ada.glb", &["one of the inputs"]);
    let posed = |flags: &str| {
        desk.succeed(&format!("pose {flags} -o posed.obj"));
        desk.text("posed.obj")
    };
    let happy = posed("built.glb --pose happy --look -10,5");
    assert!(happy == posed("ada.toml --pose happy --look -10,5"));
    assert!(happy != posed("built.glb --pose happy --look-at -0.2,0,1") && happy != posed("built.glb --look -10,5"));

    let [from_text, from_glb] = ["ada.toml", "built.glb"].map(|input| {
        let mut summary: Value = desk.succeed(&format!("inspect {input} --format json")).stdout.parse().unwrap();
        assert_eq!(summary["input"].take(), input);
        summary
    });
    assert_eq!(from_text, from_glb);
}

#[test]
fn a_posed_obj_serves_as_a_sculpt() {
    /// A target leaves out moves of under a thousandth of a millimetre. This allows as much again for rounding.
    const MOST_ERROR_M: f32 = 2e-6;
    let desk = desk_with(&["ada.toml", "ada.glb"]);
    desk.succeed("pose ada.toml --pose happy -o sculpts/happy.obj");
    fs::write(desk.path("more.toml"), "[shapes.copy]\nsculpt = \"sculpts/happy.obj\"\n").unwrap();
    desk.succeed("pose ada.toml --preset more.toml --set copy=1 -o copy.obj");
    desk.refuse("pose ada.toml --preset more.toml -o sculpts/happy.obj", &["one of the inputs"]);

    let [sculpt, copy] = ["sculpts/happy.obj", "copy.obj"].map(|name| -> Vec<f32> {
        let text = desk.text(name);
        let points = text.lines().filter_map(|line| line.strip_prefix("v "));
        points.flat_map(str::split_whitespace).map(|number| number.parse().unwrap()).collect()
    });
    let error = sculpt.iter().zip(&copy).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(sculpt.len() == copy.len() && error < MOST_ERROR_M, "{error} m");
}

#[test]
fn mesh_swaps_the_model_that_a_rig_names() {
    let desk = desk_with(&["ada.toml"]);
    fs::copy("rigs/ada.glb", desk.path("export.glb")).unwrap();
    desk.refuse("inspect ada.toml", &["ada.glb"]);
    assert!(desk.succeed("inspect ada.toml --mesh export.glb").stdout.contains("jawOpen"));
}

//! The verdicts on real heads that lack something, and on models that are no heads.

use rigsmith::InitOptions;

use super::data::data;
use super::*;

/// The causes of the verdict under `arkit`, each once, and the controls that are left.
fn verdict(input: &Input) -> (Vec<String>, Vec<String>) {
    let facts: serde_json::Value = serde_json::from_str(&rigsmith::inspect(input).unwrap().value.to_json()).unwrap();
    let all = |list: &str, key: &str| -> Vec<String> {
        facts[list].as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap().into()).collect()
    };
    let mut causes = all("verdict", "cause");
    causes.dedup();
    (causes, all("controls", "name"))
}

/// The rig that `init` writes, if it finds a face.
fn init(desk: &Desk, model: &Path) -> Option<Input> {
    let mut options = InitOptions::default();
    (options.output, options.presets, options.force) = (Some(desk.path("found.toml")), vec!["arkit".into()], true);
    rigsmith::init(model, &options).unwrap().value.has_face.then(|| desk.path("found.toml").into())
}

#[test]
#[ignore = "needs the test data"]
fn each_harder_head_gets_its_verdict_and_no_dead_control() {
    let desk = Desk::new();
    for (file, expected) in [
        ("lee-perry-smith/LeePerrySmith.glb", "eyes-shut no-eyeballs no-teeth no-tongue unsure"),
        ("mhr/body.ply", "mouth-sealed no-lids no-eyeballs unsure"),
        ("nefertiti/nefertiti-lowres.obj", "mouth-sealed no-lids no-eyeballs unsure"),
        ("suzanne/Suzanne.gltf", "mouth-sealed unsure proportion"),
        ("knight/Knight.glb", "mouth-sealed no-lids unsure proportion"),
        ("vrm/cool_loops.vrm", "mouth-sealed no-lids unsure proportion"),
    ] {
        let model = data(&format!("heads/{file}"));
        let written = init(&desk, &model).expect(file);
        let (causes, names) = verdict(&Input::new(&model).preset("arkit"));
        assert!(expected.split(' ').all(|cause| causes.contains(&cause.into())), "{file}: {causes:?}");
        assert_eq!(verdict(&written), (causes.clone(), names.clone()), "{file}");
        for (control, cause) in [("jawOpen", "mouth-sealed"), ("eyeLookUpLeft", "no-eyeballs")] {
            assert_ne!(names.contains(&control.into()), causes.contains(&cause.into()), "{file}: {control}");
        }
        let rig = Rig::load(written).unwrap();
        for name in names.iter().filter(|name| *name != "mouthClose") {
            assert!(longest(&moves(&rig, &[(name, 1.0)])) > 0.0, "{file}: {name}");
        }
    }
}

#[test]
#[ignore = "needs the test data"]
fn the_ogre_has_no_face_until_it_is_given_a_pair_of_eyes() {
    let (desk, model) = (Desk::new(), data("heads/ogre/controlmesh.obj"));
    assert!(init(&desk, &model).is_none());
    let landmarks = "
        eye_inner_left = [0.09, 0.15, 0.47]
        eye_outer_left = [0.25, 0.15, 0.42]
        lid_upper_left = [0.17, 0.17, 0.46]
        lid_lower_left = [0.17, 0.13, 0.47]
        mouth_corner_left = [0.17, -0.265, 0.66]
        lip_upper = [0, -0.24, 0.74]
        lip_lower = [0, -0.28, 0.74]
        chin = [0, -0.58, 0.82]
        jaw_hinge = [0, -0.05, 0.1]";
    let filled = fs::read_to_string(desk.path("found.toml")).unwrap() + landmarks;
    let (causes, names) = verdict(&desk.write("filled.toml", &filled).into());
    assert_eq!(causes, ["no-lids", "no-eyeballs", "no-teeth", "no-tongue", "proportion"]);
    assert!(names.contains(&"jawOpen".into()));
}

#[test]
#[ignore = "needs the test data"]
fn the_ordinary_heads_lack_nothing_and_are_in_proportion() {
    let casts = (1..=4).map(|number| format!("ict/cast/identity-{number}.glb"));
    let figures = ["woman", "old-man", "child", "low-poly"].map(|name| format!("makehuman/{name}.glb"));
    let others = ["ict/neutral.glb", "valid/avatar.glb", "rocketbox/Female_Adult_05.fbx"].map(String::from);
    for file in casts.chain(figures).chain(others) {
        let (causes, _) = verdict(&Input::new(data(&format!("heads/{file}"))).preset("arkit"));
        assert!(causes.iter().all(|cause| cause == "unsure"), "{file}: {causes:?}");
    }
}

#[test]
#[ignore = "needs the test data"]
fn no_sample_of_gltf_is_taken_for_a_face() {
    let (mut open, mut refused) = (vec![data("gltf")], 0);
    while let Some(path) = open.pop() {
        open.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let is_model = path.extension().is_some_and(|end| ["glb", "gltf", "vrm"].iter().any(|own| end == *own));
        if is_model && Rig::load(&path).is_ok() {
            let error = Rig::load(Input::new(&path).preset("arkit")).expect_err(&path.display().to_string());
            assert!(error.to_string().contains("no face was found"), "{}: {error}", path.display());
            refused += 1;
        }
    }
    assert!(refused > 30);
}

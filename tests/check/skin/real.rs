//! Real characters: as they were published, with a face on them, and with defects planted.

use super::faces::File;
use super::*;
use crate::data::data;

/// A desk with a file of the test data on it, as `name`.
fn with(path: &str, name: &str) -> Desk {
    let desk = Desk::new("");
    fs::copy(data(path), desk.path(name)).unwrap();
    desk
}

fn messages(report: &Value) -> Vec<String> {
    of_skin(report, "findings").iter().map(|found| format!("{}: {}", found["rule"], found["message"])).collect()
}

/// The search would take most of the time, and have nothing to say of the skin.
fn without_shapes(file: &mut File) {
    file.json["extras"] = serde_json::json!({});
    for mesh in file.json["meshes"].as_array_mut().unwrap() {
        mesh.as_object_mut().unwrap().retain(|key, _| key != "weights" && key != "extras");
        let primitives = mesh["primitives"].as_array_mut().unwrap();
        primitives.iter_mut().for_each(|primitive| drop(primitive.as_object_mut().unwrap().remove("targets")));
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_knight_is_sound_in_all_of_his_clips_until_a_defect_is_planted() {
    let desk = with("heads/knight/Knight.glb", "knight.glb");
    let sound = desk.json("knight.glb");
    assert_clean(&sound);
    assert_eq!(skipped(&sound), ["eye-pivot", "jaw-pivot"]);

    let mut file = File::read(desk.path("knight.glb"));
    let (shin, skin) = (file.node("lowerleg.l"), file.json["skins"][0].clone());
    file.edit::<16>(&skin["inverseBindMatrices"], |joint, matrix| {
        matrix[12] += if skin["joints"][joint] == shin { 0.02 } else { 0.0 };
    });
    assert_only(&file.check(&desk), "bind-not-rest", "error", 14.0..16.0, "`lowerleg.l`");
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_strays_of_the_rocketbox_character_are_found() {
    let report = with("heads/rocketbox/Female_Adult_05.fbx", "figure.fbx").json("figure.fbx");
    let messages = messages(&report);
    println!("check: Rocketbox: {messages:#?}");
    // Her lids have weight on the side of her head, and over the other brow.
    for words in ["stray-weight\": \"`Bip01 REyeBlinkBottom`", "cross-side-weight\": \"`Bip01 LEyeBlinkTop`"] {
        assert!(messages.iter().any(|message| message.contains(words)), "{words}");
    }
    assert!(messages.len() < 10 && skipped(&report).is_empty());
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_joints_and_weights_that_we_make_are_sound() {
    for path in ["ict/neutral.glb", "makehuman/child.glb", "valid/avatar.glb"] {
        let desk = with(&format!("heads/{path}"), "head.glb");
        fs::write(desk.path("rig.toml"), format!("{JAW}{BITE}")).unwrap();
        assert_eq!(desk.run("build rig.toml --mesh head.glb -o built.glb").code, 0);
        let mut file = File::read(desk.path("built.glb"));
        without_shapes(&mut file);
        for report in [desk.json("built.glb"), file.check(&desk)] {
            assert_eq!((messages(&report), skipped(&report)), (vec![], vec!["clip-stretch"]), "{path}");
        }
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn of_the_khronos_skins_only_the_invalid_one_has_no_common_root() {
    for number in 0..12 {
        let path = data(&format!("gltf/asset-generator/Animation_Skin/Animation_Skin_{number:02}.gltf"));
        let verdict = rigsmith::check(&[path.into()], &Default::default()).unwrap().value;
        let has_roots = verdict.reports()[0].findings().iter().any(|finding| finding.rule() == "no-common-root");
        assert_eq!(has_roots, number == 6, "{verdict}");
    }
}

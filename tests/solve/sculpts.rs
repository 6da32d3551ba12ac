//! The round trip: a pose is written, sculpted, and named in a corrective.

use super::*;

const POSE: [(&str, f32); 3] = [("jawOpen", 0.8), ("mood.y", 1.0), ("mouthClose", 0.5)];
const WHEN: &str = "when = { pose = { jawOpen = 0.8, 'mood.y' = 1, mouthClose = 0.5 } }";
const EXACT: f32 = 0.003 * MM;

/// The pose, with a lump where the jaw and the head share the skin.
fn sculpted(rig: &Rig) -> Vec<Vec3> {
    with_lump(&posed(rig, &POSE), Vec3::new(0.035, -0.06, 0.06), Vec3::new(3.0, 1.0, 1.0) * MM)
}

#[test]
fn a_corrective_on_a_pose_gives_its_sculpt_there_and_nothing_with_a_control_at_rest() {
    let desk = Desk(TempDir::new().unwrap());
    desk.write("plain.toml", head("preset = 'osipa'"));
    let (plain, sculpt) = (desk.rig("plain.toml"), sculpted(&desk.rig("plain.toml")));
    desk.sculpt("own.obj", &sculpt);
    desk.write("rig.toml", format!("preset = 'plain.toml'\n[correctives.own]\n{WHEN}\nsculpt = 'own.obj'"));
    let rig = desk.rig("rig.toml");
    assert_within(&posed(&rig, &POSE), &sculpt, EXACT);
    for pose in [&POSE[..2], &POSE[1..], &[POSE[0], POSE[2]]] {
        assert_within(&posed(&rig, pose), &posed(&plain, pose), 0.0);
    }
    let near = [POSE[0], ("mood.y", 0.5), POSE[2]];
    assert!((1.0..2.0).contains(&(apart(&posed(&rig, &near), &posed(&plain, &near)) / MM)));

    for (when, cause) in [
        ("{ pose = { jawOpen = 0 } }", "the rest pose"),
        ("{ pose = { jawOpen = 2 } }", "cannot be 2"),
        ("{ pose = { jawOpne = 1 } }", "did you mean `jawOpen`"),
        ("{ pose = { jawOpen = 1 }, all = ['smile'] }", "a pose says all"),
        ("{ pose = { mouthClose = 1 } }", "can never come on"),
    ] {
        desk.write(
            "wrong.toml",
            format!("preset = 'plain.toml'\n[correctives.own]\nwhen = {when}\nsculpt = 'own.obj'"),
        );
        desk.refuse("inspect wrong.toml", cause);
    }
}

#[test]
fn a_sculpt_has_the_last_word_over_a_repair_that_is_on_in_its_pose() {
    let desk = Desk(TempDir::new().unwrap());
    let rig = "[shapes.bite]\nsteps = [{ move = { at = 'lip_lower', lip = 'lower', by = [0, 0.05, 0], reach = 0.4 } }]\n\
        [correctives.parted]\nwhen = { pose = { bite = 1 } }\nmend = 'lips-cross'\n";
    desk.write("mended.toml", head("") + rig);
    assert!(desk.rig("mended.toml").targets().any(|name| name == "parted_fix"));
    let pose = [("bite", 1.0), ("jawSide", 0.5)];
    let sculpt = with_lump(&posed(&desk.rig("mended.toml"), &pose), Vec3::new(0.0, -0.06, 0.085), Vec3::Z * MM);
    desk.sculpt("own.obj", &sculpt);
    desk.write(
        "rig.toml",
        head("") + rig + "[correctives.own]\nwhen = { pose = { bite = 1, jawSide = 0.5 } }\nsculpt = 'own.obj'",
    );
    assert_within(&posed(&desk.rig("rig.toml"), &pose), &sculpt, EXACT);
}

#[test]
fn solve_finds_the_pose_under_a_sculpt_and_writes_its_corrective() {
    let desk = Desk(TempDir::new().unwrap());
    desk.write("plain.toml", head("preset = 'osipa'"));
    let sculpt = sculpted(&desk.rig("plain.toml"));
    desk.sculpt("sculpts/own.obj", &sculpt);
    let answer = desk.json("solve plain.toml --target sculpts/own.obj --corrective jowl -o out/rig.toml");
    assert_eq!(answer["pose"].as_object().unwrap().len(), 3, "{answer}");
    assert!(POSE.iter().all(|(name, value)| number(&answer["pose"][name]) == *value), "{answer}");
    assert!((3.0..3.4).contains(&number(&answer["error_mm"]["max"])), "{answer}");
    assert_within(&posed(&desk.rig("out/rig.toml"), &POSE), &sculpt, EXACT);
    desk.write("pasted.toml", format!("preset = 'plain.toml'\n{}", answer["corrective"].as_str().unwrap()));
    assert_within(&posed(&desk.rig("pasted.toml"), &POSE), &sculpt, EXACT);

    desk.sculpt("moved.obj", &plus(&sculpt, &vec![Vec3::X * 0.05; sculpt.len()]));
    desk.refuse("solve plain.toml --target moved.obj --corrective jowl", "moved, turned or scaled");
    desk.sculpt("short.obj", &sculpt[1..]);
    desk.refuse("solve plain.toml --target short.obj --corrective jowl", "not the mesh's");
}

#[test]
fn the_morphs_profile_says_that_it_loses_a_sculpt() {
    let desk = Desk::new();
    desk.write("own.obj", desk.obj("hybrid.glb", "jawOpen=1"));
    desk.refuse("solve flat.glb --target own.obj --corrective own", "has no correctives");
    for (pose, is_lost) in [("jawOpen = 0.7", true), ("jawOpen = 1, cheekPuff = 1", true), ("jawOpen = 1", false)] {
        desk.write(
            "rig.toml",
            head("preset = 'arkit'") + &format!("[correctives.own]\nwhen.pose = {{ {pose} }}\nsculpt = 'own.obj'"),
        );
        assert_eq!(
            desk.succeed("inspect rig.toml").stderr.contains("cannot give the sculpt of `own`"),
            is_lost,
            "{pose}"
        );
    }
}

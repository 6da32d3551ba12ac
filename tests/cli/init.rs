//! `rigsmith init`.

use serde_json::Value;

use super::*;

/// With the sample head, and a preset that builds fast.
fn desk() -> Desk {
    let desk = Desk::new();
    fs::create_dir(desk.path("heads")).unwrap();
    fs::copy("rigs/ada.glb", desk.path("heads/ada.glb")).unwrap();
    fs::write(desk.path("jaw.toml"), "[bones.jaw]\ncorners = 0.45").unwrap();
    desk
}

fn facts(desk: &Desk, input: &str) -> Value {
    serde_json::from_str(&desk.succeed(&format!("inspect {input} --format json")).stdout).unwrap()
}

#[test]
fn the_rig_builds_the_same_bytes_as_the_model_with_its_preset() {
    let desk = desk();
    let run = desk.succeed("init heads/ada.glb");
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("wrote ada.toml\nwrote ada.png\n", ""));
    assert!(desk.text("ada.toml").contains("preset = \"osipa@1\"\n\n[mesh]\nfile = \"heads/ada.glb\"\n"));
    desk.succeed("build ada.toml -o written.glb");
    desk.succeed("build heads/ada.glb --preset osipa -o direct.glb");
    assert!(desk.read("written.glb") == desk.read("direct.glb"));

    // The colour of each part of the mouth, at full strength, is in the cut as well as in the key.
    let picture = image::open(desk.path("ada.png")).unwrap().into_rgb8();
    for colour in [[245, 232, 90], [60, 120, 235], [225, 84, 30]] {
        let is_in_cut = |&(x, _, pixel): &(u32, u32, &image::Rgb<u8>)| x > picture.width() / 2 && pixel.0 == colour;
        assert!(picture.enumerate_pixels().filter(is_in_cut).count() > 50, "{colour:?}");
    }
}

#[test]
fn each_commented_line_states_what_was_found() {
    let desk = desk();
    // An OBJ with no names, Z up and in centimetres, so that parts must go by place or by number.
    desk.succeed("pose heads/ada.glb -o heads/posed.obj");
    let turned = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        ["v", x, y, z] => {
            let [x, y, z] = [x, y, z].map(|number| number.parse::<f32>().unwrap() * 100.0);
            format!("v {x} {} {y}\n", -z)
        }
        ["f", ref corners @ ..] => {
            format!("f {}\n", corners.iter().filter_map(|c| c.split('/').next()).collect::<Vec<_>>().join(" "))
        }
        _ => String::new(),
    };
    fs::write(desk.path("heads/bare.obj"), desk.text("heads/posed.obj").lines().map(turned).collect::<String>())
        .unwrap();
    for (model, expected) in [
        ("ada.glb", &["# units = \"m\"", "# tongue = { name = \"tongue\" }"][..]),
        ("bare.obj", &["# units = \"cm\"", "# up = \"+z\"", "# forward = \"-y\"", "# tongue = { near = "]),
    ] {
        desk.succeed(&format!("init heads/{model} --preset jaw.toml -o rigs/new/a.toml --force"));
        let text = desk.text("rigs/new/a.toml");
        assert!(expected.iter().all(|line| text.contains(line)), "{text}");
        let state = |line: &str| match line.strip_prefix("# ") {
            Some(rest) if rest.split(' ').nth(1) == Some("=") && !rest.starts_with('`') => format!("{rest}\n"),
            _ => format!("{line}\n"),
        };
        fs::write(desk.path("rigs/new/b.toml"), text.lines().map(state).collect::<String>()).unwrap();
        let [found, stated] = ["a", "b"].map(|rig| facts(&desk, &format!("rigs/new/{rig}.toml")));
        assert_eq!(found["parts"], stated["parts"]);
        assert_eq!(found["mesh"]["max"], stated["mesh"]["max"]);
    }
}

#[test]
fn a_nudge_fits_another_mesh_and_is_drawn_again() {
    let desk = desk();
    desk.succeed("init heads/ada.glb --preset jaw.toml");
    let (text, picture) = (desk.text("ada.toml"), desk.read("ada.png"));
    fs::write(desk.path("plain.toml"), &text).unwrap();
    let edited = text.replace("chin = { nudge = [0, 0, 0] }", "chin = { nudge = [0, -0.1, 0] }");
    fs::write(desk.path("ada.toml"), &edited).unwrap();
    fs::copy("rigs/bruno.glb", desk.path("bruno.glb")).unwrap();
    let chin = |rig: &str| facts(&desk, &format!("{rig} --mesh bruno.glb"))["landmarks"]["chin"][1].as_f64().unwrap();
    assert!((0.005..0.008).contains(&(chin("plain.toml") - chin("ada.toml"))));

    desk.refuse("init ada.toml", &["`ada.png`", "--force"]);
    assert_eq!(desk.succeed("init ada.toml --force").stdout, "wrote ada.png\n");
    assert!(desk.read("ada.png") != picture && desk.text("ada.toml") == edited);
}

#[test]
fn an_edited_rig_is_replaced_only_by_force() {
    let (desk, line) = (desk(), "init heads/ada.glb --preset jaw.toml");
    fs::write(desk.path("ada.toml"), "# mine").unwrap();
    desk.refuse(line, &["`ada.toml`", "there already", "--force"]);
    assert!(desk.text("ada.toml") == "# mine" && !desk.path("ada.png").exists());
    desk.succeed(&format!("{line} --force"));
    desk.succeed(line);
    desk.refuse(&format!("{line} -o jaw.toml --force"), &["one of the inputs"]);
    desk.refuse(&format!("{line} -o ada.glb"), &["must end in `.toml`"]);
}

#[test]
fn with_no_face_it_writes_the_lines_to_fill_in_and_exits_with_2() {
    let desk = Desk::new();
    let run = desk.run("init square.obj");
    assert!(run.code == 2 && run.stderr.contains("no face was found"), "{}", run.stderr);
    let text = desk.text("square.toml");
    assert!(text.contains("# lip_upper = [x, y, z]") && text.contains("`material`: \"a\", \"b\""), "{text}");
    assert!(desk.picture_size("square.png").0 > 1000);
    desk.refuse("build square.toml -o square.glb", &["no face was found", "rigsmith init"]);
}

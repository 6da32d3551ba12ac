//! `rigsmith diff`.

use serde_json::json;

use super::shapes::SMILE;
use super::shapes::plain::Plain;
use super::*;

/// A desk whose `rig.toml` has the first text, and whose `new.toml` has the second.
fn versions(old: &str, new: &str) -> Desk {
    let desk = Desk::new(old);
    fs::copy(Desk::new(new).path("rig.toml"), desk.path("new.toml")).unwrap();
    desk
}

#[track_caller]
fn diff(desk: &Desk, line: &str, code: i32) -> Value {
    let run = desk.run(&format!("diff {line} --format json"));
    assert_eq!(run.code, code, "{}{}", run.stdout, run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

fn moved(difference: &Value) -> Vec<&str> {
    list(&difference["moved"]).iter().map(|moved| moved["name"].as_str().unwrap()).collect()
}

#[test]
fn a_rig_is_the_same_as_its_built_file_and_not_as_its_flat_one() {
    let desk = Desk::new(SMILE);
    for line in ["build rig.toml -o built.glb", "build rig.toml --profile morphs -o flat.glb"] {
        assert_eq!(desk.run(line).code, 0);
    }
    let same = diff(&desk, "rig.toml built.glb --tolerance 0.001", 0);
    assert!(same["same"] == true && number(&same["poses_compared"]) > 30.0, "{same:#}");
    let flat = diff(&desk, "built.glb flat.glb", 1);
    let jaw = list(&flat["moved"]).iter().find(|moved| moved["name"] == "jawOpen").unwrap();
    assert_eq!(jaw["pose"], json!({ "jawOpen": 0.5 }), "{flat:#}");
}

#[test]
fn a_stronger_shape_is_told_with_its_size_its_place_and_its_poses_and_is_drawn() {
    let poses = "[poses]\nglad = { smileLeft = 0.5 }\nagape = { jawOpen = 1 }";
    let desk = versions(&format!("{SMILE}{poses}"), &format!("{SMILE}gain = 1.5\n{poses}"));
    let difference = diff(&desk, "rig.toml new.toml -o moved.png --size 64", 1);
    assert_eq!(moved(&difference), ["smileLeft", "smileRight", "glad"]);
    // Half of a move of 0.1 eye spacings.
    assert!((3.0..3.3).contains(&number(&difference["moved"][0]["value"])), "{difference:#}");
    assert_eq!(difference["moved"][0]["place"], "left corner of the mouth");
    let picture = image::open(desk.path("moved.png")).unwrap().into_rgb8();
    let is_hot = |[red, green, blue]: [u8; 3]| red > 70 && blue > 100 && green < blue / 2;
    assert!(picture.height() > 3 * 80 && picture.pixels().any(|pixel| is_hot(pixel.0)));
    diff(&desk, "rig.toml new.toml --tolerance 4", 0);
}

#[test]
fn a_change_between_the_usual_steps_of_a_control_is_found() {
    let rig =
        |keys: &str| format!("{SMILE}[controls]\ngrin = {{ slider = \"smile\", curve = [[0, 0], {keys}[1, 1]] }}");
    let desk = versions(&rig(""), &rig("[0.3, 0.3], [0.35, 0.8], [0.4, 0.4], "));
    assert_eq!(diff(&desk, "rig.toml new.toml", 1)["moved"][0]["pose"], json!({ "grin": 0.35 }));
}

#[test]
fn controls_and_poses_are_added_removed_and_renamed() {
    let old = format!("{SMILE}{BITE}[poses]\nglad = {{ smile = 1 }}\nglum = {{ bite = 1 }}");
    let new = format!("{}{SNARL}[poses]\nhappy = {{ grin = 1 }}", SMILE.replace("smile", "grin"));
    let run = versions(&old, &new).run("diff rig.toml new.toml");
    let lines = [
        "controls removed: bite",
        "controls added: snarlLeft, snarlRight",
        "controls renamed: smileLeft to grinLeft, smileRight to grinRight",
        "poses removed: glum",
        "poses renamed: glad to happy",
    ];
    assert!(run.code == 1 && run.stdout.lines().take(5).eq(lines), "{}", run.stdout);
}

#[test]
fn vertices_in_another_order_and_of_another_number_are_matched_by_place() {
    let desk = Desk::new(BLINK);
    let mut model = Plain::baked(&desk, &["jawOpen", "blinkLeft"]);
    model.write(&desk, "old.glb");
    let last = model.positions.len() as u32 - 1;
    model.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = last - *vertex);
    model.shapes.iter_mut().map(|shape| &mut shape.1).chain([&mut model.positions]).for_each(|values| values.reverse());
    for index in (0..model.triangles.len()).step_by(3) {
        let [a, b, c] = model.triangles[index];
        let middle = model.add_vertex(&[a, b, c]);
        model.triangles[index] = [a, b, middle];
        model.triangles.extend([[b, c, middle], [c, a, middle]]);
    }
    model.write(&desk, "new.glb");
    assert_eq!(diff(&desk, "old.glb new.glb", 0)["matched_by_place"], true);

    model.shape("blinkLeft").1.iter_mut().for_each(|by| *by *= 0.5);
    model.write(&desk, "new.glb");
    assert_eq!(moved(&diff(&desk, "old.glb new.glb", 1)), ["blinkLeft"]);
}

#[test]
fn a_change_of_the_mesh_is_told_once_and_needs_no_face() {
    let (desk, mut model) = (Desk(TempDir::new().unwrap()), Plain::triangle(["wave"]));
    model.write(&desk, "old.glb");
    model.positions[2].z += 0.002;
    model.write(&desk, "new.glb");
    let difference = diff(&desk, "old.glb new.glb -o moved.png --size 32", 1);
    assert!(moved(&difference) == ["rest"] && difference["moved"][0]["value"] == 2.0, "{difference:#}");
}

#[test]
fn a_wrong_call_is_told_and_writes_nothing() {
    let desk = Desk(TempDir::new().unwrap());
    Plain::triangle(["wave"]).write(&desk, "a.glb");
    let calls = [
        ("a.glb lost.glb -o out.png", "lost.glb"),
        ("a.glb a.glb --tolerance -1 -o out.png", "tolerance cannot be -1"),
        ("a.glb a.glb --tolerance NaN", "tolerance cannot be NaN"),
        ("a.glb a.glb -o out.jpg", "must end in `.png`"),
        ("a.glb a.glb --view side", "only for a picture"),
    ];
    for (line, cause) in calls {
        let run = desk.run(&format!("diff {line}"));
        assert!(
            run.code == 2 && run.stderr.contains(cause) && !desk.path("out.png").exists(),
            "{line}: {}",
            run.stderr
        );
    }
}

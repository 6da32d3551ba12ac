//! `decompose` finds the bones that were baked into a flat rig.

use rigsmith::{BoneTransform, Skinning};

use super::*;

fn teeth(desk: &Desk) -> Vec<usize> {
    desk.obj("hybrid.glb", "").part("teeth_lower")
}

#[test]
fn the_jaw_and_the_eyes_come_back_and_every_end_pose_stays() {
    let desk = Desk::new();
    let (hybrid, teeth) = (desk.rig("hybrid.glb"), teeth(&desk));
    let centre = vector(&desk.json("inspect hybrid.glb")["landmarks"]["eye_centre_left"]);
    for input in ["bare.glb", "flat.glb"] {
        let account = desk.json(&format!("decompose {input} -o out.glb"));
        let (flat, made) = (desk.rig(input), desk.rig("out.glb"));
        assert_eq!(names(&made), names(&flat));
        assert!(end_errors(&flat, &made, |_| true)[1] < 0.05 && number(&account["error_mm"]["max"]) < 0.05);
        assert!(
            made.targets().all(|name| !name.starts_with("jaw") && !name.starts_with("eyeLook") || name.contains('_'))
        );
        assert_near(vector(&account["eye_pivots_mm"][0]) * MM, centre, 0.1 * MM);

        let opening = &account["jaw"]["motions"][0];
        let (hinge, degrees) = (vector(&account["jaw"]["hinge_mm"]) * MM, number(&opening["degrees"]));
        let off = |rig: &Rig| {
            let [rest, half] = [0.0, 0.5].map(|open| pick(&posed(rig, &[("jawOpen", open)]), &teeth));
            off_arc(&rest, &half, hinge, degrees) / MM
        };
        assert!(
            opening["shape"] == "jawOpen" && off(&made) < 0.02 && off(&hybrid) < 0.3 && off(&flat) > 1.0,
            "{account}"
        );
        let sealed = [("jawOpen", 1.0), ("mouthClose", 1.0)];
        assert_within(&posed(&made, &sealed), &posed(&flat, &sealed), 0.05 * MM);

        let shape = |name: &str| list(&account["shapes"]).iter().find(|shape| shape["name"] == name).unwrap();
        assert!(number(&shape("jawOpen")["bone_share"]) > 0.95 && number(&shape("eyeLookUpLeft")["bytes_saved"]) > 1e3);
        assert!(shape("mouthSmileLeft")["bone_share"] == 0.0 && shape("mouthSmileLeft")["bytes_saved"] == 0);
    }
    desk.refuse("decompose out.glb -o again.glb", "on bones already");
}

#[test]
fn the_residual_of_the_jaw_fires_when_something_else_turns_the_bone() {
    let desk = Desk::new();
    desk.succeed("decompose bare.glb -o out.glb");
    let rig = desk.rig("out.glb");
    let (mut face, jaw) = (Evaluator::new(&rig), rig.bones().position(|name| name == "jaw").unwrap());
    face.set("jawOpen", 0.7).unwrap();
    let (wanted, turned): (_, BoneTransform) = (points(&mut face), face.evaluate().bone_transforms().nth(jaw).unwrap());
    face.reset();
    face.set_bone("jaw", turned).unwrap();
    assert_within(&points(&mut face), &wanted, 0.001 * MM);
    let keyed = rig.targets().position(|name| name == "jawOpen_fix").unwrap();
    assert!((face.evaluate().target_weights()[keyed] - 0.7).abs() < 1e-3);
}

/// A flat model with no logic, made of some shapes on the sample head.
fn flat_of(desk: &Desk, text: &str) {
    desk.write("rig.toml", head("profile = 'morphs'") + text);
    desk.succeed("build rig.toml -o own.glb");
    desk.edit_glb("own.glb", "own.glb", |json| _ = json.as_object_mut().unwrap().remove("extras"));
}

#[test]
fn a_gaze_shape_that_leaves_the_eyeball_still_gains_a_bone_and_says_so() {
    let desk = Desk::new();
    flat_of(&desk, "[shapes.eyeLookUp_L]\nsteps = [{ lids = { upper = -0.3 } }]\nmask = { side = 'left' }");
    let run = desk.succeed("decompose own.glb -o out.glb");
    assert!(run.stderr.contains("`eyeLookUp_L` left the eyeballs still") && run.stdout.contains("gains an eye bone"));
    let (obj, up) = (desk.obj("hybrid.glb", ""), [("eyeLookUp_L", 1.0)]);
    let [before, after] = ["own.glb", "out.glb"].map(|name| posed(&desk.rig(name), &up));
    let change = minus(&after, &before);
    let ball: Vec<usize> = (0..change.len()).filter(|&vertex| change[vertex].length() > 0.05 * MM).collect();
    let front = ball.iter().max_by(|&&a, &&b| before[a].z.total_cmp(&before[b].z)).unwrap();
    assert!(change[*front].y > 2.0 * MM && bend(&pick(&before, &ball), &pick(&after, &ball)) < 0.001 * MM);
    assert!(
        ball.iter().all(|&vertex| before[vertex].x > 0.0)
            && obj.part("skin").iter().all(|vertex| !ball.contains(vertex))
    );
}

#[test]
fn with_teeth_that_stay_behind_the_jaw_follows_the_chin() {
    let desk = Desk::new();
    let (rest, mut open) = (desk.obj("hybrid.glb", ""), desk.obj("hybrid.glb", "jawOpen=1").points);
    teeth(&desk).into_iter().for_each(|vertex| open[vertex] = rest.points[vertex]);
    desk.sculpt("gape.obj", &open);
    desk.write("rig.toml", head("decompose = true") + "[shapes.gape]\nsculpt = 'gape.obj'");
    let run = desk.succeed("decompose rig.toml -o out.glb --format json");
    let account: Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(
        run.stderr.contains("follows the chin")
            && (18.0..27.0).contains(&number(&account["jaw"]["motions"][0]["degrees"]))
    );
    assert_within(&posed(&desk.rig("out.glb"), &[("gape", 1.0)]), &open, 0.05 * MM);
}

#[test]
fn a_rig_text_decomposes_its_own_sculpts() {
    let desk = Desk::new();
    let (hybrid, teeth) = (desk.rig("hybrid.glb"), teeth(&desk));
    let [open, smile] = ["jawOpen", "mouthSmileLeft"].map(|name| posed(&hybrid, &[(name, 1.0)]));
    let both = posed(&hybrid, &[("jawOpen", 1.0), ("mouthSmileLeft", 1.0)]);
    [("gape.obj", &open), ("grin.obj", &smile), ("both.obj", &both)]
        .iter()
        .for_each(|(name, own)| desk.sculpt(name, own));
    let shapes = "[shapes]\ngape.sculpt = 'gape.obj'\ngrin.sculpt = 'grin.obj'\n\
        [correctives.both]\nwhen.all = ['gape', 'grin']\nsculpt = 'both.obj'";
    let halfway = |rig: &Rig, name: &str| pick(&posed(rig, &[(name, 0.5)]), &teeth);
    for (keys, off) in
        [("decompose = true", 0.0..0.3), ("decompose = ['gape']\npreset = 'osipa'", 0.0..0.3), ("", 1.0..3.0)]
    {
        desk.write("rig.toml", head(keys) + shapes);
        let rig = desk.rig("rig.toml");
        assert_within(&posed(&rig, &[("gape", 1.0)]), &open, 0.05 * MM);
        assert_within(&posed(&rig, &[("gape", 1.0), ("grin", 1.0)]), &both, 0.05 * MM);
        assert!(off.contains(&(apart(&halfway(&rig, "gape"), &halfway(&hybrid, "jawOpen")) / MM)), "{keys}");
    }
    desk.refuse("decompose rig.toml -o out.glb", "nothing to decompose");
    for (keys, cause) in [
        ("decompose = ['gap']", "did you mean `gape`"),
        ("decompose = ['smile']\npreset = 'osipa'", "cannot be decomposed"),
    ] {
        desk.write("rig.toml", head(keys) + shapes);
        desk.refuse("inspect rig.toml", cause);
    }
    desk.write("rig.toml", head("decompose = true\npreset = 'osipa'"));
    desk.refuse("inspect rig.toml", "no sculpts to decompose");
}

#[test]
fn dual_quaternions_keep_what_linear_blending_loses() {
    let desk = Desk::new();
    let (rig, teeth) = (desk.rig("hybrid.glb"), teeth(&desk));
    let mut face = Evaluator::new(&rig);
    face.set_skinning(Skinning::DualQuaternion);
    assert_within(&points(&mut face), &posed(&rig, &[]), 0.001 * MM);
    face.set("jawOpen", 1.0).unwrap();
    let (dual, linear) = (points(&mut face), posed(&rig, &[("jawOpen", 1.0)]));
    assert_within(&pick(&dual, &teeth), &pick(&linear, &teeth), 0.001 * MM);
    let told = &desk.json("inspect hybrid.glb")["blending"][0];
    assert!(told["control"] == "jawOpen" && (number(&told["mm"]) - apart(&dual, &linear) / MM).abs() < 0.001, "{told}");
    assert!(number(&told["mm"]) > 1.0 && number(&told["volume_lost_cm3"]) > 1.0, "{told}");
    assert!(list(&desk.json("inspect flat.glb")["blending"]).is_empty());

    desk.succeed("pose hybrid.glb --set jawOpen=1 --skinning dual-quaternion -o dual.obj");
    assert_within(&Obj::read(&desk.path("dual.obj")).points, &dual, 0.001 * MM);
    let sheets = ["linear", "dual-quaternion"].map(|skinning| {
        desk.succeed(&format!("sheet hybrid.glb --size 48 --no-marks --skinning {skinning} -o sheet.png"));
        fs::read(desk.path("sheet.png")).unwrap()
    });
    assert!(sheets[0] != sheets[1]);
}

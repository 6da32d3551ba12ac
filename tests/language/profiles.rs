//! The `morphs` profile.

use rigsmith::Profile;

use super::*;

const MORPHS: &str = "profile = 'morphs'\n";
const CLOSE: &str = r#"
shapes.mouthClose = { on = { jawOpen = 1 }, in_betweens = [0.5], steps = [{ seal = {} }, { part_lips = {} }] }
limits.mouthClose.at_most = "jawOpen"
correctives.wide = { when = { jaw_angle = "100%" }, steps = [{ puff = { at = "chin", by = 0.05, reach = 0.5 } }] }
poses.hum = { jawOpen = 0.5, mouthClose = 0.5, look = [10, 0] }
"#;

fn flat(text: &str) -> Rig {
    build(&format!("{MORPHS}{text}"))
}

fn normals(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    evaluator(rig, controls).evaluate().normals().iter().map(|&normal| normal.into()).collect()
}

fn verdict(text: &str) -> String {
    rigsmith::check(&[Desk::new().input(text)], &Default::default()).unwrap().value.to_string()
}

#[test]
fn each_end_of_each_control_is_one_target_and_no_bone_is_left_but_the_head() {
    let rig = flat(&format!("{CLOSE}{BLINK}"));
    let ends = rig.controls().flat_map(|(name, travel)| {
        [name.to_owned()].into_iter().chain((*travel.start() < 0.0).then(|| format!("{name}_neg")))
    });
    assert_eq!(targets(&rig), ends.collect::<Vec<_>>());
    assert!(["jawOpen", "blinkLeft", "gaze.x_neg"].iter().all(|name| targets(&rig).contains(name)));
    assert_eq!(rig.bones().collect::<Vec<_>>(), ["head"]);
    assert_eq!(["jawSide", "jawSide_neg"].map(|name| weight(&rig, &[("jawSide", -0.25)], name)), [0.0, 0.25]);
}

#[test]
fn a_control_in_full_gives_the_positions_and_normals_of_the_hybrid_rig() {
    let text = format!("{CLOSE}{SMILE}");
    let (hybrid, flat) = (build(&text), flat(&text));
    let shut = [("jawOpen", 1.0), ("mouthClose", 1.0)];
    for pose in [&shut[..], &shut[..1], &[("jawSide", -1.0)], &[("smileLeft", 1.0)], &[]] {
        assert_within(&posed(&flat, pose), &posed(&hybrid, pose), EXACT);
        assert_within(&normals(&flat, pose), &normals(&hybrid, pose), 1e-3);
    }
    // Halfway, a straight line has left the jaw's arc.
    assert!(apart(&posed(&flat, &[("jawOpen", 0.5)]), &posed(&hybrid, &[("jawOpen", 0.5)])) > MM);
    let teeth = ADA.part("teeth_lower");
    assert!(bend(&pick(&ADA.points, &teeth), &pick(&posed(&flat, &shut[..1]), &teeth)) < EXACT);
}

#[test]
fn the_lips_meet_wherever_the_jaw_and_the_close_are_equal() {
    let (rig, [upper, lower]) = (flat(CLOSE), *steps::LIPS);
    let gap = |jaw: f32, close: f32| {
        let moved = moves(&rig, &[("jawOpen", jaw), ("mouthClose", close)]);
        moved[upper].distance(moved[lower])
    };
    assert!([0.25, 0.5, 0.75, 1.0].iter().all(|&share| gap(share, share) < 0.5 * MM));
    assert!(gap(0.5, 0.4) > 2.0 * MM);
}

#[test]
fn a_gaze_turns_the_eyes_through_their_targets_and_only_once() {
    let (rig, centre) = (flat(""), pivot(&build(""), "eye_left"));
    let pupil = ADA.nearest("eye_left", centre + Vec3::Z);
    for [yaw, pitch] in [[12.0, 0.0], [-7.0, 0.0], [0.0, 9.0], [0.0, -15.0]] {
        let mut face = evaluator(&rig, &[("gaze.x", 1.0)]);
        face.look(yaw, pitch).unwrap();
        let way = (points(&mut face)[pupil] - centre).normalize();
        assert_near(
            Vec3::new(way.x.atan2(way.z), way.y.asin(), 0.0).map(f32::to_degrees),
            Vec3::new(yaw, pitch, 0.0),
            0.2,
        );
    }
}

#[test]
fn a_blink_with_no_in_between_clears_the_eye_all_the_way_and_still_shuts() {
    // The sample's lids are thick enough for a straight line, so its eyeballs are made fuller.
    let (desk, mut head, rig) = (Desk::new(), ADA.clone(), build(""));
    for eye in ["eye_left", "eye_right"] {
        let centre = pivot(&rig, eye);
        ADA.part(eye).into_iter().for_each(|point| head.points[point] = centre.lerp(ADA.points[point], 1.08));
    }
    let mesh = path_value(desk.write("full.obj", &head.to_string()));
    let blink = BLINK.replace("in_betweens = [0.33, 0.67]", "");
    let straight = format!("mesh.file = {mesh}\nbones.eyes = {{ up = 9, down = 9, left = 9, right = 9 }}\n{blink}");
    assert!(verdict(&straight).contains("[eyeball-through-skin]"));
    let told = verdict(&format!("{MORPHS}{straight}"));
    assert!(
        ["[eyeball-through-skin]", "[blink-open]", "[lids-cross]"].iter().all(|rule| !told.contains(rule)),
        "{told}"
    );
}

#[test]
fn the_flag_wins_and_then_the_topmost_layer() {
    let desk = Desk::new();
    desk.write("flat.toml", &format!("preset = 'head.toml'\n{MORPHS}"));
    let bones = |input: Input| Rig::load(input).unwrap().bones().count();
    assert_eq!(bones(desk.input("preset = 'flat.toml'")), 1);
    assert_eq!(bones(desk.input("preset = 'flat.toml'").profile(Profile::Hybrid)), 4);
    assert_eq!(bones(desk.input("preset = 'flat.toml'\nprofile = 'hybrid'")), 4);
    assert_eq!(bones(desk.input("").profile(Profile::Morphs)), 1);
    desk.refuse("profile = 'morph'", &["morphs"]);
}

#[test]
fn a_built_file_loads_as_the_same_rig_and_flattens_one_way_only() {
    let (desk, text) = (Desk::new(), format!("{CLOSE}{BLINK}"));
    let built = |input: Input, name: &str| {
        rigsmith::build(&[input], desk.path(name)).unwrap();
        fs::read(desk.path(name)).unwrap()
    };
    let bytes = built(desk.input(&text).profile(Profile::Morphs), "flat.glb");
    assert!(bytes == built(desk.path("flat.glb").into(), "again.glb"));
    let json = String::from_utf8_lossy(&bytes);
    assert!(json.contains(r#""profile":"morphs""#) && !json.contains(r#""animations""#));

    built(desk.input(&text), "hybrid.glb");
    let inputs = [desk.path("flat.glb").into(), Input::new(desk.path("hybrid.glb")).profile(Profile::Morphs)];
    let hum = |rig: &Rig| {
        let mut face = Evaluator::new(rig);
        face.set_pose("hum").unwrap();
        face.set("mouthClose", 1.0).unwrap();
        face.set("blink", 0.5).unwrap();
        assert_eq!(weight_in(&mut face, rig, "mouthClose"), 0.5);
        points(&mut face)
    };
    let wanted = hum(&flat(&text));
    inputs.into_iter().for_each(|input| assert_within(&hum(&Rig::load(input).unwrap()), &wanted, 5.0 * EXACT));

    let error = Rig::load(Input::new(desk.path("flat.glb")).profile(Profile::Hybrid)).unwrap_err();
    assert!(error.to_string().contains("no jaw or eye bones"), "{error}");
}

#[test]
fn an_axis_that_only_fades_a_side_is_told_as_lost() {
    let text = format!("{MORPHS}controls.mood.box = {{ up = 'smile', across = 'sides' }}\n{SMILE}");
    assert!(Desk::new().warnings(&text).contains("no target for `mood.x`"));
    assert!(targets(&build(&text)).iter().all(|name| !name.starts_with("mood.x")));
}

#[test]
fn a_waiver_of_a_shape_passes_to_the_controls_that_it_is_baked_into() {
    let fangs = "shapes.sunk.steps = [{ move = { at = 'lip_upper', lip = 'both', by = [0, 0, -0.2], reach = 0.6 } }]
        controls.snarl.slider = 'sunk'";
    let waiver = "check.allow = [{ rule = 'teeth-through-skin', with = 'sunk', why = 'fangs' }]";
    assert!(verdict(&format!("{MORPHS}{fangs}")).contains("error[teeth-through-skin]"));
    assert!(!verdict(&format!("{MORPHS}{fangs}\n{waiver}")).contains("error[teeth-through-skin]"));
}

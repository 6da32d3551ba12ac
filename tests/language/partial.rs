//! Faces that lack something, made from the sample head.

use glam::{Vec2, Vec3Swizzles};

use super::found::BASIC;
use super::*;

const ARKIT: &str = "preset = 'arkit'\nprofile = 'hybrid'\n";
const NO_PRESET: &str = "";

/// The front of the sample as one continuous skin, as a cast of it would be: eyes and lips are only relief.
static MASK: LazyLock<Obj> = LazyLock::new(|| {
    const SIDE: usize = 65;
    const STEP: f32 = 2.5 * MM;

    let place = |index: usize| Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) * STEP - Vec2::new(0.08, 0.1107);
    let mut depths = vec![None::<f32>; SIDE * SIDE];
    for face in ADA.faces.iter().filter(|face| face.part == "skin" || face.part.starts_with("eye_")) {
        let corners = [0, 1, 2].map(|corner| ADA.points[face.points[corner]]);
        let cells = corners.map(|at| (at.xy() - place(0)) / STEP);
        let (low, high) = (cells[0].min(cells[1]).min(cells[2]), cells[0].max(cells[1]).max(cells[2]));
        let within = |low: f32, high: f32| low as usize..(high as usize + 1).min(SIDE);
        for index in within(low.y, high.y).flat_map(|y| within(low.x, high.x).map(move |x| y * SIDE + x)) {
            let [a, b, c] = corners.map(|at| at.xy() - place(index));
            let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let depth = shares.dot(Vec3::from(corners.map(|at| at.z))) / shares.element_sum();
            if shares.min_element() >= 0.0 && depth > depths[index].unwrap_or(0.0) {
                depths[index] = Some(depth);
            }
        }
    }
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + SIDE + 1], [i, i + SIDE + 1, i + SIDE]]);
    let whole = triangles.filter(|triangle| triangle.iter().all(|&point| depths[point].is_some()));
    Obj {
        points: (0..SIDE * SIDE).map(|index| place(index).extend(depths[index].unwrap_or(0.0))).collect(),
        faces: whole.map(|points| Face { part: "skin".into(), points: points.into(), vertices: Vec::new() }).collect(),
    }
});

fn without(parts: &[&str]) -> Obj {
    let mut head = ADA.clone();
    head.faces.retain(|face| !parts.contains(&face.part.as_str()));
    head
}

/// The mask, with the left eye cut open and given its eyeball.
fn one_eyed() -> Obj {
    let mut head = MASK.clone();
    let [inner, outer, upper, lower] = [0, 1, 2, 3].map(|index| landmark(BASIC[index]));
    let (centre, half) =
        (Vec2::new(inner.x + outer.x, upper.y + lower.y), Vec2::new(outer.x - inner.x, upper.y - lower.y));
    let is_in_eye = |&point: &usize| ((2.0 * MASK.points[point].xy() - centre) / half).length() < 0.85;
    head.faces.retain(|face| !face.points.iter().any(is_in_eye));
    for face in ADA.faces.iter().filter(|face| face.part == "eye_left") {
        head.faces.push(Face { points: face.points.iter().map(|p| p + MASK.points.len()).collect(), ..face.clone() });
    }
    head.points.extend(&ADA.points);
    head
}

struct Built {
    desk: Desk,
    rig: Rig,
    warnings: Vec<String>,
}

/// A rig of `top`, then the mesh with each of its parts and the sample's landmarks but for those `moved`, then `rest`.
fn input(desk: &Desk, mesh: &Obj, top: &str, moved: &[(&str, Vec3)], rest: &str) -> Input {
    desk.write("mesh.obj", &mesh.to_string());
    let parts = ["skin", "eye_left", "eye_right", "teeth_upper", "teeth_lower", "tongue"].into_iter();
    let parts = parts.filter(|part| mesh.faces.iter().any(|face| face.part == *part));
    let parts: String = parts.map(|part| format!("{part} = {{ name = '{part}' }}\n")).collect();
    let place = |name: &str| moved.iter().find(|moved| moved.0 == name).map_or(landmark(name), |moved| moved.1);
    let landmarks: String =
        BASIC.iter().chain(&["jaw_hinge"]).map(|name| format!("{name} = {}\n", place(name))).collect();
    desk.write("rig.toml", &format!("{top}[mesh]\nfile = 'mesh.obj'\n[parts]\n{parts}[landmarks]\n{landmarks}{rest}"))
        .into()
}

#[track_caller]
fn built(mesh: &Obj, top: &str, moved: &[(&str, Vec3)], rest: &str) -> Built {
    let desk = Desk::new();
    let loaded = input(&desk, mesh, top, moved, rest).load().unwrap();
    Built { desk, rig: loaded.value, warnings: loaded.warnings.iter().map(ToString::to_string).collect() }
}

impl Built {
    /// There is one warning for each of the causes, in order, and each has a hint.
    #[track_caller]
    fn assert_told(&self, causes: &[&str]) {
        let is_told = |(told, cause): (&String, &&str)| told.contains(cause) && told.contains("help:");
        let all = self.warnings.join("\n");
        assert!(self.warnings.len() == causes.len() && self.warnings.iter().zip(causes).all(is_told), "{all}");
    }

    #[track_caller]
    fn assert_controls(&self, kept: &[&str], left_out: &[&str]) {
        let all = controls(&self.rig);
        assert!(
            kept.iter().all(|name| all.contains(name)) && !left_out.iter().any(|name| all.contains(name)),
            "{all:?}"
        );
    }
}

#[test]
fn a_mask_keeps_what_needs_no_opening_and_no_target_is_dead() {
    let mask = built(&MASK, "preset = 'arkit'\n", &[], "");
    mask.assert_told(&["mouth is sealed", "no lids", "no eyeballs"]);
    let kept =
        ["mouthSmileLeft", "mouthFrownRight", "mouthPucker", "browInnerUp", "cheekPuff", "noseSneerLeft", "jawLeft"];
    let gone =
        ["jawOpen", "mouthClose", "mouthUpperUpLeft", "mouthRollLower", "tongueOut", "eyeBlinkLeft", "eyeLookUpLeft"];
    mask.assert_controls(&kept, &gone);
    assert!(!targets(&mask.rig).iter().any(|target| gone.contains(target)));
    for control in controls(&mask.rig) {
        assert!(longest(&moves(&mask.rig, &[(control, 1.0)])) > 0.5 * MM, "{control}");
    }
    let refusal = Evaluator::new(&mask.rig).set("jawOpen", 1.0).unwrap_err().to_string();
    assert!(refusal.contains("left out") && refusal.contains("sealed"), "{refusal}");
}

#[test]
fn the_verdict_is_kept_in_the_glb_for_inspect_and_check() {
    let mask = built(&MASK, "preset = 'osipa'\n", &[], "");
    let glb = mask.desk.path("mask.glb");
    rigsmith::build(&[mask.desk.path("rig.toml").into()], &glb).unwrap();
    let summary = rigsmith::inspect(&Input::new(&glb)).unwrap().value;
    assert!(summary.to_string().contains("controls left out: jawOpen"), "{summary}");
    let facts: serde_json::Value = serde_json::from_str(&summary.to_json()).unwrap();
    let causes: Vec<_> = facts["verdict"].as_array().unwrap().iter().map(|caveat| &caveat["cause"]).collect();
    assert_eq!(causes, ["mouth-sealed", "no-lids", "no-eyeballs"]);
    // A pose that is mostly jaw goes, and one that only has some is mended. Half a control may stay.
    assert!(facts["poses"]["AH"].is_null() && facts["poses"]["happy"]["controls"]["jawOpen"].is_null());
    assert_eq!(facts["poses"]["happy"]["controls"]["mood.y"], 1.0);
    assert_eq!(Evaluator::new(&mask.rig).set("upperLip", 1.0).ok().map(drop), None);
    assert!(longest(&moves(&mask.rig, &[("upperLip", -1.0)])) > MM);

    let report = rigsmith::check(&[Input::new(&glb)], &Default::default()).unwrap().value.to_string();
    assert!(report.contains("skipped[lips-cross") && report.contains("the mouth is sealed"), "{report}");
    assert!(report.lines().any(|line| line.contains("blink-open") && line.contains("no lids")), "{report}");
}

#[test]
fn a_jaw_that_the_rig_asks_for_bends_a_sealed_mouth_without_a_tear() {
    for asking in ["[bones.jaw]\nopen = { degrees = 8 }", "[poses]\nyawn = { jawOpen = 0.3 }"] {
        let mask = built(&MASK, NO_PRESET, &[], asking);
        assert!(mask.warnings[0].contains("the jaw is kept"), "{}", mask.warnings[0]);
        let amount = if asking.contains("bones") { 1.0 } else { 0.3 };
        let (rest, moved) = (posed(&mask.rig, &[]), moves(&mask.rig, &[("jawOpen", amount)]));
        let mut middle: Vec<usize> = (0..rest.len()).filter(|&vertex| rest[vertex].x.abs() < MM).collect();
        middle.retain(|&vertex| rest[vertex].y > landmark("chin").y);
        middle.sort_by(|&a, &b| rest[a].y.total_cmp(&rest[b].y));
        let steps: Vec<Vec3> = middle.windows(2).map(|pair| moved[pair[0]] - moved[pair[1]]).collect();
        assert!(longest(&moved) > 8.0 * MM && longest(&steps) < 0.25 * longest(&moved), "{}", longest(&steps));
    }
    built(&MASK, NO_PRESET, &[], "").assert_controls(&["jawSide"], &["jawOpen", "gaze.x"]);
}

#[test]
fn shapes_go_by_what_they_do_and_the_rigs_own_stay_if_they_can() {
    let shapes = r#"
        [shapes]
        blink.steps = [{ move = { at = "chin", by = [0, 0.1, 0], reach = 0.3 } }]
        doze.steps = [{ close_lids = {} }]
        snarl.steps = [{ move = { at = "lip_upper", by = [0, 0.1, 0], reach = 0.5 } }]
        wince.mix = { doze = 1, blink = 0.2 }
        [controls]
        wince.slider = "wince"
        blink.slider = "blink"
        doze.slider = "doze"
    "#;
    let desk = Desk::new();
    let studio = built(&MASK, &format!("preset = {}\n", path_value(desk.write("studio.toml", shapes))), &[], "");
    studio.assert_controls(&["blink"], &["doze", "snarl", "wince"]);
    studio.assert_told(&["snarl", "doze", "no eyeballs"]);

    let own = built(&MASK, NO_PRESET, &[], shapes);
    own.assert_controls(&["blink", "snarl", "wince"], &["doze"]);
    assert!(
        own.warnings.iter().any(|told| told.contains("`doze` cannot work on this head") && told.contains("rig.toml"))
    );
}

#[test]
fn one_eye_blinks_and_looks_by_itself() {
    let head = built(&one_eyed(), ARKIT, &[], "");
    head.assert_told(&["mouth is sealed", "the right eye has no lids", "no right eyeball"]);
    head.assert_controls(&["eyeBlinkLeft", "eyeLookInLeft"], &["eyeBlinkRight", "eyeLookInRight"]);
    let (rest, blink) = (posed(&head.rig, &[]), moves(&head.rig, &[("eyeBlink", 1.0)]));
    let right: Vec<Vec3> = rest.iter().zip(&blink).filter(|(at, _)| at.x < 0.0).map(|(_, &by)| by).collect();
    assert!(longest(&blink) > 8.0 * MM && longest(&right) == 0.0);
}

#[test]
fn empty_sockets_blink_and_an_empty_mouth_opens() {
    let head = built(&without(&["eye_left", "eye_right", "teeth_upper", "teeth_lower", "tongue"]), ARKIT, &[], "");
    head.assert_told(&["no eyeballs", "no teeth", "no tongue"]);
    head.assert_controls(&["eyeBlinkLeft", "jawOpen", "mouthClose"], &["eyeLookUpLeft", "tongueOut"]);
}

#[test]
fn shut_eyes_neither_blink_nor_look() {
    let shut = Desk::new().posed(BLINK, &[("blink", 1.0)]);
    let moved = ["lid_upper_left", "lid_lower_left"].map(|name| (name, shut.points[vertex("lid_lower_left")]));
    let head = built(&shut, NO_PRESET, &moved, "");
    head.assert_told(&["the eyes are shut", "hides the eyeballs"]);
    head.assert_controls(&["jawOpen"], &["gaze.x", "gaze.y"]);
}

#[test]
fn a_misplaced_landmark_on_a_face_that_opens_is_still_a_mistake() {
    let desk = Desk::new();
    let above = |name: &str, by: f32| landmark(name) + Vec3::new(0.0, by, 4.0) * MM;
    for (moved, words) in [
        (vec![("lip_upper", above("lip_upper", 7.0)), ("lip_lower", above("lip_upper", 4.0))], "the lips do not part"),
        (vec![("lid_lower_left", landmark("lid_upper_left"))], "the lids do not part"),
    ] {
        let error = Rig::load(input(&desk, &ADA, NO_PRESET, &moved, "")).expect_err(words);
        assert!(error.to_string().contains(words) && error.diagnostics()[0].location().is_some(), "{error}");
    }
}

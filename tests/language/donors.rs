//! Shapes carried from one sample head to another, whose mesh has other vertices.

use rigsmith::{CheckOptions, Profile};

use super::*;

/// Written as steps, so that the head that takes them can make its own to compare.
const SHAPES: &str = r#"
[shapes]
mouthSmile_L.steps = [{ move = { at = "mouth_corner_left", lip = "both", by = [0.1, 0.14, -0.06], reach = 0.7 } }]
"blendShape1.browInnerUp_L".steps = [{ move = { at = "brow_inner_left", by = [0, 0.1, 0], reach = 0.5 } }]
"blendShape1.browInnerUp_R".steps = [{ move = { at = "brow_inner_right", by = [0, 0.1, 0], reach = 0.5 } }]
Pout.steps = [{ move = { at = "lip_upper", lip = "both", by = [0, 0, 0.1], reach = 0.7 } }]
Curl.steps = [{ move = { at = "lip_lower", part = "tongue", by = [0, 0.1, 0], reach = 0.8 } }]
# The whole bust drifts.
Drift.steps = [{ move = { at = "chin", lip = "both", by = [0.05, 0, 0], reach = 9 } }]
[controls]
jawOpen.slider = "jaw.open"
Yawn.slider = { "jaw.open" = 0.5, Pout = 0.3 }
Pout.slider = "Pout"
[bones.jaw]
open.degrees = 17
"#;

/// One blink overshoots and the other stops short, the lips sink into each other, and one goes through the teeth.
const FAULTS: &str = r#"
[shapes]
eyeBlinkLeft = { steps = [{ lids = { upper = 1.35 } }], mask = { side = "left" } }
eyeBlinkRight = { steps = [{ lids = { upper = 0.88 } }], mask = { side = "right" } }
Suck.steps = [{ move = { at = "lip_upper", lip = "both", by = [0, 0, -0.25], reach = 0.8 } }]
[shapes.mouthClose]
on.jawOpen = 1
steps = [{ seal = {} }, { move = { at = "lip_lower", by = [0, 0.07, 0], reach = 0.5 } }]
[limits]
mouthClose.at_most = "jawOpen"
"#;

const PRESET: &str = r#"
[shapes.smile]
split = "sides"
gain = 0.5
steps = [{ move = { at = "mouth_corner", by = [0, -0.1, 0], reach = 0.5 } }]
[shapes.browInnerUp]
steps = [{ move = { at = "brow_inner", by = [0, -0.1, 0], reach = 0.5 } }]
[controls]
mouthSmile = { slider = "smile", split = "sides" }
jawOpen.slider = "jaw.open"
[bones.jaw]
open.degrees = 28
"#;

/// The bytes of `rigs/bruno.glb` with some shapes, as morph targets alone.
fn sculpted(shapes: &str) -> Vec<u8> {
    let desk = Desk::new();
    let mut rig: toml::Table = fs::read_to_string("rigs/bruno.toml").unwrap().parse().unwrap();
    rig.remove("preset");
    rig["mesh"]["file"] = path_value("rigs/bruno.glb");
    desk.write("head.toml", &rig.to_string());
    rigsmith::build(&[desk.input(shapes).profile(Profile::Morphs)], desk.path("donor.glb")).unwrap();
    fs::read(desk.path("donor.glb")).unwrap()
}

static DONOR: LazyLock<Vec<u8>> = LazyLock::new(|| sculpted(SHAPES));

/// The sample under [`PRESET`], with nothing of its own.
static GIVEN: LazyLock<Rig> = LazyLock::new(|| desk().build(&with_donor("")));

fn desk() -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("donor.glb"), &*DONOR).unwrap();
    desk.write("preset.toml", PRESET);
    desk
}

fn with_donor(text: &str) -> String {
    format!("preset = ['head.toml', 'preset.toml']\ndonor = 'donor.glb'\n{text}")
}

/// The share of `truth` that `found` reproduces.
fn likeness(found: &[Vec3], truth: &[Vec3]) -> f32 {
    let energy = |moves: &[Vec3]| moves.iter().map(|by| by.length_squared()).sum::<f32>();
    1.0 - energy(&minus(found, truth)) / energy(truth)
}

pub fn jaw_degrees(rig: &Rig, control: &str) -> f32 {
    let rotation = bone(&mut evaluator(rig, &[(control, 1.0)]), rig, "jaw").rotation;
    glam::Quat::from_array(rotation).to_scaled_axis().x.to_degrees()
}

#[test]
fn a_carried_shape_is_like_the_same_one_made_on_this_head() {
    let (own, skin) = (build(SHAPES), ADA.part("skin"));
    let on_skin =
        |rig: &Rig, names: &[&str]| pick(&moves(rig, &names.iter().map(|&n| (n, 1.0)).collect::<Vec<_>>()), &skin);
    let brows = ["blendShape1.browInnerUp_L", "blendShape1.browInnerUp_R"];
    for (given, made) in [
        ("mouthSmileLeft", &["mouthSmile_L"][..]),
        ("browInnerUp", &brows),
        ("Pout", &["Pout"]),
        ("jawOpen", &["jawOpen"]),
    ] {
        let share = likeness(&on_skin(&GIVEN, &[given]), &on_skin(&own, made));
        assert!(share > 0.85, "{given}: {share}");
    }
    // The measure can fail: this side is the preset's.
    assert!(likeness(&on_skin(&GIVEN, &["mouthSmileRight"]), &on_skin(&own, &["mouthSmile_L"])) < 0.1);
}

#[test]
fn the_preset_fills_in_and_one_message_says_what_came_from_where() {
    let desk = desk();
    let plain = desk.build("preset = ['head.toml', 'preset.toml']");
    assert_within(&moves(&GIVEN, &[("mouthSmileRight", 1.0)]), &moves(&plain, &[("mouthSmileRight", 1.0)]), EXACT);
    let told = desk.input(&with_donor("")).load().unwrap().warnings;
    let [told] = &told[..] else { panic!("{told:?}") };
    let line = |start: &str| told.to_string().lines().find(|line| line.contains(start)).unwrap().to_owned();
    assert!(["mouthSmileLeft", "browInnerUp", "jawOpen"].iter().all(|name| line("from the donor:").contains(name)));
    assert!(line("from the preset:").contains("mouthSmileRight") && line("new sliders:").contains("Pout"));
}

#[test]
fn nothing_moves_outside_a_shapes_region_or_on_the_skull_and_neck() {
    let still = |control: &str, is_far: &dyn Fn(Vec3) -> bool| {
        let far: Vec<usize> = ADA.part("skin").into_iter().filter(|&point| is_far(ADA.points[point])).collect();
        let moved = moves(&GIVEN, &[(control, 1.0)]);
        assert!(longest(&moved) > 2.0 * MM, "{control}");
        assert_eq!(longest(&pick(&moved, &far)), 0.0, "{control}");
    };
    still("mouthSmileLeft", &|at| at.distance(landmark("mouth_corner_left")) > 1.1 * *SPACING && at.z > 0.05);
    still("browInnerUp", &|at| at.y < landmark("nose_tip").y);
    still("Drift", &|at| {
        at.y < landmark("chin").y - 1.4 * *SPACING || at.z < landmark("eye_outer_left").z - 2.3 * *SPACING
    });
}

#[test]
fn teeth_and_eyeballs_move_only_with_their_bones_and_followers_with_the_skin() {
    let hard: Vec<usize> =
        ["teeth_upper", "teeth_lower", "eye_left", "eye_right"].iter().flat_map(|p| ADA.part(p)).collect();
    for control in ["mouthSmileLeft", "Pout", "Drift", "Curl"] {
        assert_eq!(longest(&pick(&moves(&GIVEN, &[(control, 1.0)]), &hard)), 0.0, "{control}");
    }
    let teeth = ADA.part("teeth_lower");
    assert!(bend(&pick(&ADA.points, &teeth), &pick(&posed(&GIVEN, &[("Yawn", 1.0)]), &teeth)) < EXACT);
    let (raised, brow) = (moves(&GIVEN, &[("browInnerUp", 1.0)]), ADA.nearest("brows", landmark("brow_inner_left")));
    assert!(raised[brow].y > 3.0 * MM);
    assert_near(raised[brow], raised[ADA.nearest("skin", ADA.points[brow])], MM);
    assert!(longest(&pick(&moves(&GIVEN, &[("Curl", 1.0)]), &ADA.part("tongue"))) > 2.0 * MM);
}

#[test]
fn the_jaw_stays_a_bone_and_opens_as_the_donors_does_unless_the_rig_says_otherwise() {
    approx::assert_abs_diff_eq!(jaw_degrees(&GIVEN, "jawOpen"), 17.0, epsilon = 0.1);
    approx::assert_abs_diff_eq!(jaw_degrees(&GIVEN, "Yawn"), 8.5, epsilon = 0.1);
    assert!(!targets(&GIVEN).contains(&"jawOpen") && !targets(&GIVEN).contains(&"Yawn"));

    let wider = desk().build(&with_donor("bones.jaw.open.degrees = 24"));
    approx::assert_abs_diff_eq!(jaw_degrees(&wider, "jawOpen"), 24.0, epsilon = 0.01);
    // The chin goes with the teeth: neither left behind nor moved twice.
    let tooth = ADA.nearest("teeth_lower", landmark("chin"));
    let slip = |rig: &Rig| {
        let open = posed(rig, &[("jawOpen", 1.0)]);
        open[vertex("chin")].distance(open[tooth]) - ADA.points[vertex("chin")].distance(ADA.points[tooth])
    };
    assert!(slip(&GIVEN).abs() < 2.0 * MM && slip(&wider).abs() < 2.0 * MM, "{} {}", slip(&GIVEN), slip(&wider));
}

#[test]
fn the_donors_faults_of_contact_are_mended_on_the_new_head() {
    let desk = Desk::new();
    fs::write(desk.path("donor.glb"), sculpted(FAULTS)).unwrap();
    // Those that show with one shape on, or with the jaw under it.
    let faults = |input: Input| -> Vec<String> {
        let verdict = rigsmith::check(&[input], &CheckOptions::default()).unwrap().value;
        let is_alone =
            |finding: &&rigsmith::Finding| finding.pose().filter(|(name, _)| *name != "jawOpen").count() <= 1;
        verdict.reports()[0].findings().iter().filter(is_alone).map(|finding| finding.rule().to_owned()).collect()
    };
    let planted = faults(desk.path("donor.glb").into());
    for rule in ["lids-cross", "blink-open", "lips-cross", "teeth-through-skin"] {
        assert!(planted.contains(&rule.into()), "{rule} is not in {planted:?}");
    }
    assert_eq!(faults(desk.input("").donor(desk.path("donor.glb"))), [""; 0]);
}

#[test]
fn the_rigs_own_text_wins_over_the_donor() {
    let brow = "shapes.browInnerUp.steps = [{ move = { at = 'brow_outer', by = [0, 0.05, 0], reach = 0.4 } }]\n";
    let text = "shapes.smile.gain = 0.25\nshapes.Curl = false\nshapes.kiss.donor = { Pout = 0.5 }\nposes.a.Drift = 1";
    let rig = desk().build(&with_donor(&format!("{brow}{text}")));
    let of = |rig: &Rig, control: &str| moves(rig, &[(control, 1.0)]);
    assert_within(&of(&rig, "browInnerUp"), &of(&build(brow), "browInnerUp"), EXACT);
    assert_within(&of(&rig, "mouthSmileLeft"), &times(&of(&GIVEN, "mouthSmileLeft"), 0.25), EXACT);
    assert_within(&of(&rig, "kiss"), &times(&of(&GIVEN, "Pout"), 0.5), 0.2 * MM);
    assert!(!controls(&rig).contains(&"Curl") && !controls(&rig).contains(&"Pout"));
}

#[test]
fn a_slider_that_mixes_shapes_and_the_jaw_ends_at_the_donors_shape() {
    let desk = desk();
    desk.write("preset.toml", &format!("{PRESET}[controls.yawn]\nslider = {{ smile = 1, 'jaw.open' = 0.9 }}"));
    let rig = desk.build(&with_donor(""));
    assert_within(&posed(&rig, &[("yawn", 1.0)]), &posed(&GIVEN, &[("Yawn", 1.0)]), 0.1 * MM);
}

#[test]
fn a_viseme_takes_the_donors_shape_and_jaw_in_place_of_its_own() {
    let desk = desk();
    let viseme = "controls.yawn.slider = { gape = 1, 'jaw.open' = 0.9 }\nshapes.gape = { on.yawn = 1, mix = 'smile' }";
    desk.write("viseme.toml", viseme);
    let rig = desk.build(&with_donor("").replace("'preset.toml'", "'preset.toml', 'viseme.toml'"));
    assert_within(&posed(&rig, &[("yawn", 1.0)]), &posed(&GIVEN, &[("Yawn", 1.0)]), 0.1 * MM);
    assert!(!targets(&rig).contains(&"yawn_fix"));
}

#[test]
fn a_blink_stays_shut_under_a_donors_cheek_that_pushes_the_lid() {
    let desk = Desk::new();
    fs::write(desk.path("donor.glb"), sculpted("shapes.cheek.steps = [{ lids = { lower = 0.3 } }]")).unwrap();
    let cheek = "[shapes.cheek]\nsteps = [{ move = { at = 'cheek', by = [0, 0.05, 0], reach = 0.4 } }]";
    desk.write("preset.toml", &format!("{BLINK}{cheek}"));
    let crossings = |text: &str| {
        let verdict = rigsmith::check(&[desk.input(&with_donor(text))], &CheckOptions::default()).unwrap().value;
        verdict.reports()[0].findings().iter().filter(|finding| finding.rule() == "lids-cross").count()
    };
    assert_eq!(crossings(""), 0);
    assert!(crossings("correctives.blink_cheek = false") > 0);
}

#[test]
fn both_profiles_give_the_same_face() {
    let desk = desk();
    let flat = Rig::load(desk.input(&with_donor("")).profile(Profile::Morphs)).unwrap();
    for control in ["jawOpen", "Yawn", "mouthSmileLeft"] {
        assert!(targets(&flat).contains(&control));
        assert_within(&posed(&flat, &[(control, 1.0)]), &posed(&GIVEN, &[(control, 1.0)]), EXACT);
    }
}

#[test]
fn a_rig_whose_mesh_has_no_shapes_gives_those_that_it_builds() {
    let desk = Desk::new();
    let donor = desk.write("donor.toml", &format!("preset = 'head.toml'\n{SMILE}"));
    let (given, own) = (Rig::load(desk.input("").donor(donor)).unwrap(), build(SMILE));
    let share = likeness(&moves(&given, &[("smileLeft", 1.0)]), &moves(&own, &[("smileLeft", 1.0)]));
    assert!(share > 0.97, "{share}");
}

#[test]
fn a_donor_that_cannot_give_is_an_error() {
    let desk = desk();
    desk.refuse(&format!("donor = {}", path_value("rigs/bruno.glb")), &["bruno.glb` has no shapes"]);
    desk.refuse(&with_donor("shapes.kiss.donor = 'Pot'"), &["no shape of the donor is named `Pot`", "`Pout`"]);
    desk.refuse(&with_donor("shapes.smile.donor.smileUp = 'Pout'"), &["no piece of this shape is named `smileUp`"]);
    desk.refuse("shapes.kiss.donor = 'Pout'", &["the rig has none"]);

    desk.write("card.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let bend = "steps = [{ move = { at = 'tip', by = [0, 0, 1], reach = 1 } }]";
    let card =
        desk.write("card.toml", &format!("mesh.file = 'card.obj'\nlandmarks.tip = [0, 1, 0]\n[shapes.bend]\n{bend}"));
    rigsmith::build(&[card.into()], desk.path("card.glb")).unwrap();
    desk.refuse("donor = 'card.glb'", &["no face", "card.glb"]);
}

#[test]
fn the_donor_is_never_overwritten() {
    let desk = desk();
    assert!(rigsmith::build(&[desk.input(&with_donor(""))], desk.path("donor.glb")).is_err());
    assert!(fs::read(desk.path("donor.glb")).unwrap() == *DONOR);
}

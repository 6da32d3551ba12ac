//! The built-in presets, alone and together.

use super::*;

const PAIRED: &str = "eyeBlink eyeSquint eyeWide eyeLookUp eyeLookDown eyeLookIn eyeLookOut browDown browOuterUp \
    cheekSquint noseSneer mouthSmile mouthFrown mouthDimple mouthStretch mouthPress mouthLowerDown mouthUpperUp";
const SINGLE: &str = "jawOpen jawForward jawLeft jawRight mouthClose mouthFunnel mouthPucker mouthLeft mouthRight \
    mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper browInnerUp cheekPuff tongueOut";

/// What `osipa@1` was released with.
const OSIPA_SHAPES: &str = "wide narrow funnel smile frown cornerUp cornerDown upperLipUp upperLipDown lowerLipDown \
    lowerLipUp upperRollIn upperRollOut lowerRollIn lowerRollOut shiftLeft shiftRight shiftUp shiftDown mouthClose press \
    tuck sneer cheekPuff cheekSuck browInnerUp browInnerDown browOuterUp browOuterDown browSqueeze blink upperLidUp \
    upperLidDown lowerLidUp lowerLidDown squint";
const OSIPA_CORRECTIVES: &str = "jaw_wide jaw_left jaw_right jaw_forward narrow_open smile_open smile_wide smile_tuck \
    roll_shrug blink_squint lids_up lids_down lids_left lids_right stare_down";

static ARKIT: LazyLock<Rig> = LazyLock::new(|| with("'arkit'", ""));
static HYBRID: LazyLock<Rig> = LazyLock::new(|| with("'arkit'", "profile = 'hybrid'"));
static OSIPA: LazyLock<Rig> = LazyLock::new(|| with("'osipa@1'", ""));

#[track_caller]
fn with(presets: &str, text: &str) -> Rig {
    build(&format!("preset = [{presets}, 'head.toml']\n{text}"))
}

fn arkit_names() -> Vec<String> {
    let paired = PAIRED.split(' ').flat_map(|name| ["Left", "Right"].map(|side| format!("{name}{side}")));
    let mut names: Vec<String> = paired.chain(SINGLE.split(' ').map(String::from)).collect();
    names.sort();
    names
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names
}

#[test]
fn arkit_has_the_52_controls_and_a_moving_target_for_each() {
    assert_eq!(arkit_names().len(), 52);
    assert_eq!(sorted(controls(&HYBRID)), arkit_names());
    assert_eq!(sorted(targets(&ARKIT)), arkit_names());
    for name in arkit_names().iter().filter(|name| *name != "mouthClose") {
        assert!(longest(&moves(&ARKIT, &[(name, 1.0)])) > MM, "{name}");
    }
}

#[test]
fn each_left_control_works_on_the_left_and_mirrors_its_right() {
    for name in PAIRED.split(' ').chain(["jaw", "mouth"]) {
        let [left, right] = ["Left", "Right"].map(|side| moves(&ARKIT, &[(&format!("{name}{side}"), 1.0)]));
        let is_shift = ["jaw", "mouth"].contains(&name);
        let lean: f32 =
            ADA.points.iter().zip(&left).map(|(at, by)| if is_shift { by.x } else { at.x * by.length() }).sum();
        assert!(lean > 0.0, "{name}");
        assert_mirrored(&left, &right, 0.5 * MM);
    }
}

#[test]
fn in_the_hybrid_profile_each_eye_turns_alone_and_no_residual_has_an_arkit_name() {
    for (side, [own, other], outward) in
        [("Left", ["eye_left", "eye_right"], Vec3::X), ("Right", ["eye_right", "eye_left"], Vec3::NEG_X)]
    {
        for (way, wanted) in [("Up", Vec3::Y), ("Down", Vec3::NEG_Y), ("Out", outward), ("In", -outward)] {
            let mut face = evaluator(&HYBRID, &[(&format!("eyeLook{way}{side}"), 1.0)]);
            let [own, other] = [own, other].map(|eye| glam::Quat::from_array(bone(&mut face, &HYBRID, eye).rotation));
            assert!((own * Vec3::Z).dot(wanted) > 0.3 && other == glam::Quat::IDENTITY, "{way} {side}");
        }
    }
    assert!(targets(&HYBRID).iter().all(|name| !name.starts_with("eyeLook") && *name != "jawOpen"));
    // A target that does have such a name is all that its control moves.
    for name in arkit_names().iter().filter(|name| targets(&HYBRID).contains(&name.as_str()) && *name != "mouthClose") {
        let mut face = evaluator(&HYBRID, &[(name, 1.0)]);
        assert_eq!(face.evaluate().target_weights().iter().filter(|&&weight| weight != 0.0).count(), 1, "{name}");
    }
}

#[test]
fn osipa_keeps_its_shapes_and_takes_no_others_from_the_library() {
    let pieces = |name: &str| ["", "Left", "Right"].map(|side| format!("{name}{side}"));
    let known: Vec<String> = OSIPA_SHAPES.split(' ').flat_map(pieces).collect();
    let whole: Vec<&str> = targets(&OSIPA).into_iter().filter(|name| !name.contains('_')).collect();
    assert!(whole.iter().all(|name| known.iter().any(|piece| piece == name)), "{whole:?}");
    for name in OSIPA_SHAPES.split(' ') {
        assert!(pieces(name).iter().any(|piece| whole.contains(&piece.as_str())), "{name}");
    }
}

#[test]
fn a_rig_can_still_take_osipas_entries_away() {
    let correctives: String =
        OSIPA_CORRECTIVES.split(' ').map(|name| format!("correctives.{name} = false\n")).collect();
    let rig = with("'osipa@1'", &(correctives + "controls.corner = false\nshapes.cornerDown = false"));
    assert!(controls(&rig).contains(&"cornerUpLeft") && !targets(&rig).contains(&"cornerDownLeft"));
    assert!(!targets(&rig).iter().any(|name| name.starts_with("jaw_") || name.starts_with("lids_")));
}

#[test]
fn together_the_presets_do_what_each_does_alone() {
    let visemes = with("'visemes'", "");
    for order in ["'osipa', 'arkit', 'visemes'", "'visemes', 'arkit', 'osipa'"] {
        let all = with(order, "profile = 'hybrid'");
        for alone in [&*OSIPA, &*HYBRID, &visemes] {
            assert!(controls(alone).iter().all(|name| controls(&all).contains(name)));
            for pose in alone.poses() {
                let [own, shared] = [alone, &all].map(|rig| {
                    let mut face = Evaluator::new(rig);
                    face.set_pose(pose).unwrap();
                    points(&mut face)
                });
                assert!(apart(&own, &shared) < 0.5 * MM, "{pose} is {} mm off", apart(&own, &shared) / MM);
            }
        }
        let shut = posed(&all, &[("blink", 1.0)]);
        assert_within(&posed(&all, &[("blink", 1.0), ("eyeBlink", 1.0), ("eyeWide", 1.0)]), &shut, EXACT);
        assert_within(&posed(&all, &[("eyeBlink", 1.0), ("upperLid", 1.0), ("lowerLid", 1.0)]), &shut, EXACT);
    }
}

#[test]
fn the_profile_is_morphs_wherever_arkit_is_among_the_presets() {
    let is_flat = |presets: &str| with(presets, "").bones().all(|bone| bone != "jaw");
    assert_eq!(["'arkit', 'visemes'", "'osipa', 'visemes'"].map(is_flat), [true, false]);
}

#[test]
fn a_rigs_own_limit_wins_over_a_presets_that_goes_the_other_way() {
    let both = [("jawOpen", 1.0), ("mouthClose", 1.0), ("jawSide", 1.0)];
    assert!(apart(&posed(&OSIPA, &both), &posed(&OSIPA, &[("jawOpen", 1.0), ("jawSide", 1.0)])) > 5.0 * MM);
    let rig = with("'osipa@1'", "limits.mouthClose.faded_by = 'jawSide'\ncontrols.jawForward = false");
    assert_within(&posed(&rig, &both), &posed(&rig, &[("jawOpen", 1.0), ("jawSide", 1.0)]), EXACT);
}

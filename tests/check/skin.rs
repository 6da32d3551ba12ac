//! The skin rules: each on a sound model, and on the same with one defect.

mod faces;
mod figure;
mod real;

use std::ops::Range;

use glam::{Quat, Vec3};

use super::*;
use figure::Figure;

const RULES: [&str; 13] = [
    "weights-sum",
    "unweighted",
    "too-many-influences",
    "stray-weight",
    "cross-side-weight",
    "hard-weight-edge",
    "scaled-joint",
    "no-common-root",
    "bind-not-rest",
    "unmirrored-joints",
    "eye-pivot",
    "jaw-pivot",
    "clip-stretch",
];

/// The entries of the skin rules in a list of a report.
fn of_skin<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    list(&report[key]).iter().filter(|entry| RULES.iter().any(|&rule| entry["rule"] == rule)).collect()
}

fn skipped(report: &Value) -> Vec<&str> {
    of_skin(report, "skipped").iter().map(|skip| skip["rule"].as_str().unwrap()).collect()
}

fn changed(change: impl FnOnce(&mut Figure)) -> Value {
    let mut figure = Figure::new();
    change(&mut figure);
    figure.check()
}

#[track_caller]
fn assert_sound(report: &Value) {
    assert!(of_skin(report, "findings").is_empty() && skipped(report).len() < RULES.len(), "{report:#}");
}

/// The skin rules have one finding, and it is this.
#[track_caller]
fn assert_only(report: &Value, rule: &str, severity: &str, values: Range<f64>, words: &str) {
    let [found] = of_skin(report, "findings")[..] else { panic!("not one {rule}: {:#}", report["findings"]) };
    assert!(found["rule"] == rule && found["message"].as_str().unwrap().contains(words), "{found:#}");
    assert_fault(found, severity, values);
}

/// A vertex of the left hand.
const FINGER: [f32; 3] = [0.85, 1.4, 0.045];

#[test]
fn a_sound_figure_with_armour_and_a_prop_has_no_finding_in_any_unit() {
    for unit in [1.0, 0.01, 37.0] {
        let report = changed(|figure| figure.unit = unit);
        assert_clean(&report);
        assert_eq!(skipped(&report), ["eye-pivot", "jaw-pivot"]);
    }
}

#[test]
fn weights_that_do_not_sum_to_one() {
    let scaled =
        |by: f32| changed(|figure| figure.vertices.iter_mut().flat_map(|v| &mut v.weights).for_each(|w| w.1 *= by));
    assert_only(&scaled(0.8), "weights-sum", "error", 19.9..20.1, "sum to 0.800");
    assert_only(&scaled(1.004), "weights-sum", "warning", 0.39..0.41, "in `body`");
    let negative = changed(|figure| figure.paint(FINGER, 0.001, &[("hand.L", 1.2), ("forearm.L", -0.2)]));
    assert_only(&negative, "weights-sum", "error", 19.9..20.1, "negative");
}

#[test]
fn a_vertex_with_no_weight() {
    assert_only(&changed(|figure| figure.paint(FINGER, 0.001, &[])), "unweighted", "error", 1.0..1.1, "1 vertex");
    let parked = changed(|figure| figure.eye("neutral_bone", Vec3::Y));
    assert_only(&parked, "unweighted", "error", 18.0..18.1, "`body`");
}

#[test]
fn a_second_set_of_influences() {
    for (last, severity) in [(0.02, "warning"), (0.15, "error")] {
        let report = changed(|figure| {
            figure.eye("breast", Vec3::new(0.0, 1.3, 0.12));
            figure.eye("belly", Vec3::new(0.0, 1.25, 0.12));
            let weights = [("chest", 0.4 - last), ("hips", 0.2), ("breast", 0.2), ("belly", 0.2), ("collar", last)];
            figure.eye("collar", Vec3::new(0.0, 1.28, 0.12));
            figure.paint([0.0, 1.275, 0.12], 0.001, &weights);
        });
        assert_only(&report, "too-many-influences", severity, 5.0..5.1, "1 vertex with up to 5 joints");
    }
}

#[test]
fn an_island_of_weight_far_from_its_joint() {
    let report = changed(|figure| figure.paint([0.0, 1.75, 0.12], 0.03, &[("head", 0.7), ("shin.L", 0.3)]));
    assert_only(&report, "stray-weight", "error", 1100.0..1300.0, "`shin.L` has up to 30% of 2 vertices");
    let report = changed(|figure| figure.paint(FINGER, 0.001, &[("hand.L", 0.978), ("forearm.L", 0.022)]));
    assert_only(&report, "stray-weight", "warning", 90.0..135.0, "`forearm.L`");
    let button =
        changed(|figure| figure.tube(Vec3::new(0.0, 1.3, 0.13), Vec3::new(0.0, 1.33, 0.13), 0.01, |_| vec![(7, 1.0)]));
    assert_only(&button, "stray-weight", "error", 700.0..900.0, "`shin.L`");
}

#[test]
fn weight_on_the_other_side() {
    let report = changed(|figure| figure.paint(FINGER, 0.001, &[("hand.R", 1.0)]));
    assert_only(&report, "cross-side-weight", "error", 100.0..100.1, "`hand.R` has up to 100% of 1 vertex");
    let bleed = changed(|figure| figure.paint([-0.02, 0.525, 0.0], 0.04, &[("thigh.R", 0.85), ("thigh.L", 0.15)]));
    assert_only(&bleed, "cross-side-weight", "error", 14.9..15.1, "on the side of `thigh.R`");
}

#[test]
fn a_skirt_may_fade_from_one_thigh_to_the_other() {
    assert_clean(&changed(|figure| {
        let (first, thighs) = (figure.vertices.len(), ["thigh.L", "thigh.R"].map(|name| figure.index(name)));
        figure.tube(Vec3::Y * 0.9, Vec3::Y * 0.6, 0.18, |_| Vec::new());
        for vertex in &mut figure.vertices[first..] {
            let left = 0.5 + 2.5 * vertex.at.x;
            vertex.weights = vec![(thighs[0], left), (thighs[1], 1.0 - left)];
        }
    }));
}

#[test]
fn a_knee_with_no_blend() {
    let report = changed(|figure| {
        let [thigh, shin] = ["thigh.L", "shin.L"].map(|name| figure.index(name));
        for vertex in figure.vertices.iter_mut().filter(|vertex| vertex.weights.iter().any(|pair| pair.0 == shin)) {
            vertex.weights = vec![(if vertex.at.y < 0.44 { shin } else { thigh }, 1.0)];
        }
    });
    assert_only(&report, "hard-weight-edge", "warning", 100.0..100.1, "from `thigh.L` to `shin.L`");
}

#[test]
fn a_scaled_joint_but_not_a_unit() {
    let scaled = |name: &str, by: [f32; 3]| changed(|figure| figure.joint(name).scale = by.into());
    assert_only(&scaled("head", [1.2; 3]), "scaled-joint", "warning", 19.9..20.1, "`head` is scaled by 1.2 ");
    assert_only(&scaled("forearm.L", [1.0, 1.5, 1.0]), "scaled-joint", "error", 49.9..50.1, "shears");
    assert_only(&scaled("hand.R", [1.0, 1.0, -1.0]), "scaled-joint", "error", 199.0..201.0, "inside out");
    assert_only(&scaled("hips", [1.5; 3]), "scaled-joint", "warning", 49.9..50.1, "`hips`");
    assert_clean(&scaled("hips", [0.01; 3]));
}

#[test]
fn a_limb_that_is_its_own_tree() {
    let report = changed(|figure| figure.joint("thigh.R").parent = None);
    assert_only(&report, "no-common-root", "error", 2.0..2.1, "`thigh.R`");
}

#[test]
fn a_rest_pose_that_is_not_the_bind_pose() {
    for name in ["hips", "forearm.L", "hand.R"] {
        let report = changed(|figure| figure.joint(name).bound.z += 0.02);
        assert_only(&report, "bind-not-rest", "error", 19.5..20.5, &format!("`{name}` is not where"));
    }
    let report = changed(|figure| figure.joint("arm.R").turn = Quat::from_rotation_z(0.5));
    assert_only(&report, "bind-not-rest", "warning", 330.0..360.0, "`arm.R` is turned");
}

#[test]
fn an_elbow_out_of_place_however_the_sides_are_spelt() {
    let spellings = [
        ["forearm.L", "forearm.R"],
        ["mixamorig:LeftForeArm", "mixamorig:RightForeArm"],
        ["Bip01 LArm", "Bip01 RArm"],
        ["b_l_elbow_08", "b_r_elbow_11"],
        ["左ひじ", "右ひじ"],
    ];
    for [left, right] in spellings {
        let report = changed(|figure| {
            figure.clips.clear();
            figure.joint("forearm.R").name = right.into();
            let elbow = figure.joint("forearm.L");
            (elbow.name, elbow.at.z, elbow.bound.z) = (left.into(), 0.02, 0.02);
        });
        assert_only(&report, "unmirrored-joints", "warning", 19.0..20.5, &format!("`{left}` is"));
    }
}

#[test]
fn an_eye_off_centre_on_a_model_with_no_face() {
    let eyes = |off: f32| {
        changed(|figure| {
            figure.eye("LeftEye", Vec3::new(0.03, 1.65, 0.11));
            figure.eye("RightEye", Vec3::new(-0.03, 1.65, 0.11));
            let eye = figure.joint("LeftEye");
            (eye.at.z, eye.bound.z) = (0.11 + off, 0.11 + off);
        })
    };
    assert_eq!(skipped(&eyes(0.0)), ["jaw-pivot"]);
    assert_clean(&eyes(0.0));
    assert_only(&eyes(0.008), "eye-pivot", "error", 7.9..8.1, "`LeftEye`");
}

#[test]
fn a_wrong_key_in_a_clip() {
    let (rest, flung, still) = ([0.0, -0.45, 0.0], [0.0, -1.2, 0.0], [0.0; 3]);
    let cubic = [still, rest, still, still, flung, still, still, rest, still].concat();
    for (how, values) in
        [("LINEAR", [rest, flung, rest].concat()), ("STEP", [rest, flung, rest].concat()), ("CUBICSPLINE", cubic)]
    {
        let report = changed(|figure| figure.clips.push(("kick", "shin.L", "translation", how, values)));
        assert_only(&report, "clip-stretch", "error", 480.0..520.0, "`shin.L` stretches by 500% at 1.00 s of `kick`");
    }
    let grows = [1.0, 8.0, 0.0].map(|size| [size; 3]).concat();
    assert_clean(&changed(|figure| figure.clips.push(("spawn", "hips", "scale", "LINEAR", grows))));
}

#[test]
fn a_rule_that_cannot_run_says_why() {
    let why = |report: &Value, rule: &str| {
        of_skin(report, "skipped").iter().find(|skip| skip["rule"] == rule).unwrap()["why"].to_string()
    };
    assert!(why(&changed(|figure| figure.clips.clear()), "clip-stretch").contains("no clips"));
    let short = changed(|figure| figure.clips[0].4.truncate(8));
    assert!(why(&short, "clip-stretch").contains("`wave` cannot be read: a sampler has 3 times and 2 values"));
    let unnamed = changed(|figure| {
        figure.clips.clear();
        figure.joints.iter_mut().for_each(|joint| joint.name.clear());
    });
    assert_eq!(why(&unnamed, "cross-side-weight"), why(&unnamed, "unmirrored-joints"));
    assert!(why(&changed(|figure| figure.unit = 0.0), "stray-weight").contains("no size"));

    let bare = Desk::new("").json("ada.glb");
    assert_eq!((skipped(&bare), number(&bare["poses_checked"])), (RULES.to_vec(), 0.0));
}

#[test]
fn an_fbx_is_checked_as_it_was_before_its_weights_were_scaled() {
    let desk = Desk(TempDir::new().unwrap());
    let sound = fs::read_to_string("tests/models/figure.fbx").unwrap();
    let with = |weights: &str| {
        fs::write(desk.path("figure.fbx"), sound.replace("a: 1,1,0.5,0.5", weights)).unwrap();
        desk.json("figure.fbx")
    };
    assert_sound(&with("a: 1,1,0.5,0.5"));
    assert_only(&with("a: 1,1,0.3,0.5"), "weights-sum", "warning", 19.9..20.1, "0.800");
    assert_only(&with("a: 0,1,0.5,0.5"), "unweighted", "error", 1.0..3.0, "no weight");
}

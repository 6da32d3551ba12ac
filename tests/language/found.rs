//! Anatomy from geometry: what is found on a head that has no names and no rig.

use glam::{Affine3A, Mat3, Quat};
use serde_json::Value;

use super::data::data;
use super::*;

const JAW: &str = "preset = []\nbones.jaw.pivot = 'jaw_hinge'\n";
pub const BASIC: [&str; 8] = [
    "eye_inner_left",
    "eye_outer_left",
    "lid_upper_left",
    "lid_lower_left",
    "mouth_corner_left",
    "lip_upper",
    "lip_lower",
    "chin",
];

/// What `inspect` says, and the warnings.
struct Found(Value, String);

impl Found {
    fn of(input: &Input) -> Self {
        let found = rigsmith::inspect(input).unwrap_or_else(|error| panic!("{error}"));
        Self(
            serde_json::from_str(&found.value.to_json()).unwrap(),
            found.warnings.iter().map(|w| w.to_string()).collect(),
        )
    }

    fn in_file(mesh: impl Into<PathBuf>) -> Self {
        Self::of(&Desk::new().input(JAW).mesh(mesh))
    }

    /// With the vertices and faces of `obj` out of order, and one name for all of it.
    fn on(obj: &Obj, to_file: Affine3A, more: &str) -> Self {
        /// A prime that divides no count of vertices here.
        const STRIDE: usize = 7919;

        let (desk, count) = (Desk::new(), obj.points.len());
        let mut points = obj.points.clone();
        obj.points.iter().enumerate().for_each(|(i, &at)| points[i * STRIDE % count] = to_file.transform_point3(at));
        let face = |face: &Face| {
            let points = face.points.iter().map(|point| point * STRIDE % count).collect();
            Face { part: "Mesh.003".into(), points, vertices: Vec::new() }
        };
        let mesh =
            desk.write("mesh.obj", &Obj { points, faces: obj.faces.iter().rev().map(face).collect() }.to_string());
        Self::of(&desk.input(&format!("{JAW}{more}")).mesh(mesh))
    }

    fn landmark(&self, name: &str) -> Vec3 {
        serde_json::from_value(self.0["landmarks"][name].clone()).unwrap()
    }

    fn count(&self, role: &str) -> usize {
        self.0["parts"][role].as_u64().unwrap_or(0) as usize
    }

    /// The worst difference between the distances among its basic landmarks and those among some others.
    fn misfit(&self, other: impl Fn(&str) -> Vec3) -> f32 {
        let pairs = BASIC.iter().flat_map(|a| BASIC.map(|b| (a, b)));
        pairs
            .map(|(a, b)| (self.landmark(a).distance(self.landmark(b)) - other(a).distance(other(b))).abs())
            .fold(0.0, f32::max)
    }
}

static PLAIN: LazyLock<Found> = LazyLock::new(|| Found::on(&ADA, Affine3A::IDENTITY, ""));

fn without(parts: &[&str]) -> Obj {
    Obj {
        points: ADA.points.clone(),
        faces: ADA.faces.iter().filter(|f| !parts.contains(&&*f.part)).cloned().collect(),
    }
}

/// Adds a ring of round wire about two half-axes, and gives how many vertices it has.
fn add_ring(obj: &mut Obj, centre: Vec3, axes: [Vec3; 2], thickness: f32) -> usize {
    const ROUND: [usize; 2] = [24, 6];

    let (first, normal) = (obj.points.len(), axes[0].cross(axes[1]).normalize());
    let index = |i: usize, j: usize| first + i % ROUND[0] * ROUND[1] + j % ROUND[1];
    for (i, j) in (0..ROUND[0]).flat_map(|i| (0..ROUND[1]).map(move |j| (i, j))) {
        let [a, b] =
            [(i, ROUND[0]), (j, ROUND[1])].map(|(k, of)| (std::f32::consts::TAU * k as f32 / of as f32).sin_cos());
        let spoke = axes[0] * a.1 + axes[1] * a.0;
        obj.points.push(centre + spoke + (spoke.normalize() * b.1 + normal * b.0) * thickness);
        for corners in [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]] {
            let points = corners.map(|(across, up)| index(i + across, j + up)).into();
            obj.faces.push(Face { part: "ring".into(), points, vertices: Vec::new() });
        }
    }
    ROUND[0] * ROUND[1]
}

#[test]
fn each_sample_is_found_as_it_was_modelled() {
    for name in ["ada", "bruno", "cleo"] {
        let (stated, found) =
            (Found::of(&Desk::new().input(&sample_anatomy(name))), Found::in_file(format!("rigs/{name}.glb")));
        for role in ["eye_left", "eye_right", "teeth_upper", "teeth_lower", "tongue"] {
            assert_eq!(found.count(role), stated.count(role), "{name}'s {role}");
        }
        // The ears are pieces of their own, which go with the skull. So does the hair, but for what clings to the scalp.
        assert!(found.count("skin") * 10 > stated.count("skin") * 9, "{name}");
        assert!(found.count("follower") >= stated.count("follower"), "{name}");
        assert!(found.count("rigid") * 10 > stated.count("rigid") * 8, "{name}");
        assert_eq!(found.1, "", "{name}");
        for landmark in BASIC {
            let off = found.landmark(landmark).distance(stated.landmark(landmark));
            // The samples mark the outside of their rounded lids, and where their lips touch out of sight.
            assert!(off < 4.0 * MM, "{name}'s {landmark} is {off} m off");
        }
    }
}

/// A sample's rig without its preset.
fn sample_anatomy(name: &str) -> String {
    let mut rig: toml::Table = fs::read_to_string(format!("rigs/{name}.toml")).unwrap().parse().unwrap();
    rig.retain(|key, _| ["mesh", "parts", "landmarks"].contains(&key));
    rig["mesh"]["file"] = path_value(format!("rigs/{name}.glb"));
    format!("preset = []\n{rig}")
}

#[test]
fn names_and_vertex_order_do_not_matter() {
    let named = Found::in_file("rigs/ada.glb");
    BASIC.iter().for_each(|name| assert_near(PLAIN.landmark(name), named.landmark(name), 0.3 * MM));
    ["teeth_lower", "tongue"].iter().for_each(|part| assert_eq!(PLAIN.count(part), ADA.part(part).len(), "{part}"));
    assert_eq!(PLAIN.0["parts"], named.0["parts"]);
}

#[test]
fn a_head_is_found_in_any_unit_and_any_way_up() {
    let z_up = Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y) * 1000.0;
    let on_its_side = Mat3::from_cols(Vec3::NEG_Y, Vec3::NEG_Z, Vec3::X) * 100.0;
    for square in [z_up, on_its_side] {
        let found = Found::on(&ADA, Affine3A::from_mat3(square), "");
        BASIC.iter().for_each(|name| assert_near(found.landmark(name), PLAIN.landmark(name), 0.3 * MM));
    }
    let turn = Quat::from_scaled_axis(Vec3::new(0.9, -2.0, 0.6));
    let found = Found::on(&ADA, Affine3A::from_rotation_translation(turn, Vec3::new(1.0, 2.0, -3.0)), "");
    assert!(found.misfit(|name| PLAIN.landmark(name)) < 3.0 * MM);
    let [left, right] = ["eye_centre_left", "eye_centre_right"].map(|name| found.landmark(name));
    assert_near(left - right, Vec3::X * *SPACING, 0.5 * MM);
    assert!((left - found.landmark("chin")).y > 85.0 * MM);
}

#[test]
fn glasses_and_a_hat_stay_rigid_and_a_beard_follows() {
    let mut obj = ADA.clone();
    let mut rigid = add_ring(&mut obj, Vec3::new(0.0, 0.08, 0.0), [Vec3::X * 0.09, Vec3::Z * 0.1], 8.0 * MM);
    for eye in [landmark("lid_upper_left"), mirrored(landmark("lid_upper_left"))] {
        rigid += add_ring(&mut obj, eye + Vec3::new(0.0, -7.0, 17.0) * MM, [Vec3::X * 0.025, Vec3::Y * 0.019], MM);
    }
    let beard = add_ring(&mut obj, landmark("chin") + Vec3::Y * 5.0 * MM, [Vec3::X * 0.015, Vec3::Y * 0.008], 4.0 * MM);
    let found = Found::on(&obj, Affine3A::IDENTITY, "");
    assert_eq!(found.count("rigid"), PLAIN.count("rigid") + rigid);
    assert_eq!(found.count("follower"), PLAIN.count("follower") + beard);
    assert_eq!(found.count("eye_left"), PLAIN.count("eye_left"));
}

#[test]
fn a_head_with_empty_sockets_is_found_by_them() {
    let found = Found::on(&without(&["eye_left", "eye_right", "iris", "pupil", "sclera"]), Affine3A::IDENTITY, "");
    assert_eq!(found.count("eye_left"), 0);
    assert!(found.1.contains("no eyeballs"), "{}", found.1);
    BASIC.iter().for_each(|name| assert_near(found.landmark(name), PLAIN.landmark(name), 3.0 * MM));
}

#[test]
fn one_row_of_teeth_is_not_cut_in_two() {
    let found = Found::on(&without(&["teeth_lower"]), Affine3A::IDENTITY, "");
    assert_eq!([found.count("teeth_upper"), found.count("teeth_lower")], [PLAIN.count("teeth_upper"), 0]);
}

#[test]
fn what_is_stated_wins_and_the_rest_is_found() {
    let corner = landmark("mouth_corner_left") + Vec3::X * MM;
    let more = format!("landmarks.mouth_corner_left = {:?}\nlandmarks.chin.nudge = [0, -0.1, 0]", corner.to_array());
    let found = Found::on(&ADA, Affine3A::IDENTITY, &more);
    assert_near(found.landmark("mouth_corner_right"), mirrored(corner), 0.1 * MM);
    assert_near(found.landmark("chin"), PLAIN.landmark("chin") - Vec3::Y * 0.1 * *SPACING, 0.1 * MM);
    assert_eq!(found.landmark("lip_upper"), PLAIN.landmark("lip_upper"));
}

#[test]
fn a_mesh_with_no_face_is_refused_with_the_lines_that_would_help() {
    let (desk, mut obj) = (Desk::new(), without(&["skin"]));
    obj.faces.retain(|face| face.part == "clothes");
    let error = Rig::load(desk.input(JAW).mesh(desk.write("shirt.obj", &obj.to_string()))).unwrap_err().to_string();
    assert!(error.contains("no face was found") && error.contains("eye_centre_left = [x, y, z]"), "{error}");
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn the_landmarks_of_the_ict_head_are_near_its_own() {
    let desk = Desk::new();
    let path = data("heads/ict/generic_neutral_mesh.obj");
    let obj = Obj::read(
        &rigsmith::pose(&path.clone().into(), desk.path("ict.obj"), &PoseOptions::default()).unwrap().written[0],
    );
    let numbers: Vec<usize> = serde_json::from_slice(&fs::read(data("heads/ict/landmarks-68.json")).unwrap()).unwrap();
    let own = |multi_pie: &[usize]| {
        multi_pie.iter().map(|&i| obj.points[numbers[i]] * 0.01).sum::<Vec3>() / multi_pie.len() as f32
    };
    // ICT marks each lid at its thirds, and the middle is taken to be halfway between.
    let marks: [(&str, &[usize]); 12] = [
        ("eye_inner_left", &[42]),
        ("eye_inner_right", &[39]),
        ("eye_outer_left", &[45]),
        ("eye_outer_right", &[36]),
        ("lid_upper_left", &[43, 44]),
        ("lid_upper_right", &[37, 38]),
        ("lid_lower_left", &[46, 47]),
        ("lid_lower_right", &[40, 41]),
        ("mouth_corner_left", &[54]),
        ("mouth_corner_right", &[48]),
        ("lip_upper", &[62]),
        ("lip_lower", &[66]),
    ];
    let shuffled = Found::on(&obj, Affine3A::from_mat3(Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y)), "");
    for found in [Found::in_file(path), Found::in_file(data("heads/ict/neutral.glb")), shuffled] {
        let offs = marks.map(|(name, marks)| (name, found.landmark(name).distance(own(marks)) / MM));
        println!("landmarks: millimetres from ICT's own: {offs:.2?}");
        assert!(offs.iter().all(|(_, off)| *off < 2.0));
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn real_heads_are_found_alike_with_no_names_and_turned_any_way() {
    let turn = Affine3A::from_quat(Quat::from_scaled_axis(Vec3::new(-1.3, 0.4, 2.1)));
    let heads = ["ict/cast/identity-3.glb", "makehuman/old-man.glb", "makehuman/low-poly.glb", "valid/avatar.glb"];
    for head in heads.into_iter().chain(["rocketbox/Female_Adult_05.fbx", "mhr/body.ply"]) {
        let (desk, path) = (Desk::new(), data(&format!("heads/{head}")));
        let obj = Obj::read(
            &rigsmith::pose(&path.clone().into(), desk.path("a.obj"), &PoseOptions::default()).unwrap().written[0],
        );
        let (named, turned) = (Found::in_file(path), Found::on(&obj, turn, ""));
        let misfit = turned.misfit(|name| named.landmark(name)) / MM;
        println!("landmarks: {head}: their distances change by {misfit:.1} mm at most");
        assert!(misfit < 5.0);
        for role in ["eye_left", "eye_right", "teeth_upper", "teeth_lower", "tongue"] {
            let is_one_surface = head.starts_with("mhr");
            assert_eq!([named.count(role) > 0, turned.count(role) > 0], [!is_one_surface; 2], "{head}: {role}");
        }
    }
}

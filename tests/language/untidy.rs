//! An untidy mesh gets the rig that the tidy one does, with nothing stated.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat3};
use serde_json::json;

use super::data::data;
use super::*;

const POSE: [(&str, f32); 6] = [
    ("jawOpen", 0.7),
    ("mouthSmileLeft", 1.0),
    ("mouthPucker", 0.5),
    ("eyeBlinkLeft", 1.0),
    ("eyeLookUpRight", 0.5),
    ("browInnerUp", 1.0),
];
/// A tenth of what the check calls a fault.
const SAME_RIG: f32 = 0.1 * MM;

/// A changed mesh, with the tidy one's point for each of its own. A new point has none.
struct Variant {
    obj: Obj,
    origins: Vec<Option<usize>>,
}

impl Variant {
    fn add_point(&mut self, at: Vec3, origin: Option<usize>) -> usize {
        self.obj.points.push(at);
        self.origins.push(origin);
        self.origins.len() - 1
    }

    fn copy(&mut self, point: usize) -> usize {
        self.add_point(self.obj.points[point], self.origins[point])
    }

    /// For one face in `step`, adds another of its part.
    fn add_faces(&mut self, step: usize, mut corners: impl FnMut(&mut Self, [usize; 3]) -> [usize; 3]) {
        for face in self.obj.faces.clone().into_iter().step_by(step) {
            let points = corners(self, face.points[..].try_into().unwrap()).into();
            self.obj.faces.push(Face { points, ..face });
        }
    }

    fn unweld(&mut self) {
        for index in 0..self.obj.faces.len() {
            self.obj.faces[index].points =
                self.obj.faces[index].points.clone().into_iter().map(|p| self.copy(p)).collect();
        }
    }

    fn turn_over(&mut self, step: usize) {
        self.obj.faces.iter_mut().step_by(step).for_each(|face| face.points.reverse());
    }
}

type Change = fn(&mut Variant);

const CHANGES: [(&str, Change); 11] = [
    ("unwelded", Variant::unweld),
    ("loose vertices", |mesh| {
        for point in (0..mesh.origins.len()).step_by(50) {
            mesh.add_point(mesh.obj.points[point] * (point % 7) as f32, None);
        }
    }),
    ("collapsed triangles", |mesh| mesh.add_faces(7, |_, [a, b, _]| [a, b, a])),
    ("triangles on a line", |mesh| {
        mesh.add_faces(11, |mesh, [a, b, _]| {
            [a, mesh.add_point(mesh.obj.points[a].midpoint(mesh.obj.points[b]), None), b]
        })
    }),
    ("duplicate triangles", |mesh| mesh.add_faces(5, |_, [a, b, c]| [b, c, a])),
    ("duplicates on their own vertices", |mesh| mesh.add_faces(5, |mesh, corners| corners.map(|p| mesh.copy(p)))),
    ("two-sided", |mesh| mesh.add_faces(1, |_, [a, b, c]| [c, b, a])),
    ("some triangles turned over", |mesh| mesh.turn_over(13)),
    ("unwelded, and some turned over", |mesh| {
        mesh.unweld();
        mesh.turn_over(13);
    }),
    ("inside out", |mesh| mesh.turn_over(1)),
    ("fins on edges", |mesh| {
        mesh.add_faces(301, |mesh, [a, b, c]| {
            let [p, q, r] = [a, b, c].map(|point| mesh.obj.points[point]);
            [a, b, mesh.add_point(p.midpoint(q) - (q - p).cross(r - p).normalize_or_zero() * 0.3 * MM, None)]
        })
    }),
];

/// How `arkit` moves each of the file's points in the pose, and the warnings.
fn rigged(desk: &Desk, mesh: &Path) -> (Vec<Vec3>, String) {
    let built = rigsmith::build(&[Input::new(mesh).preset("arkit")], desk.path("built.glb")).unwrap();
    let [rest, posed] = [&[][..], &POSE].map(|controls| {
        let mut options = PoseOptions::default();
        options.controls = controls.iter().map(|&(name, value)| (name.into(), value)).collect();
        Obj::read(&rigsmith::pose(&built.written[0].clone().into(), desk.path("a.obj"), &options).unwrap().written[0])
            .points
    });
    (minus(&posed, &rest), built.warnings.iter().map(ToString::to_string).collect())
}

fn assert_untidiness_changes_nothing(tidy: &Obj) {
    let desk = Desk::new();
    let (wanted, usual) = rigged(&desk, &desk.write("mesh.obj", &tidy.to_string()));
    assert!(longest(&wanted) > 10.0 * MM);
    let mut faults = Vec::new();
    for (name, change) in CHANGES {
        let mut mesh = Variant { obj: tidy.clone(), origins: (0..tidy.points.len()).map(Some).collect() };
        change(&mut mesh);
        let (found, warnings) = rigged(&desk, &desk.write("mesh.obj", &mesh.obj.to_string()));
        let used = BTreeSet::from_iter(mesh.obj.faces.iter().flat_map(|face| &face.points));
        let off = |&point: &usize| Some(found[point].distance(wanted[mesh.origins[point]?]));
        let worst = used.into_iter().filter_map(off).fold(0.0, f32::max);
        println!("untidy: {name}: {:.4} mm", worst / MM);
        let is_told = if name == "inside out" { warnings.contains("inside out") } else { warnings == usual };
        faults.extend((worst > SAME_RIG || !is_told).then(|| format!("{name}: {} mm {warnings}", worst / MM)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_sample_head_may_be_untidy() {
    assert_untidiness_changes_nothing(&ADA);
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA"]
fn a_real_head_may_be_untidy() {
    let (desk, head) = (Desk::new(), data("heads/ict/neutral.glb").into());
    let posed = rigsmith::pose(&head, desk.path("ict.obj"), &PoseOptions::default()).unwrap();
    assert_untidiness_changes_nothing(&Obj::read(&posed.written[0]));
}

#[test]
fn flat_shading_and_vertex_colours_change_nothing() {
    let (desk, mut text) = (Desk::new(), String::new());
    text.extend(ADA.points.iter().map(|at| format!("v {} {} {} 0.8 0.6 0.5\n", at.x, at.y, at.z)));
    for Face { part, points, .. } in &ADA.faces {
        let [a, b, c] = [0, 1, 2].map(|corner| ADA.points[points[corner]]);
        let (Vec3 { x, y, z }, corners) =
            ((b - a).cross(c - a), points.iter().map(|point| format!(" {}//-1", point + 1)));
        text += &format!("vn {x} {y} {z}\ng {part}\nusemtl {part}\nf{}\n", String::from_iter(corners));
    }
    let [flat, smooth] = [text, ADA.to_string()].map(|text| rigged(&desk, &desk.write("mesh.obj", &text)));
    assert_within(&flat.0, &smooth.0, SAME_RIG);
    assert_eq!(flat.1, smooth.1);
}

/// The file holds the head mirrored, stretched or in centimetres with Z up, and its node takes that back.
#[test]
fn a_node_may_mirror_scale_or_turn_the_head() {
    let desk = Desk::new();
    let in_scene = |node: Mat3| {
        let points = ADA.points.iter().flat_map(|&at| (node.inverse() * at).to_array());
        let order = if node.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let corners = ADA.faces.iter().flat_map(|face| order.map(|corner| face.points[corner] as u32));
        let data = Vec::from_iter(points.flat_map(f32::to_le_bytes).chain(corners.flat_map(u32::to_le_bytes)));
        let model = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0, "matrix": glam::Mat4::from(Affine3A::from_mat3(node)) }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": ADA.points.len(), "type": "VEC3" },
                { "bufferView": 0, "byteOffset": 12 * ADA.points.len(), "componentType": 5125, "count": 3 * ADA.faces.len(), "type": "SCALAR" },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": data.len() }],
            "buffers": [{ "uri": "a.bin", "byteLength": data.len() }],
        });
        fs::write(desk.path("a.bin"), data).unwrap();
        rigged(&desk, &desk.write("a.gltf", &model.to_string())).0
    };
    let wanted = in_scene(Mat3::IDENTITY);
    let z_up = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y) * 0.01;
    for node in [Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), Mat3::from_diagonal(Vec3::new(2.0, 0.5, 3.0)), z_up] {
        assert_within(&in_scene(node), &wanted, SAME_RIG);
    }
}

#[test]
fn a_head_that_is_too_far_from_the_origin_for_its_digits_gets_a_warning() {
    let (desk, points) = (Desk::new(), ADA.points.iter().map(|at| at + Vec3::X * 300.0).collect());
    let mesh = desk.write("far.obj", &Obj { points, faces: ADA.faces.clone() }.to_string());
    assert!(rigged(&desk, &mesh).1.contains("300 m from the origin"));
}

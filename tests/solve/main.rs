//! Bones from shapes, and control values from meshes: `decompose`, the `bones` profile and `solve`.

mod bones;
mod characters;
#[path = "../common/data.rs"]
mod data;
mod decompose;
#[path = "../common/desk.rs"]
mod desk;
#[allow(dead_code, reason = "it serves another suite too")]
#[path = "../language/geometry.rs"]
mod geometry;
mod poses;
mod real;
mod sculpts;
mod targets;

use std::fs;
use std::sync::LazyLock;

use glam::Vec3;
use rigsmith::{Evaluator, Input, Profile, Rig};
use serde_json::Value;
use tempfile::TempDir;

use desk::{Desk, Run};
use geometry::*;

/// Positions are in metres.
const MM: f32 = 0.001;

/// The sample head with `arkit`: as `hybrid.glb`, as `flat.glb`, and as `bare.glb`, which has the flat one's targets and
/// nothing of ours, as if it was rigged elsewhere.
static SAMPLES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let desk = Desk(TempDir::new().unwrap());
    fs::write(desk.path("rig.toml"), head("preset = 'arkit'")).unwrap();
    rigsmith::build(&[Input::new(desk.path("rig.toml")).profile(Profile::Hybrid)], desk.path("hybrid.glb")).unwrap();
    rigsmith::build(&[Input::new(desk.path("hybrid.glb")).profile(Profile::Morphs)], desk.path("flat.glb")).unwrap();
    desk.edit_glb("flat.glb", "bare.glb", |json| _ = json.as_object_mut().unwrap().remove("extras"));
    ["hybrid.glb", "flat.glb", "bare.glb"].map(|name| (name, fs::read(desk.path(name)).unwrap())).into()
});

/// The sample's mesh, parts and landmarks, after some keys of the top level.
fn head(keys: &str) -> String {
    let mut rig: toml::Table = fs::read_to_string("rigs/ada.toml").unwrap().parse().unwrap();
    rig.retain(|key, _| ["mesh", "parts", "landmarks"].contains(&key));
    rig["mesh"]["file"] = std::path::absolute("rigs/ada.glb").unwrap().to_str().unwrap().into();
    format!("{keys}\n{rig}\n")
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        SAMPLES.iter().for_each(|(name, bytes)| fs::write(desk.path(name), bytes).unwrap());
        desk
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.code, 0, "`{line}`: {}{}", run.stdout, run.stderr);
        run
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --format json")).stdout).unwrap()
    }

    #[track_caller]
    fn refuse(&self, line: &str, cause: &str) {
        let run = self.run(line);
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(cause), "`{line}`: {}", run.stderr);
    }

    #[track_caller]
    fn rig(&self, name: &str) -> Rig {
        Rig::load(self.path(name)).unwrap()
    }

    /// What `pose` writes for some settings, which are as on a command line.
    #[track_caller]
    fn obj(&self, input: &str, settings: &str) -> Obj {
        let flags: String = settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
        self.succeed(&format!("pose {input}{flags} -o posed.obj"));
        Obj::read(&self.path("posed.obj"))
    }

    fn write(&self, name: &str, text: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    /// Writes only vertices.
    fn sculpt(&self, name: &str, points: &[Vec3]) {
        self.write(name, Obj { points: points.into(), faces: Vec::new() });
    }

    fn document(&self, name: &str) -> Value {
        serde_json::from_slice(&gltf::Glb::from_slice(&fs::read(self.path(name)).unwrap()).unwrap().json).unwrap()
    }

    /// Copies a GLB, with a change to its JSON.
    fn edit_glb(&self, from: &str, to: &str, edit: impl FnOnce(&mut Value)) {
        let (bytes, mut json) = (fs::read(self.path(from)).unwrap(), self.document(from));
        edit(&mut json);
        let glb =
            gltf::Glb { json: serde_json::to_vec(&json).unwrap().into(), ..gltf::Glb::from_slice(&bytes).unwrap() };
        fs::write(self.path(to), glb.to_vec().unwrap()).unwrap();
    }
}

#[track_caller]
fn posed(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    let mut face = Evaluator::new(rig);
    controls.iter().for_each(|&(name, value)| face.set(name, value).unwrap());
    points(&mut face)
}

fn points(face: &mut Evaluator) -> Vec<Vec3> {
    face.evaluate().positions().iter().map(|&at| at.into()).collect()
}

fn mean(a: &[Vec3], b: &[Vec3]) -> f32 {
    minus(a, b).iter().map(|by| by.length()).sum::<f32>() / a.len() as f32
}

#[track_caller]
fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| number(&value[axis])))
}

fn names(rig: &Rig) -> Vec<&str> {
    rig.controls().map(|(name, _)| name).collect()
}

/// The mean distance between two rigs at the ends of the first's controls, over the vertices that it moves by more than
/// 0.1 mm, and the greatest at any vertex that is `counted`. In millimetres.
fn end_errors(wanted: &Rig, made: &Rig, counted: impl Fn(usize) -> bool) -> [f32; 2] {
    let (rest, (mut sum, mut count, mut worst)) = (posed(wanted, &[]), (0.0, 0, 0.0_f32));
    for (name, travel) in wanted.controls() {
        for end in [*travel.start(), *travel.end()].into_iter().filter(|&end| end != 0.0) {
            let [a, b] = [wanted, made].map(|rig| posed(rig, &[(name, end)]));
            for vertex in (0..rest.len()).filter(|&vertex| counted(vertex)) {
                let mm = a[vertex].distance(b[vertex]) / MM;
                worst = worst.max(mm);
                if a[vertex].distance(rest[vertex]) > 0.1 * MM {
                    (sum, count) = (sum + f64::from(mm), count + 1);
                }
            }
        }
    }
    [(sum / f64::from(count)) as f32, worst]
}

/// How far some points that turn about an axis along X are, halfway, from half of that turn.
fn off_arc(rest: &[Vec3], half: &[Vec3], hinge: Vec3, degrees: f32) -> f32 {
    let turn = glam::Quat::from_rotation_x(0.5 * degrees.to_radians());
    apart(&Vec::from_iter(rest.iter().map(|&at| hinge + turn * (at - hinge))), half)
}

/// Seeded, with this standard deviation along each axis.
fn with_noise(points: &[Vec3], deviation: f32, seed: u64) -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut normal = || (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
    points.iter().map(|&at| at + Vec3::new(normal(), normal(), normal()) * deviation).collect()
}

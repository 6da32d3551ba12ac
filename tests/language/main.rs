//! The rig language, statement by statement, on the sample head.
//!
//! Most rigs here have its parts and landmarks and no preset, so they build fast, and tuning one does not change them.

mod bones;
mod controls;
mod correctives;
#[path = "../common/data.rs"]
mod data;
mod docs;
mod donors;
mod followers;
mod found;
mod geometry;
mod harder_heads;
mod layers;
mod library;
mod mesh;
mod mistakes;
mod partial;
mod presets;
mod profiles;
mod properties;
mod proportions;
mod real_donors;
mod real_head;
mod sculpts;
mod shapes;
mod speech;
mod steps;
mod untidy;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glam::Vec3;
use rigsmith::{Error, Evaluator, Input, PoseOptions, Rig};
use tempfile::TempDir;

use geometry::*;

/// Positions are in metres.
const MM: f32 = 0.001;
/// What rounding leaves of no difference at all.
const EXACT: f32 = 0.002 * MM;

/// `rigs/ada.toml` without its preset.
static HEAD: LazyLock<toml::Table> = LazyLock::new(|| {
    let mut rig: toml::Table = fs::read_to_string("rigs/ada.toml").unwrap().parse().unwrap();
    rig.retain(|key, _| ["mesh", "parts", "landmarks"].contains(&key));
    rig["mesh"]["file"] = path_value("rigs/ada.glb");
    rig
});

/// The sample head at rest. Its points are in the order of a frame's positions.
static ADA: LazyLock<Obj> = LazyLock::new(|| Desk::new().posed("", &[]));

/// The distance between its eyes, which is the unit of a rig's lengths.
static SPACING: LazyLock<f32> = LazyLock::new(|| {
    let rig = build("");
    pivot(&rig, "eye_left").distance(pivot(&rig, "eye_right"))
});

/// Shapes for other things to be made of.
const SMILE: &str = r#"
[shapes.smile]
split = "sides"
steps = [{ move = { at = "mouth_corner", by = [0.1, 0.1, -0.05], reach = 0.6 } }]
"#;
const POUT: &str = r#"
[shapes.pout]
steps = [{ move = { at = "lip_upper", lip = "both", by = [0, 0, 0.1], reach = 0.7 } }]
"#;
const BLINK: &str = r#"
[shapes.blink]
split = "sides"
feather = 0.2
in_betweens = [0.33, 0.67]
steps = [{ close_lids = {} }]
"#;

/// A folder with the sample's parts and landmarks in `head.toml`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("head.toml", &HEAD.to_string());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// `rig.toml`: one line that names `head.toml` as its preset, unless `text` starts with its own, then `text`.
    fn input(&self, text: &str) -> Input {
        let preset = if text.starts_with("preset") { "" } else { "preset = \"head.toml\"\n" };
        self.write("rig.toml", &format!("{preset}{text}")).into()
    }

    #[track_caller]
    fn build(&self, text: &str) -> Rig {
        Rig::load(self.input(text)).unwrap()
    }

    #[track_caller]
    fn warnings(&self, text: &str) -> String {
        self.input(text).load().unwrap().warnings.iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn mistakes(&self, text: &str) -> Error {
        Rig::load(self.input(text)).expect_err(text)
    }

    /// There is one mistake, with a place and a hint, and what is printed of it has all of `words`.
    #[track_caller]
    fn refuse(&self, text: &str, words: &[&str]) {
        let error = self.mistakes(text);
        let told = error.to_string();
        assert!(matches!(error.diagnostics(), [only] if only.location().is_some()), "{text}\n{told}");
        assert!(words.iter().chain(&["help:"]).all(|word| told.contains(word)), "{text}\n{told}");
    }

    /// What `rigsmith pose` writes to `name`.
    #[track_caller]
    fn pose(&self, text: &str, controls: &[(&str, f32)], name: &str) -> PathBuf {
        let mut options = PoseOptions::default();
        options.controls = controls.iter().map(|&(name, value)| (name.into(), value)).collect();
        rigsmith::pose(&self.input(text), self.path(name), &options).unwrap();
        self.path(name)
    }

    #[track_caller]
    fn posed(&self, text: &str, controls: &[(&str, f32)]) -> Obj {
        Obj::read(&self.pose(text, controls, "posed.obj"))
    }

    /// Writes `points` as a sculpt.
    fn sculpt(&self, name: &str, points: &[Vec3]) {
        self.write(name, &Obj { points: points.into(), faces: Vec::new() }.to_string());
    }
}

#[track_caller]
fn build(text: &str) -> Rig {
    Desk::new().build(text)
}

fn path_value(path: impl AsRef<Path>) -> toml::Value {
    std::path::absolute(path).unwrap().to_str().unwrap().into()
}

fn vector(value: &toml::Value) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| value[axis].as_float().unwrap() as f32))
}

/// Where `rigs/ada.toml` puts a landmark.
fn landmark(name: &str) -> Vec3 {
    vector(&HEAD["landmarks"][name])
}

/// The vertex of the skin at a landmark.
fn vertex(name: &str) -> usize {
    ADA.nearest("skin", landmark(name))
}

fn mirrored(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

/// For each vertex of the skin, the one that is its mirror image.
fn mirror_images() -> Vec<(usize, usize)> {
    let (skin, key) = (ADA.part("skin"), |at: Vec3| (at * 1e5).round().as_ivec3());
    let at: HashMap<_, _> = skin.iter().map(|&vertex| (key(ADA.points[vertex]), vertex)).collect();
    let pairs: Vec<_> = skin.iter().filter_map(|&v| Some((v, *at.get(&key(mirrored(ADA.points[v])))?))).collect();
    assert!(pairs.len() > skin.len() * 9 / 10);
    pairs
}

#[track_caller]
fn assert_mirrored(left: &[Vec3], right: &[Vec3], limit: f32) {
    let (own, images): (Vec<Vec3>, Vec<Vec3>) =
        mirror_images().iter().map(|&(a, b)| (left[a], mirrored(right[b]))).unzip();
    assert!(longest(&own) > MM);
    assert_within(&own, &images, limit);
}

#[track_caller]
fn evaluator<'a>(rig: &'a Rig, controls: &[(&str, f32)]) -> Evaluator<'a> {
    let mut face = Evaluator::new(rig);
    for &(control, value) in controls {
        face.set(control, value).unwrap();
    }
    face
}

fn points(face: &mut Evaluator) -> Vec<Vec3> {
    face.evaluate().positions().iter().map(|&at| at.into()).collect()
}

#[track_caller]
fn posed(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    points(&mut evaluator(rig, controls))
}

/// How far each vertex is from rest.
#[track_caller]
fn moves(rig: &Rig, controls: &[(&str, f32)]) -> Vec<Vec3> {
    minus(&posed(rig, controls), &posed(rig, &[]))
}

#[track_caller]
fn weight_in(face: &mut Evaluator, rig: &Rig, target: &str) -> f32 {
    let index = rig.targets().position(|name| name == target);
    face.evaluate().target_weights()[index.unwrap_or_else(|| panic!("no {target} in {:?}", targets(rig)))]
}

#[track_caller]
fn weight(rig: &Rig, controls: &[(&str, f32)], target: &str) -> f32 {
    weight_in(&mut evaluator(rig, controls), rig, target)
}

fn targets(rig: &Rig) -> Vec<&str> {
    rig.targets().collect()
}

fn controls(rig: &Rig) -> Vec<&str> {
    rig.controls().map(|(name, _)| name).collect()
}

#[track_caller]
fn bone(face: &mut Evaluator, rig: &Rig, name: &str) -> rigsmith::BoneTransform {
    let index = rig.bones().position(|bone| bone == name).unwrap();
    face.evaluate().bone_transforms().nth(index).unwrap()
}

/// Where a child of the head is at rest.
#[track_caller]
fn pivot(rig: &Rig, name: &str) -> Vec3 {
    ["head", name].iter().map(|name| Vec3::from(bone(&mut Evaluator::new(rig), rig, name).translation)).sum()
}

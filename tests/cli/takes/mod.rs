//! Takes: each kind of file, what can be adjusted in one, and the clip and the pictures that come of it.

mod adjusting;
mod clips;
mod pictures;
mod reading;

use serde_json::{Value, json};

use crate::graft::file::{File, list, name};
use crate::{Desk, TRIANGLE_GLTF};

/// The targets of `face.gltf`, spelt as ICT has them.
const SHAPES: [&str; 6] = ["jawOpen", "eyeBlink_L", "eyeBlink_R", "mouthLeft", "mouthRight", "mouthPress_L"];

impl Desk {
    /// With `face.gltf`: one triangle, whose weights are the values of its controls.
    pub fn with_face() -> Self {
        let (desk, mut model) = (Self::new(), serde_json::from_str::<Value>(TRIANGLE_GLTF).unwrap());
        model["meshes"][0]["primitives"][0]["targets"] = json!(SHAPES.map(|_| json!({ "POSITION": 0 })));
        model["meshes"][0]["extras"]["targetNames"] = json!(SHAPES);
        desk.write("face.gltf", model.to_string());
        desk
    }

    /// The clip that a take of that name and text gives on `face.gltf`, and the warnings.
    #[track_caller]
    fn bake(&self, take: &str, text: &str, flags: &str) -> (Weights, String) {
        self.write(take, text);
        let warnings = self.succeed(&format!("bake face.gltf {take} -o out.glb --name take {flags}")).stderr;
        (Weights::of(&File::of(&self.read("out.glb")), "take"), warnings)
    }
}

/// A clip's channel of weights.
struct Weights {
    names: Vec<String>,
    seconds: Vec<f64>,
    values: Vec<f64>,
}

impl Weights {
    fn of(file: &File, clip: &str) -> Self {
        let clip = file.named("animations", clip);
        let channel = list(&clip["channels"]).iter().position(|own| own["target"]["path"] == "weights").unwrap();
        let [seconds, values] = ["input", "output"].map(|key| file.numbers(&clip["samplers"][channel][key]));
        let names = list(&file.json["meshes"][0]["extras"]["targetNames"]).iter();
        Self { names: names.map(|own| own.as_str().unwrap().into()).collect(), seconds, values }
    }

    fn duration(&self) -> f64 {
        *self.seconds.last().unwrap()
    }

    fn at(&self, target: &str, seconds: f64) -> f64 {
        let slot = self.names.iter().position(|own| own == target).unwrap();
        let next = self.seconds.partition_point(|&own| own < seconds).min(self.seconds.len() - 1);
        let [(a, from), (b, to)] =
            [next.saturating_sub(1), next].map(|key| (self.seconds[key], self.values[key * self.names.len() + slot]));
        if a == b { to } else { from + (to - from) * ((seconds - a) / (b - a)).min(1.0) }
    }

    /// Each of `expected` is a target, a time and a weight.
    #[track_caller]
    fn assert(&self, duration: f64, expected: &[(&str, f64, f64)]) {
        assert!((self.duration() - duration).abs() < 1e-4, "it lasts {}", self.duration());
        for &(target, seconds, weight) in expected {
            let found = self.at(target, seconds);
            assert!((found - weight).abs() < 2e-3, "`{target}` is {found} at {seconds}, and not {weight}");
        }
    }
}

fn clip_names(file: &File) -> Vec<&str> {
    file.list("animations").iter().map(name).collect()
}

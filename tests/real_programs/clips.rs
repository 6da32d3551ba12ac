//! The clips, played by three.js's `AnimationMixer` with none of our logic, give our poses.
//!
//! A sum of clips cannot hold a limit or anything that needs two controls at once. So the reference is the rig
//! without its limits, and targets that combine the two controls are given our weights. Which those are is read
//! from how the logic is wired, never from whether the weights came out right.

use std::collections::BTreeSet;

use rigsmith::{Evaluator, Rig};
use serde_json::{Map, Value, json};

use crate::support::{Parts, Random, heads, index, list, load, on_disk};
use crate::three::{MOST_ERROR_MM, Trial, errors_mm, worst};

/// Between keys a clip is within 0.002 mm of the rig, by the exporter's own estimate. This allows for that estimate.
const MOST_ERROR_BETWEEN_KEYS_MM: f64 = 0.005;
const SEEDED_PAIRS: usize = 80;

struct Clip {
    name: String,
    control: usize,
    end: f32,
    joints: BTreeSet<usize>,
}

/// A built head's clips, and what they are judged against.
struct Bench {
    unlimited: Rig,
    logic: Value,
    clips: Vec<Clip>,
}

impl Bench {
    fn new(glb: &[u8]) -> Self {
        let mut parts = Parts::of(glb);
        parts.json["extras"]["rigsmith"]["logic"]["limits"] = json!([]);
        let unlimited = load(&parts.glb());
        let clip = |animation: &Value| {
            let own = &animation["extras"]["rigsmith"];
            let targets = list(&animation["channels"]).iter().map(|channel| &channel["target"]);
            Clip {
                name: animation["name"].as_str().unwrap().into(),
                control: unlimited.controls().position(|(name, _)| own["control"] == name).unwrap(),
                end: own["value"].as_f64().unwrap() as f32,
                joints: targets.filter(|t| t["path"] != "weights").map(|t| index(&t["node"])).collect(),
            }
        };
        let clips: Vec<Clip> = list(&parts.json["animations"]).iter().map(clip).collect();
        let ends = unlimited.controls().flat_map(|(_, travel)| [*travel.start(), *travel.end()]);
        assert_eq!(clips.len(), ends.filter(|&end| end != 0.0).count());
        Self { unlimited, logic: parts.json["extras"]["rigsmith"]["logic"].take(), clips }
    }

    /// Every pair that moves one joint, since their turns must compose in the right order, and seeded others.
    fn pairs(&self) -> Vec<[&Clip; 2]> {
        let all = self.clips.iter().enumerate().flat_map(|(i, a)| self.clips[i + 1..].iter().map(move |b| [a, b]));
        let all = all.filter(|[a, b]| a.control != b.control);
        let (mut pairs, mut others): (Vec<_>, Vec<_>) = all.partition(|[a, b]| !a.joints.is_disjoint(&b.joints));
        let mut random = Random(1);
        pairs.extend((0..SEEDED_PAIRS).map(|_| others.swap_remove(random.below(others.len()))));
        pairs
    }

    /// For each signal, whether it combines the two controls in a product or a minimum, or by a curve on their sum.
    fn combinations(&self, controls: [usize; 2]) -> Vec<bool> {
        const BOTH: u8 = 0b11;
        let (mut reads, mut combines): (Vec<u8>, Vec<bool>) = (Vec::new(), Vec::new());
        for signal in list(&self.logic["signals"]) {
            let (kind, body) = signal.as_object().unwrap().iter().next().unwrap();
            let terms: Vec<&Value> = match kind.as_str() {
                "control" => Vec::new(),
                "sum" | "product" | "min" => list(body).iter().collect(),
                _ => list(&self.logic["motions"]).iter().filter(|motion| motion["bone"] == body["bone"]).collect(),
            };
            let sources = terms.iter().map(|term| (index(&term["signal"]), term.get("curve").is_some()));
            let sources: Vec<(usize, bool)> = sources.filter(|&(source, _)| source < reads.len()).collect();
            let own = controls.iter().position(|&control| kind == "control" && *body == control).map_or(0, |i| 1 << i);
            let read = sources.iter().fold(own, |read, &(source, _)| read | reads[source]);
            let bent = sources.iter().any(|&(source, curved)| combines[source] || curved && reads[source] == BOTH);
            combines.push(bent || read == BOTH && (kind == "product" || kind == "min"));
            reads.push(read);
        }
        combines
    }

    /// The clips held at `seconds`, with our weights for the targets that `set_aside` picks by their signal.
    fn trial(&self, clips: &[&Clip], seconds: f32, set_aside: impl Fn(usize) -> bool) -> Trial {
        let mut face = Evaluator::new(&self.unlimited);
        for clip in clips {
            face.set(self.unlimited.controls().nth(clip.control).unwrap().0, clip.end * seconds).unwrap();
        }
        let frame = face.evaluate();
        let targets = self.unlimited.targets().zip(frame.target_weights()).zip(list(&self.logic["weights"]));
        let aside = targets.filter(|(_, signal)| set_aside(index(signal)));
        let weights: Map<_, _> = aside.map(|((name, weight), _)| (name.into(), json!(weight))).collect();
        let clips: Vec<Value> = clips.iter().map(|clip| json!({ "name": clip.name, "seconds": seconds })).collect();
        Trial { pose: json!({ "clips": clips, "weights": weights }), expected: frame.positions().to_vec() }
    }

    /// The worst error of a pair in `glb`, and a line about it.
    fn measure_pairs(&self, glb: &[u8]) -> (f64, String) {
        let pairs = self.pairs();
        let trial = |pair: &[&Clip; 2]| {
            let combinations = self.combinations(pair.map(|clip| clip.control));
            self.trial(pair, 1.0, |signal| combinations[signal])
        };
        let trials: Vec<Trial> = pairs.iter().map(trial).collect();
        let whole = trials.iter().filter(|trial| trial.pose["weights"] == json!({})).count();
        assert!(2 * whole > pairs.len(), "most pairs should need nothing set aside");
        let errors = on_disk(glb, |path| errors_mm(path, &trials));
        let (error, [a, b]) = errors.into_iter().zip(&pairs).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let counts = format!("{} pairs, {whole} with nothing set aside", pairs.len());
        (error, format!("{counts}: {error:.6} mm at worst ({} + {})", a.name, b.name))
    }

    /// The worst error of any one clip in `glb` at a seeded time.
    fn measure_midway(&self, glb: &[u8]) -> f64 {
        let mut random = Random(2);
        let trials: Vec<Trial> = self.clips.iter().map(|clip| self.trial(&[clip], random.share(), |_| false)).collect();
        worst(on_disk(glb, |path| errors_mm(path, &trials)))
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn two_clips_add_up_to_the_two_control_pose() {
    for head in heads() {
        let (error, line) = Bench::new(&head.glb).measure_pairs(&head.glb);
        println!("clips: {}, {line}", head.name);
        assert!(error <= MOST_ERROR_MM);
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn each_clip_follows_its_control_between_keys() {
    for head in heads() {
        let bench = Bench::new(&head.glb);
        let error = bench.measure_midway(&head.glb);
        println!("clips: {}, {} clips midway: {error:.6} mm at worst", head.name, bench.clips.len());
        assert!(error <= MOST_ERROR_BETWEEN_KEYS_MM);
    }
}

#[test]
#[ignore = "needs Node and RIGSMITH_TEST_DATA"]
fn planted_weights_that_fall_short_are_found() {
    let glb = &heads()[0].glb;
    let mut parts = Parts::of(glb);
    for (number, animation) in list(&parts.json["animations"].clone()).iter().enumerate() {
        for channel in list(&animation["channels"]).iter().filter(|channel| channel["target"]["path"] == "weights") {
            let output = format!("/animations/{number}/samplers/{}/output", channel["sampler"]);
            parts.change_floats(&output, |_, weight| weight * 0.998);
        }
    }
    let bench = Bench::new(glb);
    let ((in_pairs, _), midway) = (bench.measure_pairs(&parts.glb()), bench.measure_midway(&parts.glb()));
    println!("clips: weights 0.2% too low: {in_pairs:.6} mm in pairs, {midway:.6} mm midway");
    assert!(in_pairs > MOST_ERROR_MM && midway > MOST_ERROR_BETWEEN_KEYS_MM);
}

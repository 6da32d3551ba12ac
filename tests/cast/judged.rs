//! `arkit` on eleven heads, as the judge finds it.

use rayon::prelude::*;
use rigsmith::Input;
use tempfile::TempDir;

use super::data::data;
use super::judge::{Measure, measures};

const HEADS: [&str; 11] = [
    "ict/neutral.glb",
    "ict/cast/identity-1.glb",
    "ict/cast/identity-2.glb",
    "ict/cast/identity-3.glb",
    "ict/cast/identity-4.glb",
    "makehuman/woman.glb",
    "makehuman/old-man.glb",
    "makehuman/child.glb",
    "makehuman/low-poly.glb",
    "valid/avatar.glb",
    "rocketbox/Female_Adult_05.fbx",
];

fn judged(input: Input) -> Vec<Measure> {
    let folder = TempDir::new().unwrap();
    let glb = folder.path().join("built.glb");
    rigsmith::build(&[input], &glb).unwrap();
    measures(&glb, None)
}

fn failed(measures: &[Measure]) -> Vec<&str> {
    measures.iter().filter(|measure| measure.fails).map(|measure| measure.name.as_str()).collect()
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA and the judge"]
fn no_measure_fails_on_any_head() {
    let judge = |head: &&str| judged(Input::new(data(&format!("heads/{head}"))).preset("arkit"));
    let heads: Vec<Vec<Measure>> = HEADS.par_iter().map(judge).collect();
    println!("| Measure | {} |", HEADS.join(" | "));
    for (row, Measure { name, .. }) in heads[0].iter().enumerate() {
        let cell = |head: &Vec<Measure>| head[row].value.map_or("-".into(), |value| format!("{value:.2}"));
        println!("| {name} | {} |", heads.iter().map(cell).collect::<Vec<_>>().join(" | "));
    }
    for (head, measures) in HEADS.iter().zip(&heads) {
        assert!(measures.len() >= 16 && failed(measures).is_empty(), "{head}: {measures:#?}");
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA and the judge"]
fn no_measure_fails_with_the_scans_as_a_donor() {
    for head in ["makehuman/woman.glb", "ict/cast/identity-1.glb"] {
        let input = Input::new(data(&format!("heads/{head}"))).preset("arkit");
        let measures = judged(input.donor(data("heads/ict/scanned-shapes.glb")));
        assert!(measures.len() >= 16 && failed(&measures).is_empty(), "{head}: {measures:#?}");
    }
}

#[test]
#[ignore = "needs RIGSMITH_TEST_DATA and the judge"]
fn a_short_blink_and_a_weak_close_are_caught() {
    let folder = TempDir::new().unwrap();
    let rig = folder.path().join("rig.toml");
    std::fs::write(&rig, "preset = 'arkit'\nshapes.blink.gain = 0.9\nshapes.mouthClose.gain = 0.8").unwrap();
    let measures = judged(Input::new(rig).mesh(data("heads/makehuman/woman.glb")));
    for wanted in ["eye still seen in a blink, %", "mouth opening in jawOpen + mouthClose, mm"] {
        assert!(failed(&measures).contains(&wanted), "{measures:#?}");
    }
}

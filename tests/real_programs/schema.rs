//! The schemas under Ajv. `tests/cli/schema.rs` holds them to the reader.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::pages::{examples, files};
use crate::support::node;

/// For each text, what is wrong with it.
fn faults<'a>(language: &str, texts: impl IntoIterator<Item = &'a str>) -> Vec<Vec<String>> {
    let folder = TempDir::new().unwrap();
    let [schema, documents] = ["schema.json", "documents.json"].map(|name| folder.path().join(name));
    rigsmith::schema(language, Some(&schema)).unwrap();
    let tables: Value = texts.into_iter().map(|text| toml::from_str::<Value>(text).unwrap()).collect();
    fs::write(&documents, tables.to_string()).unwrap();
    serde_json::from_str(&node("schema.js", &[&schema, &documents])).unwrap()
}

#[test]
#[ignore = "needs Node"]
fn every_rig_preset_and_example_is_valid() {
    let (takes, rigs): (Vec<_>, Vec<_>) = examples("toml").into_iter().partition(|block| block.is_take());
    let [mut rigs, takes] =
        [rigs, takes].map(|blocks| Vec::from_iter(blocks.into_iter().map(|block| (block.place(), block.text))));
    let paths = ["presets", "rigs", "tests/language", "tests/frozen"].map(|folder| files(folder, "toml")).concat();
    rigs.extend(paths.iter().map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())));
    rigs.push(("what takes away".into(), TAKING_AWAY.into()));
    println!("schema: {} rigs and {} takes", rigs.len(), takes.len());
    assert!(rigs.len() > 40 && takes.len() > 1);
    for (language, texts) in [("rig", rigs), ("take", takes)] {
        for ((place, _), faults) in texts.iter().zip(faults(language, texts.iter().map(|(_, text)| text.as_str()))) {
            assert!(faults.is_empty(), "{place}: {faults:?}");
        }
    }
}

/// A rig may take away an entry or a key of its preset, give one key of a table, and leave a dotted name unquoted.
const TAKING_AWAY: &str = r#"
preset = ["osipa@1", "../studio/base.toml"]
graft = false
shapes = { smile = { split = false, gain = false }, sneer = false }
controls = { mood.box.across = false, yawn.slider = { jaw.open = 1, squint = false } }
correctives.jaw_wide.when.unless = "smile"
poses.happy = { mood.y = 0.5, squint = false }
sheets.mouth.rows = { mood.y = [0, 1] }
check.rules = { lips-cross = false, pop.limit = false }
"#;

#[test]
#[ignore = "needs Node"]
fn planted_mistakes_are_marked_where_they_are() {
    let rigs = [
        ("shape.smile.gain = 1", ""),
        ("format = 2", "/format"),
        ("preset = 'arkt'", "/preset"),
        ("mesh = true", "/mesh"),
        ("mesh.units = 'metres'", "/mesh/units"),
        ("parts.eyes = { nmae = 'eye' }", "/parts/eyes"),
        ("landmarks.chin = [0, 1]", "/landmarks/chin"),
        ("landmarks.chin.nudge = [0, 20, 0]", "/landmarks/chin/nudge/1"),
        ("bones.jaw.open.degrees = 120", "/bones/jaw/open/degrees"),
        ("bones.jaw.parent = 'head'", "/bones/jaw"),
        ("bones.ear.corners = 0.5", "/bones/ear"),
        ("shapes.smile.gian = 0.8", "/shapes/smile"),
        ("shapes.smile.split = ['sides', 'halves']", "/shapes/smile/split"),
        ("shapes.a.steps = [{ move = { at = 'chin', reach = 1 } }]", "/shapes/a/steps/0/move"),
        ("shapes.a.steps = [{ bite = {}, seal = {} }]", "/shapes/a/steps/0"),
        ("shapes.a.then = [{ puff = { at = 'chin', reach = 0, by = 1 } }]", "/shapes/a/then/0/puff/reach"),
        ("controls.a.slider = { jaw.open = true }", "/controls/a/slider/jaw/open"),
        ("controls.a.slider = []", "/controls/a/slider"),
        ("correctives.a.when.jaw_angle = ['half']", "/correctives/a/when/jaw_angle/0"),
        ("correctives.a.mend = 'pop'", "/correctives/a/mend"),
        ("limits.a.faded_by = { blink = 2 }", "/limits/a/faded_by/blink"),
        ("poses.a.look = [20]", "/poses/a/look"),
        ("sheets.a.steps = 2.5", "/sheets/a/steps"),
        ("check.rules.lip-cross = 'off'", "/check/rules"),
        ("check.allow = [{ rule = 'lips-cross' }]", "/check/allow/0"),
    ];
    let takes = [
        ("fps = 30", ""),
        ("file = 'a.csv'\nkeys = [{ at = 0, pose = 'rest' }]", ""),
        ("keys = [{ at = 0 }]", "/keys/0"),
        ("keys = [{ at = 0, pose = 'rest', ease = 'bounce' }]", "/keys/0/ease"),
        ("file = 'a.csv'\nneutral = [0, 1, 2]", "/neutral"),
    ];
    for (language, mistakes) in [("rig", &rigs[..]), ("take", &takes)] {
        for ((text, place), faults) in mistakes.iter().zip(faults(language, mistakes.iter().map(|(text, _)| *text))) {
            assert!(faults.iter().any(|fault| fault.starts_with(&format!("{place}: "))), "{text}: {faults:?}");
        }
    }
}

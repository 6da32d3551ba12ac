//! The script that rebuilds a rig in Blender: the Python modules beside this file, joined into one.

use std::fmt::Write;

use indexmap::IndexMap;
use serde_json::json;

use super::tidy_json;
use crate::eval::Inputs;
use crate::rig::Rig;

const HEADER: &str = include_str!("__init__.py");
/// Each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("model.py"),
    include_str!("polygons.py"),
    include_str!("drivers.py"),
    include_str!("board.py"),
    include_str!("mechanism.py"),
    include_str!("actions.py"),
    include_str!("main.py"),
];

/// `model` is the GLB's path from the script. A `take` is a name, with times and their poses.
pub(crate) fn blender_script(rig: &Rig, model: &str, take: Option<(&str, &[f32], &[Inputs])>) -> String {
    let pose = |name: &String| Some((name.clone(), on_board(rig, &Inputs::named(&rig.logic, name).ok()?)));
    let poses: IndexMap<String, Vec<f32>> = rig.logic.poses.keys().filter_map(pose).collect();
    let take = take.map(|(name, seconds, inputs)| {
        let frames: Vec<Vec<f32>> = inputs.iter().map(|inputs| on_board(rig, inputs)).collect();
        json!({ "name": name, "seconds": tidy_json(&seconds), "frames": tidy_json(&frames) })
    });
    let actions = json!({ "poses": tidy_json(&poses), "take": take }).to_string();
    let mut script = format!("{HEADER}\nMODEL = {}\nACTIONS = {}\n", quoted(model), quoted(&actions));
    for line in MODULES.iter().flat_map(|module| [""].into_iter().chain(module.lines())) {
        script.extend((!line.starts_with("from .")).then_some([line, "\n"]).into_iter().flatten());
    }
    script
}

fn on_board(rig: &Rig, inputs: &Inputs) -> Vec<f32> {
    const DECIMALS: f32 = 1e4;

    inputs.without_gaze(rig).into_iter().map(|value| (value * DECIMALS).round() / DECIMALS).collect()
}

/// A Python string in plain ASCII, so that nothing in a name can end it.
fn quoted(text: &str) -> String {
    let mut literal = String::from("'");
    for character in text.chars() {
        match character {
            ' '..='~' if !['\\', '\''].contains(&character) => literal.push(character),
            _ => _ = write!(literal, "\\U{:08x}", u32::from(character)),
        }
    }
    literal + "'"
}

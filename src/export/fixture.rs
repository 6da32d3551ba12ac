//! A tiny rig that uses every kind of logic, and ways to damage a file, for tests.

use std::path::Path;

use glam::{Affine3A, Vec3, vec3};
use serde_json::{Value, json};

use crate::import;
use crate::rig::{Bone, Influences, Rig, Target, Transform};

/// Two pieces in two materials, with a seam and a vertex that no face uses.
const MESH: &str = "v -0.05 0 0.1\nv 9 9 9\nv 0.05 0 0.1\nv 0 0.1 0.1\nv 0 -0.1 0.1\nvt 0 0\nvt 0.5 0.25\n\
                    g upper\nusemtl skin\nf 1/1 3/1 4/2\ng lower\nusemtl lip\nf 3/2 1/1 5/1\n";

/// Controls: `open` turns and slides the jaw and fires `wide` by its angle; `mood` runs both ways, with an
/// in-between on the way to `smile`; `close` is limited by `open`; `idle` does nothing.
pub(crate) fn rig() -> Rig {
    let mut rig = import::parse(Path::new("tiny.obj"), MESH.as_bytes()).unwrap().rig;
    for (name, at) in
        [("jaw", vec3(0.0, 0.01, 0.02)), ("left", vec3(0.03, 0.05, 0.1)), ("right", vec3(-0.03, 0.05, 0.1))]
    {
        let inverse_bind = Affine3A::from_translation(-at);
        rig.bones.push(Bone { name: name.into(), parent: Some(0), rest: Transform::at(at), inverse_bind });
    }
    rig.influences[2] = Influences::rigid(2);
    rig.influences[3] = Influences { bones: [1, 0, 0, 0], weights: [0.7, 0.3, 0.0, 0.0] };
    rig.influences[5] = Influences::rigid(1);
    let target = |name: &str, vertices: &[u32], by: Vec3| Target {
        name: name.into(),
        vertices: vertices.to_vec(),
        positions: vec![by; vertices.len()],
        normals: vertices.iter().map(|&vertex| Vec3::X * 0.1 * vertex as f32).collect(),
    };
    rig.targets = vec![
        target("smile", &[0, 1, 2], vec3(0.01, 0.02, 0.003)),
        target("smile_half", &[1, 4], Vec3::Z * 0.005),
        target("frown", &[0], Vec3::Y * -0.01),
        target("wide", &[5], Vec3::X * 0.01),
        target("close", &[5], Vec3::Y * 0.02),
        target("open_smile", &[3], Vec3::Y * 0.001),
    ];
    rig.logic = serde_json::from_value(logic()).unwrap();
    let range = json!({ "up": 30, "down": 40, "left": 40, "right": 40 });
    let eye = |bone: usize| {
        let (centre, lids) = (rig.bones[bone].rest.translation, json!({ "upper": [0, 2, 1], "lower": [0, 1] }));
        json!({ "bone": bone, "centre": centre, "radius": 0.012, "range": range, "lids": lids })
    };
    let parts = json!([["skin", 5], ["teeth_lower", 1]]);
    let face =
        json!({ "parts": parts, "landmarks": { "chin": [0, -0.1, 0.1] }, "eyes": [eye(2), eye(3)], "lips": null });
    rig.face = serde_json::from_value(face).unwrap();
    rig
}

fn logic() -> Value {
    let control = |name: &str, min: i32| json!({ "name": name, "min": min, "max": 1 });
    let through = |signal: usize, curve: Value| json!({ "sum": [{ "signal": signal, "curve": curve }] });
    let sweep = |control: &str| json!({ "control": control, "values": [0, 1] });
    let grid = json!({ "grid": { "rows": sweep("open"), "columns": sweep("mood"), "on": { "controls": {} } } });
    let gaze = json!({ "angles": { "yaw": 10, "pitch": 5 } });
    json!({
        "controls": [control("open", 0), control("mood", -1), control("close", 0), control("idle", 0)],
        "groups": { "mouth": [0, 2] },
        "boxes": [{ "name": "box", "x": 1, "y": 0 }],
        "limits": [{ "at_most": { "control": 2, "by": 0 } }, { "fade": { "control": 1, "by": 2, "amount": 0.5 } }],
        "signals": [
            { "control": 0 }, { "control": 1 }, { "control": 2 },
            through(1, json!([[0, 0], [1, 1]])),
            through(1, json!([[0, 0], [0.37, 1], [1, 0]])),
            through(1, json!([[-1, 1], [0, 0]])),
            { "twist": { "bone": 1, "axis": [1, 0, 0] } },
            through(6, json!([[11.3, 0], [25, 1]])),
            { "product": [{ "signal": 0 }, { "signal": 3 }] },
            { "pitch": { "bone": 2 } },
        ],
        "weights": [3, 4, 5, 7, 2, 8],
        "motions": [
            { "bone": 1, "signal": 0, "turn": [25, 0, 0], "shift": [0, -0.002, 0.004] },
            { "bone": 1, "signal": 0, "turn": [0, 6, 0], "shift": [0, 0, 0] },
        ],
        "shapes": [{ "name": "wide", "signal": 7, "on": { "controls": { "open": 1 } }, "corrective": true }],
        "poses": { "glad": { "controls": { "mood": 1, "open": 0.3 }, "gaze": gaze } },
        "sheets": { "grid": { "tiles": grid, "views": ["front"], "shading": "clay" } },
        "check": { "blink": [3, null], "allow": [] },
    })
}

/// Values that are out of range as an index, a count, an offset or an `f32`, or are no number at all.
pub(crate) fn hostile_numbers() -> [Value; 9] {
    [json!(0), json!(1), json!(7), json!(-1), json!(u32::MAX), json!(u64::MAX), json!(3e38), json!(1e300), json!(null)]
}

/// Calls `try_it` with `document` once for each of its numbers and each of the `replacements` for it.
pub(crate) fn at_each_number(document: &Value, replacements: &[Value], mut try_it: impl FnMut(Value)) {
    let mut unvisited = vec![(String::new(), document)];
    while let Some((pointer, value)) = unvisited.pop() {
        match value {
            Value::Object(object) => unvisited.extend(object.iter().map(|(key, v)| (format!("{pointer}/{key}"), v))),
            Value::Array(array) => {
                unvisited.extend(array.iter().enumerate().map(|(i, v)| (format!("{pointer}/{i}"), v)))
            }
            Value::Number(_) => {
                for replacement in replacements {
                    let mut changed = document.clone();
                    *changed.pointer_mut(&pointer).unwrap() = replacement.clone();
                    try_it(changed);
                }
            }
            _ => {}
        }
    }
}

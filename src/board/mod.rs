//! One offline page with a face and its control board. The scripts beside this file run in it, on the runtime.
//!
//! The page has no markup from a user's file. Names reach it as JSON, and the scripts set them as text.

mod clips;
mod scene;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Value, json};

use crate::check::{Finding, Report};
use crate::diag::{Diagnostic, Result};
use crate::eval::{Inputs, State};
use crate::export::{RUNTIME, tidy_json};
use crate::report;
use crate::rig::{Rig, Transform};
use crate::take::Frames;

/// Each after those that it imports.
const SCRIPTS: [&str; 9] = [
    RUNTIME,
    include_str!("page/data.js"),
    include_str!("page/deform.js"),
    include_str!("page/orbit.js"),
    include_str!("page/shaders.js"),
    include_str!("page/stage.js"),
    include_str!("page/handles.js"),
    include_str!("page/player.js"),
    include_str!("page/main.js"),
];
/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

pub(crate) struct Board<'a> {
    pub title: &'a str,
    /// In the head's space.
    pub rig: &'a Rig,
    /// If it was checked.
    pub report: Option<&'a Report>,
    pub take: Option<(&'a str, &'a Frames)>,
}

pub(crate) fn page(board: &Board<'_>, warnings: &mut Vec<Diagnostic>) -> Result<String> {
    let Board { title, rig, report, take } = *board;
    let own = clips::of_document(rig).unwrap_or_else(|cause| {
        warnings.push(Diagnostic::warning(format!("the page has none of the model's clips: {cause}")));
        Vec::new()
    });
    let eyes = rig.face.as_ref().map(|face| json!({ "eyes": tidy_json(&face.eyes) }));
    let data = json!({
        "rig": { "version": 2, "logic": tidy_json(&rig.logic), "face": eyes },
        "scene": scene::of(rig),
        "clips": Vec::from_iter(take.map(|(name, frames)| clips::of_take(name, frames)).into_iter().chain(own)),
        "findings": report.map(|report| Vec::from_iter(report.findings.iter().map(|own| finding(rig, own)))),
        "posesChecked": report.map(Report::poses_checked),
    });
    // JSON has a `<` only within a string, where this is the same to a parser and can end no element.
    let data = data.to_string().replace('<', "\\u003c");
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
    let script: String = lines.flat_map(|line| [line, "\n"]).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) " · rigsmith" }
                style { (PreEscaped(include_str!("page/style.css"))) }
            }
            body {
                (PreEscaped(include_str!("page/body.html")))
                script type="application/json" id="data" { (PreEscaped(data)) }
                script type="module" { (PreEscaped(script)) }
            }
        }
    };
    Ok(page.into_string())
}

fn finding(rig: &Rig, finding: &Finding) -> Value {
    let mut inputs = finding.inputs.clone();
    inputs.controls.resize(rig.logic.controls.len(), 0.0);
    // One that was found past the limits, or with a joint or a shape held, is more than the controls can say.
    let found = State::new(rig, &inputs);
    let plain = State::new(rig, &Inputs { controls: inputs.controls.clone(), gaze: inputs.gaze, ..Inputs::default() });
    let held = (found.weights != plain.weights || found.bones != plain.bones).then(
        || json!({ "weights": tidy_json(&found.weights), "bones": Vec::from_iter(found.bones.iter().map(transform)) }),
    );
    json!({
        "rule": finding.rule,
        "isError": finding.is_error,
        "fault": report::fault(finding),
        "details": report::details(finding),
        "controls": tidy_json(&inputs.controls),
        "gaze": tidy_json(&inputs.gaze),
        "held": held,
        "mark": finding.mark.map(|mark| json!({ "at": mark.at, "view": mark.view, "radius": mark.radius })),
    })
}

fn transform(own: &Transform) -> Value {
    json!({ "translation": tidy_json(&own.translation), "rotation": tidy_json(&own.rotation), "scale": tidy_json(&own.scale) })
}

/// Numbers as a typed array reads them: in base64, with the low byte first.
fn packed<T: Pod>(numbers: &[T]) -> String {
    let mut bytes = bytemuck::cast_slice::<T, u8>(numbers).to_vec();
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    STANDARD.encode(bytes)
}

//! `rigsmith schema`: the rig language and the take language as JSON Schema, for editors.
//!
//! The reader in `spec` does not use this. `tests/cli/schema.rs` holds the two to the same keys, words and ranges.

mod form;
mod head;
mod logic;
mod review;
mod shapes;
mod take;

use std::path::Path;

use serde_json::{Value, json};

use super::{Outcome, output};
use crate::diag::{Diagnostic, Result};
use crate::rig::{Budget, Profile};
use form::{Keys, count, either, flag, list, named, names_of, one_or_many, text, whole_within, words};

const LANGUAGES: [&str; 2] = ["rig", "take"];

/// The JSON Schema (draft-07) of a `language`, which is written to `out` too if that is given.
///
/// `rig` is the language of rigs, presets and the settings of [`check`](fn@crate::check). `take` is that of keyed poses
/// and adjusted recordings.
///
/// ```
/// let schema: serde_json::Value = serde_json::from_str(&rigsmith::schema("rig", None)?.value)?;
/// assert!(schema["properties"]["shapes"]["description"].is_string());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If no language has that name, or `out` is no `.json` or cannot be written.
pub fn schema(language: &str, out: Option<&Path>) -> Result<Outcome<String>> {
    let schema = match language {
        "rig" => document("rigsmith rig", rig(), json!({ "step": shapes::step(), "gain": logic::gain() })),
        "take" => document("rigsmith take", take::take(), json!({})),
        _ => return Err(Diagnostic::unknown("language", language, LANGUAGES).into()),
    };
    let text = format!("{schema:#}\n");
    if let Some(out) = out {
        output::extension(out, &["json"])?;
        output::write(&[(out.to_owned(), text.clone().into_bytes())], &[])?;
    }
    Ok(Outcome { value: text, written: out.map(Path::to_owned).into_iter().collect(), warnings: Vec::new() })
}

fn document(title: &str, root: Value, mut definitions: Value) -> Value {
    definitions["value"] = review::value();
    let head = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title });
    form::merged([head, root, json!({ "definitions": definitions })])
}

fn rig() -> Value {
    let (least, most) = (*Budget::BONES.start(), *Budget::BONES.end());
    let budget = Keys::new()
        .key("bones", whole_within(least, most), "The most joints, with the head, the jaw and the eyes. Default: 40.")
        .key("morphs", count(), "The most morph targets to keep, for the shapes that bones give worst. Default: 0.");
    let decompose = either([flag(), text(), form::not_empty(list(text()))]);
    let sections = Keys::new()
        .key("profile", names_of(&Profile::NAMED), "How bones and morph targets share the work. Default: hybrid.")
        .key("budget", budget.layered(), "How many bones and morph targets the `bones` profile may have.")
        .key("decompose", decompose, "The sculpts whose jaw and eyes go to bones, or `true` for all that can.")
        .key("donor", text(), "The path of a character to take shapes from: a model with morph targets, or a rig.")
        .key("sums", words(["free", "capped"]), "Whether what several controls drive stops at 1. Default: free.")
        .key("morph_normals", flag(), "`false` has morph targets move positions alone, as a toon face needs.")
        .key("mesh", head::mesh(), "The model to rig, with its units and axes.")
        .key("graft", head::graft(), "How the face goes onto a character's skeleton. `false` writes the face alone.")
        .key("parts", head::parts(), "Which vertices are skin, eyes, teeth and so on. What is not stated is found.")
        .key("landmarks", named(head::landmark()), "Places on the face. Those that are not given are found.")
        .key("proportions", named(head::proportion()), "The heads that a preset was made for. Others get a warning.")
        .key("regions", named(shapes::region().layered()), "Soft regions with names, for masks and weights.")
        .key("bones", head::bones(), "The head, the jaw and the eyes, and bones of your own.")
        .key("shapes", named(shapes::shape()), "Morph targets: written as steps, sculpted, mixed or mirrored.")
        .key("controls", named(logic::control()), "What an animator sets: sliders, two-way sliders and boxes.")
        .key("correctives", named(logic::corrective()), "Shapes that come on by themselves.")
        .key("limits", named(logic::limit()), "Controls that other controls hold back.")
        .key("inputs", named(logic::input()), "The controls that each channel of a take sets.")
        .key("poses", named(review::pose()), "Named poses, for sheets, takes and the check.")
        .key("sheets", named(review::sheet()), "What `rigsmith sheet --sheet NAME` draws.")
        .key("check", review::settings(), "The limits and severities of rules, and the findings to allow.");
    Keys::new()
        .key("format", format(), "The version of the language.")
        .key("preset", one_or_many(preset()), "What lies under this file. Later presets lie over earlier ones.")
        .key("library", flag(), "`true` leaves this file's shapes and correctives out of a rig until it uses them.")
        .and(sections.or_false())
        .needing(&[])
}

fn format() -> Value {
    whole_within(1, 1)
}

fn preset() -> Value {
    let built_in = ["osipa", "arkit", "visemes", "face"].into_iter();
    let pinned = built_in.clone().filter_map(crate::spec::pinned_preset);
    let path = json!({ "type": "string", "pattern": r"[/\\]|\.[Tt][Oo][Mm][Ll]$" });
    either([words(built_in.map(String::from).chain(pinned)), path])
}

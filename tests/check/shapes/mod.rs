//! The rules about single controls, each against a planted defect, and the marks on sheets.

mod marks;
mod motion;
pub mod plain;
mod real_heads;
mod sets;

use super::*;

/// The rules that are searched for, which take most of a check's time and are not under test here.
const NO_SEARCH: &str = r#"
[check.rules]
lips-cross = "off"
lids-cross = "off"
teeth-through-skin = "off"
eyeball-through-skin = "off"
blink-open = "off"
skin-folds = "off"
skin-through-skin = "off"
lip-seal = "off"
"#;

/// A smile of two sides.
pub const SMILE: &str = r#"
[shapes.smile]
split = "sides"
steps = [{ move = { at = "mouth_corner", by = [0.06, 0.08, 0], reach = 0.6 } }]
"#;

/// The report on a model, without the search.
fn audit(desk: &Desk, model: &str) -> Value {
    fs::write(desk.path("audit.toml"), NO_SEARCH).unwrap();
    desk.json(&format!("{model} --config audit.toml"))
}

/// Whether a finding or a skip is of a rule on this suite's page of the manual.
fn is_ours(entry: &&Value) -> bool {
    include_str!("../../../docs/rules/shapes.md").contains(&format!("## `{}`", entry["rule"].as_str().unwrap()))
}

fn ours(report: &Value) -> Vec<&Value> {
    list(&report["findings"]).iter().filter(is_ours).collect()
}

#[track_caller]
fn assert_sound(report: &Value) {
    assert!(ours(report).is_empty() && number(&report["poses_checked"]) > 0.0, "{:#?}", ours(report));
}

/// The one finding of `rule`, whose message must have these `words`.
#[track_caller]
fn only<'a>(report: &'a Value, rule: &str, words: &str) -> &'a Value {
    let found: Vec<&Value> = ours(report).into_iter().filter(|finding| finding["rule"] == rule).collect();
    let is_it = found.len() == 1 && found[0]["message"].as_str().unwrap().contains(words);
    assert!(is_it, "not one {rule} with `{words}`: {:#}", Value::from_iter(ours(report).into_iter().cloned()));
    found[0]
}

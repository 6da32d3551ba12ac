//! `[poses]`, `[sheets]` and `[check]`: what is drawn and what is judged.

use serde_json::{Value, json};

use super::form::*;
use crate::check;
use crate::report::manual;
use crate::rig::{Shading, View};

/// A dotted name that is written without quotes, as `mood.y` may be, is a table within the table.
pub(super) fn value() -> Value {
    let dotted = Keys::new().beside(defined("value"));
    described(or_false(either([number(), dotted])), "The value for the control or the channel of this name.")
}

pub(super) fn pose() -> Value {
    let table = Keys::new()
        .key("like", text(), "A named pose to start from.")
        .key("look", exactly(2, number()), "Turns the eyes, in degrees to the character's left and up.")
        .key("look_at", exactly(3, number()), "Aims each eye at a point, in eye spacings from between the eyes.")
        .or_false()
        .beside(defined("value"));
    described(either([text(), table]), "A pose: the values of controls, or the name of another pose.")
}

pub(super) fn sheet() -> Value {
    let listed = || not_empty(names());
    let values = || not_empty(list(number()));
    let sweep = || named(described(either([values(), named(values())]), "The values of this control."));
    let sheet = Keys::new()
        .key("poses", listed(), "A tile for each of these poses, or \"all\".")
        .key("shapes", listed(), "A tile for each of these shapes and correctives, or \"all\".")
        .key("controls", listed(), "A tile for each end of these controls, or \"all\".")
        .key("weights", listed(), "A heat map for each of these bones, or \"all\".")
        .key("travel", listed(), "A heat map for each of these shapes, or \"all\".")
        .key("rows", sweep(), "One control, with a value for each row of a grid.")
        .key("columns", sweep(), "With `rows`: one control, with a value for each column.")
        .key("on", pose(), "With `rows`: the pose that the grid is set on top of.")
        .key("between", exactly(2, text()), "Two poses, to draw the way from one to the other.")
        .key("steps", whole_within(2, 100), "With `between`: the number of tiles, with both ends. Default: 5.")
        .key("views", one_or_many(names_of(&View::NAMED)), "The views of each tile. Default: front.")
        .key("shading", names_of(&Shading::NAMED), "The model's own materials, or one matt colour. Default: material.");
    described(sheet.layered(), "A sheet, with one kind of tile: a list, a grid or `between`.")
}

pub(super) fn settings() -> Value {
    let waiver = Keys::new()
        .key("rule", words(check::rules().map(|rule| rule.name)), "The rule whose findings are intended.")
        .key("with", names(), "Controls, poses, shapes or correctives, all of which the finding's pose must use.")
        .key("site", text(), "The finding's `site` in the JSON report: a side, a joint, a mesh or a shape.")
        .key("why", text(), "The reason, which the reports repeat.")
        .key("optional", flag(), "`true` for one that only some heads need. It is never stale.");
    let waivers = either([waiver.clone().layered(), list(waiver.needing(&["rule", "why"]))]);
    Keys::new()
        .key("rules", rules(), "Each rule's severity, its limit, or a table of both.")
        .key("allow", waivers, "Waivers: findings that are intended, and why.")
        .key("blink", text(), "The control or group that must shut the eyes at 1, or `false` if there is none.")
        .layered()
}

fn rules() -> Value {
    let severity = || words(["off", "warning", "error"]);
    let graded = "For every finding of the rule. Without it, each is graded by whether it shows.";
    let mut keys = Keys::new();
    for rule in check::rules() {
        let limit = if rule.needs_room() { positive() } else { from_zero() };
        let both = Keys::new().key("limit", limit.clone(), "The greatest value that passes, in the rule's unit.").key(
            "severity",
            severity(),
            graded,
        );
        let default = format!("{} {}", rule.limit, rule.unit);
        let description = format!("{} Default limit: {}.", manual::gist(rule.name), default.trim_end());
        keys = keys.key(rule.name, json!({ "anyOf": [severity(), limit, both.layered()] }), &description);
    }
    keys.layered()
}

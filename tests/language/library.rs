//! Libraries, and the keys that let several presets share one rig.

use super::*;

const LIBRARY: &str = r#"
library = true
shapes.pout.steps = [{ move = { at = "lip_upper", lip = "both", by = [0, 0, 0.1], reach = 0.7 } }]
shapes.grin = { split = "sides", gain = 0.5, steps = [{ move = { at = "mouth_corner", by = [0.1, 0.1, 0], reach = 0.6 } }] }
shapes.smirk.mix = { grin = 0.5 }
shapes.broken.steps = [{ move = { at = "nowhere", by = [0, 0, 0.1], reach = 0.7 } }]
correctives.open_pout = { when = { all = ["pout", "jaw.open"], unless = ["grin"] }, mix = { pout = -0.5 } }
"#;

fn on_library(text: &str) -> (Desk, String) {
    let desk = Desk::new();
    desk.write("library.toml", LIBRARY);
    (desk, format!("preset = ['head.toml', 'library.toml']\n{text}"))
}

#[track_caller]
fn built(text: &str) -> Rig {
    let (desk, text) = on_library(text);
    desk.build(&text)
}

#[test]
fn what_nothing_uses_is_not_even_read() {
    let rig = built("");
    assert!(targets(&rig).is_empty());
    assert_eq!(controls(&rig), controls(&build("")));
    let (desk, text) = on_library("controls.a.slider = 'broken'");
    desk.refuse(&text, &["nowhere", "library.toml"]);
}

#[test]
fn a_control_takes_up_a_shape_with_its_ingredients_and_correctives() {
    assert_eq!(targets(&built("controls.a.slider = 'smirk'")), ["smirk"]);
    assert_eq!(targets(&built("controls.a.slider = 'pout'")), ["pout", "open_pout_fix"]);
    assert!(targets(&built("controls.a.slider = 'grinLeft'")).contains(&"grinLeft"));
    assert_eq!(targets(&built("shapes.own.mix = 'pout'")), ["own"]);
}

#[test]
fn an_exception_counts_only_where_a_control_drives_it() {
    let pose = [("a", 1.0), ("b", 1.0), ("jawOpen", 1.0)];
    let mixed = built("controls = { a.slider = 'pout', b.slider = 'smirk' }");
    assert_eq!(weight(&mixed, &pose, "open_pout_fix"), 1.0);
    assert!(!controls(&mixed).contains(&"grinLeft"));
    let driven = built("controls = { a.slider = 'pout', b.slider = 'grin' }");
    assert_eq!(weight(&driven, &pose, "open_poutLeft_fix"), 0.0);
}

#[test]
fn a_change_takes_a_spare_shape_up_and_a_recipe_starts_afresh() {
    assert_eq!(targets(&built("shapes.grin.gain = 1")), ["grinLeft", "grinRight"]);
    let own = POUT.replace("pout", "grin");
    assert_within(&moves(&built(&own), &[("grin", 1.0)]), &moves(&build(&own), &[("grin", 1.0)]), EXACT);
    let piece = POUT.replace("pout", "grinLeft") + "[controls]\na.slider = 'grinLeft'";
    assert_eq!(targets(&built(&piece)), ["grinLeft"]);
}

#[test]
fn a_shape_stays_when_a_later_layer_takes_its_control_away() {
    let (desk, text) = on_library("controls.kiss.slider = 'pout'");
    desk.write("kissing.toml", &text);
    let rig = desk.build("preset = 'kissing.toml'\ncontrols.kiss = false");
    assert!(controls(&rig).contains(&"pout") && targets(&rig).contains(&"open_pout_fix"));
    desk.refuse("preset = 'kissing.toml'\nshapes.pout = false\ncorrectives.open_pout = false", &["taken away"]);
}

#[test]
fn the_controls_of_a_blend_share_one_whole() {
    let rig = build(&format!(
        "controls.a = {{ slider = 'pout', blend = 'x' }}\ncontrols.b = {{ slider = 'smile', blend = 'x' }}\n{POUT}{SMILE}"
    ));
    for (a, b, wanted) in [(1.0, 0.0, 1.0), (0.3, 0.7, 0.3), (1.0, 1.0, 0.5), (0.5, 1.0, 1.0 / 3.0)] {
        assert!((weight(&rig, &[("a", a), ("b", b)], "pout") - wanted).abs() < 0.002, "{a} and {b}");
    }
}

#[test]
fn a_capped_sum_stops_at_the_full_shape() {
    for (sums, wanted) in [("free", 1.75), ("capped", 1.0)] {
        let rig = build(&format!("sums = '{sums}'\ncontrols = {{ a.slider = 'pout', b.slider = 'pout' }}\n{POUT}"));
        assert_eq!(weight(&rig, &[("a", 1.0), ("b", 0.75)], "pout"), wanted);
        assert_eq!(weight(&rig, &[("a", 0.25), ("b", 0.5)], "pout"), 0.75);
    }
}

#[test]
fn what_is_optional_gives_way() {
    let text = |optional: bool| {
        format!(
            "controls.pad.box = {{ y = 'open', up = 'jaw.open', left = 'jaw.left' }}
            controls.open = {{ slider = 'pout', optional = {optional} }}\n{POUT}"
        )
    };
    assert_eq!(weight(&build(&text(true)), &[("open", 1.0)], "pout"), 0.0);
    Desk::new().refuse(&text(false), &["`open` is taken"]);
    let limited = |by: &str| build(&format!("limits.pout = {{ faded_by = '{by}', optional = true }}\n{POUT}"));
    let pose = [("pout", 1.0), ("jawOpen", 1.0)];
    assert_eq!(["jawOpen", "absent"].map(|by| weight(&limited(by), &pose, "pout")), [0.0, 1.0]);
}

//! `[proportions]`.

use super::*;

#[test]
fn a_proportion_out_of_range_is_named_with_the_line_that_silences_it() {
    let desk = Desk::new();
    let width = 2.0 * landmark("mouth_corner_left").x / *SPACING;
    desk.write(
        "grin.toml",
        "[proportions]\ngrin = { between = ['mouth_corner_left', 'mouth_corner_right'], range = [1, 2], help = 'widen it' }",
    );
    let presets = "preset = ['head.toml', 'grin.toml']\n";
    let told = desk.warnings(presets);
    let measured =
        format!("`grin` is {} eye spacings, and the preset was made for 1 to 2", (width * 100.0).floor() / 100.0);
    assert!(told.contains(&measured) && told.contains("help: widen it"), "{told}");

    let line = told.split('`').find(|part| part.starts_with("grin = ")).unwrap();
    for line in [line, "grin = false"] {
        assert_eq!(desk.warnings(&format!("{presets}[proportions]\n{line}")), "");
    }
}

#[test]
fn a_pair_is_measured_on_each_side_and_along_an_axis() {
    let (desk, lower) = (Desk::new(), "landmarks.mouth_corner_right.nudge = [0, -0.03, 0]\n");
    let drop = (landmark("eye_outer_left").y - landmark("mouth_corner_left").y) / *SPACING;
    let entry = format!("between = ['eye_outer', 'mouth_corner'], range = [0, {}]", drop + 0.01);
    assert_eq!(desk.warnings(&format!("proportions.drop = {{ {entry}, axis = 'y' }}")), "");
    assert!(desk.warnings(&format!("{lower}proportions.drop = {{ {entry}, axis = 'y' }}")).contains("`drop` is"));
    assert!(desk.warnings(&format!("proportions.drop = {{ {entry} }}")).contains("`drop` is"));
}

#[test]
fn the_built_in_presets_warn_of_a_long_chin() {
    let told = Desk::new().warnings("preset = ['arkit', 'head.toml']\nlandmarks.chin.nudge = [0, -0.6, 0]");
    assert!(told.contains("`mouth_to_chin` is"), "{told}");
}

#[test]
fn mistakes_in_a_proportion_are_told() {
    let desk = Desk::new();
    desk.refuse("proportions.a = { between = ['chinn', 'lip_lower'], range = [0, 1] }", &["did you mean `chin`"]);
    desk.refuse("proportions.a = { between = ['chin', 'lip_lower'], range = [2, 1] }", &["is empty"]);
    desk.refuse("proportions.a = { range = [0, 1] }", &["needs `between`"]);
}

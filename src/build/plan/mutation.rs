//! Rig text that is damaged in every way must give a plan or placed mistakes, and never a panic.

use rayon::prelude::*;

use super::Plan;
use crate::spec::Spec;

/// Uses every key of the language.
const RIG: &str = include_str!("../../../tests/language/everything.toml");

const WRONG_VALUES: [&str; 22] = [
    "nan",
    "-inf",
    "0",
    "-1",
    "1e7",
    "1e-30",
    "1e999",
    "99999999999999999999",
    "true",
    "false",
    "\"\"",
    "\"é\"",
    "\"smile\"",
    "\"chin\"",
    "\"jaw.open\"",
    "\"0%\"",
    "[]",
    "[[]]",
    "[0, 0]",
    "{}",
    "{ a = false }",
    "1979-05-27",
];

/// Whether the text is a rig. If it is not, every mistake must have a place and a hint.
fn is_sound(text: &str) -> bool {
    let outcome = std::panic::catch_unwind(|| {
        let Err(error) = Spec::from_text(text).and_then(|spec| Plan::new(&spec).map(drop)) else { return true };
        for mistake in error.diagnostics() {
            assert!(mistake.location().is_some() && mistake.to_string().contains("help: "), "{mistake}");
        }
        false
    });
    outcome.unwrap_or_else(|_| panic!("on this text:\n{text}"))
}

/// The place of every value, and of every key.
fn places(value: &toml::Spanned<toml::de::DeValue<'_>>, found: &mut Vec<std::ops::Range<usize>>) {
    found.push(value.span());
    value.get_ref().as_array().into_iter().flat_map(|items| items.iter()).for_each(|item| places(item, found));
    for (key, value) in value.get_ref().as_table().into_iter().flatten() {
        found.push(key.span());
        places(value, found);
    }
}

fn replaced(place: std::ops::Range<usize>, with: &str) -> String {
    format!("{}{with}{}", &RIG[..place.start], &RIG[place.end..])
}

#[test]
fn the_undamaged_rig_is_sound() {
    Plan::new(&Spec::from_text(RIG).unwrap()).unwrap();
}

#[test]
fn every_value_can_be_wrong() {
    let mut found = Vec::new();
    toml::de::DeTable::parse(RIG).unwrap().get_ref().values().for_each(|section| places(section, &mut found));
    let cases = found.par_iter().flat_map_iter(|place| WRONG_VALUES.map(|value| replaced(place.clone(), value)));
    let sound = cases.filter(|text| is_sound(text)).count();
    assert!(found.len() > 500 && (100..found.len() * WRONG_VALUES.len() / 4).contains(&sound), "{sound} are sound");
}

#[test]
fn the_text_can_end_anywhere_and_lose_any_byte() {
    (0..RIG.len()).into_par_iter().for_each(|at| {
        is_sound(&RIG[..at]);
        is_sound(&replaced(at..at + 1, ""));
    });
}

#[test]
fn pieces_of_the_text_can_be_anywhere() {
    (1..2000_u64).into_par_iter().for_each(|mut seed| {
        let mut below = |end: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) as usize % end
        };
        let [from, to] = [(); 2].map(|()| below(RIG.len() - 40)).map(|start| start..start + below(40));
        is_sound(&replaced(to, &RIG[from]));
    });
}

#[test]
fn deep_nesting_is_a_mistake_and_not_a_crash() {
    const DEPTH: usize = 20_000;
    for text in [
        format!("a = {}{}", "[".repeat(DEPTH), "]".repeat(DEPTH)),
        format!("poses = {}1{}", "{ a = ".repeat(DEPTH), "}".repeat(DEPTH)),
        format!("poses{} = 1", ".a".repeat(DEPTH)),
        format!("[poses{}]\nb = 1", ".a".repeat(DEPTH)),
        format!("poses = {}1{}", format!("{{ a{} = ", ".a".repeat(70)).repeat(70), "}".repeat(70)),
    ] {
        assert!(!is_sound(&text));
    }
}

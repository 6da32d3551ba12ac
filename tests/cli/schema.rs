//! The schema and the reader know the same keys, words and ranges. `tests/real_programs` runs a validator on it.
//!
//! The reader cannot list what it knows. So each place of the schema is given every word in the reader's source, and
//! the reader's messages say which it takes.

use std::collections::BTreeSet;
use std::fs;

use rigsmith::{BakeOptions, Input};
use serde_json::{Value, json};

use crate::Desk;
use crate::pages::files;

/// Stands for a name of the user's own.
const OWN: &str = "own";

/// A form of the schema, and the way to it.
struct Site {
    language: &'static str,
    /// Keys, and the length of each list.
    path: Vec<String>,
    form: Value,
}

fn sites() -> Vec<Site> {
    let mut sites = Vec::new();
    for language in ["rig", "take"] {
        let mut schema: Value = rigsmith::schema(language, None).unwrap().value.parse().unwrap();
        let mut open = vec![(Vec::new(), schema.clone())];
        while let Some((path, form)) = open.pop() {
            let under = |key: &str| [path.clone(), vec![key.to_owned()]].concat();
            if let Some(pointer) = form["$ref"].as_str() {
                // Taking it follows each definition once.
                open.push((path.clone(), schema.pointer_mut(&pointer[1..]).unwrap().take()));
            }
            open.extend(form["anyOf"].as_array().into_iter().flatten().map(|form| (path.clone(), form.clone())));
            open.extend(keys(&form).map(|key| (under(key), form["properties"][key].clone())));
            for (keyword, key) in [("additionalProperties", OWN.into()), ("items", items(&form).to_string())] {
                open.extend(form[keyword].is_object().then(|| (under(&key), form[keyword].clone())));
            }
            sites.push(Site { language, path, form });
        }
    }
    sites
}

fn keys(form: &Value) -> impl Iterator<Item = &str> {
    form["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}

fn items(form: &Value) -> u64 {
    form["minItems"].as_u64().unwrap_or(1)
}

/// Each text in the source of the reader and of the rules that could be a key or a word.
fn vocabulary() -> BTreeSet<String> {
    let sources = ["src/spec", "src/rig", "src/check/rules"].into_iter().flat_map(|folder| files(folder, "rs"));
    let text: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || "_+-".contains(c));
    // In quotes too, these two are read as flags.
    text.split('"').filter(is_word).filter(|word| !["true", "false"].contains(word)).map(String::from).collect()
}

impl Site {
    fn name(&self) -> String {
        format!("`{}` of a {}", self.path.join("."), self.language)
    }

    /// What must be beside the key at `depth` for the reader to get as far as this site.
    fn beside(&self, depth: usize) -> Value {
        match &self.path.iter().map(String::as_str).collect::<Vec<_>>()[..=depth] {
            ["landmarks", _, "along" | "offset"] | ["sheets", _, "steps"] => json!({ "between": ["a", "b"] }),
            ["sheets", _, "columns" | "on"] => json!({ "rows": { "a": [0] } }),
            ["correctives", _, "when"] if self.path.ends_with(&["combine".into()]) => json!({ "mend": "lips-cross" }),
            ["check", "allow", .., "rule"] => json!({ "why": "meant" }),
            ["neutral" | "gain" | "offset"] => json!({ "file": "talk.csv" }),
            _ => json!({}),
        }
    }

    /// The reader's messages on a file that has `value` here.
    fn messages(&self, desk: &Desk, value: Value) -> String {
        let wrap = |inner: Value, (depth, key): (usize, &String)| match key.parse() {
            Ok(count) => vec![inner; count].into(),
            Err(_) => {
                let mut table = self.beside(depth);
                table[key] = inner;
                table
            }
        };
        let path = desk.path("tried.toml");
        fs::write(&path, toml::to_string(&self.path.iter().enumerate().rev().fold(value, wrap)).unwrap()).unwrap();
        let error = match self.language {
            "rig" => Input::new(path).load().err(),
            _ => {
                rigsmith::bake(&desk.path("triangle.gltf").into(), path, desk.path("out.glb"), &BakeOptions::default())
                    .err()
            }
        };
        error.iter().flat_map(|error| error.diagnostics()).map(|mistake| format!("{}\n", mistake.message())).collect()
    }
}

#[test]
fn the_schema_is_printed_or_written() {
    let desk = Desk::new();
    let printed = desk.succeed("schema").stdout;
    assert_eq!(desk.succeed("schema rig -o editor/rig.json").stdout, "wrote editor/rig.json\n");
    assert_eq!(desk.text("editor/rig.json"), printed);
    assert_eq!(desk.succeed("schema take").stdout.parse::<Value>().unwrap()["title"], "rigsmith take");
    desk.refuse("schema takes", &["did you mean `take`"]);
    desk.refuse("schema -o rig.toml", &["`.json`"]);
}

#[test]
fn every_key_has_a_description() {
    for site in sites() {
        for key in keys(&site.form) {
            let description = site.form["properties"][key]["description"].as_str().unwrap_or_default();
            assert!(description.ends_with('.'), "`{key}` in {}", site.name());
        }
    }
}

#[test]
fn each_table_has_the_keys_that_the_reader_takes_and_no_others() {
    let (desk, vocabulary) = (Desk::new(), vocabulary());
    let tables: Vec<Site> = sites().into_iter().filter(|site| site.form["additionalProperties"] == false).collect();
    assert!(tables.len() > 100);
    for site in tables {
        let stated: BTreeSet<&str> = keys(&site.form).collect();
        let tried = Vec::from_iter(&stated | &vocabulary.iter().map(String::as_str).collect());
        let mut taken = BTreeSet::new();
        for some in tried.chunks(16) {
            let told = site.messages(&desk, some.iter().map(|&key| (key, 1)).collect());
            let bare = format!("`{}` takes no settings", site.path.last().map_or("", String::as_str));
            let refusals = |key| [format!("unknown key `{key}`"), format!("no rule is named `{key}`"), bare.clone()];
            taken.extend(some.iter().filter(|&&key| !refusals(key).iter().any(|refusal| told.contains(refusal))));
        }
        assert_eq!(stated, taken, "{}", site.name());
    }
}

#[test]
fn each_choice_has_the_words_that_the_reader_takes_and_no_others() {
    let (desk, vocabulary) = (Desk::new(), vocabulary());
    let mut seen = BTreeSet::new();
    for site in sites().iter().filter(|site| site.form["enum"].is_array() && seen.insert(site.form.to_string())) {
        let stated: BTreeSet<&str> = site.form["enum"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let is_taken = |word: &&str| {
            let told = site.messages(&desk, json!(word));
            !["cannot be", "is named"].iter().any(|refusal| told.contains(&format!("{refusal} `{word}`")))
        };
        let tried = &stated | &vocabulary.iter().map(String::as_str).collect();
        assert_eq!(stated, tried.into_iter().filter(is_taken).collect(), "{}", site.name());
    }
    assert!(seen.len() > 20);
}

#[test]
fn each_number_has_the_range_that_the_reader_takes() {
    /// Beyond every range that the reader has.
    const FAR: f64 = 5000.0;

    let has_type = |site: &Site, name: &str| site.form["type"].to_string().contains(name);
    let (desk, mut count) = (Desk::new(), 0);
    for site in sites().iter().filter(|site| has_type(site, "number") || has_type(site, "integer")) {
        let step = |end: f64| if has_type(site, "integer") { 1.0 } else { (end.abs() / 100.0).max(1e-4) };
        let [least, above, most] = ["minimum", "exclusiveMinimum", "maximum"].map(|key| site.form[key].as_f64());
        let inside = [least.or(above.map(|end| end + step(end))).unwrap_or(-FAR), most.unwrap_or(FAR)];
        let outside = [least.map(|end| end - step(end)), above, most.map(|end| end + step(end))];
        let trials = inside.map(|n| (n, false)).into_iter().chain(outside.into_iter().flatten().map(|n| (n, true)));
        for (number, is_wrong) in trials {
            let told = site.messages(&desk, number.into());
            let is_refused = ["cannot be", "cannot fade", "format"].iter().any(|refusal| told.contains(refusal));
            assert_eq!(is_refused, is_wrong, "{number} for {}: {told}", site.name());
        }
        count += 1;
    }
    assert!(count > 100);
}

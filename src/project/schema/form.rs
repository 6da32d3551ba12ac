//! The forms that a value can take, each as a JSON Schema.

use serde_json::{Map, Value, json};

/// The keys of a table, each with its form and its description.
#[derive(Clone)]
pub(super) struct Keys(Map<String, Value>);

impl Keys {
    pub fn new() -> Self {
        Self(Map::new())
    }

    pub fn key(mut self, name: &str, form: Value, description: &str) -> Self {
        self.0.insert(name.into(), described(form, description));
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Each may also be `false`, which takes away what a preset gave.
    pub fn or_false(self) -> Self {
        Self(self.0.into_iter().map(|(name, form)| (name, or_false(form))).collect())
    }

    /// A table that merges with a preset's. Any key may have come from there, so none is needed.
    pub fn layered(self) -> Value {
        self.or_false().needing(&[])
    }

    /// A table that stands by itself, as one in a list does.
    pub fn needing(self, needed: &[&str]) -> Value {
        let mut table = self.beside(false.into());
        if !needed.is_empty() {
            table["required"] = needed.into();
        }
        table
    }

    /// A table whose other keys are the user's own names, for values of that form.
    pub fn beside(self, others: Value) -> Value {
        json!({ "type": "object", "properties": self.0, "additionalProperties": others })
    }
}

pub(super) fn described(form: Value, description: &str) -> Value {
    let mut described = merged([json!({ "description": null }), form]);
    described["description"] = description.into();
    described
}

/// The keywords of all. Of two that are the same, the later holds.
pub(super) fn merged(forms: impl IntoIterator<Item = Value>) -> Value {
    let keywords = |form| if let Value::Object(keywords) = form { keywords } else { Map::new() };
    Value::Object(forms.into_iter().flat_map(keywords).collect())
}

/// Forms of different types become one schema with all those types. An editor then marks the key that is wrong, where
/// under `anyOf` it would mark the whole table.
pub(super) fn either(forms: impl IntoIterator<Item = Value>) -> Value {
    let forms: Vec<Value> = forms.into_iter().collect();
    let types: Vec<Value> = forms.iter().flat_map(types).collect();
    let are_distinct = types.iter().enumerate().all(|(index, own)| !types[..index].contains(own));
    if are_distinct && forms.iter().all(|form| form.get("type").is_some()) {
        return merged(forms.into_iter().chain([json!({ "type": types })]));
    }
    json!({ "anyOf": forms })
}

fn types(form: &Value) -> Vec<Value> {
    form["type"].as_array().cloned().unwrap_or_else(|| form.get("type").cloned().into_iter().collect())
}

pub(super) fn or_false(mut form: Value) -> Value {
    if let Some(Value::Array(words)) = form.get_mut("enum") {
        words.push(false.into());
    } else if let Some(Value::Array(forms)) = form.get_mut("anyOf") {
        forms.push(json!({ "const": false }));
    } else if !types(&form).contains(&"boolean".into()) {
        return either([form, json!({ "type": "boolean", "not": { "const": true } })]);
    }
    form
}

/// One of the document's `definitions`.
pub(super) fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

pub(super) fn text() -> Value {
    json!({ "type": "string" })
}

pub(super) fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub(super) fn words<S: Into<String>>(words: impl IntoIterator<Item = S>) -> Value {
    json!({ "enum": words.into_iter().map(Into::into).collect::<Vec<String>>() })
}

pub(super) fn names_of<T>(named: &[(&str, T)]) -> Value {
    words(named.iter().map(|(name, _)| *name))
}

pub(super) fn number() -> Value {
    json!({ "type": "number" })
}

pub(super) fn within(least: f64, most: f64) -> Value {
    json!({ "type": "number", "minimum": least, "maximum": most })
}

pub(super) fn from_zero() -> Value {
    json!({ "type": "number", "minimum": 0 })
}

pub(super) fn positive() -> Value {
    json!({ "type": "number", "exclusiveMinimum": 0 })
}

pub(super) fn share() -> Value {
    within(0.0, 1.0)
}

/// In eye spacings, or in a shape's measure.
pub(super) fn length() -> Value {
    within(-10.0, 10.0)
}

pub(super) fn factor() -> Value {
    within(-100.0, 100.0)
}

pub(super) fn count() -> Value {
    json!({ "type": "integer", "minimum": 0 })
}

pub(super) fn whole_within(least: usize, most: usize) -> Value {
    json!({ "type": "integer", "minimum": least, "maximum": most })
}

pub(super) fn list(item: Value) -> Value {
    json!({ "type": "array", "items": item })
}

pub(super) fn exactly(count: usize, item: Value) -> Value {
    merged([list(item), json!({ "minItems": count, "maxItems": count })])
}

pub(super) fn not_empty(list: Value) -> Value {
    merged([list, json!({ "minItems": 1 })])
}

pub(super) fn one_or_many(item: Value) -> Value {
    either([item.clone(), list(item)])
}

pub(super) fn names() -> Value {
    one_or_many(text())
}

/// A table whose keys are the user's own names. `false` takes away an entry of a preset.
pub(super) fn named(entry: Value) -> Value {
    json!({ "type": "object", "additionalProperties": or_false(entry) })
}

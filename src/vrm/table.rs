//! Reads and writes expressions in either version's own form.

use serde_json::{Value, json};

use super::{Expression, Kind};
use crate::export::tidy_json;
use crate::graft::Vrm;
use crate::mesh::{Instance, Kept, index_in, items};

const OVERRIDES: [&str; 3] = ["overrideBlink", "overrideMouth", "overrideLookAt"];

pub(super) struct Table<'a> {
    kept: &'a Kept,
    pub version: Vrm,
    /// The extension, as it is being rewritten.
    pub vrm: &'a mut Value,
}

/// To a thousandth, which is also exact as the percentage that 0.x has.
pub(super) fn rounded(weight: f32) -> f32 {
    (weight * 1000.0).round() / 1000.0
}

impl<'a> Table<'a> {
    /// Makes the places that are written to, unless the file has something else there.
    pub fn new(kept: &'a Kept, version: Vrm, root: &'a mut Value) -> Result<Self, String> {
        let vrm = &mut root["extensions"][version.extension()];
        let (holder, lists, empty) = match version {
            Vrm::Zero => ("blendShapeMaster", &["blendShapeGroups"][..], json!([])),
            Vrm::One => ("expressions", &["preset", "custom"][..], json!({})),
        };
        let is_object = |value: &Value| value.is_object() || value.is_null();
        if let Some(key) = [holder, "lookAt", "firstPerson"].into_iter().find(|&key| !is_object(&vrm[key])) {
            return Err(format!("its `{key}` is not an object"));
        }
        for &key in lists {
            match &mut vrm[holder][key] {
                list @ Value::Null => *list = empty.clone(),
                Value::Array(all) if empty.is_array() && all.iter().all(Value::is_object) => {}
                Value::Object(all) if empty.is_object() && all.values().all(Value::is_object) => {}
                _ => return Err(format!("its `{key}` is not made of expressions")),
            }
        }
        Ok(Self { kept, version, vrm })
    }

    /// The weights of the character's own expression of that name, if it has one that does anything.
    pub fn own(&self, expression: &Expression) -> Option<Vec<(usize, f32)>> {
        let entry = self.vrm.pointer(&self.find(expression)?).filter(|entry| self.version.is_bound(entry))?;
        let weight = |bind: &Value| {
            let instance = self.kept.instances.iter().find(|own| bind[self.version.owner()] == self.owner(own))?;
            let (target, _) = instance.targets.get(index_in(&bind["index"])?)?;
            Some((*target, rounded(bind["weight"].as_f64()? as f32 / self.full_weight())))
        };
        let mut weights: Vec<(usize, f32)> = items(&entry[self.version.binds()]).iter().filter_map(weight).collect();
        weights.sort_by_key(|&(target, _)| target);
        weights.dedup();
        Some(weights)
    }

    /// One that is there already keeps what it does to materials, and its `extras`.
    pub fn put(&mut self, expression: &Expression) {
        let mut binds: Vec<Value> = Vec::new();
        for instance in &self.kept.instances {
            for (index, (target, _)) in instance.targets.iter().enumerate() {
                let Some((_, weight)) = expression.weights.iter().find(|own| own.0 == *target) else { continue };
                let weight = tidy_json(&rounded(weight * self.full_weight()));
                let bind = json!({ self.version.owner(): self.owner(instance), "index": index, "weight": weight });
                binds.extend(Some(bind).filter(|bind| !binds.contains(bind)));
            }
        }
        let (version, place) = (self.version, self.find(expression).unwrap_or_else(|| self.add(expression)));
        let Some(entry) = self.vrm.pointer_mut(&place) else { return };
        // 1.0 allows no empty list.
        if version == Vrm::Zero || !binds.is_empty() {
            entry[version.binds()] = binds.into();
        }
        entry["isBinary"] = json!(false);
        if version == Vrm::One {
            OVERRIDES
                .into_iter()
                .zip(expression.overrides)
                .for_each(|(key, how)| entry[key] = json!(how.unwrap_or("none")));
        }
    }

    /// A JSON pointer to it. Applications differ in whether letter case counts, so it does not here.
    fn find(&self, Expression { name, older, kind, .. }: &Expression) -> Option<String> {
        let is = |own: Option<&str>, name: &str| own.is_some_and(|own| own.eq_ignore_ascii_case(name));
        if self.version == Vrm::Zero {
            let (key, name) = if older.is_empty() { ("name", name.as_str()) } else { ("presetName", *older) };
            let groups = items(&self.vrm["blendShapeMaster"]["blendShapeGroups"]);
            let place = groups.iter().position(|group| is(group[key].as_str(), name))?;
            return Some(format!("/blendShapeMaster/blendShapeGroups/{place}"));
        }
        let list = list_of(*kind);
        let key = self.vrm["expressions"][list].as_object()?.keys().find(|key| is(Some(key), name))?;
        Some(format!("/expressions/{list}/{key}"))
    }

    fn add(&mut self, Expression { name, older, kind, .. }: &Expression) -> String {
        if self.version == Vrm::One {
            self.vrm["expressions"][list_of(*kind)][name] = json!({});
            return format!("/expressions/{}/{name}", list_of(*kind));
        }
        // As UniVRM spells them.
        let shown = match (*older, kind) {
            ("blink_l", _) => "Blink_L",
            ("blink_r", _) => "Blink_R",
            ("", _) | (_, Kind::Look) => name,
            _ => older,
        };
        let (shown, preset) =
            (shown[..1].to_uppercase() + &shown[1..], if older.is_empty() { "unknown" } else { older });
        let mut groups = items(&self.vrm["blendShapeMaster"]["blendShapeGroups"]).to_vec();
        groups.push(json!({ "name": shown, "presetName": preset, "binds": [], "materialValues": [] }));
        let place = groups.len() - 1;
        self.vrm["blendShapeMaster"]["blendShapeGroups"] = groups.into();
        format!("/blendShapeMaster/blendShapeGroups/{place}")
    }

    fn owner(&self, instance: &Instance) -> Value {
        match self.version {
            Vrm::Zero => self.kept.json["nodes"][instance.node]["mesh"].clone(),
            Vrm::One => json!(instance.node),
        }
    }

    fn full_weight(&self) -> f32 {
        if self.version == Vrm::Zero { 100.0 } else { 1.0 }
    }
}

fn list_of(kind: Kind) -> &'static str {
    if kind == Kind::Tracked { "custom" } else { "preset" }
}

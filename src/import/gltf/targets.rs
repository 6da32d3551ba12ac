//! Names for morph targets, which glTF has no field for, and their merging by name across meshes.

use std::collections::HashMap;

use serde_json::Value;

use super::schema::{Document, Mesh};
use crate::import::plain::Names;
use crate::import::{Cause, unique_name};
use crate::rig::Target;

/// The richest film and game rigs have under a thousand.
const MOST_TARGETS: usize = 2048;

#[derive(Default)]
pub(super) struct Targets {
    pub targets: Vec<Target>,
    /// For each, the weight that the file gives it when nothing animates it.
    pub rest_weights: Vec<f32>,
    by_name: HashMap<String, usize>,
}

impl Targets {
    /// For each of a mesh's targets, its place in `targets`. A target with a name that was met before joins that one.
    pub fn slots(&mut self, document: &Document, mesh: &Mesh, weights: &[f32]) -> Result<Vec<usize>, Cause> {
        let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let too_many = || format!("it has more than {MOST_TARGETS} morph targets");
        if count > MOST_TARGETS {
            return Err(too_many());
        }
        let names = stated_names(document, mesh, count);
        let mut used = Names::default();
        let mut slots = Vec::new();
        for index in 0..count {
            let name = match names.get(index).filter(|name| !name.is_empty()) {
                Some(name) => used.unique(name),
                None => used.unique(&unique_name(&format!("morph_{index}"), |name| self.by_name.contains_key(name))),
            };
            let slot = *self.by_name.entry(name.clone()).or_insert(self.targets.len());
            if slot == MOST_TARGETS {
                return Err(too_many());
            }
            if slot == self.targets.len() {
                self.targets.push(Target { name: name.clone(), ..Target::default() });
                self.rest_weights.push(weights.get(index).copied().unwrap_or(0.0));
            }
            slots.push(slot);
        }
        Ok(slots)
    }
}

/// The names from the first of the three places that exporters use to have any.
fn stated_names<'a>(document: &'a Document, mesh: &'a Mesh, count: usize) -> Vec<&'a str> {
    let listed = |extras: &'a Value| {
        let names = extras["targetNames"].as_array().filter(|names| !names.is_empty())?;
        Some(names.iter().map(|name| name.as_str().unwrap_or_default()).collect())
    };
    let of_accessors = || {
        let primitive = mesh.primitives.iter().find(|primitive| primitive.targets.len() == count)?;
        let accessors = primitive.targets.iter().map(|target| document.accessors.get(*target.get("POSITION")?));
        let names: Vec<&str> = accessors.map(|accessor| accessor?.name.as_deref()).collect::<Option<_>>()?;
        // One name on them all, such as "POSITION", names the attribute and not the shape.
        (count == 1 || names.iter().any(|name| *name != names[0])).then_some(names)
    };
    listed(&mesh.extras)
        .or_else(|| mesh.primitives.iter().find_map(|primitive| listed(&primitive.extras)))
        .or_else(of_accessors)
        .unwrap_or_default()
}

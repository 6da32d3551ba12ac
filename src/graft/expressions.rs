//! Where the two versions of VRM keep their expressions, which bind morph targets by their indices.

use serde_json::Value;

use crate::mesh::{index_in, items};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vrm {
    Zero,
    One,
}

impl Vrm {
    pub fn of(document: &Value) -> Option<Self> {
        [Self::One, Self::Zero].into_iter().find(|version| document["extensions"][version.extension()].is_object())
    }

    pub fn extension(self) -> &'static str {
        ["VRM", "VRMC_vrm"][self as usize]
    }

    /// The key of an expression's binds to targets.
    pub fn binds(self) -> &'static str {
        ["binds", "morphTargetBinds"][self as usize]
    }

    /// The key by which a bind names what has its target.
    pub fn owner(self) -> &'static str {
        ["mesh", "node"][self as usize]
    }

    /// Whether an expression does anything: to targets, to colours or to UVs.
    pub fn is_bound(self, expression: &Value) -> bool {
        let lists = [self.binds(), "materialValues", "materialColorBinds", "textureTransformBinds"];
        lists.into_iter().any(|key| !items(&expression[key]).is_empty())
    }
}

/// Takes out the binds to all but the first `count` targets of a mesh, and the expressions that had no others.
pub(super) fn unbind(root: &mut Value, node: usize, mesh: usize, count: usize) {
    let Some(version) = Vrm::of(root) else { return };
    let owner = if version == Vrm::One { node } else { mesh };
    let is_kept = |expression: &mut Value| {
        let Some(binds) = expression.get_mut(version.binds()).and_then(Value::as_array_mut) else { return true };
        let before = binds.len();
        binds.retain(|bind| bind[version.owner()] != owner || index_in(&bind["index"]).is_none_or(|own| own < count));
        binds.len() == before || version.is_bound(expression)
    };
    for list in ["/expressions/preset", "/expressions/custom", "/blendShapeMaster/blendShapeGroups"] {
        match root["extensions"][version.extension()].pointer_mut(list) {
            Some(Value::Object(named)) => named.retain(|_, expression| is_kept(expression)),
            Some(Value::Array(listed)) => listed.retain_mut(is_kept),
            _ => {}
        }
    }
}

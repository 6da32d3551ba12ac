//! ufbx's numbers as ours, and ours as a document's accessors.

use glam::{Quat, Vec3};
use serde_json::json;

use crate::import::Cause;
use crate::import::gltf::Unpacked;

/// What a buffer view is bound as.
pub(super) const VERTICES: Option<u32> = Some(34962);
pub(super) const INDICES: Option<u32> = Some(34963);

pub(super) fn vec3(v: ufbx::Vec3) -> Vec3 {
    Vec3::new(v.x as f32, v.y as f32, v.z as f32)
}

pub(super) fn quat(q: ufbx::Quat) -> Quat {
    glam::DQuat::from_xyzw(q.x, q.y, q.z, q.w).normalize().as_quat()
}

pub(super) fn columns(m: &ufbx::Matrix) -> [f32; 16] {
    [m.m00, m.m10, m.m20, 0.0, m.m01, m.m11, m.m21, 0.0, m.m02, m.m12, m.m22, 0.0, m.m03, m.m13, m.m23, 1.0]
        .map(|number| number as f32)
}

impl Unpacked {
    /// An accessor of `elements`, which must be finite.
    pub(super) fn floats<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        target: Option<u32>,
    ) -> Result<usize, Cause> {
        let bytes = float_bytes(elements.as_flattened())?;
        Ok(self.accessor(bytes, 5126, [elements.len(), N], target))
    }

    /// An accessor of `count` elements of `width` numbers of the `component` type.
    pub(super) fn accessor(
        &mut self,
        bytes: Vec<u8>,
        component: u32,
        [count, width]: [usize; 2],
        target: Option<u32>,
    ) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.add_view(bytes, target.map_or_else(|| json!({}), |target| json!({ "target": target })));
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
    }

    /// An accessor of `count` vectors, zero but for `deltas`, which are in the order of their vertices.
    pub(super) fn sparse(&mut self, count: usize, deltas: &[(u32, Vec3)]) -> Result<usize, Cause> {
        // Some readers refuse an accessor with no data at all.
        let deltas = if deltas.is_empty() { &[(0, Vec3::ZERO)] } else { deltas };
        let mut values: Vec<[f32; 3]> = deltas.iter().map(|(_, delta)| delta.to_array()).collect();
        let indices = self.add_view(deltas.iter().flat_map(|(vertex, _)| vertex.to_le_bytes()).collect(), json!({}));
        let view = self.add_view(float_bytes(values.as_flattened())?, json!({}));
        let indices = json!({ "bufferView": indices, "componentType": 5125 });
        let sparse = json!({ "count": deltas.len(), "indices": indices, "values": { "bufferView": view } });
        let accessor =
            self.push("accessors", json!({ "componentType": 5126, "count": count, "type": "VEC3", "sparse": sparse }));
        values.extend((deltas.len() < count).then_some([0.0; 3]));
        self.bound(accessor, &values);
        Ok(accessor)
    }
}

fn float_bytes(numbers: &[f32]) -> Result<Vec<u8>, Cause> {
    match numbers.iter().find(|number| !number.is_finite()) {
        Some(number) => Err(format!("it holds {number}, not a finite number")),
        None => Ok(numbers.iter().flat_map(|number| number.to_le_bytes()).collect()),
    }
}

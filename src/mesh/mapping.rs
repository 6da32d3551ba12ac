//! How a colour texture lies on a piece: which UVs it takes, moved how, and what is past its edges.

use glam::{Affine2, Vec2};
use serde_json::Value;

use super::{Material, Model, Piece};

/// What a texture has outside 0 to 1, along one axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// The factor and the texture reference of a glTF material's colour.
pub(crate) fn color_terms(definition: &Value) -> (&Value, &Value) {
    let pbr = &definition["pbrMetallicRoughness"];
    match &definition["extensions"]["KHR_materials_pbrSpecularGlossiness"] {
        older if older.is_object() && pbr.is_null() => (&older["diffuseFactor"], &older["diffuseTexture"]),
        _ => (&pbr["baseColorFactor"], &pbr["baseColorTexture"]),
    }
}

impl Material {
    /// Its glTF, or null.
    pub fn json(&self) -> &Value {
        self.definition.as_ref().unwrap_or(&Value::Null)
    }
}

impl Model {
    /// For each vertex, its place on its colour texture, after `KHR_texture_transform`.
    pub fn color_uvs(&self) -> Vec<Vec2> {
        let mut uvs = self.uvs.clone();
        for piece in &self.pieces {
            let (reference, uvs) = (self.color_reference(piece), &mut uvs[piece.vertices.clone()]);
            let transform = &reference["extensions"]["KHR_texture_transform"];
            let set = transform["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0);
            if let Some(other) = piece.attributes.iter().find(|a| a.width == 2 && a.name == format!("TEXCOORD_{set}")) {
                uvs.iter_mut().zip(other.values.chunks(2)).for_each(|(uv, other)| *uv = Vec2::from_slice(other));
            }
            if transform.is_object() {
                let number = |value: &Value, default: f32| value.as_f64().map_or(default, |number| number as f32);
                let pair = |key: &str, default| Vec2::from([0, 1].map(|axis| number(&transform[key][axis], default)));
                // The rotation is anticlockwise on the image, where V runs down.
                let angle = -number(&transform["rotation"], 0.0);
                let matrix = Affine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0));
                for uv in uvs {
                    *uv = Some(matrix.transform_point2(*uv)).filter(|uv| uv.is_finite()).unwrap_or_default();
                }
            }
        }
        uvs
    }

    /// Along U and along V.
    pub fn color_wrap(&self, piece: &Piece) -> [Wrap; 2] {
        fn at<'a>(list: &'a [Value], index: &Value) -> &'a Value {
            index.as_u64().and_then(|index| list.get(index as usize)).unwrap_or(&Value::Null)
        }
        let texture = at(&self.carried.textures, &self.color_reference(piece)["index"]);
        ["wrapS", "wrapT"].map(|key| match at(&self.carried.samplers, &texture["sampler"])[key].as_u64() {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        })
    }

    fn color_reference(&self, piece: &Piece) -> &Value {
        piece.material.map_or(&Value::Null, |material| color_terms(self.materials[material].json()).1)
    }
}

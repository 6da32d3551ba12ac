//! Materials, with the textures, samplers and images that they use.

use serde_json::{Value, json};

use super::document::{Document, Usage, tidy_json};
use crate::mesh::{Alpha, Material, Model};

/// Writes the model's materials into a document that has no textures yet, and returns the index of each.
pub(super) fn write(document: &mut Document, model: &Model) -> Vec<usize> {
    for image in &model.images {
        let view = document.view(&image.bytes, Usage::Other);
        document.push("images", json!({ "bufferView": view, "mimeType": image.mime_type }));
    }
    for (list, items) in [("samplers", &model.carried.samplers), ("textures", &model.carried.textures)] {
        for item in items {
            document.push(list, item.clone());
        }
    }
    for name in model.extensions() {
        document.push("extensionsUsed", json!(name));
        if model.carried.required_extensions.iter().any(|required| required == name) {
            document.push("extensionsRequired", json!(name));
        }
    }
    let mut write_one = |material: &Material| {
        let definition = material.definition.clone().unwrap_or_else(|| define(document, material));
        document.push("materials", definition)
    };
    model.materials.iter().map(&mut write_one).collect()
}

/// The glTF form of a material that came from another format.
fn define(document: &mut Document, material: &Material) -> Value {
    let mut pbr = json!({
        "baseColorFactor": tidy_json(&material.color),
        "metallicFactor": 0,
        "roughnessFactor": tidy_json(&material.roughness),
    });
    if let Some(image) = material.color_image {
        pbr["baseColorTexture"] = json!({ "index": document.push("textures", json!({ "source": image })) });
    }
    // OBJ has no notion of a back face, and lashes and hair rely on that.
    let mut definition = json!({ "name": material.name, "pbrMetallicRoughness": pbr, "doubleSided": true });
    match material.alpha {
        Alpha::Opaque => {}
        Alpha::Blend => definition["alphaMode"] = json!("BLEND"),
        Alpha::Mask(cutoff) => {
            definition["alphaMode"] = json!("MASK");
            definition["alphaCutoff"] = tidy_json(&cutoff);
        }
    }
    definition
}

//! What the page draws: one flat mesh with its bones and targets, whatever file the rig came from.

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};
use serde_json::{Value, json};

use super::{packed, transform};
use crate::export::tidy_json;
use crate::mesh::{Alpha, Wrap};
use crate::render::{self, Paint};
use crate::rig::{Bone, Rig, Role, Target};

pub(super) fn of(rig: &Rig) -> Value {
    let (model, paint) = (&rig.model, render::paint(rig));
    let floats = |numbers: &[f32]| packed(numbers);
    let bone =
        |own: &Bone| json!({ "parent": own.parent, "rest": transform(&own.rest), "inverseBind": own.inverse_bind });
    let image = |(index, image): (usize, &crate::mesh::Image)| {
        let is_shown = ["image/png", "image/jpeg", "image/webp"].contains(&image.mime_type.as_str());
        (is_shown && paint.images.contains(&Some(index)))
            .then(|| format!("data:{};base64,{}", image.mime_type, packed(&image.bytes)))
    };
    let view = |&(name, target, yaw, width)| json!({ "name": name, "target": target, "yaw": yaw, "width": width });
    json!({
        "positions": floats(cast_slice(&model.positions)),
        "normals": floats(cast_slice(&model.normals)),
        "uvs": floats(cast_slice(&paint.uvs)),
        "colors": packed(&Vec::from_iter(paint.colors.iter().flat_map(|color| color.to_array()).map(|own| (own * 65535.0).round() as u16))),
        "eyeballs": floats(cast_slice(&eyeballs(rig, &paint))),
        "iris": paint.irises.iter().flatten().next().unwrap_or(&Vec3::ZERO),
        "triangles": packed(model.triangles.as_flattened()),
        "joints": packed(&Vec::from_iter(rig.influences.iter().flat_map(|own| own.bones))),
        "weights": floats(&Vec::from_iter(rig.influences.iter().flat_map(|own| own.weights))),
        "bones": Vec::from_iter(rig.bones.iter().map(bone)),
        "targets": Vec::from_iter(rig.targets.iter().map(target)),
        "pieces": pieces(rig, &paint),
        "images": Vec::from_iter(model.images.iter().enumerate().map(image)),
        "isTinted": paint.is_tinted,
        "views": Vec::from_iter(paint.views.iter().map(view)),
    })
}

/// For a vertex of an eye that needs an iris drawn, its place from the centre in radii, and a 1.
fn eyeballs(rig: &Rig, paint: &Paint) -> Vec<Vec4> {
    let Some(face) = &rig.face else { return vec![Vec4::ZERO; rig.model.positions.len()] };
    let place = |(role, &at): (Role, &Vec3)| {
        let side = Role::EYES.iter().position(|&eye| eye == role).filter(|&side| paint.irises[side].is_some());
        side.map_or(Vec4::ZERO, |side| ((at - face.eyes[side].centre) / face.eyes[side].radius).extend(1.0))
    };
    face.parts.roles().into_iter().zip(&rig.model.positions).map(place).collect()
}

/// Deltas are in 16 bits of their greatest, which is a thousandth of a millimetre for an open jaw.
fn target(target: &Target) -> Value {
    let narrow = |deltas: &[Vec3]| {
        let step = deltas.iter().map(|delta| delta.abs().max_element()).fold(f32::MIN_POSITIVE, f32::max) / 32767.0;
        let steps: Vec<i16> = cast_slice::<_, f32>(deltas).iter().map(|delta| (delta / step).round() as i16).collect();
        json!({ "step": step, "steps": packed(&steps) })
    };
    json!({ "vertices": packed(&target.vertices), "positions": narrow(&target.positions), "normals": narrow(&target.normals) })
}

fn pieces(rig: &Rig, paint: &Paint) -> Vec<Value> {
    let model = &rig.model;
    let piece = |(piece, image): (&crate::mesh::Piece, &Option<usize>)| {
        let alpha = piece.material.map_or(Alpha::Opaque, |material| model.materials[material].alpha);
        let wrap = model.color_wrap(piece).map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        json!({
            "first": piece.triangles.start,
            "count": piece.triangles.len(),
            "image": image,
            "wrap": wrap,
            "cutoff": tidy_json(&if let Alpha::Mask(cutoff) = alpha { cutoff } else { 0.0 }),
            "isBlended": alpha == Alpha::Blend,
        })
    };
    model.pieces.iter().zip(&paint.images).map(piece).collect()
}

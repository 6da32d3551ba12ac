//! How a rig's surfaces are coloured under one [`Shading`]. It is worked out once and shared by every tile.

use std::collections::BTreeSet;
use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::clusters::clustered;
use super::normals::Bending;
use super::texture::Texture;
use super::{iris, likeness, tint};
use crate::eval::{Inputs, Posed};
use crate::mesh::{Alpha, Material, Model, Piece, Wrap};
use crate::rig::{Blocks, Eye, Rig, Role, Shading};

/// glTF's default material is fully rough, which shows less form than a slight sheen does.
const PLAIN_ROUGHNESS: f32 = 0.55;
const CLAY_ROUGHNESS: f32 = 0.62;
const WET_ROUGHNESS: f32 = 0.33;
/// A trace of skin's warmth keeps clay from looking like plastic.
const CLAY_FLESH: f32 = 0.4;
/// Teeth and eyes are translucent, so they stay bright in the shadow of a lip or a lid.
const TEETH_FLATNESS: f32 = 0.35;
const EYE_FLATNESS: f32 = 0.12;
/// An unlit or toon texture has its light painted in. What is left of ours shows the form that a shape changes.
const UNLIT_FLATNESS: f32 = 0.55;
/// What is left of the light on the back of a face.
const BACK_FACE_TONE: f32 = 0.45;
/// How much one card of hair or lashes hides, where the texture that cuts it out is missing. A card over an eye then
/// leaves the eye to be seen, and the several layers of a head of hair still cover the scalp.
const VEIL_ALPHA: f32 = 0.45;

pub(super) struct Look<'a> {
    pub rig: &'a Rig,
    /// For each vertex, its material's colour times its own, or the tint that stands in for them.
    pub colors: Vec<Vec4>,
    /// For each vertex, its place on its colour texture.
    pub uvs: Vec<Vec2>,
    /// For each vertex, that of the triangles whose first corner it is.
    pub substances: Vec<Substance>,
    /// As [`likeness::kinds`] gives them.
    pub kinds: Vec<u8>,
    /// For each triangle.
    pub piece_of: Vec<u32>,
    /// The triangles that hide what is behind them wherever they are present, and those that are blended over it.
    /// These and the casters are in clusters.
    pub solid: Vec<u32>,
    pub blended: Vec<u32>,
    /// The triangles that cast shadows.
    pub casters: Vec<[u32; 3]>,
    /// Whether the alpha varies anywhere.
    pub has_holes: bool,
    /// Whether we paint an iris on the left and on the right eye.
    pub drawn_iris: [bool; 2],
    pub iris_color: Vec3,
    shading: Shading,
    /// Whether `colors` are ours, so that textures give only their alpha.
    pub is_tinted: bool,
    /// One per vertex, or none at all without a face.
    roles: Vec<Role>,
    finishes: Vec<Finish>,
    textures: Vec<Option<Texture>>,
    bending: Option<Bending>,
    blocks: Blocks,
}

/// What is the same all over a piece.
pub(super) struct Finish {
    pub alpha: Alpha,
    /// Whether alpha matters and is not the same everywhere.
    pub alpha_varies: bool,
    pub texture: Option<usize>,
    /// Whether it is meant to be seen from both sides, as hair is, so that a back face is no fault.
    is_card: bool,
    wrap: [Wrap; 2],
    roughness: f32,
    is_unlit: bool,
}

/// How a surface takes light. The first three fields are those of [`super::light::Surface`].
pub(super) struct Substance {
    pub roughness: f32,
    pub flesh: f32,
    pub flat: f32,
    /// What is left of the light on its back.
    pub back_tone: f32,
    pub treatment: Treatment,
}

/// How much of a surface's colour can be worked out in vectors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    Plain,
    Textured,
    /// An eye, or a blended surface.
    Apart,
}

/// A point on a triangle.
pub(super) struct Spot {
    pub triangle: u32,
    pub corners: [usize; 3],
    pub weights: Vec3,
    /// How much of UV space to average over.
    pub uv_area: f32,
}

impl Spot {
    /// Interpolates what `at` gives for each vertex.
    #[inline]
    pub fn mix<T: Add<Output = T> + Mul<f32, Output = T>>(&self, at: impl Fn(usize) -> T) -> T {
        let [a, b, c] = self.corners;
        at(a) * self.weights.x + at(b) * self.weights.y + at(c) * self.weights.z
    }
}

impl Finish {
    fn of(model: &Model, piece: &Piece, shading: Shading) -> Self {
        let material = piece.material.map(|m| &model.materials[m]);
        let alpha = material.map_or(Alpha::Opaque, |m| m.alpha);
        let wants_texture = piece.has_uvs && (shading == Shading::Material || alpha != Alpha::Opaque);
        let texture = material.and_then(|m| m.color_image).filter(|_| wants_texture);
        let alpha_varies = alpha != Alpha::Opaque && (texture.is_some() || piece.has_colors);
        let json = material.map_or(&serde_json::Value::Null, Material::json);
        let is_unlit =
            ["KHR_materials_unlit", "VRMC_materials_mtoon"].iter().any(|name| json["extensions"][name].is_object());
        let roughness = if is_unlit { 1.0 } else { material.map_or(PLAIN_ROUGHNESS, |m| m.roughness) };
        let is_card = alpha != Alpha::Opaque && json["doubleSided"] == true;
        Self { alpha, alpha_varies, texture, is_card, wrap: model.color_wrap(piece), roughness, is_unlit }
    }

    /// How much of what is behind it a surface with this `alpha` hides.
    pub fn opacity(&self, alpha: f32) -> f32 {
        match self.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(cutoff) => f32::from(alpha >= cutoff),
            Alpha::Blend => alpha,
        }
    }
}

impl<'a> Look<'a> {
    pub fn new(rig: &'a Rig, shading: Shading) -> Self {
        let model = &rig.model;
        let finishes: Vec<Finish> = model.pieces.iter().map(|piece| Finish::of(model, piece, shading)).collect();
        let used: BTreeSet<usize> = finishes.iter().filter_map(|finish| finish.texture).collect();
        let images = model.images.par_iter().enumerate();
        let textures = images.map(|(index, image)| used.get(&index).and_then(|_| Texture::decode(image, used.len())));
        let roles = rig.face.as_ref().map(|face| face.parts.roles()).unwrap_or_default();
        let mut look = Self {
            rig,
            colors: own_colors(model),
            uvs: model.color_uvs(),
            piece_of: (0..).zip(&model.pieces).flat_map(|(index, p)| p.triangles.clone().map(move |_| index)).collect(),
            substances: Vec::new(),
            kinds: Vec::new(),
            solid: Vec::new(),
            blended: Vec::new(),
            casters: Vec::new(),
            drawn_iris: [true; 2],
            iris_color: tint::iris(shading),
            shading,
            is_tinted: shading == Shading::Clay || tint::is_colorless(model, &roles),
            roles,
            textures: textures.collect(),
            has_holes: finishes.iter().any(|finish| finish.alpha_varies),
            finishes,
            blocks: Blocks::default(),
            bending: Bending::new(rig),
        };
        if look.is_tinted {
            tint::apply(rig, &look.roles, shading, &mut look.colors);
        }
        for piece in model.pieces.iter().filter(|piece| is_uncut_hair(model, piece)) {
            look.colors[piece.vertices.clone()].fill(tint::hair(shading).extend(VEIL_ALPHA));
        }
        look.sort_triangles();
        look.kinds = likeness::kinds(model, &look.colors);
        let finishes =
            model.pieces.iter().zip(&look.finishes).flat_map(|(p, own)| p.vertices.clone().map(move |_| own));
        look.substances = finishes.enumerate().map(|(vertex, finish)| look.substance(vertex, finish)).collect();
        if let Some(face) = rig.face.as_ref().filter(|_| !look.is_tinted) {
            look.drawn_iris = [0, 1].map(|side| !iris::shows_own(&look, side, &face.eyes[side]));
        }
        look
    }

    fn sort_triangles(&mut self) {
        let (model, mut casts) = (&self.rig.model, vec![false; self.piece_of.len()]);
        for (piece, finish) in model.pieces.iter().zip(&self.finishes) {
            if self.shading == Shading::Clay && model.is_clear(piece) {
                continue;
            }
            for triangle in piece.triangles.clone() {
                let vertices = model.triangles[triangle];
                let (triangle, corners) = (triangle as u32, vertices.map(|v| v as usize));
                let [a, b, c] = corners.map(|v| self.uvs[v]);
                let uv_area = (b - a).perp_dot(c - a).abs() / 2.0;
                let whole = Spot { triangle, corners, weights: Vec3::splat(1.0 / 3.0), uv_area };
                let opacity = if finish.alpha == Alpha::Opaque { 1.0 } else { finish.opacity(self.color_at(&whole).w) };
                if opacity > 0.0 || finish.alpha_varies {
                    if finish.alpha == Alpha::Blend { &mut self.blended } else { &mut self.solid }.push(triangle);
                }
                casts[triangle as usize] = opacity > 0.5;
            }
        }
        for triangles in [&mut self.solid, &mut self.blended] {
            *triangles = clustered(&model.positions, &model.triangles, triangles);
            let casting = triangles.iter().filter(|&&triangle| casts[triangle as usize]);
            self.casters.extend(casting.map(|&triangle| model.triangles[triangle as usize]));
        }
    }

    /// The rig in a pose, with normals that follow it.
    pub fn pose(&self, inputs: &Inputs) -> Posed {
        let mut posed = Posed::default();
        posed.deform(self.rig, &self.blocks, inputs);
        if let Some(bending) = &self.bending {
            bending.apply(self.rig, &mut posed);
        }
        posed
    }

    #[inline]
    pub fn finish(&self, triangle: u32) -> &Finish {
        &self.finishes[self.piece_of[triangle as usize] as usize]
    }

    /// Albedo and alpha. An image that cannot be decoded counts as white, which leaves the material's flat colour.
    #[inline]
    pub fn color_at(&self, spot: &Spot) -> Vec4 {
        let color = spot.mix(|v| self.colors[v]).clamp(Vec4::ZERO, Vec4::ONE);
        let finish = self.finish(spot.triangle);
        let Some(texture) = finish.texture.and_then(|t| self.textures.get(t)?.as_ref()) else {
            return color;
        };
        let texel = texture.sample(spot.mix(|v| self.uvs[v]), spot.uv_area, finish.wrap);
        color * if self.is_tinted { Vec4::ONE.with_w(texel.w) } else { texel }
    }

    fn substance(&self, vertex: usize, finish: &Finish) -> Substance {
        let role = self.roles.get(vertex).copied().unwrap_or(Role::Skin);
        let roughness = match self.shading {
            Shading::Clay => CLAY_ROUGHNESS,
            _ if !self.is_tinted => finish.roughness,
            _ if tint::is_oral(role) => WET_ROUGHNESS,
            _ => PLAIN_ROUGHNESS,
        };
        let (flesh, flat) = match role {
            Role::Skin | Role::Lining | Role::Tongue if self.shading == Shading::Clay => (CLAY_FLESH, 0.0),
            Role::Skin | Role::Lining | Role::Tongue => (1.0, 0.0),
            Role::TeethUpper | Role::TeethLower => (0.0, TEETH_FLATNESS),
            Role::EyeLeft | Role::EyeRight => (0.0, EYE_FLATNESS),
            Role::Follower | Role::Rigid => (0.0, 0.0),
        };
        let flat = if !self.is_tinted && finish.is_unlit { UNLIT_FLATNESS } else { flat };
        let treatment = match finish.texture {
            _ if finish.alpha == Alpha::Blend || Role::EYES.contains(&role) => Treatment::Apart,
            Some(_) => Treatment::Textured,
            None => Treatment::Plain,
        };
        Substance { roughness, flesh, flat, back_tone: if finish.is_card { 1.0 } else { BACK_FACE_TONE }, treatment }
    }

    /// The eye that a spot is on, if any: 0 for the left and 1 for the right.
    #[inline]
    pub fn eye_at(&self, spot: &Spot) -> Option<(usize, &Eye)> {
        let role = self.roles.get(spot.corners[0])?;
        let side = Role::EYES.iter().position(|eye| eye == role)?;
        Some((side, &self.rig.face.as_ref()?.eyes[side]))
    }
}

/// Whether a piece is a set of cards whose opacity texture could not be found.
fn is_uncut_hair(model: &Model, piece: &Piece) -> bool {
    /// A skin has open edges only at its neck and eyes, and a card has them all round.
    const LEAST_OPEN_SHARE: f32 = 0.1;

    let Some(material) = piece.material.map(|material| &model.materials[material]) else { return false };
    if material.json()["extras"]["missingTextures"]["opacity"].is_null() || material.color_image.is_some() {
        return false;
    }
    let triangles = model.triangles[piece.triangles.clone()].iter().map(|t| t.map(|v| model.source_vertex[v as usize]));
    let edges: BTreeSet<(u32, u32)> = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    let open = edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from))).count();
    open as f32 > LEAST_OPEN_SHARE * edges.len() as f32
}

fn own_colors(model: &Model) -> Vec<Vec4> {
    let mut colors = model.colors.clone();
    for piece in &model.pieces {
        let plain = if piece.has_colors { Vec4::ONE } else { tint::CLAY.extend(1.0) };
        let factor = piece.material.map_or(plain, |m| model.materials[m].color);
        colors[piece.vertices.clone()].iter_mut().for_each(|color| *color *= factor);
    }
    colors
}

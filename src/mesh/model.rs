//! A model as an engine draws it: one vertex list, split at seams, in pieces with one material each.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// Importers guarantee that every number is finite and every index is in range.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub positions: Vec<Vec3>,
    /// Unit length, one per vertex: the authored ones, or smooth ones if the file has none.
    pub normals: Vec<Vec3>,
    /// One per vertex, with glTF's origin at the top left. Zero in pieces that have none.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA, one per vertex. White in pieces that have none.
    pub colors: Vec<Vec4>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// They cover the vertices and the triangles, in order.
    pub pieces: Vec<Piece>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// For each vertex, its number in the source file: the `v` line of an OBJ, from 0, which several vertices share
    /// at a seam; in a glTF, its own index. Sculpts and posed OBJs are in this order.
    pub source_vertex: Vec<u32>,
    /// How many vertices the source file has, with those that no face uses.
    pub source_count: usize,
}

/// A run of vertices and of the triangles that use them: a glTF primitive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Piece {
    /// What the file calls it: node and mesh, or object and group. May be empty.
    pub names: Vec<String>,
    pub vertices: Range<usize>,
    pub triangles: Range<usize>,
    pub material: Option<usize>,
    pub has_uvs: bool,
    pub has_colors: bool,
}

/// What our renderer needs of a material.
#[derive(Clone, Debug)]
pub(crate) struct Material {
    pub name: String,
    /// Linear RGBA.
    pub color: Vec4,
    /// An index into [`Model::images`].
    pub color_image: Option<usize>,
    pub alpha: Alpha,
    pub roughness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alpha {
    Opaque,
    /// Clear below this alpha, and opaque from it up.
    Mask(f32),
    Blend,
}

/// An image file, still encoded.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub mime_type: String,
    pub bytes: Arc<[u8]>,
}

impl Model {
    /// Moves the model by a rotation, a uniform positive scale and a translation.
    pub fn transform(&mut self, by: Affine3A) {
        for position in &mut self.positions {
            *position = by.transform_point3(*position);
        }
        for normal in &mut self.normals {
            *normal = by.transform_vector3(*normal).normalize_or(Vec3::Z);
        }
    }

    /// Whether a piece is mostly see-through, as a cornea or a tear film is, so that it hides nothing.
    pub fn is_clear(&self, piece: &Piece) -> bool {
        piece.material.map(|m| &self.materials[m]).is_some_and(|m| m.alpha != Alpha::Opaque && m.color.w < 0.5)
    }
}

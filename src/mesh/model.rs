//! A model as an engine draws it: one vertex list, split at seams, in pieces with one material each.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::{Kept, Written};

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
    /// at a seam; in a glTF, its place among the file's positions. Sculpts and posed OBJs are in this order.
    pub source_vertex: Vec<u32>,
    /// How many vertices the source file has, with those that no face uses.
    pub source_count: usize,
    /// The source's polygons, in the order of the triangles, as runs: how many triangles each was cut into, and how
    /// many such polygons follow each other. Empty if it had only triangles.
    pub polygons: Vec<(u32, u32)>,
    pub carried: Carried,
}

/// What a glTF source holds that only export and `check` need.
#[derive(Clone, Debug, Default)]
pub(crate) struct Carried {
    /// Textures and samplers, as written. Like images, they keep their indices, which unknown extensions may hold.
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub required_extensions: Vec<String>,
    pub copyright: Option<String>,
    /// What the source holds that a model does not, in words, so that export can say what it leaves out.
    pub left_out: Vec<String>,
    /// The `extras` of its `asset`, where some sites put the author and the licence.
    pub asset_extras: Value,
    /// The whole document, if it holds more than a model. A rig is then written into that, and nothing is left out.
    pub kept: Option<Arc<Kept>>,
    /// From the source's scene to the model's space.
    pub from_file: Affine3A,
    pub written: Written,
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
    /// A unit direction and a handedness for each of its vertices, or empty.
    pub tangents: Vec<Vec4>,
    pub attributes: Vec<Attribute>,
}

/// Vertex data that no pose changes and only export needs, such as a second set of UVs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    /// As glTF spells it: `TEXCOORD_1`.
    pub name: String,
    /// Numbers per vertex, 1 to 4.
    pub width: usize,
    pub values: Vec<f32>,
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
    /// The whole glTF material, if it came from one. Export writes this in place of the fields above.
    pub definition: Option<Value>,
}

impl Default for Material {
    fn default() -> Self {
        let (name, color) = (String::new(), Vec4::ONE);
        Self { name, color, color_image: None, alpha: Alpha::Opaque, roughness: 1.0, definition: None }
    }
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

impl Image {
    /// The largest texture that GPUs commonly take, so no real model has a larger one.
    pub const MOST_TEXELS_ACROSS: u32 = 16_384;

    /// What an image may decode to.
    pub fn limits() -> image::Limits {
        let mut limits = image::Limits::default();
        [limits.max_image_width, limits.max_image_height] = [Some(Self::MOST_TEXELS_ACROSS); 2];
        // Room for an 8K texture at 16 bits a channel.
        limits.max_alloc = Some(512 << 20);
        limits
    }
}

impl Model {
    /// Notes how many triangles each of the source's polygons was cut into.
    pub fn set_polygons(&mut self, triangles: &[u32]) {
        let runs = triangles.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        self.polygons = if triangles.iter().all(|&count| count == 1) { Vec::new() } else { runs.collect() };
    }

    /// Whether some runs of polygons have just its triangles.
    pub fn is_covered_by(&self, polygons: &[(u32, u32)]) -> bool {
        let triangles = polygons.iter().map(|&(each, count)| u128::from(each) * u128::from(count));
        triangles.sum::<u128>() == self.triangles.len() as u128
    }

    /// Moves the model by a rotation, a uniform positive scale and a translation.
    pub fn transform(&mut self, by: Affine3A) {
        self.carried.from_file = by * self.carried.from_file;
        for position in &mut self.positions {
            *position = by.transform_point3(*position);
        }
        for normal in &mut self.normals {
            *normal = by.transform_vector3(*normal).normalize_or(Vec3::Z);
        }
        for tangent in self.pieces.iter_mut().flat_map(|piece| &mut piece.tangents) {
            *tangent = by.transform_vector3(tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w);
        }
    }

    /// The glTF extensions that its materials, textures and samplers use.
    pub fn extensions(&self) -> BTreeSet<&str> {
        let definitions = self.materials.iter().filter_map(|material| material.definition.as_ref());
        let mut unread: Vec<&Value> = definitions.chain(&self.carried.textures).chain(&self.carried.samplers).collect();
        let mut names = BTreeSet::new();
        while let Some(value) = unread.pop() {
            names.extend(value["extensions"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()));
            unread.extend(value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras").map(|(_, v)| v));
        }
        names
    }

    /// Whether a piece is mostly see-through, as a cornea or a tear film is, so that it hides nothing.
    pub fn is_clear(&self, piece: &Piece) -> bool {
        piece.material.map(|m| &self.materials[m]).is_some_and(|m| m.alpha != Alpha::Opaque && m.color.w < 0.5)
    }
}

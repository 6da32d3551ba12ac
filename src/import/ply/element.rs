//! The vertices and faces of a PLY file, whichever of its number types and usual property names it has.

use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};

use crate::import::polygon::strip_triangles;

/// The names that exporters give to each field of a [`Vertex`].
pub(super) const POSITION: [&[&str]; 3] = [&["x"], &["y"], &["z"]];
pub(super) const NORMAL: [&[&str]; 3] = [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]];
pub(super) const UV: [&[&str]; 2] = [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]];
pub(super) const COLOR: [&[&str]; 3] =
    [&["red", "diffuse_red", "r"], &["green", "diffuse_green", "g"], &["blue", "diffuse_blue", "b"]];
const CORNERS: [&str; 2] = ["vertex_indices", "vertex_index"];

#[derive(Default)]
pub(super) struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    /// sRGB, from 0 to 1 or from 0 to 255.
    pub color: [f32; 3],
}

impl PropertyAccess for Vertex {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let Some(number) = property.to_f32_lossy() else { return PropertyAccessResult::Ignored };
        let color = match property {
            Property::UChar(_) => number / 255.0,
            Property::UShort(_) => number / 65535.0,
            _ => number,
        };
        let fields = [
            (&POSITION[..], &mut self.position[..], number),
            (&NORMAL[..], &mut self.normal[..], number),
            (&UV[..], &mut self.uv[..], number),
            (&COLOR[..], &mut self.color[..], color),
        ];
        for (names, field, value) in fields {
            if let Some(component) = names.iter().position(|names| names.contains(&name)) {
                field[component] = value;
                return PropertyAccessResult::Set;
            }
        }
        PropertyAccessResult::Ignored
    }
}

/// A polygon, or any element that is of no use.
#[derive(Default)]
pub(super) struct Face {
    /// `None` if they are missing or not whole numbers. A -1, which ends a strip, is `u32::MAX`.
    pub corners: Option<Vec<u32>>,
    /// Two numbers for each corner, or none.
    pub uvs: Vec<f32>,
    /// Which of the file's textures it has.
    pub texture: usize,
}

impl Face {
    /// The triangles of an element whose corners are strips.
    pub fn of_strips(&self) -> impl Iterator<Item = Self> {
        let strips = self.corners.iter().flat_map(|corners| corners.split(|&corner| corner == u32::MAX));
        let triangles = strips.flat_map(strip_triangles);
        triangles.map(|triangle| Self { corners: Some(triangle.into()), ..Self::default() })
    }
}

impl PropertyAccess for Face {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            (_, Property::ListInt(list)) if CORNERS.contains(&name) => {
                self.corners = Some(list.into_iter().map(i32::cast_unsigned).collect());
            }
            (_, list) if CORNERS.contains(&name) => self.corners = list.to_u32_list(),
            ("texcoord", Property::ListFloat(uvs)) => self.uvs = uvs,
            ("texcoord", Property::ListDouble(uvs)) => self.uvs = uvs.into_iter().map(|uv| uv as f32).collect(),
            ("texnumber", number) => self.texture = number.to_f32_lossy().unwrap_or_default() as usize,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

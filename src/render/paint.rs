//! How we would colour and frame a rig, for a renderer that is not ours.

use glam::{Vec2, Vec3, Vec4};

use super::framing;
use super::look::Look;
use crate::rig::{Rig, Shading, View};

pub(crate) struct Paint {
    /// Linear, with alpha. One for each vertex, as of `uvs`.
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    /// For each piece, the image that its colours are multiplied by.
    pub images: Vec<Option<usize>>,
    /// Whether to take only the alpha of those.
    pub is_tinted: bool,
    /// For the left and the right eye, the colour of the iris to draw, unless it has its own.
    pub irises: [Option<Vec3>; 2],
    /// Each view that the rig has, as its name, its target, its yaw and the width of its frame.
    pub views: Vec<(&'static str, Vec3, f32, f32)>,
}

pub(crate) fn paint(rig: &Rig) -> Paint {
    let look = Look::new(rig, Shading::Material);
    let view = |(name, view): (&'static str, View)| {
        let camera = framing::cameras(rig, &[view]).ok()?.pop()?;
        Some((name, camera.target, camera.yaw, camera.width))
    };
    Paint {
        images: rig.model.pieces.iter().map(|piece| look.finish(piece.triangles.start as u32).texture).collect(),
        is_tinted: look.is_tinted,
        irises: look.drawn_iris.map(|is_drawn| is_drawn.then_some(look.iris_color)),
        views: View::NAMED.into_iter().filter(|&(_, own)| own != View::Eye).filter_map(view).collect(),
        colors: look.colors,
        uvs: look.uvs,
    }
}

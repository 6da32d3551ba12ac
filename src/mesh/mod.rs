//! Geometry: the model as a file holds it, and the welded surface that we compute on.

mod model;
mod normals;
mod weld;

pub(crate) use model::*;
pub(crate) use normals::smooth_normals;
pub(crate) use weld::Weld;

//! Geometry: the model as a file holds it, and the welded surface that we compute on.

mod corners;
mod facets;
mod field;
mod fins;
mod kept;
mod mapping;
mod model;
mod nearest;
mod normals;
mod seams;
mod section;
mod sets;
mod surface;
mod weld;
mod winding;
mod written;

pub(crate) use corners::{corner, corners};
pub(crate) use facets::place_key;
pub(crate) use field::Pull;
pub(crate) use kept::*;
pub(crate) use mapping::{Wrap, color_terms};
pub(crate) use model::*;
pub(crate) use nearest::{Anchor, Nearest};
pub(crate) use normals::{face_normals, smooth_normals};
pub(crate) use section::{Planes, Segment, bounds, from_right_to_left};
pub(crate) use sets::Sets;
pub(crate) use surface::Surface;
pub(crate) use weld::Weld;
pub(crate) use winding::{facing, is_inside_out};
pub(crate) use written::{Flaw, Written};

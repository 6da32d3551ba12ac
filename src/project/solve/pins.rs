//! Pinned landmarks, and the vertices that stand for them.

use glam::Vec3;

use crate::check::Case;
use crate::diag::{Diagnostic, Error, Result};
use crate::rig::{Face, Rig, Role};
use crate::solve::{self, Fitter};

/// Where a landmark is to go. Lengths are in the space that [`pose`](fn@crate::pose) writes, as a rule metres.
///
/// A name that is a number is a vertex of the mesh's file, counted from 0.
#[derive(Clone, Debug)]
pub struct Pin {
    landmark: String,
    place: Vec3,
    is_relative: bool,
}

impl Pin {
    /// To a position.
    pub fn at(landmark: impl Into<String>, position: [f32; 3]) -> Self {
        Self { landmark: landmark.into(), place: position.into(), is_relative: false }
    }

    /// By an offset from where it is in the pose that the solve starts from.
    pub fn by(landmark: impl Into<String>, offset: [f32; 3]) -> Self {
        Self { landmark: landmark.into(), place: offset.into(), is_relative: true }
    }
}

pub(super) fn resolved(rig: &Rig, pins: &[Pin], fitter: &Fitter<'_>) -> Result<Vec<solve::Pin>> {
    let has_names = pins.iter().any(|pin| pin.landmark.parse::<usize>().is_err());
    let case = if has_names { Case::new(rig) } else { Case::as_it_is(rig) };
    let (start, space) = (fitter.at_start(), rig.logic.space.unwrap_or_default());
    let corner = |pick: fn(Vec3, Vec3) -> Vec3| start.iter().copied().reduce(pick).unwrap_or_default();
    let size = corner(Vec3::min).distance(corner(Vec3::max));
    Error::gather(pins.iter().map(|Pin { landmark: name, place, is_relative }| {
        if !place.is_finite() {
            return Err(Error::new(format!("the pin of `{name}` is not finite")));
        }
        // How far the landmark is from its vertex.
        let (vertex, off) = match (name.parse::<u32>(), &case.rig().face) {
            (Ok(number), _) => {
                let vertex = rig.model.source_vertex.iter().position(|&own| own == number);
                let error = || Diagnostic::error(format!("no face of the mesh uses a vertex {number}"));
                (
                    vertex.ok_or_else(|| error().help(format!("it has {}, counted from 0", rig.model.source_count)))?,
                    Vec3::ZERO,
                )
            }
            (_, Some(face)) => {
                let at = *face
                    .landmarks
                    .get(name)
                    .ok_or_else(|| Diagnostic::unknown("landmark", name, face.landmarks.keys()))?;
                let rest: Vec<Vec3> =
                    fitter.at_rest().iter().map(|&own| case.to_head().transform_point3(own)).collect();
                let vertex = vertex_at(face, name, at, &rest);
                (vertex, case.to_head().inverse().transform_vector3(at - rest[vertex]))
            }
            (_, None) => {
                let error = Diagnostic::error(format!("the model has no face, and so no landmark `{name}`"));
                return Err(error.help("pin a vertex by its number, as in `--pin 1234=X,Y,Z`").into());
            }
        };
        let at = if *is_relative {
            start[vertex] + space.transform_vector3(*place)
        } else {
            space.transform_point3(*place) - off
        };
        if at.distance(start[vertex]) > size {
            let error = Diagnostic::error(format!("the pin of `{name}` is further from it than the model is large"));
            return Err(error.help("lengths are in metres, and `+=` gives an offset").into());
        }
        Ok(solve::Pin { vertex, at })
    }))
}

/// The nearest vertex of the skin. Shut lips share their places, so a landmark of an edge keeps to that edge.
fn vertex_at(face: &Face, name: &str, at: Vec3, rest: &[Vec3]) -> usize {
    /// In eye spacings.
    const ON_EDGE: f32 = 0.03;

    let nearest = |vertices: &mut dyn Iterator<Item = usize>| {
        vertices.min_by(|&a, &b| rest[a].distance(at).total_cmp(&rest[b].distance(at)))
    };
    let rims = face.eyes.iter().map(|eye| &eye.lids).chain([&face.lips]).flatten();
    let chains =
        rims.flat_map(|rim| [("upper", &rim.upper), ("lower", &rim.lower)]).filter(|(half, _)| name.contains(half));
    let on_edge = nearest(&mut chains.flat_map(|(_, chain)| chain).map(|&vertex| vertex as usize));
    let roles = face.parts.roles();
    let on_skin = || nearest(&mut (0..rest.len()).filter(|&vertex| roles[vertex] == Role::Skin));
    on_edge.filter(|&vertex| rest[vertex].distance(at) < ON_EDGE * face.eye_spacing()).or_else(on_skin).unwrap_or(0)
}

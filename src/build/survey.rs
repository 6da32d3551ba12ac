//! The first stage of a build by itself: what is found on a model, before anything is rigged.

use glam::Affine3A;

use super::Plan;
use crate::anatomy::Head;
use crate::diag::Result;
use crate::eval::{Inputs, Posed};
use crate::mesh::Model;
use crate::rig::Rig;

pub(crate) struct Survey {
    /// In the head's space.
    pub model: Model,
    pub head: Head,
    pub from_file: Affine3A,
}

pub(crate) fn survey(plan: &Plan<'_>, source: &Rig) -> Result<Survey> {
    let mut model = at_rest(source);
    let (head, from_file) = super::head::find_head(plan, &mut model)?;
    Ok(Survey { model, head, from_file })
}

/// The model as a viewer shows it.
pub(crate) fn at_rest(source: &Rig) -> Model {
    let (mut model, rest) = (source.model.clone(), Posed::new(source, &Inputs::rest(&source.logic)));
    if rest.positions != model.positions {
        (model.positions, model.normals) = (rest.positions, rest.normals);
    }
    model
}

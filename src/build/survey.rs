//! The first stage of a build by itself: what is found on a model, before anything is rigged.

use glam::Affine3A;

use super::{FACE, Plan};
use crate::anatomy::Head;
use crate::diag::{Error, Result};
use crate::eval::{Inputs, Posed};
use crate::mesh::Model;
use crate::rig::{Caveat, Face, Rig};
use crate::spec::Spec;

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

/// The face of a model that has no rig text, what it lacks, and the transform to its head's space.
pub(crate) fn find_face(source: &Rig) -> Result<(Face, Vec<Caveat>, Affine3A)> {
    let spec = Spec::default().with_donor_layer(FACE.into())?;
    let plan = Plan::new(&spec)?;
    let Survey { head, from_file, .. } = survey(&plan, source)?;
    let face = super::face(&plan, &head).ok_or_else(|| Error::new("no face was found on the model"))?;
    Ok((face, super::partial::lacks(&head), from_file))
}

/// The model as a viewer shows it.
pub(crate) fn at_rest(source: &Rig) -> Model {
    let (mut model, rest) = (source.model.clone(), Posed::new(source, &Inputs::rest(&source.logic)));
    if rest.positions != model.positions {
        (model.positions, model.normals) = (rest.positions, rest.normals);
    }
    model
}

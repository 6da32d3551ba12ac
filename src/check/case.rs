//! A model as it is checked. One that was rigged elsewhere has its anatomy found first.

use glam::{Affine3A, Mat3A};

use crate::build;
use crate::diag::Diagnostic;
use crate::eval::{Inputs, Posed, blend};
use crate::rig::{Rig, Role, folded};

pub(crate) struct Case<'a> {
    /// As it was loaded.
    pub source: &'a Rig,
    /// The error says why it has no face. There is no rig if the source knows its own.
    adopted: Result<Option<Rig>, String>,
}

impl<'a> Case<'a> {
    pub fn new(source: &'a Rig) -> Self {
        let adopted = if source.face.is_some() { Ok(None) } else { adopt(source).map(Some) };
        Self { source, adopted }
    }

    /// With no search for a face that it does not know of.
    pub fn as_it_is(source: &'a Rig) -> Self {
        Self { source, adopted: source.face.as_ref().map(|_| None).ok_or_else(|| "no face was looked for".into()) }
    }

    /// The source, with the same vertices, bones, targets and controls. If it has a face, that is known, and both its
    /// bind space and its rest pose are the head's space.
    pub fn rig(&self) -> &Rig {
        self.adopted.as_ref().ok().and_then(Option::as_ref).unwrap_or(self.source)
    }

    /// Whether its anatomy had to be found.
    pub fn is_foreign(&self) -> bool {
        self.source.face.is_none()
    }

    /// From the posed source to the posed [`Case::rig`].
    pub fn to_head(&self) -> Affine3A {
        let adopted = self.adopted.as_ref().ok().and_then(Option::as_ref);
        adopted.map_or(Affine3A::IDENTITY, |rig| rig.model.carried.from_file)
    }

    /// The error says why it has none.
    pub fn has_face(&self) -> Result<(), String> {
        self.adopted.as_ref().map(drop).map_err(String::clone)
    }
}

fn adopt(source: &Rig) -> Result<Rig, String> {
    if source.targets.is_empty() && source.bones.len() < 2 {
        return Err("the model has no shapes and no joints".into());
    }
    let (mut face, caveats, to_head) = build::find_face(source)
        .map_err(|error| error.diagnostics().iter().map(Diagnostic::message).collect::<Vec<_>>().join("; "))?;
    let rest = Posed::new(source, &Inputs::rest(&source.logic));
    let mut rig = source.clone();
    let matrices: Vec<Affine3A> = source.influences.iter().map(|own| to_head * blend(&rest.matrices, own)).collect();
    let turn = |matrix: Mat3A| matrix * (1.0 / matrix.x_axis.length().max(f32::MIN_POSITIVE));
    for ((at, normal), matrix) in rig.model.positions.iter_mut().zip(&mut rig.model.normals).zip(&matrices) {
        (*at, *normal) = (matrix.transform_point3(*at), turn(matrix.matrix3) * *normal);
    }
    for target in &mut rig.targets {
        for ((&vertex, by), normal) in target.vertices.iter().zip(&mut target.positions).zip(&mut target.normals) {
            let matrix = matrices[vertex as usize].matrix3;
            (*by, *normal) = (matrix * *by, turn(matrix) * *normal);
        }
    }
    for (bone, matrix) in rig.bones.iter_mut().zip(&rest.matrices) {
        let inverse_bind = bone.inverse_bind * (to_head * *matrix).inverse();
        bone.inverse_bind = if inverse_bind.is_finite() { inverse_bind } else { Affine3A::IDENTITY };
    }
    rig.logic.space = Some(to_head * source.logic.space.unwrap_or_default());
    rig.model.carried.from_file = to_head;

    let roles = face.parts.roles();
    for (side, eye) in face.eyes.iter_mut().enumerate() {
        let vertex = roles.iter().position(|&role| role == Role::EYES[side]);
        eye.bone = vertex.map_or(0, |vertex| source.influences[vertex].bones[0].into());
    }
    let logic = &mut rig.logic;
    for (blink, side) in logic.check.blink.iter_mut().zip(["left", "right"]) {
        let named = |wanted: String| logic.controls.iter().position(|control| folded(&control.name) == wanted);
        let names = [side, ""].into_iter().flat_map(|side| ["eyeblink", "blink"].map(|stem| format!("{stem}{side}")));
        *blink = blink.or_else(|| names.filter_map(named).next());
    }
    logic.caveats.extend(caveats);
    rig.face = Some(face);
    Ok(rig)
}

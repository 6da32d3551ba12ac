//! Finds a donor's anatomy, and what each of its shapes moves.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::Sitter;
use super::jaw::JawMove;
use crate::anatomy::Head;
use crate::build::head::find_head;
use crate::build::plan::Plan;
use crate::diag::{Diagnostic, Error, Result};
use crate::eval::{Inputs, Posed, State};
use crate::rig::{Rig, Role};
use crate::rig::{find_spelt, folded};

/// In eye spacings: about 0.1 mm. A shape that moves nothing further is a placeholder.
const LEAST_MOVE: f32 = 0.0015;

pub(crate) struct Donor {
    /// What messages call it.
    pub(super) label: String,
    pub(super) head: Head,
    pub(super) shapes: Vec<DonorShape>,
    /// The names of those that move neither the skin nor the tongue.
    pub(super) idle: Vec<String>,
}

pub(super) struct DonorShape {
    pub name: String,
    /// For each point of the donor, in the head's space.
    pub moves: Vec<Vec3>,
    pub jaw: Option<JawMove>,
}

impl Donor {
    /// `plan` says what is known of the anatomy of `source`. The shapes are those of the rig that is `built` from the
    /// two, or else the model's own.
    pub fn new(label: &str, plan: &Plan<'_>, source: &Rig, built: Option<&Rig>) -> Result<Self> {
        let rig = built.unwrap_or(source);
        let poses = poses(rig)?;
        if poses.is_empty() {
            let error = Diagnostic::error(format!("the donor `{label}` has no shapes"));
            return Err(error.help("a donor is a model with morph targets; export it with its shape keys").into());
        }
        let positions = |inputs: &Inputs| {
            let mut posed = Posed::default();
            posed.update_positions(rig, inputs);
            posed.positions
        };
        let (mut model, rest) = (source.model.clone(), Posed::new(source, &Inputs::rest(&source.logic)));
        (model.positions, model.normals) = (rest.positions, rest.normals);
        let (head, from_file) = find_head(plan, &mut model).map_err(|error| no_face(label, Some(error)))?;
        let from_file = if built.is_some() { Affine3A::IDENTITY } else { from_file };
        let shape = |(name, [off, on]): (String, [Inputs; 2])| {
            let (off, on) = (head.weld.gather(&positions(&off)), head.weld.gather(&positions(&on)));
            let moves = off.iter().zip(on).map(|(off, on)| from_file.transform_vector3(on - off));
            // What is left of skinning's rounding is no part of a shape's region.
            let moves = moves.map(|by| if by.length() < 0.01 * LEAST_MOVE * head.spacing { Vec3::ZERO } else { by });
            DonorShape { name, moves: moves.collect(), jaw: None }
        };
        let mut shapes: Vec<DonorShape> = poses.into_par_iter().map(shape).collect();
        let sitter = Sitter::of(&head).ok_or_else(|| no_face(label, None))?;
        join_teeth(&head, &mut shapes);
        let is_carried =
            |shape: &DonorShape| shape.travel(&head, Role::Skin).max(shape.travel(&head, Role::Tongue)) > 0.0;
        let (mut shapes, idle): (Vec<_>, Vec<_>) = shapes.into_iter().partition(is_carried);
        if shapes.is_empty() {
            return Err(Error::new(format!("no shape of the donor `{label}` moves its skin")));
        }
        // Skin is a poor witness of the jaw, so it is asked only where the teeth never are one.
        let has_rigid_teeth =
            shapes.iter().filter_map(|s| JawMove::of_teeth(sitter, &s.moves)).any(|jaw| jaw.angle > 0.02);
        let jaw_of = if has_rigid_teeth { JawMove::of_teeth } else { JawMove::of_chin };
        shapes.iter_mut().for_each(|shape| shape.jaw = jaw_of(sitter, &shape.moves));
        Ok(Self { label: label.into(), head, shapes, idle: idle.into_iter().map(|shape| shape.name).collect() })
    }

    pub(super) fn shape(&self, name: &str) -> Option<&DonorShape> {
        find_spelt(self.shapes.iter().map(|shape| shape.name.as_str()), name).map(|place| &self.shapes[place])
    }
}

impl DonorShape {
    /// How far it moves the points of a `role` at most, in eye spacings, or 0 if that is next to nothing.
    pub fn travel(&self, head: &Head, role: Role) -> f32 {
        let moves = self.moves.iter().zip(&head.roles).filter(|(_, own)| **own == role);
        let most = moves.map(|(by, _)| by.length()).fold(0.0, f32::max) / head.spacing;
        if most < LEAST_MOVE { 0.0 } else { most }
    }
}

fn no_face(label: &str, cause: Option<Error>) -> Error {
    let error = Diagnostic::error(format!("no face with two eyes and lips that part was found on the donor `{label}`"));
    let causes = cause.iter().flat_map(Error::diagnostics);
    let error = causes.fold(error, |error, cause| error.help(cause.message()));
    error.help("name a rig `.toml` as the donor, and give the landmarks and parts of its mesh there").into()
}

/// Each shape's name, and the poses without it and with it. In a built rig, a slider that moves a bone is a shape too.
fn poses(rig: &Rig) -> Result<Vec<(String, [Inputs; 2])>> {
    let logic = &rig.logic;
    let rest = Inputs { unlimited: true, ..Inputs::rest(logic) };
    let (mut poses, mut taken) = (Vec::new(), Vec::new());
    for (index, control) in logic.controls.iter().enumerate().filter(|(_, control)| control.min == 0.0) {
        let mut on = rest.clone();
        on.controls[index] = control.max;
        let signals = State::new(rig, &on).signals;
        if logic.motions.iter().any(|motion| signals[motion.signal] != 0.0) {
            taken.extend(logic.shapes.iter().filter(|shape| signals[shape.signal] == 1.0).map(|shape| &shape.name));
            poses.push((control.name.clone(), [rest.clone(), on]));
        }
    }
    for shape in logic.shapes.iter().filter(|shape| !shape.corrective && !taken.contains(&&shape.name)) {
        let under = Inputs::of(logic, &shape.on)?;
        poses.push((shape.name.clone(), [under.clone(), Inputs { forced: vec![(shape.signal, 1.0)], ..under }]));
    }
    Ok(poses)
}

/// Where the teeth are a mesh of their own, their targets may have the skin's names with a prefix.
fn join_teeth(head: &Head, shapes: &mut Vec<DonorShape>) {
    for teeth in (0..shapes.len()).rev() {
        let name = folded(&shapes[teeth].name);
        if shapes[teeth].travel(head, Role::Skin) > 0.0 {
            continue;
        }
        let is_partner = |&skin: &usize| {
            let own = folded(&shapes[skin].name);
            !own.is_empty()
                && name.ends_with(&own)
                && shapes[skin].travel(head, Role::Skin) > 0.0
                && shapes[skin].travel(head, Role::TeethLower) == 0.0
        };
        if let Some(skin) = (0..shapes.len()).filter(is_partner).max_by_key(|&skin| shapes[skin].name.len()) {
            let moves = std::mem::take(&mut shapes[teeth].moves);
            shapes[skin].moves.iter_mut().zip(moves).for_each(|(sum, by)| *sum += by);
            shapes.remove(teeth);
        }
    }
}

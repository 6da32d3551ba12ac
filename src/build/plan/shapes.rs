//! Checks the recipes of shapes, and puts them in the order in which they can be made.

use super::order::dependency_order;
use super::{Owner, Plan, needs_face};
use crate::diag::Diagnostic;
use crate::rig::Pose;
use crate::spec::{Finish, Measure, Name, Recipe, Split, Step};

pub(in crate::build) struct ShapePlan {
    /// An index into the shapes as written.
    pub shape: usize,
    /// Its pieces.
    pub channels: Vec<usize>,
    pub on: Pose,
    /// It is made once the correctives with up to this many conditions are, since its pose may bring them on.
    pub stage: usize,
}

impl Plan<'_> {
    pub(super) fn plan_shapes(&mut self) {
        let shapes = &self.spec.shapes;
        let mut needs = Vec::new();
        for shape in shapes {
            self.check_finish(&shape.finish, &shape.name);
            if !self.has_face && shape.splits.iter().any(|&split| split != Split::Sides) {
                self.mistakes.push(needs_face("this split").at(&shape.name.span));
            }
            needs.push(shape.recipes().flat_map(|recipe| self.check_recipe(recipe)).collect::<Vec<_>>());
        }
        let names: Vec<&str> = shapes.iter().map(|shape| shape.name.as_str()).collect();
        for shape in dependency_order("shapes", &names, &needs, &mut self.mistakes) {
            let on = shapes[shape].on.as_ref().map(|on| self.pose(on)).unwrap_or_default();
            let own = on.controls.len() + usize::from(on.gaze.is_some());
            let stage = needs[shape].iter().map(|&(ingredient, _)| self.stage_of(ingredient)).fold(own, usize::max);
            let is_piece =
                |&channel: &usize| matches!(self.channels[channel].owner, Owner::Shape(owner) if owner == shape);
            let channels = (0..self.channels.len()).filter(is_piece).collect();
            self.shapes.push(ShapePlan { shape, channels, on, stage });
        }
    }

    pub(super) fn stage_of(&self, shape: usize) -> usize {
        self.shapes.iter().find(|plan| plan.shape == shape).map_or(0, |plan| plan.stage)
    }

    /// Gives the shapes that the recipe is made from.
    pub(super) fn check_recipe<'r>(&mut self, recipe: &'r Recipe) -> Vec<(usize, &'r Name)> {
        for step in &recipe.steps {
            self.check_regions(step.region());
            if !self.has_face && !matches!(step.value, Step::Move { .. } | Step::Puff { .. } | Step::Relax { .. }) {
                self.mistakes.push(needs_face("this step").at(&step.span));
            }
        }
        let mut shapes = Vec::new();
        for name in recipe.ingredients() {
            match self.ok(self.channels_named(name)).map(|channels| &self.channels[channels[0]].owner) {
                Some(&Owner::Shape(shape)) => shapes.push((shape, name)),
                Some(Owner::Bone(_)) => {
                    let mistake = Diagnostic::error(format!("`{name}` moves a bone, so no shape can be made from it"));
                    self.mistakes.push(mistake.at(&name.span).help("a control can drive it together with shapes"));
                }
                None => {}
            }
        }
        shapes
    }

    pub(super) fn check_finish(&mut self, finish: &Finish, owner: &Name) {
        self.check_regions(&finish.mask);
        if !self.has_face && finish.measure != Measure::EyeSpacing {
            self.mistakes.push(needs_face("this `measure`").at(&owner.span));
        }
    }
}

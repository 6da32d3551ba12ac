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
    /// It is made after the correctives of this stage, since its pose may bring them on.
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
        let mut poses: Vec<Pose> =
            shapes.iter().map(|shape| shape.on.as_ref().map(|on| self.pose(on)).unwrap_or_default()).collect();
        // A shape also comes after those that its pose brings on, unless it is on in their poses too.
        let driven: Vec<Vec<usize>> = poses.iter().map(|pose| self.shapes_on_in(pose)).collect();
        for (shape, needs) in needs.iter_mut().enumerate() {
            let under = driven[shape].iter().filter(|&&other| !driven[other].contains(&shape));
            needs.extend(under.filter(|&&other| shapes[other].on.is_some()).map(|&other| (other, &shapes[shape].name)));
        }
        let names: Vec<&str> = shapes.iter().map(|shape| shape.name.as_str()).collect();
        for shape in dependency_order("shapes", &names, &needs, &mut self.mistakes) {
            let on = std::mem::take(&mut poses[shape]);
            let stage =
                needs[shape].iter().map(|&(other, _)| self.stage_of(other)).fold(self.stage_in(&on), usize::max);
            let is_piece =
                |&channel: &usize| matches!(self.channels[channel].owner, Owner::Shape(owner) if owner == shape);
            let channels = (0..self.channels.len()).filter(is_piece).collect();
            self.shapes.push(ShapePlan { shape, channels, on, stage });
        }
    }

    pub(super) fn plan_decomposed(&mut self) {
        const FIT: &str = "it takes shapes with a `sculpt`, and with no `split` or `on`";

        let Some(names) = &self.spec.decompose else { return };
        let shapes = &self.spec.shapes;
        let fits = |plan: &&ShapePlan| {
            let shape = &shapes[plan.shape];
            shape.recipe.is_sculpt() && shape.splits.is_empty() && shape.on.is_none()
        };
        let is_named =
            |plan: &&ShapePlan| names.is_empty() || names.iter().any(|name| **name == *shapes[plan.shape].name);
        self.decomposed =
            self.shapes.iter().filter(fits).filter(is_named).map(|own| (own.shape, own.channels[0])).collect();
        for name in names.iter() {
            let is_taken = self.decomposed.iter().any(|&(shape, _)| *shapes[shape].name == **name);
            if shapes.iter().all(|shape| *shape.name != **name) {
                let known = shapes.iter().map(|shape| shape.name.as_str());
                self.mistakes.push(Diagnostic::unknown("shape", name, known).at(&name.span));
            } else if !is_taken {
                self.mistakes
                    .push(Diagnostic::error(format!("`{name}` cannot be decomposed")).at(&name.span).help(FIT));
            }
        }
        if !self.has_face {
            self.mistakes.push(needs_face("`decompose`").at(&names.span));
        } else if self.decomposed.is_empty() && self.mistakes.is_empty() {
            self.mistakes.push(Diagnostic::error("the rig has no sculpts to decompose").at(&names.span).help(FIT));
        }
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
            match self.channels_named(name).first().map(|&channel| &self.channels[channel].owner) {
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
        if let Some(donated) = &finish.donated {
            self.check_regions(donated.mask.iter().chain(donated.then.iter().filter_map(|step| step.region())));
        }
        if !self.has_face && finish.measure != Measure::EyeSpacing {
            self.mistakes.push(needs_face("this `measure`").at(&owner.span));
        }
    }
}
